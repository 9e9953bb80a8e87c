// Builds the transmittance map, a form of deep opacity map. Splats are too many to sort, so each looks up the
// opacity in front of it (transmittance_lookup.wgsl). For each block of 4 x 4 pixels, the map holds the range
// of depth over which each band of optical depth accumulates. That adapts to smoke at any scale, from
// centimeters to kilometers.

//! import render/composite/tile_shading.wgsl

// The first layer holds the map's id with the tile's sample count, the total optical depth, and the range of
// depth.
@group(0) @binding(TRANSMITTANCE_BINDING) var transmittance_map: texture_storage_2d_array<rgba32uint, write>;

// The distributions of depth of four bands. Means are measured from the minimum depths.
struct Bands {
    min_depths: vec4f,
    max_depths: vec4f,
    means: vec4f,
    variances: vec4f,
}

var<private> recorded_tau: f32;
// Smoke extends behind the depth of its primitive.
var<private> max_recorded_depth = -MAX_DEPTH;
var<private> bands: array<Bands, 2>;

fn update_bands(half: u32, tau: f32, depth: vec2f) {
    var band = bands[half];
    let before = fill_bands(half, recorded_tau);
    let filled = fill_bands(half, tau);
    let extent = sqrt(3.0 * depth.y);
    let is_new = before == vec4f(0.0);
    band.min_depths = select(band.min_depths, vec4f(depth.x - extent), is_new);
    band.max_depths = select(select(band.max_depths, max(band.max_depths, vec4f(depth.x + extent)), filled > before), vec4f(depth.x + extent), is_new);
    let weight = select((filled - before) / filled, vec4f(1.0), is_new);
    let difference = depth.x - band.min_depths - band.means;
    band.means += difference * weight;
    band.variances = mix(band.variances, vec4f(depth.y), weight) + difference * difference * weight * (1.0 - weight);
    bands[half] = band;
}

// A band's shape is the position of its mean, from 0 to 1, and how much of it is concentrated at its two
// ends.
fn store_bands(block: vec2u, half: u32) {
    let band = bands[half];
    let span = band.max_depths - band.min_depths + 1e-20;
    let mean_fraction = saturate(band.means / span);
    let bimodality = saturate(1.5 * band.variances / span / (span * mean_fraction * (1.0 - mean_fraction) + 1e-20) - 0.5);
    textureStore(transmittance_map, block, 1u + 3u * half, bitcast<vec4u>(band.min_depths));
    textureStore(transmittance_map, block, 2u + 3u * half, bitcast<vec4u>(band.max_depths));
    textureStore(transmittance_map, block, 3u + 3u * half, vec4u(vec4i(mean_fraction * 65535.0)) | (vec4u(vec4i(bimodality * 65535.0)) << vec4u(16u)));
}

// Precondition: calls are in order from near to far.
fn record_opacity(opacity: f32, depth: vec2f) {
    let tau = recorded_tau + to_optical_depth(opacity);
    update_bands(0u, tau, depth);
    update_bands(1u, tau, depth);
    recorded_tau = tau;
    max_recorded_depth = select(max_recorded_depth, max(max_recorded_depth, depth.x + sqrt(3.0 * depth.y)), opacity > 0.0);
}

// The rays ignore the host's surfaces, which may hide only part of a block.
@compute @workgroup_size(16)
fn build_transmittance(
    @builtin(workgroup_id) group: vec3u,
    @builtin(local_invocation_index) block: u32,
) {
    let index = get_tile_index(group);
    if group.z > 0u || !is_tile_index(index) || tiles[index].samples_per_axis == 0u {
        return;
    }
    // Some volume shaders read the depth, and the automatic layout must not depend on which are linked.
    _ = textureDimensions(host_depth);
    let tile = tiles[index];
    if tile.samples_per_axis == TILE_SIZE && ((tile.block_mask >> block) & 1u) == 0u {
        return;
    }
    let corner = get_tile_origin(tile) + get_block_point(block, 0u);
    shade_sample(tile, PixelSample(vec2f(corner) + 1.5, 0xffffu, get_tile_cells(tile), vec4f(MAX_DEPTH), true));
    var range = select(vec2f(MAX_DEPTH, -MAX_DEPTH), vec2f(tile.min_depth, tile.max_depth), HAS_VOLUMES);
    range = select(range, vec2f(min(range.x, tile.min_primitive_depth), max(range.y, tile.max_primitive_depth)), tile.primitive_count > 0u);
    textureStore(transmittance_map, corner / 4u, 0, vec4u((view.transmittance_map_id << TRANSMITTANCE_ID_SHIFT) | tile.samples_per_axis, bitcast<vec3u>(vec3f(recorded_tau, range.x, max(range.y, max_recorded_depth)))));
    store_bands(corner / 4u, 0u);
    store_bands(corner / 4u, 1u);
}
