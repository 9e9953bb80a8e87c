#include "sim/timeline.h"

#include "sim/clock.h"

#include <string.h>

static ew_ticks get_sample_time(const ew_timeline *timeline, size_t index) {
    return *(const ew_ticks *)ew_timeline_get(timeline, index);
}

static void remove_oldest_samples(ew_timeline *timeline, size_t count) {
    timeline->count -= count;
    memmove(timeline->bytes.items, ew_timeline_get(timeline, count),
            timeline->count * timeline->sample_size);
}

ew_result ew_timeline_add(ew_timeline *timeline, const ew_allocator *allocator, const void *sample,
                          ew_ticks stepped_time, ew_error *error) {
    const ew_ticks time = *(const ew_ticks *)sample;
    EW_TRY(ew_time_check(time, error));
    ew_ticks last = -1;
    if (timeline->count > 0) {
        remove_oldest_samples(timeline, ew_timeline_find(timeline, stepped_time));
        last = get_sample_time(timeline, timeline->count - 1);
    }
    if (time < last) {
        return EW_FAIL(error, EW_ERROR_INVALID, "time is %.9g s, before the last input at %.9g s",
                       ew_ticks_to_seconds(time), ew_ticks_to_seconds(last));
    }
    if (time > last) {
        if (timeline->count > EW_MAX_PENDING_INPUTS) {
            return EW_FAIL(error, EW_ERROR_LIMIT,
                           "%d inputs are pending, which is the limit; advance the world, or seek",
                           EW_MAX_PENDING_INPUTS);
        }
        const size_t size = (timeline->count + 1) * timeline->sample_size;
        EW_TRY(EW_RESERVE(allocator, &timeline->bytes, size, error));
        timeline->count++;
    }
    memcpy(ew_timeline_get(timeline, timeline->count - 1), sample, timeline->sample_size);
    return EW_OK;
}

void *ew_timeline_restart(ew_timeline *timeline, ew_ticks time) {
    remove_oldest_samples(timeline, timeline->count - 1);
    return memcpy(timeline->bytes.items, &time, sizeof time);
}

size_t ew_timeline_find(const ew_timeline *timeline, ew_ticks time) {
    size_t index = 0;
    for (size_t end = timeline->count; index + 1 < end;) {
        const size_t middle = (index + end) / 2;
        if (get_sample_time(timeline, middle) <= time) {
            index = middle;
        } else {
            end = middle;
        }
    }
    return index;
}
