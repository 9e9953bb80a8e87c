/* Tests of trails on bodies and of ribbons on particles. */
#include "support/check.h"

#include "support/particle_list.h"

/* Opens a host whose camera looks along -Z at an area of 96 x 48 m, at 1 m per pixel. */
static void open_wide_view(test_host *host) {
    test_host_open_zero_gravity(host);
    host->view.camera = ew_camera_look_at((ew_vec3){0, 0, 1000}, (ew_vec3){},
                                          2 * atan(0.024) / EW_DEGREE, 2, 1, 1e5);
}

static ew_body add_body(test_host *host, ew_vec3 position, ew_vec3 velocity) {
    ew_body body;
    assert_ok(ew_body_create(host->world, &(ew_pose){position, velocity, {0, 0, 0, 1}}, &body));
    return body;
}

static ew_trail_desc make_trail_desc(ew_body body, double life) {
    ew_trail_desc desc = ew_trail_desc_default();
    desc.parent = body;
    desc.life = life;
    desc.width = 4;
    return desc;
}

static ew_trail add_trail(test_host *host, ew_trail_desc desc) {
    ew_trail trail;
    assert_ok(ew_trail_create(host->world, &desc, &trail));
    return trail;
}

static ew_trail_report get_report(test_host *host, ew_trail trail) {
    ew_trail_report report;
    assert_ok(ew_trail_get_report(host->world, trail, &report));
    return report;
}

/* Returns the length in pixels of a 4 m wide ribbon, estimated from its total radiance. Frees
 * `image`. */
static double measure_length(test_image image) {
    const double length = image_sum_channel(&image, 0) / (4 * 3 * EW_PI / 16);
    image_free(&image);
    return length;
}

TEST(trails_any_frame_rate_or_reused_slot_have_exact_length) {
    for (size_t rate = 0; rate < FRAME_RATE_COUNT; rate++) {
        test_host host;
        open_wide_view(&host);
        for (int round = 1; round <= 2; round++) {
            ew_body bodies[300];
            ew_trail trails[300];
            for (size_t i = 0; i < EW_COUNT(trails); i++) {
                bodies[i] = add_body(&host, (ew_vec3){-50, round == 1 ? -12 : 12, -(double)i / 100},
                                     (ew_vec3){100, 0, 0});
                trails[i] = add_trail(&host, make_trail_desc(bodies[i], 0.5));
                assert_le(trails[i].index, 299);
            }
            test_host_run_until(&host, frame_rates[rate], 2 * round - 2 + 0.7713);
            test_image image = test_host_capture(&host);
            for (size_t i = 0; i < (size_t)image.width * image.height; i++) {
                const size_t row = i / image.width;
                assert_true(image.pixels[4 * i] == 0 ||
                            fabs((double)row + 0.5 - (round == 1 ? 36 : 12)) < 2);
            }
            assert_relative(measure_length(image), 300 * 50, 0.02);
            for (size_t i = 0; i < EW_COUNT(trails); i++) {
                assert_near(get_report(&host, trails[i]).length, 50, 1e-4);
                assert_ok(ew_body_destroy(host.world, bodies[i]));
            }
            test_host_run_until(&host, frame_rates[rate], 2 * round);
        }
        test_host_close(&host);
    }
}

/* The paths are circles with seeded radii and speeds, sampled once per frame. */
TEST(trail_on_circular_path_stays_on_circle) {
    for (uint32_t seed = 0; seed < 12; seed++) {
        const double radius = 6 + 14 * ew_random(seed, 0);
        const double angular_speed = 1 + 5 * ew_random(seed, 1);
        test_host host;
        open_wide_view(&host);
        const ew_pose spinning = {.rotation = {0, 0, 0, 1}, .spin = {0, 0, angular_speed}};
        ew_trail_desc desc = make_trail_desc((ew_body){}, 1);
        assert_ok(ew_body_create(host.world, &spinning, &desc.parent));
        desc.position.x = radius;
        desc.points = 12 + 10 * seed;
        const ew_trail trail = add_trail(&host, desc);
        test_host_run_until(&host, frame_rates[seed % FRAME_RATE_COUNT], 1.5);
        assert_relative(get_report(&host, trail).length, radius * angular_speed, 0.002);
        test_image image = test_host_capture(&host);
        for (size_t y = 0; y < image.height; y++) {
            for (size_t x = 0; x < image.width; x++) {
                const double radial_error =
                    fabs(hypot((double)x - 47.5, (double)y - 23.5) - radius);
                assert_le(image_get_pixel(&image, x, y)[0], radial_error > 2.2 ? 0 : 1.06);
            }
        }
        assert_relative(measure_length(image), radius * angular_speed, 0.03);
        test_host_close(&host);
    }
}

