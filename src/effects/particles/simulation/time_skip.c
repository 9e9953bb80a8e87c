/* Prepares a long run of steps, so that its cost follows the particles that are alive at its end.
 */
#include "effects/particles/system.h"

/* Returns an upper bound on the slots that the future spawns of `emitter` hold at once, if it keeps
 * its speed at `time`. */
static double get_emitter_demand(const ew_chunk_pool *pool, const ew_emitter_state *emitter,
                                 ew_ticks time) {
    const double margin = ew_ticks_to_seconds((2 * EW_WINDOW_STEPS + 4) * pool->grid.step);
    double demand = 0;
    for (uint32_t i = 0; !emitter->is_inactive && i < emitter->layer_count; i++) {
        const ew_spawn_stream *stream = &emitter->streams[i];
        double rate = stream->rate;
        if (stream->rate_per_metre > 0) {
            const ew_pose parent =
                ew_environment_get_pose(pool->environment, &emitter->attachment, time);
            rate += stream->rate_per_metre *
                    ew_length(ew_pose_compose(&parent, &emitter->local_pose).velocity);
        }
        const double count = (emitter->emitted_time <= stream->start_time ? stream->burst : 0) +
                             ceil(rate * (ew_get_root_lifetime(pool, emitter, i) + margin));
        demand += count > 0 ? count * ew_count_slots_per_root(emitter->desc, i) : 0;
    }
    return demand;
}

/* Fills `demands` with the slots that future spawns can hold, by priority, and returns their sum.
 */
static double sum_demands(const ew_particle_system *system, double *demands) {
    const ew_chunk_pool *pool = &system->pool;
    for (size_t i = 0; i < pool->emitters.slots.count; i++) {
        const ew_emitter_state *emitter = ew_handle_pool_get(&pool->emitters, i);
        if (ew_handle_pool_is_used(&pool->emitters, i)) {
            demands[emitter->priority] +=
                get_emitter_demand(pool, emitter, system->base.context->clock->time);
        }
    }
    for (size_t i = 0; i < system->events.count; i++) {
        const ew_pending_event *pending = &system->events.items[i];
        const ew_emitter_state *emitter = ew_particles_find_emitter(system, pending);
        if (emitter) {
            demands[emitter->priority] +=
                (double)pending->count * ew_count_slots_per_root(emitter->desc, pending->layer);
        }
    }
    double sum = 0;
    for (size_t i = 0; i < EW_PRIORITY_COUNT; i++) {
        sum += demands[i];
    }
    return sum;
}

uint64_t ew_particles_get_demand(const ew_particle_system *system) {
    const ew_chunk_pool *pool = &system->pool;
    double demand = sum_demands(system, (double[EW_PRIORITY_COUNT]){});
    /* The bound on a stream already covers its live particles, unless it has ended. */
    for (size_t i = 0; i < pool->chunks.slots.count; i++) {
        const ew_particle_chunk *chunk = ew_handle_pool_get(&pool->chunks, i);
        if (ew_handle_pool_is_used(&pool->chunks, i) && !chunk->is_stream) {
            demand += (double)chunk->count * chunk->slots_per_root;
        }
    }
    return (uint64_t)ew_clamp(demand, (double)pool->allocated_count, 1e18);
}

/* Divides the budget among the priorities, from the highest down. */
static void set_dropped_fractions(ew_particle_system *system) {
    double demands[EW_PRIORITY_COUNT] = {};
    sum_demands(system, demands);
    double available = (double)system->pool.budget;
    for (size_t i = EW_PRIORITY_COUNT; i-- > 0;) {
        system->filter.dropped_fractions[i] =
            demands[i] > available ? (float)(1 - available / demands[i]) : 0;
        available = ew_max(available - demands[i], 0);
    }
}

/* Returns true if a particle that has expired can have affected a live one. */
static bool depends_on_expired(const ew_particle_system *system, ew_step_scope scope) {
    return (scope != EW_SCOPE_UNCOUPLED &&
            ew_layer_table_get_features(&system->pool.layers).has_neighbors) ||
           ew_particles_get_demand(system) > system->pool.budget;
}

static ew_ticks get_earlier(ew_ticks a, ew_ticks b) {
    return a < b ? a : b;
}

/* Each of the next three returns the time from which what remains needs steps. */

static ew_ticks discard_expired_chunks(ew_chunk_pool *pool, const ew_step *interval) {
    ew_ticks first_time = interval->to;
    for (uint32_t i = 0; i < pool->chunks.slots.count; i++) {
        const ew_particle_chunk *chunk = ew_handle_pool_get(&pool->chunks, i);
        if (!ew_handle_pool_is_used(&pool->chunks, i) ||
            !ew_is_in_scope(interval->scope, chunk->is_coupled)) {
            continue;
        }
        if (chunk->end_time <= interval->to && chunk->close_time <= interval->to) {
            ew_chunk_pool_discard(pool, i);
        } else if (ew_chunk_needs_steps(pool, chunk)) {
            first_time = interval->from;
        }
    }
    return first_time;
}

static ew_ticks skip_expired_spawns(ew_particle_system *system, const ew_step *interval) {
    const ew_chunk_pool *pool = &system->pool;
    ew_ticks first_time = interval->to;
    for (size_t i = 0; i < pool->emitters.slots.count; i++) {
        ew_emitter_state *emitter = ew_handle_pool_get(&pool->emitters, i);
        if (ew_handle_pool_is_used(&pool->emitters, i) && !emitter->is_inactive &&
            ew_is_in_scope(interval->scope, emitter->is_coupled)) {
            ew_spawn_filter_skip(&system->filter, emitter);
            first_time =
                emitter->is_inactive ? first_time : get_earlier(first_time, emitter->emitted_time);
        }
    }
    return first_time;
}

/* The filter counts an expired event in whichever step comes first. */
static ew_ticks find_first_live_event(const ew_particle_system *system, const ew_step *interval) {
    const ew_chunk_pool *pool = &system->pool;
    ew_ticks first_time = interval->to - (system->events.count > 0 ? pool->grid.step : 0);
    for (size_t i = 0; i < system->events.count; i++) {
        const ew_pending_event *pending = &system->events.items[i];
        const ew_emitter_state *emitter = ew_particles_find_emitter(system, pending);
        if (emitter && ew_ticks_to_seconds(interval->to - pending->event.time) <=
                           ew_get_root_lifetime(pool, emitter, pending->layer)) {
            first_time =
                get_earlier(first_time, ew_get_step_start(pool->grid, pending->event.time));
        }
    }
    return first_time;
}

ew_ticks ew_particles_skip_expired(ew_effect_system *base, const ew_step *interval) {
    ew_particle_system *system = (ew_particle_system *)base;
    if (!interval->is_coarse && depends_on_expired(system, interval->scope)) {
        return interval->from;
    }
    system->filter = (ew_spawn_filter){&system->pool, interval->to,
                                       .sink = {ew_chunk_pool_spawn, &system->pool}};
    const ew_ticks chunk_time = discard_expired_chunks(&system->pool, interval);
    const ew_ticks spawn_time = skip_expired_spawns(system, interval);
    if (interval->is_coarse) {
        set_dropped_fractions(system);
    }
    return get_earlier(get_earlier(chunk_time, spawn_time),
                       find_first_live_event(system, interval));
}
