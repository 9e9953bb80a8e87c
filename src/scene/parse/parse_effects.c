/* Parses the `effects` section. Every registered type is read from its field table. The built-in
 * types that have further syntax are listed in `builtin_types`. */
#include "core/fields.h"
#include "core/math.h"
#include "core/name_lookup.h"
#include "effects/particles/layer_hierarchy.h"
#include "scene/parse/sections.h"

#include <string.h>

static ew_result read_propellant(ew_reader *reader, const ew_node *map, ew_plume_desc *desc) {
    static const ew_field ratio_field = {
        .name = "mixture_ratio", .unit = "", .max = 1000, .flags = EW_FIELD_AUTO};
    const ew_node *name = ew_node_get(map, "propellant");
    const ew_node *ratio_node = ew_node_get(map, "mixture_ratio");
    if (!name) {
        return ratio_node ? EW_REJECT(ratio_node, reader->error, "mixture_ratio needs a propellant")
                          : EW_OK;
    }
    int index = 0;
    double ratio = EW_AUTO;
    EW_TRY(ew_read_choice(reader, name, "propellant", ew_propellant_names(), &index));
    if (ratio_node) {
        EW_TRY(ew_read_value(reader, ratio_node, &ratio_field, &ratio));
    }
    EW_TRY_AT(ratio_node ? ratio_node : name, reader->error,
              ew_plume_desc_propellant(desc, (ew_propellant)index, ratio, reader->error));
    return EW_OK;
}

/* The effect that is being read. */
typedef struct effect_target {
    const ew_node_item *item;
    ew_scene_effect *effect;
    ew_effect_animation *animation;
    void *parameters;
    const ew_track *previous_tracks; /* The head of the scene's tracks before this effect. */
} effect_target;

/* Without a `preset` key, a preset that is named after the scene's atmosphere is the default. */
static ew_result read_preset(ew_reader *reader, const effect_target *target) {
    const ew_effect_type *type = target->effect->type;
    const ew_node *preset = ew_node_get(&target->item->value, "preset");
    const char *name = ew_fields_find(&ew_air_table, "atmosphere", nullptr)
                           ->choices[reader->scene->state.air.atmosphere];
    name = ew_name_find(type->get_preset_names(), "", name, nullptr) >= 0 ? name : nullptr;
    EW_TRY(preset ? ew_read_text(reader, preset, "preset", &name) : EW_OK);
    EW_TRY_AT(preset ? preset : target->item->key, reader->error,
              ew_effect_type_apply_preset(type, target->parameters, name, reader->error));
    return EW_OK;
}

/* The preset applies first, then the propellant, then the other keys, regardless of their order in
 * the file. */
static ew_result read_plume(ew_reader *reader, const effect_target *target) {
    static const char *const extra_keys[] = {"type",       "preset",        "parent", "copies",
                                             "propellant", "mixture_ratio", nullptr};
    const ew_node *map = &target->item->value;
    ew_effect_animation *animation = target->animation;
    EW_TRY(read_propellant(reader, map, target->parameters));
    EW_TRY(ew_read_fields(reader, map, ew_plume_fields(), target->parameters, extra_keys));
    for (const ew_track *track = reader->scene->tracks; track != target->previous_tracks;
         track = track->next) {
        const bool is_throttle = track->field->offset == offsetof(ew_plume_desc, throttle);
        animation->throttle = is_throttle ? track : animation->throttle;
        animation->has_keyed_parameters |= !is_throttle;
    }
    return EW_OK;
}

/* Returns the component-wise maximum over all keys of `track`. */
static ew_vec3 get_track_maximum(const ew_track *track) {
    ew_vec3 maximum = track->keys[0].value;
    for (size_t i = 1; i < track->count; i++) {
        const ew_vec3 value = track->keys[i].value;
        maximum = (ew_vec3){ew_max(maximum.x, value.x), ew_max(maximum.y, value.y),
                            ew_max(maximum.z, value.z)};
    }
    return maximum;
}

