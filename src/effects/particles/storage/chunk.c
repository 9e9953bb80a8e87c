#include "effects/particles/storage/chunk.h"

#include "core/math.h"
#include "effects/particles/storage/chunk_forces.h"

/* In m. Within this distance of its chunk's origin, a spawn has a precision of 0.5 mm. */
static constexpr double MAX_SPAWN_OFFSET = 4096;

/* Spawns share a chunk while their density differs by less than this fraction. */
static constexpr double DENSITY_TOLERANCE = 0.005;
/* In m/s: likewise for the wind of an air field. */
static constexpr double WIND_TOLERANCE = 0.05;

/* In m, kg/m3 and m/s2: the limits by which a ground burst is taken to be in free space. */
static constexpr double MAX_GROUND_ALTITUDE = 20e3;
static constexpr double MAX_VACUUM_DENSITY = 1e-3;
static constexpr double MAX_AIRLESS_GRAVITY = 5;

/* Returns the emitter's pose at the start of `batch`, in the axes in which `chunk` is simulated. */
static const ew_pose *get_spawn_pose(const ew_particle_chunk *chunk, const ew_spawn_batch *batch) {
    return chunk->is_local ? batch->local_pose : &batch->segment->start;
}

static double get_seconds_since_epoch(const ew_particle_chunk *chunk, ew_ticks time) {
    return ew_ticks_to_seconds(time - chunk->frame.time);
}

/* Chooses the axis of the cone of a ground burst or, in free space, replaces it with a sphere. */
static void orient_ground_burst(ew_particle_chunk *chunk, const ew_spawn_batch *batch,
                                const ew_layer_table *layers, const ew_environment *environment) {
    const ew_vec3 position = batch->segment->start.position;
    const ew_vec3 gravity = ew_environment_get_gravity(environment, position, batch->segment->from);
    const double density =
        ew_environment_sample_air(environment, batch->attachment, position).density;
    /* Without a planet there is no altitude, but no surface has both a vacuum and strong gravity.
     */
    const bool is_far_from_ground =
        environment->air_field.planet.radius > 0
            ? ew_air_field_get_altitude(&environment->air_field, position) > MAX_GROUND_ALTITUDE
            : density < MAX_VACUUM_DENSITY && ew_length(gravity) > MAX_AIRLESS_GRAVITY;
    if (is_far_from_ground || ew_length(gravity) == 0) {
        chunk->layers[0].layer_id =
            ew_get_layer_entry(layers, chunk->layers[0].layer_id)->spherical_id;
    } else if (!chunk->is_local && batch->local_pose->rotation.w == 1) {
        chunk->is_upright = true;
        chunk->rotation = ew_quat_from_direction(ew_normalize(ew_vec3_scale(gravity, -1)));
    }
}

