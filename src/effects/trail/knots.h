/* Evaluates a trail's points at its current time, as the knots of a Hermite curve. */
#ifndef EW_EFFECTS_TRAIL_KNOTS_H
#define EW_EFFECTS_TRAIL_KNOTS_H

#include "effects/trail/state.h"

/* Returns the motion of the point at `index`, without its ejection. */
ew_trail_motion ew_trail_get_motion(const ew_trail_state *trail, const ew_environment *environment,
                                    size_t index);

/* The extremes of a trail's knots. */
typedef struct ew_knot_bounds {
    ew_vec3f center;
    float max_offset_squared, max_speed_squared, max_ejection_squared;
    /* Of every `strength_and_density`: the least, which has the lowest density, and their OR. */
    uint32_t min_packed, any_packed;
} ew_knot_bounds;

/* Writes a knot for each point to `knots`, with positions relative to `origin`, which should be
 * near the head. */
ew_knot_bounds ew_trail_write_knots(const ew_trail_state *trail, const ew_environment *environment,
                                    ew_vec3 origin, ew_trail_knot *knots);

ew_trail_report ew_trail_measure(const ew_trail_state *trail, const ew_environment *environment);

#endif
