#include "effects/plume/cross_section.h"

#include "core/math.h"

ew_cross_section ew_plume_estimate_cross_section(const ew_plume_shape *shape,
                                                 double axial_fraction) {
    const double x = axial_fraction * shape->length;
    const double spread = ew_plume_get_spread_radius(shape, x);
    double radius =
        spread * (1 - shape->taper * axial_fraction * axial_fraction) *
        (1 - 0.5 * shape->edge_erosion * (0.55 + 1.6 * axial_fraction * axial_fraction) * x /
                 (x + shape->onset));
    radius = ew_max(radius, 0.1 * spread) / sqrt(1 + 2 * shape->fan * shape->fan_falloff);
    const double fade = ew_smoothstep(0, 0.55, 1 - axial_fraction);
    const double mass_per_length = 0.8 * fade * EW_PI * radius * radius /
                                   (spread * (1 + shape->thinning * ew_max(spread - 1, 0)));
    const double tau = ew_max(shape->extinction * mass_per_length / (2 * radius), 1e-9);
    const double temperature =
        ew_clamp(ew_max(1 / (1 + 0.25 * ew_max(spread - 1, 0) + 1.5 * axial_fraction),
                        shape->afterburning * (1.15 - 0.55 * axial_fraction)) -
                     0.33 * shape->skin_cooling,
                 0, 1);

    const ew_vec3 band =
        ew_vec3_lerp(ew_from_vec3f(shape->band_radiance), ew_from_vec3f(shape->tail_radiance),
                     ew_smoothstep(0, 0.7, axial_fraction));
    const double disk_strength =
        ew_clamp(1 - (x - shape->first_disk) * shape->cell_frequency * shape->cell_fade, 0, 1);
    ew_vec3 intensity = ew_vec3_scale(band, mass_per_length * (1 - 0.7 * axial_fraction));
    intensity = ew_vec3_mul_add(intensity, ew_from_vec3f(shape->shock_radiance),
                                0.5 * fade * disk_strength * disk_strength * shape->disk_length *
                                    shape->disk_radius * shape->disk_radius);
    intensity = ew_vec3_mul_add(intensity, ew_from_vec3f(shape->hot_radiance),
                                shape->extinction * mass_per_length * pow(temperature, 5));
    intensity = ew_vec3_mul_add(intensity, ew_from_vec3f(shape->warm_radiance),
                                shape->extinction * mass_per_length * temperature * temperature);
    return (ew_cross_section){
        ew_vec3_scale(intensity, (1.25 + 0.75 * shape->fan) * -expm1(-tau) / tau), radius, tau};
}