static ew_result read_particles(ew_reader *reader, const effect_target *target) {
    ew_scene *scene = reader->scene;
    const ew_node_item *item = target->item;
    ew_effect_animation *animation = target->animation;
    ew_emitter_desc *desc = target->parameters;
    EW_TRY(ew_read_emitter(reader, &item->value, desc));
    for (const ew_track *track = scene->tracks; track != target->previous_tracks;
         track = track->next) {
        const ew_vec3 maximum = get_track_maximum(track);
        animation->has_keyed_parameters = true;
        if (track->desc == desc) {
            animation->enabled =
                track->field->offset == animation->offsets.enabled ? track : animation->enabled;
            animation->position = track->field->offset == offsetof(ew_emitter_desc, position)
                                      ? track
                                      : animation->position;
            continue;
        }
        ew_field_store(track->field, track->desc,
                       (const double[]){maximum.x, maximum.y, maximum.z});
        if (track->field->offset == offsetof(ew_layer_desc, rate)) {
            animation->rates[(ew_layer_desc *)track->desc - desc->layers] = track;
        }
        scene->keyed_lifetime_sum +=
            track->field->offset == offsetof(ew_layer_desc, life) ? maximum.y : 0;
    }
    bool is_physical = false;
    for (uint32_t i = 0; i < desc->layer_count; i++) {
        animation->spawns_by_distance[i] = desc->layers[i].rate_per_metre > 0;
        is_physical |= ew_layer_is_physical(&desc->layers[i]);
    }
    scene->needs_step_inputs |= animation->has_keyed_parameters || scene->has_keyed_forces;
    scene->has_physical_layers |= is_physical;
    /* `desc` is validated with each keyed layer parameter at its maximum. */
    EW_TRY_AT(item->key, reader->error, ew_emitter_desc_check(desc, reader->error));
    return EW_OK;
}

/* Reads the `layers` key, which changes the layers of the preset by name. */
static ew_result read_layers(ew_reader *reader, const ew_node *map, const ew_effect_layers *layers,
                             char *parameters) {
    const uint32_t count = EW_PARAMETER(const uint32_t, parameters, layers->count_offset);
    EW_TRY(ew_reader_expect_map(reader, map, "layers"));
    for (const ew_node_item *item = map->items; item < map->items + map->count; item++) {
        ew_suggestion suggestion = {.input = item->key->text};
        char *match = nullptr;
        for (uint32_t i = 0; i < count; i++) {
            char *layer = parameters + layers->offset + i * layers->stride;
            ew_suggestion_add_candidate(&suggestion, layer + layers->name_offset);
            match = strcmp(layer + layers->name_offset, item->key->text) == 0 ? layer : match;
        }
        if (!match) {
            ew_suggestion_report(&suggestion, "layer", reader->error);
            return ew_node_add_source_location(item->key, reader->error);
        }
        EW_TRY(ew_read_fields(reader, &item->value, layers->get_fields(), match,
                              (const char *const[]){nullptr}));
    }
    return EW_OK;
}

/* Reads the keys that the effect's type describes. A layer's keys in the effect's own map are those
 * of the first layer. */
static ew_result read_described_keys(ew_reader *reader, const effect_target *target) {
    const ew_effect_type *type = target->effect->type;
    const ew_node *map = &target->item->value;
    char *parameters = target->parameters;
    const char *extra_keys[7] = {"type", "preset", "parent", "copies"};
    size_t key_count = 4;
    ew_field_binding bindings[2] = {{type->get_fields(), parameters}};
    if (type->asset) {
        const ew_node *file = ew_node_get(map, type->asset->name);
        extra_keys[key_count++] = type->asset->name;
        EW_TRY(file ? ew_read_asset(reader, file, type->asset->is_mesh,
                                    &EW_PARAMETER(ew_asset, parameters, type->asset->offset))
                    : EW_OK);
    }
    if (type->layers) {
        extra_keys[key_count] = "layers";
        bindings[1] =
            (ew_field_binding){type->layers->get_fields(), parameters + type->layers->offset};
    }
    EW_TRY(ew_read_bindings(reader, map, bindings, type->layers ? 2 : 1, extra_keys));
    const ew_node *layers = type->layers ? ew_node_get(map, "layers") : nullptr;
    return layers ? read_layers(reader, layers, type->layers, parameters) : EW_OK;
}

