/* Tests of swept collision, contact response and hit-triggered spawns, on the GPU kernels. */
#include "support/check.h"
#include "support/collision_fixture.h"
#include "support/cube.h"
#include "support/random_input.h"

#include <stdio.h>
#include <stdlib.h>

static constexpr double RADIUS = 0.001;
static const ew_vec3 zero;

static ew_surface create_surface(collision_fixture *fixture, ew_surface_desc desc) {
    ew_surface surface;
    assert_ok(ew_surface_create(fixture->world, &desc, &surface));
    return surface;
}

/* Returns the minimum of dot(position, `axis`) over all particles, and asserts that there are
 * `expected_count` of them. */
static double get_min_projection(collision_fixture *fixture, ew_vec3 axis, size_t expected_count) {
    particle_list particles = read_particles(fixture->world);
    double min_projection = HUGE_VAL;
    assert_int_equal(particles.count, expected_count);
    for (size_t i = 0; i < particles.count; i++) {
        const double projection = ew_dot(particles.items[i].position, axis);
        min_projection = projection >= min_projection ? min_projection : projection;
    }
    particle_list_free(&particles);
    return min_projection;
}

static void add_floor(collision_fixture *fixture, double restitution, double friction) {
    ew_collider_desc floor = make_test_collider(EW_COLLIDER_PLANE, zero, restitution);
    floor.position.y = -RADIUS;
    floor.friction = friction;
    collision_fixture_add_collider(fixture, &floor);
}

TEST(fast_particles_thin_plate_never_tunnel) {
    for (int i = 0; i < FRAME_RATE_COUNT; i++) {
        collision_fixture fixture;
        collision_fixture_open(&fixture, 0);
        const ew_collider_desc plate =
            make_test_collider(EW_COLLIDER_BOX, (ew_vec3){1000, 0.01, 1000}, 0.5);
        ew_emitter_desc desc = make_test_emitter(10000, (ew_vec3){0, 3, 0}, (ew_vec3){0, -1000, 0});
        desc.layers[0].spread = 60;
        desc.layers[0].rate = 1000;
        collision_fixture_add_collider(&fixture, &plate);
        test_host_add_emitter(&fixture.host, &desc);
        for (int n = 1; n <= 12; n++) {
            collision_fixture_run_until(&fixture, frame_rates[i], n * 0.0071 + 1e-5);
            assert_ge(
                get_min_projection(&fixture, (ew_vec3){0, 1, 0}, 10001 + (size_t)(n * 7.1 + 0.01)),
                0.005);
        }
        assert_between(fixture.hits.count, 10070, 10086);
        collision_fixture_close(&fixture);
    }
}

TEST(moving_plate_resting_particles_are_all_hit) {
    for (int i = 0; i < FRAME_RATE_COUNT; i++) {
        collision_fixture fixture;
        collision_fixture_open(&fixture, 0);
        ew_collider_desc plate =
            make_test_collider(EW_COLLIDER_BOX, (ew_vec3){10, 0.01, 10}, i * 0.25);
        ew_emitter_desc desc = make_test_emitter(10000, (ew_vec3){0, 20, 0}, zero);
        desc.layers[0].shape = EW_SHAPE_BOX;
        desc.layers[0].shape_size = (ew_vec3){8, 30, 8};
        plate.parent = collision_fixture_add_body(&fixture, (ew_pose){.velocity.y = 1000});
        collision_fixture_add_collider(&fixture, &plate);
        test_host_add_emitter(&fixture.host, &desc);
        for (int n = 1; n <= 10; n++) {
            collision_fixture_run_until(&fixture, frame_rates[i], n * 0.0071);
            assert_ge(get_min_projection(&fixture, (ew_vec3){0, 1, 0}, 10000), n * 7.1 + 0.005);
        }
        assert_int_equal(fixture.hits.count, 10000);
        assert_relative(fixture.received.impulse.y, -10000 * (1 + plate.restitution), 1e-5);
        collision_fixture_close(&fixture);
    }
}

