// Makes primitives that are smaller than a pixel hide each other as they do from nearby.
//
// Such primitives are enlarged and made fainter, so blending takes them to be spread over their pixels. In truth they
// may be stacked within a small part of one, as in a distant fireball. Each bin first selects a bounded set of occluders.
// Each primitive then finds its true visibility, from points on its true footprint against the occluders in front, and is
// dimmed by as much of that as blending will not apply.

//! import render/primitive/true_shape.wgsl

struct Bins {
    header: BinsHeader,
    items: array<BinItem>,
}

@group(0) @binding(BINS_BINDING) var<storage, read> bins: Bins;
// The range of each bin's items, which select_occluders replaces with that of its occluders.
@group(0) @binding(BIN_RANGES_BINDING) var<storage, read_write> bin_ranges: array<vec2u>;
@group(0) @binding(OCCLUDERS_BINDING) var<storage, read_write> occluders: array<Occluder>;
@group(0) @binding(VISIBILITIES_BINDING) var<storage, read_write> visibilities: array<f32>;

// These bound the occluders of a bin, and their tests in the whole view.
const MIN_OCCLUDER_COUNT = 16u;
const TEST_BUDGET = 1u << 22u;
// The visibility of a primitive that takes no part.
const UNCORRECTED = -1.0;

var<workgroup> lane_sums: array<f32, 64>;
var<workgroup> lane_counts: array<u32, 64>;

// The bin's first item.
var<private> first_item: u32;

// An item is selected with a probability in proportion to this. Those in front hide the most.
fn get_importance(item: u32) -> f32 {
    return sqrt(integrate_shape(load_shape(bins.items[item].primitive)) / f32(item - first_item + 128u));
}

// Returns the occluder for `item`, whose `growth` is 0 unless it is selected. The choice follows from its seed, so it is
// stable from frame to frame.
fn select_occluder(item: u32, scale: f32) -> Occluder {
    let index = bins.items[item].primitive;
    let probability = min(get_importance(item) * scale, 1.0);
    let is_selected = f32((list.primitives[index].seed * 0x9e3779b9u) >> 8u) < probability * 16777216.0;
    return Occluder(index, select(0.0, inverseSqrt(probability), is_selected));
}

// Each invocation takes a contiguous part of the bin's items, so the occluders stay in order of depth.
@compute @workgroup_size(64)
fn select_occluders(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let bin = group.y * count_bins().x + group.x;
    let items = bin_ranges[bin];
    first_item = items.x;
    let part = items.x + min(vec2u(lane, lane + 1u) * ((items.y + 63u) / 64u), vec2u(items.y));
    let capacity = min(max(TEST_BUDGET / list.header.count, MIN_OCCLUDER_COUNT), view.occluder_capacity);
    var sum = 0.0;
    for (var item = part.x; item < part.y; item++) {
        sum += get_importance(item);
    }
    lane_sums[lane] = sum;
    workgroupBarrier();
    var total = 0.0;
    for (var other = 0u; other < 64u && sum > 0.0; other++) {
        total += lane_sums[other];
    }
    let scale = select(0.9 * f32(capacity) / total, 1e20, items.y <= capacity);
    var count = 0u;
    for (var item = part.x; item < part.y && sum > 0.0; item++) {
        count += u32(select_occluder(item, scale).growth > 0.0);
    }
    lane_counts[lane] = count;
    workgroupBarrier();
    storageBarrier();
    var next = 0u;
    for (var other = 0u; other < lane && (count > 0u || lane == 63u); other++) {
        next += lane_counts[other];
    }
    for (var item = part.x; item < part.y && count > 0u; item++) {
        let occluder = select_occluder(item, scale);
        if occluder.growth > 0.0 && next < capacity {
            occluders[bin * view.occluder_capacity + next] = occluder;
            next++;
        }
    }
    if lane == 63u {
        bin_ranges[bin] = vec2u(bin * view.occluder_capacity, min(next, capacity));
    }
}

