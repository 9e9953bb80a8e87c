#include "gpu/upload_buffer.h"

#include "core/math.h"

/* A block stops doubling at this size. If the host never reports a submit, the block is replaced
 * each time that it fills. */
static constexpr size_t MAX_BLOCK_GROWTH = (size_t)16 << 20;

/* A new batch takes the first block whose readers are submitted, or else continues the last. */
static ew_upload_block *choose_block(ew_upload_buffer *uploads) {
    const uint64_t serial = uploads->tracker->serial;
    for (size_t i = 0;
         i < EW_UPLOAD_BLOCK_COUNT && uploads->blocks[uploads->current_block].serial != serial;
         i++) {
        if (ew_is_submitted(uploads->tracker, uploads->blocks[i].serial)) {
            uploads->current_block = i;
            uploads->blocks[i].used_size = 0;
            break;
        }
    }
    uploads->blocks[uploads->current_block].serial = serial;
    return &uploads->blocks[uploads->current_block];
}

void ew_upload_buffer_write(ew_upload_buffer *uploads, const ew_gpu *gpu, const ew_bytes *parts,
                            size_t part_count, WGPUBindGroupEntry *entries) {
    ew_upload_block *block = choose_block(uploads);
    size_t total_size = 0;
    for (size_t i = 0; i < part_count; i++) {
        total_size += ew_round_up(parts[i].size, EW_BINDING_ALIGNMENT);
    }
    if (block->used_size + total_size > block->buffer.capacity) {
        const size_t doubled = 2 * (block->used_size + total_size);
        const size_t grown = doubled < MAX_BLOCK_GROWTH ? doubled : MAX_BLOCK_GROWTH;
        ew_buffer_free(&block->buffer);
        ew_buffer_reserve(gpu, &block->buffer, "emberwake uploads",
                          WGPUBufferUsage_Storage | WGPUBufferUsage_Uniform,
                          total_size > grown ? total_size : grown);
        block->used_size = 0;
    }
    for (size_t i = 0; i < part_count; i++) {
        wgpuQueueWriteBuffer(gpu->queue, block->buffer.handle, block->used_size, parts[i].data,
                             parts[i].size);
        entries[i].buffer = block->buffer.handle;
        entries[i].offset = block->used_size;
        entries[i].size = parts[i].size;
        block->used_size += ew_round_up(parts[i].size, EW_BINDING_ALIGNMENT);
    }
}

void ew_upload_buffer_free(ew_upload_buffer *uploads) {
    for (size_t i = 0; i < EW_UPLOAD_BLOCK_COUNT; i++) {
        ew_buffer_free(&uploads->blocks[i].buffer);
    }
}
