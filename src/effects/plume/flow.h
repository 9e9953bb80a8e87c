/* Solves a plume's gas dynamics from its parameters and the air. It has nothing about rendering. */
#ifndef EW_EFFECTS_PLUME_FLOW_H
#define EW_EFFECTS_PLUME_FLOW_H

#include <emberwake/plume.h>

/* The inputs that are not in the desc. */
typedef struct ew_plume_conditions {
    double throttle;
    double temperature, pressure, density; /* Of the air. */
    ew_vec3 air_velocity; /* Relative to the nozzle, in its axes: x is downstream. */
    bool lacks_oxygen;
} ew_plume_conditions;

typedef struct ew_plume_flow {
    ew_plume_report report;
    double power;             /* From 0 to 1: the fraction of full emission. */
    double expansion;         /* The exit pressure over the air's. */
    double separation_radius; /* Where the jet leaves the nozzle's wall, in exit radii. */
    double edge_angle;        /* The initial outward angle of the jet's boundary, in radians. */
    double fan_limit;         /* That angle in vacuum. */
    double rarefaction;       /* 0 for a jet confined by air, 1 for a free fan. */
    double entrainment;       /* From 0 to 1: the air available for mixing. */
    double oxygen;            /* From 0 to 1: the air available for burning. */
    double shock_strength;
    double mixing;     /* The spreading rate, over that of a static jet. */
    ew_vec3 crossflow; /* In y and z: the air's lateral momentum flux over the jet's. */
} ew_plume_flow;

/* `exit_mach` follows from `desc`, but the caller caches it because it needs root finding. Every
 * result is continuous in `conditions`. */
ew_plume_flow ew_plume_flow_solve(const ew_plume_desc *desc, double exit_mach,
                                  const ew_plume_conditions *conditions);

#endif
