#include "physics/colliders.h"

#include "core/fields.h"

/* In radians per step. A body that rotates less may be a planet, whose origin is too distant to be
 * a precise pivot. */
static constexpr double MIN_PIVOT_ROTATION = 1e-3;

static const char *const shape_names[] = {"plane", "sphere", "capsule", "box", "surface", nullptr};
static const char *const listen_names[] = {"none", "totals", "hits", nullptr};

/* clang-format off */
static const ew_field material_fields[] = {
    {EW_NUMBER(ew_collider_desc, restitution), "", 0, 1, {0.3},
     "The ratio of a particle's rebound speed to its approach speed.", EW_FIELD_FIXED},
    {EW_NUMBER(ew_collider_desc, friction), "", 0, 100, {0.5},
     "The coefficient of static and kinetic friction.", EW_FIELD_FIXED},
    {EW_NUMBER(ew_collider_desc, rest_speed), "m/s", 0, 1e5, {0},
     "A particle does not bounce if it approaches slower than this, or if the bounce would last only a few steps.",
     EW_FIELD_FIXED},
    {EW_SWITCH(ew_collider_desc, absorbs), {0},
     "Particles that hit the collider die, as in water.", EW_FIELD_FIXED},
    {EW_SWITCH(ew_collider_desc, stops_plumes), {1},
     "A plume that hits the collider ends there and spreads over it, unless both are attached to the same body.",
     EW_FIELD_FIXED},
};
/* clang-format on */

static const ew_field shape_fields[] = {
    {EW_VECTOR(ew_collider_desc, position), "m", -1e18, 1e18},
    {EW_CHOICE(ew_collider_desc, shape, shape_names), .choices = shape_names},
    {EW_VECTOR(ew_collider_desc, size), "", 0, 1e18},
    {EW_CHOICE(ew_collider_desc, listen, listen_names), .choices = listen_names},
};
static const ew_field size_field = {EW_VECTOR(ew_collider_desc, size), "m", 0, 2e9};
static const ew_field_table shape_table = {"collider", shape_fields, EW_COUNT(shape_fields)};

const ew_field_table *ew_collider_fields(void) {
    static const ew_field_table table = {"collider", material_fields, EW_COUNT(material_fields)};
    return &table;
}

ew_collider_desc ew_collider_desc_default(ew_collider_shape shape) {
    ew_collider_desc desc = {.rotation.w = 1, .shape = shape, .size = {1, 1, 1}};
    ew_fields_reset(ew_collider_fields(), &desc);
    return desc;
}

void ew_colliders_init(ew_colliders *colliders, const ew_allocator *allocator,
                       const ew_environment *environment) {
    *colliders = (ew_colliders){
        .allocator = allocator,
        .environment = environment,
        .table = {"collider", sizeof(ew_collider_state), EW_MAX_COLLIDERS},
        .surfaces.table = {"surface", sizeof(ew_surface_state), EW_MAX_COLLIDERS},
    };
}

void ew_colliders_free(ew_colliders *colliders) {
    ew_handle_pool_free(&colliders->table, colliders->allocator);
    ew_surfaces_free(&colliders->surfaces, colliders->allocator);
}

/* A sphere or a capsule stays round, with the largest factor across its axis. */
static ew_vec3 scale_size(const ew_collider_desc *desc, ew_vec3 scale) {
    scale.x = fabs(scale.x);
    if (desc->shape == EW_COLLIDER_SPHERE || desc->shape == EW_COLLIDER_CAPSULE) {
        scale.x = ew_max(ew_max(scale.x, scale.z), desc->shape == EW_COLLIDER_SPHERE ? scale.y : 0);
    }
    return ew_vec3_mul(desc->size, scale);
}

/* `size` is in meters. */
static void set_shape(const ew_colliders *colliders, ew_collider_state *state, ew_vec3 size) {
    const ew_collider_desc *desc = &state->desc;
    state->shape_type =
        desc->shape == EW_COLLIDER_PLANE ? EW_SHAPE_TYPE_PLANE : EW_SHAPE_TYPE_ROUNDED_BOX;
    if (desc->shape == EW_COLLIDER_SURFACE) {
        const ew_surface_state *surface = ew_collider_get_surface(colliders, state);
        const ew_vec3 min = ew_from_vec3f(ew_surface_get_header(surface)->min);
        state->shape_type = surface->shape_type;
        state->center = ew_vec3_lerp(min, ew_from_vec3f(ew_surface_get_header(surface)->max), 0.5);
        state->half_size = ew_vec3_sub(state->center, min);
    } else if (desc->shape == EW_COLLIDER_BOX) {
        state->half_size = ew_vec3_scale(size, 0.5);
    } else if (desc->shape != EW_COLLIDER_PLANE) {
        state->half_size.y = desc->shape == EW_COLLIDER_CAPSULE ? size.y / 2 : 0;
        state->rounding = size.x;
    }
}

