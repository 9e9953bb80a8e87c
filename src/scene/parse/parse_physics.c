/* Parses colliders, wind fields and blasts. */
#include "core/math.h"
#include "scene/parse/sections.h"

ew_result ew_read_collider(ew_reader *reader, const ew_node *map, bool enabled_by_default,
                           ew_collider_desc **collider) {
    static const ew_field switch_field = {.name = "collider", .type = EW_FIELD_SWITCH, .max = 1};
    static const char *const no_keys[] = {nullptr};
    const ew_node *node = ew_node_get(map, "collider");
    const bool is_scalar = node && *node->text;
    double enabled = node || enabled_by_default;
    if (is_scalar && ew_read_value(reader, node, &switch_field, &enabled) != EW_OK) {
        return EW_REJECT(node, reader->error,
                         "collider must be true, false or a map such as {friction: 0.5}");
    }
    *collider = nullptr;
    if (enabled == 0) {
        return EW_OK;
    }
    EW_ARENA_ALLOCATE(&reader->scene->arena, *collider, 1, reader->error);
    **collider = ew_collider_desc_default(EW_COLLIDER_PLANE);
    return node && !is_scalar
               ? ew_read_fields(reader, node, ew_collider_fields(), *collider, no_keys)
               : EW_OK;
}

ew_result ew_read_body_collider(ew_reader *reader, const ew_node *map, ew_scene_body *body) {
    ew_collider_desc *collider = nullptr;
    EW_TRY(ew_read_collider(reader, map, false, &collider));
    body->collider = collider;
    if (!collider) {
        return EW_OK;
    }
    if (body->solid == EW_SOLID_NONE) {
        return EW_REJECT(ew_node_get(map, "collider"), reader->error,
                         "a collider needs a solid on its own body, such as a box or a mesh");
    }
    const ew_vec3 scale = ew_vec3_abs(body->scale);
    const bool is_uniform_scale =
        fabs(scale.x - scale.y) + fabs(scale.y - scale.z) < 1e-12 * scale.y;
    collider->shape = EW_COLLIDER_SURFACE;
    if (body->solid == EW_SOLID_BOX) {
        collider->shape = EW_COLLIDER_BOX;
        collider->size = ew_vec3_mul(body->box, scale);
    } else if (body->solid == EW_SOLID_SPHERE && is_uniform_scale) {
        collider->shape = EW_COLLIDER_SPHERE;
        collider->size.x = body->sphere * scale.x;
    } else if (body->solid == EW_SOLID_CAPSULE && is_uniform_scale) {
        collider->shape = EW_COLLIDER_CAPSULE;
        collider->size = ew_vec3_scale(body->capsule, scale.x);
    }
    return EW_OK;
}

ew_result ew_read_winds(ew_reader *reader, const ew_node *map) {
    static const char *const no_keys[] = {nullptr};
    ew_scene_state *state = &reader->scene->state;
    ew_wind *winds = nullptr;
    EW_TRY(ew_reader_expect_map(reader, map, "winds"));
    if (map->count > EW_MAX_WINDS) {
        return EW_REJECT(map->items[EW_MAX_WINDS].key, reader->error,
                         "the scene has more than %d winds", EW_MAX_WINDS);
    }
    EW_ARENA_ALLOCATE(&reader->scene->arena, winds, map->count, reader->error);
    for (size_t i = 0; i < map->count; i++) {
        ew_fields_reset(ew_wind_fields(), &winds[i]);
        EW_TRY(ew_read_fields(reader, &map->items[i].value, ew_wind_fields(), &winds[i], no_keys));
    }
    state->winds = winds;
    state->wind_count = map->count;
    return EW_OK;
}

ew_result ew_read_blasts(ew_reader *reader, const ew_node *map) {
    static const ew_field start_field = {.name = "start", .unit = "s", .max = EW_MAX_SECONDS};
    static const char *const extra_keys[] = {"start", nullptr};
    ew_scene_state *state = &reader->scene->state;
    ew_blast *blasts = nullptr;
    EW_TRY(ew_reader_expect_map(reader, map, "blasts"));
    if (map->count > EW_MAX_PENDING_BLASTS) {
        return EW_REJECT(map, reader->error, "the scene has more than %d blasts",
                         EW_MAX_PENDING_BLASTS);
    }
    EW_ARENA_ALLOCATE(&reader->scene->arena, blasts, map->count, reader->error);
    for (size_t i = 0; i < map->count; i++) {
        const ew_node *node = ew_node_get(&map->items[i].value, "start");
        double seconds = 0;
        ew_fields_reset(ew_blast_fields(), &blasts[i]);
        EW_TRY(ew_read_fields(reader, &map->items[i].value, ew_blast_fields(), &blasts[i],
                              extra_keys));
        EW_TRY(node ? ew_read_value(reader, node, &start_field, &seconds) : EW_OK);
        blasts[i].time = ew_ticks_from_seconds(seconds);
    }
    state->blasts = blasts;
    state->blast_count = map->count;
    return EW_OK;
}

double ew_scene_first_collision(const ew_scene_state *state) {
    double earliest_start = HUGE_VAL;
    for (size_t i = 0; i < state->effect_count; i++) {
        const ew_emitter_desc *desc = state->effects[i].particles;
        for (uint32_t j = 0; desc && j < desc->layer_count; j++) {
            earliest_start = desc->layers[j].collide && desc->layers[j].exchange
                                 ? ew_min(earliest_start, desc->start)
                                 : earliest_start;
        }
    }
    return earliest_start;
}
