/* Tests of re-entry heating, hulls and parts through the public API. */
#include "support/check.h"

#include "models/heating.h"
#include "scene/scene.h"
#include "support/cube.h"
#include "support/particle_list.h"
#include "support/random_input.h"

TEST(heating_relations_match_worked_values) {
    const double earth = ew_reentry_desc_default().heating_constant;
    const double stardust = ew_heating_flux(earth, 2.11e-4, 10871.38, 0.2286);
    assert_near(ew_heating_flux(earth, 3.1459e-4, 3535, 1), 13.6e4, 0.05e4);
    assert_relative(stardust, 679.7992e4, 1e-4);
    assert_relative(stardust, 942e4, 0.3);
    assert_near(ew_heating_wall_temperature(stardust, 0.85), 3446, 1);
    assert_relative(ew_heating_ideal_standoff(2), 0.3214508, 1e-4);
    assert_relative(ew_heating_ideal_standoff(10), 0.1477091, 1e-4);
    assert_relative(ew_heating_standoff(1.4, 2, 680), 0.3214508, 1e-4);
    assert_near(ew_heating_standoff(1.4, 25, 7800), 0.05, 0.005);
    assert_relative(ew_heating_peak_pressure(1.4, 5), 1.80877, 1e-4);
    assert_relative(ew_heating_peak_pressure(1.4, 25), 1.838137, 1e-4);
}

TEST(mars_air_every_altitude_is_in_hydrostatic_balance) {
    assert_relative(ew_air_mars(0).density, 0.0155, 0.01);
    for (int meters = -4500; meters < 200000; meters += 1000) {
        const double gravity = 3.73 * pow(3389500.0 / (3389500 + meters), 2);
        assert_relative(ew_air_mars(meters - 1).pressure - ew_air_mars(meters + 1).pressure,
                        2 * ew_air_mars(meters).density * gravity, 1e-3);
    }
    assert_near(ew_air_mars(1e12).density, 0, 1e-30);
}

/* A re-entry at rest in a wind, with a camera that views its hull from the side. */
typedef struct reentry_fixture {
    test_host host;
    ew_part parts[2];
    ew_reentry_desc desc;
    ew_reentry reentry;
} reentry_fixture;

static void set_flow(reentry_fixture *fixture, ew_vec3 wind, double density) {
    assert_ok(
        ew_world_set_air(fixture->host.world, &(ew_air){250, density * 287 * 250, density, wind}));
}

/* A `mesh` of nullptr selects a sphere of radius 1 m. The second part is a smaller copy of the
 * first, downstream of it. */
static void open_fixture(reentry_fixture *fixture, const ew_mesh_desc *mesh, uint32_t part_count) {
    ew_hull hull;
    test_host_open(&fixture->host);
    fixture->host.view.camera =
        ew_camera_look_at((ew_vec3){3, 0, 30}, (ew_vec3){3, 0, 0}, 13, 2, 0.1, 1000);
    assert_ok(mesh ? ew_hull_create(fixture->host.world, mesh, &hull)
                   : ew_scene_create_sphere_hull(fixture->host.world, &hull));
    fixture->parts[0] = ew_part_default(hull);
    fixture->parts[1] = (ew_part){hull, {2, 1.5, 0}, {0, 0, 0, 1}, 0.7};
    fixture->desc = ew_reentry_desc_default();
    set_flow(fixture, (ew_vec3){7000, 0, 0}, 3e-4);
    assert_ok(ew_reentry_create(fixture->host.world, &fixture->desc, fixture->parts, part_count,
                                &fixture->reentry));
}

static ew_reentry_report get_report(reentry_fixture *fixture) {
    ew_reentry_report report;
    assert_ok(ew_reentry_get_report(fixture->host.world, fixture->reentry, &report));
    return report;
}

static ew_view_record draw_and_get_record(reentry_fixture *fixture) {
    ew_frame frame;
    ew_frame_record record;
    assert_ok(ew_world_publish(fixture->host.world, &frame));
    test_image image = test_host_draw(&fixture->host, frame);
    image_free(&image);
    assert_ok(ew_frame_get_record(fixture->host.world, frame, &record));
    assert_ok(ew_frame_release(fixture->host.world, frame));
    record.views[0].dispatches += record.dispatches;
    return record.views[0];
}

