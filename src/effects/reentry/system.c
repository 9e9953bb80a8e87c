#include "effects/reentry/system.h"

#include "core/fields.h"
#include "effects/common/ion_trail.h"
#include "effects/reentry/renderer.h"

static ew_result apply_preset(void *parameters, const char *preset, ew_error *error) {
    *(ew_reentry_desc *)parameters = ew_reentry_desc_default();
    return preset ? ew_reentry_desc_preset(parameters, preset, error) : EW_OK;
}

static void init_system(ew_effect_system *base) {
    ew_reentry_system *system = (ew_reentry_system *)base;
    system->reentries = (ew_handle_pool){"re-entry", sizeof(ew_reentry_state), EW_MAX_REENTRIES};
    system->hulls.table = (ew_handle_pool){"hull", sizeof(ew_hull_state), EW_MAX_HULLS,
                                           base->context->environment->bodies.base_generation};
    base->instances = &system->reentries;
}

static void free_system(ew_effect_system *base) {
    const ew_allocator *allocator = &base->context->gpu->allocator;
    for (size_t i = 0; i < base->instances->slots.count; i++) {
        const ew_reentry_state *reentry = ew_handle_pool_get(base->instances, i);
        ew_free(allocator, reentry->assembly.parts.items);
    }
    ew_handle_pool_free(base->instances, allocator);
    ew_hull_pool_free(&((ew_reentry_system *)base)->hulls, allocator);
}

static ew_result set_assembly(ew_reentry_system *system, ew_reentry_state *reentry,
                              const ew_part *parts, uint32_t part_count) {
    const ew_effect_context *context = system->base.context;
    return ew_assembly_set(&reentry->assembly, &system->hulls, &context->gpu->allocator, parts,
                           part_count, context->error);
}

/* With no parts left, the trail keeps its appearance. */
static ew_result update_trail(const ew_effect_context *context, const ew_reentry_state *reentry) {
    const ew_trail_desc desc = ew_reentry_state_get_trail_desc(reentry);
    return ew_ion_trail_update(
        context, reentry->trail_index, reentry->desc.parent,
        reentry->assembly.parts.count > 0 ? &desc : nullptr,
        (ew_ion_trail_params){reentry->assembly.radius, reentry->desc.distant_gain});
}

ew_result ew_reentry_system_set_parts(ew_reentry_system *system, ew_reentry_state *reentry,
                                      const ew_part *parts, uint32_t part_count) {
    EW_TRY(set_assembly(system, reentry, parts, part_count));
    return update_trail(system->base.context, reentry);
}

static void remove_reentry(ew_reentry_system *system, uint32_t index) {
    set_assembly(system, ew_handle_pool_get(&system->reentries, index), nullptr, 0);
    ew_handle_pool_remove(&system->reentries, index);
}

static ew_result create_trail(const ew_effect_context *context, ew_reentry_state *reentry) {
    const ew_trail_desc desc = ew_reentry_state_get_trail_desc(reentry);
    EW_TRY(ew_ion_trail_create(context, &desc, reentry->salt, &reentry->trail_index));
    const ew_result result = update_trail(context, reentry);
    if (result != EW_OK) {
        ew_ion_trail_destroy(context, reentry->trail_index);
    }
    return result;
}

static ew_result create_reentry(ew_effect_system *base, const ew_effect_desc *desc, uint32_t salt,
                                ew_handle *handle) {
    ew_reentry_system *system = (ew_reentry_system *)base;
    const ew_effect_context *context = base->context;
    const ew_reentry_desc *parameters = desc->parameters;
    EW_TRY(ew_handle_pool_add(base->instances, &context->gpu->allocator, &handle->index,
                              &handle->generation, context->error));
    ew_reentry_state *reentry = ew_handle_pool_get(base->instances, handle->index);
    *reentry = (ew_reentry_state){
        *parameters, {parameters->parent, context->environment->origin}, salt, reentry->assembly};
    ew_result result = set_assembly(system, reentry, desc->parts, desc->part_count);
    result = result == EW_OK ? create_trail(context, reentry) : result;
    if (result != EW_OK) {
        remove_reentry(system, handle->index);
    }
    return result;
}

