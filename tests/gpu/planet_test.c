/* Tests of air that varies with position, as plumes and trails see it. */
#include "support/check.h"

#include "support/particle_list.h"

static constexpr double EARTH_RADIUS = 6371000;
static constexpr double METERS_PER_PIXEL = 2;
static const ew_wind_level shear_levels[] = {{6000, {0, 0, 0}}, {6000, {40, 0, 0}}};

static void open_host(test_host *host) {
    ew_world_desc desc = get_shared_world_desc();
    desc.step = EW_TICKS_PER_SECOND / 4;
    test_host_open_with_desc(host, desc);
}

static ew_body add_body(test_host *host, ew_vec3 position, ew_vec3 velocity) {
    ew_body body;
    assert_ok(ew_body_create(host->world, &(ew_pose){position, velocity, {0, 0, 0, 1}}, &body));
    return body;
}

static ew_trail_desc make_trail_desc(ew_body parent) {
    ew_trail_desc desc = ew_trail_desc_default();
    desc.parent = parent;
    desc.life = 200;
    desc.points = 1024;
    desc.width = 8;
    return desc;
}

static ew_trail add_trail(test_host *host, ew_trail_desc desc) {
    ew_trail trail;
    assert_ok(ew_trail_create(host->world, &desc, &trail));
    return trail;
}

static double get_length(test_host *host, ew_trail trail) {
    ew_trail_report report;
    assert_ok(ew_trail_get_report(host->world, trail, &report));
    return report.length;
}

static test_image capture_at(test_host *host, ew_vec3 target) {
    constexpr double distance = 1e4;
    host->view.camera =
        ew_camera_look_at(ew_vec3_add(target, (ew_vec3){0, 0, distance}), target,
                          2 * atan(24 * METERS_PER_PIXEL / distance) / EW_DEGREE, 2, 1, 1e5);
    return test_host_capture(host);
}

/* Returns the distance in meters from `target` to the centroid of the light within about 50 m of
 * it, or NaN if there is none. */
static double measure_distance(test_host *host, ew_vec3 target) {
    test_image image = capture_at(host, target);
    ew_vec3 moment = {};
    for (size_t i = 0; i < (size_t)image.width * image.height; i++) {
        const size_t row = i / image.width;
        const ew_vec3 offset = {(double)(i % image.width) + 0.5 - image.width / 2.0,
                                (double)row + 0.5 - image.height / 2.0, 0};
        moment = ew_vec3_mul_add(moment, offset, image.pixels[4 * i]);
    }
    const double distance = METERS_PER_PIXEL * ew_length(moment) / image_sum_channel(&image, 0);
    image_free(&image);
    return distance;
}

static void set_planet(test_host *host, ew_planet planet) {
    assert_ok(ew_world_set_planet(host->world, &planet));
}

static void set_shear(test_host *host) {
    assert_ok(ew_world_set_wind_profile(host->world,
                                        &(ew_wind_profile){shear_levels, EW_COUNT(shear_levels)}));
}

/* The column is that of a rocket that has climbed from `pad` along +Y at 200 m/s for 59 s. */
static void assert_column_is_sheared(test_host *host, ew_vec3 pad) {
    assert_le(measure_distance(host, ew_vec3_add(pad, (ew_vec3){0, 100, 0})), 0.5);
    assert_le(measure_distance(host, ew_vec3_add(pad, (ew_vec3){0, 5800, 0})), 0.5);
    assert_le(measure_distance(host, ew_vec3_add(pad, (ew_vec3){40 * 24, 7000, 0})), 1);
    assert_le(measure_distance(host, ew_vec3_add(pad, (ew_vec3){40 * 4, 11000, 0})), 1);
}

TEST(trail_in_wind_profile_shears_with_or_without_planet) {
    for (int has_planet = 0; has_planet < 2; has_planet++) {
        test_host host;
        open_host(&host);
        const ew_vec3 pad = {0, has_planet * EARTH_RADIUS, 0};
        ew_planet planet = ew_planet_default(EW_ATMOSPHERE_EARTH);
        planet.centre = (ew_vec3){};
        assert_ok(ew_world_set_planet(host.world, has_planet ? &planet : nullptr));
        set_shear(&host);
        add_trail(&host, make_trail_desc(add_body(&host, pad, (ew_vec3){0, 200, 0})));
        test_host_run_until(&host, 2, 40);
        const ew_vec3 shift = {3e5, 2e5, 1e5};
        assert_ok(ew_world_shift_origin(host.world, shift, (ew_vec3){}));
        test_host_run_until(&host, 2, 59);
        assert_column_is_sheared(&host, ew_vec3_sub(pad, shift));
        test_host_close(&host);
    }
}

