/* Converts wind fields, blasts and exhaust jets to ew_force_field records. */
#include "physics/collision_scene.h"

#include <string.h>

/* The mass flow of air that a round jet entrains per meter, divided by sqrt(thrust * air density)
 * (Ricou and Spalding). */
static constexpr double ENTRAINMENT = 0.282;
/* A jet ends where it has slowed to this speed in m/s, or after MAX_JET_RADII nozzle radii. */
static constexpr double MIN_JET_SPEED = 3;
static constexpr double MAX_JET_RADII = 1000;

/* A field's region of influence: the convex hull of spheres at `position` and `end`. */
typedef struct field_bounds {
    ew_vec3 position, end;
    double start_radius, end_radius;
} field_bounds;

static ew_result add_force_field(ew_collision_scene *scene, ew_force_field record,
                                 field_bounds bounds, ew_error *error) {
    ew_aabb_list *boxes = &scene->force_field_bounds;
    const ew_vec3 start = ew_vec3_sub(bounds.position, scene->frame.position);
    const ew_vec3 end = ew_vec3_sub(bounds.end, scene->frame.position);
    ew_word4 *added = nullptr;
    EW_TRY(EW_RESERVE(&scene->gpu->allocator, boxes, boxes->count + 1, error));
    EW_TRY(
        ew_word4_list_extend(&scene->data, &scene->gpu->allocator, sizeof record, &added, error));
    ew_split_position(start, &record.position, &record.position_low);
    memcpy(added, &record, sizeof record);
    boxes->items[boxes->count] =
        ew_aabb_enclose(ew_vec3_min(ew_vec3_sub(start, ew_vec3_splat(bounds.start_radius)),
                                    ew_vec3_sub(end, ew_vec3_splat(bounds.end_radius))),
                        ew_vec3_max(ew_vec3_add(start, ew_vec3_splat(bounds.start_radius)),
                                    ew_vec3_add(end, ew_vec3_splat(bounds.end_radius))),
                        (uint32_t)boxes->count);
    boxes->count++;
    return EW_OK;
}

static ew_result add_wind(ew_collision_scene *scene, const ew_wind *wind, ew_error *error) {
    const ew_vec3 axis = ew_normalize(wind->direction);
    const ew_vec3 position = ew_vec3_add(
        wind->position, ew_inertial_frame_get_position(&scene->forcing->origin, scene->from));
    const ew_force_field record = {
        .type = EW_FORCE_FIELD_WIND,
        .axis = ew_to_vec3f(axis),
        .length = (float)wind->length,
        .radius = (float)wind->radius,
        .strengths = {(float)wind->speed, (float)wind->swirl, (float)wind->outflow},
    };
    const double radius = 3.2 * wind->radius;
    return add_force_field(
        scene, record,
        (field_bounds){position, ew_vec3_mul_add(position, axis, wind->length), radius, radius},
        error);
}

static ew_result add_blast(ew_collision_scene *scene, const ew_pending_blast *pending,
                           ew_error *error) {
    const ew_blast *blast = &pending->blast;
    const double fraction = ew_blast_get_progress(blast, scene->to) - pending->applied_fraction;
    const ew_vec3 position =
        ew_vec3_add(blast->position, ew_inertial_frame_get_position(&pending->origin, scene->from));
    const ew_force_field record = {
        .type = EW_FORCE_FIELD_BLAST,
        .packed_emitter = blast->emitter.generation
                              ? ew_pack_handle(blast->emitter.index, blast->emitter.generation)
                              : 0,
        .velocity = ew_to_vec3f(ew_vec3_scale(blast->impulse, fraction)),
        .radius = (float)blast->radius,
        .strengths = {(float)(blast->outward * fraction), (float)(blast->heat * fraction)},
    };
    return fraction > 0 ? add_force_field(scene, record,
                                          (field_bounds){position, position, blast->radius}, error)
                        : EW_OK;
}

ew_result ew_collision_scene_add_inputs(ew_collision_scene *scene, const ew_input_queue *queue,
                                        ew_error *error) {
    scene->forcing = ew_input_queue_get_forcing(queue, scene->from);
    for (uint32_t i = 0; scene->forcing && i < scene->forcing->forcing.wind_count; i++) {
        EW_TRY(add_wind(scene, &scene->forcing->forcing.winds[i], error));
    }
    for (size_t i = 0; scene->uniforms.is_fixed_step && i < queue->blasts.count; i++) {
        EW_TRY(add_blast(scene, &queue->blasts.items[i], error));
    }
    return EW_OK;
}

/* Returns the mass flow of air that `jet` entrains per meter, as a fraction of its own. */
static double get_dilution_rate(const ew_jet *jet) {
    return ENTRAINMENT * sqrt(jet->speed * jet->air_density / jet->mass_flow);
}

double ew_jet_get_range(const ew_jet *jet) {
    return ew_min(jet->core_length + jet->speed / (MIN_JET_SPEED * get_dilution_rate(jet) + 1e-30),
                  MAX_JET_RADII * jet->radius);
}

ew_result ew_collision_scene_add_jet(ew_collision_scene *scene, const ew_jet *jet,
                                     ew_error *error) {
    const double length = ew_jet_get_range(jet);
    const double free_length = jet->wall.valid ? jet->wall.separation : length;
    const ew_vec3 exhaust_velocity = ew_vec3_mul_add(jet->velocity, jet->axis, jet->speed);
    const ew_force_field record = {
        .type = EW_FORCE_FIELD_JET,
        .axis = ew_to_vec3f(jet->axis),
        .length = (float)length,
        .velocity = ew_to_vec3f(ew_vec3_sub(exhaust_velocity, scene->frame.velocity)),
        .radius = (float)jet->radius,
        .strengths = {(float)jet->slope, (float)get_dilution_rate(jet),
                      (float)(jet->mass_flow / jet->speed), (float)jet->temperature},
        .wall_normal = ew_to_vec3f(jet->wall.normal),
        .speed = (float)jet->speed,
        .core_length = (float)jet->core_length,
        .wall_distance = (float)free_length,
    };
    const field_bounds bounds = {
        jet->position, ew_vec3_mul_add(jet->position, jet->axis, free_length), 2 * jet->radius,
        2 * (jet->radius + jet->slope * free_length) + length - free_length};
    return add_force_field(scene, record, bounds, error);
}