/* Returns the maximum difference between `a` and `b`, asserts that `a` is not dark, and frees
 * both. */
static double compute_max_difference(test_image a, test_image b) {
    const double max_difference = image_get_max_difference(&a, &b);
    assert_ge(image_sum_rgb(&a), 50);
    image_free(&a);
    image_free(&b);
    return max_difference;
}

TEST(heat_flux_scales_with_speed_cubed_and_root_of_density) {
    reentry_fixture fixture;
    open_fixture(&fixture, nullptr, 1);
    set_flow(&fixture, (ew_vec3){0, 3000, 0}, 1e-4);
    const double flux = get_report(&fixture).heat_flux;
    assert_relative(flux, 1.7415e-4 * 0.01 * 27e9, 0.02);
    set_flow(&fixture, (ew_vec3){0, 6000, 0}, 1e-4);
    assert_relative(get_report(&fixture).heat_flux, 8 * flux, 1e-12);
    set_flow(&fixture, (ew_vec3){0, 3000, 0}, 4e-4);
    assert_relative(get_report(&fixture).heat_flux, 2 * flux, 1e-12);
    test_host_close(&fixture.host);
}

TEST(reentry_in_vacuum_at_rest_in_orbit_or_slow_draws_nothing) {
    const double flows[][2] = {{7800, 0}, {0, 1.2}, {7800, 2e-9}, {600, 1.2}};
    for (size_t i = 0; i < EW_COUNT(flows); i++) {
        reentry_fixture fixture;
        open_fixture(&fixture, nullptr, 1);
        set_flow(&fixture, (ew_vec3){flows[i][0], 0, 0}, flows[i][1]);
        test_host_run_until(&fixture.host, 30, 0.5);
        const ew_view_record record = draw_and_get_record(&fixture);
        assert_int_equal(record.dispatches + record.draws, 0);
        assert_int_equal(get_report(&fixture).heat_flux > 0, i >= 2);
        assert_le(get_report(&fixture).wall_temperature, 600);
        test_host_close(&fixture.host);
    }
}

TEST(wall_temperature_any_frame_rate_decays_until_nothing_is_drawn) {
    for (size_t rate = 0; rate < FRAME_RATE_COUNT; rate++) {
        reentry_fixture fixture;
        open_fixture(&fixture, nullptr, 1);
        test_host_run_until(&fixture.host, frame_rates[rate], 1);
        const ew_reentry_report hot = get_report(&fixture);
        assert_relative(0.85 * 5.670374e-8 * pow(hot.wall_temperature, 4), hot.heat_flux, 1e-9);
        set_flow(&fixture, (ew_vec3){}, 3e-4);
        test_host_run_until(&fixture.host, frame_rates[rate], 2.003);
        assert_relative(get_report(&fixture).wall_temperature,
                        hot.wall_temperature * exp(-1.003 / fixture.desc.thermal_lag), 1e-6);
        assert_int_equal(draw_and_get_record(&fixture).reentries, 1);
        test_host_run_until(&fixture.host, frame_rates[rate], 4.2);
        const ew_view_record record = draw_and_get_record(&fixture);
        assert_int_equal(record.dispatches + record.draws, 0);
        test_host_close(&fixture.host);
    }
}

TEST(nose_radius_any_flow_direction_is_that_of_windward_side) {
    const ew_mesh_desc cube = get_cube_mesh();
    reentry_fixture fixture;
    open_fixture(&fixture, nullptr, 1);
    for (uint32_t i = 0; i < 200; i++) {
        rng random = {i};
        fixture.parts[0].scale = sample_log_uniform(&random, 0.01, 100);
        fixture.parts[0].position.y = sample_uniform(&random, -500, 500);
        assert_ok(ew_reentry_set_parts(fixture.host.world, fixture.reentry, fixture.parts, 1));
        set_flow(&fixture,
                 (ew_vec3){sample_uniform(&random, -9, 9), sample_uniform(&random, -9, 9),
                           sample_uniform(&random, -9, 9)},
                 1);
        assert_relative(get_report(&fixture).nose_radius, fixture.parts[0].scale, 0.035);
    }
    test_host_close(&fixture.host);
    open_fixture(&fixture, &cube, 1);
    assert_relative(get_report(&fixture).nose_radius, 3.17, 0.02);
    set_flow(&fixture, (ew_vec3){1, 1, 1}, 1);
    assert_le(get_report(&fixture).nose_radius, 0.15);
    test_host_close(&fixture.host);
}