TEST(trail_end_on_or_at_rest_preserves_radiance) {
    const ew_vec3 velocities[] = {{0, 0, 100}, {0, 0, -100}, {1e-3, 0, 100}, {0, 0, 0}};
    for (size_t i = 0; i < EW_COUNT(velocities); i++) {
        test_host host;
        open_wide_view(&host);
        add_trail(&host,
                  make_trail_desc(
                      add_body(&host, ew_vec3_scale(velocities[i], -0.75), velocities[i]), 0.5));
        test_host_run_until(&host, 60, 1);
        assert_near(measure_length(test_host_capture(&host)), ew_length(velocities[i]) / 2, 2.5);
        test_host_close(&host);
    }
}

TEST(trail_after_teleport_or_reparent_starts_new_strand) {
    for (int variant = 0; variant < 3; variant++) {
        test_host host;
        open_wide_view(&host);
        ew_trail_desc desc =
            make_trail_desc(add_body(&host, (ew_vec3){-40, -15, 0}, (ew_vec3){20, 0, 0}), 3);
        const ew_trail trail = add_trail(&host, desc);
        const ew_pose destination = {{10, 15, 0}, {20, 0, 0}, {0, 0, 0, 1}};
        test_host_run_until(&host, 60, variant == 0 ? 0.99 : 1);
        if (variant < 2) {
            assert_ok(ew_body_teleport(host.world, desc.parent, EW_TICKS_PER_SECOND, &destination));
        } else {
            desc.parent = add_body(&host, destination.position, destination.velocity);
            assert_ok(ew_trail_set_desc(host.world, trail, &desc));
        }
        test_host_run_until(&host, 60, 2);
        assert_near(get_report(&host, trail).length, 40, 1e-4);
        assert_int_equal(get_report(&host, trail).strands, 2);
        assert_relative(measure_length(test_host_capture(&host)), 40, 0.02);
        test_host_close(&host);
    }
}

static test_image render_shifted_trail(ew_vec3 shift, ew_vec3 boost, int frame_rate) {
    test_host host;
    open_wide_view(&host);
    ew_trail_desc desc;
    assert_ok(ew_trail_desc_preset(&desc, "smoke_trail", nullptr));
    desc.width = 70;
    desc.parent = add_body(&host, (ew_vec3){-50, 0, 0}, (ew_vec3){45, 3, 0});
    add_trail(&host, desc);
    test_host_run_until(&host, frame_rate, 1);
    assert_ok(ew_world_shift_origin(host.world, shift, boost));
    test_host_run_until(&host, frame_rate, 2);
    host.view.camera.position = ew_vec3_sub(host.view.camera.position, ew_vec3_add(shift, boost));
    const test_image image = test_host_capture(&host);
    test_host_close(&host);
    return image;
}

/* One pixel covers 1 m, so an error of 1 mm changes an edge pixel by about 0.001. */
TEST(trail_any_origin_shift_or_frame_rate_is_unchanged) {
    test_image expected = render_shifted_trail((ew_vec3){}, (ew_vec3){}, 60);
    assert_ge(image_sum_rgb(&expected), 100);
    for (size_t rate = 0; rate < FRAME_RATE_COUNT; rate++) {
        test_image shifted = render_shifted_trail(
            (ew_vec3){1e4, -3e3, 500}, (ew_vec3){rate % 2 ? 7800 : 0, 0, 0}, frame_rates[rate]);
        assert_le(image_get_max_difference(&expected, &shifted), 0.001);
        image_free(&shifted);
    }
    image_free(&expected);
}

TEST(trail_in_wind_is_advected) {
    test_host host;
    open_wide_view(&host);
    ew_air air = ew_air_standard(0);
    air.wind = (ew_vec3){30, 0, 0};
    assert_ok(ew_world_set_air(host.world, &air));
    const ew_trail trail = add_trail(&host, make_trail_desc((ew_body){}, 1));
    test_host_run_until(&host, 60, 2);
    assert_near(get_report(&host, trail).length, 30, 1e-4);
    test_host_close(&host);
}

