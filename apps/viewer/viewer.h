/* The viewer's state, and the functions of its modules. */
#ifndef VIEWER_VIEWER_H
#define VIEWER_VIEWER_H

#include "host/render_session.h"
#include "viewer/edit_session.h"
#include "viewer/window.h"

enum {
    VIEWER_GRAPH_FRAME_COUNT = 120
};

typedef struct viewer_preview {
    host_loaded_scene loaded_scene;
    host_render_session session;
} viewer_preview;

typedef struct viewer_graph {
    const char *label;
    float ms[VIEWER_GRAPH_FRAME_COUNT];
} viewer_graph;

typedef struct viewer {
    viewer_window window;
    viewer_edit_session editor;
    viewer_preview previews[2];
    viewer_preview *preview; /* The last preview that rendered successfully, or nullptr. */
    host_session_desc requested;
    /* Why the current text failed to load. It is empty if the text is displayed. */
    ew_error load_error;
    ew_error status; /* The message of the last command. */

    bool is_playing, needs_redraw;
    bool is_new_scene; /* The next preview is of a different scene. */
    double time, speed, duration;
    ew_scene_camera orbit_camera;
    bool is_orbiting;
    ew_governor governor;

    viewer_graph graphs[1 + EW_MAX_TIMINGS]; /* The whole frame, then each pass. */
    size_t graph_count, frame_count;
    char filter[64];
    char file_name[HOST_PATH_SIZE];
    bool has_warned_unsaved;
} viewer;

/* Defined in playback.c. */
/* Advances the time by `seconds`, reloads the scene if it has changed, and draws it. */
void viewer_update_preview(viewer *app, double seconds);
void viewer_close_previews(viewer *app);
const ew_scene_state *viewer_get_scene_state(const viewer *app);
void viewer_orbit_camera(viewer *app, ui_mouse_input input);

/* Defined in commands.c. Each command writes its message to `app->status`. */
void viewer_open_scene(viewer *app, const char *name);
void viewer_set_value(viewer *app, viewer_path path, const char *value);
void viewer_save_scene(viewer *app);
void viewer_save_screenshot(viewer *app);
void viewer_store_camera(viewer *app);
/* Returns true if the scene may be discarded. With unsaved edits, the first call warns and returns
 * false, and a second call returns true. */
bool viewer_confirm_discard(viewer *app);

/* Defined in panels.c. The viewport is the part of the window that shows the scene. */
ui_rectangle viewer_get_viewport(const viewer *app);
void viewer_show_panels(viewer *app);

/* Defined in property_editor.c. */
void viewer_show_properties(viewer *app);

#endif
