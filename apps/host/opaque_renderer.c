#include "host/opaque_renderer.h"

#include "core/math.h"
#include "host_sources.h"

#include <string.h>

static ew_result create_pipelines(host_opaque_renderer *renderer, uint32_t sample_count,
                                  ew_error *error) {
    ew_pipeline_cache *cache = &renderer->pipelines;
    const ew_shader shader = {&ew_host_opaque_wgsl};
    ew_render_desc desc = {
        .vertex = "fullscreen_vertex", .fragment = "shade_sky", .format = HOST_HDR_FORMAT};
    EW_TRY(host_get_pipeline(cache, shader, &desc, &renderer->sky_pipeline, error));
    desc.fragment = "integrate_sky_irradiance";
    EW_TRY(host_get_pipeline(cache, shader, &desc, &renderer->sky_irradiance_pipeline, error));
    desc.fragment = "shade_backdrop";
    desc.depth_format = HOST_DEPTH_FORMAT;
    desc.depth_compare = WGPUCompareFunction_GreaterEqual;
    desc.samples = sample_count;
    EW_TRY(host_get_pipeline(cache, shader, &desc, &renderer->backdrop_pipeline, error));
    desc.vertex = "body_vertex";
    const host_body_textures *textures = &renderer->bodies.textures;
    desc.fragment = textures->has_alpha ? "shade_masked_body" : "shade_body";
    desc.constants = (ew_constants){{{"HAS_TEXTURES", textures->has_images}}};
    desc.vertices = &host_vertex_layout;
    return host_get_pipeline(cache, shader, &desc, &renderer->body_pipeline, error);
}

static ew_texture create_target(const host_opaque_renderer *renderer, uint32_t width,
                                uint32_t height, WGPUTextureFormat format, uint32_t sample_count) {
    return host_create_target(renderer->gpu, (ew_texture_desc){.width = width,
                                                               .height = height,
                                                               .format = format,
                                                               .samples = sample_count});
}

ew_result host_opaque_renderer_create(host_opaque_renderer *renderer, const ew_gpu *gpu,
                                      const host_geometry *geometry,
                                      const host_opaque_renderer_desc *desc, ew_error *error) {
    *renderer = (host_opaque_renderer){.gpu = gpu, .pipelines.gpu = gpu};
    EW_TRY(host_bodies_create(&renderer->bodies, gpu, geometry, error));
    EW_TRY(desc->shaders_from
               ? ew_pipeline_cache_copy(&renderer->pipelines, &desc->shaders_from->pipelines, error)
               : EW_OK);
    EW_TRY(create_pipelines(renderer, desc->sample_count, error));
    renderer->sky_map = create_target(renderer, 96, 192, HOST_HDR_FORMAT, 1);
    renderer->sky_irradiance_map = create_target(renderer, 16, 32, HOST_HDR_FORMAT, 1);
    renderer->color = create_target(renderer, desc->width, desc->height, HOST_HDR_FORMAT, 1);
    renderer->depth =
        create_target(renderer, desc->width, desc->height, HOST_DEPTH_FORMAT, desc->sample_count);
    if (desc->has_emissive) {
        renderer->emissive = create_target(renderer, desc->width, desc->height, HOST_HDR_FORMAT, 1);
    }
    if (desc->sample_count > 1) {
        renderer->multisampled =
            create_target(renderer, desc->width, desc->height, HOST_HDR_FORMAT, desc->sample_count);
    }
    return host_shadow_maps_create(&renderer->shadows, &renderer->pipelines,
                                   renderer->bodies.textures.has_alpha, error);
}

void host_opaque_renderer_free(host_opaque_renderer *renderer) {
    ew_texture *textures[] = {&renderer->sky_map, &renderer->sky_irradiance_map,
                              &renderer->color,   &renderer->multisampled,
                              &renderer->depth,   &renderer->emissive};
    if (renderer->gpu) {
        ew_pipeline_cache_free(&renderer->pipelines);
    }
    for (size_t i = 0; i < EW_COUNT(textures); i++) {
        ew_texture_free(textures[i]);
    }
    ew_buffer_free(&renderer->uniform_buffer);
    host_shadow_maps_free(&renderer->shadows);
    host_bodies_free(&renderer->bodies);
    *renderer = (host_opaque_renderer){};
}

