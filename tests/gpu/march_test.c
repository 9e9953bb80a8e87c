/* Tests of the library's ray march and density field, compiled together with test shaders. */
#include "effects/plume/layout.h"
#include "library_sources.h"
#include "support/check.h"
#include "support/random_input.h"
#include "support/render_fixture.h"
#include "test_sources.h"
#include "world/world.h"

enum {
    SHAPE_COUNT = 600,
    POINTS_PER_SHAPE = 512
};

typedef struct probe_counts {
    double violation_count, outside_cone_count, empty_count, inside_count;
} probe_counts;

static void upload_random_shapes(const ew_gpu *gpu, ew_buffer *buffer) {
    static ew_plume_shape shapes[SHAPE_COUNT];
    for (uint32_t i = 0; i < SHAPE_COUNT; i++) {
        rng random = {i};
        const ew_plume_desc desc =
            i % 3 ? sample_plume_desc(&random)
                  : get_plume_preset(ew_plume_preset_names()[i / 3 % count_plume_presets()]);
        const ew_plume_conditions conditions = sample_plume_conditions(&random);
        shapes[i] = compute_shape(&desc, &conditions);
    }
    ew_buffer_upload(gpu, buffer, "shapes", WGPUBufferUsage_Storage, shapes, sizeof shapes);
}

static probe_counts probe_bound(double bound_scale) {
    ew_gpu gpu;
    ew_buffer shapes = {};
    ew_buffer view = {};
    assert_ok(ew_gpu_open(&gpu, get_test_device()->handle, (ew_allocator){}, nullptr));
    upload_random_shapes(&gpu, &shapes);
    ew_buffer_reserve(&gpu, &view, "view", WGPUBufferUsage_Uniform, 4096);
    const ew_texture_desc desc = {.label = "probe results",
                                  .width = POINTS_PER_SHAPE,
                                  .height = SHAPE_COUNT,
                                  .format = WGPUTextureFormat_RGBA16Float,
                                  .usage =
                                      WGPUTextureUsage_StorageBinding | WGPUTextureUsage_CopySrc};
    ew_texture target = ew_texture_create(&gpu, &desc);
    ew_pipeline_cache pipelines = {&gpu};
    WGPUComputePipeline pipeline = nullptr;
    ew_error error;
    check_result(
        ew_pipeline_cache_get_compute(
            &pipelines, &(ew_shader){&ew_tests_gpu_bound_probe_wgsl, EW_SHADER_EXACT_NOISE},
            "probe_bound", &(ew_constants){{{"BOUND_SCALE", bound_scale}}}, &pipeline, &error),
        &error);
    const ew_bindings groups[] = {{{EW_BIND_BUFFER(EW_VIEW_BINDING, view),
                                    EW_BIND_VIEW(EW_TILE_COLOR_OUT_BINDING, target.view)}},
                                  {{EW_BIND_BUFFER(EW_PLUME_SHAPES_BINDING, shapes)}}};

    WGPUCommandEncoder encoder = host_device_create_encoder(get_test_device());
    WGPUComputePassEncoder pass = ew_compute_begin(&gpu, encoder, "probe");
    ew_compute_bind(&gpu, pass, pipeline, groups, 2);
    wgpuComputePassEncoderDispatchWorkgroups(pass, POINTS_PER_SHAPE / 64, SHAPE_COUNT, 1);
    ew_compute_end(pass);
    submit_and_wait(encoder);

    test_image image = image_read(get_test_device(), target.handle);
    const probe_counts counts = {image_sum_channel(&image, 0), image_sum_channel(&image, 1),
                                 image_sum_channel(&image, 2), image_sum_channel(&image, 3)};
    image_free(&image);
    ew_pipeline_cache_free(&pipelines);
    ew_texture_free(&target);
    ew_buffer_free(&shapes);
    ew_buffer_free(&view);
    ew_gpu_close(&gpu);
    return counts;
}

