/* Tests of the fog and atmosphere functions, compiled from ew_medium_get_wgsl as a host would. */
#include "support/check.h"
#include "support/render_fixture.h"

#include <stdlib.h>

#define EARTH_RADIUS 6371e3
#define MARS_RADIUS 3389.5e3

enum {
    MAX_SEGMENTS = 1024
};

static const char kernel[] =
    "struct Segment { start: vec3f, end: vec3f }\n"
    "struct Sample { fog: EwFog, transmittance: vec3f, light: EwLight }\n"
    "@group(0) @binding(0) var<uniform> medium: EwMedium;\n"
    "@group(0) @binding(1) var<storage> segments: array<Segment>;\n"
    "@group(0) @binding(2) var<storage, read_write> samples: array<Sample>;\n"
    "@compute @workgroup_size(1) fn sample_medium(@builtin(workgroup_id) id: vec3u) {\n"
    "    let s = segments[id.x];\n"
    "    samples[id.x] = Sample(ew_integrate_fog(medium, s.start, s.end),\n"
    "        ew_get_fog_transmittance(medium, s.start, s.end), ew_get_light(medium, s.end));\n"
    "}\n";

typedef struct segment {
    ew_vec4f start, end;
} segment;

/* The light is that at the segment's end. */
typedef struct sample {
    ew_vec4f transmittance, inscatter, transmittance_only, sun, sky, ground, up;
} sample;

static struct {
    ew_gpu gpu;
    WGPUComputePipeline pipeline;
    ew_buffer medium, segments, samples;
} probe;

static int open_probe(void **) {
    ew_error error;
    check_result(ew_gpu_open(&probe.gpu, get_test_device()->handle, (ew_allocator){}, &error),
                 &error);
    const size_t length = ew_medium_get_wgsl(nullptr, 0);
    char *text = malloc(length + sizeof kernel);
    ew_medium_get_wgsl(text, length + 1);
    memcpy(text + length, kernel, sizeof kernel);
    WGPUShaderModule module = nullptr;
    check_result(ew_shader_create(&probe.gpu, &(ew_shader_source){"kernel", text}, &module, &error),
                 &error);
    probe.pipeline = ew_compute_pipeline_create(&probe.gpu, module, "sample_medium", nullptr);
    ew_buffer_reserve(&probe.gpu, &probe.samples, "samples",
                      WGPUBufferUsage_Storage | WGPUBufferUsage_CopySrc,
                      MAX_SEGMENTS * sizeof(sample));
    wgpuShaderModuleRelease(module);
    free(text);
    return 0;
}

static int close_probe(void **) {
    ew_buffer_free(&probe.medium);
    ew_buffer_free(&probe.segments);
    ew_buffer_free(&probe.samples);
    wgpuComputePipelineRelease(probe.pipeline);
    ew_gpu_close(&probe.gpu);
    return 0;
}

/* The result is valid until the next call. */
static const sample *sample_segments(const ew_medium_desc *desc, const segment *segments,
                                     size_t count) {
    static sample samples[MAX_SEGMENTS];
    ew_error error;
    ew_medium medium;
    check_result(ew_medium_compute(desc, &medium, &error), &error);
    ew_buffer_upload(&probe.gpu, &probe.medium, "medium", WGPUBufferUsage_Uniform, &medium,
                     sizeof medium);
    ew_buffer_upload(&probe.gpu, &probe.segments, "segments", WGPUBufferUsage_Storage, segments,
                     count * sizeof *segments);
    const ew_bindings bindings = {{EW_BIND_BUFFER(0, probe.medium),
                                   EW_BIND_BUFFER(1, probe.segments),
                                   EW_BIND_BUFFER(2, probe.samples)}};
    WGPUCommandEncoder encoder = host_device_create_encoder(get_test_device());
    WGPUComputePassEncoder pass = ew_compute_begin(&probe.gpu, encoder, "probe");
    ew_compute_bind(&probe.gpu, pass, probe.pipeline, &bindings, 1);
    ew_compute_dispatch(pass, count);
    ew_compute_end(pass);
    submit_and_wait(encoder);
    check_result(host_device_read_buffer(get_test_device(), probe.samples.handle,
                                         count * sizeof *samples, samples, &error),
                 &error);
    return samples;
}

static segment make_segment(const ew_medium_desc *desc, ew_vec3 start, ew_vec3 end) {
    return (segment){ew_to_vec4f(ew_vec3_sub(start, desc->camera_position), 0),
                     ew_to_vec4f(ew_vec3_sub(end, desc->camera_position), 0)};
}

