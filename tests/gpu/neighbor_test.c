/* Tests of the neighbor grid against an all-pairs reference. */
#include "support/check.h"
#include "support/collision_fixture.h"
#include "support/random_input.h"

static const ew_vec3 zero;

static ew_emitter_desc make_cloud(uint32_t count, double size, ew_vec3 box) {
    ew_emitter_desc desc = make_test_emitter(count, zero, zero);
    desc.layers[0].size = (ew_range){size, size};
    desc.layers[0].shape = EW_SHAPE_BOX;
    desc.layers[0].shape_size = box;
    desc.layers[0].separation = 1;
    return desc;
}

/* Returns the velocity change of particle `index` in one step, by the force law in docs/physics.md,
 * and writes `loads[index]`. The result is valid only after every element of `loads` has been
 * written. */
static ew_vec3 compute_velocity_change(const particle_list *particles, size_t index,
                                       const ew_emitter_desc *descs, double *loads) {
    const double step = 1.0 / 120;
    const ew_particle *particle = &particles->items[index];
    const ew_layer_desc *layer = descs[particle->emitter.index].layers;
    ew_vec3 sum = zero;
    double load = 0;
    for (const ew_particle *other = particles->items; other < particles->items + particles->count;
         other++) {
        const ew_layer_desc *other_layer = descs[other->emitter.index].layers;
        const ew_vec3 offset = ew_vec3_sub(particle->position, other->position);
        const double distance = ew_length(offset);
        const double contact_distance = (layer->size.most + other_layer->size.most) / 2;
        const double gap_fraction =
            (distance - contact_distance) / (layer->neighbour_radius - contact_distance);
        if (other == particle || gap_fraction >= 1) {
            continue;
        }
        const double attraction =
            4 * ew_min(layer->cohesion, 0.01 * contact_distance / (step * step));
        ew_vec3 velocity_change = ew_vec3_scale(offset, -attraction * gap_fraction *
                                                            (1 - gap_fraction) * step / distance);
        if (gap_fraction < 0) {
            velocity_change = ew_vec3_scale(
                offset, 0.3 * layer->separation *
                            ew_min(contact_distance - distance, contact_distance / 4) / step /
                            distance);
            velocity_change =
                ew_vec3_mul_add(velocity_change, ew_vec3_sub(other->velocity, particle->velocity),
                                layer->damping / 8);
        }
        load += gap_fraction < 0 ? 1
                                 : attraction * step * step /
                                       (0.3 * (layer->neighbour_radius - contact_distance));
        velocity_change =
            ew_vec3_scale(velocity_change,
                          12 / ew_max(ew_max(loads[index], loads[other - particles->items]), 12));
        sum = ew_vec3_mul_add(sum, velocity_change,
                              2 * other_layer->mass.most /
                                  (layer->mass.most + other_layer->mass.most));
    }
    loads[index] = load;
    return sum;
}

TEST(neighbor_grid_random_clouds_matches_all_pairs) {
    for (uint32_t seed = 0; seed < 4; seed++) {
        rng random = {seed};
        collision_fixture fixture;
        collision_fixture_open(&fixture, 0);
        const double edge_length = sample_uniform(&random, 1.5, 3);
        const double cohesion = sample_uniform(&random, 5, 50);
        ew_emitter_desc descs[2];
        for (int i = 0; i < 2; i++) {
            descs[i] = make_cloud(1000, 0.06 + 0.05 * i,
                                  seed == 3 ? (ew_vec3){9, 0.1, 9} : ew_vec3_splat(edge_length));
            descs[i].position = (ew_vec3){seed * 3e5 + i * 0.3, 0, -0.2 * i};
            descs[i].layers[0].cohesion = cohesion;
            descs[i].layers[0].neighbour_radius = 0.2;
            descs[i].layers[0].mass = (ew_range){1 + i, 1 + i};
            descs[i].layers[0].speed = (ew_range){0, 0.1};
            descs[i].layers[0].spread = 180;
            test_host_add_emitter(&fixture.host, &descs[i]);
        }
        collision_fixture_run_until(&fixture, 120, 0);
        particle_list before = read_particles(fixture.world);
        collision_fixture_run_until(&fixture, 120, 1.0 / 120);
        particle_list after = read_particles(fixture.world);
        ew_vec3 momentum = zero;
        double total_change = 0;
        size_t mismatch_count = 0;
        double loads[2000] = {};
        for (size_t i = 0; i < 2000; i++) {
            compute_velocity_change(&before, i, descs, loads);
        }
        for (size_t i = 0; i < 2000; i++) {
            const ew_vec3 velocity_change =
                ew_vec3_sub(after.items[i].velocity, before.items[i].velocity);
            const double error = ew_length(
                ew_vec3_sub(velocity_change, compute_velocity_change(&before, i, descs, loads)));
            /* Positions are quantized to 1/4096 of the radius, which can add or remove a
             * contact. */
            assert_le(error, 0.05);
            mismatch_count += error > 0.003 + 0.004 * ew_length(velocity_change);
            momentum = ew_vec3_mul_add(momentum, velocity_change, 1 + after.items[i].emitter.index);
            total_change += ew_length(velocity_change);
        }
        assert_le(mismatch_count, 20);
        assert_ge(total_change, 300);
        assert_le(ew_length(momentum), 1e-6 * total_change);
        assert_int_equal(ew_world_ledger(fixture.world).crowded, 0);
        particle_list_free(&before);
        particle_list_free(&after);
        collision_fixture_close(&fixture);
    }
}

