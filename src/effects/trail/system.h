/* The trails of one world. */
#ifndef EW_EFFECTS_TRAIL_SYSTEM_H
#define EW_EFFECTS_TRAIL_SYSTEM_H

#include "effects/effect_system.h"

extern const ew_effect_class ew_trail_class;

#endif
