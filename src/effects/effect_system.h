/* What is common to the systems of all effect types, and what their public calls are built from. */
#ifndef EW_EFFECTS_EFFECT_SYSTEM_H
#define EW_EFFECTS_EFFECT_SYSTEM_H

#include "effects/effect_type.h"

/* Creates a system for each type. Free them even if this fails. */
ew_result ew_effect_systems_init(ew_effect_context *context, ew_error *error);
void ew_effect_systems_free(ew_effect_context *context);

/* Precondition: `type` is in the registry. */
uint32_t ew_get_effect_class_index(const ew_effect_class *type);

/* Destroys every effect whose parent is `body`. */
void ew_destroy_attached_effects(const ew_effect_context *context, ew_body body);

/* Builds and uploads `context->physics->scene` for the interval, with every type's force fields.
 * Unless `is_fixed_step`, it is for display only, and the colliders do not move on. */
ew_result ew_build_collision_scene(const ew_effect_context *context, ew_ticks from, ew_ticks to,
                                   bool is_fixed_step);

/* Returns EW_ERROR_STALE unless `effect` is live. */
ew_result ew_find_effect(ew_world *world, ew_effect effect, ew_effect_system **system,
                         void **instance);

/* Each is a whole public call, for a type's own calls to forward to. `handle` and `report` point to
 * the type's own structs. */
ew_result ew_create_typed_effect(ew_world *world, const ew_effect_class *type,
                                 const ew_effect_desc *desc, void *handle);
ew_result ew_get_typed_report(ew_world *world, ew_effect effect, void *report);

/* src/world implements the rest, so that effect types need not know the world's struct. */

/* Precondition: `world` is not nullptr. */
ew_effect_context *ew_world_get_effects(const ew_world *world);

/* Returns the GPU memory of the world and of its renderer, in bytes. */
uint64_t ew_world_count_gpu_bytes(const ew_world *world);

/* Ends a call of the simulation thread: logs a failure, and keeps it for ew_world_error. */
ew_result ew_world_end_call(ew_world *world, ew_result result);

/* The same for a frame call, whose message is in `error`. */
ew_result ew_world_end_frame_call(ew_world *world, ew_result result, const ew_error *error);

/* What a type's own frame calls may use, on the render thread. */
typedef struct ew_snapshot_access {
    void *snapshot;
    const ew_frame_constants *constants;
    const ew_gpu *gpu;
    ew_pipeline_cache *pipelines;
} ew_snapshot_access;

ew_result ew_world_find_snapshot(ew_world *world, ew_frame frame, const ew_effect_class *type,
                                 ew_snapshot_access *access, ew_error *error);

/* The body of a public call. It evaluates `call` only if `world` is not nullptr. */
#define EW_WORLD_CALL(world, call) ((world) ? ew_world_end_call(world, call) : EW_ERROR_INVALID)
#define EW_FRAME_CALL(world, call, error) \
    ((world) ? ew_world_end_frame_call(world, call, error) : EW_ERROR_INVALID)

/* Precondition: `world` is not nullptr. */
static inline void *ew_world_get_system(const ew_world *world, const ew_effect_class *type) {
    return ew_world_get_effects(world)->systems[ew_get_effect_class_index(type)];
}

#endif
