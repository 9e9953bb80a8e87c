// Filters an impostor at a pixel. The filter's integral is 1 and its samples sum to nearly 1 at any offset.

//! import effects/plume/shaders/impostor.wgsl
//! import render/volume/local_ray.wgsl
//! requires plume_first_binding

@group(1) @binding(plume_first_binding + PLUME_IMPOSTORS_BINDING) var plume_impostors: texture_2d<u32>;

// The filter is (1 - x^2)^2 along each axis, with this radius in pixels.
const IMPOSTOR_FILTER_RADIUS = 1.55;

// Returns the filter's weight for a column at `offset` whose radiance and opacity have the given `variances`.
fn evaluate_impostor_filter(offset: f32, variances: vec2f, radius: f32) -> vec2f {
    let inverse_radii = inverseSqrt(radius * radius + 7.0 * variances);
    let inside = max(1.0 - offset * offset * inverse_radii * inverse_radii, vec2f(0.0));
    return inside * inside * inverse_radii * (15.0 / 16.0);
}

// Returns the filter's mean between two `offsets`.
fn get_filter_mean(offsets: vec2f, radius: f32) -> f32 {
    let middle = 0.5 * (offsets.x + offsets.y) / radius;
    let half = max(0.5 * abs(offsets.x - offsets.y) / radius, 0.01);
    let ends = clamp(middle + vec2f(-half, half), vec2f(-1.0), vec2f(1.0));
    let integrals = ends * (1.0 + ends * ends * (0.2 * ends * ends - 2.0 / 3.0));
    return max(integrals.y - integrals.x, 0.0) * (15.0 / 32.0) / (half * radius);
}

// Returns the fraction of a column that lies within `span`. The fractions of adjacent spans sum to that of their union.
fn get_column_fraction(moments: vec4f, span: vec2f) -> f32 {
    let fractions = saturate(0.5 + (span - moments.z) / (3.5 * moments.w + 1e-3));
    return fractions.y - fractions.x;
}

fn blend_impostor(accumulator: ptr<function, MarchAccumulator>, instance_index: u32, path: VolumeRay, span: vec2f) {
    // The image's plane passes through the middle of the volume, which minimizes the error of perspective.
    let center_t = 0.5 * instance.impostor_bounds.x * path.direction.x;
    let axes = get_impostor_axes();
    let point = (path.origin + path.direction * center_t) * axes;
    let radius = IMPOSTOR_FILTER_RADIUS * (path.pixel + path.pixel_growth * center_t);
    let grid = get_column_grid();
    let cells = vec2f(get_grid_cell(grid, point.x - radius), get_grid_cell(grid, point.x + radius));
    let range = vec2u(clamp(cells + vec2f(0.0, 1.0), vec2f(0.0), vec2f(f32(instance.impostor_column_count))));
    let has_nozzle = instance.impostor_view.x < 0.0 && abs(point.x) < radius + 1.0;
    let max_radii = get_bounding_radii();
    let end = select(0u, range.y + u32(has_nozzle), abs(point.y) < radius + max(max_radii.x, max_radii.y));
    var sums = vec4f(0.0);
    var depth_moments = vec3f(0.0);
    for (var i = range.x; i < end; i++) {
        let is_nozzle = i == range.y;
        let column = unpack_column(textureLoad(plume_impostors, get_column_texel(instance_index, select(i, instance.impostor_column_count, is_nozzle)), 0));
        let ends = select(vec2f(get_cell_start(grid, f32(i)), get_cell_start(grid, f32(i) + 1.0)), vec2f(-0.7, 0.7) * instance.impostor_view.x, is_nozzle);
        let weights = get_filter_mean(point.x - ends, radius) * evaluate_impostor_filter(point.y, column.moments.xy, radius);
        let visible = column.sums * weights.xxxy * get_column_fraction(column.moments, span);
        let t = clamp(column.moments.z, span.x, span.y);
        sums += visible;
        depth_moments += vec3f(1.0, t, t * t + column.moments.w * column.moments.w) * (sum_radiance(visible.rgb) + visible.a);
    }
    depth_moments /= max(depth_moments.x, 1e-30);
    sums = vec4f(sums.rgb, min(sums.a, 1.0)) * instance.impostor_weight;
    let marched_weight = 1.0 - instance.impostor_weight;
    (*accumulator).radiance = (*accumulator).radiance * marched_weight + sums.rgb;
    (*accumulator).radiance_moments = (*accumulator).radiance_moments * marched_weight + depth_moments * sum_radiance(sums.rgb);
    (*accumulator).opacity_moments = (*accumulator).opacity_moments * marched_weight + depth_moments * sums.a;
    (*accumulator).samples += f32(any(sums > vec4f(0.0)));
}
