/* Renders one scene frame by frame. A session owns the host's renderers, the world, the player and
 * the post-processor. */
#ifndef HOST_RENDER_SESSION_H
#define HOST_RENDER_SESSION_H

#include "host/device.h"
#include "host/loaded_scene.h"
#include "host/transparent_renderer.h"

#define HOST_MAX_IMAGE_SIZE 8192
/* It is fixed so that the shadows of smoke are the same at every quality. */
#define HOST_SHADOW_QUALITY EW_QUALITY_BUDGETED

typedef struct host_session_desc {
    uint32_t width, height;
    ew_quality quality;
    ew_debug_view debug;
    bool without_post;
    bool without_antialiasing; /* Disables MSAA of opaque geometry. Effects antialias themselves. */
    bool without_shadows;      /* Effects neither receive shadows nor cast those of smoke. */
    bool with_lights;  /* Computes proxy lights even if there is no geometry or ground to light. */
    bool with_totals;  /* Accumulates the totals that each collider receives. */
    bool with_timings; /* Times each pass, if the device has timestamp queries. */
    /* Draws only the effects, on transparent black, with an orthographic camera. */
    bool effects_only;
    /* A session whose shaders are shared and whose post-processor is taken over, or nullptr. */
    struct host_render_session *previous;
} host_session_desc;

/* The struct must not move while it is open. */
typedef struct host_render_session {
    host_session_desc desc;
    host_device *device;
    host_loaded_scene *scene;
    ew_gpu gpu;
    /* Its `color` contains the last frame in scene-linear HDR. */
    host_opaque_renderer opaque_renderer;
    host_transparent_renderer transparent_renderer;
    ew_world *world;
    ew_player *player;
    const ew_scene_camera *camera; /* Overrides the scene's camera, unless it is nullptr. */

    ew_frame frame; /* Valid only while a frame is being drawn. */
    ew_post *post;
    ew_timer *timer;
    ew_texture display; /* The last frame as RGBA8 in sRGB, unless `desc.without_post`. */

    /* These members describe the last frame. */
    ew_view view;
    ew_frame_record record;
    double library_ms;
    ew_timings timings;
} host_render_session;

/* `device` and `loaded_scene` must outlive `session`. Close `session` even if this fails. */
ew_result host_session_open(host_render_session *session, host_device *device,
                            host_loaded_scene *loaded_scene, const host_session_desc *desc,
                            ew_error *error);
void host_session_close(host_render_session *session);

/* Returns the height in meters of the `effects_only` view, which equals the height of the
 * perspective view at the camera's target. */
double host_get_orthographic_height(const ew_scene_state *state);

/* Returns the axis about which a scene's camera orbits, in the axes of its position. */
ew_vec3 host_get_orbit_axis(const ew_scene_state *state);

/* Returns `camera` rotated about its target by two angles in radians, with its distance multiplied
 * by `zoom`. The yaw is about the unit vector `axis`. */
ew_scene_camera host_orbit_camera(ew_scene_camera camera, ew_vec3 axis, double yaw_offset,
                                  double pitch_offset, double zoom);

/* Plays to `time`, draws a whole frame and waits for it. */
ew_result host_session_draw(host_render_session *session, ew_ticks time, ew_error *error);

/* Draws the last frame again without any effects. */
ew_result host_session_draw_without_effects(host_render_session *session, ew_error *error);

/* Returns the last frame's pass timings, or nullptr if there are none. Call it once after each
 * frame. */
const ew_timings *host_session_get_timings(host_render_session *session);

/* Reads the last frame into `pixels` as RGBA8 in sRGB, with the legend of a debug view. */
ew_result host_session_read_image(host_render_session *session, uint8_t *pixels, ew_error *error);

/* Records all that precedes ew_frame_draw: the opaque image, with the debris and the shadows of
 * `session->frame`, and then the transparent bodies. */
ew_result host_session_draw_opaque(host_render_session *session, WGPUCommandEncoder encoder,
                                   const ew_scene_state *state, const ew_camera *camera,
                                   ew_error *error);

#endif
