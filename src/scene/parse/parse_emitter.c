/* Parses effects of type `particles`. */
#include "core/name_lookup.h"
#include "scene/parse/sections.h"

#include <string.h>

ew_result ew_read_asset(ew_reader *reader, const ew_node *node, bool is_mesh, ew_asset *id) {
    ew_scene *scene = reader->scene;
    const char *path = nullptr;
    EW_TRY(ew_read_text(reader, node, "a file", &path));
    EW_TRY(ew_resolve_path(&scene->arena, node->file, path, &path, reader->error));
    if (!scene->assets) {
        EW_ARENA_ALLOCATE(&scene->arena, scene->assets, EW_MAX_SCENE_ASSETS, reader->error);
        scene->state.assets = scene->assets;
    }
    size_t index = 0;
    while (index < scene->state.asset_count && (strcmp(scene->assets[index].path, path) != 0 ||
                                                scene->assets[index].is_mesh != is_mesh)) {
        index++;
    }
    if (index == EW_MAX_SCENE_ASSETS) {
        return EW_REJECT(node, reader->error, "effects can use %d files at most",
                         EW_MAX_SCENE_ASSETS);
    }
    if (index == scene->state.asset_count) {
        scene->assets[index].is_mesh = is_mesh;
        scene->assets[index].path = path;
        EW_TRY(ew_reader_copy_location(reader, node, &scene->assets[index].place));
        scene->state.asset_count++;
    }
    *id = (ew_asset){.index = (uint32_t)index + 1};
    return EW_OK;
}

static const ew_field *find_layer_field(const char *name) {
    return ew_fields_find(ew_layer_fields(), name, nullptr);
}

static bool is_image_extension(const char *extension) {
    static const char *const extensions[] = {".png", ".jpg", ".jpeg", ".jpe", ".jfif", ".webp",
                                             ".tga", ".bmp", ".gif",  ".tif", ".tiff", nullptr};
    return ew_name_find(extensions, "extension", extension, nullptr) >= 0;
}

static ew_result read_sprite(ew_reader *reader, const ew_node *node, ew_layer_desc *layer) {
    const char *extension = strrchr(node->text, '.');
    if (extension) {
        layer->sprite = is_image_extension(extension) ? EW_SPRITE_IMAGE : EW_SPRITE_MESH;
        return ew_read_asset(reader, node, layer->sprite == EW_SPRITE_MESH, &layer->asset);
    }
    int index = 0;
    EW_TRY(ew_read_choice(reader, node, "sprite", find_layer_field("sprite")->choices, &index));
    layer->sprite = (ew_sprite)index;
    return index < EW_SPRITE_IMAGE
               ? EW_OK
               : EW_REJECT(node, reader->error,
                           "this sprite needs a file name, as in 'sprite: puff.png'");
}

static ew_result read_shape_size(ew_reader *reader, const ew_node *node, ew_layer_desc *layer) {
    ew_field size = *find_layer_field("shape_size");
    size.name = find_layer_field("shape")->choices[layer->shape];
    size.type = layer->shape == EW_SHAPE_BOX ? EW_FIELD_VECTOR : EW_FIELD_NUMBER;
    double values[EW_MAX_FIELD_WIDTH] = {};
    if (layer->shape != EW_SHAPE_CONE) {
        EW_TRY(ew_read_value(reader, node, &size, values));
    } else if (node->kind != EW_NODE_LIST || node->count != 2) {
        return EW_REJECT(node, reader->error, "a cone must be a pair [radius, length]");
    } else {
        EW_TRY(ew_read_value(reader, &node->items[0].value, &size, &values[0]));
        EW_TRY(ew_read_value(reader, &node->items[1].value, &size, &values[1]));
    }
    layer->shape_size = (ew_vec3){values[0], values[1], values[2]};
    return EW_OK;
}

/* `node` is a shape name, or a map from one shape name to its size. */
static ew_result read_shape(ew_reader *reader, const ew_node *node, ew_layer_desc *layer) {
    const bool has_size = node->kind == EW_NODE_MAP;
    if (has_size && node->count != 1) {
        return EW_REJECT(node, reader->error, "a shape must have one key, as in {sphere: 2}");
    }
    int index = 0;
    EW_TRY(ew_read_choice(reader, has_size ? node->items[0].key : node, "shape",
                          find_layer_field("shape")->choices, &index));
    layer->shape = (ew_shape)index;
    if (layer->shape != EW_SHAPE_MESH) {
        return has_size ? read_shape_size(reader, &node->items[0].value, layer) : EW_OK;
    }
    layer->shape_size.x = 1;
    return has_size ? ew_read_asset(reader, &node->items[0].value, true, &layer->shape_mesh)
                    : EW_REJECT(node, reader->error,
                                "a mesh shape needs a file, as in {mesh: hull.glb}");
}

