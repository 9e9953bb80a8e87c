/* GPU buffers that grow on demand. */
#ifndef EW_GPU_BUFFER_H
#define EW_GPU_BUFFER_H

#include "gpu/device.h"

/* All zeros is an empty buffer. */
typedef struct ew_buffer {
    WGPUBuffer handle;
    size_t capacity; /* In bytes. */
    ew_byte_counter *byte_counter;
} ew_buffer;

/* Returns true if the buffer was replaced by a larger one, which loses its contents. Commands that
 * are already recorded keep the old buffer. */
bool ew_buffer_reserve(const ew_gpu *gpu, ew_buffer *buffer, const char *label,
                       WGPUBufferUsage usage, size_t size);

/* Reserves `size` bytes, and writes `data` to them through the queue. */
void ew_buffer_upload(const ew_gpu *gpu, ew_buffer *buffer, const char *label,
                      WGPUBufferUsage usage, const void *data, size_t size);

/* Returns another reference to `buffer`, which may be empty. Free it with ew_buffer_free. */
ew_buffer ew_buffer_add_reference(const ew_buffer *buffer);

void ew_buffer_free(ew_buffer *buffer);

#endif
