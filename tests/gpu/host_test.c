/* Tests of the supported host conventions (depth, handedness, up axis, formats) and of the optional
 * render targets. */
#include "support/check.h"

#include "gpu/pass.h"
#include "support/particle_list.h"

#define HDR WGPUTextureFormat_RGBA16Float

enum {
    WIDTH = 96,
    HEIGHT = 48
};

static void add_sprite(test_host *host, ew_vec3 position, ew_sprite sprite, double size) {
    ew_emitter_desc desc = ew_emitter_desc_default();
    desc.position = position;
    desc.layers[0].burst = 1;
    desc.layers[0].sprite = sprite;
    desc.layers[0].size = (ew_range){size, size};
    desc.layers[0].blend = EW_BLEND_ALPHA;
    desc.layers[0].softness = 1;
    test_host_add_emitter(host, &desc);
}

/* Clears the targets with `clear_depth`, draws the opaque particles if `draws_opaque` is set, and
 * then draws the transparent effects. */
static void draw_view(test_host *host, const ew_view *view, float clear_depth, bool draws_opaque) {
    ew_frame frame;
    assert_ok(ew_world_publish(host->world, &frame));
    WGPUCommandEncoder encoder = host_device_create_encoder(get_test_device());
    test_host_clear_view(encoder, view, clear_depth);
    assert_ok(draws_opaque ? ew_frame_draw_opaque(host->world, frame, encoder, view) : EW_OK);
    assert_ok(ew_frame_draw(host->world, frame, encoder, view));
    submit_and_wait(encoder);
    assert_ok(ew_frame_release(host->world, frame));
}

enum {
    STANDARD,
    REVERSED,
    INFINITE,
    REVERSED_INFINITE,
    LOGARITHMIC,
    LOGARITHMIC_FROM_NEAR,
    REVERSED_LOGARITHMIC,
    ORTHOGRAPHIC,
    REVERSED_ORTHOGRAPHIC,
    ENCODING_COUNT
};

/* Returns a camera that looks at the origin from 10 m, with a depth range of 0.1 to 1,000 m. */
static ew_camera make_camera(int encoding, bool left_handed) {
    static const float depth_rows[ENCODING_COUNT][2] = {
        [STANDARD] = {-1.0001F, -0.10001F},
        [REVERSED] = {0.00010001F, 0.10001F},
        [INFINITE] = {-1, -0.1F},
        [REVERSED_INFINITE] = {0, 0.1F},
        [ORTHOGRAPHIC] = {-0.0010001F, -0.00010001F},
        [REVERSED_ORTHOGRAPHIC] = {0.0010001F, 1.0001F}};
    static const ew_log_depth log_depths[ENCODING_COUNT] = {
        [LOGARITHMIC] = {0, 1000, 1},
        [LOGARITHMIC_FROM_NEAR] = {0.1, 1000, 0},
        [REVERSED_LOGARITHMIC] = {1000, 0, 1}};
    ew_camera camera = ew_camera_look_at((ew_vec3){0, 0, 10}, (ew_vec3){}, 20, 2, 0.1, 1000);
    float *m = camera.projection;
    camera.log_depth = log_depths[encoding];
    if (depth_rows[encoding][1] != 0) {
        m[10] = depth_rows[encoding][0];
        m[14] = depth_rows[encoding][1];
    }
    if (encoding >= ORTHOGRAPHIC) {
        m[0] /= 10;
        m[5] /= 10;
        m[11] = 0;
        m[15] = 1;
    }
    if (left_handed) {
        camera.left_handed = true;
        camera.view[10] = -camera.view[10];
        m[10] = -m[10];
        m[11] = -m[11];
    }
    return camera;
}

/* Returns the depth-buffer value that a host with `encoding` writes for a surface at `depth`
 * meters. */
