#include "viewer/document.h"

#include "core/memory.h"

#include <ctype.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

viewer_path viewer_path_append(viewer_path map, const char *key) {
    size_t depth = 0;
    while (map.keys[depth]) {
        depth++;
    }
    map.keys[depth] = key;
    return map;
}

/* Takes ownership of `text`, which must be null-terminated. */
static ew_result parse_document(viewer_document *document, char *text, size_t size,
                                ew_error *error) {
    yaml_parser_t parser;
    *document = (viewer_document){text, size};
    if (!text || !yaml_parser_initialize(&parser)) {
        return ew_out_of_memory(error);
    }
    yaml_parser_set_input_string(&parser, (const unsigned char *)text, size);
    document->is_editable = strlen(text) == size && yaml_parser_load(&parser, &document->tree);
    yaml_parser_delete(&parser);
    return EW_OK;
}

ew_result viewer_document_create(viewer_document *document, const char *text, size_t size,
                                 ew_error *error) {
    char *copy = calloc(size + 1, 1);
    return parse_document(document, copy ? memcpy(copy, text, size) : nullptr, size, error);
}

void viewer_document_free(viewer_document *document) {
    if (document->is_editable) {
        yaml_document_delete(&document->tree);
    }
    free(document->text);
    *document = (viewer_document){};
}

static const yaml_node_t *get_node(viewer_document *document, int index) {
    return yaml_document_get_node(&document->tree, index);
}

static const yaml_node_pair_t *find_pair(viewer_document *document, const yaml_node_t *map,
                                         const char *key) {
    if (!map || map->type != YAML_MAPPING_NODE) {
        return nullptr;
    }
    for (const yaml_node_pair_t *pair = map->data.mapping.pairs.start;
         pair < map->data.mapping.pairs.top; pair++) {
        const yaml_node_t *name = get_node(document, pair->key);
        if (name->type == YAML_SCALAR_NODE &&
            strcmp((const char *)name->data.scalar.value, key) == 0) {
            return pair;
        }
    }
    return nullptr;
}

const yaml_node_t *viewer_document_find(viewer_document *document, viewer_path path) {
    const yaml_node_t *node = document->is_editable ? get_node(document, 1) : nullptr;
    for (const char *const *key = path.keys; *key; key++) {
        const yaml_node_pair_t *pair = find_pair(document, node, *key);
        node = pair ? get_node(document, pair->value) : nullptr;
    }
    return node;
}

/* A libyaml mark counts characters, not bytes, and excludes any byte-order mark. */
static const char *get_text_position(const viewer_document *document, yaml_mark_t mark) {
    const char *cursor =
        document->text + (strncmp(document->text, BYTE_ORDER_MARK, 3) == 0 ? 3 : 0);
    for (size_t i = 0; i < mark.index && *cursor; i++) {
        do {
            cursor++;
        } while ((*cursor & 0xc0) == 0x80);
    }
    return cursor;
}

/* An alias has the marks of its anchor's node, which precedes the alias's key. */
static bool is_alias(viewer_document *document, const yaml_node_pair_t *pair) {
    return get_node(document, pair->value)->start_mark.index <
           get_node(document, pair->key)->end_mark.index;
}

static bool is_block(const yaml_node_t *node) {
    return (node->type == YAML_MAPPING_NODE &&
            node->data.mapping.style == YAML_BLOCK_MAPPING_STYLE) ||
           (node->type == YAML_SEQUENCE_NODE &&
            node->data.sequence.style == YAML_BLOCK_SEQUENCE_STYLE);
}

/* A block's end mark is after any trailing comments, so this returns the end of its last value. */
static const char *get_value_end(viewer_document *document, const yaml_node_pair_t *pair) {
    if (is_alias(document, pair)) {
        const char *asterisk =
            strchr(get_text_position(document, get_node(document, pair->key)->end_mark), '*');
        return asterisk ? asterisk + strcspn(asterisk, " \t\r\n,}]")
                        : document->text + document->size;
    }
    const yaml_node_t *node = get_node(document, pair->value);
    while (is_block(node) && node->type == YAML_SEQUENCE_NODE) {
        const yaml_node_t *last = get_node(document, node->data.sequence.items.top[-1]);
        if (last->start_mark.index <= node->start_mark.index) {
            return get_text_position(document, node->end_mark);
        }
        node = last;
    }
    return is_block(node) ? get_value_end(document, node->data.mapping.pairs.top - 1)
                          : get_text_position(document, node->end_mark);
}

/* An edit that replaces the text from `start` to `end` with what is written to `stream`. */
typedef struct text_edit {
    viewer_document *document;
    FILE *stream;
    const char *start, *end;
    /* The quote around keys and strings. It is empty unless the document is JSON. */
    const char *quote;
} text_edit;

