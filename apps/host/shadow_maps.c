#include "host/shadow_maps.h"

#include "core/math.h"
#include "host_sources.h"

enum {
    SHADOW_MAP_SIZE = 2048,
    SMOKE_MAP_SIZE = 256
};

/* The camera's target gets its own cascade if the one around the bodies is this much wider. */
static constexpr double CASCADE_RATIO = 8;
/* The ratio of the depth range to the widest cascade, which admits smoke outside its sphere. */
static constexpr double DEPTH_RATIO = 8;

typedef struct bounding_sphere {
    ew_vec3 center; /* camera-relative */
    double radius;
} bounding_sphere;

static ew_texture create_map(const ew_gpu *gpu, uint32_t size, WGPUTextureFormat format) {
    return host_create_target(gpu,
                              (ew_texture_desc){.width = size, .height = size, .format = format});
}

ew_result host_shadow_maps_create(host_shadow_maps *maps, ew_pipeline_cache *pipelines,
                                  bool has_alpha, ew_error *error) {
    const ew_gpu *gpu = pipelines->gpu;
    const WGPUSamplerDescriptor sampler = {.magFilter = WGPUFilterMode_Linear,
                                           .minFilter = WGPUFilterMode_Linear,
                                           .compare = WGPUCompareFunction_GreaterEqual,
                                           .maxAnisotropy = 1};
    *maps = (host_shadow_maps){
        .sampler = wgpuDeviceCreateSampler(gpu->device, &sampler),
        .smoke_transmittance = create_map(gpu, SMOKE_MAP_SIZE, WGPUTextureFormat_R8Unorm),
        .smoke_depth = create_map(gpu, SMOKE_MAP_SIZE, HOST_DEPTH_FORMAT),
    };
    for (size_t i = 0; i < HOST_CASCADE_COUNT; i++) {
        const ew_render_desc desc = {.vertex =
                                         i == 0 ? "fine_shadow_vertex" : "coarse_shadow_vertex",
                                     .fragment = has_alpha ? "mask_shadow" : nullptr,
                                     .vertices = &host_vertex_layout,
                                     .depth_format = HOST_DEPTH_FORMAT,
                                     .depth_compare = WGPUCompareFunction_GreaterEqual};
        maps->depths[i] = create_map(gpu, 1, HOST_DEPTH_FORMAT);
        EW_TRY(host_get_pipeline(pipelines, (ew_shader){&ew_host_opaque_wgsl}, &desc,
                                 &maps->pipelines[i].handle, error));
        maps->pipelines[i].uses_texture = has_alpha;
    }
    return EW_OK;
}

void host_shadow_maps_free(host_shadow_maps *maps) {
    for (size_t i = 0; i < HOST_CASCADE_COUNT; i++) {
        ew_texture_free(&maps->depths[i]);
    }
    ew_texture_free(&maps->smoke_transmittance);
    ew_texture_free(&maps->smoke_depth);
    EW_RELEASE(Sampler, maps->sampler);
}

/* Returns `bounds`, enlarged to enclose the opaque bodies. */
static bounding_sphere enclose_bodies(const host_body_instances *bodies, bounding_sphere bounds) {
    for (size_t i = 0; i < bodies->batches.count; i++) {
        const host_body_batch *batch = &bodies->batches.items[i];
        for (uint32_t copy = 0; batch->kind == HOST_BODY_OPAQUE && copy < batch->instance_count;
             copy++) {
            const bounding_sphere body = {
                ew_from_vec3f(bodies->instances.items[batch->first_instance + copy].position),
                batch->mesh->radius};
            const double distance = ew_length(ew_vec3_sub(body.center, bounds.center));
            if (bounds.radius == 0 || distance + bounds.radius <= body.radius) {
                bounds = body;
            } else if (distance + body.radius > bounds.radius) {
                const double radius = (bounds.radius + distance + body.radius) / 2;
                bounds.center =
                    ew_vec3_lerp(bounds.center, body.center, (radius - bounds.radius) / distance);
                bounds.radius = radius;
            }
        }
    }
    return (bounding_sphere){bounds.center, ew_max(bounds.radius * 1.01, 1e-3)};
}

