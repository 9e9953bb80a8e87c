/* One emitter's state, and the spawns that it makes in an interval of time. */
#ifndef EW_EFFECTS_PARTICLES_SIMULATION_EMITTER_H
#define EW_EFFECTS_PARTICLES_SIMULATION_EMITTER_H

#include "effects/particles/layer_table.h"
#include "sim/clock.h"
#include "sim/environment.h"

/* The id of the first particle that an event spawns. */
#define EW_FIRST_EVENT_ID (UINT64_C(1) << 48)

/* The integral of a root layer's rates is `base_count` at `base_time`, and rises from there. */
typedef struct ew_spawn_stream {
    ew_ticks start_time, end_time, base_time;
    double base_count;
    double rate, rate_per_metre;
    uint32_t burst;
    /* Whether a burst before the last seek was spawned. It is assumed unless `is_burst_known`. */
    bool is_burst_known, was_burst_spawned;
    uint32_t layer_id;
    uint32_t open_chunk; /* The index + 1 of the chunk to append to, or 0. */
    uint64_t event_spawn_count;
} ew_spawn_stream;

typedef struct ew_emitter_state {
    bool is_inactive; /* It spawns nothing more unless its parameters change or it is fired. */
    bool is_enabled, is_local;
    bool is_coupled; /* At least one of its layers is physical. */
    uint32_t layer_count;
    uint32_t salt, priority;
    ew_emitter handle;
    ew_attachment attachment;
    ew_pose local_pose;             /* Relative to `attachment`, with its direction as Y. */
    ew_layer_conditions conditions; /* Those for which its layers were compiled. */
    ew_ticks creation_time, start_time;
    ew_ticks emitted_time; /* Every spawn before this time has been made. */
    ew_emitter_report report;
    ew_emitter_report preview_report;       /* What the last preview adds to `report`. */
    ew_spawn_stream streams[EW_MAX_LAYERS]; /* A child layer uses only `layer_id`. */
    ew_emitter_desc *desc;                  /* Allocated only up to its last layer. */
} ew_emitter_state;

/* Spawns of one root layer, evenly spaced in time along a segment of the emitter's motion. */
typedef struct ew_spawn_batch {
    ew_emitter_state *emitter;
    uint32_t layer;
    const ew_motion_segment *segment; /* In the world, even if the emitter is local. */
    const ew_attachment *attachment;
    const ew_pose *local_pose;
    double first_t, t_step; /* In fractions of `segment`. */
    uint64_t first_id, count;
    uint32_t salt;
    double brightness;
    bool is_stream;
} ew_spawn_batch;

typedef struct ew_spawn_sink {
    void (*callback)(void *user, const ew_spawn_batch *batch);
    void *user;
} ew_spawn_sink;

typedef struct ew_pending_event {
    ew_emitter emitter;
    uint32_t layer;
    /* With the layer's delay added. It is in the world's initial frame of reference or, if
     * `is_local`, as the host gave it. */
    ew_event event;
    uint64_t first_id, count;
    bool is_local;
} ew_pending_event;

size_t ew_get_emitter_desc_size(uint32_t layer_count);

/* Applies the pose, timing and rates of `emitter->desc`, and keeps the spawn counts and layer ids.
 */
void ew_emitter_apply_desc(ew_emitter_state *emitter, const ew_environment *environment,
                           ew_step_grid grid);

/* Sets the state at `time` as if the emitter had always had its current rates and speed. */
void ew_emitter_seek(ew_emitter_state *emitter, const ew_environment *environment, ew_ticks time,
                     ew_step_grid grid);
void ew_emitter_set_spawn_count(ew_emitter_state *emitter, uint32_t layer, double spawn_count);
void ew_emitter_record_burst(ew_emitter_state *emitter, uint32_t layer, bool was_spawned);

/* Emits the spawns from `emitted_time` up to but excluding `to`, and sets `emitted_time` to `to`.
 */
void ew_emitter_emit(ew_emitter_state *emitter, const ew_environment *environment, ew_ticks to,
                     ew_spawn_sink sink);

/* Emits the spawns from `emitted_time` up to and including `to`, and changes no state. */
void ew_emitter_preview(ew_emitter_state *emitter, const ew_environment *environment, ew_ticks to,
                        ew_spawn_sink sink);

/* Returns a boundary of `grid`, from `emitted_time` to `to`, before which no spawn is due. */
ew_ticks ew_emitter_find_next_spawn(const ew_emitter_state *emitter, ew_ticks to,
                                    ew_step_grid grid);

/* Sets `emitted_time` to `to` without emitting, and returns the count of the spawns that it skips.
 * Its cost is bounded, so the distance for `rate_per_metre` is exact only for short intervals. */
uint64_t ew_emitter_skip(ew_emitter_state *emitter, const ew_environment *environment, ew_ticks to,
                         ew_step_grid grid);

/* Emits nothing if the emitter is disabled, or if its space has changed since the event was fired.
 */
void ew_event_emit(const ew_pending_event *pending, ew_emitter_state *emitter,
                   const ew_environment *environment, ew_spawn_sink sink);

/* Shifts every time of an emitter that has started by `delay`. */
void ew_emitter_postpone(ew_emitter_state *emitter, ew_ticks delay);

/* Returns the seconds from a spawn to the last death of its descendants. */
double ew_emitter_get_history_duration(const ew_emitter_state *emitter);

#endif
