/* A world's colliders, its inputs from the host's physics, and its results for the host. */
#ifndef EW_PHYSICS_PHYSICS_H
#define EW_PHYSICS_PHYSICS_H

#include "physics/raycast_scene.h"
#include "physics/result_queue.h"
#include "sim/clock.h"

/* Upper bounds on the particles that take part in one step. */
typedef struct ew_physics_counts {
    uint64_t particle_count, exchange_particle_count, hit_particle_count, neighbor_particle_count;
    /* The earlier steps that late spawns among `hit_particle_count` have capacity for. */
    uint64_t late_hit_step_count;
} ew_physics_counts;

/* The struct contains pointers to itself, so it must not be moved. */
typedef struct ew_physics {
    ew_colliders colliders;
    ew_raycast_cache raycast_cache;
    ew_input_queue inputs;
    ew_collision_scene scene;
    ew_result_queue results;
    /* The emitters that a blast may be limited to, or nullptr. */
    const ew_handle_pool *blast_targets;

    /* ew_ledger documents the members below. A transition is a change of `coupling` or of a budget.
     */
    ew_coupling_desc coupling, next_coupling;
    uint64_t transitions_admitted, transitions_committed;
    ew_ticks transition_time;
    uint64_t stage_counts[EW_STAGES];
    bool was_coupled; /* The last advance took its steps one at a time. */
} ew_physics;

void ew_physics_init(ew_physics *physics, const ew_gpu *gpu, ew_submission_tracker *submissions,
                     const ew_environment *environment);
void ew_physics_free(ew_physics *physics);

/* Returns true if each step must produce an exchange. */
static inline bool ew_physics_has_listeners(const ew_physics *physics) {
    return physics->colliders.count > physics->colliders.listener_counts[EW_LISTEN_NONE];
}

/* Returns the time at which steps wait for the host to acknowledge an exchange. */
ew_ticks ew_physics_get_horizon(const ew_physics *physics, const ew_clock *clock);

/* Returns true if the last collision scene is at rest in the world and has no force fields, and the
 * colliders and inputs keep it so until `time`. */
bool ew_physics_is_scene_steady(const ew_physics *physics, ew_ticks time);

/* Applies the pending transitions at the step boundary `time`. */
void ew_physics_commit_transitions(ew_physics *physics, ew_ticks time);

/* Fails if a step with `counts` would exceed a limit of exchange.h. It zeroes `hit_particle_count`
 * if no collider listens for hits. */
ew_result ew_physics_admit_step(const ew_physics *physics, ew_physics_counts *counts,
                                ew_error *error);

/* Returns the capacity that the list of a step's hits needs. */
static inline size_t ew_physics_get_max_hit_count(const ew_physics_counts *counts) {
    const uint64_t step_count = counts->hit_particle_count + counts->late_hit_step_count;
    return EW_MAX_HITS * (size_t)(step_count < EW_MAX_HITTERS ? step_count : EW_MAX_HITTERS);
}

/* Casts a ray against the colliders as they are at `query->time`; see ew_raycast_scene. */
static inline ew_result ew_physics_raycast(ew_physics *physics, const ew_support_query *query,
                                           bool is_plume, ew_support *hit, ew_error *error) {
    return ew_raycast_scene(&physics->raycast_cache, &physics->colliders, query, is_plume, hit,
                            error);
}

#endif
