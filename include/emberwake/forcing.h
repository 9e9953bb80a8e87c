/* Forcing is the host's input to physical particles: the air with its wind fields, and blasts. Each
 * input has its own time, so its effect does not depend on when steps are taken.
 *
 * Threads: the calls that take a world belong to the simulation thread (see world.h). */
#ifndef EMBERWAKE_FORCING_H
#define EMBERWAKE_FORCING_H

#include <emberwake/air.h>
#include <emberwake/particles.h>

#define EW_MAX_WINDS 32
#define EW_MAX_PENDING_BLASTS 65536

/* A column of moving air that adds to the wind, such as a fan, an updraft, a downwash or a vortex.
 * ew_wind_fields() gives each parameter's range and meaning. */
typedef struct ew_wind {
    ew_vec3 position, direction;
    double radius, length;
    double speed, swirl, outflow;
} ew_wind;

enum {
    EW_CHANNEL_DENSITY = 1,
    EW_CHANNEL_TEMPERATURE = 2,
    EW_CHANNEL_WIND = 4,
};

typedef struct ew_forcing {
    ew_ticks time;    /* it applies to steps that begin at or after this time */
    uint32_t epoch;   /* of the origin of its positions (see ew_ledger); 0 is the current one */
    uint64_t version; /* the host's own number, which the ledger reports */
    ew_air air;
    unsigned absent; /* the EW_CHANNEL_ bits of the members of `air` that are unknown */
    uint32_t wind_count;
    ew_wind winds[EW_MAX_WINDS];
} ew_forcing;

/* An impulse and heat for particles. The amounts are per square meter of a particle's cross-section
 * at the center, and fall to 0 at `radius`. ew_blast_fields() gives each parameter's range and
 * meaning. */
typedef struct ew_blast {
    ew_ticks time;      /* not before the last step's end */
    uint32_t epoch;     /* as in ew_forcing */
    ew_emitter emitter; /* whose particles it affects; all zeros for any */
    ew_vec3 position;
    double radius, duration;
    double outward;
    ew_vec3 impulse;
    double heat;
} ew_blast;

EW_API const ew_field_table *ew_wind_fields(void);
EW_API const ew_field_table *ew_blast_fields(void);

/* Copies `forcing`, which replaces the world's and the bodies' air for physical particles. With a
 * planet or a wind profile, only its `winds` apply. Returns EW_ERROR_INVALID if its time is before
 * that of the previous snapshot, or if it lacks a channel that a layer needs; creating such a layer
 * afterward fails too. Returns EW_ERROR_LIMIT beyond EW_MAX_WINDS, and EW_ERROR_STALE for a stale
 * `epoch`. */
EW_API ew_result ew_world_set_forcing(ew_world *world, const ew_forcing *forcing);

/* Queues all `count` of `blasts`, or none. The host numbers its groups upward from 1; a `sequence`
 * that is not above the last is a redelivery, which succeeds and changes nothing. A seek discards
 * the blasts and resets the numbering. Returns EW_ERROR_INVALID for a member that is out of range,
 * EW_ERROR_STALE for a stale `emitter` or `epoch`, and EW_ERROR_LIMIT beyond
 * EW_MAX_PENDING_BLASTS. */
EW_API ew_result ew_world_deliver(ew_world *world, uint64_t sequence, const ew_blast *blasts,
                                  size_t count);

#endif
