/* Tracks which of the recorded commands the host has submitted. Commands are recorded in batches
 * with rising serial numbers; for a world, each advance is one batch. */
#ifndef EW_GPU_SUBMISSION_H
#define EW_GPU_SUBMISSION_H

#include "gpu/device.h"

/* All zeros has no batches. It must not move. */
typedef struct ew_submission_tracker {
    uint64_t serial; /* The batch being recorded. Only the recording thread uses it. */
    _Atomic(uint64_t) submitted_serial;
    /* A lock-free stack of the readbacks that can be mapped once their batch is submitted. */
    _Atomic(struct ew_map_state *) unmapped_readbacks;
    atomic_bool is_device_lost;
} ew_submission_tracker;

static inline bool ew_is_submitted(const ew_submission_tracker *tracker, uint64_t serial) {
    return serial <= atomic_load(&tracker->submitted_serial);
}

#endif
