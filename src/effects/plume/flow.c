#include "effects/plume/flow.h"

#include "core/fields.h"
#include "core/math.h"
#include "models/gas.h"
#include "models/jet.h"

static constexpr double AIR_GAMMA = 1.4;
static constexpr double AIR_MOLAR_MASS = 0.0289644;
/* The ratio that represents vacuum, so that results stay finite. */
static constexpr double MAX_PRESSURE_RATIO = 1e12;
/* The visible length of a free fan, in exit diameters. */
static constexpr double FAN_LENGTH = 11;

/* The air, scaled by the desc's `air_coupling`. */
typedef struct ambient_air {
    double pressure, density;
    double mach; /* Of the flight, along the jet. */
    bool lacks_oxygen;
} ambient_air;

static double get_chamber_pressure(const ew_plume_desc *desc, double throttle,
                                   const ambient_air *air) {
    const bool is_air_breathing = desc->chamber_pressure == EW_AUTO;
    if (!is_air_breathing && desc->reheat == 0) {
        return desc->chamber_pressure * throttle;
    }
    /* Turbine limits keep a jet from recovering all of the ram pressure. */
    const double ram = pow(ew_gas_pressure_ratio(AIR_GAMMA, ew_min(air->mach, 3.5)), 0.6);
    const double full_pressure =
        is_air_breathing ? air->pressure * desc->pressure_ratio * ram : desc->chamber_pressure;
    const double spool = desc->reheat > throttle ? throttle / desc->reheat : 1;
    return ew_mix(ew_min(air->pressure, full_pressure), full_pressure,
                  desc->reheat > 0 ? spool : throttle);
}

static double get_flame_fraction(const ew_plume_desc *desc, double throttle,
                                 const ambient_air *air) {
    const double flame_fraction = ew_clamp((throttle - desc->reheat) / (1 - desc->reheat), 0, 1);
    const bool is_air_breathing = desc->chamber_pressure == EW_AUTO;
    return flame_fraction * (2 - flame_fraction) *
           (is_air_breathing ? ew_smoothstep(0.002, 0.04, air->density) * !air->lacks_oxygen : 1);
}

static double get_separation_radius(const ew_plume_desc *desc, double exit_mach,
                                    double pressure_ratio) {
    const double wall_pressure =
        ew_max(ew_jet_separation_pressure(exit_mach) * desc->separation, 1e-12);
    const double mach =
        ew_gas_mach_from_pressure_ratio(desc->gamma, pressure_ratio / wall_pressure);
    return ew_jet_diameter(desc->gamma, ew_min(mach, exit_mach), desc->area_ratio);
}

static void solve_expansion(const ew_plume_desc *desc, double pressure_ratio, ew_plume_flow *flow) {
    ew_plume_report *report = &flow->report;
    const double gamma = desc->gamma;
    const double nozzle_ratio = ew_gas_pressure_ratio(gamma, report->exit_mach);
    report->exit_pressure = report->chamber_pressure / nozzle_ratio;
    report->jet_mach = ew_gas_mach_from_pressure_ratio(gamma, pressure_ratio);
    report->jet_diameter =
        desc->exit_diameter * ew_jet_diameter(gamma, report->jet_mach, desc->area_ratio);
    const double temperature =
        desc->chamber_temperature / ew_gas_temperature_ratio(gamma, report->jet_mach);
    report->jet_speed = report->jet_mach * ew_gas_sound_speed(gamma, desc->molar_mass, temperature);

    flow->expansion = pressure_ratio / nozzle_ratio;
    flow->separation_radius = get_separation_radius(desc, report->exit_mach, pressure_ratio);
    const double exit_angle = ew_gas_turning_angle(gamma, report->exit_mach);
    const double lip = desc->lip_angle * EW_DEGREE;
    flow->edge_angle = ew_gas_turning_angle(gamma, report->jet_mach) - exit_angle +
                       lip * ew_smoothstep(1, 4, flow->expansion);
    flow->fan_limit = ew_min(ew_gas_turning_angle(gamma, HUGE_VAL) - exit_angle + lip, EW_PI);

    /* Cells come from the mismatch in pressure, but a real nozzle's own shocks cause weak ones even
     * without it. */
    const double mismatch =
        fabs(report->jet_mach * report->jet_mach - report->exit_mach * report->exit_mach);
    flow->shock_strength = (1 - 0.45 * exp(-mismatch / 0.2)) *
                           ew_smoothstep(1, 1.12, report->jet_mach) * (1 - flow->rarefaction);
}

