/* Pipelines, and the passes that run them. Layouts are derived from the shaders. */
#ifndef EW_GPU_PASS_H
#define EW_GPU_PASS_H

#include "gpu/buffer.h"
#include "gpu/texture.h"

enum {
    EW_MAX_CONSTANTS = 4,
    EW_MAX_BINDINGS = 24
};

typedef struct ew_constant {
    const char *name;
    double value;
} ew_constant;

/* Values for `override` declarations. The list ends at the first item without a name. */
typedef struct ew_constants {
    ew_constant items[EW_MAX_CONSTANTS];
} ew_constants;

/* `constants` may be nullptr. */
WGPUComputePipeline ew_compute_pipeline_create(const ew_gpu *gpu, WGPUShaderModule module,
                                               const char *entry_point,
                                               const ew_constants *constants);

typedef struct ew_render_desc {
    const char *vertex;
    const char *fragment; /* May be nullptr. */
    ew_constants constants;
    bool strip;        /* Selects a triangle strip instead of a list. */
    WGPUCullMode cull; /* 0 means no culling. */
    const WGPUVertexBufferLayout *vertices;
    WGPUTextureFormat format; /* 0 means no color target. */
    const WGPUBlendState *blend;
    WGPUTextureFormat
        depth_format; /* 0 means no depth. Depth is tested and written; stencil is not. */
    WGPUCompareFunction depth_compare;
    uint32_t samples; /* The sample count; 0 means 1. */
} ew_render_desc;

WGPURenderPipeline ew_render_pipeline_create(const ew_gpu *gpu, WGPUShaderModule module,
                                             const ew_render_desc *desc);

/* One bind group's entries. The list ends at the first entry that binds nothing. */
typedef struct ew_bindings {
    WGPUBindGroupEntry items[EW_MAX_BINDINGS];
} ew_bindings;

#define EW_BIND_BUFFER(slot, from) \
    {.binding = (slot), .buffer = (from).handle, .size = WGPU_WHOLE_SIZE}
#define EW_BIND_VIEW(slot, view) {.binding = (slot), .textureView = (view)}
#define EW_BIND_SAMPLER(slot, from) {.binding = (slot), .sampler = (from)}

/* Binds the first `byte_count` bytes, so that arrayLength gives the item count. */
#define EW_BIND_RANGE(slot, from, byte_count) \
    {.binding = (slot), .buffer = (from).handle, .size = (byte_count)}

size_t ew_bindings_count(const ew_bindings *bindings);

/* Precondition, which traps in every build: the two have at most EW_MAX_BINDINGS entries together.
 */
ew_bindings ew_bindings_join(const ew_bindings *first, const ew_bindings *second);

/* Releases the texture views of `bindings`, and empties it. */
void ew_bindings_release_views(ew_bindings *bindings);

WGPUComputePassEncoder ew_compute_begin(const ew_gpu *gpu, WGPUCommandEncoder encoder,
                                        const char *label);
/* Sets the pipeline and its first `group_count` bind groups. */
void ew_compute_bind(const ew_gpu *gpu, WGPUComputePassEncoder pass, WGPUComputePipeline pipeline,
                     const ew_bindings *groups, uint32_t group_count);
/* Dispatches `group_count` workgroups, in two dimensions if one would exceed the limit. A few extra
 * may then run, so the kernel must check its index. */
void ew_compute_dispatch(WGPUComputePassEncoder pass, size_t group_count);
void ew_compute_end(WGPUComputePassEncoder pass);

/* Begins a pass from `desc`, with its label and timestamps filled in. */
WGPURenderPassEncoder ew_render_begin_desc(const ew_gpu *gpu, WGPUCommandEncoder encoder,
                                           const char *label, WGPURenderPassDescriptor desc);

/* Begins a pass with one color target and no depth. */
WGPURenderPassEncoder ew_render_begin(const ew_gpu *gpu, WGPUCommandEncoder encoder,
                                      const char *label, WGPUTextureView target, WGPULoadOp load);
void ew_render_bind(const ew_gpu *gpu, WGPURenderPassEncoder pass, WGPURenderPipeline pipeline,
                    const ew_bindings *groups, uint32_t group_count);
void ew_render_end(WGPURenderPassEncoder pass);

/* Records a whole pass that runs `pipeline`, whose vertex shader is fullscreen_vertex, over all of
 * `target`. */
void ew_render_fullscreen(const ew_gpu *gpu, WGPUCommandEncoder encoder, const char *label,
                          WGPURenderPipeline pipeline, const ew_bindings *bindings,
                          WGPUTextureView target, WGPULoadOp load);

#endif
