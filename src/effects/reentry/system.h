/* The re-entries of one world, and their hulls. */
#ifndef EW_EFFECTS_REENTRY_SYSTEM_H
#define EW_EFFECTS_REENTRY_SYSTEM_H

#include "effects/effect_system.h"
#include "effects/reentry/state.h"

typedef struct ew_reentry_system {
    ew_effect_system base;
    ew_handle_pool reentries; /* Of ew_reentry_state. */
    ew_hull_pool hulls;
} ew_reentry_system;

extern const ew_effect_class ew_reentry_class;

ew_result ew_reentry_system_set_parts(ew_reentry_system *system, ew_reentry_state *reentry,
                                      const ew_part *parts, uint32_t part_count);

#endif
