/* A world's colliders, and their motion during a step. */
#ifndef EW_PHYSICS_COLLIDERS_H
#define EW_PHYSICS_COLLIDERS_H

#include "physics/collision_mesh.h"
#include "sim/environment.h"

typedef struct ew_collider_state {
    ew_collider_desc desc;
    ew_attachment attachment;
    ew_pose local_pose; /* In meters, with the parent's scale applied. */
    /* The copy of `desc.surface` that has the parent's scale, or all zeros if it needs none. */
    ew_surface scaled_surface;
    ew_shape_type shape_type;
    ew_vec3 center, half_size; /* The local bounds, without `rounding`. */
    double rounding;
    uint64_t version;
    ew_amounts applied;

    /* The body's pose at the end of the last step. The next step starts from it even if the host
     * has since corrected an extrapolated pose, so that the collider's path is continuous. */
    ew_pose_sample last_step_pose;
    uint32_t past_teleport_count;
} ew_collider_state;

typedef struct ew_colliders {
    const ew_allocator *allocator;
    const ew_environment *environment;
    ew_handle_pool table; /* Of ew_collider_state. */
    ew_surfaces surfaces;
    uint32_t count;
    uint32_t listener_counts[EW_LISTEN_HITS + 1]; /* The collider count for each `listen` mode. */
    uint64_t version;
} ew_colliders;

/* A collider's motion: a pivot with constant velocity, and constant spin about it. */
typedef struct ew_sweep {
    ew_pose pivot;  /* At the start of the sweep, with the collider's rotation. */
    ew_vec3 center; /* The collider's origin relative to the pivot, in local space. */
    ew_vec3 arm;    /* The pivot relative to the reference point of torques. */
    ew_pose end;    /* The body's pose at the end of the sweep. */
} ew_sweep;

void ew_colliders_init(ew_colliders *colliders, const ew_allocator *allocator,
                       const ew_environment *environment);
void ew_colliders_free(ew_colliders *colliders);

/* Both validate `desc`. */
ew_result ew_colliders_add(ew_colliders *colliders, const ew_collider_desc *desc,
                           ew_collider *handle, ew_error *error);
ew_result ew_colliders_set_desc(ew_colliders *colliders, ew_collider_state *collider,
                                const ew_collider_desc *desc, ew_error *error);
/* Gives the colliders of `body` its current scale. After a failure, none has changed. */
ew_result ew_colliders_rescale(ew_colliders *colliders, ew_body body, ew_error *error);
void ew_colliders_remove(ew_colliders *colliders, uint32_t index);
void ew_colliders_seek(ew_colliders *colliders);

/* Returns nullptr for an unused slot. */
static inline ew_collider_state *ew_colliders_get(const ew_colliders *colliders, size_t index) {
    return ew_handle_pool_is_used(&colliders->table, index)
               ? ew_handle_pool_get(&colliders->table, index)
               : nullptr;
}

/* Precondition: `collider->desc.shape` is EW_COLLIDER_SURFACE. */
static inline ew_surface_state *ew_collider_get_surface(const ew_colliders *colliders,
                                                        const ew_collider_state *collider) {
    const ew_surface scaled = collider->scaled_surface;
    return ew_handle_pool_get(&colliders->surfaces.table,
                              scaled.generation != 0 ? scaled.index : collider->desc.surface.index);
}

/* Returns the radius of a sphere about the collider's origin that contains it, or 0 for a plane. */
static inline double ew_collider_get_bounding_radius(const ew_collider_state *collider) {
    return ew_length(collider->center) + ew_length(collider->half_size) + collider->rounding;
}

ew_sweep ew_collider_get_sweep(const ew_collider_state *collider, const ew_environment *environment,
                               ew_ticks from, ew_ticks to);

/* Computes the bounds of `duration` seconds of `sweep`, in a frame of reference that starts at the
 * pivot and has `velocity`. Precondition: `collider` is not a plane. */
void ew_sweep_get_bounds(const ew_collider_state *collider, const ew_sweep *sweep, ew_vec3 velocity,
                         double duration, ew_vec3 *min, ew_vec3 *max);

/* Returns those bounds in `frame`. Precondition: `frame->position` is at the sweep's start time. */
ew_aabb ew_sweep_get_aabb(const ew_collider_state *collider, const ew_sweep *sweep,
                          const ew_inertial_frame *frame, double duration, uint32_t item);

#endif