static void hide_trail(reentry_fixture *fixture) {
    fixture->desc.trail_color = (ew_vec3){};
    assert_ok(ew_reentry_set_desc(fixture->host.world, fixture->reentry, &fixture->desc));
}

TEST(parts_changed_take_effect_in_next_frame_only) {
    for (size_t rate = 0; rate < FRAME_RATE_COUNT; rate++) {
        reentry_fixture two_parts;
        reentry_fixture single_part;
        open_fixture(&two_parts, nullptr, 2);
        open_fixture(&single_part, nullptr, 1);
        hide_trail(&two_parts);
        hide_trail(&single_part);
        test_host_run_until(&two_parts.host, frame_rates[rate], 0.5);
        test_host_run_until(&single_part.host, 60, 0.5);
        ew_frame retained;
        assert_ok(ew_world_publish(two_parts.host.world, &retained));
        const test_image before = test_host_draw(&two_parts.host, retained);
        assert_ge(compute_max_difference(test_host_capture(&two_parts.host),
                                         test_host_capture(&single_part.host)),
                  0.5);

        assert_ok(
            ew_reentry_set_parts(two_parts.host.world, two_parts.reentry, two_parts.parts, 1));
        assert_near(compute_max_difference(test_host_capture(&two_parts.host),
                                           test_host_capture(&single_part.host)),
                    0, 0);
        assert_ok(ew_reentry_set_parts(single_part.host.world, single_part.reentry,
                                       single_part.parts, 2));
        assert_near(compute_max_difference(test_host_draw(&two_parts.host, retained),
                                           test_host_capture(&single_part.host)),
                    0, 0);

        /* The retained frame stays valid after its hull is destroyed. */
        const ew_mesh_desc cube = get_cube_mesh();
        assert_ok(ew_reentry_destroy(two_parts.host.world, two_parts.reentry));
        assert_ok(ew_hull_destroy(two_parts.host.world, two_parts.parts[0].hull));
        for (int i = 0; i < 3 && rate == 0; i++) {
            assert_ok(ew_hull_create(two_parts.host.world, &cube, &(ew_hull){}));
        }
        assert_near(compute_max_difference(before, test_host_draw(&two_parts.host, retained)), 0,
                    0);
        test_host_close(&two_parts.host);
        test_host_close(&single_part.host);
    }
}

static test_image render_hull(const ew_mesh_desc *mesh, double scale) {
    reentry_fixture fixture;
    open_fixture(&fixture, mesh, 1);
    fixture.parts[0].rotation = ew_quat_from_rotation_vector((ew_vec3){0.3, 0.2, 0.1});
    fixture.parts[0].scale = scale;
    fixture.desc.embers = 0;
    assert_ok(ew_reentry_set_desc(fixture.host.world, fixture.reentry, &fixture.desc));
    assert_ok(ew_reentry_set_parts(fixture.host.world, fixture.reentry, fixture.parts, 1));
    assert_ok(test_host_advance(&fixture.host, 0));
    const test_image image = test_host_capture(&fixture.host);
    test_host_close(&fixture.host);
    return image;
}

/* The soup is unwelded, uses other units, and consists of slivers with random winding. It lacks its
 * leeward face and has a distant degenerate triangle. */
