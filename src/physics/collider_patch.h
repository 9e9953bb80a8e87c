/* Patches: descriptions of large colliders relative to a point near some particles.
 *
 * A float resolves half a meter at the Earth's radius, so the GPU cannot subtract a planet's radius
 * from a particle's distance to its center. The CPU does that subtraction in double precision for
 * one point, and the GPU adds only small offsets to it. */
#ifndef EW_PHYSICS_COLLIDER_PATCH_H
#define EW_PHYSICS_COLLIDER_PATCH_H

#include "physics/colliders.h"

/* In m. Within this distance of its origin, a collider is precise to a millimeter without a patch.
 */
#define EW_MIN_PATCH_DISTANCE 256

enum {
    EW_MAX_PATCHES = 8 /* For one frame of reference. */
};

/* A plane, or a collider that extends beyond EW_MIN_PATCH_DISTANCE, during one step. */
typedef struct ew_large_collider {
    uint32_t slot;
    ew_shape_type shape_type;
    ew_vec3 center, half_size; /* As in ew_collider_state. */
    double rounding;
    ew_sweep sweep;
} ew_large_collider;

typedef EW_ARRAY(ew_large_collider) ew_large_collider_list;

/* Appends `collider` to `list` if it is large, and rotates slowly enough for a patch. */
ew_result ew_large_collider_list_add(ew_large_collider_list *list, const ew_allocator *allocator,
                                     const ew_collider_state *collider, uint32_t slot,
                                     const ew_sweep *sweep, double duration, ew_error *error);

/* Writes the patches of the colliders nearest to `site`, for a step of `duration` seconds, and
 * returns their count. The velocities are relative to `scene_velocity`. */
uint32_t ew_make_collider_patches(const ew_large_collider_list *list, ew_vec3 site,
                                  ew_vec3 scene_velocity, double duration,
                                  ew_collider_patch patches[EW_MAX_PATCHES]);

#endif
