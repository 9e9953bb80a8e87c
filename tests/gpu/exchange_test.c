/* Tests that the host receives each exchange exactly once and complete, whenever the GPU
 * finishes. */
#include "support/check.h"
#include "support/collision_fixture.h"
#include "support/random_input.h"

static const ew_vec3 zero;

static void add_wall_and_particles(collision_fixture *fixture, uint32_t count) {
    ew_collider_desc wall = make_test_collider(EW_COLLIDER_BOX, (ew_vec3){0.01, 50, 50}, 0.5);
    ew_emitter_desc desc = make_test_emitter(count, (ew_vec3){-3, 0, 0}, (ew_vec3){10, 0, 0});
    desc.layers[0].shape = EW_SHAPE_SPHERE;
    desc.layers[0].shape_size.x = 2;
    collision_fixture_add_collider(fixture, &wall);
    test_host_add_emitter(&fixture->host, &desc);
}

static void set_coupling(collision_fixture *fixture, uint32_t reaction_steps, uint32_t substeps) {
    assert_ok(ew_world_set_coupling(fixture->world, &(ew_coupling_desc){reaction_steps, substeps}));
}

TEST(hits_any_frame_rate_arrive_once_and_identical) {
    uint64_t digests[FRAME_RATE_COUNT];
    particle_list first = {};
    for (int i = 0; i < FRAME_RATE_COUNT; i++) {
        collision_fixture fixture;
        collision_fixture_open(&fixture, 0);
        add_wall_and_particles(&fixture, 1000);
        collision_fixture_run_until(&fixture, frame_rates[i], 1.003);
        bool is_received[1000] = {};
        assert_int_equal(fixture.hits.count, 1000);
        for (size_t j = 0; j < 1000; j++) {
            const ew_hit *hit = &fixture.hits.items[j];
            assert_false(is_received[hit->id]);
            is_received[hit->id] = true;
            assert_true(j == 0 || hit[-1].time <= hit->time);
            assert_relative(hit->impulse, 0.015, 1e-5);
            assert_near(hit->point.x, -0.005, 1e-5);
        }
        assert_int_equal(fixture.received.hits, 1000);
        assert_relative(fixture.received.impulse.x, 15, 1e-6);
        assert_relative(fixture.received.heat, 37.5, 1e-6);
        digests[i] = ew_world_ledger(fixture.world).digest;
        assert_true(digests[i] == digests[0]);
        assert_true(i == 0 || compute_max_distance(first, read_particles(fixture.world)) == 0);
        first = read_particles(fixture.world);
        collision_fixture_close(&fixture);
    }
    particle_list_free(&first);
}

TEST(hits_exceeding_estimate_in_one_step_all_arrive) {
    collision_fixture fixture;
    collision_fixture_open(&fixture, 0);
    const ew_collider_desc floor = make_test_collider(EW_COLLIDER_PLANE, zero, 1);
    const ew_emitter_desc desc = make_test_emitter(50000, (ew_vec3){0, 1, 0}, (ew_vec3){0, -30, 0});
    collision_fixture_add_collider(&fixture, &floor);
    test_host_add_emitter(&fixture.host, &desc);
    collision_fixture_run_until(&fixture, 60, 0.2);
    assert_int_equal(fixture.hits.count, 50000);
    assert_int_equal(fixture.hits.items[49999].id, 49999);
    collision_fixture_close(&fixture);
}

static ew_amounts simulate_floor_totals(uint32_t substep_count, bool has_exchange) {
    collision_fixture fixture;
    collision_fixture_open(&fixture, 9.8);
    ew_collider_desc floor = make_test_collider(EW_COLLIDER_PLANE, zero, 0.4);
    ew_emitter_desc desc = make_test_emitter(300, (ew_vec3){0, 1, 0}, (ew_vec3){3, -3, 0});
    floor.friction = 0.6;
    desc.layers[0].spread = 30;
    desc.layers[0].exchange = has_exchange;
    set_coupling(&fixture, 12, substep_count);
    collision_fixture_add_collider(&fixture, &floor);
    test_host_add_emitter(&fixture.host, &desc);
    collision_fixture_run_until(&fixture, 60, 2);
    const ew_amounts totals = fixture.received;
    collision_fixture_close(&fixture);
    return totals;
}

