// The bindings and helpers of the wall, the sheath and the wake.

//! import effects/reentry/layout.h
//! import render/volume/local_ray.wgsl
//! import render/volume/ray_segment.wgsl
//! requires reentry_first_binding

@group(1) @binding(reentry_first_binding + SHOCK_ATLAS_BINDING) var shock_atlas: texture_2d_array<f32>;
@group(1) @binding(reentry_first_binding + SHOCK_SAMPLER_BINDING) var shock_sampler: sampler;

var<private> reentry: ReentryInstance;
var<private> inverse_atlas_size: vec2f;

// Layer 0 of the map that shock_map.wgsl builds, in flow space.
struct ShockMapSample {
    envelope_x: f32,
    source_distance: f32, // The lateral distance to the hull point that determines the envelope.
    signed_distance: f32, // From the silhouette; positive outside.
    nearest_x: f32, // Of the hull, where the silhouette is nearest.
}

// Returns atlas coordinates in texels, with texel centers at half-integers.
fn get_map_texel(lateral: vec2f) -> vec2f {
    let half = 0.5 * f32(reentry.map_size);
    return reentry.map_origin + half + clamp(lateral * (1.0 / reentry.texel_size), vec2f(0.5 - half), vec2f(half - 0.5));
}

fn sample_shock_map(lateral: vec2f) -> ShockMapSample {
    let value = textureSampleLevel(shock_atlas, shock_sampler, get_map_texel(lateral) * inverse_atlas_size, 0, 0.0);
    return ShockMapSample(value.x, value.y, value.z, value.w);
}

// Returns the span of `path` inside a cone that begins at x = `start`.
fn clip_to_truncated_cone(path: VolumeRay, start: f32, length: f32, cone: vec2f) -> vec2f {
    var shifted = path;
    shifted.origin.x -= start;
    return clip_to_cone(shifted, cone, clip_to_length(shifted, length));
}

// The distribution of emission along a ray. Filaments depend on the whole visible ray, so every depth slice
// marches all of it, and then takes its own fraction of the radiance.
struct SliceMoments {
    slice: vec2f,
    total_weight: f32, // Over the whole ray.
    moments: vec3f, // Within `slice`.
}

// Adds `weight`, which is spread over the span `step` and centered at `t`.
fn add_slice_weight(distribution: ptr<function, SliceMoments>, weight: f32, step: vec2f, t: f32) {
    let span = intersect_spans(step, (*distribution).slice);
    let center = min(max(t, span.x), span.y);
    (*distribution).total_weight += weight;
    (*distribution).moments += vec3f(1.0, center, center * center) * (weight * saturate((span.y - span.x) / (step.y - step.x + 1e-20)));
}

fn accumulate_slice(accumulator: ptr<function, MarchAccumulator>, radiance: vec3f, distribution: SliceMoments) {
    let moments = distribution.moments / max(distribution.total_weight, 1e-20);
    (*accumulator).radiance += radiance * moments.x;
    (*accumulator).radiance_moments += moments * sum_radiance(radiance);
}

// As the gas recombines, the violet bands of its ions outlast the red ones.
fn apply_recombination(radiance: vec3f, fraction: f32) -> vec3f {
    return radiance * mix(vec3f(1.0), vec3f(0.7, 0.85, 1.45), fraction);
}
