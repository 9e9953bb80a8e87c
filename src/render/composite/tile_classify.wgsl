// Chooses each tile's shading rate. One invocation examines the coarse samples of one tile.

//! import render/composite/tile_shading.h
//! import render/shaders/depth.wgsl
//! import render/transparency/transparency.wgsl
//! import render/volume/ray_segment.wgsl

@group(0) @binding(TILES_BINDING) var<storage, read_write> classified_tiles: array<Tile>;
@group(0) @binding(TILE_COLOR_BINDING) var tile_color: texture_2d<f32>;

// Detail is invisible below this radiance.
const MIN_VISIBLE_RADIANCE = 0.03;

// Returns approximately what a tone map would show: radiance in stops, and opacity on a similar scale.
fn load_perceptual(point: vec2u) -> vec4f {
    let value = textureLoad(tile_color, point, 0);
    return vec4f(log2(value.rgb + MIN_VISIBLE_RADIANCE + 0.1 * sum_radiance(value.rgb)), 2.0 * value.a);
}

struct TileError {
    curvature: f32, // The largest second difference.
    peak: f32,
}

// Measures the tile in blocks of 4 x 4 samples. The blocks of a finer tile overlap, so that every three
// consecutive samples are covered.
fn measure_tile_error(tile: Tile) -> TileError {
    var curvature = vec4f(0.0);
    var peak = vec4f(log2(vec3f(MIN_VISIBLE_RADIANCE)), 0.0);
    for (var y = 0u; y + 2u < tile.samples_per_axis; y += 2u) {
        for (var x = 0u; x + 2u < tile.samples_per_axis; x += 2u) {
            var previous_row = mat4x4f();
            var slope = mat4x4f();
            for (var row = 0u; row < 4u; row++) {
                let texel = get_tile_origin(tile) + vec2u(x, y + row);
                let samples = mat4x4f(load_perceptual(texel), load_perceptual(texel + vec2u(1u, 0u)),
                                   load_perceptual(texel + vec2u(2u, 0u)), load_perceptual(texel + vec2u(3u, 0u)));
                let second_difference = samples - previous_row - slope;
                if row >= 2u {
                    curvature = max(curvature, max(max(abs(second_difference[0]), abs(second_difference[1])),
                                         max(abs(second_difference[2]), abs(second_difference[3]))));
                }
                curvature = max(curvature, max(abs(samples[0] - 2.0 * samples[1] + samples[2]),
                                     abs(samples[1] - 2.0 * samples[2] + samples[3])));
                peak = max(peak, max(max(samples[0], samples[1]), max(samples[2], samples[3])));
                slope = samples - previous_row;
                previous_row = samples;
            }
        }
    }
    peak -= vec4f(log2(vec3f(MIN_VISIBLE_RADIANCE)), 0.0);
    return TileError(max(max(curvature.r, curvature.g), max(curvature.b, curvature.a)), dot(peak, vec4f(1.0)));
}

fn get_clamped_depth(tile: Tile, x: u32, y: u32) -> f32 {
    return clamp(load_scene_depths(get_tile_origin(tile) + vec2u(x, y)).x, tile.min_depth, tile.max_depth);
}

// Returns true if the host's surfaces cut the volumes in a way that interpolation would blur.
fn has_depth_edge(tile: Tile) -> bool {
    let last = TILE_SIZE - 1u;
    let top = vec2f(get_clamped_depth(tile, 0u, 0u), get_clamped_depth(tile, last, 0u));
    let bottom = vec2f(get_clamped_depth(tile, 0u, last), get_clamped_depth(tile, last, last));
    var max_error = 0.0;
    for (var y = 0u; y < TILE_SIZE; y++) {
        let ends = mix(top, bottom, f32(y) / f32(last));
        for (var x = 0u; x < TILE_SIZE; x++) {
            let expected = mix(ends.x, ends.y, f32(x) / f32(last));
            max_error = max(max_error, abs(get_clamped_depth(tile, x, y) - expected));
        }
    }
    var has_edge = max_error > 0.25 * tile.min_feature_size;
    for (var block = 0u; HAS_TRANSPARENCY && block < 16u && !has_edge; block++) {
        has_edge = has_surface_edge(get_tile_origin(tile) + min(get_block_point(block, 0u), vec2u(11u)), vec2f(tile.min_depth, tile.max_depth), tile.min_feature_size);
    }
    return has_edge;
}

@compute @workgroup_size(CLASSIFY_WORKGROUP_SIZE)
fn classify_tiles(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= view.tile_count {
        return;
    }
    let tile = classified_tiles[id.x];
    var samples_per_axis = TILE_SIZE;
    if tile.samples_per_axis < TILE_SIZE && !has_depth_edge(tile) {
        // The error of linear interpolation is an eighth of the second difference, which falls with the
        // square of the sample spacing.
        let tile_error = measure_tile_error(tile);
        let required_count = 1.0 + f32(tile.samples_per_axis - 1u) * sqrt(tile_error.curvature / (8.0 * view.tolerance));
        samples_per_axis = clamp(u32(ceil(required_count / 4.0)) * 4u, tile.samples_per_axis, TILE_SIZE);
        samples_per_axis = select(samples_per_axis, 0u, tile_error.peak < 1e-4);
    }
    classified_tiles[id.x].samples_per_axis = samples_per_axis;
    classified_tiles[id.x].pending_pass = select(NO_PASS, REFINE_PASS, samples_per_axis > tile.samples_per_axis);
}
