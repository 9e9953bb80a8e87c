/* Tests of particles in local space, on scaled parents, in other units, and of disabling them. */
#include "support/check.h"
#include "support/particle_list.h"
#include "support/random_input.h"

static const ew_vec3 ship_spin = {0.3, -1.1, 2};

static void open_world(test_host *host, double gravity, double meters_per_unit) {
    ew_world_desc desc = get_shared_world_desc();
    desc.meters_per_unit = meters_per_unit;
    test_host_open_with_desc(host, desc);
    assert_ok(ew_world_set_gravity(host->world, &(ew_gravity){{0, -gravity, 0}}));
}

/* The ship is far from the origin, accelerates at 3 g, and turns. */
static ew_pose get_ship_pose(double seconds) {
    return (ew_pose){{1e7 + 7000 * seconds, 14.7 * seconds * seconds, 0},
                     {7000, 29.4 * seconds, 0},
                     ew_quat_from_rotation_vector(ew_vec3_scale(ship_spin, seconds)),
                     ship_spin};
}

static ew_vec3 transform_point(const ew_pose *pose, ew_vec3 point) {
    return ew_vec3_add(pose->position, ew_rotate(pose->rotation, point));
}

static ew_emitter_desc make_local_desc(void) {
    ew_emitter_desc desc = ew_emitter_desc_default();
    desc.space = EW_PARTICLE_SPACE_LOCAL;
    desc.position = (ew_vec3){1, 2, 3};
    desc.layers[0].burst = 1;
    desc.layers[0].life = (ew_range){10, 10};
    return desc;
}

/* Creates the ship as the parent of `desc`, with its poses for one second. */
static ew_emitter add_to_ship(test_host *host, ew_emitter_desc *desc) {
    const ew_pose first_pose = get_ship_pose(0);
    assert_ok(ew_body_create(host->world, &first_pose, &desc->parent));
    for (int i = 1; i <= 10; i++) {
        const ew_pose pose = get_ship_pose(i / 10.0);
        assert_ok(ew_body_move(host->world, desc->parent, i * EW_TICKS_PER_SECOND / 10, &pose));
    }
    return test_host_add_emitter(host, desc);
}

TEST(local_particles_on_accelerating_turning_ship_keep_their_coordinates) {
    for (int i = 0; i < FRAME_RATE_COUNT; i++) {
        test_host host;
        open_world(&host, 10, 1);
        ew_emitter_desc desc = make_local_desc();
        desc.direction = (ew_vec3){1, 0, 0};
        desc.layers[0].rate = 100;
        desc.layers[0].speed = (ew_range){2, 2};
        desc.layers[0].drag = (ew_range){1, 1};
        desc.layers[0].simulation = i % 2 ? EW_SIMULATION_RECURRENT : EW_SIMULATION_AUTO;
        add_to_ship(&host, &desc);
        test_host_run_until(&host, frame_rates[i], 1);
        const ew_pose pose = get_ship_pose(1);
        particle_list particles = read_particles(host.world);
        assert_int_equal(particles.count, 102);
        for (size_t j = 0; j < particles.count; j++) {
            const ew_particle *particle = &particles.items[j];
            const double speed = 2 * exp(-particle->age);
            const ew_vec3 arm = ew_rotate(pose.rotation, (ew_vec3){3 - speed, 2, 3});
            const ew_vec3 velocity =
                ew_vec3_add(ew_vec3_add(pose.velocity, ew_cross(ship_spin, arm)),
                            ew_rotate(pose.rotation, (ew_vec3){speed, 0, 0}));
            assert_le(ew_length(ew_vec3_sub(particle->position, ew_vec3_add(pose.position, arm))),
                      1e-4);
            assert_le(ew_length(ew_vec3_sub(particle->velocity, velocity)), 1e-3);
        }
        particle_list_free(&particles);
        test_host_close(&host);
    }
}

TEST(local_particle_near_planet_falls_along_local_gravity_only) {
    for (int i = 0; i < 2; i++) {
        test_host host;
        open_world(&host, 0, 1);
        assert_ok(ew_world_set_gravity(host.world, &(ew_gravity){.mu = 4e14}));
        ew_emitter_desc desc = make_local_desc();
        desc.local_gravity.z = 2;
        desc.layers[0].simulation = i == 0 ? EW_SIMULATION_AUTO : EW_SIMULATION_RECURRENT;
        add_to_ship(&host, &desc);
        test_host_run_until(&host, 30, 1);
        const ew_pose pose = get_ship_pose(1);
        particle_list particles = read_particles(host.world);
        assert_le(ew_length(ew_vec3_sub(particles.items[0].position,
                                        transform_point(&pose, (ew_vec3){1, 2, 4}))),
                  1e-4);
        particle_list_free(&particles);
        test_host_close(&host);
    }
}

