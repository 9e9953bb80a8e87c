/* Upper bounds on the physical particles of a step, computed before the step is taken. */
#include "effects/particles/system.h"

/* The list of hits has capacity for those of at most this many earlier steps of each late spawn.
 * All share that capacity, and a particle rarely has a hit in a step. */
static constexpr ew_ticks MAX_LATE_STEP_COUNT = 16;

/* The particles have `late_step_count` steps to take before the current one. */
static void count_layer(ew_physics_counts *counts, const ew_layer_info *info, uint64_t root_count,
                        ew_ticks late_step_count) {
    const uint64_t slot_count =
        info->is_physical ? root_count * (uint64_t)info->hierarchy.slots_per_root : 0;
    counts->particle_count += slot_count;
    counts->exchange_particle_count += info->exchanges ? slot_count : 0;
    if (info->exchanges && info->collides) {
        counts->hit_particle_count += slot_count;
        counts->late_hit_step_count +=
            slot_count * (uint64_t)(late_step_count < MAX_LATE_STEP_COUNT ? late_step_count
                                                                          : MAX_LATE_STEP_COUNT);
    }
    counts->neighbor_particle_count += info->neighbor_params.radius > 0 ? slot_count : 0;
}

/* Returns the steps from the one that contains `time` up to but excluding the one that ends at
 * `to`.
 */
static ew_ticks count_late_steps(const ew_chunk_pool *pool, ew_ticks time, ew_ticks to) {
    return to - time > pool->grid.step ? (to - time - 1) / pool->grid.step : 0;
}

typedef struct spawn_counter {
    ew_physics_counts counts;
    const ew_chunk_pool *pool;
    ew_ticks to;
} spawn_counter;

static void count_spawns(void *user, const ew_spawn_batch *batch) {
    spawn_counter *counter = user;
    for (uint32_t i = batch->layer; i < batch->emitter->layer_count; i++) {
        const ew_layer_info *info =
            ew_get_layer_info(&counter->pool->layers, batch->emitter->streams[i].layer_id);
        count_layer(&counter->counts, info, info->hierarchy.root == batch->layer ? batch->count : 0,
                    count_late_steps(counter->pool, batch->segment->from, counter->to));
    }
}

static uint64_t limit_to_budget(const ew_chunk_pool *pool, uint64_t count) {
    return count < pool->budget ? count : pool->budget;
}

void ew_particles_count_physical(ew_effect_system *base, ew_ticks to, ew_physics_counts *counts) {
    ew_particle_system *system = (ew_particle_system *)base;
    const ew_chunk_pool *pool = &system->pool;
    spawn_counter spawns = {.pool = pool, .to = to};
    ew_particles_preview_spawns(system, to, true, (ew_spawn_sink){count_spawns, &spawns});
    counts->particle_count += limit_to_budget(pool, spawns.counts.particle_count);
    counts->exchange_particle_count += limit_to_budget(pool, spawns.counts.exchange_particle_count);
    counts->hit_particle_count += limit_to_budget(pool, spawns.counts.hit_particle_count);
    counts->late_hit_step_count += spawns.counts.late_hit_step_count;
    counts->neighbor_particle_count += limit_to_budget(pool, spawns.counts.neighbor_particle_count);
    for (size_t i = 0; i < pool->chunks.slots.count; i++) {
        const ew_particle_chunk *chunk = ew_handle_pool_get(&pool->chunks, i);
        for (uint32_t j = 0; chunk->is_physical && ew_handle_pool_is_used(&pool->chunks, i) &&
                             j < chunk->layer_count;
             j++) {
            count_layer(counts, ew_get_layer_info(&pool->layers, chunk->layers[j].layer_id),
                        chunk->count, count_late_steps(pool, chunk->simulated_time, to));
        }
    }
}

bool ew_particles_has_lagging_chunk(const ew_particle_system *system, ew_ticks time) {
    const ew_handle_pool *chunks = &system->pool.chunks;
    bool is_found = false;
    for (size_t i = 0; !is_found && i < chunks->slots.count; i++) {
        const ew_particle_chunk *chunk = ew_handle_pool_get(chunks, i);
        is_found =
            chunk->is_physical && chunk->simulated_time < time && ew_handle_pool_is_used(chunks, i);
    }
    return is_found;
}
