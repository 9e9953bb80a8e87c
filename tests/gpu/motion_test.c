/* Tests of particle motion, and of its independence of simulation class, compaction, frame rate,
 * origin and seeking. */
#include "support/check.h"
#include "support/particle_list.h"

#define SECOND EW_TICKS_PER_SECOND

static ew_emitter_desc make_projectile(double speed, double drag, ew_simulation simulation) {
    ew_emitter_desc desc = ew_emitter_desc_default();
    desc.layers[0].burst = 1;
    desc.layers[0].life = (ew_range){100, 100};
    desc.layers[0].speed = (ew_range){speed, speed};
    desc.layers[0].drag = (ew_range){drag, drag};
    desc.layers[0].simulation = simulation;
    return desc;
}

static ew_particle simulate_particle(const ew_emitter_desc *desc, ew_gravity gravity, ew_vec3 wind,
                                     int frame_rate, double seconds) {
    test_host host;
    test_host_open(&host);
    ew_air air = ew_air_standard(0);
    air.wind = wind;
    assert_ok(ew_world_set_air(host.world, &air));
    assert_ok(ew_world_set_gravity(host.world, &gravity));
    test_host_add_emitter(&host, desc);
    test_host_run_until(&host, frame_rate, seconds);
    particle_list particles = read_particles(host.world);
    assert_int_equal(particles.count, 1);
    const ew_particle particle = particles.items[0];
    particle_list_free(&particles);
    test_host_close(&host);
    return particle;
}

static const ew_gravity earth_gravity = {{0, -9.80665, 0}};

/* The expected values are closed-form solutions of dv/dt = g - drag (v - wind). */
TEST(linear_drag_any_frame_rate_matches_closed_form) {
    for (int i = 0; i < 2 * FRAME_RATE_COUNT; i++) {
        const ew_simulation simulation = i % 2 ? EW_SIMULATION_RECURRENT : EW_SIMULATION_ANALYTIC;
        ew_emitter_desc desc = make_projectile(100, 2, simulation);
        ew_particle particle =
            simulate_particle(&desc, (ew_gravity){}, (ew_vec3){}, frame_rates[i / 2], 1);
        assert_relative(particle.velocity.y, 13.533528, 1e-5);
        assert_relative(particle.position.y, 43.233236, 1e-5);
        desc = make_projectile(10, 2, simulation);
        particle =
            simulate_particle(&desc, earth_gravity, (ew_vec3){4, 0, 0}, frame_rates[i / 2], 1);
        assert_relative(particle.position.y, 1.539865, 1e-5);
        assert_relative(particle.velocity.y, -2.886379, 1e-5);
        assert_relative(particle.velocity.x, 4 * (1 - exp(-2)), 1e-5);
    }
}

TEST(linear_drag_weakest_to_strongest_keeps_precision) {
    for (int power = -7; power <= 3; power++) {
        const double drag = pow(10, power);
        const ew_emitter_desc desc = make_projectile(0, drag, EW_SIMULATION_ANALYTIC);
        const double z = drag * 0.5;
        const double fall_distance =
            9.80665 * 0.25 * (z < 1e-3 ? 0.5 - z / 6 : (z + expm1(-z)) / (z * z));
        assert_relative(simulate_particle(&desc, earth_gravity, (ew_vec3){}, 30, 0.5).position.y,
                        -fall_distance, 2e-6);
    }
}

TEST(buoyancy_cancels_given_fraction_of_gravity) {
    ew_emitter_desc desc = make_projectile(0, 0, EW_SIMULATION_AUTO);
    desc.layers[0].buoyancy = (ew_range){1.5, 1.5};
    assert_relative(simulate_particle(&desc, earth_gravity, (ew_vec3){}, 60, 1).position.y,
                    9.80665 / 4, 1e-5);
}

TEST(planet_gravity_at_orbital_speed_gives_circular_orbit) {
    const ew_gravity planet = {.centre = {-100, 0, 0}, .mu = 100 * 50 * 50};
    const ew_emitter_desc desc = make_projectile(50, 0, EW_SIMULATION_AUTO);
    const ew_particle particle = simulate_particle(&desc, planet, (ew_vec3){}, 30, 2 * EW_PI);
    assert_near(particle.position.x, -200, 0.02);
    assert_near(particle.position.y, 0, 0.05);
}

TEST(attractor_and_vortex_accelerate_radially_and_tangentially) {
    ew_emitter_desc desc = make_projectile(0, 0, EW_SIMULATION_AUTO);
    desc.layers[0].field_position = (ew_vec3){50, 0, 0};
    desc.layers[0].field_radius = 50;
    desc.layers[0].attraction = 2;
    desc.layers[0].vortex = 1;
    const ew_particle particle = simulate_particle(&desc, (ew_gravity){}, (ew_vec3){}, 60, 0.5);
    assert_relative(particle.velocity.x, 1.0, 0.01);
    assert_relative(particle.velocity.z, 0.5, 0.01);
}

