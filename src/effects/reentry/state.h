/* One re-entry's state: its parts, and the temperature of its wall. */
#ifndef EW_EFFECTS_REENTRY_STATE_H
#define EW_EFFECTS_REENTRY_STATE_H

#include "effects/reentry/assembly.h"
#include "sim/environment.h"

#include <emberwake/trail.h>

typedef struct ew_reentry_state {
    ew_reentry_desc desc;
    ew_attachment attachment;
    uint32_t salt;
    ew_assembly assembly;
    uint32_t trail_index;   /* For the calls of ion_trail.h. */
    uint64_t scale_version; /* The environment's, when the trail was last sized. */

    /* These are as of the end of the last step. */
    bool has_stepped; /* Since it began, or since a seek. */
    double wall_temperature, airspeed;
    ew_vec3 flow; /* In the parts' axes. It persists at rest, so that the heated side cools. */
} ew_reentry_state;

/* The pose, flow direction and heating at one instant. */
typedef struct ew_reentry_conditions {
    ew_pose pose; /* Of the parts' axes. */
    ew_vec3 flow;
    ew_reentry_report report; /* With the wall in thermal equilibrium. */
} ew_reentry_conditions;

/* Returns true if `reentry` is enabled, has started and has parts. */
bool ew_reentry_state_is_active(const ew_reentry_state *reentry, ew_ticks time);

/* Returns all zeros if `reentry` is not active. */
ew_reentry_conditions ew_reentry_state_get_conditions(ew_reentry_state *reentry,
                                                      const ew_hull_pool *hulls,
                                                      const ew_environment *environment,
                                                      ew_ticks time);

/* Returns the wall's temperature `seconds` after the last step, under `conditions`. */
double ew_reentry_state_get_wall_temperature(const ew_reentry_state *reentry,
                                             const ew_reentry_conditions *conditions,
                                             double seconds);
void ew_reentry_state_step(ew_reentry_state *reentry, const ew_reentry_conditions *conditions,
                           double seconds);

/* Returns the seconds after which earlier heating has no effect on the wall. */
double ew_reentry_state_get_history_duration(const ew_reentry_state *reentry);

/* These return the desc of the ion trail, and its strength for a report's `glow`. */
ew_trail_desc ew_reentry_state_get_trail_desc(const ew_reentry_state *reentry);
double ew_reentry_state_get_trail_strength(const ew_reentry_state *reentry, double glow);

#endif
