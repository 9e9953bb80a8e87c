/* Tests that measure rendered images of plumes. */
#include "support/check.h"
#include "support/random_input.h"
#include "support/render_fixture.h"

#include <stdio.h>

/* This is a side view, with the plume's axis on the middle row and the nozzle exit at the left. */
static const char side_view_scene[] =
    "emberwake: 1\n"
    "time: 2\n"
    "camera: {parent: ship, position: [3, 0, 12], target: [3, 0, 0], fov: 16}\n"
    "bodies: {ship: {}}\n"
    "effects: {engine: {type: plume, preset: afterburner, parent: ship, direction: [1, 0, 0]}}\n";

static const host_session_desc small_session = {256, 128, EW_QUALITY_BALANCED};

static double render_total_radiance(const char *const *overrides, host_session_desc desc) {
    test_image image = render_scene(side_view_scene, overrides, desc);
    const double radiance = image_sum_rgb(&image);
    image_free(&image);
    return radiance;
}

/* Returns the sum of absolute RGB differences, divided by the total radiance of `a`. Frees both
 * images. */
static double compute_relative_difference(test_image a, test_image b) {
    double sum = 0;
    for (size_t i = 0; i < 4 * (size_t)a.width * a.height; i++) {
        sum += i % 4 < 3 ? fabs((double)a.pixels[i] - b.pixels[i]) : 0;
    }
    const double radiance = image_sum_rgb(&a);
    assert_ge(radiance, 1);
    image_free(&a);
    image_free(&b);
    return sum / radiance;
}

static double render_relative_difference(const char *const *first, const char *const *second) {
    return compute_relative_difference(render_scene(side_view_scene, first, small_session),
                                       render_scene(side_view_scene, second, small_session));
}

TEST(scene_rendered_twice_is_bit_identical) {
    assert_le(compute_relative_difference(render_scene("cluster", nullptr, small_session),
                                          render_scene("cluster", nullptr, small_session)),
              0);
}

TEST(turbulence_different_seed_changes_image) {
    assert_ge(render_relative_difference(nullptr, OVERRIDES("seed=1")), 0.05);
    assert_ge(render_relative_difference(nullptr, OVERRIDES("effects.engine.seed=1")), 0.05);
}

TEST(plume_at_planetary_coordinates_is_unchanged) {
    assert_le(render_relative_difference(
                  nullptr, OVERRIDES("bodies.ship.position=[6378137.1, -2000000.3, 4e6]")),
              1e-4);
    assert_le(
        render_relative_difference(nullptr, OVERRIDES("bodies.ship.position=[1.5e11, 0, -7e10]")),
        1e-3);
}

TEST(plume_moving_body_depends_only_on_airspeed) {
    const char *orbital = "bodies.ship.velocity=[-7800, 0, 0]";
    assert_le(render_relative_difference(nullptr, OVERRIDES(orbital, "air.wind=[-7800, 0, 0]")),
              1e-4);
    assert_ge(render_relative_difference(nullptr, OVERRIDES("air.wind=[200, 0, 0]")), 0.2);
}

/* With a single-precision clock, some of these steps would show no motion and others would jump. */
TEST(animation_after_million_seconds_stays_smooth) {
    const double starts[] = {2, 1e6, 3e9};
    render_fixture fixture;
    render_fixture_open(&fixture, side_view_scene, nullptr, small_session);
    for (size_t i = 0; i < EW_COUNT(starts); i++) {
        for (int step = 0; step < 6; step++) {
            const test_image before = render_fixture_draw(&fixture, starts[i] + step * 0.002);
            assert_between(
                compute_relative_difference(
                    before, render_fixture_draw(&fixture, starts[i] + (step + 1) * 0.002)),
                0.005, 0.04);
        }
    }
    render_fixture_close(&fixture);
}

