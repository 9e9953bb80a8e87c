/* A scene's text, edited in place so that its comments and layout are preserved. */
#ifndef VIEWER_DOCUMENT_H
#define VIEWER_DOCUMENT_H

#include <emberwake/base.h>

#include <yaml.h>

#define VIEWER_MAX_PATH_DEPTH 6

/* A key path from the root, terminated by the first nullptr. */
typedef struct viewer_path {
    const char *keys[VIEWER_MAX_PATH_DEPTH];
} viewer_path;

viewer_path viewer_path_append(viewer_path map, const char *key);

/* A zeroed struct is an empty document. */
typedef struct viewer_document {
    char *text;
    size_t size;
    bool is_editable; /* The text is valid YAML in UTF-8. */
    yaml_document_t tree;
} viewer_document;

/* Initializes `document` with a copy of `text`. */
ew_result viewer_document_create(viewer_document *document, const char *text, size_t size,
                                 ew_error *error);
void viewer_document_free(viewer_document *document);

/* Returns the node at `path`, or nullptr if the text does not contain that key explicitly. */
const yaml_node_t *viewer_document_find(viewer_document *document, viewer_path path);

/* Creates `edited`, a copy of `document` in which `path` has `value`, a single line of YAML. */
ew_result viewer_document_set(viewer_document *document, viewer_path path, const char *value,
                              viewer_document *edited, ew_error *error);

#endif
