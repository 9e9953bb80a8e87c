/* The side panel, the timeline, and the overlays on the viewport. */
#include "core/math.h"
#include "host/image_overlay.h"
#include "viewer/viewer.h"

enum {
    SIDE_PANEL_WIDTH = 400,
    HEADER_HEIGHT = 164,
    TIMELINE_HEIGHT = 38,
    MAX_SCENE_COUNT = 256,
};

static constexpr double FRAME_SECONDS = 1.0 / 60;

ui_rectangle viewer_get_viewport(const viewer *app) {
    return (ui_rectangle){SIDE_PANEL_WIDTH, 0, (float)(app->window.width - SIDE_PANEL_WIDTH),
                          (float)(app->window.height - TIMELINE_HEIGHT)};
}

static void show_file_controls(viewer *app) {
    const char *scenes[MAX_SCENE_COUNT + 1] = {};
    for (size_t i = 0; i < MAX_SCENE_COUNT; i++) {
        scenes[i] = host_get_builtin_name(i);
    }
    int index = -1;
    if (ui_combo("built-in scenes", &index, scenes, app->editor.name) &&
        viewer_confirm_discard(app)) {
        viewer_open_scene(app, scenes[index]);
    }
    ui_input_text("##file", "a file", app->file_name, sizeof app->file_name, false);
    ui_same_line();
    if (ui_button("Save") || ui_is_pressed(UI_SAVE)) {
        viewer_save_scene(app);
    }
    ui_set_tooltip("Ctrl+S. Comments and layout are kept.");
    ui_same_line();
    if (ui_button("Open") && viewer_confirm_discard(app)) {
        char name[sizeof app->file_name];
        viewer_open_scene(app, memcpy(name, app->file_name, sizeof name));
    }
    if (ui_button("Undo") || ui_is_pressed(UI_UNDO)) {
        viewer_editor_step_history(&app->editor, -1);
    }
    ui_same_line();
    if (ui_button("Redo") || ui_is_pressed(UI_REDO)) {
        viewer_editor_step_history(&app->editor, 1);
    }
    ui_same_line();
    if (ui_button("Screenshot") || ui_is_pressed(UI_SCREENSHOT)) {
        viewer_save_screenshot(app);
    }
    if (app->is_orbiting && (ui_same_line(), ui_button("Keep view"))) {
        viewer_store_camera(app);
    }
    if (app->is_orbiting && (ui_same_line(), ui_button("Reset"))) {
        app->is_orbiting = false;
        app->needs_redraw = true;
    }
}

static void show_render_settings(viewer *app) {
    int debug = (int)app->requested.debug;
    int quality = (int)app->requested.quality;
    app->editor.needs_reload |= ui_combo("debug view", &debug, ew_debug_view_names(), "");
    app->needs_redraw |= ui_combo("quality", &quality, ew_quality_names(), "");
    app->requested.debug = (ew_debug_view)debug;
    app->requested.quality = (ew_quality)quality;
}

static void show_counters(viewer *app) {
    const host_render_session *session = &app->preview->session;
    const ew_counters counters = ew_world_counters(session->world);
    char text[512];
    app->needs_redraw |= ui_edit_numbers("budget", &app->governor.budget, 1, 0, 1000, "ms");
    ui_set_tooltip("Lowers the quality to keep the library's passes within this. 0 is off.");
    snprintf(text, sizeof text,
             "Drawn at %s on %s\nParticles allocated: %llu of %llu\nSpawned %llu, dropped %llu, "
             "compacted %llu\nGPU memory: %.1f MiB",
             ew_quality_names()[session->desc.quality], app->window.device.adapter,
             (unsigned long long)counters.held, (unsigned long long)counters.budget,
             (unsigned long long)counters.spawned, (unsigned long long)counters.dropped,
             (unsigned long long)counters.compacted, (double)counters.gpu_bytes / (1 << 20));
    ui_text(text);
    for (const viewer_graph *graph = app->graphs; graph < app->graphs + app->graph_count; graph++) {
        snprintf(text, sizeof text, "%s: %.2f ms", graph->label,
                 graph->ms[app->frame_count % VIEWER_GRAPH_FRAME_COUNT]);
        ui_push_id(graph->label);
        ui_plot_lines(text, graph->ms, VIEWER_GRAPH_FRAME_COUNT,
                      (int)((app->frame_count + 1) % VIEWER_GRAPH_FRAME_COUNT));
        ui_pop_id();
    }
}

