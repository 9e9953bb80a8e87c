// The arguments of the host's hooks. Any other name here has the prefix ew_, which hooks may not use.

//! import render/hook_inputs.h

struct HookParticle {
    hook: u32,
    age: f32,
    life: f32,
    random: vec2f,
    velocity: vec3f,
}

struct HookGas {
    hook: u32,
    position: vec3f,
    along: f32,
    out: f32,
    density: f32,
}

struct HookPoint {
    position: vec3f,
    offset: vec3f,
    depth: f32,
}

struct HookFog {
    transmittance: vec3f,
    inscatter: vec3f,
}

// Replaces non-finite components with 0. They are compared as integers, because compilers may assume that
// floats are finite.
fn ew_sanitize_hook_result(value: vec4f) -> vec4f {
    let finite = (bitcast<vec4u>(value) & vec4u(0x7f800000u)) != vec4u(0x7f800000u);
    return select(vec4f(0.0), value, finite);
}
