#include "sim/environment.h"

#include "core/fields.h"
#include "core/math.h"
#include "sim/orbit.h"

static const ew_field lighting_fields[] = {
    {EW_VECTOR(ew_lighting, sun_direction), "", -1e18, 1e18, .flags = EW_FIELD_NONZERO},
    {EW_COLOR(ew_lighting, sun_color), "", 0, 1e9},
    {EW_COLOR(ew_lighting, sky_color), "", 0, 1e9},
    {EW_VECTOR(ew_lighting, up), "", -1e18, 1e18, .flags = EW_FIELD_NONZERO},
    {EW_VECTOR(ew_lighting, harmonics[0]), "", -1e9, 1e9},
    {EW_VECTOR(ew_lighting, harmonics[1]), "", -1e9, 1e9},
    {EW_VECTOR(ew_lighting, harmonics[2]), "", -1e9, 1e9},
    {EW_VECTOR(ew_lighting, harmonics[3]), "", -1e9, 1e9},
    {EW_VECTOR(ew_lighting, harmonics[4]), "", -1e9, 1e9},
    {EW_VECTOR(ew_lighting, harmonics[5]), "", -1e9, 1e9},
    {EW_VECTOR(ew_lighting, harmonics[6]), "", -1e9, 1e9},
    {EW_VECTOR(ew_lighting, harmonics[7]), "", -1e9, 1e9},
    {EW_VECTOR(ew_lighting, harmonics[8]), "", -1e9, 1e9},
    {EW_NUMBER(ew_lighting, emission_scale), "", 0, 1e9},
    {EW_VECTOR(ew_lighting, sky.centre), "m", -1e18, 1e18},
    {EW_NUMBER(ew_lighting, sky.radius), "m", 0, 1e15},
    {EW_CHOICE(ew_lighting, sky.atmosphere, ew_atmosphere_names), .choices = ew_atmosphere_names},
};

ew_result ew_lighting_check(const ew_lighting *lighting, ew_error *error) {
    return ew_fields_check(EW_FIELD_TABLE("lighting", lighting_fields), lighting, error);
}

ew_vec3 ew_environment_to_meters(const ew_environment *environment, ew_vec3 vector) {
    return ew_vec3_scale(vector, environment->meters_per_unit);
}

ew_vec3 ew_environment_to_units(const ew_environment *environment, ew_vec3 vector) {
    return ew_vec3_scale(vector, 1 / environment->meters_per_unit);
}

ew_vec3 ew_environment_import_position(const ew_environment *environment, ew_vec3 position,
                                       ew_ticks time) {
    return ew_vec3_add(ew_environment_to_meters(environment, position),
                       ew_inertial_frame_get_position(&environment->origin, time));
}

ew_vec3 ew_environment_import_velocity(const ew_environment *environment, ew_vec3 velocity) {
    return ew_vec3_add(ew_environment_to_meters(environment, velocity),
                       environment->origin.velocity);
}

ew_vec3 ew_environment_export_position(const ew_environment *environment, ew_vec3 position,
                                       ew_ticks time) {
    return ew_environment_to_units(
        environment,
        ew_vec3_sub(position, ew_inertial_frame_get_position(&environment->origin, time)));
}

ew_vec3 ew_environment_export_velocity(const ew_environment *environment, ew_vec3 velocity) {
    return ew_environment_to_units(environment,
                                   ew_vec3_sub(velocity, environment->origin.velocity));
}

ew_result ew_environment_check_parent(const ew_environment *environment, ew_body body,
                                      ew_error *error) {
    const bool is_valid =
        ew_body_equal(body, (ew_body){}) ||
        ew_handle_pool_find(&environment->bodies, body.index, body.generation, error);
    return is_valid ? EW_OK : EW_ERROR_STALE;
}

ew_result ew_environment_check_epoch(const ew_environment *environment, uint32_t epoch,
                                     ew_error *error) {
    return epoch == 0 || epoch == environment->epoch
               ? EW_OK
               : EW_FAIL(error, EW_ERROR_STALE, "epoch %u is stale: the origin is in epoch %u",
                         epoch, environment->epoch);
}

