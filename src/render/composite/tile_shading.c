#include "render/composite/tile_shading.h"

#include "library_sources.h"

enum {
    EW_CLASSIFY_WORKGROUP_SIZE = 64
};

EW_SHADER_HEADER(ew_render_composite_tile_shading_h, EW_WGSL_U32(LAYER_COLOR),
                 EW_WGSL_U32(LAYER_EMISSIVE), EW_WGSL_U32(LAYER_MOTION),
                 EW_WGSL_U32(TRANSMITTANCE_ID_SHIFT), EW_WGSL_U32(CLASSIFY_WORKGROUP_SIZE));

static bool has_outputs(const ew_view *view) {
    return view->emissive || view->motion;
}

/* `volumes` is nullptr for the tiles that hold primitives alone. */
static ew_result get_kernel(const ew_view_context *context, const ew_render_plan *plan,
                            const ew_volume_shader *volumes, const char *entry_point,
                            WGPUComputePipeline *kernel, ew_error *error) {
    ew_shader shader = {&ew_render_composite_tile_shading_wgsl, context->shader_features};
    ew_constants constants = {{{"OUTPUTS", has_outputs(context->view)}}};
    shader.features |= plan->primitive_capacity > 0 ? EW_SHADER_PRIMITIVES : 0;
    if (volumes) {
        shader.features |= EW_SHADER_VOLUMES;
        shader.extension = volumes->source;
        shader.extension_key = volumes->key;
        constants.items[1] = volumes->constant;
    }
    return ew_pipeline_cache_get_compute(context->pipelines, &shader, entry_point, &constants,
                                         kernel, error);
}

static ew_result get_kernels(const ew_view_context *context, const ew_render_plan *plan,
                             const ew_volume_shader *volumes, ew_tile_kernels *kernels,
                             ew_error *error) {
    EW_TRY(get_kernel(context, plan, volumes, "shade_tiles", &kernels->shade, error));
    return plan->transmittance_map_id != 0
               ? get_kernel(context, plan, volumes, "build_transmittance",
                            &kernels->build_transmittance, error)
               : EW_OK;
}

ew_result ew_tile_shading_prepare(ew_tile_shading_pass *shading, const ew_view_context *context,
                                  const ew_render_plan *plan, const ew_volume_shader *shader,
                                  ew_error *error) {
    shading->volume_tiles = shading->primitive_tiles = (ew_tile_kernels){};
    if (plan->tile_count > 0) {
        EW_TRY(get_kernels(context, plan, shader, &shading->volume_tiles, error));
        EW_TRY(get_kernel(context, plan, shader, "classify_tiles", &shading->classify, error));
    }
    return plan->primitive_capacity > 0
               ? get_kernels(context, plan, nullptr, &shading->primitive_tiles, error)
               : EW_OK;
}

static void release_layers(ew_tile_shading_pass *shading) {
    for (size_t i = 0; i < EW_TILE_LAYER_COUNT; i++) {
        EW_RELEASE(TextureView, shading->layers[i]);
    }
}

void ew_tile_shading_reserve(ew_tile_shading_pass *shading, const ew_view_context *context,
                             const ew_render_plan *plan) {
    ew_texture_desc desc = {
        .label = "emberwake tile color",
        .width = (uint32_t)ew_round_up(context->camera.width, EW_TILE_SIZE),
        .height = (uint32_t)ew_round_up(context->camera.height, EW_TILE_SIZE),
        .layers = has_outputs(context->view) ? EW_TILE_LAYER_COUNT : 1,
        .format = WGPUTextureFormat_RGBA16Float,
        .usage = WGPUTextureUsage_StorageBinding | WGPUTextureUsage_TextureBinding,
    };
    if (ew_texture_reserve(context->gpu, &shading->tile_color, desc)) {
        release_layers(shading);
        for (uint32_t i = 0; i < shading->tile_color.layers; i++) {
            shading->layers[i] =
                ew_texture_create_layer_view(shading->tile_color.handle, i, WGPUTextureAspect_All);
        }
    }
    if (plan->transmittance_map_id != 0) {
        desc.label = "emberwake transmittance";
        desc.width /= EW_BLOCK_SIZE;
        desc.height /= EW_BLOCK_SIZE;
        desc.layers = EW_TRANSMITTANCE_LAYER_COUNT;
        desc.format = WGPUTextureFormat_RGBA32Uint;
        ew_texture_reserve(context->gpu, &shading->transmittance_map, desc);
    }
}

void ew_tile_shading_free(ew_tile_shading_pass *shading) {
    release_layers(shading);
    ew_texture_free(&shading->tile_color);
    ew_texture_free(&shading->transmittance_map);
}

