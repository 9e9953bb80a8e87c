/* One nozzle's state. All of it is a closed form in time, so it is independent of the step size
 * and the frame rate. */
#ifndef EW_EFFECTS_PLUME_STATE_H
#define EW_EFFECTS_PLUME_STATE_H

#include "effects/plume/shape.h"
#include "render/haze/haze_source.h"
#include "sim/environment.h"

typedef struct ew_plume_state {
    ew_plume_desc desc;
    ew_inertial_frame origin; /* The host's at creation; used if it has no parent. */
    uint32_t seed;
    ew_timeline commands;

    /* The count of eddies that had passed at `phase_time`, when their rate last changed. */
    double phase;
    ew_ticks phase_time;

    /* These are derived from the desc and the parent's scale. */
    ew_vec3 scale;
    ew_vec3 axes[3]; /* Downstream, height and width, in the parent's axes. */
    double exit_mach;
    ew_flame_colors colors;

    /* These are cached until the desc or the conditions change. */
    bool is_solved;
    ew_plume_conditions conditions;
    ew_plume_flow flow;
    ew_plume_shape shape;

    /* The transform that was last published, and the serial of that frame. */
    ew_transform published_transform;
    uint64_t published_frame;
} ew_plume_state;

/* Preconditions: `desc` is valid, and `plume` is zeroed or is a destroyed plume, whose storage is
 * reused. */
ew_result ew_plume_state_init(ew_plume_state *plume, const ew_allocator *allocator,
                              const ew_plume_desc *desc, uint32_t seed, ew_ticks time,
                              ew_error *error);
void ew_plume_state_free(ew_plume_state *plume, const ew_allocator *allocator);

/* Sets every parameter except the throttle. */
void ew_plume_state_set_desc(ew_plume_state *plume, const ew_plume_desc *desc, ew_ticks time);

/* From `time` on, the command is `throttle` plus `rate` per second, clamped from 0 to 1. */
ew_result ew_plume_state_set_throttle(ew_plume_state *plume, const ew_allocator *allocator,
                                      ew_ticks time, double throttle, double rate,
                                      ew_ticks stepped_time, ew_error *error);

/* Sets the throttle to its last commanded value, without lag. */
void ew_plume_state_seek(ew_plume_state *plume, ew_ticks time);

/* Returns the seconds after which an earlier throttle command has no effect. */
double ew_plume_state_get_history_duration(const ew_plume_state *plume);

double ew_plume_state_get_throttle(const ew_plume_state *plume, ew_ticks time);
/* Returns the first time after `time` at which the throttle is not smooth, or INT64_MAX. */
ew_ticks ew_plume_state_get_next_change(const ew_plume_state *plume, ew_ticks time);
double ew_plume_state_get_phase(const ew_plume_state *plume, ew_ticks time);

/* Brings `axes` up to date with the parent's `scale`. */
void ew_plume_state_set_scale(ew_plume_state *plume, ew_vec3 scale);

/* Brings `flow` and `shape` up to date. */
void ew_plume_state_solve(ew_plume_state *plume, double throttle, const ew_pose *parent,
                          const ew_air *air);

/* The gas at the exit, in SI units. */
typedef struct ew_exhaust {
    double radius, slope; /* Of the cone on which its force has fallen to 1/e. */
    double speed, mass_flow, temperature;
} ew_exhaust;

/* Precondition: `plume` has been solved. */
ew_exhaust ew_plume_state_get_exhaust(const ew_plume_state *plume);

/* Returns the hot gas, which extends far past the flame, and exists even without one.
 * Precondition: `plume` has been solved. */
ew_haze_source ew_plume_state_get_haze(const ew_plume_state *plume, const ew_transform *transform,
                                       const ew_air *air, ew_ticks time);

#endif
