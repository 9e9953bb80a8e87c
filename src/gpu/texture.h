/* Two-dimensional textures that the library creates, and checks on those that the host gives it. */
#ifndef EW_GPU_TEXTURE_H
#define EW_GPU_TEXTURE_H

#include "gpu/device.h"

#include <emberwake/frame.h>

typedef struct ew_texture_desc {
    const char *label;
    uint32_t width, height;
    uint32_t levels; /* The mip level count; 0 means 1. */
    uint32_t layers; /* The array layer count; with 0, the view is not an array. */
    WGPUTextureFormat format;
    WGPUTextureUsage usage;
    uint32_t samples; /* The sample count; 0 means 1. */
} ew_texture_desc;

typedef struct ew_texture {
    WGPUTexture handle;
    WGPUTextureView view;
    uint32_t width, height, layers;
    uint64_t byte_count;
    ew_byte_counter *byte_counter;
} ew_texture;

ew_texture ew_texture_create(const ew_gpu *gpu, const ew_texture_desc *desc);

/* Fills mip level `level` from tightly packed rows. */
void ew_texture_write(const ew_gpu *gpu, const ew_texture *texture, uint32_t level,
                      const void *texels, uint32_t texel_size);

/* Replaces `texture` and returns true, unless it is at least as large as `desc` on every axis. */
bool ew_texture_reserve(const ew_gpu *gpu, ew_texture *texture, ew_texture_desc desc);

/* Returns another reference to `texture`, which may be empty. Free it with ew_texture_free. */
ew_texture ew_texture_add_reference(const ew_texture *texture);

void ew_texture_free(ew_texture *texture);

/* Returns a 2D view of one image. The caller releases it. */
WGPUTextureView ew_texture_create_image_view(WGPUTexture texture, ew_subresource image,
                                             WGPUTextureAspect aspect);

static inline WGPUTextureView ew_texture_create_layer_view(WGPUTexture texture, uint32_t layer,
                                                           WGPUTextureAspect aspect) {
    return ew_texture_create_image_view(texture, (ew_subresource){layer}, aspect);
}

typedef struct ew_extent {
    uint32_t width, height;
} ew_extent;

/* Fails unless `texture` is 2D, has `usage` and contains `image`, whose size it gives. */
ew_result ew_host_image_check(WGPUTexture texture, const char *name, WGPUTextureUsage usage,
                              ew_subresource image, ew_extent *size, ew_error *error);

/* Fails unless `texture` is 2D, has `usage`, and has the size of `match`, which may be nullptr. */
ew_result ew_host_texture_check(WGPUTexture texture, const char *name, WGPUTextureUsage usage,
                                WGPUTexture match, ew_error *error);

/* Returns a view of the first mip level and layer. The caller releases it. */
static inline WGPUTextureView ew_host_texture_create_view(WGPUTexture texture,
                                                          WGPUTextureAspect aspect) {
    return ew_texture_create_layer_view(texture, 0, aspect);
}

typedef enum ew_format_kind {
    EW_FORMAT_OTHER,
    EW_FORMAT_HALF,  /* Filterable, blendable HDR color. */
    EW_FORMAT_UNORM, /* Blendable color from 0 to 1. */
    EW_FORMAT_SRGB,  /* The same, with sRGB encoding in hardware. */
    EW_FORMAT_DEPTH,
    EW_FORMAT_MASK, /* One blendable channel. */
    EW_FORMAT_PAIR, /* Two float channels. */
} ew_format_kind;

ew_format_kind ew_texture_get_format_kind(WGPUTexture texture);

static inline bool ew_texture_is_color(WGPUTexture texture) {
    const ew_format_kind kind = ew_texture_get_format_kind(texture);
    return kind == EW_FORMAT_HALF || kind == EW_FORMAT_UNORM || kind == EW_FORMAT_SRGB;
}

static inline bool ew_texture_has_alpha(WGPUTexture texture) {
    return ew_texture_is_color(texture) &&
           wgpuTextureGetFormat(texture) != WGPUTextureFormat_RG11B10Ufloat;
}

#endif
