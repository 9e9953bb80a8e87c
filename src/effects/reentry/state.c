#include "effects/reentry/state.h"

#include "core/fields.h"
#include "core/math.h"
#include "models/gas.h"
#include "models/heating.h"

/* After this many time constants, the remainder of a lag is below float precision. */
static constexpr double HISTORY_TIME_CONSTANTS = 20;
/* The glow at which a trail has its full strength. */
static constexpr double MAX_TRAIL_GLOW = 32;

bool ew_reentry_state_is_active(const ew_reentry_state *reentry, ew_ticks time) {
    return reentry->desc.enabled && reentry->assembly.parts.count > 0 &&
           time >= ew_ticks_from_seconds(reentry->desc.start);
}

static ew_pose get_local_pose(const ew_reentry_state *reentry) {
    return (ew_pose){reentry->desc.position,
                     .rotation = ew_quat_from_direction(ew_normalize(reentry->desc.direction))};
}

/* Real entries span four decades of flux, which an image cannot, so the glow follows its
 * square root. It
 * fades in from 6 kW/m2, which a capsule meets near 125 km. */
static double flux_to_glow(double flux) {
    const double fade = ew_smoothstep(log(6e3), log(3e5), log(flux + 1));
    return fade * sqrt(flux / 1e6);
}

static ew_reentry_report compute_heating(const ew_reentry_desc *desc, const ew_air *air,
                                         double speed, double nose_radius, double hull_radius) {
    const double mach = speed / ew_gas_sound_speed(desc->gamma, desc->molar_mass, air->temperature);
    const double flux = ew_resolve_auto(
        desc->heat_flux, ew_heating_flux(desc->heating_constant, air->density, speed, nose_radius));
    const bool is_derived = desc->heat_flux == EW_AUTO;
    const double max_temperature =
        is_derived ? air->temperature * ew_gas_temperature_ratio(desc->gamma, mach) : HUGE_VAL;
    /* Slower air may heat a wall, but is too cool to emit. A sharp nose heats only its own tip. */
    const double emission_factor = ew_smoothstep(1500, 4500, speed);
    const double broad_flux = flux * sqrt(ew_min(2 * nose_radius / hull_radius, 1));
    return (ew_reentry_report){
        .airspeed = speed,
        .mach = mach,
        .nose_radius = nose_radius,
        .heat_flux = flux,
        .wall_temperature =
            ew_min(ew_heating_wall_temperature(flux, desc->emissivity), max_temperature),
        .pressure = mach < 1 ? 0
                             : ew_heating_peak_pressure(desc->gamma, mach) * air->density * speed *
                                   speed / 2,
        .standoff = ew_resolve_auto(desc->standoff,
                                    ew_heating_standoff(desc->gamma, mach, speed) * nose_radius),
        .glow = is_derived ? flux_to_glow(broad_flux) * emission_factor : flux_to_glow(flux),
    };
}

ew_reentry_conditions ew_reentry_state_get_conditions(ew_reentry_state *reentry,
                                                      const ew_hull_pool *hulls,
                                                      const ew_environment *environment,
                                                      ew_ticks time) {
    if (!ew_reentry_state_is_active(reentry, time)) {
        return (ew_reentry_conditions){};
    }
    const ew_attachment *attachment = &reentry->attachment;
    const ew_pose parent = ew_environment_get_pose(environment, attachment, time);
    ew_pose local = get_local_pose(reentry);
    ew_vec3 scale;
    local = ew_environment_scale_pose(environment, attachment, &local, &scale);
    ew_assembly_set_scale(&reentry->assembly, hulls, ew_environment_to_meters(environment, scale));
    ew_reentry_conditions conditions = {ew_pose_compose(&parent, &local)};
    const ew_air air = ew_environment_sample_air(environment, attachment, conditions.pose.position);
    const ew_vec3 flow = ew_vec3_sub(air.wind, conditions.pose.velocity);
    const double speed = ew_length(flow);
    conditions.flow = reentry->has_stepped ? reentry->flow : (ew_vec3){0, -1, 0};
    if (speed > 1e-6) {
        conditions.flow =
            ew_rotate(ew_quat_conjugate(conditions.pose.rotation), ew_vec3_scale(flow, 1 / speed));
    }
    const double nose_radius = reentry->desc.nose_radius;
    conditions.report =
        compute_heating(&reentry->desc, &air, speed,
                        nose_radius == EW_AUTO ? ew_assembly_get_nose_radius(&reentry->assembly,
                                                                             hulls, conditions.flow)
                                               : nose_radius,
                        sqrt(reentry->assembly.area / (4 * EW_PI)));
    return conditions;
}