static particle_list simulate_pile(int frame_rate, double stacking, ew_compaction compaction) {
    collision_fixture fixture;
    collision_fixture_open(&fixture, 9.8);
    ew_collider_desc floor = ew_collider_desc_default(EW_COLLIDER_PLANE);
    ew_emitter_desc desc = make_cloud(0, 0.1, ew_vec3_splat(0.3));
    floor.friction = 1;
    desc.position.y = 0.8;
    desc.layers[0].size.least = 0.07;
    desc.layers[0].rate = 200;
    desc.layers[0].duration = 3;
    desc.layers[0].stacking = stacking;
    desc.layers[0].compaction = compaction;
    collision_fixture_add_collider(&fixture, &floor);
    test_host_add_emitter(&fixture.host, &desc);
    collision_fixture_run_until(&fixture, frame_rate, 5);
    const particle_list particles = read_particles(fixture.world);
    collision_fixture_close(&fixture);
    return particles;
}

TEST(debris_pile_any_frame_rate_settles_identically) {
    particle_list pile = simulate_pile(60, 1, EW_COMPACTION_STABLE);
    double max_height = 0;
    double mean_speed = 0;
    for (size_t i = 0; i < pile.count; i++) {
        max_height = ew_max(max_height, pile.items[i].position.y);
        mean_speed += ew_length(pile.items[i].velocity) / (double)pile.count;
    }
    assert_ge(max_height, 0.25);
    assert_le(mean_speed, 0.02);
    assert_le(compute_max_distance(pile, simulate_pile(0, 1, EW_COMPACTION_DENSE)), 0);
}

TEST(particles_with_cohesion_form_clusters) {
    double close_pair_counts[2] = {};
    for (int has_cohesion = 0; has_cohesion < 2; has_cohesion++) {
        collision_fixture fixture;
        collision_fixture_open(&fixture, 0);
        ew_emitter_desc desc = make_cloud(500, 0.04, ew_vec3_splat(1));
        desc.layers[0].cohesion = has_cohesion * 3;
        test_host_add_emitter(&fixture.host, &desc);
        collision_fixture_run_until(&fixture, 60, 2);
        particle_list particles = read_particles(fixture.world);
        for (size_t i = 0; i < particles.count * particles.count; i++) {
            close_pair_counts[has_cohesion] +=
                ew_length(ew_vec3_sub(particles.items[i / 500].position,
                                      particles.items[i % 500].position)) < 0.06;
        }
        particle_list_free(&particles);
        collision_fixture_close(&fixture);
    }
    assert_ge(close_pair_counts[1] - 500, 4 * (close_pair_counts[0] - 500) + 500);
}

TEST(cluster_any_cohesion_neither_drifts_nor_explodes) {
    for (int cohesion = 10; cohesion <= 10000; cohesion *= 10) {
        collision_fixture fixture;
        collision_fixture_open(&fixture, 0);
        ew_emitter_desc desc = make_cloud(100, 0.1, ew_vec3_splat(0.5));
        desc.layers[0].cohesion = cohesion;
        test_host_add_emitter(&fixture.host, &desc);
        collision_fixture_run_until(&fixture, 60, 3);
        particle_list particles = read_particles(fixture.world);
        ew_vec3 mean_velocity = zero;
        for (size_t i = 0; i < particles.count; i++) {
            mean_velocity = ew_vec3_mul_add(mean_velocity, particles.items[i].velocity, 0.01);
            assert_le(ew_length(particles.items[i].position), 0.5);
        }
        assert_le(ew_length(mean_velocity), 1e-3);
        particle_list_free(&particles);
        collision_fixture_close(&fixture);
    }
}

TEST(coincident_particles_separate_deterministically_and_count_overflow) {
    for (uint32_t count = 2; count <= 20000; count *= 10000) {
        particle_list runs[2];
        for (int i = 0; i < 2; i++) {
            collision_fixture fixture;
            collision_fixture_open(&fixture, 0);
            const ew_emitter_desc desc = make_cloud(count, 0.1, zero);
            test_host_add_emitter(&fixture.host, &desc);
            collision_fixture_run_until(&fixture, 120, 1.0 / 120);
            assert_between(ew_world_ledger(fixture.world).crowded, count > 2 ? 19900 : 0,
                           count > 2 ? 19970 : 0);
            collision_fixture_run_until(&fixture, i ? 144 : 30, 0.2);
            runs[i] = read_particles(fixture.world);
            collision_fixture_close(&fixture);
        }
        assert_true(count > 2 || ew_length(ew_vec3_sub(runs[0].items[0].position,
                                                       runs[0].items[1].position)) >= 0.1);
        assert_le(compute_max_distance(runs[0], runs[1]), 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(neighbor_grid_random_clouds_matches_all_pairs),
        cmocka_unit_test(debris_pile_any_frame_rate_settles_identically),
        cmocka_unit_test(particles_with_cohesion_form_clusters),
        cmocka_unit_test(cluster_any_cohesion_neither_drifts_nor_explodes),
        cmocka_unit_test(coincident_particles_separate_deterministically_and_count_overflow),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
