#include "effects/common/lifetime_curves.h"

#include "core/fields.h"
#include "core/math.h"

EW_SHADER_HEADER(ew_effects_common_lifetime_curves_h, EW_WGSL_ARRAY(KeyTable),
                 EW_WGSL_STRUCT(Curves, EW_CURVES));

ew_Curves ew_curves_compile(const ew_curves_desc *desc) {
    ew_Curves curves = {
        .color_key_count = (uint32_t)ew_count_keys(desc->color_over_life, 4),
        .size_key_count = (uint32_t)ew_count_keys(desc->size_over_life, 2),
        .opacity_key_count = (uint32_t)ew_count_keys(desc->opacity_over_life, 2),
        .dissolve = (float)desc->dissolve,
    };
    for (size_t i = 0; i < EW_MAX_KEYS; i++) {
        const ew_vec3 tint =
            i < curves.color_key_count ? desc->color_over_life->keys[i].color : (ew_vec3){1, 1, 1};
        const double size = i < curves.size_key_count ? desc->size_over_life->keys[i].value : 1;
        const double opacity =
            i < curves.opacity_key_count ? desc->opacity_over_life->keys[i].value : 1;
        curves.colors.at[i] =
            ew_to_vec4f(ew_vec3_mul(tint, desc->color), desc->color_over_life->keys[i].at);
        curves.factors.at[i] = (ew_vec4f){(float)desc->size_over_life->keys[i].at, (float)size,
                                          (float)desc->opacity_over_life->keys[i].at,
                                          (float)(opacity * desc->opacity)};
    }
    return curves;
}

double ew_curves_get_max_size(const ew_Curves *curves) {
    double max_size = 0;
    for (size_t i = 0; i < EW_MAX_KEYS; i++) {
        max_size = ew_max(max_size, curves->factors.at[i].y);
    }
    return max_size;
}

static double inverse_lerp(double first, double second, double life_fraction) {
    return ew_clamp((life_fraction - first) / (second - first), 0, 1);
}

ew_curve_sample ew_curves_sample(const ew_Curves *curves, double life_fraction) {
    const ew_vec4f *colors = curves->colors.at;
    const ew_vec4f *factors = curves->factors.at;
    ew_curve_sample sample = {{colors[0].x, colors[0].y, colors[0].z}, factors[0].y, factors[0].w};
    for (size_t i = 1; i < curves->color_key_count; i++) {
        sample.color = ew_vec3_lerp(sample.color, (ew_vec3){colors[i].x, colors[i].y, colors[i].z},
                                    inverse_lerp(colors[i - 1].w, colors[i].w, life_fraction));
    }
    for (size_t i = 1; i < curves->size_key_count; i++) {
        sample.size = ew_mix(sample.size, factors[i].y,
                             inverse_lerp(factors[i - 1].x, factors[i].x, life_fraction));
    }
    for (size_t i = 1; i < curves->opacity_key_count; i++) {
        sample.opacity = ew_mix(sample.opacity, factors[i].w,
                                inverse_lerp(factors[i - 1].z, factors[i].z, life_fraction));
    }

    return sample;
}