TEST(totals_one_or_eight_substeps_are_equal) {
    const ew_amounts totals[] = {simulate_floor_totals(1, true), simulate_floor_totals(8, true)};
    assert_le(ew_length(ew_vec3_sub(totals[0].impulse, totals[1].impulse)),
              1e-5 * ew_length(totals[0].impulse));
    assert_relative(totals[1].heat, totals[0].heat, 0.02);
    assert_int_equal(totals[1].hits, totals[0].hits);
}

TEST(totals_exchange_disabled_are_zero) {
    const ew_amounts totals = simulate_floor_totals(1, false);
    assert_true(totals.hits == 0 && ew_length(totals.impulse) == 0);
}

TEST(hot_particles_dying_on_hit_transfer_mass_and_heat) {
    collision_fixture fixture;
    collision_fixture_open(&fixture, 0);
    const ew_collider_desc floor = make_test_collider(EW_COLLIDER_PLANE, zero, 1);
    ew_emitter_desc desc = make_test_emitter(100, (ew_vec3){0, 1.401, 0}, (ew_vec3){0, -1, 0});
    desc.layers[0].on_hit = EW_RESPONSE_DIE;
    desc.layers[0].temperature = (ew_range){2000, 2000}; /* it halves in 1.4 s */
    collision_fixture_add_collider(&fixture, &floor);
    test_host_add_emitter(&fixture.host, &desc);
    collision_fixture_run_until(&fixture, 30, 1.5);
    assert_relative(fixture.received.mass, 0.1, 1e-6);
    assert_relative(fixture.received.heat, 0.1 * 450 * (1000 - 288.15) + 0.05, 1e-4);
    collision_fixture_close(&fixture);
}

static ew_amounts sum_momentum(collision_fixture *fixture, ew_vec3 origin, ew_vec3 velocity) {
    particle_list particles = read_particles(fixture->world);
    ew_amounts sum = {};
    for (size_t i = 0; i < particles.count; i++) {
        const ew_vec3 momentum =
            ew_vec3_scale(ew_vec3_add(particles.items[i].velocity, velocity), 0.001);
        ew_amounts_add(
            &sum, &(ew_amounts){momentum, ew_cross(ew_vec3_add(particles.items[i].position, origin),
                                                   momentum)});
    }
    particle_list_free(&particles);
    return sum;
}

TEST(momentum_on_spinning_body_is_conserved) {
    collision_fixture fixture;
    collision_fixture_open(&fixture, 0);
    ew_collider_desc paddle = make_test_collider(EW_COLLIDER_BOX, (ew_vec3){3, 0.2, 2}, 0.6);
    ew_emitter_desc desc = make_test_emitter(2000, (ew_vec3){1, 4, 0}, (ew_vec3){0, -12, 0});
    paddle.friction = 0.4;
    paddle.position = (ew_vec3){0.5, 0.3, 0};
    paddle.parent = collision_fixture_add_body(&fixture, (ew_pose){.spin = {0.3, 1, 2}});
    desc.layers[0].spread = 15;
    collision_fixture_add_collider(&fixture, &paddle);
    test_host_add_emitter(&fixture.host, &desc);
    collision_fixture_run_until(&fixture, 60, 0);
    const ew_amounts before = sum_momentum(&fixture, zero, zero);
    collision_fixture_run_until(&fixture, 0, 1);
    ew_amounts after = sum_momentum(&fixture, zero, zero);
    ew_amounts_add(&after, &fixture.received);
    assert_ge(fixture.hits.count, 1000);
    assert_le(ew_length(ew_vec3_sub(after.impulse, before.impulse)),
              1e-5 * ew_length(fixture.received.impulse));
    assert_le(ew_length(ew_vec3_sub(after.torque, before.torque)),
              1e-4 * ew_length(fixture.received.torque));
    collision_fixture_close(&fixture);
}