/* Finite differences between four nearby particles give the divergence. */
TEST(turbulence_field_is_divergence_free) {
    test_host host;
    test_host_open_zero_gravity(&host);
    ew_emitter_desc desc = make_projectile(0, 0, EW_SIMULATION_AUTO);
    desc.layers[0].turbulence = 100;
    const ew_vec3 positions[] = {
        {0.3, 0.2, 0.1}, {0.302, 0.2, 0.1}, {0.3, 0.202, 0.1}, {0.3, 0.2, 0.102}};
    for (size_t i = 0; i < EW_COUNT(positions); i++) {
        desc.position = positions[i];
        test_host_add_emitter(&host, &desc);
    }
    test_host_run_until(&host, 120, 1.0 / 120);
    particle_list particles = read_particles(host.world);
    const ew_vec3 base = particles.items[0].velocity;
    const ew_vec3 derivatives = {particles.items[1].velocity.x - base.x,
                                 particles.items[2].velocity.y - base.y,
                                 particles.items[3].velocity.z - base.z};
    assert_ge(ew_length(base), 0.1);
    assert_near(derivatives.x + derivatives.y + derivatives.z, 0, 0.02 * ew_length(derivatives));
    particle_list_free(&particles);
    test_host_close(&host);
}

typedef struct scenario {
    ew_simulation simulation;
    ew_compaction compaction;
    int frame_rate;
    bool has_force_fields;
    ew_vec3 shift, boost; /* the origin's change of position and velocity at 0.5 s */
} scenario;

/* Adds two streams of different rates and a child layer to a moving, spinning body in a wind. */
static void build_scenario(test_host *host, const scenario *setup, ew_body *ship) {
    ew_emitter_desc desc = make_projectile(0, 0, setup->simulation);
    ew_layer_desc *layer = desc.layers;
    *ship = (ew_body){};
    test_host_open(host);
    ew_air air = ew_air_standard(0);
    air.wind.z = 5;
    assert_ok(ew_world_set_air(host->world, &air));
    assert_ok(ew_body_create(
        host->world,
        &(ew_pose){.velocity = {200, 0, 0}, .rotation = {0, 0, 0, 1}, .spin = {0, 1, 0}}, ship));
    desc.parent = *ship;
    layer->burst = 300;
    layer->rate = 900;
    layer->life = (ew_range){0.1, 0.9};
    layer->speed = (ew_range){5, 30};
    layer->drag = (ew_range){0, 3};
    layer->spread = 60;
    layer->inherit_velocity = 0.5;
    layer->compaction = setup->compaction;
    layer->turbulence = setup->has_force_fields ? 20 : 0;
    layer->vortex = setup->has_force_fields ? 5 : 0;
    desc.layers[1] = desc.layers[2] = *layer;
    desc.layers[1].rate = 12000;
    desc.layers[2].trigger = EW_TRIGGER_DEATH;
    desc.layers[2].rate = 0;
    desc.layers[2].burst = 3;
    desc.layer_count = 3;
    test_host_add_emitter(host, &desc);
}

/* Returns the particles at 1.5 s, with positions in the original frame of reference. */
static particle_list run_scenario(scenario setup) {
    test_host host;
    ew_body ship;
    build_scenario(&host, &setup, &ship);
    test_host_run_until(&host, setup.frame_rate, 0.5);
    assert_ok(ew_world_shift_origin(host.world, setup.shift, setup.boost));
    const ew_pose pose = {ew_vec3_sub((ew_vec3){100, 0, 0}, setup.shift),
                          ew_vec3_sub((ew_vec3){200, 0, 0}, setup.boost),
                          ew_quat_from_rotation_vector((ew_vec3){0, 0.5, 0}),
                          {0, 1, 0}};
    assert_ok(ew_body_move(host.world, ship, SECOND / 2, &pose));
    test_host_run_until(&host, setup.frame_rate, 1.5);
    const particle_list particles = read_particles(host.world);
    for (size_t i = 0; i < particles.count; i++) {
        particles.items[i].position =
            ew_vec3_add(particles.items[i].position, ew_vec3_add(setup.shift, setup.boost));
    }
    test_host_close(&host);
    return particles;
}

TEST(particles_any_frame_rate_or_compaction_are_bit_identical) {
    for (int i = 0; i < 2 * FRAME_RATE_COUNT; i++) {
        const scenario first = {
            .compaction = EW_COMPACTION_STABLE, .frame_rate = 60, .has_force_fields = i % 2};
        const scenario other = {.compaction = EW_COMPACTION_DENSE,
                                .frame_rate = frame_rates[i / 2],
                                .has_force_fields = i % 2};
        assert_le(compute_max_distance(run_scenario(first), run_scenario(other)), 0);
    }
}

