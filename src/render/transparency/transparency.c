#include "render/transparency/transparency.h"

#include "library_sources.h"
#include "render/bindings.h"

static uint32_t get_layer_count(const ew_transparency *transparency) {
    return transparency->layer_count > 0 ? transparency->layer_count
                                         : wgpuTextureGetDepthOrArrayLayers(transparency->color);
}

static ew_result check_layers(const ew_view *view, WGPUTexture texture, const char *name,
                              ew_error *error) {
    EW_TRY(ew_host_texture_check(texture, name, WGPUTextureUsage_TextureBinding, nullptr, error));
    const uint32_t layer_count = get_layer_count(&view->transparency);
    if (wgpuTextureGetSampleCount(texture) > 1 ||
        wgpuTextureGetDepthOrArrayLayers(texture) < layer_count) {
        return EW_FAIL(error, EW_ERROR_INVALID, "%s must have one sample and at least %u layers",
                       name, layer_count);
    }
    return EW_OK;
}

ew_result ew_view_check_transparency(const ew_view *view, ew_error *error) {
    const ew_transparency *transparency = &view->transparency;
    if (!transparency->color && !transparency->depth) {
        return EW_OK;
    }
    EW_TRY(check_layers(view, transparency->color, "view.transparency.color", error));
    EW_TRY(check_layers(view, transparency->depth, "view.transparency.depth", error));
    if (!ew_texture_has_alpha(transparency->color) ||
        (ew_texture_get_format_kind(transparency->depth) != EW_FORMAT_DEPTH &&
         wgpuTextureGetFormat(transparency->depth) != WGPUTextureFormat_R32Float)) {
        return EW_FAIL(
            error, EW_ERROR_INVALID,
            "view.transparency needs an RGBA format of up to 16 bits for color, and a depth "
            "format or R32Float for depth");
    }
    return EW_OK;
}

uint32_t ew_count_transparency_layers(const ew_view_context *context) {
    return context->shader_features & EW_SHADER_TRANSPARENCY
               ? get_layer_count(&context->view->transparency)
               : 0;
}

static WGPUTextureView create_array_view(WGPUTexture texture, uint32_t layer_count) {
    const bool is_depth = ew_texture_get_format_kind(texture) == EW_FORMAT_DEPTH;
    const WGPUTextureViewDescriptor desc = {.dimension = WGPUTextureViewDimension_2DArray,
                                            .mipLevelCount = 1,
                                            .arrayLayerCount = layer_count,
                                            .aspect = is_depth ? WGPUTextureAspect_DepthOnly
                                                               : WGPUTextureAspect_All};
    return wgpuTextureCreateView(texture, &desc);
}

ew_bindings ew_create_transparency_bindings(const ew_view_context *context) {
    const ew_transparency *transparency = &context->view->transparency;
    const uint32_t layer_count = ew_count_transparency_layers(context);
    if (layer_count == 0) {
        return (ew_bindings){};
    }
    return (ew_bindings){{EW_BIND_VIEW(EW_TRANSPARENCY_COLOR_BINDING,
                                       create_array_view(transparency->color, layer_count)),
                          EW_BIND_VIEW(EW_TRANSPARENCY_DEPTH_BINDING,
                                       create_array_view(transparency->depth, layer_count))}};
}
