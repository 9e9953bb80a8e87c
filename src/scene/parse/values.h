/* Reads YAML nodes into descs, as described by their field tables. */
#ifndef EW_SCENE_PARSE_VALUES_H
#define EW_SCENE_PARSE_VALUES_H

#include "scene/scene.h"
#include "scene/yaml/node.h"

/* The CSV file that was read last, which consecutive keyed inputs share. */
typedef struct ew_csv_file {
    const char *path;
    char *cells; /* The output of ew_csv_split. The reader's creator frees it. */
    char delimiter;
} ew_csv_file;

typedef struct ew_reader {
    ew_scene *scene;
    ew_error *error;
    const ew_scene_source *source; /* nullptr if no file can be read. */
    ew_csv_file csv;
} ew_reader;

/* Fails unless `node` is a map or is empty, as in "bodies:" with no entries. */
ew_result ew_reader_expect_map(ew_reader *reader, const ew_node *node, const char *name);

ew_result ew_read_text(ew_reader *reader, const ew_node *node, const char *name, const char **text);
ew_result ew_read_choice(ew_reader *reader, const ew_node *node, const char *noun,
                         const char *const *choices, int *index);

/* Parses and validates `node` as a value of `field`, into `values`. It modifies no desc. */
ew_result ew_read_value(ew_reader *reader, const ew_node *node, const ew_field *field,
                        double *values);

/* Reads every key of `map` into `desc`, and adds a track for each keyed field. `extra_keys` is a
 * nullptr-terminated list of the keys that the caller reads itself. Any other unknown key is an
 * error. */
ew_result ew_read_fields(ew_reader *reader, const ew_node *map, const ew_field_table *table,
                         void *desc, const char *const *extra_keys);

typedef struct ew_field_binding {
    const ew_field_table *table;
    void *desc;
} ew_field_binding;

/* Like ew_read_fields, for a map that contains the keys of `count` tables. */
ew_result ew_read_bindings(ew_reader *reader, const ew_node *map, const ew_field_binding *bindings,
                           size_t count, const char *const *extra_keys);

#endif