/* Proxy lights cast no shadows, so those outside a cabin around the camera are omitted. */
static void add_lights(const host_opaque_renderer *renderer, ew_vec3 camera,
                       host_scene_uniforms *uniforms) {
    for (size_t i = 0; i < renderer->light_count; i++) {
        const ew_light *light = &renderer->lights[i];
        const ew_vec3 position = ew_vec3_sub(light->position, camera);
        if (!host_bodies_exclude_sphere(&renderer->bodies, position, light->radius)) {
            ew_vec4f *elements = &uniforms->lights.at[2 * (size_t)uniforms->light_count++];
            elements[0] = ew_to_vec4f(position, light->radius * light->radius);
            elements[1] = ew_to_vec4f(ew_vec3_scale(light->color, light->intensity), 0);
        }
    }
}

static ew_result upload_frame_data(host_opaque_renderer *renderer, const ew_scene_state *state,
                                   const ew_camera *camera, const host_draw_callbacks *callbacks,
                                   ew_error *error) {
    host_scene_uniforms uniforms;
    EW_TRY(host_compute_uniforms(state, camera, renderer->color.height, &uniforms, error));
    EW_TRY(host_bodies_update(&renderer->bodies, state, camera->position, uniforms.pixel_angle,
                              error));
    host_shadow_maps_fit(&renderer->shadows, &renderer->bodies, state, camera, callbacks,
                         &uniforms);
    add_lights(renderer, camera->position, &uniforms);
    renderer->is_sky_cached &= memcmp((const char *)&renderer->uniforms, (const char *)&uniforms,
                                      offsetof(host_scene_uniforms, right)) == 0;
    renderer->uniforms = uniforms;
    ew_buffer_upload(renderer->gpu, &renderer->uniform_buffer, "host", WGPUBufferUsage_Uniform,
                     &uniforms, sizeof uniforms);

    renderer->view = ew_view_default(*camera, renderer->color.handle, renderer->depth.handle);
    renderer->view.fog = ew_scene_get_fog(state);
    renderer->view.aerial_perspective = state->has_sky;
    for (size_t i = 0; i < renderer->shadows.cascade_count; i++) {
        renderer->view.shadow_maps[i] =
            (ew_shadow_map){renderer->shadows.depths[i].handle, renderer->shadows.cameras[i]};
    }
    return EW_OK;
}

static ew_result draw_lighting(host_opaque_renderer *renderer, WGPUCommandEncoder encoder,
                               const host_draw_callbacks *callbacks, ew_error *error) {
    const ew_bindings uniforms = {
        {EW_BIND_BUFFER(EW_HOST_UNIFORMS_BINDING, renderer->uniform_buffer)}};
    if (!renderer->is_sky_cached) {
        renderer->is_sky_cached = true;
        ew_render_fullscreen(renderer->gpu, encoder, "host sky", renderer->sky_pipeline, &uniforms,
                             renderer->sky_map.view, WGPULoadOp_Clear);
        const ew_bindings sky = {
            {uniforms.items[0],
             EW_BIND_SAMPLER(EW_HOST_SAMPLER_BINDING, renderer->gpu->clamp_sampler),
             EW_BIND_VIEW(EW_HOST_SKY_MAP_BINDING, renderer->sky_map.view)}};
        ew_render_fullscreen(renderer->gpu, encoder, "host sky irradiance",
                             renderer->sky_irradiance_pipeline, &sky,
                             renderer->sky_irradiance_map.view, WGPULoadOp_Clear);
    }
    return host_shadow_maps_draw(&renderer->shadows, encoder, &renderer->bodies, &uniforms,
                                 callbacks, error);
}

ew_bindings host_opaque_renderer_bind_lighting(const host_opaque_renderer *renderer) {
    const host_shadow_maps *shadows = &renderer->shadows;
    return (ew_bindings){{
        EW_BIND_BUFFER(EW_HOST_UNIFORMS_BINDING, renderer->uniform_buffer),
        EW_BIND_SAMPLER(EW_HOST_SAMPLER_BINDING, renderer->gpu->clamp_sampler),
        EW_BIND_VIEW(EW_HOST_SKY_MAP_BINDING, renderer->sky_map.view),
        EW_BIND_VIEW(EW_HOST_SKY_IRRADIANCE_MAP_BINDING, renderer->sky_irradiance_map.view),
        EW_BIND_VIEW(EW_HOST_FINE_SHADOW_MAP_BINDING, shadows->depths[0].view),
        EW_BIND_VIEW(EW_HOST_COARSE_SHADOW_MAP_BINDING, shadows->depths[1].view),
        EW_BIND_SAMPLER(EW_HOST_SHADOW_SAMPLER_BINDING, shadows->sampler),
        EW_BIND_VIEW(EW_HOST_SMOKE_MAP_BINDING, shadows->smoke_transmittance.view),
    }};
}

