/* Evaluates a scene at one time: keyed inputs and poses. */
#include "core/fields.h"
#include "core/math.h"
#include "scene/scene.h"
#include "sim/pose.h"

static ew_vec3 sample_random_vector(uint32_t seed, uint32_t key) {
    return (ew_vec3){ew_random(seed, key) - 0.5, ew_random(seed, key + 1) - 0.5,
                     ew_random(seed, key + 2) - 0.5};
}

ew_pose ew_scene_get_copy_pose(const ew_scene_copies *copies, uint32_t seed, uint32_t index,
                               ew_pose pose) {
    const uint32_t copy_seed = ew_hash(seed, index);
    if (copies->tilt > 0) {
        const ew_vec3 rotation_vector =
            ew_vec3_scale(ew_normalize(sample_random_vector(copy_seed, 3)),
                          copies->tilt * EW_DEGREE * ew_random(copy_seed, 6));
        pose.rotation = ew_quat_mul(ew_quat_from_rotation_vector(rotation_vector), pose.rotation);
    }
    const ew_vec3 box = copies->scatter;
    const ew_vec3 fraction = sample_random_vector(copy_seed, 0);
    ew_pose copy_transform = ew_pose_default();
    copy_transform.position = ew_vec3_mul_add(
        (ew_vec3){box.x * fraction.x, box.y * fraction.y, box.z * fraction.z}, copies->step, index);
    if (ew_length(box) == 0 && ew_length(copies->step) == 0) {
        copy_transform.rotation = ew_quat_from_rotation_vector(
            ew_vec3_scale(ew_normalize(copies->around), 2 * EW_PI * index / copies->count));
    }
    return ew_pose_compose(&copy_transform, &pose);
}

static ew_vec3 integrate_rate(const ew_track *track, ew_vec3 constant, double time) {
    return track ? ew_track_integrate(track, time) : ew_vec3_scale(constant, time);
}

static ew_pose get_local_pose(const ew_scene_body *body, const ew_body_motion *motion,
                              double time) {
    const ew_vec3 angles = ew_vec3_scale(body->rotation, EW_DEGREE);
    const ew_quat about_z = ew_quat_from_rotation_vector((ew_vec3){0, 0, angles.z});
    const ew_quat about_yz =
        ew_quat_mul(about_z, ew_quat_from_rotation_vector((ew_vec3){0, angles.y, 0}));
    const ew_quat spin_rotation =
        ew_quat_from_rotation_vector(integrate_rate(motion->spin, body->spin, time));
    ew_pose pose = {
        .position =
            ew_vec3_add(body->position, integrate_rate(motion->velocity, body->velocity, time)),
        .velocity = body->velocity,
        .rotation = ew_quat_mul(
            spin_rotation,
            ew_quat_mul(about_yz, ew_quat_from_rotation_vector((ew_vec3){angles.x, 0, 0}))),
        .spin = body->spin,
    };
    if (motion->position) {
        pose.velocity = ew_vec3_add(pose.velocity, ew_track_evaluate(motion->position, time).slope);
    }
    if (motion->rotation) {
        const ew_vec3 rates =
            ew_vec3_scale(ew_track_evaluate(motion->rotation, time).slope, EW_DEGREE);
        const ew_vec3 euler_spin = ew_vec3_add(ew_rotate(about_yz, (ew_vec3){rates.x, 0, 0}),
                                               ew_rotate(about_z, (ew_vec3){0, rates.y, rates.z}));
        pose.spin = ew_vec3_add(pose.spin, ew_rotate(spin_rotation, euler_spin));
    }
    return pose;
}

/* Applies the `child_scale` of the body `parent`, which may be EW_NO_BODY, as ew_pose_scale does.
 */
static ew_pose apply_parent_scale(const ew_scene_state *state, int32_t parent, const ew_pose *local,
                                  ew_vec3 *local_scale) {
    return ew_pose_scale(
        local, parent == EW_NO_BODY ? ew_vec3_splat(1) : state->bodies[parent].child_scale,
        local_scale);
}

static ew_pose apply_parent_pose(const ew_scene_state *state, int32_t parent,
                                 const ew_pose *local) {
    return parent == EW_NO_BODY ? *local : ew_pose_compose(state->bodies[parent].poses, local);
}

ew_pose ew_scene_compose_pose(const ew_scene_state *state, int32_t parent, const ew_pose *local) {
    const ew_pose scaled = apply_parent_scale(state, parent, local, nullptr);
    return apply_parent_pose(state, parent, &scaled);
}

void ew_scene_inherit_scale(ew_scene *scene, size_t index) {
    ew_scene_body *body = &scene->bodies[index];
    const ew_vec3 own = body->scale;
    const ew_vec3 signs = {copysign(1, own.x), copysign(1, own.y), copysign(1, own.z)};
    const ew_pose local = get_local_pose(body, &scene->motions[index], 0);
    ew_vec3 inherited;
    apply_parent_scale(&scene->state, body->parent, &local, &inherited);
    body->scale = ew_vec3_mul(inherited, own);
    body->child_scale = ew_vec3_mul(inherited, body->solid == EW_SOLID_NONE ? own : signs);
}

static void fade_default_ambient(ew_scene_state *state) {
    const double *color = ew_fields_find(&ew_root_table, "ambient", nullptr)->initial;
    state->ambient = ew_vec3_scale((ew_vec3){color[0], color[1], color[2]},
                                   ew_mix(0.05, 1, ew_smoothstep(-6, 0, state->sun.elevation)));
}