TEST(falling_particle_on_floor_hits_at_exact_time_and_rebounds) {
    for (int i = 0; i < FRAME_RATE_COUNT; i++) {
        collision_fixture fixture;
        collision_fixture_open(&fixture, 9.81);
        const ew_emitter_desc desc = make_test_emitter(1, (ew_vec3){0, 10, 0}, zero);
        add_floor(&fixture, 0.5, 0);
        test_host_add_emitter(&fixture.host, &desc);
        collision_fixture_run_until(&fixture, frame_rates[i], 1.43);
        assert_near(collision_fixture_read_particle(&fixture).position.y,
                    7.0036 * (1.43 - 1.427843), 1e-4);
        collision_fixture_run_until(&fixture, frame_rates[i], 1.5 * 1.427843);
        assert_int_equal(fixture.hits.count, 1);
        assert_near(ew_ticks_to_seconds(fixture.hits.items[0].time), 1.427843, 1e-5);
        assert_near(fixture.hits.items[0].speed, 14.00714, 1e-4);
        assert_near(fixture.hits.items[0].point.y, -RADIUS, 1e-5);
        assert_near(fixture.hits.items[0].normal.y, 1, 1e-6);
        assert_near(collision_fixture_read_particle(&fixture).position.y, 2.5, 1e-4);
        collision_fixture_close(&fixture);
    }
}

TEST(bouncing_particle_on_floor_follows_geometric_series_to_rest) {
    const double g = 9.80665;
    collision_fixture fixture;
    collision_fixture_open(&fixture, g);
    const ew_emitter_desc desc = make_test_emitter(1, (ew_vec3){0, 2, 0}, zero);
    add_floor(&fixture, 0.6, 0);
    test_host_add_emitter(&fixture.host, &desc);
    collision_fixture_run_until(&fixture, 60, sqrt(4 / g) * (1 + 2 * (0.6 + 0.36) + 0.216));
    assert_relative(collision_fixture_read_particle(&fixture).position.y, 0.093312, 1e-5);

    /* The solver skips bounces that last only a few steps, so the remaining series is summed from
     * the last reported hit. */
    collision_fixture_run_until(&fixture, 60, 2.6);
    const ew_hit *last = &fixture.hits.items[fixture.hits.count - 1];
    assert_relative(ew_ticks_to_seconds(last->time) + 2 * last->speed / g * 0.6 / 0.4, 2.55464,
                    1e-5);
    assert_le(ew_length(collision_fixture_read_particle(&fixture).velocity), 1e-6);

    const size_t hit_count = fixture.hits.count;
    collision_fixture_run_until(&fixture, 60, 4);
    assert_int_equal(fixture.hits.count, hit_count);
    assert_near(collision_fixture_read_particle(&fixture).position.y, 0, 1e-5);
    assert_relative(fixture.received.impulse.y, -0.001 * g * 4, 1e-5);
    collision_fixture_close(&fixture);
}

TEST(friction_on_slopes_matches_coulomb_law) {
    for (int slope_index = 0; slope_index < 3; slope_index++) {
        const double angle = slope_index * 20 * EW_DEGREE;
        collision_fixture fixture;
        collision_fixture_open(&fixture, 10);
        ew_collider_desc slope = make_test_collider(EW_COLLIDER_BOX, (ew_vec3){100, 2, 100}, 0);
        slope.friction = 0.5;
        slope.rotation = ew_quat_from_rotation_vector((ew_vec3){0, 0, -angle});
        slope.position = ew_rotate(slope.rotation, (ew_vec3){0, -1 - RADIUS, 0});
        const ew_emitter_desc desc =
            make_test_emitter(1, zero, (ew_vec3){slope_index == 0 ? 5 : 0, 0, 0});
        const double expected[] = {2.5, 0, 2 * 10 * (sin(angle) - 0.5 * cos(angle))};
        collision_fixture_add_collider(&fixture, &slope);
        test_host_add_emitter(&fixture.host, &desc);
        collision_fixture_run_until(&fixture, 60, 2);
        assert_near(ew_length(collision_fixture_read_particle(&fixture).position),
                    expected[slope_index], 0.01 * expected[slope_index] + 1e-4);
        collision_fixture_close(&fixture);
    }
}

/* The support query uses a different algorithm from the sweep, so each is an oracle for the
 * other. */
