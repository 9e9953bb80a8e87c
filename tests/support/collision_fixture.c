#include "support/collision_fixture.h"

#include "core/math.h"

#include <stdlib.h>

static const ew_allocator heap;

/* This world keeps the pipelines of closed fixtures alive, so that later fixtures reuse them. */
static ew_world *pipeline_cache_owner;

void collision_fixture_open(collision_fixture *fixture, double gravity) {
    *fixture = (collision_fixture){};
    test_host_open_with_shaders(&fixture->host, pipeline_cache_owner);
    fixture->world = fixture->host.world;
    check_world_result(ew_world_set_gravity(fixture->world, &(ew_gravity){.uniform.y = -gravity}),
                       fixture->world);
}

void collision_fixture_close(collision_fixture *fixture) {
    ew_world_desc desc = ew_world_desc_default(get_test_device()->handle);
    desc.shaders_from = fixture->host.world;
    ew_world *new_owner = nullptr;
    if (ew_world_create(&desc, &new_owner, nullptr) == EW_OK) {
        ew_world_destroy(pipeline_cache_owner);
        pipeline_cache_owner = new_owner;
    }
    ew_free(&heap, fixture->hits.items);
    test_host_close(&fixture->host);
}

ew_emitter_desc make_test_emitter(uint32_t count, ew_vec3 position, ew_vec3 velocity) {
    ew_emitter_desc desc = ew_emitter_desc_default();
    ew_layer_desc *layer = desc.layers;
    desc.position = position;
    desc.direction = ew_length(velocity) > 0 ? velocity : desc.direction;
    layer->speed = (ew_range){ew_length(velocity), ew_length(velocity)};
    layer->burst = count;
    layer->life = (ew_range){100, 100};
    layer->size = (ew_range){0.002, 0.002};
    layer->collide = true;
    return desc;
}

ew_collider_desc make_test_collider(ew_collider_shape shape, ew_vec3 size, double restitution) {
    ew_collider_desc desc = ew_collider_desc_default(shape);
    desc.size = size;
    desc.restitution = restitution;
    desc.friction = 0;
    desc.listen = EW_LISTEN_HITS;
    return desc;
}

ew_collider collision_fixture_add_collider(collision_fixture *fixture,
                                           const ew_collider_desc *desc) {
    ew_collider collider;
    check_world_result(ew_collider_create(fixture->world, desc, &collider), fixture->world);
    return collider;
}

ew_body collision_fixture_add_body(collision_fixture *fixture, ew_pose pose) {
    ew_body body;
    const ew_quat q = pose.rotation;
    pose.rotation.w = q.x == 0 && q.y == 0 && q.z == 0 ? 1 : q.w;
    check_world_result(ew_body_create(fixture->world, &pose, &body), fixture->world);
    return body;
}

void collision_fixture_poll(collision_fixture *fixture) {
    ew_world_submitted(fixture->world);
    submit_and_wait(host_device_create_encoder(get_test_device()));
}

void collision_fixture_apply_exchange(collision_fixture *fixture, const ew_exchange *exchange) {
    ew_error error;
    check_result(
        EW_RESERVE(&heap, &fixture->hits, fixture->hits.count + exchange->hit_count, &error),
        &error);
    for (size_t i = 0; i < exchange->hit_count; i++) {
        fixture->hits.items[fixture->hits.count++] = exchange->hits[i];
    }
    for (size_t i = 0; i < exchange->reaction_count; i++) {
        ew_amounts_add(&fixture->received, &exchange->reactions[i].amounts);
    }
    ew_amounts_add(&fixture->taken, &exchange->taken);
    fixture->exchange_count++;
}

void collision_fixture_run_until(collision_fixture *fixture, int frame_rate, double end_seconds) {
    ew_world *world = fixture->world;
    const ew_ticks end = ew_ticks_from_seconds(end_seconds);
    do {
        check_world_result(
            test_host_advance(&fixture->host,
                              get_next_frame_time(ew_world_clock(world).time, frame_rate, end)),
            world);
        collision_fixture_poll(fixture);
        for (ew_exchange exchange; ew_world_receive(world, &exchange) == EW_OK;) {
            collision_fixture_apply_exchange(fixture, &exchange);
            check_world_result(ew_world_acknowledge(world, exchange.sequence), world);
        }
    } while (ew_world_clock(world).time < end ||
             ew_world_clock(world).debt >= ew_world_clock(world).step ||
             ew_world_ledger(world).pending.exchanges > 0);
}

ew_particle collision_fixture_read_particle(collision_fixture *fixture) {
    particle_list particles = read_particles(fixture->world);
    const ew_particle particle =
        particles.count == 1 ? particles.items[0] : (ew_particle){.position = {NAN, NAN, NAN}};
    particle_list_free(&particles);
    return particle;
}

ew_mesh_desc create_sphere_mesh(double radius, uint32_t triangle_count) {
    const uint32_t ring_count = (uint32_t)ceil(sqrt(triangle_count / 4.0));
    const uint32_t sector_count = 2 * ring_count;
    const size_t quad_count = (size_t)ring_count * sector_count;
    ew_vec3f *positions = calloc(quad_count + sector_count, sizeof *positions);
    uint32_t (*indices)[6] = calloc(quad_count, sizeof *indices);
    for (uint32_t i = 0; i < quad_count + sector_count; i++) {
        const uint32_t ring = i / sector_count;
        const double polar_angle = EW_PI * ring / ring_count;
        const double azimuth = 2 * EW_PI * (i % sector_count) / sector_count;
        const uint32_t next = ring * sector_count + (i + 1) % sector_count;
        const uint32_t quad[] = {
            i, next, i + sector_count, next, next + sector_count, i + sector_count};
        positions[i] =
            ew_to_vec3f(ew_vec3_scale((ew_vec3){sin(polar_angle) * cos(azimuth), cos(polar_angle),
                                                sin(polar_angle) * sin(azimuth)},
                                      radius));
        for (size_t j = 0; i < quad_count && j < 6; j++) {
            indices[i][j] = quad[j];
        }
    }
    return (ew_mesh_desc){&positions->x, quad_count + sector_count, 0, indices[0], 2 * quad_count};
}
