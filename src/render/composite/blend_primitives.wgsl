// Blends a tile's primitives from front to back, together with the volumes of their slice.
//
// A primitive and a ray segment attenuate each other by the probability that each is in front. At the
// reference quality a slice ends at every primitive, so the order is exact.

//! import render/primitive/shade_primitive.wgsl
//! import render/transparency/transparency.wgsl
//! import render/volume/ray_segment.wgsl
//! requires ActiveMedium, HAS_VOLUMES, Layer, OUTPUTS, PixelSample, RayAccumulator, Slice, add_slice_radiance, get_motion_weight, record_opacity

const HAS_PRIMITIVES = true;

struct Bins {
    header: BinsHeader,
    items: array<BinItem>,
}

@group(0) @binding(BINS_BINDING) var<storage, read> bins: Bins;

fn count_primitive_tiles() -> u32 {
    return bins.header.vertex_count / VERTICES_PER_TILE;
}

fn get_item_depth(item: u32) -> f32 {
    return list.primitives[bins.items[item].primitive].depth;
}

// Returns the number of the tile's primitives whose depth, as a sortable integer, is less than `bits`.
fn count_nearer_primitives(tile: Tile, bits: u32) -> u32 {
    var low = 0u;
    var high = tile.primitive_count;
    while low < high {
        let middle = (low + high) / 2u;
        let is_nearer = float_to_sortable_uint(get_item_depth(tile.first_primitive + middle)) < bits;
        low = select(low, middle + 1u, is_nearer);
        high = select(middle, high, is_nearer);
    }
    return low;
}

fn count_primitives_before(tile: Tile, depth: f32) -> u32 {
    if !HAS_VOLUMES || depth == MAX_DEPTH || view.is_sorted == 0u {
        return tile.primitive_count;
    }
    return count_nearer_primitives(tile, float_to_sortable_uint(depth));
}

// Returns the depth at which a slice that begins at `depth` must end.
fn get_next_primitive_depth(tile: Tile, depth: f32) -> f32 {
    if view.quality_level < f32(QUALITY_REFERENCE) || view.is_sorted == 0u {
        return MAX_DEPTH;
    }
    let next = count_nearer_primitives(tile, float_to_sortable_uint(depth) + 1u);
    return select(MAX_DEPTH, get_item_depth(tile.first_primitive + next), next < tile.primitive_count);
}

fn get_cell_bit(pixel: vec2f) -> u32 {
    let cell = vec2u(pixel + 0.5) % BIN_SIZE / CELL_SIZE;
    return 1u << (cell.x + 4u * cell.y);
}

// Returns the first of four items that touches any of `cells`, or else the fourth. Most of a bin's items miss
// a given workgroup, and looking ahead costs less than a loop iteration for each.
fn find_next_item(first: u32, cells: u32) -> u32 {
    let touched = vec3u(bins.items[first].cell_mask, bins.items[first + 1u].cell_mask, bins.items[first + 2u].cell_mask);
    let skips = select(vec3u(3u), vec3u(0u, 1u, 2u), (touched & vec3u(cells)) != vec3u(0u));
    return first + min(skips.x, min(skips.y, skips.z));
}

// A second sum keeps the light of faint primitives. A full list cannot overflow it.
const FRACTIONS_PER_UNIT = 1024.0;

// If nothing has opacity, radiance is summed in fixed point, which gives the same result in any order.
fn sum_primitives(pixel_sample: PixelSample, item_range: vec2u) -> vec3f {
    let cell = get_cell_bit(pixel_sample.pixel);
    var sum = vec3u(0u);
    var fractions = vec3u(0u);
    for (var i = item_range.x; i < item_range.y; i++) {
        i = find_next_item(i, pixel_sample.cells);
        let item = bins.items[i];
        if i < item_range.y && (item.cell_mask & cell) != 0u {
            let primitive = list.primitives[item.primitive];
            let radiance = shade_primitive(primitive, pixel_sample.pixel + 0.5, pixel_sample.depths).color.rgb;
            let units = min(radiance * UNITS_PER_RADIANCE, vec3f(f32(ACCUMULATOR_MAX)));
            sum = min(sum + vec3u(vec3i(units)), vec3u(ACCUMULATOR_MAX));
            fractions += to_fixed_point(fract(units) * FRACTIONS_PER_UNIT, primitive.seed);
        }
    }
    return (vec3f(vec3i(sum)) + vec3f(vec3i(fractions)) / FRACTIONS_PER_UNIT) / UNITS_PER_RADIANCE;
}