TEST(trail_after_destroy_remains_until_expired) {
    test_host host;
    open_wide_view(&host);
    ew_air air = ew_air_standard(0);
    air.wind = (ew_vec3){30, 0, 0};
    assert_ok(ew_world_set_air(host.world, &air));
    const ew_trail trail = add_trail(&host, make_trail_desc((ew_body){}, 1));
    test_host_run_until(&host, 60, 2);
    assert_ok(ew_trail_destroy(host.world, trail));
    assert_int_equal(ew_trail_destroy(host.world, trail), EW_ERROR_STALE);
    test_host_run_until(&host, 60, 2.5);
    test_image image = test_host_capture(&host);
    assert_le(image_get_pixel(&image, 48 + 10, 24)[0], 0);
    assert_ge(image_get_pixel(&image, 48 + 22, 24)[0], 0.8);
    assert_relative(measure_length(image), 15, 0.03);
    test_host_run_until(&host, 60, 3.1);
    assert_le(measure_length(test_host_capture(&host)), 0);
    test_host_close(&host);
}

TEST(steady_frame_with_trail_allocates_nothing) {
    test_host host;
    open_wide_view(&host);
    add_trail(&host,
              make_trail_desc(add_body(&host, (ew_vec3){-40, 0, 0}, (ew_vec3){20, 0, 0}), 0.3));
    test_host_run_until(&host, 60, 1);
    long call_count = 0;
    for (int frame = 0; frame < 90; frame++) {
        call_count = frame == 10 ? host.allocations.call_count : call_count;
        test_host_run_until(&host, 60, 1 + (frame + 1) / 60.0);
        assert_relative(measure_length(test_host_capture(&host)), 6, 0.03);
    }
    assert_int_equal(host.allocations.call_count, call_count);
    test_host_close(&host);
}

TEST(retained_frame_after_trail_moves_draws_same_image) {
    test_host host;
    ew_frame retained;
    open_wide_view(&host);
    add_trail(&host,
              make_trail_desc(add_body(&host, (ew_vec3){-40, 0, 0}, (ew_vec3){20, 0, 0}), 0.3));
    test_host_run_until(&host, 60, 1);
    assert_ok(ew_world_publish(host.world, &retained));
    test_image before = test_host_draw(&host, retained);
    for (int frame = 0; frame < 90; frame++) {
        test_host_run_until(&host, 60, 1 + (frame + 1) / 60.0);
        assert_relative(measure_length(test_host_capture(&host)), 6, 0.03);
    }
    test_image after = test_host_draw(&host, retained);
    assert_le(image_get_max_difference(&before, &after), 0);
    image_free(&before);
    image_free(&after);
    test_host_close(&host);
}

TEST(trail_width_in_pixels_is_independent_of_depth) {
    test_host host;
    open_wide_view(&host);
    ew_trail_desc desc =
        make_trail_desc(add_body(&host, (ew_vec3){-400, 0, -9000}, (ew_vec3){800, 0, 0}), 1);
    desc.width_unit = EW_UNIT_PIXELS;
    add_trail(&host, desc);
    test_host_run_until(&host, 60, 1);
    assert_relative(measure_length(test_host_capture(&host)), 80, 0.03);
    test_host_close(&host);
}

TEST(trail_texture_runs_from_head_to_tail) {
    const uint8_t texels[] = {255, 0, 0, 255, 255, 0, 0, 255, 0, 0, 255, 255, 0, 0, 255, 255};
    test_host host;
    open_wide_view(&host);
    ew_trail_desc desc =
        make_trail_desc(add_body(&host, (ew_vec3){-400, 0, -9000}, (ew_vec3){800, 0, 0}), 1);
    desc.width_unit = EW_UNIT_PIXELS;
    const ew_trail trail = add_trail(&host, desc);
    test_host_run_until(&host, 60, 1);
    assert_ok(ew_image_create(host.world, &(ew_image_desc){4, 1, texels}, &desc.texture));
    assert_ok(ew_trail_set_desc(host.world, trail, &desc));
    test_image image = test_host_capture(&host);
    assert_near(image_get_pixel(&image, 80, 24)[0] - image_get_pixel(&image, 80, 24)[2], 1, 0.05);
    assert_near(image_get_pixel(&image, 16, 24)[2] - image_get_pixel(&image, 16, 24)[0], 1, 0.05);
    image_free(&image);
    test_host_close(&host);
}

