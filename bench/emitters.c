/* Measures the CPU time inside the library for a whole frame, through the public API.
 *
 *     bench_emitters        the library's side of the emitters row: 2,000 moving emitters
 *                           of 100 particles each
 *     bench_emitters idle   the idle row: 1,000 inactive effects, against an empty world */
#include "ab_protocol.h"
#include "host/statistics.h"
#include "support/image.h"

#include <math.h>

enum {
    EMITTER_COUNT = 2000,
    IDLE_EFFECT_COUNT = 1000,
    IDLE_ROUND_COUNT = 2001
};

typedef struct variant {
    host_device *device;
    ew_world *world;
    ew_view view;
    ew_body bodies[EMITTER_COUNT];
    int body_count;
    ew_ticks time;
    ew_frame_record record;
} variant;

static ew_pose get_circular_pose(int index, double seconds) {
    const int row = index / 50;
    const double angle = index + seconds;
    return (ew_pose){{index % 50 * 2 - 50 + cos(angle), row * 1.2 - 24 + sin(angle), 0},
                     {-sin(angle), cos(angle), 0},
                     {0, 0, 0, 1}};
}

static double time_frame(void *user) {
    variant *self = user;
    ew_error error;
    ew_frame frame;
    WGPUCommandEncoder encoder = host_device_create_encoder(self->device);
    const double start_ms = host_get_time_ms();
    self->time += EW_TICKS_PER_SECOND / 60;
    for (int i = 0; i < self->body_count; i++) {
        const ew_pose pose = get_circular_pose(i, ew_ticks_to_seconds(self->time));
        check_world_result(ew_body_move(self->world, self->bodies[i], self->time, &pose),
                           self->world);
    }
    check_world_result(ew_world_advance(self->world, encoder, self->time), self->world);
    check_world_result(ew_world_publish(self->world, &frame), self->world);
    check_world_result(ew_frame_draw(self->world, frame, encoder, &self->view), self->world);
    const double elapsed = host_get_time_ms() - start_ms;
    check_result(host_device_submit_and_wait(self->device, encoder, &error), &error);
    ew_frame_get_record(self->world, frame, &self->record);
    ew_frame_release(self->world, frame);
    return elapsed;
}

static void open_variant(variant *self, host_device *device, const host_render_session *targets) {
    ew_world_desc desc = ew_world_desc_default(device->handle);
    desc.software = device->software;
    ew_error error;
    *self = (variant){device, .view = targets->view};
    check_result(ew_world_create(&desc, &self->world, &error), &error);
}

static void run_emitters_benchmark(variant *self) {
    ew_emitter_desc desc = ew_emitter_desc_default();
    desc.layers[0].rate = 100;
    desc.layers[0].speed = (ew_range){3, 3};
    desc.layers[0].spread = 180;
    for (; self->body_count < EMITTER_COUNT; self->body_count++) {
        const ew_pose pose = get_circular_pose(self->body_count, 0);
        check_world_result(ew_body_create(self->world, &pose, &desc.parent), self->world);
        check_world_result(ew_emitter_create(self->world, &desc, &(ew_emitter){}), self->world);
        self->bodies[self->body_count] = desc.parent;
    }
    while (self->time < 2 * EW_TICKS_PER_SECOND) {
        time_frame(self);
    }
    serve_samples(json_pack("{ss}", "adapter", self->device->adapter), time_frame, self);
}

static void run_idle_benchmark(variant *idle, variant *empty) {
    const ew_emitter_desc emitter = ew_emitter_desc_default();
    ew_plume_desc plume = ew_plume_desc_default();
    plume.throttle = 0;
    for (int i = 0; i < IDLE_EFFECT_COUNT / 2; i++) {
        check_world_result(ew_emitter_create(idle->world, &emitter, &(ew_emitter){}), idle->world);
        check_world_result(ew_plume_create(idle->world, &plume, &(ew_plume){}), idle->world);
    }
    static double times[2][IDLE_ROUND_COUNT];
    for (int round = 0; round < IDLE_ROUND_COUNT; round++) {
        times[0][round] = time_frame(idle);
        times[1][round] = time_frame(empty);
    }
    const double library_ms = host_compute_percentile(times[0], IDLE_ROUND_COUNT, 50);
    const double baseline_ms = host_compute_percentile(times[1], IDLE_ROUND_COUNT, 50);
    print_json_line(json_pack("{ss ss ss sf sf sf sn si si}", "row", "idle", "adapter",
                              idle->device->adapter, "peer", "an empty world", "ours_ms",
                              library_ms, "peer_ms", baseline_ms, "ratio", baseline_ms / library_ms,
                              "psnr_db", "dispatches",
                              (int)(idle->record.dispatches + idle->record.views[0].dispatches),
                              "draws", (int)idle->record.views[0].draws));
}

int main(int argc, char **) {
    static const char scene[] = "{emberwake: 1, camera: {position: [0, 0, 90], fov: 40}}";
    const host_session_desc desc = {1920, 1080, EW_QUALITY_BALANCED, .without_post = true};
    static variant variants[2];
    ew_error error;
    host_device device;
    host_loaded_scene loaded_scene;
    host_render_session targets;
    check_result(host_scene_parse(&loaded_scene,
                                  &(ew_scene_source){"empty", scene, sizeof scene - 1}, &error),
                 &error);
    check_result(host_device_open(&device, nullptr, &error), &error);
    check_result(host_session_open(&targets, &device, &loaded_scene, &desc, &error), &error);
    check_result(host_session_draw(&targets, 0, &error), &error);
    open_variant(&variants[0], &device, &targets);
    open_variant(&variants[1], &device, &targets);
    if (argc > 1) {
        run_idle_benchmark(&variants[0], &variants[1]);
    } else {
        run_emitters_benchmark(&variants[0]);
    }
    ew_world_destroy(variants[0].world);
    ew_world_destroy(variants[1].world);
    host_session_close(&targets);
    host_scene_free(&loaded_scene);
    host_device_close(&device);
    return 0;
}
