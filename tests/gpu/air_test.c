/* Tests of drag, forcing, wind fields, exhaust and blasts. */
#include "support/check.h"
#include "support/collision_fixture.h"
#include "support/random_input.h"

static const ew_vec3 zero;

/* Returns an emitter of one sphere that decelerates by `k` v^2 in air of density 1 kg/m^3. */
static ew_emitter_desc make_drag_emitter(double k, ew_vec3 position, ew_vec3 velocity) {
    ew_emitter_desc desc = make_test_emitter(1, position, velocity);
    desc.layers[0].size = (ew_range){0.01, 0.01};
    desc.layers[0].drag_coefficient = k * 0.001 / (0.5 * EW_PI / 4 * 0.01 * 0.01);
    return desc;
}

static ew_forcing make_unit_density_forcing(ew_ticks time, uint64_t version) {
    return (ew_forcing){.time = time, .version = version, .air = {300, 1e5, 1}};
}

static ew_particle simulate_particle(double gravity, const ew_forcing *forcing,
                                     ew_emitter_desc desc, double seconds) {
    collision_fixture fixture;
    collision_fixture_open(&fixture, gravity);
    assert_ok(ew_world_set_forcing(fixture.world, forcing));
    test_host_add_emitter(&fixture.host, &desc);
    collision_fixture_run_until(&fixture, 0, seconds);
    const ew_particle particle = collision_fixture_read_particle(&fixture);
    collision_fixture_close(&fixture);
    return particle;
}

TEST(quadratic_drag_uniform_air_matches_closed_form) {
    const double g = 9.80665;
    const ew_forcing air = make_unit_density_forcing(0, 1);
    const ew_particle dropped =
        simulate_particle(g, &air, make_drag_emitter(g / 400, zero, zero), 3);
    assert_relative(dropped.velocity.y, -17.99535, 1e-5);
    assert_relative(dropped.position.y, -33.82464, 1e-5);
    assert_relative(simulate_particle(g, &air,
                                      make_drag_emitter(g / 400, zero, (ew_vec3){0, 30, 0}),
                                      20 / g * atan(1.5))
                        .position.y,
                    24.03787, 1e-5);
    assert_relative(
        simulate_particle(0, &air, make_drag_emitter(0.05, zero, (ew_vec3){100, 0, 0}), 1)
            .position.x,
        35.83519, 1e-5);
}

TEST(drag_zero_airspeed_or_vacuum_applies_no_force) {
    ew_forcing air = make_unit_density_forcing(0, 1);
    air.air.wind.x = 250;
    assert_relative(
        simulate_particle(0, &air, make_drag_emitter(1, zero, air.air.wind), 1).position.x, 250,
        1e-6);
    air.air.density = 0;
    assert_le(ew_length(simulate_particle(0, &air, make_drag_emitter(1, zero, zero), 1).position),
              0);
}

TEST(drag_without_density_in_either_call_order_is_rejected) {
    collision_fixture fixture;
    collision_fixture_open(&fixture, 0);
    ew_forcing air = make_unit_density_forcing(0, 7);
    const ew_emitter_desc desc = make_drag_emitter(1, zero, zero);
    ew_emitter id;
    air.absent = EW_CHANNEL_DENSITY;
    air.air.density = NAN;
    assert_ok(ew_world_set_forcing(fixture.world, &air));
    assert_int_equal(ew_emitter_create(fixture.world, &desc, &id), EW_ERROR_INVALID);
    assert_contains(ew_world_error(fixture.world),
                    "version 7 has no density, which drag_coefficient needs");
    const ew_forcing complete = make_unit_density_forcing(0, 8);
    assert_ok(ew_world_set_forcing(fixture.world, &complete));
    assert_ok(ew_emitter_create(fixture.world, &desc, &id));
    assert_int_equal(ew_world_set_forcing(fixture.world, &air), EW_ERROR_INVALID);
    assert_int_equal(ew_world_ledger(fixture.world).forcing_version, 8);
    collision_fixture_close(&fixture);
}

