// Accumulates radiance in fixed point, which gives the same result in any order. The tiles that receive any
// are listed, so that the cost of resolving a few sparks is small.

//! import render/primitive/list_write.wgsl
//! import render/splat/transmittance_lookup.wgsl if ATTENUATED
//! import render/splat/transmittance_stub.wgsl unless ATTENUATED
//! import render/transparency/transparency.wgsl

struct SplatSum {
    channels: array<atomic<u32>, 3>,
    overflowed: atomic<u32>, // A bit for each channel.
}

@group(0) @binding(SPLATS_BINDING) var<storage, read_write> accumulation_buffer: array<SplatSum>;

fn list_tile(tile: vec2u) {
    let index = tile.y * view.tile_column_count + tile.x;
    let word = &list.splat_tile_mask[index / 32u];
    let bit = 1u << (index % 32u);
    if (atomicLoad(word) & bit) == 0u && (atomicOr(word, bit) & bit) == 0u {
        list.splat_tiles[atomicAdd(&list.header.splat_tile_count, 1u)] = tile.x | (tile.y << 16u);
        atomicStore(&list.header.splat_vertex_count, 4u);
    }
}

// No addend exceeds ACCUMULATOR_MAX, so some addition observes the overflow before the sum can wrap.
fn add_radiance(pixel: vec2u, units: vec3u) {
    let sum = &accumulation_buffer[get_accumulator_index(pixel)];
    let totals = units + vec3u(
        atomicAdd(&(*sum).channels[0], units.r),
        atomicAdd(&(*sum).channels[1], units.g),
        atomicAdd(&(*sum).channels[2], units.b),
    );
    let over = select(vec3u(0u), vec3u(1u, 2u, 4u), totals >= vec3u(ACCUMULATOR_MAX));
    if any(over != vec3u(0u)) {
        atomicOr(&(*sum).overflowed, over.r | over.g | over.b);
    }
}

fn get_overflow_mask(pixel: vec2u) -> u32 {
    return atomicLoad(&accumulation_buffer[get_accumulator_index(pixel)].overflowed);
}

fn list_tiles(first: vec2u, last: vec2u) {
    for (var y = first.y / TILE_SIZE; y <= last.y / TILE_SIZE; y++) {
        for (var x = first.x / TILE_SIZE; x <= last.x / TILE_SIZE; x++) {
            list_tile(vec2u(x, y));
        }
    }
}

fn get_first_pixel(center: vec2f, extent: vec2f) -> vec2u {
    return vec2u(clamp(floor(center - extent + 0.5), vec2f(0.0), view.last_pixel));
}

fn get_last_pixel(center: vec2f, extent: vec2f) -> vec2u {
    return vec2u(clamp(floor(center + extent - 0.5), vec2f(0.0), view.last_pixel));
}

// A thin capsule is cheaper to splat than to shade by tile.
fn can_splat(shape: Capsule) -> bool {
    let width = 2.0 * shape.radius;
    let area = width * (width + 2.0 * length(shape.axis));
    return view.max_splat_area == 0xffffffffu || (width < 7.0 && area < f32(view.max_splat_area));
}

// A primitive of one or two pixels is depth tested and attenuated at its center only.
fn splat_tiny(primitive: Primitive, radiance: vec3f, softness: f32) {
    let first = get_first_pixel(primitive.center, vec2f(primitive.radius));
    let last = get_last_pixel(primitive.center, vec2f(primitive.radius));
    // Saturated pixels need no more additions. The loads also prefetch the pixels together, whereas the
    // atomic additions would each wait for memory in turn.
    let saturated_mask = get_overflow_mask(first) & get_overflow_mask(last) & get_overflow_mask(vec2u(first.x, last.y)) & get_overflow_mask(vec2u(last.x, first.y));
    if primitive.kind == TENT && saturated_mask == 7u {
        return;
    }
    let middle = vec2u(clamp(primitive.center, vec2f(0.0), view.last_pixel));
    let visibility = soft_depth_fade(load_scene_depths(middle), primitive.depth, softness) * sample_transmittance(middle, primitive.depth)
        * get_surface_transmittance(middle, primitive.depth);
    if visibility == 0.0 {
        return;
    }
    let scaled = radiance * (UNITS_PER_RADIANCE * visibility);
    for (var y = first.y; y <= last.y; y++) {
        for (var x = first.x; x <= last.x; x++) {
            let coverage = evaluate_tiny_footprint(primitive.kind, vec2f(vec2u(x, y)) + 0.5 - primitive.center);
            if coverage > 0.0 {
                add_radiance(vec2u(x, y), to_fixed_point(scaled * coverage, primitive.seed));
            }
        }
    }
    list_tiles(first, last);
}

