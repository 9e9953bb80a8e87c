// Replaces hook_force.wgsl in a world with no force hook.

//! import effects/particles/shaders/integrate.wgsl

fn call_force_hook(
    simulation: SimulationParams,
    segment: TrajectorySegment,
    position: vec3f,
    time: f32,
) -> vec3f {
    return vec3f();
}
