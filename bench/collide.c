/* The collision and neighbor rows: bench_collide ROW. Each row is interleaved with a simpler scene
 * in the same library, which serves as its baseline. */
#include "ab_protocol.h"
#include "core/math.h"
#include "host/statistics.h"
#include "support/collision_fixture.h"
#include "support/random_input.h"

#include <stdlib.h>
#include <string.h>

enum {
    PARTICLE_COUNT = 262144,
    SAMPLE_COUNT = 21,
    WIDTH = 1920,
    HEIGHT = 1080,
};

typedef struct variant {
    ew_world *world;
    ew_ticks time;
} variant;

/* Adds particles that fall from 4 to 6 m over the whole floor. They land after a third of their
 * lifetime, and then bounce, slide and come to rest. */
static void add_falling_particles(const variant *self) {
    ew_emitter_desc desc = ew_emitter_desc_default();
    ew_layer_desc *layer = desc.layers;
    desc.position.y = 5;
    desc.direction.y = -1;
    layer->rate = PARTICLE_COUNT / 2.0;
    layer->life = (ew_range){2, 2};
    layer->shape = EW_SHAPE_BOX;
    layer->shape_size = (ew_vec3){36, 2, 22};
    layer->speed = (ew_range){2, 5};
    layer->spread = 30;
    layer->size = (ew_range){0.03, 0.03};
    layer->collide = true;
    check_world_result(ew_emitter_create(self->world, &desc, &(ew_emitter){}), self->world);
}

static void add_floor(const variant *self) {
    ew_collider_desc desc = ew_collider_desc_default(EW_COLLIDER_BOX);
    desc.size = (ew_vec3){48, 1, 36};
    desc.position.y = -0.5;
    check_world_result(ew_collider_create(self->world, &desc, &(ew_collider){}), self->world);
}

/* Adds the floor, and 999 tilted spheres, capsules and boxes that cover about a quarter of it. */
static void add_primitive_colliders(const variant *self, bool is_moving) {
    rng random = {1};
    add_floor(self);
    for (uint32_t i = 1; i < 1000; i++) {
        const uint32_t row = i / 40;
        ew_collider_desc desc = ew_collider_desc_default(EW_COLLIDER_SPHERE + i % 3);
        ew_pose pose = {.position = {i % 40 - 20.0 + sample_uniform(&random, 0, 1),
                                     sample_uniform(&random, 0.1, 0.6),
                                     row - 12.5 + sample_uniform(&random, 0, 1)},
                        .rotation = ew_quat_from_rotation_vector((ew_vec3){
                            sample_uniform(&random, -1, 1), sample_uniform(&random, -3, 3),
                            sample_uniform(&random, -1, 1)})};
        desc.size = ew_vec3_scale(
            (ew_vec3){sample_uniform(&random, 0.15, 0.3), sample_uniform(&random, 0.2, 0.4), 0.25},
            desc.shape == EW_COLLIDER_BOX ? 2 : 1);
        if (is_moving) {
            pose.velocity = (ew_vec3){sample_uniform(&random, -0.5, 0.5), 0,
                                      sample_uniform(&random, -0.5, 0.5)};
            pose.spin.y = sample_uniform(&random, -2, 2);
        }
        check_world_result(ew_body_create(self->world, &pose, &desc.parent), self->world);
        check_world_result(ew_collider_create(self->world, &desc, &(ew_collider){}), self->world);
    }
}

/* Adds an undulating terrain mesh of the floor's size, with 100,352 triangles. */
static void add_mesh(const variant *self) {
    enum {
        GRID_SIZE = 225,
        CELL_COUNT = (GRID_SIZE - 1) * (GRID_SIZE - 1)
    };
    static ew_vec3f positions[GRID_SIZE * GRID_SIZE];
    static uint32_t quads[CELL_COUNT][6];
    for (uint32_t i = 0; i < EW_COUNT(positions); i++) {
        const uint32_t row = i / GRID_SIZE;
        const double x = 48.0 * (i % GRID_SIZE) / (GRID_SIZE - 1) - 24;
        const double z = 36.0 * row / (GRID_SIZE - 1) - 18;
        const uint32_t quad[] = {i, i + GRID_SIZE, i + 1, i + 1, i + GRID_SIZE, i + GRID_SIZE + 1};
        positions[i] = ew_to_vec3f(
            (ew_vec3){x, 0.3 * sin(0.9 * x) * cos(0.7 * z) + 0.05 * sin(3 * x + 2 * z), z});
        if (i % GRID_SIZE < GRID_SIZE - 1 && row < GRID_SIZE - 1) {
            memcpy(quads[i - row], quad, sizeof quad);
        }
    }
    ew_collider_desc desc = ew_collider_desc_default(EW_COLLIDER_SURFACE);
    const ew_surface_desc surface = {
        {&positions[0].x, EW_COUNT(positions), 0, quads[0], 2 * (size_t)CELL_COUNT}};
    check_world_result(ew_surface_create(self->world, &surface, &desc.surface), self->world);
    check_world_result(ew_collider_create(self->world, &desc, &(ew_collider){}), self->world);
}