/* What the dispatches of one view share. */
typedef struct dispatch_context {
    ew_pass_encoder *encoder;
    WGPUComputePassEncoder pass;
    const ew_primitive_list *list;
    const ew_bindings *volume_bindings;
    ew_bindings inputs;
} dispatch_context;

static void dispatch_volume_tiles(const dispatch_context *context, WGPUComputePipeline kernel,
                                  WGPUBindGroupEntry output) {
    ew_pass_encoder *encoder = context->encoder;
    const ew_view_buffers *buffers = encoder->buffers;
    const ew_bindings inputs = {
        {output, EW_BIND_BUFFER(EW_TILE_VOLUMES_BINDING, buffers->tile_volumes),
         EW_BIND_BUFFER(EW_PREVIOUS_TRANSFORMS_BINDING, buffers->previous_transforms)}};
    const ew_bindings bindings = ew_bindings_join(&inputs, &encoder->fog);
    const ew_bindings groups[] = {ew_bindings_join(&context->inputs, &bindings),
                                  *context->volume_bindings};
    ew_compute_bind(encoder->context->gpu, context->pass, kernel, groups, 2);
    /* The rows have a fixed length, as in the indirect dispatch: see get_tile_index. */
    wgpuComputePassEncoderDispatchWorkgroups(
        context->pass, (uint32_t)ew_min(encoder->plan->tile_count, EW_TILES_PER_DISPATCH_ROW),
        (uint32_t)ew_divide_up(encoder->plan->tile_count, EW_TILES_PER_DISPATCH_ROW),
        encoder->context->workgroups_per_tile);
    encoder->dispatch_count++;
}

static void dispatch_primitive_tiles(const dispatch_context *context, WGPUComputePipeline kernel,
                                     WGPUBindGroupEntry output) {
    const ew_bindings bindings = ew_bindings_join(&context->inputs, &(ew_bindings){{output}});
    ew_encoder_bind_compute(context->encoder, context->pass, kernel, &bindings);
    wgpuComputePassEncoderDispatchWorkgroupsIndirect(context->pass, context->list->bins.handle,
                                                     offsetof(ew_bins_header, tile_groups_x));
}

void ew_tile_shading_record(const ew_tile_shading_pass *shading, ew_pass_encoder *encoder,
                            WGPUComputePassEncoder pass, const ew_primitive_list *list,
                            const ew_bindings *volume_bindings, bool refines) {
    const ew_bindings textures = ew_get_sprite_bindings(encoder->context);
    const ew_bindings tile_inputs = ew_bindings_join(
        &encoder->transparency,
        &(ew_bindings){{encoder->uniforms, encoder->depth,
                        EW_BIND_BUFFER(EW_TILES_BINDING, encoder->buffers->tiles)}});
    const ew_bindings primitive_inputs =
        ew_bindings_join(&textures, &(ew_bindings){{EW_BIND_LIST(list), EW_BIND_BINS(list)}});
    const dispatch_context context = {encoder, pass, list, volume_bindings,
                                      shading->primitive_tiles.shade
                                          ? ew_bindings_join(&tile_inputs, &primitive_inputs)
                                          : tile_inputs};
    const WGPUBindGroupEntry color =
        EW_BIND_VIEW(EW_TILE_COLOR_OUT_BINDING, shading->tile_color.view);
    const WGPUBindGroupEntry transmittance =
        EW_BIND_VIEW(EW_TRANSMITTANCE_BINDING, shading->transmittance_map.view);

    if (shading->volume_tiles.shade) {
        dispatch_volume_tiles(&context, shading->volume_tiles.shade, color);
    }
    if (shading->volume_tiles.shade && refines) {
        const ew_bindings bindings = ew_bindings_join(
            &tile_inputs,
            &(ew_bindings){{EW_BIND_VIEW(EW_TILE_COLOR_BINDING, shading->layers[EW_LAYER_COLOR])}});
        ew_encoder_bind_compute(encoder, pass, shading->classify, &bindings);
        ew_compute_dispatch(pass,
                            ew_divide_up(encoder->plan->tile_count, EW_CLASSIFY_WORKGROUP_SIZE));
        dispatch_volume_tiles(&context, shading->volume_tiles.shade, color);
    }
    if (shading->primitive_tiles.shade) {
        dispatch_primitive_tiles(&context, shading->primitive_tiles.shade, color);
    }
    if (shading->volume_tiles.build_transmittance) {
        dispatch_volume_tiles(&context, shading->volume_tiles.build_transmittance, transmittance);
    }
    if (shading->primitive_tiles.build_transmittance) {
        dispatch_primitive_tiles(&context, shading->primitive_tiles.build_transmittance,
                                 transmittance);
    }
}