TEST(hull_from_triangle_soup_matches_clean_mesh) {
    enum {
        SLIVER_COUNT = 200
    };
    static ew_vec3f positions[3 * (10 * SLIVER_COUNT + 1)] = {
        {9e3F, 0, 0}, {9e3F, 0, 0}, {0, 9e3F, 0}};
    static uint32_t indices[EW_COUNT(positions)] = {0, 1, 2};
    const ew_mesh_desc cube = get_cube_mesh();
    const ew_vec3f *clean = (const ew_vec3f *)cube.positions;
    for (uint32_t i = 3; i < EW_COUNT(positions); i++) {
        const size_t sliver = i / 3 - 1;
        const uint32_t *triangle = &cube.indices[3 * (sliver / SLIVER_COUNT)];
        const ew_vec3 edge_point =
            ew_vec3_lerp(ew_from_vec3f(clean[triangle[1]]), ew_from_vec3f(clean[triangle[2]]),
                         (double)(sliver % SLIVER_COUNT + i % 3 - 1) / SLIVER_COUNT);
        positions[i] = ew_to_vec3f(
            ew_vec3_scale(i % 3 ? edge_point : ew_from_vec3f(clean[triangle[0]]), 0.01));
        indices[i] = ew_hash(7, i / 3) % 2 ? i : i + 2 - 2 * (i % 3);
    }
    const ew_mesh_desc soup = {&positions[0].x, EW_COUNT(positions), 0, indices,
                               EW_COUNT(positions) / 3};
    test_image soup_image = render_hull(&soup, 100);
    test_image clean_image = render_hull(&cube, 1);
    assert_ge(image_sum_rgb(&clean_image), 50);
    assert_le(image_sum_differences(&soup_image, &clean_image), 0.05 * image_sum_rgb(&clean_image));
    image_free(&soup_image);
    image_free(&clean_image);
}

static void assert_rejected(const reentry_fixture *fixture, ew_result result, ew_result expected,
                            const char *expected_message) {
    assert_int_equal(result, expected);
    assert_contains(ew_world_error(fixture->host.world), expected_message);
}

TEST(hull_invalid_mesh_is_rejected_without_change) {
    const float line[] = {0, 0, 0, 1, 1, 1, 2, 2, 2, NAN, 0, 0};
    const uint32_t indices[] = {0, 1, 2, 3, 4};
    reentry_fixture fixture;
    ew_hull hull;
    open_fixture(&fixture, nullptr, 1);
    ew_world *world = fixture.host.world;
    const double flux = get_report(&fixture).heat_flux;
    assert_rejected(&fixture, ew_hull_create(world, &(ew_mesh_desc){}, &hull), EW_ERROR_INVALID,
                    "no triangles");
    assert_rejected(&fixture, ew_hull_create(world, &(ew_mesh_desc){line, 4, 0, indices, 1}, &hull),
                    EW_ERROR_INVALID, "any area");
    assert_rejected(&fixture,
                    ew_hull_create(world, &(ew_mesh_desc){line, 4, 0, indices + 1, 1}, &hull),
                    EW_ERROR_INVALID, "vertex 3 must be finite");
    assert_rejected(&fixture, ew_hull_create(world, &(ew_mesh_desc){line, 2, 0, indices, 1}, &hull),
                    EW_ERROR_INVALID, "indices[2] is 2");
    assert_rejected(&fixture,
                    ew_hull_create(world, &(ew_mesh_desc){line, 4, 0, indices, 1 << 30}, &hull),
                    EW_ERROR_LIMIT, "20000000");
    assert_near(get_report(&fixture).heat_flux, flux, 0);
    test_host_close(&fixture.host);
    assert_int_equal(fixture.host.allocations.live_count, 0);
}

