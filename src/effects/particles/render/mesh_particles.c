#include "effects/particles/render/mesh_particles.h"

#include "effects/particles/layout.h"
#include "library_sources.h"

EW_SHADER_HEADER(ew_effects_particles_render_mesh_particles_h, EW_WGSL_U32(MESH_TARGET_COLOR),
                 EW_WGSL_U32(MESH_TARGET_MOTION), EW_WGSL_FLOAT(MAX_UNRESOLVED_MESH_RADIUS));

static WGPUTexture get_target(const ew_view *view, size_t index) {
    const WGPUTexture targets[EW_MESH_TARGET_COUNT] = {view->color, view->emissive, view->motion};
    return targets[index];
}

ew_result ew_mesh_particles_prepare(ew_mesh_pipelines *pipelines, const ew_view_context *context,
                                    ew_error *error) {
    const ew_shader shader = {&ew_effects_particles_render_shaders_mesh_particles_wgsl,
                              context->shader_features};
    const char *fragment =
        context->camera.log_depth[0] != 0 ? "shade_mesh_log_depth" : "shade_mesh";
    for (size_t i = 0; i < EW_MESH_TARGET_COUNT; i++) {
        WGPUTexture target = get_target(context->view, i);
        ew_render_desc desc = ew_view_get_render_desc(context, target, "mesh_vertex", fragment);
        desc.constants = (ew_constants){{{"TARGET", (double)i}}};
        pipelines->by_target[i] = nullptr;
        /* Without a color target, that pass still writes depth. */
        if (target || i == EW_MESH_TARGET_COLOR) {
            EW_TRY(ew_pipeline_cache_get_render(context->pipelines, &shader, &desc,
                                                &pipelines->by_target[i], error));
        }
    }
    return EW_OK;
}

void ew_mesh_particles_draw(const ew_mesh_pipelines *pipelines, ew_pass_encoder *encoder,
                            const ew_primitive_list *list, const ew_buffer *layer_buffer) {
    const ew_view_context *context = encoder->context;
    ew_bindings bindings = {
        {encoder->uniforms, EW_BIND_LIST(list), EW_BIND_SORT_KEYS(list),
         EW_BIND_BUFFER(EW_LAYER_PARAMS_BINDING, *layer_buffer),
         EW_BIND_VIEW(EW_TRIANGLES_BINDING, context->frame->textures.triangles.view)}};
    bindings = ew_bindings_join(&bindings, &encoder->fog);
    bindings = ew_bindings_join(&bindings, &encoder->shadow_maps);
    for (size_t i = 0; i < EW_MESH_TARGET_COUNT; i++) {
        if (pipelines->by_target[i]) {
            WGPURenderPassEncoder pass =
                ew_encoder_begin_render(encoder, "emberwake debris", get_target(context->view, i));
            ew_encoder_bind_render(encoder, pass, pipelines->by_target[i], &bindings);
            wgpuRenderPassEncoderDrawIndirect(
                pass, list->list.handle, offsetof(ew_primitive_list_header, mesh_vertex_count));
            ew_render_end(pass);
        }
    }
}
