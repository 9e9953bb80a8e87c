/* The records and constants that the re-entry shaders share with C.
 *
 * The shaders work in flow space. Its x axis runs downstream from the hull's foremost point,
 * through the center of the cross-section, and its unit is the radius of the hull's bounding
 * sphere. */
#ifndef EW_EFFECTS_REENTRY_LAYOUT_H
#define EW_EFFECTS_REENTRY_LAYOUT_H

#include "render/bindings.h"

enum {
    EW_IMPOSTOR_COUNT = 3,        /* The shock layer, the streamers and the wake. */
    EW_VOLUMES_PER_REENTRY = 2,   /* The wall with the sheath, and then the wake. */
    EW_MAX_EMBERS = 4000,         /* Of one re-entry. */
    EW_HULL_COORDINATE_BITS = 10, /* A hull point packs three coordinates into 32 bits. */
    EW_MAX_HULL_COORDINATE = (1 << EW_HULL_COORDINATE_BITS) - 1,
    EW_PART_WORKGROUP_SIZE = 64,
    EW_IMPOSTOR_WORKGROUP_SIZE = 128,
    EW_WORKGROUPS_PER_PART = 8,
    /* The workgroup size of the blur along each axis. Map sizes are multiples of it. */
    EW_SHOCK_MAP_ALIGNMENT = 8,
};

/* The extent of the gas. The sheath exceeds the cross-section by EW_SHEATH_FLARE equivalent radii
 * plus EW_SHOCK_MAP_MARGIN texels, and starts EW_SHEATH_LEAD layer thicknesses ahead of the nose.
 * The wake's radii are in equivalent radii. */
#define EW_SHEATH_FLARE 0.5
#define EW_SHOCK_MAP_MARGIN 3.0
#define EW_SHEATH_LEAD 3.0
#define EW_WAKE_START_RADIUS 1.15
#define EW_WAKE_END_RADIUS 2.6

/* The standard deviation of the shock map's blur, in texels, which is also the radius of curvature
 * of the envelope's paraboloids. */
#define EW_SHOCK_MAP_SIGMA 1.5

/* The period, in seconds, with which each ember respawns. */
#define EW_EMBER_CYCLE 1.1

/* Each impostor has two rows: its radiance times its area, and then its start x, end x and radius.
 * The first is an estimate for proxy lights, until impostor_trace.wgsl measures it for a view. */
EW_SHARED_ARRAY(Impostors, 2 * EW_IMPOSTOR_COUNT);

/* One re-entry in one view. The members down to `is_camera_near` depend on the view. `to_x`, `to_y`
 * and `to_z` are the rows of the transform from view space to flow space. */
#define EW_REENTRY_INSTANCE(F, S)                                                         \
    F(S, vec4f, to_x)                                                                     \
    F(S, vec4f, to_y)                                                                     \
    F(S, vec4f, to_z)                                                                     \
    F(S, vec3f, origin)       /* In view space. */                                        \
    F(S, f32, volume_gain)    /* A factor on the radiance of the volumes. */              \
    F(S, vec3f, displacement) /* In view space, since the previous frame. */              \
    F(S, f32, impostor_gain)  /* The same for the gas in `impostors`. */                  \
    F(S, vec2f, map_origin)   /* In the atlas, in texels. */                              \
    F(S, f32, texel_size)                                                                 \
    F(S, u32, map_size)        /* In texels along each axis; 0 if it has no map. */       \
    F(S, u32, first_texel)     /* In the map's scratch buffers. */                        \
    F(S, f32, layer_thickness) /* Of the shock layer, as drawn. */                        \
    F(S, f32, layer_gain)      /* These two conserve energy if the layer is thickened. */ \
    F(S, f32, sheath_gain)                                                                \
    F(S, f32, step_scale)     /* A factor on the length of march steps. */                \
    F(S, u32, is_camera_near) /* The camera is within the bounds of the hull. */          \
    F(S, vec2f, elongation)   /* These four are as in ew_outline. */                      \
    F(S, f32, length)                                                                     \
    F(S, f32, equivalent_radius)                                                          \
    F(S, f32, radius)                                                                     \
    F(S, f32, nose_radius) /* At most `equivalent_radius`. */                             \
    F(S, vec3f, wall_radiance)                                                            \
    F(S, f32, unit_length)    /* In meters. */                                            \
    F(S, vec3f, wall_falloff) /* Each channel's exponent of the local heat flux. */       \
    F(S, u32, seed)                                                                       \
    F(S, vec3f, shock_radiance)                                                           \
    F(S, f32, vapor)                                                                      \
    F(S, vec3f, streamer_radiance)                                                        \
    F(S, f32, streamer_length)                                                            \
    F(S, vec3f, wake_radiance)                                                            \
    F(S, f32, wake_length)                                                                \
    F(S, vec4f, slow_noise_offset) /* The scroll offsets of the filament noise. */        \
    F(S, vec4f, fast_noise_offset)                                                        \
    F(S, f32, ember_radiance)                                                             \
    F(S, u32, ember_cycle) /* The count of completed cycles. */                           \
    F(S, f32, ember_phase) /* The fraction of the current one. */                         \
    F(S, f32, wall_weight) /* A factor on the wall within the volume. */                  \
    F(S, vec2f, padding)                                                                  \
    F(S, f32, wall_impostor_gain)                                                         \
    F(S, u32, impostor_ray_count) /* For each invocation; 0 if there are no impostors. */ \
    F(S, vec3f, spin)             /* In radians per ember cycle. */                       \
    F(S, f32, pivot)              /* The x of the center of rotation. */                  \
    F(S, Impostors, impostors)
EW_SHARED_STRUCT(ew_reentry_instance, EW_REENTRY_INSTANCE);

/* `to_x`, `to_y` and `to_z` are the rows of the transform from the hull's 10-bit coordinates to
 * flow space. */
#define EW_REENTRY_PART(F, S)                                                   \
    F(S, vec4f, to_x)                                                           \
    F(S, vec4f, to_y)                                                           \
    F(S, vec4f, to_z)                                                           \
    F(S, u32, first_point) /* Of the points that are projected into the map. */ \
    F(S, u32, point_count)                                                      \
    F(S, u32, first_source) /* Of the points at which embers spawn. */          \
    F(S, u32, source_count)                                                     \
    F(S, f32, ember_count)                                                      \
    F(S, u32, instance_index)                                                   \
    F(S, u32, part_index) /* Within that instance. */                           \
    F(S, u32, padding)
EW_SHARED_STRUCT(ew_reentry_part, EW_REENTRY_PART);

/* Group 0 of the type's own kernels. */
#define EW_REENTRY_KERNEL_BINDINGS(X) \
    X(REENTRIES) X(PARTS) X(HULL_POINTS) X(HULL_TEXELS) X(BLURRED_ROWS) X(SHOCK_ATLAS_OUT)
enum {
    EW_BEFORE_REENTRY_BINDINGS = EW_FIRST_EFFECT_BINDING - 1,
    EW_REENTRY_KERNEL_BINDINGS(EW_BINDING_ENUMERATOR)
};

/* Relative to reentry_first_binding, in group 1 of the volume shader. */
#define EW_REENTRY_VOLUME_BINDINGS(X) X(VOLUME_REENTRIES) X(SHOCK_ATLAS) X(SHOCK_SAMPLER)
enum {
    EW_REENTRY_VOLUME_BINDINGS(EW_BINDING_ENUMERATOR) EW_REENTRY_VOLUME_BINDING_COUNT
};

#endif
