/* Tests the host's light on effects: shadows both ways, harmonics and physical units. */
#include "support/check.h"

#include "support/probe_host.h"
#include "world/world.h"

enum {
    MAP_SIZE = 64
};

static constexpr ew_vec3 WHITE = {1, 1, 1};
static constexpr double DEPTH = 50;

static void set_sun(ew_world *world) {
    const ew_lighting lighting = {{0, 0.6, 0.8}, WHITE, {}, {0, 1, 0}};
    assert_ok(ew_world_set_lighting(world, &lighting));
}

/* An orthographic camera 100 m toward the sun from the effects. Its depth spans 0 to `range`. */
static ew_camera make_sun_camera(double width, double range) {
    ew_camera camera =
        ew_camera_look_at((ew_vec3){0, 60, 80 - DEPTH}, (ew_vec3){0, 0, -DEPTH}, 40, 1, 1, 2);
    const float projection[16] = {(float)(2 / width), [5] = (float)(2 / width),
                                  [10] = (float)(-1 / range), [15] = 1};
    memcpy(camera.projection, projection, sizeof projection);
    return camera;
}

static WGPUTexture create_map(uint32_t layer_count) {
    return create_layered_texture(MAP_SIZE, layer_count, 1, WGPUTextureFormat_Depth32Float,
                                  WGPUTextureDimension_2D);
}

static void set_occluder(const ew_shadow_map *map, double depth) {
    clear_texture(map->depth, (ew_subresource){map->layer},
                  (WGPUColor){ew_min(probe_encode_depth(&map->camera, depth), 1)});
}

TEST(shadow_map_every_lit_kind_is_dark_only_behind_the_occluder) {
    const ew_shadow_map map = {create_map(2), make_sun_camera(400, 200), 1};
    for (probe_kind kind = 0; kind < PROBE_SPARK; kind++) {
        test_host host;
        probe_open(&host, nullptr);
        set_sun(host.world);
        probe_add_effects(&host, &(probe_effect){kind, DEPTH, WHITE, 0.9, true}, 1);
        host.view.shadow_maps[0] = map;
        set_occluder(&map, 130);
        assert_ge(probe_measure(&host).color.x, 0.03);
        set_occluder(&map, 50);
        assert_near(probe_measure(&host).color.x, 0, 0.001);
        test_host_close(&host);
    }
    wgpuTextureRelease(map.depth);
}

TEST(shadow_cascades_use_the_first_map_that_covers_the_position) {
    test_host host;
    probe_open(&host, nullptr);
    set_sun(host.world);
    probe_add_effects(&host, &(probe_effect){PROBE_DISC, DEPTH, WHITE, 1, true}, 1);
    ew_shadow_map *maps = host.view.shadow_maps;
    WGPUTexture texture = create_map(2);
    maps[0] = (ew_shadow_map){texture, make_sun_camera(40, 200)};
    maps[1] = (ew_shadow_map){
        texture,
        ew_camera_look_at(maps[0].camera.position, (ew_vec3){0, 0, -DEPTH}, 60, 1, 1, 500),
        1,
        {8, 16, 32, 32}};
    set_occluder(&maps[0], 1000);
    set_occluder(&maps[1], 50);
    assert_near(probe_measure(&host).color.x, 0.5, 0.002);
    maps[0].camera.position.x = 100;
    assert_near(probe_measure(&host).color.x, 0, 0.001);
    /* Beyond the far plane of an empty map, nothing is in shadow. */
    maps[0].camera = make_sun_camera(40, 20);
    maps[1].depth = nullptr;
    assert_near(probe_measure(&host).color.x, 0.5, 0.002);
    maps[2] = maps[0];
    assert_int_equal(ew_world_prepare(host.world, &host.view), EW_ERROR_INVALID);
    assert_contains(ew_world_error(host.world), "view.shadow_maps[2] follows");
    wgpuTextureRelease(texture);
    test_host_close(&host);
}