TEST(trail_texture_on_wide_ribbon_stays_sharp) {
    uint8_t texels[64][4];
    for (size_t i = 0; i < EW_COUNT(texels); i++) {
        memset(texels[i], i / 4 % 2 ? 0 : 255, 3);
        texels[i][3] = 255;
    }
    test_host host;
    open_wide_view(&host);
    ew_trail_desc desc =
        make_trail_desc(add_body(&host, (ew_vec3){-40, 0, 0}, (ew_vec3){80, 0, 0}), 1);
    desc.width = 24;
    assert_ok(ew_image_create(host.world, &(ew_image_desc){EW_COUNT(texels), 1, texels[0]},
                              &desc.texture));
    add_trail(&host, desc);
    test_host_run_until(&host, 60, 1);
    test_image image = test_host_capture(&host);
    assert_near(image_get_pixel(&image, 45, 24)[0], 1, 0.05);
    assert_near(image_get_pixel(&image, 50, 24)[0], 0, 0.05);
    image_free(&image);
    test_host_close(&host);
}

TEST(trail_invalid_desc_is_rejected_by_name) {
    test_host host;
    open_wide_view(&host);
    ew_trail trail;
    ew_trail_desc desc = make_trail_desc((ew_body){}, NAN);
    assert_int_equal(ew_trail_create(host.world, &desc, &trail), EW_ERROR_INVALID);
    assert_contains(ew_world_error(host.world), "life");
    desc = make_trail_desc((ew_body){7, 1}, 1);
    assert_int_equal(ew_trail_create(host.world, &desc, &trail), EW_ERROR_STALE);
    desc = make_trail_desc((ew_body){}, 1);
    desc.points = 4096;
    ew_result result = EW_OK;
    while (result == EW_OK) {
        result = ew_trail_create(host.world, &desc, &trail);
    }
    assert_int_equal(result, EW_ERROR_LIMIT);
    assert_contains(ew_world_error(host.world), "points is 4096");
    test_host_close(&host);
}

static test_image render_ribbons(ew_simulation simulation, int frame_rate, double seconds) {
    test_host host;
    open_wide_view(&host);
    ew_emitter_desc desc = ew_emitter_desc_default();
    desc.position.x = -45;
    desc.direction = (ew_vec3){1, 0, 0};
    desc.layer_count = 2;
    ew_layer_desc *layers = desc.layers;
    layers[1] = layers[0];
    layers[0].burst = 300;
    layers[0].shape = EW_SHAPE_BOX;
    layers[0].shape_size = (ew_vec3){30, 0, 0};
    layers[0].life = (ew_range){0.9, 0.9};
    layers[0].speed = (ew_range){100, 100};
    layers[0].opacity = 0;
    layers[0].simulation = simulation;
    layers[1].sprite = EW_SPRITE_RIBBON;
    layers[1].trigger = EW_TRIGGER_PATH;
    layers[1].rate = 25;
    layers[1].life = (ew_range){0.5, 0.5};
    layers[1].size = (ew_range){4, 4};
    test_host_add_emitter(&host, &desc);
    test_host_run_until(&host, frame_rate, seconds);
    particle_list particles = read_particles(host.world);
    assert_int_equal(particles.count, seconds < 0.9 ? 300 : 0);
    particle_list_free(&particles);
    const test_image image = test_host_capture(&host);
    test_host_close(&host);
    return image;
}

TEST(particle_ribbons_analytic_and_recurrent_match) {
    const double times[] = {0.21, 0.5, 0.8731, 1.2, 1.41};
    const double expected_lengths[] = {21, 50, 50, 20, 0};
    for (size_t i = 0; i < EW_COUNT(times); i++) {
        test_image analytic = render_ribbons(EW_SIMULATION_ANALYTIC, 60, times[i]);
        test_image recurrent =
            render_ribbons(EW_SIMULATION_RECURRENT, frame_rates[i % FRAME_RATE_COUNT], times[i]);
        assert_le(image_get_max_difference(&analytic, &recurrent), 0.3);
        assert_relative(measure_length(analytic), 300 * expected_lengths[i], 0.02);
        assert_relative(measure_length(recurrent), 300 * expected_lengths[i], 0.02);
    }
}

TEST(trails_after_seek_match_continuous_run) {
    const char *scenes[] = {"vortex", "flares", "tracer"};
    for (size_t i = 0; i < EW_COUNT(scenes); i++) {
        render_fixture sequential;
        const host_session_desc desc = {128, 72, EW_QUALITY_BALANCED, .without_post = true};
        render_fixture_open(&sequential, scenes[i], nullptr, desc);
        for (int frame = 0; frame < 40; frame++) {
            assert_ok(host_session_draw(&sequential.session, ew_ticks_from_seconds(0.31 * frame),
                                        nullptr));
        }
        test_image continuous = render_fixture_draw(&sequential, 12.5);
        test_image seeked = render_scene(scenes[i], OVERRIDES("time=12.5"), desc);
        assert_le(image_get_max_difference(&continuous, &seeked), 0);
        image_free(&continuous);
        image_free(&seeked);
        render_fixture_close(&sequential);
    }
}

