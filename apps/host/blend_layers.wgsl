// Blends the transparent layers, which are ordered from front to back.

//! import gpu/shaders/fullscreen.wgsl
//! import host/opaque_depth_multisampled.wgsl
//! import host/scene_uniforms.h

@group(0) @binding(HOST_LAYERS_BINDING) var layer_colors: texture_2d_array<f32>;
@group(0) @binding(HOST_LAYER_DEPTHS_BINDING) var layer_depths: texture_depth_2d_array;
@group(0) @binding(HOST_OPAQUE_COLOR_BINDING) var opaque_color: texture_multisampled_2d<f32>;

@fragment
fn blend_layers(point: ScreenPoint) -> @location(0) vec4f {
    var sum = vec4f(0.0);
    for (var i = 0u; i < textureNumLayers(layer_colors); i++) {
        sum += textureLoad(layer_colors, vec2u(point.pixel.xy), i, 0) * (1.0 - sum.a);
    }
    return sum;
}

// Blends the layers over each sample of the opaque image, and averages the results. Blending over
// the resolved image would also dim the opaque samples in front, such as those of a thin strut.
@fragment
fn blend_layers_per_sample(point: ScreenPoint) -> @location(0) vec4f {
    let pixel = vec2u(point.pixel.xy);
    let opaque_depths = load_opaque_depths(pixel);
    var radiance = vec3f(0.0);
    var transmittances = vec4f(1.0);
    for (var i = 0u; i < textureNumLayers(layer_colors); i++) {
        let color = textureLoad(layer_colors, pixel, i, 0);
        let is_behind = vec4f(opaque_depths < vec4f(textureLoad(layer_depths, pixel, i, 0)));
        // `color` is the mean over the whole pixel, but only the samples behind the layer receive it.
        let weights = is_behind / max(dot(is_behind, vec4f(0.25)), max(color.a, 0.25));
        radiance += color.rgb * dot(transmittances, weights);
        transmittances *= 1.0 - color.a * weights;
    }
    for (var i = 0u; i < 4u; i++) {
        radiance += textureLoad(opaque_color, pixel, i).rgb * transmittances[i];
    }
    return vec4f(0.25 * radiance, 1.0);
}