/* Returns nullptr if `body` is all zeros. */
static const ew_body_state *get_body(const ew_environment *environment, ew_body body) {
    return body.generation == 0 ? nullptr : ew_handle_pool_get(&environment->bodies, body.index);
}

/* With `precedes_teleport`, a teleport exactly at `time` has not yet happened. */
static ew_pose get_local_pose(const ew_environment *environment, const ew_body_state *body,
                              ew_ticks time, bool precedes_teleport) {
    const ew_pose_sample *teleport =
        precedes_teleport ? ew_pose_find_teleport(&body->poses, time - 1, time) : nullptr;
    if (teleport) {
        return ew_pose_extrapolate(teleport - 1, time);
    }
    ew_pose pose = ew_pose_interpolate(&body->poses, time);
    if (environment->mu != 0 && body->depth == 0) {
        ew_follow_orbit(environment, &body->poses, time, &pose);
    }
    return pose;
}

static ew_pose get_world_pose(const ew_environment *environment, const ew_body_state *body,
                              ew_ticks time, bool precedes_teleport) {
    ew_pose pose = get_local_pose(environment, body, time, precedes_teleport);
    while ((body = get_body(environment, body->parent))) {
        const ew_pose parent_pose = get_local_pose(environment, body, time, precedes_teleport);
        pose = ew_pose_compose(&parent_pose, &pose);
    }
    return pose;
}

ew_pose ew_environment_get_pose(const ew_environment *environment, const ew_attachment *attachment,
                                ew_ticks time) {
    const ew_body_state *body = get_body(environment, attachment->body);
    return body ? get_world_pose(environment, body, time, false)
                : (ew_pose){ew_inertial_frame_get_position(&attachment->origin, time),
                            attachment->origin.velocity,
                            {0, 0, 0, 1}};
}

/* Returns the air of the attached body or of its nearest ancestor that has any, or nullptr. */
static const ew_air *find_body_air(const ew_environment *environment,
                                   const ew_attachment *attachment) {
    const ew_body_state *body = get_body(environment, attachment->body);
    while (body && !body->has_air) {
        body = get_body(environment, body->parent);
    }
    return body ? &body->air : nullptr;
}

const ew_air *ew_environment_get_air(const ew_environment *environment,
                                     const ew_attachment *attachment) {
    const ew_air *air = find_body_air(environment, attachment);
    return air ? air : &environment->air;
}

ew_air ew_environment_sample_air(const ew_environment *environment, const ew_attachment *attachment,
                                 ew_vec3 position) {
    const ew_air *air = find_body_air(environment, attachment);
    return air ? *air : ew_air_field_sample(&environment->air_field, &environment->air, position);
}

bool ew_environment_has_body_air(const ew_environment *environment,
                                 const ew_attachment *attachment) {
    return find_body_air(environment, attachment) != nullptr;
}

bool ew_environment_has_air_field(const ew_environment *environment,
                                  const ew_attachment *attachment) {
    return !ew_air_field_is_uniform(&environment->air_field) &&
           !ew_environment_has_body_air(environment, attachment);
}

ew_vec3 ew_environment_get_scale(const ew_environment *environment,
                                 const ew_attachment *attachment) {
    const ew_body_state *body = get_body(environment, attachment->body);
    return body ? body->scale : ew_vec3_splat(1);
}

ew_pose ew_environment_scale_pose(const ew_environment *environment,
                                  const ew_attachment *attachment, const ew_pose *local,
                                  ew_vec3 *local_scale) {
    ew_pose pose =
        ew_pose_scale(local, ew_environment_get_scale(environment, attachment), local_scale);
    pose.position = ew_environment_to_meters(environment, pose.position);
    pose.velocity = ew_environment_to_meters(environment, pose.velocity);
    return pose;
}