static void destroy_reentry(ew_effect_system *base, uint32_t index) {
    const ew_reentry_state *reentry = ew_handle_pool_get(base->instances, index);
    ew_ion_trail_destroy(base->context, reentry->trail_index);
    remove_reentry((ew_reentry_system *)base, index);
}

static const void *get_parameters(const void *instance) {
    return &((const ew_reentry_state *)instance)->desc;
}

static ew_result set_parameters(ew_effect_system *base, void *instance, const void *parameters) {
    ew_reentry_state *reentry = instance;
    reentry->desc = *(const ew_reentry_desc *)parameters;
    reentry->attachment.body = reentry->desc.parent;
    return update_trail(base->context, reentry);
}

/* Returns the conditions at the clock's time, with the wall's lagged temperature. */
static ew_reentry_conditions get_current_conditions(const ew_reentry_system *system,
                                                    ew_reentry_state *reentry) {
    const ew_effect_context *context = system->base.context;
    ew_reentry_conditions conditions = ew_reentry_state_get_conditions(
        reentry, &system->hulls, context->environment, context->clock->time);
    if (ew_reentry_state_is_active(reentry, context->clock->time)) {
        conditions.report.wall_temperature = ew_reentry_state_get_wall_temperature(
            reentry, &conditions, ew_ticks_to_seconds(context->clock->debt));
    }
    return conditions;
}

static void get_report(ew_effect_system *base, void *instance, void *report) {
    *(ew_reentry_report *)report =
        get_current_conditions((ew_reentry_system *)base, instance).report;
}

/* Returns the end of the step from `time`. Steps that are too old to affect the present, and those
 * of a coarse advance, are merged. */
static ew_ticks get_step_end(const ew_reentry_state *reentry, const ew_advance *advance,
                             const ew_clock *clock, ew_ticks time) {
    const ew_ticks stepped_time = ew_clock_get_stepped_time(clock);
    const double history =
        ew_max(ew_reentry_state_get_history_duration(reentry), reentry->desc.trail_life);
    const bool is_coarse =
        advance->is_coarse || ew_ticks_to_seconds(stepped_time - time) > 2 * history + 2;
    return is_coarse && time < stepped_time
               ? ew_get_coarse_step_end(time, stepped_time, clock->step)
               : time + clock->step;
}

/* Each step is heated under the conditions at its start. The last, partial step only emits the
 * trail. */
static ew_result advance_reentry(const ew_reentry_system *system, ew_reentry_state *reentry,
                                 const ew_advance *advance) {
    const ew_effect_context *context = system->base.context;
    const ew_clock *clock = context->clock;
    const ew_ticks stepped_time = ew_clock_get_stepped_time(clock);
    const double old_airspeed = reentry->airspeed;
    const uint64_t scale_version = context->environment->scale_version;
    ew_result result = EW_OK;
    for (ew_ticks time = advance->from, end = 0; time <= stepped_time && time < clock->time;
         time = end) {
        end = get_step_end(reentry, advance, clock, time);
        const ew_reentry_conditions conditions =
            ew_reentry_state_get_conditions(reentry, &system->hulls, context->environment, time);
        if (time < stepped_time) {
            ew_reentry_state_step(reentry, &conditions, ew_ticks_to_seconds(end - time));
        }
        result = ew_keep_failure(
            result, ew_ion_trail_emit(
                        context, reentry->trail_index, time < stepped_time ? end : clock->time,
                        ew_reentry_state_get_trail_strength(reentry, conditions.report.glow)));
    }
    if (result == EW_OK &&
        (reentry->airspeed != old_airspeed || reentry->scale_version != scale_version)) {
        reentry->scale_version = scale_version;
        result = update_trail(context, reentry);
    }
    return ew_keep_failure(result, ew_ion_trail_end_advance(context, reentry->trail_index));
}

