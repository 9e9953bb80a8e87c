/* Tests of the planets' atmospheres, and of the environment and the scales that a scene derives. */
#include "support/check.h"
#include "support/image.h"

#define HEADER "emberwake: 1\n"

static ew_scene *load_scene(const char *text) {
    ew_scene *scene = nullptr;
    ew_error error;
    check_result(ew_scene_load(&(ew_scene_source){"a.yaml", text, strlen(text)}, &scene, &error),
                 &error);
    return scene;
}

#define assert_vector_near(value, x, y, z, tolerance) \
    assert_le(ew_length(ew_vec3_sub(value, (ew_vec3){x, y, z})), tolerance)

/* From Seiff (1982), the northern summer model: the altitude in km, and the temperature in K. */
TEST(mars_temperature_matches_seiff) {
    const double rows[][2] = {{0, 214},    {4, 213.4},  {10, 205},   {16, 194.6},
                              {20, 188.2}, {30, 175},   {40, 162.4}, {50, 152.2},
                              {60, 144.2}, {70, 139.5}, {100, 139}};
    for (size_t i = 0; i < EW_COUNT(rows); i++) {
        assert_near(ew_air_mars(1000 * rows[i][0]).temperature, rows[i][1], 0.7);
    }
}

/* From the mean Mars-GRAM profile of the Aerocapture Mission Analysis Tool: the altitude in km, and
 * the density in kg/m3. It is independent of Seiff's model, and of a colder season. */
TEST(mars_density_is_near_mars_gram) {
    const double rows[][2] = {
        {0, 1.319e-2}, {5, 8.976e-3}, {10, 5.762e-3}, {20, 2.190e-3}, {25, 1.302e-3}};
    for (size_t i = 0; i < EW_COUNT(rows); i++) {
        assert_relative(ew_air_mars(1000 * rows[i][0]).density, rows[i][1], 0.25);
    }
    assert_between(ew_air_mars(125e3).density / 1.632e-9, 0.2, 5);
    assert_true(ew_air_mars(0).lacks_oxygen);
    assert_false(ew_air_standard(0).lacks_oxygen);
}

TEST(earth_humidity_falls_from_troposphere_to_stratosphere) {
    assert_near(ew_air_standard(0).relative_humidity, 0.77, 1e-9);
    assert_between(ew_air_standard(10000).relative_humidity, 0.15, 0.4);
    assert_between(ew_air_standard(25000).relative_humidity, 0.001, 0.02);
    for (int kilometers = -5; kilometers < 2000; kilometers++) {
        assert_between(ew_air_standard(1000.0 * kilometers).relative_humidity, 0, 1);
    }
}

TEST(planet_surface_values_scale_its_atmosphere) {
    ew_planet planet = ew_planet_default(EW_ATMOSPHERE_EARTH);
    planet.pressure = 2 * 101325;
    planet.relative_humidity = 0.3;
    planet.radius = 600e3;
    assert_relative(ew_planet_get_air(&planet, 9000).pressure, 2 * ew_air_standard(9000).pressure,
                    1e-12);
    assert_near(ew_planet_get_air(&planet, 9000).relative_humidity, 0.3, 0);
    assert_relative(ew_planet_get_mu(&planet) / (600e3 * 600e3), 9.82, 0.001);
    assert_near(ew_planet_get_air(&planet, -600e3).density, ew_air_standard(-5000).density, 0);
}

TEST(scene_planet_defaults_follow_radius_and_atmosphere) {
    ew_scene *scene =
        load_scene(HEADER "planet: {radius: 3389500}\nair: {atmosphere: mars, altitude: 20000}\n");
    const ew_scene_state *mars = ew_scene_at(scene, 0);
    assert_vector_near(mars->planet.centre, 0, -3409500, 0, 0);
    assert_relative(mars->planet.mu, 4.2828e13, 1e-4);
    assert_relative(ew_scene_get_air(mars).pressure, ew_air_mars(20000).pressure, 1e-9);
    assert_int_equal(ew_scene_get_lighting(mars).sky.atmosphere, EW_ATMOSPHERE_MARS);
    ew_scene_destroy(scene);

    scene = load_scene(HEADER "planet: {}\nair: {altitude: 9000}\n");
    const ew_scene_state *gravity_only = ew_scene_at(scene, 0);
    assert_vector_near(gravity_only->planet.centre, 0, -6371000, 0, 0);
    assert_near(ew_scene_get_planet(gravity_only).radius, 0, 0);
    assert_near(ew_scene_get_air(gravity_only).pressure, ew_air_standard(9000).pressure, 0);
    ew_scene_destroy(scene);
}

TEST(scene_sky_keeps_flying_camera_at_air_altitude) {
    ew_scene *scene =
        load_scene(HEADER "background: sky\nair: {altitude: 9000}\nfog: {density: 0.001}\n"
                          "camera: {parent: ship}\nbodies: {ship: {velocity: [7000, 50, 0]}}\n");
    const ew_scene_state *flight = ew_scene_at(scene, 100 * EW_TICKS_PER_SECOND);
    const ew_sky sky = ew_scene_get_lighting(flight).sky;
    assert_vector_near(sky.centre, 700000, 5000 - 9000 - sky.radius, 0, 1e-6);
    assert_near(ew_scene_get_fog(flight).base_height, 9000 - 5000, 1e-6);
    ew_scene_destroy(scene);
}

static ew_vec3 get_camera_up(const ew_scene_state *scene_state) {
    ew_camera camera;
    assert_ok(ew_scene_get_camera(scene_state, 1, &camera, nullptr));
    return (ew_vec3){camera.view[1], camera.view[5], camera.view[9]};
}

