/* Tests that measure rendered images of a re-entry. */
#include "support/check.h"

#include "support/render_fixture.h"

#include <stdio.h>

enum {
    SIZE = 200
};

/* The scene is unlit, so only emission is visible. The image is 10 m wide, and the air flows to the
 * left. */
static const char *const sphere_scene =
    "emberwake: 1\ntime: 1\nambient: [0, 0, 0]\nsun: {brightness: 0}\nair: {altitude: 60000}\n"
    "camera: {parent: ship, position: [0, 0, 500], fov: 1.14588}\n"
    "bodies:\n  ship: {velocity: [7000, 0, 0]}\n"
    "  hull: {parent: ship, sphere: 1, color: [0, 0, 0]}\n"
    "effects: {plasma: {type: reentry, parent: ship, embers: 0}}\n";

static test_image render_sphere(const char *const *overrides) {
    return render_scene(sphere_scene, overrides,
                        (host_session_desc){SIZE, SIZE, EW_QUALITY_BALANCED, .without_post = true});
}

/* Returns the mean red within 0.1 m of the point that is `right` and `up` meters from the image
 * center. */
static double get_mean_red(const test_image *image, double right, double up) {
    double sum = 0;
    for (int i = 0; i < 16; i++) {
        const int row = i / 4;
        sum += image_get_pixel(image, (size_t)lround(SIZE / 2.0 + 20 * right - 2 + i % 4),
                               (size_t)lround(SIZE / 2.0 - 20 * up - 2 + row))[0];
    }
    return sum / 16;
}

static double sum_radiance(test_image image) {
    const double radiance = image_sum_rgb(&image);
    image_free(&image);
    return radiance;
}

/* The hull is a cone with its base forward. Its walls are black, so that they reflect no light. */
static const char *const capsule_scene =
    "emberwake: 1\ntime: 1\nambient: [0, 0, 0]\nsun: {brightness: 0}\nair: {altitude: 55000}\n"
    "camera: {parent: ship, position: [0, 1, 30], target: [0, 1, 0], fov: 10}\n"
    "bodies:\n  ship: {velocity: [0, -9000, 0]}\n"
    "  hull: {parent: ship, profile: [[0, -0.3], [2, 0], [0.5, 3], [0, 3]], color: [0, 0, 0]}\n"
    "  other: {sphere: 0.2, velocity: [0, -9000, 0], color: [0, 0, 0], position: [0, 0, 900]}\n"
    "effects: {plasma: {type: reentry, parent: ship, vapour: 4}}\n";

static double measure_plasma(const char *const *overrides) {
    return sum_radiance(
        render_scene(capsule_scene, overrides, (host_session_desc){48, 48, EW_QUALITY_BALANCED}));
}

TEST(camera_in_a_closed_cabin_sees_no_plasma_in_any_direction) {
    static const char *const targets[] = {"camera.target=[0.1, -5, 0]", "camera.target=[0.1, 9, 0]",
                                          "camera.target=[5, 1, 0]", "camera.target=[0, 6, -5]"};
    const double outside = measure_plasma(nullptr);
    assert_ge(outside, 100);
    for (size_t i = 0; i < 2 * EW_COUNT(targets); i++) {
        const char *position =
            i % 2 ? "camera.position=[0, 2.5, 0]" : "camera.position=[0.8, 0.4, 0]";
        assert_near(measure_plasma(OVERRIDES(position, targets[i / 2], "camera.fov=100")), 0,
                    1e-6 * outside);
    }
}

TEST(other_object_within_the_outline_of_the_hull_does_not_glow) {
    static const char *const wall_only[] = {"effects.plasma.shock_color=[0, 0, 0]",
                                            "effects.plasma.streamer_color=[0, 0, 0]",
                                            "effects.plasma.wake_color=[0, 0, 0]"};
    static const char *const placements[][2] = {
        {"bodies.ship.velocity=[0, -9000, 0]", "bodies.other.velocity=[0, -9000, 0]"},
        {"bodies.ship.velocity=[0, 9000, 0]", "bodies.other.velocity=[0, 9000, 0]"}};
    for (size_t i = 0; i < EW_COUNT(placements); i++) {
        double radiances[2];
        for (int has_object = 0; has_object < 2; has_object++) {
            radiances[has_object] = measure_plasma(
                OVERRIDES(wall_only[0], wall_only[1], wall_only[2], "effects.plasma.embers=0",
                          placements[i][0], placements[i][1],
                          has_object ? "bodies.other.position=[1.5, 2.5, 0]" : "seed=0"));
        }
        assert_ge(radiances[0], 10);
        assert_relative(radiances[1], radiances[0], 1e-3);
    }
}

