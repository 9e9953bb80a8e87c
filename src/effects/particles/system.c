#include "effects/particles/system.h"

#include "core/fields.h"
#include "effects/particles/render/proxy_lights.h"
#include "effects/particles/render/renderer.h"

#include <string.h>

static ew_result apply_preset(void *parameters, const char *preset, ew_error *error) {
    *(ew_emitter_desc *)parameters = ew_emitter_desc_default();
    return preset ? ew_emitter_desc_preset(parameters, preset, error) : EW_OK;
}

static void init_system(ew_effect_system *base) {
    ew_particle_system *system = (ew_particle_system *)base;
    const ew_effect_context *context = base->context;
    ew_chunk_pool_init(&system->pool, &context->gpu->allocator, context->environment);
    system->pool.grid = ew_clock_get_grid(context->clock);
    system->pool.layers.assets = context->assets;
    system->simulation.context = base->context;
    system->simulation.uploads.tracker = context->submissions;
    context->physics->blast_targets = base->instances = &system->pool.emitters;
}

static void free_system(ew_effect_system *base) {
    ew_particle_system *system = (ew_particle_system *)base;
    ew_chunk_pool_free(&system->pool);
    ew_simulation_pass_free(&system->simulation);
    ew_free(system->pool.allocator, system->events.items);
    ew_buffer_free(&system->empty_slots);
}

static ew_result check_desc(const ew_effect_context *context, const ew_emitter_desc *desc) {
    EW_TRY(ew_emitter_desc_check(desc, context->error));
    unsigned channels = 0;
    for (uint32_t i = 0; i < desc->layer_count; i++) {
        const ew_layer_desc *layer = &desc->layers[i];
        channels |= ew_layer_get_channels(layer);
        if (layer->hook_force) {
            EW_TRY(ew_hooks_require(context->hooks, EW_HOOK_FORCE, "hook_force", context->error));
        } else if (layer->hook) {
            EW_TRY(ew_hooks_require(context->hooks, EW_HOOK_COLOR, "hook", context->error));
        }
    }
    return ew_input_queue_check_channels(&context->physics->inputs, channels,
                                         ew_clock_get_stepped_time(context->clock), context->error);
}

ew_layer_conditions ew_get_layer_conditions(const ew_environment *environment, ew_body parent) {
    return (ew_layer_conditions){environment->mu != 0,
                                 !ew_air_field_is_uniform(&environment->air_field),
                                 ew_environment_get_scale(environment, &(ew_attachment){parent})};
}

static bool are_conditions_equal(const ew_layer_conditions *a, const ew_layer_conditions *b) {
    return a->has_central_gravity == b->has_central_gravity &&
           a->has_air_field == b->has_air_field && ew_vec3_equal(a->parent_scale, b->parent_scale);
}

/* Does all that can fail before the layers of `desc` are added. `emitter` is nullptr if it is new.
 */
static ew_result compile_layers(ew_particle_system *system, const ew_emitter_state *emitter,
                                const ew_emitter_desc *desc, ew_compiled_layer *compiled) {
    const ew_effect_context *context = system->base.context;
    ew_layer_table *layers = &system->pool.layers;
    EW_TRY(check_desc(context, desc));
    if (emitter && desc->layer_count != emitter->layer_count) {
        return EW_FAIL(context->error, EW_ERROR_INVALID, "layer_count is %u; it must stay %u",
                       desc->layer_count, emitter->layer_count);
    }
    const ew_layer_conditions conditions =
        ew_get_layer_conditions(context->environment, desc->parent);
    for (uint32_t i = 0; i < desc->layer_count; i++) {
        EW_TRY(ew_layer_compile(&compiled[i], desc, i,
                                emitter ? ew_get_layer_info(layers, emitter->streams[i].layer_id)
                                        : nullptr,
                                &conditions, context->assets, context->error));
        EW_TRY(ew_simulation_pass_prepare(&system->simulation, &compiled[i].info));
    }
    EW_TRY(ew_assets_upload(context->assets, context->error));
    return ew_layer_table_reserve(layers, system->pool.allocator,
                                  (size_t)desc->layer_count * (desc->ground_burst ? 2 : 1),
                                  context->error);
}

