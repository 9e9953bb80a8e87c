#include "physics/physics.h"

#include "core/fields.h"

/* clang-format off */
static const ew_field coupling_fields[] = {
    {EW_INTEGER(ew_coupling_desc, reaction_steps), "", 1, EW_MAX_REACTION_STEPS, {24},
     "How many steps later an exchange is due, and so how far time can run ahead of the host's acknowledgements.",
     EW_FIELD_FIXED},
    {EW_INTEGER(ew_coupling_desc, substeps), "", 1, 64, {1},
     "The number of substeps for the motion and contacts of physical particles.", EW_FIELD_FIXED},
    {EW_NUMBER(ew_coupling_desc, least_hit_speed), "m/s", 0, 1e9, {0},
     "Slower hits count in the totals, but are not listed.", EW_FIELD_FIXED},
};
/* clang-format on */

const ew_field_table *ew_coupling_fields(void) {
    static const ew_field_table table = {"coupling", coupling_fields, EW_COUNT(coupling_fields)};
    return &table;
}

const char *const *ew_stage_names(void) {
    static const char *const names[] = {"ingest", "forcing", "solve", "exchange",
                                        "commit", "publish", nullptr};
    return names;
}

void ew_physics_init(ew_physics *physics, const ew_gpu *gpu, ew_submission_tracker *submissions,
                     const ew_environment *environment) {
    *physics = (ew_physics){.scene = {.gpu = gpu, .uploads.tracker = submissions},
                            .results = {.gpu = gpu, .submissions = submissions}};
    ew_colliders_init(&physics->colliders, &gpu->allocator, environment);
    physics->colliders.table.base_generation = physics->colliders.surfaces.table.base_generation =
        environment->bodies.base_generation;
    ew_input_queue_init(&physics->inputs, &gpu->allocator, environment);
    ew_fields_reset(ew_coupling_fields(), &physics->coupling);
    physics->next_coupling = physics->coupling;
}

void ew_physics_free(ew_physics *physics) {
    ew_raycast_cache_free(&physics->raycast_cache, physics->colliders.allocator);
    ew_colliders_free(&physics->colliders);
    ew_input_queue_free(&physics->inputs);
    ew_collision_scene_free(&physics->scene);
    ew_result_queue_free(&physics->results);
}

ew_ticks ew_physics_get_horizon(const ew_physics *physics, const ew_clock *clock) {
    const ew_ticks step_count =
        (ew_ticks)physics->coupling.reaction_steps - (ew_ticks)physics->results.pending_count;
    return ew_physics_has_listeners(physics)
               ? ew_clock_get_stepped_time(clock) + step_count * clock->step
               : INT64_MAX;
}

static bool is_at_rest(const ew_collider_state *collider, const ew_environment *environment,
                       ew_ticks from, ew_ticks to) {
    const ew_motion_segment segment =
        ew_environment_get_segment(environment, &collider->attachment, from, to);
    const ew_quat a = segment.start.rotation;
    const ew_quat b = segment.end.rotation;
    return !segment.ends_in_teleport &&
           ew_vec3_equal(segment.start.position, segment.end.position) && a.x == b.x &&
           a.y == b.y && a.z == b.z && a.w == b.w &&
           ew_length(segment.start.velocity) + ew_length(segment.end.velocity) +
                   ew_length(segment.start.spin) + ew_length(segment.end.spin) ==
               0;
}

bool ew_physics_is_scene_steady(const ew_physics *physics, ew_ticks time) {
    const ew_collision_scene *scene = &physics->scene;
    const ew_colliders *colliders = &physics->colliders;
    bool is_steady = scene->uniforms.is_static && ew_length(scene->frame.velocity) == 0 &&
                     scene->force_field_bounds.count == 0 &&
                     scene->forcing == ew_input_queue_get_forcing(&physics->inputs, scene->to);
    for (size_t i = 0; is_steady && i < physics->inputs.blasts.count; i++) {
        is_steady = physics->inputs.blasts.items[i].blast.time >= time;
    }
    for (size_t i = 0; is_steady && i < colliders->table.slots.count; i++) {
        const ew_collider_state *collider = ew_colliders_get(colliders, i);
        is_steady = !collider || is_at_rest(collider, colliders->environment, scene->to, time);
    }
    return is_steady;
}

void ew_physics_commit_transitions(ew_physics *physics, ew_ticks time) {
    if (physics->transitions_committed < physics->transitions_admitted) {
        physics->coupling = physics->next_coupling;
        physics->transitions_committed = physics->transitions_admitted;
        physics->transition_time = time;
    }
}

ew_result ew_physics_admit_step(const ew_physics *physics, ew_physics_counts *counts,
                                ew_error *error) {
    if (physics->colliders.listener_counts[EW_LISTEN_HITS] == 0) {
        counts->hit_particle_count = counts->late_hit_step_count = 0;
    }
    if (counts->hit_particle_count > EW_MAX_HITTERS) {
        return EW_FAIL(error, EW_ERROR_LIMIT,
                       "%llu particles collide and exchange, and a collider listens for hits; the "
                       "limit is %d. Listen for totals, or turn a layer's exchange off",
                       (unsigned long long)counts->hit_particle_count, EW_MAX_HITTERS);
    }
    if (counts->neighbor_particle_count > EW_MAX_NEIGHBOURLY) {
        return EW_FAIL(error, EW_ERROR_LIMIT,
                       "%llu particles have separation or cohesion; the limit is %d",
                       (unsigned long long)counts->neighbor_particle_count, EW_MAX_NEIGHBOURLY);
    }
    return EW_OK;
}