/* Samples the segment from the camera to the world position `end`. */
static sample sample_at(const ew_medium_desc *desc, ew_vec3 end) {
    const segment only = make_segment(desc, desc->camera_position, end);
    return *sample_segments(desc, &only, 1);
}

/* The origin is on the surface, +Y is up there, and the sun is toward +X. */
static ew_medium_desc make_planet(ew_atmosphere atmosphere, double sun_elevation) {
    const double radius = atmosphere == EW_ATMOSPHERE_MARS ? MARS_RADIUS : EARTH_RADIUS;
    const double angle = sun_elevation * EW_DEGREE;
    return (ew_medium_desc){.lighting = {.sun_direction = {cos(angle), sin(angle), 0},
                                         .sun_color = {1, 1, 1},
                                         .up = {0, 1, 0},
                                         .sky = {{0, -radius, 0}, radius, atmosphere}},
                            .aerial_perspective = true,
                            .camera_position = {0, 2, 0}};
}

/* Integrates exp(-falloff * height) along a segment with the midpoint rule. */
static double integrate_column(const ew_medium_desc *desc, ew_vec3 start, ew_vec3 end,
                               double falloff) {
    const ew_sky *sky = &desc->lighting.sky;
    constexpr int step_count = 4000;
    double sum = 0;
    for (int i = 0; i < step_count; i++) {
        const ew_vec3 point = ew_vec3_lerp(start, end, (i + 0.5) / step_count);
        const double height = sky->radius > 0
                                  ? ew_length(ew_vec3_sub(point, sky->centre)) - sky->radius
                                  : ew_dot(point, desc->lighting.up);
        sum += exp(-falloff * (height - desc->fog.base_height));
    }
    return sum / step_count * ew_length(ew_vec3_sub(end, start));
}

static ew_vec3 make_random_direction(uint32_t seed) {
    return ew_normalize(
        (ew_vec3){ew_random(seed, 1) - 0.5, ew_random(seed, 2) - 0.5, ew_random(seed, 3) - 0.5});
}

TEST(uniform_fog_follows_the_beer_lambert_law) {
    const ew_medium_desc desc = {ew_lighting_default(), {{0.5, 0.6, 0.7}, 0.001}};
    const sample result = sample_at(&desc, (ew_vec3){0, 600, 800});
    assert_near(result.transmittance.x, exp(-1), 1e-5);
    assert_near(result.transmittance_only.z, exp(-1), 1e-5);
    assert_near(result.inscatter.y, 0.6 * (1 - exp(-1)), 1e-5);
}

TEST(height_fog_matches_quadrature_on_a_plane_and_anywhere_on_a_planet) {
    for (uint32_t seed = 0; seed < 60; seed++) {
        const ew_vec3 up = make_random_direction(seed);
        const double scale_height = 20 * pow(300, ew_random(seed, 4));
        const double radius = seed % 2 ? EARTH_RADIUS : 0;
        ew_medium_desc desc = {ew_lighting_default(), {{1, 1, 1}, 0, 1 / scale_height, 50}};
        desc.lighting.up = up;
        desc.lighting.sky.radius = radius;
        desc.camera_position = ew_vec3_scale(up, radius + 50 + 2 * scale_height);
        const double length = pow(2e5, ew_random(seed, 5));
        const ew_vec3 across = ew_perpendicular(up, make_random_direction(seed + 100));
        const ew_vec3 end =
            ew_vec3_mul_add(ew_vec3_mul_add(desc.camera_position, across, length), up,
                            ew_min(length, scale_height) * (4 * ew_random(seed, 6) - 2));
        desc.fog.density = 1 / integrate_column(&desc, desc.camera_position, end, 1 / scale_height);
        const sample result = sample_at(&desc, end);
        assert_near(-logf(result.transmittance.x), 1, 0.02);
        assert_near(result.inscatter.x + result.transmittance.x, 1, 1e-5);
    }
}

