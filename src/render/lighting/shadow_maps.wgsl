// Samples the host's shadow maps. Depths are compared in meters, so any projection and encoding serves.

//! import render/shaders/view.wgsl

@group(0) @binding(SHADOW_MAP_0_BINDING) var shadow_map_0: texture_depth_2d;
@group(0) @binding(SHADOW_MAP_1_BINDING) var shadow_map_1: texture_depth_2d;
@group(0) @binding(SHADOW_MAP_2_BINDING) var shadow_map_2: texture_depth_2d;
@group(0) @binding(SHADOW_MAP_3_BINDING) var shadow_map_3: texture_depth_2d;

const HAS_SHADOW_MAPS = true;

fn load_shadow_depth(index: u32, texel: vec2u) -> f32 {
    switch index {
        case 0u: { return textureLoad(shadow_map_0, texel, 0); }
        case 1u: { return textureLoad(shadow_map_1, texel, 0); }
        case 2u: { return textureLoad(shadow_map_2, texel, 0); }
        default: { return textureLoad(shadow_map_3, texel, 0); }
    }
}

// Returns the unoccluded fraction of a disc of `spread` texels. Each of the 16 taps falls on a different texel of
// a 4 x 4 cell, so that dithered shadows (dither.wgsl) average without noise.
fn filter_shadow_map(index: u32, map: ShadowMap, center: vec2f, spread: f32, depth: f32, thickness: f32) -> f32 {
    var occlusion = 0.0;
    for (var i = 0u; i < 16u; i++) {
        let angle = f32(i) * 2.399963;
        let tap = center + vec2f(cos(angle), sin(angle)) * (spread * sqrt((f32(i) + 0.5) / 16.0));
        let phase = vec2f(vec2u(i & 3u, i >> 2u));
        let texel = round((tap - 0.5 - phase) / 4.0) * 4.0 + phase;
        if all(texel >= vec2f(0.0)) && all(texel < map.viewport.zw) {
            let stored = load_shadow_depth(index, vec2u(texel + map.viewport.xy));
            let distance = depth - decode_depth(stored, map.depth_decode, map.log_depth);
            occlusion += select(smoothstep(0.1, 1.0, distance / thickness), 0.0, stored == map.clear_depth);
        }
    }
    return 1.0 - occlusion / 16.0;
}

// Returns the fraction of sunlight that reaches a sphere of `radius` at `point`, in view space.
fn sample_shadow_maps(point: vec3f, radius: f32) -> f32 {
    var visibility = 1.0;
    for (var index = 0u; index < view.shadow_map_count; index++) {
        let map = view.shadow_maps[index];
        let position = vec4f(point, 1.0) * mat3x4f(map.x_row, map.y_row, map.depth_row);
        let texel_size = map.ray_origin.xy + map.ray_slope.xy * position.z;
        let center = (position.xy - map.ray_origin.zw - map.ray_slope.zw * position.z) / texel_size;
        let spread = 0.7 * radius / abs(texel_size.y);
        let margins = min(center, map.viewport.zw - center);
        let margin = min(margins.x, margins.y);
        if position.z > map.depth_range.x && margin > -spread {
            visibility = min(visibility, filter_shadow_map(index, map, center, spread, position.z, 0.6 * radius + 2.0 * abs(texel_size.y)));
            // A coarser map may hold occluders beyond this one's edge or its far plane.
            if margin > spread + 2.0 && position.z < map.depth_range.y {
                break;
            }
        }
    }
    return visibility;
}
