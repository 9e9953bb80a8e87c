/* The re-entry row, whose baseline is displaced shells and wake tubes (shells.wgsl). With the
 * argument "hulls", this program times ew_hull_create instead. */
#include "ab_protocol.h"
#include "host/statistics.h"
#include "reentry_sources.h"
#include "support/image.h"
#include "world/world.h"

#include <string.h>

enum {
    ROUND_COUNT = 15,
    SHELL_COUNT = 5,
    TUBE_COUNT = 3,
    TUBE_RINGS = 16,
    TUBE_SIDES = 32,
    EVENT_BINDING = EW_FIRST_EFFECT_BINDING,
};

/* The radius in meters of the hull's bounding sphere, which covers half of the image height. */
static constexpr double RADIUS = 2.5;

#define EVENT(F, S)                             \
    F(S, vec4f, rotation)                       \
    F(S, vec3f, position) /* camera-relative */ \
    F(S, f32, radius)                           \
    F(S, vec3f, flow)                           \
    F(S, f32, time)                             \
    F(S, vec3f, unused)                         \
    F(S, f32, wake_length)
EW_SHARED_STRUCT(event, EVENT);

EW_SHADER_HEADER(ew_bench_shells_h, EW_WGSL_STRUCT(Event, EVENT),
                 EW_WGSL_U32_AS(TUBE_RINGS, TUBE_RINGS), EW_WGSL_U32_AS(TUBE_SIDES, TUBE_SIDES),
                 EW_WGSL_U32_AS(EVENT_BINDING, EVENT_BINDING));

static const char scene[] =
    "{emberwake: 1, air: {altitude: 62000},"
    " camera: {parent: ship, position: [-4.5, 0, 16], target: [-4.5, 0, 0], fov: 32},"
    " bodies: {ship: {velocity: [7400, 0, 0]}, hull: {parent: ship, sphere: 1, spin: [0.4, 0.9, "
    "1.3]}},"
    " effects: {plasma: {type: reentry, parent: hull}}}";

/* Returns a point on the surface of a ribbed, asymmetric capsule. */
static ew_vec3 get_capsule_point(double polar_angle, double azimuth) {
    const double rib = 1 + 0.07 * sin(polar_angle) * cos(5 * azimuth) + 0.08 * cos(3 * polar_angle);
    const double radius = 0.82 * RADIUS * rib * sin(polar_angle);
    return (ew_vec3){radius * sin(azimuth), -0.93 * RADIUS * rib * cos(polar_angle),
                     0.9 * radius * cos(azimuth)};
}

/* Tessellates the capsule into `grid_size` x `grid_size` quads. The vertices are welded, which
 * favors the baseline. */
static void build_capsule(host_geometry *geometry, uint32_t grid_size) {
    ew_error error;
    const uint32_t row_size = grid_size + 1;
    geometry->vertices.count = geometry->indices.count = 0;
    check_result(host_geometry_reserve(geometry, (size_t)row_size * row_size,
                                       (size_t)2 * grid_size * grid_size, &error),
                 &error);
    for (uint32_t y = 0; y < row_size; y++) {
        for (uint32_t x = 0; x < row_size; x++) {
            const double polar_angle = EW_PI * (y + 1e-3) / (grid_size + 2e-3);
            const double azimuth = 2 * EW_PI * x / grid_size;
            const ew_vec3 position = get_capsule_point(polar_angle, azimuth);
            const ew_vec3 normal =
                ew_cross(ew_vec3_sub(get_capsule_point(polar_angle, azimuth + 1e-6), position),
                         ew_vec3_sub(get_capsule_point(polar_angle + 1e-6, azimuth), position));
            const uint32_t i = y * row_size + x;
            const uint32_t quad[] = {i, i + 1, i + row_size, i + row_size, i + 1, i + row_size + 1};
            geometry->vertices.items[geometry->vertices.count++] = (host_vertex){
                ew_to_vec3f(position), ew_to_vec3f(ew_normalize(normal)), .tint = {255, 255, 255}};
            for (size_t j = 0; x < grid_size && y < grid_size && j < EW_COUNT(quad); j++) {
                geometry->indices.items[geometry->indices.count++] = quad[j];
            }
        }
    }
}

typedef struct benchmark {
    host_render_session session;
    WGPURenderPipeline shells, tubes;
    ew_view_buffers view_buffers;
    ew_buffer event;
} benchmark;

