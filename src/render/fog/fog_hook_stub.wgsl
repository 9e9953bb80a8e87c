// Replaces fog_hook.wgsl in a world without a `view_fog` hook.

//! import render/fog/fog_sample.wgsl

const HAS_FOG_HOOK = false;

fn add_hook_fog(fog: Fog, point: vec3f) -> Fog {
    return fog;
}
