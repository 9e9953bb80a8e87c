/* Tests that measure rendered images of particles. */
#include "support/check.h"
#include "support/particle_list.h"
#include "support/random_input.h"
#include "world/world.h"

#include <stdio.h>

/* The image is 65 pixels wide, and one pixel covers 0.1 m at a depth of 10 m. */
static const char base_scene[] = "emberwake: 1\n"
                                 "gravity: [0, 0, 0]\n"
                                 "ambient: [0, 0, 0]\n"
                                 "sun: {brightness: 0}\n"
                                 "camera: {position: [0, 0, 10], fov: 36.00832}\n"
                                 "effects: {dots: {type: particles, burst: 1, life: 10}}\n";

enum {
    SIZE = 65,
    CENTER = SIZE / 2
};

static test_image render_at_quality(ew_quality quality, const char *const *overrides) {
    return render_scene(base_scene, overrides, (host_session_desc){SIZE, SIZE, quality});
}

static double sum_red(test_image image) {
    const double red = image_sum_channel(&image, 0);
    image_free(&image);
    return red;
}

static ew_vec3 get_center_color(test_image image) {
    const float *pixel = image_get_pixel(&image, image.width / 2, image.height / 2);
    const ew_vec3 color = {pixel[0], pixel[1], pixel[2]};
    image_free(&image);
    return color;
}

#define RENDER(...) render_at_quality(EW_QUALITY_BALANCED, OVERRIDES(__VA_ARGS__))

/* The cases cover splats and quads, round and streaked, with diameters from 0.02 to 30 pixels. */
TEST(sprite_radiance_any_size_is_proportional_to_area) {
    const char *kinds[] = {"sprite: soft", "sprite: disc", "sprite: soft, streak: 0.4"};
    render_fixture fixture;
    for (size_t i = 0; i < 2 * EW_COUNT(kinds); i++) {
        char effect[320];
        snprintf(effect, sizeof effect,
                 "effects.dots={type: particles, rate: 1, life: 0.9, color: [100, 0, 0], speed: 1, "
                 "direction: [1, 0.6, 0],"
                 " shape: {box: [0.5, 0, 0]}, size: {keys: [[0, 0.002], [1, 0.002], [1, 0.05], "
                 "[61, 3.05]]}, %s}",
                 kinds[i / 2]);
        render_fixture_open(&fixture, base_scene, OVERRIDES(effect),
                            (host_session_desc){SIZE, SIZE,
                                                i % 2 ? EW_QUALITY_REFERENCE : EW_QUALITY_BALANCED,
                                                .without_post = true});
        for (int spawn_index = 0; spawn_index <= 60; spawn_index += spawn_index < 16 ? 1 : 11) {
            const double radius = 5 * (spawn_index == 0 ? 0.002 : 0.05 * (spawn_index + 1.0 / 240));
            assert_relative(sum_red(render_fixture_draw(&fixture, spawn_index + 0.5)),
                            100 * EW_PI * radius * radius / (i / 2 == 1 ? 1 : 3), 0.06);
        }
        render_fixture_close(&fixture);
    }
}

TEST(faint_sprites_in_large_numbers_preserve_radiance) {
    const double radiance_per_sprite = 0.001 * EW_PI * 0.05 * 0.05 / 3;
    assert_relative(sum_red(RENDER("effects.dots={type: particles, burst: 400000, size: 0.01, "
                                   "opacity: 0.001, shape: {box: [3, 3, 0]}}")),
                    400000 * radiance_per_sprite, 0.03);
}

TEST(stacked_sprites_saturate_without_overflow) {
    const char *brightness_overrides[] = {"effects.dots.brightness=1", "effects.dots.brightness=30",
                                          "effects.dots.brightness=1e6"};
    const double expected[] = {10000 * EW_PI / 12, 60000, 60000};
    for (size_t i = 0; i < EW_COUNT(brightness_overrides); i++) {
        assert_relative(
            get_center_color(RENDER("effects.dots.burst=10000", brightness_overrides[i])).x,
            expected[i], 0.01);
        assert_between(get_center_color(RENDER("effects.dots.burst=10000", "effects.dots.size=2",
                                               brightness_overrides[i]))
                           .x,
                       2000, 65504);
    }
}

