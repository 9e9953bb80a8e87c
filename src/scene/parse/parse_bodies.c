#include "core/math.h"
#include "core/name_lookup.h"
#include "scene/parse/sections.h"
#include "sim/pose.h"

#include <string.h>

ew_result ew_reader_copy_string(ew_reader *reader, const char *text, const char **copy) {
    *copy = ew_arena_copy_string(&reader->scene->arena, text, strlen(text), reader->error);
    return *copy ? EW_OK : EW_ERROR_MEMORY;
}

ew_result ew_reader_copy_location(ew_reader *reader, const ew_node *node, const char **copy) {
    ew_error location = {};
    ew_node_add_source_location(node, &location);
    location.message[strlen(location.message) - strlen(": ")] = '\0';
    return ew_reader_copy_string(reader, location.message, copy);
}

ew_result ew_read_parent(ew_reader *reader, const ew_node *map, int32_t *parent) {
    const ew_node *node = ew_node_get(map, "parent");
    *parent = EW_NO_BODY;
    if (!node) {
        return EW_OK;
    }
    const ew_scene_state *state = &reader->scene->state;
    ew_suggestion suggestion = {};
    EW_TRY(ew_read_text(reader, node, "parent", &suggestion.input));
    for (size_t i = 0; i < state->body_count; i++) {
        if (strcmp(state->bodies[i].name, node->text) != 0) {
            continue;
        }
        if (state->bodies[i].copies.count > 1) {
            return EW_REJECT(node, reader->error, "'%.100s' has copies, so it cannot be a parent",
                             node->text);
        }
        *parent = (int32_t)i;
        return EW_OK;
    }
    for (size_t i = 0; i < state->body_count; i++) {
        ew_suggestion_add_candidate(&suggestion, state->bodies[i].name);
    }
    ew_suggestion_report(&suggestion, "body", reader->error);
    return ew_node_add_source_location(node, reader->error);
}

ew_result ew_read_copies(ew_reader *reader, const ew_node *map, ew_scene_copies *copies) {
    static const char *const no_keys[] = {nullptr};
    const ew_node *node = ew_node_get(map, "copies");
    ew_fields_reset(&ew_copies_table, copies);
    return node ? ew_read_fields(reader, node, &ew_copies_table, copies, no_keys) : EW_OK;
}

static ew_result read_body(ew_reader *reader, const ew_node_item *item, ew_scene_body *body,
                           ew_body_motion *motion) {
    static const char *const extra_keys[] = {"parent",  "copies",  "profile",  "plate", "mesh",
                                             "capsule", "terrain", "collider", nullptr};
    EW_TRY(ew_reader_copy_string(reader, item->key->text, &body->name));
    ew_fields_reset(&ew_body_table, body);
    EW_TRY(ew_read_fields(reader, &item->value, &ew_body_table, body, extra_keys));
    for (const ew_track *track = reader->scene->tracks; track && track->desc == body;
         track = track->next) {
        const size_t offset = track->field->offset;
        motion->position = offset == offsetof(ew_scene_body, position) ? track : motion->position;
        motion->velocity = offset == offsetof(ew_scene_body, velocity) ? track : motion->velocity;
        motion->rotation = offset == offsetof(ew_scene_body, rotation) ? track : motion->rotation;
        motion->spin = offset == offsetof(ew_scene_body, spin) ? track : motion->spin;
    }
    body->child_scale = ew_vec3_splat(1);
    EW_TRY(ew_read_solid(reader, &item->value, body));
    if (ew_node_get(&item->value, "softness")) {
        EW_TRY(body->solid == EW_SOLID_SPHERE
                   ? EW_OK
                   : EW_REJECT(ew_node_get(&item->value, "softness"), reader->error,
                               "softness needs a sphere on its own body"));
    }
    EW_TRY(ew_read_copies(reader, &item->value, &body->copies));
    EW_ARENA_ALLOCATE(&reader->scene->arena, motion->poses, body->copies.count, reader->error);
    EW_ARENA_ALLOCATE(&reader->scene->arena, motion->local_poses, body->copies.count,
                      reader->error);
    body->poses = motion->poses;
    return EW_OK;
}

static ew_result sort_by_depth(ew_reader *reader, const ew_node *map) {
    ew_scene *scene = reader->scene;
    size_t *depths = nullptr;
    EW_ARENA_ALLOCATE(&scene->arena, depths, map->count, reader->error);
    for (size_t i = 0; i < map->count; i++) {
        for (int32_t ancestor = scene->bodies[i].parent; ancestor != EW_NO_BODY;
             ancestor = scene->bodies[ancestor].parent) {
            if (++depths[i] > EW_MAX_SCENE_NESTING) {
                return EW_REJECT(ew_node_get(&map->items[i].value, "parent"), reader->error,
                                 "the parents of '%.100s' form a loop, or are more than %d deep",
                                 scene->bodies[i].name, EW_MAX_SCENE_NESTING);
            }
        }
    }
    size_t sorted_count = 0;
    for (size_t depth = 0; sorted_count < map->count; depth++) {
        for (size_t i = 0; i < map->count; i++) {
            if (depths[i] == depth) {
                scene->body_order[sorted_count++] = i;
            }
        }
    }
    return EW_OK;
}

/* Resolves the scale of body `index`, and reads what depends on it. */
static ew_result read_scaled_parts(ew_reader *reader, const ew_node *map, size_t index) {
    ew_scene_body *body = &reader->scene->bodies[index];
    const ew_node *scale_node = ew_node_get(map, "scale");
    ew_scene_inherit_scale(reader->scene, index);
    EW_TRY_AT(scale_node ? scale_node : map, reader->error,
              ew_scale_check(body->scale, reader->error));
    EW_TRY_AT(map, reader->error, ew_scale_check(body->child_scale, reader->error));
    if (body->solid == EW_SOLID_TERRAIN) {
        ew_apply_terrain_scale(body);
    }
    return ew_read_body_collider(reader, map, body);
}

ew_result ew_read_bodies(ew_reader *reader, const ew_node *map) {
    ew_scene *scene = reader->scene;
    EW_TRY(ew_reader_expect_map(reader, map, "bodies"));
    EW_ARENA_ALLOCATE(&scene->arena, scene->bodies, map->count, reader->error);
    EW_ARENA_ALLOCATE(&scene->arena, scene->motions, map->count, reader->error);
    EW_ARENA_ALLOCATE(&scene->arena, scene->body_order, map->count, reader->error);
    size_t copy_count = 0;
    for (size_t i = 0; i < map->count; i++) {
        EW_TRY(read_body(reader, &map->items[i], &scene->bodies[i], &scene->motions[i]));
        copy_count += scene->bodies[i].copies.count;
        if (copy_count > EW_MAX_SCENE_BODIES) {
            return EW_REJECT(map->items[i].key, reader->error,
                             "the scene has more than %d bodies, copies included",
                             EW_MAX_SCENE_BODIES);
        }
    }
    scene->state.bodies = scene->bodies;
    scene->state.body_count = map->count;
    for (size_t i = 0; i < map->count; i++) {
        EW_TRY(ew_read_parent(reader, &map->items[i].value, &scene->bodies[i].parent));
    }
    EW_TRY(sort_by_depth(reader, map));
    ew_scene_at(scene, 0);
    for (size_t i = 0; i < map->count; i++) {
        const size_t index = scene->body_order[i];
        EW_TRY(read_scaled_parts(reader, &map->items[index].value, index));
    }
    return EW_OK;
}
