#include "effects/plume/state.h"

#include "core/math.h"
#include "models/gas.h"
#include "models/jet.h"

/* The lagged throttle snaps to its target within this tolerance, which it reaches in fewer than
 * HISTORY_TIME_CONSTANTS. */
static constexpr double THROTTLE_TOLERANCE = 1e-7;
static constexpr double HISTORY_TIME_CONSTANTS = 40;
/* The slope of the line where a round turbulent jet has 1/e of its axis's speed (Hussein). */
static constexpr double JET_SLOPE = 0.113;

typedef struct throttle_command {
    ew_ticks time;
    double target;
    double throttle; /* The lagged value at `time`. */
    double rate;     /* Of the target, in 1/s. */
} throttle_command;

static double apply_lag(double from, double target, double elapsed, double response) {
    if (from == target || response == 0) {
        return target;
    }
    const double remainder = (from - target) * exp(-elapsed / response);
    return fabs(remainder) < THROTTLE_TOLERANCE ? target : target + remainder;
}

static double get_lagged_throttle(const ew_plume_state *plume, ew_ticks time) {
    const throttle_command *last =
        ew_timeline_get(&plume->commands, ew_timeline_find(&plume->commands, time));
    const double elapsed = ew_max(ew_ticks_to_seconds(time - last->time), 0);
    const double response = plume->desc.response;
    if (last->rate == 0) {
        return apply_lag(last->throttle, last->target, elapsed, response);
    }
    const double limit = last->rate > 0 ? 1 : 0;
    const double ramp_duration = ew_min(elapsed, (limit - last->target) / last->rate);
    const double delay = response > 0 ? ew_integrate_decay(1 / response, ramp_duration) : 0;
    const double ramped = apply_lag(last->throttle, last->target, ramp_duration, response) +
                          last->rate * (ramp_duration - delay);
    return ramp_duration < elapsed ? apply_lag(ramped, limit, elapsed - ramp_duration, response)
                                   : ew_clamp(ramped, 0, 1);
}

ew_ticks ew_plume_state_get_next_change(const ew_plume_state *plume, ew_ticks time) {
    const ew_ticks start = ew_ticks_from_seconds(plume->desc.start);
    const size_t index = ew_timeline_find(&plume->commands, time) + 1;
    const throttle_command *next =
        index < plume->commands.count ? ew_timeline_get(&plume->commands, index) : nullptr;
    const ew_ticks next_time = next ? next->time : INT64_MAX;
    return start > time && start < next_time ? start : next_time;
}

double ew_plume_state_get_throttle(const ew_plume_state *plume, ew_ticks time) {
    const ew_plume_desc *desc = &plume->desc;
    if (!desc->enabled) {
        return 0;
    }
    if (desc->start == 0) {
        return get_lagged_throttle(plume, time);
    }
    const double elapsed = ew_ticks_to_seconds(time - ew_ticks_from_seconds(desc->start));
    return elapsed < 0
               ? 0
               : get_lagged_throttle(plume, time) * apply_lag(0, 1, elapsed, desc->response);
}

double ew_plume_state_get_history_duration(const ew_plume_state *plume) {
    return HISTORY_TIME_CONSTANTS * plume->desc.response;
}

double ew_plume_state_get_phase(const ew_plume_state *plume, ew_ticks time) {
    return plume->phase + plume->desc.eddy_rate * ew_ticks_to_seconds(time - plume->phase_time);
}

/* The axes stay right-handed in a mirror, as a nozzle is symmetric about its height. */
static void update_axes(ew_plume_state *plume) {
    const ew_vec3 direction = ew_normalize(plume->desc.direction);
    const ew_quat roll =
        ew_quat_from_rotation_vector(ew_vec3_scale(direction, plume->desc.roll * EW_DEGREE));
    const ew_vec3 width = ew_rotate(roll, ew_perpendicular(direction, (ew_vec3){0, 1, 0}));
    plume->axes[0] = ew_normalize(ew_vec3_mul(direction, plume->scale));
    plume->axes[1] = ew_normalize(ew_cross(ew_vec3_mul(width, plume->scale), plume->axes[0]));
    plume->axes[2] = ew_cross(plume->axes[0], plume->axes[1]);
}

static void apply_parameters(ew_plume_state *plume, const ew_plume_desc *desc) {
    const ew_plume_desc *old = &plume->desc;
    if (desc->gamma != old->gamma || desc->area_ratio != old->area_ratio) {
        plume->exit_mach = ew_gas_mach_from_area_ratio(desc->gamma, desc->area_ratio);
    }
    if (desc->flame_temperature != old->flame_temperature) {
        plume->colors = ew_compute_flame_colors(desc->flame_temperature);
    }
    plume->desc = *desc;
    plume->is_solved = false;
    update_axes(plume);
}

void ew_plume_state_set_scale(ew_plume_state *plume, ew_vec3 scale) {
    if (!ew_vec3_equal(scale, plume->scale)) {
        plume->scale = scale;
        update_axes(plume);
    }
}

ew_result ew_plume_state_init(ew_plume_state *plume, const ew_allocator *allocator,
                              const ew_plume_desc *desc, uint32_t seed, ew_ticks time,
                              ew_error *error) {
    *plume = (ew_plume_state){
        .seed = seed,
        .scale = {1, 1, 1},
        .commands = {.sample_size = sizeof(throttle_command), .bytes = plume->commands.bytes},
    };
    apply_parameters(plume, desc);
    const throttle_command first = {time, desc->throttle, desc->throttle};
    return ew_timeline_add(&plume->commands, allocator, &first, time, error);
}

