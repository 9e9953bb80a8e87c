/* Tests of keyed inputs from CSV text, as spreadsheets and loggers write it. */
#include "support/check.h"
#include "support/random_input.h"

#include <emberwake/scene.h>

#include <stdio.h>

#define POSITION "position: {csv: a.csv, time: t, value: [x, y, z]}"

static ew_result read_text(void *user, const char *, const char **text, size_t *size, ew_error *) {
    *text = user;
    *size = strlen(*text);
    return EW_OK;
}

/* Loads a scene with one body, which has the keys `body_keys`, and evaluates it at 1 s. */
static ew_result get_body_pose(const char *body_keys, const char *csv, ew_pose *pose,
                               ew_error *error) {
    char text[256];
    snprintf(text, sizeof text, "emberwake: 1\nbodies: {ship: {%s}}", body_keys);
    const ew_scene_source source = {"a.yaml", text, strlen(text), .read = read_text,
                                    .user = (void *)csv};
    ew_scene *scene = nullptr;
    EW_TRY(ew_scene_load(&source, &scene, error));
    *pose = ew_scene_at(scene, EW_TICKS_PER_SECOND)->bodies[0].poses[0];
    ew_scene_destroy(scene);
    return EW_OK;
}

static ew_pose load_pose(const char *body_keys, const char *csv) {
    ew_pose pose = {};
    ew_error error;
    if (get_body_pose(body_keys, csv, &pose, &error) != EW_OK) {
        fail_msg("%s in:\n%s", error.message, csv);
    }
    return pose;
}

TEST(csv_in_any_dialect_gives_same_values) {
    const char *const files[] = {
        "t,x,y,z\n0,0,0,0\n2,2469,-1,0.5\n",
        "z,note,y,x,t\r0,,0,0,0\r0.5,\"a, \"\"b\"\"\nc\",-1,2469,2",
        "\xef\xbb\xbfT;X;Y;Z\r\n0;0;0;0\r\n2;2.469,0;-1;0,5\r\n",
        "sep=;\nFlight 7, t, x;;;\n\n;;;\n t ;\xc2\xa0x\xc2\xa0;y;z\n\n0;0;0;0\n;;;\n2;2 "
        "469;-1;5E-01\n\n",
        "t\tx\ty\tz\tnote\n0\t0\t0\t0\t\n1\t\t\t\t6\" pipe\n2\t2'469\t\xe2\x88\x92"
        "1\t50 %\t\n",
        "\"t\",\"x\",\"y\",\"z\"\n\"0\",\"0\",\"0\",\"0\"\n\"2\",\"2469,0\",\"-1\",\"0,5\"\n",
        "t,x,y,z\n0,0,0,0\n2,\"2,469\",-1,.5,,\n",
        "# t | x | y | z\n[s] | [m] | [m] | [m]\n0 | 0 | 0 | 0\n2 | +2469 | -1 | 0.5\n",
        "T,t,x,y,z\n288,-2,-2469,1,-0.5\n289,2,2469,-1,0.5\n",
    };
    for (size_t i = 0; i < EW_COUNT(files); i++) {
        const ew_pose pose = load_pose(POSITION, files[i]);
        assert_le(ew_length(ew_vec3_sub(pose.position, (ew_vec3){1234.5, -0.5, 0.25})), 1e-9);
        assert_near(pose.velocity.x, 1234.5, 1e-9);
    }
}