static void show_side_panel(viewer *app) {
    ui_begin_panel("header", (ui_rectangle){0, 0, SIDE_PANEL_WIDTH, HEADER_HEIGHT}, false);
    show_file_controls(app);
    show_render_settings(app);
    ui_set_next_width(-1);
    ui_input_text("##filter", "Find a parameter (Ctrl+F)", app->filter, sizeof app->filter,
                  ui_is_pressed(UI_FIND));
    ui_end_panel();
    ui_begin_panel("properties",
                   (ui_rectangle){0, HEADER_HEIGHT, SIDE_PANEL_WIDTH,
                                  (float)(app->window.height - HEADER_HEIGHT)},
                   false);
    if (app->preview && !*app->filter && ui_begin_group("Counters and timings", false, false)) {
        show_counters(app);
        ui_end_group();
    }
    if (app->preview && !app->is_new_scene) {
        viewer_show_properties(app);
    }
    ui_end_panel();
}

static void seek_to_time(viewer *app, double time) {
    app->time = ew_clamp(time, 0, EW_MAX_SECONDS);
    app->is_playing = false;
    app->needs_redraw = true;
}

static void show_timeline(viewer *app, ui_rectangle viewport) {
    ui_begin_panel("timeline",
                   (ui_rectangle){viewport.x, viewport.height, viewport.width, TIMELINE_HEIGHT},
                   false);
    app->is_playing ^=
        ui_button(app->is_playing ? "Pause###play" : "Play ###play") || ui_is_pressed(UI_PLAY);
    ui_set_tooltip("Space. Home goes to the scene's own time.");
    ui_same_line();
    if (ui_button("<") || ui_is_pressed(UI_BACK)) {
        seek_to_time(app, app->time - FRAME_SECONDS);
    }
    ui_same_line();
    if (ui_button(">") || ui_is_pressed(UI_FORWARD)) {
        seek_to_time(app, app->time + FRAME_SECONDS);
    }
    if (ui_is_pressed(UI_HOME)) {
        seek_to_time(app, viewer_get_scene_state(app)->time);
    }
    double time = app->time;
    ui_same_line();
    ui_set_next_width((float)ew_max(viewport.width - 370, viewport.width / 4));
    if (ui_edit_numbers("of", &time, 1, 0, app->duration, "s")) {
        seek_to_time(app, time);
    }
    ui_same_line();
    ui_set_next_width(70);
    ui_edit_numbers("at", &app->duration, 1, FRAME_SECONDS, EW_MAX_SECONDS, "s");
    ui_same_line();
    ui_set_next_width(-1);
    ui_edit_numbers("##speed", &app->speed, 1, 0.01, 4, "x");
    ui_end_panel();
}

static void show_legend(const ew_debug_legend *legend, ui_rectangle viewport) {
    const float height = legend->most > 0 ? 48 : 30;
    const float scale_height = legend->most > 0 ? EW_SCALE_HEIGHT : 0;
    ui_begin_panel(
        "legend",
        (ui_rectangle){viewport.x, viewport.height - height - scale_height, viewport.width, height},
        true);
    ui_text(legend->help);
    for (int i = 0; legend->most > 0 && i <= 4; i++) {
        char label[16];
        snprintf(label, sizeof label, "%g", host_get_scale_value(legend, i / 4.0));
        ui_scale_label(label, (float)i / 4);
    }
    ui_end_panel();
}

void viewer_show_panels(viewer *app) {
    const ui_rectangle viewport = viewer_get_viewport(app);
    show_side_panel(app);
    if (app->preview) {
        ui_draw_background_image(app->preview->session.display.view, viewport);
        show_timeline(app, viewport);
    }
    if (app->preview && app->preview->session.desc.debug != EW_DEBUG_NONE) {
        show_legend(ew_debug_view_legend(app->preview->session.desc.debug), viewport);
    }
    if (*app->load_error.message || *app->status.message) {
        ui_begin_panel("messages", (ui_rectangle){viewport.x, 0, viewport.width, 0}, true);
        if (*app->load_error.message) {
            ui_warning(app->load_error.message);
        }
        if (*app->status.message) {
            ui_text(app->status.message);
        }
        ui_end_panel();
    }
}
