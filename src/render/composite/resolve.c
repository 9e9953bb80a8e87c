#include "render/composite/resolve.h"

#include "library_sources.h"

enum {
    CLEAR_WORKGROUP_COUNT = 256
};

const WGPUBlendState ew_premultiplied_blend = {
    .color = {WGPUBlendOperation_Add, WGPUBlendFactor_One, WGPUBlendFactor_OneMinusSrcAlpha},
    .alpha = {WGPUBlendOperation_Add, WGPUBlendFactor_One, WGPUBlendFactor_OneMinusSrcAlpha},
};

/* Multiplies the target by the transmittance. */
static const WGPUBlendState shadow_blend = {
    .color = {WGPUBlendOperation_Add, WGPUBlendFactor_Zero, WGPUBlendFactor_OneMinusSrcAlpha},
    .alpha = {WGPUBlendOperation_Add, WGPUBlendFactor_Zero, WGPUBlendFactor_OneMinusSrcAlpha},
};

static const struct {
    size_t texture_offset; /* In ew_view. */
    uint32_t layer;
    const char *tile_fragment, *splat_fragment; /* Splats write no motion. */
    const WGPUBlendState *blend;
} targets[EW_TARGET_COUNT] = {
    {offsetof(ew_view, color), EW_LAYER_COLOR, "resolve_tile", "resolve_splats",
     &ew_premultiplied_blend},
    {offsetof(ew_view, emissive), EW_LAYER_EMISSIVE, "resolve_tile", "resolve_splats",
     &ew_premultiplied_blend},
    {offsetof(ew_view, mask), EW_LAYER_COLOR, "resolve_tile_mask", "resolve_splat_mask",
     &ew_premultiplied_blend},
    {offsetof(ew_view, motion), EW_LAYER_MOTION, "resolve_tile_motion"},
};

static WGPUTexture get_target(const ew_view *view, size_t index) {
    return *(const WGPUTexture *)((const char *)view + targets[index].texture_offset);
}

/* A dithered shadow view draws its first target, though that has no color. */
static bool is_target_drawn(const ew_view_context *context, size_t index) {
    return get_target(context->view, index) || (index == 0 && context->is_shadow);
}

ew_result ew_get_tile_pipeline(const ew_view_context *context, WGPUTexture target,
                               const char *vertex, const char *fragment,
                               const WGPUBlendState *blend, WGPURenderPipeline *pipeline,
                               ew_error *error) {
    ew_render_desc desc = ew_view_get_render_desc(context, target, vertex, fragment);
    desc.blend = blend;
    const ew_shader shader = {target ? &ew_render_composite_resolve_wgsl
                                     : &ew_render_composite_dither_wgsl};
    return ew_pipeline_cache_get_render(context->pipelines, &shader, &desc, pipeline, error);
}

ew_bindings ew_get_tile_bindings(const ew_pass_encoder *encoder, const ew_buffer *tiles,
                                 WGPUTextureView layer) {
    return (ew_bindings){
        {encoder->uniforms, EW_BIND_BUFFER(EW_TILES_BINDING, *tiles),
         EW_BIND_VIEW(EW_TILE_COLOR_BINDING, layer),
         EW_BIND_SAMPLER(EW_BILINEAR_SAMPLER_BINDING, encoder->context->gpu->clamp_sampler)}};
}

static ew_result prepare_target(ew_resolve_pass *resolve, const ew_view_context *context,
                                const ew_render_plan *plan, size_t index, ew_error *error) {
    WGPUTexture target = get_target(context->view, index);
    const char *fragment = target ? targets[index].tile_fragment : "write_dithered_depth";
    const WGPUBlendState *blend = context->is_shadow ? &shadow_blend : targets[index].blend;
    if (plan->tile_count > 0) {
        EW_TRY(ew_get_tile_pipeline(context, target, "tile_vertex", fragment, blend,
                                    &resolve->volume_tiles[index], error));
    }
    if (plan->primitive_capacity > 0) {
        EW_TRY(ew_get_tile_pipeline(context, target, "primitive_tile_vertex", fragment, blend,
                                    &resolve->primitive_tiles[index], error));
    }
    if (plan->max_splat_area == 0 || !targets[index].splat_fragment) {
        return EW_OK;
    }
    ew_render_desc desc =
        ew_view_get_render_desc(context, target, "splat_vertex", targets[index].splat_fragment);
    desc.strip = true;
    desc.blend = blend;
    return ew_pipeline_cache_get_render(context->pipelines,
                                        &(ew_shader){&ew_render_splat_splat_resolve_wgsl}, &desc,
                                        &resolve->splats[index], error);
}

