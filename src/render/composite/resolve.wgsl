// Upsamples each tile's samples to its pixels, and blends them into one of the host's targets.

//! import render/shaders/view.wgsl

@group(0) @binding(TILES_BINDING) var<storage, read> tiles: array<Tile>;
@group(0) @binding(TILE_COLOR_BINDING) var tile_color: texture_2d<f32>;
@group(0) @binding(BILINEAR_SAMPLER_BINDING) var bilinear_sampler: sampler;

struct TileVertex {
    @builtin(position) clip: vec4f,
    @location(0) @interpolate(linear) uv: vec2f,
    // For a tile that is shaded at every pixel, the mask of its shaded blocks. Otherwise it is 0.
    @location(1) @interpolate(flat) blocks: u32,
}

// Returns the bounding rectangle of the mask `blocks`, in pixels: the minimum in xy and the maximum in zw.
fn get_block_bounds(blocks: u32) -> vec4f {
    let columns = (blocks | (blocks >> 4u) | (blocks >> 8u) | (blocks >> 12u)) & 15u;
    let first = firstTrailingBit(vec2u(columns, blocks)) >> vec2u(0u, 2u);
    let last = firstLeadingBit(vec2u(columns, blocks)) >> vec2u(0u, 2u);
    return vec4f(vec4u(first, last + 1u) * 4u);
}

fn get_tile_vertex(index: u32) -> TileVertex {
    let tile = tiles[index / VERTICES_PER_TILE];
    let is_full_rate = tile.samples_per_axis == TILE_SIZE;
    let bounds = get_block_bounds(select(0xffffu, tile.block_mask, is_full_rate));
    let far_corner = ((vec2u(0x32u, 0x2cu) >> vec2u(index % VERTICES_PER_TILE)) & vec2u(1u)) == vec2u(1u);
    let offset = select(bounds.xy, bounds.zw, far_corner) * f32(tile.samples_per_axis != 0u);
    let corner = vec2f(get_tile_origin(tile));
    return TileVertex(
        pixels_to_clip(corner + offset),
        get_tile_color_uv(corner, offset, tile.samples_per_axis),
        select(0u, tile.block_mask, is_full_rate),
    );
}

@vertex
fn tile_vertex(@builtin(vertex_index) index: u32) -> TileVertex {
    return get_tile_vertex(index);
}

// The tiles that hold only primitives follow those with volumes. Some backends leave an indirect draw's
// firstVertex out of vertex_index, so the offset is added here.
@vertex
fn primitive_tile_vertex(@builtin(vertex_index) index: u32) -> TileVertex {
    return get_tile_vertex(index + VERTICES_PER_TILE * view.tile_count);
}

fn sample_tile_color(vertex: TileVertex) -> vec4f {
    if vertex.blocks == 0u {
        return textureSampleLevel(tile_color, bilinear_sampler, vertex.uv, 0.0);
    }
    let pixel = vec2u(vertex.clip.xy - view.viewport_origin);
    let block = ((pixel.x >> 2u) & 3u) | (pixel.y & 12u);
    if ((vertex.blocks >> block) & 1u) == 0u {
        return vec4f(0.0);
    }
    return textureLoad(tile_color, pixel, 0);
}

@fragment
fn resolve_tile(vertex: TileVertex) -> @location(0) vec4f {
    return sample_tile_color(vertex);
}

@fragment
fn resolve_tile_mask(vertex: TileVertex) -> @location(0) vec4f {
    return vec4f(compute_reactive_mask(sample_tile_color(vertex)));
}

// The mean of two motion vectors describes neither surface, so the one that covers more of the pixel is
// written.
@fragment
fn resolve_tile_motion(vertex: TileVertex) -> @location(0) vec2f {
    let weighted = sample_tile_color(vertex);
    if weighted.z < 0.5 {
        discard;
    }
    return weighted.xy / (weighted.z * (view.last_pixel + 1.0));
}
