#include "effects/effect_system.h"

ew_result ew_effect_systems_init(ew_effect_context *context, ew_error *error) {
    const ew_allocator *allocator = &context->gpu->allocator;
    for (const ew_effect_class *type = nullptr;
         (type = ew_get_effect_class(context->system_count));) {
        const size_t scratch_offset = ew_round_up(type->system_size, alignof(max_align_t));
        ew_effect_system *system =
            ew_allocate(allocator, scratch_offset + type->type.parameters_size);
        if (!system) {
            return ew_out_of_memory(error);
        }
        *system = (ew_effect_system){type, context, nullptr, (char *)system + scratch_offset};
        type->init(system);
        system->instances->base_generation = context->environment->bodies.base_generation;
        context->systems[context->system_count++] = system;
    }
    return EW_OK;
}

void ew_effect_systems_free(ew_effect_context *context) {
    for (uint32_t i = 0; i < context->system_count; i++) {
        context->systems[i]->type->free(context->systems[i]);
        ew_free(&context->gpu->allocator, context->systems[i]);
    }
}

uint32_t ew_get_effect_class_index(const ew_effect_class *type) {
    uint32_t index = 0;
    while (ew_get_effect_class(index) != type) {
        index++;
    }
    return index;
}

void ew_destroy_attached_effects(const ew_effect_context *context, ew_body body) {
    for (uint32_t i = 0; i < context->system_count; i++) {
        ew_effect_system *system = context->systems[i];
        for (uint32_t index = 0; index < system->instances->slots.count; index++) {
            const char *parameters =
                ew_handle_pool_is_used(system->instances, index)
                    ? system->type->get_parameters(ew_handle_pool_get(system->instances, index))
                    : nullptr;
            if (parameters &&
                ew_body_equal(*(const ew_body *)(parameters + system->type->type.parent_offset),
                              body)) {
                system->type->destroy(system, index);
            }
        }
    }
}

ew_result ew_build_collision_scene(const ew_effect_context *context, ew_ticks from, ew_ticks to,
                                   bool is_fixed_step) {
    ew_physics *physics = context->physics;
    ew_collision_scene *scene = &physics->scene;
    EW_TRY(ew_collision_scene_begin(scene, &physics->colliders, from, to, is_fixed_step,
                                    context->error));
    scene->uniforms.substep_count = physics->coupling.substeps;
    scene->uniforms.min_hit_speed = (float)physics->coupling.least_hit_speed;
    EW_TRY(ew_collision_scene_add_inputs(scene, &physics->inputs, context->error));
    for (uint32_t i = 0; i < context->system_count; i++) {
        ew_effect_system *system = context->systems[i];
        if (system->type->add_force_fields) {
            EW_TRY(system->type->add_force_fields(system, scene));
        }
    }
    return ew_collision_scene_upload(scene, &physics->colliders, context->error);
}