TEST(sprites_near_surface_are_occluded_or_soft_faded) {
    const char *wall = "bodies.wall={box: [9, 9, 0.0001], color: [0, 0, 0]}";
    const char *sizes[] = {"effects.dots.size=0.05", "effects.dots.size=0.5",
                           "effects.dots.size=3"};
    for (size_t i = 0; i < EW_COUNT(sizes); i++) {
        const double unoccluded = sum_red(RENDER(sizes[i]));
        assert_le(sum_red(RENDER(sizes[i], wall, "bodies.wall.position=[0, 0, 0.01]")), 0);
        assert_relative(sum_red(RENDER(sizes[i], wall, "bodies.wall.position=[0, 0, -0.01]")),
                        unoccluded, 0.01);
        assert_relative(sum_red(RENDER(sizes[i], wall, "bodies.wall.position=[0, 0, -0.5]",
                                       "effects.dots.softness=1")),
                        unoccluded / 2, 0.02);
    }
}

TEST(alpha_sprites_either_creation_order_blend_by_depth) {
    const char *red = "effects.red={type: particles, burst: 1, sprite: disc, blend: alpha, size: "
                      "2, opacity: 0.5, color: [1, 0, 0], position: [0, 0, 1]}";
    const char *blue = "effects.blue={type: particles, burst: 1, sprite: disc, blend: alpha, size: "
                       "2, opacity: 0.5, color: [0, 0, 1]}";
    for (int swapped = 0; swapped < 2; swapped++) {
        const ew_vec3 color = get_center_color(
            RENDER("effects.dots.burst=0", swapped ? red : blue, swapped ? blue : red));
        assert_near(color.x, 0.5, 0.002);
        assert_near(color.z, 0.25, 0.002);
    }
}

/* The newest of 5,000 sprites is the nearest and the only white one. */
TEST(alpha_sprites_thousands_are_sorted) {
    const ew_vec3 color = get_center_color(
        RENDER("time=1", "effects.dots={type: particles, rate: 5000, speed: 50, "
                         "direction: [0, 0, -1], sprite: disc, blend: alpha, size: 1,"
                         " color_over_life: [[0, [1, 1, 1]], [0.0001, [0, 1, 0]]]}"));
    assert_near(color.x, 1, 0.001);
}

TEST(curves_and_gradients_are_evaluated_at_particle_age) {
    const ew_vec3 color = get_center_color(RENDER(
        "time=2.5", "effects.dots.size=2", "effects.dots.sprite=disc",
        "effects.dots.opacity_over_life=[[0, 1], [0.5, 0], [1, 1]]",
        "effects.dots.color_over_life=[[0, [8, 0, 0]], [0.2, [8, 0, 0]], [0.4, [0, 0, 40]]]"));
    assert_relative(color.x, 3.0, 0.002);
    assert_relative(color.z, 5.0, 0.002);
    assert_relative(sum_red(RENDER("time=5", "effects.dots.size_over_life=[[0, 0], [1, 20]]")),
                    sum_red(RENDER("effects.dots.size=1")), 0.002);
}

/* In linear Rec. 709, the ratio of green to red is 0.257 at 2,000 K and 0.133 at 1,500 K. */
TEST(hot_particle_cooling_becomes_redder_and_darker) {
    const char *hot = "effects.dots={type: particles, burst: 1, life: 10, size: 2, temperature: "
                      "2000, cooling: 1}";
    const ew_vec3 young = get_center_color(RENDER(hot));
    const ew_vec3 old = get_center_color(RENDER(hot, "time=1.37037"));
    assert_near(young.y / young.x, 0.257, 0.005);
    assert_near(old.y / old.x, 0.133, 0.005);
    assert_between(old.x / young.x, 0.05, 0.3);
}

/* Returns an emitter of one sprite that plays `image` as a flipbook. Its other parameters have
 * their defaults. */
