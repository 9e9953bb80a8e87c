/* A player's state. The player controls a world only through the public API. */
#ifndef EW_SCENE_PLAYER_PLAYER_H
#define EW_SCENE_PLAYER_PLAYER_H

#include "scene/scene.h"

typedef struct ew_player_body {
    ew_body body; /* Zero unless an effect or a collider is attached to it or to a descendant. */
    ew_pose last_pose;
} ew_player_body;

typedef struct ew_player_effect {
    ew_effect handle;
    /* The parent of an effect with EW_EFFECT_EMITS whose position is keyed, so that the change of
     * position counts as motion. */
    ew_player_body anchor;
} ew_player_effect;

typedef struct ew_player_effect_list {
    ew_player_effect *items; /* One item per copy. */
} ew_player_effect_list;

/* The colliders of one scene body or of the ground. Each is destroyed with its parent body. */
typedef struct ew_player_collider {
    ew_player_body *bodies; /* One parent per copy, or nullptr if there is no collider. */
    uint32_t copy_count;
    ew_amounts received;
} ew_player_collider;

struct ew_player {
    ew_arena arena;
    ew_scene *scene;
    ew_world *world;
    ew_asset *assets;
    ew_hull *hulls;         /* One per scene body. */
    ew_hull sphere;         /* The unit sphere hull. It is zero until first needed. */
    ew_part *parts;         /* Scratch array for the parts of one re-entry. */
    ew_player_body *bodies; /* One per scene body. */
    /* Likewise, with each body's `child_scale`, unless that is 1. Solids have their scale built in,
     * so colliders and hulls are attached to `bodies`. This array directly follows that one. */
    ew_player_body *scaled_bodies;
    ew_player_effect_list *effects;
    char *parameters; /* Scratch storage for the parameter struct of any effect type. */
    ew_ticks history_duration;
    bool can_exceed_budget; /* The particle budget may drop spawns at some time. */
    /* The time of the latest inputs passed to the world, or -1 before the first. */
    ew_ticks input_time;
    ew_ticks throttle_time; /* Likewise for throttles, or -1 after a seek. */

    ew_player_collider *colliders; /* One per scene body, followed by one for the ground. */
    double ground_radius;          /* Of the ground's collider on a planet. */
    bool records_totals;
    uint64_t stale_sequence; /* Exchanges with a sequence number <= this predate the last seek. */
};

/* Creates `body` as a child of the scene body `parent`, and that body's ancestors, unless they
 * exist. Precondition: the scene has been evaluated at time 0. */
ew_result ew_player_create_body(const ew_player *player, int32_t parent, const ew_pose *pose,
                                ew_vec3 scale, ew_player_body *body);

/* Moves `body` to the local `pose` at `time`, as a teleport if the motion is discontinuous. */
ew_result ew_player_move_body(const ew_player *player, ew_player_body *body, const ew_pose *pose,
                              ew_ticks time);

/* Commands the keys of every throttle from `throttle_time` up to and including `time`. */
ew_result ew_player_apply_throttles(ew_player *player, ew_ticks time);

/* Precondition: the scene has been evaluated at time 0. */
ew_result ew_player_create_colliders(ew_player *player, const ew_surface *surfaces,
                                     ew_error *error);
void ew_player_destroy_colliders(ew_player *player);
/* Passes the collider poses and the forcing to the world. Precondition: the scene has been
 * evaluated at `time`. */
ew_result ew_player_apply_physics_inputs(ew_player *player, ew_ticks time);
/* Resets the totals and delivers the remaining blasts. Call it after a seek to `start`. */
ew_result ew_player_restart_physics(ew_player *player, ew_ticks start);
/* Receives and acknowledges every exchange that is ready. */
ew_result ew_player_receive_exchanges(ew_player *player);

#endif