TEST(forcing_snapshot_modified_after_call_applies_from_its_time) {
    collision_fixture fixture;
    collision_fixture_open(&fixture, 0);
    ew_forcing air = make_unit_density_forcing(0, 1);
    const ew_emitter_desc desc = make_drag_emitter(0.05, zero, (ew_vec3){100, 0, 0});
    air.air.density = 0;
    assert_ok(ew_world_set_forcing(fixture.world, &air));
    air = make_unit_density_forcing(EW_TICKS_PER_SECOND, 2);
    assert_ok(ew_world_set_forcing(fixture.world, &air));
    air.air.density = 99;
    test_host_add_emitter(&fixture.host, &desc);
    assert_int_equal(ew_world_ledger(fixture.world).forcing_version, 1);
    collision_fixture_run_until(&fixture, 0, 2);
    assert_relative(collision_fixture_read_particle(&fixture).position.x, 135.83519, 1e-5);
    assert_int_equal(ew_world_ledger(fixture.world).forcing_version, 2);
    collision_fixture_close(&fixture);
}

TEST(wind_field_inside_its_extent_adds_to_ambient_wind) {
    ew_forcing air = make_unit_density_forcing(0, 1);
    air.air.wind.z = 1;
    air.wind_count = 1;
    air.winds[0] = (ew_wind){{0, -500, 0}, {0, 1, 0}, 100, 1000, 3, 2, 0.5};
    const ew_vec3 expected[] = {{0, 3, 1}, {0.5, 3 * exp(-1), 1 - 2}, {0, 0, 1}};
    for (int i = 0; i < 3; i++) {
        ew_emitter_desc desc = make_test_emitter(1, (ew_vec3){i * i * 100, 0, 0}, zero);
        desc.layers[0].drag = (ew_range){200, 200};
        assert_le(
            ew_length(ew_vec3_sub(simulate_particle(0, &air, desc, 0.1).velocity, expected[i])),
            0.01);
    }
}

/* Returns the gas velocity at `point`, measured with a tracer particle. The plume points down from
 * a height of 20 m. */
static ew_vec3 measure_exhaust_velocity(ew_vec3 point, bool has_deck) {
    collision_fixture fixture;
    collision_fixture_open(&fixture, 0);
    ew_plume_desc plume = get_plume_preset("kerolox");
    ew_emitter_desc tracer = make_test_emitter(1, point, zero);
    const ew_collider_desc deck = make_test_collider(EW_COLLIDER_BOX, (ew_vec3){200, 0.1, 200}, 0);
    plume.position.y = 20;
    plume.direction = (ew_vec3){0, -1, 0};
    tracer.layers[0].drag = (ew_range){0.001, 0.001};
    assert_ok(ew_plume_create(fixture.world, &plume, &(ew_plume){}));
    if (has_deck) {
        collision_fixture_add_collider(&fixture, &deck);
    }
    test_host_add_emitter(&fixture.host, &tracer);
    collision_fixture_run_until(&fixture, 120, 1.0 / 120);
    const ew_vec3 velocity =
        ew_vec3_scale(collision_fixture_read_particle(&fixture).velocity, 120 / 0.001);
    collision_fixture_close(&fixture);
    return velocity;
}

TEST(exhaust_free_jet_slows_with_distance) {
    assert_between(measure_exhaust_velocity((ew_vec3){0, 19.9, 0}, false).y, -3300, -2200);
    const double far_velocity = measure_exhaust_velocity((ew_vec3){0, -80, 0}, false).y;
    assert_between(far_velocity / measure_exhaust_velocity((ew_vec3){0, -180, 0}, false).y, 1.7, 2);
    /* The centerline velocity of a round jet is 6.4 * sqrt(thrust / air density) / distance. */
    assert_relative(-far_velocity, 6.4 * sqrt(7e5 / 1.225) / 100, 0.2);
    assert_le(ew_length(measure_exhaust_velocity((ew_vec3){0, 21, 0}, false)), 0);
    assert_le(ew_length(measure_exhaust_velocity((ew_vec3){15, 0.5, 0}, false)), 0);
}

