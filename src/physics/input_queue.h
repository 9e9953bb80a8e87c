/* Queues the host's forcing snapshots and blasts until their steps are simulated. */
#ifndef EW_PHYSICS_INPUT_QUEUE_H
#define EW_PHYSICS_INPUT_QUEUE_H

#include "sim/environment.h"

#include <emberwake/forcing.h>

/* Inputs are stored unconverted, with the host's origin at the time of the call. */
typedef struct ew_forcing_sample {
    ew_forcing forcing;
    ew_inertial_frame origin;
} ew_forcing_sample;

typedef struct ew_pending_blast {
    ew_blast blast;
    ew_inertial_frame origin;
    double applied_fraction; /* The fraction that earlier steps have applied. */
} ew_pending_blast;

typedef struct ew_input_queue {
    const ew_allocator *allocator;
    const ew_environment *environment;
    ew_timeline forcings; /* Of ew_forcing_sample. */
    EW_ARRAY(ew_pending_blast) blasts;
    uint64_t last_sequence;
} ew_input_queue;

void ew_input_queue_init(ew_input_queue *queue, const ew_allocator *allocator,
                         const ew_environment *environment);
void ew_input_queue_free(ew_input_queue *queue);
void ew_input_queue_seek(ew_input_queue *queue, ew_ticks time);

/* Fails if `forcing` lacks one of `required_channels`, which are EW_CHANNEL_ flags. */
ew_result ew_input_queue_add_forcing(ew_input_queue *queue, const ew_forcing *forcing,
                                     unsigned required_channels, ew_ticks stepped_time,
                                     ew_error *error);
/* Fails if a forcing that applies from `stepped_time` on lacks one of `required_channels`. */
ew_result ew_input_queue_check_channels(const ew_input_queue *queue, unsigned required_channels,
                                        ew_ticks stepped_time, ew_error *error);
/* Returns the forcing of the step that begins at `time`, or nullptr. */
const ew_forcing_sample *ew_input_queue_get_forcing(const ew_input_queue *queue, ew_ticks time);

/* Preconditions: the sequence number of `blasts` is new, and their emitters are valid. */
ew_result ew_input_queue_add_blasts(ew_input_queue *queue, const ew_blast *blasts, size_t count,
                                    ew_ticks stepped_time, ew_error *error);
/* Returns the fraction of `blast` that acts before `time`. */
double ew_blast_get_progress(const ew_blast *blast, ew_ticks time);
/* Removes the blasts that have finished. Call it after simulating the steps up to `time`. */
void ew_input_queue_consume(ew_input_queue *queue, ew_ticks time);

#endif
