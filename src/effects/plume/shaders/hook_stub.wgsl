// Replaces hook.wgsl in a world without a `plume_emission` hook.

//! import effects/plume/shaders/inputs.wgsl

fn apply_emission_hook(point: vec3f, gas: Gas, emission: vec3f) -> vec3f {
    return emission;
}