// Returns the fractions of the radiance and of the opacity of `segment` that lie in front of `depth`.
fn get_fractions_in_front(segment: RaySegment, depth: vec2f) -> vec2f {
    if !HAS_VOLUMES || view.quality_level == f32(QUALITY_REFERENCE) {
        return vec2f(0.0);
    }
    return vec2f(get_nearer_probability(segment.radiance_depth, depth), get_nearer_probability(segment.opacity_depth, depth));
}

// The state of blending one slice.
struct BlendState {
    transmittance: f32, // This excludes the slice's volumes.
    visible_fraction: f32, // The fraction of the volumes' radiance that is visible.
    unrecorded_opacity: f32, // The volumes' opacity that is not yet in the transmittance map.
}

fn blend_layer(result: ptr<function, RayAccumulator>, state: ptr<function, BlendState>, segment: RaySegment, layer: Layer, depth: vec2f, records_transmittance: bool) {
    let in_front = get_fractions_in_front(segment, depth);
    let transmittance = (*state).transmittance;
    let visible = transmittance * (1.0 - segment.opacity * in_front.y);
    (*result).radiance += layer.color.rgb * visible;
    (*state).visible_fraction -= transmittance * layer.color.a * (1.0 - in_front.x);
    (*state).transmittance = transmittance * (1.0 - layer.color.a);
    if OUTPUTS {
        (*result).emitted += layer.emitted * visible;
        (*result).motion += layer.motion * visible;
    }
    if records_transmittance && HAS_VOLUMES && (*state).unrecorded_opacity > 0.0 && depth.x > segment.opacity_depth.x {
        record_opacity((*state).unrecorded_opacity, segment.opacity_depth);
        (*state).unrecorded_opacity = 0.0;
    }
    if records_transmittance && layer.color.a > 0.0 {
        record_opacity(layer.color.a, depth);
    }
}

fn scale_layer(layer: Layer, factor: f32) -> Layer {
    return Layer(layer.color * factor, layer.emitted * factor, layer.motion * factor);
}

// Flat smoke would pop whenever two puffs swapped order. So each puff begins at its depth and decays
// exponentially behind it, over this fraction of its radius. The puffs that a ray has entered then sum to one
// medium in any order, and puffs at nearly the same depth cross-fade.
const THICKNESS = 0.05;
// In meters. Unlit smoke has less contrast with which to pop, so it is kept closer to the exact order.
const MAX_UNLIT_THICKNESS = 0.1;

// Returns the approximate mean and variance of the depth of the medium that the ray crosses up to `depth`.
fn get_traversed_depth(medium: ActiveMedium, depth: f32) -> vec2f {
    let half = min(0.5 * (depth - medium.depth), 0.9 * medium.sum.color.a / medium.rate);
    return vec2f(medium.depth + half, half * half / 3.0);
}

// Removes from `medium` the part that the ray crosses up to `depth`, and returns it.
fn traverse_medium(medium: ptr<function, ActiveMedium>, depth: f32) -> Layer {
    let tau = (*medium).sum.color.a;
    let remaining = exp(-min(depth - (*medium).depth, 1e30) * min((*medium).rate / tau, 1e7));
    let traversed = scale_layer((*medium).sum, to_opacity(tau * (1.0 - remaining)) / tau);
    *medium = ActiveMedium(scale_layer((*medium).sum, remaining), (*medium).rate * remaining, depth);
    return traversed;
}

