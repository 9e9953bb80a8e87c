/* Tests of long advances: time warp, stalls and seeks. Cost is asserted as counts. */
#include "effects/effect_system.h"
#include "effects/particles/simulation/step_plan.h"
#include "support/check.h"
#include "support/collision_fixture.h"

#define SECOND ((ew_ticks)EW_TICKS_PER_SECOND)

/* A ship with constant acceleration along X. */
typedef struct test_ship {
    collision_fixture fixture;
    ew_world *world;
    ew_body body;
    double speed, acceleration;
} test_ship;

static ew_pose get_ship_pose(const test_ship *ship, ew_ticks time) {
    const double t = ew_ticks_to_seconds(time);
    return (ew_pose){{t * (ship->speed + ship->acceleration * t / 2), 0, 0},
                     {ship->speed + ship->acceleration * t, 0, 0},
                     {0, 0, 0, 1}};
}

static void open_ship(test_ship *ship, double speed, double acceleration) {
    collision_fixture_open(&ship->fixture, 9.8);
    ship->world = ship->fixture.world;
    ship->speed = speed;
    ship->acceleration = acceleration;
    ship->body = collision_fixture_add_body(&ship->fixture, get_ship_pose(ship, 0));
}

static ew_emitter add_preset(test_ship *ship, const char *preset) {
    ew_emitter_desc desc;
    assert_ok(ew_emitter_desc_preset(&desc, preset, nullptr));
    desc.parent = ship->body;
    return test_host_add_emitter(&ship->fixture.host, &desc);
}

/* Adds a deck 1 m below an emitter of 60 particles a second, which live 3 s. */
static ew_emitter add_deck_and_particles(test_ship *ship, ew_listening listen) {
    ew_collider_desc deck = make_test_collider(EW_COLLIDER_BOX, (ew_vec3){200, 0.2, 20}, 0.3);
    deck.parent = ship->body;
    deck.position.y = -1.1;
    deck.listen = listen;
    collision_fixture_add_collider(&ship->fixture, &deck);
    ew_emitter_desc desc = make_test_emitter(0, (ew_vec3){}, (ew_vec3){0, 1, 1});
    desc.parent = ship->body;
    desc.layers[0].rate = 60;
    desc.layers[0].life = (ew_range){3, 3};
    desc.layers[0].inherit_velocity = 1;
    return test_host_add_emitter(&ship->fixture.host, &desc);
}

static void receive_exchanges(collision_fixture *fixture) {
    collision_fixture_poll(fixture);
    for (ew_exchange exchange; ew_world_receive(fixture->world, &exchange) == EW_OK;) {
        collision_fixture_apply_exchange(fixture, &exchange);
        assert_ok(ew_world_acknowledge(fixture->world, exchange.sequence));
    }
}

/* Runs one frame without drawing, and returns its count of dispatches. */
static uint32_t run_frame(test_ship *ship, ew_ticks duration) {
    const ew_ticks time = ew_world_clock(ship->world).time + duration;
    const ew_pose pose = get_ship_pose(ship, time);
    ew_frame frame;
    ew_frame_record record;
    assert_ok(ew_body_move(ship->world, ship->body, time, &pose));
    assert_ok(test_host_advance(&ship->fixture.host, time));
    assert_ok(ew_world_publish(ship->world, &frame));
    assert_ok(ew_frame_get_record(ship->world, frame, &record));
    assert_ok(ew_frame_release(ship->world, frame));
    receive_exchanges(&ship->fixture);
    return record.dispatches;
}

static void run_frames(test_ship *ship, int frame_count, ew_ticks duration) {
    for (int i = 0; i < frame_count; i++) {
        run_frame(ship, duration);
    }
}

static ew_result replay_once(test_host *host, ew_ticks time) {
    WGPUCommandEncoder encoder = host_device_create_encoder(get_test_device());
    const ew_result result = ew_world_replay(host->world, encoder, time);
    submit_and_wait(encoder);
    assert_ok(ew_world_submitted(host->world));
    return result;
}

