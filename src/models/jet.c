#include "models/jet.h"

#include "core/math.h"
#include "models/gas.h"

double ew_jet_diameter(double gamma, double jet_mach, double area_ratio) {
    return sqrt(ew_gas_area_ratio(gamma, ew_max(jet_mach, 1)) / area_ratio);
}

double ew_jet_cell_length(double jet_mach) {
    /* Prandtl's own 1.306 overestimates every measured jet; 1.12 is within 9% of six of them. */
    return 1.12 * sqrt(ew_max(jet_mach * jet_mach - 1, 0));
}

double ew_jet_disk_distance(double gamma, double exit_mach, double exit_over_air_pressure) {
    return 0.69 * exit_mach * sqrt(gamma * exit_over_air_pressure);
}

double ew_jet_core_length(double jet_mach) {
    const double lau = 4.2 + 1.1 * jet_mach * jet_mach;
    const double varnier = 1.75 * (1 + 0.38 * jet_mach) * (1 + 0.38 * jet_mach);
    return ew_mix(lau, varnier, ew_smoothstep(2, 3, jet_mach));
}

double ew_jet_supersonic_length(double jet_mach) {
    return 5 * pow(jet_mach, 1.8) + 0.8;
}

double ew_jet_separation_pressure(double exit_mach) {
    return pow(1.88 * exit_mach - 1, -0.64);
}

double ew_jet_fan_angle(double gamma, double max_angle, double density_fraction) {
    return acos(pow(density_fraction, (gamma - 1) / 2)) * 2 / EW_PI * max_angle;
}
