// Shades the samples of a tile through all of its volumes and primitives. One workgroup shades a whole tile
// or, with several in z, one pair of its blocks.

//! import render/composite/tile_shading.h
//! import render/composite/blend_primitives.wgsl if PRIMITIVES
//! import render/composite/primitives_stub.wgsl unless PRIMITIVES
//! import render/composite/tile_classify.wgsl
//! import render/shaders/depth.wgsl
//! import render/splat/transmittance_build.wgsl
//! import render/transparency/transparency.wgsl
//! import render/volume/integrate_tile.wgsl if VOLUMES
//! import render/volume/volumes_stub.wgsl unless VOLUMES
//! import render/volume/ray_segment.wgsl

@group(0) @binding(TILES_BINDING) var<storage, read> tiles: array<Tile>;
@group(0) @binding(TILE_COLOR_OUT_BINDING) var tile_color_out: texture_storage_2d_array<rgba16float, write>;

// True if the view has an emissive or a motion target.
override OUTPUTS = false;

// The members are premultiplied by opacity.
struct Layer {
    color: vec4f,
    emitted: vec3f,
    motion: vec3f, // As in RayAccumulator.
}

// The smoke that a ray has entered and has not yet left; see blend_primitives.wgsl.
struct ActiveMedium {
    sum: Layer, // Its alpha is optical depth, not opacity.
    rate: f32, // That optical depth divided by the medium's thickness.
    depth: f32,
}

// The result of one ray so far.
struct RayAccumulator {
    radiance: vec3f,
    transmittance: f32,
    emitted: vec3f,
    motion: vec3f, // The weighted sum of motion vectors in pixels, and then the sum of the weights.
    medium: ActiveMedium,
}

// The position of one sample, and what the host has drawn there.
struct PixelSample {
    pixel: vec2f,
    blocks: u32, // The mask of the tile's blocks that may contain the sample.
    cells: u32, // The mask of the bin's cells that contain any sample of the workgroup.
    depths: vec4f, // The host's depths.
    records_transmittance: bool, // True if the ray records its opacity for the transmittance map.
}

// The merged volumes within one range of depth.
struct Slice {
    segment: RaySegment,
    motion: vec2f,
}

fn get_motion_weight(radiance: vec3f, opacity: f32) -> f32 {
    return opacity + sum_radiance(radiance);
}

// `visible_fraction` is the part of the slice's radiance that primitives do not absorb.
fn add_slice_radiance(result: ptr<function, RayAccumulator>, slice: Slice, visible_fraction: f32) {
    let radiance = slice.segment.radiance * visible_fraction;
    (*result).radiance += radiance;
    if OUTPUTS {
        (*result).emitted += radiance;
        (*result).motion += vec3f(slice.motion, 1.0) * get_motion_weight(radiance, slice.segment.opacity * visible_fraction);
    }
}

// Volumes are merged one slice at a time, and the primitives within each slice are blended into it.
fn shade_sample(tile: Tile, pixel_sample: PixelSample) -> RayAccumulator {
    let min_depth = max(tile.min_depth, view.near_plane);
    let has_primitives = HAS_PRIMITIVES && tile.primitive_count > 0u;
    var result = RayAccumulator(vec3f(0.0), 1.0, vec3f(0.0), vec3f(0.0), ActiveMedium());
    var near = select(min_depth, -MAX_DEPTH, has_primitives);
    var first_item = 0u;
    begin_surfaces(vec2u(pixel_sample.pixel + 0.5));
    // A slice ends at a primitive, at a transparent surface, at one of three gaps, or at a multiple of the slice
    // thickness.
    let max_slice_count = tile.primitive_count + view.transparency_layer_count + 2u * view.slice_count + 8u;
    for (var slice_index = 0u; slice_index < max_slice_count; slice_index++) {
        var far = select(MAX_DEPTH, min_depth, HAS_VOLUMES && near < min_depth);
        var slice = Slice();
        if HAS_VOLUMES && near >= min_depth && near < tile.max_depth {
            far = min(get_slice_end(tile, near, has_primitives || pixel_sample.records_transmittance), min(get_next_primitive_depth(tile, near), pass_surfaces(near)));
            if result.transmittance > MIN_TRANSMITTANCE {
                slice = trace_slice(tile, pixel_sample, vec2f(near, far));
                if HAS_TRANSPARENCY {
                    let front = get_passed_surfaces();
                    slice.segment = apply_medium(slice.segment, vec3f(1.0 - front.a), front.rgb);
                }
            }
        }
        let end_item = count_primitives_before(tile, far);
        let is_last = !HAS_VOLUMES || far == MAX_DEPTH || (far >= tile.max_depth && end_item == tile.primitive_count);
        blend_slice(&result, slice, pixel_sample, tile.first_primitive + vec2u(first_item, end_item), select(far, MAX_DEPTH, is_last));
        if is_last {
            break;
        }
        near = far;
        first_item = end_item;
    }
    return result;
}