TEST(field_bound_and_cones_random_shapes_contain_all_gas) {
    const probe_counts counts = probe_bound(1);
    assert_le(counts.violation_count, 0);
    assert_le(counts.outside_cone_count, 0);
    assert_ge(counts.empty_count, 0.3 * SHAPE_COUNT * POINTS_PER_SHAPE);
    assert_ge(counts.inside_count, 0.1 * SHAPE_COUNT * POINTS_PER_SHAPE);
}

TEST(bound_probe_overestimated_bound_reports_violations) {
    assert_ge(probe_bound(2.5).violation_count, 1000);
}

/* Draws the scene normally, and then draws its plumes again without empty-space skipping. */
static void draw_with_and_without_skipping(const char *scene, ew_quality quality,
                                           ew_debug_view debug, test_image *with_skipping,
                                           test_image *without_skipping) {
    render_fixture fixture;
    render_fixture_open(&fixture, scene,
                        OVERRIDES("background=[0, 0, 0]", "bodies={ship: {}, rocket: {}}",
                                  "camera={position: [14, 5, 20], target: [3, -2, 0]}"),
                        (host_session_desc){192, 128, quality, debug, .without_post = true});
    *with_skipping = render_fixture_draw(&fixture, 2);
    /* The renderer keeps its volume shader while the same effect types are visible. */
    fixture.session.world->renderer->volume_dispatch.shader.constant =
        (ew_constant){"SKIP_EMPTY_SPACE", false};
    *without_skipping = render_fixture_draw(&fixture, 2);
    render_fixture_close(&fixture);
}

static const char *const marched_scenes[] = {"afterburner", "kerolox", "vacuum"};

TEST(raymarch_with_skipping_matches_image_without_skipping) {
    for (size_t i = 0; i < 2 * EW_COUNT(marched_scenes); i++) {
        test_image with_skipping;
        test_image without_skipping;
        draw_with_and_without_skipping(marched_scenes[i / 2],
                                       i % 2 ? EW_QUALITY_REFERENCE : EW_QUALITY_BALANCED,
                                       EW_DEBUG_NONE, &with_skipping, &without_skipping);
        assert_ge(image_sum_rgb(&without_skipping), 10);
        assert_le(image_get_max_difference(&with_skipping, &without_skipping), 0);
        image_free(&with_skipping);
        image_free(&without_skipping);
    }
}

TEST(raymarch_with_skipping_takes_no_extra_iterations) {
    for (size_t i = 0; i < EW_COUNT(marched_scenes); i++) {
        test_image with_skipping;
        test_image without_skipping;
        draw_with_and_without_skipping(marched_scenes[i], EW_QUALITY_REFERENCE, EW_DEBUG_ITERATIONS,
                                       &with_skipping, &without_skipping);
        for (size_t pixel = 0; pixel < (size_t)without_skipping.width * without_skipping.height;
             pixel++) {
            const float *iterations = &with_skipping.pixels[4 * pixel];
            assert_le(iterations[0] + iterations[1], 1.002 * without_skipping.pixels[4 * pixel]);
        }
        assert_le(image_sum_channel(&without_skipping, 1), 0);
        assert_ge(image_sum_channel(&with_skipping, 1), 10);
        image_free(&with_skipping);
        image_free(&without_skipping);
    }
}

static ew_result cull_cube(void *state, const void *gas, const ew_view_context *,
                           ew_visible_set *visible, ew_error *error) {
    const ew_volume cube = {{0, 0, 9}, {0, 0, 1}, 2, 1.5, 1.5, .min_feature_size = 0.5};
    *(ew_vec4f *)state = *(const ew_vec4f *)gas;
    return ew_volume_bins_add(visible->volumes, &cube, error);
}

static ew_bindings upload_gas(void *gas, ew_effect_encoder target) {
    ew_encoder_upload(target.encoder, target.buffers, "gas", (ew_bytes){gas, sizeof(ew_vec4f)});
    return (ew_bindings){{EW_BIND_BUFFER(0, *target.buffers)}};
}

