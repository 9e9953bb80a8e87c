/* Moves the particle system through time: steps, display steps and seeks. */
#include "effects/particles/simulation/conversion.h"
#include "effects/particles/storage/chunk_forces.h"
#include "effects/particles/system.h"

/* Returns true if an unreleased frame reads `buffer` as its page buffer `index`. */
static bool is_leased(const ew_particle_system *system, size_t index, const ew_buffer *buffer) {
    bool is_found = false;
    for (size_t i = 0; i < EW_MAX_FRAMES && buffer->handle; i++) {
        const ew_particle_snapshot *snapshot = system->leased_snapshots[i];
        is_found |= snapshot && snapshot->page_buffers[index].handle == buffer->handle;
    }
    return is_found;
}

/* Grows the page buffers, and copies on write those that an unreleased frame reads. */
static void make_pages_writable(ew_particle_system *system, WGPUCommandEncoder encoder) {
    ew_effect_context *context = system->base.context;
    for (size_t i = 0; i < EW_MAX_PAGE_BUFFERS; i++) {
        ew_page_buffer *page_buffer = &system->pool.page_buffers[i];
        const size_t old_capacity = page_buffer->buffer.capacity;
        ew_page_buffer_grow(page_buffer, context->gpu, encoder, 0);
        context->cost.retained_bytes +=
            page_buffer->buffer.capacity > old_capacity ? old_capacity : 0;
        if (!context->submits_in_order && is_leased(system, i, &page_buffer->buffer)) {
            /* One of the frames reads the current buffer, so they cannot read every spare. */
            ew_buffer *spare = page_buffer->spares;
            while (is_leased(system, i, spare)) {
                spare++;
            }
            ew_page_buffer_swap(page_buffer, context->gpu, encoder, spare);
        }
    }
}

static ew_result record_request(ew_particle_system *system, WGPUCommandEncoder encoder,
                                const ew_step_request *request) {
    ew_chunk_pool *pool = &system->pool;
    ew_result result = EW_OK;
    /* A display step can be ahead of the steps that are still to be taken. */
    const ew_ticks time = request->is_display_step ? request->scene->from : request->time;
    ew_chunk_pool_retire(pool, time);
    if (pool->pending_spawns.count > 0 || ew_request_has_steps(pool, request)) {
        make_pages_writable(system, encoder);
        ew_layer_table_upload(&pool->layers, system->base.context->gpu);
        result = ew_simulation_pass_record(&system->simulation, pool, encoder, request);
    }
    ew_chunk_pool_release_expired(pool, time);
    return result;
}

/* Live analytic particles continue from their present states under a newly set planet. */
static ew_result convert_stale_chunks(ew_particle_system *system, const ew_advance *advance) {
    const ew_layer_conditions previous = system->chunk_conditions;
    const ew_layer_conditions current =
        ew_get_layer_conditions(system->pool.environment, (ew_body){});
    system->chunk_conditions = current;
    if (system->pool.allocated_count == 0 ||
        (current.has_central_gravity <= previous.has_central_gravity &&
         current.has_air_field <= previous.has_air_field)) {
        return EW_OK;
    }
    const ew_ticks uncoupled_time =
        system->uncoupled_time > advance->from ? system->uncoupled_time : advance->from;
    if (ew_convert_analytic_chunks(&system->pool, &current, advance->from, uncoupled_time) !=
        EW_OK) {
        system->pool.first_error = EW_ERROR_MEMORY;
    }
    return record_request(system, advance->encoder,
                          &(ew_step_request){advance->from, .is_conversion = true});
}

