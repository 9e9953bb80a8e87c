/* The state of drawing one view, split by phase. Each phase writes one struct, and later phases
 * only read it:
 *
 *     validate -> ew_view_context      cull -> ew_visible_set      plan -> ew_render_plan
 *
 * Recording then goes through an ew_pass_encoder (pass_encoder.h). */
#ifndef EW_RENDER_VIEW_CONTEXT_H
#define EW_RENDER_VIEW_CONTEXT_H

#include "assets/assets.h"
#include "gpu/pipeline_cache.h"
#include "render/hook_inputs.h"
#include "render/quality.h"
#include "render/volume/binning.h"

#include <emberwake/environment.h>

enum {
    EW_MAX_EFFECT_TYPES = 8,
    EW_MAX_POINT_LIGHTS = 16, /* The proxy lights that illuminate smoke and debris. */
};

/* The part of a published frame that does not belong to any one effect type. */
typedef struct ew_frame_constants {
    /* Its `sky` is resolved: it is the world's planet if the host gave none. */
    ew_lighting lighting;
    double meters_per_unit; /* Of the host's lengths. All else in a frame is in meters. */
    ew_HookInputValues hook_inputs;
    double interval; /* Seconds since the previous frame. */
    ew_asset_textures textures;
} ew_frame_constants;

static inline double ew_get_emission_scale(const ew_lighting *lighting) {
    return lighting->emission_scale > 0 ? lighting->emission_scale : 1;
}

/* It must not move after ew_view_context_init. */
typedef struct ew_view_context {
    const ew_gpu *gpu;
    ew_pipeline_cache *pipelines;
    const ew_frame_constants *frame;
    const ew_view *view;
    bool is_opaque; /* The view draws opaque meshes, and nothing else. */
    bool is_shadow; /* The view draws only the opacity of transparent effects. */
    /* The workgroups that share a tile's eight pairs of blocks. */
    uint32_t workgroups_per_tile;
    /* ew_view_context_init sets the rest. */
    /* The view's ew_quality or, while a change of it cross-fades, a number between two. */
    double quality_level;
    ew_quality_settings quality_settings;
    ew_view converted_view;
    ew_extent target_size;
    /* Its size is that of the viewport, except in a dithered shadow view. */
    ew_view_camera camera, previous_camera;
    ew_view_camera shadow_cameras[EW_MAX_SHADOW_MAPS];
    uint32_t shadow_map_count;
    uint32_t shader_features; /* The EW_SHADER_ bits that follow from the view alone. */
} ew_view_context;

/* Returns the weight, from 0 to 1, of something that is drawn only from `min_quality` up. */
static inline double ew_get_quality_weight(const ew_view_context *context, ew_quality min_quality) {
    return ew_clamp(context->quality_level - min_quality + 1, 0, 1);
}

/* Returns true if the view writes the opacity of effects into its depth target. */
static inline bool ew_view_is_dithered(const ew_view_context *context) {
    return context->is_shadow && !context->view->color;
}

static inline bool ew_view_writes_depth(const ew_view_context *context) {
    return context->is_opaque || ew_view_is_dithered(context);
}

/* Validates `context->view`, and replaces it with a copy whose lengths are in meters, whose
 * viewport is explicit, and which omits what this kind of view ignores. It then derives the cameras
 * and the shader features. */
ew_result ew_view_context_init(ew_view_context *context, ew_error *error);

void ew_view_context_set_quality(ew_view_context *context, double level);

/* Returns a pipeline desc for drawing into `target`, which may be nullptr if the view
 * writes depth. */
ew_render_desc ew_view_get_render_desc(const ew_view_context *context, WGPUTexture target,
                                       const char *vertex, const char *fragment);

/* Upper bounds on the primitives that the effects will emit. */
typedef struct ew_primitive_counts {
    uint64_t sprite_count;       /* Sprites that must be listed. */
    uint64_t splattable_count;   /* Unlit additive sprites, which are listed only if large. */
    uint64_t segment_count;      /* Ribbon segments, each of which may be subdivided. */
    uint64_t puff_segment_count; /* Those segments whose subdivisions may each add three puffs. */
    bool has_splattable_segments;
    bool has_opacity;
    bool is_lit;
} ew_primitive_counts;

/* What each effect type adds to as it culls. */
typedef struct ew_visible_set {
    ew_volume_bins *volumes;
    ew_primitive_counts primitives;
    ew_view_record record;
} ew_visible_set;

/* How the splat accumulation buffer is zeroed for the next view. */
typedef enum ew_clear_mode {
    EW_CLEAR_ON_READ, /* Valid if each pixel is read once. */
    EW_CLEAR_BY_TILE,
    EW_CLEAR_WHOLE, /* Fastest if most of the tiles hold splats. */
} ew_clear_mode;

typedef struct ew_render_plan {
    /* True if nothing will be drawn, and every pipeline that such a plan could need is to be
     * created. */
    bool is_warm_up;
    uint32_t tile_count; /* The tiles that hold volumes. */
    uint32_t primitive_capacity;
    uint32_t bin_item_capacity;
    uint32_t subdivision_count; /* Of each ribbon segment. */
    uint32_t max_splat_area;    /* 0 if nothing is splatted. */
    ew_clear_mode splat_clear_mode;
    bool has_opacity; /* If false, the order of depth cannot matter. */
    bool is_sorted;
    bool has_textured_sprites;  /* The list may hold puffs, flames or images. */
    uint32_t occluder_capacity; /* Of each bin; 0 if no primitive has opacity. */
    /* 0 if nothing attenuates the splats. Otherwise it tells this view's texels of the
     * transmittance map from stale ones. */
    uint32_t transmittance_map_id;
    uint32_t first_volumes[EW_MAX_EFFECT_TYPES]; /* The index of each type's first volume. */
    const ew_light *point_lights;
    uint32_t point_light_count;
} ew_render_plan;

static inline bool ew_plan_has_primitives(const ew_render_plan *plan) {
    return plan->primitive_capacity > 0 || plan->max_splat_area > 0;
}

#endif
