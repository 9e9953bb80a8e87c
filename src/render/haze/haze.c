#include "render/haze/haze.h"

#include "assets/noise_texture.h"
#include "core/math.h"
#include "library_sources.h"
#include "render/debug_view.h"

EW_SHADER_HEADER(ew_render_haze_haze_h, EW_WGSL_STRUCT(HazeInstance, EW_HAZE_INSTANCE));

/* In radians, at a strength of 1. Air's refractivity is 0.0003, and a ray crosses many eddies. */
static constexpr double MAX_DEFLECTION = 0.005;
/* In pixels. Haze with a smaller displacement or radius is invisible. */
static constexpr double MIN_DISPLACEMENT = 0.1;
static constexpr double MIN_RADIUS = 14;

static ew_result add_source(ew_haze_pass *haze, const ew_view_context *context,
                            const ew_haze_source *source, ew_error *error) {
    const ew_view_camera *camera = &context->camera;
    const ew_volume cone = {ew_to_view_point(camera, source->position),
                            ew_to_view_direction(camera, source->axis),
                            source->length,
                            source->start_radius,
                            source->end_radius,
                            .index = (uint32_t)haze->instances.count};
    const double pixel_size =
        ew_camera_get_pixel_size(camera, cone.start.z + ew_min(cone.axis.z * cone.length, 0));
    const double deflection =
        MAX_DEFLECTION * source->strength * context->view->haze *
        ew_get_quality_weight(context, EW_QUALITY_BALANCED) *
        ew_smoothstep(MIN_RADIUS, 2 * MIN_RADIUS, source->end_radius / pixel_size);
    if (deflection <= MIN_DISPLACEMENT * fabs(camera->y.slope_scale) || deflection == 0 ||
        haze->instances.count == EW_MAX_VOLUMES) {
        return EW_OK;
    }
    const size_t previous_count = haze->bins.volumes.count;
    EW_TRY(
        EW_RESERVE(&context->gpu->allocator, &haze->instances, haze->instances.count + 1, error));
    EW_TRY(ew_volume_bins_add(&haze->bins, &cone, error));
    const double periods = source->eddy_phase / EW_NOISE_CELLS;
    haze->instances.items[haze->instances.count] = (ew_haze_instance){
        .start = ew_to_vec3f(cone.start),
        .length = (float)cone.length,
        .axis = ew_to_vec3f(cone.axis),
        .deflection = (float)deflection,
        .tangent = ew_to_vec3f(ew_to_view_direction(
            camera, ew_perpendicular(source->axis, (ew_vec3){0.36, 0.48, 0.8}))),
        .start_radius = (float)cone.start_radius,
        .noise_offset = ew_to_vec3f((ew_vec3){ew_fract(-periods), ew_fract(0.0618034 * periods),
                                              ew_fract(0.1414214 * periods)}),
        .radius_slope = (float)((cone.end_radius - cone.start_radius) / cone.length),
    };
    haze->instances.count += haze->bins.volumes.count - previous_count;
    return EW_OK;
}

ew_result ew_haze_cull(ew_haze_pass *haze, const ew_view_context *context,
                       const ew_haze_source_list *sources, ew_error *error) {
    haze->instances.count = 0;
    if (sources->count == 0 || context->is_opaque || context->view->haze == 0 ||
        !ew_debug_shows_radiance(context->view->debug) ||
        ew_get_quality_weight(context, EW_QUALITY_BALANCED) == 0) {
        return EW_OK;
    }

    EW_TRY(ew_volume_bins_begin(&haze->bins, &context->camera, EW_TILE_SIZE, error));
    for (size_t i = 0; i < sources->count; i++) {
        EW_TRY(add_source(haze, context, &sources->items[i], error));
    }
    return ew_volume_bins_finish(&haze->bins, error);
}

ew_result ew_haze_prepare(ew_haze_pass *haze, const ew_view_context *context, ew_error *error) {
    static const WGPUBlendState color_only_blend = {
        .color = {WGPUBlendOperation_Add, WGPUBlendFactor_One, WGPUBlendFactor_OneMinusSrcAlpha},
        .alpha = {WGPUBlendOperation_Add, WGPUBlendFactor_Zero, WGPUBlendFactor_One},
    };
    EW_TRY(ew_pipeline_cache_get_compute(
        context->pipelines, &(ew_shader){&ew_render_haze_haze_wgsl, context->shader_features},
        "refract_tiles", nullptr, &haze->refract, error));
    return ew_get_tile_pipeline(context, context->view->color, "tile_vertex", "resolve_tile",
                                &color_only_blend, &haze->resolve, error);
}

void ew_haze_record(const ew_haze_pass *haze, ew_pass_encoder *encoder,
                    const ew_tile_shading_pass *shading) {
    static const char label[] = "emberwake haze";
    ew_view_buffers *buffers = encoder->buffers;
    WGPUTexture target = encoder->context->view->color;
    const ew_bytes tiles = EW_BYTES_OF(haze->bins.tiles);
    ew_encoder_upload(encoder, &buffers->haze_tiles, label, tiles);
    ew_encoder_upload(encoder, &buffers->haze_tile_volumes, label,
                      EW_BYTES_OF(haze->bins.tile_volumes));
    ew_encoder_upload(encoder, &buffers->haze_instances, label, EW_BYTES_OF(haze->instances));
    WGPUTextureView color = ew_texture_create_image_view(
        target, encoder->context->view->color_subresource, WGPUTextureAspect_All);
    const ew_bindings inputs = {
        {encoder->uniforms, encoder->depth,
         EW_BIND_RANGE(EW_TILES_BINDING, buffers->haze_tiles, tiles.size),
         EW_BIND_BUFFER(EW_TILE_VOLUMES_BINDING, buffers->haze_tile_volumes),
         EW_BIND_VIEW(EW_TILE_COLOR_OUT_BINDING, shading->layers[EW_LAYER_COLOR]),
         EW_BIND_BUFFER(EW_HAZE_INSTANCES_BINDING, buffers->haze_instances),
         EW_BIND_VIEW(EW_HOST_COLOR_BINDING, color)}};
    const ew_bindings groups[] = {ew_bindings_join(&inputs, &encoder->transparency),
                                  encoder->noise};
    WGPUComputePassEncoder compute_pass = ew_encoder_begin_compute(encoder, label);
    ew_compute_bind(encoder->context->gpu, compute_pass, haze->refract, groups, 2);
    ew_compute_dispatch(compute_pass, haze->bins.tiles.count);
    ew_compute_end(compute_pass);
    encoder->dispatch_count++;
    wgpuTextureViewRelease(color);

    const ew_bindings bindings =
        ew_get_tile_bindings(encoder, &buffers->haze_tiles, shading->layers[EW_LAYER_COLOR]);
    WGPURenderPassEncoder render_pass = ew_encoder_begin_render(encoder, label, target);
    ew_encoder_bind_render(encoder, render_pass, haze->resolve, &bindings);
    wgpuRenderPassEncoderDraw(render_pass, EW_VERTICES_PER_TILE * (uint32_t)haze->bins.tiles.count,
                              1, 0, 0);
    ew_render_end(render_pass);
}

void ew_haze_free(ew_haze_pass *haze) {
    ew_volume_bins_free(&haze->bins);
    ew_free(haze->bins.allocator, haze->instances.items);
}
