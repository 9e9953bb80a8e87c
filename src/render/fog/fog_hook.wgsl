// Calls the host's `view_fog` hook.

//! import render/fog/fog_sample.wgsl
//! import render/shaders/hook_point.wgsl
//! requires ew_sanitize_hook_result, user_view_fog

const HAS_FOG_HOOK = true;

fn add_hook_fog(fog: Fog, point: vec3f) -> Fog {
    if view.shows_radiance == 0u {
        return fog;
    }
    let result = user_view_fog(create_hook_point(point));
    let transmittance = saturate(ew_sanitize_hook_result(vec4f(result.transmittance, 0.0)).rgb);
    let inscatter = max(ew_sanitize_hook_result(vec4f(result.inscatter, 0.0)).rgb, vec3f(0.0));
    return mix_fog(fog, Fog(transmittance, inscatter / view.exposure));
}
