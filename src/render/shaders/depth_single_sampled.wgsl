//! import render/shaders/view.wgsl

@group(0) @binding(HOST_DEPTH_BINDING) var host_depth: texture_depth_2d;

const DEPTH_SAMPLES = 1u;

// Returns the minimum and maximum stored depth among the samples of `pixel`.
fn get_stored_depth_range(pixel: vec2u) -> vec2f {
    return vec2f(textureLoad(host_depth, to_target_pixel(pixel), 0));
}

// Returns the linear depth, in meters, at four samples of `pixel`.
fn load_scene_depths(pixel: vec2u) -> vec4f {
    return vec4f(linearize_depth(get_stored_depth_range(pixel).x));
}
