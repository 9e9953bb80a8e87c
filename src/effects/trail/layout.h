/* The records that trail.wgsl reads. */
#ifndef EW_EFFECTS_TRAIL_LAYOUT_H
#define EW_EFFECTS_TRAIL_LAYOUT_H

#include "effects/common/lifetime_curves.h"

#define EW_TRAIL_PARAMS(F, S)                                \
    F(S, vec4f, atlas_cell) /* Of its texture, in texels. */ \
    F(S, vec3f, glow)                                        \
    F(S, f32, glow_time)                                     \
    F(S, f32, life)                                          \
    F(S, f32, interval) /* Seconds between knots. */         \
    F(S, f32, radius)                                        \
    F(S, f32, drag)                                          \
    F(S, f32, softness)                                      \
    F(S, f32, meander)                                       \
    F(S, f32, billows)                                       \
    F(S, f32, opacity_weight)                                \
    F(S, u32, lit)                                           \
    F(S, u32, in_pixels)                                     \
    F(S, u32, seed)                                          \
    F(S, u32, min_quality)                                   \
    F(S, Curves, over_life)
EW_SHARED_STRUCT(ew_trail_params, EW_TRAIL_PARAMS);

/* One sample of a trail's path, in world axes. Knots are ordered from the oldest to the head. */
#define EW_TRAIL_KNOT(F, S)                                                                     \
    F(S, vec3f, position) /* From the head, before ejection. */                                 \
    F(S, f32, age)                                                                              \
    F(S, vec3f, velocity)           /* The derivative of `position` by the time of emission. */ \
    F(S, u32, strength_and_density) /* A unorm16 in the low half, and a density code. */        \
    F(S, vec3f, ejection_velocity)  /* At age 0. */                                             \
    F(S, u32, tag)
EW_SHARED_STRUCT(ew_trail_knot, EW_TRAIL_KNOT);

/* A density code is the 16-bit logarithm of the air's density over EW_REFERENCE_DENSITY. */
enum {
    EW_DENSITY_CODES_PER_OCTAVE = 1024,
    EW_DENSITY_CODE_ONE = 52 * EW_DENSITY_CODES_PER_OCTAVE,
};

/* From its high bits to its low, a tag has the knot's sequence number, its phase within that
 * interval, and a bit that is set if it is joined to the previous knot. */
enum {
    EW_TAG_JOINED = 1,
    EW_TAG_PHASE_SHIFT = 1,
    EW_TAG_NUMBER_SHIFT = 9,
    EW_TAG_PHASE_COUNT = 1 << (EW_TAG_NUMBER_SHIFT - EW_TAG_PHASE_SHIFT),
};

/* One workgroup's segments, in one view. */
#define EW_TRAIL_WORK_ITEM(F, S)                                           \
    F(S, vec3f, origin) /* The head, in view space. */                     \
    F(S, u32, trail_index)                                                 \
    F(S, vec3f, displacement) /* By the wind, since the previous frame. */ \
    F(S, u32, first_knot)                                                  \
    F(S, vec2f, padding)                                                   \
    F(S, f32, ion_gain) /* 0 unless it is an ion trail. */                 \
    F(S, u32, segment_count)
EW_SHARED_STRUCT(ew_trail_work_item, EW_TRAIL_WORK_ITEM);

#endif
