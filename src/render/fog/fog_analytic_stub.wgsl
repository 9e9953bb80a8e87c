// Replaces fog_analytic.wgsl for a view with neither fog nor aerial perspective.

//! import render/fog/fog_sample.wgsl

const HAS_ANALYTIC_FOG = false;

fn compute_analytic_fog(point: vec3f, needs_inscatter: bool) -> Fog {
    return Fog(vec3f(1.0), vec3f(0.0));
}
