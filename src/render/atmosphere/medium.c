#include "render/atmosphere/medium.h"

#include "core/fields.h"
#include "core/math.h"
#include "library_sources.h"
#include "sim/environment.h"

#include <emberwake/medium.h>

#include <stdio.h>
#include <string.h>

EW_SHADER_HEADER(ew_render_atmosphere_medium_h, EW_WGSL_STRUCT(EwMedium, EW_MEDIUM_UNIFORMS));

/* docs/atmosphere.md gives the sources of these values. */
static const ew_medium_uniforms atmospheres[] = {
    [EW_ATMOSPHERE_EARTH] = {.sun_radius = 0.00465F,
                             .refraction = 0.008F,
                             .falloff = {1 / 8000.0F, 1 / 1200.0F},
                             .gas_scattering = {5.8e-6F, 13.5e-6F, 33.1e-6F},
                             .ozone_depth = {0.026F, 0.04F, 0.002F},
                             .aerosol_scattering = {14e-6F, 14e-6F, 14e-6F},
                             .aerosol_extinction = {15e-6F, 15e-6F, 15e-6F},
                             .aerosol_asymmetry = {0.76F, 0.76F, 0.76F},
                             .diffuse_color = {0.5F, 0.66F, 1.15F},
                             .albedo = {0.22F, 0.22F, 0.21F}},
    [EW_ATMOSPHERE_MARS] = {.sun_radius = 0.00305F,
                            .falloff = {1 / 11100.0F, 1 / 11100.0F},
                            .gas_scattering = {0.09e-6F, 0.2e-6F, 0.5e-6F},

                            .aerosol_scattering = {36e-6F, 31e-6F, 24e-6F},
                            .aerosol_extinction = {38e-6F, 36e-6F, 33e-6F},
                            .aerosol_asymmetry = {0.6F, 0.68F, 0.78F},
                            .diffuse_color = {1.5F, 0.95F, 0.55F},
                            .albedo = {0.3F, 0.17F, 0.09F}},
    [EW_ATMOSPHERE_NONE] = {.sun_radius = 0.00465F,
                            .falloff = {1 / 8000.0F, 1 / 8000.0F},
                            .albedo = {0.12F, 0.12F, 0.12F}},
};

ew_result ew_fog_check(const ew_fog *fog, ew_error *error) {
    static const ew_field fields[] = {
        {EW_COLOR(ew_fog, color), "", 0, 1e9},
        {EW_NUMBER(ew_fog, density), "", 0, 1e6},
        {EW_NUMBER(ew_fog, height_falloff), "", 0, 1e6},
        {EW_NUMBER(ew_fog, base_height), "", -1e15, 1e15},
    };
    return ew_fields_check(EW_FIELD_TABLE("fog", fields), fog, error);
}

ew_medium_uniforms ew_compute_medium(const ew_lighting *lighting, const ew_fog *fog,
                                     bool aerial_perspective, ew_vec3 camera_position) {
    const ew_sky *sky = &lighting->sky;
    const ew_atmosphere atmosphere = sky->radius > 0 ? sky->atmosphere : EW_ATMOSPHERE_NONE;
    ew_medium_uniforms medium = atmospheres[atmosphere];
    medium.sun_direction = ew_to_vec3f(ew_normalize(lighting->sun_direction));
    medium.sun_color = ew_to_vec3f(lighting->sun_color);
    medium.fog_color = ew_to_vec3f(fog->color);
    medium.fog_density = (float)fog->density;
    medium.falloff.z = (float)fog->height_falloff;
    medium.has_air = aerial_perspective && atmosphere != EW_ATMOSPHERE_NONE;
    medium.has_fog = medium.has_air || fog->density > 0;
    ew_vec3 zenith = ew_normalize(lighting->up);
    if (sky->radius > 0) {
        const ew_vec3 offset = ew_vec3_sub(camera_position, sky->centre);
        const double distance = ew_length(offset);
        zenith = distance > 0 ? ew_normalize(offset) : zenith;
        medium.altitude = (float)(distance - sky->radius);
        medium.fog_height = (float)fog->base_height;
        medium.radius = (float)sky->radius;
        medium.curvature = (float)(1 / sky->radius);
        medium.has_planet = !lighting->is_uniform;
    } else {
        medium.altitude = (float)(ew_dot(camera_position, zenith) - fog->base_height);
    }
    medium.zenith = ew_to_vec3f(zenith);
    return medium;
}

/* Makes `medium`, whose planet and fog are already in the host's unit, use it for the air too. */
static void scale_atmosphere(ew_medium_uniforms *medium, double meters_per_unit) {
    ew_vec3f *coefficients[] = {&medium->gas_scattering, &medium->aerosol_scattering,
                                &medium->aerosol_extinction};
    for (size_t i = 0; i < EW_COUNT(coefficients); i++) {
        *coefficients[i] =
            ew_to_vec3f(ew_vec3_scale(ew_from_vec3f(*coefficients[i]), meters_per_unit));
    }
    medium->falloff.x *= (float)meters_per_unit;
    medium->falloff.y *= (float)meters_per_unit;
}

ew_result ew_medium_compute(const ew_medium_desc *desc, ew_medium *medium, ew_error *error) {
    static const ew_field fields[] = {
        {EW_VECTOR(ew_medium_desc, camera_position), "", -1e18, 1e18},
        {EW_NUMBER(ew_medium_desc, meters_per_unit), "", 1e-6, 1e6},
    };
    EW_REQUIRE(desc, error);
    EW_REQUIRE(medium, error);
    ew_medium_desc resolved = *desc;
    resolved.meters_per_unit = desc->meters_per_unit == 0 ? 1 : desc->meters_per_unit;
    EW_TRY(ew_fields_check(EW_FIELD_TABLE("desc", fields), &resolved, error));
    EW_TRY(ew_lighting_check(&desc->lighting, error));
    EW_TRY(ew_fog_check(&desc->fog, error));
    ew_medium_uniforms uniforms = ew_compute_medium(
        &desc->lighting, &desc->fog, desc->aerial_perspective, desc->camera_position);
    scale_atmosphere(&uniforms, resolved.meters_per_unit);
    static_assert(sizeof uniforms == sizeof *medium);
    memcpy(medium, &uniforms, sizeof uniforms);
    return EW_OK;
}

size_t ew_medium_get_wgsl(char *text, size_t capacity) {
    const ew_shader_declaration *structure = ew_render_atmosphere_medium_h.declarations;
    return (size_t)snprintf(text, text ? capacity : 0, "%s%s\n%s", structure->prefix,
                            structure->suffix, ew_render_atmosphere_atmosphere_wgsl.text);
}