/* Writes `value`, nested in one map for each of `keys`. */
static void write_value(const text_edit *edit, const char *const *keys, const char *value) {
    if (*keys) {
        fprintf(edit->stream, "{%s%s%s: ", edit->quote, *keys, edit->quote);
        write_value(edit, keys + 1, value);
        fputc('}', edit->stream);
        return;
    }
    const bool is_string =
        isalpha((unsigned char)*value) && strcmp(value, "true") != 0 && strcmp(value, "false") != 0;
    fprintf(edit->stream, "%s%s%s", is_string ? edit->quote : "", value,
            is_string ? edit->quote : "");
}

static void write_pair(const text_edit *edit, const char *const *keys, const char *value) {
    fprintf(edit->stream, "%s%s%s: ", edit->quote, *keys, edit->quote);
    write_value(edit, keys + 1, value);
}

static void add_pair(text_edit *edit, const yaml_node_t *map, const char *const *keys,
                     const char *value) {
    viewer_document *document = edit->document;
    const yaml_node_pair_t *last = map->data.mapping.pairs.top - 1;
    if (last < map->data.mapping.pairs.start) {
        edit->start = get_text_position(document, map->end_mark) - 1;
    } else if (is_block(map)) {
        edit->start = get_value_end(document, last);
        edit->start += strcspn(edit->start, "\r\n");
        fprintf(edit->stream, "%s%*s", strchr(document->text, '\r') ? "\r\n" : "\n",
                (int)get_node(document, last->key)->start_mark.column, "");
    } else {
        edit->start = get_value_end(document, last);
        fputs(", ", edit->stream);
    }
    edit->end = edit->start;
    write_pair(edit, keys, value);
}

/* An anchor is preserved. An alias of a map is replaced by a merge key, so that other aliases of
 * that map are unaffected. */
static void replace_value(text_edit *edit, const yaml_node_pair_t *pair, const char *const *keys,
                          const char *value) {
    viewer_document *document = edit->document;
    const char *after_key = get_text_position(document, get_node(document, pair->key)->end_mark);
    const char *colon = after_key + strspn(after_key, " \t");
    const char *first = colon + (*colon == ':');
    first += strspn(first, " \t");
    edit->start = after_key;
    edit->end = get_value_end(document, pair);
    const int anchor_length = *first == '&' ? (int)strcspn(first, " \t\r\n") : 0;
    if (first < edit->end && !strchr("#\r\n", *first)) {
        edit->start = first;
    } else {
        fputs(": ", edit->stream);
    }
    fprintf(edit->stream, "%.*s%s", anchor_length, first, anchor_length ? " " : "");
    if (*keys && *first == '*') {
        fprintf(edit->stream, "{<<: %.*s, ", (int)(edit->end - first), first);
        write_pair(edit, keys, value);
        fputc('}', edit->stream);
    } else {
        write_value(edit, keys, value);
    }
}

static void plan_edit(text_edit *edit, const yaml_node_t *map, const char *const *keys,
                      const char *value) {
    const yaml_node_pair_t *pair = find_pair(edit->document, map, *keys);
    const yaml_node_t *child = pair ? get_node(edit->document, pair->value) : nullptr;
    if (!child) {
        add_pair(edit, map, keys, value);
    } else if (keys[1] && child->type == YAML_MAPPING_NODE && !is_alias(edit->document, pair)) {
        plan_edit(edit, child, keys + 1, value);
    } else {
        replace_value(edit, pair, keys + 1, value);
    }
}

ew_result viewer_document_set(viewer_document *document, viewer_path path, const char *value,
                              viewer_document *edited, ew_error *error) {
    const yaml_node_t *root = viewer_document_find(document, (viewer_path){});
    if (!root || root->type != YAML_MAPPING_NODE) {
        return EW_FAIL(error, EW_ERROR_INVALID,
                       "editing requires a scene that is valid YAML in UTF-8");
    }
    char *inserted = nullptr;
    size_t size = 0;
    const char *root_start = get_text_position(document, root->start_mark);
    text_edit edit = {document, open_memstream(&inserted, &size),
                      .quote = root_start[strspn(root_start, "{ \t\r\n")] == '"' ? "\"" : ""};
    if (!edit.stream) {
        return ew_out_of_memory(error);
    }
    plan_edit(&edit, root, path.keys, value);
    char *text = nullptr;
    const int length = fclose(edit.stream) == 0
                           ? asprintf(&text, "%.*s%s%s", (int)(edit.start - document->text),
                                      document->text, inserted, edit.end)
                           : -1;
    free(inserted);
    EW_TRY(parse_document(edited, length < 0 ? nullptr : text, (size_t)length, error));
    if (!edited->is_editable) {
        viewer_document_free(edited);
        return EW_FAIL(error, EW_ERROR_INVALID,
                       "the value contains an anchor, or uses syntax that the editor cannot "
                       "change; edit it in the file");
    }
    return EW_OK;
}
