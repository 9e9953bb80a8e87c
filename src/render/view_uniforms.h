/* The uniforms that every shader of a view reads. */
#ifndef EW_RENDER_VIEW_UNIFORMS_H
#define EW_RENDER_VIEW_UNIFORMS_H

#include "render/atmosphere/medium.h"
#include "render/view_context.h"

/* For each light: its position and squared radius, then its color times its intensity. */
EW_SHARED_ARRAY(PointLights, 2 * EW_MAX_POINT_LIGHTS);

/* The index of each effect type's first volume. */
EW_SHARED_ARRAY(FirstVolumes, EW_MAX_EFFECT_TYPES / 4);

/* The ambient light on a white surface, as the coefficients of a polynomial in its world normal. */
EW_SHARED_ARRAY(Harmonics, EW_HARMONIC_COUNT);

/* For each channel: the harmonics' relative change for each unit of a normal in view space. */
EW_SHARED_ARRAY(HarmonicGradients, 3);

/* The rows map the view's space to the light's. The camera's members are as in View. */
#define EW_SHADOW_UNIFORMS(F, S)                                          \
    F(S, vec4f, x_row)                                                    \
    F(S, vec4f, y_row)                                                    \
    F(S, vec4f, depth_row)                                                \
    F(S, vec4f, ray_origin)                                               \
    F(S, vec4f, ray_slope)                                                \
    F(S, vec4f, depth_decode)                                             \
    F(S, vec3f, log_depth)                                                \
    F(S, f32, clear_depth) /* The stored depth that means no occluder. */ \
    F(S, vec4f, viewport)                                                 \
    F(S, vec4f, depth_range) /* The near and far planes, in xy. */
EW_SHARED_STRUCT(ew_shadow_uniforms, EW_SHADOW_UNIFORMS);

typedef struct ew_ShadowMaps {
    ew_shadow_uniforms at[EW_MAX_SHADOW_MAPS];
} ew_ShadowMaps;
typedef ew_medium_uniforms ew_EwMedium;
enum {
    EW_ALIGN_ShadowMaps = 16,
    EW_ALIGN_EwMedium = 16
};

/* Positions and directions are in view space, except for the camera's own axes. */
#define EW_VIEW_UNIFORMS(F, S)                                                                    \
    F(S, vec4f, ray_origin) /* From pixels: scale in xy, offset in zw. See ew_camera_axis. */     \
    F(S, vec4f, ray_slope)                                                                        \
    F(S, vec4f, depth_decode)                                                                     \
    F(S, vec3f, log_depth)                                                                        \
    F(S, f32, near_plane)                                                                         \
    F(S, vec2f, last_pixel)                                                                       \
    F(S, vec2f, clip_per_pixel)                                                                   \
    F(S, vec2f, tile_color_texel)                                                                 \
    F(S, vec2f, viewport_origin)                                                                  \
    F(S, mat4x4f, projection)                                                                     \
    F(S, mat4x4f, to_previous) /* To the previous frame's pixels, as xy / w. */                   \
    F(S, vec3f, right)                                                                            \
    F(S, f32, exposure)                                                                           \
    F(S, vec3f, up)                                                                               \
    F(S, f32, tolerance)                                                                          \
    F(S, vec3f, forward)                                                                          \
    F(S, f32, sample_spacing_factor)                                                              \
    F(S, vec3f, sun_direction)                                                                    \
    F(S, f32, frame_interval)                                                                     \
    F(S, vec3f, zenith)                                                                           \
    F(S, u32, point_light_count)                                                                  \
    F(S, vec3f, sun_color)                                                                        \
    F(S, f32, quality_level)                                                                      \
    F(S, vec3f, sky_color)                                                                        \
    F(S, u32, debug)                                                                              \
    F(S, u32, tile_count)                                                                         \
    F(S, u32, slice_count)                                                                        \
    F(S, u32, tile_column_count)                                                                  \
    F(S, u32, primitive_capacity)                                                                 \
    F(S, u32, bin_item_capacity)                                                                  \
    F(S, u32, subdivision_count)                                                                  \
    F(S, u32, max_splat_area)                                                                     \
    F(S, u32, is_sorted)                                                                          \
    F(S, vec3f, camera_displacement) /* Since the previous frame, at its current velocity. */     \
    F(S, u32, has_motion)                                                                         \
    F(S, u32, shows_radiance) /* If 0, neither fog nor shadows apply. */                          \
    F(S, u32, workgroups_per_tile)                                                                \
    F(S, u32, clears_on_read)                                                                     \
    F(S, u32, transmittance_map_id)                                                               \
    F(S, vec3f, stored_log_depth) /* As `log_depth`, for writing the target's depth. */           \
    F(S, u32, shadow_map_count)                                                                   \
    F(S, vec3f, camera_position) /* In the host's units, for hooks. */                            \
    F(S, f32, units_per_meter)                                                                    \
    F(S, vec4f, fog_volume_range) /* The ew_fog_volume's numbers, and its first slice's depth. */ \
    F(S, vec2f, target_texel)     /* 1 / the target's size or, if dithered, the viewport's. */    \
    F(S, u32, transparency_layer_count)                                                           \
    F(S, u32, has_color)                                                                          \
    F(S, vec3u, padding)                                                                          \
    F(S, u32, occluder_capacity)                                                                  \
    F(S, EwMedium, medium)                                                                        \
    F(S, Harmonics, harmonics)                                                                    \
    F(S, HarmonicGradients, harmonic_gradients)                                                   \
    F(S, ShadowMaps, shadow_maps)                                                                 \
    F(S, FirstVolumes, first_volumes)                                                             \
    F(S, HookInputValues, hook_inputs)                                                            \
    F(S, PointLights, point_lights)
EW_SHARED_STRUCT(ew_view_uniforms, EW_VIEW_UNIFORMS);

/* The members of View that describe a camera's projection. */
typedef struct ew_camera_uniforms {
    ew_vec4f ray_origin, ray_slope, depth_decode;
    ew_vec3f log_depth;
} ew_camera_uniforms;

ew_camera_uniforms ew_compute_camera_uniforms(const ew_view_camera *camera);

/* `tile_color` is the texture that tile shading writes; only its size is used. */
ew_view_uniforms ew_compute_view_uniforms(const ew_view_context *context,
                                          const ew_render_plan *plan, const ew_texture *tile_color);

#endif
