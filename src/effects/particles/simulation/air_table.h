/* The world's air field, tabulated for shaders/air_profile.wgsl. */
#ifndef EW_EFFECTS_PARTICLES_SIMULATION_AIR_TABLE_H
#define EW_EFFECTS_PARTICLES_SIMULATION_AIR_TABLE_H

#include "effects/particles/layout.h"
#include "gpu/buffer.h"
#include "sim/environment.h"

/* In m: the bottom of the table. A planet's air is constant below it. */
#define EW_MIN_AIR_ALTITUDE (-5000.0)

/* All zeros is the table of a world that has never had an air field. */
typedef struct ew_air_table {
    ew_air_profile profile;
    uint64_t version; /* Incremented by each change of `profile`. */
    /* The inputs from which `profile` was computed. */
    uint64_t field_version;
    ew_air uniform_air;
} ew_air_table;

/* A copy of a table on the GPU. All zeros is empty. */
typedef struct ew_air_buffer {
    ew_buffer buffer;
    uint64_t version;
} ew_air_buffer;

/* Does nothing if the air is uniform or unchanged. */
void ew_air_table_update(ew_air_table *table, const ew_environment *environment);

/* Creates `target` if it is empty, and writes the table to it unless it is up to date. Returns the
 * number of bytes uploaded. */
size_t ew_air_table_upload(const ew_air_table *table, const ew_gpu *gpu, ew_air_buffer *target);

#endif
