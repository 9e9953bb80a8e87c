// The last pass: bloom, exposure, the tone map, and the one conversion to sRGB.

//! import gpu/shaders/fullscreen.wgsl
//! import gpu/shaders/noise.wgsl
//! import post/false_color.wgsl
//! import post/post.h
//! import post/sanitize.wgsl
//! import post/tonemap.wgsl

@group(0) @binding(POST_SOURCE_BINDING) var scene: texture_2d<f32>;
@group(0) @binding(POST_SAMPLER_BINDING) var bilinear: sampler;
@group(0) @binding(BLOOM_BINDING) var bloom: texture_2d<f32>;
@group(0) @binding(POST_UNIFORMS_BINDING) var<uniform> settings: OutputUniforms;
@group(0) @binding(EMISSIVE_BINDING) var emissive: texture_2d<f32>;

// An ew_tonemap.
override TONEMAP: u32;
// The target has an sRGB format, so the GPU encodes the output.
override SRGB_TARGET: bool;
// Selects false_color.wgsl.
override FALSE_COLOR: bool;

fn encode_srgb(linear: vec3f) -> vec3f {
    let curved = 1.055 * pow(max(linear, vec3f(1e-10)), vec3f(1.0 / 2.4)) - 0.055;
    return select(curved, 12.92 * linear, linear <= vec3f(0.0031308));
}

fn decode_srgb(encoded: vec3f) -> vec3f {
    let curved = pow((encoded + 0.055) / 1.055, vec3f(2.4));
    return select(curved, encoded / 12.92, encoded <= vec3f(0.04045));
}

// The offset is less than half a quantization level, so black, white and exact levels do not change.
fn get_dither_offset(pixel: vec2f) -> f32 {
    let bits = hash(u32(pixel.x) + (u32(pixel.y) << 16u));
    return (f32(bits >> 16u) / 65536.0 - 0.5) * settings.dither;
}

@fragment
fn write_output(point: ScreenPoint) -> @location(0) vec4f {
    if FALSE_COLOR {
        return get_false_color(point);
    }
    let texel = textureLoad(scene, vec2i(point.pixel.xy), 0);
    var color = sanitize_color(texel.rgb) * settings.scene_weight;
    // The radiance that bloom scatters is subtracted from its source pixel.
    if settings.emissive_weight > 0.0 {
        let emitted = sanitize_color(textureLoad(emissive, vec2i(point.pixel.xy), 0).rgb);
        color = max(color - emitted * settings.emissive_weight, vec3f(0.0));
    }
    if settings.bloom_weight > 0.0 {
        color += textureSampleLevel(bloom, bilinear, point.uv, 0.0).rgb * settings.bloom_weight;
    }
    if TONEMAP == TONEMAP_AGX {
        color = apply_agx(color);
    } else if TONEMAP == TONEMAP_ACES {
        color = apply_aces(color);
    } else if TONEMAP == TONEMAP_NEUTRAL {
        color = apply_pbr_neutral(color);
    }
    color = saturate(encode_srgb(saturate(color)) + get_dither_offset(point.pixel.xy));
    if SRGB_TARGET {
        // A GPU's sRGB encoding may round either way near a midpoint, so the color is quantized first.
        color = decode_srgb(round(255.0 * color) / 255.0);
    }
    return vec4f(color, min(sanitize_color(texel.aaa).x, 1.0));
}
