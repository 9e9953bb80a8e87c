/* The public calls of plume.h. */
#include "core/fields.h"
#include "effects/plume/state.h"
#include "effects/plume/system.h"

ew_effect ew_plume_as_effect(ew_plume plume) {
    return (ew_effect){ew_get_effect_class_index(&ew_plume_class), plume.index, plume.generation};
}

ew_plume ew_effect_as_plume(ew_effect effect) {
    return ew_get_effect_class(effect.type) == &ew_plume_class
               ? (ew_plume){effect.index, effect.generation}
               : (ew_plume){};
}

ew_result ew_plume_create(ew_world *world, const ew_plume_desc *desc, ew_plume *plume) {
    return ew_create_typed_effect(world, &ew_plume_class, &(ew_effect_desc){.parameters = desc},
                                  plume);
}

ew_result ew_plume_destroy(ew_world *world, ew_plume plume) {
    return ew_effect_destroy(world, ew_plume_as_effect(plume));
}

ew_result ew_plume_get_desc(ew_world *world, ew_plume plume, ew_plume_desc *desc) {
    return ew_effect_get_parameters(world, ew_plume_as_effect(plume), desc);
}

ew_result ew_plume_set_desc(ew_world *world, ew_plume plume, const ew_plume_desc *desc) {
    return ew_effect_set_parameters(world, ew_plume_as_effect(plume), desc);
}

ew_result ew_plume_get_report(ew_world *world, ew_plume plume, ew_plume_report *report) {
    return ew_get_typed_report(world, ew_plume_as_effect(plume), report);
}

static ew_result set_throttle(ew_world *world, ew_plume plume, ew_ticks time, double throttle,
                              double rate) {
    static const ew_field rate_field = {
        .name = "rate", .unit = "1/s", .min = -EW_MAX_THROTTLE_RATE, .max = EW_MAX_THROTTLE_RATE};
    static const ew_field field = {.name = "throttle", .unit = "", .min = 0, .max = 1};
    ew_effect_system *system = nullptr;
    void *state = nullptr;
    EW_TRY(ew_find_effect(world, ew_plume_as_effect(plume), &system, &state));
    const ew_effect_context *context = system->context;
    EW_TRY(ew_field_check(&field, &throttle, context->error));
    EW_TRY(ew_field_check(&rate_field, &rate, context->error));
    EW_TRY(ew_time_check(time, context->error));
    return ew_plume_state_set_throttle(state, &context->gpu->allocator, time, throttle, rate,
                                       ew_clock_get_stepped_time(context->clock), context->error);
}

ew_result ew_plume_throttle(ew_world *world, ew_plume plume, ew_ticks time, double throttle) {
    return EW_WORLD_CALL(world, set_throttle(world, plume, time, throttle, 0));
}

ew_result ew_plume_ramp_throttle(ew_world *world, ew_plume plume, ew_ticks time, double throttle,
                                 double rate) {
    return EW_WORLD_CALL(world, set_throttle(world, plume, time, throttle, rate));
}
