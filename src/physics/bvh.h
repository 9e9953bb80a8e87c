/* A bounding volume hierarchy, indexed by a pyramid of loose grids. A short query reads one cell,
 * which lists the few small subtrees near it, so its cost depends on the local density and hardly
 * on the item count. shaders/bvh.wgsl traverses it.
 *
 * Its rows are a header, the size of each level, the nodes in preorder, and the grids. The header
 * has the root's bounds, with the finest level's cells per meter in place of `end`, and the index
 * of the coarsest level in place of `leaf`, both as floats. */
#ifndef EW_PHYSICS_BVH_H
#define EW_PHYSICS_BVH_H

#include "core/memory.h"
#include "physics/layout.h"

typedef EW_ARRAY(ew_word4) ew_word4_list;

typedef struct ew_aabb {
    float min[3], max[3];
    uint32_t item;
} ew_aabb;

typedef EW_ARRAY(ew_aabb) ew_aabb_list;

/* Rounds the bounds outward to floats. */
ew_aabb ew_aabb_enclose(ew_vec3 min, ew_vec3 max, uint32_t item);

/* Appends a BVH to `rows`, and reorders `boxes`. If `leaf_size` is 1, a leaf refers to a box's
 * `item`; otherwise it refers to indices in the new order. Offsets are relative to the BVH's first
 * row. Precondition: `count` is at least 1. */
ew_result ew_bvh_build(ew_word4_list *rows, const ew_allocator *allocator, ew_aabb *boxes,
                       size_t count, uint32_t leaf_size, ew_error *error);

/* A BVH with one leaf per box, which is rebuilt only when the boxes change. */
typedef struct ew_cached_bvh {
    ew_aabb_list boxes; /* The caller fills these before each ew_cached_bvh_update. */
    ew_aabb_list previous_boxes;
    ew_word4_list data; /* Empty if there are no boxes. */
} ew_cached_bvh;

ew_result ew_cached_bvh_update(ew_cached_bvh *bvh, const ew_allocator *allocator, ew_error *error);
void ew_cached_bvh_free(ew_cached_bvh *bvh, const ew_allocator *allocator);

ew_aabb ew_bvh_get_bounds(const ew_word4 *bvh);

/* Calls `visit` for each leaf that the ray intersects within `*max_distance`, which `visit` may
 * reduce. */
void ew_bvh_raycast(const ew_word4 *bvh, ew_vec3 origin, ew_vec3 direction,
                    const double *max_distance, void (*visit)(void *user, uint32_t leaf),
                    void *user);

/* Clips the distance interval `span` to the box. Returns false if the result is empty. */
bool ew_aabb_clip_ray(ew_vec3 min, ew_vec3 max, ew_vec3 origin, ew_vec3 direction, double span[2]);

/* Appends zeroed rows for `size` bytes, and sets `*added` to the first. */
ew_result ew_word4_list_extend(ew_word4_list *rows, const ew_allocator *allocator, size_t size,
                               ew_word4 **added, ew_error *error);

#endif
