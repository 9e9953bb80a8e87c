/* The world and its clock. Each host frame runs: inputs, advance, publish, draw, submit, release.
 * The library records into the host's encoders and writes to the device's queue. It never submits,
 * waits, prints, opens a file or starts a thread, and it has no global state.
 *
 * Threads: the calls on a world form two groups, which may run concurrently without a lock. Each
 * group must be used from one thread at a time. The render thread has the ew_frame_ calls,
 * ew_world_prepare and ew_world_prepare_opaque. The simulation thread has all the others, except
 * ew_world_error, which belongs to both, and ew_world_lose_device, which is safe on any thread. One
 * thread may have both roles. */
#ifndef EMBERWAKE_WORLD_H
#define EMBERWAKE_WORLD_H

#include <emberwake/base.h>
#include <emberwake/gpu.h>
#include <emberwake/hooks.h>

typedef struct ew_world_desc {
    WGPUDevice device;  /* required; the world holds a reference. Default limits suffice. */
    uint32_t seed;      /* of all random values; default 0 */
    ew_ticks step;      /* the fixed step, 0.1 ms to 1 s; default 1/120 s */
    uint32_t max_steps; /* that an advance always takes exactly, at least 1; default 64 */
    /* Set this if the adapter runs on the CPU, which is faster with fewer and longer tasks than a
     * GPU. The image is the same. The default is false. */
    bool software;
    ew_allocator allocator;
    ew_log log;
    /* Another world on the device, whose advances are submitted, or NULL. The new world starts with
     * that world's compiled shaders, and either may be destroyed first. */
    const ew_world *shaders_from;
    ew_hooks_desc hooks;
    /* A renderer on the same device to share with other worlds, or NULL for a private one. */
    ew_renderer *renderer;
    /* Set this if the encoder of each advance is submitted only after the draws of every frame
     * published before that advance. A world then never copies particles for an unreleased frame.
     * The default is false, which allows any order. */
    bool submits_in_order;
    /* The length of the host's unit in meters, from 1e-6 to 1e6, or 0 for the default of 1. The
     * host's geometry is then in that unit, both in and out: positions, velocities, winds, uniform
     * gravity, cameras, lights, and the sizes of colliders, hulls and planets. An effect's
     * `position` is too. Its other parameters and its report stay in SI units, so presets work
     * unchanged; so do `mu`, impulses, torques and the properties of air. */
    double meters_per_unit;
} ew_world_desc;

/* The state of the clock. The invariant is: time = start + steps * step + dropped + debt. */
typedef struct ew_clock {
    ew_ticks time;    /* of the last advance; frames show this instant */
    ew_ticks start;   /* 0, or the target of the last seek */
    ew_ticks step;    /* the length of one step */
    uint64_t steps;   /* since `start`, including those that were skipped or merged */
    ew_ticks debt;    /* not yet simulated: under one step, unless steps were deferred */
    ew_ticks dropped; /* discarded by ew_world_drop_debt since `start` */
} ew_clock;

/* Returns a desc for `device`, with the defaults above. */
EW_API ew_world_desc ew_world_desc_default(WGPUDevice device);
/* Sets `world` to a new world, or to NULL on failure. Returns EW_ERROR_DEVICE if the device falls
 * short of core WebGPU. Returns EW_ERROR_INVALID for a member that is out of range, for hooks that
 * do not compile, or if the caller was compiled against other struct layouts (see version.h). */
static inline ew_result ew_world_create(const ew_world_desc *desc, ew_world **world,
                                        ew_error *error);

/* Frees everything, including unreleased frames. It is safe after device loss, and `world` may be
 * NULL. Precondition: no other thread is using the world. */
EW_API void ew_world_destroy(ew_world *world);

/* Returns the message of the calling thread's last failed call on `world`. It is valid until that
 * thread's next failure. */
EW_API const char *ew_world_error(const ew_world *world);

/* Moves the clock forward to the absolute `time`, and records the simulation into `encoder`. The
 * host must submit `encoder`, no later than any encoder that draws a frame published afterward.
 *
 * The next frame shows every effect at `time`, however long the interval. Beyond `max_steps`, the
 * cost follows the live particles: spawns that would be dead by `time` are only counted, and steps
 * are merged into coarse ones under sustained time warp, or once the work limit of an encoder is
 * reached. While a collider listens, physical particles instead take every step, and those beyond
 * the ledger's `horizon` are deferred as debt; see EW_MAX_DEBT_STEPS.
 *
 * Returns EW_ERROR_INVALID if `time` is before the clock's, and EW_ERROR_LOST after device loss.
 * With EW_ERROR_MEMORY the clock still moves, and spawns that could not be allocated are dropped.
 * With EW_ERROR_LIMIT, a step exceeded a limit of exchange.h and remains as debt. */
EW_API ew_result ew_world_advance(ew_world *world, WGPUCommandEncoder encoder, ew_ticks time);

/* Like ew_world_advance, but never merges steps, so the result is bit-identical however the time is
 * divided into calls. Returns EW_PENDING if it stops at the ledger's `horizon` or at the work limit
 * of an encoder: submit `encoder`, call ew_world_submitted, and repeat the call. */
EW_API ew_result ew_world_replay(ew_world *world, WGPUCommandEncoder encoder, ew_ticks time);

/* Sets the clock to `time`, forward or backward, and discards the history: bodies keep their last
 * sample, throttles settle at their last command, and no particle or trail remains. To reach the
 * state of continuous playback, seek to ew_world_memory() before the target and replay the inputs
 * from there. Returns EW_ERROR_INVALID if `time` is out of range. */
EW_API ew_result ew_world_seek(ew_world *world, ew_ticks time);

/* Returns how long inputs can affect the simulation, rounded up to whole steps. If particles have
 * neighbor forces it is EW_MAX_SECONDS, so replay from the start. */
EW_API ew_ticks ew_world_memory(const ew_world *world);

/* Discards the whole steps of debt, and adds them to the clock's `dropped`. The particles that were
 * waiting for those steps do not age. */
EW_API ew_result ew_world_drop_debt(ew_world *world);

/* Returns the `meters_per_unit` in effect, or 1 if `world` is NULL. Safe on any thread. */
EW_API double ew_world_get_meters_per_unit(const ew_world *world);

/* Returns the state of the clock. */
EW_API ew_clock ew_world_clock(const ew_world *world);

#include <emberwake/version.h>

#endif