TEST(trail_point_keeps_uniform_wind_of_its_emission) {
    test_host host;
    open_host(&host);
    add_trail(&host, make_trail_desc(add_body(&host, (ew_vec3){}, (ew_vec3){0, 200, 0})));
    test_host_run_until(&host, 2, 30);
    ew_air air = ew_air_standard(6000);
    air.wind.x = 40;
    assert_ok(ew_world_set_air(host.world, &air));
    test_host_run_until(&host, 2, 59);
    assert_column_is_sheared(&host, (ew_vec3){});
    test_host_close(&host);
}

TEST(trail_existing_points_follow_profile_that_is_set_and_removed) {
    test_host host;
    open_host(&host);
    add_trail(&host, make_trail_desc(add_body(&host, (ew_vec3){}, (ew_vec3){0, 200, 0})));
    test_host_run_until(&host, 2, 50);
    set_shear(&host);
    test_host_run_until(&host, 2, 55);
    assert_ok(ew_world_set_wind_profile(host.world, nullptr));
    test_host_run_until(&host, 2, 59);
    assert_le(measure_distance(&host, (ew_vec3){0, 3000, 0}), 0.5);
    assert_le(measure_distance(&host, (ew_vec3){40 * 5, 8000, 0}), 0.5);
    test_host_close(&host);
}

TEST(trail_on_spinning_planet_stays_over_its_site) {
    constexpr double spin = 7.292e-5;
    test_host host;
    open_host(&host);
    ew_planet planet = ew_planet_default(EW_ATMOSPHERE_EARTH);
    planet.centre = (ew_vec3){};
    planet.spin.z = spin;
    set_planet(&host, planet);
    const ew_trail trail =
        add_trail(&host, make_trail_desc(add_body(&host, (ew_vec3){0, EARTH_RADIUS, 0},
                                                  (ew_vec3){-spin * EARTH_RADIUS, 200, 0})));
    test_host_run_until(&host, 2, 2);
    assert_ok(ew_trail_destroy(host.world, trail));
    test_host_run_until(&host, 2, 150);
    const double radius = EARTH_RADIUS + 200;
    assert_le(
        measure_distance(&host, (ew_vec3){-radius * sin(150 * spin), radius * cos(150 * spin), 0}),
        1);
    test_host_close(&host);
}

TEST(smoke_trail_in_orbit_is_ejected_relative_to_its_ship) {
    constexpr double radius = EARTH_RADIUS + 800e3;
    const double rate = sqrt(3.986004418e14 / (radius * radius * radius));
    test_host host;
    open_host(&host);
    ew_planet planet = ew_planet_default(EW_ATMOSPHERE_EARTH);
    planet.centre = (ew_vec3){};
    set_planet(&host, planet);
    const ew_body ship = add_body(&host, (ew_vec3){0, radius, 0}, (ew_vec3){rate * radius, 0, 0});
    ew_trail_desc desc;
    assert_ok(ew_trail_desc_preset(&desc, "smoke_trail", nullptr));
    desc.parent = ship;
    desc.life = 20;
    desc.speed = 10;
    desc.direction = (ew_vec3){0, 0, 1};
    const ew_trail ballistic = add_trail(&host, desc);
    desc.ignore_density = true;
    const ew_trail damped = add_trail(&host, desc);
    for (int second = 1; second <= 30; second++) {
        const ew_vec3 up = {sin(rate * second), cos(rate * second), 0};
        const ew_pose pose = {ew_vec3_scale(up, radius),
                              ew_vec3_scale((ew_vec3){up.y, -up.x, 0}, rate * radius),
                              {0, 0, 0, 1}};
        assert_ok(ew_body_move(host.world, ship, second * EW_TICKS_PER_SECOND, &pose));
    }
    test_host_run_until(&host, 2, 30);
    assert_relative(get_length(&host, ballistic), 10 * 20, 0.01);
    assert_relative(get_length(&host, damped), rate * radius * 20, 0.01);
    test_host_close(&host);
}

