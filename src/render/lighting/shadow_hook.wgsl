// Calls the host's `sun_visibility` hook.

//! import render/shaders/hook_point.wgsl
//! requires ew_sanitize_hook_result, user_sun_visibility

const HAS_SHADOW_HOOK = true;

fn call_shadow_hook(point: vec3f) -> f32 {
    return saturate(ew_sanitize_hook_result(vec4f(user_sun_visibility(create_hook_point(point)))).x);
}