TEST(local_event_after_parent_destruction_continues_with_last_motion) {
    test_host host;
    open_world(&host, 0, 1);
    ew_emitter_desc desc = make_local_desc();
    desc.on_demand = true;
    const ew_emitter emitter = add_to_ship(&host, &desc);
    const ew_event event = ew_event_default(EW_TICKS_PER_SECOND / 4, (ew_vec3){-4, 0, 5});
    assert_ok(ew_emitter_fire(host.world, emitter, &event));
    test_host_run_until(&host, 30, 1);
    assert_ok(ew_body_destroy(host.world, desc.parent));
    test_host_run_until(&host, 30, 2);
    ew_pose pose = get_ship_pose(1);
    pose.position = ew_vec3_add(pose.position, pose.velocity);
    pose.rotation = get_ship_pose(2).rotation;
    particle_list particles = read_particles(host.world);
    assert_int_equal(particles.count, 1);
    assert_le(
        ew_length(ew_vec3_sub(particles.items[0].position, transform_point(&pose, event.position))),
        1e-4);
    particle_list_free(&particles);
    test_host_close(&host);
}

TEST(local_space_with_physical_layer_is_rejected) {
    ew_emitter_desc desc = make_local_desc();
    desc.layers[0].collide = true;
    ew_error error;
    assert_int_equal(ew_emitter_desc_check(&desc, &error), EW_ERROR_INVALID);
    assert_contains(error.message, "space is local");
    assert_contains(error.message, "collide");
}

/* Draws debris with ribbons and sparks from a camera that is fixed in the axes of `pose`. */
static test_image draw_debris(test_host *host, const ew_pose *pose, ew_light *light) {
    test_host_run_until(host, 30, 1);
    ew_camera *camera = &host->view.camera;
    *camera = ew_camera_look_at((ew_vec3){0, 6, 40}, (ew_vec3){0, 6, 0}, 30, 2, 0.1, 1000);
    camera->position = transform_point(pose, camera->position);
    for (size_t row = 0; row < 3; row++) {
        float *view = &camera->view[row];
        const ew_vec3 axis = ew_rotate(pose->rotation, (ew_vec3){view[0], view[4], view[8]});
        view[0] = (float)axis.x;
        view[4] = (float)axis.y;
        view[8] = (float)axis.z;
    }
    ew_frame frame;
    uint32_t light_count = 0;
    assert_ok(ew_world_publish(host->world, &frame));
    assert_ok(ew_frame_get_lights(host->world, frame, light, 1, &light_count));
    assert_int_equal(light_count, 1);
    WGPUCommandEncoder encoder = host_device_create_encoder(get_test_device());
    test_host_clear_view(encoder, &host->view, 1);
    assert_ok(ew_frame_draw_opaque(host->world, frame, encoder, &host->view));
    assert_ok(ew_frame_draw(host->world, frame, encoder, &host->view));
    submit_and_wait(encoder);
    return image_read(get_test_device(), host->view.color);
}

TEST(local_debris_seen_from_its_ship_matches_debris_at_rest) {
    ew_emitter_desc desc;
    assert_ok(ew_emitter_desc_preset(&desc, "debris", nullptr));
    desc.layers[0].size = (ew_range){2, 3};
    desc.layers[1].meander = desc.layers[1].billows = 0;
    desc.layers[1].dissolve = 1;
    desc.layers[2].streak = 0;
    test_host resting;
    test_host flying;
    open_world(&resting, 0, 1);
    open_world(&flying, 0, 1);
    test_host_add_emitter(&resting, &desc);
    desc.space = EW_PARTICLE_SPACE_LOCAL;
    add_to_ship(&flying, &desc);
    const ew_pose pose = get_ship_pose(1);
    ew_light lights[2];
    test_image expected = draw_debris(&resting, &(ew_pose){.rotation.w = 1}, &lights[0]);
    test_image actual = draw_debris(&flying, &pose, &lights[1]);
    double opacity_difference = 0;
    for (size_t i = 0; i < (size_t)actual.width * actual.height; i++) {
        opacity_difference += fabsf(actual.pixels[4 * i + 3] - expected.pixels[4 * i + 3]);
    }
    assert_ge(image_sum_channel(&expected, 3), 100);
    assert_le(opacity_difference, 0.02 * image_sum_channel(&expected, 3));
    assert_le(
        ew_length(ew_vec3_sub(lights[1].position, transform_point(&pose, lights[0].position))),
        0.01);
    image_free(&expected);
    image_free(&actual);
    test_host_close(&resting);
    test_host_close(&flying);
}