static void replay_until(test_host *host, ew_ticks time) {
    ew_result result = EW_PENDING;
    while (result == EW_PENDING) {
        result = replay_once(host, time);
    }
    assert_ok(result);
}

/* Statistics of the live particles, relative to the ship. */
typedef struct cloud_summary {
    size_t count;
    ew_vec3 mean;
    double min_distance, max_distance, min_height;
} cloud_summary;

static cloud_summary summarize_particles(const test_ship *ship) {
    const ew_vec3 origin = get_ship_pose(ship, ew_world_clock(ship->world).time).position;
    particle_list particles = read_particles(ship->world);
    cloud_summary summary = {particles.count, .min_distance = HUGE_VAL, .min_height = HUGE_VAL};
    for (size_t i = 0; i < particles.count; i++) {
        const ew_vec3 offset = ew_vec3_sub(particles.items[i].position, origin);
        summary.mean = ew_vec3_mul_add(summary.mean, offset, 1 / (double)particles.count);
        summary.min_distance = ew_min(summary.min_distance, ew_length(offset));
        summary.max_distance = ew_max(summary.max_distance, ew_length(offset));
        summary.min_height = ew_min(summary.min_height, offset.y);
    }
    particle_list_free(&particles);
    return summary;
}

static uint64_t get_spawned_count(ew_world *world, ew_emitter emitter) {
    ew_emitter_report report;
    assert_ok(ew_emitter_get_report(world, emitter, &report));
    return report.spawned + report.dropped;
}

TEST(presets_under_time_warp_match_real_time_at_bounded_cost) {
    const struct {
        const char *name;
        double rate;
    } presets[] = {{"fire", 331}, {"smoke", 42}, {"sparks", 1930}, {"flares", 5}};
    for (size_t i = 0; i < EW_COUNT(presets); i++) {
        test_ship ship;
        test_ship reference;
        open_ship(&ship, 3, 0);
        open_ship(&reference, 3, 0);
        const ew_emitter emitter = add_preset(&ship, presets[i].name);
        add_preset(&reference, presets[i].name);
        for (ew_ticks factor = 1000; factor <= 100000; factor *= 100) {
            run_frames(&ship, 3, factor * SECOND / 60);
            assert_le(run_frame(&ship, factor * SECOND / 60), 5);
            const ew_clock clock = ew_world_clock(ship.world);
            replay_until(&reference.fixture.host, clock.time);
            const cloud_summary actual = summarize_particles(&ship);
            const cloud_summary expected = summarize_particles(&reference);
            assert_true(clock.debt == 0 && (ew_ticks)clock.steps * STEP == clock.time);
            assert_int_equal(actual.count, expected.count);
            assert_near(actual.min_distance, expected.min_distance, 0.01);
            assert_le(ew_length(ew_vec3_sub(actual.mean, expected.mean)),
                      0.005 * expected.max_distance);
            assert_near((double)get_spawned_count(ship.world, emitter),
                        presets[i].rate * ew_ticks_to_seconds(clock.time), 3.5);
        }
        collision_fixture_close(&reference.fixture);
        collision_fixture_close(&ship.fixture);
    }
}

