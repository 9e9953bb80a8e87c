/* A chunk's relation to the world: its parent, and the air and gravity that act on it. */
#ifndef EW_EFFECTS_PARTICLES_STORAGE_CHUNK_FORCES_H
#define EW_EFFECTS_PARTICLES_STORAGE_CHUNK_FORCES_H

#include "effects/particles/storage/chunk.h"

/* Returns the forces at the emitter at the start of `batch`, for particles of `chunk`. */
ew_chunk_forces ew_chunk_sample_spawn_forces(const ew_particle_chunk *chunk,
                                             const ew_spawn_batch *batch,
                                             const ew_environment *environment);

/* Widens `chunk->limits` to cover `forces`, and the whole air field if they are part of one. */
void ew_chunk_widen_limits(ew_particle_chunk *chunk, const ew_chunk_forces *forces,
                           const ew_environment *environment);

/* Samples the forces at `time`, and returns the emitter's pose in the axes in which the chunk is
 * simulated. If its body was destroyed, the pose follows the chunk's origin. */
ew_pose ew_chunk_update_forces(ew_particle_chunk *chunk, const ew_environment *environment,
                               ew_ticks time);

/* Returns the pose of the chunk's origin in the world. Unless the chunk is local, it has no
 * rotation.
 */
ew_pose ew_chunk_get_origin_pose(const ew_particle_chunk *chunk, const ew_environment *environment,
                                 ew_ticks time);

/* Returns the air at the world position `position`, or that of the chunk's parent if it has its
 * own.
 */
ew_air ew_chunk_sample_air(const ew_particle_chunk *chunk, const ew_environment *environment,
                           ew_vec3 position);

/* Stores the pose from which a local chunk continues if its parent is destroyed. */
void ew_chunk_save_parent_pose(ew_particle_chunk *chunk, const ew_environment *environment,
                               ew_ticks time);

#endif
