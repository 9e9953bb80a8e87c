/* Tests of the effects' influence on the scene: proxy lights and heat haze. */
#include "support/check.h"

#include "support/render_fixture.h"

#include <stdio.h>

static const char *const dark_scene =
    "emberwake: 1\ntime: 2\ngravity: [0, -9.8, 0]\nambient: [0, 0, 0]\nsun: {brightness: 0}\n"
    "bodies: {ship: {velocity: [20, 0, 0], position: [-40, 0, 0]}}\n";

/* Renders `effect` from a distance, and asserts that the proxy lights match the image's total
 * radiance within a factor of `max_ratio`, and its centroid within 0.12 `half_extent`. */
static void assert_lights_match_image(const char *effect, const char *environment,
                                      double half_extent, double max_ratio) {
    char camera[128];
    snprintf(camera, sizeof camera, "camera={position: [0, 0, %g], fov: %.9g}", 20 * half_extent,
             2 * atan(0.05) / EW_DEGREE);
    render_fixture fixture;
    render_fixture_open(&fixture, dark_scene, OVERRIDES(effect, camera, environment),
                        (host_session_desc){256, 256, EW_QUALITY_BALANCED, .without_post = true,
                                            .with_lights = true});
    test_image image = render_fixture_draw(&fixture, 2);
    const double pixel_size = half_extent / 128;
    ew_vec3 weighted_position = {};
    for (size_t y = 0; y < image.height; y++) {
        for (size_t x = 0; x < image.width; x++) {
            const float *color = image_get_pixel(&image, x, y);
            weighted_position = ew_vec3_mul_add(weighted_position,
                                                (ew_vec3){(double)x - 127.5, 127.5 - (double)y, 0},
                                                (color[0] + color[1] + color[2]) * pixel_size);
        }
    }
    const host_opaque_renderer *opaque_renderer = &fixture.session.opaque_renderer;
    double total_power = 0;
    ew_vec3 weighted_light_position = {};
    for (const ew_light *light = opaque_renderer->lights;
         light < opaque_renderer->lights + opaque_renderer->light_count; light++) {
        const double power = light->intensity * (light->color.x + light->color.y + light->color.z);
        total_power += power;
        weighted_light_position = ew_vec3_mul_add(weighted_light_position, light->position, power);
    }
    const double ratio = total_power / (image_sum_rgb(&image) * pixel_size * pixel_size / EW_PI);
    const double centroid_error =
        ew_length(ew_vec3_sub(ew_vec3_scale(weighted_position, 1 / image_sum_rgb(&image)),
                              ew_vec3_scale(weighted_light_position, 1 / total_power)));
    assert_between(opaque_renderer->light_count, 1, 6);
    assert_between(ratio, 1 / max_ratio, max_ratio);
    assert_le(centroid_error, 0.12 * half_extent);
    image_free(&image);
    render_fixture_close(&fixture);
}

TEST(proxy_lights_plume_presets_match_image) {
    for (const char *const *name = ew_plume_preset_names(); *name; name++) {
        char effect[128];
        ew_plume_desc desc;
        assert_ok(ew_plume_desc_preset(&desc, *name, nullptr));
        snprintf(effect, sizeof effect,
                 "effects.it={type: plume, preset: %s, direction: [1, 0, 0]}", *name);
        const bool in_space = strstr("vacuum thruster ion", *name) != nullptr;
        assert_lights_match_image(effect, in_space ? "air.altitude=200000" : "air.altitude=0",
                                  25 * desc.exit_diameter, 1.5);
    }
}

TEST(proxy_lights_reentry_presets_match_image) {
    for (const char *const *name = ew_reentry_preset_names(); *name; name++) {
        char effect[160];
        snprintf(effect, sizeof effect,
                 "effects.it={type: reentry, preset: %s, nose_radius: 1, wake_length: 10, "
                 "trail_color: [0, 0, 0], wall_brightness: 0, distant_gain: 1, embers: 0}",
                 *name);
        assert_lights_match_image(effect, "air={altitude: 60000, wind: [7000, 0, 0]}", 22, 1.5);
    }
}