static ew_emitter_desc make_flipbook(test_host *host, ew_image_desc image, uint32_t column_count,
                                     double size) {
    ew_emitter_desc desc = ew_emitter_desc_default();
    ew_layer_desc *layer = desc.layers;
    desc.position.x = 3;
    layer->burst = 1;
    layer->size = (ew_range){size, size};
    layer->sprite = EW_SPRITE_IMAGE;
    layer->columns = column_count;
    assert_ok(ew_image_create(host->world, &image, &layer->asset));
    return desc;
}

TEST(flipbook_minified_does_not_bleed_adjacent_frames) {
    static uint8_t pixels[50][3 * 50][4];
    for (size_t i = 0; i < sizeof pixels / 4; i++) {
        const bool is_middle_frame = i % 150 / 50 == 1;
        memcpy(pixels[i / 150][i % 150],
               (uint8_t[]){is_middle_frame ? 0 : 255, is_middle_frame ? 255 : 0, 0, 255}, 4);
    }
    test_host host;
    test_host_open_zero_gravity(&host);
    ew_emitter_desc desc = make_flipbook(&host, (ew_image_desc){150, 50, pixels[0][0]}, 3, 0.4);
    desc.layers[0].life = (ew_range){5, 5};
    desc.layers[0].frame_rate = 1;
    test_host_add_emitter(&host, &desc);
    test_host_run_until(&host, 60, 1);
    test_image image = test_host_capture(&host);
    assert_ge(image_sum_channel(&image, 1), 1);
    assert_le(image_sum_channel(&image, 0), 0.001 * image_sum_channel(&image, 1));
    image_free(&image);
    test_host_close(&host);
}

/* Fills `pixels` with a white rectangle on transparent black. */
static void draw_rectangle(uint8_t *pixels, ew_extent size, ew_rectangle white) {
    for (size_t i = 0; i < (size_t)size.width * size.height; i++) {
        const bool is_white =
            i % size.width - white.x < white.width && i / size.width - white.y < white.height;
        memset(&pixels[4 * i], is_white ? 255 : 0, 4);
    }
}

TEST(image_sprite_any_size_offset_or_rotation_conserves_light) {
    static uint8_t pixels[4 * 512 * 512];
    const struct {
        ew_extent size;
        ew_rectangle white;
    } images[] = {{{512, 512}, {0, 0, 512, 512}},
                  {{512, 512}, {300, 120, 40, 40}},
                  {{512, 32}, {0, 0, 512, 32}},
                  {{50, 50}, {20, 10, 14, 22}}};
    rng random = {40};
    for (size_t i = 0; i < EW_COUNT(images); i++) {
        const ew_extent size = images[i].size;
        test_host host;
        test_host_open_zero_gravity(&host);
        draw_rectangle(pixels, size, images[i].white);
        ew_emitter_desc desc =
            make_flipbook(&host, (ew_image_desc){size.width, size.height, pixels}, 1, 1);
        desc.layers[0].life = (ew_range){0.5, 0.5};
        const double white_fraction =
            images[i].white.width * images[i].white.height / pow(size.width, 2);
        const double pixel_size =
            2 * ew_length(ew_vec3_sub(host.view.camera.position, desc.position)) /
            (host.view.camera.projection[5] * (double)wgpuTextureGetHeight(host.view.color));
        for (int sample = 0; sample < 12; sample++) {
            const double width = sample_log_uniform(&random, 0.5, 12);
            ew_emitter_desc sample_desc = desc;
            sample_desc.start = sample;
            sample_desc.position.x += sample_uniform(&random, 0, pixel_size);
            sample_desc.position.y += sample_uniform(&random, 0, pixel_size);
            sample_desc.layers[0].size = (ew_range){width * pixel_size, width * pixel_size};
            sample_desc.layers[0].spin = (ew_range){sample % 2, sample % 2};
            test_host_add_emitter(&host, &sample_desc);
            assert_ok(test_host_advance(&host, ew_ticks_from_seconds(sample + 0.25)));
            assert_relative(sum_red(test_host_capture(&host)), white_fraction * width * width,
                            0.15);
        }
        test_host_close(&host);
    }
}

