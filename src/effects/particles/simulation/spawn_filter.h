/* Omits the spawns of a long interval that no frame would show. */
#ifndef EW_EFFECTS_PARTICLES_SIMULATION_SPAWN_FILTER_H
#define EW_EFFECTS_PARTICLES_SIMULATION_SPAWN_FILTER_H

#include "effects/particles/storage/chunk_pool.h"

typedef struct ew_spawn_filter {
    ew_chunk_pool *pool; /* If nullptr, the filter is not in effect. */
    ew_ticks time;       /* Spawns that have expired by this time are only counted. */
    bool is_preview;     /* They are counted in `preview_report`, and not in the totals. */
    /* The fraction of each priority's streams that is dropped, evenly over time. Without it, the
     * oldest spawns would fill the budget. */
    float dropped_fractions[EW_PRIORITY_COUNT];
    ew_spawn_sink sink; /* Receives the other spawns. */
} ew_spawn_filter;

/* Returns the seconds from a spawn of the root `layer` to the last death of its descendants. */
double ew_get_root_lifetime(const ew_chunk_pool *pool, const ew_emitter_state *emitter,
                            uint32_t layer);

/* The callback of an ew_spawn_sink whose `user` is an ew_spawn_filter. */
void ew_spawn_filter_pass(void *user, const ew_spawn_batch *batch);

/* Moves `emitter` past the time in which all its spawns would be omitted, and counts them. */
void ew_spawn_filter_skip(const ew_spawn_filter *filter, ew_emitter_state *emitter);

#endif
