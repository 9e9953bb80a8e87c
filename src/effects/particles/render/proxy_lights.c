#include "effects/particles/render/proxy_lights.h"

#include "core/math.h"

enum {
    QUANTILE_COUNT = 4, /* The samples of a range, or of a batch's ages. */
};

/* In Hz: the rate at which eddies pass in the air above a fire. */
static constexpr double EDDY_RATE = 5;

/* In an air field, a path is estimated in steps of at least this many seconds. */
static constexpr double MIN_PATH_STEP = 0.5;
static constexpr int MAX_PATH_STEP_COUNT = 32;

static double mix_range(ew_vec2f range, double fraction) {
    return ew_mix(range.x, range.y, fraction);
}

static ew_vec3 get_thermal_color(const ew_layer_params *params, double fraction, double age) {
    const double max_temperature = params->temperature.y;
    const double temperature =
        ew_max(mix_range(params->temperature, fraction) / cbrt(1 + age / params->cooling), 1);
    const double key_position = (temperature - EW_MIN_GLOW_TEMPERATURE) /
                                ew_max(max_temperature - EW_MIN_GLOW_TEMPERATURE, 1);
    const ew_vec4f color =
        params->blackbody_colors.at[lround(ew_clamp(key_position, 0, 1) * (EW_MAX_KEYS - 1))];
    return ew_vec3_scale(
        (ew_vec3){color.x, color.y, color.z},
        exp(EW_WIEN_TEMPERATURE / max_temperature - EW_WIEN_TEMPERATURE / temperature) *
            ew_smoothstep(0.3, 0.6, temperature / max_temperature));
}

/* Returns the means over a sprite's disc of its opacity (x) and of its emission (y). */
static ew_vec2f get_mean_coverage(const ew_layer_params *params) {
    static const ew_vec2f means[] = {[EW_SPRITE_SOFT] = {0.333F, 0.333F},
                                     [EW_SPRITE_DISC] = {1, 1},
                                     [EW_SPRITE_PUFF] = {0.5F, 0.16F},
                                     [EW_SPRITE_FLAME] = {0.3F, 0.1F},
                                     [EW_SPRITE_SHARD] = {0, 0.02F},
                                     [EW_SPRITE_RIBBON] = {0, (float)EW_RIBBON_MEAN_COVERAGE},
                                     [EW_SPRITE_IMAGE] = {0.5F, 0.5F},
                                     [EW_SPRITE_MESH] = {0, 0.02F}};
    return means[params->sprite];
}

void ew_layer_compile_light(ew_compiled_layer *compiled) {
    const ew_layer_params *params = &compiled->params;
    const bool is_hot = params->temperature.y > 0;
    const ew_vec2f coverage = get_mean_coverage(params);
    const double mean_square_size =
        (pow(mix_range(params->size, 0.21), 2) + pow(mix_range(params->size, 0.79), 2)) / 2;
    compiled->info.is_emissive = (is_hot || !params->lit) && coverage.y > 0;
    for (size_t i = 0; compiled->info.is_emissive && i < EW_LIGHT_AGE_COUNT; i++) {
        const double age = params->life.y * pow((double)i / (EW_LIGHT_AGE_COUNT - 1), 2);
        ew_vec3 light = {};
        double opaque_area = 0;
        for (int j = 0; j < QUANTILE_COUNT; j++) {
            const double fraction = (j + 0.5) / QUANTILE_COUNT;
            const double life_fraction = age / mix_range(params->life, fraction);
            const ew_curve_sample curves = ew_curves_sample(&params->over_life, life_fraction);
            /* For a ribbon, this is the area per meter. */
            const double sprite_area =
                params->knot_count > 0 ? mix_range(params->size, 0.5) * curves.size
                                       : EW_PI / 4 * mean_square_size * curves.size * curves.size;
            const double area = (life_fraction < 1) * sprite_area * curves.opacity / QUANTILE_COUNT;
            const ew_vec3 color = params->lit ? (ew_vec3){1, 1, 1} : curves.color;
            light = ew_vec3_mul_add(
                light,
                is_hot
                    ? ew_vec3_mul(color, get_thermal_color(params, ew_fract(0.375 + 0.75 * j), age))
                    : color,
                area * coverage.y * mix_range(params->brightness, 0.5));
            opaque_area += area * coverage.x * params->opacity_weight;
        }
        compiled->info.light_by_age[i] = ew_to_vec4f(light, opaque_area);
    }
}

