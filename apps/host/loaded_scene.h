/* A scene loaded from a file or by built-in name, with its geometry and assets. It needs no GPU. */
#ifndef HOST_LOADED_SCENE_H
#define HOST_LOADED_SCENE_H

#include "host/scene_assets.h"

typedef struct host_loaded_scene {
    ew_scene *scene;
    host_geometry geometry;
    host_scene_assets assets;
    bool has_debris, has_smoke;
} host_loaded_scene;

/* Both functions return nullptr if `index` is past the last built-in scene. */
const char *host_get_builtin_name(size_t index);
const char *host_get_builtin_text(size_t index);

/* Returns the text of the built-in scene `name`, or returns nullptr and sets `error`. */
const char *host_find_builtin_scene(const char *name, ew_error *error);

/* Reads a file as it is. `user` points to a `char *` buffer, which each call replaces and which the
 * caller frees. */
ew_result host_read_text(void *user, const char *path, const char **text, size_t *size,
                         ew_error *error);
/* An ew_scene_source.read callback. It is host_read_text, except that it decodes CSV to UTF-8. */
ew_result host_read_named_file(void *user, const char *path, const char **text, size_t *size,
                               ew_error *error);
/* Sets the text of `source` from the file or built-in scene `source->name`. A file is read into
 * `*buffer`, which the caller frees. */
ew_result host_find_scene_text(ew_scene_source *source, char **buffer, ew_error *error);

/* `name` is a file path or, if no such file exists, a built-in scene. Free `loaded_scene` even if
 * this fails. */
ew_result host_scene_load(host_loaded_scene *loaded_scene, const char *name,
                          const char *const *overrides, size_t override_count, ew_error *error);

/* Mesh paths are relative to the directory of `source->name`. */
ew_result host_scene_parse(host_loaded_scene *loaded_scene, const ew_scene_source *source,
                           ew_error *error);
void host_scene_free(host_loaded_scene *loaded_scene);

#endif
