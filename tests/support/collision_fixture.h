/* A test host for collision tests, which acknowledges every exchange and accumulates its
 * contents. */
#ifndef SUPPORT_COLLISION_FIXTURE_H
#define SUPPORT_COLLISION_FIXTURE_H

#include "support/particle_list.h"

#define STEP (EW_TICKS_PER_SECOND / 120)

/* An open fixture must not be moved, because the world's allocator points into it. */
typedef struct collision_fixture {
    test_host host;
    ew_world *world;
    ew_amounts received; /* the sum of the colliders' reactions */
    ew_amounts taken;    /* the sum of the amounts that particles took from blasts */
    EW_ARRAY(ew_hit) hits;
    uint64_t exchange_count;
} collision_fixture;

/* Opens a world whose gravity is `gravity` m/s^2 along -Y. */
void collision_fixture_open(collision_fixture *fixture, double gravity);
void collision_fixture_close(collision_fixture *fixture);

/* Returns a burst of `count` colliding particles that are 2 mm in diameter and live for 100 s. */
ew_emitter_desc make_test_emitter(uint32_t count, ew_vec3 position, ew_vec3 velocity);
/* Returns a frictionless collider that reports individual hits. */
ew_collider_desc make_test_collider(ew_collider_shape shape, ew_vec3 size, double restitution);
ew_collider collision_fixture_add_collider(collision_fixture *fixture,
                                           const ew_collider_desc *desc);
/* Creates a body. A `pose.rotation` that is all zero means the identity. */
ew_body collision_fixture_add_body(collision_fixture *fixture, ew_pose pose);

/* Waits until every readback that has started is complete. */
void collision_fixture_poll(collision_fixture *fixture);
/* Adds the hits and amounts of `exchange` to the fixture's totals. */
void collision_fixture_apply_exchange(collision_fixture *fixture, const ew_exchange *exchange);
/* Advances frame by frame to `end_seconds`, and then until no step or exchange is pending. A
 * `frame_rate` of 0 gives irregular frames. */
void collision_fixture_run_until(collision_fixture *fixture, int frame_rate, double end_seconds);
/* Returns the only live particle. Its position is NaN unless exactly one particle is live. */
ew_particle collision_fixture_read_particle(collision_fixture *fixture);

/* Returns a UV sphere of about `triangle_count` triangles. The caller frees `positions` and
 * `indices`. */
ew_mesh_desc create_sphere_mesh(double radius, uint32_t triangle_count);

#endif
