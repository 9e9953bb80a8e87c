/* Tests of scene loading, evaluation and error messages. */
#include "support/check.h"
#include "support/test_host.h"

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>

#define HEADER "emberwake: 1\n"
#define SPARKS HEADER "effects:\n  sparks:\n    type: particles\n"
#define ENGINE HEADER "effects:\n  engine:\n    type: plume\n"

static ew_result load_text(const char *text, size_t size, const char *override, ew_scene **scene,
                           ew_error *error) {
    const ew_scene_source source = {"a.yaml", text, size, &override, override ? 1 : 0};
    return ew_scene_load(&source, scene, error);
}

static ew_scene *load_scene(const char *text, const char *override) {
    ew_scene *scene = nullptr;
    ew_error error;
    check_result(load_text(text, strlen(text), override, &scene, &error), &error);
    return scene;
}

static const ew_scene_state *evaluate_scene(ew_scene *scene, double seconds) {
    return ew_scene_at(scene, ew_ticks_from_seconds(seconds));
}

static void assert_rejected(const char *text, const char *override, const char *message) {
    ew_scene *scene = nullptr;
    ew_error error = {};
    assert_int_not_equal(load_text(text, strlen(text), override, &scene, &error), EW_OK);
    assert_contains(error.message, message);
    assert_null(scene);
}

TEST(scene_invalid_reports_cause_and_source_location) {
    const char *cases[][2] = {
        {ENGINE "    throtle: 1\n",
         "a.yaml:5:5: unknown plume key 'throtle'; did you mean 'throttle'?"},
        {ENGINE "    throttle: 1.5\n", "a.yaml:5:15: throttle is 1.5; it must be from 0 to 1"},
        {ENGINE "    throttle: high\n",
         "a.yaml:5:15: throttle must be a finite number, not 'high'"},
        {ENGINE "    throttle: .nan\n", "a.yaml:5:15: throttle must be a finite number"},
        {ENGINE "    throttle: 0,8\n",
         "a.yaml:5:15: throttle must be a finite number, not '0,8'; write"},
        {ENGINE "    position: 0,2,9\n", "not '0,2,9'; put it in [brackets]"},
        {HEADER "camera: {fov:40}", "a.yaml:2:10: 'fov:40' needs a space after its colon"},
        {HEADER "air: {altitude: 1,000,000}", "write numbers with no commas"},
        {ENGINE "    length: -1\n", "a.yaml:5:13: length is -1"},
        {ENGINE "    position: [1, 2]\n", "a.yaml:5:15: position must be a list of three numbers"},
        {ENGINE "    direction: [0, 0, 0]\n", "a.yaml:5:16: direction"},
        {ENGINE "    preset: kerolx\n",
         "a.yaml:5:13: unknown preset 'kerolx'; did you mean 'kerolox'?"},
        {ENGINE "    parent: shp\nbodies: {ship: {}}",
         "a.yaml:5:13: unknown body 'shp'; did you mean 'ship'?"},
        {ENGINE "    type: plume\n", "a.yaml:5:5: duplicate key 'type'; it is also on line 4"},
        {ENGINE "    throttle: {keys: [[2, 0], [1, 1]]}\n",
         "a.yaml:5:31: keys must be in order of time"},
        {ENGINE "    throttle: {keys: [[0, 0], [1, 2]]}\n", "a.yaml:5:35: throttle is 2"},
        {HEADER "effects: {engine: {preset: ion}}", "a.yaml:2:11: 'engine' needs the key 'type'"},
        {SPARKS "    rate: -5\n", "a.yaml:5:11: rate is -5"},
        {SPARKS "    life: [2, 1]\n", "a.yaml:5:11: life is [2, 1]; the minimum must come first"},
        {SPARKS "    life: .inf\n", "a.yaml:5:11: life must be a finite number"},
        {SPARKS "    burst: 2.5\n", "a.yaml:5:12: burst is 2.5; it must be an integer"},
        {SPARKS "    rate: {keys: [[0, 0], [9, 1e8]]}\n",
         "a.yaml:3:3: burst, rate and life ask for"},
        {SPARKS "    speeed: 1\n",
         "a.yaml:5:5: unknown particles key 'speeed'; did you mean 'speed'?"},
        {SPARKS "    shape: {spere: 1}\n",
         "a.yaml:5:13: unknown shape 'spere'; did you mean 'sphere'?"},
        {SPARKS "    size_over_life: [[0.5, 1], [0.2, 2]]\n",
         "a.yaml:5:32: the keys of size_over_life must rise"},
        {SPARKS "    preset: fire\n    layers: {smok: {life: 1}}\n",
         "a.yaml:6:14: unknown layer 'smok'; did you mean 'smoke'?"},
        {SPARKS "    simulation: analytic\n    turbulence: 1\n",
         "a.yaml:3:3: simulation is analytic, but"},
        {HEADER "effects: {e: {typ: plume}}",
         "a.yaml:2:15: unknown key 'typ'; did you mean 'type'?"},
        {HEADER "camra: {}", "a.yaml:2:1: unknown scene key 'camra'; did you mean 'camera'?"},
        {HEADER "camera: {position: [0, 0, 0]}", "a.yaml:2:9: "},
        {HEADER "air:\n\taltitude: 1\n", "a.yaml:3:1: a tab cannot indent YAML"},
        {HEADER "time:\xc2\xa0 2\nseed: 1", "line 2 has a no-break space"},
        {HEADER "air:\n\xc2\xa0 altitude: 2", "line 3 has a no-break space"},
        {"```yaml\n" HEADER, "a.yaml:1:1: a backtick"},
        {HEADER "air: {altitude: 1,5}", "a.yaml:2:19: stray number 5"},
        {HEADER "bodies: {a: {parent: b}, b: {parent: a}}",
         "a.yaml:2:22: the parents of 'a' form a loop"},
        {HEADER "bodies: {a: {sphere: 1, box: [1, 1, 1]}}", "a.yaml:2:30: a body has one solid"},
        {"emberwake: 2\n", "a.yaml:1:12: format version 2 is newer"},
        {"", "a.yaml:1:1: a scene needs its format version"},
    };
    for (size_t i = 0; i < EW_COUNT(cases); i++) {
        assert_rejected(cases[i][0], nullptr, cases[i][1]);
    }
}

