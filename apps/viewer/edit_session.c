#include "viewer/edit_session.h"

#include "host/atomic_file.h"

#include <errno.h>
#include <sys/stat.h>

/* Returns a value that changes when the file at `path` changes, or 0 if the file does not exist. */
static uint64_t get_file_fingerprint(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 ? (uint64_t)status.st_mtim.tv_sec * 1000000000 +
                                          status.st_mtim.tv_nsec + status.st_size + status.st_ino
                                    : 0;
}

static void watch_file(viewer_edit_session *editor, const char *path) {
    for (size_t i = 0; i < editor->watched_file_count; i++) {
        if (strcmp(editor->watched_files[i].path, path) == 0) {
            return;
        }
    }
    char *copy = editor->watched_file_count < VIEWER_MAX_WATCHED_FILES ? strdup(path) : nullptr;
    if (copy) {
        editor->watched_files[editor->watched_file_count++] =
            (viewer_watched_file){copy, get_file_fingerprint(path)};
    }
}

static void unwatch_files(viewer_edit_session *editor) {
    while (editor->watched_file_count > 0) {
        free(editor->watched_files[--editor->watched_file_count].path);
    }
}

static void set_name(viewer_edit_session *editor, const char *name) {
    memmove(editor->name, name, strlen(name) + 1);
    unwatch_files(editor);
    watch_file(editor, editor->name);
    editor->needs_reload = true;
}

static void truncate_history(viewer_edit_session *editor, size_t count) {
    while (editor->history_count > count) {
        viewer_document_free(&editor->history[--editor->history_count]);
    }
}

static void push_history(viewer_edit_session *editor, viewer_document document) {
    truncate_history(editor, editor->history_index + !editor->merges_edits);
    if (editor->history_count == VIEWER_MAX_HISTORY_COUNT) {
        viewer_document_free(editor->history);
        memmove(editor->history, editor->history + 1, --editor->history_count * sizeof document);
    }
    editor->history_index = editor->history_count++;
    editor->history[editor->history_index] = document;
    editor->needs_reload = true;
}

static bool has_text(const viewer_document *document, const char *text, size_t size) {
    return document->size == size && memcmp(document->text, text, size) == 0;
}

static ew_result set_saved_text(viewer_edit_session *editor, const char *text, size_t size,
                                ew_error *error) {
    viewer_document_free(&editor->saved);
    return viewer_document_create(&editor->saved, text, size, error);
}

static ew_result push_saved_text(viewer_edit_session *editor, const ew_scene_source *source,
                                 ew_error *error) {
    viewer_document document;
    EW_TRY(viewer_document_create(&document, source->text, source->size, error));
    editor->merges_edits = false;
    push_history(editor, document);
    return set_saved_text(editor, source->text, source->size, error);
}

ew_result viewer_editor_open(viewer_edit_session *editor, const char *name, ew_error *error) {
    ew_scene_source source = {name};
    EW_TRY(host_find_scene_text(&source, &editor->buffer, error));
    truncate_history(editor, 0);
    set_name(editor, name);
    return push_saved_text(editor, &source, error);
}

void viewer_editor_close(viewer_edit_session *editor) {
    truncate_history(editor, 0);
    unwatch_files(editor);
    viewer_document_free(&editor->saved);
    free(editor->buffer);
}

static ew_result read_and_watch(void *user, const char *path, const char **text, size_t *size,
                                ew_error *error) {
    viewer_edit_session *editor = user;
    watch_file(editor, path);
    return host_read_named_file((void *)&editor->buffer, path, text, size, error);
}

static ew_scene_source make_scene_source(viewer_edit_session *editor,
                                         const viewer_document *document) {
    return (ew_scene_source){editor->name, document->text, document->size, .read = read_and_watch,
                             .user = editor};
}

static ew_result check_scene(viewer_edit_session *editor, const viewer_document *document,
                             ew_error *error) {
    const ew_scene_source source = make_scene_source(editor, document);
    ew_scene *scene = nullptr;
    const ew_result result = ew_scene_load(&source, &scene, error);
    ew_scene_destroy(scene);
    return result;
}

ew_result viewer_editor_set_value(viewer_edit_session *editor, viewer_path path, const char *value,
                                  ew_error *error) {
    viewer_document edited;
    EW_TRY(viewer_document_set(viewer_editor_get_document(editor), path, value, &edited, error));
    if (check_scene(editor, viewer_editor_get_document(editor), nullptr) == EW_OK &&
        check_scene(editor, &edited, error) != EW_OK) {
        viewer_document_free(&edited);
        return EW_ERROR_INVALID;
    }
    push_history(editor, edited);
    editor->merges_edits = true;
    return EW_OK;
}

