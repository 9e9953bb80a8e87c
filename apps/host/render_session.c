#include "host/render_session.h"

#include "core/math.h"
#include "host/image_overlay.h"

#include <string.h>

ew_result host_session_open(host_render_session *session, host_device *device,
                            host_loaded_scene *loaded_scene, const host_session_desc *desc,
                            ew_error *error) {
    *session = (host_render_session){.desc = *desc, .device = device, .scene = loaded_scene};
    EW_TRY(ew_gpu_open(&session->gpu, device->handle, (ew_allocator){}, error));
    host_render_session *previous = desc->previous;
    const bool has_geometry = loaded_scene->geometry.indices.count > 0 || loaded_scene->has_debris;
    const ew_scene_state *state = ew_scene_at(loaded_scene->scene, 0);
    session->desc.with_lights |= loaded_scene->geometry.indices.count > 0 || state->has_ground;
    const host_opaque_renderer_desc renderer_desc = {
        desc->width, desc->height, has_geometry && !desc->without_antialiasing ? 4 : 1,
        state->post.selective || desc->debug == EW_DEBUG_EMISSIVE,
        previous ? &previous->opaque_renderer : nullptr};
    EW_TRY(host_opaque_renderer_create(&session->opaque_renderer, &session->gpu,
                                       &loaded_scene->geometry, &renderer_desc, error));
    ew_world_desc world = ew_world_desc_default(device->handle);
    world.hooks = state->hooks;
    world.software = device->software;
    world.shaders_from = previous ? previous->world : nullptr;
    EW_TRY(ew_world_create(&world, &session->world, error));
    EW_TRY(host_create_player(&loaded_scene->assets, &loaded_scene->geometry, loaded_scene->scene,
                              session->world, desc->with_totals, &session->player, error));
    if (desc->with_timings && device->timestamp_period > 0) {
        ew_timer_desc timer = ew_timer_desc_default(device->handle);
        timer.period = device->timestamp_period;
        EW_TRY(ew_timer_create(&timer, &session->timer, error));
    }
    if (desc->without_post) {
        return EW_OK;
    }
    const ew_texture_desc display = {
        .label = "display",
        .width = desc->width,
        .height = desc->height,
        .format = WGPUTextureFormat_RGBA8Unorm,
        .usage = WGPUTextureUsage_RenderAttachment | WGPUTextureUsage_CopySrc |
                 WGPUTextureUsage_TextureBinding,
    };
    session->display = ew_texture_create(&session->gpu, &display);
    if (previous && previous->post) {
        session->post = previous->post;
        previous->post = nullptr;
        return EW_OK;
    }
    const ew_post_desc post = ew_post_desc_default(device->handle);
    return ew_post_create(&post, &session->post, error);
}

void host_session_close(host_render_session *session) {
    ew_post_destroy(session->post);
    ew_player_destroy(session->player);
    ew_world_destroy(session->world);
    ew_timer_destroy(session->timer);
    ew_texture_free(&session->display);
    host_transparent_renderer_free(&session->transparent_renderer);
    host_opaque_renderer_free(&session->opaque_renderer);
    ew_gpu_close(&session->gpu);
    *session = (host_render_session){};
}

static ew_result copy_world_error(const host_render_session *session, ew_result result,
                                  ew_error *error) {
    return result == EW_OK ? EW_OK : EW_FAIL(error, result, "%s", ew_world_error(session->world));
}

static void remove_shadow_maps(const host_render_session *session, ew_view *view) {
    if (session->desc.without_shadows) {
        memset(view->shadow_maps, 0, sizeof view->shadow_maps);
    }
}

static ew_result draw_debris(void *user, WGPUCommandEncoder encoder, const ew_view *view,
                             ew_error *error) {
    host_render_session *session = user;
    ew_view effect_view = *view;
    effect_view.quality = session->desc.quality;
    effect_view.debug = session->desc.debug;
    remove_shadow_maps(session, &effect_view);
    const double start_ms = host_get_time_ms();
    const ew_result result =
        ew_frame_draw_opaque(session->world, session->frame, encoder, &effect_view);
    session->library_ms += host_get_time_ms() - start_ms;
    return copy_world_error(session, result, error);
}

static ew_result draw_smoke_shadow(void *user, WGPUCommandEncoder encoder, const ew_view *view,
                                   ew_error *error) {
    host_render_session *session = user;
    ew_view effect_view = *view;
    effect_view.quality = HOST_SHADOW_QUALITY;
    const double start_ms = host_get_time_ms();
    const ew_result result =
        ew_frame_draw_shadow(session->world, session->frame, encoder, &effect_view);
    session->library_ms += host_get_time_ms() - start_ms;
    return copy_world_error(session, result, error);
}

