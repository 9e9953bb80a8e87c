/* Determines which bodies form each re-entry's hull, and their transforms within it. */
#include "core/fields.h"
#include "core/math.h"
#include "scene/parse/sections.h"

#include <string.h>

enum {
    SPHERE_RING_COUNT = 25,
    SPHERE_SIDE_COUNT = 48
};

/* Returns the time in seconds at which `body` leaves its parent's hull: its `detach` time or the
 * start of its own re-entry, whichever is earlier. */
static double get_detach_time(const ew_scene *scene, int32_t body) {
    return ew_min(ew_resolve_auto(scene->bodies[body].detach, HUGE_VAL),
                  scene->motions[body].reentry_start);
}

/* Returns the time in seconds until which `body` is part of the hull of `root`, or 0 if it never
 * is. Sets `*is_moving` if `body` can move relative to `root`. */
static double get_membership_end(const ew_scene *scene, int32_t root, int32_t body,
                                 bool *is_moving) {
    double end_time = scene->bodies[body].solid == EW_SOLID_NONE ? 0 : HUGE_VAL;
    for (; body != root && body != EW_NO_BODY; body = scene->bodies[body].parent) {
        const ew_body_motion *motion = &scene->motions[body];
        const ew_scene_body *scene_body = &scene->bodies[body];
        end_time = ew_min(end_time, get_detach_time(scene, body));
        *is_moving |= motion->position || motion->velocity || motion->rotation || motion->spin ||
                      ew_length(scene_body->velocity) + ew_length(scene_body->spin) > 0;
    }
    return body == EW_NO_BODY ? 0 : end_time;
}

static bool has_hull(const ew_scene_effect *effect) {
    return effect->type->flags & EW_EFFECT_HAS_HULL;
}

static double get_start_time(const ew_scene *scene, size_t effect) {
    return EW_PARAMETER(const double, scene->effects[effect].parameters,
                        scene->animations[effect].offsets.start);
}

double ew_scene_get_nose_radius(const ew_scene_effect *effect) {
    const ew_field *field = ew_fields_find(effect->type->get_fields(), "nose_radius", nullptr);
    return field ? EW_PARAMETER(const double, effect->parameters, field->offset) : EW_AUTO;
}

static ew_result collect_hull_members(ew_reader *reader, const ew_node_item *item, size_t index) {
    ew_scene *scene = reader->scene;
    const ew_scene_effect *effect = &scene->effects[index];
    ew_effect_animation *animation = &scene->animations[index];
    size_t part_count = 0;
    for (int32_t body = 0; body < (int32_t)scene->state.body_count; body++) {
        bool is_moving = false;
        const double end_time = get_membership_end(scene, effect->parent, body, &is_moving);
        if (end_time <= get_start_time(scene, index)) {
            continue;
        }
        if (!animation->members) {
            EW_ARENA_ALLOCATE(&scene->arena, animation->members,
                              (size_t)ew_min((double)scene->state.body_count, EW_MAX_PARTS),
                              reader->error);
        }
        part_count += scene->bodies[body].copies.count;
        if (part_count > EW_MAX_PARTS) {
            return EW_REJECT(item->key, reader->error,
                             "the hull of '%.100s' has more than %d bodies, copies included",
                             effect->name, EW_MAX_PARTS);
        }
        scene->bodies[body].is_hull = true;
        animation->members[animation->member_count++] = (ew_hull_member){body, end_time};
        animation->has_keyed_parameters |= is_moving || end_time < HUGE_VAL;
    }
    if (part_count == 0 && ew_scene_get_nose_radius(effect) == EW_AUTO) {
        return EW_REJECT(item->key, reader->error,
                         "'%.100s' has no hull: it needs a solid on its parent, or on a child that "
                         "has no re-entry of its own, or else a nose_radius to make it a sphere",
                         effect->name);
    }
    scene->needs_step_inputs |= animation->has_keyed_parameters || scene->has_keyed_forces;
    return EW_OK;
}

ew_result ew_read_hulls(ew_reader *reader, const ew_node *effects) {
    ew_scene *scene = reader->scene;
    size_t reentry_count = 0;
    for (size_t i = 0; i < scene->state.body_count; i++) {
        scene->motions[i].reentry_start = HUGE_VAL;
    }
    for (size_t i = 0; i < effects->count; i++) {
        const ew_scene_effect *effect = &scene->effects[i];
        reentry_count += effect->reentry ? effect->copies.count : 0;
        if (reentry_count > EW_MAX_REENTRIES) {
            return EW_REJECT(effects->items[i].key, reader->error,
                             "the scene has more than %d re-entries, copies included",
                             EW_MAX_REENTRIES);
        }
        if (has_hull(effect) && effect->parent != EW_NO_BODY) {
            double *start = &scene->motions[effect->parent].reentry_start;
            *start = ew_min(*start, get_start_time(scene, i));
        }
    }
    for (size_t i = 0; i < effects->count; i++) {
        EW_TRY(has_hull(&scene->effects[i]) ? collect_hull_members(reader, &effects->items[i], i)
                                            : EW_OK);
    }
    return EW_OK;
}

uint32_t ew_scene_get_hull_parts(const ew_scene *scene, size_t effect, const ew_hull *hulls,
                                 ew_ticks time, ew_part *parts) {
    const ew_effect_animation *animation = &scene->animations[effect];
    const ew_pose *root = scene->bodies[scene->effects[effect].parent].poses;
    const ew_quat inverse_rotation = ew_quat_conjugate(root->rotation);
    uint32_t count = 0;
    for (const ew_hull_member *member = animation->members;
         member < animation->members + animation->member_count; member++) {
        const ew_scene_body *body = &scene->bodies[member->body];
        for (uint32_t copy = 0;
             ew_ticks_to_seconds(time) < member->end_time && copy < body->copies.count; copy++) {
            const ew_pose *pose = &body->poses[copy];
            parts[count++] =
                (ew_part){hulls[member->body],
                          ew_rotate(inverse_rotation, ew_vec3_sub(pose->position, root->position)),
                          ew_quat_mul(inverse_rotation, pose->rotation), 1};
        }
    }
    return count;
}

ew_result ew_scene_create_sphere_hull(ew_world *world, ew_hull *hull) {
    float positions[SPHERE_RING_COUNT * SPHERE_SIDE_COUNT][3];
    uint32_t quads[(SPHERE_RING_COUNT - 1) * SPHERE_SIDE_COUNT][6];
    for (uint32_t i = 0; i < EW_COUNT(positions); i++) {
        const uint32_t ring = i / SPHERE_SIDE_COUNT;
        const double polar_angle = EW_PI * ring / (SPHERE_RING_COUNT - 1);
        const double azimuth = 2 * EW_PI * i / SPHERE_SIDE_COUNT;
        const uint32_t next = ring * SPHERE_SIDE_COUNT + (i + 1) % SPHERE_SIDE_COUNT;
        const uint32_t quad[] = {
            i, next, i + SPHERE_SIDE_COUNT, next, next + SPHERE_SIDE_COUNT, i + SPHERE_SIDE_COUNT};
        positions[i][0] = (float)(sin(polar_angle) * cos(azimuth));
        positions[i][1] = (float)cos(polar_angle);
        positions[i][2] = (float)(sin(polar_angle) * sin(azimuth));
        if (i < EW_COUNT(quads)) {
            memcpy(quads[i], quad, sizeof quad);
        }
    }
    const ew_mesh_desc mesh = {positions[0], EW_COUNT(positions), 0, quads[0], 2 * EW_COUNT(quads)};
    return ew_hull_create(world, &mesh, hull);
}