TEST(every_effect_type_after_5000_warped_frames_draws_at_ship) {
    test_ship ship;
    open_ship(&ship, 7660, 0);
    const ew_air air = ew_air_standard(70000);
    assert_ok(ew_world_set_air(ship.world, &air));
    const ew_effect plasma = add_effect(ship.world, "reentry", nullptr, ship.body);
    const ew_effect trail = add_effect(ship.world, "trail", nullptr, ship.body);
    test_host_add_plume(&ship.fixture.host, ship.body);
    ew_emitter_desc desc = ew_emitter_desc_default();
    desc.parent = ship.body;
    desc.layers[0].rate = 10;
    desc.layers[0].inherit_velocity = 1;
    test_host_add_emitter(&ship.fixture.host, &desc);
    ew_reentry_report expected;
    run_frames(&ship, 60, SECOND / 2);
    assert_ok(ew_reentry_get_report(ship.world, ew_effect_as_reentry(plasma), &expected));

    run_frames(&ship, 5000, 100000 * SECOND / 60);
    ew_reentry_report heating;
    ew_trail_report path;
    ew_trail_desc trail_desc;
    assert_ok(ew_reentry_get_report(ship.world, ew_effect_as_reentry(plasma), &heating));
    assert_ok(ew_trail_get_report(ship.world, ew_effect_as_trail(trail), &path));
    assert_ok(ew_effect_get_parameters(ship.world, trail, &trail_desc));
    assert_relative(heating.wall_temperature, expected.wall_temperature, 1e-6);
    assert_relative(path.length, 7660 * trail_desc.life, 1e-3);
    assert_int_equal(summarize_particles(&ship).count, 10);

    const ew_vec3 position = get_ship_pose(&ship, ew_world_clock(ship.world).time).position;
    ship.fixture.host.view.camera =
        ew_camera_look_at(ew_vec3_add(position, (ew_vec3){0, 0, 12}), position, 40, 2, 0.1, 1000);
    test_image image = test_host_capture(&ship.fixture.host);
    assert_ge(image_sum_rgb(&image), 10);
    image_free(&image);
    collision_fixture_close(&ship.fixture);
}

/* The attraction holds the particles at their emitter only if its field moves during the step. */
TEST(force_field_under_time_warp_follows_accelerating_ship) {
    cloud_summary summaries[2];
    for (int is_warped = 0; is_warped < 2; is_warped++) {
        test_ship ship;
        open_ship(&ship, 100, 2);
        ew_emitter_desc desc = ew_emitter_desc_default();
        desc.parent = ship.body;
        desc.layers[0].rate = 20;
        desc.layers[0].life = (ew_range){5, 5};
        desc.layers[0].inherit_velocity = 1;
        desc.layers[0].attraction = 60;
        desc.layers[0].field_radius = 2;
        test_host_add_emitter(&ship.fixture.host, &desc);
        run_frames(&ship, is_warped ? 3 : 12, is_warped ? 20 * SECOND : SECOND / 2);
        summaries[is_warped] = summarize_particles(&ship);
        collision_fixture_close(&ship.fixture);
    }
    assert_le(summaries[0].max_distance, 0.5);
    assert_relative(summaries[1].max_distance, summaries[0].max_distance, 0.1);
}

/* Returns the pose at the eccentric anomaly `angle` on an orbit about the origin, and its time. */
static ew_pose get_orbit_pose(double mu, double eccentricity, double angle, ew_ticks *time) {
    const double a = 6771e3 / (1 - eccentricity);
    const double b = a * sqrt(1 - eccentricity * eccentricity);
    const double mean_motion = sqrt(mu / (a * a * a));
    const double rate = mean_motion / (1 - eccentricity * cos(angle));
    *time = ew_ticks_from_seconds((angle - eccentricity * sin(angle)) / mean_motion);
    return (ew_pose){{a * (cos(angle) - eccentricity), b * sin(angle), 0},
                     {-a * rate * sin(angle), b * rate * cos(angle), 0},
                     {0, 0, 0, 1}};
}