static ew_result draw_host_image(host_render_session *session, WGPUCommandEncoder encoder,
                                 const ew_scene_state *state, const ew_camera *camera,
                                 const host_draw_callbacks *callbacks, ew_error *error) {
    host_opaque_renderer *opaque = &session->opaque_renderer;
    EW_TRY(host_opaque_renderer_draw(opaque, encoder, state, camera, callbacks, error));
    return host_transparent_renderer_draw(&session->transparent_renderer, opaque, encoder, error);
}

ew_result host_session_draw_opaque(host_render_session *session, WGPUCommandEncoder encoder,
                                   const ew_scene_state *state, const ew_camera *camera,
                                   ew_error *error) {
    const host_loaded_scene *scene = session->scene;
    const bool has_receiver = state->has_ground || scene->geometry.indices.count > 0;
    const host_draw_callbacks callbacks = {
        scene->has_debris ? draw_debris : nullptr,
        scene->has_smoke && has_receiver && !session->desc.without_shadows ? draw_smoke_shadow
                                                                           : nullptr,
        session};
    return session->desc.effects_only
               ? host_opaque_renderer_draw_effects_only(&session->opaque_renderer, encoder, camera,
                                                        &callbacks, error)
               : draw_host_image(session, encoder, state, camera, &callbacks, error);
}

static double get_target_distance(const ew_scene_state *state) {
    return ew_length(ew_vec3_sub(state->camera.position, state->camera.target));
}

double host_get_orthographic_height(const ew_scene_state *state) {
    return 2 * get_target_distance(state) * tan(state->camera.fov * EW_DEGREE / 2);
}

/* The projection has reversed depth, with the far plane at eight times the target's distance. */
static void make_orthographic(ew_camera *camera, const ew_scene_state *state) {
    const double target_distance = get_target_distance(state);
    float *matrix = camera->projection;
    const float orthographic[16] = {(float)(matrix[0] / target_distance),
                                    [5] = (float)(matrix[5] / target_distance),
                                    [10] = (float)(1 / (8 * target_distance)), [14] = 1, 1};
    memcpy(matrix, orthographic, sizeof orthographic);
}

static ew_result apply_post(host_render_session *session, WGPUCommandEncoder encoder,
                            const ew_scene_state *state, ew_error *error) {
    ew_post_settings post = ew_scene_get_post_settings(state);
    post.emissive = session->view.emissive;
    post.debug = session->desc.debug;
    return session->post
               ? ew_post_apply(session->post, encoder, &post, session->opaque_renderer.color.handle,
                               session->display.handle, error)
               : EW_OK;
}

static ew_result record_frame(host_render_session *session, WGPUCommandEncoder encoder,
                              ew_ticks time, ew_error *error) {
    double start_ms = host_get_time_ms();
    EW_TRY(copy_world_error(session, ew_world_publish(session->world, &session->frame), error));
    if (session->desc.with_lights) {
        EW_TRY(copy_world_error(
            session,
            ew_frame_get_lights(session->world, session->frame, session->opaque_renderer.lights,
                                HOST_MAX_LIGHTS, &session->opaque_renderer.light_count),
            error));
    }
    session->library_ms += host_get_time_ms() - start_ms;

    ew_scene_state view_state = *ew_scene_at(session->scene->scene, time);
    const ew_scene_state *state = &view_state;
    view_state.camera = session->camera ? *session->camera : view_state.camera;
    ew_camera camera;
    EW_TRY(ew_scene_get_camera(state, (double)session->desc.width / session->desc.height, &camera,
                               error));
    if (session->desc.effects_only) {
        make_orthographic(&camera, state);
    }
    EW_TRY(host_session_draw_opaque(session, encoder, state, &camera, error));
    if (ew_debug_view_legend(session->desc.debug)->content != EW_CONTENT_LIGHT) {
        ew_render_end(ew_render_begin(&session->gpu, encoder, "host clear",
                                      session->opaque_renderer.color.view, WGPULoadOp_Clear));
    }
    session->view = session->opaque_renderer.view;
    session->view.transparency = session->transparent_renderer.layers;
    remove_shadow_maps(session, &session->view);
    session->view.quality = session->desc.quality;
    session->view.debug = session->desc.debug;
    session->view.emissive =
        session->desc.effects_only ? nullptr : session->opaque_renderer.emissive.handle;
    session->view.haze = !session->desc.effects_only;

    start_ms = host_get_time_ms();
    EW_TRY(copy_world_error(
        session, ew_frame_draw(session->world, session->frame, encoder, &session->view), error));
    EW_TRY(apply_post(session, encoder, state, error));
    session->library_ms += host_get_time_ms() - start_ms;
    return ew_frame_get_record(session->world, session->frame, &session->record);
}