double ew_reentry_state_get_wall_temperature(const ew_reentry_state *reentry,
                                             const ew_reentry_conditions *conditions,
                                             double seconds) {
    const double lag = reentry->desc.thermal_lag;
    const double lag_weight = reentry->has_stepped && lag > 0 ? exp(-seconds / lag) : 0;
    return ew_resolve_auto(
        reentry->desc.wall_temperature,
        ew_mix(conditions->report.wall_temperature, reentry->wall_temperature, lag_weight));
}

void ew_reentry_state_step(ew_reentry_state *reentry, const ew_reentry_conditions *conditions,
                           double seconds) {
    reentry->wall_temperature = ew_reentry_state_get_wall_temperature(reentry, conditions, seconds);
    reentry->flow = conditions->flow;
    reentry->airspeed = conditions->report.airspeed;
    reentry->has_stepped = conditions->report.nose_radius > 0; /* It is 0 unless active. */
}

double ew_reentry_state_get_history_duration(const ew_reentry_state *reentry) {
    return HISTORY_TIME_CONSTANTS * reentry->desc.thermal_lag;
}

double ew_reentry_state_get_trail_strength(const ew_reentry_state *reentry, double glow) {
    const bool is_visible = reentry->desc.brightness * ew_length(reentry->desc.trail_color) > 0;
    return is_visible ? ew_min(glow / MAX_TRAIL_GLOW, 1) : 0;
}

/* The trail fades in where the wake fades out, which is at the fraction `onset` of its life. */
ew_trail_desc ew_reentry_state_get_trail_desc(const ew_reentry_state *reentry) {
    const ew_reentry_desc *source = &reentry->desc;
    const double diameter = ew_min(2 * reentry->assembly.radius, 1e4);
    const double trail_length = ew_max(reentry->airspeed, 1000) * source->trail_life;
    const double onset = ew_clamp(0.7 * source->wake_length * diameter / trail_length, 1e-6, 0.05);
    const ew_vec3 color =
        ew_vec3_scale(source->trail_color, 0.055 * MAX_TRAIL_GLOW * source->brightness);
    const ew_pose local = get_local_pose(reentry);
    ew_trail_desc desc = ew_trail_desc_default();
    desc.parent = source->parent;
    desc.position =
        ew_vec3_add(local.position, ew_rotate(local.rotation, reentry->assembly.unscaled_center));
    desc.start = source->start;
    desc.seed = source->seed;
    desc.life = source->trail_life;
    desc.strength = 0;
    desc.width = 10 * diameter;
    desc.width_over_life = (ew_curve){{{0, 0.06}, {onset, 0.12}, {0.2, 0.5}, {1, 1}}};
    desc.color = (ew_vec3){ew_min(color.x, 1e4), ew_min(color.y, 1e4), ew_min(color.z, 1e4)};
    desc.opacity_over_life = (ew_curve){
        {{0.2 * onset, 0}, {onset, 1}, {3 * onset, 0.65}, {0.2, 0.25}, {0.5, 0.08}, {1, 0}}};
    desc.meander = 0.3;
    desc.least_quality = EW_QUALITY_BUDGETED;
    return desc;
}
