/* Asynchronous copies from GPU buffers to the CPU. Nothing here waits. */
#ifndef EW_GPU_READBACK_H
#define EW_GPU_READBACK_H

#include "gpu/buffer.h"
#include "gpu/submission.h"

typedef enum ew_readback_state {
    EW_READBACK_IDLE,
    EW_READBACK_PENDING, /* The copy is recorded, and the buffer is not mapped yet. */
    EW_READBACK_READY,
    EW_READBACK_FAILED,
} ew_readback_state;

/* All zeros is idle. It may move. */
typedef struct ew_readback {
    ew_buffer buffer;
    size_t size;
    struct ew_map_state *map_state;
} ew_readback;

/* Allocates what ew_readback_record needs, so that it cannot fail. */
ew_result ew_readback_reserve(ew_readback *readback, ew_error *error);

ew_readback_state ew_readback_poll(const ew_readback *readback);

/* Records a copy of the first `size` bytes of `source`, in the current batch of `tracker`.
 * Precondition: `readback` is reserved and idle. */
void ew_readback_record(ew_readback *readback, const ew_gpu *gpu, ew_submission_tracker *tracker,
                        WGPUCommandEncoder encoder, const ew_buffer *source, size_t size);

/* Marks every batch up to `serial` as submitted, and begins to map their readbacks. Safe on any
 * thread, also while another thread records. */
void ew_mark_submitted(ew_submission_tracker *tracker, uint64_t serial);

/* Precondition of both: `readback` is ready. Finishing makes it idle. */
const void *ew_readback_get_data(const ew_readback *readback);
void ew_readback_finish(ew_readback *readback);

/* Precondition: its tracker will not be used again. */
void ew_readback_free(ew_readback *readback);

#endif