/* The particles are released at rest, so they stay at a ship that is in free fall. */
TEST(particles_in_orbit_with_sparse_samples_stay_at_ship) {
    const double mu = 3.986004418e14;
    const double eccentricities[] = {0, 0.3, 0.9};
    for (size_t i = 0; i < EW_COUNT(eccentricities); i++) {
        collision_fixture fixture;
        collision_fixture_open(&fixture, 0);
        assert_ok(ew_world_set_gravity(fixture.world, &(ew_gravity){.mu = mu}));
        ew_ticks time = 0;
        ew_emitter_desc desc = ew_emitter_desc_default();
        desc.parent =
            collision_fixture_add_body(&fixture, get_orbit_pose(mu, eccentricities[i], 0, &time));
        desc.layers[0].rate = 4;
        desc.layers[0].life = (ew_range){10, 10};
        desc.layers[0].inherit_velocity = 1;
        test_host_add_emitter(&fixture.host, &desc);
        for (int frame = 1; frame <= 6; frame++) {
            const ew_pose pose =
                get_orbit_pose(mu, eccentricities[i], 0.02 * pow(3.1, frame), &time);
            assert_ok(ew_body_move(fixture.world, desc.parent, time, &pose));
            assert_ok(test_host_advance(&fixture.host, time));
            particle_list particles = read_particles(fixture.world);
            assert_int_equal(particles.count, 40);
            for (size_t j = 0; j < particles.count; j++) {
                assert_le(ew_length(ew_vec3_sub(particles.items[j].position, pose.position)), 0.05);
            }
            particle_list_free(&particles);
        }
        collision_fixture_close(&fixture);
    }
}

static double get_mean_height(ew_world *world) {
    particle_list particles = read_particles(world);
    double height = 0;
    for (size_t i = 0; i < particles.count; i++) {
        height += particles.items[i].position.y / (double)particles.count;
    }
    particle_list_free(&particles);
    return height;
}

TEST(settled_heap_under_time_warp_keeps_its_height) {
    collision_fixture fixture;
    collision_fixture_open(&fixture, 9.8);
    ew_collider_desc floor = ew_collider_desc_default(EW_COLLIDER_PLANE);
    floor.friction = 1;
    floor.restitution = 0;
    collision_fixture_add_collider(&fixture, &floor);
    ew_emitter_desc desc = make_test_emitter(150, (ew_vec3){0, 1, 0}, (ew_vec3){});
    desc.layers[0].size = (ew_range){0.1, 0.1};
    desc.layers[0].shape = EW_SHAPE_BOX;
    desc.layers[0].shape_size = (ew_vec3){0.4, 1.8, 0.4};
    desc.layers[0].separation = desc.layers[0].damping = 1;
    desc.layers[0].cohesion = 10;
    test_host_add_emitter(&fixture.host, &desc);
    test_host_run_until(&fixture.host, 10, 3);
    assert_ok(test_host_advance(&fixture.host, 4 * SECOND));
    const double expected = get_mean_height(fixture.world);
    assert_ge(expected, 0.08);
    for (ew_ticks frame = 1; frame <= 3; frame++) {
        assert_ok(test_host_advance(&fixture.host, 20 * frame * SECOND));
        assert_relative(get_mean_height(fixture.world), expected, 0.05);
    }
    collision_fixture_close(&fixture);
}

TEST(colliding_particles_after_stall_equal_continuous_playback) {
    particle_list particles[2];
    for (int is_stalled = 0; is_stalled < 2; is_stalled++) {
        test_ship ship;
        open_ship(&ship, 7660, 0);
        add_deck_and_particles(&ship, EW_LISTEN_NONE);
        add_preset(&ship, "embers");
        const ew_pose pose = get_ship_pose(&ship, 10 * SECOND);
        assert_ok(ew_body_move(ship.world, ship.body, 10 * SECOND, &pose));
        test_host_run_until(&ship.fixture.host, 30, 2);
        test_host_run_until(&ship.fixture.host, 30, is_stalled ? 2 : 4);
        assert_ok(test_host_advance(&ship.fixture.host, 4 * SECOND + 1000));
        assert_le(summarize_particles(&ship).min_distance, 0.01);
        particles[is_stalled] = read_particles(ship.world);
        collision_fixture_close(&ship.fixture);
    }
    assert_le(compute_max_distance(particles[0], particles[1]), 0);
}

static void assert_particles_on_deck(const test_ship *ship) {
    const cloud_summary summary = summarize_particles(ship);
    assert_near((double)summary.count, 180, 1);
    assert_le(summary.min_distance, 0.05);
    assert_near(summary.min_height, -0.999, 0.002);
    /* The deck has no friction, so the oldest particle slides at 1 m/s, and slips backward. */
    assert_near(summary.max_distance, ew_length((ew_vec3){4.5 * ship->acceleration, 1, 3}), 0.1);
}

