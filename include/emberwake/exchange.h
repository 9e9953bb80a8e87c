/* The reactions that particles return to the host. While any collider listens, each step produces
 * one exchange, which is read back asynchronously. The host receives the exchanges in order,
 * applies each, and acknowledges it. A world without listening colliders produces none.
 *
 * Threads: the calls that take a world belong to the simulation thread (see world.h), except
 * ew_world_lose_device. */
#ifndef EMBERWAKE_EXCHANGE_H
#define EMBERWAKE_EXCHANGE_H

#include <emberwake/collider.h>
#include <emberwake/particles.h>

#define EW_MAX_REACTION_STEPS 256
/* If a world that is publishing frames owes its listeners more steps than this and than
 * `max_steps`, as under time warp, it covers them with coarse steps and one empty exchange. */
#define EW_MAX_DEBT_STEPS 2048
#define EW_MAX_HITS 4              /* of one particle in one step; it then stops for that step */
#define EW_MAX_HITTERS 524288      /* particles that exchange, while a collider listens for hits */
#define EW_MAX_NEIGHBOURLY 2097152 /* particles that have neighbors */

/* ew_coupling_fields() gives each parameter's range and meaning. */
typedef struct ew_coupling_desc {
    uint32_t reaction_steps;
    uint32_t substeps;
    double least_hit_speed;
} ew_coupling_desc;

/* The totals that one collider received in the step. The collider may have been destroyed since. */
typedef struct ew_reaction {
    ew_collider collider;
    ew_body body;
    void *user;
    ew_amounts amounts;
} ew_reaction;

typedef struct ew_hit {
    ew_collider collider;
    void *user;
    ew_emitter emitter;
    uint32_t layer;
    uint64_t id;   /* as in ew_particle */
    ew_ticks time; /* before the exchange's `from` if the particle was spawned late or prewarmed */
    ew_vec3 point, normal; /* on the collider, facing the particle */
    double speed;          /* m/s of approach, along the normal */
    double impulse;        /* N s, along the normal */
} ew_hit;

/* One step's reactions, which the host applies together. They are in the host's current frame of
 * reference. The arrays are valid until the next call of ew_world_receive or
 * ew_world_acknowledge. */
typedef struct ew_exchange {
    uint64_t sequence; /* from 1, with no gaps */
    ew_ticks from, to; /* the half-open interval of the step */
    ew_ticks due;      /* `reaction_steps` - 1 after `to`: apply it here for repeatable results */
    const ew_reaction *reactions; /* of the colliders that received anything */
    size_t reaction_count;
    const ew_hit *hits; /* in order of time */
    size_t hit_count;
    ew_amounts taken; /* the impulse and heat that particles took from blasts */
} ew_exchange;

/* Each step runs the first five in this order. */
typedef enum ew_stage {
    EW_STAGE_INGEST,   /* the step is admitted or rejected, and transitions are committed */
    EW_STAGE_FORCING,  /* colliders, air, plumes and blasts are sampled */
    EW_STAGE_SOLVE,    /* spawns, neighbors, then motion and contact; parents first */
    EW_STAGE_EXCHANGE, /* the step's reactions are finalized and numbered */
    EW_STAGE_COMMIT,   /* the clock takes the step */
    EW_STAGE_PUBLISH,
    EW_STAGES
} ew_stage;

/* A count of exchanges, and the sum of their reactions. */
typedef struct ew_account {
    uint64_t exchanges;
    ew_amounts amounts;
} ew_account;

/* The ledger is the status of the exchange between the world and the host. */
typedef struct ew_ledger {
    /* sent = applied + pending. Amounts count once they have been read back. */
    ew_account sent, applied, pending;
    ew_ticks horizon; /* no step begins here or later until the next exchange is acknowledged */
    uint64_t digest;  /* a hash of all that was applied, for comparing runs */
    uint64_t stages[EW_STAGES]; /* how often each has run while anything was physical */

    uint32_t epoch;            /* 1, and one more for each shift of the origin */
    uint64_t collider_version; /* the number of colliders created, changed and destroyed */
    uint64_t forcing_version;  /* of the current forcing snapshot; 0 with none */
    uint64_t delivered;        /* the sequence number of the last accepted group of blasts */

    ew_coupling_desc coupling; /* the current settings */
    uint64_t transitions_admitted, transitions_committed;
    ew_ticks transition_time; /* the step boundary of the last */

    uint64_t crowded; /* particle exclusions from full neighbor buckets, as last read back */

    bool lost;                   /* true if the device is lost */
    ew_ticks lost_from, lost_to; /* the steps whose exchanges will never arrive; equal if none */
} ew_ledger;

/* Adds `more` to `sum`. */
EW_API void ew_amounts_add(ew_amounts *sum, const ew_amounts *more);

EW_API const ew_field_table *ew_coupling_fields(void);
/* Returns the names in the order of ew_stage. The list ends with NULL. */
EW_API const char *const *ew_stage_names(void);

/* Copies `desc`, which is committed before the next step; the ledger's `coupling` has the current
 * values. Returns EW_ERROR_INVALID for a member that is out of range. */
EW_API ew_result ew_world_set_coupling(ew_world *world, const ew_coupling_desc *desc);

/* Declares that the encoder of every advance so far is submitted, so that their readbacks can
 * begin. ew_frame_release does the same for the advances before its frame. Readbacks complete when
 * the host polls its device. */
EW_API ew_result ew_world_submitted(ew_world *world);

/* Fills `exchange` with the oldest unacknowledged exchange, on every call until that one is
 * acknowledged. Returns EW_PENDING if none is ready, or EW_ERROR_LOST if none is left after device
 * loss. */
EW_API ew_result ew_world_receive(ew_world *world, ew_exchange *exchange);

/* Acknowledges the exchange `sequence`. Repeating an acknowledgment changes nothing. Returns
 * EW_ERROR_INVALID if that exchange has not been received. */
EW_API ew_result ew_world_acknowledge(ew_world *world, uint64_t sequence);

/* Returns the ledger, including the readbacks that have completed. It does not wait for the GPU. */
EW_API ew_ledger ew_world_ledger(ew_world *world);

/* Reports that the device is lost, as a failed readback also does. It is safe on any thread, so the
 * host's device-lost callback may call it. Advancing, publishing and drawing then return
 * EW_ERROR_LOST. Exchanges that were already read back can still be received. */
EW_API ew_result ew_world_lose_device(ew_world *world);

#endif
