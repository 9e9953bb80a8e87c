// The fog between the camera and an effect, from every source that the view has.

//! import render/fog/fog_analytic.wgsl if FOG
//! import render/fog/fog_analytic_stub.wgsl unless FOG
//! import render/fog/fog_hook.wgsl if FOG_HOOK
//! import render/fog/fog_hook_stub.wgsl unless FOG_HOOK
//! import render/fog/fog_sample.wgsl
//! import render/fog/fog_volume.wgsl if FOG_VOLUME
//! import render/fog/fog_volume_stub.wgsl unless FOG_VOLUME

const HAS_FOG = HAS_ANALYTIC_FOG || HAS_FOG_VOLUME || HAS_FOG_HOOK;

// `point` is in view space. Only what has opacity needs the in-scattered light: the host's image already holds
// that of the whole ray.
fn compute_fog(point: vec3f, needs_inscatter: bool) -> Fog {
    return add_hook_fog(add_volume_fog(compute_analytic_fog(point, needs_inscatter), point), point);
}