/* Derives the pose and the shape of `state` from its desc, its parent's scale and the host's unit.
 * It overwrites `state->scaled_surface` without releasing it. */
static ew_result apply_scale(ew_colliders *colliders, ew_collider_state *state, ew_error *error) {
    const ew_environment *environment = colliders->environment;
    const ew_collider_desc *desc = &state->desc;
    ew_pose local;
    ew_vec3 scale;
    state->scaled_surface = (ew_surface){};
    EW_TRY(ew_pose_validate(&(ew_pose){.position = desc->position, .rotation = desc->rotation},
                            &local, error));
    state->local_pose = ew_environment_scale_pose(environment, &state->attachment, &local, &scale);
    const ew_vec3 size = ew_environment_to_meters(environment, scale_size(desc, scale));
    if (desc->shape == EW_COLLIDER_PLANE) {
        /* A normal takes the inverse scale. */
        const ew_vec3 factors = ew_environment_get_scale(environment, &state->attachment);
        state->local_pose.rotation =
            ew_pose_scale(&local, (ew_vec3){1 / factors.x, 1 / factors.y, 1 / factors.z}, nullptr)
                .rotation;
    } else if (desc->shape != EW_COLLIDER_SURFACE) {
        EW_TRY(ew_field_check(&size_field, (double[]){size.x, size.y, size.z}, error));
    } else if (!ew_vec3_equal(scale, ew_vec3_splat(1))) {
        EW_TRY(ew_surfaces_add_copy(&colliders->surfaces, colliders->allocator, desc->surface.index,
                                    scale, &state->scaled_surface, error));
    }
    set_shape(colliders, state, size);
    return EW_OK;
}

static void release_scaled_surface(ew_colliders *colliders, const ew_collider_state *collider) {
    if (collider->scaled_surface.generation != 0) {
        ew_surfaces_release(&colliders->surfaces, colliders->allocator,
                            collider->scaled_surface.index);
    }
}

/* Validates `desc` and fills `state`. `retained_surface` is accepted even if the host has destroyed
 * its handle. */
static ew_result init_state(ew_colliders *colliders, const ew_collider_desc *desc,
                            ew_surface retained_surface, ew_collider_state *state,
                            ew_error *error) {
    EW_TRY(ew_fields_check(&shape_table, desc, error));
    EW_TRY(ew_fields_check(ew_collider_fields(), desc, error));
    EW_TRY(ew_environment_check_parent(colliders->environment, desc->parent, error));
    EW_TRY(ew_environment_check_epoch(colliders->environment, desc->epoch, error));
    *state = (ew_collider_state){.desc = *desc,
                                 .attachment = {desc->parent, colliders->environment->origin},
                                 .last_step_pose.time = -1};

    const ew_surface surface = desc->surface;
    if (desc->shape != EW_COLLIDER_SURFACE) {
        state->desc.surface = (ew_surface){};
    } else if ((retained_surface.generation == 0 || surface.index != retained_surface.index ||
                surface.generation != retained_surface.generation) &&
               !ew_handle_pool_find(&colliders->surfaces.table, surface.index, surface.generation,
                                    error)) {
        return EW_ERROR_STALE;
    }
    return apply_scale(colliders, state, error);
}

static void register_collider(ew_colliders *colliders, const ew_collider_state *collider) {
    colliders->count++;
    colliders->listener_counts[collider->desc.listen]++;
    colliders->version++;
    if (collider->desc.shape == EW_COLLIDER_SURFACE) {
        ew_surface_state *surface =
            ew_handle_pool_get(&colliders->surfaces.table, collider->desc.surface.index);
        surface->reference_count++;
    }
}

static void unregister_collider(ew_colliders *colliders, const ew_collider_state *collider) {
    release_scaled_surface(colliders, collider);
    colliders->count--;
    colliders->listener_counts[collider->desc.listen]--;
    if (collider->desc.shape == EW_COLLIDER_SURFACE) {
        ew_surfaces_release(&colliders->surfaces, colliders->allocator,
                            collider->desc.surface.index);
    }
}

