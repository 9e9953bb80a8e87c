/* Tests of spawn times and positions at every frame rate. */
#include "support/check.h"
#include "support/particle_list.h"

#define SECOND EW_TICKS_PER_SECOND

static ew_emitter_desc make_stream(double rate, double life) {
    ew_emitter_desc desc = ew_emitter_desc_default();
    desc.layers[0].rate = rate;
    desc.layers[0].life = (ew_range){life, life};
    return desc;
}

static ew_emitter_desc make_burst(uint32_t count) {
    ew_emitter_desc desc = ew_emitter_desc_default();
    desc.layers[0].burst = count;
    return desc;
}

static particle_list simulate_emitter(const ew_emitter_desc *desc, double seconds) {
    test_host host;
    test_host_open_zero_gravity(&host);
    test_host_add_emitter(&host, desc);
    test_host_run_until(&host, 60, seconds);
    const particle_list particles = read_particles(host.world);
    test_host_close(&host);
    return particles;
}

TEST(stream_spawn_k_occurs_at_start_plus_k_over_rate) {
    const double rates[] = {7, 1000, 50000};
    for (size_t i = 0; i < EW_COUNT(rates); i++) {
        ew_emitter_desc desc = make_stream(rates[i], 1);
        desc.start = 0.123;
        particle_list particles = simulate_emitter(&desc, 2.123);
        assert_int_equal(particles.count, (size_t)rates[i]);
        for (size_t k = 0; k < particles.count; k++) {
            assert_int_equal(particles.items[k].id, (uint64_t)rates[i] + 1 + k);
            assert_near(particles.items[k].age, 2 - (double)particles.items[k].id / rates[i], 1e-6);
        }
        particle_list_free(&particles);
    }
}

/* The host supplies one pose per frame, far from the origin, and teleports the body 1 km up at
 * about 0.5 s. */
static particle_list simulate_teleporting_emitter(const ew_emitter_desc *base_desc,
                                                  int frame_rate) {
    test_host host;
    test_host_open_zero_gravity(&host);
    ew_emitter_desc desc = *base_desc;
    ew_pose pose = {{6.4e6, 0, 0}, {300, 0, 0}, {0, 0, 0, 1}};
    assert_ok(ew_body_create(host.world, &pose, &desc.parent));
    test_host_add_emitter(&host, &desc);
    const ew_ticks teleport_time = SECOND / 2 + 1234567;
    for (ew_ticks time = 0; time < SECOND;) {
        const bool is_teleport =
            time < teleport_time && get_next_frame_time(time, frame_rate, SECOND) >= teleport_time;
        time = get_next_frame_time(time, frame_rate, is_teleport ? teleport_time : SECOND);
        pose.position =
            (ew_vec3){6.4e6 + 300 * ew_ticks_to_seconds(time), time >= teleport_time ? 1000 : 0, 0};
        assert_ok(
            (is_teleport ? ew_body_teleport : ew_body_move)(host.world, desc.parent, time, &pose));
        assert_ok(test_host_advance(&host, time));
    }
    const particle_list particles = read_particles(host.world);
    test_host_close(&host);
    return particles;
}

TEST(fast_emitter_with_teleport_spawns_evenly_and_skips_gap) {
    ew_emitter_desc by_distance = make_stream(0, 2);
    by_distance.layers[0].rate_per_metre = 1 / 0.3;
    const ew_emitter_desc descs[] = {make_stream(1000, 2), by_distance};
    for (size_t i = 0; i < EW_COUNT(descs) * FRAME_RATE_COUNT; i++) {
        particle_list particles = simulate_teleporting_emitter(&descs[i / FRAME_RATE_COUNT],
                                                               frame_rates[i % FRAME_RATE_COUNT]);
        assert_near((double)particles.count, 1000.5, 0.5);
        for (size_t k = 0; k < particles.count; k++) {
            assert_near(particles.items[k].position.x, 6.4e6 + 0.3 * (double)k, 1e-3);
            assert_near(particles.items[k].position.y, k <= 501 ? 0 : 1000, 1e-3);
        }
        particle_list_free(&particles);
    }
}

