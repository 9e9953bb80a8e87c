/* The visible copies of a scene's bodies in one frame, and their draw calls. */
#ifndef HOST_BODY_INSTANCES_H
#define HOST_BODY_INSTANCES_H

#include "host/body_textures.h"
#include "host/scene_uniforms.h"

/* The values are bits, so that they also form sets. */
typedef enum host_body_kind {
    HOST_BODY_OPAQUE = 1,
    HOST_BODY_GLASS = 2, /* A surface whose opacity is below 1. */
    HOST_BODY_CLOUD = 4,
} host_body_kind;

/* The copies of one body. */
typedef struct host_body_batch {
    const host_body_mesh *mesh;
    const host_lod *lod;
    uint32_t first_instance, instance_count;
    host_body_kind kind;
    bool is_terrain;
} host_body_batch;

typedef struct host_body_instances {
    const ew_gpu *gpu;
    const host_geometry *geometry;
    ew_buffer vertices, indices, buffer;
    host_body_textures textures;
    EW_ARRAY(host_body_instance) instances;
    EW_ARRAY(host_body_batch) batches;
    unsigned kinds; /* The set of the batches' kinds. */
} host_body_instances;

/* The layout of host_vertex. */
extern const WGPUVertexBufferLayout host_vertex_layout;

/* `gpu` and `geometry` must outlive `bodies`. Free `bodies` even if this fails. */
ew_result host_bodies_create(host_body_instances *bodies, const ew_gpu *gpu,
                             const host_geometry *geometry, ew_error *error);
void host_bodies_free(host_body_instances *bodies);

/* Collects and uploads the instances of `state`. `pixel_angle` selects their LODs. */
ew_result host_bodies_update(host_body_instances *bodies, const ew_scene_state *state,
                             ew_vec3 camera, double pixel_angle, ew_error *error);

typedef struct host_body_pipeline {
    WGPURenderPipeline handle;
    bool uses_texture; /* It has bind group 1 of body.wgsl. */
} host_body_pipeline;

/* Draws the instances whose kind is in `kinds`. It adds `bodies->buffer` to `bindings`. */
void host_bodies_draw(const host_body_instances *bodies, WGPURenderPassEncoder pass, unsigned kinds,
                      host_body_pipeline pipeline, const ew_bindings *bindings);

/* Returns true if an opaque body encloses the camera but not the sphere of `radius` about the
 * camera-relative `center`. */
bool host_bodies_exclude_sphere(const host_body_instances *bodies, ew_vec3 center, double radius);

#endif
