/* The interface that an effect type implements. registry.c lists the types, and the world, the
 * renderer and the tools reach them only through this table. docs/development.md describes how to
 * add one. */
#ifndef EW_EFFECTS_EFFECT_TYPE_H
#define EW_EFFECTS_EFFECT_TYPE_H

#include "effects/common/hooks.h"
#include "physics/physics.h"
#include "render/effect_renderer.h"
#include "render/haze/haze_source.h"

#include <emberwake/effect.h>

typedef struct ew_effect_system ew_effect_system;

/* The GPU work that steps have recorded, by which the world limits one encoder's share of a long
 * interval. */
typedef struct ew_step_cost {
    uint64_t pass_count;
    uint64_t retained_bytes; /* Uploads and replaced buffers, which last until the submit. */
    uint64_t particle_step_count;
} ew_step_cost;

/* The parts of a world that its effect types use on the simulation thread. */
typedef struct ew_effect_context {
    const ew_gpu *gpu;
    ew_error *error;
    const ew_clock *clock;
    const ew_environment *environment;
    const ew_hooks *hooks;
    ew_pipeline_cache *pipelines;
    ew_assets *assets;
    ew_physics *physics;
    ew_submission_tracker *submissions;
    bool submits_in_order; /* As in ew_world_desc. */

    ew_step_cost cost; /* For each type to add to. */
    uint32_t seed;
    uint32_t created_count; /* Of effects, which makes each one's salt unique. */
    uint32_t system_count;
    ew_effect_system *systems[EW_MAX_EFFECT_TYPES]; /* In the order of the registry. */
} ew_effect_context;

/* One type's state in one world. A type's own system struct begins with this. */
struct ew_effect_system {
    const struct ew_effect_class *type;
    ew_effect_context *context;
    ew_handle_pool *instances; /* The type's `init` sets this. */
    void *scratch_parameters;  /* One parameter struct, for the generic calls. */
};

/* One call of ew_world_advance or ew_world_replay. */
typedef struct ew_advance {
    WGPUCommandEncoder encoder;
    ew_ticks from; /* The end of the last step before this advance. */
    /* True if steps are taken one at a time, each with a collision scene. */
    bool is_coupled;
    bool is_coarse; /* True once it has taken a coarse step. */
    /* True if steps remain because of a failure or a replay's work limit. No frame is expected. */
    bool is_interrupted;
} ew_advance;

/* The effects that take a step. An effect is coupled if it needs a collision scene. */
typedef enum ew_step_scope {
    EW_SCOPE_ALL,
    EW_SCOPE_COUPLED,
    EW_SCOPE_UNCOUPLED, /* These run ahead while the coupled ones wait for the host. */
} ew_step_scope;

static inline bool ew_is_in_scope(ew_step_scope scope, bool is_coupled) {
    return scope != (is_coupled ? EW_SCOPE_UNCOUPLED : EW_SCOPE_COUPLED);
}

/* One fixed step, or one coarse step that approximates several. If the advance is not coupled and
 * no step is due, there is one empty step. */
typedef struct ew_step {
    const ew_advance *advance;
    ew_ticks from, to;
    ew_step_scope scope;
    bool is_coarse;
    bool is_last;                    /* Of a run of steps that have no collision scenes. */
    const ew_collision_scene *scene; /* nullptr unless a physical particle takes the step. */
    ew_step_readback *readback;      /* nullptr unless one exchanges with a listening collider. */
    bool is_scene_steady; /* `scene` is at rest in the world, and the next step's is the same. */
} ew_step;

/* One call of ew_world_publish, at the clock's time. */
typedef struct ew_publication {
    uint64_t serial; /* Counts published frames, from 1. */
    const ew_frame_constants *constants;
    ew_haze_source_list *haze_sources; /* For each type to append to. */
                                       /* For each type to add to. */
    uint64_t uploaded_bytes;
    uint32_t dispatch_count;
} ew_publication;

/* Functions that fail write their message to `system->context->error`. */
typedef struct ew_effect_class {
    ew_effect_type type;
    const ew_effect_renderer *renderer;
    size_t system_size, snapshot_size; /* Both are allocated zeroed. */

    /* These are required. Before `create` and `set_parameters`, the parameters have been checked
     * against the type's field table, and their parent has been found. */

    /* `preset` is nullptr for the defaults. */
    ew_result (*apply_preset)(void *parameters, const char *preset, ew_error *error);
    void (*init)(ew_effect_system *system);
    void (*free)(ew_effect_system *system);
    /* `salt` is a seed that differs for each effect of the world. */
    ew_result (*create)(ew_effect_system *system, const ew_effect_desc *desc, uint32_t salt,
                        ew_handle *handle);
    void (*destroy)(ew_effect_system *system, uint32_t index);
    /* Returns nullptr for an instance to which the host has no handle. */
    const void *(*get_parameters)(const void *instance);
    ew_result (*set_parameters)(ew_effect_system *system, void *instance, const void *parameters);
    /* `report` is the struct that `type.report_fields` describes. */
    void (*get_report)(ew_effect_system *system, void *instance, void *report);
    /* Copies all that drawing needs into `snapshot`, which holds an earlier frame's storage. The
     * render thread then has the snapshot until its frame is released. */
    ew_result (*write_snapshot)(ew_effect_system *system, void *snapshot,
                                ew_publication *publication);
    void (*free_snapshot)(void *snapshot, const ew_allocator *allocator);

    /* The rest may be nullptr. An advance calls the first six, in this order. */

    /* May set `advance->is_coupled`. */
    void (*begin_advance)(ew_effect_system *system, ew_advance *advance);
    /* Called before a long run of steps, which `interval` spans. It may discard whatever expires
     * before the end of the run. Returns the time from which it needs the steps. */
    ew_ticks (*skip_expired)(ew_effect_system *system, const ew_step *interval);
    /* Adds upper bounds for the coupled step that ends at `to`. */
    void (*count_physical)(ew_effect_system *system, ew_ticks to, ew_physics_counts *counts);
    ew_result (*add_force_fields)(ew_effect_system *system, ew_collision_scene *scene);
    ew_result (*step)(ew_effect_system *system, const ew_step *step);
    /* Brings the state to the clock's time, which may lie between steps. */
    ew_result (*end_advance)(ew_effect_system *system, const ew_advance *advance);

    /* Called after the clock has jumped. */
    void (*seek)(ew_effect_system *system);
    /* Called after `duration` of the clock's debt was dropped. */
    void (*skip)(ew_effect_system *system, ew_ticks duration);
    /* Returns how far back inputs can affect the present; see ew_world_memory. */
    ew_ticks (*get_history_duration)(const ew_effect_system *system);
    /* Returns the EW_CHANNEL_ bits that a forcing snapshot must supply. */
    unsigned (*get_air_channels)(const ew_effect_system *system);
    void (*fill_ledger)(ew_effect_system *system, ew_ledger *ledger);
    /* Called, on the simulation thread, some time after the snapshot's frame is released, or with
     * `was_published` false if publishing failed. */
    void (*release_snapshot)(ew_effect_system *system, void *snapshot, bool was_published);
} ew_effect_class;

/* In registry.c. Returns nullptr past the last type. */
const ew_effect_class *ew_get_effect_class(uint32_t index);

#endif