static float encode_depth(int encoding, double depth) {
    const ew_camera camera = make_camera(encoding, false);
    const float *m = camera.projection;
    switch (encoding) {
    case LOGARITHMIC:
        return (float)(log2(1 + depth) / log2(1001));
    case LOGARITHMIC_FROM_NEAR:
        return (float)(log(depth / 0.1) / log(1000 / 0.1));
    case REVERSED_LOGARITHMIC:
        return (float)(1 - log2(1 + depth) / log2(1001));
    default:
        return (float)((m[14] - m[10] * depth) / (m[15] - m[11] * depth));
    }
}

static double read_center_alpha(const test_host *host) {
    test_image image = image_read(get_test_device(), host->view.color);
    const double alpha = image_get_pixel(&image, WIDTH / 2, HEIGHT / 2)[3];
    image_free(&image);
    return alpha;
}

TEST(soft_fade_every_depth_encoding_and_handedness_is_equal) {
    test_host host;
    test_host_open_zero_gravity(&host);
    add_sprite(&host, (ew_vec3){}, EW_SPRITE_DISC, 2);
    assert_ok(test_host_advance(&host, 0));
    for (int i = 0; i < 2 * ENCODING_COUNT; i++) {
        const double wall_depths[] = {9.9, 10.5, 900};
        host.view.camera = make_camera(i / 2, i % 2);
        for (size_t j = 0; j < EW_COUNT(wall_depths); j++) {
            draw_view(&host, &host.view, encode_depth(i / 2, wall_depths[j]), false);
            assert_near(read_center_alpha(&host), 0.5 * (double)j, 0.005);
        }
    }
    test_host_close(&host);
}

TEST(mesh_particles_every_depth_encoding_test_and_write_depth) {
    test_host host;
    test_host_open_zero_gravity(&host);
    for (int i = 0; i < 12; i++) {
        add_sprite(&host, (ew_vec3){}, EW_SPRITE_SHARD, 1);
    }
    ew_emitter_desc behind = ew_emitter_desc_default();
    behind.position.z = -1;
    behind.layers[0].burst = 1;
    behind.layers[0].color.x = 1000;
    behind.layers[0].size = (ew_range){4, 4};
    test_host_add_emitter(&host, &behind);
    assert_ok(test_host_advance(&host, 0));
    for (int i = 0; i < 2 * ENCODING_COUNT; i++) {
        host.view.camera = make_camera(i / 2, i % 2);
        draw_view(&host, &host.view, encode_depth(i / 2, 9), true);
        assert_near(read_center_alpha(&host), 0, 0);
        draw_view(&host, &host.view, encode_depth(i / 2, 900), true);
        test_image image = image_read(get_test_device(), host.view.color);
        assert_between(image_get_pixel(&image, WIDTH / 2, HEIGHT / 2)[0], 0.01, 60);
        assert_ge(image_get_pixel(&image, WIDTH / 2 + 12, HEIGHT / 2)[0], 100);
        image_free(&image);
    }
    test_host_close(&host);
}

/* Opens a host with a plume, smoke and sparks. `rotation` rotates the effects and the lighting. */
static void open_mixed_scene(test_host *host, ew_quat rotation) {
    test_host_open_zero_gravity(host);
    ew_lighting lighting = ew_lighting_default();
    lighting.up = ew_rotate(rotation, lighting.up);
    lighting.sun_direction = ew_rotate(rotation, lighting.sun_direction);
    assert_ok(ew_world_set_lighting(host->world, &lighting));
    ew_body body;
    assert_ok(ew_body_create(host->world, &(ew_pose){.rotation = rotation}, &body));
    test_host_add_plume(host, body);
    const char *presets[] = {"smoke", "sparks"};
    for (size_t i = 0; i < EW_COUNT(presets); i++) {
        ew_emitter_desc desc;
        assert_ok(ew_emitter_desc_preset(&desc, presets[i], nullptr));
        desc.parent = body;
        desc.position = (ew_vec3){3, -1.5, 0};
        desc.layers[0].turbulence = 0;
        desc.layer_count = 1;
        test_host_add_emitter(host, &desc);
    }
    test_host_run_until(host, 30, 0.7);
}

