/* The scene being edited: its text, its undo history, and the files that it depends on. */
#ifndef VIEWER_EDIT_SESSION_H
#define VIEWER_EDIT_SESSION_H

#include "host/loaded_scene.h"
#include "viewer/document.h"

enum {
    VIEWER_MAX_HISTORY_COUNT = 256,
    VIEWER_MAX_WATCHED_FILES = 1024,
};

typedef struct viewer_watched_file {
    char *path;
    uint64_t fingerprint;
} viewer_watched_file;

typedef struct viewer_edit_session {
    char name[HOST_PATH_SIZE]; /* A file path, or the name of a built-in scene. */
    viewer_document history[VIEWER_MAX_HISTORY_COUNT];
    size_t history_count, history_index;
    viewer_document saved;
    bool merges_edits; /* The next edit replaces the last undo step, as during a drag. */
    bool needs_reload; /* Something has changed since the scene was last loaded. */
    viewer_watched_file watched_files[VIEWER_MAX_WATCHED_FILES]; /* The first is the scene file. */
    size_t watched_file_count;
    char *buffer;
} viewer_edit_session;

static inline viewer_document *viewer_editor_get_document(viewer_edit_session *editor) {
    return &editor->history[editor->history_index];
}

/* If the scene's text cannot be read, `editor` is unchanged. */
ew_result viewer_editor_open(viewer_edit_session *editor, const char *name, ew_error *error);
void viewer_editor_close(viewer_edit_session *editor);

/* Rejects an edit that would make a valid scene invalid. */
ew_result viewer_editor_set_value(viewer_edit_session *editor, viewer_path path, const char *value,
                                  ew_error *error);
/* `step_count` is -1 to undo and 1 to redo. */
void viewer_editor_step_history(viewer_edit_session *editor, int step_count);

bool viewer_editor_is_saved(viewer_edit_session *editor);
ew_result viewer_editor_save(viewer_edit_session *editor, const char *name, ew_error *error);

/* Checks the watched files for changes. A changed scene file becomes a new undo step. */
ew_result viewer_editor_poll_files(viewer_edit_session *editor, ew_error *error);

/* Free `loaded_scene` even if this fails. */
ew_result viewer_editor_load_scene(viewer_edit_session *editor, host_loaded_scene *loaded_scene,
                                   ew_error *error);

#endif
