#include "render/view_validation.h"

#include "core/fields.h"
#include "gpu/texture.h"
#include "render/debug_view.h"
#include "render/fog/fog.h"
#include "render/quality.h"
#include "render/transparency/transparency.h"

static const ew_field view_fields[] = {
    {EW_CHOICE(ew_view, quality, ew_quality_choices)},
    {EW_CHOICE(ew_view, debug, ew_debug_view_choices)},
    {EW_NUMBER(ew_view, exposure), "", 1e-9, 1e9},
    {EW_NUMBER(ew_view, haze), "", 0, 10},
};
static const ew_field_table view_table = {"view", view_fields, EW_COUNT(view_fields)};

ew_view ew_view_default(ew_camera camera, WGPUTexture color, WGPUTexture depth) {
    return (ew_view){.camera = camera,
                     .color = color,
                     .depth = depth,
                     .quality = EW_QUALITY_BALANCED,
                     .exposure = 1,
                     .haze = 1,
                     .previous_camera = camera};
}

ew_result ew_view_check_values(const ew_view *view, ew_error *error) {
    EW_TRY(ew_fields_check(&view_table, view, error));
    return ew_view_check_fog(view, error);
}

/* Checks the color target or an optional output against the depth, whose size is `size`. */
static ew_result check_target(const ew_view *view, WGPUTexture target, const char *name,
                              bool shares_depth, ew_extent size, ew_error *error) {
    ew_extent actual;
    EW_TRY(ew_host_image_check(target, name, WGPUTextureUsage_RenderAttachment,
                               view->color_subresource, &actual, error));
    if (actual.width != size.width || actual.height != size.height) {
        return EW_FAIL(error, EW_ERROR_INVALID, "%s is %ux%u; it must match view.depth's %ux%u",
                       name, actual.width, actual.height, size.width, size.height);
    }
    if (shares_depth &&
        wgpuTextureGetSampleCount(target) != wgpuTextureGetSampleCount(view->depth)) {
        return EW_FAIL(error, EW_ERROR_INVALID,
                       "for opaque drawing, %s and view.depth must have the same sample count",
                       name);
    }
    return EW_OK;
}

static ew_result check_formats(const ew_view *view, bool is_shadow, ew_error *error) {
    const char *color = "a blendable color format, such as RGBA16Float";
    const struct {
        bool is_invalid;
        const char *name, *expected;
    } rules[] = {
        {view->color && !ew_texture_is_color(view->color) &&
             !(is_shadow && ew_texture_get_format_kind(view->color) == EW_FORMAT_MASK),
         "color", color},
        {is_shadow && wgpuTextureGetSampleCount(view->depth) > 1, "depth",
         "one sample, for a shadow"},
        {ew_texture_get_format_kind(view->depth) != EW_FORMAT_DEPTH, "depth",
         "a depth format, such as Depth32Float"},
        {view->emissive && !ew_texture_is_color(view->emissive), "emissive", color},
        {view->mask && ew_texture_get_format_kind(view->mask) != EW_FORMAT_MASK, "mask",
         "the format R8Unorm or R16Float"},
        {view->motion && ew_texture_get_format_kind(view->motion) != EW_FORMAT_PAIR, "motion",
         "the format RG16Float or RG32Float"},
    };
    for (size_t i = 0; i < EW_COUNT(rules); i++) {
        if (rules[i].is_invalid) {
            return EW_FAIL(error, EW_ERROR_INVALID, "view.%s must have %s", rules[i].name,
                           rules[i].expected);
        }
    }
    return EW_OK;
}

static ew_result check_depth(const ew_view_context *context, ew_extent *size, ew_error *error) {
    const ew_view *view = context->view;
    EW_TRY(context->is_opaque || context->is_shadow
               ? ew_host_texture_check(view->depth, "view.depth", WGPUTextureUsage_RenderAttachment,
                                       nullptr, error)
               : EW_OK);
    return ew_host_image_check(view->depth, "view.depth",
                               context->is_opaque ? WGPUTextureUsage_RenderAttachment
                                                  : WGPUTextureUsage_TextureBinding,
                               view->depth_subresource, size, error);
}

ew_result ew_view_check_textures(const ew_view_context *context, ew_extent *size, ew_error *error) {
    const ew_view *view = context->view;
    const bool is_opaque = context->is_opaque;
    const bool needs_color =
        view->emissive || view->mask || view->motion || !(is_opaque || context->is_shadow);
    EW_TRY(needs_color ? ew_host_texture_check(view->color, "view.color",
                                               WGPUTextureUsage_RenderAttachment, nullptr, error)
                       : EW_OK);
    EW_TRY(check_depth(context, size, error));
    const struct {
        WGPUTexture texture;
        const char *name;
        bool shares_depth;
    } targets[] = {{view->color, "view.color", is_opaque},
                   {view->emissive, "view.emissive", is_opaque},
                   {view->mask, "view.mask", false},
                   {view->motion, "view.motion", is_opaque}};
    for (size_t i = 0; i < EW_COUNT(targets); i++) {
        EW_TRY(targets[i].texture ? check_target(view, targets[i].texture, targets[i].name,
                                                 targets[i].shares_depth, *size, error)
                                  : EW_OK);
    }
    EW_TRY(check_formats(view, context->is_shadow, error));
    if (view->emissive && view->emissive == view->color) {
        return EW_FAIL(error, EW_ERROR_INVALID,
                       "view.emissive and view.color must be different textures");
    }
    if (!is_opaque && view->haze > 0 &&
        !(wgpuTextureGetUsage(view->color) & WGPUTextureUsage_TextureBinding)) {
        return EW_FAIL(error, EW_ERROR_INVALID,
                       "view.color needs WGPUTextureUsage_TextureBinding, for heat haze to read "
                       "it; or set view.haze to 0");
    }
    return ew_view_check_transparency(view, error);
}

ew_result ew_viewport_resolve(ew_viewport *area, ew_extent size, const char *name,
                              ew_error *error) {
    const uint32_t width = size.width;
    const uint32_t height = size.height;
    if ((area->x | area->y | area->width | area->height) == 0) {
        *area = (ew_viewport){0, 0, width, height};
    }
    if (area->width == 0 || area->height == 0 || (uint64_t)area->x + area->width > width ||
        (uint64_t)area->y + area->height > height) {
        return EW_FAIL(error, EW_ERROR_INVALID,
                       "%s.viewport is %ux%u at %u, %u; it must lie within the %ux%u target", name,
                       area->width, area->height, area->x, area->y, width, height);
    }
    if (area->width > EW_MAX_VIEW_SIZE || area->height > EW_MAX_VIEW_SIZE) {
        return EW_FAIL(
            error, EW_ERROR_LIMIT,
            "the view is %ux%u; the limit is %d on each axis, so draw it through several viewports",
            area->width, area->height, EW_MAX_VIEW_SIZE);
    }
    return EW_OK;
}
