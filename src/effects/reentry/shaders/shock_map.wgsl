// Builds the map of a hull. Its points are projected along the flow, as for a shadow map, and one separable
// Gaussian blur gives the rest:
//
// - The blur of exp(-x) is a soft minimum over paraboloids, one on every windward point. Their envelope
//   follows a blunt face and sweeps back from its edges, as a bow shock does.
// - The logarithm of the blurred silhouette is a squared distance from it.
//
// Layer 0 holds a ShockMapSample (see common.wgsl). Layer 1 holds the x of the foremost hull point, and the
// mask of occupancy.wgsl.

//! import effects/reentry/layout.h
//! import effects/reentry/shaders/occupancy.wgsl
//! import effects/reentry/shaders/parts.wgsl

struct HullTexel {
    front_depth: atomic<u32>, // 0 where there is no hull, and otherwise a fixed-point depth that increases upstream.
    mask: atomic<u32>,
}

@group(0) @binding(HULL_TEXELS_BINDING) var<storage, read_write> hull_texels: array<HullTexel>;
// Column 0 has the blurred coverage, its complement and the coverage times x. Column 1 is a LogSumExp.
@group(0) @binding(BLURRED_ROWS_BINDING) var<storage, read_write> blurred_rows: array<mat2x4f>;
@group(0) @binding(SHOCK_ATLAS_OUT_BINDING) var atlas_out: texture_storage_2d_array<rgba16float, write>;

// In texels.
const KERNEL_RADIUS = 24;
// An x that is downstream of any hull.
const FAR_X = 4.0;
const DEPTH_SCALE = 1048576.0;
const LOG_OF_ZERO = -1e6;
const MIN_SUM = 1e-36;

@compute @workgroup_size(PART_WORKGROUP_SIZE)
fn project(@builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) group_counts: vec3u, @builtin(local_invocation_index) lane: u32) {
    let invocation = get_part_invocation(group, group_counts, lane);
    if invocation.part_index >= arrayLength(&parts) {
        return;
    }
    let part = parts[invocation.part_index];
    let size = reentries[part.instance_index].map_size;
    let first_texel = reentries[part.instance_index].first_texel;
    let texels_per_unit = 1.0 / reentries[part.instance_index].texel_size;
    let point_count = min(part.point_count, arrayLength(&hull_points));
    for (var i = invocation.lane; i < point_count; i += LANES_PER_PART) {
        let point = load_hull_point(part, part.first_point + i);
        let texel = vec2u(clamp(point.yz * texels_per_unit + (0.5 * f32(size) - 0.5), vec2f(0.0), vec2f(f32(size - 2u))));
        let index = first_texel + texel.y * size + texel.x;
        let depth = u32((FAR_X - point.x) * DEPTH_SCALE);
        atomicOr(&hull_texels[index].mask, 1u << get_slice_index(point.x, reentries[part.instance_index].length));
        atomicMax(&hull_texels[index].front_depth, depth);
        atomicMax(&hull_texels[index + 1u].front_depth, depth);
        atomicMax(&hull_texels[index + size].front_depth, depth);
        atomicMax(&hull_texels[index + size + 1u].front_depth, depth);
    }
}

fn decode_front_x(depth: u32) -> f32 {
    return FAR_X - f32(depth) / DEPTH_SCALE;
}

// Represents sums * exp(exponent), where `exponent` is that of the greatest term, to avoid overflow. `sums` has
// the total weight, and the weighted offsets along both axes.
struct LogSumExp {
    exponent: f32,
    sums: vec3f,
}

fn add_term(sum: LogSumExp, exponent: f32, term: vec3f) -> LogSumExp {
    let ratio = exp(-abs(exponent - sum.exponent));
    return LogSumExp(max(exponent, sum.exponent), select(sum.sums + term * ratio, sum.sums * ratio + term, exponent > sum.exponent));
}

fn get_log_gaussian(offset: f32) -> f32 {
    return offset * offset * (-0.5 / (SHOCK_MAP_SIGMA * SHOCK_MAP_SIGMA)) + log(0.39894228 / SHOCK_MAP_SIGMA);
}

