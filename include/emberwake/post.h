/* Optional post-processing: bloom over the whole HDR scene, exposure, one tone map and one dithered
 * conversion to sRGB. It needs no world. Use each ew_post from one thread at a time. */
#ifndef EMBERWAKE_POST_H
#define EMBERWAKE_POST_H

#include <emberwake/debug.h>
#include <emberwake/fields.h>
#include <emberwake/gpu.h>

/* The maximum number of consecutive calls of ew_post_apply on one ew_post with one encoder. */
#define EW_MAX_PENDING_POSTS 64
/* The height of a debug view's scale, in pixels. */
#define EW_SCALE_HEIGHT 12

typedef enum ew_tonemap {
    EW_TONEMAP_AGX,     /* preserves hue best, and is the least saturated */
    EW_TONEMAP_ACES,    /* turns bright orange to yellow, as photographs of fire do */
    EW_TONEMAP_NEUTRAL, /* Khronos PBR Neutral */
    EW_TONEMAP_NONE,    /* clips */
} ew_tonemap;

typedef struct ew_post_desc {
    WGPUDevice device; /* required; the post holds a reference */
    ew_allocator allocator;
    ew_log log;
} ew_post_desc;

typedef struct ew_post_settings {
    double exposure; /* a linear factor; default 1 */
    double bloom;    /* the fraction of light that is scattered, 0 to 1; default 0.05 */
    ew_tonemap tonemap;
    bool selective; /* blooms from `emissive` alone; default false */
    /* Like the scene's texture, but with emitted light only; see ew_view. */
    WGPUTexture emissive;
    ew_debug_view debug; /* EW_DEBUG_EMISSIVE needs `emissive` */
} ew_post_settings;

EW_API const ew_field_table *ew_post_fields(void);
EW_API ew_post_desc ew_post_desc_default(WGPUDevice device);
EW_API ew_post_settings ew_post_settings_default(void);

/* Returns EW_ERROR_DEVICE if the device falls short of core WebGPU, and EW_ERROR_INVALID if the
 * caller was compiled against other struct layouts (see version.h). */
static inline ew_result ew_post_create(const ew_post_desc *desc, ew_post **post, ew_error *error);
/* `post` may be NULL. */
EW_API void ew_post_destroy(ew_post *post);

/* Records the passes that convert `scene` to `output`. `scene` is single-sampled linear HDR with
 * TextureBinding usage; NaN and negative values count as black. `output` is another texture of the
 * same size, with RenderAttachment usage. It is sRGB-encoded exactly once, whether or not its
 * format is an -srgb one. The first call with each format, tone map and size creates pipelines and
 * textures.
 *
 * Returns EW_ERROR_INVALID for an unsuitable texture or a setting that is out of range, and
 * EW_ERROR_LIMIT beyond EW_MAX_PENDING_POSTS. A call never overwrites the settings of an earlier,
 * unsubmitted one. */
EW_API ew_result ew_post_apply(ew_post *post, WGPUCommandEncoder encoder,
                               const ew_post_settings *settings, WGPUTexture scene,
                               WGPUTexture output, ew_error *error);

#include <emberwake/version.h>

#endif