static ew_result read_generic_effect(ew_reader *reader, const effect_target *target) {
    ew_scene *scene = reader->scene;
    ew_effect_animation *animation = target->animation;
    const unsigned flags = target->effect->type->flags;
    EW_TRY(read_described_keys(reader, target));
    animation->has_keyed_parameters = scene->tracks != target->previous_tracks;
    for (const ew_track *track = scene->tracks;
         flags & EW_EFFECT_EMITS && track != target->previous_tracks; track = track->next) {
        if (track->desc == target->parameters &&
            track->field->offset == animation->offsets.position) {
            animation->position = track;
        }
        if (strcmp(track->field->name, "life") == 0) {
            const ew_vec3 maximum = get_track_maximum(track);
            scene->keyed_lifetime_sum +=
                track->field->type == EW_FIELD_RANGE ? maximum.y : maximum.x;
        }
    }
    scene->needs_step_inputs |= (flags & EW_EFFECT_STEPS && animation->has_keyed_parameters) ||
                                (flags & EW_EFFECT_EMITS && scene->has_keyed_forces);
    return EW_OK;
}

/* The types that have a typed pointer in ew_scene_effect, and the function that reads each. */
static const struct {
    const char *name;
    size_t pointer_offset;
    ew_result (*read)(ew_reader *reader, const effect_target *target);
} builtin_types[] = {
    {"plume", offsetof(ew_scene_effect, plume), read_plume},
    {"particles", offsetof(ew_scene_effect, particles), read_particles},
    {"trail", offsetof(ew_scene_effect, trail), read_generic_effect},
    {"reentry", offsetof(ew_scene_effect, reentry), read_generic_effect},
};

static ew_result find_common_offsets(const ew_effect_type *type, ew_common_offsets *offsets,
                                     ew_error *error) {
    static const char *const names[] = {"position", "direction", "start", "seed", "enabled"};
    size_t *const outputs[] = {&offsets->position, &offsets->direction, &offsets->start,
                               &offsets->seed, &offsets->enabled};
    for (size_t i = 0; i < EW_COUNT(names); i++) {
        const ew_field *field = ew_fields_find(type->get_fields(), names[i], nullptr);
        if (!field) {
            return EW_FAIL(error, EW_ERROR_INVALID, "the effect type '%s' must have the field '%s'",
                           type->name, names[i]);
        }
        *outputs[i] = field->offset;
    }
    return EW_OK;
}

static ew_result read_parameters(ew_reader *reader, const ew_node_item *item,
                                 ew_scene_effect *effect, ew_effect_animation *animation) {
    char *parameters = nullptr;
    EW_ARENA_ALLOCATE(&reader->scene->arena, parameters, effect->type->parameters_size,
                      reader->error);
    effect->parameters = parameters;
    const effect_target target = {item, effect, animation, parameters, reader->scene->tracks};
    EW_TRY_AT(item->key, reader->error,
              find_common_offsets(effect->type, &animation->offsets, reader->error));
    EW_TRY(read_preset(reader, &target));
    for (size_t i = 0; i < EW_COUNT(builtin_types); i++) {
        if (strcmp(builtin_types[i].name, effect->type->name) == 0) {
            memcpy((char *)effect + builtin_types[i].pointer_offset,
                   (const void *)&effect->parameters, sizeof effect->parameters);
            return builtin_types[i].read(reader, &target);
        }
    }
    return read_generic_effect(reader, &target);
}

static ew_result reject_missing_type(ew_reader *reader, const ew_node *key) {
    ew_error *error = reader->error;
    ew_error_write(error, "'%.100s' needs the key 'type'", key->text);
    for (uint32_t i = 0; ew_get_effect_type(i); i++) {
        const char *separator = ew_get_effect_type(i + 1) ? "," : " or";
        ew_error_write(error, "%s%s %s", error->message, i == 0 ? ":" : separator,
                       ew_get_effect_type(i)->name);
    }
    return ew_node_add_source_location(key, error);
}

