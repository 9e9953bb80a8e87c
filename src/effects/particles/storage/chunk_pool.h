/* The emitters and live chunks of a world, and the budget that admits spawns. */
#ifndef EW_EFFECTS_PARTICLES_STORAGE_CHUNK_POOL_H
#define EW_EFFECTS_PARTICLES_STORAGE_CHUNK_POOL_H

#include "effects/particles/simulation/air_table.h"
#include "effects/particles/storage/chunk.h"

#include <emberwake/counters.h>

enum {
    EW_PRIORITY_COUNT = 256
};

typedef struct ew_chunk_pool {
    const ew_allocator *allocator;
    const ew_environment *environment;
    ew_step_grid grid;
    ew_handle_pool emitters; /* Of ew_emitter_state. */
    ew_handle_pool chunks;   /* Of ew_particle_chunk. */
    ew_layer_table layers;
    ew_air_table air_table;
    ew_page_buffer page_buffers[EW_MAX_PAGE_BUFFERS];
    EW_ARRAY(ew_spawn_params) pending_spawns; /* The page buffers' `spawns` index this. */

    uint64_t budget, allocated_count, provisional_count;
    uint64_t allocated_by_priority[EW_PRIORITY_COUNT];
    ew_ticks retire_time; /* When expired chunks were last retired. */
    /* Physical chunks are displayed in their state at `display_time`, and from then on move at
     * `scene_velocity`, with the colliders. */
    ew_ticks display_time;
    ew_vec3 scene_velocity;
    ew_ticks step_start;   /* The start of the current step. */
    ew_result first_error; /* An allocation failure of this advance, whose spawns were dropped. */

    ew_counters totals;                      /* Only the cumulative counters. */
    ew_envelope envelopes[EW_MAX_ENVELOPES]; /* A ring, in the initial frame of reference. */
} ew_chunk_pool;

void ew_chunk_pool_init(ew_chunk_pool *pool, const ew_allocator *allocator,
                        const ew_environment *environment);
void ew_chunk_pool_free(ew_chunk_pool *pool);

/* The callback of an ew_spawn_sink whose `user` is the pool. */
void ew_chunk_pool_spawn(void *user, const ew_spawn_batch *batch);

/* The same, but it creates provisional chunks, and only for physical layers. */
void ew_chunk_pool_spawn_provisional(void *user, const ew_spawn_batch *batch);
void ew_chunk_pool_clear_provisional(ew_chunk_pool *pool);

/* Returns how many of `count` spawns of a new chunk would fit the budget if `*slot_count` more
 * slots were allocated, and adds their slots to that. */
uint64_t ew_chunk_pool_limit_spawns(const ew_chunk_pool *pool, const ew_particle_chunk *chunk,
                                    uint64_t count, uint64_t *slot_count);

/* Stops counting and simulating the chunks that have expired by `time`. A physical chunk must first
 * have taken the steps of its life, so that its contacts are reported. */
void ew_chunk_pool_retire(ew_chunk_pool *pool, ew_ticks time);

/* Frees the chunks that have expired by `time`. Precondition: no spawn is pending, because their
 * pages will be reused. */
void ew_chunk_pool_release_expired(ew_chunk_pool *pool, ew_ticks time);

/* Frees the chunk at `index`, whether or not it has expired. It has the same precondition. */
void ew_chunk_pool_discard(ew_chunk_pool *pool, uint32_t index);

/* Allocates the pages that the layers of `chunk` lack, and queues their spawns. Returns
 * EW_ERROR_LIMIT if they do not fit. */
ew_result ew_chunk_pool_add_missing_pages(ew_chunk_pool *pool, ew_particle_chunk *chunk);

/* These two are in counters.c. `spawned_count` particles of `batch` were admitted. */
void ew_chunk_pool_count_spawns(ew_chunk_pool *pool, const ew_spawn_batch *batch,
                                uint64_t spawned_count);
ew_counters ew_chunk_pool_get_counters(const ew_chunk_pool *pool);

/* Returns the greatest number of root particles in one chunk. */
uint64_t ew_get_chunk_capacity(uint32_t slots_per_root);

#endif
