//! import assets/noise_texture.h
//! import assets/noise_exact.wgsl

// Each layer holds two slices across the flow, in rg and ba, so that one bilinear lookup interpolates in
// three dimensions.
@group(0) @binding(BAKED_NOISE_BINDING) var noise_out: texture_storage_2d_array<rgba8unorm, write>;

@compute @workgroup_size(NOISE_WORKGROUP_SIZE, NOISE_WORKGROUP_SIZE, NOISE_WORKGROUP_SIZE)
fn bake_noise(@builtin(global_invocation_id) id: vec3u) {
    let texel = 1.0 / f32(textureDimensions(noise_out).x);
    let point = (vec3f(id.zxy) + vec3f(0.0, 0.5, 0.5)) * texel;
    let slices = vec4f(sample_eddy_noise(point), sample_eddy_noise(point + vec3f(texel, 0.0, 0.0)));
    textureStore(noise_out, id.xy, id.z, slices / 2.5 + 0.5);
}