static const ew_texture *get_target(const host_opaque_renderer *renderer) {
    return renderer->multisampled.view ? &renderer->multisampled : &renderer->color;
}

/* The pass resolves the color, unless draw_opaque_effects will. */
static WGPURenderPassEncoder begin_color_pass(const host_opaque_renderer *renderer,
                                              WGPUCommandEncoder encoder, WGPUColor background,
                                              const host_draw_callbacks *callbacks) {
    WGPURenderPassColorAttachment color = host_make_attachment(get_target(renderer)->view);
    color.clearValue = background;
    color.resolveTarget =
        renderer->multisampled.view && !callbacks->draw_opaque ? renderer->color.view : nullptr;
    return host_begin_depth_pass(encoder, "host", &color, renderer->depth.view);
}

static ew_result draw_opaque_effects(const host_opaque_renderer *renderer,
                                     WGPUCommandEncoder encoder,
                                     const host_draw_callbacks *callbacks, ew_error *error) {
    if (!callbacks->draw_opaque) {
        return EW_OK;
    }
    ew_view view = renderer->view;
    view.color = get_target(renderer)->handle;
    EW_TRY(callbacks->draw_opaque(callbacks->user, encoder, &view, error));
    if (renderer->multisampled.view) {
        WGPURenderPassColorAttachment color = host_make_attachment(renderer->multisampled.view);
        color.resolveTarget = renderer->color.view;
        color.loadOp = WGPULoadOp_Load;
        ew_render_end(wgpuCommandEncoderBeginRenderPass(
            encoder,
            &(WGPURenderPassDescriptor){.colorAttachmentCount = 1, .colorAttachments = &color}));
    }
    return EW_OK;
}

ew_result host_opaque_renderer_draw_effects_only(host_opaque_renderer *renderer,
                                                 WGPUCommandEncoder encoder,
                                                 const ew_camera *camera,
                                                 const host_draw_callbacks *callbacks,
                                                 ew_error *error) {
    renderer->view = ew_view_default(*camera, renderer->color.handle, renderer->depth.handle);
    ew_render_end(begin_color_pass(renderer, encoder, (WGPUColor){}, callbacks));
    return draw_opaque_effects(renderer, encoder, callbacks, error);
}

ew_result host_opaque_renderer_draw(host_opaque_renderer *renderer, WGPUCommandEncoder encoder,
                                    const ew_scene_state *state, const ew_camera *camera,
                                    const host_draw_callbacks *callbacks, ew_error *error) {
    EW_TRY(upload_frame_data(renderer, state, camera, callbacks, error));
    if (renderer->emissive.view) {
        ew_render_end(ew_render_begin(renderer->gpu, encoder, "host emissive",
                                      renderer->emissive.view, WGPULoadOp_Clear));
    }
    const bool has_backdrop = state->has_sky || state->has_ground;
    if (has_backdrop || renderer->bodies.instances.count > 0 || callbacks->draw_opaque) {
        EW_TRY(draw_lighting(renderer, encoder, callbacks, error));
    }
    const ew_bindings lighting = host_opaque_renderer_bind_lighting(renderer);
    const WGPUColor background = {state->background.x, state->background.y, state->background.z, 1};
    WGPURenderPassEncoder pass = begin_color_pass(renderer, encoder, background, callbacks);
    if (has_backdrop) {
        ew_render_bind(renderer->gpu, pass, renderer->backdrop_pipeline, &lighting, 1);
        wgpuRenderPassEncoderDraw(pass, 3, 1, 0, 0);
    }
    host_bodies_draw(&renderer->bodies, pass, HOST_BODY_OPAQUE,
                     (host_body_pipeline){renderer->body_pipeline, true}, &lighting);
    ew_render_end(pass);
    return draw_opaque_effects(renderer, encoder, callbacks, error);
}
