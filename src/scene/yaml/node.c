/* Builds the node tree from YAML tokens. */
#include "scene/yaml/node.h"

#include "scene/yaml/tokens.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_ANCHORS = 4096
};

typedef struct anchor {
    const char *name;
    ew_node node;
    size_t node_count;
} anchor;

typedef struct parser_state {
    ew_tokenizer *tokenizer;
    ew_token token;
    ew_arena *arena;
    ew_origin origin;
    ew_error *error;
    size_t node_count;
    EW_ARRAY(anchor) anchors;
    /* The items of all unfinished collections, innermost last. */
    EW_ARRAY(ew_node_item) open_items;
} parser_state;

const ew_node *ew_node_get(const ew_node *map, const char *key) {
    for (size_t i = 0; map->kind == EW_NODE_MAP && i < map->count; i++) {
        if (strcmp(map->items[i].key->text, key) == 0) {
            return &map->items[i].value;
        }
    }
    return nullptr;
}

ew_result ew_node_add_source_location(const ew_node *node, ew_error *error) {
    if (node->line == 0) {
        return EW_FAIL(error, EW_ERROR_INVALID, "%.400s: %s", node->origin, error->message);
    }
    return EW_FAIL(error, EW_ERROR_INVALID, "%.600s:%u:%u: %s", node->origin, node->line,
                   node->column, error->message);
}

/* Returns an empty node with the source location of the current token. */
static ew_node make_current_node(const parser_state *parser) {
    return (ew_node){.origin = parser->origin.name,
                     .file = parser->origin.file,
                     .line = parser->origin.has_line_numbers ? parser->token.line : 0,
                     .column = parser->token.column,
                     .text = ""};
}

static ew_result read_next_token(parser_state *parser) {
    const ew_result result =
        ew_tokenizer_read_token(parser->tokenizer, &parser->token, parser->error);
    const ew_node location = make_current_node(parser);
    return result == EW_ERROR_INVALID ? ew_node_add_source_location(&location, parser->error)
                                      : result;
}

static ew_result push_item(parser_state *parser, ew_node_item item) {
    const size_t count = parser->open_items.count + 1;
    EW_TRY(EW_RESERVE(&parser->arena->allocator, &parser->open_items, count, parser->error));
    parser->open_items.items[parser->open_items.count++] = item;
    return EW_OK;
}

typedef struct indexed_key {
    const char *text;
    size_t index;
} indexed_key;

static int compare_keys(const void *first, const void *second) {
    const indexed_key *a = first;
    const indexed_key *b = second;
    const int order = strcmp(a->text, b->text);
    return order != 0 ? order : (a->index > b->index) - (a->index < b->index);
}

/* The first `explicit_count` items were written in `map`, where a duplicate key is an error. The
 * others come from merge keys, and are dropped if an earlier item has their key. */
static ew_result remove_duplicate_keys(parser_state *parser, ew_node *map, size_t explicit_count) {
    indexed_key *keys = nullptr;
    EW_ARENA_ALLOCATE(parser->arena, keys, map->count, parser->error);
    for (size_t i = 0; i < map->count; i++) {
        keys[i] = (indexed_key){map->items[i].key->text, i};
    }
    qsort(keys, map->count, sizeof *keys, compare_keys);
    for (size_t i = 1; i < map->count; i++) {
        ew_node_item *item = &map->items[keys[i].index];
        if (strcmp(keys[i].text, keys[i - 1].text) != 0) {
            continue;
        }
        if (keys[i].index < explicit_count && strcmp(keys[i].text, "000") == 0) {
            return EW_REJECT(item->key, parser->error, "write numbers with no commas, as 1e6");
        }
        if (keys[i].index < explicit_count) {
            return EW_REJECT(item->key, parser->error,
                             "duplicate key '%.100s'; it is also on line %u", keys[i].text,
                             map->items[keys[i - 1].index].key->line);
        }
        item->key = nullptr;
    }
    size_t unique_count = 0;
    for (size_t i = 0; i < map->count; i++) {
        if (map->items[i].key) {
            map->items[unique_count++] = map->items[i];
        }
    }
    map->count = unique_count;
    return EW_OK;
}

/* Appends the items of `merged`, the value of a "<<" key: a map or a list of maps. */
static ew_result push_merged_items(parser_state *parser, const ew_node *merged) {
    const bool is_list = merged->kind == EW_NODE_LIST;
    for (size_t i = 0; i < (is_list ? merged->count : 1); i++) {
        const ew_node *map = is_list ? &merged->items[i].value : merged;
        if (map->kind != EW_NODE_MAP) {
            return EW_REJECT(map, parser->error, "'<<' needs a map to merge, such as *name");
        }
        for (size_t j = 0; j < map->count; j++) {
            EW_TRY(push_item(parser, map->items[j]));
        }
    }
    return EW_OK;
}

static ew_result read_node(parser_state *parser, int depth, ew_node *node);

static ew_result read_key(parser_state *parser, int depth, const ew_node **result) {
    ew_node *key = nullptr;
    EW_ARENA_ALLOCATE(parser->arena, key, 1, parser->error);
    EW_TRY(read_node(parser, depth, key));
    if (key->kind != EW_NODE_SCALAR) {
        return EW_REJECT(key, parser->error, "a key must be a name, not a list or a map");
    }
    *result = key;
    return read_next_token(parser);
}