TEST(sun_visibility_hook_scales_the_sunlight) {
    test_host host;
    probe_open(&host, "fn sun_visibility(point: HookPoint) -> f32 { return point.depth / 200; }");
    set_sun(host.world);
    probe_add_effects(&host, &(probe_effect){PROBE_DISC, DEPTH, WHITE, 1, true}, 1);
    assert_near(probe_measure(&host).color.x, 0.5 * DEPTH / 200, 0.002);
    test_host_close(&host);
}

static void cast_shadow(ew_world *world, const ew_view *view) {
    ew_frame frame;
    clear_texture(view->depth, view->depth_subresource, (WGPUColor){1});
    assert_ok(ew_world_publish(world, &frame));
    WGPUCommandEncoder encoder = host_device_create_encoder(get_test_device());
    check_world_result(ew_frame_draw_shadow(world, frame, encoder, view), world);
    submit_and_wait(encoder);
    assert_ok(ew_frame_release(world, frame));
}

/* Returns the fraction of the central 4 x 4 texels in which nothing is nearer than `depth`. */
static double get_lit_fraction(const ew_view *view, double depth) {
    static float texels[MAP_SIZE][MAP_SIZE];
    ew_error error;
    check_result(host_device_read_texture(get_test_device(), view->depth, 4, texels, &error),
                 &error);
    double lit_count = 0;
    for (size_t i = 0; i < 16; i++) {
        lit_count += texels[MAP_SIZE / 2 - 2 + i / 4][MAP_SIZE / 2 - 2 + i % 4] >
                     probe_encode_depth(&view->camera, depth);
    }
    return lit_count / 16;
}

TEST(cast_shadow_as_color_or_as_dithered_depth_equals_the_transmittance) {
    static const probe_effect effects[] = {{PROBE_DISC, 40, {1, 1, 1}, 0.25},
                                           {PROBE_DISC, 80, {1, 1, 1}, 0.5},
                                           {PROBE_SPARK, 60, {1, 1, 1}}};
    test_host host;
    probe_open(&host, nullptr);
    probe_add_effects(&host, effects, EW_COUNT(effects));
    ew_view view = ew_view_default(host.view.camera, nullptr, create_map(1));
    cast_shadow(host.world, &view);
    assert_near(get_lit_fraction(&view, 39), 1, 0);
    assert_near(get_lit_fraction(&view, 45), 0.75, 0);
    assert_near(get_lit_fraction(&view, 81), 0.375, 0);

    view.color = test_host_create_texture(MAP_SIZE, MAP_SIZE, WGPUTextureFormat_R8Unorm, 1);
    clear_texture(view.color, (ew_subresource){}, (WGPUColor){1, 1, 1, 1});
    cast_shadow(host.world, &view);
    test_image image = image_read(get_test_device(), view.color);
    assert_near(image_get_pixel(&image, MAP_SIZE / 2, MAP_SIZE / 2)[0], 0.375, 0.01);
    assert_near(image_get_pixel(&image, 0, 0)[0], 1, 0);
    assert_near(get_lit_fraction(&view, 1000), 1, 0);
    image_free(&image);

    wgpuTextureRelease(view.color);
    wgpuTextureRelease(view.depth);
    test_host_close(&host);
}

TEST(cast_shadow_after_prepare_creates_no_pipeline_and_debris_writes_solid_depth) {
    test_host host;
    probe_open(&host, nullptr);
    static const probe_effect effects[] = {{PROBE_DEBRIS, DEPTH, {1, 1, 1}, 1, true},
                                           {PROBE_RIBBON, 90, {1, 1, 1}, 0.5},
                                           {PROBE_PLUME, 100}};
    probe_add_effects(&host, effects, EW_COUNT(effects));
    const ew_view view = ew_view_default(host.view.camera, nullptr, create_map(1));
    assert_ok(ew_world_prepare_shadow(host.world, &view));
    const unsigned pipeline_count = host.world->renderer->pipelines.pipeline_count;
    cast_shadow(host.world, &view);
    assert_int_equal(host.world->renderer->pipelines.pipeline_count, pipeline_count);
    assert_near(get_lit_fraction(&view, 25), 1, 0);
    assert_near(get_lit_fraction(&view, 75), 0, 0);
    wgpuTextureRelease(view.depth);
    test_host_close(&host);
}