TEST(trail_drag_is_proportional_to_density_at_each_source) {
    test_host host;
    open_host(&host);
    set_planet(&host, ew_planet_default(EW_ATMOSPHERE_EARTH));
    const double altitudes[] = {0, 10000, 30000};
    ew_trail trails[EW_COUNT(altitudes)];
    for (size_t i = 0; i < EW_COUNT(altitudes); i++) {
        ew_trail_desc desc =
            make_trail_desc(add_body(&host, (ew_vec3){0, altitudes[i], 0}, (ew_vec3){}));
        desc.speed = 50;
        desc.drag = 2;
        trails[i] = add_trail(&host, desc);
    }
    test_host_run_until(&host, 2, 10);
    for (size_t i = 0; i < EW_COUNT(altitudes); i++) {
        const double drag = 2 * ew_air_standard(altitudes[i]).density / 1.225;
        assert_relative(get_length(&host, trails[i]), 50 * -expm1(-10 * drag) / drag, 0.001);
    }
    test_host_close(&host);
}

/* Returns the sum of the differences that meander and billows make to a trail in `air`. */
static double measure_turbulence(ew_air air, bool ignore_density) {
    test_host host;
    open_host(&host);
    assert_ok(ew_world_set_air(host.world, &air));
    ew_trail_desc desc =
        make_trail_desc(add_body(&host, (ew_vec3){-200, 0, 0}, (ew_vec3){20, 0, 0}));
    desc.width = 30;
    desc.ignore_density = ignore_density;
    const ew_trail trail = add_trail(&host, desc);
    test_host_run_until(&host, 2, 40);
    test_image smooth = capture_at(&host, (ew_vec3){});
    desc.meander = desc.billows = 1;
    assert_ok(ew_trail_set_desc(host.world, trail, &desc));
    test_image turbulent = capture_at(&host, (ew_vec3){});
    const double difference = image_sum_differences(&smooth, &turbulent) / image_sum_rgb(&smooth);
    image_free(&smooth);
    image_free(&turbulent);
    test_host_close(&host);
    return difference;
}

/* Integrates the altitude of a point that starts at `altitude` with `speed` upward, and is slowed
 * at `drag` times the relative density. */
static double integrate_altitude(const ew_planet *planet, double altitude, double speed,
                                 double drag, double gravity, double seconds) {
    constexpr int step_count = 20000;
    const double step = seconds / step_count;
    for (int i = 0; i < step_count; i++) {
        const double rate = drag * ew_planet_get_air(planet, altitude).density / 1.225;
        speed = (speed - gravity * step) / (1 + rate * step);
        altitude += speed * step;
    }
    return altitude;
}

TEST(trail_point_that_rises_or_falls_meets_density_of_its_path) {
    const struct {
        double altitude, speed, life;
        bool is_falling;
    } cases[] = {{40e3, -2000, 60}, {20e3, 500, 40}, {5e3, -3000, 10}, {400e3, 0, 600, true}};
    for (size_t i = 0; i < EW_COUNT(cases); i++) {
        test_host host;
        open_host(&host);
        const ew_planet earth = ew_planet_default(EW_ATMOSPHERE_EARTH);
        set_planet(&host, earth);
        ew_trail_desc desc = make_trail_desc((ew_body){});
        desc.position.y = cases[i].altitude;
        desc.direction.y = copysign(1, cases[i].speed);
        desc.speed = fabs(cases[i].speed);
        desc.life = cases[i].life;
        desc.inherit_velocity = cases[i].is_falling;
        const ew_trail trail = add_trail(&host, desc);
        assert_ok(test_host_advance(&host, ew_ticks_from_seconds(desc.life)));
        const double end = integrate_altitude(&earth, cases[i].altitude, cases[i].speed,
                                              cases[i].is_falling ? 1.225e9 : 1,
                                              cases[i].is_falling * 8.9, desc.life);
        assert_relative(get_length(&host, trail), fabs(end - cases[i].altitude), 0.15);
        test_host_close(&host);
    }
}

TEST(trail_ejected_through_wind_shear_bends_there) {
    test_host host;
    open_host(&host);
    set_shear(&host);
    ew_trail_desc desc = make_trail_desc((ew_body){});
    desc.position.y = 5800;
    desc.speed = 400;
    desc.life = 20;
    const ew_trail trail = add_trail(&host, desc);
    assert_ok(test_host_advance(&host, 10 * EW_TICKS_PER_SECOND));
    /* It crosses 6,000 m at an age of ln 2 s, and levels out at 6,200 m. */
    double expected_length = 200;
    for (int i = 0; i < 1000; i++) {
        const double step = (10 - log(2)) / 1000;
        expected_length += hypot(40, 200 * exp(-(i + 0.5) * step)) * step;
    }
    for (int is_removed = 0; is_removed < 2; is_removed++) {
        assert_relative(get_length(&host, trail), expected_length, 1e-3);
        assert_le(measure_distance(&host, (ew_vec3){200, 6199, 0}), 3);
        assert_ok(ew_world_set_wind_profile(host.world, nullptr));
        assert_ok(test_host_advance(&host, 10 * EW_TICKS_PER_SECOND));
    }
    test_host_close(&host);
}

