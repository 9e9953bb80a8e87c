/* Tests that all effect types are composited in one depth order. */
#include "support/check.h"

#include "support/render_fixture.h"

#include <stdio.h>

/* Most of these effects are about 3 m wide where they cross the Z axis. */
static const struct {
    const char *name, *keys, *color_key;
} kinds[] = {
    {"disc",
     "type: particles, burst: 1, life: 9, sprite: disc, blend: alpha, size: 3, opacity: 0.5"},
    {"ribbon", "type: trail, life: 2, width: 3, blend: alpha, opacity: 0.5"},
    {"smoke",
     "type: particles, burst: 1, life: 9, sprite: puff, blend: alpha, size: 4, opacity: 0.6"},
    {"sparks",
     "type: particles, burst: 9000, life: 9, shape: {box: [3, 3, 0]}, size: 0.04, brightness: 2"},
    {"tracer", "type: trail, life: 2, width: 0.15"},
    {"plume",
     "type: plume, preset: kerolox, exit_diameter: 0.3, direction: [1, 0, 0], soot: 1.2, "
     "brightness: 0.2",
     "band_color"},
    {"plasma",
     "type: reentry, nose_radius: 0.3, heat_flux: 1e6, vapour: 1, embers: 0, streamer_color: [0, "
     "0, 0], wake_color: [0, 0, 0], brightness: 3",
     "shock_color"},
};

enum {
    DISC,
    RIBBON,
    SMOKE,
    SPARKS,
    TRACER,
    PLUME,
    PLASMA
};

enum {
    SIZE = 97
};

typedef struct test_effect {
    size_t kind;
    double z;
    const char *color;
    bool is_smooth; /* A plume has no eddies. */
} test_effect;

typedef struct viewpoint {
    double z, background;
    ew_quality quality;
} viewpoint;

/* The image is 4 m high at the origin. */
static void open_effects(render_fixture *fixture, const test_effect *effects, size_t count,
                         viewpoint camera) {
    char scene[4096];
    int size = snprintf(
        scene, sizeof scene,
        "emberwake: 1\ngravity: [0, 0, 0]\nbackground: [%g, %g, %g]\ncamera: {position: [0, 0, "
        "%g], fov: %.9g}\n"
        "bodies: {still: {}, moving: {position: [-20, 0, 0], velocity: [20, 0, 0]}}\neffects:\n",
        camera.background, camera.background, camera.background, camera.z,
        2 * atan(2 / fabs(camera.z)) / EW_DEGREE);
    for (size_t i = 0; i < count; i++) {
        const test_effect *effect = &effects[i];
        size += snprintf(
            scene + size, sizeof scene - (size_t)size,
            "  e%zu: {%s, parent: %s, position: [%d, 0, %g], %s: %s%s}\n", i,
            kinds[effect->kind].keys,
            effect->kind == RIBBON || effect->kind == TRACER ? "moving" : "still",
            effect->kind == PLUME ? -1 : 0, effect->z,
            kinds[effect->kind].color_key ? kinds[effect->kind].color_key : "color", effect->color,
            effect->kind == PLUME && effect->is_smooth ? ", turbulence: 0, eddy_bite: 0" : "");
    }
    render_fixture_open(fixture, scene, nullptr, (host_session_desc){SIZE, SIZE, camera.quality});
}

static ew_vec3 render_center(const test_effect *effects, size_t count, viewpoint camera) {
    render_fixture fixture;
    open_effects(&fixture, effects, count, camera);
    test_image image = render_fixture_draw(&fixture, 2);
    const float *pixel = image_get_pixel(&image, SIZE / 2, SIZE / 2);
    const ew_vec3 color = {pixel[0], pixel[1], pixel[2]};
    image_free(&image);
    render_fixture_close(&fixture);
    return color;
}

static const double distances[] = {5, -5, 5000, -5000};

TEST(half_opaque_discs_and_ribbons_any_viewpoint_blend_in_depth_order) {
    for (size_t i = 0; i < 8 * EW_COUNT(distances); i++) {
        const test_effect red = {i % 2 ? RIBBON : DISC, 0.5, "[1, 0, 0]"};
        const test_effect blue = {i / 2 % 2 ? RIBBON : DISC, -0.5, "[0, 0, 1]"};
        const test_effect creation_order[] = {i / 4 % 2 ? red : blue, i / 4 % 2 ? blue : red};
        const double z = distances[i / 8];
        const ew_vec3 color =
            render_center(creation_order, 2, (viewpoint){z, 0, EW_QUALITY_BALANCED});
        assert_near(color.x, z > 0 ? 0.5 : 0.25, 0.01);
        assert_near(color.y, 0, 0);
        assert_near(color.z, z > 0 ? 0.25 : 0.5, 0.01);
    }
}