/* The sprite is 10 m from the axis of a ship that turns at 1 rad/s, and 50 m from the camera. */
TEST(motion_vector_of_local_particle_includes_parent_spin) {
    test_host host;
    open_world(&host, 0, 1);
    ew_emitter_desc desc = make_local_desc();
    desc.position = (ew_vec3){10, 0, 0};
    desc.layers[0].size = (ew_range){6, 6};
    desc.layers[0].sprite = EW_SPRITE_DISC;
    const ew_pose pose = {.rotation = ew_quat_from_rotation_vector((ew_vec3){0, 0, -0.2}),
                          .spin.z = 1};
    assert_ok(ew_body_create(host.world, &pose, &desc.parent));
    test_host_add_emitter(&host, &desc);
    host.view.camera = host.view.previous_camera =
        ew_camera_look_at((ew_vec3){10, 0, 50}, desc.position, 20, 2, 0.1, 100);
    const uint32_t width = wgpuTextureGetWidth(host.view.color);
    const uint32_t height = wgpuTextureGetHeight(host.view.color);
    host.view.motion = test_host_create_texture(width, height, WGPUTextureFormat_RG16Float, 1);
    for (int i = 1; i <= 2; i++) {
        test_host_run_until(&host, 10, 0.1 * i);
        test_image image = test_host_capture(&host);
        image_free(&image);
    }
    test_image motion = image_read(get_test_device(), host.view.motion);
    assert_relative(image_get_pixel(&motion, width / 2, height / 2)[1],
                    -1 / (100 * tan(10 * EW_DEGREE)), 0.02);
    image_free(&motion);
    wgpuTextureRelease(host.view.motion);
    test_host_close(&host);
}

/* The scale is set after the emitter is created. */
static particle_list simulate_on_scaled_parent(ew_emitter_desc desc, ew_vec3 scale) {
    test_host host;
    open_world(&host, 0, 1);
    assert_ok(ew_body_create(host.world, &(ew_pose){.rotation.w = 1}, &desc.parent));
    test_host_add_emitter(&host, &desc);
    assert_ok(ew_body_set_scale(host.world, desc.parent, scale));
    test_host_run_until(&host, 10, 0.5);
    const particle_list particles = read_particles(host.world);
    test_host_close(&host);
    return particles;
}

static double compute_scaling_error(const ew_emitter_desc *desc, ew_vec3 scale) {
    const particle_list expected = simulate_on_scaled_parent(*desc, ew_vec3_splat(1));
    for (size_t i = 0; i < expected.count; i++) {
        expected.items[i].position = ew_vec3_mul(expected.items[i].position, scale);
    }
    return compute_max_distance(simulate_on_scaled_parent(*desc, scale), expected);
}

TEST(mirrored_parent_mirrors_every_particle) {
    const ew_vec3 scales[] = {{-1, 1, 1}, {1, -1, 1}, {-1, 1, -1}, {-1, -1, -1}};
    for (size_t i = 0; i < 2 * EW_COUNT(scales); i++) {
        ew_emitter_desc desc = make_local_desc();
        desc.space = i % 2 ? EW_PARTICLE_SPACE_LOCAL : EW_PARTICLE_SPACE_WORLD;
        desc.direction = (ew_vec3){2, 1, -0.5};
        ew_layer_desc *layer = &desc.layers[0];
        layer->rate = 100;
        layer->speed = (ew_range){1, 5};
        layer->spread = 30;
        layer->shape = EW_SHAPE_CONE;
        layer->radial = true;
        desc.local_gravity = (ew_vec3){1, 2, 3};
        layer->vortex = layer->attraction = 4;
        layer->field_position = (ew_vec3){1, 0.5, 0.2};
        assert_le(compute_scaling_error(&desc, scales[i / 2]), 1e-4);
    }
}

TEST(scaled_parent_scales_position_and_shape_but_not_speed) {
    ew_emitter_desc desc = make_local_desc();
    desc.space = EW_PARTICLE_SPACE_WORLD;
    desc.direction = (ew_vec3){1, 0, 0};
    desc.layers[0].burst = 50;
    desc.layers[0].shape = EW_SHAPE_BOX;
    assert_le(compute_scaling_error(&desc, (ew_vec3){2, -3, 0.5}), 1e-4);
    desc.layers[0].speed = (ew_range){7, 7};
    particle_list particles = simulate_on_scaled_parent(desc, (ew_vec3){2, -3, 0.5});
    assert_relative(particles.items[0].velocity.x, 7, 1e-5);
    particle_list_free(&particles);
}