static void activate_desc(ew_particle_system *system, ew_emitter_state *emitter) {
    ew_emitter_apply_desc(emitter, system->pool.environment, system->pool.grid);
    emitter->conditions = ew_get_layer_conditions(system->pool.environment, emitter->desc->parent);
    emitter->is_coupled = false;
    for (uint32_t i = 0; i < emitter->layer_count; i++) {
        emitter->is_coupled |= ew_layer_is_physical(&emitter->desc->layers[i]);
    }
    system->emitter_count_by_priority[emitter->priority]++;
    system->is_preview_valid = false;
    /* The world may return to `world_conditions` before the next advance. */
    system->world_conditions = (ew_layer_conditions){};
}

static ew_result create_emitter(ew_effect_system *base, const ew_effect_desc *effect_desc,
                                uint32_t salt, ew_handle *handle) {
    ew_particle_system *system = (ew_particle_system *)base;
    const ew_effect_context *context = base->context;
    const ew_emitter_desc *desc = effect_desc->parameters;
    ew_chunk_pool *pool = &system->pool;
    ew_compiled_layer compiled[EW_MAX_LAYERS];
    EW_TRY(compile_layers(system, nullptr, desc, compiled));
    const size_t size = ew_get_emitter_desc_size(desc->layer_count);
    void *copy = ew_allocate(pool->allocator, size);
    if (!copy) {
        return ew_out_of_memory(context->error);
    }
    const ew_result result = ew_handle_pool_add(&pool->emitters, pool->allocator, &handle->index,
                                                &handle->generation, context->error);
    if (result != EW_OK) {
        ew_free(pool->allocator, copy);
        return result;
    }
    ew_emitter_state *emitter = ew_handle_pool_get(&pool->emitters, handle->index);
    *emitter = (ew_emitter_state){.salt = salt,
                                  .handle = {handle->index, handle->generation},
                                  .attachment.origin = context->environment->origin,
                                  .creation_time = context->clock->time,
                                  .desc = memcpy(copy, desc, size)};
    for (uint32_t i = 0; i < desc->layer_count; i++) {
        emitter->streams[i].layer_id = ew_layer_table_add(&pool->layers, &compiled[i]);
    }
    activate_desc(system, emitter);
    return EW_OK;
}

static ew_result set_parameters(ew_effect_system *base, void *instance, const void *parameters) {
    ew_particle_system *system = (ew_particle_system *)base;
    ew_emitter_state *emitter = instance;
    const ew_emitter_desc *desc = parameters;
    ew_layer_table *layers = &system->pool.layers;
    ew_compiled_layer compiled[EW_MAX_LAYERS];
    EW_TRY(compile_layers(system, emitter, desc, compiled));
    for (uint32_t i = 0; i < desc->layer_count; i++) {
        const uint32_t old_id = emitter->streams[i].layer_id;
        if (!ew_layer_table_matches(layers, old_id, &compiled[i]) ||
            desc->priority != emitter->priority) {
            /* The new entry comes first, since the old one may hold an asset's last reference. */
            emitter->streams[i].layer_id = ew_layer_table_add(layers, &compiled[i]);
            ew_layer_table_release(layers, old_id);
            emitter->streams[compiled[i].info.hierarchy.root].open_chunk = 0;
        }
    }
    const ew_ticks stepped_time = ew_clock_get_stepped_time(base->context->clock);
    if (emitter->is_inactive && stepped_time > emitter->start_time) {
        const bool is_ahead = !emitter->is_coupled && system->uncoupled_time > stepped_time;
        emitter->emitted_time = is_ahead ? system->uncoupled_time : stepped_time;
    }
    memmove(emitter->desc, desc, ew_get_emitter_desc_size(desc->layer_count));
    system->emitter_count_by_priority[emitter->priority]--;
    activate_desc(system, emitter);
    return EW_OK;
}