/* The oracle draws each effect alone, on black and on white. The omitted effects are replaced by
 * black tracers, which neither emit nor absorb, so that the remaining effect keeps its seed. */
static void assert_layered(const test_effect *effects, size_t count, double z, double tolerance) {
    ew_vec3 expected = {};
    for (size_t i = 0; i < count; i++) {
        const size_t index = z > 0 ? count - 1 - i : i;
        test_effect isolated[4];
        for (size_t j = 0; j < count; j++) {
            isolated[j] = j == index ? effects[j] : (test_effect){TRACER, 0, "[0, 0, 0]"};
        }
        const ew_vec3 radiance =
            render_center(isolated, count, (viewpoint){z, 0, EW_QUALITY_BALANCED});
        const double transmittance =
            render_center(isolated, count, (viewpoint){z, 1, EW_QUALITY_BALANCED}).y - radiance.y;
        assert_ge(radiance.x + radiance.z, 0.05);
        expected = ew_vec3_mul_add(radiance, expected, transmittance);
    }
    const ew_vec3 color = render_center(effects, count, (viewpoint){z, 0, EW_QUALITY_BALANCED});
    if (!(ew_length(ew_vec3_sub(color, expected)) <= tolerance * ew_max(ew_length(expected), 1))) {
        fail_msg("%s and %s from %g m: the color is (%g, %g, %g), expected (%g, %g, %g)",
                 kinds[effects[0].kind].name, kinds[effects[1].kind].name, z, color.x, color.y,
                 color.z, expected.x, expected.y, expected.z);
    }
}

TEST(effects_every_pair_blend_in_depth_order) {
    for (size_t i = 0; i < EW_COUNT(kinds) * EW_COUNT(kinds); i++) {
        const test_effect pair[] = {{i % EW_COUNT(kinds), 0.5, "[1, 0, 0]"},
                                    {i / EW_COUNT(kinds), -0.5, "[0, 0, 1]"}};
        assert_layered(pair, 2, distances[(i + i / EW_COUNT(kinds)) % EW_COUNT(distances)], 0.03);
    }
}

TEST(effect_between_two_others_is_attenuated_by_nearer_only) {
    const size_t triples[][3] = {{DISC, SPARKS, SMOKE},  {PLUME, SMOKE, PLUME},
                                 {PLUME, SPARKS, PLUME}, {RIBBON, TRACER, PLUME},
                                 {SMOKE, PLUME, RIBBON}, {PLUME, PLASMA, SMOKE},
                                 {PLASMA, DISC, PLASMA}};
    for (size_t i = 0; i < 2 * EW_COUNT(triples); i++) {
        const size_t *order = triples[i / 2];
        /* The transmittance map divides opacity by blocks of pixels, which eddies are finer than.
         */
        const bool is_smooth = order[1] == SPARKS || order[1] == TRACER;
        const test_effect effects[] = {{order[0], 1, "[1, 0, 0]", is_smooth},
                                       {order[1], 0, "[1, 1, 0]"},
                                       {order[2], -3, "[0, 0, 1]", is_smooth}};
        assert_layered(effects, 3, i % 2 ? -5000 : 8, is_smooth ? 0.04 : 0.03);
    }
}

TEST(effects_every_pair_apart_or_overlapping_match_reference) {
    double min_psnr = HUGE_VAL;
    for (size_t i = 0; i < 2 * EW_COUNT(kinds) * EW_COUNT(kinds); i++) {
        const double half_gap = i % 2 ? 0.5 : 0.04;
        const test_effect pair[] = {{i / 2 % EW_COUNT(kinds), half_gap, "[1, 0.2, 0]"},
                                    {i / 2 / EW_COUNT(kinds), -half_gap, "[0, 0.2, 1]"}};
        render_fixture fixture;
        open_effects(&fixture, pair, 2, (viewpoint){6, 0.02, EW_QUALITY_BALANCED});
        assert_ok(host_session_draw(&fixture.session, 2 * EW_TICKS_PER_SECOND, nullptr));
        const double psnr = compare_to_reference(&fixture.session).psnr;
        if (!(psnr >= 35)) {
            fail_msg("%s %g m in front of %s: the PSNR is %.1f dB, below 35 dB",
                     kinds[pair[0].kind].name, 2 * half_gap, kinds[pair[1].kind].name, psnr);
        }
        min_psnr = ew_min(min_psnr, psnr);
        render_fixture_close(&fixture);
    }
    printf("minimum PSNR of any pair: %.1f dB\n", min_psnr);
}