TEST(proxy_lights_particles_match_image) {
    assert_lights_match_image(
        "effects.it={type: particles, rate: 500, speed: 5, spread: 30, direction: [1, 1, 0]}",
        nullptr, 8, 1.1);
    assert_lights_match_image("effects.it={type: particles, preset: sparks}", nullptr, 8, 1.5);
    assert_lights_match_image("effects.it={type: particles, preset: fire}", nullptr, 5, 1.5);
    assert_lights_match_image("effects.it={type: particles, preset: explosion, start: 1.7}",
                              nullptr, 15, 1.5);
    assert_lights_match_image("effects.it={type: particles, preset: explosion, start: 1.98}",
                              nullptr, 15, 1.5);
    assert_lights_match_image(
        "effects.it={type: particles, layers: {stars: {rate: 30, speed: 9, spread: 30, opacity: "
        "0}, tails: {source: stars, trigger: path, sprite: ribbon, rate: 20, life: 0.5}}}",
        nullptr, 8, 1.5);
}

TEST(proxy_lights_trails_match_image) {
    assert_lights_match_image("effects.it={type: trail, parent: ship, life: 0.4, width: 0.5}",
                              nullptr, 10, 1.1);
    assert_lights_match_image("effects.it={type: trail, parent: ship, preset: tracer}", nullptr, 2,
                              1.3);
    assert_lights_match_image("effects.it={type: trail, parent: ship, life: 3600, start: 1.6}",
                              nullptr, 10, 1.1);
}

TEST(proxy_lights_any_capacity_preserve_total_intensity) {
    render_fixture fixture;
    ew_frame frame;
    render_fixture_open(&fixture, "swarm", nullptr,
                        (host_session_desc){16, 16, .without_post = true});
    ew_world *world = fixture.session.world;
    assert_ok(host_session_draw(&fixture.session, EW_TICKS_PER_SECOND, nullptr));
    assert_ok(ew_world_publish(world, &frame));
    ew_light lights[EW_MAX_LIGHTS];
    uint32_t count = 0;
    double expected_blue = 0;
    for (uint32_t capacity = 1; capacity <= EW_MAX_LIGHTS; capacity *= 4) {
        assert_ok(ew_frame_get_lights(world, frame, lights, capacity, &count));
        assert_int_equal(count, capacity);
        double blue = 0;
        for (uint32_t i = 0; i < count; i++) {
            assert_le(lights[i].intensity, lights[i > 0 ? i - 1 : 0].intensity);
            blue += lights[i].intensity * lights[i].color.z;
        }
        expected_blue = capacity == 1 ? blue : expected_blue;
        assert_relative(blue, expected_blue, 1e-9);
    }
    assert_int_equal(ew_frame_get_lights(world, frame, lights, 0, &count), EW_ERROR_INVALID);
    assert_ok(ew_frame_release(world, frame));
    assert_int_equal(ew_frame_get_lights(world, frame, lights, 1, &count), EW_ERROR_STALE);
    render_fixture_close(&fixture);
}

