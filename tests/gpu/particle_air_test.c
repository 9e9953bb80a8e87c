/* Tests of how particles follow the air: its density, a planet's atmosphere and a wind profile. */
#include "support/check.h"
#include "support/particle_list.h"

#include <emberwake/planet.h>

static constexpr double ORBITAL_SPEED = 7660;
static const ew_vec3 site_up = {0.48, -0.6, 0.64}; /* The vertical of an Earth-centered site. */
static const ew_vec3 site_east = {0.8, 0, -0.6};

static void open_in_air(test_host *host, ew_air air, double gravity) {
    test_host_open_with_desc(host, get_shared_world_desc());
    assert_ok(ew_world_set_air(host->world, &air));
    assert_ok(ew_world_set_gravity(host->world, &(ew_gravity){{0, -gravity, 0}}));
}

static ew_planet make_centered_planet(ew_atmosphere atmosphere) {
    ew_planet planet = ew_planet_default(atmosphere);
    planet.centre = (ew_vec3){};
    return planet;
}

/* The wind is calm up to 100 m, and rises to 40 m/s at 200 m. */
static void set_shear(ew_world *world, ew_vec3 direction) {
    const ew_wind_level levels[] = {{-50}, {100}, {200, ew_vec3_scale(direction, 40)}};
    assert_ok(ew_world_set_wind_profile(world, &(ew_wind_profile){levels, EW_COUNT(levels)}));
}

static ew_emitter_desc make_projectile(double speed, double drag) {
    ew_emitter_desc desc = ew_emitter_desc_default();
    desc.layers[0].burst = 1;
    desc.layers[0].life = (ew_range){100, 100};
    desc.layers[0].speed = (ew_range){speed, speed};
    desc.layers[0].drag = (ew_range){drag, drag};
    return desc;
}

static ew_particle read_only_particle(ew_world *world) {
    particle_list particles = read_particles(world);
    assert_int_equal(particles.count, 1);
    const ew_particle particle = particles.items[0];
    particle_list_free(&particles);
    return particle;
}

static ew_particle simulate_for_one_second(const ew_emitter_desc *desc, ew_air air,
                                           double gravity) {
    test_host host;
    open_in_air(&host, air, gravity);
    test_host_add_emitter(&host, desc);
    test_host_run_until(&host, 10, 1);
    const ew_particle particle = read_only_particle(host.world);
    test_host_close(&host);
    return particle;
}

TEST(drag_any_class_is_proportional_to_density) {
    const ew_air airs[] = {ew_air_standard(10e3), ew_air_mars(0), ew_air_standard(400e3)};
    for (size_t i = 0; i < EW_COUNT(airs); i++) {
        test_host host;
        open_in_air(&host, airs[i], 0);
        for (int j = 0; j < 6; j++) {
            ew_emitter_desc desc = make_projectile(100, 2);
            desc.layers[0].simulation =
                j % 3 == 0 ? EW_SIMULATION_ANALYTIC : EW_SIMULATION_RECURRENT;
            desc.layers[0].blown = j % 3 == 2;
            desc.ignore_density = j >= 3;
            test_host_add_emitter(&host, &desc);
        }
        test_host_run_until(&host, 10, 1);
        particle_list particles = read_particles(host.world);
        assert_int_equal(particles.count, 6);
        for (size_t j = 0; j < particles.count; j++) {
            const double drag = j >= 3 ? 2 : 2 * airs[i].density / 1.225;
            assert_relative(particles.items[j].velocity.y, 100 * exp(-drag), 1e-4);
        }
        particle_list_free(&particles);
        test_host_close(&host);
    }
}

TEST(buoyancy_persists_in_troposphere_and_vanishes_in_vacuum) {
    ew_emitter_desc desc = make_projectile(0, 0);
    desc.layers[0].buoyancy = (ew_range){1.1, 1.1};
    const struct {
        double altitude, min_speed, max_speed;
    } cases[] = {{0, 0.9999, 1.0001}, {5e3, 0.5, 1}, {30e3, -9, -5}, {80e3, -10, -9.99}};
    for (size_t i = 0; i < EW_COUNT(cases); i++) {
        const ew_air air = ew_air_standard(cases[i].altitude);
        assert_between(simulate_for_one_second(&desc, air, 10).velocity.y, cases[i].min_speed,
                       cases[i].max_speed);
    }
}