TEST(disabled_emitter_spawns_nothing_and_keeps_its_particles) {
    test_host host;
    open_world(&host, 0, 1);
    ew_emitter_desc desc = make_local_desc();
    desc.space = EW_PARTICLE_SPACE_WORLD;
    desc.layers[0].rate = 100;
    desc.layers[1] = ew_layer_desc_default();
    desc.layers[1].burst = 5;
    desc.layers[1].delay = 1.5;
    desc.layer_count = 2;
    const ew_emitter emitter = test_host_add_emitter(&host, &desc);
    test_host_run_until(&host, 10, 1);
    assert_ok(ew_effect_set_enabled(host.world, ew_emitter_as_effect(emitter), false));
    const ew_event event = ew_event_default(EW_TICKS_PER_SECOND / 10 * 12, (ew_vec3){});
    desc.layers[1].delay = 0;
    desc.enabled = false;
    assert_ok(ew_emitter_fire(host.world, test_host_add_emitter(&host, &desc), &event));
    test_host_run_until(&host, 10, 2);
    assert_ok(ew_effect_set_enabled(host.world, ew_emitter_as_effect(emitter), true));
    test_host_run_until(&host, 10, 2.5);
    particle_list particles = read_particles(host.world);
    assert_int_equal(particles.count, 152);
    for (size_t i = 1; i < particles.count; i++) {
        assert_int_equal(particles.items[i].id, i);
        assert_near(particles.items[i].age, (i <= 100 ? 2.5 : 1.5) - (double)(i - 1) / 100, 1e-5);
    }
    particle_list_free(&particles);
    test_host_close(&host);
}

TEST(world_in_centimeters_converts_events_and_readback) {
    for (int i = 0; i < 2; i++) {
        test_host host;
        open_world(&host, 1000, 0.01);
        ew_emitter_desc desc = make_local_desc();
        desc.space = i == 0 ? EW_PARTICLE_SPACE_WORLD : EW_PARTICLE_SPACE_LOCAL;
        desc.position = (ew_vec3){100, 0, 0};
        desc.layers[0].speed = (ew_range){2, 2};
        desc.layers[0].inherit_velocity = 1;
        desc.local_gravity.y = -10;
        ew_event event = ew_event_default(0, (ew_vec3){0, 0, 300});
        event.velocity.x = 50;
        assert_ok(ew_emitter_fire(host.world, test_host_add_emitter(&host, &desc), &event));
        test_host_run_until(&host, 10, 1);
        particle_list particles = read_particles(host.world);
        assert_int_equal(particles.count, 2);
        assert_le(ew_length(ew_vec3_sub(particles.items[0].position, (ew_vec3){100, -300, 0})),
                  0.01);
        assert_le(ew_length(ew_vec3_sub(particles.items[1].position, (ew_vec3){50, -300, 300})),
                  0.01);
        assert_le(ew_length(ew_vec3_sub(particles.items[1].velocity, (ew_vec3){50, -800, 0})),
                  0.01);
        particle_list_free(&particles);
        test_host_close(&host);
    }
}

/* A rotor whose spin changes linearly, on a hub that flies along X and has a constant spin. */
typedef struct nested_rotor {
    ew_vec3 hub_spin;
    double rate, acceleration;
} nested_rotor;

static ew_pose get_hub_pose(const nested_rotor *rotor, double seconds) {
    return (ew_pose){{1e7 + 300 * seconds, 0, 0},
                     {300, 0, 0},
                     ew_quat_from_rotation_vector(ew_vec3_scale(rotor->hub_spin, seconds)),
                     rotor->hub_spin};
}

static ew_pose get_rotor_pose(const nested_rotor *rotor, double seconds) {
    const double angle = (rotor->rate + rotor->acceleration * seconds / 2) * seconds;
    return (ew_pose){.position = {0, 2, 0},
                     .rotation = ew_quat_from_rotation_vector((ew_vec3){0, 0, angle}),
                     .spin = {0, 0, rotor->rate + rotor->acceleration * seconds}};
}

static ew_vec3 get_rotor_point(const nested_rotor *rotor, double seconds, ew_vec3 point) {
    const ew_pose hub = get_hub_pose(rotor, seconds);
    const ew_pose pose = get_rotor_pose(rotor, seconds);
    const ew_vec3 arm = ew_rotate(hub.rotation, transform_point(&pose, point));
    return ew_vec3_add(arm, (ew_vec3){300 * seconds, 0, 0}); /* Without the hub's 1e7 m. */
}

