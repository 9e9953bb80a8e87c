#include "gpu/timer.h"

#include "gpu/readback.h"

#include <emberwake/timer.h>

#include <string.h>

enum {
    RING_SIZE = 4,
    PAIR_SIZE = 2 * sizeof(uint64_t),
};

typedef struct timed_frame {
    uint64_t number;
    uint32_t count;
    const char *labels[EW_MAX_TIMED_PASSES];
    ew_readback readback;
} timed_frame;

struct ew_timer {
    ew_gpu gpu;
    ew_submission_tracker submissions; /* Each ended frame is one batch. */
    double period;
    WGPUQuerySet queries;
    ew_buffer resolved;
    timed_frame frames[RING_SIZE]; /* A ring buffer. */
    uint64_t written_count, read_count;

    uint32_t passes;    /* The passes of the current frame. */
    bool is_incomplete; /* Some pass of the current frame was not timed. */
};

/* The WebGPU specification has timestamps in nanoseconds, but wgpu-native returns raw ticks, whose
 * period its extension gives. A weak reference is null when another implementation is linked. */
#ifdef __ELF__
[[gnu::weak]] float
wgpuQueueGetTimestampPeriod(WGPUQueue queue); /* NOLINT(misc-use-internal-linkage) */
#define HAS_PERIOD_QUERY (wgpuQueueGetTimestampPeriod != nullptr)
#elif __has_include(<wgpu.h>) || __has_include(<webgpu/wgpu.h>)
float wgpuQueueGetTimestampPeriod(WGPUQueue queue);
#define HAS_PERIOD_QUERY true
#endif

ew_timer_desc ew_timer_desc_default(WGPUDevice device) {
    ew_timer_desc desc = {.device = device, .period = 1};
#ifdef HAS_PERIOD_QUERY
    if (device && HAS_PERIOD_QUERY) {
        WGPUQueue queue = wgpuDeviceGetQueue(device);
        const float period = wgpuQueueGetTimestampPeriod(queue);
        desc.period = period > 0 ? period : 1; /* It is 0 on a device without timestamps. */
        wgpuQueueRelease(queue);
    }
#endif
    return desc;
}

static ew_result open_timer(ew_timer *timer, const ew_timer_desc *desc, ew_error *error) {
    EW_TRY(ew_gpu_open(&timer->gpu, desc->device, desc->allocator, error));
    if (!wgpuDeviceHasFeature(desc->device, WGPUFeatureName_TimestampQuery)) {
        return EW_FAIL(
            error, EW_ERROR_DEVICE,
            "a timer needs a device that was requested with WGPUFeatureName_TimestampQuery");
    }
    if (!(desc->period > 0 && desc->period <= 1e9)) {
        return EW_FAIL(error, EW_ERROR_INVALID,
                       "period is %g ns; it must be above 0, and at most 1e9", desc->period);
    }
    for (size_t i = 0; i < RING_SIZE; i++) {
        EW_TRY(ew_readback_reserve(&timer->frames[i].readback, error));
    }
    timer->period = desc->period;
    timer->queries = wgpuDeviceCreateQuerySet(
        desc->device, &(WGPUQuerySetDescriptor){.label = ew_string("emberwake timer"),
                                                .type = WGPUQueryType_Timestamp,
                                                .count = 2 * EW_MAX_TIMED_PASSES});
    ew_buffer_reserve(&timer->gpu, &timer->resolved, "emberwake timer",
                      WGPUBufferUsage_QueryResolve | WGPUBufferUsage_CopySrc,
                      (size_t)EW_MAX_TIMED_PASSES * PAIR_SIZE);
    return EW_OK;
}

ew_result ew_timer_create_for_abi(const ew_abi *abi, const ew_timer_desc *desc, ew_timer **timer,
                                  ew_error *error) {
    EW_TRY(ew_abi_check(abi, error));
    if (!desc || !timer) {
        return EW_FAIL(error, EW_ERROR_INVALID, "desc or timer is NULL");
    }
    *timer = ew_allocate(&desc->allocator, sizeof **timer);
    const ew_result result = *timer ? open_timer(*timer, desc, error) : ew_out_of_memory(error);
    if (result != EW_OK) {
        ew_timer_destroy(*timer);
        *timer = nullptr;
    }
    return result;
}