TEST(colliding_particles_under_time_warp_stay_on_deck) {
    for (int has_listener = 0; has_listener < 2; has_listener++) {
        test_ship ship;
        open_ship(&ship, 7660, 0.01);
        const ew_emitter emitter =
            add_deck_and_particles(&ship, has_listener ? EW_LISTEN_HITS : EW_LISTEN_NONE);
        run_frame(&ship, 0);
        for (ew_ticks factor = 100; factor <= 100000; factor *= 10) {
            run_frames(&ship, 2, factor * SECOND / 60 + 12345);
            assert_le(run_frame(&ship, factor * SECOND / 60), 64);
            const ew_clock clock = ew_world_clock(ship.world);
            assert_particles_on_deck(&ship);
            assert_le((double)clock.debt, has_listener ? (EW_MAX_DEBT_STEPS + 1.0) * STEP : STEP);
            assert_near((double)get_spawned_count(ship.world, emitter),
                        60 * ew_ticks_to_seconds(clock.time), 1.01);
        }
        collision_fixture_close(&ship.fixture);
    }
}

TEST(listener_after_stall_shows_present_and_loses_no_hit) {
    uint64_t digests[2];
    particle_list particles[2];
    for (int is_stalled = 0; is_stalled < 2; is_stalled++) {
        test_ship ship;
        open_ship(&ship, 7660, 0);
        add_deck_and_particles(&ship, EW_LISTEN_HITS);
        collision_fixture_run_until(&ship.fixture, 30, 2);
        if (is_stalled) {
            assert_ok(test_host_advance(&ship.fixture.host, 4 * SECOND));
            assert_ge((double)ew_world_clock(ship.world).debt, SECOND);
            assert_particles_on_deck(&ship);
        }
        collision_fixture_run_until(&ship.fixture, 30, 4);
        assert_ge((double)ship.fixture.hits.count, 200);
        digests[is_stalled] = ew_world_ledger(ship.world).digest;
        particles[is_stalled] = read_particles(ship.world);
        collision_fixture_close(&ship.fixture);
    }
    assert_int_equal(digests[0], digests[1]);
    assert_le(compute_max_distance(particles[0], particles[1]), 0);
}

TEST(visual_particles_while_listener_lags_take_every_step) {
    particle_list particles[2];
    for (int has_listener = 0; has_listener < 2; has_listener++) {
        test_ship ship;
        open_ship(&ship, 3, 0);
        ew_collider_desc wall = make_test_collider(EW_COLLIDER_PLANE, (ew_vec3){1, 1, 1}, 0);
        wall.listen = has_listener ? EW_LISTEN_HITS : EW_LISTEN_NONE;
        collision_fixture_add_collider(&ship.fixture, &wall);
        add_preset(&ship, "fire");
        test_host_run_until(&ship.fixture.host, 10, 2);
        assert_true((ew_world_clock(ship.world).debt > SECOND) == has_listener);
        assert_ok(ew_world_drop_debt(ship.world));
        test_host_run_until(&ship.fixture.host, 10, 2.5);
        particles[has_listener] = read_particles(ship.world);
        collision_fixture_close(&ship.fixture);
    }
    assert_le(compute_max_distance(particles[0], particles[1]), 0);
}

TEST(physical_particles_after_dropped_debt_do_not_age) {
    collision_fixture fixture;
    collision_fixture_open(&fixture, 0);
    const ew_collider_desc floor = make_test_collider(EW_COLLIDER_PLANE, (ew_vec3){1, 1, 1}, 1);
    collision_fixture_add_collider(&fixture, &floor);
    const ew_emitter_desc desc = make_test_emitter(1, (ew_vec3){0, 1, 0}, (ew_vec3){0, 1, 0});
    test_host_add_emitter(&fixture.host, &desc);
    assert_ok(test_host_advance(&fixture.host, 10 * SECOND));
    assert_near(collision_fixture_read_particle(&fixture).position.y, 11, 1e-4);
    assert_ok(ew_world_drop_debt(fixture.world));
    assert_near(collision_fixture_read_particle(&fixture).position.y, 1.2, 1e-5);
    collision_fixture_run_until(&fixture, 60, 10.5);
    assert_near(collision_fixture_read_particle(&fixture).position.y, 1.7, 1e-5);
    collision_fixture_close(&fixture);
}