TEST(clock_unacknowledged_exchanges_stall_without_loss) {
    collision_fixture fixture;
    collision_fixture_open(&fixture, 0);
    ew_world *world = fixture.world;
    ew_exchange exchange;
    add_wall_and_particles(&fixture, 1000);
    set_coupling(&fixture, 20, 1);
    test_host_run_until(&fixture.host, 60, 2);
    ew_clock clock = ew_world_clock(world);
    assert_true(clock.steps == 20 && clock.debt == 220 * STEP &&
                ew_world_ledger(world).horizon == 20 * STEP);
    assert_int_equal(ew_world_receive(world, &exchange), EW_PENDING);
    assert_int_equal(ew_world_acknowledge(world, 1), EW_ERROR_INVALID);
    particle_list waiting = read_particles(world);
    assert_near(waiting.items[0].age, 2, 1e-6);
    particle_list_free(&waiting);

    collision_fixture_poll(&fixture);
    for (int i = 0; i < 2; i++) {
        assert_ok(ew_world_receive(world, &exchange));
        assert_true(exchange.sequence == 1 && exchange.from == 0 && exchange.to == STEP &&
                    exchange.due == 20 * STEP);
    }
    assert_ok(ew_world_acknowledge(world, 1));
    assert_ok(ew_world_acknowledge(world, 1));
    assert_int_equal(ew_world_ledger(world).applied.exchanges, 1);
    collision_fixture_run_until(&fixture, 60, 2);
    clock = ew_world_clock(world);
    assert_true(clock.steps == 240 && clock.debt == 0 && fixture.exchange_count == 239);
    assert_int_equal(fixture.hits.count, 1000);
    collision_fixture_close(&fixture);
}

TEST(step_rejected_leaves_state_unchanged) {
    particle_list final_particles[2];
    for (int is_rejected = 0; is_rejected < 2; is_rejected++) {
        collision_fixture fixture;
        collision_fixture_open(&fixture, 0);
        add_wall_and_particles(&fixture, 100);
        collision_fixture_run_until(&fixture, 60, 0.25);
        if (is_rejected) {
            const ew_emitter_desc excess_emitter = make_test_emitter(EW_MAX_HITTERS, zero, zero);
            const ew_emitter id = test_host_add_emitter(&fixture.host, &excess_emitter);
            const ew_ledger before = ew_world_ledger(fixture.world);
            assert_int_equal(test_host_advance(&fixture.host, 40 * STEP), EW_ERROR_LIMIT);
            assert_contains(ew_world_error(fixture.world), "524388 particles collide");
            const ew_ledger after = ew_world_ledger(fixture.world);
            assert_int_equal(ew_world_clock(fixture.world).steps, 30);
            assert_int_equal(after.sent.exchanges, before.sent.exchanges);
            assert_int_equal(after.stages[EW_STAGE_INGEST], after.stages[EW_STAGE_COMMIT] + 1);
            assert_ok(ew_emitter_destroy(fixture.world, id));
        }
        collision_fixture_run_until(&fixture, 60, 1);
        assert_int_equal(fixture.hits.count, 100);
        final_particles[is_rejected] = read_particles(fixture.world);
        collision_fixture_close(&fixture);
    }
    assert_le(compute_max_distance(final_particles[0], final_particles[1]), 0);
}

TEST(physics_with_retained_frame_and_any_quality_is_unchanged) {
    uint64_t digests[2];
    for (int is_drawn = 0; is_drawn < 2; is_drawn++) {
        collision_fixture fixture;
        collision_fixture_open(&fixture, 0);
        add_wall_and_particles(&fixture, 500);
        collision_fixture_run_until(&fixture, 144, 0.303);
        if (is_drawn) {
            ew_frame frame;
            assert_ok(ew_world_publish(fixture.world, &frame));
            const particle_list published = read_frame_particles(fixture.world, frame);
            for (ew_quality quality = 0; quality <= EW_QUALITY_FULL; quality++) {
                fixture.host.view.quality = quality;
                test_image image = test_host_draw(&fixture.host, frame);
                image_free(&image);
                collision_fixture_run_until(&fixture, 144, 0.35 + 0.05 * quality);
            }
            assert_le(compute_max_distance(published, read_frame_particles(fixture.world, frame)),
                      0);
            assert_ok(ew_frame_release(fixture.world, frame));
        }
        collision_fixture_run_until(&fixture, 144, 1);
        digests[is_drawn] = ew_world_ledger(fixture.world).digest;
        collision_fixture_close(&fixture);
    }
    assert_true(digests[0] == digests[1] && digests[0] != 0);
}