void host_shadow_maps_fit(host_shadow_maps *maps, const host_body_instances *bodies,
                          const ew_scene_state *state, const ew_camera *camera,
                          const host_draw_callbacks *callbacks, host_scene_uniforms *uniforms) {
    const double target_distance =
        ew_length(ew_vec3_sub(state->camera.target, state->camera.position));
    const bounding_sphere focus = {ew_vec3_scale(ew_from_vec3f(uniforms->forward), target_distance),
                                   target_distance};
    const bool has_effects = callbacks->draw_opaque || callbacks->draw_shadow;
    const bounding_sphere all = enclose_bodies(bodies, has_effects ? focus : (bounding_sphere){});
    const bool is_split = all.radius > CASCADE_RATIO * focus.radius;
    const bounding_sphere cascades[] = {is_split ? focus : all,
                                        is_split ? all : (bounding_sphere){}};
    maps->cascade_count =
        bodies->kinds & HOST_BODY_OPAQUE || callbacks->draw_opaque ? 1 + is_split : 0;

    const ew_vec3 sun = ew_normalize(ew_scene_get_lighting(state).sun_direction);
    const ew_vec3 right = ew_perpendicular(sun, state->up);
    const ew_vec3 rows[] = {right, ew_cross(sun, right), sun};
    uniforms->shadow_right = ew_to_vec3f(rows[0]);
    uniforms->shadow_up = ew_to_vec3f(rows[1]);
    uniforms->shadow_depth_range = (float)(2 * DEPTH_RATIO * all.radius);
    for (size_t i = 0; i < 1U + is_split; i++) {
        uniforms->cascades.at[i] = ew_to_vec4f(cascades[i].center, cascades[i].radius);
        /* The projection must match to_shadow_clip in lighting.wgsl. */
        const float scale = (float)(1 / cascades[i].radius);
        maps->cameras[i] = (ew_camera){
            .position = ew_vec3_add(camera->position, cascades[i].center),
            .projection = {scale, [5] = scale, [10] = 1 / uniforms->shadow_depth_range, [14] = 0.5F,
                           1},
        };
        for (size_t row = 0; row < EW_COUNT(rows); row++) {
            maps->cameras[i].view[row] = (float)rows[row].x;
            maps->cameras[i].view[4 + row] = (float)rows[row].y;
            maps->cameras[i].view[8 + row] = (float)rows[row].z;
        }
        if (i < maps->cascade_count && maps->depths[i].width < SHADOW_MAP_SIZE) {
            ew_texture_free(&maps->depths[i]);
            maps->depths[i] = create_map(bodies->gpu, SHADOW_MAP_SIZE, HOST_DEPTH_FORMAT);
        }
    }
}

ew_result host_shadow_maps_draw(const host_shadow_maps *maps, WGPUCommandEncoder encoder,
                                const host_body_instances *bodies, const ew_bindings *uniforms,
                                const host_draw_callbacks *callbacks, ew_error *error) {
    /* The first map is cleared even if it is empty, because the shaders always read it. */
    for (size_t i = 0; i < EW_COUNT(maps->depths) && (i == 0 || i < maps->cascade_count); i++) {
        WGPURenderPassEncoder pass =
            host_begin_depth_pass(encoder, "host shadow", nullptr, maps->depths[i].view);
        host_bodies_draw(bodies, pass, HOST_BODY_OPAQUE, maps->pipelines[i], uniforms);
        ew_render_end(pass);
        const ew_view view = ew_view_default(maps->cameras[i], nullptr, maps->depths[i].handle);
        EW_TRY(callbacks->draw_opaque
                   ? callbacks->draw_opaque(callbacks->user, encoder, &view, error)
                   : EW_OK);
    }
    WGPURenderPassColorAttachment white = host_make_attachment(maps->smoke_transmittance.view);
    white.clearValue.r = 1;
    ew_render_end(host_begin_depth_pass(encoder, "host smoke", &white, maps->smoke_depth.view));
    if (!callbacks->draw_shadow) {
        return EW_OK;
    }
    /* With this depth, a surface is shadowed only by the smoke between it and the sun. */
    WGPURenderPassEncoder pass =
        host_begin_depth_pass(encoder, "host smoke", nullptr, maps->smoke_depth.view);
    host_bodies_draw(bodies, pass, HOST_BODY_OPAQUE, maps->pipelines[0], uniforms);
    ew_render_end(pass);
    const ew_view view = ew_view_default(maps->cameras[0], maps->smoke_transmittance.handle,
                                         maps->smoke_depth.handle);
    return callbacks->draw_shadow(callbacks->user, encoder, &view, error);
}
