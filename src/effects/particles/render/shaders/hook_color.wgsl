// Calls the host's particle_color hook.

//! import effects/common/hooks.wgsl
//! import effects/particles/shaders/evaluate.wgsl
//! import render/shaders/view.wgsl
//! requires ew_load_inputs, user_particle_color

fn call_color_hook(batch: BatchParams, particle: Particle, color: vec4f) -> vec4f {
    let hook = styles[batch.layer].hook;
    if hook == 0u {
        return color;
    }
    ew_load_inputs(view.hook_inputs);
    let argument = HookParticle(hook, particle.age, particle.life,
        random2(particle.seed, RANDOM_HOOK), particle.state.velocity - particle.wind);
    return clamp(ew_sanitize_hook_result(user_particle_color(argument, color)), vec4f(0.0),
        vec4f(vec3f(MAX_RADIANCE), 1.0));
}
