#include "support/particle_list.h"

#include "core/math.h"
#include "host/particle_readback.h"

#include <stdlib.h>

static const ew_allocator heap;
const int frame_rates[FRAME_RATE_COUNT] = {30, 60, 144, 0};

static void append_particle(void *user, const ew_particle *particle) {
    particle_list *particles = user;
    ew_error error;
    check_result(EW_RESERVE(&heap, particles, particles->count + 1, &error), &error);
    particles->items[particles->count++] = *particle;
}

particle_list read_frame_particles(ew_world *world, ew_frame frame) {
    particle_list particles = {};
    ew_error error;
    check_result(
        host_read_particles(get_test_device(), world, frame, append_particle, &particles, &error),
        &error);
    host_sort_particles(particles.items, particles.count);
    return particles;
}

particle_list read_particles(ew_world *world) {
    ew_frame frame;
    check_world_result(ew_world_publish(world, &frame), world);
    const particle_list particles = read_frame_particles(world, frame);
    ew_frame_release(world, frame);
    return particles;
}

void particle_list_free(particle_list *particles) {
    ew_free(&heap, particles->items);
    *particles = (particle_list){};
}

double compute_max_distance(particle_list a, particle_list b) {
    double max_distance = a.count == b.count && a.count > 0 ? 0 : INFINITY;
    for (size_t i = 0; i < a.count && i < b.count; i++) {
        const double distance = ew_length(ew_vec3_sub(a.items[i].position, b.items[i].position));
        const bool is_same_particle =
            a.items[i].id == b.items[i].id && a.items[i].layer == b.items[i].layer;
        max_distance =
            is_same_particle && !isnan(distance) ? ew_max(max_distance, distance) : INFINITY;
    }
    particle_list_free(&a);
    particle_list_free(&b);
    return max_distance;
}

ew_ticks get_next_frame_time(ew_ticks time, int frame_rate, ew_ticks end) {
    time += frame_rate ? EW_TICKS_PER_SECOND / frame_rate
                       : (ew_ticks)(ew_random(5, (uint32_t)time) * EW_TICKS_PER_SECOND / 20) + 1;
    return time < end ? time : end;
}

void test_host_run_until(test_host *host, int frame_rate, double end_seconds) {
    const ew_ticks end = ew_ticks_from_seconds(end_seconds);
    do {
        check_world_result(
            test_host_advance(
                host, get_next_frame_time(ew_world_clock(host->world).time, frame_rate, end)),
            host->world);
    } while (ew_world_clock(host->world).time < end);
}

void test_host_open_zero_gravity(test_host *host) {
    test_host_open(host);
    check_world_result(ew_world_set_gravity(host->world, &(ew_gravity){}), host->world);
}

ew_emitter test_host_add_emitter(test_host *host, const ew_emitter_desc *desc) {
    ew_emitter emitter;
    check_world_result(ew_emitter_create(host->world, desc, &emitter), host->world);
    return emitter;
}
