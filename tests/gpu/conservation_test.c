/* Tests that light and coverage do not depend on an effect's size on screen, or on its position
 * within a pixel, and that a change of quality is gradual. */
#include "support/check.h"

#include "core/math.h"
#include "support/random_input.h"
#include "support/render_fixture.h"

#include <stdio.h>

enum {
    IMAGE_SIZE = 192,
    SAMPLE_COUNT = 8
};

static constexpr double FOV = 4;

/* An effect, and the sphere around it that fills the nearest view. */
typedef struct subject {
    const char *preset;
    double time, radius;
    ew_vec3 center;
} subject;

/* The integrals over the image, in square meters at the effect's distance. */
typedef struct totals {
    double light, coverage;
} totals;

/* Draws the effects from `zoom` times the distance at which they fill the view. The camera is
 * `angle` degrees from +X, and is displaced by a random fraction of a pixel. */
static totals measure_totals(render_fixture *fixture, const subject *effect, double angle,
                             double zoom, rng *random) {
    const double pixel_size = 2 * effect->radius * zoom / IMAGE_SIZE;
    const ew_vec3 direction = {cos(angle * EW_DEGREE), 0, sin(angle * EW_DEGREE)};
    const double across = sample_uniform(random, 0, 1);
    const ew_vec3 offset = {direction.z * across, sample_uniform(random, 0, 1),
                            -direction.x * across};
    const ew_vec3 target = ew_vec3_mul_add(effect->center, offset, pixel_size);
    const double distance = effect->radius * zoom / tan(FOV * EW_DEGREE / 2);
    const ew_scene_camera camera = {EW_NO_BODY, ew_vec3_mul_add(target, direction, distance),
                                    target, FOV};
    fixture->session.camera = &camera;
    test_image image = render_fixture_draw(fixture, effect->time);
    fixture->session.camera = nullptr;
    const totals sums = {image_sum_rgb(&image) * pixel_size * pixel_size,
                         image_sum_channel(&image, 3) * pixel_size * pixel_size};
    image_free(&image);
    return sums;
}

static void open_scene(render_fixture *fixture, const char *scene, bool effects_only) {
    render_fixture_open(fixture, scene, nullptr,
                        (host_session_desc){IMAGE_SIZE, IMAGE_SIZE, EW_QUALITY_BALANCED,
                                            .without_post = true, .effects_only = effects_only});
}

/* Sweeps from the nearest view to one in which the effect is under a pixel wide. The stage's own
 * view has perspective and hulls, and only the view of the effects alone has their coverage. */
static void check_conservation(const char *scene, const subject *effect, bool effects_only,
                               double tolerance, rng *random) {
    render_fixture fixture;
    open_scene(&fixture, scene, effects_only);
    const double angle = sample_uniform(random, 20, 160);
    const totals expected = measure_totals(&fixture, effect, angle, 1, random);
    assert_ge(expected.light, 1e-3);
    for (int i = 0; i < SAMPLE_COUNT; i++) {
        const double zoom = exp2(i + sample_uniform(random, 0, 1));
        const totals actual = measure_totals(&fixture, effect, angle, zoom, random);
        const double light_ratio = actual.light / expected.light;
        const bool has_coverage =
            effects_only && expected.coverage > 1e-4 * effect->radius * effect->radius;
        const double coverage_ratio = has_coverage ? actual.coverage / expected.coverage : 1;
        if (!(fabs(light_ratio - 1) <= tolerance && fabs(coverage_ratio - 1) <= tolerance)) {
            fail_msg("%s at %.0f degrees and %.1f times the distance has %.2f of its light and "
                     "%.2f of its coverage",
                     effect->preset, angle, zoom, light_ratio, coverage_ratio);
        }
    }
    render_fixture_close(&fixture);
}

static const subject *find_subject(const subject *subjects, size_t count, const char *preset) {
    for (size_t i = 0; i < count; i++) {
        if (strcmp(subjects[i].preset, preset) == 0) {
            return &subjects[i];
        }
    }
    fail_msg("the preset %s has no subject", preset);
    return nullptr;
}

static double get_plume_length(const char *preset, double altitude) {
    const ew_plume_desc desc = get_plume_preset(preset);
    const ew_plume_conditions conditions = make_conditions(altitude, 1);
    return solve_flow(&desc, &conditions).report.length;
}