static ew_result read_items(parser_state *parser, int depth, ew_node *node) {
    if (depth >= EW_MAX_SCENE_NESTING) {
        return EW_REJECT(node, parser->error, "the document is nested more than %d deep",
                         EW_MAX_SCENE_NESTING);
    }
    const size_t first = parser->open_items.count;
    ew_node_item mergeDeep = {};
    EW_TRY(read_next_token(parser));
    while (parser->token.kind != EW_TOKEN_END_OF_COLLECTION) {
        ew_node_item item = {};
        if (node->kind == EW_NODE_MAP) {
            EW_TRY(read_key(parser, depth + 1, &item.key));
        }
        EW_TRY(read_node(parser, depth + 1, &item.value));
        if (item.key && !mergeDeep.key && strcmp(item.key->text, "<<") == 0) {
            mergeDeep = item;
        } else {
            EW_TRY(push_item(parser, item));
        }
        EW_TRY(read_next_token(parser));
    }
    const size_t explicit_count = parser->open_items.count - first;
    if (mergeDeep.key) {
        EW_TRY(push_merged_items(parser, &mergeDeep.value));
    }
    node->count = parser->open_items.count - first;
    EW_ARENA_ALLOCATE(parser->arena, node->items, node->count, parser->error);
    for (size_t i = 0; i < node->count; i++) {
        node->items[i] = parser->open_items.items[first + i];
    }
    parser->open_items.count = first;
    return node->kind == EW_NODE_MAP ? remove_duplicate_keys(parser, node, explicit_count) : EW_OK;
}

static ew_result read_alias(parser_state *parser, ew_node *node) {
    const char *name = parser->token.anchor;
    for (size_t i = parser->anchors.count; i > 0; i--) {
        if (strcmp(parser->anchors.items[i - 1].name, name) == 0) {
            parser->node_count += parser->anchors.items[i - 1].node_count - 1;
            *node = parser->anchors.items[i - 1].node;
            return EW_OK;
        }
    }
    return EW_REJECT(node, parser->error, "*%.100s refers to no complete earlier anchor", name);
}

/* Precondition: the current token is the node's first. On return, it is the node's last. */
static ew_result read_node(parser_state *parser, int depth, ew_node *node) {
    const ew_token *token = &parser->token;
    *node = make_current_node(parser);
    const size_t initial_node_count = parser->node_count++;
    if (parser->node_count > EW_MAX_SCENE_NODES) {
        return EW_REJECT(node, parser->error,
                         "more than %d keys and values after expanding aliases",
                         EW_MAX_SCENE_NODES);
    }
    if (token->kind == EW_TOKEN_ALIAS) {
        return read_alias(parser, node);
    }
    const char *name = token->anchor;
    if (name) {
        name = ew_arena_copy_string(parser->arena, name, strlen(name), parser->error);
        EW_TRY(name ? EW_OK : EW_ERROR_MEMORY);
    }
    if (token->kind == EW_TOKEN_SCALAR) {
        node->text = ew_arena_copy_string(parser->arena, token->text, token->length, parser->error);
        EW_TRY(node->text ? EW_OK : EW_ERROR_MEMORY);
    } else {
        node->kind = token->kind == EW_TOKEN_MAP ? EW_NODE_MAP : EW_NODE_LIST;
        EW_TRY(read_items(parser, depth, node));
    }
    if (!name) {
        return EW_OK;
    }
    if (parser->anchors.count == MAX_ANCHORS) {
        return EW_REJECT(node, parser->error, "the file has more than %d anchors", MAX_ANCHORS);
    }
    EW_TRY(EW_RESERVE(&parser->arena->allocator, &parser->anchors, parser->anchors.count + 1,
                      parser->error));
    parser->anchors.items[parser->anchors.count++] =
        (anchor){name, *node, parser->node_count - initial_node_count};
    return EW_OK;
}

static ew_result read_stream(parser_state *parser, ew_node *root) {
    *root = make_current_node(parser);
    bool has_document = false;
    EW_TRY(read_next_token(parser));
    while (parser->token.kind != EW_TOKEN_END_OF_STREAM) {
        ew_node document;
        EW_TRY(read_node(parser, 0, &document));
        EW_TRY(read_next_token(parser));
        if (document.kind == EW_NODE_SCALAR && !*document.text) {
            continue;
        }
        if (has_document) {
            return EW_REJECT(&document, parser->error,
                             "the file has a second document; it must have one");
        }
        *root = document;
        has_document = true;
    }
    return EW_OK;
}

ew_result ew_node_parse(ew_arena *arena, ew_origin origin, const char *text, size_t size,
                        ew_node *root, ew_error *error) {
    parser_state parser = {
        .token = {.line = 1, .column = 1}, .arena = arena, .origin = origin, .error = error};
    EW_TRY(ew_tokenizer_open(arena, text, size, origin.has_line_numbers, &parser.tokenizer, error));
    const ew_result result = read_stream(&parser, root);
    ew_tokenizer_close(parser.tokenizer);
    ew_free(&arena->allocator, parser.anchors.items);
    ew_free(&arena->allocator, parser.open_items.items);
    return result;
}
