// The output of a debug view that maps values to colors.

//! import post/output.wgsl
//! import post/post.h

// Returns an sRGB color from indigo through teal and green to yellow, with increasing lightness.
fn sample_color_ramp(t: f32) -> vec3f {
    let position = 4.0 * saturate(t);
    var color = mix(vec3f(0.22, 0.08, 0.45), vec3f(0.16, 0.35, 0.72), saturate(position));
    color = mix(color, vec3f(0.05, 0.6, 0.62), saturate(position - 1.0));
    color = mix(color, vec3f(0.42, 0.8, 0.3), saturate(position - 2.0));
    return mix(color, vec3f(1.0, 0.94, 0.3), saturate(position - 3.0));
}

fn get_false_color(point: ScreenPoint) -> vec4f {
    let texel = sanitize_color(textureLoad(scene, vec2i(point.pixel.xy), 0).rgb);
    var value = texel.r;
    var coverage = saturate(4.0 * value);
    if settings.content == CONTENT_LIGHT {
        value = dot(texel, vec3f(0.2126, 0.7152, 0.0722));
        coverage = 1.0;
    } else if settings.content == CONTENT_MEASURE {
        value /= max(texel.g, 1e-6);
        coverage = saturate(texel.g);
    }
    let scale_value = select(value, log(value + 1e-20), settings.logarithmic != 0u);
    let t = (scale_value - settings.scale_min) / (settings.scale_max - settings.scale_min);
    var color = sample_color_ramp(t) * coverage;
    if point.pixel.y > f32(textureDimensions(scene).y) - SCALE_HEIGHT {
        color = sample_color_ramp(point.uv.x);
    }
    return vec4f(select(color, decode_srgb(color), SRGB_TARGET), 1.0);
}
