// Writes the opacity of a shadow view into the host's shadow map, as depth in an ordered dither pattern. Each
// texel has a threshold of opacity, and gets the depth at which its ray reaches that threshold. The fraction of
// nearby texels that pass a depth test is then the transmittance at that depth.

//! import render/composite/resolve.wgsl
//! import render/composite/tile_shading.h
//! import render/volume/ray_segment.wgsl

@group(0) @binding(TRANSMITTANCE_BINDING) var transmittance_map: texture_2d_array<u32>;

// Returns the texel's entry in the 4 x 4 Bayer matrix, from 0 to 1.
fn get_dither_threshold(texel: vec2u) -> f32 {
    let bits = vec2u(texel.x ^ texel.y, texel.y);
    return (f32(dot(bits & vec2u(1u), vec2u(8u, 4u)) + dot((bits >> vec2u(1u)) & vec2u(1u), vec2u(2u, 1u))) + 0.5) / 16.0;
}

// Returns the depth at which the ray of `block` has crossed `fraction` of its optical depth.
fn find_depth(block: vec2u, fraction: f32) -> f32 {
    let header = bitcast<vec4f>(textureLoad(transmittance_map, block, 0, 0));
    let total = min(header.y, MAX_OPTICAL_DEPTH);
    if total < 1e-4 {
        return mix(header.z, header.w, 0.5);
    }
    let tau = total * min(fraction, 0.999);
    let half = u32(tau >= BAND_STARTS[1].x);
    let band = u32(dot(step(BAND_STARTS[half].yzw, vec3f(tau)), vec3f(1.0)));
    let nearest = bitcast<vec4f>(textureLoad(transmittance_map, block, 1u + 3u * half, 0));
    let farthest = bitcast<vec4f>(textureLoad(transmittance_map, block, 2u + 3u * half, 0));
    return mix(nearest[band], farthest[band], fill_bands(half, tau)[band] / fill_bands(half, total)[band]);
}

@fragment
fn write_dithered_depth(vertex: TileVertex) -> @builtin(frag_depth) f32 {
    let opacity = textureSampleLevel(tile_color, bilinear_sampler, vertex.uv, 0.0).a;
    let threshold = get_dither_threshold(vec2u(vertex.clip.xy - view.viewport_origin));
    let block = vec2u((vertex.clip.xy - view.viewport_origin) * view.target_texel * (view.last_pixel + 1.0)) / 4u;
    if opacity < threshold || (textureLoad(transmittance_map, block, 0, 0).x >> TRANSMITTANCE_ID_SHIFT) != view.transmittance_map_id {
        discard;
    }
    return saturate(encode_depth(find_depth(block, to_optical_depth(threshold) / to_optical_depth(opacity))));
}