static uint32_t find_layer(const ew_emitter_desc *desc, const char *name) {
    uint32_t index = 0;
    while (index < desc->layer_count && strcmp(desc->layers[index].name, name) != 0) {
        index++;
    }
    return index;
}

static ew_result read_source(ew_reader *reader, const ew_node *node, const ew_emitter_desc *desc,
                             ew_layer_desc *layer) {
    const char *names[EW_MAX_LAYERS + 1] = {};
    for (size_t i = 0; &desc->layers[i] != layer; i++) {
        names[i] = desc->layers[i].name;
    }
    int index = 0;
    EW_TRY(ew_read_choice(reader, node, "earlier layer", names, &index));
    layer->source = (uint32_t)index;
    return EW_OK;
}

/* If `is_first_layer` is true, `map` also contains the emitter's keys. */
static ew_result read_layer(ew_reader *reader, const ew_node *map, ew_emitter_desc *desc,
                            ew_layer_desc *layer, bool is_first_layer) {
    static const char *const extra_keys[] = {"type",  "preset", "parent", "copies",  "layers",
                                             "shape", "sprite", "source", "texture", nullptr};
    const ew_node *shape = ew_node_get(map, "shape");
    const ew_node *sprite = ew_node_get(map, "sprite");
    const ew_node *source = ew_node_get(map, "source");
    EW_TRY(shape ? read_shape(reader, shape, layer) : EW_OK);
    EW_TRY(sprite ? read_sprite(reader, sprite, layer) : EW_OK);
    const ew_node *texture = ew_node_get(map, "texture");
    if (texture && layer->sprite != EW_SPRITE_RIBBON) {
        return EW_REJECT(texture, reader->error,
                         "texture is for a ribbon; use sprite for other images");
    }
    EW_TRY(texture ? ew_read_asset(reader, texture, false, &layer->asset) : EW_OK);
    EW_TRY(source ? read_source(reader, source, desc, layer) : EW_OK);
    const ew_field_binding bindings[] = {{ew_emitter_fields(), desc}, {ew_layer_fields(), layer}};
    EW_TRY(is_first_layer ? ew_read_bindings(reader, map, bindings, 2, extra_keys)
                          : ew_read_bindings(reader, map, &bindings[1], 1, &extra_keys[5]));
    if (source && layer->trigger == EW_TRIGGER_NONE) {
        return EW_REJECT(source, reader->error,
                         "a source needs a trigger: birth, path, death or hit");
    }
    return EW_OK;
}

static ew_result read_named_layer(ew_reader *reader, const ew_node_item *item,
                                  ew_emitter_desc *desc) {
    const char *name = item->key->text;
    const uint32_t index = find_layer(desc, name);
    if (index == EW_MAX_LAYERS || strlen(name) >= sizeof desc->layers[0].name) {
        return EW_REJECT(item->key, reader->error,
                         "an effect can have %d layers, with names of up to %zu bytes",
                         EW_MAX_LAYERS, sizeof desc->layers[0].name - 1);
    }
    ew_layer_desc *layer = &desc->layers[index];
    const bool is_new = index == desc->layer_count;
    if (is_new && index > 0 && !ew_node_get(&item->value, "rate") &&
        !ew_node_get(&item->value, "burst") && !ew_node_get(&item->value, "rate_per_metre")) {
        ew_suggestion suggestion = {.input = name};
        for (uint32_t i = 0; i < index; i++) {
            ew_suggestion_add_candidate(&suggestion, desc->layers[i].name);
        }
        ew_suggestion_report(&suggestion, "layer", reader->error);
        return EW_REJECT(item->key, reader->error, "%s (a new layer needs a rate or a burst)",
                         reader->error->message);
    }
    if (is_new) {
        *layer = ew_layer_desc_default();
        memcpy(layer->name, name, strlen(name) + 1);
        desc->layer_count++;
    }
    return read_layer(reader, &item->value, desc, layer, false);
}

static bool sets_first_layer(const ew_node *map) {
    bool found = false;
    for (size_t i = 0; i < map->count; i++) {
        found = found || find_layer_field(map->items[i].key->text) ||
                strcmp(map->items[i].key->text, "preset") == 0;
    }
    return found;
}

ew_result ew_read_emitter(ew_reader *reader, const ew_node *map, ew_emitter_desc *desc) {
    const ew_node *layers = ew_node_get(map, "layers");
    EW_TRY(read_layer(reader, map, desc, &desc->layers[0], true));
    if (!layers) {
        return EW_OK;
    }
    EW_TRY(ew_reader_expect_map(reader, layers, "layers"));
    desc->layer_count = layers->count == 0 || sets_first_layer(map) ? desc->layer_count : 0;
    for (size_t i = 0; i < layers->count; i++) {
        EW_TRY(read_named_layer(reader, &layers->items[i], desc));
    }
    return EW_OK;
}