static const char *const layered_scene =
    "emberwake: 1\ngravity: [0, 0, 0]\ncamera: {position: [0, 0, 0], target: [0, 0, -1], fov: "
    "10}\neffects:\n"
    "  a: &disc {type: particles, burst: 1, sprite: disc, blend: alpha, opacity: 0.4, color: [1, "
    "0, 0], position: [0, 0, -0.05], size: 0.02}\n"
    "  b: {<<: *disc, color: [0, 0, 0], position: [0, 0, -0.06]}\n"
    "  c: {<<: *disc, color: [0, 0, 1], position: [0, 0, -40000], size: 9000}\n"
    "  d: {<<: *disc, color: [0, 0, 0], position: [0, 0, -40002], size: 9000}\n"
    "  glint: {type: particles, burst: 1, color: [0, 1, 0]}\n";

TEST(depth_order_centimeters_to_tens_of_kilometers_is_correct) {
    const double depths[] = {0.04, 0.055, 30, 40001, 40003};
    double unoccluded = 0;
    for (size_t i = 0; i < EW_COUNT(depths); i++) {
        char position[80];
        char size[80];
        snprintf(position, sizeof position, "effects.glint.position=[0, 0, %.9g]", -depths[i]);
        snprintf(size, sizeof size, "effects.glint.size=%.9g", 0.005 * depths[i]);
        test_image image =
            render_scene(layered_scene, OVERRIDES(position, size),
                         (host_session_desc){65, 65, EW_QUALITY_BALANCED, .without_post = true});
        unoccluded = i == 0 ? image_sum_channel(&image, 1) : unoccluded;
        assert_near(image_sum_channel(&image, 1) / unoccluded, pow(0.6, (double)i), 0.03);
        assert_near(image_get_pixel(&image, 32, 32)[0], 0.4, 0.005);
        assert_near(image_get_pixel(&image, 32, 32)[2], 0.4 * 0.36, 0.005);
        image_free(&image);
    }
}

static const char *const cloud_scene =
    "emberwake: 1\ngravity: [0, 0, 0]\nambient: [0, 0, 0]\nsun: {brightness: 0}\ncamera: "
    "{position: [0, 0, 10], fov: 20}\n"
    "effects: {cloud: {type: particles, burst: 1, size: 9, blend: alpha}}\n";

TEST(large_soft_sprite_at_depth_edges_matches_reference) {
    for (int multisampled = 0; multisampled < 2; multisampled++) {
        const char *const *masts =
            OVERRIDES("bodies.mast={box: [0.03, 9, 0.03], position: [-1.3, 0, 2], rotation: [0, 0, "
                      "13], color: [0, 0, 0], copies: {count: 5, step: [0.61, 0, 0]}}");
        host_session_desc desc = {160, 128, EW_QUALITY_BALANCED, .without_post = true,
                                  .without_antialiasing = !multisampled};
        test_image coarse = render_scene(cloud_scene, masts, desc);
        desc.quality = EW_QUALITY_REFERENCE;
        test_image exact = render_scene(cloud_scene, masts, desc);
        assert_between(image_get_max_difference(&coarse, &exact), 1e-4, 0.01);
        image_free(&coarse);
        image_free(&exact);
    }
}

TEST(bins_over_capacity_lose_no_sprites) {
    test_image image =
        render_scene(cloud_scene,
                     OVERRIDES("effects.cloud={type: particles, burst: 3000, size: 900, blend: "
                               "alpha, opacity: 0.0003, shape: {sphere: 1}}"),
                     (host_session_desc){320, 320, EW_QUALITY_BALANCED, .without_post = true});
    for (size_t i = 0; i < 100; i++) {
        assert_near(image_get_pixel(&image, i % 10 * 32 + 9, i / 10 * 32 + 20)[0], 1 - exp(-0.9),
                    0.003);
    }
    image_free(&image);
}

