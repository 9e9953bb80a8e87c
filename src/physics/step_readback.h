/* Reads back one step's contact totals, and decodes them into an exchange for the host. */
#ifndef EW_PHYSICS_STEP_READBACK_H
#define EW_PHYSICS_STEP_READBACK_H

#include "gpu/readback.h"
#include "physics/collision_scene.h"

#include <emberwake/exchange.h>

/* The group of particles that a hit record's `source` refers to. */
typedef struct ew_hit_source {
    ew_emitter emitter;
    uint32_t layer;
    uint64_t first_id;
    ew_inertial_frame frame;
} ew_hit_source;

typedef EW_ARRAY(ew_hit) ew_hits;

/* Later steps reuse the storage. */
typedef struct ew_step_readback {
    uint64_t sequence;
    ew_ticks from, to, due;
    ew_listeners listeners;
    EW_ARRAY(ew_hit_source) sources;
    ew_buffer contact_totals;
    size_t first_hit;     /* A byte offset in `contact_totals`. */
    size_t required_size; /* The number of bytes to read back. */
    ew_readback readback;

    /* The results, in the world's initial frame of reference. They are valid if `is_decoded` is
     * true. */
    bool is_decoded;
    EW_ARRAY(ew_reaction) reactions;
    ew_hits hits;
    ew_amounts total, taken;
    uint64_t digest;
} ew_step_readback;

/* Precondition: `step->readback` is ready. If it lacks some hits, this only increases
 * `required_size`, and `is_decoded` stays false. */
ew_result ew_step_readback_decode(ew_step_readback *step, const ew_allocator *allocator,
                                  ew_error *error);
void ew_step_readback_free(ew_step_readback *step, const ew_allocator *allocator);

/* One round of FNV-1a, on a 64-bit word. */
static inline uint64_t ew_digest_add(uint64_t digest, uint64_t word) {
    return (digest ^ word) * UINT64_C(0x100000001b3);
}

#endif
