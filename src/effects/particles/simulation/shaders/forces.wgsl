// The force fields, which have no closed form.

//! import effects/particles/shaders/common.wgsl
//! import effects/particles/shaders/storage.wgsl

var<private> field_sample: FieldSample;

// Sets `field_sample` for the iteration that begins with `step`. Returns false if the layer has none.
fn load_field_sample(simulation: SimulationParams, step: u32) -> bool {
    if simulation.first_field_row == NONE {
        return false;
    }
    let row = simulation.first_field_row + 2u * ((step - simulation.first_step) / simulation.stride);
    let first = bitcast<vec4f>(load_indexed_row(row));
    field_sample = FieldSample(first.xyz, first.w, bitcast<vec4f>(load_indexed_row(row + 1u)).xyz, 0u);
    return true;
}

// Returns the curl of a sum of plane waves. Each wave is transverse, so the flow has no divergence.
// The wave vectors are integers, so it repeats over the unit cube. Each wave has its own frequency,
// and `phase` is in periods of the slowest.
fn sample_curl_noise(point: vec3f, phase: f32) -> vec3f {
    let large = point * mat3x3f(5.0, 3.0, -4.0, -3.0, 6.0, 2.0, 4.0, -2.0, 7.0)
        + phase * vec3f(2.0, -3.0, 1.0);
    let small = point * mat3x3f(13.0, -9.0, 6.0, 7.0, 15.0, -10.0, -11.0, 5.0, 17.0)
        + phase * vec3f(-5.0, 4.0, 7.0);
    return mat3x3f(0.64, 0.0, 0.8, 0.0, 0.32, -0.96, 0.45, 0.9, 0.0) * approximate_sine3(large)
        + mat3x3f(0.0, 0.32, 0.48, 0.5, 0.0, 0.35, 0.25, 0.55, 0.0) * approximate_sine3(small);
}

fn has_fields(layer: u32, simulation: SimulationParams) -> bool {
    return styles[layer].turbulence != 0.0 || styles[layer].vortex != 0.0
        || styles[layer].attraction != 0.0 || styles[layer].hook_force != 0u
            || simulation.mu != 0.0;
}

// The result's length peaks at 1 where `offset` has length `radius`, and then falls as 1 /
// distance.
fn apply_falloff(offset: vec3f, radius: f32) -> vec3f {
    return offset * (2.0 * radius / (radius * radius + dot(offset, offset)));
}

fn get_turbulence(layer: u32, simulation: SimulationParams, position: vec3f, time: f32) -> vec3f {
    if styles[layer].turbulence == 0.0 {
        return vec3f(0.0);
    }
    let point = simulation.noise_origin + simulation.noise_velocity * time
        + position * styles[layer].noise_frequency;
    return styles[layer].turbulence * simulation.batch.density_ratio
        * sample_curl_noise(point, simulation.noise_phase + NOISE_PHASE_RATE * time);
}

// Returns the sum of `turbulence` and the other fields.
fn get_field_acceleration(
    layer: u32,
    simulation: SimulationParams,
    gravity_factor: f32,
    turbulence: vec3f,
    position: vec3f,
    time: f32,
) -> vec3f {
    var acceleration = turbulence;
    if styles[layer].vortex != 0.0 || styles[layer].attraction != 0.0 {
        let offset = field_sample.position - position;
        let radius = styles[layer].field_radius;
        acceleration += styles[layer].attraction * apply_falloff(offset, radius)
            + styles[layer].vortex * apply_falloff(cross(offset, field_sample.axis), radius);
    }
    if simulation.mu != 0.0 {
        let inward = simulation.planet_position + simulation.planet_velocity * time - position;
        let inverse_distance = inverseSqrt(max(dot(inward, inward), 1.0));
        acceleration += inward * inverse_distance
            * (simulation.mu * inverse_distance * inverse_distance * gravity_factor);
    }
    return acceleration;
}
