/* Collision meshes and heightfields, in the layout that both the CPU and the GPU read. */
#ifndef EW_PHYSICS_COLLISION_MESH_H
#define EW_PHYSICS_COLLISION_MESH_H

#include "core/handle_pool.h"
#include "gpu/buffer.h"
#include "physics/bvh.h"

#include <emberwake/collider.h>

typedef struct ew_surface_state {
    ew_shape_type shape_type;
    ew_word4_list data;
    uint32_t reference_count; /* One per collider, and one until the host destroys the handle. */
    uint32_t base;            /* The first row in the buffer, or UINT32_MAX before the upload. */
} ew_surface_state;

typedef struct ew_surfaces {
    ew_handle_pool table;     /* Of ew_surface_state. */
    size_t allocated_count;   /* In rows. */
    size_t buffer_used_count; /* In rows, including those of freed surfaces. */
    bool is_dirty;
    ew_buffer buffer;
} ew_surfaces;

/* Each adds a surface whose coordinates are multiplied by `scale`, of which only X may be negative:
 * one from `desc`, and one from the existing surface at `index`. */
ew_result ew_surfaces_add(ew_surfaces *surfaces, const ew_allocator *allocator,
                          const ew_surface_desc *desc, ew_vec3 scale, ew_surface *handle,
                          ew_error *error);
ew_result ew_surfaces_add_copy(ew_surfaces *surfaces, const ew_allocator *allocator, uint32_t index,
                               ew_vec3 scale, ew_surface *handle, ew_error *error);
void ew_surfaces_release(ew_surfaces *surfaces, const ew_allocator *allocator, uint32_t index);
/* Uploads new surfaces. It may change the `base` of any surface. */
void ew_surfaces_upload(ew_surfaces *surfaces, const ew_gpu *gpu);
void ew_surfaces_free(ew_surfaces *surfaces, const ew_allocator *allocator);

static inline const ew_surface_header *ew_surface_get_header(const ew_surface_state *surface) {
    return (const ew_surface_header *)surface->data.items;
}

#endif