TEST(csv_ambiguous_or_invalid_is_rejected_by_line_and_cause) {
    const char *const cases[][2] = {
        {"t;x;y;z\n0;0;0;0\n2;1,234;0;0\n", "a.csv:3:2: '1,234' is ambiguous"},
        {"t\tx\ty\tz\n0\t1.234\t0\t0\n", "a.csv:2:2: '1.234' is ambiguous"},
        {"t;x;y;z\r\n0;0,5;0;0\r\n\r\n2;0;1.5;0\r\n",
         "a.csv:4:3: column 'y' has '1.5', which is not a number with the file's decimal comma"},
        {"t,x,y,z\n0,0,5,0,0\n", "a.csv:2:5: this row has 5 cells"},
        {"Title\nt,x,y,height\n",
         "a.csv:2:1: no column is named 'z'; this row has 't', 'x', 'y', 'height'"},
        {"t,x,y,z,x\n0,0,0,0,0\n", "a.csv:1:2: 2 columns are named 'x'"},
        {"t,x,y,z,note\n1,0,0,0,\"a\nb\"\n0,0,0,0,\n", "a.csv:4:1: rows must be in order of time"},
        {"t,x,y,z,note\n0,0,0,0,\"open\n1,1,1,1,\n", "a.csv:2:5: this quote is never closed"},
        {"t,x,y,z\n0,0,0,0\n1,1", "a.csv:3:3: column 'y' is empty"},
        {"t,x,y,z\ns,ft,ft,ft\n0,0,0,0\n",
         "a.csv:2:2: column 'x' is in 'ft', but position is in m"},
        {"t,x,y,z\n0,NaN,0,0\n", "a.csv:2:2: column 'x' has 'NaN', which is not a number"},
        {"t,x,y,z\n0,1e999,0,0\n", "a.csv:2:2: position is"},
        {"t,x,y,z\n", "a.csv:1:1: no row of values"},
        {"", "a.csv:1:1: no column is named 't'; the file is empty"},
    };
    for (size_t i = 0; i < EW_COUNT(cases); i++) {
        ew_error error;
        assert_int_equal(get_body_pose(POSITION, cases[i][0], &(ew_pose){}, &error),
                         EW_ERROR_INVALID);
        assert_contains(error.message, cases[i][1]);
    }
    const char *keys = "position: {csv: a.csv, time: t, value: [x, y, z], decimal: comma}";
    assert_near(load_pose(keys, cases[0][0]).position.x, 0.617, 1e-12);
    assert_near(load_pose(keys, cases[1][0]).position.x, 1234, 0);
}

TEST(csv_velocity_from_before_time_zero_is_integrated_from_zero) {
    const char *keys = "velocity: {csv: a.csv, time: t, value: [x, x, x]}";
    assert_near(load_pose(keys, "t,x\n-10,0\n-5,5\n10,20\n").position.x, 10.5, 1e-12);
}

TEST(csv_heading_across_north_turns_short_way) {
    const ew_pose pose = load_pose("rotation: {csv: a.csv, time: t, value: [x, y, x]}",
                                   "t,x,y\n0,0,358\n0.5,0,359\n1.5,0,1\n");
    assert_near(pose.spin.y, 2 * EW_DEGREE, 1e-12);
    assert_near(fabs(pose.rotation.w), 1, 1e-12);
}

TEST(csv_with_random_edits_loads_or_names_its_line) {
    static const char alphabet[] = ",;\t\"\r\n .-e%#tx01\xc2\xa0";
    rng random = {5};
    for (int i = 0; i < 400; i++) {
        char csv[] = "Title\r\nt,x,y,z,note\r\n0,\"1,000.5\",0,0,a\r\n2,1,-1,0.5,\"b\"";
        for (int edit = 0; edit <= i % 8; edit++) {
            csv[(size_t)sample_uniform(&random, 0, sizeof csv - 1)] =
                alphabet[(size_t)sample_uniform(&random, 0, sizeof alphabet - 1)];
        }
        ew_pose pose = {};
        ew_error error;
        if (get_body_pose(POSITION, csv, &pose, &error) == EW_OK) {
            assert_le(ew_length(pose.position), 1e19);
        } else {
            assert_memory_equal(error.message, "a.csv:", 6);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(csv_in_any_dialect_gives_same_values),
        cmocka_unit_test(csv_ambiguous_or_invalid_is_rejected_by_line_and_cause),
        cmocka_unit_test(csv_velocity_from_before_time_zero_is_integrated_from_zero),
        cmocka_unit_test(csv_heading_across_north_turns_short_way),
        cmocka_unit_test(csv_with_random_edits_loads_or_names_its_line),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
