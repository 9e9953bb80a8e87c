/* Preset files. Each is a map of effect keys, which the keys of the effect itself override. */
#include "core/name_lookup.h"
#include "scene/yaml/node.h"

#include <emberwake/scene.h>

#include <stdio.h>
#include <string.h>

enum {
    MAX_DEPTH = 8
};

typedef struct preset_file {
    const char *path;
    ew_node root; /* The file's own preset is already applied. */
} preset_file;

typedef struct preset_context {
    const ew_scene_source *source;
    ew_arena *arena;
    ew_error *error;
    preset_file files[EW_MAX_SCENE_PRESETS];
    size_t file_count;
} preset_context;

static bool is_file_name(const ew_node *preset) {
    static const char *const extensions[] = {".yaml", ".yml", ".json", nullptr};
    const char *dot = preset ? strrchr(preset->text, '.') : nullptr;
    return dot && ew_name_find(extensions, "", dot, nullptr) >= 0;
}

ew_result ew_resolve_path(ew_arena *arena, const char *file, const char *name, const char **path,
                          ew_error *error) {
    const int directory_length = file ? ew_get_directory_length(file, name) : 0;
    const size_t size = directory_length + strlen(name) + 1;
    char *joined = nullptr;
    EW_ARENA_ALLOCATE(arena, joined, size, error);
    snprintf(joined, size, "%.*s%s", directory_length, file ? file : "", name);
    *path = joined;
    return EW_OK;
}

static bool has_layers_to_merge(const ew_node_item *item, int depth) {
    return item->value.kind == EW_NODE_MAP &&
           (depth == 1 || (depth == 0 && strcmp(item->key->text, "layers") == 0));
}

/* Merges `base` into `overrides`. The keys of `base` keep their order. Layers are merged by name,
 * and for any other key the value in `overrides` is used. */
static ew_result merge_maps(preset_context *context, const ew_node *base, ew_node *overrides,
                            int depth) {
    ew_node_item *items = nullptr;
    size_t count = 0;
    EW_ARENA_ALLOCATE(context->arena, items, base->count + overrides->count, context->error);
    for (; count < base->count; count++) {
        items[count] = base->items[count];
    }
    for (size_t i = 0; i < overrides->count; i++) {
        ew_node_item item = overrides->items[i];
        if (depth == 0 && strcmp(item.key->text, "preset") == 0) {
            continue;
        }
        size_t index = 0;
        while (index < base->count && strcmp(items[index].key->text, item.key->text) != 0) {
            index++;
        }
        if (index < base->count && has_layers_to_merge(&item, depth) &&
            items[index].value.kind == EW_NODE_MAP) {
            EW_TRY(merge_maps(context, &items[index].value, &item.value, depth + 1));
        }
        items[index < base->count ? index : count++] = item;
    }
    overrides->items = items;
    overrides->count = count;
    return EW_OK;
}

static ew_result expand_preset(preset_context *context, ew_node *effect, int depth);

static ew_result read_file(preset_context *context, const ew_node *preset, const char *path,
                           ew_node *root) {
    const ew_scene_source *source = context->source;
    const char *name = nullptr;
    const char *text = nullptr;
    size_t size = 0;
    if (!source->read) {
        return EW_REJECT(preset, context->error, "a preset file needs source.read, which is NULL");
    }
    EW_TRY(ew_resolve_path(context->arena, source->name, path, &name, context->error));
    EW_TRY_AT(preset, context->error,
              source->read(source->user, name, &text, &size, context->error));
    if (size > EW_MAX_PRESET_BYTES) {
        return EW_REJECT(preset, context->error, "a preset file may be %d KiB at most",
                         EW_MAX_PRESET_BYTES >> 10);
    }
    EW_TRY(ew_node_parse(context->arena, (ew_origin){name, true, path}, text, size, root,
                         context->error));
    if (root->kind != EW_NODE_MAP || ew_node_get(root, "emberwake")) {
        return EW_REJECT(root, context->error,
                         "a preset file must have the keys of one effect, such as 'type: plume'");
    }
    return EW_OK;
}

static ew_result get_preset_file(preset_context *context, const ew_node *preset, int depth,
                                 ew_node *root) {
    const char *path = nullptr;
    EW_TRY(ew_resolve_path(context->arena, preset->file, preset->text, &path, context->error));
    for (size_t i = 0; i < context->file_count; i++) {
        if (strcmp(context->files[i].path, path) == 0) {
            *root = context->files[i].root;
            return EW_OK;
        }
    }
    if (depth == MAX_DEPTH) {
        return EW_REJECT(preset, context->error,
                         "preset files form a loop, or are more than %d deep", MAX_DEPTH);
    }
    EW_TRY(read_file(context, preset, path, root));
    EW_TRY(expand_preset(context, root, depth + 1));
    if (context->file_count == EW_MAX_SCENE_PRESETS) {
        return EW_REJECT(preset, context->error, "a scene can use %d preset files at most",
                         EW_MAX_SCENE_PRESETS);
    }
    context->files[context->file_count++] = (preset_file){path, *root};
    return EW_OK;
}

static ew_result expand_preset(preset_context *context, ew_node *effect, int depth) {
    const ew_node *preset = ew_node_get(effect, "preset");
    if (!is_file_name(preset)) {
        return EW_OK;
    }
    ew_node base = {};
    EW_TRY(get_preset_file(context, preset, depth, &base));
    return merge_maps(context, &base, effect, 0);
}

ew_result ew_node_apply_presets(ew_arena *arena, ew_node *root, const ew_scene_source *source,
                                ew_error *error) {
    preset_context *context = nullptr;
    EW_ARENA_ALLOCATE(arena, context, 1, error);
    context->source = source;
    context->arena = arena;
    context->error = error;
    for (size_t i = 0; i < root->count; i++) {
        ew_node *effects = &root->items[i].value;
        if (strcmp(root->items[i].key->text, "effects") != 0 || effects->kind != EW_NODE_MAP) {
            continue;
        }
        ew_node_item *items = nullptr; /* The items are copied because an alias may share them. */
        EW_ARENA_ALLOCATE(arena, items, effects->count, error);
        for (size_t j = 0; j < effects->count; j++) {
            items[j] = effects->items[j];
            EW_TRY(expand_preset(context, &items[j].value, 0));
        }
        effects->items = items;
    }
    return EW_OK;
}