TEST(image_any_frame_history_depends_only_on_time) {
    const int rates[] = {30, 144};
    const char *const *keyed =
        OVERRIDES("effects.engine.throttle={keys: [[0, 0.7], [0.3, 1], [0.5, 0.7]]}", "time=0.5");
    render_fixture fixture;
    for (size_t i = 0; i < EW_COUNT(rates); i++) {
        render_fixture_open(&fixture, side_view_scene, keyed, small_session);
        for (int frame = 0; frame < rates[i] / 2; frame++) {
            assert_ok(host_session_draw(&fixture.session, frame * EW_TICKS_PER_SECOND / rates[i],
                                        nullptr));
        }
        assert_le(compute_relative_difference(render_scene(side_view_scene, keyed, small_session),
                                              render_fixture_draw(&fixture, 0.5)),
                  0);
        assert_ok(host_session_draw(&fixture.session, 50 * EW_TICKS_PER_SECOND, nullptr));
        assert_le(compute_relative_difference(render_scene(side_view_scene, keyed, small_session),
                                              render_fixture_draw(&fixture, 0.5)),
                  0);
        render_fixture_close(&fixture);
    }
}

/* Returns the change of the flame on the axis between two times, relative to its mean. */
static double measure_axis_flicker(const char *eddy_override) {
    host_session_desc desc = small_session;
    desc.debug = EW_DEBUG_FLAME;
    render_fixture fixture;
    render_fixture_open(
        &fixture, side_view_scene,
        OVERRIDES(eddy_override, "effects.engine.turbulence=0", "effects.engine.meander=0"), desc);
    test_image a = render_fixture_draw(&fixture, 2);
    test_image b = render_fixture_draw(&fixture, 2.5);
    double change = 0;
    double sum = 0;
    for (size_t x = 40; x < 160; x++) {
        change += fabsf(image_get_pixel(&a, x, 64)[2] - image_get_pixel(&b, x, 64)[2]);
        sum += image_get_pixel(&a, x, 64)[2];
    }
    image_free(&a);
    image_free(&b);
    render_fixture_close(&fixture);
    return change / sum;
}

TEST(eddy_bite_nonzero_modulates_interior) {
    assert_le(measure_axis_flicker("effects.engine.eddy_bite=0"), 0.001);
    assert_ge(measure_axis_flicker("effects.engine.eddy_bite=1"), 0.1);
}

/* Returns the number of lit pixels in column `x`. */
static double count_lit_pixels(const test_image *image, size_t x) {
    double pixel_count = 0;
    for (size_t y = 0; y < image->height; y++) {
        pixel_count += image_get_pixel(image, x, y)[2] > 0.01;
    }
    return pixel_count;
}

TEST(shock_pinch_at_mach_disk_narrows_plume) {
    const char *pinches[] = {"effects.engine.shock_pinch=0", "effects.engine.shock_pinch=0.8"};
    double widths[2];
    for (size_t i = 0; i < 2; i++) {
        test_image image =
            render_scene(side_view_scene,
                         OVERRIDES(pinches[i], "effects.engine.disk_distance=3",
                                   "effects.engine.cell_length=2", "effects.engine.turbulence=0"),
                         small_session);
        widths[i] = count_lit_pixels(&image, small_session.width / 2);
        image_free(&image);
    }
    assert_between(widths[1] / widths[0], 0.3, 0.65);
}

TEST(rectangular_nozzle_rolled_keeps_aspect_ratio) {
    const char *rolls[] = {"effects.engine.roll=0", "effects.engine.roll=90"};
    double heights[2];
    for (size_t i = 0; i < 2; i++) {
        test_image image = render_scene(
            side_view_scene,
            OVERRIDES(rolls[i], "effects.engine.aspect=3", "effects.engine.squareness=1",
                      "camera.position=[0.05, 0, 12]", "camera.target=[0.05, 0, 0]"),
            small_session);
        heights[i] = count_lit_pixels(&image, small_session.width / 2);
        image_free(&image);
    }
    assert_relative(heights[1] / heights[0], 3.0, 0.15);
}

