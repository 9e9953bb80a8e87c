/* Upsamples the shaded tiles, and blends them and the splats into the host's targets. */
#ifndef EW_RENDER_COMPOSITE_RESOLVE_H
#define EW_RENDER_COMPOSITE_RESOLVE_H

#include "render/composite/tile_shading.h"

enum {
    EW_TARGET_COUNT = 4 /* Color, emissive, mask and motion. */
};

/* The pipelines of the current view. Each is nullptr if the view does not need it. */
typedef struct ew_resolve_pass {
    WGPURenderPipeline volume_tiles[EW_TARGET_COUNT], primitive_tiles[EW_TARGET_COUNT];
    WGPURenderPipeline splats[EW_TARGET_COUNT];
    WGPUComputePipeline clear_splats;
} ew_resolve_pass;

ew_result ew_resolve_prepare(ew_resolve_pass *resolve, const ew_view_context *context,
                             const ew_render_plan *plan, ew_error *error);
void ew_resolve_record(const ew_resolve_pass *resolve, ew_pass_encoder *encoder,
                       const ew_tile_shading_pass *shading, const ew_primitive_list *list);

/* Returns a pipeline that draws tiles with entry points of resolve.wgsl or, if `target` is
 * nullptr, of dither.wgsl. */
ew_result ew_get_tile_pipeline(const ew_view_context *context, WGPUTexture target,
                               const char *vertex, const char *fragment,
                               const WGPUBlendState *blend, WGPURenderPipeline *pipeline,
                               ew_error *error);

/* `layer` is one layer of the tile color texture. */
ew_bindings ew_get_tile_bindings(const ew_pass_encoder *encoder, const ew_buffer *tiles,
                                 WGPUTextureView layer);

extern const WGPUBlendState ew_premultiplied_blend;

#endif
