/* Tests of fog, transparent bodies, shadows, the sky and the camera, through scene files. */
#include "support/check.h"
#include "support/render_fixture.h"

#define HEAD "emberwake: 1\ntime: 0.5\ngravity: [0, 0, 0]\n"
#define CAMERA "camera: {position: [0, 0, 0], target: [0, 0, -10], fov: 20}\n"
/* The keys of one motionless particle. */
#define PARTICLE "type: particles, burst: 1, life: 9, speed: 0, blend: alpha, "
#define DISC PARTICLE "sprite: disc, "
#define BLACK "color: [0, 0, 0]"

enum {
    SIZE = 33
};

static test_image render(const char *scene, const char *const *overrides) {
    return render_scene(scene, overrides, (host_session_desc){SIZE, SIZE, EW_QUALITY_BALANCED});
}

static ew_vec3 get_color(const test_image *image, size_t x, size_t y) {
    const float *pixel = image_get_pixel(image, x, y);
    return (ew_vec3){pixel[0], pixel[1], pixel[2]};
}

static ew_vec3 render_center(const char *scene, const char *const *overrides) {
    test_image image = render(scene, overrides);
    const ew_vec3 color = get_color(&image, SIZE / 2, SIZE / 2);
    image_free(&image);
    return color;
}

static double render_total(const char *scene, const char *const *overrides) {
    test_image image = render(scene, overrides);
    const double total = image_sum_rgb(&image);
    image_free(&image);
    return total;
}

#define assert_color(call, red, green, blue, tolerance) \
    do {                                                \
        const ew_vec3 color = call;                     \
        assert_near(color.x, red, tolerance);           \
        assert_near(color.y, green, tolerance);         \
        assert_near(color.z, blue, tolerance);          \
    } while (0)

TEST(fog_covers_effects_bodies_and_ground_but_not_a_color_background) {
    static const char scene[] =
        HEAD CAMERA "background: [0, 0, 0]\nfog: {color: [0.5, 0.6, 0.7], density: 0.001}\n"
                    "effects: {a: {" DISC "position: [0, 0, -1000], size: 100, color: [1, 0, 0]}}";
    const char *const hide = "effects.a.burst=0";
    assert_color(render_center(scene, nullptr), 0.684, 0.379, 0.442, 0.01);
    assert_color(render_center(scene, OVERRIDES("effects.a.blend=add")), 0.368, 0, 0, 0.01);
    assert_color(render_center(scene, OVERRIDES(hide)), 0, 0, 0, 0);
    assert_color(
        render_center(scene,
                      OVERRIDES(hide, "bodies.b={box: [99, 99, 1], position: [0, 0, -1000], " BLACK
                                      ", metal: 1, roughness: 1, emission: [1, 0, 0]}")),
        0.684, 0.379, 0.442, 0.01);
    assert_color(render_center(scene, OVERRIDES(hide, "ground={height: -600, " BLACK "}",
                                                "camera.target=[0, -6, -8]")),
                 0.316, 0.379, 0.442, 0.01);
    /* Up a slope of 0.6, the column is 1000 * (1 - exp(-6)) / 6 m. */
    assert_color(
        render_center(scene, OVERRIDES("fog.height_falloff=0.01", "camera.target=[0, 6, -8]",
                                       "effects.a.position=[0, 600, -800]", "effects.a.blend=add")),
        exp(-0.1663), 0, 0, 0.01);
}

TEST(a_sky_gives_smoke_and_bodies_the_same_aerial_perspective) {
    static const char scene[] =
        HEAD "background: sky\ncamera: {position: [0, 2, 0], target: [0, 2000, -100000], fov: 2}\n"
             "effects: {a: {" DISC "position: [0, 2000, -100000], size: 2000, " BLACK "}}";
    const char *const hide = "effects.a.burst=0";
    const double sky = render_center(scene, OVERRIDES(hide)).y;
    const double smoke = render_center(scene, nullptr).y;
    const double body =
        render_center(scene,
                      OVERRIDES(hide, "bodies.b={sphere: 500, position: [0, 2000, -100000], " BLACK
                                      ", metal: 1, roughness: 1}"))
            .y;
    assert_between(smoke / sky, 0.3, 0.95);
    assert_relative(smoke, body, 0.02);
    assert_le(
        render_center(scene, OVERRIDES("effects.a.position=[0, 4, -100]", "effects.a.size=2")).y /
            sky,
        0.02);
}