TEST(spinning_emitter_spawns_each_particle_from_interpolated_pose) {
    test_host host;
    test_host_open_zero_gravity(&host);
    ew_emitter_desc desc = make_stream(900, 1);
    desc.position = desc.direction = (ew_vec3){2, 0, 0};
    desc.layers[0].speed = (ew_range){1, 1};
    desc.layers[0].inherit_velocity = 1;
    assert_ok(ew_body_create(host.world, &(ew_pose){.rotation = {0, 0, 0, 1}, .spin = {0, 0, 5}},
                             &desc.parent));
    test_host_add_emitter(&host, &desc);
    test_host_run_until(&host, 30, 0.5);
    particle_list particles = read_particles(host.world);
    for (size_t k = 0; k < particles.count; k++) {
        const double angle = 5 * (double)k / 900;
        const double age = 0.5 - (double)k / 900;
        assert_near(particles.items[k].position.x, (2 + age) * cos(angle) - 10 * age * sin(angle),
                    2e-3);
        assert_near(particles.items[k].position.y, (2 + age) * sin(angle) + 10 * age * cos(angle),
                    2e-3);
    }
    assert_int_equal(particles.count, 451);
    particle_list_free(&particles);
    test_host_close(&host);
}

TEST(burst_at_time_zero_is_present_in_first_frame) {
    const ew_emitter_desc desc = make_burst(500);
    particle_list particles = simulate_emitter(&desc, 0);
    assert_int_equal(particles.count, 500);
    particle_list_free(&particles);
}

TEST(events_hundred_in_one_frame_spawn_hundred_clusters) {
    for (size_t i = 0; i < FRAME_RATE_COUNT; i++) {
        test_host host;
        test_host_open_zero_gravity(&host);
        ew_emitter_desc desc = make_burst(10);
        desc.on_demand = true;
        const ew_emitter emitter = test_host_add_emitter(&host, &desc);
        test_host_run_until(&host, frame_rates[i], 0.1);
        for (int event_index = 0; event_index < 100; event_index++) {
            ew_event event = ew_event_default(SECOND / 10, (ew_vec3){event_index * 1e5, 0, 0});
            event.count = 2;
            assert_ok(ew_emitter_fire(host.world, emitter, &event));
        }
        for (int read_index = 0; read_index < 2; read_index++) {
            particle_list particles = read_particles(host.world);
            assert_int_equal(particles.count, 2000);
            for (size_t k = 0; k < particles.count; k++) {
                assert_near(particles.items[k].position.x, floor((double)k / 20) * 1e5, 1e-6);
            }
            particle_list_free(&particles);
            test_host_run_until(&host, frame_rates[i], 0.5);
        }
        test_host_close(&host);
    }
}

TEST(event_in_past_is_aged_or_expired) {
    test_host host;
    test_host_open_zero_gravity(&host);
    ew_emitter_desc desc = make_burst(1);
    desc.on_demand = true;
    desc.layers[0].speed = (ew_range){2, 2};
    desc.layers[0].simulation = EW_SIMULATION_RECURRENT;
    const ew_emitter emitter = test_host_add_emitter(&host, &desc);
    assert_ok(ew_world_seek(host.world, 1000000 * SECOND));
    assert_ok(ew_emitter_fire(host.world, emitter, (ew_event[]){ew_event_default(0, (ew_vec3){})}));
    assert_ok(ew_emitter_fire(
        host.world, emitter,
        (ew_event[]){ew_event_default(1000000 * SECOND - SECOND / 2, (ew_vec3){})}));
    test_host_run_until(&host, 60, 1000000.25);
    particle_list particles = read_particles(host.world);
    assert_int_equal(particles.count, 1);
    assert_near(particles.items[0].position.y, 1.5, 1e-5);
    particle_list_free(&particles);
    test_host_close(&host);
}