/* The mean state of a batch's root particles, in world axes and relative to its origin. */
typedef struct cloud_state {
    ew_vec3 position, velocity, wind;
    double radius, spread_speed;
    double density_ratio;
} cloud_state;

static ew_vec3 rotate_by(ew_vec4f q, ew_vec3 vector) {
    return ew_rotate((ew_quat){q.x, q.y, q.z, q.w}, vector);
}

static ew_vec3 to_world_axes(const ew_batch_params *params, ew_vec3f vector) {
    return params->frame_type == EW_FRAME_LOCAL
               ? rotate_by(params->frame_pose, ew_from_vec3f(vector))
               : ew_from_vec3f(vector);
}

static cloud_state get_spawn_state(const ew_draw_batch *batch) {
    const ew_batch_params *params = &batch->params;
    const ew_layer_params *root = batch->root_params;
    const double speed = mix_range(root->speed, 0.5);
    const double forward = root->radial ? 0 : 1 - root->spread / 2;
    const double extent = root->shape == EW_SHAPE_BOX
                              ? 0.3 * ew_length(ew_from_vec3f(root->shape_size))
                              : 0.7 * root->shape_size.x;
    const double stretch = cbrt(fabs((double)root->stretch.x * root->stretch.y * root->stretch.z));
    return (cloud_state){
        .position = to_world_axes(params, batch->spawn.position),
        .velocity = ew_vec3_add(to_world_axes(params, batch->spawn.velocity),
                                rotate_by(params->rotation, (ew_vec3){0, speed * forward, 0})),
        .wind = to_world_axes(params, params->wind),
        .radius = root->shape == EW_SHAPE_POINT ? 0 : extent * stretch,
        .spread_speed = speed * sqrt(1.05 - forward * forward),
        .density_ratio = params->density_ratio,
    };
}

static void step_cloud(cloud_state *cloud, const ew_draw_batch *batch, double seconds) {
    const ew_layer_params *root = batch->root_params;
    const double drag = ew_max(mix_range(root->drag, 0.5) * cloud->density_ratio, 1e-6);
    const double lift = (1 - mix_range(root->gravity_factor, 0.5)) * cloud->density_ratio /
                        ew_mix(cloud->density_ratio, 1, EW_SOLID_WEIGHT_FRACTION);
    const double coasting_time = ew_integrate_decay(drag, seconds);
    const ew_vec3 acceleration = ew_vec3_mul_add(
        ew_vec3_scale(to_world_axes(&batch->params, batch->params.gravity), 1 - lift), cloud->wind,
        drag);
    cloud->position =
        ew_vec3_mul_add(ew_vec3_mul_add(cloud->position, cloud->velocity, coasting_time),
                        acceleration, (seconds - coasting_time) / drag);
    cloud->velocity = ew_vec3_mul_add(
        cloud->velocity, ew_vec3_mul_add(acceleration, cloud->velocity, -drag), coasting_time);
    cloud->radius += cloud->spread_speed * coasting_time;
    cloud->spread_speed *= 1 - drag * coasting_time;
}