TEST(coupling_transition_commits_at_step_boundary) {
    collision_fixture fixture;
    collision_fixture_open(&fixture, 0);
    add_wall_and_particles(&fixture, 100);
    collision_fixture_run_until(&fixture, 60, 0.104);
    assert_ok(ew_world_set_coupling(fixture.world, &(ew_coupling_desc){3, 2, 11}));
    assert_int_equal(ew_world_set_coupling(fixture.world, &(ew_coupling_desc){0, 2}),
                     EW_ERROR_INVALID);
    ew_ledger ledger = ew_world_ledger(fixture.world);
    assert_true(ledger.transitions_admitted == 1 && ledger.transitions_committed == 0 &&
                ledger.coupling.substeps == 1);
    const size_t hit_count = fixture.hits.count;
    collision_fixture_run_until(&fixture, 60, 1);
    ledger = ew_world_ledger(fixture.world);
    assert_true(ledger.transitions_committed == 1 && ledger.transition_time == 12 * STEP &&
                ledger.coupling.substeps == 2);
    assert_true(fixture.received.hits == 100 && fixture.hits.count == hit_count &&
                fixture.exchange_count == 120);
    collision_fixture_close(&fixture);
}

/* The state of a host that calls the API in random order. Seed 0 is the reference run, which only
 * advances the world. */
typedef struct random_host {
    collision_fixture fixture;
    rng random;
    ew_vec3 origin;
    ew_frame frame;
    uint64_t next_sequence;
    ew_ticks next_from;
    double exchanged_impulse;
    ew_blast blast;
} random_host;

static void receive_exchange(random_host *driver, bool acknowledge) {
    ew_exchange exchange;
    if (ew_world_receive(driver->fixture.world, &exchange) != EW_OK) {
        return;
    }
    assert_true(exchange.sequence == driver->next_sequence && exchange.from == driver->next_from);
    if (acknowledge) {
        collision_fixture_apply_exchange(&driver->fixture, &exchange);
        for (size_t i = 0; i < exchange.hit_count; i++) {
            driver->exchanged_impulse += exchange.hits[i].impulse;
            assert_le(ew_length(ew_vec3_add(exchange.hits[i].point, driver->origin)), 4);
        }
        assert_ok(ew_world_acknowledge(driver->fixture.world, driver->next_sequence++));
        driver->next_from = exchange.to;
    }
}

static void draw_or_abort(random_host *driver, bool abort) {
    ew_world *world = driver->fixture.world;
    if (driver->frame.generation == 0) {
        assert_ok(ew_world_publish(world, &driver->frame));
    }
    WGPUCommandEncoder encoder = host_device_create_encoder(get_test_device());
    assert_ok(ew_frame_draw(world, driver->frame, encoder, &driver->fixture.host.view));
    if (abort) {
        wgpuCommandEncoderRelease(encoder);
        assert_ok(ew_frame_abort_view(world, driver->frame, 0));
    } else {
        submit_and_wait(encoder);
        assert_ok(ew_frame_release(world, driver->frame));
        driver->frame = (ew_frame){};
    }
}

static void take_random_action(random_host *driver, ew_ticks end) {
    ew_world *world = driver->fixture.world;
    rng *random = &driver->random;
    const int action = (int)sample_uniform(random, 0, 12);
    const ew_ticks time = ew_world_clock(world).time +
                          (ew_ticks)sample_uniform(random, 0, action == 0 ? 12 * STEP : 2 * STEP);
    const ew_vec3 shift = {sample_uniform(random, -1e4, 1e4), sample_uniform(random, -1e4, 1e4), 0};
    if (action < 3) {
        assert_ok(test_host_advance(&driver->fixture.host, time < end ? time : end));
    } else if (action == 3) {
        collision_fixture_poll(&driver->fixture);
    } else if (action < 7) {
        for (int i = (int)sample_uniform(random, 0, 9); i > 0; i--) {
            receive_exchange(driver, action > 4);
        }
    } else if (action == 7) {
        draw_or_abort(driver, sample_uniform(random, 0, 1) < 0.4);
    } else if (action == 8) {
        assert_ok(ew_world_deliver(world, 1, &driver->blast, 1));
        assert_true(driver->next_sequence == 1 ||
                    ew_world_acknowledge(world, driver->next_sequence - 1) == EW_OK);
    } else if (action == 9) {
        set_coupling(&driver->fixture, (uint32_t)sample_uniform(random, 1, 30), 1);
    } else if (action == 10) {
        assert_ok(ew_world_set_particle_budget(world, (uint32_t)sample_uniform(random, 1e3, 1e6),
                                               (uint32_t)sample_uniform(random, 0, 1e5)));
    } else {
        assert_ok(ew_world_shift_origin(world, shift, zero));
        driver->origin = ew_vec3_add(driver->origin, shift);
    }
}

