/* bench_fidelity SCENE [PATH=VALUE...] prints the time of each quality level at 1920x1080, and its
 * error against the reference quality. */
#include "host/statistics.h"
#include "support/image.h"

#include <stdio.h>

enum {
    ROUND_COUNT = 7
};

/* Returns the time in ms to draw the effects over the opaque scene, excluding the opaque pass. */
static double time_effects(host_render_session *session, ew_frame frame) {
    ew_error error;
    redraw_opaque(session);
    const double start_ms = host_get_time_ms();
    WGPUCommandEncoder encoder = host_device_create_encoder(session->device);
    check_world_result(ew_frame_draw(session->world, frame, encoder, &session->view),
                       session->world);
    check_result(host_device_submit_and_wait(session->device, encoder, &error), &error);
    return host_get_time_ms() - start_ms;
}

int main(int argc, char **argv) {
    if (argc < 2) {
        fputs("usage: bench_fidelity SCENE [PATH=VALUE...]\n", stderr);
        return 2;
    }
    const host_session_desc desc = {.width = 1920,
                                    .height = 1080,
                                    .quality = EW_QUALITY_REFERENCE,
                                    .without_antialiasing = true};
    ew_error error;
    host_device device;
    host_loaded_scene loaded_scene;
    host_render_session session;
    ew_frame frame;
    check_result(
        host_scene_load(&loaded_scene, argv[1], (const char *const *)argv + 2, argc - 2, &error),
        &error);
    check_result(host_device_open(&device, nullptr, &error), &error);
    check_result(host_session_open(&session, &device, &loaded_scene, &desc, &error), &error);
    const ew_scene_state *state = ew_scene_at(loaded_scene.scene, 0);
    check_result(host_session_draw(&session, ew_ticks_from_seconds(state->time), &error), &error);
    captured_image reference = capture_image(&session, state->post.exposure);
    redraw_opaque(&session);
    captured_image background = capture_image(&session, state->post.exposure);
    check_world_result(ew_world_publish(session.world, &frame), session.world);

    printf("%-22s", argv[1]);
    for (int quality = EW_QUALITY_MINIMUM; quality < EW_QUALITY_REFERENCE; quality++) {
        double times[ROUND_COUNT];
        session.view.quality = (ew_quality)quality;
        for (int round = 0; round < ROUND_COUNT; round++) {
            times[round] = time_effects(&session, frame);
        }
        captured_image actual = capture_image(&session, state->post.exposure);
        const image_metrics metrics = compute_image_metrics(&actual, &reference, &background);
        printf(" | %s %5.1f ms %4.1f dB %+5.1f%%", ew_quality_names()[quality],
               host_compute_percentile(times, ROUND_COUNT, 50), metrics.psnr,
               100 * (metrics.radiance_ratio - 1));
        image_free(&actual.display);
    }
    putchar('\n');
    image_free(&reference.display);
    image_free(&background.display);
    host_session_close(&session);
    host_scene_free(&loaded_scene);
    host_device_close(&device);
    return 0;
}
