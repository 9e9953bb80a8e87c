// Bloom as a mip pyramid: the scene is downsampled level by level, and the levels are then summed while
// upsampling. Their widths double and their weights fall slowly, which gives the long tail of a lens's point
// spread function.

//! import gpu/shaders/fullscreen.wgsl
//! import post/post.h
//! import post/sanitize.wgsl

@group(0) @binding(POST_SOURCE_BINDING) var source: texture_2d<f32>;
@group(0) @binding(POST_SAMPLER_BINDING) var bilinear: sampler;

fn sample_source(uv: vec2f) -> vec3f {
    return textureSampleLevel(source, bilinear, uv, 0.0).rgb;
}

fn sample_diagonals(uv: vec2f, texel_offset: f32) -> mat4x3f {
    let offset = texel_offset / vec2f(textureDimensions(source));
    let mirrored = vec2f(offset.x, -offset.y);
    return mat4x3f(sample_source(uv - offset), sample_source(uv + offset),
        sample_source(uv - mirrored), sample_source(uv + mirrored));
}

// Downsamples by 4 on each axis, and removes NaN and infinity before they can spread.
@fragment
fn downsample_scene(point: ScreenPoint) -> @location(0) vec4f {
    let taps = sample_diagonals(point.uv, 1.0);
    let sum = sanitize_color(taps[0]) + sanitize_color(taps[1])
        + sanitize_color(taps[2]) + sanitize_color(taps[3]);
    return vec4f(sum * 0.25, 1.0);
}

// Downsamples by 2 on each axis, with weights 1 3 3 1.
@fragment
fn downsample(point: ScreenPoint) -> @location(0) vec4f {
    return vec4f(sample_diagonals(point.uv, 0.75) * vec4f(0.25), 1.0);
}

// The result is alpha-blended over the next larger level.
@fragment
fn upsample(point: ScreenPoint) -> @location(0) vec4f {
    return vec4f(sample_diagonals(point.uv, 0.6) * vec4f(0.25), 0.68);
}
