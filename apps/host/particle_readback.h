/* Reads a frame's particles back from the GPU. */
#ifndef HOST_PARTICLE_READBACK_H
#define HOST_PARTICLE_READBACK_H

#include "host/device.h"

#include <emberwake/particles.h>

/* Calls `visit` for each live particle, in unspecified order. */
ew_result host_read_particles(host_device *device, ew_world *world, ew_frame frame,
                              void (*visit)(void *user, const ew_particle *particle), void *user,
                              ew_error *error);

/* Sorts by emitter, then by layer, then by id. */
void host_sort_particles(ew_particle *particles, size_t count);

#endif
