// A textbook ray march with empty-space skipping: a bounding cylinder, `instance.step_count` equal
// steps, and point samples of the density field.

//! import effects/plume/shaders/ray_setup.wgsl
//! import render/volume/raymarch.wgsl

const plume_first_binding = 0u;

fn trace_volume(volume_index: u32, view_ray: Ray) -> RaySegment {
    let ray = set_up_plume_ray(volume_index, view_ray);
    let path = ray.path;
    plume = plume_shapes[instance.shape_index];
    let end_radii = plume.cones.xz + max(plume.cones.yw, vec2f(0.0)) * plume.length;
    let chord = clip_to_cone(path, vec2f(min(end_radii.x, end_radii.y), 0.0), clip_to_length(path, plume.length));
    let span = intersect_spans(chord, ray.span);
    if !(span.x < span.y) {
        return RaySegment();
    }

    let step_length = (span.y - span.x) / instance.step_count;
    var radiance = vec3f(0.0);
    var transmittance = 1.0;
    var step = 0.5;
    while step < instance.step_count && transmittance > STOP_TRANSMITTANCE {
        let t = span.x + step_length * step;
        let point = path.origin + path.direction * t;
        let empty_distance = get_field_bound(point) * STEP_SAFETY;
        if empty_distance > 0.0 {
            step += ceil(empty_distance / step_length);
            continue;
        }
        let medium = sample_field(point, SampleFootprint(path.pixel + path.pixel_growth * t, vec3f(0.0)), false);
        let step_transmittance = exp(-medium.extinction * step_length);
        radiance += medium.emission * (transmittance * step_length * 0.5 * (1.0 + step_transmittance));
        transmittance *= step_transmittance;
        step += 1.0;
    }
    let middle = 0.5 * (span.x + span.y);
    let moments = vec3f(1.0, middle, middle * middle + 1.0);
    var accumulator = MarchAccumulator(radiance, transmittance, moments, moments * (1.0 - transmittance), 0.0, 0.0);
    add_nozzle_interior(&accumulator, path, ray.span);
    return convert_to_segment(accumulator, ray.depth, ray.depth_per_unit, 1.0);
}
