// The thermal emission of the hull. It is projected onto the host's depth buffer, like a deferred decal, so it is
// exact to the pixel for any triangle count.

//! import assets/noise.wgsl
//! import effects/reentry/shaders/common.wgsl
//! import effects/reentry/shaders/interior.wgsl
//! import effects/reentry/shaders/wall_radiance.wgsl
//! import render/shaders/depth_normal.wgsl
//! import render/shaders/view.wgsl
//! import render/volume/local_ray.wgsl

// Returns the fraction of four map texels in which no hull is upstream of `x`, by percentage-closer filtering.
fn get_flow_exposure(lateral: vec2f, x: f32, softness: f32) -> f32 {
    let texel = get_map_texel(lateral) - 0.5;
    let front_xs = textureGather(0, shock_atlas, shock_sampler, (floor(texel) + 1.0) * inverse_atlas_size, 1);
    let exposures = smoothstep(vec4f(-softness), vec4f(0.0), front_xs - x);
    let row = mix(exposures.wx, exposures.zy, fract(texel.x));
    return mix(row.x, row.y, fract(texel.y));
}

fn shade_wall(accumulator: ptr<function, MarchAccumulator>, ray: Ray, path: VolumeRay, t: f32) {
    let point = path.origin + path.direction * t;
    let tolerance = 2.0 * (reentry.texel_size + path.pixel);
    if !(point.x > -tolerance && point.x < reentry.length + tolerance) || view.debug != 0u {
        return;
    }
    let map = sample_shock_map(point.yz);
    var hull_mask = 1.0 - smoothstep(0.5 * tolerance, tolerance, map.signed_distance);
    if hull_mask > 0.0 {
        hull_mask *= get_hull_proximity(point, tolerance);
    }
    if hull_mask == 0.0 {
        return;
    }
    let normal = vec4f(reconstruct_normal(ray), 0.0) * mat3x4f(reentry.to_x, reentry.to_y, reentry.to_z) * reentry.unit_length;
    // A normal offset keeps a slope from shadowing itself.
    let exposure = get_flow_exposure(point.yz + normal.yz * (1.5 * reentry.texel_size), point.x - tolerance, 2.0 * tolerance);
    // Streamwise vortices leave streaks.
    let streaks = sample_eddy_noise(point * vec3f(0.2, 1.1, 1.1));
    let mottling = 1.0 + 0.15 * (streaks.x + streaks.y) * smoothstep(0.0, 50.0, 1.0 / path.pixel);
    accumulate_radiance(accumulator, get_wall_radiance(point.x, map, normal.x, exposure, mottling) * (hull_mask * ray.cover * reentry.wall_weight), t);
}
