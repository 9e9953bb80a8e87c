// Calls the host's particle_force hook.

//! import effects/common/hooks.wgsl
//! import effects/particles/shaders/integrate.wgsl
//! import effects/particles/simulation/shaders/forces.wgsl
//! requires ew_load_inputs, user_particle_force

@group(0) @binding(FORCE_HOOK_INPUTS_BINDING) var<uniform> force_hook_inputs: HookInputValues;

fn call_force_hook(
    simulation: SimulationParams,
    segment: TrajectorySegment,
    position: vec3f,
    time: f32,
) -> vec3f {
    let layer = simulation.batch.layer;
    if styles[layer].hook_force == 0u {
        return vec3f(0.0);
    }
    ew_load_inputs(force_hook_inputs);
    let random = random2(get_seed(segment.start.key, simulation.batch.salt), RANDOM_HOOK);
    let age = max(time - segment.start.spawn_time, 0.0);
    let particle = HookParticle(styles[layer].hook, age, segment.life, random,
        segment.start.velocity - simulation.batch.wind);
    return ew_sanitize_hook_result(vec4f(user_particle_force(particle,
        position - field_sample.position), 0.0)).xyz;
}