TEST(collision_every_shape_matches_raycast) {
    rng random = {11};
    float heights[24 * 17];
    for (size_t i = 0; i < EW_COUNT(heights); i++) {
        heights[i] = (float)sample_uniform(&random, -0.05, 0.05);
    }
    const ew_mesh_desc sphere = create_sphere_mesh(1, 3000);
    for (int shape = 0; shape <= EW_COLLIDER_SURFACE + 1; shape++) {
        collision_fixture fixture;
        collision_fixture_open(&fixture, 0);
        ew_collider_desc desc = make_test_collider(
            shape < EW_COLLIDER_SURFACE ? shape : EW_COLLIDER_SURFACE, (ew_vec3){0.7, 1.5, 1.2}, 0);
        desc.rotation = ew_quat_from_rotation_vector((ew_vec3){0.3, 0.7, -0.4});
        desc.position = (ew_vec3){0.1, -0.2, 0.2};
        desc.absorbs = true;
        desc.surface = create_surface(
            &fixture, shape == EW_COLLIDER_SURFACE
                          ? (ew_surface_desc){sphere}
                          : (ew_surface_desc){.heightfield = {heights, 24, 17, 3, 2}});
        collision_fixture_add_collider(&fixture, &desc);
        ew_emitter_desc spray = make_test_emitter(2000, (ew_vec3){0, 4, 0}, (ew_vec3){0, -1, 0});
        spray.layers[0].speed = (ew_range){5, 900};
        spray.layers[0].spread = 22;
        spray.layers[0].size = (ew_range){0, 0};
        test_host_add_emitter(&fixture.host, &spray);
        collision_fixture_run_until(&fixture, 60, 0);
        particle_list spawned = read_particles(fixture.world);
        collision_fixture_run_until(&fixture, 30, 2);

        size_t expected_hit_count = 0;
        size_t mismatch_count = 0;
        ew_support found[2000];
        for (size_t i = 0; i < spawned.count; i++) {
            ew_support_query query =
                ew_support_query_default(2 * EW_TICKS_PER_SECOND, spawned.items[i].position);
            query.direction = spawned.items[i].velocity;
            assert_ok(ew_world_find_support(fixture.world, &query, &found[i]));
            expected_hit_count += found[i].valid;
        }
        for (const ew_hit *hit = fixture.hits.items; hit < fixture.hits.items + fixture.hits.count;
             hit++) {
            /* A sweep stops 0.25 mm before a surface that has no thickness. */
            const double early_distance =
                2.5e-4 / fabs(ew_dot(hit->normal, ew_normalize(spawned.items[hit->id].velocity)));
            mismatch_count +=
                ew_length(ew_vec3_sub(hit->point, found[hit->id].point)) > 1e-3 + early_distance ||
                ew_dot(hit->normal, found[hit->id].normal) < 0.999;
        }
        assert_ge(expected_hit_count, 300);
        assert_near(fixture.hits.count, expected_hit_count, 2);
        assert_le(mismatch_count, 0.01 * (double)expected_hit_count); /* rays that graze an edge */
        particle_list_free(&spawned);
        collision_fixture_close(&fixture);
    }
    free((void *)sphere.positions);
    free((void *)sphere.indices);
}

TEST(rotating_mesh_at_large_offset_and_speed_contains_all_particles) {
    for (uint32_t seed = 0; seed < 6; seed++) {
        rng random = {seed};
        const double offset = seed % 2 ? 7e6 : 0;
        const ew_pose pose = {
            {offset, offset, 0},
            {offset / 900, sample_uniform(&random, -30, 30), 0},
            {0, 0, 0, 1},
            {sample_uniform(&random, -9, 9) * seed, sample_uniform(&random, -9, 9) * seed, 3}};
        collision_fixture fixture;
        collision_fixture_open(&fixture, 9.8);
        ew_collider_desc enclosure =
            make_test_collider(EW_COLLIDER_SURFACE, zero, sample_uniform(&random, 0, 0.9));
        enclosure.listen = EW_LISTEN_NONE;
        enclosure.friction = sample_uniform(&random, 0, 1);
        enclosure.parent = collision_fixture_add_body(&fixture, pose);
        enclosure.surface = create_surface(&fixture, (ew_surface_desc){get_cube_mesh()});
        collision_fixture_add_collider(&fixture, &enclosure);
        ew_emitter_desc desc = make_test_emitter(500, zero, zero);
        desc.parent = enclosure.parent;
        desc.layers[0].inherit_velocity = 1;
        desc.layers[0].speed = (ew_range){0, sample_log_uniform(&random, 1, 2000)};
        desc.layers[0].spread = 180;
        desc.layers[0].size = (ew_range){0.001, 0.2};
        test_host_add_emitter(&fixture.host, &desc);
        collision_fixture_run_until(&fixture, 0, 1.503);

        const ew_quat inverse_rotation =
            ew_quat_from_rotation_vector(ew_vec3_scale(pose.spin, -1.503));
        particle_list particles = read_particles(fixture.world);
        assert_int_equal(particles.count, 500);
        for (size_t i = 0; i < particles.count; i++) {
            const ew_vec3 local_position = ew_vec3_abs(
                ew_rotate(inverse_rotation,
                          ew_vec3_sub(particles.items[i].position,
                                      ew_vec3_mul_add(pose.position, pose.velocity, 1.503))));
            assert_le(ew_max(ew_max(local_position.x, local_position.y), local_position.z), 1);
        }
        particle_list_free(&particles);
        collision_fixture_close(&fixture);
    }
}