TEST(air_transmittance_matches_quadrature_from_the_ground_to_deep_space) {
    static const ew_vec3 ends[][2] = {
        {{0, 2, 0}, {100, 2, 0}},       {{0, 2, 0}, {100e3, 2, 0}},
        {{0, 2, 0}, {0, 400e3, 0}},     {{0, 9e3, 0}, {300e3, -2e3, 0}},
        {{0, 400e3, 0}, {200e3, 0, 0}}, {{-2e6, 20e3, 0}, {2e6, 20e3, 0}},
    };
    ew_medium_desc desc = make_planet(EW_ATMOSPHERE_EARTH, 45);
    for (size_t i = 0; i < EW_COUNT(ends); i++) {
        desc.camera_position = ends[i][0];
        const double expected = 13.5e-6 * integrate_column(&desc, ends[i][0], ends[i][1], 1 / 8e3) +
                                15e-6 * integrate_column(&desc, ends[i][0], ends[i][1], 1 / 1.2e3);
        const sample result = sample_at(&desc, ends[i][1]);
        assert_relative(-logf(result.transmittance.y), expected, 0.02);
        assert_relative(-logf(result.transmittance_only.y), expected, 0.02);
    }
    desc.camera_position = (ew_vec3){0, 400e3, 0};
    const sample from_orbit = sample_at(&desc, (ew_vec3){});
    desc.camera_position = (ew_vec3){0, 4e8, 0};
    const sample from_the_moon = sample_at(&desc, (ew_vec3){});
    assert_relative(from_the_moon.transmittance.z, from_orbit.transmittance.z, 0.01);
    assert_relative(from_the_moon.inscatter.z, from_orbit.inscatter.z, 0.02);
}

TEST(a_black_object_fades_into_the_sky_with_distance) {
    const ew_medium_desc desc = make_planet(EW_ATMOSPHERE_EARTH, 45);
    const double sky = sample_at(&desc, (ew_vec3){0, 2, 1e7}).inscatter.y;
    assert_between(sample_at(&desc, (ew_vec3){0, 2, 100}).inscatter.y / sky, 0.001, 0.01);
    assert_between(sample_at(&desc, (ew_vec3){0, 2, 100e3}).inscatter.y / sky, 0.8, 1);
}

TEST(inscatter_is_continuous_in_distance) {
    static segment segments[MAX_SEGMENTS];
    for (int elevation = -4; elevation <= 20; elevation += 12) {
        ew_medium_desc desc = make_planet(EW_ATMOSPHERE_EARTH, elevation);
        desc.fog = (ew_fog){{1e-3, 1e-3, 1e-3}, 1e-5, 1e-3};
        for (size_t i = 0; i < MAX_SEGMENTS; i++) {
            const double distance = 1e3 * pow(1.007, (double)i);
            segments[i].end = ew_to_vec4f((ew_vec3){distance, 0.1 * distance, 0}, 0);
        }
        const sample *samples = sample_segments(&desc, segments, MAX_SEGMENTS);
        for (size_t i = 1; i < MAX_SEGMENTS; i++) {
            assert_relative(samples[i].inscatter.z, samples[i - 1].inscatter.z, 0.02);
            assert_relative(samples[i].transmittance.z, samples[i - 1].transmittance.z, 0.01);
        }
    }
}

TEST(twilight_lights_only_what_is_above_the_shadow_and_reddens_its_edge) {
    static segment segments[MAX_SEGMENTS];
    const ew_medium_desc desc = make_planet(EW_ATMOSPHERE_EARTH, -6);
    for (size_t i = 0; i < MAX_SEGMENTS; i++) {
        segments[i].end.y = 100 * (float)i;
    }
    const sample *samples = sample_segments(&desc, segments, MAX_SEGMENTS);
    assert_le(samples[100].sun.x + samples[100].sky.z + samples[100].ground.x, 0.01);
    assert_between(samples[350].sun.x, 0.03, 0.3);
    assert_ge(samples[350].sun.x / samples[350].sun.y, 5);
    assert_ge(samples[850].sun.z, 0.9);
    for (size_t i = 1; i < MAX_SEGMENTS; i++) {
        assert_between(samples[i].sun.x - samples[i - 1].sun.x, -1e-4, 0.01);
    }
}

TEST(an_airless_planet_has_a_penumbra_as_wide_as_the_sun_and_no_sky) {
    const ew_medium_desc desc = make_planet(EW_ATMOSPHERE_NONE, 0);
    const double sun_radius = 0.00465 * 2e6;
    assert_near(sample_at(&desc, (ew_vec3){-2e6, -1.1 * sun_radius, 0}).sun.x, 0, 1e-6);
    assert_near(sample_at(&desc, (ew_vec3){-2e6, 0, 0}).sun.z, 0.5, 0.02);
    const sample lit = sample_at(&desc, (ew_vec3){-2e6, 1.1 * sun_radius, 0});
    assert_near(lit.sun.z, 1, 1e-6);
    assert_near(lit.sky.z + lit.inscatter.z, 0, 0);
    assert_near(lit.transmittance.z, 1, 0);
    /* From this far behind it, the planet covers 1% of the sun. */
    const ew_vec3 distant = {-10 * EARTH_RADIUS / 0.00465, -EARTH_RADIUS, 0};
    assert_near(sample_at(&desc, distant).sun.x, 0.99, 0.002);
}