TEST(turbulence_is_proportional_to_density) {
    ew_emitter_desc desc = make_projectile(0, 0);
    desc.layers[0].turbulence = 1;
    desc.layers[0].eddy_size = 1000;
    const ew_air thin_air = ew_air_standard(20e3);
    const double speed = ew_length(simulate_for_one_second(&desc, ew_air_standard(0), 0).velocity);
    assert_ge(speed, 0.1);
    assert_relative(ew_length(simulate_for_one_second(&desc, thin_air, 0).velocity),
                    speed * thin_air.density / 1.225, 0.01);
}

/* Opens a world in which `presets`, which ends with nullptr, have run for `seconds` on a ship. The
 * ship is then at the origin. */
static void run_presets(test_host *host, const char *const *presets, double altitude, double speed,
                        double seconds) {
    open_in_air(host, ew_air_standard(altitude), 9);
    ew_pose pose = ew_pose_default();
    pose.position.x = -speed * seconds;
    pose.velocity.x = speed;
    ew_body ship;
    assert_ok(ew_body_create(host->world, &pose, &ship));
    for (; *presets; presets++) {
        add_effect(host->world, "particles", *presets, ship);
    }
    test_host_run_until(host, 10, seconds);
    host->view.camera = ew_camera_look_at((ew_vec3){0, 0, 90}, (ew_vec3){}, 40, 2, 0.1, 1000);
    host->view.camera.velocity.x = speed;
}

TEST(presets_in_vacuum_do_not_depend_on_ship_speed) {

    test_host resting;
    test_host orbiting;
    run_presets(&resting, ew_emitter_preset_names(), 400e3, 0, 0.4);
    run_presets(&orbiting, ew_emitter_preset_names(), 400e3, ORBITAL_SPEED, 0.4);
    assert_le(compute_max_distance(read_particles(resting.world), read_particles(orbiting.world)),
              0.01);
    test_image expected = test_host_capture(&resting);
    test_image actual = test_host_capture(&orbiting);
    assert_le(image_sum_differences(&actual, &expected), 0.002 * image_sum_rgb(&expected));
    image_free(&expected);
    image_free(&actual);
    test_host_close(&resting);
    test_host_close(&orbiting);
}

static double measure_explosion_smoke(double altitude) {
    test_host host;
    run_presets(&host, (const char *const[]){"explosion", nullptr}, altitude, 0, 1);
    test_image image = test_host_capture(&host);
    const double opacity_sum = image_sum_channel(&image, 3);
    image_free(&image);
    test_host_close(&host);
    return opacity_sum;
}

TEST(explosion_in_vacuum_leaves_no_cloud) {
    const double at_sea_level = measure_explosion_smoke(0);
    assert_ge(at_sea_level, 10);
    assert_le(measure_explosion_smoke(400e3), 0.05 * at_sea_level);
}

/* Integrates a particle of `layer` in the air of `world` and the gravity `mu` of a planet at the
 * origin, with small Euler steps. */
static ew_particle integrate_oracle(ew_world *world, double mu, const ew_emitter_desc *desc,
                                    double seconds) {
    const ew_layer_desc *layer = &desc->layers[0];
    const double area_per_mass = EW_PI / 4 * pow(layer->size.most, 2) / layer->mass.most;
    const int step_count = 40000;
    const double step = seconds / step_count;
    ew_particle particle = {.position = desc->position,
                            .velocity =
                                ew_vec3_scale(ew_normalize(desc->direction), layer->speed.most)};
    for (int i = 0; i < step_count; i++) {
        ew_air air;
        assert_ok(ew_world_get_air(world, particle.position, &air));
        const ew_vec3 airspeed = ew_vec3_sub(particle.velocity, air.wind);
        const double ratio = air.density / 1.225;
        const double drag = layer->drag.most * ratio + 0.5 * air.density * layer->drag_coefficient *
                                                           area_per_mass * ew_length(airspeed);
        const double weight = 1 - layer->buoyancy.most * ratio / (0.95 * ratio + 0.05);
        const ew_vec3 gravity = ew_vec3_scale(
            particle.position, mu > 0 ? -mu * weight / pow(ew_length(particle.position), 3) : 0);
        particle.position = ew_vec3_mul_add(particle.position, particle.velocity, step / 2);
        particle.velocity =
            ew_vec3_mul_add(particle.velocity, ew_vec3_mul_add(gravity, airspeed, -drag), step);
        particle.position = ew_vec3_mul_add(particle.position, particle.velocity, step / 2);
    }
    return particle;
}