void ew_particles_begin_advance(ew_effect_system *base, ew_advance *advance) {
    ew_particle_system *system = (ew_particle_system *)base;
    ew_chunk_pool *pool = &system->pool;
    system->recompile_result = ew_particles_recompile_stale_layers(system);
    ew_air_table_update(&pool->air_table, pool->environment);
    system->simulation.dispatch_count = 0;
    system->is_preview_valid = false;
    pool->layers.serial++;
    pool->first_error = EW_OK;
    ew_chunk_pool_clear_provisional(pool);
    system->recompile_result =
        ew_keep_failure(system->recompile_result, convert_stale_chunks(system, advance));
    const ew_layer_features features = ew_layer_table_get_features(&pool->layers);
    advance->is_coupled |= features.has_physics;
    system->has_moving_fields = features.has_moving_fields;
    system->has_local_space = features.has_local_space;
    system->has_neighbors = features.has_neighbors;
    size_t page_count = ew_count_pages(system->reserved_slot_count);
    for (size_t i = 0; page_count > 0; i++) {
        const size_t count = page_count < EW_PAGES_PER_BUFFER ? page_count : EW_PAGES_PER_BUFFER;
        ew_page_buffer_grow(&pool->page_buffers[i], base->context->gpu, advance->encoder, count);
        page_count -= count;
    }
}

/* The kernels take all the steps of a visual chunk in one dispatch, at the end of the advance. */
ew_result ew_particles_step(ew_effect_system *base, const ew_step *step) {
    ew_particle_system *system = (ew_particle_system *)base;
    const bool is_ahead = step->scope == EW_SCOPE_UNCOUPLED;
    const ew_step_request request = {step->to,
                                     step->is_last,
                                     step->scene,
                                     step->readback,
                                     .is_coarse = step->is_coarse,
                                     .skips_coupled = is_ahead,
                                     .is_scene_steady =
                                         step->is_scene_steady && !system->has_neighbors};
    if (step->scene) {
        system->pool.scene_velocity = step->scene->frame.velocity;
    }
    system->uncoupled_time = is_ahead ? step->to : system->uncoupled_time;
    ew_particles_emit_spawns(system, step);
    /* The cost is counted now, because the work may be deferred. */
    base->context->cost.particle_step_count += system->pool.allocated_count;
    base->context->cost.retained_bytes +=
        system->has_moving_fields ? system->pool.chunks.slots.count * sizeof(ew_field_sample) : 0;
    const bool is_due = step->is_last || (step->advance->is_coupled && !is_ahead);
    return is_due ? record_request(system, step->advance->encoder, &request) : EW_OK;
}

/* Steps the display copies from the stepped time to the clock's time, which changes no state. */
static ew_result record_display_step(ew_particle_system *system, WGPUCommandEncoder encoder,
                                     const ew_collision_scene *scene) {
    ew_particles_preview_frame(system, true,
                               (ew_spawn_sink){ew_chunk_pool_spawn_provisional, &system->pool});
    return record_request(
        system, encoder,
        &(ew_step_request){ew_clock_get_last_boundary(system->base.context->clock), .scene = scene,
                           .is_display_step = true});
}

/* Simulates lagging chunks up to the last step boundary, and then takes the display step. With
 * listeners, late physical chunks wait for the next step instead, which reports their contacts. */
static ew_result finish_coupled_advance(ew_particle_system *system, const ew_advance *advance) {
    const ew_effect_context *context = system->base.context;
    ew_chunk_pool *pool = &system->pool;
    const ew_ticks from = ew_clock_get_stepped_time(context->clock);
    const ew_ticks to = advance->is_interrupted ? from : context->clock->time;
    const bool has_listeners = ew_physics_has_listeners(context->physics);
    ew_particles_emit_spawns(system, &(ew_step){advance, from, from, .is_last = true});
    ew_physics_counts counts = {};
    if (to > from) {
        ew_particles_count_physical(&system->base, to, &counts);
    }
    ew_result scene_result = EW_OK;
    const ew_collision_scene *scene = nullptr;
    if (to > from ? counts.particle_count > 0 : ew_particles_has_lagging_chunk(system, from)) {
        scene_result = ew_build_collision_scene(context, from, to, false);
        scene = scene_result == EW_OK ? &context->physics->scene : nullptr;
        pool->scene_velocity = context->physics->scene.frame.velocity;
    }
    EW_TRY(record_request(system, advance->encoder,
                          &(ew_step_request){from, true, has_listeners ? nullptr : scene,
                                             .is_coarse = advance->is_coarse}));
    if (scene && !advance->is_interrupted && (to > from || has_listeners)) {
        EW_TRY(record_display_step(system, advance->encoder, scene));
    }
    pool->display_time = scene_result == EW_OK ? to : from;
    return scene_result;
}

