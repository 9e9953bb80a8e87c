/* Converts a solved flow to the parameters of density_field.wgsl. Lengths are in exit radii, with x
 * downstream from the exit. */
#ifndef EW_EFFECTS_PLUME_SHAPE_H
#define EW_EFFECTS_PLUME_SHAPE_H

#include "effects/plume/flow.h"
#include "gpu/shared_types.h"

#define EW_PLUME_SHAPE(F, S)                                                                    \
    /* Two bounding cones, in xy and zw: each a radius at the exit and a slope. */              \
    F(S, vec4f, cones)                                                                          \
    F(S, f32, length)                                                                           \
    F(S, f32, axial_feature) /* The length that equals one width in sample spacing. */          \
    F(S, f32, apex_distance) /* From the exit back to where the edges would meet. */            \
    F(S, f32, max_slope)     /* An upper bound on the surface's slope. */                       \
    /* The body: (lip + flare x / (1 + flare_ease x) + growth x) (1 - taper (x / length)^2). */ \
    F(S, f32, lip)                                                                              \
    F(S, f32, flare)                                                                            \
    F(S, f32, flare_ease)                                                                       \
    F(S, f32, growth)                                                                           \
    F(S, f32, taper)                                                                            \
    F(S, f32, wander) /* This and `bend` displace the axis, times x^2. */                       \
    F(S, vec2f, bend)                                                                           \
    /* The exit's outline. */                                                                   \
    F(S, vec2f, outline_scale)                                                                  \
    F(S, f32, squareness)                                                                       \
    F(S, f32, outline_margin) /* Its extent past the unit circle. */                            \
    /* Eddies. */                                                                               \
    F(S, f32, eddy_frequency) /* Per unit length, at the exit. */                               \
    F(S, f32, eddy_growth)                                                                      \
    F(S, f32, onset) /* The x at which they are half developed. */                              \
    F(S, f32, edge_erosion)                                                                     \
    F(S, f32, density_noise)                                                                    \
    F(S, f32, streak)                                                                           \
    /* Shock cells. */                                                                          \
    F(S, f32, first_disk)                                                                       \
    F(S, f32, cell_frequency)                                                                   \
    F(S, f32, cell_shrink)                                                                      \
    F(S, f32, cell_fade) /* Per cell. */                                                        \
    F(S, f32, pinch)                                                                            \
    F(S, f32, disk_radius)                                                                      \
    F(S, f32, disk_flat)                                                                        \
    F(S, f32, disk_length)                                                                      \
    /* The gas. */                                                                              \
    F(S, f32, fan) /* 0 for a jet with an edge, 1 for a fan that fades with angle. */           \
    F(S, f32, fan_falloff)                                                                      \
    F(S, vec3f, band_radiance)                                                                  \
    F(S, f32, sheath)                                                                           \
    F(S, vec3f, tail_radiance)                                                                  \
    F(S, f32, thinning) /* 1 dilutes with the area, 0 only with the width. */                   \
    F(S, vec3f, shock_radiance)                                                                 \
    F(S, f32, extinction)                                                                       \
    F(S, vec3f, shock_fringe)                                                                   \
    F(S, f32, axial_emission) /* Emission between disks, over that within them. */              \
    F(S, vec3f, hot_radiance)                                                                   \
    F(S, f32, afterburning)                                                                     \
    F(S, vec3f, warm_radiance)                                                                  \
    F(S, f32, skin_cooling)                                                                     \
    F(S, vec3f, cool_radiance)                                                                  \
    F(S, f32, dark_length)                                                                      \
    F(S, vec3f, throat_radiance)                                                                \
    F(S, f32, burner_rings)                                                                     \
    F(S, vec3f, padding)                                                                        \
    F(S, u32, hook)
EW_SHARED_STRUCT(ew_plume_shape, EW_PLUME_SHAPE);

/* Blackbody colors from the hottest soot to the coolest that still glows. */
typedef struct ew_flame_colors {
    ew_vec3 hot, warm, cool;
} ew_flame_colors;

ew_flame_colors ew_compute_flame_colors(double temperature);

ew_plume_shape ew_plume_shape_from_flow(const ew_plume_desc *desc, const ew_plume_flow *flow,
                                        const ew_flame_colors *colors);

/* Returns the body's radius at `x`, before the taper. */
static inline double ew_plume_get_spread_radius(const ew_plume_shape *shape, double x) {
    return shape->lip + x * (shape->flare / (1 + shape->flare_ease * x) + shape->growth);
}

/* Returns true if the plume absorbs enough for eddies to change its total light. */
static inline bool ew_plume_is_sooty(const ew_plume_shape *shape) {
    return shape->extinction > 0.015;
}

/* Returns the radius of the wall jet that forms if the plume impinges at `x`. */
static inline double ew_plume_get_wall_jet_radius(const ew_plume_shape *shape, double x) {
    return 2 * ew_plume_get_spread_radius(shape, x) + 0.3 * (shape->length - x);
}

#endif