/* Each exchange is acknowledged at the start of the fourth frame after its own. */
TEST(default_latency_at_30_fps_leaves_no_debt) {
    test_ship ship;
    open_ship(&ship, 0, 0);
    add_deck_and_particles(&ship, EW_LISTEN_HITS);
    for (ew_ticks frame = 1; frame <= 30; frame++) {
        collision_fixture_poll(&ship.fixture);
        for (ew_exchange exchange; ew_world_receive(ship.world, &exchange) == EW_OK &&
                                   exchange.to <= (frame - 4) * SECOND / 30;) {
            assert_ok(ew_world_acknowledge(ship.world, exchange.sequence));
        }
        assert_ok(test_host_advance(&ship.fixture.host, frame * SECOND / 30));
        assert_int_equal(ew_world_clock(ship.world).debt, 0);
    }
    collision_fixture_close(&ship.fixture);
}

TEST(late_and_prewarmed_spawns_report_their_hits) {
    for (int is_prewarmed = 0; is_prewarmed < 2; is_prewarmed++) {
        collision_fixture fixture;
        collision_fixture_open(&fixture, 0);
        const ew_collider_desc floor = make_test_collider(EW_COLLIDER_PLANE, (ew_vec3){1, 1, 1}, 1);
        collision_fixture_add_collider(&fixture, &floor);
        ew_emitter_desc desc = make_test_emitter(100, (ew_vec3){0, 1.001, 0}, (ew_vec3){0, -2, 0});
        desc.prewarm = is_prewarmed ? 3 : 0;
        desc.on_demand = !is_prewarmed;
        desc.layers[0].life = is_prewarmed ? (ew_range){5, 5} : (ew_range){1, 1};
        const ew_emitter emitter = test_host_add_emitter(&fixture.host, &desc);
        if (is_prewarmed) {
            assert_ok(test_host_advance(&fixture.host, 0));
            particle_list particles = read_particles(fixture.world);
            assert_near(particles.items[0].position.y, 5.001, 1e-3);
            particle_list_free(&particles);
        } else {
            collision_fixture_run_until(&fixture, 10, 4);
            ew_event event = ew_event_default(SECOND, desc.position);
            event.direction = desc.direction;
            assert_ok(ew_emitter_fire(fixture.world, emitter, &event));
        }
        collision_fixture_run_until(&fixture, 144, is_prewarmed ? 0.1 : 4.1);
        assert_int_equal(fixture.hits.count, 100);
        assert_near(ew_ticks_to_seconds(fixture.hits.items[0].time), is_prewarmed ? -2.5 : 1.5,
                    1e-4);
        assert_near(fixture.hits.items[0].point.y, 0, 1e-5);
        assert_relative(fixture.received.impulse.y, -100 * 0.001 * 4, 1e-5);
        collision_fixture_close(&fixture);
    }
}

static void add_long_lived_smoke(test_host *host, double life, double rate, double prewarm) {
    ew_emitter_desc desc;
    assert_ok(ew_emitter_desc_preset(&desc, "smoke", nullptr));
    desc.prewarm = prewarm;
    desc.layers[0].life = (ew_range){life, life};
    desc.layers[0].rate = rate;
    test_host_add_emitter(host, &desc);
}