ew_result ew_colliders_add(ew_colliders *colliders, const ew_collider_desc *desc,
                           ew_collider *handle, ew_error *error) {
    ew_collider_state state;
    EW_TRY(init_state(colliders, desc, (ew_surface){}, &state, error));
    const ew_result result = ew_handle_pool_add(&colliders->table, colliders->allocator,
                                                &handle->index, &handle->generation, error);
    if (result != EW_OK) {
        release_scaled_surface(colliders, &state);
        return result;
    }
    state.version = 1;
    register_collider(colliders, &state);
    *ew_colliders_get(colliders, handle->index) = state;
    return EW_OK;
}

ew_result ew_colliders_set_desc(ew_colliders *colliders, ew_collider_state *collider,
                                const ew_collider_desc *desc, ew_error *error) {
    ew_collider_state state;
    EW_TRY(init_state(colliders, desc, collider->desc.surface, &state, error));
    state.attachment.origin = collider->attachment.origin;
    state.version = collider->version + 1;
    state.applied = collider->applied;
    register_collider(colliders, &state);
    unregister_collider(colliders, collider);
    *collider = state;
    return EW_OK;
}

typedef struct rescaled_collider {
    ew_collider_state *original;
    ew_collider_state state;
} rescaled_collider;

ew_result ew_colliders_rescale(ew_colliders *colliders, ew_body body, ew_error *error) {
    EW_ARRAY(rescaled_collider) rescaled = {};
    ew_result result = EW_OK;
    for (size_t i = 0; result == EW_OK && i < colliders->table.slots.count; i++) {
        ew_collider_state *collider = ew_colliders_get(colliders, i);
        if (!collider || !ew_body_equal(collider->attachment.body, body)) {
            continue;
        }
        result = EW_RESERVE(colliders->allocator, &rescaled, rescaled.count + 1, error);
        if (result == EW_OK) {
            rescaled_collider *item = &rescaled.items[rescaled.count++];
            *item = (rescaled_collider){collider, *collider};
            item->state.version++;
            result = apply_scale(colliders, &item->state, error);
        }
    }
    for (size_t i = 0; i < rescaled.count; i++) {
        const rescaled_collider *item = &rescaled.items[i];
        release_scaled_surface(colliders, result == EW_OK ? item->original : &item->state);
        if (result == EW_OK) {
            *item->original = item->state;
            colliders->version++;
        }
    }
    ew_free(colliders->allocator, rescaled.items);
    return result;
}

void ew_colliders_remove(ew_colliders *colliders, uint32_t index) {
    unregister_collider(colliders, ew_colliders_get(colliders, index));
    colliders->version++;
    ew_handle_pool_remove(&colliders->table, index);
}

void ew_colliders_seek(ew_colliders *colliders) {
    for (size_t i = 0; i < colliders->table.slots.count; i++) {
        ((ew_collider_state *)ew_handle_pool_get(&colliders->table, i))->last_step_pose.time = -1;
    }
}

/* Returns `start` with the constant velocity and spin that reach `end` after `duration` seconds. */
static ew_pose fit_constant_motion(ew_pose start, const ew_pose *end, double duration) {
    const ew_vec3 velocity = ew_vec3_lerp(start.velocity, end->velocity, 0.5);
    const ew_vec3 position_error =
        ew_vec3_mul_add(ew_vec3_sub(end->position, start.position), velocity, -duration);
    /* Rounding error is ignored, so that colliders that move together have equal velocities. */
    const bool has_position_error = ew_length(position_error) > 1e-15 * ew_length(end->position);
    start.velocity =
        has_position_error ? ew_vec3_mul_add(velocity, position_error, 1 / duration) : velocity;
    start.spin = ew_vec3_lerp(start.spin, end->spin, 0.5);
    const ew_quat predicted = ew_quat_mul(
        ew_quat_from_rotation_vector(ew_vec3_scale(start.spin, duration)), start.rotation);
    const ew_quat rotation_error = ew_quat_mul(end->rotation, ew_quat_conjugate(predicted));
    if (fabs(rotation_error.x) + fabs(rotation_error.y) + fabs(rotation_error.z) > 1e-12) {
        start.spin =
            ew_vec3_mul_add(start.spin, ew_quat_to_rotation_vector(rotation_error), 1 / duration);
    }
    return start;
}

/* Returns the point about which the collider's body rotates, in that body's axes. For a child body
 * it may be the origin of an ancestor, such as a blade's hub. */