/* `tolerance` is a fraction of the distance traveled, and of the final speed. */
static void assert_matches_oracle(test_host *host, double mu, const ew_emitter_desc *desc,
                                  double seconds, double tolerance) {
    test_host_run_until(host, 10, seconds);
    const ew_particle actual = read_only_particle(host->world);
    const ew_particle expected = integrate_oracle(host->world, mu, desc, seconds);
    assert_le(ew_length(ew_vec3_sub(actual.position, expected.position)),
              tolerance * ew_length(ew_vec3_sub(expected.position, desc->position)));
    assert_le(ew_length(ew_vec3_sub(actual.velocity, expected.velocity)),
              tolerance * ew_length(expected.velocity));
}

TEST(particle_climbing_through_wind_profile_matches_oracle) {
    test_host host;
    open_in_air(&host, ew_air_standard(3000), 0);
    const ew_emitter_desc desc = make_projectile(120, 0.7);
    test_host_add_emitter(&host, &desc);
    set_shear(host.world, (ew_vec3){1, 0, 0});
    assert_matches_oracle(&host, 0, &desc, 5.005, 2e-3);
    assert_ge(read_only_particle(host.world).velocity.x, 25);
    test_host_close(&host);
}

/* The planet is set after the emitter is created, so the layer must become recurrent. */
TEST(smoke_on_spinning_planet_rises_along_vertical_and_shears) {
    test_host host;
    test_host_open_with_desc(&host, get_shared_world_desc());
    ew_planet planet = make_centered_planet(EW_ATMOSPHERE_EARTH);
    planet.spin.z = 1e-6;
    ew_emitter_desc desc = make_projectile(0, 1);
    desc.layers[0].buoyancy = (ew_range){4, 4};
    desc.position = ew_vec3_scale(site_up, planet.radius);
    test_host_add_emitter(&host, &desc);
    assert_ok(ew_world_set_planet(host.world, &planet));
    set_shear(host.world, site_east);
    assert_matches_oracle(&host, ew_planet_get_mu(&planet), &desc, 10.005, 2e-3);
    assert_ge(ew_dot(read_only_particle(host.world).velocity, site_east), 30);
    test_host_close(&host);
}

TEST(debris_falling_from_100_km_slows_in_denser_air) {
    for (int i = 0; i < 3; i++) {
        test_host host;
        test_host_open_with_desc(&host, get_shared_world_desc());
        const ew_planet planet =
            make_centered_planet(i == 1 ? EW_ATMOSPHERE_MARS : EW_ATMOSPHERE_EARTH);
        assert_ok(ew_world_set_planet(host.world, &planet));
        ew_emitter_desc desc = make_projectile(20000, i < 2 ? 200 : 0);
        desc.layers[0].drag_coefficient = i < 2 ? 0 : 1;
        desc.layers[0].mass = (ew_range){0.1, 0.1};
        desc.position = ew_vec3_scale(site_up, planet.radius + 100e3);
        desc.direction = ew_vec3_mul_add(site_east, site_up, -3);
        test_host_add_emitter(&host, &desc);
        assert_matches_oracle(&host, ew_planet_get_mu(&planet), &desc, 6, 0.01);
        assert_le(ew_length(read_only_particle(host.world).velocity), 12000);
        test_host_close(&host);
    }
}