static void solve_external_flow(const ew_plume_desc *desc, const ew_plume_conditions *conditions,
                                const ambient_air *air, ew_plume_flow *flow) {
    const ew_plume_report *report = &flow->report;
    const ew_vec3 velocity = conditions->air_velocity;
    const double ratio =
        ew_clamp(velocity.x / (report->jet_speed + 1), -0.4, 0.6) * flow->entrainment;
    flow->mixing = (1 - ratio) / (1 + ratio);

    const ew_vec3 lateral_velocity = {0, velocity.y, velocity.z};
    const double jet_flux =
        desc->gamma * report->exit_pressure * report->exit_mach * report->exit_mach;
    flow->crossflow = ew_vec3_scale(lateral_velocity,
                                    air->density * ew_length(lateral_velocity) / (jet_flux + 1));
}

static void solve_lengths(const ew_plume_desc *desc, const ambient_air *air, double flame_fraction,
                          ew_plume_flow *flow) {
    ew_plume_report *report = &flow->report;
    const double flight_factor = 1 + 0.625 * ew_min(air->mach, 1) * flow->entrainment;
    report->cell_length = ew_resolve_auto(desc->cell_length,
                                          report->jet_diameter *
                                              ew_jet_cell_length(report->jet_mach) * flight_factor);
    report->core_length =
        report->jet_diameter * ew_jet_core_length(report->jet_mach) / flow->mixing;
    const double disk = ew_jet_disk_distance(desc->gamma, report->exit_mach, flow->expansion) *
                        ew_mix(desc->disk_scale, 1, ew_smoothstep(0.9, 2, flow->expansion));
    report->disk_distance = ew_resolve_auto(desc->disk_distance, disk * desc->exit_diameter);

    /* The flame ends with the supersonic flow, unless the jet expands and cools before that. */
    const double mach = ew_min(report->jet_mach, report->exit_mach + 0.5);
    const double diameter = ew_min(report->jet_diameter / desc->exit_diameter, 1.3);
    const double confined_length = ew_jet_supersonic_length(mach) * diameter / sqrt(flow->mixing);
    const double length = confined_length * pow(FAN_LENGTH / confined_length, flow->rarefaction);
    report->length =
        ew_resolve_auto(desc->length, length * desc->exit_diameter * desc->length_scale *
                                          ew_mix(0.4, 1, flame_fraction));
}

ew_plume_flow ew_plume_flow_solve(const ew_plume_desc *desc, double exit_mach,
                                  const ew_plume_conditions *conditions) {
    const ambient_air air = {
        .pressure = conditions->pressure * desc->air_coupling,
        .density = conditions->density * desc->air_coupling,
        .mach = ew_max(conditions->air_velocity.x, 0) /
                ew_gas_sound_speed(AIR_GAMMA, AIR_MOLAR_MASS, conditions->temperature),
        .lacks_oxygen = conditions->lacks_oxygen,
    };
    const double chamber = get_chamber_pressure(desc, conditions->throttle, &air);
    const double pressure_ratio =
        chamber > 0 ? ew_min(chamber / ew_max(air.pressure, 1e-300), MAX_PRESSURE_RATIO) : 0;
    const double flame_fraction = get_flame_fraction(desc, conditions->throttle, &air);
    ew_plume_flow flow = {
        .report = {.throttle = conditions->throttle,
                   .chamber_pressure = chamber,
                   .exit_mach = exit_mach,
                   .air_pressure = conditions->pressure},
        .power = flame_fraction * ew_smoothstep(1, 1.3, pressure_ratio),
        /* Saturn V's plumes stayed bright to 25 km, and were grey by 40. */
        .entrainment = ew_smoothstep(log(0.001), log(0.15), log(air.density + 1e-30)),
    };
    flow.oxygen = air.lacks_oxygen ? 0 : flow.entrainment;
    const double expansion = pressure_ratio / ew_gas_pressure_ratio(desc->gamma, exit_mach);
    flow.rarefaction = ew_smoothstep(1.8, 5.5, log10(expansion + 1e-30));
    solve_expansion(desc, pressure_ratio, &flow);
    solve_external_flow(desc, conditions, &air, &flow);
    solve_lengths(desc, &air, flame_fraction, &flow);
    return flow;
}
