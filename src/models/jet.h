/* The structure of a round supersonic jet, from published correlations. docs/plume.md gives their
 * ranges. Lengths are in diameters: of the expanded jet, unless a comment says otherwise. */
#ifndef EW_MODELS_JET_H
#define EW_MODELS_JET_H

/* Returns the jet's diameter when fully expanded to ambient pressure, in exit diameters (Tam and
 * Tanna). A subsonic jet has the throat's diameter. */
double ew_jet_diameter(double gamma, double jet_mach, double area_ratio);

/* Returns the length of the first shock cell, by Prandtl's law with a coefficient fitted to
 * measured jets. */
double ew_jet_cell_length(double jet_mach);

/* Each shock cell is shorter than the previous one by this fraction of the first (Harper-Bourne and
 * Fisher). */
#define EW_JET_CELL_SHRINK 0.06

/* Returns the distance to the first Mach disk, in exit diameters (Lewis and Carlson). */
double ew_jet_disk_distance(double gamma, double exit_mach, double exit_over_air_pressure);

/* Returns the length of the potential core, by Lau's law up to Mach 2, and Varnier's for rockets
 * from Mach 3. */
double ew_jet_core_length(double jet_mach);

/* Returns the length over which the jet is supersonic (Varnier). */
double ew_jet_supersonic_length(double jet_mach);

/* Returns the ratio of wall to ambient pressure at which the flow separates from the nozzle
 * (Schmucker). */
double ew_jet_separation_pressure(double exit_mach);

/* Returns the angle at which a vacuum plume that ends at `max_angle` has `density_fraction` of its
 * axial density (Simons). Angles are in radians. */
double ew_jet_fan_angle(double gamma, double max_angle, double density_fraction);

#endif
