/* Readback of a world's live particles, sorted by emitter, layer and id. */
#ifndef SUPPORT_PARTICLE_LIST_H
#define SUPPORT_PARTICLE_LIST_H

#include "support/test_host.h"

typedef EW_ARRAY(ew_particle) particle_list;

particle_list read_frame_particles(ew_world *world, ew_frame frame);
/* Publishes a frame, reads its particles and releases it. */
particle_list read_particles(ew_world *world);
void particle_list_free(particle_list *particles);

/* Returns the maximum distance between corresponding particles of `a` and `b`, or infinity if the
 * lists are empty or their ids differ. Frees both lists. */
double compute_max_distance(particle_list a, particle_list b);

/* The frame rates in Hz at which tests repeat. A rate of 0 selects irregular frames. */
enum {
    FRAME_RATE_COUNT = 4
};
extern const int frame_rates[FRAME_RATE_COUNT];

/* Returns the time of the frame that follows `time`, clamped to `end`. */
ew_ticks get_next_frame_time(ew_ticks time, int frame_rate, ew_ticks end);
/* Advances the world frame by frame to `end_seconds`. */
void test_host_run_until(test_host *host, int frame_rate, double end_seconds);

void test_host_open_zero_gravity(test_host *host);
ew_emitter test_host_add_emitter(test_host *host, const ew_emitter_desc *desc);

#endif