static ew_result play_scene(host_render_session *session, WGPUCommandEncoder encoder, ew_ticks time,
                            ew_error *error) {
    const double start_ms = host_get_time_ms();
    const ew_result result = ew_player_play(session->player, encoder, time, error);
    session->library_ms += host_get_time_ms() - start_ms;
    return result;
}

ew_result host_session_draw(host_render_session *session, ew_ticks time, ew_error *error) {
    session->library_ms = 0;
    ew_world_set_timer(session->world, session->timer);
    ew_post_set_timer(session->post, session->timer);
    WGPUCommandEncoder encoder = host_device_create_encoder(session->device);
    ew_result record_result = play_scene(session, encoder, time, error);
    while (record_result == EW_PENDING) {
        EW_TRY(host_device_submit_and_wait(session->device, encoder, error));
        ew_world_submitted(session->world);
        EW_TRY(host_device_submit_and_wait(session->device,
                                           host_device_create_encoder(session->device), error));
        encoder = host_device_create_encoder(session->device);
        record_result = play_scene(session, encoder, time, error);
    }
    record_result =
        record_result == EW_OK ? record_frame(session, encoder, time, error) : record_result;
    ew_timer_end_frame(session->timer, encoder);
    const ew_result submit_result = host_device_submit_and_wait(session->device, encoder, error);
    ew_timer_submitted(session->timer);
    if (session->frame.generation != 0) {
        ew_frame_release(session->world, session->frame);
        session->frame = (ew_frame){};
    }
    return submit_result != EW_OK ? submit_result : record_result;
}

ew_result host_session_draw_without_effects(host_render_session *session, ew_error *error) {
    const ew_scene_state *state = ew_scene_at(session->scene->scene, session->record.time);
    WGPUCommandEncoder encoder = host_device_create_encoder(session->device);
    ew_post_set_timer(session->post, nullptr);
    ew_result result = draw_host_image(session, encoder, state, &session->view.camera,
                                       &(host_draw_callbacks){}, error);
    result = result == EW_OK ? apply_post(session, encoder, state, error) : result;
    const ew_result submit_result = host_device_submit_and_wait(session->device, encoder, error);
    return submit_result != EW_OK ? submit_result : result;
}

const ew_timings *host_session_get_timings(host_render_session *session) {
    const bool is_polled =
        session->timer &&
        host_device_submit_and_wait(session->device, host_device_create_encoder(session->device),
                                    nullptr) == EW_OK;
    return is_polled && ew_timer_read(session->timer, &session->timings) == EW_OK
               ? &session->timings
               : nullptr;
}

ew_result host_session_read_image(host_render_session *session, uint8_t *pixels, ew_error *error) {
    const host_session_desc *desc = &session->desc;
    EW_TRY(host_device_read_texture(session->device, session->display.handle, 4, pixels, error));
    host_image_draw_legend(&(host_image){desc->width, desc->height, pixels}, desc->debug);
    return EW_OK;
}

ew_vec3 host_get_orbit_axis(const ew_scene_state *state) {
    return state->camera.parent == EW_NO_BODY ? state->up : (ew_vec3){0, 1, 0};
}

ew_scene_camera host_orbit_camera(ew_scene_camera camera, ew_vec3 axis, double yaw_offset,
                                  double pitch_offset, double zoom) {
    const ew_quat rotation = ew_quat_from_direction(axis);
    const ew_vec3 offset =
        ew_rotate(ew_quat_conjugate(rotation), ew_vec3_sub(camera.position, camera.target));
    const double yaw = atan2(offset.x, offset.z) + yaw_offset;
    const double pitch =
        ew_clamp(atan2(offset.y, hypot(offset.x, offset.z)) + pitch_offset, -1.56, 1.56);
    const ew_vec3 direction = {cos(pitch) * sin(yaw), sin(pitch), cos(pitch) * cos(yaw)};
    if (yaw_offset != 0 || pitch_offset != 0 || zoom != 1) {
        camera.position = ew_vec3_mul_add(camera.target, ew_rotate(rotation, direction),
                                          ew_clamp(ew_length(offset) * zoom, 0.01, 1e8));
    }
    return camera;
}
