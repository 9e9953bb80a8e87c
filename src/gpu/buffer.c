#include "gpu/buffer.h"

bool ew_buffer_reserve(const ew_gpu *gpu, ew_buffer *buffer, const char *label,
                       WGPUBufferUsage usage, size_t size) {
    if (size <= buffer->capacity) {
        return false;
    }
    ew_buffer_free(buffer);
    buffer->capacity = 256;
    while (buffer->capacity < size) {
        buffer->capacity *= 2;
    }
    const WGPUBufferDescriptor desc = {.label = ew_string(label),
                                       .usage = usage | WGPUBufferUsage_CopyDst,
                                       .size = buffer->capacity};
    buffer->handle = wgpuDeviceCreateBuffer(gpu->device, &desc);
    buffer->byte_counter = gpu->byte_counter;
    ew_count_bytes(buffer->byte_counter, (int64_t)buffer->capacity);
    return true;
}

void ew_buffer_upload(const ew_gpu *gpu, ew_buffer *buffer, const char *label,
                      WGPUBufferUsage usage, const void *data, size_t size) {
    ew_buffer_reserve(gpu, buffer, label, usage, size);
    wgpuQueueWriteBuffer(gpu->queue, buffer->handle, 0, data, size);
}

ew_buffer ew_buffer_add_reference(const ew_buffer *buffer) {
    if (buffer->handle) {
        wgpuBufferAddRef(buffer->handle);
    }
    return (ew_buffer){buffer->handle, buffer->capacity};
}

void ew_buffer_free(ew_buffer *buffer) {
    EW_RELEASE(Buffer, buffer->handle);
    ew_count_bytes(buffer->byte_counter, -(int64_t)buffer->capacity);
    *buffer = (ew_buffer){};
}