TEST(rotating_blade_hit_transfers_local_surface_velocity) {
    collision_fixture fixture;
    collision_fixture_open(&fixture, 0);
    ew_collider_desc blade = make_test_collider(EW_COLLIDER_BOX, (ew_vec3){4, 0.2, 0.002}, 1);
    const ew_emitter_desc desc = make_test_emitter(1, (ew_vec3){0, 0, -3}, zero);
    blade.parent = collision_fixture_add_body(&fixture, (ew_pose){.spin.y = 40});
    blade.position.x = 2;
    collision_fixture_add_collider(&fixture, &blade);
    test_host_add_emitter(&fixture.host, &desc);
    collision_fixture_run_until(&fixture, 60, 0.1);
    assert_int_equal(fixture.hits.count, 1);
    assert_near(ew_ticks_to_seconds(fixture.hits.items[0].time), EW_PI / 2 / 40, 5e-5);
    assert_relative(collision_fixture_read_particle(&fixture).velocity.x, -240, 2e-3);
    assert_relative(fixture.received.torque.y, -0.24 * 3, 2e-3);
    collision_fixture_close(&fixture);
}

TEST(colliders_thousands_far_apart_each_report_one_hit) {
    collision_fixture fixture;
    collision_fixture_open(&fixture, 0);
    ew_emitter_desc desc = make_test_emitter(1, zero, (ew_vec3){0, 40, 0});
    desc.on_demand = true;
    const ew_emitter emitter = test_host_add_emitter(&fixture.host, &desc);
    rng random = {3};
    for (uint32_t i = 0; i < 2000; i++) {
        const uint32_t row = i / 50;
        ew_collider_desc target =
            make_test_collider(EW_COLLIDER_SPHERE + i % 3, ew_vec3_splat(0.1), 0);
        target.position = (ew_vec3){i % 50 + (i % 2) * 3e6, sample_uniform(&random, 1, 9), row};
        collision_fixture_add_collider(&fixture, &target);
        const ew_event event =
            ew_event_default(0, ew_vec3_mul(target.position, (ew_vec3){1, 0, 1}));
        assert_ok(ew_emitter_fire(fixture.world, emitter, &event));
    }
    collision_fixture_run_until(&fixture, 60, 0.3);
    assert_int_equal(fixture.hits.count, 2000);
    for (const ew_hit *hit = fixture.hits.items; hit < fixture.hits.items + 2000; hit++) {
        assert_int_equal(hit->id & 0xffff, hit->collider.index);
        assert_near(hit->normal.y, -1, 1e-5);
    }
    collision_fixture_close(&fixture);
}

TEST(stuck_particle_follows_collider_until_it_is_destroyed) {
    collision_fixture fixture;
    collision_fixture_open(&fixture, 0);
    ew_collider_desc wheel = make_test_collider(EW_COLLIDER_SPHERE, ew_vec3_splat(1), 1);
    ew_emitter_desc desc = make_test_emitter(1, (ew_vec3){2 + RADIUS, 0, 0}, (ew_vec3){-10, 0, 0});
    desc.layers[0].on_hit = EW_RESPONSE_STICK;
    wheel.parent = collision_fixture_add_body(&fixture, (ew_pose){.spin.z = 2});
    const ew_collider id = collision_fixture_add_collider(&fixture, &wheel);
    test_host_add_emitter(&fixture.host, &desc);
    collision_fixture_run_until(&fixture, 144, 1.1);
    const ew_vec3 radial_direction = {cos(2), sin(2), 0};
    assert_le(ew_length(ew_vec3_mul_add(collision_fixture_read_particle(&fixture).position,
                                        radial_direction, -1 - RADIUS)),
              1e-4);
    assert_int_equal(fixture.hits.count, 1);
    assert_relative(fixture.received.mass, 0.001, 1e-6);
    assert_ok(ew_collider_destroy(fixture.world, id));
    collision_fixture_run_until(&fixture, 144, 2.1);
    assert_relative(ew_length(collision_fixture_read_particle(&fixture).position),
                    hypot(1, 2) * (1 + RADIUS), 1e-4);
    collision_fixture_close(&fixture);
}

