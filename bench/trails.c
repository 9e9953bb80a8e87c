/* The library's side of the trails rows: 1,000 ribbons of 64 points, through the public API.
 *
 *     bench_trails cpu     the CPU time inside the library
 *     bench_trails frame   the time of a whole frame, until the GPU has finished */
#include "ab_protocol.h"
#include "support/image.h"

#include <math.h>
#include <string.h>

enum {
    TRAIL_COUNT = 1000
};

typedef struct benchmark {
    host_render_session session;
    ew_body bodies[TRAIL_COUNT];
    bool includes_gpu;
} benchmark;

/* This must match `getPosition` in trails.mjs. A body travels about 12 m per second. */
static ew_pose get_looping_pose(int index, double seconds) {
    const int row = index / 40;
    const double a = index + 3 * seconds;
    const double b = 1.7 * index + 5 * seconds;
    return (ew_pose){
        {index % 40 * 1.4 - 28 + 4 * cos(a), row * 1.2 - 15 + 2.5 * sin(b), 2 * sin(a)},
        {-12 * sin(a), 12.5 * cos(b), 6 * cos(a)},
        {0, 0, 0, 1}};
}

static double time_frame(void *user) {
    benchmark *self = user;
    host_render_session *session = &self->session;
    ew_error error;
    ew_frame frame;
    const double start_ms = host_get_time_ms();
    WGPUCommandEncoder encoder = host_device_create_encoder(session->device);
    const ew_ticks time = session->record.time += EW_TICKS_PER_SECOND / 60;
    for (int i = 0; i < TRAIL_COUNT; i++) {
        const ew_pose pose = get_looping_pose(i, ew_ticks_to_seconds(time));
        check_world_result(ew_body_move(session->world, self->bodies[i], time, &pose),
                           session->world);
    }
    ew_render_end(ew_render_begin(&session->gpu, encoder, "clear",
                                  session->opaque_renderer.color.view, WGPULoadOp_Clear));
    check_world_result(ew_world_advance(session->world, encoder, time), session->world);
    check_world_result(ew_world_publish(session->world, &frame), session->world);
    check_world_result(ew_frame_draw(session->world, frame, encoder, &session->view),
                       session->world);
    const double recorded_ms = host_get_time_ms();
    check_result(host_device_submit_and_wait(session->device, encoder, &error), &error);
    ew_frame_release(session->world, frame);
    return (self->includes_gpu ? host_get_time_ms() : recorded_ms) - start_ms;
}

/* Each trail has one point per 60 Hz frame, as in the baselines, and is about four pixels wide. */
static void add_trails(benchmark *self) {
    ew_world *world = self->session.world;
    ew_trail_desc desc = ew_trail_desc_default();
    desc.life = 63.0 / 60;
    desc.width = 0.135;
    desc.color = (ew_vec3){1, 0.5, 0.2};
    desc.opacity_over_life = (ew_curve){{{0, 1}, {1, 0}}};
    for (int i = 0; i < TRAIL_COUNT; i++) {
        const ew_pose pose = get_looping_pose(i, 0);
        check_world_result(ew_body_create(world, &pose, &desc.parent), world);
        check_world_result(ew_trail_create(world, &desc, &(ew_trail){}), world);
        self->bodies[i] = desc.parent;
    }
}

int main(int argc, char **argv) {
    static const char scene[] = "{emberwake: 1, camera: {position: [0, 0, 50], fov: 40}}";
    const host_session_desc desc = {1920, 1080, EW_QUALITY_BALANCED};
    static benchmark state;
    ew_error error;
    host_device device;
    host_loaded_scene loaded_scene;
    state.includes_gpu = argc > 1 && strcmp(argv[1], "frame") == 0;
    check_result(host_scene_parse(&loaded_scene,
                                  &(ew_scene_source){"empty", scene, sizeof scene - 1}, &error),
                 &error);
    check_result(host_device_open(&device, nullptr, &error), &error);
    check_result(host_session_open(&state.session, &device, &loaded_scene, &desc, &error), &error);
    check_result(host_session_draw(&state.session, 0, &error), &error);
    add_trails(&state);
    while (state.session.record.time < 3 * EW_TICKS_PER_SECOND / 2) {
        time_frame(&state);
    }
    const image_metrics metrics = compare_to_reference(&state.session);
    serve_samples(json_pack("{ss sf sf}", "adapter", device.adapter, "psnr_db", metrics.psnr,
                            "light_ratio", metrics.radiance_ratio),
                  time_frame, &state);
    host_session_close(&state.session);
    host_scene_free(&loaded_scene);
    host_device_close(&device);
    return 0;
}
