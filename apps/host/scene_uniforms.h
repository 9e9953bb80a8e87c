/* The uniforms and bindings that all of the host's shaders share, and the pipelines of those
 * shaders. */
#ifndef HOST_SCENE_UNIFORMS_H
#define HOST_SCENE_UNIFORMS_H

#include "gpu/pipeline_cache.h"
#include "gpu/shared_types.h"

#include <emberwake/scene.h>

#define HOST_HDR_FORMAT WGPUTextureFormat_RGBA16Float
#define HOST_DEPTH_FORMAT WGPUTextureFormat_Depth32Float

enum {
    HOST_MAX_LIGHTS = 8,
    HOST_CASCADE_COUNT = 2
};

/* Each light has two elements: its position and squared radius, then its color times its
 * intensity. */
EW_SHARED_ARRAY(Lights, 2 * HOST_MAX_LIGHTS);
/* The center of each shadow map and its half width, which is 0 if the map is unused. */
EW_SHARED_ARRAY(Cascades, HOST_CASCADE_COUNT);

typedef ew_medium ew_EwMedium;
enum {
    EW_ALIGN_EwMedium = 16
};

/* Positions are relative to the camera. The members before `right` are the inputs of the sky maps.
 */
#define HOST_SCENE_UNIFORMS(F, S)                                                        \
    F(S, EwMedium, medium)                                                               \
    F(S, vec3f, background)                                                              \
    F(S, u32, has_sky)                                                                   \
    F(S, vec3f, ambient)                                                                 \
    F(S, u32, has_ground)                                                                \
    F(S, vec3f, ground_color) /* or else that of the planet */                           \
    F(S, u32, has_ocean)                                                                 \
    F(S, vec3f, sun_heading) /* horizontal at the camera */                              \
    F(S, f32, horizon_dip)                                                               \
    F(S, vec3f, right) /* the camera's axes and focal lengths */                         \
    F(S, f32, focal_x)                                                                   \
    F(S, vec3f, up)                                                                      \
    F(S, f32, focal_y)                                                                   \
    F(S, vec3f, forward)                                                                 \
    F(S, f32, near_plane)                                                                \
    F(S, vec3f, noise_offset) /* the camera's position, modulo the period */             \
    F(S, f32, pixel_angle)                                                               \
    F(S, vec3f, ground_normal) /* below the camera */                                    \
    F(S, f32, ground_distance) /* the camera's height above the ground */                \
    F(S, vec3f, shadow_right)                                                            \
    F(S, f32, shadow_depth_range)                                                        \
    F(S, vec3f, shadow_up)                                                               \
    F(S, u32, light_count)                                                               \
    F(S, vec3f, padding)                                                                 \
    F(S, f32, ground_curvature) /* 0 for a plane, unless the scene has its own planet */ \
    F(S, Cascades, cascades)                                                             \
    F(S, Lights, lights)
EW_SHARED_STRUCT(host_scene_uniforms, HOST_SCENE_UNIFORMS);

#define HOST_BODY_INSTANCE(F, S)                \
    F(S, vec4f, rotation)                       \
    F(S, vec3f, position) /* camera-relative */ \
    F(S, f32, metal)                            \
    F(S, vec3f, color)                          \
    F(S, f32, roughness)                        \
    F(S, vec3f, emission)                       \
    F(S, f32, panels)                           \
    F(S, vec3f, semi_axes) /* of a sphere */    \
    F(S, f32, softness)                         \
    F(S, vec3f, padding)                        \
    F(S, f32, opacity)
EW_SHARED_STRUCT(host_body_instance, HOST_BODY_INSTANCE);

/* clang-format off */
#define HOST_BINDINGS(X) \
    X(HOST_UNIFORMS) X(HOST_SAMPLER) X(HOST_SKY_MAP) X(HOST_SKY_IRRADIANCE_MAP) \
    X(HOST_FINE_SHADOW_MAP) X(HOST_COARSE_SHADOW_MAP) X(HOST_SHADOW_SAMPLER) X(HOST_SMOKE_MAP) \
    X(HOST_BODIES) X(HOST_OPAQUE_DEPTH) X(HOST_OPAQUE_COLOR) X(HOST_LAYERS) X(HOST_LAYER_DEPTHS)
enum { HOST_BINDINGS(EW_BINDING_ENUMERATOR) };
/* clang-format on */

/* Fills in everything but the shadow maps and the lights. `height` is the image's, in pixels. */
ew_result host_compute_uniforms(const ew_scene_state *state, const ew_camera *camera,
                                uint32_t height, host_scene_uniforms *uniforms, ew_error *error);

/* Gets a pipeline of `shader`, linked with the text of ew_medium_get_wgsl. */
ew_result host_get_pipeline(ew_pipeline_cache *cache, ew_shader shader, const ew_render_desc *desc,
                            WGPURenderPipeline *pipeline, ew_error *error);

/* Returns a render target that shaders can also read. */
ew_texture host_create_target(const ew_gpu *gpu, ew_texture_desc desc);

/* Begins a pass that clears `depth_view` to the farthest depth. `color` may be nullptr. */
WGPURenderPassEncoder host_begin_depth_pass(WGPUCommandEncoder encoder, const char *label,
                                            const WGPURenderPassColorAttachment *color,
                                            WGPUTextureView depth_view);

/* Returns an attachment that clears `view` to zero. */
static inline WGPURenderPassColorAttachment host_make_attachment(WGPUTextureView view) {
    return (WGPURenderPassColorAttachment){.view = view,
                                           .depthSlice = WGPU_DEPTH_SLICE_UNDEFINED,
                                           .loadOp = WGPULoadOp_Clear,
                                           .storeOp = WGPUStoreOp_Store};
}

#endif
