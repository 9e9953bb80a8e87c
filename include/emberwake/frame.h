/* A frame is an immutable snapshot of the world, which the host holds until it releases it. It can
 * be drawn from many views, and gives the same image after the world has advanced.
 *
 * Threads: ew_world_publish belongs to the simulation thread. The other calls that take a world
 * belong to the render thread (see world.h).
 *
 * Errors: every call that takes an ew_frame returns EW_ERROR_STALE if the frame was released or
 * belongs to another world. */
#ifndef EMBERWAKE_FRAME_H
#define EMBERWAKE_FRAME_H

#include <emberwake/atmosphere.h>
#include <emberwake/debug.h>
#include <emberwake/gpu.h>

#define EW_MAX_FRAMES 8       /* published and not yet released */
#define EW_MAX_VIEWS 64       /* drawn from one frame */
#define EW_MAX_SHADOW_MAPS 4  /* of one view */
#define EW_MAX_VIEW_SIZE 8192 /* pixels on each axis of one viewport */
/* Particles and ribbon subdivisions in one view, excluding unlit additive particles. */
#define EW_MAX_SORTED 1600000

typedef struct ew_frame {
    uint32_t index, generation;
} ew_frame;

typedef enum ew_quality {
    EW_QUALITY_MINIMUM,   /* silhouette and glow: no eddies, and main layers only */
    EW_QUALITY_BUDGETED,  /* large eddies only, and fewer particles */
    EW_QUALITY_BALANCED,  /* everything, at the lowest rate without visible loss */
    EW_QUALITY_FULL,      /* everything, sampled finely */
    EW_QUALITY_REFERENCE, /* converged, at every pixel, and slow */
} ew_quality;

typedef enum ew_blend {
    EW_BLEND_ADD,
    EW_BLEND_ALPHA,
} ew_blend;

/* Returns the names in the order of ew_quality. The list ends with NULL. */
EW_API const char *const *ew_quality_names(void);

/* For a host that writes logarithmic depth: the stored value is linear in log(depth + offset). With
 * log2(1 + w) / log2(1 + far) this is {0, far, 1}; with log(w / near) / log(far / near) it is
 * {near, far, 0}. All zeros means that the projection's own depth is stored. */
typedef struct ew_log_depth {
    double at_zero, at_one; /* m: the depths that are stored as 0 and as 1 */
    double offset;          /* m */
} ew_log_depth;

/* The camera that drew the host's depth. Matrices are column-major, as in WGSL. */
typedef struct ew_camera {
    ew_vec3 position; /* in the world, at full precision */
    ew_vec3 velocity; /* sparks streak along their motion relative to this */
    float view[16];   /* world axes to view axes; its translation is ignored */
    /* View space to clip space with depth 0 to 1: perspective or orthographic, standard or
     * reversed, with or without a far plane. */
    float projection[16];
    /* True if an orthographic camera looks down +Z. A perspective matrix implies its handedness. */
    bool left_handed;
    ew_log_depth log_depth;
} ew_camera;

/* Returns a perspective camera with +Y up and standard depth. `fov` is vertical, in degrees, and
 * `aspect` is width / height. */
EW_API ew_camera ew_camera_look_at(ew_vec3 position, ew_vec3 target, double fov, double aspect,
                                   double near_plane, double far_plane);

/* In pixels, from the top left. All zeros is the whole target. */
typedef struct ew_viewport {
    uint32_t x, y, width, height;
} ew_viewport;

/* One image of a texture. A cube's faces are its layers. */
typedef struct ew_subresource {
    uint32_t layer, mip_level;
} ew_subresource;

/* The host's own fog, as a grid over the view's frustum. */
typedef struct ew_fog_volume {
    /* A filterable 3D texture with TextureBinding usage, or NULL. U runs rightward and V down the
     * viewport. Between the camera and each texel, RGB is the in-scattered radiance, in the units
     * of the view's color target, and A is the transmittance. */
    WGPUTexture texture;
    double near_depth, far_depth; /* the depths at W = 0 and W = 1 */
    /* The depth at W is mix(near_depth, far_depth, pow(W, exponent)) or, if `exponent` is 0,
     * near_depth * pow(far_depth / near_depth, W). */
    double exponent;
} ew_fog_volume;