ew_result ew_particles_recompile_stale_layers(ew_particle_system *system) {
    const ew_handle_pool *emitters = &system->pool.emitters;
    const ew_environment *environment = system->pool.environment;
    const ew_layer_conditions world_conditions = ew_get_layer_conditions(environment, (ew_body){});
    if (system->scale_version == environment->scale_version &&
        are_conditions_equal(&world_conditions, &system->world_conditions)) {
        return EW_OK;
    }
    for (size_t i = 0; i < emitters->slots.count; i++) {
        ew_emitter_state *emitter = ew_handle_pool_get(emitters, i);
        if (!ew_handle_pool_is_used(emitters, i)) {
            continue;
        }
        const ew_layer_conditions current =
            ew_get_layer_conditions(environment, emitter->attachment.body);
        if (!are_conditions_equal(&current, &emitter->conditions)) {
            EW_TRY(set_parameters(&system->base, emitter, emitter->desc));
        }
    }
    system->scale_version = environment->scale_version;
    system->world_conditions = world_conditions;
    return EW_OK;
}

static void destroy_emitter(ew_effect_system *base, uint32_t index) {
    ew_particle_system *system = (ew_particle_system *)base;
    ew_emitter_state *emitter = ew_handle_pool_get(base->instances, index);
    for (uint32_t i = 0; i < emitter->layer_count; i++) {
        ew_layer_table_release(&system->pool.layers, emitter->streams[i].layer_id);
    }
    ew_free(system->pool.allocator, emitter->desc);
    emitter->desc = nullptr;
    system->emitter_count_by_priority[emitter->priority]--;
    ew_handle_pool_remove(base->instances, index);
}

static const void *get_parameters(const void *instance) {
    return ((const ew_emitter_state *)instance)->desc;
}

static ew_ticks get_history_duration(const ew_effect_system *base) {
    const ew_chunk_pool *pool = &((const ew_particle_system *)base)->pool;
    /* A particle passes its influence on to its neighbors, so the history has no bound. */
    if (ew_layer_table_get_features(&pool->layers).has_neighbors) {
        return ew_ticks_from_seconds(EW_MAX_SECONDS);
    }
    double max_duration = 0;
    for (size_t i = 0; i < pool->emitters.slots.count; i++) {
        if (ew_handle_pool_is_used(&pool->emitters, i)) {
            max_duration =
                ew_max(max_duration,
                       ew_emitter_get_history_duration(ew_handle_pool_get(&pool->emitters, i)));
        }
    }
    return max_duration > 0
               ? ew_ticks_from_seconds(max_duration) + (EW_WINDOW_STEPS + 1) * pool->grid.step
               : 0;
}

static unsigned get_air_channels(const ew_effect_system *base) {
    return ew_layer_table_get_features(&((const ew_particle_system *)base)->pool.layers).channels;
}

static void fill_ledger(ew_effect_system *base, ew_ledger *ledger) {
    ew_neighbor_search *search = &((ew_particle_system *)base)->simulation.neighbors;
    if (!atomic_load(&base->context->submissions->is_device_lost)) {
        ew_neighbors_read_overflows(search, nullptr, nullptr, nullptr);
    }
    ledger->crowded = search->overflow_count;
}

/* Updates each emitter's `preview_report`, and adds the spawns to `snapshot` unless it is nullptr.
 */
static ew_result update_preview(ew_particle_system *system, ew_particle_snapshot *snapshot) {
    const ew_effect_context *context = system->base.context;
    ew_spawn_preview preview = {snapshot, &system->pool, context->clock->time,
                                .error = context->error};
    ew_particles_preview_frame(system, false, (ew_spawn_sink){ew_spawn_preview_add, &preview});
    system->is_preview_valid = true;
    return preview.result;
}

static void get_report(ew_effect_system *base, void *instance, void *report) {
    ew_particle_system *system = (ew_particle_system *)base;
    const ew_emitter_state *emitter = instance;
    if (!system->is_preview_valid) {
        update_preview(system, nullptr);
    }
    *(ew_emitter_report *)report = (ew_emitter_report){
        emitter->report.spawned + emitter->preview_report.spawned,
        emitter->report.dropped + emitter->preview_report.dropped, emitter->report.evicted};
}

