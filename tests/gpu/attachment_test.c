/* Tests of scaled and mirrored parents, of host units other than meters, and of `enabled`. */
#include "support/check.h"

#include "support/collision_fixture.h"
#include "support/cube.h"

static void open_host(test_host *host, double meters_per_unit) {
    ew_world_desc desc = get_shared_world_desc();
    desc.meters_per_unit = meters_per_unit;
    test_host_open_with_desc(host, desc);
    const double unit = 1 / meters_per_unit;
    host->view.camera =
        ew_camera_look_at((ew_vec3){0, 0, 30 * unit}, (ew_vec3){}, 30, 2, 0.1 * unit, 1000 * unit);
}

static ew_body add_body(ew_world *world, ew_vec3 position, ew_vec3 velocity) {
    ew_body body;
    assert_ok(ew_body_create(world, &(ew_pose){position, velocity, {0, 0, 0, 1}}, &body));
    return body;
}

static void set_vector(ew_world *world, ew_effect effect, const char *name, ew_vec3 value) {
    assert_ok(
        ew_effect_set_parameter(world, effect, name, (double[]){value.x, value.y, value.z}, 3));
}

#define assert_vector_near(value, expected, tolerance) \
    assert_le(ew_length(ew_vec3_sub(value, expected)), tolerance)

/* Frees both images. */
static void assert_images_match(test_image a, test_image b, double relative_tolerance) {
    assert_ge(image_sum_rgb(&a), 10);
    assert_le(image_sum_differences(&a, &b), relative_tolerance * image_sum_rgb(&a));
    image_free(&a);
    image_free(&b);
}

/* Draws a plume and a trail on a parent with `scale`, each with the given placement. */
static test_image capture_attached(ew_vec3 scale, ew_vec3 position, ew_vec3 direction) {
    test_host host;
    open_host(&host, 1);
    const ew_body body = add_body(host.world, (ew_vec3){}, (ew_vec3){0, 0, -2});
    const ew_effect effects[] = {add_effect(host.world, "plume", "afterburner", body),
                                 add_effect(host.world, "trail", nullptr, body)};
    set_number(host.world, effects[0], "turbulence", 0);
    set_number(host.world, effects[0], "eddy_bite", 0);
    set_number(host.world, effects[0], "meander", 0);
    set_number(host.world, effects[1], "speed", 20);
    for (size_t i = 0; i < EW_COUNT(effects); i++) {
        set_vector(host.world, effects[i], "position", position);
        set_vector(host.world, effects[i], "direction", direction);
    }
    assert_ok(ew_body_set_scale(host.world, body, scale));
    test_host_run_until(&host, 10, 0.5);
    const test_image image = test_host_capture(&host);
    test_host_close(&host);
    return image;
}

TEST(effects_on_scaled_parent_match_scaled_placement) {
    const ew_vec3 scales[] = {{-1, 1, 1}, {2, -0.5, 3}};
    const ew_vec3 position = {3, 2, 1};
    const ew_vec3 direction = {1, 0.5, 0};
    for (size_t i = 0; i < EW_COUNT(scales); i++) {
        assert_images_match(capture_attached(scales[i], position, direction),
                            capture_attached(ew_vec3_splat(1), ew_vec3_mul(position, scales[i]),
                                             ew_vec3_mul(direction, scales[i])),
                            0.01);
    }
}

static ew_support cast_down(ew_world *world, double x, double z) {
    const ew_support_query query =
        ew_support_query_default(ew_world_clock(world).time, (ew_vec3){x, 5000, z});
    ew_support support;
    assert_ok(ew_world_find_support(world, &query, &support));
    return support;
}

static ew_surface add_surface(ew_world *world, ew_surface_desc desc) {
    ew_surface surface;
    assert_ok(ew_surface_create(world, &desc, &surface));
    return surface;
}