TEST(reentry_invalid_part_or_parameter_is_rejected_without_change) {
    reentry_fixture fixture;
    open_fixture(&fixture, nullptr, 1);
    ew_world *world = fixture.host.world;
    const double flux = get_report(&fixture).heat_flux;
    assert_rejected(&fixture, ew_hull_destroy(world, fixture.parts[0].hull), EW_ERROR_INVALID,
                    "still a part");
    fixture.parts[0].scale = 5;
    fixture.parts[1].scale = 0;
    assert_rejected(&fixture, ew_reentry_set_parts(world, fixture.reentry, fixture.parts, 2),
                    EW_ERROR_INVALID, "parts[1]: scale");
    fixture.parts[1] = ew_part_default((ew_hull){});
    assert_rejected(&fixture,
                    ew_reentry_create(world, &fixture.desc, fixture.parts, 2, &(ew_reentry){}),
                    EW_ERROR_STALE, "parts[1]");
    assert_rejected(&fixture, ew_reentry_set_parts(world, fixture.reentry, fixture.parts, 1025),
                    EW_ERROR_LIMIT, "1024");
    fixture.desc.nose_radius = 0;
    assert_rejected(&fixture, ew_reentry_set_desc(world, fixture.reentry, &fixture.desc),
                    EW_ERROR_INVALID, "nose_radius");
    assert_ok(ew_reentry_get_desc(world, fixture.reentry, &fixture.desc));
    assert_near(fixture.desc.nose_radius, EW_AUTO, 0);
    assert_near(get_report(&fixture).heat_flux, flux, 0);

    const ew_pose pose = ew_pose_default();
    assert_ok(ew_body_create(world, &pose, &fixture.desc.parent));
    assert_ok(ew_reentry_set_desc(world, fixture.reentry, &fixture.desc));
    assert_ok(ew_body_destroy(world, fixture.desc.parent));
    assert_rejected(&fixture, ew_reentry_destroy(world, fixture.reentry), EW_ERROR_STALE,
                    "re-entry");
    assert_ok(ew_hull_destroy(world, fixture.parts[0].hull));
    assert_ok(test_host_advance(&fixture.host, EW_TICKS_PER_SECOND));
    test_host_close(&fixture.host);
    assert_int_equal(fixture.host.allocations.live_count, 0);
}

TEST(steady_frame_many_hulls_adds_no_pass_or_allocation) {
    reentry_fixture fixture;
    open_fixture(&fixture, nullptr, 2);
    assert_ok(ew_world_prepare(fixture.host.world, &fixture.host.view));
    test_host_run_until(&fixture.host, 60, 0.1);
    const ew_view_record one = draw_and_get_record(&fixture);
    for (int i = 1; i < 300; i++) {
        fixture.desc.position = (ew_vec3){0, (i % 20 - 10) * 0.3, -0.1 * i};
        assert_ok(ew_reentry_create(fixture.host.world, &fixture.desc, fixture.parts, 1,
                                    &(ew_reentry){}));
    }
    test_host_run_until(&fixture.host, 60, 3.2);
    const ew_view_record many = draw_and_get_record(&fixture);
    assert_int_equal(many.reentries, 300);
    assert_le(many.dispatches + many.draws, one.dispatches + one.draws);
    const long call_count = fixture.host.allocations.call_count;
    assert_ok(ew_reentry_set_parts(fixture.host.world, fixture.reentry, fixture.parts, 2));
    test_host_run_until(&fixture.host, 60, 3.25);
    draw_and_get_record(&fixture);
    assert_int_equal(fixture.host.allocations.call_count, call_count);
    test_host_close(&fixture.host);
}

TEST(motion_vectors_reentry_beside_plume_follow_reentry) {
    reentry_fixture fixture;
    open_fixture(&fixture, nullptr, 1);
    const ew_pose rising = {
        .position = {0, -6, 0}, .velocity = {0, 6, 0}, .rotation = {0, 0, 0, 1}};
    ew_plume_desc plume = get_plume_preset("ion");
    plume.position.y = -2.6;
    plume.direction = (ew_vec3){1, -0.2, 0};
    assert_ok(ew_body_create(fixture.host.world, &rising, &fixture.desc.parent));
    assert_ok(ew_plume_create(fixture.host.world, &plume, &(ew_plume){}));
    fixture.desc.brightness = 10;
    assert_ok(ew_reentry_set_desc(fixture.host.world, fixture.reentry, &fixture.desc));
    test_host_run_until(&fixture.host, 10, 1);
    assert_int_equal(draw_and_get_record(&fixture).plumes, 1);
    const uint32_t height = wgpuTextureGetHeight(fixture.host.view.color);
    fixture.host.view.previous_camera = fixture.host.view.camera;
    fixture.host.view.motion =
        test_host_create_texture(2 * height, height, WGPUTextureFormat_RG16Float, 1);
    assert_ok(test_host_advance(&fixture.host, 61 * EW_TICKS_PER_SECOND / 60));
    draw_and_get_record(&fixture);
    test_image motion = image_read(get_test_device(), fixture.host.view.motion);
    const double span = 60 * tan(6.5 * EW_DEGREE);
    for (size_t x = height * 5 / 8; x < height * 7 / 4; x += height / 4) {
        assert_relative(image_get_pixel(&motion, x, height / 2)[1], -0.1 / span, 0.06);
    }
    image_free(&motion);
    wgpuTextureRelease(fixture.host.view.motion);
    test_host_close(&fixture.host);
}