static ew_result read_effect(ew_reader *reader, const ew_node_item *item, ew_scene_effect *effect,
                             ew_effect_animation *animation) {
    const ew_node *map = &item->value;
    const ew_node *type = ew_node_get(map, "type");
    EW_TRY(ew_reader_copy_string(reader, item->key->text, &effect->name));
    EW_TRY(ew_reader_copy_location(reader, item->key, &animation->location));
    EW_TRY(ew_reader_expect_map(reader, map, "an effect"));
    for (size_t i = 0; !type && i < map->count; i++) {
        ew_suggestion suggestion = {.input = map->items[i].key->text};
        ew_suggestion_add_candidate(&suggestion, "type");
        if (suggestion.distance <= 1) {
            ew_suggestion_report(&suggestion, "key", reader->error);
            return ew_node_add_source_location(map->items[i].key, reader->error);
        }
    }
    if (!type) {
        return reject_missing_type(reader, item->key);
    }
    const char *type_name = nullptr;
    EW_TRY(ew_read_text(reader, type, "type", &type_name));
    effect->type = ew_find_effect_type(type_name, reader->error);
    if (!effect->type) {
        return ew_node_add_source_location(type, reader->error);
    }
    EW_TRY(read_parameters(reader, item, effect, animation));
    EW_TRY(ew_read_parent(reader, map, &effect->parent));
    return ew_read_copies(reader, map, &effect->copies);
}

/* Rejects a burst that exceeds the limit on neighbors whenever it fires. The world checks the sum
 * over all effects at each step. */
static ew_result check_neighbor_bursts(ew_reader *reader, const ew_node *key,
                                       const ew_scene_effect *effect) {
    const ew_emitter_desc *desc = effect->particles;
    for (uint32_t i = 0; desc && desc->enabled && !desc->on_demand && i < desc->layer_count; i++) {
        const ew_layer_desc *layer = &desc->layers[i];
        const double count = ew_min((double)layer->burst * effect->copies.count,
                                    reader->scene->state.particle_budget);
        if (layer->trigger == EW_TRIGGER_NONE && (layer->separation > 0 || layer->cohesion > 0) &&
            count > EW_MAX_NEIGHBOURLY) {
            return EW_REJECT(key, reader->error,
                             "%.0f particles have separation or cohesion; the limit is %d", count,
                             EW_MAX_NEIGHBOURLY);
        }
    }
    return EW_OK;
}

typedef struct effect_totals {
    size_t effect_count, point_count, layer_count, reentry_count;
} effect_totals;

static ew_result count_effect(ew_reader *reader, const ew_node *key, const ew_scene_effect *effect,
                              effect_totals *totals) {
    const size_t copy_count = effect->copies.count;
    totals->effect_count += copy_count;
    totals->point_count += effect->trail ? effect->trail->points * copy_count : 0;
    totals->layer_count += effect->particles ? effect->particles->layer_count * copy_count : 0;
    totals->reentry_count += effect->reentry ? copy_count : 0;
    if (totals->reentry_count > EW_MAX_REENTRIES) {
        return EW_REJECT(key, reader->error,
                         "the scene has more than %d re-entries, copies included",
                         EW_MAX_REENTRIES);
    }
    if (totals->effect_count > EW_MAX_PLUMES) {
        return EW_REJECT(key, reader->error, "the scene has more than %d effects, copies included",
                         EW_MAX_PLUMES);
    }
    if (totals->point_count > EW_MAX_TRAIL_POINTS) {
        return EW_REJECT(key, reader->error,
                         "trails have more than %d points, copies included; lower their 'points'",
                         EW_MAX_TRAIL_POINTS);
    }
    if (totals->layer_count > EW_MAX_WORLD_LAYERS) {
        return EW_REJECT(key, reader->error, "more than %d layers of particles, copies included",
                         EW_MAX_WORLD_LAYERS);
    }
    return check_neighbor_bursts(reader, key, effect);
}

ew_result ew_read_effects(ew_reader *reader, const ew_node *map) {
    ew_scene *scene = reader->scene;
    EW_TRY(ew_reader_expect_map(reader, map, "effects"));
    EW_ARENA_ALLOCATE(&scene->arena, scene->effects, map->count, reader->error);
    EW_ARENA_ALLOCATE(&scene->arena, scene->animations, map->count, reader->error);
    effect_totals totals = {};
    for (size_t i = 0; i < map->count; i++) {
        EW_TRY(read_effect(reader, &map->items[i], &scene->effects[i], &scene->animations[i]));
        EW_TRY(count_effect(reader, map->items[i].key, &scene->effects[i], &totals));
    }
    for (size_t i = 0; i < map->count; i++) {
        scene->needs_step_inputs |=
            scene->has_physical_layers && scene->animations[i].has_keyed_parameters;
    }
    scene->state.effects = scene->effects;
    scene->state.effect_count = map->count;
    return EW_OK;
}
