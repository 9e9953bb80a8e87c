// Exponential fog, height fog and the planet's aerial perspective.

//! import render/atmosphere/atmosphere.wgsl
//! import render/fog/fog_sample.wgsl
//! import render/shaders/view.wgsl

const HAS_ANALYTIC_FOG = true;

fn compute_analytic_fog(point: vec3f, needs_inscatter: bool) -> Fog {
    let start = view_to_world(get_ray_start(point));
    let end = view_to_world(point);
    if needs_inscatter {
        let fog = ew_integrate_fog(view.medium, start, end);
        return Fog(fog.transmittance, fog.inscatter);
    }
    return Fog(ew_get_fog_transmittance(view.medium, start, end), vec3f(0.0));
}
