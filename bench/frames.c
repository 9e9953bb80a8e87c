/* The library's side of the rows that draw a scene: bench_frames ROW. Each sample is a whole
 * frame. */
#include "ab_protocol.h"
#include "support/image.h"

#include <string.h>

#define HEAD "emberwake: 1\ncamera: {position: [0, 0, 50], fov: 40}\n"

#define SMOKE(opacity)                                                                             \
    HEAD "gravity: [0, 0, 0]\neffects:\n"                                                          \
         "  smoke: {type: particles, rate: 65536, life: 1, shape: {box: [62, 34, 2]}, speed: 1,\n" \
         "          spread: 180, drag: 1, size: 1.0785, blend: alpha, opacity: " opacity ",\n"     \
         "          color_over_life: [[0, [0.9, 0.8, 0.7]], [1, [0.2, 0.25, 0.3]]]}\n"

/* At a distance of 50 m, one pixel covers 0.0337 m. */
static const struct {
    const char *row, *scene;
} rows[] = {
    {"sparks", HEAD
     "effects:\n"
     "  sparks: {type: particles, rate: 1048576, life: 1, shape: {box: [56, 28, 2]}, speed: 4,\n"
     "           spread: 180, drag: 1, size: 0.0674, color: [1, 0.5, 0.2]}\n"},
    {"smoke", SMOKE("0.3")},
    {"smoke/opaque", SMOKE("1")},
};

static double time_next_frame(void *user) {
    host_render_session *session = user;
    ew_error error;
    const double start_ms = host_get_time_ms();
    check_result(
        host_session_draw(session, session->record.time + EW_TICKS_PER_SECOND / 60, &error),
        &error);
    return host_get_time_ms() - start_ms;
}

int main(int argc, char **argv) {
    const char *scene = nullptr;
    for (size_t i = 0; argc == 2 && i < EW_COUNT(rows); i++) {
        scene = strcmp(argv[1], rows[i].row) == 0 ? rows[i].scene : scene;
    }
    if (!scene) {
        fputs("usage: bench_frames ROW\n", stderr);
        return 2;
    }
    host_session_desc desc = {.width = 1920, .height = 1080, .quality = EW_QUALITY_BALANCED};
    ew_error error;
    host_device device;
    host_loaded_scene loaded_scene;
    host_render_session session;
    check_result(
        host_scene_parse(&loaded_scene, &(ew_scene_source){argv[1], scene, strlen(scene)}, &error),
        &error);
    check_result(host_device_open(&device, nullptr, &error), &error);
    check_result(host_session_open(&session, &device, &loaded_scene, &desc, &error), &error);
    check_result(host_session_draw(&session, 2 * EW_TICKS_PER_SECOND, &error), &error);
    const image_metrics metrics = compare_to_reference(&session);
    host_session_close(&session);

    desc.without_post = true;
    check_result(host_session_open(&session, &device, &loaded_scene, &desc, &error), &error);
    check_result(host_session_draw(&session, 2 * EW_TICKS_PER_SECOND, &error), &error);
    serve_samples(json_pack("{ss sf sf}", "adapter", device.adapter, "psnr_db", metrics.psnr,
                            "light_ratio", metrics.radiance_ratio),
                  time_next_frame, &session);
    host_session_close(&session);
    host_scene_free(&loaded_scene);
    host_device_close(&device);
    return 0;
}
