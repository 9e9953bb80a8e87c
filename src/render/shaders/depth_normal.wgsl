// Reconstructs the normals of the host's surfaces from its depth buffer.

//! import render/shaders/depth.wgsl

// In pixels. Over this distance, the facets of a mesh blend as its shading normals would.
const NORMAL_RADIUS = 3.0;

// Returns the vector from `point` to the surface at `pixel`, scaled down across a depth discontinuity.
fn get_weighted_chord(point: vec3f, pixel: vec2f) -> vec3f {
    let ray = create_pixel_ray(pixel, MAX_DEPTH);
    let chord = ray.origin + ray.direction * min(load_scene_depths(vec2u(max(pixel, vec2f(0.0)))).x, 1e12) - point;
    let scaled = chord * (1.0 / (NORMAL_RADIUS * get_pixel_size(point.z)));
    let length_squared = min(dot(scaled, scaled), 1e12);
    return scaled / (30.0 + length_squared * length_squared);
}

// Returns the normal where `ray` ends, facing the camera.
fn reconstruct_normal(ray: Ray) -> vec3f {
    let pixel = floor(ray.pixel + 0.5);
    let center_ray = create_pixel_ray(pixel, MAX_DEPTH);
    let point = center_ray.origin + center_ray.direction * ray.surface;
    let offsets = vec3f(NORMAL_RADIUS, 0.0, NORMAL_RADIUS);
    // A surface that is too thin to measure gets a normal that faces the camera.
    let bias = vec3f(sign(view.ray_origin.xy + view.ray_slope.xy), 0.0) * 1e-6;
    let tangent_x = get_weighted_chord(point, pixel + offsets.xy) - get_weighted_chord(point, pixel - offsets.xy) + bias * vec3f(1.0, 0.0, 0.0);
    let tangent_y = get_weighted_chord(point, pixel + offsets.yz) - get_weighted_chord(point, pixel - offsets.yz) + bias * vec3f(0.0, 1.0, 0.0);
    let normal = normalize(cross(normalize(tangent_x), normalize(tangent_y)) + vec3f(0.0, 0.0, 1e-9));
    return faceForward(normal, ray.direction, normal);
}
