/* The cost of a frame under time warp, as CPU time of all threads, for a ship at 30 m/s.
 *
 *     bench_warp PRESET [FRAMES] [collide]
 *
 * Each row gives the whole frame at 320x180, and its advance alone. */
#include "support/test_host.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

typedef struct frame_cost {
    double frame_ms, advance_ms;
} frame_cost;

static double get_cpu_ms(void) {
    return 1000.0 * (double)clock() / CLOCKS_PER_SEC;
}

static ew_body add_ship(ew_world *world, const char *preset, bool collides) {
    ew_pose pose = ew_pose_default();
    ew_emitter_desc desc;
    ew_error error;
    pose.velocity.x = 30;
    check_result(ew_emitter_desc_preset(&desc, preset, &error), &error);
    check_world_result(ew_body_create(world, &pose, &desc.parent), world);
    desc.layers[0].collide = collides;
    check_world_result(ew_emitter_create(world, &desc, &(ew_emitter){}), world);
    if (collides) {
        ew_collider_desc deck = ew_collider_desc_default(EW_COLLIDER_PLANE);
        deck.position.y = -1;
        check_world_result(ew_collider_create(world, &deck, &(ew_collider){}), world);
    }
    return desc.parent;
}

static frame_cost time_frame(test_host *host, ew_body ship, ew_ticks time) {
    ew_world *world = host->world;
    ew_pose pose = ew_pose_default();
    ew_frame frame;
    pose.velocity.x = 30;
    pose.position.x = 30 * ew_ticks_to_seconds(time);
    host->view.camera = ew_camera_look_at((ew_vec3){pose.position.x, 2, 30},
                                          (ew_vec3){pose.position.x, 2, 0}, 40, 16.0 / 9, 0.1, 1e4);
    const double start_ms = get_cpu_ms();
    check_world_result(ew_body_move(world, ship, time, &pose), world);
    check_world_result(test_host_advance(host, time), world);
    const double advance_ms = get_cpu_ms() - start_ms;
    WGPUCommandEncoder encoder = host_device_create_encoder(get_test_device());
    test_host_clear_view(encoder, &host->view, 1);
    check_world_result(ew_world_publish(world, &frame), world);
    check_world_result(ew_frame_draw(world, frame, encoder, &host->view), world);
    submit_and_wait(encoder);
    check_world_result(ew_frame_release(world, frame), world);
    return (frame_cost){get_cpu_ms() - start_ms, advance_ms};
}

int main(int argc, char **argv) {
    const long frame_count = argc > 2 ? strtol(argv[2], nullptr, 10) : 5000;
    if (argc < 2 || frame_count < 1) {
        fputs("usage: bench_warp PRESET [FRAMES] [collide]\n", stderr);
        return 2;
    }
    test_host host;
    test_host_open(&host);
    const ew_body ship = add_ship(host.world, argv[1], argc > 3);
    WGPUTexture color = test_host_create_texture(320, 180, WGPUTextureFormat_RGBA16Float, 1);
    WGPUTexture depth = test_host_create_texture(320, 180, WGPUTextureFormat_Depth32Float, 1);
    wgpuTextureRelease(host.view.color);
    wgpuTextureRelease(host.view.depth);
    host.view = ew_view_default(host.view.camera, color, depth);
    ew_ticks time = 20 * (ew_ticks)EW_TICKS_PER_SECOND;
    time_frame(&host, ship, time);
    const ew_ticks factors[] = {1, 10, 100, 1000, 100000};
    for (size_t i = 0; i < EW_COUNT(factors); i++) {
        frame_cost sum = {};
        for (long frame = 0; frame < frame_count; frame++) {
            time += factors[i] * (EW_TICKS_PER_SECOND / 60);
            const frame_cost cost = time_frame(&host, ship, time);
            sum = (frame_cost){sum.frame_ms + cost.frame_ms, sum.advance_ms + cost.advance_ms};
        }
        printf("%6ldx: frame %.2f ms, advance %.2f ms\n", (long)factors[i],
               sum.frame_ms / (double)frame_count, sum.advance_ms / (double)frame_count);
    }
    test_host_close(&host);
    return 0;
}