/* Returns the report, after 0.3 s, of a trail at `radius` from the axis of a rotor. */
static ew_trail_report measure_rotor_trail(double spin, double radius, int frame_rate) {
    test_host host;
    open_wide_view(&host);
    ew_body rotor;
    ew_body tip;
    assert_ok(ew_body_create(host.world, &(ew_pose){.rotation.w = 1, .spin.z = spin}, &rotor));
    assert_ok(ew_body_create_child(host.world, rotor,
                                   &(ew_pose){.position.x = radius, .rotation.w = 1}, &tip));
    const ew_trail trail = add_trail(&host, make_trail_desc(tip, 0.25));
    test_host_run_until(&host, frame_rate, 0.3);
    const ew_trail_report report = get_report(&host, trail);
    test_host_close(&host);
    return report;
}

TEST(trail_on_fast_rotor_stays_on_circle) {
    const double spins[] = {100, 400, 1000, 10000};
    for (size_t i = 0; i < EW_COUNT(spins); i++) {
        const ew_trail_report report = measure_rotor_trail(spins[i], 1, frame_rates[i]);
        assert_relative(report.length, spins[i] * 0.25, 1e-3);
        assert_near(measure_rotor_trail(spins[i], 1, 30).length, report.length, 0);
        assert_le(measure_rotor_trail(spins[i], 0, 30).points, 66);
    }
    /* Beyond the subdivision limit, the knots are joined by chords of the circle. */
    const ew_trail_report report = measure_rotor_trail(1e6, 1, 30);
    assert_le(report.points, 16384 + 2);
    assert_le(report.length, 2.0 * report.points);
}

TEST(trail_destroyed_in_each_frame_keeps_only_its_points) {
    test_host host;
    open_wide_view(&host);
    ew_trail_desc desc;
    assert_ok(ew_trail_desc_preset(&desc, "smoke_trail", nullptr));
    desc.parent = add_body(&host, (ew_vec3){}, (ew_vec3){100, 0, 0});
    desc.life = 20;
    for (ew_ticks frame = 1; frame <= 10000; frame++) {
        const ew_trail trail = add_trail(&host, desc);
        assert_ok(test_host_advance(&host, frame * EW_TICKS_PER_SECOND / 60));
        assert_ok(ew_trail_destroy(host.world, trail));
        assert_le(trail.index, 20 * 60 + 2);
    }
    assert_le((double)host.allocations.live_bytes, 20e6);
    for (int i = 0; i <= EW_MAX_TRAILS; i++) {
        assert_ok(ew_trail_destroy(host.world, add_trail(&host, desc)));
    }
    test_host_close(&host);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(trails_any_frame_rate_or_reused_slot_have_exact_length),
        cmocka_unit_test(trail_on_circular_path_stays_on_circle),
        cmocka_unit_test(trail_on_fast_rotor_stays_on_circle),
        cmocka_unit_test(trail_destroyed_in_each_frame_keeps_only_its_points),
        cmocka_unit_test(trail_end_on_or_at_rest_preserves_radiance),
        cmocka_unit_test(trail_after_teleport_or_reparent_starts_new_strand),
        cmocka_unit_test(trail_any_origin_shift_or_frame_rate_is_unchanged),
        cmocka_unit_test(trail_in_wind_is_advected),
        cmocka_unit_test(trail_after_destroy_remains_until_expired),
        cmocka_unit_test(steady_frame_with_trail_allocates_nothing),
        cmocka_unit_test(retained_frame_after_trail_moves_draws_same_image),
        cmocka_unit_test(trail_width_in_pixels_is_independent_of_depth),
        cmocka_unit_test(trail_texture_runs_from_head_to_tail),
        cmocka_unit_test(trail_texture_on_wide_ribbon_stays_sharp),
        cmocka_unit_test(trail_invalid_desc_is_rejected_by_name),
        cmocka_unit_test(particle_ribbons_analytic_and_recurrent_match),
        cmocka_unit_test(trails_after_seek_match_continuous_run),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
