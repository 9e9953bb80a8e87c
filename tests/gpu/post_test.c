/* Tests of bloom, tone mapping and output encoding. */
#include "support/check.h"
#include "support/test_host.h"

enum {
    SIZE = 128,
    CENTER = SIZE / 2,
    HALF_INFINITY = 0x7c00,
    HALF_NAN = 0x7e00,
    HALF_MINUS_TWO = 0xc000,
};

static uint16_t scene[SIZE][SIZE][4];

/* Precondition: `value` is 0, or positive and in the normal range of a half float. */
static uint16_t encode_half(double value) {
    int exponent = 0;
    const double fraction = frexp(value, &exponent);
    return value == 0 ? 0 : (uint16_t)(((long)exponent + 13) * 1024 + lround(fraction * 2048));
}

static void set_pixel(size_t x, size_t y, uint16_t red, uint16_t green, uint16_t blue) {
    memcpy(scene[y][x], (uint16_t[]){red, green, blue, encode_half(1)}, sizeof scene[y][x]);
}

static void fill_scene(double red, double green, double blue) {
    for (size_t i = 0; i < (size_t)SIZE * SIZE; i++) {
        set_pixel(i % SIZE, i / SIZE, encode_half(red), encode_half(green), encode_half(blue));
    }
}

static void upload_scene(WGPUTexture texture) {
    wgpuQueueWriteTexture(get_test_device()->queue, &(WGPUTexelCopyTextureInfo){.texture = texture},
                          scene, sizeof scene,
                          &(WGPUTexelCopyBufferLayout){0, sizeof scene[0], SIZE},
                          &(WGPUExtent3D){SIZE, SIZE, 1});
}

static test_image apply_post(ew_post_settings settings, WGPUTextureFormat format) {
    WGPUTexture input = test_host_create_texture(SIZE, SIZE, WGPUTextureFormat_RGBA16Float, 1);
    WGPUTexture output = test_host_create_texture(SIZE, SIZE, format, 1);
    upload_scene(input);
    const ew_post_desc desc = ew_post_desc_default(get_test_device()->handle);
    ew_post *post = nullptr;
    settings.emissive = settings.emissive ? settings.emissive : input;
    WGPUCommandEncoder encoder = host_device_create_encoder(get_test_device());
    assert_ok(ew_post_create(&desc, &post, nullptr));
    assert_ok(ew_post_apply(post, encoder, &settings, input, output, nullptr));
    submit_and_wait(encoder);
    const test_image image = image_read(get_test_device(), output);
    ew_post_destroy(post);
    wgpuTextureRelease(input);
    wgpuTextureRelease(output);
    return image;
}

static double decode_srgb(double encoded) {
    return encoded <= 0.04045 ? encoded / 12.92 : pow((encoded + 0.055) / 1.055, 2.4);
}

static double get_tone_mapped_green(ew_post_settings settings) {
    test_image image = apply_post(settings, WGPUTextureFormat_RGBA16Float);
    const double green = decode_srgb(image_get_pixel(&image, CENTER, CENTER)[1]);
    image_free(&image);
    return green;
}

/* The expected values are computed from each operator's published constants. The tolerance is the
 * precision of half floats. */
TEST(tone_maps_match_reference_values) {
    fill_scene(0.18, 0.18, 0.18);
    assert_relative(get_tone_mapped_green((ew_post_settings){1, 0, EW_TONEMAP_AGX}), 0.2145024,
                    3e-3);
    assert_relative(get_tone_mapped_green((ew_post_settings){1, 0, EW_TONEMAP_ACES}), 0.1055912,
                    3e-3);
    assert_relative(get_tone_mapped_green((ew_post_settings){2, 0, EW_TONEMAP_NONE}), 0.36, 3e-3);
    fill_scene(8, 2, 0.1);
    assert_relative(get_tone_mapped_green((ew_post_settings){1, 0, EW_TONEMAP_NEUTRAL}), 0.6265494,
                    3e-3);
}

TEST(bloom_uniform_image_is_unchanged) {
    fill_scene(0.25, 0.25, 0.25);
    assert_relative(get_tone_mapped_green((ew_post_settings){1, 0.7, EW_TONEMAP_NONE}), 0.25, 5e-3);
}

TEST(bloom_single_pixel_spreads_and_conserves_energy) {
    fill_scene(0, 0, 0);
    set_pixel(CENTER, CENTER, 0, encode_half(40), 0);
    test_image image =
        apply_post((ew_post_settings){1, 1, EW_TONEMAP_NONE}, WGPUTextureFormat_RGBA16Float);
    double sum = 0;
    for (size_t i = 0; i < (size_t)SIZE * SIZE; i++) {
        sum += decode_srgb(image.pixels[4 * i + 1]);
    }
    assert_relative(sum, 40.0, 0.05);
    for (size_t x = CENTER + 2; x < CENTER + 40; x++) {
        assert_between(image_get_pixel(&image, x + 1, CENTER)[1], 1e-5,
                       image_get_pixel(&image, x, CENTER)[1]);
    }
    image_free(&image);
}