static void make_baseline(benchmark *self) {
    static const WGPUVertexAttribute attributes[] = {
        {.format = WGPUVertexFormat_Float32x3, offsetof(host_vertex, position), 0},
        {.format = WGPUVertexFormat_Float32x3, offsetof(host_vertex, normal), 1}};
    static const WGPUVertexBufferLayout vertices = {.arrayStride = sizeof(host_vertex),
                                                    .stepMode = WGPUVertexStepMode_Vertex,
                                                    .attributeCount = EW_COUNT(attributes),
                                                    .attributes = attributes};
    ew_pipeline_cache *pipelines = &self->session.world->pipelines;
    const ew_shader shader = {&ew_bench_shells_wgsl};
    ew_render_desc desc = {.vertex = "shell_vertex",
                           .fragment = "shade_shell",
                           .cull = WGPUCullMode_Back,
                           .vertices = &vertices,
                           .format = WGPUTextureFormat_RGBA16Float,
                           .blend = &ew_premultiplied_blend};
    ew_error error;
    check_result(ew_pipeline_cache_get_render(pipelines, &shader, &desc, &self->shells, &error),
                 &error);
    desc.vertex = "tube_vertex";
    desc.fragment = "shade_tube";
    desc.vertices = nullptr;
    desc.strip = true;
    check_result(ew_pipeline_cache_get_render(pipelines, &shader, &desc, &self->tubes, &error),
                 &error);
}

static void draw_baseline(benchmark *self, WGPUCommandEncoder commands) {
    host_render_session *session = &self->session;
    ew_world *world = session->world;
    const ew_pose *pose = ew_scene_at(session->scene->scene, session->record.time)->bodies[1].poses;
    const ew_quat q = pose->rotation;
    const event now = {.rotation = ew_to_vec4f((ew_vec3){q.x, q.y, q.z}, q.w),
                       .position =
                           ew_to_vec3f(ew_vec3_sub(pose->position, session->view.camera.position)),
                       .radius = (float)RADIUS,
                       .flow = {-1, 0, 0},
                       .time = (float)ew_ticks_to_seconds(session->record.time),
                       .wake_length = (float)(2 * RADIUS * ew_reentry_desc_default().wake_length)};
    const ew_view_request request = {&session->view, false, &world->pipelines};
    const ew_frame_constants frame = {.meters_per_unit = 1};
    const ew_render_plan plan = {};
    ew_view_context context;
    ew_error error;
    check_result(ew_renderer_init_context(world->renderer, &request, &frame, &context, &error),
                 &error);
    ew_pass_encoder encoder = {&context, &plan, commands, &self->view_buffers};
    ew_pass_encoder_begin(&encoder, &world->renderer->compositor.shading.tile_color);
    ew_buffer_upload(&world->gpu, &self->event, "baseline", WGPUBufferUsage_Uniform, &now,
                     sizeof now);
    const ew_bindings groups[] = {
        {{encoder.uniforms, encoder.depth, EW_BIND_BUFFER(EVENT_BINDING, self->event)}},
        ew_noise_get_bindings(&world->renderer->noise)};
    WGPURenderPassEncoder pass = ew_encoder_begin_render(&encoder, "baseline", session->view.color);
    ew_render_bind(&world->gpu, pass, self->shells, groups, 2);
    wgpuRenderPassEncoderSetVertexBuffer(pass, 0, session->opaque_renderer.bodies.vertices.handle,
                                         0, WGPU_WHOLE_SIZE);
    wgpuRenderPassEncoderSetIndexBuffer(pass, session->opaque_renderer.bodies.indices.handle,
                                        WGPUIndexFormat_Uint32, 0, WGPU_WHOLE_SIZE);
    wgpuRenderPassEncoderDrawIndexed(pass, (uint32_t)session->scene->geometry.indices.count,
                                     SHELL_COUNT, 0, 0, 0);
    ew_render_bind(&world->gpu, pass, self->tubes, groups, 2);
    wgpuRenderPassEncoderDraw(pass, 2 * (TUBE_SIDES + 1), TUBE_COUNT * TUBE_RINGS, 0, 0);
    ew_render_end(pass);
    ew_pass_encoder_end(&encoder);
}