static ew_result end_advance(ew_effect_system *base, const ew_advance *advance) {
    ew_result result = EW_OK;
    for (size_t i = 0; i < base->instances->slots.count; i++) {
        if (ew_handle_pool_is_used(base->instances, i)) {
            result = ew_keep_failure(result, advance_reentry((ew_reentry_system *)base,
                                                             ew_handle_pool_get(base->instances, i),
                                                             advance));
        }
    }
    return result;
}

static void seek_reentries(ew_effect_system *base) {
    for (size_t i = 0; i < base->instances->slots.count; i++) {
        ((ew_reentry_state *)ew_handle_pool_get(base->instances, i))->has_stepped = false;
    }
}

static ew_ticks get_history_duration(const ew_effect_system *base) {
    double seconds = 0;
    for (size_t i = 0; i < base->instances->slots.count; i++) {
        if (ew_handle_pool_is_used(base->instances, i)) {
            seconds = ew_max(seconds, ew_reentry_state_get_history_duration(
                                          ew_handle_pool_get(base->instances, i)));
        }
    }
    return ew_ticks_from_seconds(seconds);
}

static ew_result write_snapshot(ew_effect_system *base, void *snapshot,
                                ew_publication *publication) {
    const ew_reentry_system *system = (ew_reentry_system *)base;
    const ew_effect_context *context = base->context;
    const ew_reentry_snapshot_context snapshot_context = {
        &system->hulls, &context->environment->origin, context->clock->time,
        publication->constants->interval};
    ew_reentry_snapshot_begin(snapshot, &system->hulls);
    for (size_t i = 0; i < base->instances->slots.count; i++) {
        if (ew_handle_pool_is_used(base->instances, i)) {
            ew_reentry_state *reentry = ew_handle_pool_get(base->instances, i);
            const ew_reentry_conditions conditions = get_current_conditions(system, reentry);
            EW_TRY(ew_reentry_snapshot_add(snapshot, &context->gpu->allocator, &snapshot_context,
                                           reentry, &conditions, context->error));
        }
    }
    return EW_OK;
}

static void free_snapshot(void *snapshot, const ew_allocator *allocator) {
    ew_reentry_snapshot_free(snapshot, allocator);
}

static const ew_field report_fields[] = {
    {EW_NUMBER(ew_reentry_report, airspeed), "m/s"},
    {EW_NUMBER(ew_reentry_report, mach), ""},
    {EW_NUMBER(ew_reentry_report, nose_radius), "m"},
    {EW_NUMBER(ew_reentry_report, heat_flux), "W/m2"},
    {EW_NUMBER(ew_reentry_report, wall_temperature), "K"},
    {EW_NUMBER(ew_reentry_report, pressure), "Pa"},
    {EW_NUMBER(ew_reentry_report, standoff), "m"},
    {EW_NUMBER(ew_reentry_report, glow), ""},
};

const ew_effect_class ew_reentry_class = {
    .type = {.name = "reentry",
             .flags = EW_EFFECT_HAS_HULL | EW_EFFECT_STEPS,
             .parameters_size = sizeof(ew_reentry_desc),
             .parent_offset = offsetof(ew_reentry_desc, parent),
             .get_fields = ew_reentry_fields,
             .get_preset_names = ew_reentry_preset_names,
             .report_fields = EW_FIELD_TABLE("report", report_fields)},
    .renderer = &ew_reentry_renderer,
    .system_size = sizeof(ew_reentry_system),
    .snapshot_size = sizeof(ew_reentry_snapshot),
    .apply_preset = apply_preset,
    .init = init_system,
    .free = free_system,
    .create = create_reentry,
    .destroy = destroy_reentry,
    .get_parameters = get_parameters,
    .set_parameters = set_parameters,
    .get_report = get_report,
    .write_snapshot = write_snapshot,
    .free_snapshot = free_snapshot,
    .end_advance = end_advance,
    .seek = seek_reentries,
    .get_history_duration = get_history_duration,
};
