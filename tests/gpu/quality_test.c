/* Tests of every built-in scene against the reference quality. */
#include "support/check.h"

#include "support/render_fixture.h"

#include <stdio.h>

/* Writes the metrics of each quality level below the reference to `results`. */
static void measure_levels(const char *scene, image_metrics *results) {
    render_fixture fixture;
    render_fixture_open(&fixture, scene, nullptr,
                        (host_session_desc){480, 270, EW_QUALITY_REFERENCE});
    host_render_session *session = &fixture.session;
    const ew_scene_state *scene_state = ew_scene_at(fixture.loaded_scene.scene, 0);
    const ew_ticks time = ew_ticks_from_seconds(scene_state->time);
    const double exposure = scene_state->post.exposure;
    assert_ok(host_session_draw(session, time, nullptr));
    captured_image reference = capture_image(session, exposure);
    redraw_opaque(session);
    captured_image background = capture_image(session, exposure);
    for (int quality = 0; quality < EW_QUALITY_REFERENCE; quality++) {
        session->desc.quality = (ew_quality)quality;
        assert_ok(host_session_draw(session, time, nullptr));
        captured_image actual = capture_image(session, exposure);
        results[quality] = compute_image_metrics(&actual, &reference, &background);
        image_free(&actual.display);
    }
    image_free(&reference.display);
    image_free(&background.display);
    render_fixture_close(&fixture);
}

TEST(quality_levels_every_scene_reach_35_db_and_improve_monotonically) {
    for (size_t i = 0; host_get_builtin_name(i); i++) {
        image_metrics results[EW_QUALITY_REFERENCE];
        measure_levels(host_get_builtin_name(i), results);
        printf("%s: %.1f dB\n", host_get_builtin_name(i), results[EW_QUALITY_BALANCED].psnr);
        assert_ge(results[EW_QUALITY_BALANCED].psnr, 35);
        assert_near(results[EW_QUALITY_BALANCED].radiance_ratio, 1, 0.03);
        for (int quality = 1; quality < EW_QUALITY_REFERENCE; quality++) {
            assert_ge(results[quality].psnr, results[quality - 1].psnr);
        }
    }
}

TEST(work_partition_hardware_or_software_draws_same_image) {
    const bool software = get_test_device()->software;
    const char *const scenes[] = {"launch", "reentry", "explosion"};
    for (size_t i = 0; i < EW_COUNT(scenes); i++) {
        test_image images[2];
        for (int is_software = 0; is_software < 2; is_software++) {
            get_test_device()->software = is_software;
            images[is_software] = render_scene(scenes[i], nullptr,
                                               (host_session_desc){320, 180, EW_QUALITY_BALANCED});
        }
        assert_le(image_get_max_difference(&images[0], &images[1]), 0);
        image_free(&images[0]);
        image_free(&images[1]);
    }
    get_test_device()->software = software;
}

TEST(presets_each_have_builtin_scene) {
    const char *const *lists[] = {ew_plume_preset_names(), ew_emitter_preset_names(),
                                  ew_trail_preset_names()};
    for (size_t i = 0; i < EW_COUNT(lists); i++) {
        for (const char *const *entry = lists[i]; *entry; entry++) {
            char preset_line[64];
            const char *name = *entry;
            const char *text = host_find_builtin_scene(name, nullptr);
            snprintf(preset_line, sizeof preset_line, "preset: %s", name);
            assert_contains(text ? text : "", preset_line);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(quality_levels_every_scene_reach_35_db_and_improve_monotonically),
        cmocka_unit_test(work_partition_hardware_or_software_draws_same_image),
        cmocka_unit_test(presets_each_have_builtin_scene),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