TEST(flipbook_across_rows_blends_consecutive_frames) {
    static uint8_t pixels[6 * 10][8 * 10][4];
    for (size_t i = 0; i < sizeof pixels / 4; i++) {
        const size_t frame = i / 800 * 8 + i % 80 / 10;
        memcpy(pixels[i / 80][i % 80],
               (uint8_t[]){frame == 7 ? 255 : 0, frame == 8 ? 255 : 0,
                           frame == 7 || frame == 8 ? 0 : 255, 255},
               4);
    }
    test_host host;
    test_host_open_zero_gravity(&host);
    assert_ok(ew_image_create(host.world, &(ew_image_desc){5, 3, pixels[0][0]}, &(ew_asset){}));
    ew_emitter_desc desc = make_flipbook(&host, (ew_image_desc){80, 60, pixels[0][0]}, 8, 2);
    desc.layers[0].rows = 6;
    desc.layers[0].frame_rate = 15;
    test_host_add_emitter(&host, &desc);
    test_host_run_until(&host, 60, 0.5);
    test_image image = test_host_capture(&host);
    assert_le(image_sum_channel(&image, 2), 0.001 * image_sum_channel(&image, 0));
    const ew_vec3 color = get_center_color(image);
    assert_near(color.x, 0.5, 0.002);
    assert_near(color.y, 0.5, 0.002);
    test_host_close(&host);
}

static double compute_left_right_ratio(test_image image) {
    double sums[2] = {};
    for (size_t i = 0; i < (size_t)SIZE * SIZE; i++) {
        sums[i % SIZE > CENTER] += i % SIZE == CENTER ? 0 : image.pixels[4 * i];
    }
    image_free(&image);
    return sums[0] / sums[1];
}

TEST(lit_smoke_is_brighter_on_sun_side) {
    const char *cloud = "effects.dots={type: particles, burst: 200, life: 10, speed: [0, 1.5], "
                        "spread: 180, size: 1.5, sprite: puff, blend: alpha, lit: true}";
    assert_ge(compute_left_right_ratio(RENDER(cloud, "time=1", "sun={elevation: 0, azimuth: -90}")),
              2);
    assert_le(compute_left_right_ratio(RENDER(cloud, "time=1", "sun={elevation: 0, azimuth: 90}")),
              0.5);
}

TEST(culling_uses_particle_bounds_not_emitter_position) {
    render_fixture fixture;
    render_fixture_open(&fixture, base_scene,
                        OVERRIDES("effects.dots.position=[0, 0, 510]",
                                  "effects.dots.direction=[0, 0, -1]", "effects.dots.speed=102",
                                  "effects.dots.size=1"),
                        (host_session_desc){SIZE, SIZE, EW_QUALITY_BALANCED, .without_post = true});
    assert_le(sum_red(render_fixture_draw(&fixture, 1)), 0);
    assert_int_equal(fixture.session.record.views[0].outcome, EW_VIEW_EMPTY);
    assert_relative(sum_red(render_fixture_draw(&fixture, 5)),
                    sum_red(RENDER("effects.dots.size=1")), 0.001);
    render_fixture_close(&fixture);
}

TEST(dense_sprites_any_quality_preserve_radiance) {
    const char *const *dense_burst =
        OVERRIDES("effects.dots.burst=20000", "effects.dots.shape={box: [4, 4, 1]}");
    const double expected = sum_red(render_at_quality(EW_QUALITY_REFERENCE, dense_burst));
    for (int quality = 0; quality < EW_QUALITY_REFERENCE; quality++) {
        assert_relative(sum_red(render_at_quality((ew_quality)quality, dense_burst)), expected,
                        0.03);
    }
}

TEST(layer_below_its_minimum_quality_is_not_drawn) {
    for (int quality = 0; quality < EW_QUALITY_REFERENCE; quality++) {
        assert_int_equal(
            sum_red(render_at_quality((ew_quality)quality,
                                      OVERRIDES("effects.dots.least_quality=balanced"))) > 0,
            quality >= EW_QUALITY_BALANCED);
    }
}

