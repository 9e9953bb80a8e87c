// Calls the host's `plume_emission` hook.

//! import effects/common/hooks.wgsl
//! import effects/plume/shaders/inputs.wgsl
//! import render/shaders/view.wgsl
//! requires ew_load_inputs, user_plume_emission

fn apply_emission_hook(point: vec3f, gas: Gas, emission: vec3f) -> vec3f {
    if plume.hook == 0u {
        return emission;
    }
    ew_load_inputs(view.hook_inputs);
    let position = point / instance.units_per_meter;
    let hook_gas = HookGas(plume.hook, position, gas.axial_fraction, gas.radial_fraction, gas.density);
    return max(ew_sanitize_hook_result(vec4f(user_plume_emission(hook_gas, emission), 0.0)).rgb, vec3f(0.0));
}
