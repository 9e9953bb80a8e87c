/* The sun's shadow maps: cascades of bodies and debris, and the transmittance of smoke. */
#ifndef HOST_SHADOW_MAPS_H
#define HOST_SHADOW_MAPS_H

#include "host/body_instances.h"

typedef ew_result host_draw_callback(void *user, WGPUCommandEncoder encoder, const ew_view *view,
                                     ew_error *error);

/* Each callback draws into the renderer's targets, and may be nullptr. */
typedef struct host_draw_callbacks {
    host_draw_callback *draw_opaque; /* Called for each cascade, and then for the color target. */
    host_draw_callback *draw_shadow; /* Called for the transmittance map. */
    void *user;
} host_draw_callbacks;

typedef struct host_shadow_maps {
    host_body_pipeline pipelines[HOST_CASCADE_COUNT];
    WGPUSampler sampler;
    ew_texture depths[HOST_CASCADE_COUNT]; /* From the finest. An unused one may have one texel. */
    ew_camera cameras[HOST_CASCADE_COUNT];
    uint32_t cascade_count;
    /* They have the bounds of the first cascade, and a resolution that smoke can be traced at. */
    ew_texture smoke_transmittance, smoke_depth;
} host_shadow_maps;

/* If `has_alpha`, the coverage of textures masks the shadows. Free `maps` even if this fails. */
ew_result host_shadow_maps_create(host_shadow_maps *maps, ew_pipeline_cache *pipelines,
                                  bool has_alpha, ew_error *error);
void host_shadow_maps_free(host_shadow_maps *maps);

/* Fits the cascades to the opaque bodies and to the camera's target, and stores them in `uniforms`.
 */
void host_shadow_maps_fit(host_shadow_maps *maps, const host_body_instances *bodies,
                          const ew_scene_state *state, const ew_camera *camera,
                          const host_draw_callbacks *callbacks, host_scene_uniforms *uniforms);

/* `uniforms` binds only the scene's uniforms. */
ew_result host_shadow_maps_draw(const host_shadow_maps *maps, WGPUCommandEncoder encoder,
                                const host_body_instances *bodies, const ew_bindings *uniforms,
                                const host_draw_callbacks *callbacks, ew_error *error);

#endif
