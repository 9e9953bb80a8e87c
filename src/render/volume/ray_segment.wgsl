// The integral of a medium along one ray: the radiance that it adds, its opacity, and the distribution of
// each in depth. A distribution is a mean and a variance, weighted by the contribution to the image.
struct RaySegment {
    radiance: vec3f,
    opacity: f32,
    radiance_depth: vec2f,
    opacity_depth: vec2f,
}

fn sum_radiance(radiance: vec3f) -> f32 {
    return radiance.r + radiance.g + radiance.b;
}

fn is_segment_empty(segment: RaySegment) -> bool {
    return sum_radiance(segment.radiance) + segment.opacity == 0.0;
}

// Returns the probability that a depth from the distribution `a` is less than one from `b`.
fn get_nearer_probability(a: vec2f, b: vec2f) -> f32 {
    return smoothstep(-2.0, 2.0, (b.x - a.x) * inverseSqrt(a.y + b.y + 1e-12));
}

fn merge_depths(a: vec2f, a_weight: f32, b: vec2f, b_weight: f32) -> vec2f {
    let fraction = b_weight / max(a_weight + b_weight, 1e-30);
    let difference = b.x - a.x;
    return vec2f(a.x + difference * fraction, mix(a.y, b.y, fraction) + difference * difference * fraction * (1.0 - fraction));
}

// Returns `segment` as seen through the host's fog or transparent surfaces, which add the light `inscatter`.
fn apply_medium(segment: RaySegment, transmittance: vec3f, inscatter: vec3f) -> RaySegment {
    let radiance = segment.radiance * transmittance;
    let added = inscatter * segment.opacity;
    let depth = merge_depths(segment.radiance_depth, sum_radiance(radiance), segment.opacity_depth, sum_radiance(added));
    return RaySegment(radiance + added, segment.opacity, depth, segment.opacity_depth);
}

// Composites `near` over `far`, which is entirely behind it and is visible in `fraction` of the pixel.
fn stack_segments(near: RaySegment, far: RaySegment, fraction: f32) -> RaySegment {
    let radiance = far.radiance * (fraction * (1.0 - near.opacity));
    let opacity = far.opacity * fraction * (1.0 - near.opacity);
    return RaySegment(
        near.radiance + radiance,
        near.opacity + opacity,
        merge_depths(near.radiance_depth, sum_radiance(near.radiance), far.radiance_depth, sum_radiance(radiance)),
        merge_depths(near.opacity_depth, near.opacity, far.opacity_depth, opacity),
    );
}

// Each segment attenuates the other by the probability that it lies in front. That is the "over" operator for
// disjoint segments, and Beer-Lambert for coincident ones, with a continuous transition.
fn merge_segments(a: RaySegment, b: RaySegment) -> RaySegment {
    let a_radiance = a.radiance * (1.0 - b.opacity * get_nearer_probability(b.opacity_depth, a.radiance_depth));
    let b_radiance = b.radiance * (1.0 - a.opacity * get_nearer_probability(a.opacity_depth, b.radiance_depth));
    let a_in_front = get_nearer_probability(a.opacity_depth, b.opacity_depth);
    let a_opacity = a.opacity * (1.0 - b.opacity * (1.0 - a_in_front));
    let b_opacity = b.opacity * (1.0 - a.opacity * a_in_front);
    return RaySegment(
        a_radiance + b_radiance,
        a_opacity + b_opacity,
        merge_depths(a.radiance_depth, sum_radiance(a_radiance), b.radiance_depth, sum_radiance(b_radiance)),
        merge_depths(a.opacity_depth, a_opacity, b.opacity_depth, b_opacity),
    );
}

// The transmittance map (transmittance_build.wgsl) divides optical depth into eight bands, with these limits.
const MAX_OPTICAL_DEPTH = 7.0;
const BAND_STARTS = mat2x4f(0.0, 0.12, 0.28, 0.5, 0.8, 1.3, 2.1, 3.5);
const BAND_ENDS = mat2x4f(0.12, 0.28, 0.5, 0.8, 1.3, 2.1, 3.5, MAX_OPTICAL_DEPTH);

// Returns how much of each band the optical depth `tau` fills. `half` selects the first or the last four.
fn fill_bands(half: u32, tau: f32) -> vec4f {
    return clamp(vec4f(tau), BAND_STARTS[half], BAND_ENDS[half]) - BAND_STARTS[half];
}

// It keeps its relative precision when `tau` is small.
fn to_opacity(tau: f32) -> f32 {
    return select(1.0 - exp(-tau), tau * (1.0 - 0.5 * tau), tau < 0.01);
}

fn to_optical_depth(opacity: f32) -> f32 {
    return min(-log(max(1.0 - opacity, 1e-9)), MAX_OPTICAL_DEPTH);
}
