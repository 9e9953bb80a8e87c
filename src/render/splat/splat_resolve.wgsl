// Adds the splatted radiance of each listed tile to one of the host's targets.

//! import render/primitive/list_read.wgsl

// Each item is an ew_splat_pixel.
@group(0) @binding(SPLATS_BINDING) var<storage, read_write> accumulation_buffer: array<vec4u>;

fn get_splat_tile_origin(tile_index: u32) -> vec2u {
    return vec2u(list.splat_tiles[tile_index] & 0xffffu, list.splat_tiles[tile_index] >> 16u) * TILE_SIZE;
}

// If most of the tiles are listed, one triangle over the whole view is faster.
@vertex
fn splat_vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) tile_index: u32) -> @builtin(position) vec4f {
    let size = view.last_pixel + 1.0;
    if f32(list.header.splat_tile_count * TILE_SIZE * TILE_SIZE) > 0.6 * size.x * size.y {
        return pixels_to_clip(2.0 * size * vec2f(vec2(tile_index == 0u) & (vec2u(min(index, 2u)) == vec2u(1u, 2u))));
    }
    return pixels_to_clip(vec2f(get_splat_tile_origin(tile_index) + vec2u(index & 1u, index >> 1u) * TILE_SIZE));
}

fn read_splat_radiance(pixel: vec2f) -> vec4f {
    let index = get_accumulator_index(vec2u(pixel - view.viewport_origin));
    let sum = accumulation_buffer[index];
    if view.clears_on_read != 0u && any(sum != vec4u(0u)) {
        accumulation_buffer[index] = vec4u(0u);
    }
    let overflowed = (vec3u(sum.w) & vec3u(1u, 2u, 4u)) != vec3u(0u);
    return vec4f(select(min(vec3f(sum.rgb) / UNITS_PER_RADIANCE, vec3f(MAX_RADIANCE)), vec3f(MAX_RADIANCE), overflowed), 0.0);
}

@fragment
fn resolve_splats(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    return read_splat_radiance(pixel.xy);
}

@fragment
fn resolve_splat_mask(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    return vec4f(compute_reactive_mask(read_splat_radiance(pixel.xy)));
}

@compute @workgroup_size(64)
fn clear_splats(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    for (var tile_index = group.x; tile_index < list.header.splat_tile_count; tile_index += groups.x) {
        for (var pixel = lane; pixel < TILE_SIZE * TILE_SIZE; pixel += 64u) {
            accumulation_buffer[get_accumulator_index(get_splat_tile_origin(tile_index)) + pixel] = vec4u(0u);
        }
    }
}