static void assert_ledger_balanced(random_host *driver) {
    const ew_ledger ledger = ew_world_ledger(driver->fixture.world);
    const ew_clock clock = ew_world_clock(driver->fixture.world);
    ew_amounts sum = ledger.applied.amounts;
    ew_amounts_add(&sum, &ledger.pending.amounts);
    assert_int_equal(ledger.sent.exchanges, ledger.applied.exchanges + ledger.pending.exchanges);
    assert_int_equal(ledger.sent.exchanges, clock.steps);
    assert_int_equal(ledger.sent.amounts.hits, sum.hits);
    assert_le(ew_length(ew_vec3_sub(ledger.sent.amounts.impulse, sum.impulse)), 1e-12);
    assert_int_equal(ledger.applied.amounts.hits, driver->fixture.hits.count);
    assert_true(clock.time == (ew_ticks)clock.steps * STEP + clock.debt);
}

TEST(ledger_random_host_actions_balances_with_same_digest) {
    const ew_ticks end = EW_TICKS_PER_SECOND;
    uint64_t digest = 0;
    for (uint32_t seed = 0; seed < 7; seed++) {
        random_host driver = {
            .random = {seed},
            .next_sequence = 1,
            .blast = {end / 2, .radius = 5, .duration = 0.1, .impulse = {2000, 500, 0}}};
        collision_fixture *fixture = &driver.fixture;
        collision_fixture_open(fixture, 0);
        for (int side = 0; side < 5; side++) {
            ew_collider_desc wall =
                make_test_collider(side < 4 ? EW_COLLIDER_BOX : EW_COLLIDER_CAPSULE,
                                   side < 4 ? (ew_vec3){4, 0.1, 4} : ew_vec3_splat(0.4), 0.8);
            wall.friction = 0.2;
            wall.rotation = ew_quat_from_rotation_vector((ew_vec3){0, 0, side * EW_PI / 2});
            wall.position = ew_rotate(wall.rotation, (ew_vec3){0, side < 4 ? -2 : -1, 0});
            wall.parent =
                collision_fixture_add_body(fixture, (ew_pose){.spin.z = side < 4 ? 0 : 5});
            collision_fixture_add_collider(fixture, &wall);
        }
        ew_emitter_desc desc = make_test_emitter(400, zero, (ew_vec3){9, 3, 0});
        desc.layers[0].spread = 30;
        test_host_add_emitter(&fixture->host, &desc);
        assert_ok(ew_world_deliver(fixture->world, 1, &driver.blast, 1));
        collision_fixture_run_until(fixture, 60, 0);
        const ew_vec3 before = sum_momentum(fixture, zero, zero).impulse;

        while (seed > 0 && driver.next_from < end) {
            take_random_action(&driver, end);
            assert_ledger_balanced(&driver);
        }
        collision_fixture_run_until(fixture, 60, 1);
        const ew_vec3 after = ew_vec3_add(sum_momentum(fixture, driver.origin, zero).impulse,
                                          fixture->received.impulse);
        assert_ge(fixture->hits.count, 500);
        assert_ge(ew_length(fixture->taken.impulse), 0.1);
        assert_le(ew_length(ew_vec3_sub(after, ew_vec3_add(before, fixture->taken.impulse))),
                  1e-4 * ew_length(fixture->received.impulse));
        digest = seed == 0 ? ew_world_ledger(fixture->world).digest : digest;
        assert_true(ew_world_ledger(fixture->world).digest == digest);
        collision_fixture_close(fixture);
    }
}

TEST(advance_any_allocation_failure_returns_error_without_leak) {
    bool failed = true;
    for (long failure_offset = 1; failed; failure_offset++) {
        collision_fixture fixture;
        collision_fixture_open(&fixture, 9.8);
        add_wall_and_particles(&fixture, 10);
        fixture.host.allocations.failing_call =
            fixture.host.allocations.call_count + failure_offset;
        for (ew_ticks time = 0; time < 60 * STEP; time += 7 * STEP + 9) {
            const ew_result result = test_host_advance(&fixture.host, time);
            assert_true(result == EW_OK || result == EW_ERROR_MEMORY);
            collision_fixture_poll(&fixture);
            for (ew_exchange exchange; ew_world_receive(fixture.world, &exchange) == EW_OK;) {
                assert_ok(ew_world_acknowledge(fixture.world, exchange.sequence));
            }
        }
        failed = fixture.host.allocations.call_count >= fixture.host.allocations.failing_call;
        failure_offset += failure_offset / 8;
        collision_fixture_close(&fixture);
        assert_int_equal(fixture.host.allocations.live_count, 0);
    }
}