TEST(flame_and_shock_views_sum_to_full_image) {
    host_session_desc flame = small_session;
    host_session_desc shock = small_session;
    flame.debug = EW_DEBUG_FLAME;
    shock.debug = EW_DEBUG_SHOCK;
    const double total = render_total_radiance(nullptr, small_session);
    assert_between(render_total_radiance(nullptr, shock) / total, 0.1, 0.9);
    assert_relative(render_total_radiance(nullptr, flame) + render_total_radiance(nullptr, shock),
                    total, 0.01);
    assert_le(render_total_radiance(
                  OVERRIDES("effects.engine.preset=vacuum", "air.altitude=300000"), shock),
              0);
}

TEST(soot_occludes_background) {
    test_image image =
        render_scene(side_view_scene,
                     OVERRIDES("background=[1, 1, 1]", "effects.engine.preset=kerolox_heavy",
                               "effects.engine.exit_diameter=1.5"),
                     small_session);
    assert_near(image_get_pixel(&image, 20, 2)[2], 1, 0);
    assert_le(image_get_pixel(&image, 24, 64)[2], 0.2);
    image_free(&image);
}

TEST(opaque_wall_occludes_only_plume_behind_it) {
    const char *const *dark =
        OVERRIDES("ambient=[0, 0, 0]", "sun.brightness=0",
                  "bodies.wall={box: [40, 40, 0.001], position: [0, 0, 1], color: [0, 0, 0]}",
                  "bodies.wall.position.2=0");
    const double total = render_total_radiance(nullptr, small_session);
    assert_le(render_total_radiance(OVERRIDES(dark[0], dark[1], dark[2]), small_session), 0);
    assert_near(render_total_radiance(dark, small_session) / total, 0.5, 0.08);
    assert_relative(
        render_total_radiance(OVERRIDES(dark[0], dark[1], dark[2], "bodies.wall.position.2=-2"),
                              small_session),
        total, 0.005);
}

/* The two adjacent plumes swap depth order as the camera crosses the plane between them. */
TEST(clustered_plumes_swapping_depth_order_do_not_pop) {
    const char *sooty = "effects.engine={type: plume, preset: kerolox, position: [0, -0.3, 0], "
                        "direction: [1, 0, 0], copies: {count: 2, step: [0, 0.6, 0]}}";
    assert_le(render_relative_difference(OVERRIDES(sooty, "camera.position.1=0.001"),
                                         OVERRIDES(sooty, "camera.position.1=-0.001")),
              0.003);
}

TEST(plumes_without_soot_add_radiance) {
    const char *no_soot = "effects.engine.soot=0";
    const char *smooth = "effects.engine.eddy_bite=0";
    const double single_radiance = render_total_radiance(OVERRIDES(no_soot, smooth), small_session);
    assert_relative(
        render_total_radiance(OVERRIDES(no_soot, smooth, "effects.engine.copies.count=4",
                                        "effects.engine.copies.around=[1, 0, 0]"),
                              small_session),
        4 * single_radiance, 0.03);
}

/* The camera recedes through every level of detail until the plume is four pixels long, and then
 * until it is culled. */
TEST(radiance_with_distance_follows_inverse_square_law) {
    const char *presets[] = {"effects.engine.preset=afterburner", "effects.engine.preset=methalox"};
    for (size_t i = 0; i < EW_COUNT(presets); i++) {
        render_fixture fixture;
        render_fixture_open(
            &fixture, side_view_scene,
            OVERRIDES(presets[i], "effects.engine.eddy_rate=0", "effects.engine.exit_diameter=0.3",
                      "effects.engine.length=3", "effects.engine.position=[1.5, 0, 0]",
                      "camera.position={keys: [[0, [3, 0, 0]], [1e4, [3, 0, 1e4]]]}"),
            small_session);
        double first = 0;
        double previous = 0;
        for (int step = 0; step <= 60; step++) {
            const double distance = 8 * pow(42, step / 60.0);
            test_image image = render_fixture_draw(&fixture, distance);
            const double intensity = image_sum_rgb(&image) * distance * distance;
            image_free(&image);
            first = step == 0 ? intensity : first;
            assert_relative(intensity, first, 0.15);
            assert_relative(intensity, step == 0 ? first : previous, 0.12);
            previous = intensity;
        }
        test_image image = render_fixture_draw(&fixture, 2000);
        assert_relative(image_sum_rgb(&image) * 2000 * 2000, first, 0.15);
        image_free(&image);
        render_fixture_close(&fixture);
    }
}

