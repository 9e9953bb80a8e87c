// Lists the primitives of each bin of 2 x 2 tiles, in the order of the whole list.
//
// Each column and each row of bins first gets a bit for every primitive that overlaps it (Drobot, "Improved
// Culling for Tiled and Clustered Rendering", 2017). That takes memory in proportion to the primitive count,
// whatever their size. A bin's primitives are the intersection of the bits of its column and its row.

//! import render/primitive/list_read.wgsl
//! import render/primitive/sort.wgsl
//! import render/transparency/transparency.wgsl

// The header is BinsHeader, as atomics. The items begin with the whole list, for any bin whose own do not
// fit.
struct Bins {
    tile_groups: array<atomic<u32>, 3>,
    item_count: atomic<u32>,
    tile_draw: array<atomic<u32>, 4>,
    primitive_groups: vec4u,
    bin_groups: vec4u,
    items: array<BinItem>,
}

@group(0) @binding(TILES_BINDING) var<storage, read_write> tiles: array<Tile>;
@group(0) @binding(TILE_GRID_BINDING) var<storage, read> grid: array<u32>;
// The masks of the columns and then of the rows, bound once for writing and once for reading.
@group(0) @binding(BIN_MASKS_BINDING) var<storage, read_write> mask_words: array<atomic<u32>>;
@group(0) @binding(BIN_MASKS_BINDING) var<storage, read> masks: array<vec4u>;
@group(0) @binding(BINS_BINDING) var<storage, read_write> bins: Bins;
@group(0) @binding(BIN_RANGES_BINDING) var<storage, read_write> bin_ranges: array<vec2u>;

fn count_masks_per_line() -> u32 {
    return (list.header.count + 127u) / 128u;
}

fn set_mask_bits(rank: u32) {
    var index = rank;
    if view.is_sorted != 0u {
        index = keys[get_key_offset(16u) + rank].primitive;
    }
    bins.items[rank] = BinItem(index, 0xffffu);
    let shape = get_bounding_capsule(list.primitives[index].kind & KIND_MASK, list.primitives[index].axis, list.primitives[index].radius);
    // The margin also holds the footprint that prefilter.wgsl may give the primitive.
    let extent = abs(shape.axis) + shape.radius + 2.0;
    let first = vec2u(clamp(list.primitives[index].center - extent, vec2f(0.0), view.last_pixel)) / BIN_SIZE;
    let last = vec2u(clamp(list.primitives[index].center + extent, vec2f(0.0), view.last_pixel)) / BIN_SIZE;
    let span = last - first + 1u;
    for (var i = 0u; i < span.x + span.y; i++) {
        let line = select(first.x + i, count_bins().x + first.y + i - span.x, i >= span.x);
        atomicOr(&mask_words[4u * line * count_masks_per_line() + rank / 32u], 1u << (rank % 32u));
    }
}

// A workgroup owns two words of each line. The last workgroup also clears the rest of its mask.
@compute @workgroup_size(64)
fn write_bin_masks(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    let first = id.x / 64u * 2u;
    let end = select(first + 2u, 4u * count_masks_per_line(), (id.x | 63u) + 1u >= list.header.count);
    for (var line = lane; line < count_bins().x + count_bins().y; line += 64u) {
        for (var word = first; word < end; word++) {
            atomicStore(&mask_words[4u * line * count_masks_per_line() + word], 0u);
        }
    }
    storageBarrier();
    if id.x < list.header.count {
        set_mask_bits(id.x);
    }
    if id.x == 0u {
        bins.primitive_groups = vec4u(list.header.primitive_groups_x, 1u, 1u, 0u);
        bins.bin_groups = vec4u(count_bins(), 1u, 0u);
    }
}

// Statistics of one tile's primitives. Each only rises, so depths are sortable integers, negated for a
// minimum.
struct TileStats {
    cells: atomic<u32>,
    samples_per_axis: atomic<u32>,
    min_depth: atomic<u32>,
    max_depth: atomic<u32>,
    softness: atomic<u32>,
    visibility: atomic<u32>, // 1 if the host's surfaces leave any primitive visible, and 2 if they cut one sharply.
}

