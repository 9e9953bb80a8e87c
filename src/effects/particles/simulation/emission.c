/* Emits or previews the spawns of all emitters and events, by descending priority. */
#include "effects/particles/system.h"

ew_result ew_particles_fire(ew_particle_system *system, ew_emitter_state *emitter,
                            const ew_event *event) {
    ew_error *error = system->base.context->error;
    const size_t max_count = system->events.count + emitter->layer_count;
    if (max_count > EW_MAX_PENDING_EVENTS) {
        return EW_FAIL(error, EW_ERROR_LIMIT,
                       "the limit of %d pending bursts is reached; advance the world first",
                       EW_MAX_PENDING_EVENTS);
    }
    EW_TRY(EW_RESERVE(system->pool.allocator, &system->events, max_count, error));
    for (uint32_t i = 0; i < emitter->layer_count; i++) {
        const ew_layer_desc *layer = &emitter->desc->layers[i];
        const uint64_t count =
            layer->trigger == EW_TRIGGER_NONE ? (uint64_t)llround(layer->burst * event->count) : 0;
        ew_pending_event pending = {
            emitter->handle, i,
            *event,          EW_FIRST_EVENT_ID + emitter->streams[i].event_spawn_count,
            count,           emitter->is_local};
        pending.event.time += ew_ticks_from_seconds(layer->delay);
        pending.event.position = ew_vec3_mul_add(event->position, event->velocity, layer->delay);
        emitter->streams[i].event_spawn_count += count;
        system->events.items[system->events.count] = pending;
        system->events.count += count > 0;
    }
    system->is_preview_valid = false;
    return EW_OK;
}

/* Returns the highest priority below `priority` that any emitter has, or -1. Higher priorities
 * spawn first, so that a step does not admit particles only to evict them. */
static int get_next_priority(const ew_particle_system *system, int priority) {
    do {
        priority--;
    } while (priority >= 0 && system->emitter_count_by_priority[priority] == 0);
    return priority;
}

/* Emits the spawns before `to`, one step at a time, so that they do not depend on how many steps
 * one call covers. */
static void emit_steps(const ew_chunk_pool *pool, ew_emitter_state *emitter, ew_ticks to,
                       ew_spawn_sink sink) {
    while (!emitter->is_inactive && emitter->emitted_time < to) {
        if (to - emitter->emitted_time > 2 * pool->grid.step) {
            emitter->emitted_time = ew_emitter_find_next_spawn(emitter, to, pool->grid);
        }
        ew_emitter_emit(emitter, pool->environment, emitter->emitted_time + pool->grid.step, sink);
    }
}

/* A prewarming emitter takes all its earlier steps in one call. */
static void emit_priority(ew_particle_system *system, uint32_t priority, const ew_step *step,
                          ew_ticks max_start_time) {
    ew_chunk_pool *pool = &system->pool;
    const ew_spawn_sink sink = system->filter.pool
                                   ? (ew_spawn_sink){ew_spawn_filter_pass, &system->filter}
                                   : (ew_spawn_sink){ew_chunk_pool_spawn, pool};
    for (size_t i = 0; i < pool->emitters.slots.count; i++) {
        ew_emitter_state *emitter = ew_handle_pool_get(&pool->emitters, i);
        if (ew_handle_pool_is_used(&pool->emitters, i) && !emitter->is_inactive &&
            emitter->priority == priority && emitter->start_time <= max_start_time &&
            ew_is_in_scope(step->scope, emitter->is_coupled)) {
            ew_handle_pool_prefetch(&pool->emitters, i);
            emit_steps(pool, emitter, step->to, sink);
        }
    }
    size_t remaining_count = 0;
    for (size_t i = 0; i < system->events.count; i++) {
        const ew_pending_event *pending = &system->events.items[i];
        ew_emitter_state *emitter = ew_particles_find_emitter(system, pending);
        if (emitter && emitter->priority == priority && pending->event.time < step->to &&
            ew_is_in_scope(step->scope, emitter->is_coupled)) {
            ew_event_emit(pending, emitter, pool->environment, sink);
        } else if (emitter) {
            system->events.items[remaining_count++] = *pending;
        }
    }
    system->events.count = remaining_count;
}