/* Returns the state at `age` of the root particles that spawned `root_age` seconds ago. */
static cloud_state estimate_cloud(const ew_particle_snapshot *snapshot, const ew_draw_batch *batch,
                                  double root_age, double age) {
    cloud_state cloud = get_spawn_state(batch);
    if (batch->params.frame_type != EW_FRAME_PROFILE) {
        step_cloud(&cloud, batch, age);
        return cloud;
    }
    const ew_vec3 ground_velocity = ew_from_vec3f(batch->params.frame_velocity);
    const ew_vec3 origin = ew_vec3_add(snapshot->host_origin, batch->origin);
    const double step = ew_max(MIN_PATH_STEP, age / MAX_PATH_STEP_COUNT);
    for (int i = 0; i < MAX_PATH_STEP_COUNT && i * step <= age; i++) {
        const double seconds = ew_min(step, age - i * step);
        const ew_vec3 midpoint =
            ew_vec3_mul_add(ew_vec3_mul_add(cloud.position, cloud.velocity, seconds / 2),
                            ground_velocity, root_age - i * step - seconds / 2);
        const ew_air air = ew_air_field_sample(&snapshot->air_field, &snapshot->uniform_air,
                                               ew_vec3_add(origin, midpoint));
        cloud.wind = ew_vec3_add(air.wind, ground_velocity);
        cloud.density_ratio = batch->info->ignores_density ? 1 : air.density / EW_REFERENCE_DENSITY;
        step_cloud(&cloud, batch, seconds);
    }
    return cloud;
}

/* Returns the root particles' typical speed relative to their ribbons, in m/s. */
static double estimate_speed(const cloud_state *cloud) {
    const double capture = ew_min(cloud->density_ratio / EW_SOLID_WEIGHT_FRACTION, 1);
    return hypot(ew_length(ew_vec3_sub(cloud->velocity, cloud->wind)) * capture,
                 cloud->spread_speed);
}

/* Returns the factor on the size of a puff that expands in thin air. */
static double estimate_expansion(const ew_layer_params *params, double density_ratio, double age) {
    if (params->expansion == 0 || density_ratio >= 1) {
        return 1;
    }
    const double max_growth = 1 / cbrt(ew_max(density_ratio, 1e-18)) - 1;
    const double free_growth = params->expansion * age;
    return ew_min(1 + free_growth * max_growth / (free_growth + max_growth + 1e-9),
                  EW_MAX_EXPANSION);
}

/* Assumes that the batch's spawns are uniform over the interval in which they can occur. */
static ew_light_sample estimate_batch_light(const ew_particle_snapshot *snapshot,
                                            const ew_draw_batch *batch) {
    const ew_layer_info *info = batch->info;
    const ew_layer_params *params = batch->layer_params;
    const double oldest =
        batch->params.time - batch->spawn.times.x - info->hierarchy.min_spawn_time;
    const double youngest =
        batch->params.time - batch->spawn.times.y - info->hierarchy.max_spawn_time - 1e-6;
    const double min_age = ew_max(youngest, 0);
    const double max_age = ew_min(oldest + 1e-6, info->life);
    const double count = (double)batch->count * batch->params.brightness * (max_age - min_age) /
                         (oldest + 1e-6 - youngest) / QUANTILE_COUNT;
    ew_light_sample sum = {};
    double opaque_area = 0;
    for (int i = 0; max_age > min_age && i < QUANTILE_COUNT; i++) {
        const double age = ew_mix(min_age, max_age, (i + 0.5) / QUANTILE_COUNT);
        const double key_position = sqrt(age / info->life) * (EW_LIGHT_AGE_COUNT - 1);
        const ew_vec4f *rows =
            &info->light_by_age[(size_t)ew_min(key_position, EW_LIGHT_AGE_COUNT - 2)];
        const double fraction = key_position - (double)(rows - info->light_by_age);
        const double root_age = batch->params.time - mix_range(batch->spawn.times, 0.5);
        const double flight_time = info->parent_layer == EW_NONE ? age : ew_max(root_age - age, 0);
        const cloud_state cloud = estimate_cloud(
            snapshot, batch, info->parent_layer == EW_NONE ? age : root_age, flight_time);
        const double expansion = estimate_expansion(params, cloud.density_ratio, age);
        const double fade = 1 - ew_smoothstep(EW_EXPANSION_FADE_START, EW_MAX_EXPANSION, expansion);
        ew_light_sample part = {ew_vec3_add(batch->origin, cloud.position), .radius = cloud.radius};
        const double ribbon_length = info->is_ribbon
                                         ? estimate_speed(&cloud) * params->slots_per_parent /
                                               (params->knot_count * (double)params->rate)
                                         : 1;
        part.intensity =
            ew_vec3_scale(ew_vec3_lerp((ew_vec3){rows[0].x, rows[0].y, rows[0].z},
                                       (ew_vec3){rows[1].x, rows[1].y, rows[1].z}, fraction),
                          count * fade * ribbon_length);
        part.radius += 0.25 * mix_range(params->size, 0.5) * expansion;
        opaque_area += ew_mix(rows[0].w, rows[1].w, fraction) * count * fade;
        sum = ew_light_sample_merge(sum, part);
    }
    /* Particles with opacity occlude each other. */
    const double optical_depth =
        opaque_area / (EW_PI * 1.2 * sum.radius * sum.radius + 1e-12) + 1e-9;
    sum.intensity = ew_vec3_scale(sum.intensity, -expm1(-optical_depth) / optical_depth);
    return sum;
}