void ew_timer_destroy(ew_timer *timer) {
    if (!timer) {
        return;
    }
    const ew_allocator allocator = timer->gpu.allocator;
    for (size_t i = 0; i < RING_SIZE; i++) {
        ew_readback_free(&timer->frames[i].readback);
    }
    EW_RELEASE(QuerySet, timer->queries);
    ew_buffer_free(&timer->resolved);
    ew_gpu_close(&timer->gpu);
    ew_free(&allocator, timer);
}

WGPUQuerySet ew_timer_begin_pass(const ew_gpu *gpu, const char *label, uint32_t *first_query) {
    ew_timer *timer = gpu->timer;
    if (!timer) {
        return nullptr;
    }
    timer->is_incomplete |= timer->passes == EW_MAX_TIMED_PASSES ||
                            timer->written_count - timer->read_count == RING_SIZE;
    if (timer->is_incomplete) {
        return nullptr;
    }
    *first_query = 2 * timer->passes;
    timer->frames[timer->written_count % RING_SIZE].labels[timer->passes++] = label;
    return timer->queries;
}

void ew_timer_end_frame(ew_timer *timer, WGPUCommandEncoder encoder) {
    if (!timer || !encoder) {
        return;
    }
    const uint64_t number = timer->submissions.serial++;
    if (!timer->is_incomplete && timer->written_count - timer->read_count < RING_SIZE) {
        timed_frame *frame = &timer->frames[timer->written_count++ % RING_SIZE];
        frame->number = number;
        frame->count = timer->passes;
        if (frame->count > 0) {
            wgpuCommandEncoderResolveQuerySet(encoder, timer->queries, 0, 2 * frame->count,
                                              timer->resolved.handle, 0);
            ew_readback_record(&frame->readback, &timer->gpu, &timer->submissions, encoder,
                               &timer->resolved, (size_t)frame->count * PAIR_SIZE);
        }
    }

    timer->passes = 0;
    timer->is_incomplete = false;
}

void ew_timer_submitted(ew_timer *timer) {
    if (timer) {
        ew_mark_submitted(&timer->submissions, timer->submissions.serial);
    }
}

ew_timing *ew_timings_get_item(ew_timings *timings, const char *label) {
    for (uint32_t i = 0; i < timings->count; i++) {
        if (strcmp(timings->items[i].label, label) == 0) {
            return &timings->items[i];
        }
    }
    if (timings->count == EW_MAX_TIMINGS) {
        return nullptr;
    }
    timings->items[timings->count] = (ew_timing){label};
    return &timings->items[timings->count++];
}

/* Returns false if the device has left a timestamp unwritten, or has reset its clock. */
static bool sum_passes(const ew_timer *timer, const timed_frame *frame, ew_timings *timings) {
    const uint64_t *timestamps =
        frame->count > 0 ? ew_readback_get_data(&frame->readback) : nullptr;
    *timings = (ew_timings){frame->number};
    for (size_t i = 0; i < frame->count; i++) {
        ew_timing *item = ew_timings_get_item(timings, frame->labels[i]);
        if (!item || timestamps[2 * i] == 0 || timestamps[2 * i + 1] < timestamps[2 * i]) {
            return false;
        }
        const double ms = (double)(timestamps[2 * i + 1] - timestamps[2 * i]) * timer->period / 1e6;
        item->passes++;
        item->ms += ms;
        timings->ms += ms;
    }
    return true;
}

ew_result ew_timer_read(ew_timer *timer, ew_timings *timings) {
    if (!timer || !timings) {
        return EW_ERROR_INVALID;
    }
    while (timer->read_count < timer->written_count) {
        timed_frame *frame = &timer->frames[timer->read_count % RING_SIZE];
        const ew_readback_state state = ew_readback_poll(&frame->readback);
        if (frame->count > 0 && state != EW_READBACK_READY) {
            return state == EW_READBACK_FAILED ? EW_ERROR_DEVICE : EW_PENDING;
        }
        const bool is_valid = sum_passes(timer, frame, timings);
        if (frame->count > 0) {
            ew_readback_finish(&frame->readback);
        }
        timer->read_count++;
        if (is_valid) {
            return EW_OK;
        }
    }
    return EW_PENDING;
}