void ew_particles_emit_spawns(ew_particle_system *system, const ew_step *step) {
    const ew_clock *clock = system->base.context->clock;
    const bool precedes_frame = step->is_last && clock->time - step->to < clock->step;
    system->pool.step_start = step->from;
    for (int priority = EW_PRIORITY_COUNT; (priority = get_next_priority(system, priority)) >= 0;) {
        emit_priority(system, (uint32_t)priority, step, precedes_frame ? clock->time : step->to);
    }
}

/* Previews a copy of the emitter's state step by step, through `filter`. */
static void preview_deferred_steps(ew_emitter_state *emitter, ew_spawn_filter *filter,
                                   ew_ticks time) {
    const ew_spawn_sink sink = {ew_spawn_filter_pass, filter};
    const ew_emitter_state saved = *emitter;
    if (!emitter->is_inactive && emitter->start_time <= time) {
        ew_spawn_filter_skip(filter, emitter);
        emit_steps(filter->pool, emitter, filter->time, sink);
        ew_emitter_preview(emitter, filter->pool->environment, time, sink);
    }
    const ew_emitter_report preview_report = emitter->preview_report;
    *emitter = saved;
    emitter->preview_report = preview_report;
}

/* `filter` is nullptr unless steps are deferred. */
static void preview_priority(ew_particle_system *system, uint32_t priority, ew_ticks time,
                             bool is_coupled_only, ew_spawn_filter *filter, ew_spawn_sink sink) {
    const ew_chunk_pool *pool = &system->pool;
    for (size_t i = 0; i < pool->emitters.slots.count; i++) {
        ew_emitter_state *emitter = ew_handle_pool_get(&pool->emitters, i);
        if (!ew_handle_pool_is_used(&pool->emitters, i) || emitter->priority != priority ||
            (is_coupled_only && !emitter->is_coupled)) {
            continue;
        }
        emitter->preview_report = (ew_emitter_report){};
        if (filter) {
            preview_deferred_steps(emitter, filter, time);
        } else {
            ew_emitter_preview(emitter, pool->environment, time, sink);
        }
    }
    for (size_t i = 0; i < system->events.count; i++) {
        const ew_pending_event *pending = &system->events.items[i];
        ew_emitter_state *emitter = ew_particles_find_emitter(system, pending);
        if (emitter && emitter->priority == priority && pending->event.time <= time) {
            ew_event_emit(pending, emitter, pool->environment,
                          filter ? (ew_spawn_sink){ew_spawn_filter_pass, filter} : sink);
        }
    }
}

void ew_particles_preview_spawns(ew_particle_system *system, ew_ticks time, bool is_coupled_only,
                                 ew_spawn_sink sink) {
    for (int priority = EW_PRIORITY_COUNT; (priority = get_next_priority(system, priority)) >= 0;) {
        preview_priority(system, (uint32_t)priority, time, is_coupled_only, nullptr, sink);
    }
}

void ew_particles_preview_frame(ew_particle_system *system, bool is_coupled_only,
                                ew_spawn_sink sink) {
    const ew_clock *clock = system->base.context->clock;
    if (clock->debt < clock->step) {
        ew_particles_preview_spawns(system, clock->time, is_coupled_only, sink);
        return;
    }
    ew_spawn_filter filter = {&system->pool, ew_clock_get_last_boundary(clock), true, .sink = sink};
    for (int priority = EW_PRIORITY_COUNT; (priority = get_next_priority(system, priority)) >= 0;) {
        preview_priority(system, (uint32_t)priority, clock->time, is_coupled_only, &filter, sink);
    }
}
