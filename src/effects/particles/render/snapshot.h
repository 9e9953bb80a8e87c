/* The particles of one published frame. The snapshot copies no particle: it lists what each chunk
 * needs to be drawn, and holds references to the GPU buffers. */
#ifndef EW_EFFECTS_PARTICLES_RENDER_SNAPSHOT_H
#define EW_EFFECTS_PARTICLES_RENDER_SNAPSHOT_H

#include "effects/particles/storage/chunk_pool.h"
#include "render/proxy_lights.h"
#include "render/view_context.h"

/* One layer of one chunk. */
typedef struct ew_draw_batch {
    ew_batch_params params;
    /* These point into the layer table, which keeps them until the frame is released. */
    const ew_layer_info *info;
    const ew_layer_params *layer_params, *root_params;
    ew_vec3 origin, velocity;
    ew_chunk_bounds bounds;
    uint32_t first_item, count, buffer_index;
    uint64_t first_id;
    ew_emitter emitter;
    /* The root layer's spawns, in the chunk's frame, for the estimate of its light. */
    struct {
        ew_vec3f position, velocity;
        ew_vec2f times;
    } spawn;
    float haze;
} ew_draw_batch;

typedef struct ew_particle_light {
    ew_light_sample sample;
    double haze;       /* The sum of each batch's haze times its power. */
    ew_emitter stream; /* All zeros for a burst. */
    bool collides;
    ew_vec3 spawn_position;
} ew_particle_light;

/* One light for all the streams of each emitter, and one for each batch of each burst. */
typedef struct ew_particle_lights {
    EW_ARRAY(ew_particle_light) list;
    EW_ARRAY(uint32_t) index_by_emitter;
} ew_particle_lights;

typedef struct ew_particle_snapshot {
    EW_ARRAY(ew_draw_batch) batches; /* In ascending order of `buffer_index`. */
    ew_work_item_list items;         /* In the order of their batches. */
    EW_ARRAY(ew_spawn_params) spawn_params;
    ew_buffer spawn_buffer;
    ew_buffer layer_buffer, page_buffers[EW_MAX_PAGE_BUFFERS]; /* Shared references. */
    ew_air_buffer air_buffer;
    /* These three are for the estimates of lights, and are set only if there is an air field. */
    ew_air_field air_field;
    ew_air uniform_air;
    ew_vec3 host_origin;
    uint32_t page_buffer_mask; /* A bit for each page buffer whose slots it reads. */
    uint64_t serial;           /* The layer table's, when the frame was published. */
    bool has_haze, has_colliding_lights;
    bool has_lights; /* `lights` has been estimated. */
    ew_particle_lights lights;
} ew_particle_snapshot;

/* Collects the spawns that a frame displays before their step is taken. */
typedef struct ew_spawn_preview {
    ew_particle_snapshot *snapshot; /* If nullptr, the spawns are only counted. */
    const ew_chunk_pool *pool;
    ew_ticks time;
    uint64_t allocated_count;
    ew_result result;
    ew_error *error;
} ew_spawn_preview;

/* The callback of an ew_spawn_sink whose `user` is an ew_spawn_preview. */
void ew_spawn_preview_add(void *user, const ew_spawn_batch *batch);

/* Empties the snapshot. Add the preview's batches next, and then the chunks. */
void ew_particle_snapshot_begin(ew_particle_snapshot *snapshot, const ew_environment *environment,
                                ew_ticks time);
ew_result ew_particle_snapshot_add_chunks(ew_particle_snapshot *snapshot, const ew_chunk_pool *pool,
                                          ew_ticks time, ew_error *error);

/* Returns the bindings that evaluate.wgsl needs besides its batches and work items. */
ew_bindings ew_particle_snapshot_get_bindings(const ew_particle_snapshot *snapshot,
                                              const ew_frame_constants *frame,
                                              uint32_t buffer_index);

/* Drops the shared references. */
void ew_particle_snapshot_release_buffers(ew_particle_snapshot *snapshot);
void ew_particle_snapshot_free(ew_particle_snapshot *snapshot, const ew_allocator *allocator);

#endif