TEST(child_particles_on_hit_or_death_spawn_at_event_position) {
    for (int dies = 0; dies < 2; dies++) {
        collision_fixture fixture;
        collision_fixture_open(&fixture, 10);
        ew_emitter_desc desc = make_test_emitter(1, (ew_vec3){0, 5, 0}, (ew_vec3){1, 0, 0});
        desc.layers[0].on_hit = dies ? EW_RESPONSE_DIE : EW_RESPONSE_BOUNCE;
        desc.layer_count = 2;
        desc.layers[1] = ew_layer_desc_default();
        desc.layers[1].trigger = dies ? EW_TRIGGER_DEATH : EW_TRIGGER_HIT;
        desc.layers[1].burst = 5;
        desc.layers[1].hits = 2;
        desc.layers[1].life = (ew_range){9, 9};
        desc.layers[1].buoyancy = desc.layers[1].speed = (ew_range){1, 1};
        add_floor(&fixture, 0.5, 0);
        test_host_add_emitter(&fixture.host, &desc);
        collision_fixture_run_until(&fixture, 0, 4);
        particle_list particles = read_particles(fixture.world);
        assert_int_equal(particles.count, dies ? 5 : 11);
        for (size_t i = !dies; i < particles.count; i++) {
            const double hit_time = particles.items[i].id < 5 ? 1 : 2;
            assert_near(particles.items[i].age, 4 - hit_time, 1e-4);
            assert_le(ew_length(ew_vec3_sub(particles.items[i].position,
                                            (ew_vec3){hit_time, 4 - hit_time, 0})),
                      1e-3);
        }
        particle_list_free(&particles);
        collision_fixture_close(&fixture);
    }
}

TEST(particle_in_last_step_hits_only_before_expiry) {
    for (int expires_before_hit = 0; expires_before_hit < 2; expires_before_hit++) {
        collision_fixture fixture;
        collision_fixture_open(&fixture, 0);
        ew_emitter_desc desc = make_test_emitter(1, (ew_vec3){0, 1.04, 0}, (ew_vec3){0, -10, 0});
        desc.layers[0].life.least = desc.layers[0].life.most = expires_before_hit ? 0.103 : 0.105;
        add_floor(&fixture, 1, 0);
        test_host_add_emitter(&fixture.host, &desc);
        collision_fixture_run_until(&fixture, 60, 0.3);
        assert_int_equal(fixture.hits.count, !expires_before_hit);
        collision_fixture_close(&fixture);
    }
}

TEST(prewarmed_and_late_spawns_either_compaction_collide_identically) {
    particle_list runs[2];
    for (int dense = 0; dense < 2; dense++) {
        collision_fixture fixture;
        collision_fixture_open(&fixture, 10);
        ew_emitter_desc desc = make_test_emitter(100, (ew_vec3){0, 1, 0}, (ew_vec3){1, 1, 0});
        desc.prewarm = 2;
        desc.layers[0].rate = 200;
        desc.layers[0].life = (ew_range){0.5, 4};
        desc.layers[0].spread = 40;
        desc.layers[0].sprite = EW_SPRITE_SHARD;
        desc.layers[0].compaction = dense ? EW_COMPACTION_DENSE : EW_COMPACTION_STABLE;
        add_floor(&fixture, 0.5, 0.3);
        const ew_emitter id = test_host_add_emitter(&fixture.host, &desc);
        collision_fixture_run_until(&fixture, 60, 0);
        assert_int_equal(fixture.exchange_count, 0);
        collision_fixture_run_until(&fixture, 60, 1);
        const ew_event late_event = ew_event_default(0, (ew_vec3){0, 0.1, 0});
        assert_ok(ew_emitter_fire(fixture.world, id, &late_event));
        collision_fixture_run_until(&fixture, 60, 1.004);
        runs[dense] = read_particles(fixture.world);
        assert_near(get_min_projection(&fixture, (ew_vec3){0, 1, 0}, runs[dense].count), 0, 1e-4);
        collision_fixture_close(&fixture);
    }
    assert_le(compute_max_distance(runs[0], runs[1]), 0);
}

