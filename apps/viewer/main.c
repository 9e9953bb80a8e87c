/* The executable behind `emberwake view`, which passes it SCENE WIDTH HEIGHT TIME QUALITY
 * [ADAPTER]. It is separate so that the other commands do not depend on a windowing library. */
#include "core/math.h"
#include "viewer/viewer.h"

/* The maximum clock advance per frame. Without it, each slow frame would make the next one
 * slower. */
static constexpr double MAX_FRAME_SECONDS = 0.1;
static constexpr double FILE_POLL_INTERVAL_MS = 100;

static ew_result run_event_loop(viewer *app, ew_error *error) {
    double last_frame_ms = host_get_time_ms();
    double last_poll_ms = last_frame_ms;
    for (;;) {
        char title[HOST_PATH_SIZE + 32];
        snprintf(title, sizeof title, "%s%s - Emberwake", app->editor.name,
                 viewer_editor_is_saved(&app->editor) ? "" : " *");
        const bool is_closing = viewer_window_begin_frame(&app->window, title, !app->is_playing);
        if ((is_closing || ui_is_pressed(UI_QUIT)) && viewer_confirm_discard(app)) {
            return EW_OK;
        }
        const double now_ms = host_get_time_ms();
        if (now_ms - last_poll_ms > FILE_POLL_INTERVAL_MS) {
            viewer_editor_poll_files(&app->editor, &app->status);
            last_poll_ms = now_ms;
        }
        viewer_orbit_camera(app, ui_get_mouse_input());
        viewer_update_preview(app, ew_min((now_ms - last_frame_ms) / 1000, MAX_FRAME_SECONDS));
        last_frame_ms = now_ms;
        viewer_show_panels(app);
        app->editor.merges_edits &= ui_is_item_active();
        EW_TRY(viewer_window_end_frame(&app->window, error));
    }
}

int main(int argc, char **argv) {
    static viewer app = {.is_playing = true, .speed = 1, .requested.with_timings = true};
    if (argc < 6) {
        fputs("run 'emberwake view SCENE'\n", stderr);
        return 2;
    }
    app.governor = ew_governor_default(0);
    viewer_open_scene(&app, argv[1]);
    if (!app.is_new_scene) {
        fprintf(stderr, "%s\n", app.status.message);
        return 2;
    }
    app.time = strtod(argv[4], nullptr);
    app.requested.quality = (ew_quality)strtol(argv[5], nullptr, 10);
    ew_error error = {};
    ew_result result = viewer_window_open(&app.window, (int)strtol(argv[2], nullptr, 10),
                                          (int)strtol(argv[3], nullptr, 10), argv[6], &error);
    result = result == EW_OK ? run_event_loop(&app, &error) : result;
    viewer_close_previews(&app);
    viewer_editor_close(&app.editor);
    viewer_window_close(&app.window);
    if (result != EW_OK) {
        fprintf(stderr, "%s\n", error.message);
    }
    return result == EW_ERROR_INVALID ? 2 : result != EW_OK;
}
