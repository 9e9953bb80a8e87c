/* The particles of one world. system.c manages emitters and publishes snapshots, and
 * simulation/advance.c takes the steps. */
#ifndef EW_EFFECTS_PARTICLES_SYSTEM_H
#define EW_EFFECTS_PARTICLES_SYSTEM_H

#include "effects/effect_system.h"
#include "effects/particles/render/snapshot.h"
#include "effects/particles/simulation/simulation_pass.h"
#include "effects/particles/simulation/spawn_filter.h"

extern const ew_effect_class ew_particle_class;

typedef struct ew_particle_system {
    ew_effect_system base;
    ew_chunk_pool pool;
    ew_simulation_pass simulation;
    EW_ARRAY(ew_pending_event) events;
    uint32_t emitter_count_by_priority[EW_PRIORITY_COUNT];
    uint32_t reserved_slot_count;
    ew_ticks uncoupled_time; /* The end of the last step in EW_SCOPE_UNCOUPLED. */
    ew_spawn_filter
        filter; /* It is in effect from ew_particles_skip_expired to the advance's end. */
    bool is_preview_valid; /* Each emitter's `preview_report` is up to date. */
    /* These four are as of the start of the current advance. */
    bool has_moving_fields, has_local_space, has_neighbors;
    ew_result recompile_result;
    ew_layer_conditions chunk_conditions; /* Those for which the live chunks are converted. */
    /* The state for which every emitter is known to be compiled. All zeros matches none. */
    ew_layer_conditions world_conditions;
    uint64_t scale_version;
    /* The snapshots of unreleased frames, with nullptr in unused items. */
    const ew_particle_snapshot *leased_snapshots[EW_MAX_FRAMES];
    ew_buffer empty_slots; /* A snapshot that reads no slots binds this. */
} ew_particle_system;

/* Queues a burst of each root layer. Precondition: `event` is valid, and in the frame of reference
 * that ew_pending_event describes. */
ew_result ew_particles_fire(ew_particle_system *system, ew_emitter_state *emitter,
                            const ew_event *event);

ew_layer_conditions ew_get_layer_conditions(const ew_environment *environment, ew_body parent);

/* Recompiles the layers of each emitter whose ew_layer_conditions have changed. */
ew_result ew_particles_recompile_stale_layers(ew_particle_system *system);

/* Returns nullptr if the event's emitter was destroyed. */
static inline ew_emitter_state *ew_particles_find_emitter(const ew_particle_system *system,
                                                          const ew_pending_event *pending) {
    return ew_handle_pool_find(&system->pool.emitters, pending->emitter.index,
                               pending->emitter.generation, nullptr);
}

/* Makes the spawns before the end of `step`. If it is the last before a frame, that includes the
 * prewarming of the emitters that start between it and the frame. */
void ew_particles_emit_spawns(ew_particle_system *system, const ew_step *step);

/* Passes to `sink`, by descending priority, the spawns up to and including `time` that no step has
 * made yet. With `is_coupled_only`, it omits the streams of uncoupled emitters. */
void ew_particles_preview_spawns(ew_particle_system *system, ew_ticks time, bool is_coupled_only,
                                 ew_spawn_sink sink);

/* The same, up to the clock's time. If steps are deferred, it passes the spawns step by step, and
 * only counts those that have expired, in each emitter's `preview_report`. */
void ew_particles_preview_frame(ew_particle_system *system, bool is_coupled_only,
                                ew_spawn_sink sink);

/* Returns the `demand` of ew_counters. */
uint64_t ew_particles_get_demand(const ew_particle_system *system);

/* Returns true if a physical chunk was spawned late, and is not yet simulated up to `time`. */
bool ew_particles_has_lagging_chunk(const ew_particle_system *system, ew_ticks time);

/* These implement the members of ew_effect_class with the same names. */
void ew_particles_begin_advance(ew_effect_system *base, ew_advance *advance);
ew_ticks ew_particles_skip_expired(ew_effect_system *base, const ew_step *interval);
void ew_particles_count_physical(ew_effect_system *base, ew_ticks to, ew_physics_counts *counts);
ew_result ew_particles_step(ew_effect_system *base, const ew_step *step);
ew_result ew_particles_end_advance(ew_effect_system *base, const ew_advance *advance);
void ew_particles_seek(ew_effect_system *base);
void ew_particles_skip(ew_effect_system *base, ew_ticks duration);

#endif