/* The estimate ignores colliders, so this moves a light that has passed through one back to it. */
static ew_result collide_light(const ew_effect_context *context, ew_particle_light *light) {
    const ew_ticks time = context->clock->time;
    const ew_vec3 origin = ew_inertial_frame_get_position(&context->environment->origin, time);
    const ew_vec3 path = ew_vec3_sub(light->sample.position, light->spawn_position);
    const ew_support_query query = {time, 0, ew_vec3_add(light->spawn_position, origin), path,
                                    ew_length(path)};
    ew_support hit = {};
    EW_TRY(query.reach > 0
               ? ew_physics_raycast(context->physics, &query, false, &hit, context->error)
               : EW_OK);
    if (hit.valid) {
        light->sample.radius *= sqrt(hit.separation / query.reach);
        light->sample.position =
            ew_vec3_mul_add(ew_vec3_sub(hit.point, origin), hit.normal, 0.5 * light->sample.radius);
    }
    return EW_OK;
}

/* Returns the planet's vertical at `position`, which is relative to the host's origin, or without a
 * planet the lighting's. */
static ew_vec3 get_up(const ew_effect_context *context, const ew_lighting *lighting,
                      ew_vec3 position) {
    const ew_environment *environment = context->environment;
    const ew_vec3 origin =
        ew_inertial_frame_get_position(&environment->origin, context->clock->time);
    return environment->air_field.planet.radius > 0
               ? ew_air_field_get_up(&environment->air_field, ew_vec3_add(position, origin))
               : ew_normalize(lighting->up);
}

/* Lights are otherwise estimated on demand, but the render thread has no access to colliders. */
static ew_result publish_lights(const ew_effect_context *context, ew_particle_snapshot *snapshot,
                                const ew_publication *publication) {
    ew_haze_source_list *sources = publication->haze_sources;
    EW_TRY(ew_particle_lights_estimate(snapshot, &context->gpu->allocator, context->error));
    EW_TRY(EW_RESERVE(&context->gpu->allocator, sources,
                      sources->count + snapshot->lights.list.count, context->error));
    for (size_t i = 0; i < snapshot->lights.list.count; i++) {
        ew_particle_light *light = &snapshot->lights.list.items[i];
        EW_TRY(light->collides ? collide_light(context, light) : EW_OK);
        if (light->haze > 0) {
            sources->items[sources->count++] = ew_particle_light_get_haze(
                light, get_up(context, &publication->constants->lighting, light->sample.position),
                context->clock->time);
        }
    }
    return EW_OK;
}

/* Returns the number of bytes uploaded. */
static size_t publish_buffers(ew_particle_system *system, ew_particle_snapshot *snapshot) {
    const ew_gpu *gpu = system->base.context->gpu;
    ew_chunk_pool *pool = &system->pool;
    const size_t spawn_size = (snapshot->spawn_params.count + 1) * sizeof(ew_spawn_params);
    ew_buffer_upload(gpu, &snapshot->spawn_buffer, "emberwake spawns", WGPUBufferUsage_Storage,
                     snapshot->spawn_params.items, spawn_size);
    const size_t air_size = ew_air_table_upload(&pool->air_table, gpu, &snapshot->air_buffer);
    const size_t layer_size = ew_layer_table_upload(&pool->layers, gpu);
    snapshot->layer_buffer = ew_buffer_add_reference(&pool->layers.buffer);
    ew_buffer_reserve(gpu, &system->empty_slots, "emberwake empty slots", WGPUBufferUsage_Storage,
                      sizeof(ew_particle_slot));
    for (size_t i = 0; i < EW_MAX_PAGE_BUFFERS; i++) {
        const ew_buffer *buffer = &pool->page_buffers[i].buffer;
        if (snapshot->page_buffer_mask >> i & 1 && buffer->handle) {
            snapshot->page_buffers[i] = ew_buffer_add_reference(buffer);
        } else if (i == 0 || snapshot->page_buffer_mask >> i & 1) {
            snapshot->page_buffers[i] = ew_buffer_add_reference(&system->empty_slots);
        }
    }
    return spawn_size + air_size + layer_size;
}