void viewer_editor_step_history(viewer_edit_session *editor, int step_count) {
    if (editor->history_index + step_count < editor->history_count) {
        editor->history_index += step_count;
        editor->merges_edits = false;
        editor->needs_reload = true;
    }
}

bool viewer_editor_is_saved(viewer_edit_session *editor) {
    return has_text(viewer_editor_get_document(editor), editor->saved.text, editor->saved.size);
}

/* Returns true if `name` is in the scene's directory, so that relative paths resolve to the same
 * files. */
static bool is_same_directory(const viewer_edit_session *editor, const char *name) {
    char directories[2][HOST_PATH_SIZE];
    return host_resolve_path(editor->name, ".", directories[0], nullptr) == EW_OK &&
           host_resolve_path(name, ".", directories[1], nullptr) == EW_OK &&
           get_file_fingerprint(directories[0]) == get_file_fingerprint(directories[1]);
}

ew_result viewer_editor_save(viewer_edit_session *editor, const char *name, ew_error *error) {
    const viewer_document *document = viewer_editor_get_document(editor);
    host_atomic_file output;
    if (strcmp(name, editor->name) != 0 && get_file_fingerprint(name) != 0) {
        return EW_FAIL(error, EW_ERROR_INVALID, "'%s' already exists; choose a new name", name);
    }
    if (editor->watched_file_count > 1 && !is_same_directory(editor, name)) {
        return EW_FAIL(error, EW_ERROR_INVALID,
                       "the scene uses '%s', so it must be saved in its current directory",
                       editor->watched_files[1].path);
    }
    EW_TRY(host_atomic_file_begin(&output, name, error));
    FILE *file = fopen(output.temporary_path, "wb");
    bool is_written = file && fwrite(document->text, 1, document->size, file) == document->size;
    is_written = file && fclose(file) == 0 && is_written;
    EW_TRY(host_atomic_file_end(
        &output,
        is_written
            ? EW_OK
            : EW_FAIL(error, HOST_ERROR_SYSTEM, "cannot write '%s': %s", name, strerror(errno)),
        error));
    set_name(editor, name);
    return set_saved_text(editor, document->text, document->size, error);
}

ew_result viewer_editor_poll_files(viewer_edit_session *editor, ew_error *error) {
    for (size_t i = 0; i < editor->watched_file_count; i++) {
        const uint64_t fingerprint = get_file_fingerprint(editor->watched_files[i].path);
        const bool has_changed = fingerprint != editor->watched_files[i].fingerprint;
        editor->watched_files[i].fingerprint = fingerprint;
        editor->needs_reload |= has_changed;
        if (has_changed && i == 0) {
            ew_scene_source source = {};
            EW_TRY(host_read_text((void *)&editor->buffer, editor->name, &source.text, &source.size,
                                  error));
            EW_TRY(has_text(&editor->saved, source.text, source.size)
                       ? EW_OK
                       : push_saved_text(editor, &source, error));
        }
    }
    return EW_OK;
}

static void watch_relative_file(viewer_edit_session *editor, const char *name) {
    char path[HOST_PATH_SIZE];
    if (name && host_resolve_path(editor->name, name, path, nullptr) == EW_OK) {
        watch_file(editor, path);
    }
}

ew_result viewer_editor_load_scene(viewer_edit_session *editor, host_loaded_scene *loaded_scene,
                                   ew_error *error) {
    const ew_scene_source source = make_scene_source(editor, viewer_editor_get_document(editor));
    const ew_result result = host_scene_parse(loaded_scene, &source, error);
    const ew_scene_state *state =
        loaded_scene->scene ? ew_scene_at(loaded_scene->scene, 0) : nullptr;
    for (size_t i = 0; state && i < state->asset_count; i++) {
        watch_relative_file(editor, state->assets[i].path);
    }
    for (size_t i = 0; state && i < state->body_count; i++) {
        watch_relative_file(editor, state->bodies[i].mesh);
    }
    auto paths = &loaded_scene->geometry.dependencies;
    for (size_t i = 0; i < paths->count; i += strlen(&paths->items[i]) + 1) {
        watch_file(editor, &paths->items[i]);
    }
    editor->needs_reload = false;
    return result;
}