TEST(selective_bloom_spreads_only_emissive_target) {
    fill_scene(0, 0, 0);
    set_pixel(CENTER, CENTER, encode_half(0.9), encode_half(0.9), encode_half(0.9));
    ew_post_settings settings = {1, 0.5, EW_TONEMAP_NONE};
    test_image full_bloom = apply_post(settings, WGPUTextureFormat_RGBA16Float);
    settings.selective = true;
    test_image all_emissive = apply_post(settings, WGPUTextureFormat_RGBA16Float);
    assert_le(image_get_max_difference(&full_bloom, &all_emissive), 0.001);

    settings.emissive = test_host_create_texture(SIZE, SIZE, WGPUTextureFormat_RGBA16Float, 1);
    assert_near(get_tone_mapped_green(settings), 0.9, 0.002);
    wgpuTextureRelease(settings.emissive);
    image_free(&full_bloom);
    image_free(&all_emissive);
}

TEST(invalid_pixels_stay_local_and_infinity_stays_bright) {
    for (int tonemap = EW_TONEMAP_AGX; tonemap <= EW_TONEMAP_NONE; tonemap++) {
        const ew_post_settings settings = {1, 0.05, (ew_tonemap)tonemap};
        fill_scene(0.18, 0.18, 0.18);
        test_image clean = apply_post(settings, WGPUTextureFormat_RGBA16Float);
        set_pixel(20, 20, HALF_NAN, HALF_NAN, HALF_NAN);
        set_pixel(20, 100, HALF_MINUS_TWO, HALF_MINUS_TWO, HALF_MINUS_TWO);
        set_pixel(100, 60, HALF_INFINITY, HALF_INFINITY, HALF_INFINITY);
        test_image image = apply_post(settings, WGPUTextureFormat_RGBA16Float);
        for (size_t i = 0; i < (size_t)SIZE * SIZE; i++) {
            const bool is_invalid = i == 20 * SIZE + 20 || i == 100 * SIZE + 20;
            assert_between(image.pixels[4 * i + 1], is_invalid ? 0 : 0.99 * clean.pixels[1], 1);
        }
        assert_ge(image_get_pixel(&image, 100, 60)[1], 0.98);
        image_free(&image);
        image_free(&clean);
    }
}

TEST(output_8_bit_is_encoded_once_with_unbiased_dither) {
    const WGPUTextureFormat formats[] = {WGPUTextureFormat_RGBA8Unorm,
                                         WGPUTextureFormat_RGBA8UnormSrgb};
    fill_scene(0.125, 0, 1);
    for (size_t i = 0; i < EW_COUNT(formats); i++) {
        test_image image = apply_post((ew_post_settings){1.01, 0, EW_TONEMAP_NONE}, formats[i]);
        assert_near(255 * image_sum_channel(&image, 0) / (SIZE * SIZE), 99.56, 0.15);
        assert_near(image_sum_channel(&image, 1), 0, 0);
        assert_near(image_sum_channel(&image, 2), SIZE * SIZE, 0);
        image_free(&image);
    }
}

TEST(post_calls_pending_on_one_encoder_fail_past_limit_and_keep_their_settings) {
    WGPUTexture input = test_host_create_texture(SIZE, SIZE, WGPUTextureFormat_RGBA16Float, 1);
    WGPUTexture outputs[EW_MAX_PENDING_POSTS];
    fill_scene(0.01, 0.01, 0.01);
    upload_scene(input);
    const ew_post_desc desc = ew_post_desc_default(get_test_device()->handle);
    ew_post_settings settings = {.tonemap = EW_TONEMAP_NONE};
    ew_post *post = nullptr;
    ew_error error;
    assert_ok(ew_post_create(&desc, &post, nullptr));
    WGPUCommandEncoder encoder = host_device_create_encoder(get_test_device());
    for (int i = 0; i < EW_MAX_PENDING_POSTS; i++) {
        outputs[i] = test_host_create_texture(SIZE, SIZE, WGPUTextureFormat_RGBA16Float, 1);
        settings.exposure = i + 1;
        assert_ok(ew_post_apply(post, encoder, &settings, input, outputs[i], nullptr));
    }
    settings.exposure = 90;
    assert_int_equal(ew_post_apply(post, encoder, &settings, input, outputs[0], &error),
                     EW_ERROR_LIMIT);
    assert_contains(error.message, "64");
    submit_and_wait(encoder);
    for (int i = 0; i < EW_MAX_PENDING_POSTS; i++) {
        test_image image = image_read(get_test_device(), outputs[i]);
        assert_near(decode_srgb(image_get_pixel(&image, CENTER, CENTER)[1]), 0.01 * (i + 1), 0.004);
        image_free(&image);
    }

    encoder = host_device_create_encoder(get_test_device());
    assert_ok(ew_post_apply(post, encoder, &settings, input, outputs[0], nullptr));
    submit_and_wait(encoder);
    ew_post_destroy(post);
    for (int i = 0; i < EW_MAX_PENDING_POSTS; i++) {
        wgpuTextureRelease(outputs[i]);
    }
    wgpuTextureRelease(input);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tone_maps_match_reference_values),
        cmocka_unit_test(bloom_uniform_image_is_unchanged),
        cmocka_unit_test(bloom_single_pixel_spreads_and_conserves_energy),
        cmocka_unit_test(selective_bloom_spreads_only_emissive_target),
        cmocka_unit_test(invalid_pixels_stay_local_and_infinity_stays_bright),
        cmocka_unit_test(output_8_bit_is_encoded_once_with_unbiased_dither),
        cmocka_unit_test(post_calls_pending_on_one_encoder_fail_past_limit_and_keep_their_settings),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