static particle_list emit_from_rotor(const nested_rotor *rotor, ew_emitter_desc desc,
                                     int frame_rate) {
    test_host host;
    open_world(&host, 0, 1);
    ew_body hub;
    for (int i = 0; i <= 2; i++) {
        const ew_ticks time = i * EW_TICKS_PER_SECOND / 50;
        const ew_pose poses[] = {get_hub_pose(rotor, i / 50.0), get_rotor_pose(rotor, i / 50.0)};
        assert_ok(i == 0 ? ew_body_create(host.world, poses, &hub)
                         : ew_body_move(host.world, hub, time, poses));
        assert_ok(i == 0 ? ew_body_create_child(host.world, hub, poses + 1, &desc.parent)
                         : ew_body_move(host.world, desc.parent, time, poses + 1));
    }
    test_host_add_emitter(&host, &desc);
    test_host_run_until(&host, frame_rate, 0.03);
    const particle_list particles = read_particles(host.world);
    assert_ok(ew_body_destroy(host.world, hub));
    assert_int_equal(ew_body_destroy(host.world, desc.parent), EW_ERROR_STALE);
    test_host_close(&host);
    return particles;
}

TEST(births_on_nested_rotors_have_true_position_and_velocity) {
    rng random = {44};
    for (int i = 0; i < 24; i++) {
        const double rate = i < 2 ? 400 + 600 * i : sample_log_uniform(&random, 3, 2e4);
        const nested_rotor rotor = {{i % 3 == 2 ? sample_log_uniform(&random, 1, 1000) : 0},
                                    rate,
                                    i % 4 == 3 ? 20 * rate : 0};
        ew_emitter_desc desc = ew_emitter_desc_default();
        ew_layer_desc *layer = desc.layers;
        desc.position = (ew_vec3){1, 0, 0};
        layer->rate = sample_log_uniform(&random, 300, 3e5);
        layer->burst = 5;
        layer->delay = 0.0031;
        layer->shape = EW_SHAPE_BOX;
        layer->shape_size = ew_vec3_splat(i % 2 ? 0.4 : 0);
        particle_list at_rest = emit_from_rotor(&(nested_rotor){}, desc, 0);
        layer->inherit_velocity = i % 6 < 3;
        particle_list spun = emit_from_rotor(&rotor, desc, frame_rates[i % FRAME_RATE_COUNT]);
        assert_int_equal(spun.count, at_rest.count);
        assert_ge(spun.count, 10);
        for (size_t j = 0; j < spun.count; j++) {
            const ew_particle *particle = &spun.items[j];
            const double time = layer->delay + fmax((double)particle->id - 5, 0) / layer->rate;
            const ew_vec3 point =
                ew_vec3_sub(at_rest.items[j].position, (ew_vec3){1e7 + 300 * time, 2, 0});
            const ew_vec3 velocity =
                ew_vec3_scale(ew_vec3_sub(get_rotor_point(&rotor, time + 1e-7, point),
                                          get_rotor_point(&rotor, time - 1e-7, point)),
                              layer->inherit_velocity / 2e-7);
            ew_vec3 birth = ew_vec3_mul_add(particle->position, particle->velocity, time - 0.03);
            birth.x -= 1e7;
            assert_le(ew_length(ew_vec3_sub(birth, get_rotor_point(&rotor, time, point))), 1e-3);
            assert_le(ew_length(ew_vec3_sub(particle->velocity, velocity)),
                      1.5e-3 * (rate + 2 * rotor.hub_spin.x));
        }
        particle_list_free(&at_rest);
        particle_list_free(&spun);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(local_particles_on_accelerating_turning_ship_keep_their_coordinates),
        cmocka_unit_test(local_particle_near_planet_falls_along_local_gravity_only),
        cmocka_unit_test(local_event_after_parent_destruction_continues_with_last_motion),
        cmocka_unit_test(local_space_with_physical_layer_is_rejected),
        cmocka_unit_test(local_debris_seen_from_its_ship_matches_debris_at_rest),
        cmocka_unit_test(motion_vector_of_local_particle_includes_parent_spin),
        cmocka_unit_test(mirrored_parent_mirrors_every_particle),
        cmocka_unit_test(scaled_parent_scales_position_and_shape_but_not_speed),
        cmocka_unit_test(disabled_emitter_spawns_nothing_and_keeps_its_particles),
        cmocka_unit_test(world_in_centimeters_converts_events_and_readback),
        cmocka_unit_test(births_on_nested_rotors_have_true_position_and_velocity),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
