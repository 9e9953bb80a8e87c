/* The world owns the clock, the environment, physics and a system for each effect type, and
 * publishes frames for its renderer to draw. It knows no effect type by name.
 *
 * Frame calls may run on a render thread. They use only `renderer`, `pipelines`, `frames`,
 * `submissions`, `draw_timer`, `log` and `errors`, which are constant, atomic or handed over. */
#ifndef EW_WORLD_WORLD_H
#define EW_WORLD_WORLD_H

#include "effects/effect_system.h"
#include "render/renderer.h"

/* The simulation thread moves a slot from free to leased, and from released to free. The render
 * thread moves it from leased to released. */
typedef enum ew_frame_slot_state {
    EW_FRAME_FREE,
    EW_FRAME_LEASED,
    EW_FRAME_RELEASED,
} ew_frame_slot_state;

typedef struct ew_frame_slot {
    atomic_int state;
    atomic_uint generation;  /* Equals the handle's generation while the frame is leased; otherwise
                                it is even. */
    uint64_t advance_serial; /* The last advance before the frame. */
    ew_published_frame *frame; /* Allocated when the slot is first used. */
} ew_frame_slot;

typedef struct ew_frame_pool {
    ew_frame_slot slots[EW_MAX_FRAMES];
    uint64_t published_count;
    ew_ticks last_time; /* Of the last frame; -1 if there has been a seek since. */
} ew_frame_pool;

/* The simulation calls and the frame calls keep separate messages, so that they never race. */
typedef struct ew_world_errors {
    ew_error frame_error;
    /* The thread of each kind's last failure, and which of the two came last. */
    _Atomic(const void *) simulation_thread, frame_thread;
    atomic_bool is_frame_error_last;
} ew_world_errors;

struct ew_world {
    ew_gpu gpu;
    ew_byte_counter gpu_bytes;
    ew_submission_tracker submissions;
    ew_log log;
    ew_error error; /* Of the simulation calls. */
    ew_world_errors errors;

    ew_clock clock;
    uint32_t max_steps;
    bool was_long_advance;   /* The last advance that reached a step spanned over `max_steps`. */
    ew_ticks uncoupled_time; /* How far uncoupled effects have run ahead of the stepped time. */
    ew_environment environment;
    ew_lighting lighting; /* Its `sky` is in meters, in the world's initial frame of reference. */
    ew_physics physics;
    ew_assets assets;
    ew_hooks hooks;
    ew_effect_context effects;

    ew_renderer *renderer;
    ew_pipeline_cache pipelines; /* The variants with hooks; the renderer has the others. */
    _Atomic(ew_timer *) draw_timer;
    ew_quality_fades quality_fades; /* For the render thread. */
    ew_frame_pool frames;
};

/* Validates `air`, and converts it from the host's frame of reference. */
ew_result ew_world_convert_air(ew_world *world, const ew_air *air, ew_air *converted);

/* Fails once the device is lost, naming the exchanges that were lost with it, or once a shader has
 * failed asynchronously. For the simulation thread. */
ew_result ew_world_check_device(ew_world *world);

/* Marks every advance with a serial up to `serial` as submitted. Safe on any thread. */
void ew_world_mark_submitted(ew_world *world, uint64_t serial);

/* Notifies the effect types of released frames, and frees their slots. */
void ew_world_reclaim_frames(ew_world *world);
void ew_world_free_frames(ew_world *world);

/* Returns EW_ERROR_STALE unless `frame` is leased. For the render thread. */
ew_result ew_world_find_frame(ew_world *world, ew_frame frame, ew_published_frame **published,
                              ew_error *error);

#endif
