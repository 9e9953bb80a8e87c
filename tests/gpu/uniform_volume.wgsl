// A cube of uniform gas with 2 m edges, centered 10 m in front of the camera.

//! import render/volume/raymarch.wgsl
//! requires cube_first_binding

// RGB is the emission and alpha is the extinction, both per meter.
@group(1) @binding(cube_first_binding) var<storage, read> gas: vec4f;

fn get_field_bound(point: vec3f) -> f32 {
    let outside = abs(point - vec3f(0.0, 0.0, 10.0)) - 1.0;
    return max(outside.x, max(outside.y, outside.z));
}

fn sample_field(point: vec3f, blur: SampleFootprint, low_lod: bool) -> Medium {
    let inside = f32(get_field_bound(point) <= 0.0);
    return Medium(gas.rgb * inside, gas.a * inside);
}

// The march runs from depth 8 to 12, so that it includes empty space to skip.
fn trace_cube(volume_index: u32, ray: Ray) -> RaySegment {
    let length_per_depth = length(ray.direction);
    let path = VolumeRay(ray.origin, ray.direction / length_per_depth, 0.0, 0.0);
    let chord = vec2f(8.0, 12.0) * length_per_depth;
    let span = vec2f(max(chord.x, ray.near * length_per_depth), min(chord.y, ray.far * length_per_depth));
    return convert_to_segment(march(path, create_uniform_grid(chord, 12.0), span, false), 0.0, 1.0 / length_per_depth, 1.0);
}