TEST(long_lived_particles_any_division_of_time_give_same_bits) {
    particle_list particles[2];
    for (int is_replayed = 0; is_replayed < 2; is_replayed++) {
        collision_fixture fixture;
        collision_fixture_open(&fixture, 9.8);
        add_long_lived_smoke(&fixture.host, 30, 2, 0);
        if (is_replayed) {
            replay_until(&fixture.host, 40 * SECOND + 777);
        } else {
            for (ew_ticks time = 0; time < 40 * SECOND;
                 time += (ew_ticks)(ew_random(3, (uint32_t)time) * SECOND / 2) + 1) {
                assert_ok(test_host_advance(&fixture.host, time));
            }
            assert_ok(test_host_advance(&fixture.host, 40 * SECOND + 777));
        }
        particles[is_replayed] = read_particles(fixture.world);
        collision_fixture_close(&fixture);
    }
    assert_le(compute_max_distance(particles[0], particles[1]), 0);
}

TEST(old_particle_between_long_steps_moves_continuously) {
    collision_fixture fixture;
    collision_fixture_open(&fixture, 9.8);
    add_long_lived_smoke(&fixture.host, 100, 0.001, 0);
    replay_until(&fixture.host, 20 * SECOND);
    ew_particle previous = collision_fixture_read_particle(&fixture);
    for (ew_ticks i = 1; i <= 36; i++) {
        assert_ok(test_host_advance(&fixture.host, 20 * SECOND + i * SECOND / 30));
        const ew_particle particle = collision_fixture_read_particle(&fixture);
        const ew_vec3 expected = ew_vec3_mul_add(previous.position, previous.velocity, 1.0 / 30);
        assert_le(ew_length(ew_vec3_sub(particle.position, expected)), 0.02);
        previous = particle;
    }
    collision_fixture_close(&fixture);
}

/* 120 s is 14,400 fixed steps, which the longer steps of old particles reduce to about 1,500. */
TEST(long_prewarm_takes_few_dispatches_of_bounded_length) {
    collision_fixture fixture;
    collision_fixture_open(&fixture, 9.8);
    add_long_lived_smoke(&fixture.host, 600, 1, 120);
    assert_ok(test_host_advance(&fixture.host, 0));
    assert_between((double)ew_world_get_effects(fixture.world)->cost.pass_count,
                   1500.0 / EW_MAX_INVOCATION_STEPS, 3);
    particle_list particles = read_particles(fixture.world);
    assert_int_equal(particles.count, 121);
    /* The terminal speed is (buoyancy - 1) g / drag, from 0.87 to 2.1 m/s. */
    assert_between(particles.items[0].position.y, 0.8 * 120, 2.2 * 120);
    particle_list_free(&particles);
    collision_fixture_close(&fixture);
}

static void add_colliding_emitters(collision_fixture *fixture, int count, double speed) {
    ew_collider_desc floor = make_test_collider(EW_COLLIDER_PLANE, (ew_vec3){1, 1, 1}, 0.5);
    floor.listen = EW_LISTEN_NONE;
    collision_fixture_add_collider(fixture, &floor);
    ew_emitter_desc desc = make_test_emitter(0, (ew_vec3){0, 1, 0}, (ew_vec3){1, 1, 0});
    desc.parent = collision_fixture_add_body(fixture, (ew_pose){.velocity.x = speed});
    desc.layers[0].rate = 10;
    desc.layers[0].life = (ew_range){1.5, 2};
    desc.layers[0].inherit_velocity = 1;
    for (int i = 0; i < count; i++) {
        test_host_add_emitter(&fixture->host, &desc);
    }
}

TEST(replay_of_many_moving_colliding_emitters_bounds_gpu_memory) {
    collision_fixture fixture;
    collision_fixture_open(&fixture, 9.8);
    add_colliding_emitters(&fixture, 200, 1);
    assert_int_equal(replay_once(&fixture.host, 2 * SECOND), EW_PENDING);
    assert_between((double)ew_world_clock(fixture.world).steps, 1, 239);
    assert_le((double)ew_world_counters(fixture.world).gpu_bytes, 48e6);
    collision_fixture_close(&fixture);
}