TEST(radiance_camera_entering_plume_is_continuous) {
    render_fixture fixture;
    render_fixture_open(&fixture, side_view_scene,
                        OVERRIDES("effects.engine.eddy_rate=0", "camera.fov=70",
                                  "camera.target=[0, 0, 0]",
                                  "camera.position={keys: [[0, [3, 0, 1]], [1, [3, 0, -0.01]]]}"),
                        small_session);
    double previous = 0;
    for (int step = 0; step <= 40; step++) {
        test_image image = render_fixture_draw(&fixture, step / 40.0);
        const double radiance = image_sum_rgb(&image);
        assert_ge(radiance, 100);
        assert_relative(radiance, step == 0 ? radiance : previous, 0.1);
        previous = radiance;
        image_free(&image);
    }
    render_fixture_close(&fixture);
}

TEST(image_random_valid_parameters_is_finite) {
    render_fixture fixture;
    render_fixture_open(&fixture, side_view_scene, nullptr,
                        (host_session_desc){48, 32, EW_QUALITY_BALANCED, .without_post = true});
    ew_world *world = fixture.session.world;
    size_t lit_count = 0;
    for (uint32_t seed = 0; seed < 300; seed++) {
        rng random = {seed};
        ew_plume_desc desc = sample_plume_desc(&random);
        desc.position =
            (ew_vec3){3, 0, 12 - desc.exit_diameter * sample_log_uniform(&random, 0.5, 300)};
        desc.direction = (ew_vec3){sample_uniform(&random, -1, 1), sample_uniform(&random, -1, 1),
                                   sample_uniform(&random, -1, 1)};
        desc.response = 0;
        assert_ok(ew_plume_set_desc(world, ew_player_plume(fixture.session.player, 0, 0), &desc));
        test_image image = render_fixture_draw(&fixture, 2);
        for (size_t i = 0; i < 4 * (size_t)image.width * image.height; i++) {
            assert_between(image.pixels[i], 0, 65504);
        }
        lit_count += image_sum_rgb(&image) > 0;
        image_free(&image);
    }
    assert_ge((double)lit_count, 150);
    render_fixture_close(&fixture);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scene_rendered_twice_is_bit_identical),
        cmocka_unit_test(turbulence_different_seed_changes_image),
        cmocka_unit_test(plume_at_planetary_coordinates_is_unchanged),
        cmocka_unit_test(plume_moving_body_depends_only_on_airspeed),
        cmocka_unit_test(animation_after_million_seconds_stays_smooth),
        cmocka_unit_test(image_any_frame_history_depends_only_on_time),
        cmocka_unit_test(eddy_bite_nonzero_modulates_interior),
        cmocka_unit_test(shock_pinch_at_mach_disk_narrows_plume),
        cmocka_unit_test(rectangular_nozzle_rolled_keeps_aspect_ratio),
        cmocka_unit_test(flame_and_shock_views_sum_to_full_image),
        cmocka_unit_test(soot_occludes_background),
        cmocka_unit_test(opaque_wall_occludes_only_plume_behind_it),
        cmocka_unit_test(clustered_plumes_swapping_depth_order_do_not_pop),
        cmocka_unit_test(plumes_without_soot_add_radiance),
        cmocka_unit_test(radiance_with_distance_follows_inverse_square_law),
        cmocka_unit_test(radiance_camera_entering_plume_is_continuous),
        cmocka_unit_test(image_random_valid_parameters_is_finite),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
