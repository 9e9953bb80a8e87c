/* Converts heating to radiance. Color is physical, and brightness is relative to the scene. */
#ifndef EW_EFFECTS_REENTRY_APPEARANCE_H
#define EW_EFFECTS_REENTRY_APPEARANCE_H

#include "effects/reentry/layout.h"
#include "effects/reentry/state.h"

/* The first returns true if the gas emits, and the second if the gas or the wall does. */
bool ew_reentry_has_gas_emission(const ew_reentry_desc *desc, const ew_reentry_report *report);
bool ew_reentry_is_visible(const ew_reentry_desc *desc, const ew_reentry_report *report);

/* Returns the count of live embers. Its fractional part dims the last one. */
double ew_reentry_count_embers(const ew_reentry_desc *desc, const ew_reentry_report *report);

/* Sets the members that do not depend on the view. */
ew_reentry_instance ew_reentry_compute_appearance(const ew_reentry_state *reentry,
                                                  const ew_reentry_conditions *conditions,
                                                  const ew_outline *outline, ew_ticks time);

#endif
