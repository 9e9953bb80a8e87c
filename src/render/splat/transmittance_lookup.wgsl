// Looks up the transmittance in front of a splat, for the emit kernels' second run. transmittance_build.wgsl
// describes the map.

//! import render/composite/tile_shading.h
//! import render/shaders/depth.wgsl
//! import render/volume/ray_segment.wgsl

const IS_LIST_RUN = false;

@group(0) @binding(TRANSMITTANCE_BINDING) var transmittance_map: texture_2d_array<u32>;
@group(0) @binding(TILE_COLOR_BINDING) var tile_color: texture_2d<f32>;
@group(0) @binding(BILINEAR_SAMPLER_BINDING) var bilinear_sampler: sampler;

fn is_splat_run() -> bool {
    return true;
}

// Decodes what store_bands wrote.
fn get_fractions_before(min_depths: vec4f, max_depths: vec4f, shapes: vec4u, depth: f32) -> vec4f {
    let mean_fraction = clamp(vec4f(vec4i(shapes & vec4u(0xffffu))) / 65535.0, vec4f(1e-4), vec4f(0.9999));
    let along = saturate((depth - min_depths) / (max_depths - min_depths + 1e-20));
    let unimodal = along * (1.0 - mean_fraction) / mix(mean_fraction, 1.0 - mean_fraction, along);
    let within = mix(unimodal, 1.0 - mean_fraction, vec4f(vec4i(shapes >> vec4u(16u))) / 65535.0);
    return select(within, along, (along == vec4f(0.0)) | (along == vec4f(1.0)));
}

// Returns the optical depth of four bands in front of each of the two `depths`.
fn get_optical_depth_before(block: vec2u, half: u32, tau: f32, depths: vec2f) -> vec2f {
    let min_depths = bitcast<vec4f>(textureLoad(transmittance_map, block, 1u + 3u * half, 0));
    let max_depths = bitcast<vec4f>(textureLoad(transmittance_map, block, 2u + 3u * half, 0));
    let shapes = textureLoad(transmittance_map, block, 3u + 3u * half, 0);
    return fill_bands(half, tau) * mat2x4f(get_fractions_before(min_depths, max_depths, shapes, depths.x), get_fractions_before(min_depths, max_depths, shapes, depths.y));
}

// The pixel's total opacity is known exactly. The map gives only the fraction of it that is in front of
// `depth`.
fn sample_transmittance(pixel: vec2u, depth: f32) -> f32 {
    let header = textureLoad(transmittance_map, pixel / 4u, 0, 0);
    let range = bitcast<vec2f>(header.zw);
    if (header.x >> TRANSMITTANCE_ID_SHIFT) != view.transmittance_map_id || depth <= range.x {
        return 1.0;
    }
    let uv = get_tile_color_uv(vec2f(pixel - pixel % TILE_SIZE), vec2f(pixel % TILE_SIZE) + 0.5, header.x & 255u);
    var tau = to_optical_depth(textureSampleLevel(tile_color, bilinear_sampler, uv, 0.0).a);
    if depth < range.y && tau > 0.0 {
        let depths = vec2f(depth, clamp(load_scene_depths(pixel).x, depth, range.y));
        let total = bitcast<f32>(header.y);
        // A feature too thin for the map to have sampled is taken to fill the tile's range of depth.
        var before = 1e-3 * (depths - range.x) / (range.y - range.x) + get_optical_depth_before(pixel / 4u, 0u, total, depths);
        if total > BAND_STARTS[1].x {
            before += get_optical_depth_before(pixel / 4u, 1u, total, depths);
        }
        tau *= before.x / before.y;
    }
    return select(exp(-tau), 0.0, tau > 0.99 * MAX_OPTICAL_DEPTH);
}