uint64_t ew_environment_get_sample_count(const ew_environment *environment,
                                         const ew_attachment *attachment) {
    uint64_t sample_count = 0;
    for (const ew_body_state *body = get_body(environment, attachment->body); body;
         body = get_body(environment, body->parent)) {
        sample_count += body->sample_count;
    }
    return sample_count;
}

uint32_t ew_environment_get_past_teleport_count(const ew_environment *environment,
                                                const ew_attachment *attachment) {
    uint32_t teleport_count = 0;
    for (const ew_body_state *body = get_body(environment, attachment->body); body;
         body = get_body(environment, body->parent)) {
        teleport_count += body->past_teleport_count;
    }
    return teleport_count;
}

bool ew_environment_is_nested(const ew_environment *environment, const ew_attachment *attachment) {
    const ew_body_state *body = get_body(environment, attachment->body);
    return body && body->depth > 0;
}

double ew_environment_get_angular_rate(const ew_environment *environment,
                                       const ew_attachment *attachment, ew_ticks from,
                                       ew_ticks to) {
    double rate = 0;
    for (const ew_body_state *body = get_body(environment, attachment->body); body;
         body = get_body(environment, body->parent)) {
        rate += ew_pose_get_angular_rate(&body->poses, from, to);
    }
    return rate;
}

ew_pose ew_environment_get_pivot_pose(const ew_environment *environment,
                                      const ew_attachment *attachment, ew_ticks time) {
    const ew_body_state *pivot = nullptr;
    double max_rate = 0;
    for (const ew_body_state *body = get_body(environment, attachment->body); body;
         body = get_body(environment, body->parent)) {
        const double rate = ew_pose_get_angular_rate(&body->poses, time, time);
        pivot = rate > max_rate ? body : pivot;
        max_rate = ew_max(max_rate, rate);
    }
    return pivot ? get_world_pose(environment, pivot, time, false)
                 : ew_environment_get_pose(environment, attachment, time);
}

ew_motion_segment ew_environment_get_segment(const ew_environment *environment,
                                             const ew_attachment *attachment, ew_ticks from,
                                             ew_ticks to) {
    const ew_body_state *attached = get_body(environment, attachment->body);
    bool ends_in_teleport = false;
    for (const ew_body_state *body = attached; body; body = get_body(environment, body->parent)) {
        const ew_pose_sample *teleport = ew_pose_find_teleport(&body->poses, from, to);
        to = teleport ? teleport->time : to;
        ends_in_teleport |= teleport != nullptr;
    }
    return (ew_motion_segment){
        .ends_in_teleport = ends_in_teleport,
        .from = from,
        .to = to,
        .start = ew_environment_get_pose(environment, attachment, from),
        .end = ends_in_teleport ? get_world_pose(environment, attached, to, true)
                                : ew_environment_get_pose(environment, attachment, to),
    };
}

ew_vec3 ew_environment_get_gravity(const ew_environment *environment, ew_vec3 position,
                                   ew_ticks time) {
    if (environment->mu == 0) {
        return environment->gravity;
    }
    const ew_vec3 inward =
        ew_vec3_sub(ew_inertial_frame_get_position(&environment->planet, time), position);
    const double distance = ew_max(ew_length(inward), 1);
    return ew_vec3_mul_add(environment->gravity, inward,
                           environment->mu / (distance * distance * distance));
}

void ew_environment_free(ew_environment *environment, const ew_allocator *allocator) {
    for (size_t i = 0; i < environment->bodies.slots.count; i++) {
        const ew_body_state *body = ew_handle_pool_get(&environment->bodies, i);
        ew_free(allocator, body->poses.bytes.items);
    }
    ew_handle_pool_free(&environment->bodies, allocator);
}

void ew_environment_seek(ew_environment *environment, ew_ticks time) {
    for (size_t i = 0; i < environment->bodies.slots.count; i++) {
        if (ew_handle_pool_is_used(&environment->bodies, i)) {
            ew_body_state *body = ew_handle_pool_get(&environment->bodies, i);
            ew_timeline_restart(&body->poses, time);
        }
    }
    environment->pose_version++;
}