TEST(support_query_spinning_body_matches_closed_form) {
    collision_fixture fixture;
    collision_fixture_open(&fixture, 0);
    const ew_pose pose = {{5, 0, 0}, {1, 0, 0}, {0, 0, 0, 1}, {0, 0, 2}};
    ew_collider_desc desc = make_test_collider(EW_COLLIDER_SPHERE, ew_vec3_splat(2), 0);
    desc.parent = collision_fixture_add_body(&fixture, pose);
    desc.position.x = 3;
    collision_fixture_add_collider(&fixture, &desc);
    assert_ok(ew_world_shift_origin(fixture.world, (ew_vec3){5, 0, 0}, (ew_vec3){1, 0, 0}));
    const ew_vec3 center = {3 * cos(0.6), 3 * sin(0.6), 0};
    const ew_vec3 normal = {0.6, 0.8, 0};
    const ew_vec3 point = ew_vec3_mul_add(center, normal, 2);
    ew_support_query query =
        ew_support_query_default(ew_ticks_from_seconds(0.3), (ew_vec3){point.x, 20, 0});
    query.footprint = 0.5;
    ew_support found;
    assert_ok(ew_world_find_support(fixture.world, &query, &found));
    assert_true(found.valid);
    assert_le(ew_length(ew_vec3_sub(found.point, point)) +
                  ew_length(ew_vec3_sub(found.normal, normal)),
              1e-12);
    assert_le(ew_length(ew_vec3_sub(found.velocity, ew_cross(pose.spin, point))), 1e-12);
    assert_near(found.separation, 20 - point.y, 1e-12);
    assert_near(found.footprint, 0.5, 0);
    assert_near(found.point_error, 2 - sqrt(3.75), 1e-9);
    assert_near(found.normal_error, asin(0.25), 1e-9);
    assert_near(found.velocity_error, 1, 0.01);

    query.footprint = 3;
    assert_ok(ew_world_find_support(fixture.world, &query, &found));
    assert_near(found.footprint, 0, 0);
    query.ignored = desc.parent;
    assert_ok(ew_world_find_support(fixture.world, &query, &found));
    assert_false(found.valid);
    assert_int_equal(ew_world_ledger(fixture.world).sent.exchanges, 0);
    query.epoch = 1;
    assert_int_equal(ew_world_find_support(fixture.world, &query, &found), EW_ERROR_STALE);
    collision_fixture_close(&fixture);
}

TEST(collider_stale_handles_are_rejected_by_name) {
    collision_fixture fixture;
    collision_fixture_open(&fixture, 0);
    ew_world *world = fixture.world;
    ew_collider_desc desc = ew_collider_desc_default(EW_COLLIDER_SURFACE);
    ew_collider id;
    ew_collider_report report;
    desc.parent = collision_fixture_add_body(&fixture, (ew_pose){.velocity.x = 120});
    desc.surface = create_surface(&fixture, (ew_surface_desc){get_cube_mesh()});
    assert_ok(ew_collider_create(world, &desc, &id));
    assert_ok(ew_surface_destroy(world, desc.surface));
    assert_ok(ew_collider_set_desc(world, id, &desc));
    assert_ok(ew_collider_get_report(world, id, &report));
    assert_true(report.shape_version == 2 && report.pose_version == 1 && report.epoch == 1);
    assert_near(report.most.x - report.least.x, 3, 1e-5);
    assert_int_equal(ew_collider_create(world, &desc, &(ew_collider){}), EW_ERROR_STALE);
    char expected[64];
    snprintf(expected, sizeof expected, "surface {0, %u} is stale", desc.surface.generation);
    assert_contains(ew_world_error(world), expected);
    assert_ok(ew_body_destroy(world, desc.parent));
    assert_int_equal(ew_collider_destroy(world, id), EW_ERROR_STALE);
    snprintf(expected, sizeof expected, "collider {0, %u} is stale", id.generation);
    assert_contains(ew_world_error(world), expected);
    collision_fixture_close(&fixture);
}

TEST(collider_stale_epoch_or_exceeded_limit_is_rejected_by_name) {
    collision_fixture fixture;
    collision_fixture_open(&fixture, 0);
    ew_world *world = fixture.world;
    ew_collider id;
    ew_collider_desc desc = ew_collider_desc_default(EW_COLLIDER_BOX);
    desc.epoch = 1;
    assert_ok(ew_world_shift_origin(world, (ew_vec3){1, 0, 0}, zero));
    assert_int_equal(ew_collider_create(world, &desc, &id), EW_ERROR_STALE);
    assert_contains(ew_world_error(world), "epoch 1 is stale");
    desc.epoch = 2;
    for (int i = 0; i < EW_MAX_COLLIDERS; i++) {
        assert_ok(ew_collider_create(world, &desc, &id));
    }
    assert_int_equal(ew_collider_create(world, &desc, &id), EW_ERROR_LIMIT);
    assert_contains(ew_world_error(world), "65536 of type collider");
    collision_fixture_close(&fixture);
}