ew_result ew_particles_end_advance(ew_effect_system *base, const ew_advance *advance) {
    ew_particle_system *system = (ew_particle_system *)base;
    const ew_effect_context *context = base->context;
    system->filter.pool = nullptr;
    system->pool.step_start = system->pool.display_time = ew_clock_get_stepped_time(context->clock);
    const ew_result result = advance->is_coupled ? finish_coupled_advance(system, advance) : EW_OK;
    ew_neighbors_read_overflows(&system->simulation.neighbors, context->gpu, context->submissions,
                                advance->encoder);
    for (size_t i = 0; system->has_local_space && i < system->pool.chunks.slots.count; i++) {
        if (ew_handle_pool_is_used(&system->pool.chunks, i)) {
            ew_chunk_save_parent_pose(ew_handle_pool_get(&system->pool.chunks, i),
                                      context->environment, context->clock->time);
        }
    }
    EW_TRY(system->recompile_result);
    return system->pool.first_error == EW_OK ? result : ew_out_of_memory(context->error);
}

void ew_particles_seek(ew_effect_system *base) {
    ew_particle_system *system = (ew_particle_system *)base;
    const ew_clock *clock = base->context->clock;
    ew_chunk_pool *pool = &system->pool;
    ew_chunk_pool_clear_provisional(pool);
    for (uint32_t i = 0; i < pool->chunks.slots.count; i++) {
        if (ew_handle_pool_is_used(&pool->chunks, i)) {
            ew_chunk_pool_discard(pool, i);
        }
    }
    pool->totals = (ew_counters){};
    pool->grid = ew_clock_get_grid(clock);
    pool->step_start = pool->display_time = system->uncoupled_time = clock->time;
    system->simulation.compacted_slot_count = 0;
    system->events.count = 0;
    system->is_preview_valid = false;
    for (size_t i = 0; i < pool->emitters.slots.count; i++) {
        if (ew_handle_pool_is_used(&pool->emitters, i)) {
            ew_emitter_seek(ew_handle_pool_get(&pool->emitters, i), pool->environment, clock->time,
                            pool->grid);
        }
    }
}

/* Particles do not age during the skipped time, except for those that have run ahead through it. */
void ew_particles_skip(ew_effect_system *base, ew_ticks duration) {
    ew_particle_system *system = (ew_particle_system *)base;
    ew_chunk_pool *pool = &system->pool;
    const ew_ticks stepped_time = ew_clock_get_stepped_time(base->context->clock);
    const ew_ticks uncoupled_lag = stepped_time - system->uncoupled_time;
    const ew_ticks uncoupled_delay = uncoupled_lag < duration ? uncoupled_lag : duration;
    system->is_preview_valid = false;
    pool->step_start = pool->display_time = stepped_time;
    ew_chunk_pool_clear_provisional(pool);
    for (size_t i = 0; i < pool->chunks.slots.count; i++) {
        ew_particle_chunk *chunk = ew_handle_pool_get(&pool->chunks, i);
        if (ew_handle_pool_is_used(&pool->chunks, i)) {
            ew_chunk_postpone(chunk, chunk->is_coupled ? duration : uncoupled_delay,
                              pool->scene_velocity);
        }
    }
    for (size_t i = 0; i < pool->emitters.slots.count; i++) {
        ew_emitter_state *emitter = ew_handle_pool_get(&pool->emitters, i);
        if (ew_handle_pool_is_used(&pool->emitters, i)) {
            ew_emitter_postpone(emitter, emitter->is_coupled ? duration : uncoupled_delay);
        }
    }
}
