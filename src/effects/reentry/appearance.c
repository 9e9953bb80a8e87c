#include "effects/reentry/appearance.h"

#include "assets/noise_texture.h"
#include "core/math.h"
#include "models/blackbody.h"

/* In kelvins: where a wall begins to glow, and where any real one would vaporize. */
static constexpr double MIN_VISIBLE_TEMPERATURE = 800;
static constexpr double MAX_WALL_TEMPERATURE = 4200;

bool ew_reentry_has_gas_emission(const ew_reentry_desc *desc, const ew_reentry_report *report) {
    return report->glow * desc->brightness > 0;
}

bool ew_reentry_is_visible(const ew_reentry_desc *desc, const ew_reentry_report *report) {
    return ew_reentry_has_gas_emission(desc, report) ||
           (report->wall_temperature > MIN_VISIBLE_TEMPERATURE && desc->wall_brightness > 0);
}

double ew_reentry_count_embers(const ew_reentry_desc *desc, const ew_reentry_report *report) {
    return desc->brightness > 0 ? desc->embers * ew_smoothstep(0.1, 1.2, report->glow) : 0;
}

static ew_vec3 get_wall_radiance(double temperature) {
    const double excess = ew_max(temperature - MIN_VISIBLE_TEMPERATURE, 0) / 1200;
    return ew_vec3_scale(ew_blackbody_color(temperature), 1.1 * excess * excess * sqrt(excess));
}

/* Fits each channel with a power of the flux, through the peak flux and a fifth of it. */
static void set_wall_emission(ew_reentry_instance *instance, double temperature,
                              double brightness) {
    const double flux_fraction = 0.2;
    const double peak = ew_clamp(temperature, MIN_VISIBLE_TEMPERATURE, MAX_WALL_TEMPERATURE);
    const ew_vec3 hot = get_wall_radiance(peak);
    const ew_vec3 cool = get_wall_radiance(
        ew_max(peak * pow(flux_fraction, 0.25), ew_mix(MIN_VISIBLE_TEMPERATURE, peak, 0.3)));
    const double red = log((cool.x + 1e-12) / (hot.x + 1e-11)) / log(flux_fraction);
    const double green =
        log((cool.y + 1e-4 * cool.x + 1e-12) / (hot.y + 1e-4 * hot.x + 1e-11)) / log(flux_fraction);
    instance->wall_radiance = ew_to_vec3f(ew_vec3_scale(hot, brightness));
    instance->wall_falloff = ew_to_vec3f((ew_vec3){red, green, 3 * green - 2 * red});
}

static ew_vec4f get_noise_offset(uint32_t seed, double seconds, ew_vec3 speed, double wake_speed) {
    return ew_to_vec4f(ew_noise_get_offset(seed, 0, ew_vec3_scale(speed, seconds)),
                       ew_fract(ew_random(seed, 3) - wake_speed * seconds));
}

static void set_animation(ew_reentry_instance *instance, const ew_pose *pose,
                          const ew_transform *flow_space, double seconds) {
    const ew_vec3 spin =
        ew_vec3_scale(ew_rotate(ew_quat_conjugate(pose->rotation), pose->spin), EW_EMBER_CYCLE);
    instance->slow_noise_offset = get_noise_offset(
        instance->seed, seconds, (ew_vec3){0.8819660, 0.0414214, 0.0618034}, 0.5773503);
    instance->fast_noise_offset = get_noise_offset(
        ~instance->seed, seconds, (ew_vec3){1.7071068, -0.1732051, 0.1322876}, 1.2247449);
    instance->ember_phase = (float)ew_fract(seconds / EW_EMBER_CYCLE);
    instance->ember_cycle = (uint32_t)(seconds / EW_EMBER_CYCLE);
    instance->spin =
        ew_to_vec3f((ew_vec3){ew_dot(spin, flow_space->axes[0]), ew_dot(spin, flow_space->axes[1]),
                              ew_dot(spin, flow_space->axes[2])});
}

/* The coefficients fit the radiance of the volumes, integrated over the image and averaged over
 * view directions. */
