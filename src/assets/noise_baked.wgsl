// Samples the noise of noise_exact.wgsl from the texture that noise_bake.wgsl fills.

//! import assets/noise_texture.h

@group(1) @binding(NOISE_TEXTURE_BINDING) var noise_texture: texture_2d_array<f32>;
@group(1) @binding(NOISE_SAMPLER_BINDING) var noise_sampler: sampler;

const NOISE_LAYERS = i32(NOISE_SIZE);

fn sample_eddy_noise(point: vec3f) -> vec2f {
    let along = point.x * f32(NOISE_LAYERS);
    let layer = i32(floor(along)) & (NOISE_LAYERS - 1);
    let slices = textureSampleLevel(noise_texture, noise_sampler, point.yz, layer, 0.0);
    return (mix(slices.rg, slices.ba, fract(along)) - 0.5) * 2.5;
}