TEST(image_random_parameters_parts_flow_and_camera_is_finite) {
    const ew_mesh_desc cube = get_cube_mesh();
    const ew_field_table *table = ew_reentry_fields();
    reentry_fixture fixture;
    int lit_count = 0;
    open_fixture(&fixture, &cube, 2);
    for (uint32_t i = 0; i < 150; i++) {
        rng random = {i};
        const double size = sample_log_uniform(&random, 0.01, 100);
        const ew_vec3 flow = {sample_uniform(&random, -1, 1) * (i % 3 > 0), 1,
                              sample_uniform(&random, -1, 1) * (i % 3 > 0)};
        const ew_vec3 eye = {sample_uniform(&random, -1, 1) * (i % 6 > 0),
                             sample_uniform(&random, -1, 1),
                             sample_uniform(&random, 1e-4, i % 6 ? 1 : 1e-4)};
        ew_reentry_desc desc = ew_reentry_desc_default();
        for (const ew_field *field = table->fields + 4; field < table->fields + table->count;
             field++) {
            const double value = sample_field_value(&random, field);
            assert_ok(sample_uniform(&random, 0, 1) < 0.2
                          ? ew_field_set(field, &desc, (double[]){value, 0, value}, nullptr)
                          : EW_OK);
        }
        fixture.parts[0].scale = size;
        fixture.parts[1] = (ew_part){
            fixture.parts[0].hull, ew_vec3_scale(eye, size * sample_log_uniform(&random, 0.1, 30)),
            ew_quat_from_rotation_vector(flow), size * sample_log_uniform(&random, 0.01, 1)};
        fixture.host.view.camera =
            ew_camera_look_at(ew_vec3_scale(eye, size * sample_log_uniform(&random, 0.3, 3000)),
                              (ew_vec3){}, 40, 2, 0.01, 1e6);
        fixture.host.view.quality = (ew_quality)(i % EW_QUALITY_REFERENCE);
        set_flow(&fixture, ew_vec3_scale(flow, sample_log_uniform(&random, 2000, 70000)),
                 sample_log_uniform(&random, 1e-7, 1));
        assert_ok(ew_reentry_set_desc(fixture.host.world, fixture.reentry, &desc));
        assert_ok(ew_reentry_set_parts(fixture.host.world, fixture.reentry, fixture.parts, 2));
        assert_ok(test_host_advance(&fixture.host, i * EW_TICKS_PER_SECOND / 50));
        test_image image = test_host_capture(&fixture.host);
        assert_between(image_sum_rgb(&image), 0, 1e12);
        assert_between(get_report(&fixture).wall_temperature + get_report(&fixture).standoff, 0,
                       1e9);
        lit_count += image_sum_rgb(&image) > 0;
        image_free(&image);
    }
    assert_ge(lit_count, 130);
    test_host_close(&fixture.host);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(heating_relations_match_worked_values),
        cmocka_unit_test(mars_air_every_altitude_is_in_hydrostatic_balance),
        cmocka_unit_test(heat_flux_scales_with_speed_cubed_and_root_of_density),
        cmocka_unit_test(reentry_in_vacuum_at_rest_in_orbit_or_slow_draws_nothing),
        cmocka_unit_test(wall_temperature_any_frame_rate_decays_until_nothing_is_drawn),
        cmocka_unit_test(nose_radius_any_flow_direction_is_that_of_windward_side),
        cmocka_unit_test(parts_changed_take_effect_in_next_frame_only),
        cmocka_unit_test(hull_from_triangle_soup_matches_clean_mesh),
        cmocka_unit_test(hull_invalid_mesh_is_rejected_without_change),
        cmocka_unit_test(reentry_invalid_part_or_parameter_is_rejected_without_change),
        cmocka_unit_test(steady_frame_many_hulls_adds_no_pass_or_allocation),
        cmocka_unit_test(motion_vectors_reentry_beside_plume_follow_reentry),
        cmocka_unit_test(image_random_parameters_parts_flow_and_camera_is_finite),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
