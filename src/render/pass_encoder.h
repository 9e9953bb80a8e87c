/* Records the passes of one view into the host's command encoder, and counts the work. */
#ifndef EW_RENDER_PASS_ENCODER_H
#define EW_RENDER_PASS_ENCODER_H

#include "gpu/upload_buffer.h"
#include "render/bindings.h"
#include "render/view_context.h"

enum {
    EW_VIEW_BUFFERS_PER_TYPE = 5
};

/* The data that one view uploads. Queue writes take effect before the whole of the next submit, so
 * each view of each unreleased frame has its own. All zeros is empty. */
typedef struct ew_view_buffers {
    ew_buffer uniforms;
    ew_buffer tiles, tile_volumes, tile_grid, previous_transforms;
    ew_buffer haze_tiles, haze_tile_volumes, haze_instances;
    ew_buffer effects[EW_MAX_EFFECT_TYPES][EW_VIEW_BUFFERS_PER_TYPE];
} ew_view_buffers;

void ew_view_buffers_free(ew_view_buffers *buffers);

typedef struct ew_pass_encoder {
    const ew_view_context *context;
    const ew_render_plan *plan;
    WGPUCommandEncoder commands;
    ew_view_buffers *buffers;
    ew_bindings noise; /* Of the baked noise, in group 1. */
    /* ew_pass_encoder_begin sets these. Each list is empty if the view lacks that input. */
    WGPUBindGroupEntry uniforms, depth;
    ew_bindings fog, shadow_maps, transparency;
    uint32_t dispatch_count, draw_count;
    size_t uploaded_bytes;
} ew_pass_encoder;

/* Uploads the view's uniforms. `tile_color` is the texture that tile shading writes. */
void ew_pass_encoder_begin(ew_pass_encoder *encoder, const ew_texture *tile_color);
void ew_pass_encoder_end(ew_pass_encoder *encoder);

/* `buffer` is one of `encoder->buffers`, and gets storage usage. */
void ew_encoder_upload(ew_pass_encoder *encoder, ew_buffer *buffer, const char *label,
                       ew_bytes bytes);

WGPUComputePassEncoder ew_encoder_begin_compute(const ew_pass_encoder *encoder, const char *label);

/* Begins a pass over the viewport. In a view that writes depth it has that attachment, and
 * `target` may be nullptr. */
WGPURenderPassEncoder ew_encoder_begin_render(const ew_pass_encoder *encoder, const char *label,
                                              WGPUTexture target);

/* Each sets a pipeline and bind group 0, and counts the dispatch or draw that the caller then
 * records. */
void ew_encoder_bind_compute(ew_pass_encoder *encoder, WGPUComputePassEncoder pass,
                             WGPUComputePipeline pipeline, const ew_bindings *bindings);
void ew_encoder_bind_render(ew_pass_encoder *encoder, WGPURenderPassEncoder pass,
                            WGPURenderPipeline pipeline, const ew_bindings *bindings);

/* Records a pass of `workgroup_count` workgroups of a kernel that traces one effect type's volumes.
 * `bindings` are numbered from 0, and follow those of the noise in group 1. */
void ew_encoder_trace_impostors(ew_pass_encoder *encoder, WGPUComputePipeline kernel,
                                const ew_bindings *bindings, size_t workgroup_count);

#endif
