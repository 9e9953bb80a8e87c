//! import assets/noise_texture.h
//! import gpu/shaders/noise.wgsl

// Computes two octaves of noise that repeat over the unit cube.
fn sample_eddy_noise(point: vec3f) -> vec2f {
    return vec2f(sample_gradient_noise(point * NOISE_CELLS, NOISE_CELLS, 17u), sample_gradient_noise(point * 11.0, 11.0, 101u));
}