TEST(panes_are_ordered_with_effects_and_with_each_other) {
    static const char scene[] = HEAD CAMERA
        "background: [0, 0, 0]\n"
        "bodies: {pane: {box: [4, 4, 0.01], position: [0, 0, -10], " BLACK ", opacity: 0.5}}\n"
        "effects:\n"
        "  red: {" DISC "position: [0, 0, -5], size: 1, color: [1, 0, 0], opacity: 0.5}\n"
        "  blue: {" DISC "position: [0, 0, -20], size: 4, color: [0, 0, 1]}\n";
    assert_color(render_center(scene, nullptr), 0.5, 0, 0.25, 0.005);
    assert_color(render_center(scene, OVERRIDES("bodies.pane.copies={count: 2, step: [0, 0, 7]}")),
                 0.25, 0, 0.125, 0.005);
    assert_color(
        render_center(scene,
                      OVERRIDES("bodies.twin={box: [4, 4, 0.01], position: [0, 0, -10], " BLACK
                                ", opacity: 0.5}")),
        0.5, 0, 0.125, 0.005);
    assert_color(
        render_center(scene, OVERRIDES("bodies.pane.copies={count: 40, step: [0, 0, -0.1]}",
                                       "bodies.pane.opacity=0.02")),
        0.5, 0, 0.5 * pow(0.98, 40), 0.005);
    /* A green pane lies between the copies of the black one. */
    const char *green = "bodies.green={sphere: 1, position: [0, 0, -12], " BLACK
                        ", emission: [0, 1, 0], opacity: 0.5}";
    assert_color(
        render_center(scene, OVERRIDES("sun.brightness=0", "ambient=[0, 0, 0]",
                                       "bodies.pane.copies={count: 2, step: [0, 0, -4]}", green)),
        0.5, 0.125, 0.0625, 0.005);
    assert_color(
        render_center(scene, OVERRIDES("bodies.wall={box: [4, 4, 1], position: [0, 0, -8], " BLACK
                                       ", metal: 1, roughness: 1, emission: [0, 1, 0]}")),
        0.5, 0.5, 0, 0.005);
}

TEST(a_canopy_and_a_cloud_dim_only_the_plume_behind_them) {
    static const char scene[] =
        HEAD CAMERA "background: [0, 0, 0]\nbodies: {a: {sphere: 2, " BLACK ", opacity: 0.08}}\n"
                    "effects: {b: {type: plume, preset: afterburner, position: [-3, 0, -40], "
                    "direction: [1, 0, 0]}}";
    const double clear = render_total(scene, OVERRIDES("bodies.a.position=[0, 0, -60]"));
    assert_ge(clear, 1);
    assert_near(render_total(scene, nullptr) / clear, 0.92, 0.005);
    assert_near(
        render_total(scene, OVERRIDES("bodies.a={box: [2, 2, 2], " BLACK ", opacity: 0.08}")) /
            clear,
        0.92, 0.005);
    assert_near(
        render_total(scene, OVERRIDES("bodies.a.opacity=0.97", "bodies.a.position=[0, 0, -4]")) /
            clear,
        0.03, 0.003);
    assert_near(render_total(scene, OVERRIDES("bodies.a.opacity=0.97", "bodies.a.sphere=30",
                                              "bodies.a.position=[0, 0, -90]")) /
                    clear,
                1, 0.005);
}

TEST(a_soft_body_is_opaque_at_its_center_and_fades_toward_its_edge) {
    test_image image = render(
        HEAD CAMERA "background: [1, 1, 1]\nbodies: {a: {sphere: 1.7, position: [0, 0, -10], " BLACK
                    ", softness: 0.5}}",
        nullptr);
    size_t partial_count = 0;
    for (size_t i = 0; i < (size_t)SIZE * SIZE; i++) {
        partial_count += image.pixels[4 * i] > 0.1 && image.pixels[4 * i] < 0.9;
    }
    assert_color(get_color(&image, SIZE / 2, SIZE / 2), 0, 0, 0, 0.01);
    assert_color(get_color(&image, 1, SIZE / 2), 1, 1, 1, 0.01);
    assert_ge(partial_count, 30);
    image_free(&image);
}