TEST(shock_layer_flow_along_any_axis_is_brightest_upstream) {
    double first_radiance = 0;
    for (int i = 0; i < 6; i++) {
        int direction[3] = {};
        char velocity[80];
        direction[i / 2] = i % 2 ? -1 : 1;
        snprintf(velocity, sizeof velocity, "bodies.ship.velocity=[%d, %d, %d]",
                 7000 * direction[0], 7000 * direction[1], 7000 * direction[2]);
        test_image image = render_sphere(
            OVERRIDES(velocity, direction[2] ? "camera.position=[-500, 0, 0]" : "seed=0"));
        const double right = direction[0] + direction[2];
        const double up = direction[1];
        assert_ge(get_mean_red(&image, right, up), 1);
        assert_ge(get_mean_red(&image, right, up),
                  5 * get_mean_red(&image, -0.8 * right, -0.8 * up));
        assert_near(get_mean_red(&image, 1.5 * right, 1.5 * up), 0, 0);
        assert_ge(get_mean_red(&image, -4.5 * right, -4.5 * up), 0.05);
        assert_near(get_mean_red(&image, 2 * up, 2 * right), 0, 0);
        const double radiance = sum_radiance(image);
        first_radiance = i == 0 ? radiance : first_radiance;
        assert_relative(radiance, first_radiance, 0.2);
    }
}

TEST(shock_distance_from_wall_matches_standoff) {
    test_image image = render_scene(
        sphere_scene,
        OVERRIDES("effects.plasma.standoff=0.1", "camera.fov=0.057296", "camera.target=[1, 0, 0]"),
        (host_session_desc){SIZE, SIZE, EW_QUALITY_BALANCED, EW_DEBUG_SHOCK, .without_post = true});
    size_t brightest = 0;
    for (size_t x = 0; x < SIZE; x++) {
        brightest = image_get_pixel(&image, x, SIZE / 2)[1] >
                            image_get_pixel(&image, brightest, SIZE / 2)[1]
                        ? x
                        : brightest;
    }
    assert_between(((double)brightest - SIZE / 2.0) / 400, 0.04, 0.11);
    image_free(&image);
}

TEST(wall_glow_shielded_part_is_dark_and_exposed_part_is_not) {
    const char *const *parts =
        OVERRIDES("effects.plasma.brightness=0", "bodies.hull.position=[2, 0, 0]",
                  "bodies.pods={parent: ship, sphere: 0.7, color: [0, 0, 0], position: [-1, 0, 0], "
                  "copies: {count: 2, step: [0, 2.5, 0]}}");
    test_image image = render_sphere(parts);
    assert_ge(get_mean_red(&image, 2.85, 0), 0.3);
    assert_ge(get_mean_red(&image, -0.45, 2.5), 0.05);
    assert_near(get_mean_red(&image, -0.45, 0), 0, 0);
    assert_near(get_mean_red(&image, 1.3, 0), 0, 0);
    image_free(&image);
}

TEST(wall_glow_thin_plate_is_on_windward_face_only) {
    const char *plate = "bodies.hull={parent: ship, box: [0.001, 2, 2], color: [0, 0, 0]}";
    assert_ge(sum_radiance(render_sphere(OVERRIDES(plate, "effects.plasma.brightness=0",
                                                   "camera.position=[400, 0, 300]"))),
              300);
    assert_le(sum_radiance(render_sphere(OVERRIDES(plate, "effects.plasma.brightness=0",
                                                   "camera.position=[-400, 0, 300]"))),
              1);
}

/* The camera is attached to the ship. */
TEST(image_any_position_attitude_or_scale_is_invariant) {
    const char *box =
        "bodies.hull={parent: ship, box: [1, 2, 1.5], rotation: [20, 30, 0], color: [0, 0, 0]}";
    const char *fixed_flux =
        "effects.plasma={type: reentry, parent: ship, heat_flux: 1e6, embers: 0, "
        "trail_color: [0, 0, 0]}";
    const char *const *variants[] = {
        OVERRIDES(
            box, fixed_flux,
            "bodies.ship={velocity: [0, 7000, 0], rotation: [0, 0, 90], position: [1.5e11, 0, 0]}"),
        OVERRIDES(box, fixed_flux, "bodies.ship={}", "air.wind=[-7000, 0, 0]"),
        OVERRIDES(box, fixed_flux, "bodies.hull.scale=[0.01, 0.01, 0.01]",
                  "camera.position=[0, 0, 5]"),
        OVERRIDES(box, fixed_flux, "bodies.hull.scale=[50, 50, 50]",
                  "camera.position=[0, 0, 25000]"),
    };
    test_image expected = render_sphere(OVERRIDES(box, fixed_flux));
    for (size_t i = 0; i < EW_COUNT(variants); i++) {
        test_image image = render_sphere(variants[i]);
        const double difference = image_sum_differences(&image, &expected);
        assert_le(difference / sum_radiance(image), i < 2 ? 0.001 : 0.05);
    }
    image_free(&expected);
}

