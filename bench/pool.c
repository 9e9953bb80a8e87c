/* The pool rows: one step of 1,048,576 recurrent particles, after 10 s of spawning and expiry.
 *
 *     bench_pool pool                       every lifetime is 1 s
 *     bench_pool pool/varied                lifetimes are from 0.5 to 1.5 s
 *     bench_pool pool SPREAD stable|dense   lifetimes span SPREAD seconds around 1 s, with the
 *                                           given compaction */
#include "ab_protocol.h"
#include "host/statistics.h"
#include "pool_sources.h"
#include "support/image.h"
#include "world/world.h"

#include <stdlib.h>
#include <string.h>

enum {
    LIVE_COUNT = 1 << 20,
    CAPACITY = LIVE_COUNT + LIVE_COUNT / 8,
    SPAWNS_PER_STEP = LIVE_COUNT / 120,
    WARMUP_STEP_COUNT = 1200,
    ROUND_COUNT = 7,
    STEPS_PER_ROUND = 16 /* each round includes one compaction */
};

typedef struct free_list {
    const ew_gpu *gpu;
    WGPUComputePipeline emit, begin_update, update;
    ew_buffer buffers[6]; /* indexed by binding */
} free_list;

static free_list open_free_list(const ew_gpu *gpu, double life_spread) {
    free_list peer = {gpu};
    const ew_constants constants = {
        {{"SPAWNS_PER_STEP", SPAWNS_PER_STEP}, {"LIFE_SPREAD", life_spread}}};
    WGPUShaderModule module = nullptr;
    ew_error error;
    check_result(ew_shader_create(gpu, &ew_bench_free_list_wgsl, &module, &error), &error);
    peer.emit = ew_compute_pipeline_create(gpu, module, "emit", &constants);
    peer.begin_update = ew_compute_pipeline_create(gpu, module, "begin_update", &constants);
    peer.update = ew_compute_pipeline_create(gpu, module, "update", &constants);
    wgpuShaderModuleRelease(module);
    for (size_t i = 0; i < EW_COUNT(peer.buffers); i++) {
        const size_t size = i == 1 || i == 5 ? 32 : (size_t)CAPACITY * (i == 0 ? 32 : 4);
        ew_buffer_reserve(
            gpu, &peer.buffers[i], "free list",
            WGPUBufferUsage_Storage | WGPUBufferUsage_Indirect | WGPUBufferUsage_CopySrc, size);
    }
    return peer;
}

static void close_free_list(free_list *peer) {
    EW_RELEASE(ComputePipeline, peer->emit);
    EW_RELEASE(ComputePipeline, peer->begin_update);
    EW_RELEASE(ComputePipeline, peer->update);
    for (size_t i = 0; i < EW_COUNT(peer->buffers); i++) {
        ew_buffer_free(&peer->buffers[i]);
    }
}

static double step_free_list(free_list *peer, host_device *device) {
    WGPUBindGroupEntry at[EW_COUNT(peer->buffers)];
    for (uint32_t i = 0; i < EW_COUNT(at); i++) {
        at[i] = (WGPUBindGroupEntry)EW_BIND_BUFFER(i, peer->buffers[i]);
    }
    ew_error error;
    const double start_ms = host_get_time_ms();
    WGPUCommandEncoder encoder = host_device_create_encoder(device);
    WGPUComputePassEncoder pass = ew_compute_begin(peer->gpu, encoder, "free list");
    ew_compute_bind(peer->gpu, pass, peer->emit, &(ew_bindings){{at[0], at[1], at[2], at[4]}}, 1);
    ew_compute_dispatch(pass, (SPAWNS_PER_STEP + 63) / 64);
    ew_compute_bind(peer->gpu, pass, peer->begin_update, &(ew_bindings){{at[1], at[5]}}, 1);
    ew_compute_dispatch(pass, 1);
    ew_compute_bind(peer->gpu, pass, peer->update,
                    &(ew_bindings){{at[0], at[1], at[2], at[3], at[4]}}, 1);
    wgpuComputePassEncoderDispatchWorkgroupsIndirect(pass, peer->buffers[5].handle, 0);
    ew_compute_end(pass);
    check_result(host_device_submit_and_wait(device, encoder, &error), &error);
    const ew_buffer survivors = peer->buffers[3];
    peer->buffers[3] = peer->buffers[2];
    peer->buffers[2] = survivors;
    return host_get_time_ms() - start_ms;
}

