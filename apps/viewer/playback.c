/* Plays and draws the last version of the scene that loaded successfully. */
#include "core/math.h"
#include "viewer/viewer.h"

static void close_preview(viewer_preview *preview) {
    host_session_close(&preview->session);
    host_scene_free(&preview->loaded_scene);
}

void viewer_close_previews(viewer *app) {
    close_preview(&app->previews[0]);
    close_preview(&app->previews[1]);
}

const ew_scene_state *viewer_get_scene_state(const viewer *app) {
    return ew_scene_at(app->preview->loaded_scene.scene, ew_ticks_from_seconds(app->time));
}

static ew_result draw_frame(viewer *app, host_render_session *session, ew_error *error) {
    session->camera = app->is_orbiting ? &app->orbit_camera : nullptr;
    session->desc.quality =
        app->governor.budget > 0 ? app->governor.quality : app->requested.quality;
    return host_session_draw(session, ew_ticks_from_seconds(app->time), error);
}

static ew_result open_session(viewer *app, host_render_session *session,
                              host_loaded_scene *loaded_scene, ew_error *error) {
    host_session_desc desc = app->requested;
    desc.previous = app->preview ? &app->preview->session : nullptr;
    ew_result result = host_session_open(session, &app->window.device, loaded_scene, &desc, error);
    result = result == EW_OK ? draw_frame(app, session, error) : result;
    if (result != EW_OK && app->preview && !app->preview->session.post) {
        app->preview->session.post = session->post;
        session->post = nullptr;
    }
    return result;
}

static void reload_scene(viewer *app) {
    viewer_preview *next = &app->previews[app->preview == app->previews];
    ew_result result =
        viewer_editor_load_scene(&app->editor, &next->loaded_scene, &app->load_error);
    if (result == EW_OK && app->is_new_scene) {
        const double time = ew_scene_at(next->loaded_scene.scene, 0)->time;
        app->time = app->time < 0 ? time : app->time;
        app->duration = ew_max(2 * app->time, 10);
        app->is_new_scene = app->is_orbiting = false;
    }
    result = result == EW_OK
                 ? open_session(app, &next->session, &next->loaded_scene, &app->load_error)
                 : result;
    if (result != EW_OK) {
        fprintf(stderr, "%s\n", app->load_error.message);
        app->time = ew_max(app->time, app->preview ? 0 : -1);
        close_preview(next);
        return;
    }
    if (app->preview) {
        close_preview(app->preview);
    }
    app->preview = next;
    app->load_error.message[0] = '\0';
    app->needs_redraw = false;
    host_session_get_timings(&next->session);
}

static void record_timing(viewer *app, const char *label, double ms) {
    size_t index = 0;
    while (index < app->graph_count && strcmp(app->graphs[index].label, label) != 0) {
        index++;
    }
    if (index < EW_COUNT(app->graphs)) {
        app->graph_count += index == app->graph_count;
        app->graphs[index].label = label;
        app->graphs[index].ms[app->frame_count % VIEWER_GRAPH_FRAME_COUNT] = (float)ms;
    }
}

/* Without timestamp queries, the governor uses the time of the whole frame. */
static void update_timings(viewer *app, double frame_ms) {
    const ew_timings *timings = host_session_get_timings(&app->preview->session);
    app->frame_count++;
    for (size_t i = 0; i < app->graph_count; i++) {
        app->graphs[i].ms[app->frame_count % VIEWER_GRAPH_FRAME_COUNT] = 0;
    }
    record_timing(app, "whole frame", frame_ms);
    for (size_t i = 0; timings && i < timings->count; i++) {
        record_timing(app, timings->items[i].label, timings->items[i].ms);
    }
    app->governor.most = app->requested.quality;
    if (app->governor.budget > 0) {
        ew_governor_update(&app->governor, timings ? timings->ms : frame_ms, nullptr);
    }
}

void viewer_update_preview(viewer *app, double seconds) {
    const ui_rectangle rectangle = viewer_get_viewport(app);
    const uint32_t width = (uint32_t)ew_clamp(rectangle.width, 1, HOST_MAX_IMAGE_SIZE);
    const uint32_t height = (uint32_t)ew_clamp(rectangle.height, 1, HOST_MAX_IMAGE_SIZE);
    app->editor.needs_reload |= width != app->requested.width || height != app->requested.height;
    app->requested.width = width;
    app->requested.height = height;
    if (app->is_playing && app->preview && !app->is_new_scene) {
        app->time += seconds * app->speed;
        app->time = app->time > app->duration ? 0 : app->time;
        app->needs_redraw = true;
    }
    if (app->editor.needs_reload) {
        reload_scene(app);
    }
    if (app->preview && app->needs_redraw) {
        const double start_ms = host_get_time_ms();
        app->is_playing &= draw_frame(app, &app->preview->session, &app->status) == EW_OK;
        update_timings(app, host_get_time_ms() - start_ms);
        app->needs_redraw = false;
    }
}

void viewer_orbit_camera(viewer *app, ui_mouse_input input) {
    if (!app->preview || (input.rotation[0] == 0 && input.rotation[1] == 0 && input.pan[0] == 0 &&
                          input.pan[1] == 0 && input.zoom == 0)) {
        return;
    }
    ew_scene_camera *camera = &app->orbit_camera;
    const ew_scene_state *state = viewer_get_scene_state(app);
    const ew_vec3 axis = host_get_orbit_axis(state);
    *camera = host_orbit_camera(app->is_orbiting ? *camera : state->camera, axis,
                                -0.006 * input.rotation[0], 0.006 * input.rotation[1],
                                pow(0.88, input.zoom));
    const ew_vec3 offset = ew_vec3_sub(camera->position, camera->target);
    const ew_vec3 right = ew_normalize(ew_cross(axis, offset));
    const double pixel_scale = 2 * tan(camera->fov * EW_DEGREE / 2) / app->requested.height;
    camera->target =
        ew_vec3_mul_add(camera->target, right, -pixel_scale * ew_length(offset) * input.pan[0]);
    camera->target =
        ew_vec3_mul_add(camera->target, ew_cross(offset, right), pixel_scale * input.pan[1]);
    camera->position = ew_vec3_add(camera->target, offset);
    app->is_orbiting = app->needs_redraw = true;
}