TEST(heightfield_non_finite_or_oversized_is_rejected) {
    collision_fixture fixture;
    collision_fixture_open(&fixture, 0);
    ew_world *world = fixture.world;
    ew_surface surface;
    const float heights[] = {0, 0, NAN, 0};
    assert_int_equal(ew_surface_create(
                         world, &(ew_surface_desc){.heightfield = {heights, 2, 2, 1, 1}}, &surface),
                     EW_ERROR_INVALID);
    assert_contains(ew_world_error(world), "heights[2]");
    assert_int_equal(
        ew_surface_create(world, &(ew_surface_desc){.heightfield = {heights, 9000, 9000, 1, 1}},
                          &surface),
        EW_ERROR_LIMIT);
    collision_fixture_close(&fixture);
}

/* Drops particles on a tilted collider of `size` m, whose body has the Earth's spin if
 * `is_spinning`.
 */
static void check_large_collider(ew_collider_shape shape, double size, bool is_spinning,
                                 ew_response response, rng *random) {
    collision_fixture fixture;
    collision_fixture_open(&fixture, 0);
    const ew_pose pose = {
        .position = {sample_uniform(random, -1e9, 1e9), sample_uniform(random, -1e9, 1e9), 0},
        .rotation = ew_quat_from_rotation_vector((ew_vec3){sample_uniform(random, -3, 3), 1, 0.5}),
        .spin.z = is_spinning ? 7.292e-5 : 0};
    ew_collider_desc collider = make_test_collider(shape, ew_vec3_splat(size), 0.2);
    collider.parent = collision_fixture_add_body(&fixture, pose);
    collider.friction = 0.8;
    collision_fixture_add_collider(&fixture, &collider);

    const bool is_round = shape == EW_COLLIDER_SPHERE || shape == EW_COLLIDER_CAPSULE;
    const ew_vec3 up =
        ew_rotate(pose.rotation, is_round ? (ew_vec3){0.6, 0, 0.8} : (ew_vec3){0, 1, 0});
    const double height = shape == EW_COLLIDER_BOX ? size / 2 : size * is_round;
    const ew_vec3 side = {is_round ? 0 : 0.3 * size, shape == EW_COLLIDER_CAPSULE ? 0.3 * size : 0,
                          0};
    const ew_vec3 arm = ew_vec3_mul_add(ew_rotate(pose.rotation, side), up, height + 0.5);
    const ew_pose site = {ew_vec3_add(pose.position, arm), ew_cross(pose.spin, arm), {0, 0, 0, 1}};
    ew_emitter_desc desc = make_test_emitter(40, zero, ew_vec3_scale(up, -2));
    desc.parent = collision_fixture_add_body(&fixture, site);
    desc.layers[0].spread = 60;
    desc.layers[0].inherit_velocity = 1;
    desc.layers[0].on_hit = response;
    assert_ok(ew_world_set_gravity(fixture.world, &(ew_gravity){ew_vec3_scale(up, -10)}));
    test_host_add_emitter(&fixture.host, &desc);
    collision_fixture_run_until(&fixture, 10, 1);

    particle_list particles = read_particles(fixture.world);
    assert_int_equal(particles.count, 40);
    assert_between(fixture.hits.count, 40, 200);
    for (size_t i = 0; i < particles.count; i++) {
        const ew_particle *particle = &particles.items[i];
        ew_support_query query =
            ew_support_query_default(EW_TICKS_PER_SECOND, ew_vec3_add(particle->position, up));
        ew_support support;
        query.direction = ew_vec3_scale(up, -1);
        assert_ok(ew_world_find_support(fixture.world, &query, &support));
        assert_near(support.separation, 1 + RADIUS, 0.002);
        assert_le(ew_length(ew_vec3_sub(particle->velocity, support.velocity)), 0.01);
        const ew_hit *hit = &fixture.hits.items[i];
        const double seconds = ew_ticks_to_seconds(hit->time);
        const ew_vec3 source = ew_vec3_mul_add(site.position, site.velocity, seconds);
        assert_near(ew_dot(ew_vec3_sub(hit->point, source), up), -0.5,
                    0.002 + 0.3 * is_spinning * size * 1e-8);
    }
    const ew_vec3 torque = ew_cross(arm, fixture.received.impulse);
    assert_le(ew_length(ew_vec3_sub(fixture.received.torque, torque)),
              1e-3 * size * ew_length(fixture.received.impulse));
    particle_list_free(&particles);
    collision_fixture_close(&fixture);
}

