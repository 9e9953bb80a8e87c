/* The uniforms of atmosphere.wgsl: fog, and a planet with its atmosphere, around one camera. */
#ifndef EW_RENDER_ATMOSPHERE_MEDIUM_H
#define EW_RENDER_ATMOSPHERE_MEDIUM_H

#include "gpu/shared_types.h"

#include <emberwake/environment.h>

/* Coefficients are per meter, at the surface. `falloff` is the inverse of the scale heights of gas,
 * aerosol and fog. `altitude` and `zenith` are the camera's. */
#define EW_MEDIUM_UNIFORMS(F, S)                                \
    F(S, vec3f, zenith)                                         \
    F(S, f32, altitude)                                         \
    F(S, vec3f, sun_direction)                                  \
    F(S, f32, sun_radius) /* rad */                             \
    F(S, vec3f, sun_color)                                      \
    F(S, f32, refraction) /* rad */                             \
    F(S, vec3f, fog_color)                                      \
    F(S, f32, fog_density)                                      \
    F(S, vec3f, falloff)                                        \
    F(S, f32, fog_height)                                       \
    F(S, vec3f, gas_scattering)                                 \
    F(S, f32, radius)                                           \
    F(S, vec3f, ozone_depth) /* of the vertical column */       \
    F(S, f32, curvature)     /* 1 / radius, or 0 */             \
    F(S, vec3f, aerosol_scattering)                             \
    F(S, u32, has_planet) /* light depends on position */       \
    F(S, vec3f, aerosol_extinction)                             \
    F(S, u32, has_air) /* aerial perspective is enabled */      \
    F(S, vec3f, aerosol_asymmetry)                              \
    F(S, u32, has_fog)         /* fog, or aerial perspective */ \
    F(S, vec3f, diffuse_color) /* multiple scattering */        \
    F(S, f32, padding)                                          \
    F(S, vec3f, albedo)                                         \
    F(S, f32, albedo_padding)
EW_SHARED_STRUCT(ew_medium_uniforms, EW_MEDIUM_UNIFORMS);

ew_result ew_fog_check(const ew_fog *fog, ew_error *error);

/* Precondition: the arguments are valid. The atmosphere assumes that they are in meters. */
ew_medium_uniforms ew_compute_medium(const ew_lighting *lighting, const ew_fog *fog,
                                     bool aerial_perspective, ew_vec3 camera_position);

#endif