TEST(colliders_take_parent_scale_and_release_their_copies) {
    static const float ramp[] = {0, 2, 0, 2};
    test_host host;
    open_host(&host, 1);
    ew_world *world = host.world;
    const ew_surface cube = add_surface(world, (ew_surface_desc){get_cube_mesh()});
    const ew_surface terrain =
        add_surface(world, (ew_surface_desc){.heightfield = {ramp, 2, 2, 2, 2}});
    const struct {
        ew_collider_shape shape;
        ew_surface surface;
        double height; /* At 0.25 from its center toward +X, before scaling. */
    } cases[] = {{EW_COLLIDER_BOX, {}, 0.5},
                 {EW_COLLIDER_SPHERE, {}, sqrt(1 - 0.25 * 0.25)},
                 {EW_COLLIDER_SURFACE, cube, 1},
                 {EW_COLLIDER_SURFACE, terrain, 1.25}};
    for (size_t i = 0; i < EW_COUNT(cases); i++) {
        ew_collider_desc desc = ew_collider_desc_default(cases[i].shape);
        desc.parent = add_body(world, (ew_vec3){}, (ew_vec3){});
        desc.position = (ew_vec3){10, 1, 0};
        desc.surface = cases[i].surface;
        ew_collider collider;
        assert_ok(ew_body_set_scale(world, desc.parent, ew_vec3_splat(2)));
        assert_ok(ew_collider_create(world, &desc, &collider));
        assert_near(cast_down(world, 2 * 10.25, 0).point.y, 2 * (1 + cases[i].height), 1e-3);
        const long live_count = host.allocations.live_count;
        assert_ok(ew_body_set_scale(world, desc.parent, (ew_vec3){-3, 3, 3}));
        assert_int_equal(host.allocations.live_count, live_count);
        assert_false(cast_down(world, 2 * 10.25, 0).valid);
        assert_near(cast_down(world, -3 * 10.25, 0).point.y, 3 * (1 + cases[i].height), 1e-3);
        assert_int_equal(ew_body_set_scale(world, desc.parent, (ew_vec3){1, 0, 1}),
                         EW_ERROR_INVALID);
        assert_contains(ew_world_error(world), "scale is [1, 0, 1]");
        assert_ok(ew_body_destroy(world, desc.parent));
    }
    test_host_close(&host);
}

TEST(plane_on_stretched_parent_keeps_its_points) {
    test_host host;
    open_host(&host, 1);
    ew_collider_desc desc = ew_collider_desc_default(EW_COLLIDER_PLANE);
    desc.parent = add_body(host.world, (ew_vec3){}, (ew_vec3){});
    desc.rotation = ew_quat_from_rotation_vector((ew_vec3){0, 0, 45 * EW_DEGREE});
    ew_collider collider;
    assert_ok(ew_collider_create(host.world, &desc, &collider));
    assert_ok(ew_body_set_scale(host.world, desc.parent, (ew_vec3){-4, 1, 1}));
    assert_near(cast_down(host.world, -4, 0).point.y, 1, 1e-6);
    test_host_close(&host);
}

/* The results of run_in_units, converted to meters. */
typedef struct unit_results {
    test_image image;
    ew_vec3 light_position, particle_position, particle_velocity, wind;
    ew_hit hit;
    ew_support support;
    ew_vec3 collider_max;
    double pressure;
} unit_results;

/* `unit` is the count of host units in a meter. */
static void set_environment_in_units(ew_world *world, double unit) {
    ew_planet planet = ew_planet_default(EW_ATMOSPHERE_EARTH);
    planet.radius *= unit;
    planet.centre.y = -planet.radius - 3000 * unit;
    assert_ok(ew_world_set_planet(world, &planet));
    const ew_wind_level levels[] = {{0, {0, 0, 0}}, {6000 * unit, {0, 0, 4 * unit}}};
    assert_ok(ew_world_set_wind_profile(world, &(ew_wind_profile){levels, EW_COUNT(levels)}));
    ew_forcing forcing = {.air = ew_air_standard(3000), .wind_count = 1};
    forcing.air.wind.x = 2 * unit;
    forcing.winds[0] =
        (ew_wind){{0, 0, 0}, {0, 1, 0}, 4 * unit, 9 * unit, 3 * unit, 2 * unit, unit};
    assert_ok(ew_world_set_air(world, &forcing.air));
    assert_ok(ew_world_set_forcing(world, &forcing));
    assert_ok(ew_world_set_gravity(world, &(ew_gravity){.uniform = {0, -20 * unit, 0}}));
    assert_ok(ew_world_deliver(
        world, 1, &(ew_blast){.position = {-unit, 3 * unit, 0}, .radius = 5 * unit, .outward = 100},
        1));
}