TEST(trail_in_vacuum_neither_meanders_nor_billows) {
    assert_ge(measure_turbulence(ew_air_standard(30000), false), 0.1);
    assert_le(measure_turbulence(ew_air_standard(400000), false), 0.001);
    assert_ge(measure_turbulence(ew_air_standard(400000), true), 0.1);
}

static ew_plume_report get_plume_report(test_host *host, ew_effect effect) {
    ew_plume_report report;
    assert_ok(ew_plume_get_report(host->world, ew_effect_as_plume(effect), &report));
    return report;
}

TEST(plumes_in_one_world_have_air_of_own_altitude) {
    test_host host;
    open_host(&host);
    const ew_vec3 up = ew_normalize((ew_vec3){1, -2, 3});
    ew_planet planet = ew_planet_default(EW_ATMOSPHERE_EARTH);
    planet.centre = (ew_vec3){};
    for (int altitude = 0; altitude <= 40000; altitude += 40000) {
        const ew_air air = ew_air_standard(altitude);
        const ew_body body =
            add_body(&host, ew_vec3_scale(up, EARTH_RADIUS + altitude), (ew_vec3){});
        const ew_effect engine = add_effect(host.world, "plume", "kerolox", body);
        assert_ok(ew_world_set_planet(host.world, nullptr));
        assert_ok(ew_world_set_air(host.world, &air));
        const ew_plume_report expected = get_plume_report(&host, engine);
        assert_ok(ew_world_set_air(host.world, &(ew_air){100, 1, 1}));
        set_planet(&host, planet);
        assert_relative(get_plume_report(&host, engine).air_pressure, air.pressure, 1e-9);
        assert_relative(get_plume_report(&host, engine).jet_mach, expected.jet_mach, 1e-9);
        assert_ok(ew_body_set_air(host.world, body, &(ew_air){250, 500, 0.01}));
        assert_near(get_plume_report(&host, engine).air_pressure, 500, 0);
    }
    test_host_close(&host);
}

static double measure_plume_light(test_host *host, ew_air air) {
    assert_ok(ew_world_set_air(host->world, &air));
    test_image image = test_host_capture(host);
    const double sum = image_sum_rgb(&image);
    image_free(&image);
    return sum;
}

TEST(plume_without_oxygen_does_not_afterburn) {
    test_host host;
    open_host(&host);
    assert_ok(test_host_advance(&host, 0));
    const ew_air filled_by_host = {288, 101325, 1.225};
    ew_air inert = filled_by_host;
    inert.lacks_oxygen = true;
    const ew_plume jet = test_host_add_plume(&host, (ew_body){});
    assert_ge(measure_plume_light(&host, filled_by_host), 10);
    assert_le(measure_plume_light(&host, inert), 0);
    assert_le(measure_plume_light(&host, ew_air_mars(0)), 0);
    assert_ok(ew_plume_destroy(host.world, jet));

    const ew_effect rocket = add_effect(host.world, "plume", "kerolox", (ew_body){});
    assert_ok(ew_effect_set_parameter(host.world, rocket, "direction", (double[]){1, 0, 0}, 3));
    const double burning = measure_plume_light(&host, filled_by_host);
    const double quenched = measure_plume_light(&host, inert);
    assert_between(quenched, 1, 0.9 * burning);
    set_number(host.world, rocket, "afterburning", 0);
    assert_near(measure_plume_light(&host, inert), quenched, 0);
    test_host_close(&host);
}

