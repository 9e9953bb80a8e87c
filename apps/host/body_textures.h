/* The base color textures of a scene's bodies on the GPU. */
#ifndef HOST_BODY_TEXTURES_H
#define HOST_BODY_TEXTURES_H

#include "gpu/pass.h"
#include "host/geometry.h"

typedef struct host_gpu_texture {
    ew_texture texture;
    WGPUSampler sampler;
    WGPUBindGroup group; /* It is created on first use with each pipeline. */
} host_gpu_texture;

typedef struct host_body_textures {
    /* Indexed by host_part.texture, so item 0 is white. */
    host_gpu_texture *items;
    size_t count;
    bool has_images; /* Some texture is not item 0. */
    bool has_alpha;  /* Some texture has a coverage below 1. */
} host_body_textures;

/* Free `textures` even if this fails. */
ew_result host_body_textures_create(host_body_textures *textures, const ew_gpu *gpu,
                                    const host_geometry *geometry, ew_error *error);
void host_body_textures_free(host_body_textures *textures, const ew_gpu *gpu);

/* Sets bind group 1 of `pipeline`. Call host_body_textures_unbind before using another pipeline. */
void host_body_textures_bind(const host_body_textures *textures, const ew_gpu *gpu,
                             WGPURenderPassEncoder pass, WGPURenderPipeline pipeline,
                             uint32_t index);
void host_body_textures_unbind(const host_body_textures *textures);

#endif