// Returns the range of the occluders that the sort put before the primitive `index`.
fn find_occluders(index: u32) -> vec2u {
    let primitive = &list.primitives[index];
    let bin = vec2u(clamp((*primitive).center, vec2f(0.0), view.last_pixel)) / BIN_SIZE;
    let all_occluders = bin_ranges[bin.y * count_bins().x + bin.x];
    var range = all_occluders.x + vec2u(0u, all_occluders.y);
    while range.x < range.y {
        let middle = (range.x + range.y) / 2u;
        let other = &list.primitives[occluders[middle].primitive];
        let is_before = (*other).depth < (*primitive).depth || ((*other).depth == (*primitive).depth && (*other).seed < (*primitive).seed);
        range = select(vec2u(range.x, middle), vec2u(middle + 1u, range.y), is_before);
    }
    return vec2u(all_occluders.x, range.x);
}

// The shape has the area of all that it stands for.
fn load_occluder(occluder: Occluder) -> Shape {
    var shape = load_shape(occluder.primitive);
    shape.radius *= occluder.growth;
    shape.axis *= occluder.growth;
    shape.drawn_radius = max(shape.drawn_radius, shape.radius);
    return shape;
}

@compute @workgroup_size(64)
fn find_visibilities(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= list.header.count {
        return;
    }
    let shape = load_shape(id.x);
    if shape.radius == 0.0 {
        visibilities[id.x] = UNCORRECTED;
        return;
    }
    let range = find_occluders(id.x);
    let points = sample_shape(shape, list.primitives[id.x].seed);
    let extent = shape.radius + length(shape.axis);
    var transmittances = mat2x4f(vec4f(1.0), vec4f(1.0));
    for (var i = range.x; i < range.y && any(transmittances[0] + transmittances[1] > vec4f(1e-3)); i++) {
        let other = load_occluder(occluders[i]);
        let offset = shape.center - other.center;
        if length(offset) < extent + other.radius + length(other.axis) {
            for (var half = 0u; half < 2u; half++) {
                let amounts = evaluate_shape(other, points.x[half] + offset.x, points.y[half] + offset.y);
                transmittances[half] *= select(exp(-amounts), 1.0 - amounts, other.hardness > 0.0);
            }
        }
    }
    let visibility = dot(transmittances[0] + transmittances[1], vec4f(0.125));
    visibilities[id.x] = select(visibility, 0.0, visibility < 1e-3);
}

@compute @workgroup_size(64)
fn apply_visibilities(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= list.header.count || abs(visibilities[id.x]) == 1.0 {
        return;
    }
    let shape = load_shape(id.x);
    let range = find_occluders(id.x);
    // The opacity that blending will put in front of this primitive, once the others are corrected, and its mean
    // over a wider area.
    var coverages = vec2f(0.0);
    var blur = vec2f(0.0); // The weighted sum of how much the occluders were grown, and the sum of the weights.
    for (var i = range.x; i < range.y; i++) {
        let occluder = occluders[i];
        if visibilities[occluder.primitive] > 0.0 {
            let other = load_occluder(occluder);
            let amounts = visibilities[occluder.primitive] * evaluate_enlarged_shape(other, shape.center - other.center, shape.drawn_radius * vec2f(1.0, 3.0));
            coverages += amounts;
            blur += vec2f(other.radius * (1.0 - 1.0 / occluder.growth), 1.0) * amounts.y;
        }
    }
    // Blending is left alone inside a cloud that fills its pixels, where the noise of the estimate would show as holes,
    // and where the occluders were sampled more coarsely than the pixels.
    let is_filled = smoothstep(0.7, 0.9, coverages.y);
    let is_coarse = smoothstep(0.4, 1.0, blur.x / (blur.y * shape.drawn_radius + 1e-20));
    let factor = mix(min(visibilities[id.x] / max(1.0 - coverages.x, 1e-3), 1.0), 1.0, max(is_filled, is_coarse));
    list.primitives[id.x].extra.z = bitcast<u32>(bitcast<f32>(list.primitives[id.x].extra.z) * factor);
}
