#include "host/body_textures.h"

static WGPUSampler create_sampler(const ew_gpu *gpu, host_sampling sampling) {
    static const WGPUAddressMode modes[] = {[HOST_WRAP_REPEAT] = WGPUAddressMode_Repeat,
                                            [HOST_WRAP_CLAMP] = WGPUAddressMode_ClampToEdge,
                                            [HOST_WRAP_MIRROR] = WGPUAddressMode_MirrorRepeat};
    const WGPUSamplerDescriptor desc = {
        .addressModeU = modes[sampling.wrap_u],
        .addressModeV = modes[sampling.wrap_v],
        .magFilter = sampling.is_nearest ? WGPUFilterMode_Nearest : WGPUFilterMode_Linear,
        .minFilter = WGPUFilterMode_Linear,
        .mipmapFilter = WGPUMipmapFilterMode_Linear,
        .lodMaxClamp = HOST_MAX_MIP_COUNT,
        .maxAnisotropy = sampling.is_nearest ? 1 : 8, /* Anisotropy requires linear filters. */
    };
    return wgpuDeviceCreateSampler(gpu->device, &desc);
}

static host_gpu_texture upload_texture(const ew_gpu *gpu, const host_texture *source) {
    const ew_texture_desc desc = {
        .label = "host base color",
        .width = source->levels[0].width,
        .height = source->levels[0].height,
        .levels = source->level_count,
        .format = WGPUTextureFormat_RGBA8UnormSrgb,
        .usage = WGPUTextureUsage_TextureBinding | WGPUTextureUsage_CopyDst,
    };
    const ew_texture texture = ew_texture_create(gpu, &desc);
    for (uint32_t i = 0; i < source->level_count; i++) {
        const host_mip_level *level = &source->levels[i];
        wgpuQueueWriteTexture(gpu->queue,
                              &(WGPUTexelCopyTextureInfo){.texture = texture.handle, .mipLevel = i},
                              level->texels, (size_t)4 * level->width * level->height,
                              &(WGPUTexelCopyBufferLayout){.bytesPerRow = 4 * level->width,
                                                           .rowsPerImage = level->height},
                              &(WGPUExtent3D){level->width, level->height, 1});
    }
    return (host_gpu_texture){texture, create_sampler(gpu, source->sampling)};
}

ew_result host_body_textures_create(host_body_textures *textures, const ew_gpu *gpu,
                                    const host_geometry *geometry, ew_error *error) {
    *textures = (host_body_textures){.has_images = geometry->parts.count > 0};
    textures->items =
        ew_allocate(&gpu->allocator, (geometry->textures.count + 1) * sizeof *textures->items);
    if (!textures->items) {
        return ew_out_of_memory(error);
    }
    const host_texture white = {.levels = {{1, 1, (uint8_t[]){255, 255, 255, 255}}},
                                .level_count = 1};
    for (size_t i = 0; i <= geometry->textures.count; i++) {
        const host_texture *source = i > 0 ? &geometry->textures.items[i - 1] : &white;
        textures->items[textures->count++] =
            source->level_count > 0 ? upload_texture(gpu, source) : (host_gpu_texture){};
        textures->has_alpha |= source->has_alpha;
    }
    return EW_OK;
}

void host_body_textures_free(host_body_textures *textures, const ew_gpu *gpu) {
    for (size_t i = 0; i < textures->count; i++) {
        ew_texture_free(&textures->items[i].texture);
        EW_RELEASE(Sampler, textures->items[i].sampler);
    }
    ew_free(&gpu->allocator, textures->items);
}

void host_body_textures_bind(const host_body_textures *textures, const ew_gpu *gpu,
                             WGPURenderPassEncoder pass, WGPURenderPipeline pipeline,
                             uint32_t index) {
    host_gpu_texture *item = &textures->items[index];
    if (!item->group) {
        const WGPUBindGroupEntry entries[] = {EW_BIND_VIEW(0, item->texture.view),
                                              EW_BIND_SAMPLER(1, item->sampler)};
        const WGPUBindGroupDescriptor desc = {.layout =
                                                  wgpuRenderPipelineGetBindGroupLayout(pipeline, 1),
                                              .entryCount = EW_COUNT(entries),
                                              .entries = entries};
        item->group = wgpuDeviceCreateBindGroup(gpu->device, &desc);
        wgpuBindGroupLayoutRelease(desc.layout);
    }
    wgpuRenderPassEncoderSetBindGroup(pass, 1, item->group, 0, nullptr);
}

void host_body_textures_unbind(const host_body_textures *textures) {
    for (size_t i = 0; i < textures->count; i++) {
        EW_RELEASE(BindGroup, textures->items[i].group);
    }
}