TEST(column_from_climbing_rocket_keeps_its_foot_on_the_pad) {
    for (int i = 0; i < 2; i++) {
        test_host host;
        open_in_air(&host, ew_air_standard(0), 0);
        set_shear(host.world, (ew_vec3){1, 0, 0});
        ew_emitter_desc desc = make_projectile(0, 500);
        desc.layers[0].rate = 50;
        desc.layers[0].simulation = i == 0 ? EW_SIMULATION_AUTO : EW_SIMULATION_ANALYTIC;
        assert_ok(ew_body_create(host.world, &(ew_pose){.velocity.y = 100, .rotation.w = 1},
                                 &desc.parent));
        test_host_add_emitter(&host, &desc);
        test_host_run_until(&host, 10, 4);
        particle_list particles = read_particles(host.world);
        assert_int_equal(particles.count, 202);
        for (const ew_particle *particle = particles.items;
             particle < particles.items + particles.count; particle++) {
            const double wind = 40 * ew_clamp(particle->position.y / 100 - 1, 0, 1);
            assert_near(particle->position.x, wind * particle->age, i == 0 ? 0.1 : 2);
        }
        particle_list_free(&particles);
        test_host_close(&host);
    }
}

static void open_debris_in_shear(test_host *host) {
    test_host_open_with_desc(host, get_shared_world_desc());
    const ew_planet planet = make_centered_planet(EW_ATMOSPHERE_EARTH);
    assert_ok(ew_world_set_planet(host->world, &planet));
    set_shear(host->world, site_east);
    ew_emitter_desc desc;
    assert_ok(ew_emitter_desc_preset(&desc, "debris", nullptr));
    desc.position = ew_vec3_scale(site_up, planet.radius + 150);
    desc.layers[0].rate = 20;
    desc.layers[0].life = desc.layers[1].life = desc.layers[2].life = (ew_range){0.1, 0.3};
    desc.layers[2].blown = true;
    test_host_add_emitter(host, &desc);
}

TEST(particles_on_planet_any_frame_rate_or_seek_are_bit_identical) {
    test_host reference;
    open_debris_in_shear(&reference);
    test_host_run_until(&reference, 60, 1.505);
    for (int i = 0; i < 2; i++) {
        test_host host;
        open_debris_in_shear(&host);
        if (i == 1) {
            assert_ok(ew_world_seek(host.world,
                                    3 * EW_TICKS_PER_SECOND / 2 - ew_world_memory(host.world)));
        }
        test_host_run_until(&host, i == 0 ? 0 : 30, 1.505);
        assert_le(compute_max_distance(read_particles(reference.world), read_particles(host.world)),
                  0);
        test_host_close(&host);
    }
    test_host_close(&reference);
}

/* Returns the sum of the red channel in a view of the 20 m around `target`. */
static double measure_light_at(test_host *host, ew_vec3 target) {
    host->view.camera =
        ew_camera_look_at(ew_vec3_add(target, (ew_vec3){0, 0, 50}), target, 11, 2, 0.1, 100);
    test_image image = test_host_capture(host);
    const double sum = image_sum_channel(&image, 0);
    image_free(&image);
    return sum;
}

TEST(particle_carried_by_wind_profile_is_drawn_and_keeps_its_light) {
    test_host host;
    open_in_air(&host, ew_air_standard(0), 10);
    set_shear(host.world, (ew_vec3){1, 0, 0});
    ew_emitter_desc desc = make_projectile(0, 2);
    desc.layers[0].buoyancy = (ew_range){6, 6};
    desc.layers[0].size = (ew_range){2, 2};
    test_host_add_emitter(&host, &desc);
    test_host_run_until(&host, 10, 20);
    const ew_vec3 position = read_only_particle(host.world).position;
    assert_ge(position.x, 500);
    assert_ge(measure_light_at(&host, position), 1);

    ew_frame frame;
    ew_light light;
    uint32_t light_count = 0;
    assert_ok(ew_world_publish(host.world, &frame));
    assert_ok(ew_frame_get_lights(host.world, frame, &light, 1, &light_count));
    assert_int_equal(light_count, 1);
    assert_le(ew_length(ew_vec3_sub(light.position, position)), 10);
    test_host_close(&host);
}