static ew_vec3 get_pivot_offset(const ew_collider_state *collider,
                                const ew_environment *environment,
                                const ew_motion_segment *segment) {
    if (!ew_environment_is_nested(environment, &collider->attachment)) {
        return (ew_vec3){};
    }
    const ew_pose pivot =
        ew_environment_get_pivot_pose(environment, &collider->attachment, segment->from);
    return ew_rotate(ew_quat_conjugate(segment->start.rotation),
                     ew_vec3_sub(pivot.position, segment->start.position));
}

/* Returns `pose` with its origin moved to `offset`, which is in its own axes. */
static ew_pose move_origin(const ew_pose *pose, ew_vec3 offset) {
    return ew_vec3_equal(offset, (ew_vec3){})
               ? *pose
               : ew_pose_compose(pose, &(ew_pose){.position = offset, .rotation.w = 1});
}

ew_sweep ew_collider_get_sweep(const ew_collider_state *collider, const ew_environment *environment,
                               ew_ticks from, ew_ticks to) {
    const double duration = ew_ticks_to_seconds(to - from);
    const ew_motion_segment segment =
        ew_environment_get_segment(environment, &collider->attachment, from, to);
    const bool is_continuous =
        collider->last_step_pose.time == from &&
        collider->past_teleport_count ==
            ew_environment_get_past_teleport_count(environment, &collider->attachment);
    const ew_pose *start = is_continuous ? &collider->last_step_pose.pose : &segment.start;
    ew_sweep sweep = {.end = segment.ends_in_teleport
                                 ? ew_environment_get_pose(environment, &collider->attachment, to)
                                 : segment.end};
    const ew_vec3 offset = get_pivot_offset(collider, environment, &segment);
    const ew_pose end = move_origin(&sweep.end, offset);
    ew_pose body = move_origin(start, offset);
    if (segment.ends_in_teleport) {
        body = ew_pose_extrapolate(&(ew_pose_sample){to, end}, from);
    } else if (duration > 0) {
        body = fit_constant_motion(body, &end, duration);
    }
    ew_pose local_pose = collider->local_pose;
    local_pose.position = ew_vec3_sub(local_pose.position, offset);
    sweep.pivot = ew_pose_compose(&body, &local_pose);
    if (ew_length(body.spin) * duration > MIN_PIVOT_ROTATION) {
        sweep.center = ew_rotate(ew_quat_conjugate(local_pose.rotation), local_pose.position);
        sweep.pivot.position = body.position;
        sweep.pivot.velocity = body.velocity;
    }
    if (collider->attachment.body.generation != 0) {
        sweep.arm = ew_vec3_add(ew_vec3_sub(sweep.pivot.position, body.position),
                                ew_rotate(body.rotation, offset));
    }
    return sweep;
}

void ew_sweep_get_bounds(const ew_collider_state *collider, const ew_sweep *sweep, ew_vec3 velocity,
                         double duration, ew_vec3 *min, ew_vec3 *max) {
    const ew_quat rotation = sweep->pivot.rotation;
    const ew_vec3 half_size = collider->half_size;
    const ew_vec3 start_center = ew_rotate(rotation, ew_vec3_add(sweep->center, collider->center));
    const double angle = ew_min(ew_length(sweep->pivot.spin) * duration, 2);
    ew_vec3 extent = ew_vec3_splat(collider->rounding +
                                   angle * (ew_length(start_center) + ew_length(half_size)));
    extent = ew_vec3_add(extent, ew_vec3_abs(ew_rotate(rotation, (ew_vec3){half_size.x, 0, 0})));
    extent = ew_vec3_add(extent, ew_vec3_abs(ew_rotate(rotation, (ew_vec3){0, half_size.y, 0})));
    extent = ew_vec3_add(extent, ew_vec3_abs(ew_rotate(rotation, (ew_vec3){0, 0, half_size.z})));
    const ew_vec3 end_center =
        ew_vec3_mul_add(start_center, ew_vec3_sub(sweep->pivot.velocity, velocity), duration);
    *min = ew_vec3_sub(ew_vec3_min(start_center, end_center), extent);
    *max = ew_vec3_add(ew_vec3_max(start_center, end_center), extent);
}

ew_aabb ew_sweep_get_aabb(const ew_collider_state *collider, const ew_sweep *sweep,
                          const ew_inertial_frame *frame, double duration, uint32_t item) {
    const ew_vec3 pivot = ew_vec3_sub(sweep->pivot.position, frame->position);
    ew_vec3 min;
    ew_vec3 max;
    ew_sweep_get_bounds(collider, sweep, frame->velocity, duration, &min, &max);
    return ew_aabb_enclose(ew_vec3_add(pivot, min), ew_vec3_add(pivot, max), item);
}
