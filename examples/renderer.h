/* A small forward renderer, which stands for the host in own_renderer.c. It has a shadow map, fog,
 * transparent surfaces, reversed depth, MSAA and tone mapping. */
#ifndef EXAMPLES_RENDERER_H
#define EXAMPLES_RENDERER_H

#include "platform.h"

#include <emberwake/emberwake.h>

enum {
    LIGHT_COUNT = 4
};

/* From back to front. */
typedef enum transparent_surface {
    SURFACE_CLOUDS,
    SURFACE_CANOPY,
    SURFACE_COUNT
} transparent_surface;

typedef float float4[4];

/* This layout must match Scene in own_renderer.wgsl. */
typedef struct uniforms {
    float camera[16], sun[16];
    float4 camera_position, sun_direction, sun_color, sky_color;
    float4 lights[LIGHT_COUNT][2];
    float4 objects[16][3]; /* center, half size, color */
    ew_medium medium;      /* the fog */
} uniforms;

typedef struct renderer {
    platform gpu;
    WGPUTexture shadow_map, color, depth, resolved, display;
    WGPUTexture layer_colors, layer_depths; /* with a layer for each transparent_surface */
    WGPUBuffer vertices, uniform_buffer;
    WGPURenderPipeline shadow_pipeline, object_pipeline, tone_map_pipeline;
    WGPURenderPipeline transparent_pipeline, layer_pipeline;
    ew_camera camera, sun;
    uniforms scene; /* The caller uploads it to `uniform_buffer`. */
} renderer;

renderer open_renderer(void);
void close_renderer(const renderer *app);

/* Each of these two clears its targets. */
void draw_shadow_casters(const renderer *app, WGPUCommandEncoder encoder);
void draw_opaque_objects(const renderer *app, WGPUCommandEncoder encoder);

/* Blends `surface` over `app->color`. */
void draw_transparent(const renderer *app, WGPUCommandEncoder encoder, transparent_surface surface);
/* Clears the layer of `surface`, and writes its premultiplied color and its depth there. */
void draw_layer(const renderer *app, WGPUCommandEncoder encoder, transparent_surface surface);

/* Resolves `app->color`, and tone-maps it into `app->display`. */
void resolve_and_tone_map(const renderer *app, WGPUCommandEncoder encoder);

#endif