TEST(image_either_compaction_is_bit_identical) {
    const host_session_desc small_session = {160, 90, EW_QUALITY_BALANCED};
    test_image a = render_scene(
        "explosion", OVERRIDES("time=3", "effects.explosion.compaction=stable"), small_session);
    test_image b = render_scene(
        "explosion", OVERRIDES("time=3", "effects.explosion.compaction=dense"), small_session);
    assert_le(image_get_max_difference(&a, &b), 0);
    image_free(&a);
    image_free(&b);
}

/* Draws the opaque particles and then the transparent effects. With `as_shadow`, the opaque pass
 * writes only depth, so mesh particles appear as silhouettes on the sprites behind them. */
static test_image draw_with_opaque(test_host *host, bool as_shadow) {
    ew_frame frame;
    ew_view opaque = host->view;
    opaque.color = as_shadow ? nullptr : opaque.color;
    WGPUCommandEncoder encoder = host_device_create_encoder(get_test_device());
    assert_ok(ew_world_publish(host->world, &frame));
    test_host_clear_view(encoder, &host->view, 1);
    assert_ok(ew_frame_draw_opaque(host->world, frame, encoder, &opaque));
    assert_ok(ew_frame_draw(host->world, frame, encoder, &host->view));
    submit_and_wait(encoder);
    assert_ok(ew_frame_release(host->world, frame));
    return image_read(get_test_device(), host->view.color);
}

TEST(dissolving_mesh_particles_write_same_depth_in_color_and_shadow_pass) {
    test_host host;
    test_host_open_zero_gravity(&host);
    ew_emitter_desc desc = ew_emitter_desc_default();
    ew_layer_desc *layer = desc.layers;
    desc.position = (ew_vec3){3, 0, -5};
    layer->burst = 1;
    layer->sprite = EW_SPRITE_DISC;
    layer->size = (ew_range){99, 99};
    layer->color = (ew_vec3){0, 0, 1};
    test_host_add_emitter(&host, &desc);
    desc.position.z = 0;
    layer->burst = 9;
    layer->shape = EW_SHAPE_BOX;
    layer->shape_size = (ew_vec3){5, 2, 0};
    layer->sprite = EW_SPRITE_SHARD;
    layer->size = (ew_range){2, 2};
    layer->color = (ew_vec3){1, 0, 0};
    layer->dissolve = 0.2;
    test_host_add_emitter(&host, &desc);
    double occluded_counts[2];
    for (int is_dissolving = 0; is_dissolving < 2; is_dissolving++) {
        test_host_run_until(&host, 60, is_dissolving ? 0.65 : 0.1);
        test_image drawn = draw_with_opaque(&host, false);
        test_image shadow = draw_with_opaque(&host, true);
        for (size_t i = 0; i < (size_t)drawn.width * drawn.height; i++) {
            assert_int_equal(drawn.pixels[4 * i] > 0, shadow.pixels[4 * i + 2] == 0);
        }
        occluded_counts[is_dissolving] = drawn.width * drawn.height - image_sum_channel(&shadow, 2);
        image_free(&drawn);
        image_free(&shadow);
    }
    assert_ge(occluded_counts[0], 300);
    assert_between(occluded_counts[1] / occluded_counts[0], 0.1, 0.8);
    test_host_close(&host);
}

