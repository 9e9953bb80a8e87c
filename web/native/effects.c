/* Creates and updates single effects from the keys that they would have in a scene. */
#include "binding.h"
#include "scene/parse/sections.h"

#include <stdlib.h>
#include <string.h>

/* An asset's file name encodes its handle, as in "3,1.png". Any other name produces a stale
 * handle. */
static void resolve_asset(const ew_scene *scene, ew_asset *asset) {
    if (asset->index > 0) {
        char *end = nullptr;
        asset->index = strtoul(scene->assets[asset->index - 1].path, &end, 10);
        asset->generation = strtoul(end + 1, nullptr, 10);
    }
}

static ew_result create_effect(ew_world *world, const ew_scene_effect *parsed,
                               const ew_mesh_desc *mesh, web_effect *effect) {
    ew_effect_desc desc = {.type = parsed->type->name, .parameters = parsed->parameters};
    ew_part part;
    if (parsed->type->flags & EW_EFFECT_HAS_HULL) {
        EW_TRY(mesh ? ew_hull_create(world, mesh, &effect->hull)
                    : ew_scene_create_sphere_hull(world, &effect->hull));
        part = ew_part_default(effect->hull);
        part.scale = mesh ? 1 : ew_scene_get_nose_radius(parsed);
        desc.parts = &part;
        desc.part_count = 1;
    }
    const ew_result result = ew_effect_create(world, &desc, &effect->handle);
    if (result != EW_OK && desc.parts) {
        ew_hull_destroy(world, effect->hull);
    }
    if (parsed->particles) {
        effect->emitter = (ew_emitter){effect->handle.index, effect->handle.generation};
    }
    return result;
}

/* Modifies the parameters in `scene`, which is temporary. */
static ew_result apply_effect(ew_world *world, ew_scene *scene, const ew_mesh_desc *hull,
                              web_effect *effect) {
    const ew_scene_effect *parsed = scene->effects;
    const ew_effect_type *type = parsed->type;
    void *parameters = (void *)parsed->parameters;
    EW_PARAMETER(ew_body, parameters, type->parent_offset) = effect->body;
    if (type->asset) {
        resolve_asset(scene, &EW_PARAMETER(ew_asset, parameters, type->asset->offset));
    }
    for (uint32_t i = 0; parsed->particles && i < parsed->particles->layer_count; i++) {
        ew_layer_desc *layer = &((ew_emitter_desc *)parameters)->layers[i];
        resolve_asset(scene, &layer->asset);
        resolve_asset(scene, &layer->shape_mesh);
    }
    return effect->handle.generation ? ew_effect_set_parameters(world, effect->handle, parameters)
                                     : create_effect(world, parsed, hull, effect);
}

static ew_result read_effect(ew_scene *scene, const char *tokens, bool has_hull, ew_error *error) {
    ew_node effects;
    EW_TRY(ew_node_parse(&scene->arena, (ew_origin){"effect"}, tokens, strlen(tokens), &effects,
                         error));
    EW_TRY(ew_read_effects(&(ew_reader){scene, error}, &effects));
    if (scene->tracks) {
        return EW_REJECT(&effects, error, "%s has keys, which require a scene; set it each frame",
                         scene->tracks->field->name);
    }
    if (scene->effects->copies.count != 1) {
        return EW_REJECT(&effects, error, "copies requires a scene; call add() once per instance");
    }
    const ew_effect_type *type = scene->effects->type;
    if (has_hull && !(type->flags & EW_EFFECT_HAS_HULL)) {
        return EW_REJECT(&effects, error, "the type %s takes no hull", type->name);
    }
    if (!has_hull && type->flags & EW_EFFECT_HAS_HULL &&
        ew_scene_get_nose_radius(scene->effects) == EW_AUTO) {
        return EW_REJECT(&effects, error,
                         "the type %s needs a hull, or a nose_radius to make it a sphere",
                         type->name);
    }
    for (size_t i = 0; i < scene->state.asset_count; i++) {
        const char *path = scene->assets[i].path;
        if (path[strspn(path, "0123456789")] != ',') {
            return EW_REJECT(&effects, error,
                             "the file '%s' must be an Asset from createImage or createMesh", path);
        }
    }
    return EW_OK;
}

ew_result web_effect_apply(ew_world *world, const web_effect *previous, const char *tokens,
                           const ew_mesh_desc *hull, web_effect *updated, ew_error *error) {
    ew_scene scene = {};
    *updated = *previous;
    ew_result result = read_effect(&scene, tokens, hull || previous->hull.generation, error);
    if (result == EW_OK) {
        result = apply_effect(world, &scene, hull, updated);
        result = result == EW_OK ? EW_OK : EW_FAIL(error, result, "%s", ew_world_error(world));
    }
    ew_arena_free(&scene.arena);
    return result;
}

void web_effect_destroy(ew_world *world, const web_effect *effect) {
    ew_effect_destroy(world, effect->handle);
    if (effect->hull.generation) {
        ew_hull_destroy(world, effect->hull);
    }
}

ew_result web_effect_get_report(ew_world *world, ew_effect effect, web_report *report) {
    ew_effect_report source;
    EW_TRY(ew_effect_get_report(world, effect, &source));
    for (size_t i = 0; i < source.fields->count; i++) {
        report->names[i] = source.fields->fields[i].name;
        report->values[i] = source.values[i];
    }
    return EW_OK;
}

const char *web_get_effect_type_name(uint32_t index) {
    const ew_effect_type *type = ew_get_effect_type(index);
    return type ? type->name : nullptr;
}