void ew_chunk_init(ew_particle_chunk *chunk, const ew_spawn_batch *batch,
                   const ew_layer_table *layers, const ew_environment *environment,
                   ew_step_grid grid) {
    const ew_emitter_state *emitter = batch->emitter;
    const ew_layer_info *root = ew_get_layer_info(layers, emitter->streams[batch->layer].layer_id);
    const ew_ticks epoch = ew_get_step_start(grid, batch->segment->from);
    *chunk = (ew_particle_chunk){
        .is_stream = batch->is_stream,
        .ignores_density = root->ignores_density,
        .is_local = root->is_local,
        .is_coupled = emitter->is_coupled,
        .salt = batch->salt,
        .priority = emitter->priority,
        .first_id = batch->first_id,
        .emitter = emitter->handle,
        .close_time = epoch + grid.step,
        .simulated_time = epoch,
        .brightness = batch->brightness,
        .initial_forces.gravity = root->local_gravity,
        .limits.min_density_ratio = HUGE_VAL,
    };
    const ew_pose *pose = get_spawn_pose(chunk, batch);
    const ew_chunk_forces forces = ew_chunk_sample_spawn_forces(chunk, batch, environment);
    /* The origin follows the bulk of its particles: either the wind or the emitter. */
    const bool has_high_drag = root->drag.least * forces.density_ratio * root->life > 1;
    const ew_vec3 velocity =
        has_high_drag ? forces.wind : ew_vec3_scale(pose->velocity, root->inherit_velocity);
    chunk->frame =
        (ew_inertial_frame){epoch,
                            ew_vec3_mul_add(pose->position, velocity,
                                            ew_ticks_to_seconds(epoch - batch->segment->from)),
                            velocity};
    chunk->rotation = pose->rotation;
    chunk->initial_forces = chunk->forces = forces;
    ew_chunk_widen_limits(chunk, &forces, environment);
    for (uint32_t i = batch->layer; i < emitter->layer_count; i++) {
        const ew_layer_info *info = ew_get_layer_info(layers, emitter->streams[i].layer_id);
        if (info->hierarchy.root == batch->layer && info->hierarchy.slots_per_root > 0) {
            chunk->layers[chunk->layer_count++] = (ew_chunk_layer){
                emitter->streams[i].layer_id,
                {.group_size = (ew_page_group_size)(info->is_physical + info->has_extras)}};
            chunk->is_physical |= info->is_physical;
            chunk->has_analytic_layer |=
                !info->is_recurrent && !info->is_ribbon && info->depends_on_air;
            chunk->slots_per_root += (uint32_t)info->hierarchy.slots_per_root;
        }
    }
    if (root->is_ground_burst) {
        orient_ground_burst(chunk, batch, layers, environment);
    }
}

/* Returns true if particles that spawn under `forces` can use the chunk's initial forces. */
static bool are_forces_similar(const ew_particle_chunk *chunk, const ew_chunk_forces *forces,
                               const ew_environment *environment) {
    const ew_chunk_forces *initial = &chunk->initial_forces;
    const bool is_density_similar = fabs(forces->density_ratio - initial->density_ratio) <=
                                    DENSITY_TOLERANCE * initial->density_ratio + 1e-7;
    const bool is_air_similar =
        forces->has_air_field
            ? !chunk->has_analytic_layer ||
                  (is_density_similar &&
                   ew_length(ew_vec3_sub(forces->wind, initial->wind)) <= WIND_TOLERANCE)
            : is_density_similar && ew_vec3_equal(forces->wind, initial->wind);
    return forces->has_air_field == initial->has_air_field && is_air_similar &&
           (environment->mu != 0 || ew_vec3_equal(forces->gravity, initial->gravity));
}

bool ew_chunk_can_append(const ew_particle_chunk *chunk, const ew_spawn_batch *batch,
                         const ew_environment *environment) {
    if (chunk->is_retired || batch->first_id != chunk->first_id + chunk->count ||
        batch->segment->from >= chunk->close_time ||
        (chunk->is_local && !ew_body_equal(chunk->attachment.body, batch->attachment->body))) {
        return false;
    }
    const ew_vec3 offset =
        ew_vec3_sub(get_spawn_pose(chunk, batch)->position,
                    ew_inertial_frame_get_position(&chunk->frame, batch->segment->from));
    const ew_chunk_forces forces = ew_chunk_sample_spawn_forces(chunk, batch, environment);
    return ew_length(offset) < MAX_SPAWN_OFFSET && are_forces_similar(chunk, &forces, environment);
}

static ew_vec4f align_rotation(ew_quat q, ew_quat reference) {
    const double sign =
        copysign(1, q.x * reference.x + q.y * reference.y + q.z * reference.z + q.w * reference.w);
    return ew_to_vec4f(ew_vec3_scale((ew_vec3){q.x, q.y, q.z}, sign), q.w * sign);
}

/* Fits the cubic Hermite curve through the ends of `segment`. Returns an upper bound on its
 * distance from the chunk's origin. */
