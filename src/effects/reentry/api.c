/* The public calls of reentry.h. */
#include "effects/reentry/system.h"

ew_effect ew_reentry_as_effect(ew_reentry reentry) {
    return (ew_effect){ew_get_effect_class_index(&ew_reentry_class), reentry.index,
                       reentry.generation};
}

ew_reentry ew_effect_as_reentry(ew_effect effect) {
    return ew_get_effect_class(effect.type) == &ew_reentry_class
               ? (ew_reentry){effect.index, effect.generation}
               : (ew_reentry){};
}

ew_result ew_reentry_create(ew_world *world, const ew_reentry_desc *desc, const ew_part *parts,
                            uint32_t part_count, ew_reentry *reentry) {
    return ew_create_typed_effect(
        world, &ew_reentry_class,
        &(ew_effect_desc){.parameters = desc, .parts = parts, .part_count = part_count}, reentry);
}

ew_result ew_reentry_destroy(ew_world *world, ew_reentry reentry) {
    return ew_effect_destroy(world, ew_reentry_as_effect(reentry));
}

ew_result ew_reentry_get_desc(ew_world *world, ew_reentry reentry, ew_reentry_desc *desc) {
    return ew_effect_get_parameters(world, ew_reentry_as_effect(reentry), desc);
}

ew_result ew_reentry_set_desc(ew_world *world, ew_reentry reentry, const ew_reentry_desc *desc) {
    return ew_effect_set_parameters(world, ew_reentry_as_effect(reentry), desc);
}

ew_result ew_reentry_get_report(ew_world *world, ew_reentry reentry, ew_reentry_report *report) {
    return ew_get_typed_report(world, ew_reentry_as_effect(reentry), report);
}

static ew_result set_parts(ew_world *world, ew_reentry reentry, const ew_part *parts,
                           uint32_t part_count) {
    ew_effect_system *system = nullptr;
    void *state = nullptr;
    EW_TRY(ew_find_effect(world, ew_reentry_as_effect(reentry), &system, &state));
    return ew_reentry_system_set_parts((ew_reentry_system *)system, state, parts, part_count);
}

ew_result ew_reentry_set_parts(ew_world *world, ew_reentry reentry, const ew_part *parts,
                               uint32_t part_count) {
    return EW_WORLD_CALL(world, set_parts(world, reentry, parts, part_count));
}

static ew_result create_hull(ew_reentry_system *system, const ew_mesh_desc *desc, ew_hull *hull) {
    const ew_effect_context *context = system->base.context;
    EW_REQUIRE(desc, context->error);
    EW_REQUIRE(hull, context->error);
    return ew_hull_pool_add(&system->hulls, context->gpu, desc, hull, context->error);
}

ew_result ew_hull_create(ew_world *world, const ew_mesh_desc *desc, ew_hull *hull) {
    return EW_WORLD_CALL(world,
                         create_hull(ew_world_get_system(world, &ew_reentry_class), desc, hull));
}

static ew_result destroy_hull(ew_reentry_system *system, ew_hull hull) {
    const ew_effect_context *context = system->base.context;
    return ew_hull_pool_remove(&system->hulls, &context->gpu->allocator, hull, context->error);
}

ew_result ew_hull_destroy(ew_world *world, ew_hull hull) {
    return EW_WORLD_CALL(world, destroy_hull(ew_world_get_system(world, &ew_reentry_class), hull));
}