static const ew_quat identity = {0, 0, 0, 1};

TEST(scene_with_z_up_matches_y_up) {
    const ew_quat z_up = ew_quat_from_rotation_vector((ew_vec3){EW_PI / 2, 0, 0});
    test_image images[2];
    for (int is_z_up = 0; is_z_up < 2; is_z_up++) {
        test_host host;
        open_mixed_scene(&host, is_z_up ? z_up : identity);
        ew_camera *camera = &host.view.camera;
        for (int row = 0; is_z_up && row < 3; row++) {
            const float y = camera->view[4 + row];
            camera->view[4 + row] = -camera->view[8 + row];
            camera->view[8 + row] = y;
        }
        camera->position = is_z_up ? ew_rotate(z_up, camera->position) : camera->position;
        images[is_z_up] = test_host_capture(&host);
        test_host_close(&host);
    }
    assert_le(image_get_max_difference(&images[0], &images[1]), 0.06);
    image_free(&images[0]);
    image_free(&images[1]);
}

static void resolve_samples(WGPUTexture source, WGPUTexture target) {
    const WGPURenderPassColorAttachment color = {.view = wgpuTextureCreateView(source, nullptr),
                                                 .depthSlice = WGPU_DEPTH_SLICE_UNDEFINED,
                                                 .resolveTarget =
                                                     wgpuTextureCreateView(target, nullptr),
                                                 .loadOp = WGPULoadOp_Load,
                                                 .storeOp = WGPUStoreOp_Store};
    WGPUCommandEncoder encoder = host_device_create_encoder(get_test_device());
    ew_render_end(wgpuCommandEncoderBeginRenderPass(
        encoder,
        &(WGPURenderPassDescriptor){.colorAttachmentCount = 1, .colorAttachments = &color}));
    submit_and_wait(encoder);
    wgpuTextureViewRelease(color.view);
    wgpuTextureViewRelease(color.resolveTarget);
}

TEST(view_changing_samples_size_and_viewport_draws_same_image) {
    const struct {
        uint32_t width, height, sample_count, x, y;
    } targets[] = {
        {WIDTH, HEIGHT, 4}, {301, 77, 1, 203, 29}, {WIDTH, HEIGHT, 1}, {130, 200, 4, 7, 101}};
    test_host host;
    open_mixed_scene(&host, identity);
    test_image expected = test_host_capture(&host);
    for (size_t i = 0; i < EW_COUNT(targets); i++) {
        ew_view view = ew_view_default(host.view.camera,
                                       test_host_create_texture(targets[i].width, targets[i].height,
                                                                HDR, targets[i].sample_count),
                                       test_host_create_texture(targets[i].width, targets[i].height,
                                                                WGPUTextureFormat_Depth32Float,
                                                                targets[i].sample_count));
        WGPUTexture resolved =
            test_host_create_texture(targets[i].width, targets[i].height, HDR, 1);
        draw_view(&host, &view, 1, false);
        view.viewport = (ew_viewport){targets[i].x, targets[i].y, WIDTH, HEIGHT};
        draw_view(&host, &view, 1, false);
        if (targets[i].sample_count > 1) {
            resolve_samples(view.color, resolved);
        }
        test_image image =
            image_read(get_test_device(), targets[i].sample_count > 1 ? resolved : view.color);
        assert_relative(image_sum_rgb(&image), image_sum_rgb(&expected), 1e-3);
        for (size_t pixel = 0; pixel < (size_t)WIDTH * HEIGHT; pixel++) {
            const double expected_red = expected.pixels[4 * pixel];
            assert_near(image_get_pixel(&image, targets[i].x + pixel % WIDTH,
                                        targets[i].y + pixel / WIDTH)[0],
                        expected_red, 0.004 * (1 + expected_red));
        }
        image_free(&image);
        wgpuTextureRelease(view.color);
        wgpuTextureRelease(view.depth);
        wgpuTextureRelease(resolved);
    }
    image_free(&expected);
    test_host_close(&host);
}