static double fit_path(ew_spawn_params *params, const ew_particle_chunk *chunk,
                       const ew_motion_segment *segment) {
    const double seconds = ew_ticks_to_seconds(segment->to - segment->from);
    const ew_vec3 chord = ew_vec3_sub(segment->end.position, segment->start.position);
    const ew_vec3 first = ew_vec3_sub(chord, ew_vec3_scale(segment->start.velocity, seconds));
    const ew_vec3 second = ew_vec3_sub(chord, ew_vec3_scale(segment->end.velocity, seconds));
    const ew_vec3 terms[] = {
        ew_vec3_sub(segment->start.position,
                    ew_inertial_frame_get_position(&chunk->frame, segment->from)),
        ew_vec3_scale(ew_vec3_sub(segment->start.velocity, chunk->frame.velocity), seconds),
        ew_vec3_mul_add(second, first, 2),
        ew_vec3_scale(ew_vec3_add(first, second), -1),
    };
    params->path0 = ew_to_vec3f(terms[0]);
    params->path1 = ew_to_vec3f(terms[1]);
    params->path2 = ew_to_vec3f(terms[2]);
    params->path3 = ew_to_vec3f(terms[3]);
    return ew_length(terms[0]) + ew_length(terms[1]) + ew_length(terms[2]) + ew_length(terms[3]);
}

float ew_chunk_get_step_start(const ew_particle_chunk *chunk, ew_ticks time, ew_step_grid grid) {
    const ew_ticks step_count = (time - chunk->frame.time) / grid.step;
    return (float)step_count * (float)ew_ticks_to_seconds(grid.step);
}

ew_spawn_params ew_chunk_append(ew_particle_chunk *chunk, const ew_spawn_batch *batch,
                                const ew_layer_table *layers, ew_step_grid grid) {
    const ew_motion_segment *segment = batch->segment;
    ew_motion_segment local_segment;
    if (chunk->is_local) {
        local_segment =
            (ew_motion_segment){segment->from, segment->to, *batch->local_pose, *batch->local_pose};
        segment = &local_segment;
    }
    const ew_layer_info *root = ew_get_layer_info(layers, chunk->layers[0].layer_id);
    const double seconds = ew_ticks_to_seconds(segment->to - segment->from);
    const ew_vec3 velocities[] = {
        ew_vec3_sub(ew_vec3_scale(segment->start.velocity, root->inherit_velocity),
                    chunk->frame.velocity),
        ew_vec3_sub(ew_vec3_scale(segment->end.velocity, root->inherit_velocity),
                    chunk->frame.velocity)};
    const ew_vec3 spins[] = {ew_vec3_scale(segment->start.spin, root->inherit_velocity),
                             ew_vec3_scale(segment->end.spin, root->inherit_velocity)};
    const float step_start = ew_chunk_get_step_start(chunk, segment->from, grid);
    ew_spawn_params params = {
        .first_t = (float)batch->first_t,
        .t_step = (float)batch->t_step,
        .first_time =
            fmaxf((float)(get_seconds_since_epoch(chunk, segment->from) + batch->first_t * seconds),
                  step_start),
        .time_step = (float)(batch->t_step * seconds),
        .velocity0 = ew_to_vec3f(velocities[0]),
        .velocity1 = ew_to_vec3f(velocities[1]),
        .spin0 = ew_to_vec3f(spins[0]),
        .spin1 = ew_to_vec3f(spins[1]),
        .first_key = (uint32_t)batch->first_id,
        .salt = ew_hash(chunk->salt, root->salt),
        .layer = chunk->layers[0].layer_id,
        .rotation0 = align_rotation(segment->start.rotation, segment->start.rotation),
        .rotation1 = align_rotation(segment->end.rotation, segment->start.rotation),
    };
    if (chunk->is_upright) {
        params.rotation0 = params.rotation1 = align_rotation(chunk->rotation, chunk->rotation);
    }
    chunk->max_spawn_distance =
        ew_max(chunk->max_spawn_distance, fit_path(&params, chunk, segment));
    for (size_t i = 0; i < EW_COUNT(velocities); i++) {
        chunk->max_spawn_speed = ew_max(
            chunk->max_spawn_speed, ew_length(velocities[i]) + ew_length(spins[i]) * root->extent);
    }
    chunk->first_spawn_time =
        chunk->count == 0 ? ew_segment_get_time(segment, batch->first_t) : chunk->first_spawn_time;
    chunk->count += (uint32_t)batch->count;
    chunk->last_spawn_time =
        ew_segment_get_time(segment, batch->first_t + batch->t_step * (double)(batch->count - 1));
    for (uint32_t i = 0; i < chunk->layer_count; i++) {
        /* A physical particle may still have a hit in the step in which it dies. */
        const ew_ticks end_time =
            chunk->last_spawn_time + 1 + (chunk->is_physical ? grid.step : 0) +
            ew_ticks_from_seconds(
                ew_get_layer_info(layers, chunk->layers[i].layer_id)->hierarchy.max_death_time);
        chunk->end_time = end_time > chunk->end_time || i == 0 ? end_time : chunk->end_time;
    }
    chunk->attachment = *batch->attachment;
    chunk->local_pose = *batch->local_pose;
    return params;
}