TEST(override_invalid_is_rejected_like_file_value) {
    assert_rejected(ENGINE, "effects.engine.throttle=7",
                    "effects.engine.throttle=7: throttle is 7");
    assert_rejected(ENGINE, "effects.engin.throttle=1", "did you mean 'engine'?");
    assert_rejected(ENGINE, "effects.engine.throttle", "expected PATH=VALUE");
}

TEST(override_list_index_sets_one_element) {
    ew_scene *scene = load_scene(ENGINE "    position: [1, 2, 3]\n", "effects.engine.position.1=9");
    assert_near(evaluate_scene(scene, 0)->effects[0].plume->position.y, 9, 0);
    ew_scene_destroy(scene);
}

TEST(override_of_aliased_node_leaves_other_aliases_unchanged) {
    ew_scene *scene =
        load_scene(HEADER "effects: {a: &same {type: plume}, b: *same}", "effects.b.throttle=0");
    assert_true(evaluate_scene(scene, 0)->effects[0].plume->throttle == 1 &&
                evaluate_scene(scene, 0)->effects[1].plume->throttle == 0);
    ew_scene_destroy(scene);
}

TEST(scene_exceeding_limits_is_rejected) {
    char deep[256] = HEADER "seed: ";
    memset(deep + strlen(deep), '[', 100);
    assert_rejected(deep, nullptr, "nested more than 32 deep");
    assert_rejected(HEADER "effects: {a: &many {type: plume, copies: {count: 40000}}, b: *many}",
                    nullptr, "more than 65536 effects");
    char *large = calloc(EW_MAX_SCENE_BYTES + 2, 1);
    assert_rejected(large ? memset(large, ' ', EW_MAX_SCENE_BYTES + 1) : "", nullptr,
                    "16 MiB at most");
    free(large);
}