var<workgroup> tile_stats: array<TileStats, 4>;
var<workgroup> lane_counts: array<u32, 64>;
var<workgroup> bin_range: vec2u; // The first item and the item count.

const CELLS_OF_TILES = vec4u(0x0033u, 0x00ccu, 0x3300u, 0xcc00u);

// Some drivers do not zero workgroup memory.
fn reset_tile_stats(tile: u32) {
    atomicStore(&tile_stats[tile].cells, 0u);
    atomicStore(&tile_stats[tile].samples_per_axis, 0u);
    atomicStore(&tile_stats[tile].min_depth, 0u);
    atomicStore(&tile_stats[tile].max_depth, 0u);
    atomicStore(&tile_stats[tile].softness, 0u);
    atomicStore(&tile_stats[tile].visibility, 0u);
}

fn intersect_masks(bin: vec2u, mask: u32) -> vec4u {
    return masks[bin.x * count_masks_per_line() + mask] & masks[(count_bins().x + bin.y) * count_masks_per_line() + mask];
}

fn allocate_items() -> vec2u {
    var count = 0u;
    for (var lane = 0u; lane < 64u; lane++) {
        let lane_value = lane_counts[lane];
        lane_counts[lane] = count;
        count += lane_value;
    }
    if count == 0u {
        return vec2u(0u);
    }
    if atomicLoad(&bins.item_count) < view.bin_item_capacity {
        let first = list.header.count + atomicAdd(&bins.item_count, count);
        if first + count <= view.bin_item_capacity {
            return vec2u(first, count);
        }
    }
    return vec2u(0u, list.header.count);
}

fn write_ranks(bin: vec2u, mask_range: vec2u, first: u32) {
    var next = first;
    for (var mask = mask_range.x; mask < mask_range.y; mask++) {
        var bits = intersect_masks(bin, mask);
        while any(bits != vec4u(0u)) {
            let bit_indices = select(firstTrailingBit(bits) + vec4u(0u, 32u, 64u, 96u), vec4u(128u), bits == vec4u(0u));
            let bit_index = min(min(bit_indices.x, bit_indices.y), min(bit_indices.z, bit_indices.w));
            bits = select(bits, bits & (bits - 1u), bit_indices == vec4u(bit_index));
            bins.items[next].primitive = 128u * mask + bit_index;
            next++;
        }
    }
}

// `offset` is from the capsule's center to the bin's corner.
fn find_touched_cells(shape: Capsule, offset: vec2f) -> u32 {
    let x = offset.x + vec4f(4.0, 12.0, 20.0, 28.0);
    let scaled = shape.axis / (dot(shape.axis, shape.axis) + 1e-9);
    let extent = shape.radius + 5.66;
    var cells = vec4u(0u);
    for (var row = 0u; row < 4u; row++) {
        let y = offset.y + f32(4u + row * CELL_SIZE);
        let along = clamp(x * scaled.x + y * scaled.y, vec4f(-1.0), vec4f(1.0));
        let across = x - along * shape.axis.x;
        let down = y - along * shape.axis.y;
        cells |= select(vec4u(0u), vec4u(1u, 2u, 4u, 8u) << vec4u(4u * row), across * across + down * down < vec4f(extent * extent));
    }
    return cells.x | cells.y | cells.z | cells.w;
}

// Interpolation error grows with the square of the sample spacing, and in proportion to the primitive's
// contrast, so a faint primitive may be shaded more coarsely.
fn choose_samples_per_axis(primitive: Primitive) -> u32 {
    let kind = primitive.kind & KIND_MASK;
    var spacing = primitive.radius / select(5.5, 20.0, kind == PUFF || kind == FLAME);
    if kind == RIBBON {
        let radii = get_ribbon_radii(primitive);
        spacing = max(min(radii.x, radii.y), MIN_STROKE_RADIUS) / select(7.0, 16.0, (primitive.kind & HAS_OPACITY) != 0u);
    } else if (primitive.kind & HAS_OPACITY) != 0u {
        let colors = from_halves(primitive.base) + vec4f(from_halves(primitive.emission).rgb, 0.0);
        spacing *= inverseSqrt(clamp(max(max(colors.r, colors.g), max(colors.b, colors.a)), 0.25, 1.0));
    }
    if kind == DISC || kind == IMAGE || (primitive.kind & TEXTURED) != 0u {
        return TILE_SIZE;
    }
    return u32(min(ceil(0.25 + 3.75 / (spacing * view.sample_spacing_factor)), 4.0)) * 4u;
}

