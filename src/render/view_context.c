#include "render/view_context.h"

#include "library_sources.h"
#include "render/debug_view.h"
#include "render/fog/fog.h"
#include "render/lighting/shadow_maps.h"
#include "render/view_validation.h"

#include <string.h>

/* The dither pattern is this many texels wide, so it can show no finer detail. */
enum {
    DITHER_CELL_SIZE = 4
};

static void convert_to_meters(ew_view *view, double meters_per_unit) {
    ew_camera_convert_to_meters(&view->camera, meters_per_unit);
    ew_camera_convert_to_meters(&view->previous_camera, meters_per_unit);
    for (size_t i = 0; i < EW_MAX_SHADOW_MAPS; i++) {
        ew_camera_convert_to_meters(&view->shadow_maps[i].camera, meters_per_unit);
    }
    view->fog.density /= meters_per_unit;
    view->fog.height_falloff /= meters_per_unit;
    view->fog.base_height *= meters_per_unit;
    view->fog_volume.near_depth *= meters_per_unit;
    view->fog_volume.far_depth *= meters_per_unit;
}

static void omit_ignored_members(ew_view *view, const ew_view_context *context) {
    if (context->is_shadow) {
        view->haze = 0;
        view->debug = EW_DEBUG_NONE;
        view->emissive = view->mask = view->motion = nullptr;
    }
    const bool shows_radiance =
        !context->is_shadow && view->color && ew_debug_shows_radiance(view->debug);
    if (!shows_radiance) {
        view->fog = (ew_fog){};
        view->fog_volume.texture = nullptr;
        view->aerial_perspective = false;
        memset(view->shadow_maps, 0, sizeof view->shadow_maps);
    }
    if (!shows_radiance || context->is_opaque) {
        view->transparency = (ew_transparency){};
    }
}

static ew_result init_cameras(ew_view_context *context, ew_error *error) {
    const ew_view *view = context->view;
    const uint32_t divisor = ew_view_is_dithered(context) ? DITHER_CELL_SIZE : 1;
    const uint32_t width = (uint32_t)ew_divide_up(view->viewport.width, divisor);
    const uint32_t height = (uint32_t)ew_divide_up(view->viewport.height, divisor);
    EW_TRY(ew_view_camera_init(&view->camera, width, height, &context->camera, error));
    context->previous_camera = context->camera;
    if (view->motion && ew_view_camera_init(&view->previous_camera, width, height,
                                            &context->previous_camera, error) != EW_OK) {
        return EW_FAIL(error, EW_ERROR_INVALID, "previous_%s", error->message);
    }
    return ew_shadow_maps_init(context, error);
}

static uint32_t get_shader_features(const ew_view_context *context) {
    const ew_view *view = context->view;
    const uint32_t features =
        ew_get_fog_features(view) | (context->shadow_map_count > 0 ? EW_SHADER_SHADOW_MAPS : 0);
    if (context->is_opaque) {
        return features;
    }
    return features | (view->transparency.color ? EW_SHADER_TRANSPARENCY : 0) |
           (wgpuTextureGetSampleCount(view->depth) > 1 ? EW_SHADER_MULTISAMPLED_DEPTH : 0) |
           (view->color && wgpuTextureGetSampleCount(view->color) > 1 ? EW_SHADER_MULTISAMPLED_COLOR
                                                                      : 0) |
           (view->quality == EW_QUALITY_REFERENCE ? EW_SHADER_EXACT_NOISE : 0);
}

void ew_view_context_set_quality(ew_view_context *context, double level) {
    const ew_quality quality = context->view->quality;
    context->quality_level = level;
    /* The finest levels differ from `balanced` only in their sampling, which needs no fade. */
    context->quality_settings =
        ew_get_quality_settings(quality >= EW_QUALITY_FULL ? quality : level);
}

ew_result ew_view_context_init(ew_view_context *context, ew_error *error) {
    EW_TRY(ew_view_check_values(context->view, error));
    ew_view *view = &context->converted_view;
    *view = *context->view;
    context->view = view;
    omit_ignored_members(view, context);
    EW_TRY(ew_view_check_textures(context, &context->target_size, error));
    EW_TRY(ew_viewport_resolve(&view->viewport, context->target_size, "view", error));
    if (context->frame && context->frame->meters_per_unit != 1) {
        convert_to_meters(view, context->frame->meters_per_unit);
    }
    EW_TRY(init_cameras(context, error));
    ew_view_context_set_quality(context, view->quality);
    context->shader_features = get_shader_features(context);
    return EW_OK;
}

ew_render_desc ew_view_get_render_desc(const ew_view_context *context, WGPUTexture target,
                                       const char *vertex, const char *fragment) {
    WGPUTexture depth = context->view->depth;
    ew_render_desc desc = {.vertex = vertex,
                           .fragment = fragment,
                           .format =
                               target ? wgpuTextureGetFormat(target) : WGPUTextureFormat_Undefined,
                           .samples = wgpuTextureGetSampleCount(target ? target : depth)};
    if (ew_view_writes_depth(context)) {
        desc.depth_format = wgpuTextureGetFormat(depth);
        desc.depth_compare = context->camera.is_reversed_z ? WGPUCompareFunction_GreaterEqual
                                                           : WGPUCompareFunction_LessEqual;
    }
    return desc;
}
