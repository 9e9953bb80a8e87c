#include "effects/reentry/hull_pool.h"

static void write_points(ew_hull_pool *hulls, const ew_gpu *gpu, ew_hull_state *hull) {
    hull->first_point = (uint32_t)hulls->written_point_count;
    wgpuQueueWriteBuffer(gpu->queue, hulls->buffer.handle,
                         hulls->written_point_count * sizeof(uint32_t), hull->points.items,
                         hull->points.count * sizeof(uint32_t));
    hulls->written_point_count += hull->points.count;
}

/* Compacts the points of the live hulls into a new buffer. */
static void rewrite_points(ew_hull_pool *hulls, const ew_gpu *gpu) {
    const size_t capacity = 2 * hulls->live_point_count < EW_MAX_HULL_POINTS
                                ? 2 * hulls->live_point_count
                                : EW_MAX_HULL_POINTS;
    ew_buffer_free(&hulls->buffer);
    ew_buffer_reserve(gpu, &hulls->buffer, "emberwake hulls", WGPUBufferUsage_Storage,
                      capacity * sizeof(uint32_t));
    hulls->written_point_count = 0;
    for (size_t i = 0; i < hulls->table.slots.count; i++) {
        if (ew_handle_pool_is_used(&hulls->table, i)) {
            write_points(hulls, gpu, ew_handle_pool_get(&hulls->table, i));
        }
    }
}

static ew_result sample_and_allocate(ew_hull_pool *hulls, const ew_gpu *gpu,
                                     const ew_mesh_desc *mesh, ew_hull_state *hull, ew_hull *handle,
                                     ew_error *error) {
    EW_TRY(ew_hull_sample(hull, &gpu->allocator, mesh, error));
    if (hulls->live_point_count + hull->points.count > EW_MAX_HULL_POINTS) {
        return EW_FAIL(error, EW_ERROR_LIMIT,
                       "the hull's %zu points plus the %zu of other hulls exceed the limit of %d",
                       hull->points.count, hulls->live_point_count, EW_MAX_HULL_POINTS);
    }
    return ew_handle_pool_add(&hulls->table, &gpu->allocator, &handle->index, &handle->generation,
                              error);
}

ew_result ew_hull_pool_add(ew_hull_pool *hulls, const ew_gpu *gpu, const ew_mesh_desc *mesh,
                           ew_hull *handle, ew_error *error) {
    ew_hull_state sampled = {};
    const ew_result result = sample_and_allocate(hulls, gpu, mesh, &sampled, handle, error);
    if (result != EW_OK) {
        ew_hull_free(&sampled, &gpu->allocator);
        return result;
    }
    ew_hull_state *hull = ew_handle_pool_get(&hulls->table, handle->index);
    *hull = sampled;
    hulls->live_point_count += hull->points.count;
    if ((hulls->written_point_count + hull->points.count) * sizeof(uint32_t) <=
        hulls->buffer.capacity) {
        write_points(hulls, gpu, hull);
    } else {
        rewrite_points(hulls, gpu);
    }
    return EW_OK;
}

ew_result ew_hull_pool_remove(ew_hull_pool *hulls, const ew_allocator *allocator, ew_hull handle,
                              ew_error *error) {
    ew_hull_state *hull =
        ew_handle_pool_find(&hulls->table, handle.index, handle.generation, error);
    if (!hull) {
        return EW_ERROR_STALE;
    }
    if (hull->reference_count > 0) {
        return EW_FAIL(
            error, EW_ERROR_INVALID,
            "the hull is still a part of a re-entry; remove it with ew_reentry_set_parts");
    }
    hulls->live_point_count -= hull->points.count;
    ew_hull_free(hull, allocator);
    ew_handle_pool_remove(&hulls->table, handle.index);
    return EW_OK;
}

void ew_hull_pool_free(ew_hull_pool *hulls, const ew_allocator *allocator) {
    for (size_t i = 0; i < hulls->table.slots.count; i++) {
        ew_hull_free(ew_handle_pool_get(&hulls->table, i), allocator);
    }
    ew_handle_pool_free(&hulls->table, allocator);
    ew_buffer_free(&hulls->buffer);
}
