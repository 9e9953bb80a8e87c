/* Tests cameras that roll and fly through effects, and targets that are part of a texture. */
#include "support/check.h"

#include "support/probe_host.h"

static constexpr ew_vec3 WHITE = {1, 1, 1};

static void roll_camera(ew_camera *camera, double degrees) {
    const float cosine = (float)cos(degrees * EW_DEGREE);
    const float sine = (float)sin(degrees * EW_DEGREE);
    for (size_t i = 0; i < 12; i += 4) {
        const float x = camera->view[i];
        camera->view[i] = cosine * x + sine * camera->view[i + 1];
        camera->view[i + 1] = cosine * camera->view[i + 1] - sine * x;
    }
}

/* Returns the mean difference of `a` from `b` after `b` is turned by quarter turns. */
static double compare_turned(const test_image *a, const test_image *b, int turn_count) {
    double difference = 0;
    for (size_t i = 0; i < (size_t)PROBE_SIZE * PROBE_SIZE; i++) {
        size_t x = i % PROBE_SIZE;
        size_t y = i / PROBE_SIZE;
        const double value = image_get_pixel(a, x, y)[3];
        for (int turn = 0; turn < turn_count; turn++) {
            const size_t old_x = x;
            x = PROBE_SIZE - 1 - y;
            y = old_x;
        }
        difference += fabs(value - image_get_pixel(b, x, y)[3]);
    }
    return difference / image_sum_channel(a, 3);
}

TEST(camera_roll_turns_a_puff_on_the_screen) {
    test_host host;
    probe_open(&host, nullptr);
    host.view.quality = EW_QUALITY_FULL;
    probe_add_effects(&host, &(probe_effect){PROBE_PUFF, 50, WHITE, 1}, 1);
    test_image level = probe_draw(&host, (WGPUColor){});
    roll_camera(&host.view.camera, 90);
    test_image rolled = probe_draw(&host, (WGPUColor){});
    assert_le(compare_turned(&level, &rolled, 1), 0.01);
    assert_ge(compare_turned(&level, &rolled, 0), 0.05);
    image_free(&level);
    image_free(&rolled);
    test_host_close(&host);
}

/* Returns the angle of a square about the center of the image, from its fourth harmonic. */
static double measure_square_angle(const test_image *image) {
    double sums[2] = {};
    for (size_t y = 0; y < PROBE_SIZE; y++) {
        for (size_t x = 0; x < PROBE_SIZE; x++) {
            const double right = (double)x - (PROBE_SIZE - 1) / 2.0;
            const double down = (double)y - (PROBE_SIZE - 1) / 2.0;
            const double weight = image_get_pixel(image, x, y)[3] * hypot(right, down);
            sums[0] -= weight * cos(4 * atan2(down, right));
            sums[1] -= weight * sin(4 * atan2(down, right));
        }
    }
    return atan2(sums[1], sums[0]) / 4 / EW_DEGREE;
}

TEST(camera_roll_turns_an_upright_image_by_the_same_angle) {
    test_host host;
    probe_open(&host, nullptr);
    probe_add_effects(&host, &(probe_effect){PROBE_IMAGE, 50, WHITE, 1}, 1);
    for (int i = 0; i < 2; i++) {
        test_image image = probe_draw(&host, (WGPUColor){});
        assert_near(measure_square_angle(&image), 30 * i, 2);
        image_free(&image);
        roll_camera(&host.view.camera, 30);
    }
    test_host_close(&host);
}

TEST(camera_passing_through_any_sprite_sees_it_fade_gradually) {
    for (probe_kind kind = 0; kind < PROBE_DEBRIS; kind++) {
        test_host host;
        probe_open(&host, nullptr);
        probe_add_effects(&host, &(probe_effect){kind, 25, WHITE, 0.8}, 1);
        host.view.camera.position.z = -21.5;
        double previous = probe_measure(&host).opacity;
        assert_ge(previous, 0.5);
        for (int step = 0; step < 36; step++) {
            host.view.camera.position.z -= 0.1;
            const double opacity = probe_measure(&host).opacity;
            assert_near(opacity, previous, 0.1);
            previous = opacity;
        }
        assert_near(previous, 0, 0);
        test_host_close(&host);
    }
}

