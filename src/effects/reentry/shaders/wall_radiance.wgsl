// The thermal emission at one point of the hull.

//! import effects/reentry/shaders/common.wgsl

// `exposure` is 1 where the flow reaches the point, and `mottling` is a factor on the flux.
fn get_wall_radiance(x: f32, map: ShockMapSample, normal_x: f32, exposure: f32, mottling: f32) -> vec3f {
    // The flux is Newtonian, plus a small term for the sides. The boundary layer insulates more as it grows
    // downstream, but thins at a shoulder.
    let cosine = saturate(-normal_x);
    let shoulder = smoothstep(-0.12 * reentry.equivalent_radius - reentry.texel_size, 0.0, map.signed_distance);
    let falloff = pow(1.0 + 4.0 * max(x, 0.0) / reentry.nose_radius, -0.3);
    let relative_flux = (cosine * cosine * (0.8 + 0.4 * pow(cosine + 1e-6, 16.0)) + 0.04 * smoothstep(-0.1, 0.25, -normal_x))
        * mix(1.3 * falloff, 1.9 * sqrt(falloff), shoulder) * exposure;
    // Melt covers all of a wall that ablates strongly.
    let melt = 0.5 * smoothstep(1.0, 4.0, reentry.vapor);
    return reentry.wall_radiance * pow(vec3f((relative_flux + melt) * mottling + 1e-9), reentry.wall_falloff);
}
