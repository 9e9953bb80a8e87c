/* Steady flow of a perfect gas (NACA Report 1135). Angles are in radians. */
#ifndef EW_MODELS_GAS_H
#define EW_MODELS_GAS_H

/* Returns the ratio of stagnation to static temperature. */
double ew_gas_temperature_ratio(double gamma, double mach);

/* The ratio of stagnation to static pressure, and the inverse function, which returns 0 for ratios
 * up to 1. */
double ew_gas_pressure_ratio(double gamma, double mach);
double ew_gas_mach_from_pressure_ratio(double gamma, double ratio);

/* The ratio of the area to that of the sonic throat, and the supersonic branch of the inverse
 * function. */
double ew_gas_area_ratio(double gamma, double mach);
double ew_gas_mach_from_area_ratio(double gamma, double ratio);

/* Returns the Prandtl-Meyer angle, which is 0 below Mach 1. `mach` may be infinite. */
double ew_gas_turning_angle(double gamma, double mach);

double ew_gas_sound_speed(double gamma, double molar_mass, double temperature);

#endif
