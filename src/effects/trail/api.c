/* The public calls of trail.h. */
#include "effects/trail/system.h"

#include <emberwake/trail.h>

ew_effect ew_trail_as_effect(ew_trail trail) {
    return (ew_effect){ew_get_effect_class_index(&ew_trail_class), trail.index, trail.generation};
}

ew_trail ew_effect_as_trail(ew_effect effect) {
    return ew_get_effect_class(effect.type) == &ew_trail_class
               ? (ew_trail){effect.index, effect.generation}
               : (ew_trail){};
}

ew_result ew_trail_create(ew_world *world, const ew_trail_desc *desc, ew_trail *trail) {
    return ew_create_typed_effect(world, &ew_trail_class, &(ew_effect_desc){.parameters = desc},
                                  trail);
}

ew_result ew_trail_destroy(ew_world *world, ew_trail trail) {
    return ew_effect_destroy(world, ew_trail_as_effect(trail));
}

ew_result ew_trail_get_desc(ew_world *world, ew_trail trail, ew_trail_desc *desc) {
    return ew_effect_get_parameters(world, ew_trail_as_effect(trail), desc);
}

ew_result ew_trail_set_desc(ew_world *world, ew_trail trail, const ew_trail_desc *desc) {
    return ew_effect_set_parameters(world, ew_trail_as_effect(trail), desc);
}

ew_result ew_trail_get_report(ew_world *world, ew_trail trail, ew_trail_report *report) {
    return ew_get_typed_report(world, ew_trail_as_effect(trail), report);
}
