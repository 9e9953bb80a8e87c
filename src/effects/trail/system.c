#include "effects/trail/system.h"

#include "core/fields.h"
#include "effects/trail/knots.h"
#include "effects/trail/renderer.h"

typedef struct trail_system {
    ew_effect_system base;
    ew_handle_pool trails;         /* Of ew_trail_state. */
    uint32_t reserved_point_count; /* The sum of theirs. */
    size_t extra_point_count;      /* The points that they store beyond those that they reserve. */
    ew_air_field air_field;        /* As of the last advance. */
} trail_system;

static ew_result apply_preset(void *parameters, const char *preset, ew_error *error) {
    *(ew_trail_desc *)parameters = ew_trail_desc_default();
    return preset ? ew_trail_desc_preset(parameters, preset, error) : EW_OK;
}

static void init_system(ew_effect_system *base) {
    base->instances = &((trail_system *)base)->trails;
    *base->instances = (ew_handle_pool){"trail", sizeof(ew_trail_state), EW_MAX_TRAILS};
}

static void free_system(ew_effect_system *base) {
    const ew_allocator *allocator = &base->context->gpu->allocator;
    for (size_t i = 0; i < base->instances->slots.count; i++) {
        ew_free(allocator,
                ((ew_trail_state *)ew_handle_pool_get(base->instances, i))->points.items);
    }
    ew_handle_pool_free(base->instances, allocator);
}

static void set_reserved_point_count(trail_system *system, ew_trail_state *trail, uint32_t count) {
    system->reserved_point_count += count - trail->reserved_point_count;
    trail->reserved_point_count = count;
}

/* `instance` may be a new trail, whose desc is all zeros. */
static ew_result set_parameters(ew_effect_system *base, void *instance, const void *parameters) {
    trail_system *system = (trail_system *)base;
    const ew_effect_context *context = base->context;
    ew_trail_state *trail = instance;
    const ew_trail_desc *desc = parameters;
    const uint32_t other_point_count = system->reserved_point_count - trail->reserved_point_count;
    const ew_asset old_texture = trail->desc.texture;
    if (other_point_count + desc->points > EW_MAX_TRAIL_POINTS) {
        return EW_FAIL(context->error, EW_ERROR_LIMIT,
                       "points is %u; with the %u of other trails it exceeds the limit of %d",
                       desc->points, other_point_count, EW_MAX_TRAIL_POINTS);
    }
    ew_asset_state texture = {};
    if (desc->texture.generation != 0) {
        EW_TRY(ew_assets_find(context->assets, desc->texture, old_texture, false, "texture",
                              &texture, context->error));
    }
    EW_TRY(desc->billows > 0 ? ew_assets_require_puffs(context->assets, context->error) : EW_OK);
    EW_TRY(ew_assets_upload(context->assets, context->error));
    const ew_vec4f atlas_cell = {(float)texture.image.x, (float)texture.image.y,
                                 (float)texture.image.width, (float)texture.image.height};
    EW_TRY(
        ew_trail_state_set_desc(trail, &context->gpu->allocator, desc, atlas_cell, context->error));
    ew_assets_retain(context->assets, desc->texture);
    ew_assets_release(context->assets, old_texture);
    set_reserved_point_count(system, trail, desc->points);
    return EW_OK;
}

static ew_result create_trail(ew_effect_system *base, const ew_effect_desc *desc, uint32_t salt,
                              ew_handle *handle) {
    const ew_effect_context *context = base->context;
    EW_TRY(ew_handle_pool_add(base->instances, &context->gpu->allocator, &handle->index,
                              &handle->generation, context->error));
    ew_trail_state *trail = ew_handle_pool_get(base->instances, handle->index);
    *trail = (ew_trail_state){
        .attachment.origin = context->environment->origin, .points = trail->points, .salt = salt};
    ew_trail_state_reset(trail, context->clock->time);
    const ew_result result = set_parameters(base, trail, desc->parameters);
    if (result != EW_OK) {
        ew_handle_pool_remove(base->instances, handle->index);
    }
    return result;
}

/* Releases the reserved points that a destroyed trail no longer uses, and its slot once nothing of
 * it is visible. */