@compute @workgroup_size(SHOCK_MAP_ALIGNMENT, SHOCK_MAP_ALIGNMENT)
fn blur_rows(@builtin(global_invocation_id) id: vec3u) {
    let size = reentries[id.z].map_size;
    if max(id.x, id.y) >= size {
        return;
    }
    let row = reentries[id.z].first_texel + id.y * size;
    let sharpness = 1.0 / (SHOCK_MAP_SIGMA * reentries[id.z].texel_size);
    var coverage = vec3f(0.0);
    var soft_min = LogSumExp(LOG_OF_ZERO, vec3f(0.0));
    for (var i = -KERNEL_RADIUS; i <= KERNEL_RADIUS; i++) {
        let depth = atomicLoad(&hull_texels[row + u32(clamp(i32(id.x) + i, 0, i32(size) - 1))].front_depth);
        let x = decode_front_x(depth);
        coverage += select(vec3f(1.0, 0.0, x), vec3f(0.0, 1.0, 0.0), depth == 0u) * exp(get_log_gaussian(f32(i)));
        soft_min = add_term(soft_min, select(get_log_gaussian(f32(i)) - x * sharpness, LOG_OF_ZERO, depth == 0u), vec3f(1.0, f32(i), 0.0));
    }
    blurred_rows[row + id.x] = mat2x4f(vec4f(coverage, 0.0), vec4f(soft_min.sums, soft_min.exponent));
}

@compute @workgroup_size(SHOCK_MAP_ALIGNMENT, SHOCK_MAP_ALIGNMENT)
fn blur_columns(@builtin(global_invocation_id) id: vec3u) {
    let size = reentries[id.z].map_size;
    if max(id.x, id.y) >= size {
        return;
    }
    let column = reentries[id.z].first_texel + id.x;
    var coverage = vec3f(MIN_SUM, MIN_SUM, 0.0);
    var soft_min = LogSumExp(LOG_OF_ZERO, vec3f(0.0));
    for (var i = -KERNEL_RADIUS; i <= KERNEL_RADIUS; i++) {
        let row = blurred_rows[column + u32(clamp(i32(id.y) + i, 0, i32(size) - 1)) * size];
        coverage += row[0].xyz * exp(get_log_gaussian(f32(i)));
        soft_min = add_term(soft_min, row[1].w + get_log_gaussian(f32(i)), row[1].xyx * vec3f(1.0, 1.0, f32(i)));
    }

    let texel_size = reentries[id.z].texel_size;
    let distances = SHOCK_MAP_SIGMA * sqrt(max(-2.0 * log(coverage.xy), vec2f(0.0)));
    let signed_distance = (distances.x - distances.y) * 0.9 + 0.7;
    let envelope = min(-(soft_min.exponent + log(soft_min.sums.x)) * SHOCK_MAP_SIGMA * texel_size, FAR_X + 200.0 * texel_size);
    let offset = max(length(soft_min.sums.yz / soft_min.sums.x), distances.x - 2.0 * SHOCK_MAP_SIGMA);
    let texel = vec2u(reentries[id.z].map_origin) + id.xy;
    textureStore(atlas_out, texel, 0, vec4f(envelope, offset * texel_size, signed_distance * texel_size, coverage.z / coverage.x));
    // Each point marks only the first of its 2 x 2 texels. This spreads it over them, and one more on each side.
    var mask = 0u;
    for (var i = 0u; i < 16u; i++) {
        let neighbor = vec2u(clamp(vec2i(id.xy + vec2u(i & 3u, i >> 2u)) - 2, vec2i(0), vec2i(i32(size) - 1)));
        mask |= atomicLoad(&hull_texels[reentries[id.z].first_texel + neighbor.y * size + neighbor.x].mask);
    }
    let mask_channels = vec3f((vec3u(mask) >> vec3u(0u, 10u, 20u)) & vec3u(1023u));
    textureStore(atlas_out, texel, 1, vec4f(decode_front_x(atomicLoad(&hull_texels[column + id.y * size].front_depth)), mask_channels));
}
