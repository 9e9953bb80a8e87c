// Samples the host's ew_fog_volume.

//! import render/fog/fog_sample.wgsl
//! import render/shaders/view.wgsl

@group(0) @binding(FOG_VOLUME_BINDING) var fog_volume: texture_3d<f32>;
@group(0) @binding(FOG_SAMPLER_BINDING) var fog_sampler: sampler;

const HAS_FOG_VOLUME = true;

fn get_fog_volume_w(depth: f32) -> f32 {
    let range = view.fog_volume_range;
    if range.z == 0.0 {
        return log2(max(depth, 1e-9) / range.x) / log2(range.y / range.x);
    }
    return pow(max((depth - range.x) / (range.y - range.x), 1e-20), 1.0 / range.z);
}

fn add_volume_fog(fog: Fog, point: vec3f) -> Fog {
    let uv = to_pixels(vec3f(point.xy, max(point.z, view.near_plane))) / (view.last_pixel + 1.0);
    let texel = textureSampleLevel(fog_volume, fog_sampler, vec3f(uv, get_fog_volume_w(point.z)), 0.0);
    // The fog builds up from nothing at the camera to that of the first slice.
    let sample = mix(vec4f(0.0, 0.0, 0.0, 1.0), texel, saturate(point.z / view.fog_volume_range.w));
    return mix_fog(fog, Fog(vec3f(saturate(sample.a)), max(sample.rgb, vec3f(0.0)) / view.exposure));
}
