/* A loaded scene, and the functions that the loader and the player share. */
#ifndef EW_SCENE_SCENE_H
#define EW_SCENE_SCENE_H

#include "scene/arena.h"
#include "scene/track.h"

#include <emberwake/scene.h>

/* The private state of an ew_scene_body. */
typedef struct ew_body_motion {
    ew_pose *poses;
    ew_pose *local_poses; /* In the parent's axes, with its `child_scale` applied. */
    const ew_track *position, *velocity, *rotation, *spin; /* Each is nullptr unless it is keyed. */

    /* The start of the body's first re-entry in seconds, or infinity if it has none. */
    double reentry_start;
} ew_body_motion;

typedef struct ew_hull_member {
    int32_t body;
    double end_time; /* The time in seconds at which the body leaves the hull. */
} ew_hull_member;

/* The byte offsets of the fields that the parameter struct of every effect type has. */
typedef struct ew_common_offsets {
    size_t position, direction, start, seed, enabled;
} ew_common_offsets;

/* The `type` at byte `offset` of `parameters`. `type` must be const if `parameters` is. */
#define EW_PARAMETER(type, parameters, offset) (*(type *)((const char *)(parameters) + (offset)))

/* The private state of an ew_scene_effect, mostly which of its inputs change over time. */
typedef struct ew_effect_animation {
    ew_common_offsets offsets;
    const char *location;      /* In the source, to begin a message with. */
    bool has_keyed_parameters; /* This is also set if a re-entry's hull parts move or detach. */
    /* An element is true if the layer's rate_per_metre is ever above 0. */
    bool spawns_by_distance[EW_MAX_LAYERS];
    /* The position track of a type with EW_EFFECT_EMITS, or nullptr if it is not keyed. */
    const ew_track *position;
    const ew_track *throttle; /* A plume's, or nullptr if it is not keyed. */
    const ew_track *enabled;  /* An emitter's, or nullptr if it is not keyed. */
    /* Each layer's rate track, or nullptr if it is not keyed. */
    const ew_track *rates[EW_MAX_LAYERS];
    ew_hull_member *members; /* The bodies in a re-entry's hull. With none, the hull is a sphere. */
    size_t member_count;
} ew_effect_animation;

struct ew_scene {
    ew_arena arena;
    ew_scene_state state;
    ew_track *tracks;
    ew_scene_body *bodies;
    ew_body_motion *motions;
    size_t *body_order; /* Body indices, with parents before their children. */
    ew_scene_effect *effects;
    ew_effect_animation *animations;
    ew_scene_asset *assets;
    bool has_keyed_forces; /* Gravity or any field of the air is keyed. */
    bool has_physical_layers;
    bool has_telemetry;   /* A track comes from a CSV file. */
    bool has_sky_ambient; /* The scene has a sky and no `ambient`, which then fades at dusk. */

    bool needs_step_inputs;    /* Some keyed input must be passed to the world before every step. */
    double keyed_lifetime_sum; /* The sum of the maximum of each keyed `life`, in seconds. */
};

extern const ew_field_table ew_root_table, ew_air_table, ew_camera_table, ew_sun_table,
    ew_ground_table, ew_planet_table, ew_fog_table, ew_body_table, ew_copies_table;

/* Returns `pose`, which is in the parent's axes, transformed for copy number `index`. */
ew_pose ew_scene_get_copy_pose(const ew_scene_copies *copies, uint32_t seed, uint32_t index,
                               ew_pose pose);

/* Converts `local` from the scaled axes of the body `parent`, or of EW_NO_BODY, to the world. */
ew_pose ew_scene_compose_pose(const ew_scene_state *state, int32_t parent, const ew_pose *local);

/* Sets each spawn rate that has a key between `from` and `to` to its mean over that interval, so
 * that a shorter pulse spawns its true count. */
void ew_scene_average_rates(ew_scene *scene, ew_ticks from, ew_ticks to);

/* Sets `child_scale` of the body at `index`, and multiplies its `scale` by what it inherits.
 * Precondition: this has been done for its parent. */
void ew_scene_inherit_scale(ew_scene *scene, size_t index);

/* Returns the planet's vertical at the origin or, if that is inside the planet, at the camera's
 * target. If both are, or if the planet has no radius, it is +Y. */
ew_vec3 ew_scene_get_site_up(const ew_scene_state *state);

/* Returns the world pose of one copy of an effect, with its parent's rotation.
 * Precondition: `scene` has been evaluated at `time`. */
ew_pose ew_scene_get_effect_pose(const ew_scene *scene, size_t effect, uint32_t copy,
                                 ew_ticks time);
/* Returns that pose relative to the effect's parent, as in `local_poses`. */
ew_pose ew_scene_get_local_effect_pose(const ew_scene *scene, size_t effect, uint32_t copy,
                                       ew_ticks time);

/* Returns true if no linear and angular velocities between those of `from` and `to` could move a
 * body from one pose to the other in `seconds`. */
bool ew_scene_is_teleport(const ew_pose *from, const ew_pose *to, double seconds);

/* Returns false if no body can teleport in (`from`, `to`]. The noise of telemetry can look like a
 * teleport, so in a scene that has any, only a discontinuity of a track is one. */
bool ew_scene_can_teleport(const ew_scene *scene, ew_ticks from, ew_ticks to);

/* Writes a re-entry's hull parts to `parts`, whose capacity is EW_MAX_PARTS, and returns their
 * count. Preconditions: the re-entry has hull members, and `scene` has been evaluated at `time`. */
uint32_t ew_scene_get_hull_parts(const ew_scene *scene, size_t effect, const ew_hull *hulls,
                                 ew_ticks time, ew_part *parts);

/* Sets the gravity, lighting, air and hook inputs of `world` from `state`. */
ew_result ew_scene_apply_environment(const ew_scene_state *state, ew_world *world);
/* Sets the winds of `world` from `state`, effective from `time`. */
ew_result ew_scene_apply_winds(const ew_scene_state *state, ew_world *world, ew_ticks time);

/* Returns the `nose_radius` of an effect with a hull, or EW_AUTO if its type has no such field. */
double ew_scene_get_nose_radius(const ew_scene_effect *effect);

/* Creates a sphere hull of radius 1. */
ew_result ew_scene_create_sphere_hull(ew_world *world, ew_hull *hull);

typedef struct ew_layer_reference {
    size_t effect;
    uint32_t copy, layer;
} ew_layer_reference;

/* Returns how many particles a layer spawns by rate and by distance up to `time`. It evaluates
 * `scene` at other times and does not restore it. */
double ew_scene_count_spawns(ew_scene *scene, ew_layer_reference reference, ew_ticks time,
                             ew_ticks step);

/* Returns true if the emitter is enabled in the step in which the layer's burst is due. */
bool ew_scene_is_burst_enabled(const ew_scene *scene, ew_layer_reference reference, ew_ticks step);

#endif
