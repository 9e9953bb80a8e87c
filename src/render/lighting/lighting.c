#include "render/lighting/lighting.h"

#include "render/debug_view.h"

/* For each harmonic: its basis function's constant, times its band's factor in the convolution with
 * a clamped cosine, over pi (Ramamoorthi and Hanrahan, 2001). */
static const double harmonic_factors[EW_HARMONIC_COUNT] = {
    0.282095,     0.488603 * 2 / 3, 0.488603 * 2 / 3, 0.488603 * 2 / 3, 1.092548 / 4,
    1.092548 / 4, 0.315392 / 4,     1.092548 / 4,     0.546274 / 4,
};

static void write_harmonics(const ew_view_camera *camera, const ew_lighting *lighting, double scale,
                            ew_view_uniforms *uniforms) {
    ew_vec3 terms[EW_HARMONIC_COUNT];
    for (size_t i = 0; i < EW_HARMONIC_COUNT; i++) {
        terms[i] = ew_vec3_scale(lighting->harmonics[i], harmonic_factors[i] * scale);
        uniforms->harmonics.at[i] = ew_to_vec4f(terms[i], 0);
    }
    const ew_vec3 gradients[] = {{terms[3].x, terms[1].x, terms[2].x},
                                 {terms[3].y, terms[1].y, terms[2].y},
                                 {terms[3].z, terms[1].z, terms[2].z}};
    const double means[] = {terms[0].x, terms[0].y, terms[0].z};
    for (size_t i = 0; i < EW_COUNT(means); i++) {
        const ew_vec3 relative = ew_vec3_scale(gradients[i], means[i] > 1e-20 ? 1 / means[i] : 0);
        uniforms->harmonic_gradients.at[i] = ew_to_vec4f(ew_to_view_direction(camera, relative), 0);
    }
}

static void write_point_lights(const ew_view_camera *camera, const ew_render_plan *plan,
                               ew_view_uniforms *uniforms) {
    uniforms->point_light_count = plan->point_light_count;
    for (size_t i = 0; i < plan->point_light_count; i++) {
        const ew_light *light = &plan->point_lights[i];
        uniforms->point_lights.at[2 * i] =
            ew_to_vec4f(ew_to_view_point(camera, light->position), light->radius * light->radius);
        uniforms->point_lights.at[2 * i + 1] =
            ew_to_vec4f(ew_vec3_scale(light->color, light->intensity), 0);
    }
}

void ew_write_lighting_uniforms(const ew_view_context *context, const ew_render_plan *plan,
                                ew_view_uniforms *uniforms) {
    const ew_view *view = context->view;
    const ew_view_camera *camera = &context->camera;
    ew_lighting lighting = context->frame->lighting;
    const double emission_scale = ew_get_emission_scale(&lighting);
    const double exposure = view->exposure * emission_scale;
    lighting.sun_color = ew_vec3_scale(lighting.sun_color, 1 / emission_scale);
    lighting.sky_color = ew_vec3_scale(lighting.sky_color, 1 / emission_scale);
    ew_fog fog = view->fog;
    fog.color = ew_vec3_scale(fog.color, 1 / exposure);

    uniforms->exposure = ew_debug_shows_radiance(view->debug) ? (float)exposure : 1;
    uniforms->medium =
        ew_compute_medium(&lighting, &fog, view->aerial_perspective, camera->position);
    uniforms->sun_direction =
        ew_to_vec3f(ew_to_view_direction(camera, ew_normalize(lighting.sun_direction)));
    const ew_vec3 up =
        lighting.sky.radius > 0 ? ew_vec3_sub(camera->position, lighting.sky.centre) : lighting.up;
    uniforms->zenith = ew_to_vec3f(ew_to_view_direction(camera, ew_normalize(up)));
    uniforms->sun_color = ew_to_vec3f(lighting.sun_color);
    uniforms->sky_color = ew_to_vec3f(lighting.sky_color);
    write_harmonics(camera, &lighting, 1 / emission_scale, uniforms);
    write_point_lights(camera, plan, uniforms);
}