TEST(replay_in_static_scene_batches_steps_with_same_bits) {
    particle_list particles[2];
    for (int is_replayed = 0; is_replayed < 2; is_replayed++) {
        collision_fixture fixture;
        collision_fixture_open(&fixture, 9.8);
        add_colliding_emitters(&fixture, 5, 0);
        const ew_blast blast = {3 * SECOND, .radius = 10, .outward = 100};
        assert_ok(ew_world_deliver(fixture.world, 1, &blast, 1));
        if (is_replayed) {
            replay_until(&fixture.host, 4 * SECOND + 999);
            ew_frame frame;
            ew_frame_record record;
            assert_ok(ew_world_publish(fixture.world, &frame));
            assert_ok(ew_frame_get_record(fixture.world, frame, &record));
            assert_le(record.dispatches, 40);
        } else {
            test_host_run_until(&fixture.host, 10, 4);
            assert_ok(test_host_advance(&fixture.host, 4 * SECOND + 999));
        }
        particles[is_replayed] = read_particles(fixture.world);
        collision_fixture_close(&fixture);
    }
    assert_le(compute_max_distance(particles[0], particles[1]), 0);
}

TEST(time_warp_over_budget_thins_streams_by_priority) {
    test_ship ship;
    open_ship(&ship, 100, 0);
    assert_ok(ew_world_set_particle_budget(ship.world, 1000, 0));
    ew_emitter_desc desc = ew_emitter_desc_default();
    desc.parent = ship.body;
    desc.layers[0].life = (ew_range){5, 5};
    desc.layers[0].rate = 1000;
    const ew_emitter low = test_host_add_emitter(&ship.fixture.host, &desc);
    desc.layers[0].rate = 50;
    desc.priority = 1;
    const ew_emitter high = test_host_add_emitter(&ship.fixture.host, &desc);
    run_frames(&ship, 3, 100 * SECOND);
    particle_list particles = read_particles(ship.world);
    size_t high_count = 0;
    size_t young_count = 0;
    for (size_t i = 0; i < particles.count; i++) {
        high_count += particles.items[i].emitter.index == high.index;
        young_count += particles.items[i].emitter.index == low.index && particles.items[i].age < 1;
    }
    assert_int_equal(high_count, 250);
    assert_between((double)young_count, 110, 150);
    assert_int_equal(get_spawned_count(ship.world, low), 300001);
    particle_list_free(&particles);
    collision_fixture_close(&ship.fixture);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(presets_under_time_warp_match_real_time_at_bounded_cost),
        cmocka_unit_test(every_effect_type_after_5000_warped_frames_draws_at_ship),
        cmocka_unit_test(force_field_under_time_warp_follows_accelerating_ship),
        cmocka_unit_test(particles_in_orbit_with_sparse_samples_stay_at_ship),
        cmocka_unit_test(settled_heap_under_time_warp_keeps_its_height),
        cmocka_unit_test(colliding_particles_after_stall_equal_continuous_playback),
        cmocka_unit_test(colliding_particles_under_time_warp_stay_on_deck),
        cmocka_unit_test(listener_after_stall_shows_present_and_loses_no_hit),
        cmocka_unit_test(visual_particles_while_listener_lags_take_every_step),
        cmocka_unit_test(physical_particles_after_dropped_debt_do_not_age),
        cmocka_unit_test(default_latency_at_30_fps_leaves_no_debt),
        cmocka_unit_test(late_and_prewarmed_spawns_report_their_hits),
        cmocka_unit_test(long_lived_particles_any_division_of_time_give_same_bits),
        cmocka_unit_test(old_particle_between_long_steps_moves_continuously),
        cmocka_unit_test(long_prewarm_takes_few_dispatches_of_bounded_length),
        cmocka_unit_test(replay_of_many_moving_colliding_emitters_bounds_gpu_memory),
        cmocka_unit_test(replay_in_static_scene_batches_steps_with_same_bits),
        cmocka_unit_test(time_warp_over_budget_thins_streams_by_priority),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