TEST(large_flat_sprite_fades_over_a_longer_distance_at_speed) {
    test_host host;
    probe_open(&host, nullptr);
    probe_add_effects(&host, &(probe_effect){PROBE_IMAGE, 1000, WHITE, 1}, 1);
    host.view.camera.position.z = -1000 + 25.5;
    assert_near(probe_measure(&host).opacity, 1, 0.001);
    host.view.camera.velocity.z = -200;
    assert_near(probe_measure(&host).opacity, 0.5, 0.01);
    test_host_close(&host);
}

static test_image read_image(WGPUTexture texture, ew_subresource image) {
    WGPUTexture copy =
        test_host_create_texture(PROBE_SIZE, PROBE_SIZE, WGPUTextureFormat_RGBA16Float, 1);
    WGPUCommandEncoder encoder = host_device_create_encoder(get_test_device());
    wgpuCommandEncoderCopyTextureToTexture(
        encoder, &(WGPUTexelCopyTextureInfo){texture, image.mip_level, {0, 0, image.layer}},
        &(WGPUTexelCopyTextureInfo){copy}, &(WGPUExtent3D){PROBE_SIZE, PROBE_SIZE, 1});
    submit_and_wait(encoder);
    const test_image result = image_read(get_test_device(), copy);
    wgpuTextureRelease(copy);
    return result;
}

TEST(view_of_one_layer_and_mip_level_draws_that_image_alone) {
    static const probe_effect effects[] = {
        {PROBE_PLUME, 50}, {PROBE_DEBRIS, 70, {1, 1, 1}, 1, true}, {PROBE_SPARK, 30, {1, 1, 1}}};
    test_host host;
    probe_open(&host, nullptr);
    probe_add_effects(&host, effects, EW_COUNT(effects));
    test_image expected = probe_draw(&host, (WGPUColor){});
    wgpuTextureRelease(host.view.color);
    wgpuTextureRelease(host.view.depth);
    host.view.color = create_layered_texture(2 * PROBE_SIZE, 6, 2, WGPUTextureFormat_RGBA16Float,
                                             WGPUTextureDimension_2D);
    host.view.depth = create_layered_texture(4 * PROBE_SIZE, 3, 3, WGPUTextureFormat_Depth32Float,
                                             WGPUTextureDimension_2D);
    host.view.color_subresource = (ew_subresource){4, 1};
    host.view.depth_subresource = (ew_subresource){1, 2};
    test_image first = probe_draw(&host, (WGPUColor){});
    assert_near(image_sum_rgb(&first), 0, 0);
    image_free(&first);
    for (uint32_t layer = 0; layer < 6; layer++) {
        test_image image = read_image(host.view.color, (ew_subresource){layer, 1});
        assert_near(layer == 4 ? image_sum_differences(&image, &expected) : image_sum_rgb(&image),
                    0, 0);
        image_free(&image);
    }
    host.view.color_subresource.layer = 6;
    assert_int_equal(ew_world_prepare(host.world, &host.view), EW_ERROR_INVALID);
    assert_contains(ew_world_error(host.world), "view.color has 6 layers");
    host.view.color_subresource = (ew_subresource){};
    assert_int_equal(ew_world_prepare(host.world, &host.view), EW_ERROR_INVALID);
    assert_contains(ew_world_error(host.world), "view.color is 66x66");
    image_free(&expected);
    test_host_close(&host);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(camera_roll_turns_a_puff_on_the_screen),
        cmocka_unit_test(camera_roll_turns_an_upright_image_by_the_same_angle),
        cmocka_unit_test(camera_passing_through_any_sprite_sees_it_fade_gradually),
        cmocka_unit_test(large_flat_sprite_fades_over_a_longer_distance_at_speed),
        cmocka_unit_test(view_of_one_layer_and_mip_level_draws_that_image_alone),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