fn enter_medium(medium: ptr<function, ActiveMedium>, layer: Layer, primitive: Primitive) {
    let tau = to_optical_depth(layer.color.a);
    let added = scale_layer(layer, select(1.0, tau / layer.color.a, layer.color.a > 1e-3));
    let sum = (*medium).sum;
    let rate = added.color.a / min(THICKNESS * primitive.radius * get_pixel_size(primitive.depth), select(MAX_UNLIT_THICKNESS, MAX_DEPTH, (primitive.kind & LIT) != 0u));
    *medium = ActiveMedium(Layer(sum.color + added.color, sum.emitted + added.emitted, sum.motion + added.motion), (*medium).rate + rate, primitive.depth);
}

fn is_smoke(primitive: Primitive) -> bool {
    let kind = primitive.kind & KIND_MASK;
    return (primitive.kind & HAS_OPACITY) != 0u && (kind == PUFF || kind == RIBBON);
}

// `end` is the depth at which the slice ends, or MAX_DEPTH for the last slice.
fn blend_slice(result: ptr<function, RayAccumulator>, slice: Slice, pixel_sample: PixelSample, item_range: vec2u, end: f32) {
    let cell = get_cell_bit(pixel_sample.pixel);
    var state = BlendState((*result).transmittance, (*result).transmittance, slice.segment.opacity);
    var medium = (*result).medium;
    if view.is_sorted == 0u {
        (*result).radiance += sum_primitives(pixel_sample, item_range);
    } else {
        for (var i = item_range.x; i < item_range.y && state.transmittance > MIN_TRANSMITTANCE; i++) {
            i = find_next_item(i, pixel_sample.cells);
            let item = bins.items[i];
            if i < item_range.y && (item.cell_mask & cell) != 0u {
                let primitive = list.primitives[item.primitive];
                var shaded = shade_primitive(primitive, pixel_sample.pixel + 0.5, pixel_sample.depths);
                if HAS_TRANSPARENCY {
                    pass_surfaces(primitive.depth);
                    let front = get_front_surfaces(shaded.depth, get_softness(primitive));
                    shaded.color = vec4f(shaded.color.rgb * (1.0 - front.a) + front.rgb * shaded.color.a, shaded.color.a);
                    shaded.emitted *= 1.0 - front.a;
                }
                let motion = vec3f(unpack2x16float(primitive.motion), 1.0) * get_motion_weight(shaded.color.rgb, shaded.color.a);
                let layer = Layer(shaded.color, shaded.emitted, motion);
                if medium.sum.color.a > 1e-9 {
                    let depth = get_traversed_depth(medium, primitive.depth);
                    blend_layer(result, &state, slice.segment, traverse_medium(&medium, primitive.depth), depth, pixel_sample.records_transmittance);
                }
                if is_smoke(primitive) {
                    enter_medium(&medium, layer, primitive);
                } else {
                    blend_layer(result, &state, slice.segment, layer, vec2f(primitive.depth, 0.0), pixel_sample.records_transmittance);
                }
            }
        }
    }
    if medium.sum.color.a > 1e-9 {
        let depth = get_traversed_depth(medium, end);
        blend_layer(result, &state, slice.segment, traverse_medium(&medium, end), depth, pixel_sample.records_transmittance);
    }
    if pixel_sample.records_transmittance {
        record_opacity(state.unrecorded_opacity, slice.segment.opacity_depth);
    }
    // If the loop stopped early, the residual transmittance must not reveal the host's image.
    let residual = select(0.0, state.transmittance, state.transmittance <= MIN_TRANSMITTANCE);
    add_slice_radiance(result, slice, max(state.visible_fraction - residual, 0.0));
    (*result).transmittance = (state.transmittance - residual) * (1.0 - slice.segment.opacity);
    (*result).medium = medium;
}
