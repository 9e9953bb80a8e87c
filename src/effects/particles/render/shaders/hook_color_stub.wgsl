// Replaces hook_color.wgsl in a world with no color hook.

//! import effects/particles/shaders/evaluate.wgsl

fn call_color_hook(batch: BatchParams, particle: Particle, color: vec4f) -> vec4f {
    return color;
}