ew_result ew_resolve_prepare(ew_resolve_pass *resolve, const ew_view_context *context,
                             const ew_render_plan *plan, ew_error *error) {
    *resolve = (ew_resolve_pass){};
    for (size_t i = 0; i < EW_TARGET_COUNT; i++) {
        EW_TRY(is_target_drawn(context, i) ? prepare_target(resolve, context, plan, i, error)
                                           : EW_OK);
    }
    return plan->splat_clear_mode == EW_CLEAR_BY_TILE
               ? ew_pipeline_cache_get_compute(
                     context->pipelines, &(ew_shader){&ew_render_splat_splat_resolve_wgsl},
                     "clear_splats", nullptr, &resolve->clear_splats, error)
               : EW_OK;
}

void ew_resolve_record(const ew_resolve_pass *resolve, ew_pass_encoder *encoder,
                       const ew_tile_shading_pass *shading, const ew_primitive_list *list) {
    const ew_bindings splats = {{encoder->uniforms, EW_BIND_LIST(list), EW_BIND_SPLATS(list)}};
    for (size_t i = 0; i < EW_TARGET_COUNT; i++) {
        WGPUTexture target = get_target(encoder->context->view, i);
        if (!is_target_drawn(encoder->context, i)) {
            continue;
        }
        ew_bindings tiles = ew_get_tile_bindings(encoder, &encoder->buffers->tiles,
                                                 shading->layers[targets[i].layer]);
        if (!target) {
            tiles = ew_bindings_join(
                &tiles, &(ew_bindings){{EW_BIND_VIEW(EW_TRANSMITTANCE_BINDING,
                                                     shading->transmittance_map.view)}});
        }
        WGPURenderPassEncoder pass = ew_encoder_begin_render(encoder, "emberwake blend", target);
        if (resolve->volume_tiles[i]) {
            ew_encoder_bind_render(encoder, pass, resolve->volume_tiles[i], &tiles);
            wgpuRenderPassEncoderDraw(pass, EW_VERTICES_PER_TILE * encoder->plan->tile_count, 1, 0,
                                      0);
        }
        if (resolve->primitive_tiles[i]) {
            ew_encoder_bind_render(encoder, pass, resolve->primitive_tiles[i], &tiles);
            wgpuRenderPassEncoderDrawIndirect(pass, list->bins.handle,
                                              offsetof(ew_bins_header, vertex_count));
        }
        if (resolve->splats[i]) {
            ew_encoder_bind_render(encoder, pass, resolve->splats[i], &splats);
            wgpuRenderPassEncoderDrawIndirect(
                pass, list->list.handle, offsetof(ew_primitive_list_header, splat_vertex_count));
        }
        ew_render_end(pass);
    }
    if (encoder->plan->splat_clear_mode == EW_CLEAR_WHOLE) {
        wgpuCommandEncoderClearBuffer(encoder->commands, list->splats.handle, 0,
                                      ew_get_splat_buffer_size(encoder));
    } else if (resolve->clear_splats) {
        WGPUComputePassEncoder pass = ew_encoder_begin_compute(encoder, "emberwake splats");
        ew_encoder_bind_compute(encoder, pass, resolve->clear_splats, &splats);
        ew_compute_dispatch(pass, CLEAR_WORKGROUP_COUNT);
        ew_compute_end(pass);
    }
}