TEST(particles_analytic_and_recurrent_agree) {
    const particle_list analytic =
        run_scenario((scenario){EW_SIMULATION_ANALYTIC, .frame_rate = 60});
    assert_ge((double)analytic.count, 7000);
    assert_le(compute_max_distance(
                  analytic, run_scenario((scenario){EW_SIMULATION_RECURRENT, .frame_rate = 60})),
              3e-4);
}

TEST(particles_after_origin_shift_or_boost_are_unchanged) {
    for (int i = 0; i < FRAME_RATE_COUNT; i++) {
        const scenario unshifted = {.frame_rate = frame_rates[i], .has_force_fields = true};
        scenario shifted = unshifted;
        shifted.shift = (ew_vec3){10000, -3000, 0};
        shifted.boost = (ew_vec3){0, 0, i % 2 ? 7800 : 0};
        assert_le(compute_max_distance(run_scenario(unshifted), run_scenario(shifted)), 1e-3);
    }
}

TEST(particles_after_pause_and_slow_motion_are_unchanged) {
    test_host host;
    ew_body ship;
    const scenario setup = {.has_force_fields = true};
    build_scenario(&host, &setup, &ship);
    test_host_run_until(&host, 60, 1);
    const particle_list expected = read_particles(host.world);
    test_host_close(&host);

    build_scenario(&host, &setup, &ship);
    test_host_run_until(&host, 600, 0.404);
    for (int i = 0; i < 1000; i++) {
        assert_ok(test_host_advance(&host, ew_world_clock(host.world).time));
    }
    test_host_run_until(&host, 600, 1);
    assert_le(compute_max_distance(expected, read_particles(host.world)), 0);
    test_host_close(&host);
}

static particle_list read_particles_after_times(const char *scene, const char *const *overrides,
                                                const double *times, size_t count) {
    render_fixture fixture;
    render_fixture_open(&fixture, scene, overrides,
                        (host_session_desc){8, 8, EW_QUALITY_MINIMUM, .without_post = true});
    for (size_t i = 0; i < count; i++) {
        assert_ok(host_session_draw(&fixture.session, ew_ticks_from_seconds(times[i]), nullptr));
    }
    const particle_list particles = read_particles(fixture.session.world);
    render_fixture_close(&fixture);
    return particles;
}

TEST(particles_after_seek_match_continuous_run) {
    const double sequential_times[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9.004};
    const double seek_times[] = {30, 1e6, 9.004};
    const char *const *keyed =
        OVERRIDES("effects.sparks.rate={keys: [[0, 10], [6, 2500], [12, 0]]}",
                  "effects.sparks.speed={keys: [[0, 1], [12, [9, 20]]]}");
    assert_le(
        compute_max_distance(read_particles_after_times("fire", nullptr, sequential_times, 10),
                             read_particles_after_times("fire", nullptr, seek_times, 3)),
        0);
    assert_le(
        compute_max_distance(read_particles_after_times("sparks", keyed, sequential_times, 10),
                             read_particles_after_times("sparks", keyed, seek_times, 3)),
        1e-5);
}

TEST(retained_frame_after_pool_changes_keeps_its_particles) {
    test_host host;
    ew_body ship;
    build_scenario(&host, &(scenario){.compaction = EW_COMPACTION_DENSE, .has_force_fields = true},
                   &ship);
    test_host_run_until(&host, 60, 0.304);
    ew_frame retained;
    assert_ok(ew_world_publish(host.world, &retained));
    const particle_list before = read_frame_particles(host.world, retained);
    test_host_run_until(&host, 60, 2.5);
    assert_ok(ew_body_destroy(host.world, ship));
    test_host_run_until(&host, 60, 5);
    test_host_add_emitter(&host, (ew_emitter_desc[]){make_projectile(99, 0, EW_SIMULATION_AUTO)});
    particle_list now = read_particles(host.world);
    assert_int_equal(now.count, 1);
    particle_list_free(&now);
    assert_le(compute_max_distance(before, read_frame_particles(host.world, retained)), 0);
    test_host_close(&host);
    assert_int_equal(host.allocations.live_count, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(linear_drag_any_frame_rate_matches_closed_form),
        cmocka_unit_test(linear_drag_weakest_to_strongest_keeps_precision),
        cmocka_unit_test(buoyancy_cancels_given_fraction_of_gravity),
        cmocka_unit_test(planet_gravity_at_orbital_speed_gives_circular_orbit),
        cmocka_unit_test(attractor_and_vortex_accelerate_radially_and_tangentially),
        cmocka_unit_test(turbulence_field_is_divergence_free),
        cmocka_unit_test(particles_any_frame_rate_or_compaction_are_bit_identical),
        cmocka_unit_test(particles_analytic_and_recurrent_agree),
        cmocka_unit_test(particles_after_origin_shift_or_boost_are_unchanged),
        cmocka_unit_test(particles_after_pause_and_slow_motion_are_unchanged),
        cmocka_unit_test(particles_after_seek_match_continuous_run),
        cmocka_unit_test(retained_frame_after_pool_changes_keeps_its_particles),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