TEST(scene_any_encoding_or_syntax_loads_same_values) {
    const char *utf8 = HEADER "air: {altitude: 1500}\neffects: {e: {type: plume, preset: ion}}\n";
    const char *texts[] = {
        "\xef\xbb\xbf"
        "emberwake: 1\r\nair:\r\n  altitude: 1.5e3\r\neffects:\r\n  e: {type: plume, preset: "
        "ion}\r\n",
        "{\"emberwake\": 1, \"air\": {\"altitude\": 1500},\n\t\"effects\": {\"e\": {\"type\": "
        "\"plume\", \"preset\": \"ion\"}}}",
        "---\n" HEADER
        "air: {altitude: '1500'} # m\neffects: {e: {type: Plume, preset: ION}}\n---\n",
    };
    char utf16[256] = "\xff\xfe";
    for (size_t i = 0; utf8[i]; i++) {
        utf16[2 + 2 * i] = utf8[i];
    }
    for (size_t i = 0; i <= EW_COUNT(texts); i++) {
        ew_scene *scene = nullptr;
        const bool is_utf8 = i < EW_COUNT(texts);
        assert_ok(load_text(is_utf8 ? texts[i] : utf16,
                            is_utf8 ? strlen(texts[i]) : 2 + 2 * strlen(utf8), nullptr, &scene,
                            nullptr));
        assert_near(evaluate_scene(scene, 0)->air.altitude, 1500, 0);
        assert_near(evaluate_scene(scene, 0)->effects[0].plume->exit_diameter, 0.3, 0);
        ew_scene_destroy(scene);
    }
}

TEST(json_scene_with_schema_key_and_escapes_loads) {
    const char *text = "{\"$schema\": \"a.json\", \"emberwake\": 1, \"effects\": "
                       "{\"\\ud83d\\ude80 \\\\ud83d\\u00e9\": {\"type\": \"plume\"}}}";
    ew_scene *scene = nullptr;
    assert_ok(load_text(text, strlen(text), nullptr, &scene, nullptr));
    assert_string_equal(evaluate_scene(scene, 0)->effects[0].name,
                        "\xf0\x9f\x9a\x80 \\ud83d\xc3\xa9");
    ew_scene_destroy(scene);
}

TEST(field_format_any_locale_uses_decimal_point) {
    const ew_plume_desc desc = {.position = {0.5, 1, 2.25}};
    char text[EW_FIELD_TEXT_SIZE];
    ew_field_format(ew_fields_find(ew_plume_fields(), "position", nullptr), &desc, text);
    assert_string_equal(text, "[0.5, 1, 2.25]");
}

TEST(parameter_in_any_key_order_overrides_preset) {
    ew_scene *scene =
        load_scene(ENGINE "    soot: 2\n    propellant: methalox\n    preset: kerolox\n", nullptr);
    const ew_plume_desc *plume = evaluate_scene(scene, 0)->effects[0].plume;
    assert_true(plume->soot == 2 && plume->gamma == 1.2 && plume->exit_diameter == 0.92);
    ew_scene_destroy(scene);
}

TEST(keyframes_clamp_step_and_loop) {
    const char *text = ENGINE "    throttle: {keys: [[1, 0.2], [3, 1], [3, 0], [5, 0.5]]}\n";
    const double samples[][2] = {{0, 0.2}, {2, 0.6}, {3, 0}, {4, 0.25}, {6, 0.5}};
    ew_scene *scene = load_scene(text, nullptr);
    for (size_t i = 0; i < EW_COUNT(samples); i++) {
        assert_near(evaluate_scene(scene, samples[i][0])->effects[0].plume->throttle, samples[i][1],
                    1e-12);
    }
    ew_scene_destroy(scene);
    scene = load_scene(text, "effects.engine.throttle.loop=true");
    assert_near(evaluate_scene(scene, 4002)->effects[0].plume->throttle, 0.6, 1e-9);
    ew_scene_destroy(scene);
}