void ew_plume_state_free(ew_plume_state *plume, const ew_allocator *allocator) {
    ew_free(allocator, plume->commands.bytes.items);
}

void ew_plume_state_set_desc(ew_plume_state *plume, const ew_plume_desc *desc, ew_ticks time) {
    if (desc->eddy_rate != plume->desc.eddy_rate) {
        plume->phase = ew_plume_state_get_phase(plume, time);
        plume->phase_time = time;
    }
    const double throttle = plume->desc.throttle;
    apply_parameters(plume, desc);
    plume->desc.throttle = throttle;
}

ew_result ew_plume_state_set_throttle(ew_plume_state *plume, const ew_allocator *allocator,
                                      ew_ticks time, double throttle, double rate,
                                      ew_ticks stepped_time, ew_error *error) {
    const throttle_command *last = ew_timeline_get(&plume->commands, plume->commands.count - 1);
    if (throttle == last->target && rate == 0 && last->rate == 0 && time >= last->time) {
        return EW_OK; /* Repeating a command every frame must not change the result. */
    }
    const throttle_command next = {time, throttle, get_lagged_throttle(plume, time), rate};
    EW_TRY(ew_timeline_add(&plume->commands, allocator, &next, stepped_time, error));
    plume->desc.throttle = throttle;
    return EW_OK;
}

void ew_plume_state_seek(ew_plume_state *plume, ew_ticks time) {
    throttle_command *last = ew_timeline_restart(&plume->commands, time);
    last->throttle = last->target;
    plume->phase = 0;
    plume->phase_time = 0;
}

static bool are_conditions_equal(const ew_plume_conditions *a, const ew_plume_conditions *b) {
    return a->throttle == b->throttle && a->temperature == b->temperature &&
           a->pressure == b->pressure && a->density == b->density &&
           a->lacks_oxygen == b->lacks_oxygen && a->air_velocity.x == b->air_velocity.x &&
           a->air_velocity.y == b->air_velocity.y && a->air_velocity.z == b->air_velocity.z;
}

void ew_plume_state_solve(ew_plume_state *plume, double throttle, const ew_pose *parent,
                          const ew_air *air) {
    const ew_vec3 flow =
        ew_rotate(ew_quat_conjugate(parent->rotation), ew_vec3_sub(air->wind, parent->velocity));
    const ew_plume_conditions conditions = {
        .throttle = throttle,
        .temperature = air->temperature,
        .pressure = air->pressure,
        .density = air->density,
        .lacks_oxygen = air->lacks_oxygen,
        .air_velocity = {ew_dot(flow, plume->axes[0]), ew_dot(flow, plume->axes[1]),
                         ew_dot(flow, plume->axes[2])},
    };
    if (plume->is_solved && are_conditions_equal(&conditions, &plume->conditions)) {
        return;
    }
    plume->is_solved = true;
    plume->conditions = conditions;
    plume->flow = ew_plume_flow_solve(&plume->desc, plume->exit_mach, &conditions);
    plume->shape = ew_plume_shape_from_flow(&plume->desc, &plume->flow, &plume->colors);
}

/* The result is in kelvins. */
static double get_stagnation_temperature(const ew_plume_state *plume) {
    return plume->desc.chamber_temperature *
           ew_mix(0.45 * sqrt(plume->conditions.throttle), 1, plume->flow.power);
}

ew_exhaust ew_plume_state_get_exhaust(const ew_plume_state *plume) {
    const ew_plume_desc *desc = &plume->desc;
    const ew_plume_flow *flow = &plume->flow;
    const ew_plume_report *report = &flow->report;
    const double temperature =
        ew_max(get_stagnation_temperature(plume), plume->conditions.temperature);
    const double speed_factor = sqrt(temperature / desc->chamber_temperature);
    /* These are at the throat, which is choked unless the jet is subsonic. */
    const double mach = ew_min(report->jet_mach, 1);
    const double sound_speed = ew_gas_sound_speed(
        desc->gamma, desc->molar_mass, temperature / ew_gas_temperature_ratio(desc->gamma, mach));
    const double pressure = report->chamber_pressure / ew_gas_pressure_ratio(desc->gamma, mach);
    const double throat_area =
        EW_PI / 4 * desc->exit_diameter * desc->exit_diameter / desc->area_ratio;
    const double fan = tan(ew_min(ew_jet_fan_angle(desc->gamma, flow->fan_limit, 0.37), 1.2));
    return (ew_exhaust){
        .radius = desc->exit_diameter / 2,
        .slope = ew_mix(JET_SLOPE, fan, flow->rarefaction),
        .speed = report->jet_speed * speed_factor,
        .mass_flow = desc->gamma * pressure * mach / sound_speed * throat_area,
        .temperature = temperature,
    };
}

ew_haze_source ew_plume_state_get_haze(const ew_plume_state *plume, const ew_transform *transform,
                                       const ew_air *air, ew_ticks time) {
    const ew_plume_desc *desc = &plume->desc;
    const double throttle_factor = sqrt(plume->conditions.throttle);
    const double temperature = get_stagnation_temperature(plume);
    const double length =
        ew_max(2 * plume->flow.report.length, 36 * desc->exit_diameter * throttle_factor);
    return (ew_haze_source){
        .position = transform->position,
        .axis = transform->axes[0],
        .length = length,
        .start_radius = 0.7 * desc->exit_diameter,
        .end_radius = 0.7 * desc->exit_diameter + 0.09 * length,
        .strength = desc->haze * desc->air_coupling * throttle_factor * ew_get_haze_factor(air) *
                    ew_max(1 - air->temperature / temperature, 0),
        .eddy_phase = ew_plume_state_get_phase(plume, time),
    };
}