TEST(device_loss_new_world_delivers_exactly_lost_interval) {
    collision_fixture fixture;
    collision_fixture_open(&fixture, 0);
    add_wall_and_particles(&fixture, 1000);
    collision_fixture_run_until(&fixture, 60, 0.25);
    assert_ok(test_host_advance(&fixture.host, 34 * STEP));
    collision_fixture_poll(&fixture);
    assert_int_equal(ew_world_ledger(fixture.world).pending.exchanges, 4);
    assert_ok(test_host_advance(&fixture.host, 40 * STEP));
    assert_ok(ew_world_submitted(fixture.world));
    assert_ok(ew_world_lose_device(fixture.world));

    ew_exchange exchange;
    ew_result result;
    while ((result = ew_world_receive(fixture.world, &exchange)) == EW_OK) {
        collision_fixture_apply_exchange(&fixture, &exchange);
        assert_ok(ew_world_acknowledge(fixture.world, exchange.sequence));
    }
    assert_int_equal(result, EW_ERROR_LOST);
    assert_int_equal(test_host_advance(&fixture.host, 41 * STEP), EW_ERROR_LOST);
    assert_contains(ew_world_error(fixture.world), "from 0.283333333 s to 0.333333333 s");
    const ew_ledger ledger = ew_world_ledger(fixture.world);
    assert_true(ledger.lost && ledger.lost_from == 34 * STEP && ledger.lost_to == 40 * STEP);
    size_t hit_count = fixture.hits.count;
    collision_fixture_close(&fixture);
    assert_int_equal(fixture.host.allocations.live_count, 0);

    collision_fixture_open(&fixture, 0);
    add_wall_and_particles(&fixture, 1000);
    collision_fixture_run_until(&fixture, 60, 1);
    assert_between(hit_count, 100, 900);
    for (size_t i = 0; i < fixture.hits.count; i++) {
        hit_count += fixture.hits.items[i].time >= ledger.lost_from;
    }
    assert_int_equal(hit_count, 1000);
    collision_fixture_close(&fixture);
}

/* This test must run last, because it destroys the shared device. */
TEST(readback_failure_reports_device_loss) {
    collision_fixture fixture;
    collision_fixture_open(&fixture, 0);
    add_wall_and_particles(&fixture, 10);
    collision_fixture_run_until(&fixture, 60, 0.25);
    assert_ok(test_host_advance(&fixture.host, 34 * STEP));
    wgpuDeviceDestroy(get_test_device()->handle);
    assert_ok(ew_world_submitted(fixture.world));
    assert_int_equal(ew_world_receive(fixture.world, &(ew_exchange){}), EW_ERROR_LOST);
    const ew_ledger ledger = ew_world_ledger(fixture.world);
    assert_true(ledger.lost && ledger.lost_from == 30 * STEP && ledger.lost_to == 34 * STEP);
    collision_fixture_close(&fixture);
    assert_int_equal(fixture.host.allocations.live_count, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(hits_any_frame_rate_arrive_once_and_identical),
        cmocka_unit_test(hits_exceeding_estimate_in_one_step_all_arrive),
        cmocka_unit_test(totals_one_or_eight_substeps_are_equal),
        cmocka_unit_test(totals_exchange_disabled_are_zero),
        cmocka_unit_test(hot_particles_dying_on_hit_transfer_mass_and_heat),
        cmocka_unit_test(momentum_on_spinning_body_is_conserved),
        cmocka_unit_test(clock_unacknowledged_exchanges_stall_without_loss),
        cmocka_unit_test(step_rejected_leaves_state_unchanged),
        cmocka_unit_test(physics_with_retained_frame_and_any_quality_is_unchanged),
        cmocka_unit_test(coupling_transition_commits_at_step_boundary),
        cmocka_unit_test(ledger_random_host_actions_balances_with_same_digest),
        cmocka_unit_test(advance_any_allocation_failure_returns_error_without_leak),
        cmocka_unit_test(device_loss_new_world_delivers_exactly_lost_interval),
        cmocka_unit_test(readback_failure_reports_device_loss),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
