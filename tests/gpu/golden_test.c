/* Compares every built-in scene with its image in tests/golden. With the argument --update, which
 * `./run golden` passes, this program rewrites those images instead. */
#include "support/check.h"
#include "support/render_fixture.h"

#include <png.h>
#include <stdio.h>

enum {
    WIDTH = 160,
    HEIGHT = 90,
    BLOCK_SIZE = 10,
};

/* The limit on the RMS difference of any block, in 8-bit levels. It allows for the rounding of
 * other processors' vector instructions. */
static constexpr double TOLERANCE = 1;

typedef struct rgba_image {
    uint8_t pixels[HEIGHT][WIDTH][4];
} rgba_image;

typedef struct file_path {
    char text[4096];
} file_path;

static file_path get_golden_path(const char *scene) {
    file_path path;
    snprintf(path.text, sizeof path.text, "%s/%s.png", GOLDEN_DIRECTORY, scene);
    return path;
}

/* Gives the same image as `emberwake render SCENE --size 160x90`. */
static void render_image(const char *scene, const char *const *overrides, rgba_image *image) {
    render_fixture fixture;
    ew_error error;
    render_fixture_open(&fixture, scene, overrides,
                        (host_session_desc){WIDTH, HEIGHT, EW_QUALITY_BALANCED});
    const ew_ticks time = ew_ticks_from_seconds(ew_scene_at(fixture.loaded_scene.scene, 0)->time);
    check_result(host_session_draw(&fixture.session, time, &error), &error);
    check_result(host_session_read_image(&fixture.session, (uint8_t *)image, &error), &error);
    render_fixture_close(&fixture);
}

static void read_golden_image(const char *scene, rgba_image *image) {
    png_image png = {.version = PNG_IMAGE_VERSION};
    if (!png_image_begin_read_from_file(&png, get_golden_path(scene).text)) {
        fail_msg("%s: %s; ./run golden creates it", get_golden_path(scene).text, png.message);
    }
    assert_int_equal(png.width, WIDTH);
    assert_int_equal(png.height, HEIGHT);
    png.format = PNG_FORMAT_RGBA;
    assert_true(png_image_finish_read(&png, nullptr, image, 0, nullptr));
}

/* Returns the greatest RMS difference of any block, so that a local change is not averaged out. */
static double compare_images(const rgba_image *a, const rgba_image *b) {
    double sums[HEIGHT / BLOCK_SIZE][WIDTH / BLOCK_SIZE] = {};
    double max_sum = 0;
    for (size_t y = 0; y < HEIGHT; y++) {
        for (size_t x = 0; x < WIDTH; x++) {
            double *sum = &sums[y / BLOCK_SIZE][x / BLOCK_SIZE];
            for (size_t channel = 0; channel < 3; channel++) {
                *sum += pow(a->pixels[y][x][channel] - b->pixels[y][x][channel], 2);
            }
            max_sum = ew_max(max_sum, *sum);
        }
    }
    return sqrt(max_sum / (3 * BLOCK_SIZE * BLOCK_SIZE));
}

static double compare_with_golden(const char *scene, const char *const *overrides) {
    rgba_image expected;
    rgba_image actual;
    read_golden_image(scene, &expected);
    render_image(scene, overrides, &actual);
    const double difference = compare_images(&actual, &expected);
    printf("%s %s: %.2f\n", scene, overrides ? overrides[0] : "unchanged", difference);
    return difference;
}

TEST(builtin_scenes_unchanged_match_golden_images) {
    size_t mismatch_count = 0;
    for (size_t i = 0; host_get_builtin_name(i); i++) {
        mismatch_count += compare_with_golden(host_get_builtin_name(i), nullptr) > TOLERANCE;
    }
    if (mismatch_count > 0) {
        fail_msg("%zu scenes differ by more than %g levels; if that is intended, use ./run golden",
                 mismatch_count, TOLERANCE);
    }
}

TEST(golden_comparison_small_change_to_each_type_exceeds_tolerance) {
    static const char *const changes[][2] = {
        {"afterburner", "effects.engine.throttle=0.95"}, {"afterburner", "post.exposure=1.58"},
        {"sparks", "effects.sparks.scale=1.01"},         {"tracer", "effects.near.opacity=0.8"},
        {"reentry", "effects.plasma.brightness=0.9"},
    };
    for (size_t i = 0; i < EW_COUNT(changes); i++) {
        assert_ge(compare_with_golden(changes[i][0], OVERRIDES(changes[i][1])), TOLERANCE);
    }
}

static int update_golden_images(void) {
    for (size_t i = 0; host_get_builtin_name(i); i++) {
        const file_path path = get_golden_path(host_get_builtin_name(i));
        rgba_image image;
        uint8_t rgb[HEIGHT * WIDTH][3];
        render_image(host_get_builtin_name(i), nullptr, &image);
        for (size_t j = 0; j < EW_COUNT(rgb); j++) {
            memcpy(rgb[j], image.pixels[j / WIDTH][j % WIDTH], sizeof rgb[j]);
        }
        png_image png = {.version = PNG_IMAGE_VERSION,
                         .width = WIDTH,
                         .height = HEIGHT,
                         .format = PNG_FORMAT_RGB};
        if (!png_image_write_to_file(&png, path.text, false, rgb, 0, nullptr)) {
            fprintf(stderr, "%s: %s\n", path.text, png.message);
            return 1;
        }
    }
    return 0;
}

int main(int argc, char **argv) {
    if (argc > 1 && strcmp(argv[1], "--update") == 0) {
        return update_golden_images();
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(builtin_scenes_unchanged_match_golden_images),
        cmocka_unit_test(golden_comparison_small_change_to_each_type_exceeds_tolerance),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
