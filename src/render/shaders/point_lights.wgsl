// Evaluates the proxy lights, with which emissive effects illuminate smoke and debris.

//! import render/shaders/view.wgsl
//! import render/volume/ray_segment.wgsl

struct PointLighting {
    color: vec3f, // The radiance of a white surface that faces every light.
    toward: vec3f, // The mean direction to the lights. Its length is 1 only if they all lie in one direction.
}

// Returns the lighting of a sphere of `radius` at `point`.
fn evaluate_point_lights(point: vec3f, radius: f32) -> PointLighting {
    var sum = PointLighting();
    for (var i = 0u; i < view.point_light_count; i++) {
        let offset = view.point_lights[2u * i].xyz - point;
        let inverse_distance = inverseSqrt(dot(offset, offset) + view.point_lights[2u * i].w + radius * radius + 1e-12);
        let color = view.point_lights[2u * i + 1u].rgb * (inverse_distance * inverse_distance);
        sum.color += color;
        sum.toward += offset * (inverse_distance * sum_radiance(color));
    }
    sum.toward /= sum_radiance(sum.color) + 1e-20;
    return sum;
}