TEST(view_every_supported_format_is_drawn) {
    const WGPUTextureFormat colors[] = {WGPUTextureFormat_RG11B10Ufloat,
                                        WGPUTextureFormat_RGB10A2Unorm,
                                        WGPUTextureFormat_BGRA8UnormSrgb};
    const WGPUTextureFormat depths[] = {WGPUTextureFormat_Depth32Float,
                                        WGPUTextureFormat_Depth16Unorm,
                                        WGPUTextureFormat_Depth24Plus};
    test_host host;
    open_mixed_scene(&host, identity);
    for (size_t i = 0; i < EW_COUNT(colors); i++) {
        const ew_view view =
            ew_view_default(host.view.camera, test_host_create_texture(WIDTH, HEIGHT, colors[i], 1),
                            test_host_create_texture(WIDTH, HEIGHT, depths[i], 1));
        draw_view(&host, &view, 1, true);
        test_image image = image_read(get_test_device(), view.color);
        assert_ge(image_sum_rgb(&image), 500);
        image_free(&image);
        wgpuTextureRelease(view.color);
        wgpuTextureRelease(view.depth);
    }
    test_host_close(&host);
}

TEST(pre_exposure_scales_radiance_but_not_opacity) {
    test_host host;
    open_mixed_scene(&host, identity);
    test_image expected = test_host_capture(&host);
    host.view.exposure = 0.25;
    test_image scaled = test_host_capture(&host);
    assert_relative(image_sum_rgb(&scaled), image_sum_rgb(&expected) / 4, 0.01);
    assert_relative(image_sum_channel(&scaled, 3), image_sum_channel(&expected, 3), 0.01);
    image_free(&expected);
    image_free(&scaled);
    test_host_close(&host);
}

TEST(emissive_target_excludes_only_reflected_light) {
    test_host host;
    open_mixed_scene(&host, identity);
    test_image expected = test_host_capture(&host);
    host.view.emissive = test_host_create_texture(WIDTH, HEIGHT, HDR, 1);
    test_image color = test_host_capture(&host);
    test_image emissive = image_read(get_test_device(), host.view.emissive);
    wgpuTextureRelease(host.view.emissive);
    assert_le(image_get_max_difference(&expected, &color), 0.01);

    host.view.emissive = nullptr;
    assert_ok(ew_world_set_lighting(host.world, &(ew_lighting){.sun_direction.y = 1, .up.y = 1}));
    test_image unlit = test_host_capture(&host);
    assert_le(image_sum_rgb(&emissive), 0.9 * image_sum_rgb(&color));
    /* The smoke still reflects the flame and the sparks. */
    assert_between(image_sum_rgb(&emissive) / image_sum_rgb(&unlit), 0.7, 1);
    test_image *images[] = {&expected, &color, &emissive, &unlit};
    for (size_t i = 0; i < EW_COUNT(images); i++) {
        image_free(images[i]);
    }
    test_host_close(&host);
}

/* Adds an effect that moves at (2, 1, 0) m/s and reaches the origin at 0.5 s. `kind` selects smoke
 * (0), mesh particles (1) or a plume (2). */
static void add_moving_effect(test_host *host, int kind) {
    ew_body body;
    assert_ok(
        ew_body_create(host->world, &(ew_pose){{-1, -0.5, 0}, {2, 1, 0}, {0, 0, 0, 1}}, &body));
    ew_emitter_desc desc = ew_emitter_desc_default();
    desc.parent = body;
    desc.layers[0].burst = 12;
    desc.layers[0].inherit_velocity = 1;
    desc.layers[0].size = (ew_range){1, 1};
    desc.layers[0].sprite = kind == 0 ? EW_SPRITE_PUFF : EW_SPRITE_SHARD;
    desc.layers[0].blend = EW_BLEND_ALPHA;
    if (kind < 2) {
        test_host_add_emitter(host, &desc);
        return;
    }
    ew_plume_desc plume;
    assert_ok(ew_plume_desc_preset(&plume, "kerolox", nullptr));
    plume.parent = body;
    plume.position.y = -1;
    assert_ok(ew_plume_create(host->world, &plume, &(ew_plume){}));
}

