/* The plumes of one world. Its instances are ew_plume_state. */
#ifndef EW_EFFECTS_PLUME_SYSTEM_H
#define EW_EFFECTS_PLUME_SYSTEM_H

#include "effects/effect_system.h"

extern const ew_effect_class ew_plume_class;

#endif
