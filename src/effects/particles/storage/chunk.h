/* A chunk holds consecutive spawns of one root layer and their descendants. They share a frame of
 * reference, and are freed together. */
#ifndef EW_EFFECTS_PARTICLES_STORAGE_CHUNK_H
#define EW_EFFECTS_PARTICLES_STORAGE_CHUNK_H

#include "effects/particles/simulation/emitter.h"
#include "effects/particles/storage/page_allocator.h"

/* Small batches share a chunk within each window of this many steps. Windows are aligned to time 0,
 * so that a replay after a seek groups spawns as continuous playback does. */
#define EW_WINDOW_STEPS 32

/* The root layer of a chunk, or one of its descendants. */
typedef struct ew_chunk_layer {
    uint32_t layer_id;
    ew_page_list pages;
} ew_chunk_layer;

/* The air and gravity at a chunk's origin, in the axes in which it is simulated. */
typedef struct ew_chunk_forces {
    ew_vec3 wind, gravity;
    double density_ratio; /* The density over that at sea level. */
    bool has_air_field;   /* The air varies with position. */
} ew_chunk_forces;

/* The extremes of the forces that a chunk's particles may have met, for its bounds. */
typedef struct ew_force_limits {
    double max_wind_speed; /* In the chunk's frame. */
    double max_gravity, min_density_ratio, max_density_ratio;
} ew_force_limits;

typedef struct ew_particle_chunk {
    bool is_retired; /* It no longer counts toward the budget, but may still hold pages. */
    bool has_slots;  /* If false, `spawn_params` determines every particle. */
    bool is_stream, ignores_density;
    bool is_local;                /* `frame` and all vectors are in its parent's axes. */
    bool has_analytic_layer;      /* A layer depends on the air, and keeps the initial forces. */
    bool is_physical;             /* At least one of its layers is physical. */
    bool is_coupled;              /* Its emitter was coupled when it was spawned. */
    bool is_upright;              /* Its spawns have `rotation`, and not the emitter's. */
    uint8_t converted_layer_mask; /* The `layers` that a conversion is bringing up to date. */
    bool is_provisional; /* It holds spawns that a frame displays early, until the next advance. */
    uint32_t count, slots_per_root, layer_count;
    uint32_t buffer_index, salt, priority;
    uint64_t first_id;
    ew_emitter emitter;
    ew_ticks first_spawn_time, last_spawn_time, end_time;
    ew_ticks close_time;     /* No spawn at or after this time is appended. */
    ew_ticks simulated_time; /* The time of the state in its slots. */
    ew_inertial_frame frame; /* Its time is the epoch, which is on the step grid. */
    double brightness;
    ew_chunk_forces initial_forces; /* Analytic particles keep these. */
    ew_chunk_forces forces;         /* As of the last step. */
    ew_force_limits limits;
    ew_quat rotation;                           /* The emitter's, at the first spawn. */
    double max_spawn_distance, max_spawn_speed; /* For bounds, in `frame`. */
    ew_chunk_layer layers[EW_MAX_LAYERS];
    ew_spawn_params spawn_params;
    ew_attachment attachment;
    ew_pose local_pose;
    ew_pose_sample last_parent_pose; /* If `is_local`, for when the parent is destroyed. */
} ew_particle_chunk;

static inline ew_ticks ew_segment_get_time(const ew_motion_segment *segment, double t) {
    return segment->from + (ew_ticks)(t * (double)(segment->to - segment->from));
}

/* Initializes an empty chunk for `batch`. It adds no reference to the chunk's layers. */
void ew_chunk_init(ew_particle_chunk *chunk, const ew_spawn_batch *batch,
                   const ew_layer_table *layers, const ew_environment *environment,
                   ew_step_grid grid);

/* Returns true if `batch` can be appended with no loss of precision and no change of forces. */
bool ew_chunk_can_append(const ew_particle_chunk *chunk, const ew_spawn_batch *batch,
                         const ew_environment *environment);

/* Adds `batch` to the chunk's count and bounds, and returns its spawns in the chunk's frame. */
ew_spawn_params ew_chunk_append(ew_particle_chunk *chunk, const ew_spawn_batch *batch,
                                const ew_layer_table *layers, ew_step_grid grid);

/* Returns the start of the step that contains `time`, rounded as get_step_window rounds it. */
float ew_chunk_get_step_start(const ew_particle_chunk *chunk, ew_ticks time, ew_step_grid grid);

/* Shifts the chunk's times by `delay`. Its particles keep their ages, and move with its origin or,
 * if it is physical, at `velocity`. */
void ew_chunk_postpone(ew_particle_chunk *chunk, ew_ticks delay, ew_vec3 velocity);

/* The caller sets `origin`, `origin_velocity` and `visibility`, which depend on the view. */
void ew_chunk_get_batch_params(const ew_particle_chunk *chunk, uint32_t layer_index,
                               const ew_layer_table *layers, const ew_environment *environment,
                               ew_ticks time, ew_batch_params *params);

/* Upper bounds on the distance and speed of one layer's particles, in the chunk's frame. */
typedef struct ew_chunk_bounds {
    double radius, speed;
} ew_chunk_bounds;

void ew_chunk_get_bounds(const ew_particle_chunk *chunk, const ew_layer_table *layers,
                         const ew_environment *environment, ew_ticks time, ew_chunk_bounds *bounds);

#endif
