/* A blunt body in hypersonic flow, at its stagnation point. */
#ifndef EW_MODELS_HEATING_H
#define EW_MODELS_HEATING_H

/* Returns the convective heat flux to a cold wall, in W/m2 (Sutton and Graves, NASA TR R-376). */
double ew_heating_flux(double constant, double density, double speed, double nose_radius);

/* Returns the radiative equilibrium temperature for `flux`, in kelvin. */
double ew_heating_wall_temperature(double flux, double emissivity);

/* Returns the bow shock's distance from a sphere, in radii, for a perfect gas (Billig, 1967). It is
 * 0 below Mach 1. */
double ew_heating_ideal_standoff(double mach);

/* Returns that distance for a dissociating gas, which the shock compresses further. */
double ew_heating_standoff(double gamma, double mach, double speed);

/* Returns the modified Newtonian pressure coefficient at the stagnation point. Elsewhere it scales
 * with the squared cosine between the surface normal and the upstream direction. Precondition:
 * `mach` is at least 1. */
double ew_heating_peak_pressure(double gamma, double mach);

#endif
