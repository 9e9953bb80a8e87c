/* A timer measures the GPU time of each of the library's passes.
 *
 * Threads: use each timer from one thread at a time. The calls of a world or a post that has the
 * timer count as uses. */
#ifndef EMBERWAKE_TIMER_H
#define EMBERWAKE_TIMER_H

#include <emberwake/base.h>
#include <emberwake/gpu.h>

#define EW_MAX_TIMED_PASSES 2048 /* in one frame */
#define EW_MAX_TIMINGS 24

typedef struct ew_timer ew_timer;

typedef struct ew_timer_desc {
    WGPUDevice device; /* required, with WGPUFeatureName_TimestampQuery */
    /* Nanoseconds in one timestamp unit. The default is what the queue reports on wgpu-native, and
     * 1 on implementations whose timestamps are in nanoseconds. */
    double period;
    ew_allocator allocator;
} ew_timer_desc;

/* Passes that share a label, which is the one that GPU debuggers show, are summed. */
typedef struct ew_timing {
    const char *label;
    uint32_t passes;
    double ms;
} ew_timing;

typedef struct ew_timings {
    uint64_t frame; /* the number of frames that were ended before it */
    double ms;      /* the total of all passes */
    uint32_t count;
    ew_timing items[EW_MAX_TIMINGS];
} ew_timings;

EW_API ew_timer_desc ew_timer_desc_default(WGPUDevice device);
/* Returns EW_ERROR_DEVICE if the device lacks timestamp queries. Returns EW_ERROR_INVALID unless
 * `desc->period` is above 0 and at most 1e9, or if the caller was compiled against other struct
 * layouts (see version.h). */
static inline ew_result ew_timer_create(const ew_timer_desc *desc, ew_timer **timer,
                                        ew_error *error);
/* Precondition: no world or post still has `timer`. */
EW_API void ew_timer_destroy(ew_timer *timer);

/* Times the passes of `world` with `timer`, which must be on the same device. With NULL, the
 * default, nothing is timed. Call it on the simulation thread. */
EW_API void ew_world_set_timer(ew_world *world, ew_timer *timer);
/* Gives the simulation thread and the render thread a timer each. Use it if those threads
 * differ. */
EW_API void ew_world_set_timers(ew_world *world, ew_timer *advance_timer, ew_timer *draw_timer);
/* Times the passes of `post` with `timer`, or stops timing them if it is NULL. */
EW_API void ew_post_set_timer(ew_post *post, ew_timer *timer);

/* Call ew_timer_end_frame after a frame's last pass, and ew_timer_submitted once `encoder` and the
 * encoders before it are submitted. A frame is omitted, and never reported as zero, if it exceeds
 * EW_MAX_TIMED_PASSES or if four other frames are unread. */
EW_API void ew_timer_end_frame(ew_timer *timer, WGPUCommandEncoder encoder);
EW_API void ew_timer_submitted(ew_timer *timer);

/* Fills `timings` with the oldest unread frame. Returns EW_PENDING if none has been read back;
 * readbacks complete when the host polls its device. */
EW_API ew_result ew_timer_read(ew_timer *timer, ew_timings *timings);

#include <emberwake/version.h>

#endif