/* Returns the subject of a plume along +X, and writes its scene to `scene`. */
static subject describe_plume(const char *preset, double altitude, char *scene, size_t capacity) {
    const double length = get_plume_length(preset, altitude);
    snprintf(scene, capacity,
             "{emberwake: 1, air: {altitude: %g}, effects: {e: {type: plume, preset: %s,"
             " direction: [1, 0, 0], brightness: 100, eddy_rate: 0}}}",
             altitude, preset);
    return (subject){preset, 1, length * (altitude > 0 ? 1.2 : 0.6), {length / 2}};
}

TEST(plume_presets_any_distance_conserve_light_and_coverage) {
    rng random = {37};
    for (const char *const *name = ew_plume_preset_names(); *name; name++) {
        const bool is_for_space = strstr("vacuum thruster ion", *name) != nullptr;
        char scene[256];
        const subject effect =
            describe_plume(*name, is_for_space ? 200000 : 0, scene, sizeof scene);
        check_conservation(scene, &effect, true, 0.15, &random);
    }
}

TEST(particle_presets_any_distance_conserve_light_and_coverage) {
    static const subject subjects[] = {
        {"sparks", 1, 7, {0, 3}},   {"embers", 4, 6, {0, 3}},   {"smoke", 8, 12, {0, 8}},
        {"fire", 4, 9, {0, 6}},     {"debris", 0.6, 9, {0, 3}}, {"explosion", 0.3, 14},
        {"flares", 3, 55, {0, 10}},
    };
    rng random = {39};
    for (const char *const *name = ew_emitter_preset_names(); *name; name++) {
        char scene[256];
        snprintf(scene, sizeof scene, "{emberwake: 1, effects: {e: {type: particles, preset: %s}}}",
                 *name);
        check_conservation(scene, find_subject(subjects, EW_COUNT(subjects), *name), true, 0.15,
                           &random);
    }
}

TEST(trail_presets_any_distance_conserve_light_and_coverage) {
    static const subject subjects[] = {{"tracer", 1, 25, {-15}},
                                       {"contrail", 10, 330, {-300}},
                                       {"vortex", 3, 100, {-80}},
                                       {"smoke_trail", 4, 200, {-160}}};
    rng random = {41};
    for (const char *const *name = ew_trail_preset_names(); *name; name++) {
        const subject *effect = find_subject(subjects, EW_COUNT(subjects), *name);
        char scene[256];
        snprintf(scene, sizeof scene,
                 "{emberwake: 1, bodies: {b: {position: [%g, 0, 0], velocity: [60, 0, 0]}},"
                 " effects: {e: {type: trail, parent: b, preset: %s}}}",
                 -60 * effect->time, *name);
        check_conservation(scene, effect, true, 0.15, &random);
    }
}

TEST(reentry_presets_without_distant_gain_conserve_light) {
    rng random = {43};
    for (const char *const *name = ew_reentry_preset_names(); *name; name++) {
        char scene[512];
        snprintf(scene, sizeof scene,
                 "{emberwake: 1, air: {altitude: 60000, wind: [-7000, 0, 0]}, sun: {brightness: 0},"
                 " ambient: [0, 0, 0], bodies: {b: {sphere: 1, color: [0, 0, 0]}}, effects: {e:"
                 " {type: reentry, parent: b, preset: %s, distant_gain: 1, wake_length: 6,"
                 " streamer_length: 3, trail_color: [0, 0, 0]}}}",
                 *name);
        check_conservation(scene, &(subject){*name, 2, 9, {-6}}, false, 0.15, &random);
    }
}

TEST(plumes_in_a_cluster_or_on_a_wall_conserve_light_and_coverage) {
    rng random = {53};
    check_conservation("{emberwake: 1, bodies: {b: {rotation: [0, 0, -90]}}, effects: {center: "
                       "{type: plume, preset: kerolox, parent: b},"
                       " ring: {type: plume, preset: kerolox, parent: b, position: [1.3, 0, 0], "
                       "copies: {count: 8}}}}",
                       &(subject){"cluster", 1, 18, {12}}, true, 0.15, &random);
    check_conservation("{emberwake: 1, bodies: {wall: {box: [0.1, 99, 99], position: [8, 0, 0], "
                       "visible: false, collider: true}},"
                       " effects: {e: {type: plume, preset: kerolox, direction: [1, 0, 0]}}}",
                       &(subject){"wall jet", 1, 14, {6}}, true, 0.2, &random);
}