static ew_result write_snapshot(ew_effect_system *base, void *storage,
                                ew_publication *publication) {
    ew_particle_system *system = (ew_particle_system *)base;
    const ew_effect_context *context = base->context;
    ew_particle_snapshot *snapshot = storage;
    ew_particle_snapshot_begin(snapshot, context->environment, context->clock->time);
    ew_air_table_update(&system->pool.air_table, context->environment);
    snapshot->serial = ++system->pool.layers.serial;
    EW_TRY(update_preview(system, snapshot));
    EW_TRY(ew_particle_snapshot_add_chunks(snapshot, &system->pool, context->clock->time,
                                           context->error));
    EW_TRY(snapshot->has_haze || snapshot->has_colliding_lights
               ? publish_lights(context, snapshot, publication)
               : EW_OK);
    publication->uploaded_bytes +=
        snapshot->batches.count > 0 ? publish_buffers(system, snapshot) : 0;
    publication->dispatch_count += system->simulation.dispatch_count;
    size_t index = 0;
    while (system->leased_snapshots[index]) {
        index++;
    }
    system->leased_snapshots[index] = snapshot;
    return EW_OK;
}

static void release_snapshot(ew_effect_system *base, void *storage, bool was_published) {
    ew_particle_system *system = (ew_particle_system *)base;
    ew_particle_snapshot *snapshot = storage;
    uint64_t settled_serial = was_published ? snapshot->serial : 0;
    for (size_t i = 0; i < EW_MAX_FRAMES; i++) {
        const ew_particle_snapshot *leased = system->leased_snapshots[i];
        if (leased == snapshot) {
            system->leased_snapshots[i] = nullptr;
        } else if (leased && leased->serial < settled_serial) {
            settled_serial = leased->serial;
        }
    }
    if (settled_serial > system->pool.layers.settled_serial) {
        system->pool.layers.settled_serial = settled_serial;
    }
    ew_particle_snapshot_release_buffers(snapshot);
}

static void free_snapshot(void *snapshot, const ew_allocator *allocator) {
    ew_particle_snapshot_free(snapshot, allocator);
}

static const ew_field report_fields[] = {
    {EW_COUNTER(ew_emitter_report, spawned), ""},
    {EW_COUNTER(ew_emitter_report, dropped), ""},
    {EW_COUNTER(ew_emitter_report, evicted), ""},
};

const ew_effect_class ew_particle_class = {
    .type = {.name = "particles",
             .flags = EW_EFFECT_EMITS | EW_EFFECT_STEPS,
             .parameters_size = sizeof(ew_emitter_desc),
             .parent_offset = offsetof(ew_emitter_desc, parent),
             .get_fields = ew_emitter_fields,
             .get_preset_names = ew_emitter_preset_names,
             .layers = &(const ew_effect_layers){ew_layer_fields, offsetof(ew_emitter_desc, layers),
                                                 sizeof(ew_layer_desc),
                                                 offsetof(ew_emitter_desc, layer_count),
                                                 offsetof(ew_layer_desc, name)},
             .report_fields = EW_FIELD_TABLE("report", report_fields)},
    .renderer = &ew_particle_effect_renderer,
    .system_size = sizeof(ew_particle_system),
    .snapshot_size = sizeof(ew_particle_snapshot),
    .apply_preset = apply_preset,
    .init = init_system,
    .free = free_system,
    .create = create_emitter,
    .destroy = destroy_emitter,
    .get_parameters = get_parameters,
    .set_parameters = set_parameters,
    .get_report = get_report,
    .write_snapshot = write_snapshot,
    .free_snapshot = free_snapshot,
    .begin_advance = ew_particles_begin_advance,
    .skip_expired = ew_particles_skip_expired,
    .count_physical = ew_particles_count_physical,
    .step = ew_particles_step,
    .end_advance = ew_particles_end_advance,
    .seek = ew_particles_seek,
    .skip = ew_particles_skip,
    .get_history_duration = get_history_duration,
    .get_air_channels = get_air_channels,
    .fill_ledger = fill_ledger,
    .release_snapshot = release_snapshot,
};
