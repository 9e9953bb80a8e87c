#include "models/heating.h"

#include "core/math.h"

static constexpr double STEFAN_BOLTZMANN = 5.670374e-8;
/* The density ratio across a normal shock at orbital speed. Measured values are from 12 to 18. */
static constexpr double REAL_GAS_DENSITY_RATIO = 16;

double ew_heating_flux(double constant, double density, double speed, double nose_radius) {
    return constant * sqrt(density / nose_radius) * speed * speed * speed;
}

double ew_heating_wall_temperature(double flux, double emissivity) {
    return sqrt(sqrt(flux / (emissivity * STEFAN_BOLTZMANN)));
}

double ew_heating_ideal_standoff(double mach) {
    return mach < 1 ? 0 : 0.143 * exp(3.24 / (mach * mach));
}

/* The standoff is inversely proportional to the density ratio across the shock. */
double ew_heating_standoff(double gamma, double mach, double speed) {
    const double ideal_density_ratio = (gamma + 1) * mach * mach / ((gamma - 1) * mach * mach + 2);
    const double real_density_ratio =
        ew_mix(ideal_density_ratio, ew_max(ideal_density_ratio, REAL_GAS_DENSITY_RATIO),
               ew_smoothstep(1500, 7500, speed));
    return mach < 1 ? 0
                    : ew_heating_ideal_standoff(mach) * ideal_density_ratio / real_density_ratio;
}

/* This uses Rayleigh's pitot formula. */
double ew_heating_peak_pressure(double gamma, double mach) {
    const double mach_squared = mach * mach;
    const double shock_pressure_ratio = (2 * gamma * mach_squared - gamma + 1) / (gamma + 1);
    const double pitot =
        pow((gamma + 1) * mach_squared / (2 * shock_pressure_ratio), gamma / (gamma - 1)) *
        shock_pressure_ratio;
    return 2 * (pitot - 1) / (gamma * mach_squared);
}
