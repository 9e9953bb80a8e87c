/* The table of effect types. Their order is that of `emberwake list presets`. */
#include "effects/effect_type.h"

#define EFFECT_CLASSES(X) \
    X(ew_plume_class) X(ew_particle_class) X(ew_trail_class) X(ew_reentry_class)

#define DECLARE(name) extern const ew_effect_class name;
EFFECT_CLASSES(DECLARE)

const ew_effect_class *ew_get_effect_class(uint32_t index) {
#define ADDRESS(name) &(name),
    static const ew_effect_class *const classes[] = {EFFECT_CLASSES(ADDRESS)};
    static_assert(EW_COUNT(classes) <= EW_MAX_EFFECT_TYPES, "raise EW_MAX_EFFECT_TYPES");
    return index < EW_COUNT(classes) ? classes[index] : nullptr;
}
