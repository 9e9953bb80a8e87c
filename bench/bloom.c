/* The library's side of the bloom row. It first writes its 1920x1080 HDR input to FRAME_FILE as
 * RGBA half floats, for the baseline to read. */
#include "ab_protocol.h"
#include "support/image.h"

#include <stdio.h>
#include <stdlib.h>

static void save_frame(host_render_session *session, const char *path) {
    const size_t size = 8 * (size_t)session->desc.width * session->desc.height;
    ew_error error;
    void *pixels = malloc(size);
    FILE *file = fopen(path, "wb");
    if (!pixels || !file) {
        perror(path);
        exit(1);
    }
    check_result(host_device_read_texture(session->device, session->opaque_renderer.color.handle, 8,
                                          pixels, &error),
                 &error);
    fwrite(pixels, size, 1, file);
    fclose(file);
    free(pixels);
}

static double time_post(void *user) {
    host_render_session *session = user;
    const ew_post_settings settings = ew_post_settings_default();
    ew_error error;
    const double start_ms = host_get_time_ms();
    WGPUCommandEncoder encoder = host_device_create_encoder(session->device);
    check_result(ew_post_apply(session->post, encoder, &settings,
                               session->opaque_renderer.color.handle, session->display.handle,
                               &error),
                 &error);
    check_result(host_device_submit_and_wait(session->device, encoder, &error), &error);
    return host_get_time_ms() - start_ms;
}

int main(int argc, char **argv) {
    if (argc != 2) {
        fputs("usage: bench_bloom FRAME_FILE\n", stderr);
        return 2;
    }
    const host_session_desc desc = {.width = 1920, .height = 1080, .quality = EW_QUALITY_BALANCED};
    ew_error error;
    host_device device;
    host_loaded_scene loaded_scene;
    host_render_session session;
    check_result(host_scene_load(&loaded_scene, "afterburner", nullptr, 0, &error), &error);
    check_result(host_device_open(&device, nullptr, &error), &error);
    check_result(host_session_open(&session, &device, &loaded_scene, &desc, &error), &error);
    check_result(host_session_draw(&session, 0, &error), &error);
    save_frame(&session, argv[1]);
    serve_samples(json_pack("{ss}", "adapter", device.adapter), time_post, &session);
    host_session_close(&session);
    host_scene_free(&loaded_scene);
    host_device_close(&device);
    return 0;
}
