// The fog along one path. Its radiance is not yet exposed.
struct Fog {
    transmittance: vec3f,
    inscatter: vec3f,
}

// Treats the two as mixed along the path, each in proportion to its opacity.
fn mix_fog(a: Fog, b: Fog) -> Fog {
    let transmittance = a.transmittance * b.transmittance;
    let opacity_sum = 2.0 - a.transmittance - b.transmittance;
    let visibility = select(vec3f(1.0), (1.0 - transmittance) / opacity_sum, opacity_sum > vec3f(1e-3));
    return Fog(transmittance, (a.inscatter + b.inscatter) * visibility);
}