TEST(planetshine_is_that_of_a_lambertian_sphere) {
    const double albedo = 0.12;
    const ew_vec3 distant = {0, 99 * EARTH_RADIUS, 0};
    for (int phase = 0; phase <= 180; phase += 45) {
        const ew_medium_desc desc = make_planet(EW_ATMOSPHERE_NONE, 90 - phase);
        const double angle = phase * EW_DEGREE;
        const double expected = (sin(angle) + (EW_PI - angle) * cos(angle)) / EW_PI;
        assert_near(sample_at(&desc, distant).ground.y / (2.0 / 3 * albedo * 1e-4), expected, 0.07);
    }
    const ew_medium_desc noon = make_planet(EW_ATMOSPHERE_EARTH, 90);
    const ew_medium_desc midnight = make_planet(EW_ATMOSPHERE_EARTH, -90);
    const sample in_orbit = sample_at(&noon, (ew_vec3){0, 400e3, 0});
    assert_between(in_orbit.ground.y, 0.18, 0.3);
    assert_le(in_orbit.sky.z, 1e-6);
    assert_le(sample_at(&midnight, (ew_vec3){0, 400e3, 0}).ground.y, 1e-6);
}

TEST(skylight_matches_the_integral_of_the_sky) {
    static segment segments[MAX_SEGMENTS];
    for (size_t i = 0; i < MAX_SEGMENTS; i++) {
        const double radius = sqrt(((double)i + 0.5) / MAX_SEGMENTS);
        const double angle = 2.399963 * (double)i;
        const ew_vec3 direction = {radius * cos(angle), sqrt(1 - radius * radius),
                                   radius * sin(angle)};
        segments[i].end = ew_to_vec4f(ew_vec3_scale(direction, 1e7), 0);
    }
    for (ew_atmosphere planet = EW_ATMOSPHERE_EARTH; planet <= EW_ATMOSPHERE_MARS; planet++) {
        for (int elevation = 10; elevation <= 70; elevation += 30) {
            const ew_medium_desc desc = make_planet(planet, elevation);
            const double estimate = sample_at(&desc, desc.camera_position).sky.y;
            const sample *samples = sample_segments(&desc, segments, MAX_SEGMENTS);
            double mean = 0;
            for (size_t i = 0; i < MAX_SEGMENTS; i++) {
                mean += samples[i].inscatter.y / MAX_SEGMENTS;
            }
            assert_relative(estimate, mean, 0.25);
        }
    }
}

TEST(earth_has_a_blue_day_and_a_red_sunset_and_mars_the_reverse) {
    for (ew_atmosphere planet = EW_ATMOSPHERE_EARTH; planet <= EW_ATMOSPHERE_MARS; planet++) {
        const double sign = planet == EW_ATMOSPHERE_EARTH ? 1 : -1;
        const ew_medium_desc day = make_planet(planet, 60);
        const ew_medium_desc sunset = make_planet(planet, 3);
        const ew_vec4f sky = sample_at(&day, (ew_vec3){0, 5e6, 1e7}).inscatter;
        const ew_vec4f aureole = sample_at(&sunset, (ew_vec3){1e7, 7e5, 0}).inscatter;
        assert_ge(sign * logf(sky.z / sky.x), log(2));
        assert_ge(sign * logf(aureole.x / aureole.z), log(1.5));
    }
}