static double render_stack_center(const char *burst, const char *opacity) {
    test_image image =
        render_scene(cloud_scene, OVERRIDES("effects.cloud.size=2", burst, opacity),
                     (host_session_desc){17, 17, EW_QUALITY_BALANCED, .without_post = true});
    const double red = image_get_pixel(&image, 8, 8)[0];
    image_free(&image);
    return red;
}

/* Faint sprites are shaded at a reduced rate, which lowers their peak by about 4% regardless of
 * their count. */
TEST(tile_with_150000_sprites_loses_none) {
    const double expected =
        render_stack_center("effects.cloud.burst=100", "effects.cloud.opacity=0.015");
    assert_near(expected, 1 - exp(-1.5), 0.02);
    assert_near(render_stack_center("effects.cloud.burst=150000", "effects.cloud.opacity=0.00001"),
                expected, 0.004);
}

TEST(puffs_swapping_depth_order_do_not_pop) {
    render_fixture fixture;
    render_fixture_open(
        &fixture, cloud_scene,
        OVERRIDES("effects={a: {type: particles, burst: 1, life: 99, sprite: puff, blend: "
                  "alpha, size: 4, color: [1, 0, 0], position: [-0.4, 0, 0]},"
                  " b: {type: particles, burst: 1, life: 99, sprite: puff, blend: alpha, "
                  "size: 4, color: [0, 0, 1], position: [0.4, 0, 0]}}",
                  "camera.position={keys: [[0, [-2, 0, 10]], [80, [2, 0, 10]]]}"),
        (host_session_desc){33, 33, EW_QUALITY_BALANCED, .without_post = true});
    double reds[81];
    for (size_t i = 0; i < EW_COUNT(reds); i++) {
        test_image image = render_fixture_draw(&fixture, (double)i);
        reds[i] = image_get_pixel(&image, 16, 16)[0];
        image_free(&image);
        assert_near(reds[i], reds[i > 0 ? i - 1 : 0], 0.12);
    }
    assert_ge(reds[0] - reds[80], 0.6);
    render_fixture_close(&fixture);
}

TEST(additive_sprites_without_opacity_skip_sort_and_stay_deterministic) {
    uint32_t dispatch_counts[2];
    for (int has_opacity = 0; has_opacity < 2; has_opacity++) {
        render_fixture fixture;
        render_fixture_open(
            &fixture, cloud_scene,
            OVERRIDES("effects.cloud={type: particles, burst: 5000, size: [0.01, 1], opacity: "
                      "0.1, shape: {sphere: 2}}",
                      has_opacity ? "effects.cloud.blend=alpha" : "effects.cloud.blend=add"),
            (host_session_desc){96, 96, EW_QUALITY_BALANCED, .without_post = true});
        test_image first = render_fixture_draw(&fixture, 0.5);
        for (int repeat = 0; repeat < 4; repeat++) {
            test_image next = render_fixture_draw(&fixture, 0.5);
            assert_le(image_get_max_difference(&first, &next), 0);
            image_free(&next);
        }
        dispatch_counts[has_opacity] = fixture.session.record.views[0].dispatches;
        image_free(&first);
        render_fixture_close(&fixture);
    }
    assert_int_equal(dispatch_counts[0], 4);
    assert_ge(dispatch_counts[1], 16);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(half_opaque_discs_and_ribbons_any_viewpoint_blend_in_depth_order),
        cmocka_unit_test(effects_every_pair_blend_in_depth_order),
        cmocka_unit_test(effect_between_two_others_is_attenuated_by_nearer_only),
        cmocka_unit_test(effects_every_pair_apart_or_overlapping_match_reference),
        cmocka_unit_test(depth_order_centimeters_to_tens_of_kilometers_is_correct),
        cmocka_unit_test(large_soft_sprite_at_depth_edges_matches_reference),
        cmocka_unit_test(bins_over_capacity_lose_no_sprites),
        cmocka_unit_test(tile_with_150000_sprites_loses_none),
        cmocka_unit_test(puffs_swapping_depth_order_do_not_pop),
        cmocka_unit_test(additive_sprites_without_opacity_skip_sort_and_stay_deterministic),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
