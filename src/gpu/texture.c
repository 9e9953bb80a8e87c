#include "gpu/texture.h"

/* Handles the formats that the library creates. */
static uint64_t compute_byte_count(const WGPUTextureDescriptor *desc) {
    uint64_t bytes = desc->format == WGPUTextureFormat_RGBA16Float ? 8 : 4;
    bytes = desc->format == WGPUTextureFormat_RGBA32Uint ? 16 : bytes;
    bytes *= (uint64_t)desc->size.width * desc->size.height * desc->size.depthOrArrayLayers;
    return desc->mipLevelCount > 1 ? bytes + bytes / 3 : bytes;
}

ew_texture ew_texture_create(const ew_gpu *gpu, const ew_texture_desc *desc) {
    const WGPUTextureDescriptor full = {
        .label = ew_string(desc->label),
        .usage = desc->usage,
        .dimension = WGPUTextureDimension_2D,
        .size = {desc->width, desc->height, desc->layers ? desc->layers : 1},
        .format = desc->format,
        .mipLevelCount = desc->levels ? desc->levels : 1,
        .sampleCount = desc->samples ? desc->samples : 1,
    };
    WGPUTexture handle = wgpuDeviceCreateTexture(gpu->device, &full);
    const WGPUTextureViewDescriptor layered = {.dimension = WGPUTextureViewDimension_2DArray,
                                               .mipLevelCount = full.mipLevelCount,
                                               .arrayLayerCount = desc->layers};
    ew_count_bytes(gpu->byte_counter, (int64_t)compute_byte_count(&full));
    return (ew_texture){
        handle,           wgpuTextureCreateView(handle, desc->layers ? &layered : nullptr),
        desc->width,      desc->height,
        desc->layers,     compute_byte_count(&full),
        gpu->byte_counter};
}

bool ew_texture_reserve(const ew_gpu *gpu, ew_texture *texture, ew_texture_desc desc) {
    if (desc.width <= texture->width && desc.height <= texture->height &&
        desc.layers <= texture->layers) {
        return false;
    }
    desc.width = desc.width > texture->width ? desc.width : texture->width;
    desc.height = desc.height > texture->height ? desc.height : texture->height;
    desc.layers = desc.layers > texture->layers ? desc.layers : texture->layers;
    ew_texture_free(texture);
    *texture = ew_texture_create(gpu, &desc);
    return true;
}

void ew_texture_write(const ew_gpu *gpu, const ew_texture *texture, uint32_t level,
                      const void *texels, uint32_t texel_size) {
    const WGPUExtent3D size = {texture->width >> level, texture->height >> level, 1};
    wgpuQueueWriteTexture(
        gpu->queue, &(WGPUTexelCopyTextureInfo){.texture = texture->handle, .mipLevel = level},
        texels, (size_t)size.width * size.height * texel_size,
        &(WGPUTexelCopyBufferLayout){.bytesPerRow = size.width * texel_size,
                                     .rowsPerImage = size.height},
        &size);
}

ew_texture ew_texture_add_reference(const ew_texture *texture) {
    if (texture->handle) {
        wgpuTextureAddRef(texture->handle);
        wgpuTextureViewAddRef(texture->view);
    }
    ew_texture reference = *texture;
    reference.byte_counter = nullptr;
    return reference;
}

void ew_texture_free(ew_texture *texture) {
    EW_RELEASE(TextureView, texture->view);
    EW_RELEASE(Texture, texture->handle);
    ew_count_bytes(texture->byte_counter, -(int64_t)texture->byte_count);
    *texture = (ew_texture){};
}

ew_result ew_host_texture_check(WGPUTexture texture, const char *name, WGPUTextureUsage usage,
                                WGPUTexture match, ew_error *error) {
    if (!texture || wgpuTextureGetDimension(texture) != WGPUTextureDimension_2D) {
        return EW_FAIL(error, EW_ERROR_INVALID, "%s must be a 2D texture", name);
    }
    if (!(wgpuTextureGetUsage(texture) & usage)) {
        return EW_FAIL(error, EW_ERROR_INVALID, "%s needs WGPUTextureUsage_%s", name,
                       usage == WGPUTextureUsage_TextureBinding ? "TextureBinding"
                                                                : "RenderAttachment");
    }
    const uint32_t width = wgpuTextureGetWidth(texture);
    const uint32_t height = wgpuTextureGetHeight(texture);
    if (match && (width != wgpuTextureGetWidth(match) || height != wgpuTextureGetHeight(match))) {
        return EW_FAIL(error, EW_ERROR_INVALID, "%s is %ux%u; it must match the color's %ux%u",
                       name, width, height, wgpuTextureGetWidth(match),
                       wgpuTextureGetHeight(match));
    }
    return EW_OK;
}

ew_result ew_host_image_check(WGPUTexture texture, const char *name, WGPUTextureUsage usage,
                              ew_subresource image, ew_extent *size, ew_error *error) {
    EW_TRY(ew_host_texture_check(texture, name, usage, nullptr, error));
    const uint32_t layer_count = wgpuTextureGetDepthOrArrayLayers(texture);
    const uint32_t level_count = wgpuTextureGetMipLevelCount(texture);
    if (image.layer >= layer_count || image.mip_level >= level_count) {
        return EW_FAIL(error, EW_ERROR_INVALID,
                       "%s has %u layers and %u mip levels, so it has no layer %u at level %u",
                       name, layer_count, level_count, image.layer, image.mip_level);
    }
    const uint32_t width = wgpuTextureGetWidth(texture) >> image.mip_level;
    const uint32_t height = wgpuTextureGetHeight(texture) >> image.mip_level;
    *size = (ew_extent){width > 0 ? width : 1, height > 0 ? height : 1};
    return EW_OK;
}

WGPUTextureView ew_texture_create_image_view(WGPUTexture texture, ew_subresource image,
                                             WGPUTextureAspect aspect) {
    const WGPUTextureViewDescriptor desc = {.dimension = WGPUTextureViewDimension_2D,
                                            .baseMipLevel = image.mip_level,
                                            .mipLevelCount = 1,
                                            .baseArrayLayer = image.layer,
                                            .arrayLayerCount = 1,
                                            .aspect = aspect};
    return wgpuTextureCreateView(texture, &desc);
}

ew_format_kind ew_texture_get_format_kind(WGPUTexture texture) {
    switch (wgpuTextureGetFormat(texture)) {
    case WGPUTextureFormat_RGBA16Float:
    case WGPUTextureFormat_RG11B10Ufloat:
        return EW_FORMAT_HALF;
    case WGPUTextureFormat_RGBA8Unorm:
    case WGPUTextureFormat_BGRA8Unorm:
    case WGPUTextureFormat_RGB10A2Unorm:
        return EW_FORMAT_UNORM;
    case WGPUTextureFormat_RGBA8UnormSrgb:
    case WGPUTextureFormat_BGRA8UnormSrgb:
        return EW_FORMAT_SRGB;
    case WGPUTextureFormat_Depth16Unorm:
    case WGPUTextureFormat_Depth24Plus:
    case WGPUTextureFormat_Depth24PlusStencil8:
    case WGPUTextureFormat_Depth32Float:
    case WGPUTextureFormat_Depth32FloatStencil8:
        return EW_FORMAT_DEPTH;
    case WGPUTextureFormat_R8Unorm:
    case WGPUTextureFormat_R16Float:
        return EW_FORMAT_MASK;
    case WGPUTextureFormat_RG16Float:
    case WGPUTextureFormat_RG32Float:
        return EW_FORMAT_PAIR;
    default:
        return EW_FORMAT_OTHER;
    }
}