TEST(layer_with_delay_and_duration_spawns_only_in_window) {
    ew_emitter_desc desc = make_stream(100, 5);
    desc.layers[0].delay = 0.25;
    desc.layers[0].duration = 0.5;
    particle_list particles = simulate_emitter(&desc, 2);
    assert_int_equal(particles.count, 50);
    assert_near(particles.items[0].age, 1.75, 1e-6);
    particle_list_free(&particles);
}

TEST(emitter_prewarmed_equals_earlier_start) {
    ew_emitter_desc desc = make_stream(300, 1);
    desc.layers[0].speed = (ew_range){1, 5};
    desc.layers[0].spread = 90;
    desc.layers[0].simulation = EW_SIMULATION_RECURRENT;
    const particle_list simulated = simulate_emitter(&desc, 2);
    desc.prewarm = 2;
    assert_le(compute_max_distance(simulated, simulate_emitter(&desc, 0)), 1e-4);
}

TEST(emitter_desc_changed_keeps_ids_and_old_particle_parameters) {
    test_host host;
    test_host_open_zero_gravity(&host);
    ew_emitter_desc desc = make_stream(100, 5);
    const ew_emitter emitter = test_host_add_emitter(&host, &desc);
    test_host_run_until(&host, 60, 1);
    desc = make_stream(400, 0.25);
    assert_ok(ew_emitter_set_desc(host.world, emitter, &desc));
    test_host_run_until(&host, 60, 2);
    assert_ok(ew_emitter_destroy(host.world, emitter));
    particle_list particles = read_particles(host.world);
    assert_int_equal(particles.count, 199);
    assert_int_equal(particles.items[99].id, 99);
    assert_int_equal(particles.items[198].id, 499);
    particle_list_free(&particles);
    test_host_close(&host);
}

/* The mean squares of x and y distinguish the shapes. */
TEST(spawn_positions_every_shape_are_uniform) {
    const struct {
        ew_shape shape;
        double xx, yy;
    } cases[] = {{EW_SHAPE_SPHERE, 4.0 / 5, 4.0 / 5},
                 {EW_SHAPE_BOX, 4.0 / 12, 9.0 / 12},
                 {EW_SHAPE_DISC, 1, 0},
                 {EW_SHAPE_CONE, 0.6, 5.4}};
    for (size_t i = 0; i < EW_COUNT(cases); i++) {
        ew_emitter_desc desc = make_burst(20000);
        desc.layers[0].shape = cases[i].shape;
        desc.layers[0].shape_size = (ew_vec3){2, 3, 4};
        particle_list particles = simulate_emitter(&desc, 0.1);
        ew_vec3 mean_squares = {};
        for (size_t k = 0; k < particles.count; k++) {
            const ew_vec3 position = particles.items[k].position;
            mean_squares = ew_vec3_mul_add(
                mean_squares, (ew_vec3){position.x * position.x, position.y * position.y, 0},
                1.0 / 20000);
        }
        assert_relative(mean_squares.x, cases[i].xx, 0.03);
        assert_relative(mean_squares.y, cases[i].yy, 0.03);
        particle_list_free(&particles);
    }
}

TEST(mesh_shape_spawns_by_area_along_normals) {
    const float positions[] = {0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 5, 0, 3, 5, 1, 0, 5};
    const uint32_t indices[] = {0, 1, 2, 0, 0, 0, 3, 4, 5};
    test_host host;
    test_host_open_zero_gravity(&host);
    ew_emitter_desc desc = make_burst(8000);
    desc.layers[0].shape = EW_SHAPE_MESH;
    desc.layers[0].radial = true;
    desc.layers[0].speed = (ew_range){1, 1};
    assert_ok(ew_mesh_create(host.world, &(ew_mesh_desc){positions, 6, 0, indices, 3},
                             &desc.layers[0].shape_mesh));
    test_host_add_emitter(&host, &desc);
    test_host_run_until(&host, 60, 0.5);
    particle_list particles = read_particles(host.world);
    double large_triangle_count = 0;
    for (size_t k = 0; k < particles.count; k++) {
        const ew_vec3 position = particles.items[k].position;
        large_triangle_count += position.z > 2;
        assert_near(position.z, position.z > 2 ? 4.5 : 0.5, 1e-5);
        assert_le(position.x + position.y / (position.z > 2 ? 3 : 1), 1.00001);
    }
    assert_near(large_triangle_count / 8000, 0.75, 0.02);
    particle_list_free(&particles);
    test_host_close(&host);
}