TEST(ribbon_on_particle_drifts_with_wind_of_each_altitude) {
    test_host host;
    open_in_air(&host, ew_air_standard(0), 0);
    set_shear(host.world, (ew_vec3){1, 0, 0});
    ew_emitter_desc desc = make_projectile(100, 0);
    ew_layer_desc *ribbon = &desc.layers[desc.layer_count++];
    *ribbon = ew_layer_desc_default();
    ribbon->sprite = EW_SPRITE_RIBBON;
    ribbon->trigger = EW_TRIGGER_PATH;
    ribbon->rate = 10;
    ribbon->life = (ew_range){6, 6};
    ribbon->size = (ew_range){1, 1};
    test_host_add_emitter(&host, &desc);
    test_host_run_until(&host, 10, 5);
    assert_ge(measure_light_at(&host, (ew_vec3){0, 50, 0}), 10);
    assert_ge(measure_light_at(&host, (ew_vec3){80, 300, 0}), 10);
    assert_le(measure_light_at(&host, (ew_vec3){0, 300, 0}), 0);
    test_host_close(&host);
}

/* The layers cover a slotless burst, a stream in slots, children and a slotless ribbon. */
static void add_ballistic_layers(test_host *host, ew_simulation simulation) {
    ew_emitter_desc desc;
    assert_ok(ew_emitter_desc_preset(&desc, "debris", nullptr));
    desc.layers[0].burst = 4;
    desc.layers[0].sprite = EW_SPRITE_SOFT;
    desc.layers[3] = desc.layers[4] = ew_layer_desc_default();
    desc.layers[3].burst = 100;
    desc.layers[4].rate = 20;
    desc.layers[3].life = desc.layers[4].life = (ew_range){9, 9};
    desc.layer_count = 5;
    for (uint32_t i = 0; i < desc.layer_count; i++) {
        desc.layers[i].simulation = i == 1 ? EW_SIMULATION_AUTO : simulation;
    }
    test_host_add_emitter(host, &desc);
}

TEST(live_analytic_particles_follow_a_newly_set_planet) {
    particle_list particles[2];
    test_image images[2];
    for (int is_converted = 0; is_converted < 2; is_converted++) {
        test_host host;
        test_host_open(&host);
        add_ballistic_layers(&host, is_converted ? EW_SIMULATION_AUTO : EW_SIMULATION_RECURRENT);
        test_host_run_until(&host, 30, 0.81);
        ew_planet planet = ew_planet_default(EW_ATMOSPHERE_EARTH);
        planet.centre = (ew_vec3){planet.radius, 0, 0};
        assert_ok(ew_world_set_planet(host.world, &planet));
        test_host_run_until(&host, 30, 1.5);
        host.view.camera = ew_camera_look_at((ew_vec3){0, 0, 30}, (ew_vec3){}, 50, 2, 0.1, 1000);
        particles[is_converted] = read_particles(host.world);
        images[is_converted] = test_host_capture(&host);
        test_host_close(&host);
    }
    assert_le(compute_max_distance(particles[0], particles[1]), 1e-3);
    assert_ge(image_sum_channel(&images[0], 3), 5);
    assert_relative(image_sum_channel(&images[1], 3), image_sum_channel(&images[0], 3), 0.01);
    image_free(&images[0]);
    image_free(&images[1]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(drag_any_class_is_proportional_to_density),
        cmocka_unit_test(buoyancy_persists_in_troposphere_and_vanishes_in_vacuum),
        cmocka_unit_test(turbulence_is_proportional_to_density),
        cmocka_unit_test(presets_in_vacuum_do_not_depend_on_ship_speed),
        cmocka_unit_test(explosion_in_vacuum_leaves_no_cloud),
        cmocka_unit_test(particle_climbing_through_wind_profile_matches_oracle),
        cmocka_unit_test(smoke_on_spinning_planet_rises_along_vertical_and_shears),
        cmocka_unit_test(debris_falling_from_100_km_slows_in_denser_air),
        cmocka_unit_test(column_from_climbing_rocket_keeps_its_foot_on_the_pad),
        cmocka_unit_test(particles_on_planet_any_frame_rate_or_seek_are_bit_identical),
        cmocka_unit_test(particle_carried_by_wind_profile_is_drawn_and_keeps_its_light),
        cmocka_unit_test(ribbon_on_particle_drifts_with_wind_of_each_altitude),
        cmocka_unit_test(live_analytic_particles_follow_a_newly_set_planet),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