/* The host's transparent surfaces, which it has already blended into the view's color target. Each
 * array layer holds one surface for each pixel, and the layers may be in any order. The textures
 * have one sample and TextureBinding usage. They cover the whole color target, at any resolution.
 */
typedef struct ew_transparency {
    WGPUTexture color; /* premultiplied, with alpha 0 where there is no surface; NULL for none */
    /* Encoded as the view's depth is. It has a depth format, or else R32Float. */
    WGPUTexture depth;
    uint32_t layer_count; /* 0 for every layer of `color` */
} ew_transparency;

/* One of the host's shadow maps of the sun. */
typedef struct ew_shadow_map {
    WGPUTexture depth; /* with one sample and TextureBinding usage; NULL for none */
    ew_camera camera;  /* the one that drew it */
    uint32_t layer;
    ew_viewport viewport; /* its part of an atlas */
} ew_shadow_map;

typedef struct ew_view {
    ew_camera camera;
    /* Scene-linear HDR, where 1 is a sunlit white surface. It needs RenderAttachment usage, a
     * blendable format, and TextureBinding usage unless `haze` is 0. Effects attenuate its contents
     * and add their premultiplied radiance. */
    WGPUTexture color;
    /* The host's opaque depth, of the same size, with 1 or 4 samples. Needs TextureBinding usage.
     * It is only read. */
    WGPUTexture depth;
    ew_quality quality;  /* default EW_QUALITY_BALANCED */
    ew_debug_view debug; /* default EW_DEBUG_NONE */
    ew_viewport viewport;
    double exposure; /* the factor by which the host pre-exposes `color`, 1e-9 to 1e9; default 1 */
    double haze;     /* a factor on heat haze, 0 to 10; default 1 */

    /* Optional outputs, of the color's size, with RenderAttachment usage. The host clears or fills
     * them first. */
    WGPUTexture emissive; /* as `color`, but with emitted light only */
    /* R8Unorm or R16Float: a reactive mask, which approaches 1 where temporal AA should discard its
     * history. */
    WGPUTexture mask;
    /* RG16Float or RG32Float. Where effects dominate a pixel, it gets their screen position minus
     * that in the previously published frame, in fractions of the viewport, rightward and down. */
    WGPUTexture motion;
    /* For `motion`: the camera of the previous frame, relative to the current origin and with the
     * current jitter. It defaults to `camera`. */
    ew_camera previous_camera;

    /* The images to use. The first applies to `color` and to the optional outputs. */
    ew_subresource color_subresource, depth_subresource;

    /* What lies between the camera and the effects. All that are set apply, and the host applies
     * them to its own geometry. */
    ew_fog fog;
    ew_fog_volume fog_volume;
    bool aerial_perspective; /* of the lighting's planet */
    ew_transparency transparency;

    /* Cascades, from the finest. A position uses the first that covers it. */
    ew_shadow_map shadow_maps[EW_MAX_SHADOW_MAPS];
} ew_view;

/* Returns a view of the whole of `color`, with the defaults above and no optional outputs. */
EW_API ew_view ew_view_default(ew_camera camera, WGPUTexture color, WGPUTexture depth);

typedef enum ew_view_outcome {
    EW_VIEW_DRAWN,
    EW_VIEW_EMPTY,   /* nothing was visible, and nothing was recorded */
    EW_VIEW_ABORTED, /* the host discarded the commands */
} ew_view_outcome;

typedef struct ew_view_record {
    ew_view_outcome outcome;
    uint32_t dispatches, draws;
    uint32_t plumes;    /* visible plumes, plus their wall jets on colliders */
    uint32_t particles; /* slots examined, after culling by bounds */
    uint32_t trails;    /* on bodies, after culling by bounds */
    uint32_t reentries; /* glowing and visible */
} ew_view_record;

typedef struct ew_frame_record {
    ew_ticks time;
    uint32_t dispatches;     /* of the last advance before it */
    uint64_t uploaded_bytes; /* by publishing and by all its views */
    uint32_t view_count;
    ew_view_record views[EW_MAX_VIEWS]; /* in the order of the draw calls */
} ew_frame_record;

