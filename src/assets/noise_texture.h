/* The tiling turbulence texture that noise_baked.wgsl samples. */
#ifndef EW_ASSETS_NOISE_TEXTURE_H
#define EW_ASSETS_NOISE_TEXTURE_H

#include "gpu/pipeline_cache.h"
#include "gpu/shared_types.h"

/* The large eddies along one period of the noise. */
static constexpr double EW_NOISE_CELLS = 6;

/* Group 1. */
#define EW_NOISE_BINDINGS(X) X(NOISE_TEXTURE) X(NOISE_SAMPLER)
enum {
    EW_NOISE_BINDINGS(EW_BINDING_ENUMERATOR) EW_NOISE_BINDING_COUNT
};

typedef struct ew_noise_texture {
    ew_texture texture;
    WGPUSampler sampler;
    WGPUComputePipeline bake;
    atomic_bool is_baked; /* Commands that fill the texture are known to be submitted. */
} ew_noise_texture;

/* It shares the texture of `source`, unless that is nullptr. */
ew_result ew_noise_init(ew_noise_texture *noise, ew_pipeline_cache *pipelines,
                        const ew_noise_texture *source, ew_error *error);
void ew_noise_free(ew_noise_texture *noise);

/* Records the pass that fills the texture, unless `is_baked`. Repeating it changes no texel. */
void ew_noise_bake(const ew_noise_texture *noise, const ew_gpu *gpu, WGPUCommandEncoder encoder);

ew_bindings ew_noise_get_bindings(const ew_noise_texture *noise);

/* Returns the coordinate at which noise is sampled after it has moved by `displacement`, both in
 * periods. Only the fraction reaches the GPU, so precision does not decay with time. It uses the
 * random values `key` to `key + 2` of `seed`. */
ew_vec3 ew_noise_get_offset(uint32_t seed, uint32_t key, ew_vec3 displacement);

#endif
