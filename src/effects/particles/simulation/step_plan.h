/* Chooses which steps each chunk takes in a simulation pass, and how long they are. */
#ifndef EW_EFFECTS_PARTICLES_SIMULATION_STEP_PLAN_H
#define EW_EFFECTS_PARTICLES_SIMULATION_STEP_PLAN_H

#include "effects/particles/storage/chunk_pool.h"
#include "physics/step_readback.h"

enum {
    EW_MAX_INVOCATION_STEPS = 1024, /* The most iterations of one particle in one dispatch. */
    /* Above this many particle steps in a dispatch, each particle takes fewer. */
    EW_MAX_DISPATCH_STEPS = 1 << 27,
};

/* The work of one simulation pass. */
typedef struct ew_step_request {
    ew_ticks time;        /* Chunks are simulated up to this step boundary. */
    bool includes_visual; /* If false, the chunks that are not physical wait. */
    /* The scene of the step that ends at `time`, or of the display step. If it is nullptr, physical
     * chunks are skipped. */
    const ew_collision_scene *scene;
    ew_step_readback *readback; /* nullptr unless the step reports contacts. */
    /* Only physical layers are stepped, into their display copies, to the end of `scene`. */
    bool is_display_step;
    bool is_coarse;     /* Steps may be merged. */
    bool skips_coupled; /* The chunks of coupled emitters are not simulated. */
    /* The next step has the same static scene, so chunks that are at rest in it may take both steps
     * in one dispatch, with the same result. */
    bool is_scene_steady;
    /* Only converted layers are simulated: from their spawns, and with their initial forces. */
    bool is_conversion;
} ew_step_request;

/* What one chunk does in one dispatch. */
typedef struct ew_step_plan {
    ew_ticks end_time;
    uint32_t stride; /* The fixed steps that one iteration covers. */
    bool defers_turbulence;
    bool is_partial; /* The request needs another dispatch. */
} ew_step_plan;

/* Returns true if `request` simulates the one fixed step that `request->scene` describes. */
static inline bool ew_is_fixed_step(const ew_step_request *request) {
    return request->scene && request->scene->from < request->time && !request->is_coarse &&
           !request->is_display_step;
}

/* Returns false if every particle of `chunk` is evaluated in closed form from its spawn. */
static inline bool ew_chunk_needs_steps(const ew_chunk_pool *pool, const ew_particle_chunk *chunk) {
    return chunk->has_slots &&
           (chunk->layer_count > 1 ||
            ew_get_layer_info(&pool->layers, chunk->layers[0].layer_id)->is_recurrent);
}

/* Returns the chunk at `index` and fills `plan` if `request` has work for it, and otherwise returns
 * nullptr. */
ew_particle_chunk *ew_plan_chunk_steps(const ew_chunk_pool *pool, size_t index,
                                       const ew_step_request *request, ew_step_plan *plan);

/* Returns true if `request` has work for any chunk. */
bool ew_request_has_steps(const ew_chunk_pool *pool, const ew_step_request *request);

#endif
