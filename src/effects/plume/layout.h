/* The records and constants that the plume shaders share with C. shape.h has PlumeShape. */
#ifndef EW_EFFECTS_PLUME_LAYOUT_H
#define EW_EFFECTS_PLUME_LAYOUT_H

#include "effects/plume/shape.h"

/* The values of `march_mode`. */
enum {
    EW_MARCH_FULL,
    EW_MARCH_LOW_LOD,
    EW_MARCH_WALL_JET,
};

/* A wall jet's thickness is EW_WALL_JET_THICKNESS times the plume's radius at the wall, plus
 * EW_WALL_JET_SLOPE times the distance from the impingement point. */
#define EW_WALL_JET_THICKNESS 0.9
#define EW_WALL_JET_SLOPE 0.2

/* An impostor has a texel for each column. */
enum {
    EW_MAX_IMPOSTOR_COLUMNS = 32,
    EW_IMPOSTORS_PER_ROW = 8,
};

/* The view-dependent parameters of one volume. `to_x`, `to_y` and `to_z` are the rows of the
 * transform from view space to plume space. `wall` is the clip plane, which faces the nozzle; a
 * wall jet uses it as wall_jet.wgsl describes. impostor.wgsl describes the last members. */
#define EW_PLUME_INSTANCE(F, S)                                                              \
    F(S, vec4f, to_x)                                                                        \
    F(S, vec4f, to_y)                                                                        \
    F(S, vec4f, to_z)                                                                        \
    F(S, vec4f, wall)                                                                        \
    F(S, vec3f, large_eddy_offset) /* The scroll offset in the noise. */                     \
    F(S, f32, step_count)          /* Samples across one width. */                           \
    F(S, vec3f, small_eddy_offset)                                                           \
    F(S, f32, turbulence_level) /* 0: no eddies; 1: large eddies; 2: all. */                 \
    F(S, vec2f, wander_phase)                                                                \
    F(S, u32, march_mode)                                                                    \
    F(S, u32, shape_index)                                                                   \
    F(S, f32, units_per_meter)                                                               \
    F(S, f32, impostor_weight)       /* 0 for the marched volume, and 1 for its impostor. */ \
    F(S, f32, impostor_ray_count)    /* In each column. */                                   \
    F(S, u32, impostor_column_count) /* Without the nozzle's, which follows them. */         \
    F(S, vec2f, padding)                                                                     \
    F(S, f32, impostor_turbulence_level)                                                     \
    F(S, f32, impostor_gain) /* See cluster_occlusion.h. */                                  \
    F(S, vec4f, impostor_view)                                                               \
    F(S, vec3f, impostor_bounds) /* A cone's length, its radius at x = 0 and its slope. */   \
    F(S, f32, impostor_focus)    /* Columns are narrowest within this distance of x = 0. */
EW_SHARED_STRUCT(ew_plume_instance, EW_PLUME_INSTANCE);

/* Relative to plume_first_binding, in group 1. */
#define EW_PLUME_BINDINGS(X) X(PLUME_INSTANCES) X(PLUME_SHAPES) X(PLUME_IMPOSTORS)
enum {
    EW_PLUME_BINDINGS(EW_BINDING_ENUMERATOR) EW_PLUME_BINDING_COUNT
};

#endif
