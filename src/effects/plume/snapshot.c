#include "effects/plume/snapshot.h"

#include "core/math.h"

#include <string.h>

ew_result ew_plume_snapshot_begin(ew_plume_snapshot *snapshot, const ew_allocator *allocator,
                                  size_t max_count, ew_error *error) {
    snapshot->plumes.count = 0;
    snapshot->first_changed = snapshot->end_changed = 0;
    EW_TRY(EW_RESERVE(allocator, &snapshot->plumes, max_count, error));
    return EW_RESERVE(allocator, &snapshot->shapes, max_count, error);
}

void ew_plume_snapshot_add(ew_plume_snapshot *snapshot, const ew_plume_state *plume,
                           const ew_transform *transform, const ew_transform *previous_transform,
                           ew_wall wall, ew_ticks time) {
    const size_t index = snapshot->plumes.count++;

    snapshot->plumes.items[index] = (ew_plume_snapshot_item){
        .transform = *transform,
        .previous_transform = *previous_transform,
        .wall = wall,
        .radius = plume->desc.exit_diameter / 2,
        .phase = ew_plume_state_get_phase(plume, time),
        .seed = ew_hash(plume->seed, plume->desc.seed),
    };
    ew_plume_shape *cached = &snapshot->shapes.items[index];
    if (index >= snapshot->shapes.count ||
        memcmp((const char *)cached, (const char *)&plume->shape, sizeof *cached) != 0) {
        *cached = plume->shape;
        snapshot->first_changed = snapshot->end_changed > 0 ? snapshot->first_changed : index;
        snapshot->end_changed = index + 1;
    }
}

size_t ew_plume_snapshot_upload(ew_plume_snapshot *snapshot, const ew_gpu *gpu) {
    const size_t stride = sizeof(ew_plume_shape);
    snapshot->shapes.count = snapshot->plumes.count;
    if (ew_buffer_reserve(gpu, &snapshot->buffer, "emberwake plume shapes", WGPUBufferUsage_Storage,
                          snapshot->shapes.count * stride)) {
        snapshot->first_changed = 0;
        snapshot->end_changed = snapshot->shapes.count;
    }
    const size_t size = (snapshot->end_changed - snapshot->first_changed) * stride;
    if (size > 0) {
        wgpuQueueWriteBuffer(gpu->queue, snapshot->buffer.handle, snapshot->first_changed * stride,
                             &snapshot->shapes.items[snapshot->first_changed], size);
    }
    return size;
}

void ew_plume_snapshot_free(ew_plume_snapshot *snapshot, const ew_allocator *allocator) {
    ew_free(allocator, snapshot->plumes.items);
    ew_free(allocator, snapshot->shapes.items);
    ew_buffer_free(&snapshot->buffer);
}
