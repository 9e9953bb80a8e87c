// Draws the window's panels and the scene image. All colors are in sRGB.

//! import viewer/window.h

@group(0) @binding(UI_WINDOW_SIZE_BINDING) var<uniform> window_size: vec4f;
@group(0) @binding(UI_IMAGE_BINDING) var image: texture_2d<f32>;
@group(0) @binding(UI_SAMPLER_BINDING) var bilinear_sampler: sampler;

struct UiFragment {
    @builtin(position) clip: vec4f,
    @location(0) uv: vec2f,
    @location(1) color: vec4f,
}

@vertex
fn ui_vertex(@location(0) position: vec2f, @location(1) uv: vec2f, @location(2) color: vec4f) -> UiFragment {
    return UiFragment(vec4f((position / window_size.xy - 0.5) * vec2f(2.0, -2.0), 0.0, 1.0), uv, color);
}

@fragment
fn shade_ui(fragment: UiFragment) -> @location(0) vec4f {
    return fragment.color * textureSample(image, bilinear_sampler, fragment.uv);
}
