/* Renders the opaque part of a scene: sky, sun, ground and bodies. The apps use it in place of a
 * host's renderer; it is not a general-purpose renderer. */
#ifndef HOST_OPAQUE_RENDERER_H
#define HOST_OPAQUE_RENDERER_H

#include "host/shadow_maps.h"

typedef struct host_opaque_renderer {
    const ew_gpu *gpu;
    ew_pipeline_cache pipelines;
    WGPURenderPipeline sky_pipeline, sky_irradiance_pipeline, body_pipeline, backdrop_pipeline;
    host_body_instances bodies;
    host_shadow_maps shadows;
    host_scene_uniforms uniforms; /* Those of the last draw. */
    ew_buffer uniform_buffer;
    ew_texture sky_map, sky_irradiance_map;
    bool is_sky_cached;      /* The sky maps match `uniforms`. */
    ew_texture multisampled; /* The color before the resolve. It is unused with one sample. */
    ew_texture color;        /* RGBA16Float, one sample */
    /* Like `color`, if the desc had `has_emissive`. Each draw clears it to black. */
    ew_texture emissive;
    ew_texture depth;                 /* Depth32Float, reversed */
    ew_light lights[HOST_MAX_LIGHTS]; /* The caller sets these before drawing. */
    uint32_t light_count;
    /* The view of `color` after the last draw, with its fog and shadow maps. */
    ew_view view;
} host_opaque_renderer;

typedef struct host_opaque_renderer_desc {
    uint32_t width, height;
    uint32_t sample_count; /* 1 or 4 */
    bool has_emissive;
    /* A renderer whose pipelines are shared, or nullptr. */
    const host_opaque_renderer *shaders_from;
} host_opaque_renderer_desc;

/* `gpu` and `geometry` must outlive `renderer`. Free `renderer` even if this fails. */
ew_result host_opaque_renderer_create(host_opaque_renderer *renderer, const ew_gpu *gpu,
                                      const host_geometry *geometry,
                                      const host_opaque_renderer_desc *desc, ew_error *error);
void host_opaque_renderer_free(host_opaque_renderer *renderer);

/* Renders into `color` and `depth`. Call it at most once per submit. `camera` must come from
 * ew_scene_get_camera. */
ew_result host_opaque_renderer_draw(host_opaque_renderer *renderer, WGPUCommandEncoder encoder,
                                    const ew_scene_state *state, const ew_camera *camera,
                                    const host_draw_callbacks *callbacks, ew_error *error);

/* Like host_opaque_renderer_draw, but without sky, ground or bodies: it draws only opaque effects,
 * on transparent black. */
ew_result host_opaque_renderer_draw_effects_only(host_opaque_renderer *renderer,
                                                 WGPUCommandEncoder encoder,
                                                 const ew_camera *camera,
                                                 const host_draw_callbacks *callbacks,
                                                 ew_error *error);

/* Returns the bindings of lighting.wgsl. */
ew_bindings host_opaque_renderer_bind_lighting(const host_opaque_renderer *renderer);

#endif
