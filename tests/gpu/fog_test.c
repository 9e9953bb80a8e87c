/* Tests that every kind of effect takes the view's fog at its own depth. */
#include "support/check.h"

#include "support/probe_host.h"

static constexpr ew_vec3 FOG_COLOR = {0.5, 0.6, 0.7};
static constexpr ew_vec3 RED = {1, 0, 0};

static void assert_fogged(probe_pixel actual, probe_pixel clear, double transmittance) {
    const ew_vec3 expected = ew_vec3_mul_add(ew_vec3_scale(clear.color, transmittance), FOG_COLOR,
                                             clear.opacity * (1 - transmittance));
    assert_ge(ew_length(clear.color), 0.02);
    assert_color_near(actual.color, expected, 0.02 * ew_length(expected));
    assert_near(actual.opacity, clear.opacity, 0.002);
}

TEST(exponential_fog_every_kind_is_attenuated_and_only_opacity_adds_fog) {
    for (probe_kind kind = 0; kind < PROBE_KIND_COUNT; kind++) {
        test_host host;
        probe_open(&host, nullptr);
        probe_add_effects(&host,
                          &(probe_effect){kind, 50, RED, 0.7, kind % 2 && kind < PROBE_SPARK}, 1);
        const probe_pixel clear = probe_measure(&host);
        host.view.fog = (ew_fog){FOG_COLOR, 0.02};
        assert_fogged(probe_measure(&host), clear, exp(-1));
        test_host_close(&host);
    }
}

TEST(exponential_fog_opaque_red_disc_at_one_kilometer_matches_closed_form) {
    test_host host;
    probe_open(&host, nullptr);
    probe_add_effects(&host, &(probe_effect){PROBE_DISC, 1000, RED, 1}, 1);
    host.view.fog = (ew_fog){FOG_COLOR, 0.001};
    const probe_pixel pixel = probe_measure(&host);
    assert_color_near(pixel.color, ((ew_vec3){0.684, 0.379, 0.442}), 0.003);
    test_host_close(&host);
}

TEST(height_fog_path_along_the_vertical_matches_the_integral) {
    test_host host;
    probe_open(&host, nullptr);
    ew_lighting lighting = ew_lighting_default();
    lighting.up = (ew_vec3){0, 0, -1};
    assert_ok(ew_world_set_lighting(host.world, &lighting));
    probe_add_effects(&host, &(probe_effect){PROBE_DISC, 300, RED, 0.5}, 1);
    const probe_pixel clear = probe_measure(&host);
    host.view.fog = (ew_fog){FOG_COLOR, 0.01, 0.01, -50};
    assert_fogged(probe_measure(&host), clear, exp(-(exp(-0.5) - exp(-3.5))));
    test_host_close(&host);
}

enum {
    SLICE_COUNT = 32
};

/* Fills the volume with fog of FOG_COLOR and an extinction of 0.02 per meter. */
static void fill_volume(const ew_fog_volume *volume) {
    uint8_t texels[SLICE_COUNT][4];
    for (size_t i = 0; i < SLICE_COUNT; i++) {
        const double w = ((double)i + 0.5) / SLICE_COUNT;
        const double depth =
            volume->exponent == 0
                ? volume->near_depth * pow(volume->far_depth / volume->near_depth, w)
                : ew_mix(volume->near_depth, volume->far_depth, pow(w, volume->exponent));
        const double opacity = 1 - exp(-0.02 * depth);
        const double values[] = {FOG_COLOR.x * opacity, FOG_COLOR.y * opacity,
                                 FOG_COLOR.z * opacity, 1 - opacity};
        for (size_t j = 0; j < EW_COUNT(values); j++) {
            texels[i][j] = (uint8_t)lround(255 * values[j]);
        }
    }
    WGPUQueue queue = wgpuDeviceGetQueue(get_test_device()->handle);
    wgpuQueueWriteTexture(queue, &(WGPUTexelCopyTextureInfo){.texture = volume->texture}, texels,
                          sizeof texels, &(WGPUTexelCopyBufferLayout){0, 4, 1},
                          &(WGPUExtent3D){1, 1, SLICE_COUNT});
    wgpuQueueRelease(queue);
}

TEST(fog_volume_any_slice_distribution_matches_exponential_fog) {
    static const probe_kind kinds[] = {PROBE_PUFF, PROBE_SPARK, PROBE_DEBRIS, PROBE_PLUME};
    WGPUTexture texture = create_layered_texture(1, SLICE_COUNT, 1, WGPUTextureFormat_RGBA8Unorm,
                                                 WGPUTextureDimension_3D);
    for (size_t i = 0; i < EW_COUNT(kinds); i++) {
        test_host host;
        probe_open(&host, nullptr);
        probe_add_effects(&host, &(probe_effect){kinds[i], 50, RED, 0.7}, 1);
        const probe_pixel clear = probe_measure(&host);
        for (int exponent = 0; exponent <= 2; exponent++) {
            host.view.fog_volume = (ew_fog_volume){texture, 1, 200, exponent};
            fill_volume(&host.view.fog_volume);
            assert_fogged(probe_measure(&host), clear, exp(-1));
        }
        test_host_close(&host);
    }
    wgpuTextureRelease(texture);
}

TEST(fog_hook_with_analytic_fog_adds_its_extinction) {
    test_host host;
    probe_open(&host, "fn view_fog(point: HookPoint) -> HookFog {\n"
                      "    let t = exp(0.01 * point.position.z);\n"
                      "    return HookFog(vec3f(t), vec3f(0.5, 0.6, 0.7) * (1.0 - t));\n}\n");
    probe_add_effects(&host, &(probe_effect){PROBE_DISC, 50, RED, 0.5}, 1);
    const probe_pixel clear = {{0.5, 0, 0}, 0.5};
    assert_fogged(probe_measure(&host), clear, exp(-0.5));
    host.view.fog = (ew_fog){FOG_COLOR, 0.02};
    assert_fogged(probe_measure(&host), clear, exp(-1.5));
    test_host_close(&host);
}

TEST(invalid_fog_is_rejected_by_name) {
    test_host host;
    probe_open(&host, nullptr);
    host.view.fog.density = -1;
    assert_int_equal(ew_world_prepare(host.world, &host.view), EW_ERROR_INVALID);
    assert_contains(ew_world_error(host.world), "density");
    host.view.fog.density = 0;
    host.view.fog_volume = (ew_fog_volume){host.view.color, 1, 2};
    assert_int_equal(ew_world_prepare(host.world, &host.view), EW_ERROR_INVALID);
    assert_contains(ew_world_error(host.world), "view.fog_volume.texture must be 3D");
    WGPUTexture texture =
        create_layered_texture(1, 2, 1, WGPUTextureFormat_RGBA8Unorm, WGPUTextureDimension_3D);
    host.view.fog_volume = (ew_fog_volume){texture, 0, 2};
    assert_int_equal(ew_world_prepare(host.world, &host.view), EW_ERROR_INVALID);
    assert_contains(ew_world_error(host.world), "positive if exponent is 0");
    wgpuTextureRelease(texture);
    test_host_close(&host);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(exponential_fog_every_kind_is_attenuated_and_only_opacity_adds_fog),
        cmocka_unit_test(exponential_fog_opaque_red_disc_at_one_kilometer_matches_closed_form),
        cmocka_unit_test(height_fog_path_along_the_vertical_matches_the_integral),
        cmocka_unit_test(fog_volume_any_slice_distribution_matches_exponential_fog),
        cmocka_unit_test(fog_hook_with_analytic_fog_adds_its_extinction),
        cmocka_unit_test(invalid_fog_is_rejected_by_name),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
