//! import render/shaders/view.wgsl

@group(0) @binding(HOST_COLOR_BINDING) var host_color: texture_2d<f32>;

fn load_scene_color(pixel: vec2u) -> vec3f {
    return textureLoad(host_color, to_target_pixel(pixel), 0).rgb;
}