TEST(exhaust_hitting_deck_stops_and_spreads_radially) {
    assert_le(ew_length(measure_exhaust_velocity((ew_vec3){0, -5, 0}, true)), 0);
    const ew_vec3 wall_jet = measure_exhaust_velocity((ew_vec3){15, 0.5, 0}, true);
    assert_between(wall_jet.x, 20, 300);
    assert_between(wall_jet.y, 0, 0.1 * wall_jet.x);
    assert_relative(measure_exhaust_velocity((ew_vec3){0, 0.5, -15}, true).z, -wall_jet.x, 1e-3);
}

TEST(exhaust_particle_in_jet_is_heated) {
    double heat[2];
    for (int is_in_exhaust = 0; is_in_exhaust < 2; is_in_exhaust++) {
        collision_fixture fixture;
        collision_fixture_open(&fixture, 0);
        const ew_collider_desc floor = make_test_collider(EW_COLLIDER_PLANE, zero, 0);
        ew_plume_desc plume = get_plume_preset("kerolox");
        ew_emitter_desc desc =
            make_test_emitter(1, (ew_vec3){is_in_exhaust ? 0 : 100, 19, 0}, (ew_vec3){0, -20, 0});
        plume.position.y = 20;
        plume.direction = (ew_vec3){0, -1, 0};
        desc.layers[0].heating = 2;
        desc.layers[0].on_hit = EW_RESPONSE_DIE;
        assert_ok(ew_plume_create(fixture.world, &plume, &(ew_plume){}));
        collision_fixture_add_collider(&fixture, &floor);
        test_host_add_emitter(&fixture.host, &desc);
        collision_fixture_run_until(&fixture, 60, 1);
        heat[is_in_exhaust] = (fixture.received.heat - 0.2) / (0.001 * 450);
        collision_fixture_close(&fixture);
    }
    assert_between(heat[0], -1, 100);
    assert_between(heat[1], 300, 2000);
}

/* Returns the speed that a pulse of a thruster gives to a heavy particle 2 m from its nozzle. */
static double measure_pulse(double altitude, double response, ew_ticks start, ew_ticks duration) {
    collision_fixture fixture;
    collision_fixture_open(&fixture, 0);
    const ew_air air = ew_air_standard(altitude);
    ew_plume_desc desc = get_plume_preset("thruster");
    ew_emitter_desc target = make_test_emitter(1, (ew_vec3){0, 2, 0}, zero);
    ew_plume plume;
    desc.direction = (ew_vec3){0, 1, 0};
    desc.throttle = 0;
    desc.response = response;
    target.layers[0].drag_coefficient = 1;
    target.layers[0].mass = (ew_range){0.1, 0.1};
    assert_ok(ew_world_set_air(fixture.world, &air));
    assert_ok(ew_plume_create(fixture.world, &desc, &plume));
    assert_ok(ew_plume_throttle(fixture.world, plume, start, 1));
    assert_ok(ew_plume_throttle(fixture.world, plume, start + duration, 0));
    test_host_add_emitter(&fixture.host, &target);
    collision_fixture_run_until(&fixture, 10, 0.2);
    const double speed = collision_fixture_read_particle(&fixture).velocity.y;
    collision_fixture_close(&fixture);
    return speed;
}

TEST(thruster_pulse_shorter_than_step_gives_true_impulse_at_any_phase) {
    const ew_ticks pulse = 6 * EW_TICKS_PER_SECOND / 1000;
    for (int i = 0; i < 3; i++) {
        const double altitude = i == 0 ? 0 : 400e3;
        const double response = i == 2 ? 0.015 : 0;
        const double expected = response > 0 ? measure_pulse(altitude, response, STEP, pulse)
                                             : measure_pulse(altitude, 0, STEP, 10 * STEP) *
                                                   (double)pulse / (10 * STEP);
        assert_ge(expected, 1e-9);
        for (int phase = 0; phase < 7; phase++) {
            assert_relative(measure_pulse(altitude, response, STEP + phase * STEP / 7, pulse),
                            expected, 0.03);
        }
    }
}