TEST(the_result_is_independent_of_the_site_and_of_the_unit) {
    const ew_vec3 target = {30e3, 40e3, 10e3};
    ew_medium_desc desc = make_planet(EW_ATMOSPHERE_EARTH, -4);
    desc.fog = (ew_fog){{0.01, 0.01, 0.01}, 0.002, 0.01, 1};
    const sample expected = sample_at(&desc, target);

    const double unit = 0.01;
    const ew_quat rotation = ew_quat_from_rotation_vector((ew_vec3){1, 2, -0.5});
    const ew_vec3 centre = desc.lighting.sky.centre;
    desc.meters_per_unit = unit;
    desc.fog = (ew_fog){desc.fog.color, 0.002 * unit, 0.01 * unit, 1 / unit};
    desc.lighting.sky = (ew_sky){.radius = EARTH_RADIUS / unit};
    desc.lighting.sun_direction = ew_rotate(rotation, desc.lighting.sun_direction);
    desc.camera_position =
        ew_rotate(rotation, ew_vec3_scale(ew_vec3_sub(desc.camera_position, centre), 1 / unit));
    const sample actual =
        sample_at(&desc, ew_rotate(rotation, ew_vec3_scale(ew_vec3_sub(target, centre), 1 / unit)));
    assert_relative(actual.transmittance.y, expected.transmittance.y, 1e-3);
    assert_relative(actual.inscatter.z, expected.inscatter.z, 1e-3);
    assert_relative(actual.sun.y, expected.sun.y, 1e-3);
    assert_relative(actual.sky.z, expected.sky.z, 1e-3);
}

TEST(degenerate_segments_give_finite_results) {
    static const ew_vec3 points[] = {
        {}, {0, -EARTH_RADIUS, 0}, {0, -2 * EARTH_RADIUS, 0}, {0, -5e3, 1}, {1e13, -1e13, 0}};
    segment segments[EW_COUNT(points) * EW_COUNT(points)];
    for (size_t camera = 0; camera < 2 * EW_COUNT(points); camera++) {
        ew_medium_desc desc = make_planet(EW_ATMOSPHERE_EARTH, camera % 2 ? -90 : 30);
        desc.fog = (ew_fog){{1, 1, 1}, camera % 2 ? 1 : 0, 0.5};
        desc.camera_position = points[camera / 2];
        for (size_t i = 0; i < EW_COUNT(segments); i++) {
            segments[i] =
                make_segment(&desc, points[i % EW_COUNT(points)], points[i / EW_COUNT(points)]);
        }
        const sample *samples = sample_segments(&desc, segments, EW_COUNT(segments));
        for (size_t i = 0; i < EW_COUNT(segments); i++) {
            assert_between(samples[i].transmittance.x, 0, 1);
            assert_between(samples[i].inscatter.z, 0, 2);
            assert_between(samples[i].sun.x + samples[i].sky.x + samples[i].ground.x, 0, 2);
        }
    }
}

TEST(invalid_descs_are_refused_by_name) {
    ew_medium medium;
    ew_error error;
    ew_medium_desc desc = make_planet(EW_ATMOSPHERE_EARTH, 0);
    assert_int_equal(ew_medium_compute(&desc, nullptr, nullptr), EW_ERROR_INVALID);
    desc.fog.density = -1;
    assert_int_equal(ew_medium_compute(&desc, &medium, &error), EW_ERROR_INVALID);
    assert_contains(error.message, "density");
    memset(&desc.lighting.sky.atmosphere, 1, sizeof desc.lighting.sky.atmosphere);
    assert_int_equal(ew_medium_compute(&desc, &medium, &error), EW_ERROR_INVALID);
    assert_contains(error.message, "atmosphere");
    desc.meters_per_unit = NAN;
    assert_int_equal(ew_medium_compute(&desc, &medium, &error), EW_ERROR_INVALID);
    assert_contains(error.message, "meters_per_unit");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(uniform_fog_follows_the_beer_lambert_law),
        cmocka_unit_test(height_fog_matches_quadrature_on_a_plane_and_anywhere_on_a_planet),
        cmocka_unit_test(air_transmittance_matches_quadrature_from_the_ground_to_deep_space),
        cmocka_unit_test(a_black_object_fades_into_the_sky_with_distance),
        cmocka_unit_test(inscatter_is_continuous_in_distance),
        cmocka_unit_test(twilight_lights_only_what_is_above_the_shadow_and_reddens_its_edge),
        cmocka_unit_test(an_airless_planet_has_a_penumbra_as_wide_as_the_sun_and_no_sky),
        cmocka_unit_test(planetshine_is_that_of_a_lambertian_sphere),
        cmocka_unit_test(skylight_matches_the_integral_of_the_sky),
        cmocka_unit_test(earth_has_a_blue_day_and_a_red_sunset_and_mars_the_reverse),
        cmocka_unit_test(the_result_is_independent_of_the_site_and_of_the_unit),
        cmocka_unit_test(degenerate_segments_give_finite_results),
        cmocka_unit_test(invalid_descs_are_refused_by_name),
    };
    return cmocka_run_group_tests(tests, open_probe, close_probe);
}
