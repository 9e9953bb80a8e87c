/* A linear allocator for data that recorded commands read. Queue writes take effect before the
 * whole of the next submit, so a range is reused only after the batch that reads it is submitted.
 */
#ifndef EW_GPU_UPLOAD_BUFFER_H
#define EW_GPU_UPLOAD_BUFFER_H

#include "gpu/buffer.h"
#include "gpu/submission.h"

enum {
    EW_BINDING_ALIGNMENT = 256,
    /* A host that submits each batch before it records the next uses only the first block. */
    EW_UPLOAD_BLOCK_COUNT = 4,
};

typedef struct ew_upload_block {
    ew_buffer buffer;
    size_t used_size;
    uint64_t serial; /* The last batch that wrote to it. */
} ew_upload_block;

/* Set `tracker`, and zero the rest. */
typedef struct ew_upload_buffer {
    const ew_submission_tracker *tracker;
    ew_upload_block blocks[EW_UPLOAD_BLOCK_COUNT];
    size_t current_block;
} ew_upload_buffer;

typedef struct ew_bytes {
    const void *data;
    size_t size;
} ew_bytes;

#define EW_BYTES_OF(array) ((ew_bytes){(array).items, (array).count * sizeof *(array).items})

/* Uploads each of `parts`, and sets the buffer, offset and size of the matching item of `entries`.
 * The entries are valid until the next call. Precondition: no part is empty. */
void ew_upload_buffer_write(ew_upload_buffer *uploads, const ew_gpu *gpu, const ew_bytes *parts,
                            size_t part_count, WGPUBindGroupEntry *entries);

void ew_upload_buffer_free(ew_upload_buffer *uploads);

#endif