fn store_sample(texel: vec2u, result: RayAccumulator) {
    let color = clamp(vec4f(result.radiance, 1.0 - result.transmittance), vec4f(0.0), vec4f(vec3f(MAX_RADIANCE), 1.0));
    textureStore(tile_color_out, texel, LAYER_COLOR, color);
    if OUTPUTS {
        let coverage = compute_reactive_mask(color);
        textureStore(tile_color_out, texel, LAYER_EMISSIVE, vec4f(clamp(result.emitted, vec3f(0.0), vec3f(MAX_RADIANCE)), color.a));
        textureStore(tile_color_out, texel, LAYER_MOTION, vec4f(result.motion.xy * (coverage / (result.motion.z + 1e-20)), coverage, 0.0));
    }
}

// The tiles that hold volumes come first, and then those that hold only primitives. The rows of a dispatch
// have a fixed length, because num_workgroups is unreliable in an indirect one.
fn get_tile_index(group: vec3u) -> u32 {
    return group.y * TILES_PER_DISPATCH_ROW + group.x + select(view.tile_count, 0u, HAS_VOLUMES);
}

fn is_tile_index(index: u32) -> bool {
    return index < view.tile_count + select(count_primitive_tiles(), 0u, HAS_VOLUMES);
}

// A bin has 4 x 4 cells, and so a tile has 2 x 2.
fn get_tile_cells(tile: Tile) -> u32 {
    let quadrant = (get_tile_origin(tile) / TILE_SIZE) & vec2u(1u);
    return 0x33u << (2u * quadrant.x + 8u * quadrant.y);
}

fn get_block_cells(tile: Tile, block: u32) -> u32 {
    let first = get_block_point(block, 0u);
    let past_middle = vec4f(vec4u(first, first + 3u)) * get_sample_spacing(tile.samples_per_axis) >= vec4f(7.5);
    let columns = select(0x11u, 0u, past_middle.x) | select(0u, 0x22u, past_middle.z);
    let rows = select(0x03u, 0u, past_middle.y) | select(0u, 0x30u, past_middle.w);
    return (columns & rows) << countTrailingZeros(get_tile_cells(tile));
}

// sample_transmittance filters across the edges of a tile's blocks, so those that are never shaded must not
// keep the texels of an earlier view.
fn clear_blocks(corner: vec2u, blocks: u32, lane: u32) {
    for (var remaining = blocks; remaining != 0u; remaining &= remaining - 1u) {
        if lane < 16u {
            textureStore(tile_color_out, corner + get_block_point(countTrailingZeros(remaining), lane), LAYER_COLOR, vec4f(0.0));
        }
    }
}

@compute @workgroup_size(32)
fn shade_tiles(
    @builtin(workgroup_id) group: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    let index = get_tile_index(group);
    if !is_tile_index(index) || tiles[index].pending_pass == NO_PASS {
        return;
    }
    let tile = tiles[index];
    let corner = get_tile_origin(tile);
    let is_full_rate = tile.samples_per_axis == TILE_SIZE;
    var remaining_blocks = select(select(select(0x777u, 0x33u, tile.samples_per_axis == 8u), 0x1u, tile.samples_per_axis == 4u),
                      tile.block_mask, is_full_rate);
    if view.transmittance_map_id != 0u && tile.pending_pass == FIRST_PASS && group.z == 0u {
        clear_blocks(corner, 0xffffu & ~(tile.block_mask | remaining_blocks), lane);
    }
    for (var skipped = 0u; skipped < 2u * group.z; skipped++) {
        remaining_blocks &= remaining_blocks - 1u;
    }
    while remaining_blocks != 0u {
        let after_first = remaining_blocks & (remaining_blocks - 1u);
        let pair = countTrailingZeros(vec2u(remaining_blocks, after_first));
        let block = select(pair.x, pair.y, lane >= 16u);
        let cells = get_block_cells(tile, pair.x) | get_block_cells(tile, select(pair.y, pair.x, after_first == 0u));
        remaining_blocks = select(0u, after_first & (after_first - 1u), view.workgroups_per_tile == 1u);
        if block < 16u {
            let point = get_block_point(block, lane);
            let pixel = vec2f(corner) + vec2f(point) * get_sample_spacing(tile.samples_per_axis);
            let blocks = select(0xffffu, 1u << block, is_full_rate);
            store_sample(corner + point, shade_sample(tile, PixelSample(pixel, blocks, cells, load_scene_depths(vec2u(pixel + 0.5)), false)));
        }
    }
}