fn measure_primitives(bin: vec2u, items: vec2u, lane: u32) {
    var cells = 0u;
    var sample_counts = vec4u(0u);
    var min_depths = vec4u(0u);
    var max_depths = vec4u(0u);
    var softnesses = vec4u(0u);
    for (var i = lane; i < items.y; i += 64u) {
        let rank = select(bins.items[items.x + i].primitive, i, items.x == 0u);
        let index = bins.items[rank].primitive;
        let primitive = list.primitives[index];
        let touched = find_touched_cells(get_bounding_capsule(primitive.kind & KIND_MASK, primitive.axis, primitive.radius), vec2f(bin * BIN_SIZE) - primitive.center);
        if items.x != 0u {
            bins.items[items.x + i] = BinItem(index, touched);
        }
        let softness = get_softness(primitive);
        let kind = primitive.kind & KIND_MASK;
        let depth_extent = select(select(0.0, softness, kind == PUFF || kind == FLAME), abs(bitcast<f32>(primitive.extra.y)), kind == RIBBON);
        let margin = depth_extent + 1e-5 * abs(primitive.depth) + 1e-9;
        let touched_tiles = select(vec4u(0u), vec4u(~0u), (CELLS_OF_TILES & vec4u(touched)) != vec4u(0u));
        cells |= touched;
        sample_counts = max(sample_counts, touched_tiles & vec4u(choose_samples_per_axis(primitive)));
        min_depths = max(min_depths, touched_tiles & vec4u(float_to_sortable_uint(margin - primitive.depth)));
        max_depths = max(max_depths, touched_tiles & vec4u(float_to_sortable_uint(primitive.depth + margin + softness)));
        softnesses = max(softnesses, touched_tiles & vec4u(float_to_sortable_uint(-softness)));
    }
    for (var tile = 0u; tile < 4u; tile++) {
        if sample_counts[tile] != 0u {
            atomicOr(&tile_stats[tile].cells, cells);
            atomicMax(&tile_stats[tile].samples_per_axis, sample_counts[tile]);
            atomicMax(&tile_stats[tile].min_depth, min_depths[tile]);
            atomicMax(&tile_stats[tile].max_depth, max_depths[tile]);
            atomicMax(&tile_stats[tile].softness, softnesses[tile]);
        }
    }
}

// Returns the minimum depth, the maximum depth and the minimum softness.
fn get_tile_depths(tile: u32) -> vec3f {
    let stats = &tile_stats[tile];
    let bits = vec4u(atomicLoad(&(*stats).min_depth), atomicLoad(&(*stats).max_depth), atomicLoad(&(*stats).softness), 0u);
    return sortable_uint_to_float(bits).xyz * vec3f(-1.0, 1.0, -1.0);
}

fn get_quadrant_origin(bin: vec2u, tile: u32) -> vec2u {
    return bin * BIN_SIZE + vec2u(tile & 1u, tile >> 1u) * TILE_SIZE;
}

// Each invocation tests a block of pixels and the edge of the next block, so that no depth step is missed.
fn test_host_depth(bin: vec2u, lane: u32) {
    let tile = lane / 16u;
    let samples_per_axis = atomicLoad(&tile_stats[tile].samples_per_axis);
    if samples_per_axis == 0u || samples_per_axis == TILE_SIZE {
        atomicMax(&tile_stats[tile].visibility, u32(samples_per_axis != 0u));
        return;
    }
    let first = get_quadrant_origin(bin, tile) + min(get_block_point(lane % 16u, 0u), vec2u(11u));
    var range = vec2f(1.0, 0.0);
    for (var y = 0u; y < 5u; y++) {
        for (var x = 0u; x < 5u; x++) {
            let stored = get_stored_depth_range(first + vec2u(x, y));
            range = vec2f(min(range.x, stored.x), max(range.y, stored.y));
        }
    }
    let primitive_depths = get_tile_depths(tile);
    let ends = clamp(vec2f(linearize_depth(range.x), linearize_depth(range.y)), primitive_depths.xx, primitive_depths.yy);
    let tolerance = 0.2 * primitive_depths.z * view.sample_spacing_factor;
    let is_visible = max(ends.x, ends.y) > primitive_depths.x;
    let cuts = abs(ends.x - ends.y) > tolerance || (is_visible && has_surface_edge(first, primitive_depths.xy, tolerance));
    atomicMax(&tile_stats[tile].visibility, select(u32(is_visible), 2u, cuts));
}