TEST(radiance_shrinking_to_point_follows_inverse_square_law) {
    double nearest_radiance = 0;
    for (int doubling_count = 0; doubling_count < 9; doubling_count++) {
        char position[80];
        const double scale = exp2(doubling_count);
        snprintf(position, sizeof position, "camera.position=[0, 0, %g]", 1000 * scale);
        const char *const *overrides =
            OVERRIDES(position, "camera.target=[-8, 0, 0]", "effects.plasma.wake_length=7",
                      "effects.plasma.distant_gain=1", "effects.plasma.trail_color=[0, 0, 0]",
                      "effects.plasma.brightness=100");
        const double radiance = sum_radiance(render_sphere(overrides)) * scale * scale;
        nearest_radiance = doubling_count == 0 ? radiance : nearest_radiance;
        assert_relative(radiance, nearest_radiance, 0.3);
    }
}

TEST(hull_and_glowing_rim_from_inside_wake_are_visible) {
    test_image image = render_sphere(OVERRIDES(
        "camera={parent: ship, position: [-5, 0.001, 0], fov: 90}", "effects.plasma.vapour=0"));
    double rim = 0;
    double surrounding = 0;
    for (int i = 0; i < 12; i++) {
        rim += get_mean_red(&image, 1.1 * cos(i * EW_PI / 6), 1.1 * sin(i * EW_PI / 6));
        surrounding += get_mean_red(&image, 4 * cos(i * EW_PI / 6), 4 * sin(i * EW_PI / 6));
    }
    assert_ge(surrounding / 12, 0.02);
    assert_ge(rim, 3 * surrounding);
    image_free(&image);
}

TEST(ion_trail_kilometers_downstream_is_visible) {
    const char *downstream_camera =
        "camera={parent: ship, position: [-3000, 0, 5000], target: [-3000, 0, 0], fov: 1}";
    assert_ge(sum_radiance(render_sphere(OVERRIDES(downstream_camera))), 10);
    assert_near(
        sum_radiance(render_sphere(OVERRIDES(downstream_camera, "effects.plasma.start=0.7"))), 0,
        0);
}

TEST(embers_outside_wake_are_visible) {
    test_image image = render_sphere(OVERRIDES("effects.plasma.embers=2000"));
    double outer_radiance = 0;
    for (size_t i = 0; i < (size_t)SIZE * 60; i++) {
        outer_radiance += image.pixels[4 * i];
    }
    assert_ge(outer_radiance, 1);
    image_free(&image);
}

TEST(image_after_seek_matches_continuous_run) {
    const char *const *descent = OVERRIDES(
        "air.altitude={keys: [[30, 125000], [36, 55000]]}", "bodies.ship.spin=[1, 2, 0.5]",
        "camera={position: [252000, 0, 3000], target: [251950, 0, 0], fov: 4}",
        "effects.plasma.embers=400", "bodies.stage={parent: ship, box: [1, 3, 1], detach: 35.5}");
    const host_session_desc desc = {SIZE, SIZE, EW_QUALITY_BALANCED, .without_post = true};
    render_fixture sequential;
    render_fixture seeked;
    render_fixture_open(&sequential, sphere_scene, descent, desc);
    render_fixture_open(&seeked, sphere_scene, descent, desc);
    for (int frame = 0; frame < 9; frame++) {
        assert_ok(
            host_session_draw(&sequential.session, ew_ticks_from_seconds(4.4371 * frame), nullptr));
    }
    test_image a = render_fixture_draw(&sequential, 36.004);
    test_image b = render_fixture_draw(&seeked, 36.004);
    assert_near(image_get_max_difference(&a, &b), 0, 0);
    assert_ge(sum_radiance(a), 100);
    image_free(&b);
    render_fixture_close(&sequential);
    render_fixture_close(&seeked);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(camera_in_a_closed_cabin_sees_no_plasma_in_any_direction),
        cmocka_unit_test(other_object_within_the_outline_of_the_hull_does_not_glow),
        cmocka_unit_test(shock_layer_flow_along_any_axis_is_brightest_upstream),
        cmocka_unit_test(shock_distance_from_wall_matches_standoff),
        cmocka_unit_test(wall_glow_shielded_part_is_dark_and_exposed_part_is_not),
        cmocka_unit_test(wall_glow_thin_plate_is_on_windward_face_only),
        cmocka_unit_test(image_any_position_attitude_or_scale_is_invariant),
        cmocka_unit_test(radiance_shrinking_to_point_follows_inverse_square_law),
        cmocka_unit_test(hull_and_glowing_rim_from_inside_wake_are_visible),
        cmocka_unit_test(ion_trail_kilometers_downstream_is_visible),
        cmocka_unit_test(embers_outside_wake_are_visible),
        cmocka_unit_test(image_after_seek_matches_continuous_run),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