TEST(splats_multisampled_target_match_single_sample) {
    test_host host;
    test_host_open_zero_gravity(&host);
    ew_emitter_desc desc = ew_emitter_desc_default();
    desc.layers[0].burst = 9000;
    desc.layers[0].shape = EW_SHAPE_BOX;
    desc.layers[0].shape_size = (ew_vec3){14, 4, 0};
    test_host_add_emitter(&host, &desc);
    assert_ok(test_host_advance(&host, 0));
    test_image single = test_host_capture(&host);

    ew_frame frame;
    const ew_view view = ew_view_default(
        host.view.camera,
        test_host_create_texture(single.width, single.height, WGPUTextureFormat_RGBA16Float, 4),
        test_host_create_texture(single.width, single.height, WGPUTextureFormat_Depth32Float, 4));
    const WGPURenderPassColorAttachment resolve = {
        .view = wgpuTextureCreateView(view.color, nullptr),
        .depthSlice = WGPU_DEPTH_SLICE_UNDEFINED,
        .resolveTarget = wgpuTextureCreateView(host.view.color, nullptr),
        .loadOp = WGPULoadOp_Load,
        .storeOp = WGPUStoreOp_Store};
    WGPUCommandEncoder encoder = host_device_create_encoder(get_test_device());
    assert_ok(ew_world_publish(host.world, &frame));
    test_host_clear_view(encoder, &view, 1);
    assert_ok(ew_frame_draw(host.world, frame, encoder, &view));
    ew_render_end(wgpuCommandEncoderBeginRenderPass(
        encoder,
        &(WGPURenderPassDescriptor){.colorAttachmentCount = 1, .colorAttachments = &resolve}));
    submit_and_wait(encoder);
    test_image multisampled = image_read(get_test_device(), host.view.color);
    assert_ge(image_sum_rgb(&single), 1000);
    assert_le(image_get_max_difference(&single, &multisampled), 0.01);
    image_free(&multisampled);
    test_image repeated = test_host_capture(&host);
    assert_le(image_get_max_difference(&single, &repeated), 0);
    image_free(&repeated);
    image_free(&single);
    wgpuTextureViewRelease(resolve.view);
    wgpuTextureViewRelease(resolve.resolveTarget);
    wgpuTextureRelease(view.color);
    wgpuTextureRelease(view.depth);
    test_host_close(&host);
}

TEST(pipelines_after_prepare_are_not_created) {
    test_host host;
    test_host_open(&host);
    assert_ok(ew_world_prepare(host.world, &host.view));
    assert_ok(ew_world_prepare_opaque(host.world, &host.view));
    const atomic_uint *pipeline_count = &host.world->renderer->pipelines.pipeline_count;
    const unsigned prepared_count = *pipeline_count;
    ew_emitter_desc desc;
    assert_ok(ew_emitter_desc_preset(&desc, "explosion", nullptr));
    test_host_add_emitter(&host, &desc);
    test_host_add_plume(&host, (ew_body){});
    assert_ok(test_host_advance(&host, 0));
    test_image image = draw_with_opaque(&host, false);
    assert_ge(image_sum_rgb(&image), 1000);
    image_free(&image);
    assert_true(prepared_count > 0);
    assert_int_equal(*pipeline_count, prepared_count);
    assert_int_equal(host.world->pipelines.pipeline_count, 0);
    test_host_close(&host);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sprite_radiance_any_size_is_proportional_to_area),
        cmocka_unit_test(faint_sprites_in_large_numbers_preserve_radiance),
        cmocka_unit_test(stacked_sprites_saturate_without_overflow),
        cmocka_unit_test(sprites_near_surface_are_occluded_or_soft_faded),
        cmocka_unit_test(alpha_sprites_either_creation_order_blend_by_depth),
        cmocka_unit_test(alpha_sprites_thousands_are_sorted),
        cmocka_unit_test(curves_and_gradients_are_evaluated_at_particle_age),
        cmocka_unit_test(hot_particle_cooling_becomes_redder_and_darker),
        cmocka_unit_test(flipbook_minified_does_not_bleed_adjacent_frames),
        cmocka_unit_test(image_sprite_any_size_offset_or_rotation_conserves_light),
        cmocka_unit_test(flipbook_across_rows_blends_consecutive_frames),
        cmocka_unit_test(lit_smoke_is_brighter_on_sun_side),
        cmocka_unit_test(culling_uses_particle_bounds_not_emitter_position),
        cmocka_unit_test(dense_sprites_any_quality_preserve_radiance),
        cmocka_unit_test(layer_below_its_minimum_quality_is_not_drawn),
        cmocka_unit_test(image_either_compaction_is_bit_identical),
        cmocka_unit_test(dissolving_mesh_particles_write_same_depth_in_color_and_shadow_pass),
        cmocka_unit_test(splats_multisampled_target_match_single_sample),
        cmocka_unit_test(pipelines_after_prepare_are_not_created),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