static void set_local_frame(ew_batch_params *params, const ew_particle_chunk *chunk,
                            const ew_environment *environment, ew_ticks time) {
    const ew_pose origin = ew_chunk_get_origin_pose(chunk, environment, time);
    const ew_quat rotation = ew_quat_mul(origin.rotation, chunk->rotation);
    params->frame_type = EW_FRAME_LOCAL;
    params->frame_pose = align_rotation(origin.rotation, origin.rotation);
    params->frame_velocity = ew_to_vec3f(origin.spin);
    params->rotation = align_rotation(rotation, rotation);
}

static void set_profile_frame(ew_batch_params *params, const ew_particle_chunk *chunk,
                              const ew_air_field *field) {
    params->frame_type = EW_FRAME_PROFILE;
    params->frame_pose = ew_to_vec4f(ew_air_field_get_up(field, chunk->frame.position),
                                     ew_air_field_get_altitude(field, chunk->frame.position));
    params->frame_velocity = ew_to_vec3f(ew_vec3_scale(chunk->frame.velocity, -1));
}

void ew_chunk_get_batch_params(const ew_particle_chunk *chunk, uint32_t layer_index,
                               const ew_layer_table *layers, const ew_environment *environment,
                               ew_ticks time, ew_batch_params *params) {
    const ew_layer_info *info = ew_get_layer_info(layers, chunk->layers[layer_index].layer_id);
    const bool is_stepped = info->is_recurrent && chunk->has_slots;
    const bool has_stored_knots = info->is_ribbon && !info->is_slotless;
    const ew_chunk_forces *forces = is_stepped ? &chunk->forces : &chunk->initial_forces;
    *params = (ew_batch_params){
        .time = (float)get_seconds_since_epoch(chunk, time),
        .wind = ew_to_vec3f(ew_vec3_sub(forces->wind, chunk->frame.velocity)),
        .layer = chunk->layers[layer_index].layer_id,
        .gravity = ew_to_vec3f(forces->gravity),
        .simulated_time =
            is_stepped ? (float)get_seconds_since_epoch(chunk, chunk->simulated_time) : 0,
        .brightness = (float)chunk->brightness,
        .rotation = align_rotation(chunk->rotation, chunk->rotation),
        .salt = ew_hash(chunk->salt, info->salt),
        .is_stream = chunk->is_stream,
        .spawn_index = EW_NONE,
        .density_ratio = (float)forces->density_ratio,
    };
    if (chunk->is_local) {
        set_local_frame(params, chunk, environment, time);
    } else if (forces->has_air_field && (info->is_recurrent || has_stored_knots) &&
               !ew_air_field_is_uniform(&environment->air_field)) {
        set_profile_frame(params, chunk, &environment->air_field);
    }
}

