/* Computes each particle's acceleration from its neighbors, for the following step to apply. */
#ifndef EW_EFFECTS_PARTICLES_SIMULATION_NEIGHBORS_H
#define EW_EFFECTS_PARTICLES_SIMULATION_NEIGHBORS_H

#include "effects/particles/storage/chunk_pool.h"
#include "gpu/pipeline_cache.h"
#include "gpu/readback.h"
#include "gpu/upload_buffer.h"

/* One layer of one chunk. */
#define EW_NEIGHBOR_LAYER(F, S)                                                   \
    F(S, vec3u, origin) /* Fixed-point, in a grid with a period of 2^20 cells. */ \
    F(S, f32, time)                                                               \
    F(S, vec3f, velocity)                                                         \
    F(S, u32, salt)                                                               \
    F(S, vec2f, radius) /* In cells. */                                           \
    F(S, vec2f, mass)
EW_SHARED_STRUCT(ew_neighbor_layer, EW_NEIGHBOR_LAYER);

#define EW_NEIGHBOR_GROUP(F, S)                          \
    F(S, f32, radius)                                    \
    F(S, f32, separation)                                \
    F(S, f32, cohesion) /* In cells per step squared. */ \
    F(S, f32, damping)                                   \
    F(S, f32, step_duration)                             \
    F(S, u32, step)                                      \
    F(S, u32, bucket_count)                              \
    F(S, f32, stacking)                                  \
    F(S, vec4f, down) /* The direction of gravity, or zero. */
EW_SHARED_STRUCT(ew_neighbor_group, EW_NEIGHBOR_GROUP);

/* One particle, in the order of the buckets. */
#define EW_NEIGHBOR(F, S)                                 \
    F(S, vec3u, position) /* Fixed-point, in the grid. */ \
    F(S, f32, radius)     /* In cells. */                 \
    F(S, vec3f, velocity) /* In cells per step. */        \
    F(S, f32, mass)                                       \
    F(S, vec3f, acceleration) /* The result, in m/s2. */  \
    F(S, u32, seed)                                       \
    F(S, vec3u, unused)                                   \
    F(S, f32, load) /* The total stiffness of its pairs, in contacts. */
EW_SHARED_STRUCT(ew_neighbor, EW_NEIGHBOR);

enum {
    EW_NEIGHBOR_KERNEL_COUNT = 9
};

typedef struct ew_neighbor_search {
    WGPUComputePipeline kernels[EW_NEIGHBOR_KERNEL_COUNT];
    EW_ARRAY(ew_neighbor_params) groups;
    EW_ARRAY(ew_neighbor_layer) layers;
    ew_work_item_list items[EW_MAX_PAGE_BUFFERS];
    ew_buffer buckets, sorted;

    /* A wrapping u32 count of the particles excluded from overfull buckets, and its readback. */
    ew_buffer overflow_counter;
    ew_readback overflow_readback;
    bool needs_readback;
    uint64_t overflow_count;
} ew_neighbor_search;

/* The destination of a step's commands. */
typedef struct ew_simulation_encoder {
    const ew_gpu *gpu;
    WGPUComputePassEncoder pass;
    ew_upload_buffer *uploads;
    uint32_t *dispatch_count;
} ew_simulation_encoder;

ew_result ew_neighbors_prepare(ew_neighbor_search *search, ew_pipeline_cache *pipelines,
                               ew_error *error);

/* Returns true if a layer of `chunk` has neighbor forces in the step that starts at `time`. */
bool ew_chunk_layer_has_neighbors(const ew_particle_chunk *chunk, const ew_layer_info *info,
                                  ew_ticks time);

/* The grid moves with `frame`, whose time is the step's start. Precondition: pending spawns are
 * recorded. */
ew_result ew_neighbors_record(ew_neighbor_search *search, const ew_simulation_encoder *target,
                              const ew_chunk_pool *pool, const ew_inertial_frame *frame,
                              ew_error *error);

/* Consumes a completed readback of the overflow count. With `encoder`, it also records the next
 * readback; without, `gpu` and `submissions` may be nullptr too. */
void ew_neighbors_read_overflows(ew_neighbor_search *search, const ew_gpu *gpu,
                                 ew_submission_tracker *submissions, WGPUCommandEncoder encoder);
void ew_neighbors_free(ew_neighbor_search *search, const ew_allocator *allocator);

#endif