TEST(scene_in_planet_centered_axes_has_local_up) {
    ew_scene *scene =
        load_scene(HEADER "planet: {radius: 6371000, centre: [0, 0, 0]}\nsun: {elevation: 30}\n"
                          "camera: {position: [6371000, 0, 1], target: [6371000, 0, 0]}\n");
    const ew_scene_state *site = ew_scene_at(scene, 0);
    assert_vector_near(get_camera_up(site), 1, 0, 0, 1e-6);
    assert_near(ew_scene_get_lighting(site).sun_direction.x, 0.5, 1e-9);
    ew_scene_destroy(scene);
}

TEST(scene_camera_roll_banks_to_right) {
    ew_scene *scene = load_scene(HEADER "camera: {position: [0, 0, 10], roll: 30}\n");
    assert_vector_near(get_camera_up(ew_scene_at(scene, 0)), 0.5, sqrt(0.75), 0, 1e-6);
    ew_scene_destroy(scene);
}

TEST(scene_in_physical_units_is_pre_exposed) {
    ew_scene *scene = load_scene(HEADER "sun: {brightness: 80000}\npost: {exposure: 2.5e-5}\n");
    assert_near(ew_scene_get_lighting(ew_scene_at(scene, 0)).sun_color.x, 1, 1e-12);
    assert_near(ew_scene_get_post_settings(ew_scene_at(scene, 0)).exposure, 2, 1e-12);
    ew_scene_destroy(scene);
    scene = load_scene(HEADER "sun: {brightness: 1000}\n");
    assert_near(ew_scene_get_lighting(ew_scene_at(scene, 0)).sun_color.x, 1000, 0);
    ew_scene_destroy(scene);
}

TEST(scene_scale_mirrors_children_but_moves_them_only_without_solid) {
    ew_scene *scene =
        load_scene(HEADER "bodies:\n"
                          "  hull: {box: [1, 1, 1], scale: [-5, 5, 5]}\n"
                          "  fin: {parent: hull, position: [1, 2, 3], rotation: [0, 0, 30], spin: "
                          "[0, 0, 1], sphere: 1}\n"
                          "  group: {scale: [2, 2, 2]}\n"
                          "  hill: {parent: group, position: [1, 0, 0], scale: [-1, 1, 1],\n"
                          "         terrain: {size: [4, 4], heights: [[0, 1], [2, 3]]}}\n");
    const ew_scene_body *bodies = ew_scene_at(scene, 0)->bodies;
    assert_vector_near(bodies[1].poses->position, -1, 2, 3, 1e-12);
    assert_vector_near(bodies[1].poses->spin, 0, 0, -1, 1e-12);
    assert_vector_near(
        ew_rotate(bodies[1].poses->rotation, ew_vec3_mul(bodies[1].scale, (ew_vec3){1, 0, 0})),
        -sqrt(0.75), 0.5, 0, 1e-12);
    assert_vector_near(bodies[3].poses->position, 2, 0, 0, 1e-12);
    assert_near(bodies[3].terrain.width, 8, 1e-12);
    assert_memory_equal(bodies[3].terrain.heights, ((float[]){2, 0, 6, 4}), 4 * sizeof(float));
    ew_scene_destroy(scene);
}

TEST(scene_invalid_environment_is_rejected_with_location) {
    const char *cases[][2] = {
        {HEADER "air: {wind_profile: [[9, [0, 0, 0]], [5, [1, 0, 0]]]}\n",
         "a.yaml:2:38: wind_profile must be in order of altitude, but 5 follows 9"},
        {HEADER "air: {wind_profile: [[9, 40]]}\n", "list of three numbers"},
        {HEADER "air: {wind_profile: 4}\n", "a.yaml:2:21: wind_profile must be a list"},
        {HEADER "air: {relative_humidity: 70}\n", "relative_humidity is 70"},
        {HEADER "planet: {radius: 0.5}\n", "a.yaml:2:18: radius is 0.5"},
        {HEADER "fog: {density: -1}\n", "density is -1"},
        {HEADER "bodies: {a: {scale: [1, 0, 1]}}\n", "a.yaml:2:21: scale is [1, 0, 1]"},
        {HEADER "bodies: {a: {box: [1, 1, 1], softness: 1}}\n", "softness needs a sphere"},
        {HEADER "emission_scale: 1\nsun: {brightness: 90000}\n", "must be at most 10000"},
    };
    for (size_t i = 0; i < EW_COUNT(cases); i++) {
        ew_scene *scene = nullptr;
        ew_error error = {};
        const ew_scene_source source = {"a.yaml", cases[i][0], strlen(cases[i][0])};
        assert_int_equal(ew_scene_load(&source, &scene, &error), EW_ERROR_INVALID);
        assert_contains(error.message, cases[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(mars_temperature_matches_seiff),
        cmocka_unit_test(mars_density_is_near_mars_gram),
        cmocka_unit_test(earth_humidity_falls_from_troposphere_to_stratosphere),
        cmocka_unit_test(planet_surface_values_scale_its_atmosphere),
        cmocka_unit_test(scene_planet_defaults_follow_radius_and_atmosphere),
        cmocka_unit_test(scene_sky_keeps_flying_camera_at_air_altitude),
        cmocka_unit_test(scene_in_planet_centered_axes_has_local_up),
        cmocka_unit_test(scene_camera_roll_banks_to_right),
        cmocka_unit_test(scene_in_physical_units_is_pre_exposed),
        cmocka_unit_test(scene_scale_mirrors_children_but_moves_them_only_without_solid),
        cmocka_unit_test(scene_invalid_environment_is_rejected_with_location),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