TEST(a_roof_shadows_smoke_at_any_distance_below_it) {
    static const char scene[] = HEAD CAMERA
        "background: [0, 0, 0]\nsun: {elevation: 90}\n"
        "bodies: {roof: {box: [8, 0.2, 8], position: [0, 5, -10]}}\n"
        "effects: {a: {" PARTICLE "sprite: puff, lit: true, position: [0, 0, -10], size: 2}}";
    const double open = render_total(scene, OVERRIDES("bodies.roof.position.0=20"));
    assert_le(render_total(scene, nullptr) / open, 0.2);
    assert_le(render_total(scene, OVERRIDES("bodies.roof.position.1=900")) / open, 0.2);
    assert_relative(render_total(scene, OVERRIDES("bodies.roof.position.1=-5")), open, 0.01);
}

TEST(smoke_shadows_the_ground_and_bodies_only_below_it) {
    static const char scene[] =
        HEAD "camera: {position: [0, 3, 10], target: [0, 0, 0], fov: 5}\nsun: {elevation: 90}\n"
             "effects: {a: {" DISC "position: [0, 5, 0], size: 4}}\n";
    const char *const receivers[] = {"ground={}", "bodies.floor={box: [9, 0.01, 9]}"};
    for (size_t i = 0; i < EW_COUNT(receivers); i++) {
        const double lit =
            render_center(scene, OVERRIDES(receivers[i], "effects.a.position.0=8")).x;
        assert_between(render_center(scene, OVERRIDES(receivers[i])).x / lit, 0.1, 0.3);
        if (i == 1) {
            assert_relative(
                render_center(scene, OVERRIDES(receivers[i], "effects.a.position.1=-5")).x, lit,
                0.01);
        }
    }
}

TEST(twilight_lights_smoke_and_bodies_by_their_altitude) {
    static const char scene[] =
        HEAD "background: sky\nsun: {elevation: -6, azimuth: 0}\n"
             "camera: {position: [0, 0, 100], target: [0, 0, 0], fov: 5, parent: site}\n"
             "planet: {radius: 6371000, centre: [0, -6371000, 0]}\nbodies: {site: {}}\n";
    const char *const subjects[] = {
        "effects.a={" DISC "lit: true, parent: site, size: 5}",
        "bodies.a={sphere: 2, parent: site, color: [1, 1, 1], roughness: 1}"};
    for (size_t i = 0; i < EW_COUNT(subjects); i++) {
        const char *subject = subjects[i];
        const ew_vec3 day = render_center(
            scene, OVERRIDES(subject, "sun.elevation=30", "bodies.site.position=[0, 10000, 0]"));
        const ew_vec3 low =
            render_center(scene, OVERRIDES(subject, "bodies.site.position=[0, 10000, 0]"));
        const ew_vec3 edge =
            render_center(scene, OVERRIDES(subject, "bodies.site.position=[0, 35000, 0]"));
        const ew_vec3 high =
            render_center(scene, OVERRIDES(subject, "bodies.site.position=[0, 85000, 0]"));
        assert_le(low.y / day.y, 0.02);
        assert_ge(edge.x / ew_max(edge.y, edge.z), 3);
        assert_ge(high.y / day.y, 0.6);
    }
}

TEST(a_site_anywhere_on_the_globe_has_the_same_sky_and_horizon) {
    static const char scene[] =
        HEAD "background: sky\nsun: {elevation: 90}\nground: {" BLACK "}\n"
             "planet: {radius: 6371000, centre: [0, 0, 0]}\n"
             "camera: {position: [0, 6371100, 0], target: [0, 6371100, -10]}\n";
    test_image north = render(scene, nullptr);
    test_image south = render(
        scene,
        OVERRIDES("camera={position: [3822660, -5096880, 0], target: [3822660, -5096880, -10]}"));
    assert_ge(get_color(&north, 0, 0).z, 0.1);
    assert_le(get_color(&north, 0, SIZE - 1).z, 0.01);
    assert_le(image_sum_differences(&north, &south) / image_sum_rgb(&north), 0.01);
    test_image mars = render(scene, OVERRIDES("air.atmosphere=mars"));
    assert_ge(get_color(&mars, 0, 0).x / get_color(&mars, 0, 0).z, 1.5);
    image_free(&north);
    image_free(&south);
    image_free(&mars);
}

/* Returns the direction in degrees, counterclockwise, of the third circular moment of the image,
 * which turns with any asymmetric shape at its center. */