/* Adds `count` particles in zero gravity, with about six neighbors within each one's radius. */
static void add_spray(const variant *self, uint32_t count) {
    ew_emitter_desc desc = make_test_emitter(count, (ew_vec3){}, (ew_vec3){0, 0.1, 0});
    ew_layer_desc *layer = desc.layers;
    layer->collide = false;
    layer->spread = 180;
    layer->size = (ew_range){0.04, 0.04};
    layer->separation = 1;
    layer->cohesion = 0.1;
    layer->shape = EW_SHAPE_BOX;
    layer->shape_size = ew_vec3_splat(cbrt(count / 1430.0));
    check_world_result(ew_world_set_gravity(self->world, &(ew_gravity){}), self->world);
    check_world_result(ew_emitter_create(self->world, &desc, &(ew_emitter){}), self->world);
}

/* Runs one 60 Hz frame, which is two steps, and returns its duration in ms. It draws only if `view`
 * is not nullptr. */
static double time_frame(variant *self, host_device *device, const ew_view *view) {
    ew_error error;
    ew_frame frame;
    const double start_ms = host_get_time_ms();
    WGPUCommandEncoder encoder = host_device_create_encoder(device);
    self->time += 2 * STEP;
    check_world_result(ew_world_advance(self->world, encoder, self->time), self->world);
    check_world_result(ew_world_publish(self->world, &frame), self->world);
    if (view) {
        test_host_clear_view(encoder, view, 1);
        check_world_result(ew_frame_draw(self->world, frame, encoder, view), self->world);
    }
    check_result(host_device_submit_and_wait(device, encoder, &error), &error);
    check_world_result(ew_frame_release(self->world, frame), self->world);
    return host_get_time_ms() - start_ms;
}

static WGPUTexture make_target(const host_device *device, WGPUTextureFormat format) {
    const WGPUTextureDescriptor desc = {.usage = WGPUTextureUsage_RenderAttachment |
                                                 WGPUTextureUsage_TextureBinding,
                                        .dimension = WGPUTextureDimension_2D,
                                        .size = {WIDTH, HEIGHT, 1},
                                        .format = format,
                                        .mipLevelCount = 1,
                                        .sampleCount = 1};
    return wgpuDeviceCreateTexture(device->handle, &desc);
}

/* Builds the scenes of `row` and returns the name of its baseline. */
static const char *populate_variants(const variant *variants, const char *row) {
    if (strcmp(row, "neighbours") == 0) {
        add_spray(&variants[0], 1000000);
        add_spray(&variants[1], 100000);
        return "ourselves, ten times the time of 100,000";
    }
    if (strstr(row, "mesh")) {
        add_mesh(&variants[0]);
    } else {
        add_primitive_colliders(&variants[0], strstr(row, "moving"));
    }
    add_floor(&variants[1]);
    add_falling_particles(&variants[0]);
    add_falling_particles(&variants[1]);
    return "ourselves with one box";
}

int main(int argc, char **argv) {
    if (argc != 2) {
        fputs("usage: bench_collide ROW\n", stderr);
        return 2;
    }
    const bool is_neighbor_row = strcmp(argv[1], "neighbours") == 0;
    ew_error error;
    host_device device;
    variant variants[2] = {};
    check_result(host_device_open(&device, nullptr, &error), &error);
    for (int i = 0; i < 2; i++) {
        ew_world_desc desc = ew_world_desc_default(device.handle);
        desc.software = device.software;
        check_result(ew_world_create(&desc, &variants[i].world, &error), &error);
    }
    const char *baseline_name = populate_variants(variants, argv[1]);
    const ew_view view = ew_view_default(ew_camera_look_at((ew_vec3){0, 16, 34}, (ew_vec3){0, 1, 0},
                                                           40, (double)WIDTH / HEIGHT, 0.1, 1000),
                                         make_target(&device, WGPUTextureFormat_RGBA16Float),
                                         make_target(&device, WGPUTextureFormat_Depth32Float));
    const bool draws = !is_neighbor_row && !strstr(argv[1], "steps");
    double times[2][SAMPLE_COUNT];
    for (int sample = is_neighbor_row ? -2 : -125; sample < SAMPLE_COUNT; sample++) {
        for (int i = 0; i < 2; i++) {
            times[i][sample < 0 ? 0 : sample] =
                time_frame(&variants[i], &device, draws && sample > -3 ? &view : nullptr);
        }
    }
    const double library_ms = host_compute_percentile(times[0], SAMPLE_COUNT, 50);
    const double baseline_ms =
        host_compute_percentile(times[1], SAMPLE_COUNT, 50) * (is_neighbor_row ? 10 : 1);
    print_json_line(json_pack("{ss ss ss sf sf sf sn}", "row", argv[1], "adapter", device.adapter,
                              "peer", baseline_name, "ours_ms", library_ms, "peer_ms", baseline_ms,
                              "ratio", baseline_ms / library_ms, "psnr_db"));
    ew_world_destroy(variants[0].world);
    ew_world_destroy(variants[1].world);
    wgpuTextureRelease(view.color);
    wgpuTextureRelease(view.depth);
    host_device_close(&device);
    return 0;
}