fn convert_cells_to_blocks(cells: u32, tile: u32) -> u32 {
    let lane_value = vec4u(cells >> countTrailingZeros(CELLS_OF_TILES[tile])) & vec4u(1u, 2u, 16u, 32u);
    let blocks = select(vec4u(0u), CELLS_OF_TILES, lane_value != vec4u(0u));
    return blocks.x | blocks.y | blocks.z | blocks.w;
}

fn append_tile(corner: vec2u) -> u32 {
    let tile_index = atomicAdd(&bins.tile_draw[0], VERTICES_PER_TILE) / VERTICES_PER_TILE;
    atomicMax(&bins.tile_groups[0], min(tile_index + 1u, TILES_PER_DISPATCH_ROW));
    atomicMax(&bins.tile_groups[1], tile_index / TILES_PER_DISPATCH_ROW + 1u);
    if tile_index == 0u {
        atomicStore(&bins.tile_groups[2], view.workgroups_per_tile);
        atomicStore(&bins.tile_draw[1], 1u);
    }
    var tile = Tile();
    tile.origin = corner.x | (corner.y << 16u);
    tile.pending_pass = FIRST_PASS;
    tiles[view.tile_count + tile_index] = tile;
    return view.tile_count + tile_index;
}

fn update_tile(bin: vec2u, items: vec2u, quadrant: u32) {
    let corner = get_quadrant_origin(bin, quadrant);
    let visibility = atomicLoad(&tile_stats[quadrant].visibility);
    if visibility == 0u || any(corner > vec2u(view.last_pixel)) {
        return;
    }
    var index = 0u;
    if view.tile_count > 0u {
        index = grid[corner.y / TILE_SIZE * view.tile_column_count + corner.x / TILE_SIZE];
    }
    if index == 0u {
        index = append_tile(corner) + 1u;
    }
    let tile = &tiles[index - 1u];
    let depths = get_tile_depths(quadrant);
    (*tile).samples_per_axis = max((*tile).samples_per_axis, select(atomicLoad(&tile_stats[quadrant].samples_per_axis), TILE_SIZE, visibility == 2u));
    (*tile).block_mask |= convert_cells_to_blocks(atomicLoad(&tile_stats[quadrant].cells), quadrant);
    (*tile).first_primitive = items.x;
    (*tile).primitive_count = items.y;
    (*tile).min_primitive_depth = depths.x;
    (*tile).max_primitive_depth = depths.y;
}

@compute @workgroup_size(64)
fn bin_primitives(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let bin = group.xy;
    let mask_range = min(vec2u(lane, lane + 1u) * ((count_masks_per_line() + 63u) / 64u), vec2u(count_masks_per_line()));
    var counts = vec4u(0u);
    for (var mask = mask_range.x; mask < mask_range.y; mask++) {
        counts += countOneBits(intersect_masks(bin, mask));
    }
    lane_counts[lane] = counts.x + counts.y + counts.z + counts.w;
    workgroupBarrier();
    if lane == 0u {
        bin_range = allocate_items();
        bin_ranges[bin.y * count_bins().x + bin.x] = bin_range;
    }
    if lane < 4u {
        reset_tile_stats(lane);
    }
    let items = workgroupUniformLoad(&bin_range);
    if items.y == 0u {
        return;
    }
    if items.x != 0u {
        write_ranks(bin, mask_range, items.x + lane_counts[lane]);
    }
    storageBarrier();
    measure_primitives(bin, items, lane);
    workgroupBarrier();
    test_host_depth(bin, lane);
    workgroupBarrier();
    if lane < 4u {
        update_tile(bin, items, lane);
    }
}
