/* Counts a frame's live particles by effect, and writes them as CSV. */
#ifndef CLI_PARTICLE_DUMP_H
#define CLI_PARTICLE_DUMP_H

#include "cli/cli.h"

typedef struct cli_particle_counts {
    uint64_t root_count;  /* Live particles in layers without a trigger. */
    uint64_t child_count; /* Live particles spawned by other particles. */
} cli_particle_counts;

/* Counts the particles of the session's last frame into `counts`, which has one zeroed element per
 * effect. Writes all particles to `csv_path` unless it is nullptr. */
ew_result cli_count_particles(host_render_session *session, const char *csv_path,
                              cli_particle_counts *counts, ew_error *error);

#endif
