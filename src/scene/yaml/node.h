/* A YAML document as a tree, in which each node has its source location. */
#ifndef EW_SCENE_YAML_NODE_H
#define EW_SCENE_YAML_NODE_H

#include "scene/arena.h"

#include <emberwake/scene.h>

typedef enum ew_node_kind {
    EW_NODE_SCALAR,
    EW_NODE_LIST,
    EW_NODE_MAP,
} ew_node_kind;

typedef struct ew_node {
    ew_node_kind kind;
    const char *origin;
    /* The preset file that contains the node, relative to the scene's directory, or nullptr. */
    const char *file;
    uint32_t line, column; /* Both are 1-based. `line` is 0 in an override. */
    const char *text;      /* A scalar's text. It is empty for a list or a map. */
    struct ew_node_item *items;
    size_t count;
} ew_node;

/* An alias is a copy of its anchor's node and shares its items, so items are never modified. */
typedef struct ew_node_item {
    const ew_node *key; /* A scalar in a map, and nullptr in a list. */
    ew_node value;
} ew_node_item;

typedef struct ew_origin {
    const char *name;
    bool has_line_numbers;
    const char *file;
} ew_origin;

/* Parses `text` into `root`. It applies merge keys and rejects duplicate keys. Empty text produces
 * an empty scalar. */
ew_result ew_node_parse(ew_arena *arena, ew_origin origin, const char *text, size_t size,
                        ew_node *root, ew_error *error);

/* Applies `override`, which has the form "PATH=VALUE", to `root`. */
ew_result ew_node_override(ew_arena *arena, ew_node *root, const char *override, ew_error *error);

/* Merges into each effect the keys of the preset file that it names, if any. */
ew_result ew_node_apply_presets(ew_arena *arena, ew_node *root, const ew_scene_source *source,
                                ew_error *error);
/* Sets `*path` to `name` resolved against the directory of `file`, which may be nullptr. */
ew_result ew_resolve_path(ew_arena *arena, const char *file, const char *name, const char **path,
                          ew_error *error);

/* Returns the value of `key`, or nullptr if `map` lacks that key or is not a map. */
const ew_node *ew_node_get(const ew_node *map, const char *key);

/* Prefixes the message in `error` with the source location of `node`, and returns
 * EW_ERROR_INVALID. */
ew_result ew_node_add_source_location(const ew_node *node, ew_error *error);

/* Writes a message with the source location of `node`, and evaluates to EW_ERROR_INVALID. */
#define EW_REJECT(node, error, ...) \
    (ew_error_write(error, __VA_ARGS__), ew_node_add_source_location(node, error))

/* Like EW_TRY, but adds the source location of `node` to the message on failure. */
#define EW_TRY_AT(node, error, call) \
    EW_TRY((call) == EW_OK ? EW_OK : ew_node_add_source_location(node, error))

#endif
