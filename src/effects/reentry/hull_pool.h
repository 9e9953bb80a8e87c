/* A world's hulls, and the one buffer that holds all their points. */
#ifndef EW_EFFECTS_REENTRY_HULL_POOL_H
#define EW_EFFECTS_REENTRY_HULL_POOL_H

#include "core/handle_pool.h"
#include "effects/reentry/hull.h"
#include "gpu/buffer.h"

typedef struct ew_hull_pool {
    ew_handle_pool table; /* Of ew_hull_state. */
    /* It is only appended to or replaced, so the data of a published frame never changes. */
    ew_buffer buffer;
    size_t written_point_count, live_point_count;
} ew_hull_pool;

ew_result ew_hull_pool_add(ew_hull_pool *hulls, const ew_gpu *gpu, const ew_mesh_desc *mesh,
                           ew_hull *handle, ew_error *error);
ew_result ew_hull_pool_remove(ew_hull_pool *hulls, const ew_allocator *allocator, ew_hull handle,
                              ew_error *error);
void ew_hull_pool_free(ew_hull_pool *hulls, const ew_allocator *allocator);

static inline ew_hull_state *ew_hull_pool_get(const ew_hull_pool *hulls, const ew_part *part) {
    return ew_handle_pool_get(&hulls->table, part->hull.index);
}

#endif
