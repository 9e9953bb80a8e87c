// Tests the distance bound of a plume's density field. Each texel samples one random point of the
// plume shape that its row selects, and stores 1
//   in red    if gas lies within the distance that the bound reports as empty,
//   in green  if gas lies outside the cones that rays are clipped to,
//   in blue   if the bound reports a positive empty distance, and
//   in alpha  if gas lies at the point itself.

//! import effects/plume/shaders/ray_setup.wgsl
//! import gpu/shaders/noise.wgsl

const plume_first_binding = 0u;

@group(0) @binding(TILE_COLOR_OUT_BINDING) var probe_results: texture_storage_2d<rgba16float, write>;

// This factor scales the reported empty distance. Values above 1 overestimate it on purpose.
override BOUND_SCALE = 1.0;

var<private> rng_state: u32;

fn next_random() -> f32 {
    rng_state = hash(rng_state + 1u);
    return f32(rng_state >> 8u) / 16777216.0;
}

fn next_random_vector() -> vec3f {
    return vec3f(next_random(), next_random(), next_random());
}

fn has_gas(point: vec3f) -> bool {
    let medium = sample_field(point, SampleFootprint(0.0, vec3f(0.0)), false);
    return medium.extinction != 0.0 || any(medium.emission != vec3f(0.0));
}

@compute @workgroup_size(64)
fn probe_bound(@builtin(global_invocation_id) id: vec3u) {
    plume = plume_shapes[id.y];
    rng_state = hash(id.x + (id.y << 16u));
    instance.turbulence_level = 2.0;
    instance.large_eddy_offset = next_random_vector();
    instance.small_eddy_offset = next_random_vector();
    instance.wander_phase = next_random_vector().xy;

    let t = next_random();
    let x = plume.length * (1.15 * t * t - 0.05);
    let cones = plume.cones.xz + plume.cones.yw * clamp(x, 0.0, plume.length);
    let cone = min(cones.x, cones.y);
    let angle = 6.2831853 * next_random();
    let radius = cone * 2.0 * next_random();
    let point = vec3f(x, radius * cos(angle), radius * sin(angle));

    let empty_distance = get_field_bound(point) * STEP_SAFETY * BOUND_SCALE;
    var is_violated = empty_distance > 0.0 && has_gas(point);
    for (var i = 0; i < 8 && empty_distance > 0.0; i++) {
        let inward = vec3f(0.0, -cos(angle), -sin(angle)) + 2.0 * next_random_vector() - 1.0;
        is_violated = is_violated || has_gas(point + normalize(inward) * empty_distance * (0.999 - 0.3 * next_random() * next_random()));
    }
    let is_inside = has_gas(point);
    textureStore(probe_results, id.xy, vec4f(vec4(is_violated, is_inside && radius > cone * 1.0001, empty_distance > 0.0, is_inside)));
}