static double measure_orientation(const test_image *image) {
    double real = 0;
    double imaginary = 0;
    for (size_t y = 0; y < image->height; y++) {
        for (size_t x = 0; x < image->width; x++) {
            const double right = (double)x + 0.5 - image->width / 2.0;
            const double up = image->height / 2.0 - (double)y - 0.5;
            const double weight = get_color(image, x, y).x * (right * right + up * up);
            real += weight * cos(3 * atan2(up, right));
            imaginary += weight * sin(3 * atan2(up, right));
        }
    }
    return atan2(imaginary, real) / 3 / EW_DEGREE;
}

TEST(rolling_the_camera_turns_a_puff_as_it_turns_a_body) {
    const char *const subjects[] = {
        "effects.a={" PARTICLE "sprite: puff, position: [0, 0, -10], size: 3}",
        "bodies.a={plate: [[-1, -0.6], [1, -0.6], [0, 1.2]], position: [0, 0, -10]}"};
    const host_session_desc desc = {96, 96, EW_QUALITY_FULL};
    double angles[2];
    for (size_t i = 0; i < EW_COUNT(subjects); i++) {
        static const char scene[] = HEAD CAMERA "background: [0, 0, 0]\n";
        test_image level = render_scene(scene, OVERRIDES(subjects[i]), desc);
        test_image rolled = render_scene(scene, OVERRIDES(subjects[i], "camera.roll=30"), desc);
        angles[i] = remainder(measure_orientation(&rolled) - measure_orientation(&level), 120);
        image_free(&level);
        image_free(&rolled);
    }
    assert_near(fabs(angles[1]), 30, 1);
    assert_near(angles[0], angles[1], 2);
}

TEST(a_sprite_fades_as_the_camera_flies_through_it) {
    render_fixture fixture;
    render_fixture_open(
        &fixture,
        HEAD "background: [0, 0, 0]\nbodies: {ship: {position: [0, 0, 6], velocity: [0, 0, -1]}}\n"
             "camera: {parent: ship, position: [0, 0, 0], target: [0, 0, -1]}\n"
             "effects: {a: {" PARTICLE "sprite: soft, size: 6}}",
        nullptr, (host_session_desc){9, 9, EW_QUALITY_BALANCED, .without_post = true});
    double previous = 1;
    for (int step = 1; step <= 70; step++) {
        test_image image = render_fixture_draw(&fixture, 0.1 * step);
        assert_near(get_color(&image, 4, 4).x, previous, 0.1);
        previous = get_color(&image, 4, 4).x;
        image_free(&image);
    }
    assert_near(previous, 0, 0);
    render_fixture_close(&fixture);
}

TEST(a_flame_outside_a_closed_cabin_does_not_light_it) {
    static const char scene[] = HEAD CAMERA
        "sun: {brightness: 0}\nambient: [0, 0, 0]\nbodies: {cabin: {box: [2, 2, 2]}}\n"
        "effects: {a: {type: plume, preset: kerolox, position: [0, 0, 3], direction: [0, 0, 1]}}";
    assert_near(render_total(scene, nullptr), 0, 0);
    assert_ge(render_total(scene, OVERRIDES("bodies.cabin.position=[0, 0, -3]")), 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fog_covers_effects_bodies_and_ground_but_not_a_color_background),
        cmocka_unit_test(a_sky_gives_smoke_and_bodies_the_same_aerial_perspective),
        cmocka_unit_test(panes_are_ordered_with_effects_and_with_each_other),
        cmocka_unit_test(a_canopy_and_a_cloud_dim_only_the_plume_behind_them),
        cmocka_unit_test(a_soft_body_is_opaque_at_its_center_and_fades_toward_its_edge),
        cmocka_unit_test(a_roof_shadows_smoke_at_any_distance_below_it),
        cmocka_unit_test(smoke_shadows_the_ground_and_bodies_only_below_it),
        cmocka_unit_test(twilight_lights_smoke_and_bodies_by_their_altitude),
        cmocka_unit_test(a_site_anywhere_on_the_globe_has_the_same_sky_and_horizon),
        cmocka_unit_test(rolling_the_camera_turns_a_puff_as_it_turns_a_body),
        cmocka_unit_test(a_sprite_fades_as_the_camera_flies_through_it),
        cmocka_unit_test(a_flame_outside_a_closed_cabin_does_not_light_it),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
