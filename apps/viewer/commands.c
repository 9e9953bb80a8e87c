/* The commands behind the viewer's buttons and shortcuts. */
#include "host/image.h"
#include "viewer/viewer.h"

#include <unistd.h>

bool viewer_confirm_discard(viewer *app) {
    const bool is_confirmed = app->has_warned_unsaved || viewer_editor_is_saved(&app->editor);
    if (!is_confirmed) {
        ew_error_write(
            &app->status,
            "There are unsaved edits. Save them, or repeat the command to discard them.");
    }
    app->has_warned_unsaved = !is_confirmed;
    return is_confirmed;
}

void viewer_open_scene(viewer *app, const char *name) {
    if (viewer_editor_open(&app->editor, name, &app->status) == EW_OK) {
        snprintf(app->file_name, sizeof app->file_name, "%s%s", name,
                 access(name, F_OK) == 0 ? "" : ".yaml");
        app->status.message[0] = '\0';
        app->is_new_scene = true;
        app->time = -1;
    }
}

void viewer_set_value(viewer *app, viewer_path path, const char *value) {
    app->has_warned_unsaved = false;
    app->status.message[0] = '\0';
    viewer_editor_set_value(&app->editor, path, value, &app->status);
}

void viewer_save_scene(viewer *app) {
    if (viewer_editor_save(&app->editor, app->file_name, &app->status) == EW_OK) {
        ew_error_write(&app->status, "Saved %s", app->file_name);
    }
}

static ew_result write_screenshot(host_render_session *session, const char *name, uint8_t *pixels,
                                  ew_error *error) {
    host_atomic_file output;
    EW_TRY(pixels ? host_session_read_image(session, pixels, error) : ew_out_of_memory(error));
    EW_TRY(host_atomic_file_begin(&output, name, error));
    return host_atomic_file_end(
        &output,
        host_write_png(&output, session->desc.width, session->desc.height, pixels, false, error),
        error);
}

void viewer_save_screenshot(viewer *app) {
    if (!app->preview) {
        return;
    }
    char name[32];
    unsigned number = 1;
    do {
        snprintf(name, sizeof name, "emberwake_%03u.png", number++);
    } while (access(name, F_OK) == 0);
    host_render_session *session = &app->preview->session;
    uint8_t *pixels = malloc(4 * (size_t)session->desc.width * session->desc.height);
    if (write_screenshot(session, name, pixels, &app->status) == EW_OK) {
        ew_error_write(&app->status, "Wrote %s", name);
    }
    free(pixels);
}

static void set_point(viewer *app, const char *key, ew_vec3 point) {
    char value[96];
    snprintf(value, sizeof value, "[%.9g, %.9g, %.9g]", point.x, point.y, point.z);
    viewer_set_value(app, (viewer_path){{"camera", key}}, value);
}

void viewer_store_camera(viewer *app) {
    set_point(app, "position", app->orbit_camera.position);
    set_point(app, "target", app->orbit_camera.target);
    app->is_orbiting = false;
}