TEST(harmonics_every_lit_kind_takes_the_light_from_the_side_that_is_seen) {
    /* Green comes from all around, red from +Z, where the camera is, and blue from -Z. */
    ew_lighting lighting = {{0, 1, 0}, {}, {}, {0, 1, 0}};
    lighting.harmonics[0] = ew_vec3_scale(WHITE, 0.5 * sqrt(4 * EW_PI));
    lighting.harmonics[2] = (ew_vec3){1, 0, -1};
    for (probe_kind kind = 0; kind < PROBE_SPARK; kind++) {
        test_host host;
        probe_open(&host, nullptr);
        assert_ok(ew_world_set_lighting(host.world, &lighting));
        probe_add_effects(&host, &(probe_effect){kind, DEPTH, WHITE, 0.9, true}, 1);
        const probe_pixel pixel = probe_measure(&host);
        /* Puffs have creases, and debris is charred. */
        const bool is_plain = kind != PROBE_PUFF && kind != PROBE_DEBRIS;
        assert_between(pixel.color.y / pixel.opacity, is_plain ? 0.495 : 0.12,
                       is_plain ? 0.505 : 0.6);
        assert_ge(pixel.color.x, 1.2 * pixel.color.y);
        assert_le(pixel.color.z, 0.8 * pixel.color.y);
        test_host_close(&host);
    }
}

TEST(physical_units_with_matching_exposure_give_the_same_image_and_lights) {
    static const probe_effect effects[] = {{PROBE_PLUME, DEPTH},
                                           {PROBE_PUFF, 45, {0.8, 0.8, 0.8}, 0.5, true},
                                           {PROBE_RIBBON, 40, {0.8, 0.8, 0.8}, 0.3, true},
                                           {PROBE_DEBRIS, 70, {0.8, 0.8, 0.8}, 1, true},
                                           {PROBE_SPARK, 30, {1, 1, 1}}};
    test_host host;
    probe_open(&host, nullptr);
    probe_add_effects(&host, effects, EW_COUNT(effects));
    host.view.fog = (ew_fog){{0.5, 0.6, 0.7}, 0.01};
    test_image images[2];
    ew_light lights[2];
    for (int i = 0; i < 2; i++) {
        const double scale = i ? 90000 : 1;
        ew_lighting lighting = ew_lighting_default();
        lighting.sun_color = ew_vec3_scale(lighting.sun_color, scale);
        lighting.sky_color = ew_vec3_scale(lighting.sky_color, scale);
        lighting.harmonics[0] = ew_vec3_scale(WHITE, scale);
        lighting.emission_scale = scale;
        assert_ok(ew_world_set_lighting(host.world, &lighting));
        host.view.exposure = 1 / scale;
        images[i] = probe_draw(&host, (WGPUColor){});
        ew_frame frame;
        uint32_t light_count;
        assert_ok(ew_world_publish(host.world, &frame));
        assert_ok(ew_frame_get_lights(host.world, frame, &lights[i], 1, &light_count));
        assert_ok(ew_frame_release(host.world, frame));
        assert_int_equal(light_count, 1);
    }
    assert_le(image_sum_differences(&images[0], &images[1]), 0.001 * image_sum_rgb(&images[0]));
    assert_relative(lights[1].intensity, 90000 * lights[0].intensity, 1e-9);
    image_free(&images[0]);
    image_free(&images[1]);
    test_host_close(&host);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shadow_map_every_lit_kind_is_dark_only_behind_the_occluder),
        cmocka_unit_test(shadow_cascades_use_the_first_map_that_covers_the_position),
        cmocka_unit_test(sun_visibility_hook_scales_the_sunlight),
        cmocka_unit_test(cast_shadow_as_color_or_as_dithered_depth_equals_the_transmittance),
        cmocka_unit_test(
            cast_shadow_after_prepare_creates_no_pipeline_and_debris_writes_solid_depth),
        cmocka_unit_test(harmonics_every_lit_kind_takes_the_light_from_the_side_that_is_seen),
        cmocka_unit_test(physical_units_with_matching_exposure_give_the_same_image_and_lights),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
