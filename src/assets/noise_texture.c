#include "assets/noise_texture.h"

#include "core/math.h"
#include "library_sources.h"

enum {
    EW_NOISE_SIZE = 64, /* Texels along each axis. */
    EW_NOISE_WORKGROUP_SIZE = 4,
    EW_BAKED_NOISE_BINDING = 0, /* In group 0. */
};

EW_SHADER_HEADER(ew_assets_noise_texture_h, EW_WGSL_FLOAT(NOISE_CELLS), EW_WGSL_U32(NOISE_SIZE),
                 EW_WGSL_U32(NOISE_WORKGROUP_SIZE), EW_WGSL_U32(BAKED_NOISE_BINDING),
                 EW_WGSL_U32(NOISE_BINDING_COUNT), EW_NOISE_BINDINGS(EW_WGSL_BINDING));

ew_result ew_noise_init(ew_noise_texture *noise, ew_pipeline_cache *pipelines,
                        const ew_noise_texture *source, ew_error *error) {
    const ew_gpu *gpu = pipelines->gpu;
    EW_TRY(ew_pipeline_cache_get_compute(pipelines, &(ew_shader){&ew_assets_noise_bake_wgsl},
                                         "bake_noise", nullptr, &noise->bake, error));
    noise->sampler = gpu->repeat_sampler;
    if (source) {
        noise->texture = ew_texture_add_reference(&source->texture);
        noise->texture.byte_counter = gpu->byte_counter;
        ew_count_bytes(gpu->byte_counter, (int64_t)noise->texture.byte_count);
        atomic_store(&noise->is_baked, atomic_load(&source->is_baked));
        return EW_OK;
    }
    const ew_texture_desc desc = {
        .label = "emberwake noise",
        .width = EW_NOISE_SIZE,
        .height = EW_NOISE_SIZE,
        .layers = EW_NOISE_SIZE,
        .format = WGPUTextureFormat_RGBA8Unorm,
        .usage = WGPUTextureUsage_StorageBinding | WGPUTextureUsage_TextureBinding,
    };
    noise->texture = ew_texture_create(gpu, &desc);
    return EW_OK;
}

void ew_noise_free(ew_noise_texture *noise) {
    ew_texture_free(&noise->texture);
}

void ew_noise_bake(const ew_noise_texture *noise, const ew_gpu *gpu, WGPUCommandEncoder encoder) {
    if (atomic_load(&noise->is_baked)) {
        return;
    }
    const uint32_t group_count = EW_NOISE_SIZE / EW_NOISE_WORKGROUP_SIZE;
    WGPUComputePassEncoder pass = ew_compute_begin(gpu, encoder, "emberwake noise");
    ew_compute_bind(gpu, pass, noise->bake,
                    &(ew_bindings){{EW_BIND_VIEW(EW_BAKED_NOISE_BINDING, noise->texture.view)}}, 1);
    wgpuComputePassEncoderDispatchWorkgroups(pass, group_count, group_count, group_count);
    ew_compute_end(pass);
}

ew_bindings ew_noise_get_bindings(const ew_noise_texture *noise) {
    return (ew_bindings){{EW_BIND_VIEW(EW_NOISE_TEXTURE_BINDING, noise->texture.view),
                          EW_BIND_SAMPLER(EW_NOISE_SAMPLER_BINDING, noise->sampler)}};
}

ew_vec3 ew_noise_get_offset(uint32_t seed, uint32_t key, ew_vec3 displacement) {
    return (ew_vec3){ew_fract(ew_random(seed, key) - displacement.x),
                     ew_fract(ew_random(seed, key + 1) + displacement.y),
                     ew_fract(ew_random(seed, key + 2) + displacement.z)};
}