static void set_impostors(ew_reentry_instance *instance) {
    const double radius = instance->equivalent_radius;
    const ew_vec3 shock = ew_from_vec3f(instance->shock_radiance);
    const ew_vec3 streamer = ew_from_vec3f(instance->streamer_radiance);
    const ew_vec3 head = ew_vec3_mul_add(ew_vec3_mul_add(ew_vec3_scale(shock, 0.9), streamer, 0.35),
                                         ew_from_vec3f(instance->wall_radiance), 0.45);
    const ew_vec3 core = ew_from_vec3f(instance->wake_radiance);
    const ew_vec3 without_vapor =
        ew_vec3_mul_add(ew_vec3_mul_add(ew_vec3_scale(shock, 0.062), streamer, 0.21), core, 0.036);
    const ew_vec3 vapor =
        ew_vec3_mul_add(ew_vec3_mul_add(ew_vec3_scale(shock, 0.14), streamer, 0.31), core, 0.022);
    const ew_vec3 streamers = ew_vec3_mul_add(without_vapor, vapor, instance->vapor);
    const ew_vec3 wake = ew_vec3_mul_add(ew_vec3_scale(streamer, 0.062), core, 0.018);
    const ew_vec4f rows[] = {
        ew_to_vec4f(ew_vec3_scale(head, 1.15 * radius * radius), 0),
        ew_to_vec4f((ew_vec3){-0.2 * radius, 0.5 * instance->length, radius}, 0),
        ew_to_vec4f(ew_vec3_scale(streamers, 1.15 * radius * instance->streamer_length), 0),
        ew_to_vec4f((ew_vec3){0.4 * instance->length,
                              0.5 * (instance->length + instance->streamer_length), radius},
                    0),
        ew_to_vec4f(ew_vec3_scale(wake, 1.15 * radius * instance->wake_length), 0),
        ew_to_vec4f((ew_vec3){instance->length + radius,
                              instance->length + 0.6 * instance->wake_length, radius},
                    0),
    };
    for (size_t i = 0; i < EW_COUNT(rows); i++) {
        instance->impostors.at[i] = rows[i];
    }
}

ew_reentry_instance ew_reentry_compute_appearance(const ew_reentry_state *reentry,
                                                  const ew_reentry_conditions *conditions,
                                                  const ew_outline *outline, ew_ticks time) {
    const ew_reentry_desc *desc = &reentry->desc;
    const double unit = reentry->assembly.radius;
    const double glow = conditions->report.glow;
    const double intensity = glow * desc->brightness;
    /* In thin air all the gas is pink. As the glow rises, the shock layer whitens and the wake
     * grows. */
    const double development = ew_smoothstep(0, 1, sqrt(glow));
    const double diameter = (1 + outline->equivalent_radius / unit) * ew_mix(0.4, 1, development);
    const ew_vec3 shock =
        ew_vec3_lerp(desc->streamer_color, desc->shock_color, ew_smoothstep(0, 0.7, glow));
    ew_reentry_instance instance = {
        .unit_length = (float)unit,
        .length = (float)(outline->length / unit),
        .elongation = {(float)(outline->elongation[0] / unit),
                       (float)(outline->elongation[1] / unit)},
        .equivalent_radius = (float)(outline->equivalent_radius / unit),
        .radius = (float)(outline->radius / unit),
        .nose_radius =
            (float)(ew_min(conditions->report.nose_radius, outline->equivalent_radius) / unit),
        .pivot = (float)(ew_dot(ew_vec3_sub(reentry->assembly.center, outline->transform.position),
                                conditions->flow) /
                         unit),
        .streamer_length = (float)(desc->streamer_length * diameter),
        .wake_length = (float)(desc->wake_length * diameter),
        .shock_radiance = ew_to_vec3f(ew_vec3_scale(shock, intensity)),
        .streamer_radiance = ew_to_vec3f(ew_vec3_scale(desc->streamer_color, intensity)),
        .wake_radiance = ew_to_vec3f(ew_vec3_scale(desc->wake_color, intensity * development)),
        .ember_radiance = (float)(sqrt(glow) * desc->brightness),
        .vapor = (float)desc->vapour,
        .seed = ew_hash(reentry->salt, desc->seed),
    };
    set_wall_emission(&instance, conditions->report.wall_temperature, desc->wall_brightness);
    set_animation(&instance, &conditions->pose, &outline->transform, ew_ticks_to_seconds(time));
    set_impostors(&instance);
    return instance;
}