TEST(planet_supplies_gravity_unless_host_has_set_it) {
    test_host host;
    open_host(&host);
    ew_planet planet = ew_planet_default(EW_ATMOSPHERE_MARS);
    planet.centre = (ew_vec3){planet.radius, 0, 0};
    set_planet(&host, planet);
    ew_emitter_desc desc = ew_emitter_desc_default();
    desc.layers[0].burst = 1;
    test_host_add_emitter(&host, &desc);
    test_host_run_until(&host, 10, 0.5);
    particle_list particles = read_particles(host.world);
    assert_int_equal(particles.count, 1);
    assert_relative(particles.items[0].velocity.x, 3.728 * 0.5, 0.002);
    assert_near(particles.items[0].velocity.y, 0, 1e-4);
    particle_list_free(&particles);

    assert_ok(ew_world_set_gravity(host.world, &(ew_gravity){.uniform = {0, 0, 2}}));
    set_planet(&host, planet);
    assert_ok(ew_world_seek(host.world, 0));
    test_host_run_until(&host, 10, 0.5);
    particles = read_particles(host.world);
    assert_le(ew_length(ew_vec3_sub(particles.items[0].velocity, (ew_vec3){0, 0, 1})), 1e-4);
    particle_list_free(&particles);
    test_host_close(&host);
}

TEST(world_air_survives_seek_and_moving_origin) {
    test_host host;
    open_host(&host);
    set_planet(&host, ew_planet_default(EW_ATMOSPHERE_EARTH));
    set_shear(&host);
    assert_ok(ew_world_shift_origin(host.world, (ew_vec3){0, 1000, 0}, (ew_vec3){0, 100, 0}));
    assert_ok(ew_world_seek(host.world, 70 * EW_TICKS_PER_SECOND));
    ew_air air;
    assert_ok(ew_world_get_air(host.world, (ew_vec3){}, &air));
    assert_relative(air.density, ew_air_standard(8000).density, 1e-9);
    assert_near(air.relative_humidity, ew_air_standard(8000).relative_humidity, 1e-9);
    assert_true(ew_vec3_equal(air.wind, (ew_vec3){40, -100, 0}));
    test_host_close(&host);
}

TEST(planet_and_profile_invalid_are_rejected_by_name) {
    test_host host;
    open_host(&host);
    ew_world *world = host.world;
    ew_planet planet = ew_planet_default(EW_ATMOSPHERE_EARTH);
    planet.radius = 0;
    assert_int_equal(ew_world_set_planet(world, &planet), EW_ERROR_INVALID);
    assert_contains(ew_world_error(world), "radius");
    ew_wind_level levels[EW_MAX_WIND_LEVELS + 1] = {{10}, {5}};
    assert_int_equal(ew_world_set_wind_profile(world, &(ew_wind_profile){levels, 2}),
                     EW_ERROR_INVALID);
    assert_contains(ew_world_error(world), "levels[1].altitude is 5");
    levels[0].velocity.x = NAN;
    assert_int_equal(ew_world_set_wind_profile(world, &(ew_wind_profile){levels, 1}),
                     EW_ERROR_INVALID);
    assert_contains(ew_world_error(world), "levels[0]");
    assert_int_equal(ew_world_set_wind_profile(world, &(ew_wind_profile){levels, EW_COUNT(levels)}),
                     EW_ERROR_LIMIT);
    assert_int_equal(ew_world_set_wind_profile(world, &(ew_wind_profile){nullptr, 1}),
                     EW_ERROR_INVALID);
    ew_air air;
    assert_int_equal(ew_world_get_air(world, (ew_vec3){NAN}, &air), EW_ERROR_INVALID);
    assert_ok(ew_world_get_air(world, (ew_vec3){0, 9000, 0}, &air));
    assert_near(air.pressure, 101325, 0);
    test_host_close(&host);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(trail_in_wind_profile_shears_with_or_without_planet),
        cmocka_unit_test(trail_point_keeps_uniform_wind_of_its_emission),
        cmocka_unit_test(trail_existing_points_follow_profile_that_is_set_and_removed),
        cmocka_unit_test(trail_on_spinning_planet_stays_over_its_site),
        cmocka_unit_test(smoke_trail_in_orbit_is_ejected_relative_to_its_ship),
        cmocka_unit_test(trail_drag_is_proportional_to_density_at_each_source),
        cmocka_unit_test(trail_point_that_rises_or_falls_meets_density_of_its_path),
        cmocka_unit_test(trail_ejected_through_wind_shear_bends_there),
        cmocka_unit_test(trail_in_vacuum_neither_meanders_nor_billows),
        cmocka_unit_test(plumes_in_one_world_have_air_of_own_altitude),
        cmocka_unit_test(plume_without_oxygen_does_not_afterburn),
        cmocka_unit_test(planet_supplies_gravity_unless_host_has_set_it),
        cmocka_unit_test(world_air_survives_seek_and_moving_origin),
        cmocka_unit_test(planet_and_profile_invalid_are_rejected_by_name),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