static void trim_orphan(trail_system *system, uint32_t index) {
    ew_trail_state *trail = ew_handle_pool_get(&system->trails, index);
    const size_t count = ew_trail_state_count_points(trail);
    if (count < 2 || ew_trail_state_has_expired(trail)) {
        set_reserved_point_count(system, trail, 0);
        ew_assets_release(system->base.context->assets, trail->desc.texture);
        ew_handle_pool_remove(&system->trails, index);
    } else if (count < trail->reserved_point_count) {
        set_reserved_point_count(system, trail, (uint32_t)count);
    }
}

/* The handle becomes stale, but the trail keeps its slot until its last point expires. */
static void destroy_trail(ew_effect_system *base, uint32_t index) {
    ew_trail_state_orphan(ew_handle_pool_get(base->instances, index),
                          &base->context->gpu->allocator);
    ew_handle_pool_invalidate(base->instances, index);
    trim_orphan((trail_system *)base, index);
}

static const void *get_parameters(const void *instance) {
    const ew_trail_state *trail = instance;
    return trail->is_orphaned || trail->is_driven ? nullptr : &trail->desc;
}

static void get_report(ew_effect_system *base, void *instance, void *report) {
    *(ew_trail_report *)report = ew_trail_measure(instance, base->context->environment);
}

static size_t count_extra_points(const ew_trail_state *trail) {
    const size_t count = ew_trail_state_count_points(trail);
    return count > trail->reserved_point_count ? count - trail->reserved_point_count : 0;
}

static ew_result advance_trail(ew_effect_system *base, ew_trail_state *trail, ew_ticks time) {
    trail_system *system = (trail_system *)base;
    const ew_effect_context *context = base->context;
    const size_t previous_count = count_extra_points(trail);
    if (trail->advection.version != context->environment->air_field.version) {
        ew_trail_state_update_winds(trail, context->environment, &system->air_field);
    }
    trail->can_subdivide = system->extra_point_count < EW_MAX_TRAIL_POINTS;
    const ew_result result = ew_trail_state_advance(trail, &context->gpu->allocator,
                                                    context->environment, time, context->error);
    const size_t count = count_extra_points(trail);
    system->extra_point_count += count > previous_count ? count - previous_count : 0;
    return result;
}

static ew_result end_advance(ew_effect_system *base, const ew_advance *) {
    trail_system *system = (trail_system *)base;
    ew_result result = EW_OK;
    size_t extra_point_count = 0;
    for (uint32_t i = 0; i < base->instances->slots.count; i++) {
        ew_trail_state *trail = ew_handle_pool_get(base->instances, i);
        if (!ew_handle_pool_is_used(base->instances, i)) {
            continue;
        }
        if (!trail->is_driven) {
            result =
                ew_keep_failure(result, advance_trail(base, trail, base->context->clock->time));
        }
        extra_point_count += count_extra_points(trail);
        if (trail->is_orphaned) {
            trim_orphan(system, i);
        }
    }
    system->extra_point_count = extra_point_count;
    if (system->air_field.version != base->context->environment->air_field.version) {
        system->air_field = base->context->environment->air_field;
    }
    return result;
}

static void seek_trails(ew_effect_system *base) {
    for (size_t i = 0; i < base->instances->slots.count; i++) {
        ew_trail_state_reset(ew_handle_pool_get(base->instances, i), base->context->clock->time);
    }
}

static ew_ticks get_history_duration(const ew_effect_system *base) {
    ew_ticks max_duration = 0;
    for (size_t i = 0; i < base->instances->slots.count; i++) {
        const ew_trail_state *trail = ew_handle_pool_get(base->instances, i);
        const ew_ticks duration = ew_handle_pool_is_used(base->instances, i) && !trail->is_orphaned
                                      ? ew_trail_state_get_history_duration(trail)
                                      : 0;
        max_duration = duration > max_duration ? duration : max_duration;
    }
    return max_duration;
}