TEST(body_pose_follows_velocity_and_parent) {
    ew_scene *scene = load_scene(
        HEADER "bodies:\n"
               "  tip: {parent: hub, position: [2, 0, 0]}\n"
               "  hub: {spin: [0, 0, 0.5], velocity: {keys: [[0, [0, 0, 0]], [4, [0, 0, 40]]]}}\n",
        nullptr);
    const ew_pose *tip = evaluate_scene(scene, 3)->bodies[0].poses;
    assert_near(tip->position.x, 2 * cos(1.5), 1e-9);
    assert_near(tip->position.z, 45, 1e-9);
    assert_near(tip->velocity.x, -sin(1.5), 1e-9);
    assert_near(tip->velocity.z, 30, 1e-9);
    ew_scene_destroy(scene);
}

TEST(corrupted_scene_loads_or_reports_source_location) {
    const char replacements[] = "[]{}:,&*-#\"\n\t 09e\xc3";
    for (uint32_t seed = 0; seed < 3000; seed++) {
        char text[16384];
        const size_t size =
            (size_t)snprintf(text, sizeof text, "%s", host_get_builtin_text(seed % 20));
        for (uint32_t i = 0; i <= seed % 3; i++) {
            text[ew_hash(seed, i) % size] = replacements[ew_hash(i, seed) % strlen(replacements)];
        }
        ew_scene *scene = nullptr;
        ew_error error;
        if (load_text(text, size, nullptr, &scene, &error) != EW_OK) {
            assert_between((double)strtol(error.message + strlen("a.yaml:"), nullptr, 10), 1, 100);
        }
        ew_scene_destroy(scene);
    }
}

TEST(scene_load_any_allocation_failure_leaks_nothing) {
    const char *text = host_find_builtin_scene("cluster", nullptr);
    ew_result result = EW_ERROR_MEMORY;
    for (long failing_call = 1; result == EW_ERROR_MEMORY; failing_call++) {
        allocation_stats stats = {.failing_call = failing_call};
        const ew_scene_source source = {"a.yaml", text, strlen(text),
                                        .allocator = make_tracking_allocator(&stats)};
        ew_scene *scene = nullptr;
        result = ew_scene_load(&source, &scene, nullptr);
        ew_scene_destroy(scene);
        assert_int_equal(stats.live_count, 0);
        assert_int_equal(result == EW_OK, stats.call_count < failing_call);
    }
    assert_ok(result);
}

int main(void) {
    /* A host may set the locale. files.test.mjs runs this program with decimal commas. */
    setlocale(LC_ALL, "");
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scene_invalid_reports_cause_and_source_location),
        cmocka_unit_test(override_invalid_is_rejected_like_file_value),
        cmocka_unit_test(override_list_index_sets_one_element),
        cmocka_unit_test(override_of_aliased_node_leaves_other_aliases_unchanged),
        cmocka_unit_test(scene_exceeding_limits_is_rejected),
        cmocka_unit_test(scene_any_encoding_or_syntax_loads_same_values),
        cmocka_unit_test(json_scene_with_schema_key_and_escapes_loads),
        cmocka_unit_test(field_format_any_locale_uses_decimal_point),
        cmocka_unit_test(parameter_in_any_key_order_overrides_preset),
        cmocka_unit_test(keyframes_clamp_step_and_loop),
        cmocka_unit_test(body_pose_follows_velocity_and_parent),
        cmocka_unit_test(corrupted_scene_loads_or_reports_source_location),
        cmocka_unit_test(scene_load_any_allocation_failure_leaks_nothing),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
