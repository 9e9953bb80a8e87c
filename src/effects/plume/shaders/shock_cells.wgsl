// The train of shock cells, box-filtered over each sample.

//! import effects/plume/shaders/inputs.wgsl

// A position in the train.
struct ShockCell {
    coordinate: f32, // 0 at the first Mach disk, 1 at the second, and so on.
    blur: f32, // Half of the sample's footprint, in cells.
    strength: f32,
}

// Cell n is 1 - cell_shrink * n times as long as the first, so `x` is quadratic in the coordinate. `step` is the
// axial length of the sample, and `width` that of its filter.
fn find_shock_cell(x: f32, step: f32, width: f32) -> ShockCell {
    let distance = (x - plume.first_disk) * plume.cell_frequency;
    let first_length = 1.0 + 0.5 * plume.cell_shrink;
    let local_length = sqrt(max(first_length * first_length - 2.0 * plume.cell_shrink * distance, 0.0025));
    let coordinate = 2.0 * distance / (first_length + local_length);
    let fade = saturate(1.0 - coordinate * plume.cell_fade);
    let cell_span = length(vec2f(step, width)) * plume.cell_frequency / local_length;
    return ShockCell(coordinate, max(0.5 * cell_span, 0.004), fade * mix(0.35, 1.0, fade));
}

// Returns 1 at each disk and 0 midway between two. It fades to its mean where a sample spans a whole cell.
fn get_cell_contraction(cell: ShockCell) -> f32 {
    let distance = 2.0 * abs(fract(cell.coordinate + 0.5) - 0.5);
    let unfiltered = (1.0 - distance) * (1.0 - distance) * (1.0 + distance);
    return mix(unfiltered, 0.417, saturate(2.5 * cell.blur - 0.25)) * cell.strength;
}

// Oblique shocks run from the edge to each disk and out again, and compress the gas between them, which draws the
// crosses between the diamonds. The result has a mean of 0 along the flow.
fn get_cell_compression(cell: ShockCell, radial_fraction: f32) -> f32 {
    let distance = abs(fract(cell.coordinate + 0.5) - 0.5);
    let extent = 0.12 + 0.3 * radial_fraction;
    let inside = saturate(0.5 + (extent - distance) / (0.05 + 2.0 * cell.blur));
    return (inside - 2.0 * extent) * saturate(1.3 - 4.0 * cell.blur) * cell.strength;
}

// Returns the integral up to `coordinate` of a train of pulses, each of unit area and `width` long. A pulse is a
// smooth bump for diamonds, and a step followed by a decay for flat disks.
fn integrate_pulses(coordinate: f32, width: f32) -> f32 {
    let pulse_count = floor(max(coordinate, 0.0));
    let fraction = saturate((coordinate - pulse_count) / width);
    let remainder = 1.0 - fraction;
    return pulse_count + 1.0 - remainder * remainder * (1.0 + 2.0 * fraction * (1.0 - plume.disk_flat));
}

// Returns in x the emission of the gas that each disk reheats, averaged exactly over the sample's length, plus the
// emission along the axis between disks. y is 1 at the center of a strong disk. `radius` is in disk radii.
fn get_shock_emission(cell: ShockCell, radius: f32, softness: f32) -> vec2f {
    let radial_fraction = min(radius, 1.0);
    let width = plume.disk_length * (1.0 - 0.94 * radial_fraction);
    let from_face = cell.coordinate + width * 0.46 * (1.0 - plume.disk_flat);
    let blur = cell.blur + 0.05 * softness * (1.05 - plume.disk_flat);
    let integral = integrate_pulses(from_face + blur, width) - integrate_pulses(from_face - blur, width);
    let core = 1.0 - radial_fraction * radial_fraction;
    let profile = mix(core * (1.0 - 0.5 * radial_fraction), saturate(4.0 * core), plume.disk_flat * plume.disk_flat);
    let axial_emission = plume.axial_emission * core * core;
    let emission = (integral * width / (2.0 * blur) * profile + axial_emission) * cell.strength;
    return vec2f(emission, core * core * cell.strength);
}
