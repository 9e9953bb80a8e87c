#include "render/primitive/subpixel.h"

#include "library_sources.h"

enum {
    MAX_BIN_OCCLUDERS = 512,
    MAX_VIEW_OCCLUDERS = 4 << 20,
    /* The offsets of the indirect arguments. */
    PER_PRIMITIVE = offsetof(ew_bins_header, primitive_groups),
    PER_BIN = offsetof(ew_bins_header, bin_groups),
};

void ew_subpixel_plan(const ew_view_context *context, const ew_primitive_counts *counts,
                      ew_render_plan *plan) {
    if (context->is_opaque) {
        return;
    }
    const size_t bin_share = MAX_VIEW_OCCLUDERS / ew_count_bins(&context->camera);
    const double capacity =
        ew_min(plan->primitive_capacity, ew_min(MAX_BIN_OCCLUDERS, (double)bin_share));
    plan->has_textured_sprites = counts->sprite_count + counts->puff_segment_count > 0;
    plan->occluder_capacity = counts->has_opacity ? (uint32_t)capacity : 0;
}

ew_result ew_subpixel_prepare(ew_subpixel_passes *passes, const ew_view_context *context,
                              const ew_render_plan *plan, ew_error *error) {
    ew_pipeline_cache *pipelines = context->pipelines;
    if (plan->has_textured_sprites) {
        EW_TRY(ew_pipeline_cache_get_compute(
            pipelines, &(ew_shader){&ew_render_primitive_prefilter_wgsl}, "prefilter_sprites",
            nullptr, &passes->prefilter_sprites, error));
    }
    if (plan->occluder_capacity == 0) {
        return EW_OK;
    }
    const ew_shader shader = {&ew_render_primitive_occlusion_wgsl};
    EW_TRY(ew_pipeline_cache_get_compute(pipelines, &shader, "select_occluders", nullptr,
                                         &passes->select_occluders, error));
    EW_TRY(ew_pipeline_cache_get_compute(pipelines, &shader, "find_visibilities", nullptr,
                                         &passes->find_visibilities, error));
    return ew_pipeline_cache_get_compute(pipelines, &shader, "apply_visibilities", nullptr,
                                         &passes->apply_visibilities, error);
}

void ew_subpixel_free(ew_subpixel_passes *passes) {
    ew_buffer_free(&passes->occluders);
    ew_buffer_free(&passes->visibilities);
}

static void dispatch_kernel(const ew_primitive_list *list, size_t arguments_offset,
                            ew_pass_encoder *encoder, WGPUComputePassEncoder pass,
                            WGPUComputePipeline kernel, const ew_bindings *bindings) {
    ew_encoder_bind_compute(encoder, pass, kernel, bindings);
    wgpuComputePassEncoderDispatchWorkgroupsIndirect(pass, list->bins.handle, arguments_offset);
}

void ew_subpixel_prefilter(const ew_subpixel_passes *passes, const ew_primitive_list *list,
                           ew_pass_encoder *encoder, WGPUComputePassEncoder pass) {
    if (encoder->plan->has_textured_sprites) {
        const ew_bindings textures = ew_get_sprite_bindings(encoder->context);
        const ew_bindings bindings =
            ew_bindings_join(&textures, &(ew_bindings){{encoder->uniforms, EW_BIND_LIST(list)}});
        dispatch_kernel(list, PER_PRIMITIVE, encoder, pass, passes->prefilter_sprites, &bindings);
    }
}

void ew_subpixel_resolve_occlusion(ew_subpixel_passes *passes, const ew_primitive_list *list,
                                   ew_pass_encoder *encoder, WGPUComputePassEncoder pass) {
    const ew_view_context *context = encoder->context;
    const ew_render_plan *plan = encoder->plan;
    if (plan->occluder_capacity == 0) {
        return;
    }
    ew_buffer_reserve(
        context->gpu, &passes->occluders, "emberwake occluders", WGPUBufferUsage_Storage,
        ew_count_bins(&context->camera) * plan->occluder_capacity * sizeof(ew_occluder));
    ew_buffer_reserve(context->gpu, &passes->visibilities, "emberwake visibilities",
                      WGPUBufferUsage_Storage, plan->primitive_capacity * sizeof(float));
    const ew_bindings shared = {{encoder->uniforms, EW_BIND_LIST(list), EW_BIND_BIN_RANGES(list),
                                 EW_BIND_BUFFER(EW_OCCLUDERS_BINDING, passes->occluders)}};
    const ew_bindings selection = ew_bindings_join(&shared, &(ew_bindings){{EW_BIND_BINS(list)}});
    const ew_bindings visibility = ew_bindings_join(
        &shared, &(ew_bindings){{EW_BIND_BUFFER(EW_VISIBILITIES_BINDING, passes->visibilities)}});
    dispatch_kernel(list, PER_BIN, encoder, pass, passes->select_occluders, &selection);
    dispatch_kernel(list, PER_PRIMITIVE, encoder, pass, passes->find_visibilities, &visibility);
    dispatch_kernel(list, PER_PRIMITIVE, encoder, pass, passes->apply_visibilities, &visibility);
}
