//! import render/shaders/view.wgsl

@group(0) @binding(HOST_COLOR_BINDING) var host_color: texture_multisampled_2d<f32>;

fn load_scene_color(pixel: vec2u) -> vec3f {
    var sum = vec3f(0.0);
    for (var i = 0; i < 4; i++) {
        sum += textureLoad(host_color, to_target_pixel(pixel), i).rgb;
    }
    return 0.25 * sum;
}
