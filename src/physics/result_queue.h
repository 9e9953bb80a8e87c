/* The exchanges that the host has not acknowledged, and their accounts in the ledger. */
#ifndef EW_PHYSICS_RESULT_QUEUE_H
#define EW_PHYSICS_RESULT_QUEUE_H

#include "physics/step_readback.h"

typedef struct ew_result_queue {
    const ew_gpu *gpu;
    EW_ARRAY(ew_step_readback) steps; /* The pending steps, oldest first, then storage for reuse. */
    size_t pending_count;
    ew_submission_tracker *submissions;
    uint64_t received_sequence; /* The last sequence number returned to the host. */
    size_t recent_hit_count;
    ew_hits host_hits;
    ew_account sent, applied;
    uint64_t digest;
} ew_result_queue;

/* Prepares the next step's readback, which ew_result_queue_end_step adds to the queue. If no
 * particle exchanges in the step, pass nullptr for `scene`; `*step` is then nullptr. */
ew_result ew_result_queue_begin_step(ew_result_queue *queue, WGPUCommandEncoder encoder,
                                     const ew_collision_scene *scene, size_t max_hit_count,
                                     ew_step_readback **step, ew_error *error);
void ew_result_queue_end_step(ew_result_queue *queue, WGPUCommandEncoder encoder, ew_ticks from,
                              ew_ticks to, ew_ticks due);

/* Records a second readback for each step that had more hits than its first one copied. */
void ew_result_queue_begin_advance(ew_result_queue *queue, WGPUCommandEncoder encoder);

/* Decodes the completed readbacks in order, and detects a lost device. */
ew_result ew_result_queue_poll(ew_result_queue *queue, ew_error *error);

/* Returns the oldest exchange, relative to the host's `origin`, or EW_PENDING. */
ew_result ew_result_queue_receive(ew_result_queue *queue, const ew_environment *environment,
                                  ew_exchange *exchange, ew_error *error);
ew_result ew_result_queue_acknowledge(ew_result_queue *queue, ew_colliders *colliders,
                                      uint64_t sequence, ew_error *error);

/* Fills the accounts, the digest and the device-loss members of `ledger`. */
void ew_result_queue_fill_ledger(const ew_result_queue *queue, ew_ticks stepped_time,
                                 ew_ledger *ledger);
void ew_result_queue_free(ew_result_queue *queue);

#endif