// A round sprite, a streak or a ribbon subsegment. Each pair has a value for each end.
struct Stroke {
    radiances: mat2x3f,
    radii: vec2f,
    rise: f32, // Half the change in depth.
    softness: f32,
}

fn splat_pixel(primitive: Primitive, stroke: Stroke, pixel: vec2u, transmittance: f32) {
    let offset = vec2f(pixel) + 0.5 - primitive.center;
    var point = RibbonPoint();
    if primitive.kind == RIBBON {
        point = evaluate_ribbon_footprint(primitive.axis, stroke.radii, offset);
    } else {
        point.coverage = evaluate_round_footprint(primitive.kind, primitive.radius, primitive.axis, offset);
    }
    if point.coverage > 0.0 {
        let depth = primitive.depth + stroke.rise * (2.0 * point.along - 1.0);
        let visibility = soft_depth_fade(load_scene_depths(pixel), depth, stroke.softness) * transmittance * point.coverage
            * get_surface_transmittance(pixel, depth);
        // As in splat_tiny, the saturation test also prefetches the pixel.
        if visibility > 0.0 && get_overflow_mask(pixel) != 7u {
            add_radiance(pixel, to_fixed_point(mix(stroke.radiances[0], stroke.radiances[1], point.along) * (UNITS_PER_RADIANCE * visibility), primitive.seed));
        }
    }
}

// Steps along the major screen axis, here called x, and splats the pixels across the stroke at each step.
fn splat_stroke(primitive: Primitive, stroke: Stroke) {
    let shape = get_bounding_capsule(primitive.kind, primitive.axis, primitive.radius);
    let is_steep = abs(shape.axis.y) > abs(shape.axis.x);
    let extent = abs(shape.axis) + shape.radius;
    let corners = vec4u(get_first_pixel(primitive.center, extent), get_last_pixel(primitive.center, extent));
    let bounds = select(corners, corners.yxwz, is_steep);
    let center = select(primitive.center, primitive.center.yx, is_steep);
    let axis = select(shape.axis, shape.axis.yx, is_steep);
    let per_length = 1.0 / select(axis.x, 1.0, axis.x == 0.0);
    let slope = axis.y * per_length;
    let half_width = shape.radius * sqrt(1.0 + slope * slope);
    var transmittance = 1.0;
    var touched = vec4u(~0u);
    for (var x = bounds.x; x <= bounds.z; x++) {
        let along = f32(x) + 0.5 - center.x;
        let middle = center.y + along * slope;
        let span = vec3u(clamp(middle + vec3f(0.5 - half_width, half_width - 0.5, 0.0), vec3f(f32(bounds.y)), vec3f(f32(bounds.w))));
        if !IS_LIST_RUN && (x - bounds.x) % 2u == 0u {
            let depth = primitive.depth + stroke.rise * clamp(along * per_length, -1.0, 1.0);
            transmittance = sample_transmittance(select(vec2u(x, span.z), vec2u(span.z, x), is_steep), depth);
        }
        for (var y = span.x; y <= span.y; y++) {
            splat_pixel(primitive, stroke, select(vec2u(x, y), vec2u(y, x), is_steep), transmittance);
        }
        let ends = select(vec4u(x, span.x, x, span.y), vec4u(span.x, x, span.y, x), is_steep);
        if any(ends / TILE_SIZE != touched) {
            touched = ends / TILE_SIZE;
            list_tiles(ends.xy, ends.zw);
        }
    }
}