static double step_world(ew_world *world, host_device *device, int step_count) {
    ew_frame frame;
    ew_error error;
    const double start_ms = host_get_time_ms();
    WGPUCommandEncoder encoder = host_device_create_encoder(device);
    check_world_result(
        ew_world_advance(world, encoder,
                         ew_world_clock(world).time + step_count * ew_world_clock(world).step),
        world);
    check_result(host_device_submit_and_wait(device, encoder, &error), &error);
    const double elapsed = host_get_time_ms() - start_ms;
    check_world_result(ew_world_publish(world, &frame), world);
    ew_frame_release(world, frame);
    return elapsed;
}

int main(int argc, char **argv) {
    const char *row = argc > 1 ? argv[1] : "pool";
    const double default_spread = strcmp(row, "pool") == 0 ? 0 : 1;
    const double spread = argc > 3 ? strtod(argv[2], nullptr) : default_spread;
    ew_error error;
    host_device device;
    ew_world *world = nullptr;
    check_result(host_device_open(&device, nullptr, &error), &error);
    const ew_world_desc world_desc = ew_world_desc_default(device.handle);
    check_result(ew_world_create(&world_desc, &world, &error), &error);
    ew_emitter_desc desc = ew_emitter_desc_default();
    ew_layer_desc *layer = desc.layers;
    layer->rate = LIVE_COUNT;
    layer->life = (ew_range){1 - spread / 2, 1 + spread / 2};
    layer->speed = (ew_range){4, 4};
    layer->spread = 180;
    layer->drag = (ew_range){1, 1};
    layer->simulation = EW_SIMULATION_RECURRENT;
    if (argc > 3) {
        layer->compaction =
            strcmp(argv[3], "dense") == 0 ? EW_COMPACTION_DENSE : EW_COMPACTION_STABLE;
    }
    check_world_result(ew_emitter_create(world, &desc, &(ew_emitter){}), world);

    free_list baseline = open_free_list(&world->gpu, spread);
    for (int step = 0; step < WARMUP_STEP_COUNT; step++) {
        step_free_list(&baseline, &device);
        step_world(world, &device, step % 20 == 0 ? 20 : 0);
    }
    double times[2][ROUND_COUNT] = {};
    for (int step = 0; step < ROUND_COUNT * STEPS_PER_ROUND; step++) {
        times[0][step / STEPS_PER_ROUND] += step_world(world, &device, 1) / STEPS_PER_ROUND;
        times[1][step / STEPS_PER_ROUND] += step_free_list(&baseline, &device) / STEPS_PER_ROUND;
    }
    uint32_t baseline_live_count = 0;
    check_result(host_device_read_buffer(&device, baseline.buffers[1].handle,
                                         sizeof baseline_live_count, &baseline_live_count, &error),
                 &error);
    const double library_ms = host_compute_percentile(times[0], ROUND_COUNT, 50);
    const double baseline_ms = host_compute_percentile(times[1], ROUND_COUNT, 50);
    print_json_line(json_pack("{ss ss ss sf sf sf sn si}", "row", row, "adapter", device.adapter,
                              "peer", "baseline free list", "ours_ms", library_ms, "peer_ms",
                              baseline_ms, "ratio", baseline_ms / library_ms, "psnr_db",
                              "peer_live", (int)baseline_live_count));
    close_free_list(&baseline);
    ew_world_destroy(world);
    host_device_close(&device);
    return 0;
}
