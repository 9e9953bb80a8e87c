/* Finds the text of a scene, in a file or among the built-in scenes. */
#include "host/loaded_scene.h"

#include "builtin_scenes.h"
#include "core/name_lookup.h"
#include "host/csv_text.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const ew_embedded_file *const builtins[] = {BUILTIN_SCENES_LIST};

const char *host_get_builtin_name(size_t index) {
    return index < EW_COUNT(builtins) ? builtins[index]->name : nullptr;
}

const char *host_get_builtin_text(size_t index) {
    return index < EW_COUNT(builtins) ? builtins[index]->text : nullptr;
}

const char *host_find_builtin_scene(const char *name, ew_error *error) {
    const char *names[EW_COUNT(builtins) + 1] = {};
    for (size_t i = 0; i < EW_COUNT(builtins); i++) {
        names[i] = builtins[i]->name;
    }
    const int index = ew_name_find(names, "built-in scene", name, error);
    return index < 0 ? nullptr : builtins[index]->text;
}

ew_result host_read_text(void *user, const char *path, const char **text, size_t *size,
                         ew_error *error) {
    char **buffer = (char **)user;
    /* One byte more than the limit is enough for the loader to reject an oversized file. */
    free(*buffer);
    *buffer = malloc(EW_MAX_SCENE_BYTES + 1);
    FILE *file = *buffer ? fopen(path, "rb") : nullptr;
    *text = *buffer;
    *size = file ? fread(*buffer, 1, EW_MAX_SCENE_BYTES + 1, file) : 0;
    const ew_result result =
        file && !ferror(file) ? EW_OK
                              : EW_FAIL(error, EW_ERROR_INVALID, "%s: %s", path, strerror(errno));
    if (file) {
        fclose(file);
    }
    return result;
}

ew_result host_read_named_file(void *user, const char *path, const char **text, size_t *size,
                               ew_error *error) {
    static const char *const source_extensions[] = {".yaml", ".yml", ".json", ".wgsl", nullptr};
    const char *dot = strrchr(path, '.');
    if (dot && ew_name_find(source_extensions, "", dot, nullptr) >= 0) {
        return host_read_text(user, path, text, size, error);
    }
    char **buffer = (char **)user;
    free(*buffer);
    const ew_result result = host_read_csv_text(path, buffer, size, error);
    *text = *buffer;
    return result;
}

ew_result host_find_scene_text(ew_scene_source *source, char **buffer, ew_error *error) {
    const char *name = source->name;
    struct stat status;
    if (strpbrk(name, "./") || (stat(name, &status) == 0 && !S_ISDIR(status.st_mode))) {
        return host_read_text((void *)buffer, name, &source->text, &source->size, error);
    }
    source->text = host_find_builtin_scene(name, error);
    if (!source->text) {
        return EW_FAIL(error, EW_ERROR_INVALID, "no such file, and %s", error->message);
    }
    source->size = strlen(source->text);
    return EW_OK;
}

ew_result host_scene_load(host_loaded_scene *loaded_scene, const char *name,
                          const char *const *overrides, size_t override_count, ew_error *error) {
    *loaded_scene = (host_loaded_scene){};
    char *scene_text = nullptr;
    char *preset_text = nullptr;
    ew_scene_source source = {.name = name,
                              .overrides = overrides,
                              .override_count = override_count,
                              .read = host_read_named_file,
                              .user = (void *)&preset_text};
    ew_result result = host_find_scene_text(&source, &scene_text, error);
    result = result == EW_OK ? host_scene_parse(loaded_scene, &source, error) : result;
    free(scene_text);
    free(preset_text);
    return result;
}