TEST(offscreen_plume_lights_smoke_ribbons_debris_and_bodies) {
    const char *receivers[] = {
        "effects.it={type: particles, burst: 1, life: 9, buoyancy: 1, sprite: puff, blend: alpha, "
        "lit: true, size: 3}",
        "effects.it={type: trail, parent: ship, blend: alpha, lit: true, width: 2}",
        "effects.it={type: particles, burst: 9, life: 9, buoyancy: 1, sprite: shard, size: 2}",
        "bodies.ball={sphere: 1}",
    };
    for (size_t i = 0; i < EW_COUNT(receivers); i++) {
        double radiances[2];
        for (size_t is_far = 0; is_far < 2; is_far++) {
            test_image image = render_scene(
                dark_scene,
                OVERRIDES(receivers[i], "camera={position: [0, 0, 9], fov: 20}",
                          "effects.flame={type: plume, preset: kerolox}",
                          is_far ? "effects.flame.position=[0, 0, 120]"
                                 : "effects.flame.position=[0, 0, 60]"),
                (host_session_desc){48, 48, EW_QUALITY_BALANCED, .without_post = true});
            radiances[is_far] = image_sum_rgb(&image);
            assert_ge(image_sum_channel(&image, 0), 1.5 * image_sum_channel(&image, 2) + 1e-3);
            image_free(&image);
        }
        assert_near(radiances[0] / radiances[1], 4, 0.3);
    }
}

/* The jet engine is at dry thrust, so it has no flame. The red fence is behind the exhaust, and the
 * green mast is in front of it. */
static const char *const runway_scene =
    "emberwake: 1\ntime: 2\nambient: [1, 1, 1]\nsun: {brightness: 0}\ncamera: {position: [5, 0, "
    "12], target: [5, 0, 0], fov: 14}\n"
    "bodies:\n  fence: {box: [0.3, 30, 0.1], position: [-10, 0, -40], color: [0, 0, 0], emission: "
    "[1, 0, 0], copies: {count: 50, step: [0.6, 0, 0]}}\n"
    "  mast: {box: [0.1, 9, 0.1], position: [5, 0, 3], color: [0, 0, 0], emission: [0, 9, 0], "
    "copies: {count: 3, step: [0.7, 0, 0]}}\n"
    "effects: {jet: {type: plume, preset: afterburner, throttle: 0.55, direction: [1, 0, 0]}}\n";

static double measure_haze(const char *first_override, const char *second_override) {
    const host_session_desc desc = {320, 180, EW_QUALITY_BALANCED, .without_post = true,
                                    .without_antialiasing = true};
    test_image without_haze = render_scene(
        runway_scene,
        OVERRIDES("effects.jet.haze=0", "ambient=[0, 0, 0]", first_override, second_override),
        desc);
    test_image with_haze = render_scene(
        runway_scene, OVERRIDES("ambient=[0, 0, 0]", first_override, second_override), desc);
    double total_change = 0;
    for (size_t i = 0; i < 4 * (size_t)without_haze.width * without_haze.height; i += 4) {
        total_change += fabs((double)with_haze.pixels[i] - without_haze.pixels[i]);
        assert_near(with_haze.pixels[i + 1], without_haze.pixels[i + 1], 0);
        assert_near(with_haze.pixels[i + 3], without_haze.pixels[i + 3], 0);
    }
    image_free(&without_haze);
    image_free(&with_haze);
    return total_change;
}

TEST(haze_distorts_only_background_and_weakens_with_altitude) {
    const double sea_level = measure_haze(nullptr, nullptr);
    assert_ge(sea_level, 500);
    assert_between(measure_haze("air.altitude=11000", nullptr) / sea_level, 0.15, 0.6);
    assert_le(measure_haze("air.altitude=100000", nullptr), 0);
    assert_le(measure_haze("effects.jet.throttle=0", nullptr), 0);
    assert_le(measure_haze("effects.jet.position=[0, 0, -50]", "effects.jet.exit_diameter=3"), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(proxy_lights_plume_presets_match_image),
        cmocka_unit_test(proxy_lights_reentry_presets_match_image),
        cmocka_unit_test(proxy_lights_particles_match_image),
        cmocka_unit_test(proxy_lights_trails_match_image),
        cmocka_unit_test(proxy_lights_any_capacity_preserve_total_intensity),
        cmocka_unit_test(offscreen_plume_lights_smoke_ribbons_debris_and_bodies),
        cmocka_unit_test(haze_distorts_only_background_and_weakens_with_altitude),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
