#include "render/composite/compositor.h"

static constexpr uint32_t MAX_TRANSMITTANCE_MAP_ID = UINT32_MAX >> EW_TRANSMITTANCE_ID_SHIFT;

void ew_compositor_free(ew_compositor *compositor) {
    ew_volume_bins_free(&compositor->volumes);
    ew_primitive_list_free(&compositor->primitives);
    ew_subpixel_free(&compositor->subpixel);
    ew_tile_shading_free(&compositor->shading);
}

ew_result ew_compositor_begin(ew_compositor *compositor, const ew_view_context *context,
                              ew_visible_set *visible, ew_error *error) {
    *visible = (ew_visible_set){&compositor->volumes};
    return ew_volume_bins_begin(&compositor->volumes, &context->camera,
                                context->quality_settings.min_samples_per_axis, error);
}

ew_result ew_compositor_plan(ew_compositor *compositor, const ew_view_context *context,
                             const ew_visible_set *visible, ew_render_plan *plan, ew_error *error) {
    const ew_view *view = context->view;
    EW_TRY(ew_volume_bins_finish(&compositor->volumes, error));
    EW_TRY(ew_primitive_list_plan(context, &visible->primitives, plan, error));
    ew_subpixel_plan(context, &visible->primitives, plan);

    plan->tile_count = (uint32_t)compositor->volumes.tiles.count;
    plan->has_opacity = visible->primitives.has_opacity || compositor->volumes.has_opacity;
    /* The optional outputs are summed in floating point, which repeats only in a fixed order. */
    plan->is_sorted = plan->primitive_capacity > 0 &&
                      (plan->has_opacity || context->is_opaque || view->emissive || view->motion ||
                       view->transparency.color);
    plan->transmittance_map_id =
        plan->has_opacity && (plan->max_splat_area > 0 || ew_view_is_dithered(context))
            ? compositor->transmittance_map_count++ % MAX_TRANSMITTANCE_MAP_ID + 1
            : 0;
    return EW_OK;
}

ew_result ew_compositor_prepare(ew_compositor *compositor, const ew_view_context *context,
                                const ew_render_plan *plan, const ew_volume_shader *shader,
                                ew_error *error) {
    if (ew_plan_has_primitives(plan)) {
        EW_TRY(ew_primitive_list_prepare(&compositor->primitives, context, plan, error));
    }
    if (context->is_opaque) {
        return EW_OK;
    }
    EW_TRY(ew_subpixel_prepare(&compositor->subpixel, context, plan, error));
    EW_TRY(ew_tile_shading_prepare(&compositor->shading, context, plan, shader, error));
    EW_TRY(ew_resolve_prepare(&compositor->resolve, context, plan, error));
    ew_tile_shading_reserve(&compositor->shading, context, plan);
    return EW_OK;
}

static void upload_tiles(const ew_volume_bins *bins, ew_pass_encoder *encoder) {
    const ew_gpu *gpu = encoder->context->gpu;
    ew_view_buffers *buffers = encoder->buffers;
    const bool has_list = encoder->plan->primitive_capacity > 0;
    const size_t cell_count = (size_t)bins->column_count * bins->row_count;
    /* Binning the primitives may append a tile for any cell. No binding may be empty. */
    ew_buffer_reserve(gpu, &buffers->tiles, "emberwake tiles", WGPUBufferUsage_Storage,
                      (has_list ? cell_count : 1) * sizeof(ew_tile));
    ew_buffer_reserve(gpu, &buffers->tile_grid, "emberwake tiles", WGPUBufferUsage_Storage, 1);
    ew_buffer_reserve(gpu, &buffers->previous_transforms, "emberwake volume motion",
                      WGPUBufferUsage_Storage, 1);
    if (encoder->plan->tile_count == 0) {
        return;
    }
    ew_encoder_upload(encoder, &buffers->tiles, "emberwake tiles", EW_BYTES_OF(bins->tiles));
    ew_encoder_upload(encoder, &buffers->tile_volumes, "emberwake tiles",
                      EW_BYTES_OF(bins->tile_volumes));
    if (has_list) {
        ew_encoder_upload(encoder, &buffers->tile_grid, "emberwake tiles",
                          (ew_bytes){bins->grid.items, cell_count * sizeof *bins->grid.items});
    }
    if (bins->previous_transforms.count > 0) {
        ew_encoder_upload(encoder, &buffers->previous_transforms, "emberwake volume motion",
                          EW_BYTES_OF(bins->previous_transforms));
    }
}

void ew_compositor_record(ew_compositor *compositor, ew_pass_encoder *encoder,
                          const ew_bindings *volume_bindings, ew_emit_callback callback) {
    const ew_render_plan *plan = encoder->plan;
    ew_primitive_list *list = &compositor->primitives;
    const ew_tile_shading_pass *shading = &compositor->shading;
    upload_tiles(&compositor->volumes, encoder);
    if (ew_plan_has_primitives(plan)) {
        ew_primitive_list_begin(list, encoder);
    }

    WGPUComputePassEncoder pass = ew_encoder_begin_compute(encoder, "emberwake trace");
    ew_emit_pass emit_pass = {
        pass, {{encoder->uniforms, encoder->depth, EW_BIND_LIST(list), EW_BIND_SPLATS(list)}}};
    const ew_bindings *host_inputs[] = {&encoder->fog, &encoder->shadow_maps,
                                        &encoder->transparency};
    for (size_t i = 0; i < EW_COUNT(host_inputs); i++) {
        emit_pass.bindings = ew_bindings_join(&emit_pass.bindings, host_inputs[i]);
    }
    if (ew_plan_has_primitives(plan)) {
        callback.emit(callback.user, &emit_pass);
    }
    if (plan->is_sorted) {
        ew_primitive_list_sort(list, encoder, pass);
    }
    if (plan->primitive_capacity > 0) {
        ew_primitive_list_write_masks(list, encoder, pass);
        ew_subpixel_prefilter(&compositor->subpixel, list, encoder, pass);
        ew_primitive_list_bin(list, encoder, pass);
        ew_subpixel_resolve_occlusion(&compositor->subpixel, list, encoder, pass);
    }
    ew_tile_shading_record(shading, encoder, pass, list, volume_bindings,
                           compositor->volumes.min_samples_per_axis < EW_TILE_SIZE);
    if (plan->transmittance_map_id != 0 && plan->max_splat_area > 0) {
        const ew_bindings transmittance = {
            {EW_BIND_VIEW(EW_TRANSMITTANCE_BINDING, shading->transmittance_map.view),
             EW_BIND_VIEW(EW_TILE_COLOR_BINDING, shading->layers[EW_LAYER_COLOR]),
             EW_BIND_SAMPLER(EW_BILINEAR_SAMPLER_BINDING, encoder->context->gpu->clamp_sampler)}};
        emit_pass.bindings = ew_bindings_join(&emit_pass.bindings, &transmittance);
        emit_pass.is_attenuated = true;
        callback.emit(callback.user, &emit_pass);
    }
    ew_compute_end(pass);
    ew_resolve_record(&compositor->resolve, encoder, shading, list);
}
