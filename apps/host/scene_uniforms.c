#include "host/scene_uniforms.h"

#include "core/math.h"

/* The period of the ground noise in meters. */
static constexpr double GROUND_PERIOD = 8192.0;
/* The sky is drawn from at least this altitude, in meters. */
static constexpr double MIN_SKY_ALTITUDE = 20.0;

EW_SHADER_HEADER(ew_host_scene_uniforms_h, EW_WGSL_ARRAY(Lights), EW_WGSL_ARRAY(Cascades),
                 EW_WGSL_STRUCT(SceneUniforms, HOST_SCENE_UNIFORMS),
                 EW_WGSL_STRUCT(Body, HOST_BODY_INSTANCE),
                 EW_WGSL_FLOAT_AS(GROUND_PERIOD, GROUND_PERIOD),
                 EW_WGSL_FLOAT_AS(MIN_SKY_ALTITUDE, MIN_SKY_ALTITUDE),
                 EW_WGSL_U32_AS(HOST_MAX_LIGHTS, HOST_MAX_LIGHTS), HOST_BINDINGS(EW_WGSL_BINDING));

static void set_ground(host_scene_uniforms *uniforms, const ew_scene_state *state,
                       const ew_lighting *lighting, ew_vec3 camera) {
    static const ew_vec3 planet_colors[] = {[EW_ATMOSPHERE_EARTH] = {0.16, 0.18, 0.21},
                                            [EW_ATMOSPHERE_MARS] = {0.3, 0.17, 0.09},
                                            [EW_ATMOSPHERE_NONE] = {0.12, 0.12, 0.12}};
    const ew_sky *sky = &lighting->sky;
    const ew_vec3 radial = ew_vec3_sub(camera, sky->centre);
    const double distance = ew_length(radial);
    const ew_vec3 zenith = sky->radius > 0 && distance > 0 ? ew_normalize(radial) : lighting->up;
    const double altitude = ew_max(distance - sky->radius, MIN_SKY_ALTITUDE);
    uniforms->sun_heading =
        ew_to_vec3f(ew_cross(ew_perpendicular(zenith, lighting->sun_direction), zenith));
    uniforms->horizon_dip =
        sky->radius > 0 ? (float)atan2(sqrt(altitude * (altitude + 2 * sky->radius)), sky->radius)
                        : 0;
    uniforms->has_ground = state->has_ground;
    uniforms->has_ocean = !state->has_ground && sky->atmosphere == EW_ATMOSPHERE_EARTH;
    uniforms->ground_color =
        ew_to_vec3f(state->has_ground ? state->ground.color : planet_colors[sky->atmosphere]);
    uniforms->noise_offset = ew_to_vec3f((ew_vec3){remainder(camera.x, GROUND_PERIOD),
                                                   remainder(camera.y, GROUND_PERIOD),
                                                   remainder(camera.z, GROUND_PERIOD)});
    uniforms->ground_normal = (ew_vec3f){0, 1, 0};
    uniforms->ground_distance = (float)(camera.y - state->ground.height);
    if (state->planet.radius > 0) {
        const double radius = ew_max(sky->radius + state->ground.height, 1);
        uniforms->ground_normal = ew_to_vec3f(zenith);
        uniforms->ground_distance = (float)(distance - radius);
        uniforms->ground_curvature = (float)(1 / radius);
    }
}

ew_result host_compute_uniforms(const ew_scene_state *state, const ew_camera *camera,
                                uint32_t height, host_scene_uniforms *uniforms, ew_error *error) {
    const ew_medium_desc medium = {ew_scene_get_lighting(state), ew_scene_get_fog(state),
                                   state->has_sky, camera->position};
    const float *view = camera->view;
    *uniforms = (host_scene_uniforms){
        .background = ew_to_vec3f(state->background),
        .has_sky = state->has_sky,
        .ambient = ew_to_vec3f(state->ambient),
        .right = {view[0], view[4], view[8]},
        .up = {view[1], view[5], view[9]},
        .forward = {-view[2], -view[6], -view[10]},
        .focal_x = camera->projection[0],
        .focal_y = camera->projection[5],
        .near_plane = camera->projection[14],
        .pixel_angle = 2 / (camera->projection[5] * (float)height),
    };
    set_ground(uniforms, state, &medium.lighting, camera->position);
    return ew_medium_compute(&medium, &uniforms->medium, error);
}

ew_result host_get_pipeline(ew_pipeline_cache *cache, ew_shader shader, const ew_render_desc *desc,
                            WGPURenderPipeline *pipeline, ew_error *error) {
    const size_t size = ew_medium_get_wgsl(nullptr, 0) + 1;
    char *text = ew_allocate(&cache->gpu->allocator, size);
    if (!text) {
        return ew_out_of_memory(error);
    }
    ew_medium_get_wgsl(text, size);
    shader.extension = &(ew_shader_source){"ew_medium_get_wgsl", text};
    shader.extension_key = 1;
    const ew_result result = ew_pipeline_cache_get_render(cache, &shader, desc, pipeline, error);
    ew_free(&cache->gpu->allocator, text);
    return result;
}

ew_texture host_create_target(const ew_gpu *gpu, ew_texture_desc desc) {
    desc.label = "host";
    desc.usage = WGPUTextureUsage_RenderAttachment | WGPUTextureUsage_TextureBinding |
                 (desc.samples > 1 ? 0 : WGPUTextureUsage_CopySrc);
    return ew_texture_create(gpu, &desc);
}

WGPURenderPassEncoder host_begin_depth_pass(WGPUCommandEncoder encoder, const char *label,
                                            const WGPURenderPassColorAttachment *color,
                                            WGPUTextureView depth_view) {
    const WGPURenderPassDepthStencilAttachment depth = {
        .view = depth_view, .depthLoadOp = WGPULoadOp_Clear, .depthStoreOp = WGPUStoreOp_Store};
    const WGPURenderPassDescriptor desc = {.label = ew_string(label),
                                           .colorAttachmentCount = color ? 1 : 0,
                                           .colorAttachments = color,
                                           .depthStencilAttachment = &depth};
    return wgpuCommandEncoderBeginRenderPass(encoder, &desc);
}