/* Adds a particle that bounces off a moving cube, which is `collider`. */
static void add_collision_in_units(ew_world *world, double unit, ew_collider *collider) {
    ew_mesh_desc mesh = get_cube_mesh();
    float positions[24];
    for (size_t i = 0; i < EW_COUNT(positions); i++) {
        positions[i] = (float)(mesh.positions[i] * unit);
    }
    mesh.positions = positions;
    ew_collider_desc desc = make_test_collider(EW_COLLIDER_SURFACE, ew_vec3_splat(unit), 0.5);
    desc.parent = add_body(world, (ew_vec3){}, (ew_vec3){0.5 * unit, 0, 0});
    desc.position.y = 0.5 * unit;
    desc.surface = add_surface(world, (ew_surface_desc){mesh});
    assert_ok(ew_collider_create(world, &desc, collider));
    ew_emitter_desc emitter_desc =
        make_test_emitter(1, (ew_vec3){0, 3 * unit, 0}, (ew_vec3){0, -1, 0});
    emitter_desc.layers[0].drag = (ew_range){0.3, 0.3};
    ew_emitter emitter;
    assert_ok(ew_emitter_create(world, &emitter_desc, &emitter));
}

static unit_results run_in_units(double meters_per_unit) {
    const double unit = 1 / meters_per_unit;
    collision_fixture fixture = {};
    open_host(&fixture.host, meters_per_unit);
    ew_world *world = fixture.world = fixture.host.world;
    set_environment_in_units(world, unit);
    ew_collider collider;
    add_collision_in_units(world, unit, &collider);
    const ew_body ship = add_body(world, (ew_vec3){-8 * unit, 0, 0}, (ew_vec3){12 * unit, 0, 0});
    set_vector(world, add_effect(world, "trail", nullptr, ship), "position",
               (ew_vec3){0, -4 * unit, 0});
    const ew_effect engine = add_effect(world, "plume", "afterburner", ship);
    set_vector(world, engine, "position", (ew_vec3){-3 * unit, 4 * unit, -20 * unit});
    set_vector(world, engine, "direction", (ew_vec3){-1, 0, 0});
    collision_fixture_run_until(&fixture, 10, 0.2);
    assert_ok(ew_world_shift_origin(world, (ew_vec3){unit, 0, 0}, (ew_vec3){0, unit, 0}));
    collision_fixture_run_until(&fixture, 10, 0.5);

    const ew_particle particle = collision_fixture_read_particle(&fixture);
    ew_collider_report report;
    ew_air air;
    ew_frame frame;
    ew_light light;
    uint32_t light_count = 0;
    assert_ok(ew_collider_get_report(world, collider, &report));
    assert_ok(ew_world_get_air(world, (ew_vec3){0, 1000 * unit, 0}, &air));
    assert_ok(ew_world_publish(world, &frame));
    assert_ok(ew_frame_get_lights(world, frame, &light, 1, &light_count));
    assert_int_equal(light_count, 1);
    assert_int_equal(fixture.hits.count, 1);
    unit_results results = {.image = test_host_draw(&fixture.host, frame),
                            .light_position = ew_vec3_scale(light.position, meters_per_unit),
                            .particle_position = ew_vec3_scale(particle.position, meters_per_unit),
                            .particle_velocity = ew_vec3_scale(particle.velocity, meters_per_unit),
                            .wind = ew_vec3_scale(air.wind, meters_per_unit),
                            .hit = fixture.hits.items[0],
                            .support = cast_down(world, -0.5 * unit, 0),
                            .collider_max = ew_vec3_scale(report.most, meters_per_unit),
                            .pressure = air.pressure};
    results.hit.point = ew_vec3_scale(results.hit.point, meters_per_unit);
    results.hit.speed *= meters_per_unit;
    results.support.point = ew_vec3_scale(results.support.point, meters_per_unit);
    results.support.velocity = ew_vec3_scale(results.support.velocity, meters_per_unit);
    results.support.separation = (results.support.separation - 5000) * meters_per_unit;
    collision_fixture_close(&fixture);
    return results;
}

