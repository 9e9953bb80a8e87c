/* The colliders and force fields of one step, in their GPU layout. */
#ifndef EW_PHYSICS_COLLISION_SCENE_H
#define EW_PHYSICS_COLLISION_SCENE_H

#include "gpu/pass.h"
#include "gpu/upload_buffer.h"
#include "physics/collider_patch.h"
#include "physics/input_queue.h"

/* A collider that has a total in the step's contact totals. Listeners are in the order of their
 * totals. */
typedef struct ew_listener {
    ew_collider collider;
    ew_body body;
    void *user;
    ew_vec3 arm;
} ew_listener;

typedef EW_ARRAY(ew_listener) ew_listeners;

/* An engine's exhaust at the start of the step, in the world's initial frame of reference. */
typedef struct ew_jet {
    ew_vec3 position, axis, velocity; /* Of the nozzle. */
    double radius, slope;             /* The radius at the nozzle, and its growth per meter. */
    double speed, mass_flow, temperature;
    double core_length; /* The distance over which the jet entrains no air. */
    double air_density;
    ew_support wall; /* The surface on which the jet impinges. */
} ew_jet;

typedef struct ew_collision_scene {
    const ew_gpu *gpu;
    ew_ticks from, to;
    ew_inertial_frame frame;
    ew_step_uniforms uniforms;
    const ew_forcing_sample *forcing; /* nullptr if there is none. */
    ew_listeners listeners;
    ew_large_collider_list large_colliders;

    ew_word4_list data, previous_data;
    EW_ARRAY(ew_sweep) sweeps;
    ew_cached_bvh bvh;
    ew_aabb_list force_field_bounds;

    ew_upload_buffer uploads;
    ew_buffer cached_buffer; /* A copy of `previous_data`, once two consecutive steps have had equal
                                data. */
    ew_bindings bindings;
} ew_collision_scene;

/* Starts the scene with the colliders. `is_fixed_step` is false for a partial step that is only for
 * display. */
ew_result ew_collision_scene_begin(ew_collision_scene *scene, ew_colliders *colliders,
                                   ew_ticks from, ew_ticks to, bool is_fixed_step, ew_error *error);

/* These add force fields, and are defined in force_fields.c. */
ew_result ew_collision_scene_add_inputs(ew_collision_scene *scene, const ew_input_queue *queue,
                                        ew_error *error);
ew_result ew_collision_scene_add_jet(ew_collision_scene *scene, const ew_jet *jet, ew_error *error);
/* Returns the distance in meters over which `jet` affects particles. */
double ew_jet_get_range(const ew_jet *jet);

/* Uploads the scene, and fills `scene->bindings`. */
ew_result ew_collision_scene_upload(ew_collision_scene *scene, const ew_colliders *colliders,
                                    ew_error *error);
void ew_collision_scene_free(ew_collision_scene *scene);

#endif