ew_result ew_particle_lights_estimate(ew_particle_snapshot *snapshot, const ew_allocator *allocator,
                                      ew_error *error) {
    ew_particle_lights *lights = &snapshot->lights;
    lights->list.count = 0;
    for (size_t i = 0; i < snapshot->batches.count; i++) {
        const ew_draw_batch *batch = &snapshot->batches.items[i];
        if (!batch->info->is_emissive) {
            continue;
        }
        EW_TRY(EW_RESERVE(allocator, &lights->list, lights->list.count + 1, error));
        EW_TRY(EW_RESERVE(allocator, &lights->index_by_emitter, (size_t)batch->emitter.index + 1,
                          error));
        /* The index may be left over from another frame, so it is verified. */
        uint32_t index = lights->index_by_emitter.items[batch->emitter.index];
        if (!batch->params.is_stream || index >= lights->list.count ||
            lights->list.items[index].stream.index != batch->emitter.index ||
            lights->list.items[index].stream.generation != batch->emitter.generation) {
            index = (uint32_t)lights->list.count++;
            lights->list.items[index] = (ew_particle_light){};
        }
        ew_particle_light *light = &lights->list.items[index];
        if (batch->params.is_stream) {
            light->stream = batch->emitter;
            lights->index_by_emitter.items[batch->emitter.index] = index;
        }
        const ew_light_sample sample = estimate_batch_light(snapshot, batch);
        light->sample = ew_light_sample_merge(light->sample, sample);
        if (batch->root_params->collides) {
            light->collides = true;
            light->spawn_position =
                ew_vec3_add(batch->origin, ew_from_vec3f(batch->spawn.position));
        }
        light->haze += batch->haze * ew_light_sample_get_power(&sample);
    }
    snapshot->has_lights = true;
    return EW_OK;
}

/* The strength fades with the light's power. */
ew_haze_source ew_particle_light_get_haze(const ew_particle_light *light, ew_vec3 up,
                                          ew_ticks time) {
    const double radius = 1.3 * light->sample.radius + 1e-6;
    return (ew_haze_source){
        .position = ew_vec3_mul_add(light->sample.position, up, -radius),
        .axis = up,
        .length = 6 * radius,
        .start_radius = radius,
        .end_radius = 1.3 * radius,
        .strength =
            light->haze / (ew_light_sample_get_power(&light->sample) + 0.1 * radius * radius),
        .eddy_phase = EDDY_RATE * ew_ticks_to_seconds(time),
    };
}