TEST(world_in_feet_or_centimeters_matches_meters) {
    const double units[] = {0.3048, 0.01};
    for (size_t i = 0; i < EW_COUNT(units); i++) {
        const unit_results expected = run_in_units(1);
        const unit_results actual = run_in_units(units[i]);
        assert_images_match(expected.image, actual.image, 0.002);
        assert_vector_near(actual.light_position, expected.light_position, 1e-4);
        assert_vector_near(actual.particle_position, expected.particle_position, 1e-4);
        assert_vector_near(actual.particle_velocity, expected.particle_velocity, 1e-4);
        assert_vector_near(actual.wind, expected.wind, 1e-9);
        assert_vector_near(actual.hit.point, expected.hit.point, 1e-4);
        assert_relative(actual.hit.speed, expected.hit.speed, 1e-4);
        assert_relative(actual.hit.impulse, expected.hit.impulse, 1e-4);
        assert_true(actual.support.valid);
        assert_vector_near(actual.support.point, expected.support.point, 1e-5);
        assert_vector_near(actual.support.velocity, expected.support.velocity, 1e-9);
        assert_near(actual.support.separation, expected.support.separation, 1e-5);
        assert_vector_near(actual.collider_max, expected.collider_max, 1e-5);
        assert_relative(actual.pressure, expected.pressure, 1e-9);
    }
}

TEST(world_with_invalid_unit_is_rejected) {
    ew_world_desc desc = get_test_world_desc();
    desc.meters_per_unit = -1;
    ew_world *world = nullptr;
    ew_error error;
    assert_int_equal(ew_world_create(&desc, &world, &error), EW_ERROR_INVALID);
    assert_contains(error.message, "meters_per_unit is -1");
}

static uint32_t count_lights(ew_world *world) {
    ew_frame frame;
    ew_light lights[4];
    uint32_t count = 0;
    assert_ok(ew_world_publish(world, &frame));
    assert_ok(ew_frame_get_lights(world, frame, lights, EW_COUNT(lights), &count));
    assert_ok(ew_frame_release(world, frame));
    return count;
}

TEST(effect_of_every_type_gives_light_only_while_enabled) {
    for (uint32_t i = 0; ew_get_effect_type(i); i++) {
        const ew_effect_type *type = ew_get_effect_type(i);
        test_host host;
        open_host(&host, 1);
        const ew_air air = ew_air_standard(type->flags & EW_EFFECT_HAS_HULL ? 55000 : 0);
        assert_ok(ew_world_set_air(host.world, &air));
        const ew_effect effect =
            add_effect(host.world, type->name, nullptr,
                       add_body(host.world, (ew_vec3){}, (ew_vec3){7000, 0, 0}));
        if (type->layers) {
            set_number(host.world, effect, "rate", 20);
        }
        for (int phase = 0; phase < 3; phase++) {
            assert_ok(ew_effect_set_enabled(host.world, effect, phase == 1));
            test_host_run_until(&host, 4, 1.25 * (phase + 1));
            assert_int_equal(count_lights(host.world) > 0, phase == 1);
        }
        test_image image = test_host_capture(&host);
        assert_le(image_sum_rgb(&image), 0);
        image_free(&image);
        test_host_close(&host);
    }
}

TEST(trail_disabled_keeps_its_points_and_leaves_gap) {
    test_host host;
    open_host(&host, 1);
    const ew_effect trail = add_effect(host.world, "trail", nullptr,
                                       add_body(host.world, (ew_vec3){}, (ew_vec3){100, 0, 0}));
    const double end_times[] = {0.2, 0.5, 0.9};
    for (size_t i = 0; i < EW_COUNT(end_times); i++) {
        assert_ok(ew_effect_set_enabled(host.world, trail, i != 1));
        test_host_run_until(&host, 0, end_times[i]);
    }
    ew_trail_report report;
    assert_ok(ew_trail_get_report(host.world, ew_effect_as_trail(trail), &report));
    assert_int_equal(report.strands, 2);
    assert_near(report.length, 20 + 40, 1e-3);
    test_host_close(&host);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(effects_on_scaled_parent_match_scaled_placement),
        cmocka_unit_test(colliders_take_parent_scale_and_release_their_copies),
        cmocka_unit_test(plane_on_stretched_parent_keeps_its_points),
        cmocka_unit_test(world_in_feet_or_centimeters_matches_meters),
        cmocka_unit_test(world_with_invalid_unit_is_rejected),
        cmocka_unit_test(effect_of_every_type_gives_light_only_while_enabled),
        cmocka_unit_test(trail_disabled_keeps_its_points_and_leaves_gap),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