/* Each creates the pipelines and scratch textures that the matching ew_frame_draw call
 * needs for views like `view`, whatever effects are created later. Returns EW_ERROR_INVALID for an
 * invalid view, and EW_ERROR_DEVICE if a shader fails to compile. */
EW_API ew_result ew_world_prepare(ew_world *world, const ew_view *view);
EW_API ew_result ew_world_prepare_opaque(ew_world *world, const ew_view *view);
EW_API ew_result ew_world_prepare_shadow(ew_world *world, const ew_view *view);

/* Sets `frame` to a snapshot of the world at the clock's time. Returns EW_ERROR_INVALID before the
 * first advance, EW_ERROR_LIMIT if EW_MAX_FRAMES frames are unreleased, and EW_ERROR_LOST after
 * device loss. */
EW_API ew_result ew_world_publish(ew_world *world, ew_frame *frame);

/* Records the passes that draw `frame` from `view`. `encoder` must have no open pass. The
 * simulation is unchanged, so the host may discard the encoder. Returns EW_ERROR_INVALID for an
 * invalid view, EW_ERROR_LIMIT beyond EW_MAX_VIEWS or a limit on one view's contents,
 * EW_ERROR_DEVICE if a shader fails to compile, and EW_ERROR_LOST after device loss. A failed call
 * records nothing. */
EW_API ew_result ew_frame_draw(ew_world *world, ew_frame frame, WGPUCommandEncoder encoder,
                               const ew_view *view);

/* Draws debris, which is opaque, so call it with the host's own opaque passes. It writes
 * `view->depth`, which needs RenderAttachment usage and the sample count of `view->color`. For a
 * shadow map, pass the light's camera and no `color`. It also fills `emissive` and `motion`, which
 * then need the same sample count. It counts as a view of the frame, and has the errors of
 * ew_frame_draw. */
EW_API ew_result ew_frame_draw_opaque(ew_world *world, ew_frame frame, WGPUCommandEncoder encoder,
                                      const ew_view *view);

/* Casts the shadows of effects into the shadow map `view->depth`, which has one sample and needs
 * RenderAttachment and TextureBinding usage. `view->camera` is the light's. Call it after the
 * host's own casters. Debris writes depth. Smoke multiplies `view->color` by its transmittance or,
 * if that is NULL, writes depth in a dither pattern, which the host's shadow filter smooths. It
 * counts as two views of the frame, and has the errors of ew_frame_draw. */
EW_API ew_result ew_frame_draw_shadow(ew_world *world, ew_frame frame, WGPUCommandEncoder encoder,
                                      const ew_view *view);

/* A proxy light, which approximates glowing effects. A white surface that faces it from a distance
 * d has a radiance of color * intensity / (d * d + radius * radius). */
typedef struct ew_light {
    ew_vec3 position;
    ew_vec3 color;    /* its greatest channel is 1 */
    double intensity; /* m2 */
    double radius;    /* m */
} ew_light;

#define EW_MAX_LIGHTS 256

/* Writes up to `capacity` lights to `lights`, brightest first, and sets `count`. If the effects
 * have more, nearby lights are merged and their total is preserved. Lights are estimated from
 * parameters, so the call does not wait for the GPU. Returns EW_ERROR_INVALID unless `capacity` is
 * from 1 to EW_MAX_LIGHTS. */
EW_API ew_result ew_frame_get_lights(ew_world *world, ew_frame frame, ew_light *lights,
                                     uint32_t capacity, uint32_t *count);

/* Notes in the frame's record that the host discarded the commands of the draw `view_index`,
 * counted from 0. Returns EW_ERROR_INVALID if there was no such draw. */
EW_API ew_result ew_frame_abort_view(ew_world *world, ew_frame frame, uint32_t view_index);

/* Fills `record` with the statistics of `frame` and of its views so far. */
EW_API ew_result ew_frame_get_record(ew_world *world, ew_frame frame, ew_frame_record *record);

/* Makes `frame` stale. Precondition: the advance before the frame is submitted, and every encoder
 * that drew the frame is submitted or discarded. The host need not wait for the GPU, because the
 * queue orders the reuse of the frame's storage after those commands. */
EW_API ew_result ew_frame_release(ew_world *world, ew_frame frame);

#endif