TEST(blast_any_duration_applies_once_to_its_emitter_only) {
    for (int has_duration = 0; has_duration < 2; has_duration++) {
        collision_fixture fixture;
        collision_fixture_open(&fixture, 0);
        ew_collider_desc floor = make_test_collider(EW_COLLIDER_PLANE, zero, 0);
        const ew_emitter_desc desc = make_test_emitter(1, (ew_vec3){500, 0, 0}, zero);
        floor.position.y = -10;
        collision_fixture_add_collider(&fixture, &floor);
        const ew_emitter owner = test_host_add_emitter(&fixture.host, &desc);
        test_host_add_emitter(&fixture.host, &desc);
        ew_blast group[] = {{STEP + 7, .emitter = owner, .radius = 1000,
                             .duration = has_duration * 0.31, .outward = 400},
                            {.radius = -1}};
        assert_int_equal(ew_world_deliver(fixture.world, 1, group, 2), EW_ERROR_INVALID);
        assert_contains(ew_world_error(fixture.world), "blasts[1]: radius");
        for (int i = 0; i < 3; i++) {
            assert_ok(ew_world_deliver(fixture.world, 1, group, 1));
            collision_fixture_run_until(&fixture, 0, 0.2 * i);
        }
        const double impulse = 400 * 0.25 * EW_PI / 4 * 0.002 * 0.002;
        particle_list particles = read_particles(fixture.world);
        assert_relative(particles.items[0].velocity.x, impulse / 0.001, 2e-4);
        assert_le(ew_length(particles.items[1].velocity), 0);
        assert_relative(fixture.taken.impulse.x, 0.001 * particles.items[0].velocity.x, 1e-5);
        assert_int_equal(ew_world_deliver(fixture.world, 2, group, 1), EW_ERROR_INVALID);
        assert_contains(ew_world_error(fixture.world), "the last step at 0.4 s");
        particle_list_free(&particles);
        collision_fixture_close(&fixture);
    }
}

TEST(blast_group_exceeding_capacity_is_rejected_atomically) {
    collision_fixture fixture;
    collision_fixture_open(&fixture, 0);
    const ew_blast future_blast = {1000 * STEP, .radius = 1};
    const ew_blast pair[] = {{0, .radius = 9, .impulse.x = 1}, {0, .radius = 9, .impulse.y = 1}};
    const ew_emitter_desc desc = make_test_emitter(1, zero, zero);
    test_host_add_emitter(&fixture.host, &desc);
    for (uint64_t i = 1; i < EW_MAX_PENDING_BLASTS; i++) {
        assert_ok(ew_world_deliver(fixture.world, i, &future_blast, 1));
    }
    assert_int_equal(ew_world_deliver(fixture.world, EW_MAX_PENDING_BLASTS, pair, 2),
                     EW_ERROR_LIMIT);
    assert_int_equal(ew_world_ledger(fixture.world).delivered, EW_MAX_PENDING_BLASTS - 1);
    collision_fixture_run_until(&fixture, 60, 0.1);
    assert_le(ew_length(collision_fixture_read_particle(&fixture).velocity), 0);
    collision_fixture_close(&fixture);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(quadratic_drag_uniform_air_matches_closed_form),
        cmocka_unit_test(drag_zero_airspeed_or_vacuum_applies_no_force),
        cmocka_unit_test(drag_without_density_in_either_call_order_is_rejected),
        cmocka_unit_test(forcing_snapshot_modified_after_call_applies_from_its_time),
        cmocka_unit_test(wind_field_inside_its_extent_adds_to_ambient_wind),
        cmocka_unit_test(exhaust_free_jet_slows_with_distance),
        cmocka_unit_test(exhaust_hitting_deck_stops_and_spreads_radially),
        cmocka_unit_test(exhaust_particle_in_jet_is_heated),
        cmocka_unit_test(thruster_pulse_shorter_than_step_gives_true_impulse_at_any_phase),
        cmocka_unit_test(blast_any_duration_applies_once_to_its_emitter_only),
        cmocka_unit_test(blast_group_exceeding_capacity_is_rejected_atomically),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
