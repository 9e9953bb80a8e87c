/* Timestamped inputs, stored in order until the clock has stepped past them. */
#ifndef EW_SIM_TIMELINE_H
#define EW_SIM_TIMELINE_H

#include "core/memory.h"

#include <emberwake/body.h>

typedef struct ew_timeline {
    size_t sample_size; /* A sample is a struct whose first member is its time in ew_ticks. */
    size_t count;
    EW_ARRAY(char) bytes;
} ew_timeline;

/* Appends `sample`, or replaces the last sample if their times are equal. It removes all but the
 * newest of the samples at or before `stepped_time`. */
ew_result ew_timeline_add(ew_timeline *timeline, const ew_allocator *allocator, const void *sample,
                          ew_ticks stepped_time, ew_error *error);

/* Keeps only the last sample, moved to `time`, and returns it. */
void *ew_timeline_restart(ew_timeline *timeline, ew_ticks time);

/* Returns the index of the last sample at or before `time`, or 0 if there is none. Precondition:
 * `timeline` is not empty. */
size_t ew_timeline_find(const ew_timeline *timeline, ew_ticks time);

static inline void *ew_timeline_get(const ew_timeline *timeline, size_t index) {
    return timeline->bytes.items + index * timeline->sample_size;
}

#endif
