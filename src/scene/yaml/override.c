/* Edits the tree by path before validation, so that an override is validated like the file. */
#include "core/name_lookup.h"
#include "scene/yaml/node.h"

#include <emberwake/scene.h>

#include <stdlib.h>
#include <string.h>

typedef struct key_path {
    ew_node keys[EW_MAX_SCENE_NESTING];
    size_t count;
} key_path;

/* A misspelled name must not silently add a body or an effect, so only a key that defines one can
 * add it. */
static bool can_add_key(const key_path *path, size_t depth) {
    static const char *const defining_keys[] = {"type", "sphere",  "box",     "profile", "plate",
                                                "mesh", "capsule", "terrain", nullptr};
    const char *section = path->keys[0].text;
    const bool has_named_items = strcmp(section, "bodies") == 0 || strcmp(section, "effects") == 0;
    return !has_named_items || depth != 1 || path->count == 2 ||
           ew_name_find(defining_keys, "", path->keys[2].text, nullptr) >= 0;
}

static ew_result reject_unknown_name(const ew_node *map, const ew_node *key, ew_error *error) {
    ew_suggestion suggestion = {.input = key->text};
    for (size_t i = 0; i < map->count; i++) {
        ew_suggestion_add_candidate(&suggestion, map->items[i].key->text);
    }
    ew_suggestion_report(&suggestion, "name", error);
    return ew_node_add_source_location(key, error);
}

/* Sets `*index` to the item that `key` names, or to `node->count` if the map lacks it. */
static ew_result find_item(const ew_node *node, const ew_node *key, size_t *index,
                           ew_error *error) {
    if (node->kind == EW_NODE_LIST) {
        char *end = nullptr;
        *index = strtoul(key->text, &end, 10);
        if (*end || *index >= node->count) {
            return EW_REJECT(key, error, "'%.100s' must be a list index less than %zu", key->text,
                             node->count);
        }
        return EW_OK;
    }
    if (node->kind == EW_NODE_SCALAR && *node->text) {
        return EW_REJECT(key, error, "the scalar '%.100s' has no key '%.100s'", node->text,
                         key->text);
    }
    *index = 0;
    while (*index < node->count && strcmp(node->items[*index].key->text, key->text) != 0) {
        ++*index;
    }
    return EW_OK;
}

static ew_result assign_value(ew_arena *arena, ew_node *node, const key_path *path,
                              const ew_node *value, ew_error *error) {
    for (size_t depth = 0; depth < path->count; depth++) {
        const ew_node *key = &path->keys[depth];
        size_t index = 0;
        EW_TRY(find_item(node, key, &index, error));
        ew_node_item *items = nullptr; /* The items are copied because an alias may share them. */
        EW_ARENA_ALLOCATE(arena, items, node->count + 1, error);
        for (size_t i = 0; i < node->count; i++) {
            items[i] = node->items[i];
        }
        if (index == node->count) {
            if (!can_add_key(path, depth)) {
                return reject_unknown_name(node, key, error);
            }
            items[node->count++] = (ew_node_item){key, {.origin = key->origin, .text = ""}};
            node->kind = EW_NODE_MAP;
        }
        node->items = items;
        node = &items[index].value;
    }
    *node = *value;
    return EW_OK;
}

ew_result ew_node_override(ew_arena *arena, ew_node *root, const char *override, ew_error *error) {
    const ew_node location = {.origin = override};
    const char *equals = strchr(override, '=');
    if (!equals) {
        return EW_REJECT(&location, error,
                         "expected PATH=VALUE, such as effects.engine.throttle=0.8");
    }
    key_path *path = nullptr;
    EW_ARENA_ALLOCATE(arena, path, 1, error);
    for (const char *segment = override; segment <= equals;) {
        const size_t length = strcspn(segment, ".=");
        if (length == 0 || path->count == EW_COUNT(path->keys)) {
            return EW_REJECT(&location, error, "a path must be 1 to %d names separated by dots",
                             EW_MAX_SCENE_NESTING);
        }
        const char *text = ew_arena_copy_string(arena, segment, length, error);
        EW_TRY(text ? EW_OK : EW_ERROR_MEMORY);
        path->keys[path->count++] = (ew_node){.origin = override, .text = text};
        segment += length + 1;
    }
    ew_node value;
    EW_TRY(
        ew_node_parse(arena, (ew_origin){override}, equals + 1, strlen(equals + 1), &value, error));
    return assign_value(arena, root, path, &value, error);
}
