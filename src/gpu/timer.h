/* Timestamp queries around passes. */
#ifndef EW_GPU_TIMER_H
#define EW_GPU_TIMER_H

#include "gpu/device.h"

#include <emberwake/timer.h>

/* Allocates two consecutive queries of `gpu->timer` for a pass, and stores the index of the first.
 * Returns their query set, or nullptr if the pass is not timed. `label` must be a constant. */
WGPUQuerySet ew_timer_begin_pass(const ew_gpu *gpu, const char *label, uint32_t *first_query);

/* Returns the item with `label`, adding it if it is new, or nullptr if `timings` is full. */
ew_timing *ew_timings_get_item(ew_timings *timings, const char *label);

#endif
