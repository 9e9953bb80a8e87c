/* Color, size and opacity over a lifetime, as lifetime_curves.wgsl reads them. Particles and trails
 * share them. */
#ifndef EW_EFFECTS_COMMON_LIFETIME_CURVES_H
#define EW_EFFECTS_COMMON_LIFETIME_CURVES_H

#include "gpu/shared_types.h"

#include <emberwake/fields.h>

EW_SHARED_ARRAY(KeyTable, EW_MAX_KEYS);

#define EW_CURVES(F, S)                                                \
    F(S, u32, color_key_count)                                         \
    F(S, u32, size_key_count)                                          \
    F(S, u32, opacity_key_count)                                       \
    F(S, f32, dissolve)                                                \
    F(S, KeyTable, colors)  /* A color, and its life fraction in w. */ \
    F(S, KeyTable, factors) /* Life fraction and size, then life fraction and opacity. */
EW_SHARED_STRUCT(ew_Curves, EW_CURVES);
enum {
    EW_ALIGN_Curves = 16
};

typedef struct ew_curves_desc {
    ew_vec3 color;
    const ew_gradient *color_over_life;
    double opacity;
    const ew_curve *opacity_over_life, *size_over_life;
    double dissolve;
} ew_curves_desc;

ew_Curves ew_curves_compile(const ew_curves_desc *desc);

double ew_curves_get_max_size(const ew_Curves *curves);

/* The mean coverage across a ribbon, from edge to edge. */
#define EW_RIBBON_MEAN_COVERAGE 0.589

/* The curves at one fraction of the lifetime, for estimates of proxy lights. */
typedef struct ew_curve_sample {
    ew_vec3 color;
    double size, opacity;
} ew_curve_sample;

ew_curve_sample ew_curves_sample(const ew_Curves *curves, double life_fraction);

#endif