TEST(particles_on_planet_sized_collider_rest_on_its_surface) {
    const ew_collider_shape shapes[] = {EW_COLLIDER_SPHERE, EW_COLLIDER_CAPSULE, EW_COLLIDER_BOX,
                                        EW_COLLIDER_PLANE};
    rng random = {48};
    for (size_t i = 0; i < 16; i++) {
        const double size = i < 8 ? 6371000 : sample_log_uniform(&random, 1e4, 1e8);
        check_large_collider(shapes[i % 4], size, i / 4 % 2,
                             i % 3 == 1 ? EW_RESPONSE_STICK : EW_RESPONSE_BOUNCE, &random);
    }
}

TEST(particles_far_from_terrain_origin_rest_on_its_surface) {
    enum {
        COLUMN_COUNT = 4001
    };
    static float heights[2 * COLUMN_COUNT];
    for (size_t i = 0; i < EW_COUNT(heights); i++) {
        heights[i] = 25 * (float)(i % COLUMN_COUNT);
    }
    collision_fixture fixture;
    collision_fixture_open(&fixture, 10);
    ew_collider_desc terrain = make_test_collider(EW_COLLIDER_SURFACE, zero, 0);
    terrain.surface = create_surface(
        &fixture, (ew_surface_desc){.heightfield = {heights, COLUMN_COUNT, 2, 400e3, 100}});
    terrain.friction = 1;
    collision_fixture_add_collider(&fixture, &terrain);
    const ew_emitter_desc desc = make_test_emitter(1, (ew_vec3){190010, 97503, 7}, zero);
    test_host_add_emitter(&fixture.host, &desc);
    collision_fixture_run_until(&fixture, 10, 1);
    const ew_vec3 position = collision_fixture_read_particle(&fixture).position;
    assert_near(position.y - (position.x + 200e3) / 4, RADIUS, 0.002);
    collision_fixture_close(&fixture);
}

TEST(blade_on_child_of_fast_hub_moves_on_its_circle) {
    collision_fixture fixture;
    collision_fixture_open(&fixture, 0);
    const ew_body hub = collision_fixture_add_body(&fixture, (ew_pose){.spin.z = 400});
    ew_collider_desc blade = make_test_collider(EW_COLLIDER_BOX, (ew_vec3){0.2, 0.002, 1}, 0);
    assert_ok(ew_body_create_child(fixture.world, hub, &(ew_pose){.position.x = 1, .rotation.w = 1},
                                   &blade.parent));
    collision_fixture_add_collider(&fixture, &blade);
    const ew_emitter_desc desc = make_test_emitter(1, (ew_vec3){0, 1, 0}, zero);
    test_host_add_emitter(&fixture.host, &desc);
    collision_fixture_run_until(&fixture, 120, 1.0 / 120);
    assert_ge(fixture.hits.count, 1);
    assert_relative(ew_ticks_to_seconds(fixture.hits.items[0].time), EW_PI / 2 / 400, 0.01);
    assert_relative(fixture.hits.items[0].speed, 400, 0.01);
    collision_fixture_close(&fixture);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fast_particles_thin_plate_never_tunnel),
        cmocka_unit_test(moving_plate_resting_particles_are_all_hit),
        cmocka_unit_test(falling_particle_on_floor_hits_at_exact_time_and_rebounds),
        cmocka_unit_test(bouncing_particle_on_floor_follows_geometric_series_to_rest),
        cmocka_unit_test(friction_on_slopes_matches_coulomb_law),
        cmocka_unit_test(collision_every_shape_matches_raycast),
        cmocka_unit_test(rotating_mesh_at_large_offset_and_speed_contains_all_particles),
        cmocka_unit_test(rotating_blade_hit_transfers_local_surface_velocity),
        cmocka_unit_test(blade_on_child_of_fast_hub_moves_on_its_circle),
        cmocka_unit_test(particles_on_planet_sized_collider_rest_on_its_surface),
        cmocka_unit_test(particles_far_from_terrain_origin_rest_on_its_surface),
        cmocka_unit_test(colliders_thousands_far_apart_each_report_one_hit),
        cmocka_unit_test(stuck_particle_follows_collider_until_it_is_destroyed),
        cmocka_unit_test(child_particles_on_hit_or_death_spawn_at_event_position),
        cmocka_unit_test(particle_in_last_step_hits_only_before_expiry),
        cmocka_unit_test(prewarmed_and_late_spawns_either_compaction_collide_identically),
        cmocka_unit_test(support_query_spinning_body_matches_closed_form),
        cmocka_unit_test(collider_stale_handles_are_rejected_by_name),
        cmocka_unit_test(collider_stale_epoch_or_exceeded_limit_is_rejected_by_name),
        cmocka_unit_test(heightfield_non_finite_or_oversized_is_rejected),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
