// Ray marches a medium with empty-space skipping, in the medium's own space and units. The importer defines:
//
// fn get_field_bound(point: vec3f) -> f32
// A positive result, times STEP_SAFETY, is a distance within which the medium is empty.
//
// fn sample_field(point: vec3f, footprint: SampleFootprint, low_lod: bool) -> Medium
// With `low_lod`, it may omit the detail that is visible only from nearby.

//! import render/volume/local_ray.wgsl
//! requires get_field_bound, sample_field

override SKIP_EMPTY_SPACE = true;

const STEP_SAFETY = 2.0 / 3.0;
// Far above what the reference quality takes. It ends a march whose cells no longer advance.
const MAX_MARCH_STEPS = 16384u;
const STOP_TRANSMITTANCE = 0.002;

// The region that one sample represents, over which a field filters itself to avoid aliasing.
struct SampleFootprint {
    pixel: f32, // The width across the ray.
    step: vec3f, // The step along the ray.
}

// The coefficients are per unit length.
struct Medium {
    emission: vec3f,
    extinction: f32,
}

// Divides a ray into cells. They are uniform in a coordinate u, and so grow with distance from `focus`: they
// are twice as long at 1.5 `scale`. Cell 0 begins at `start`. The stride need not divide the span, so
// neighboring rays never differ by a whole sample.
struct StepGrid {
    focus: f32,
    scale: f32,
    growth: f32, // 1, or 0 for uniform cells.
    start: f32,
    stride: f32,
}

fn get_grid_coordinate(grid: StepGrid, t: f32) -> f32 {
    let offset = (t - grid.focus) / grid.scale;
    return 2.0 * offset / (sqrt(1.0 + 2.0 * grid.growth * abs(offset)) + 1.0);
}

// Returns a grid with about `steps` cells over `span`.
fn create_step_grid(focus: f32, scale: f32, span: vec2f, steps: f32) -> StepGrid {
    var grid = StepGrid(focus, scale, 1.0, 0.0, 0.0);
    grid.start = get_grid_coordinate(grid, span.x);
    grid.stride = max((get_grid_coordinate(grid, span.y) - grid.start) / steps, 1e-6);
    return grid;
}

// Returns a grid with `steps` equal cells over `span`.
fn create_uniform_grid(span: vec2f, steps: f32) -> StepGrid {
    return StepGrid(span.x, max(span.y - span.x, 1e-6), 0.0, 0.0, 1.0001 / steps);
}

fn get_grid_cell(grid: StepGrid, t: f32) -> f32 {
    return floor((get_grid_coordinate(grid, t) - grid.start) / grid.stride);
}

fn get_cell_start(grid: StepGrid, cell: f32) -> f32 {
    let u = grid.start + cell * grid.stride;
    return grid.focus + grid.scale * u * (1.0 + 0.5 * grid.growth * abs(u));
}

// Applies Beer-Lambert over a uniform segment. With exp(tau) written as 1 + tau * series, the escaping
// radiance needs no division by tau, so it is also right for gas that does not absorb.
fn accumulate_segment(sums: ptr<function, MarchAccumulator>, medium: Medium, t: f32, length: f32) {
    let tau = min(medium.extinction * length, 1e4);
    let series = 1.0 + tau * (0.5 + tau * (0.1667 + tau * 0.052));
    let transmittance = 1.0 / (1.0 + tau * series);
    accumulate_radiance(sums, medium.emission * (length * series * transmittance), t);
    let absorbed = (*sums).transmittance * tau * series * transmittance;
    (*sums).opacity_moments += absorbed * vec3f(1.0, t, t * t);
    (*sums).transmittance *= transmittance;
}

// Each iteration samples one cell or skips at least one, so skipping does not change the image. Pass
// `low_lod` as a constant. With it the march never skips, which is fastest on a short, tight span.
fn march(path: VolumeRay, grid: StepGrid, span: vec2f, low_lod: bool) -> MarchAccumulator {
    var sums = create_accumulator();
    var cell = get_grid_cell(grid, span.x);
    for (var iteration = 0u; iteration < MAX_MARCH_STEPS; iteration++) {
        let near = max(get_cell_start(grid, cell), span.x);
        if !(near < span.y && sums.transmittance > STOP_TRANSMITTANCE) {
            break;
        }
        cell += 1.0;
        let length = max(min(get_cell_start(grid, cell), span.y) - near, 0.0);
        let t = near + 0.5 * length;
        let point = path.origin + path.direction * t;
        let empty_distance = get_field_bound(point) * STEP_SAFETY;
        if SKIP_EMPTY_SPACE && !low_lod && empty_distance > 0.0 {
            cell = max(cell, get_grid_cell(grid, t + empty_distance));
            sums.skips += 1.0;
        } else {
            let footprint = SampleFootprint(path.pixel + path.pixel_growth * t, path.direction * length);
            accumulate_segment(&sums, sample_field(point, footprint, low_lod), t, length);
            sums.samples += 1.0;
        }
    }
    return sums;
}