TEST(motion_and_mask_targets_moving_effect_match_closed_form) {
    for (int kind = 0; kind < 3; kind++) {
        test_host host;
        test_host_open_zero_gravity(&host);
        add_moving_effect(&host, kind);
        host.view.camera = host.view.previous_camera = make_camera(STANDARD, false);
        host.view.previous_camera.position.x = -0.1;
        test_host_run_until(&host, 60, 0.25);
        draw_view(&host, &host.view, 1, true);
        test_host_run_until(&host, 60, 0.5);
        assert_ok(ew_world_shift_origin(host.world, (ew_vec3){100, 0, 0}, (ew_vec3){}));
        host.view.camera.position.x -= 100;
        host.view.previous_camera.position.x -= 100;
        host.view.motion = test_host_create_texture(WIDTH, HEIGHT, WGPUTextureFormat_RG16Float, 1);
        host.view.mask = test_host_create_texture(WIDTH, HEIGHT, WGPUTextureFormat_R8Unorm, 1);
        draw_view(&host, &host.view, 1, true);

        test_image motion = image_read(get_test_device(), host.view.motion);
        test_image mask = image_read(get_test_device(), host.view.mask);
        const double height = 20 * tan(10 * EW_DEGREE);
        assert_relative(image_get_pixel(&motion, WIDTH / 2, HEIGHT / 2)[0],
                        (0.5 - 0.1) / (2 * height), 0.05);
        assert_relative(image_get_pixel(&motion, WIDTH / 2, HEIGHT / 2)[1], -0.25 / height, 0.05);
        assert_near(image_get_pixel(&mask, WIDTH / 2, HEIGHT / 2)[0], kind == 1 ? 0 : 1, 0.05);
        assert_near(image_get_pixel(&motion, 2, 2)[0] + image_get_pixel(&mask, 2, 2)[0], 0, 0);
        image_free(&motion);
        image_free(&mask);
        wgpuTextureRelease(host.view.motion);
        wgpuTextureRelease(host.view.mask);
        test_host_close(&host);
    }
}

TEST(view_invalid_target_viewport_or_encoding_is_rejected_by_name) {
    test_host host;
    test_host_open(&host);
    ew_view views[] = {host.view, host.view, host.view, host.view, host.view, host.view};
    views[0].viewport = (ew_viewport){90, 0, 7, 7};
    views[1].motion = host.view.color;
    views[2].camera.log_depth = (ew_log_depth){0, 1000, 0};
    views[3].exposure = 0;
    views[4].emissive = host.view.color;
    views[5].mask = host.view.depth;
    const char *expected_messages[] = {"view.viewport is 7x7 at 90, 0",
                                       "view.motion must have",
                                       "camera.log_depth",
                                       "exposure",
                                       "must be different",
                                       "view.mask"};
    for (size_t i = 0; i < EW_COUNT(views); i++) {
        assert_int_equal(ew_world_prepare(host.world, &views[i]), EW_ERROR_INVALID);
        assert_contains(ew_world_error(host.world), expected_messages[i]);
    }
    test_host_close(&host);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(soft_fade_every_depth_encoding_and_handedness_is_equal),
        cmocka_unit_test(mesh_particles_every_depth_encoding_test_and_write_depth),
        cmocka_unit_test(scene_with_z_up_matches_y_up),
        cmocka_unit_test(view_changing_samples_size_and_viewport_draws_same_image),
        cmocka_unit_test(view_every_supported_format_is_drawn),
        cmocka_unit_test(pre_exposure_scales_radiance_but_not_opacity),
        cmocka_unit_test(emissive_target_excludes_only_reflected_light),
        cmocka_unit_test(motion_and_mask_targets_moving_effect_match_closed_form),
        cmocka_unit_test(view_invalid_target_viewport_or_encoding_is_rejected_by_name),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