/* Returns a bound on the acceleration of one layer's particles, other than by drag. */
static double get_max_acceleration(const ew_layer_info *info, const ew_force_limits *limits,
                                   double gravity) {
    const bool is_sea_level = limits->min_density_ratio == 1 && limits->max_density_ratio == 1;
    const double max_lift = (info->gravity_factor + 1) * (1 / (1 - EW_SOLID_WEIGHT_FRACTION));
    return gravity * (is_sea_level ? info->gravity_factor : ew_max(max_lift - 1, 1)) +
           info->max_acceleration * ew_max(limits->max_density_ratio, 1);
}

void ew_chunk_get_bounds(const ew_particle_chunk *chunk, const ew_layer_table *layers,
                         const ew_environment *environment, ew_ticks time,
                         ew_chunk_bounds *bounds) {
    /* Within a quarter of the distance to a planet's center, its gravity less than doubles. */
    const ew_force_limits *limits = &chunk->limits;
    const bool is_central = environment->mu != 0 && !chunk->is_local;
    const bool has_thin_air = limits->min_density_ratio < 1;
    const double gravity = limits->max_gravity * (is_central ? 2 : 1);
    const double max_valid_radius =
        is_central
            ? ew_length(ew_vec3_sub(ew_inertial_frame_get_position(&environment->planet, time),
                                    ew_inertial_frame_get_position(&chunk->frame, time))) /
                  4
            : HUGE_VAL;
    ew_chunk_bounds by_layer[EW_MAX_LAYERS] = {};
    for (uint32_t i = 0; i < chunk->layer_count; i++) {
        const ew_layer_info *info = ew_get_layer_info(layers, chunk->layers[i].layer_id);
        ew_chunk_bounds spawn_bounds = {chunk->max_spawn_distance, chunk->max_spawn_speed};
        double drift_speed = limits->max_wind_speed; /* Of a ribbon's points. */
        if (info->parent_layer != EW_NONE) {
            spawn_bounds = by_layer[info->parent_layer];
            drift_speed += has_thin_air ? spawn_bounds.speed : 0;
            spawn_bounds.speed = ew_mix(ew_length(chunk->frame.velocity), spawn_bounds.speed,
                                        info->inherit_velocity);
        }
        const double age = ew_min(get_seconds_since_epoch(chunk, time), info->life);
        const double min_drag = info->drag.least * limits->min_density_ratio;
        const double max_drag = info->drag.most * limits->max_density_ratio;
        const double coasting = min_drag > 0 ? ew_min(age, 1 / min_drag) : age;
        const double speed = spawn_bounds.speed + info->speed;
        const double acceleration = get_max_acceleration(info, limits, gravity);
        const double distance = speed * coasting + acceleration * age * ew_min(age / 2, coasting) +
                                limits->max_wind_speed * age * ew_min(1, max_drag * age / 2);
        const double radius =
            spawn_bounds.radius +
            info->extent * (info->expands && has_thin_air ? EW_MAX_EXPANSION : 1) +
            (info->is_ribbon ? drift_speed * age : distance);
        bounds[i] = by_layer[info->layer] = (ew_chunk_bounds){
            radius < max_valid_radius && !info->is_physical && !info->hook_force ? 1.001 * radius
                                                                                 : HUGE_VAL,
            speed + acceleration * coasting + limits->max_wind_speed};
    }
}

void ew_chunk_postpone(ew_particle_chunk *chunk, ew_ticks delay, ew_vec3 velocity) {
    chunk->frame.position = ew_vec3_mul_add(chunk->frame.position,
                                            chunk->is_physical ? velocity : chunk->frame.velocity,
                                            ew_ticks_to_seconds(delay));
    chunk->frame.time += delay;
    chunk->first_spawn_time += delay;
    chunk->last_spawn_time += delay;
    chunk->end_time += delay;
    chunk->close_time += delay;
    chunk->simulated_time += delay;
}