/* Parents move up at 10 m/s for 0.5 s. Children stay at their spawn positions. */
TEST(child_particles_birth_path_and_death_triggers_spawn_at_parent) {
    for (int recurrent = 0; recurrent < 2; recurrent++) {
        ew_emitter_desc desc = make_stream(10, 0.5);
        desc.layers[0].duration = 0.3;
        desc.layers[0].speed = (ew_range){10, 10};
        desc.layers[0].simulation = recurrent ? EW_SIMULATION_RECURRENT : EW_SIMULATION_ANALYTIC;
        desc.layer_count = 5;
        for (uint32_t i = 1; i < desc.layer_count; i++) {
            desc.layers[i] = make_stream(i == 2 ? 40 : 0, 9).layers[0];
            desc.layers[i].trigger = i == 4 ? EW_TRIGGER_BIRTH : (ew_trigger)i;
            desc.layers[i].burst = i == 2 ? 0 : 2;
        }
        desc.layers[4].source = 2;
        particle_list particles = simulate_emitter(&desc, 1);
        size_t counts[5] = {};
        for (size_t k = 0; k < particles.count; k++) {
            const ew_particle *child = &particles.items[k];
            const double expected_heights[] = {0, 0, (double)(child->id % 20) / 4, 5,
                                               floor((double)(child->id % 40) / 2) / 4};
            assert_int_equal(child->id, counts[child->layer]++);
            assert_near(child->position.y, expected_heights[child->layer], 1e-4);
        }
        assert_memory_equal(counts, ((size_t[]){0, 6, 60, 6, 120}), sizeof counts);
        particle_list_free(&particles);
    }
}

TEST(emitter_invalid_rate_life_or_burst_is_rejected_by_name) {
    const struct {
        ew_emitter_desc desc;
        const char *message;
    } cases[] = {
        {make_stream(-1, 1), "rate is -1"},
        {make_stream(NAN, 1), "rate is nan"},
        {make_stream(1, INFINITY), "life is inf"},
        {make_stream(1, -2), "life is -2"},
        {make_stream(1, 4000), "life is 4000"},
        {make_burst(UINT32_MAX), "burst is 4294967295"},
        {make_stream(1e7, 10), "rate and life ask for 100000000"},
    };
    test_host host;
    test_host_open(&host);
    for (size_t i = 0; i < EW_COUNT(cases); i++) {
        assert_int_not_equal(ew_emitter_create(host.world, &cases[i].desc, &(ew_emitter){}), EW_OK);
        assert_contains(ew_world_error(host.world), cases[i].message);
    }
    test_host_close(&host);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stream_spawn_k_occurs_at_start_plus_k_over_rate),
        cmocka_unit_test(fast_emitter_with_teleport_spawns_evenly_and_skips_gap),
        cmocka_unit_test(spinning_emitter_spawns_each_particle_from_interpolated_pose),
        cmocka_unit_test(burst_at_time_zero_is_present_in_first_frame),
        cmocka_unit_test(events_hundred_in_one_frame_spawn_hundred_clusters),
        cmocka_unit_test(event_in_past_is_aged_or_expired),
        cmocka_unit_test(layer_with_delay_and_duration_spawns_only_in_window),
        cmocka_unit_test(emitter_prewarmed_equals_earlier_start),
        cmocka_unit_test(emitter_desc_changed_keeps_ids_and_old_particle_parameters),
        cmocka_unit_test(spawn_positions_every_shape_are_uniform),
        cmocka_unit_test(mesh_shape_spawns_by_area_along_normals),
        cmocka_unit_test(child_particles_birth_path_and_death_triggers_spawn_at_parent),
        cmocka_unit_test(emitter_invalid_rate_life_or_burst_is_rejected_by_name),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