static ew_result write_snapshot(ew_effect_system *base, void *snapshot,
                                ew_publication *publication) {
    const ew_effect_context *context = base->context;
    ew_trail_snapshot_begin(snapshot);
    for (size_t i = 0; i < base->instances->slots.count; i++) {
        if (ew_handle_pool_is_used(base->instances, i)) {
            EW_TRY(ew_trail_snapshot_add(snapshot, &context->gpu->allocator,
                                         ew_handle_pool_get(base->instances, i),
                                         context->environment, context->error));
        }
    }
    publication->uploaded_bytes += ew_trail_snapshot_upload(snapshot, context->gpu);
    return EW_OK;
}

static void free_snapshot(void *snapshot, const ew_allocator *allocator) {
    ew_trail_snapshot_free(snapshot, allocator);
}

static const ew_field report_fields[] = {
    {EW_NUMBER(ew_trail_report, length), "m"},
    {EW_INTEGER(ew_trail_report, points), ""},
    {EW_INTEGER(ew_trail_report, strands), ""},
};

const ew_effect_class ew_trail_class = {
    .type = {.name = "trail",
             .flags = EW_EFFECT_EMITS | EW_EFFECT_STEPS,
             .parameters_size = sizeof(ew_trail_desc),
             .parent_offset = offsetof(ew_trail_desc, parent),
             .get_fields = ew_trail_fields,
             .get_preset_names = ew_trail_preset_names,
             .asset = &(const ew_asset_field){"texture", offsetof(ew_trail_desc, texture), false,
                                              "A PNG file, stretched from head to tail."},
             .report_fields = EW_FIELD_TABLE("report", report_fields)},
    .renderer = &ew_trail_renderer,
    .system_size = sizeof(trail_system),
    .snapshot_size = sizeof(ew_trail_snapshot),
    .apply_preset = apply_preset,
    .init = init_system,
    .free = free_system,
    .create = create_trail,
    .destroy = destroy_trail,
    .get_parameters = get_parameters,
    .set_parameters = set_parameters,
    .get_report = get_report,
    .write_snapshot = write_snapshot,
    .free_snapshot = free_snapshot,
    .end_advance = end_advance,
    .seek = seek_trails,
    .get_history_duration = get_history_duration,
};

/* The calls of effects/common/ion_trail.h. */

static ew_effect_system *get_system(const ew_effect_context *context) {
    return context->systems[ew_get_effect_class_index(&ew_trail_class)];
}

static ew_trail_state *get_trail(const ew_effect_context *context, uint32_t index) {
    return ew_handle_pool_get(get_system(context)->instances, index);
}

ew_result ew_ion_trail_create(const ew_effect_context *context, const ew_trail_desc *desc,
                              uint32_t salt, uint32_t *index) {
    ew_handle handle;
    EW_TRY(ew_fields_check(ew_trail_fields(), desc, context->error));
    EW_TRY(create_trail(get_system(context), &(ew_effect_desc){.parameters = desc}, salt, &handle));
    ew_trail_state *trail = get_trail(context, handle.index);
    trail->is_paused = trail->is_driven = true;
    *index = handle.index;
    return EW_OK;
}

void ew_ion_trail_destroy(const ew_effect_context *context, uint32_t index) {
    destroy_trail(get_system(context), index);
}

ew_result ew_ion_trail_update(const ew_effect_context *context, uint32_t index, ew_body parent,
                              const ew_trail_desc *desc, ew_ion_trail_params params) {
    ew_trail_state *trail = get_trail(context, index);
    ew_trail_desc updated = desc ? *desc : trail->desc;
    trail->ion_params = desc ? params : trail->ion_params;
    updated.parent = parent;
    updated.strength = trail->strength;
    return ew_trail_state_set_desc(trail, &context->gpu->allocator, &updated, (ew_vec4f){},
                                   context->error);
}

ew_result ew_ion_trail_emit(const ew_effect_context *context, uint32_t index, ew_ticks time,
                            double strength) {
    ew_trail_state *trail = get_trail(context, index);
    if (time <= trail->emitted_time) {
        return EW_OK;
    }
    trail->strength = (float)strength;
    trail->is_paused = trail->strength == 0;
    return advance_trail(get_system(context), trail, time);
}

ew_result ew_ion_trail_end_advance(const ew_effect_context *context, uint32_t index) {
    return advance_trail(get_system(context), get_trail(context, index), context->clock->time);
}