const ew_scene_state *ew_scene_at(ew_scene *scene, ew_ticks time) {
    const double seconds = ew_ticks_to_seconds(time);
    for (const ew_track *track = scene->tracks; track; track = track->next) {
        const ew_field *field = track->field;
        const ew_vec3 value = ew_track_evaluate(track, seconds).value;
        /* The clamp keeps rounding error from moving a value between two valid keys out of
         * range. */
        const double values[] = {ew_clamp(value.x, field->min, field->max),
                                 ew_clamp(value.y, field->min, field->max),
                                 ew_clamp(value.z, field->min, field->max)};
        ew_field_store(field, track->desc, values);
    }
    if (scene->has_sky_ambient) {
        fade_default_ambient(&scene->state);
    }
    for (size_t i = 0; i < scene->state.body_count; i++) {
        const size_t index = scene->body_order[i];
        const ew_scene_body *body = &scene->bodies[index];
        const ew_body_motion *motion = &scene->motions[index];
        const ew_pose local = get_local_pose(body, motion, seconds);
        for (uint32_t copy = 0; copy < body->copies.count; copy++) {
            const ew_pose pose =
                ew_scene_get_copy_pose(&body->copies, scene->state.seed, copy, local);
            motion->local_poses[copy] =
                apply_parent_scale(&scene->state, body->parent, &pose, nullptr);
            motion->poses[copy] =
                apply_parent_pose(&scene->state, body->parent, &motion->local_poses[copy]);
        }
    }
    return &scene->state;
}

void ew_scene_average_rates(ew_scene *scene, ew_ticks from, ew_ticks to) {
    const double start = ew_ticks_to_seconds(from);
    const double end = ew_ticks_to_seconds(to);
    for (size_t i = 0; i < scene->state.effect_count; i++) {
        const ew_emitter_desc *desc = scene->effects[i].particles;
        for (uint32_t layer = 0; desc && layer < desc->layer_count; layer++) {
            const ew_track *track = scene->animations[i].rates[layer];
            if (track && ew_track_get_next_time(track, start) < end) {
                const double mean = ew_track_get_mean(track, start, end).x;
                ew_field_store(track->field, track->desc,
                               &(double){ew_clamp(mean, track->field->min, track->field->max)});
            }
        }
    }
}

ew_pose ew_scene_get_local_effect_pose(const ew_scene *scene, size_t effect, uint32_t copy,
                                       ew_ticks time) {
    const ew_scene_effect *scene_effect = &scene->effects[effect];
    const ew_track *track = scene->animations[effect].position;
    ew_pose local = ew_pose_default();
    const ew_common_offsets *offsets = &scene->animations[effect].offsets;
    const uint32_t seed = EW_PARAMETER(const uint32_t, scene_effect->parameters, offsets->seed);
    local.position = EW_PARAMETER(const ew_vec3, scene_effect->parameters, offsets->position);
    local.velocity =
        track ? ew_track_evaluate(track, ew_ticks_to_seconds(time)).slope : local.velocity;
    local = ew_scene_get_copy_pose(&scene_effect->copies, ew_hash(scene->state.seed, seed), copy,
                                   local);
    local.rotation = ew_pose_default().rotation;
    return apply_parent_scale(&scene->state, scene_effect->parent, &local, nullptr);
}

ew_pose ew_scene_get_effect_pose(const ew_scene *scene, size_t effect, uint32_t copy,
                                 ew_ticks time) {
    const ew_pose local = ew_scene_get_local_effect_pose(scene, effect, copy, time);
    return apply_parent_pose(&scene->state, scene->effects[effect].parent, &local);
}

bool ew_scene_is_teleport(const ew_pose *from, const ew_pose *to, double seconds) {
    const ew_vec3 position_residual =
        ew_vec3_mul_add(ew_vec3_sub(to->position, from->position),
                        ew_vec3_add(from->velocity, to->velocity), -seconds / 2);
    const ew_vec3 rotation_vector = ew_vec3_scale(ew_vec3_add(from->spin, to->spin), seconds / 2);
    const ew_quat predicted_rotation =
        ew_quat_mul(ew_quat_from_rotation_vector(rotation_vector), from->rotation);
    const ew_vec3 rotation_residual = ew_quat_to_rotation_vector(
        ew_quat_mul(to->rotation, ew_quat_conjugate(predicted_rotation)));
    return ew_length(position_residual) >
               seconds * ew_length(ew_vec3_sub(to->velocity, from->velocity)) + 1e-4 +
                   1e-13 * ew_length(to->position) ||
           ew_length(rotation_residual) > seconds * ew_length(ew_vec3_sub(to->spin, from->spin)) +
                                              ew_dot(rotation_vector, rotation_vector) + 1e-2;
}

bool ew_scene_can_teleport(const ew_scene *scene, ew_ticks from, ew_ticks to) {
    bool can_teleport = !scene->has_telemetry;
    for (const ew_track *track = scene->tracks; track && !can_teleport; track = track->next) {
        can_teleport =
            track->field->type == EW_FIELD_VECTOR &&
            ew_track_has_discontinuity(track, ew_ticks_to_seconds(from), ew_ticks_to_seconds(to));
    }
    return can_teleport;
}
