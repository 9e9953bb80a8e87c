// Replaces shadow_hook.wgsl in a world without a `sun_visibility` hook.

const HAS_SHADOW_HOOK = false;

fn call_shadow_hook(point: vec3f) -> f32 {
    return 1.0;
}