/* Draws the cube of uniform_volume.wgsl over `view`, with a renderer that has no other type. */
static void draw_cube(const ew_view *view, ew_vec4f gas) {
    static const ew_effect_renderer cube = {sizeof gas,
                                            {"cube", &ew_tests_gpu_uniform_volume_wgsl, 1},
                                            .cull = cull_cube,
                                            .record_prepass = upload_gas};
    ew_published_frame frame = {.constants.meters_per_unit = 1, .snapshots = {&gas}};
    const ew_renderer_desc desc = {get_test_device()->handle, get_test_device()->software};
    ew_renderer *renderer = nullptr;
    ew_error error;
    check_result(ew_renderer_open(&desc, &(const ew_effect_renderer *){&cube}, 1, nullptr,
                                  &renderer, &error),
                 &error);
    WGPUCommandEncoder encoder = host_device_create_encoder(get_test_device());
    check_result(ew_renderer_draw(renderer, &frame,
                                  &(ew_view_request){view, false, &renderer->pipelines}, encoder,
                                  &error),
                 &error);
    submit_and_wait(encoder);
    ew_view_buffers_free(frame.views);
    ew_renderer_destroy(renderer);
}

/* Returns the red channel of the center pixel, which sees the gas cube and a black wall. `wall` and
 * `background` are scene overrides. */
static double render_cube_center(const char *wall, const char *background, ew_vec4f gas,
                                 bool multisampled) {
    const char *scene = "{emberwake: 1, ambient: [0, 0, 0], sun: {brightness: 0},"
                        " camera: {position: [0, 0, 0], target: [0, 0, -1], fov: 20},"
                        " bodies: {wall: {box: [9, 9, 0.0001], color: [0, 0, 0]}}}";
    render_fixture fixture;
    render_fixture_open(&fixture, scene, OVERRIDES(wall, background),
                        (host_session_desc){65, 65, EW_QUALITY_BALANCED, .without_post = true,
                                            .without_antialiasing = !multisampled});
    test_image image = render_fixture_draw(&fixture, 0);
    image_free(&image);
    draw_cube(&fixture.session.view, gas);
    image = image_read(get_test_device(), fixture.session.view.color);
    const double red = image_get_pixel(&image, 32, 32)[0];
    image_free(&image);
    render_fixture_close(&fixture);
    return red;
}

TEST(volume_in_front_of_wall_obeys_beer_lambert) {
    const char *black = "background=[0, 0, 0]";
    const ew_vec4f emissive = {0.5F, 0.5F, 0.5F, 0.5F};
    for (int multisampled = 0; multisampled < 2; multisampled++) {
        assert_near(render_cube_center("bodies.wall.visible=false", black, emissive, multisampled),
                    0.632, 0.002);
        assert_near(
            render_cube_center("bodies.wall.position=[0, 0, -10]", black, emissive, multisampled),
            0.393, 0.002);
        assert_near(
            render_cube_center("bodies.wall.position=[0, 0, -9.7]", black, emissive, multisampled),
            1 - exp(-0.35), 0.002);
        assert_near(
            render_cube_center("bodies.wall.position=[0, 0, -8.9]", black, emissive, multisampled),
            0, 0);
    }
}

TEST(volume_absorption_only_or_emission_only_matches_closed_form) {
    const char *no_wall = "bodies.wall.visible=false";
    const char *white = "background=[1, 1, 1]";
    assert_near(render_cube_center(no_wall, white, (ew_vec4f){0, 0, 0, 0.5F}, false), exp(-1),
                0.002);
    assert_near(render_cube_center(no_wall, white, (ew_vec4f){0.5F, 0, 0, 0}, false), 2, 0.004);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(field_bound_and_cones_random_shapes_contain_all_gas),
        cmocka_unit_test(bound_probe_overestimated_bound_reports_violations),
        cmocka_unit_test(raymarch_with_skipping_matches_image_without_skipping),
        cmocka_unit_test(raymarch_with_skipping_takes_no_extra_iterations),
        cmocka_unit_test(volume_in_front_of_wall_obeys_beer_lambert),
        cmocka_unit_test(volume_absorption_only_or_emission_only_matches_closed_form),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
