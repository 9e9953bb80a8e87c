#include "render/pass_encoder.h"

#include "assets/noise_texture.h"
#include "render/fog/fog.h"
#include "render/lighting/shadow_maps.h"
#include "render/transparency/transparency.h"

void ew_view_buffers_free(ew_view_buffers *buffers) {
    ew_buffer *const shared[] = {&buffers->uniforms,
                                 &buffers->tiles,
                                 &buffers->tile_volumes,
                                 &buffers->tile_grid,
                                 &buffers->previous_transforms,
                                 &buffers->haze_tiles,
                                 &buffers->haze_tile_volumes,
                                 &buffers->haze_instances};
    for (size_t i = 0; i < EW_COUNT(shared); i++) {
        ew_buffer_free(shared[i]);
    }
    for (size_t type = 0; type < EW_MAX_EFFECT_TYPES; type++) {
        for (size_t i = 0; i < EW_VIEW_BUFFERS_PER_TYPE; i++) {
            ew_buffer_free(&buffers->effects[type][i]);
        }
    }
}

void ew_pass_encoder_begin(ew_pass_encoder *encoder, const ew_texture *tile_color) {
    const ew_view_context *context = encoder->context;
    const ew_view_uniforms uniforms = ew_compute_view_uniforms(context, encoder->plan, tile_color);
    ew_buffer_upload(context->gpu, &encoder->buffers->uniforms, "emberwake view",
                     WGPUBufferUsage_Uniform, &uniforms, sizeof uniforms);
    encoder->uploaded_bytes += sizeof uniforms;
    encoder->uniforms =
        (WGPUBindGroupEntry)EW_BIND_BUFFER(EW_VIEW_BINDING, encoder->buffers->uniforms);
    encoder->depth = (WGPUBindGroupEntry)EW_BIND_VIEW(
        EW_HOST_DEPTH_BINDING,
        context->is_opaque
            ? nullptr
            : ew_texture_create_image_view(context->view->depth, context->view->depth_subresource,
                                           WGPUTextureAspect_DepthOnly));
    encoder->fog = ew_create_fog_bindings(context);
    encoder->shadow_maps = ew_create_shadow_bindings(context);
    encoder->transparency = ew_create_transparency_bindings(context);
}

void ew_pass_encoder_end(ew_pass_encoder *encoder) {
    EW_RELEASE(TextureView, encoder->depth.textureView);
    ew_bindings_release_views(&encoder->fog);
    ew_bindings_release_views(&encoder->shadow_maps);
    ew_bindings_release_views(&encoder->transparency);
}

void ew_encoder_upload(ew_pass_encoder *encoder, ew_buffer *buffer, const char *label,
                       ew_bytes bytes) {
    ew_buffer_upload(encoder->context->gpu, buffer, label, WGPUBufferUsage_Storage, bytes.data,
                     bytes.size);
    encoder->uploaded_bytes += bytes.size;
}

WGPUComputePassEncoder ew_encoder_begin_compute(const ew_pass_encoder *encoder, const char *label) {
    return ew_compute_begin(encoder->context->gpu, encoder->commands, label);
}

WGPURenderPassEncoder ew_encoder_begin_render(const ew_pass_encoder *encoder, const char *label,
                                              WGPUTexture target) {
    const ew_view_context *context = encoder->context;
    const ew_view *view = context->view;
    const WGPUTextureFormat format = wgpuTextureGetFormat(view->depth);
    const bool writes_depth = ew_view_writes_depth(context);
    WGPURenderPassColorAttachment color = {
        .view = target ? ew_texture_create_image_view(target, view->color_subresource,
                                                      WGPUTextureAspect_All)
                       : nullptr,
        .depthSlice = WGPU_DEPTH_SLICE_UNDEFINED,
        .loadOp = WGPULoadOp_Load,
        .storeOp = WGPUStoreOp_Store};
    WGPURenderPassDepthStencilAttachment depth = {
        .view = writes_depth ? ew_texture_create_image_view(view->depth, view->depth_subresource,
                                                            WGPUTextureAspect_All)
                             : nullptr,
        .depthLoadOp = WGPULoadOp_Load,
        .depthStoreOp = WGPUStoreOp_Store,
        .stencilReadOnly = format == WGPUTextureFormat_Depth24PlusStencil8 ||
                           format == WGPUTextureFormat_Depth32FloatStencil8};
    WGPURenderPassEncoder pass = ew_render_begin_desc(
        context->gpu, encoder->commands, label,
        (WGPURenderPassDescriptor){.colorAttachmentCount = target ? 1 : 0,
                                   .colorAttachments = &color,
                                   .depthStencilAttachment = writes_depth ? &depth : nullptr});
    EW_RELEASE(TextureView, color.view);
    EW_RELEASE(TextureView, depth.view);
    const ew_viewport area = view->viewport;
    wgpuRenderPassEncoderSetViewport(pass, (float)area.x, (float)area.y, (float)area.width,
                                     (float)area.height, 0, 1);
    wgpuRenderPassEncoderSetScissorRect(pass, area.x, area.y, area.width, area.height);
    return pass;
}

void ew_encoder_bind_compute(ew_pass_encoder *encoder, WGPUComputePassEncoder pass,
                             WGPUComputePipeline pipeline, const ew_bindings *bindings) {
    ew_compute_bind(encoder->context->gpu, pass, pipeline, bindings, 1);
    encoder->dispatch_count++;
}

void ew_encoder_bind_render(ew_pass_encoder *encoder, WGPURenderPassEncoder pass,
                            WGPURenderPipeline pipeline, const ew_bindings *bindings) {
    ew_render_bind(encoder->context->gpu, pass, pipeline, bindings, 1);
    encoder->draw_count++;
}

void ew_encoder_trace_impostors(ew_pass_encoder *encoder, WGPUComputePipeline kernel,
                                const ew_bindings *bindings, size_t workgroup_count) {
    ew_bindings groups[] = {{{encoder->uniforms}}, ew_bindings_join(bindings, &encoder->noise)};
    for (size_t i = 0; i < ew_bindings_count(bindings); i++) {
        groups[1].items[i].binding += EW_NOISE_BINDING_COUNT;
    }
    WGPUComputePassEncoder pass = ew_encoder_begin_compute(encoder, "emberwake impostors");
    ew_compute_bind(encoder->context->gpu, pass, kernel, groups, EW_COUNT(groups));
    ew_compute_dispatch(pass, workgroup_count);
    ew_compute_end(pass);
    encoder->dispatch_count++;
}