/* Draws over the opaque scene and returns the time in ms until the GPU has finished. The library's
 * time includes advancing one frame. */
static double time_draw(benchmark *self, bool is_library) {
    host_render_session *session = &self->session;
    ew_error error;
    ew_frame frame = {};
    session->record.time += EW_TICKS_PER_SECOND / 60 * is_library;
    check_result(ew_scene_get_camera(ew_scene_at(session->scene->scene, session->record.time),
                                     16.0 / 9, &session->view.camera, &error),
                 &error);
    redraw_opaque(session);
    const double start_ms = host_get_time_ms();
    WGPUCommandEncoder encoder = host_device_create_encoder(session->device);
    if (is_library) {
        check_result(ew_player_play(session->player, encoder, session->record.time, &error),
                     &error);
        check_world_result(ew_world_publish(session->world, &frame), session->world);
        check_world_result(ew_frame_draw(session->world, frame, encoder, &session->view),
                           session->world);
    } else {
        draw_baseline(self, encoder);
    }
    check_result(host_device_submit_and_wait(session->device, encoder, &error), &error);
    if (is_library) {
        ew_frame_release(session->world, frame);
    }
    return host_get_time_ms() - start_ms;
}

/* The hull has a different attitude in each round. */
static json_t *run_benchmark(benchmark *self) {
    double times[2][ROUND_COUNT];
    ew_error error;
    for (int round = 0; round < ROUND_COUNT; round++) {
        check_result(
            host_session_draw(&self->session, ew_ticks_from_seconds(4 + 0.3 * round), &error),
            &error);
        times[0][round] = time_draw(self, true);
        times[1][round] = time_draw(self, false);
    }
    const double library_ms = host_compute_percentile(times[0], ROUND_COUNT, 50);
    const double baseline_ms = host_compute_percentile(times[1], ROUND_COUNT, 50);
    const image_metrics metrics = compare_to_reference(&self->session);
    return json_pack("{ss ss ss sf sf sf sf sf}", "row", "reentry", "adapter",
                     self->session.device->adapter, "peer", "baseline (five shells, three tubes)",
                     "ours_ms", library_ms, "peer_ms", baseline_ms, "ratio",
                     baseline_ms / library_ms, "psnr_db", metrics.psnr, "light_ratio",
                     metrics.radiance_ratio);
}

static void time_hulls(ew_world *world) {
    static const uint32_t grid_sizes[] = {8, 224, 708, 2237};
    host_geometry capsule = {};
    for (size_t i = 0; i < EW_COUNT(grid_sizes); i++) {
        ew_hull hull;
        build_capsule(&capsule, grid_sizes[i]);
        const ew_mesh_desc mesh = host_geometry_get_mesh(&capsule, 0, capsule.indices.count / 3);
        const double start_ms = host_get_time_ms();
        check_world_result(ew_hull_create(world, &mesh, &hull), world);
        printf("%zu triangles: %.0f ms\n", mesh.triangle_count, host_get_time_ms() - start_ms);
    }
    host_geometry_free(&capsule);
}

int main(int argc, char **argv) {
    const host_session_desc desc = {1920, 1080, EW_QUALITY_BALANCED, .without_antialiasing = true};
    ew_error error;
    host_device device;
    host_loaded_scene loaded_scene;
    benchmark state = {};
    check_result(host_device_open(&device, nullptr, &error), &error);
    check_result(host_scene_parse(&loaded_scene,
                                  &(ew_scene_source){"reentry", scene, sizeof scene - 1}, &error),
                 &error);
    build_capsule(&loaded_scene.geometry, 224);
    const uint32_t index_count = (uint32_t)loaded_scene.geometry.indices.count;
    loaded_scene.geometry.meshes.items[1] = (host_body_mesh){{{0, index_count / 3}}, 1, RADIUS};
    check_result(host_session_open(&state.session, &device, &loaded_scene, &desc, &error), &error);
    if (argc > 1 && strcmp(argv[1], "hulls") == 0) {
        time_hulls(state.session.world);
    } else {
        make_baseline(&state);
        print_json_line(run_benchmark(&state));
    }
    ew_view_buffers_free(&state.view_buffers);
    ew_buffer_free(&state.event);
    host_session_close(&state.session);
    host_scene_free(&loaded_scene);
    host_device_close(&device);
    return 0;
}
