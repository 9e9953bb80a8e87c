//! import render/shaders/view.wgsl

@group(0) @binding(HOST_DEPTH_BINDING) var host_depth: texture_depth_multisampled_2d;

const DEPTH_SAMPLES = 4u;

fn load_stored_depths(pixel: vec2u) -> vec4f {
    let texel = to_target_pixel(pixel);
    return vec4f(textureLoad(host_depth, texel, 0), textureLoad(host_depth, texel, 1), textureLoad(host_depth, texel, 2), textureLoad(host_depth, texel, 3));
}

// Returns the minimum and maximum stored depth among the samples of `pixel`.
fn get_stored_depth_range(pixel: vec2u) -> vec2f {
    let samples = load_stored_depths(pixel);
    return vec2f(min(min(samples.x, samples.y), min(samples.z, samples.w)), max(max(samples.x, samples.y), max(samples.z, samples.w)));
}

// Returns the linear depth, in meters, at four samples of `pixel`.
fn load_scene_depths(pixel: vec2u) -> vec4f {
    let samples = load_stored_depths(pixel);
    return vec4f(linearize_depth(samples.x), linearize_depth(samples.y), linearize_depth(samples.z), linearize_depth(samples.w));
}