TEST(plume_from_300_km_is_a_point_of_the_same_light) {
    char scene[256];
    render_fixture fixture;
    rng random = {37};
    const subject effect = describe_plume("solid", 0, scene, sizeof scene);
    open_scene(&fixture, scene, false);
    /* At this zoom a pixel is as wide as at 300 km in a 40-degree view that is 180 pixels high. */
    const double zoom = 1213 * IMAGE_SIZE / (2 * effect.radius);
    const double expected = measure_totals(&fixture, &effect, 90, 1, &random).light;
    assert_near(measure_totals(&fixture, &effect, 90, zoom, &random).light / expected, 1, 0.15);
    render_fixture_close(&fixture);
}

TEST(plume_of_1_to_30_pixels_any_offset_has_steady_light) {
    const char *const presets[] = {"vacuum", "kerolox"};
    const double lengths[] = {1, 4, 12, 30};
    rng random = {38};
    for (size_t i = 0; i < EW_COUNT(presets); i++) {
        char scene[256];
        render_fixture fixture;
        const subject effect = describe_plume(presets[i], i == 0 ? 200000 : 0, scene, sizeof scene);
        open_scene(&fixture, scene, false);
        for (size_t j = 0; j < EW_COUNT(lengths); j++) {
            const double zoom = IMAGE_SIZE * effect.center.x / (effect.radius * lengths[j]);
            double lowest = HUGE_VAL;
            double highest = 0;
            for (int sample = 0; sample < SAMPLE_COUNT; sample++) {
                const double light = measure_totals(&fixture, &effect, 90, zoom, &random).light;
                lowest = ew_min(lowest, light);
                highest = ew_max(highest, light);
            }
            assert_le(highest / lowest, 1.1);
        }
        render_fixture_close(&fixture);
    }
}

/* Returns the total light of a frame of `quality` at `time`, in a session that drew earlier ones.
 */
static double draw_at_quality(render_fixture *fixture, ew_quality quality, double time) {
    fixture->session.desc.quality = quality;
    test_image image = render_fixture_draw(fixture, time);
    const double light = image_sum_rgb(&image);
    image_free(&image);
    return light;
}

TEST(quality_change_between_frames_cross_fades) {
    static const char scene[] =
        "{emberwake: 1, gravity: [0, 0, 0], effects: {e: {type: particles, burst: 1, life: 100,"
        " size: 2, least_quality: balanced}}}";
    render_fixture fixture;
    open_scene(&fixture, scene, true);
    const double full_light = draw_at_quality(&fixture, EW_QUALITY_BALANCED, 1);
    double previous = full_light;
    for (int frame = 1; frame <= 8; frame++) {
        const double light = draw_at_quality(&fixture, EW_QUALITY_BUDGETED, 1 + frame / 60.0);
        assert_near(previous - light, full_light / 8, 0.02 * full_light);
        previous = light;
    }
    assert_le(previous, 0);
    /* The same time drawn again is a still image, so it has exactly its own quality. */
    assert_near(draw_at_quality(&fixture, EW_QUALITY_BALANCED, 1 + 8 / 60.0), full_light,
                1e-6 * full_light);
    render_fixture_close(&fixture);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(plume_presets_any_distance_conserve_light_and_coverage),
        cmocka_unit_test(particle_presets_any_distance_conserve_light_and_coverage),
        cmocka_unit_test(trail_presets_any_distance_conserve_light_and_coverage),
        cmocka_unit_test(reentry_presets_without_distant_gain_conserve_light),
        cmocka_unit_test(plumes_in_a_cluster_or_on_a_wall_conserve_light_and_coverage),
        cmocka_unit_test(plume_from_300_km_is_a_point_of_the_same_light),
        cmocka_unit_test(plume_of_1_to_30_pixels_any_offset_has_steady_light),
        cmocka_unit_test(quality_change_between_frames_cross_fades),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
