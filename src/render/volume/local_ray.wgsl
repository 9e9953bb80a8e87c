// Transforms a ray into a volume's own space and units, with x along its axis, and clips and integrates it
// there.

//! import render/shaders/view.wgsl
//! import render/volume/ray_segment.wgsl

// A ray through origin + direction * t, with a unit direction.
struct VolumeRay {
    origin: vec3f,
    direction: vec3f,
    pixel: f32, // The width of a pixel at t = 0.
    pixel_growth: f32,
}

// A camera ray in a volume's space. It starts where it passes nearest that space's origin, which preserves
// precision at any camera distance.
struct LocalRay {
    origin: vec3f,
    direction: vec3f,
    depth: f32, // The view depth at t = 0.
    depth_per_unit: f32,
}

fn to_local(map: mat3x4f, ray: Ray) -> LocalRay {
    let origin = vec4f(ray.origin, 1.0) * map;
    let scaled_direction = vec4f(ray.direction, 0.0) * map;
    let depth_per_unit = inverseSqrt(dot(scaled_direction, scaled_direction));
    let direction = scaled_direction * depth_per_unit;
    let nearest = -dot(origin, direction);
    return LocalRay(origin + direction * nearest, direction, nearest * depth_per_unit, depth_per_unit);
}

// Returns the range of t between the view depths `near` and `far`.
fn get_local_span(local: LocalRay, near: f32, far: f32) -> vec2f {
    return (vec2f(near, far) - local.depth) / local.depth_per_unit;
}

fn is_empty(span: vec2f) -> bool {
    return !(span.x < span.y);
}

fn intersect_spans(a: vec2f, b: vec2f) -> vec2f {
    return vec2f(max(a.x, b.x), min(a.y, b.y));
}

// Returns the range of t in which x is from 0 to `length`.
fn clip_to_length(path: VolumeRay, length: f32) -> vec2f {
    let along = select(path.direction.x, 1e-12, abs(path.direction.x) < 1e-12);
    let ends = (vec2f(0.0, length) - path.origin.x) / along;
    return vec2f(min(ends.x, ends.y), max(ends.x, ends.y));
}

// Clips `span` to a cone of radius cone.x + cone.y * x. Precondition: that radius is positive within `span`.
fn clip_to_cone(path: VolumeRay, cone: vec2f, span: vec2f) -> vec2f {
    let radius = cone.x + cone.y * path.origin.x;
    let radius_rate = cone.y * path.direction.x;
    let square = dot(path.direction.yz, path.direction.yz) - radius_rate * radius_rate;
    let a = select(square, 1e-9, abs(square) < 1e-9);
    let b = dot(path.origin.yz, path.direction.yz) - radius * radius_rate;
    let c = dot(path.origin.yz, path.origin.yz) - radius * radius;
    let discriminant = b * b - a * c;
    let q = -b - select(-1.0, 1.0, b >= 0.0) * sqrt(max(discriminant, 1e-30));
    var inside = vec2f(min(q / a, c / q), max(q / a, c / q));
    if a < 0.0 {
        // The ray is closer to the axis in angle than the cone's side is, so it never leaves in the widening
        // direction.
        inside = select(vec2f(-1e30, inside.x), vec2f(inside.y, 1e30), radius_rate > 0.0);
    } else if discriminant <= 0.0 {
        inside = vec2f(1e30, -1e30);
    }
    return intersect_spans(span, inside);
}

// The integrals of a ray march. Each set of moments holds a weight times 1, t and t squared.
struct MarchAccumulator {
    radiance: vec3f,
    transmittance: f32,
    radiance_moments: vec3f,
    opacity_moments: vec3f,
    samples: f32,
    skips: f32,
}

fn create_accumulator() -> MarchAccumulator {
    return MarchAccumulator(vec3f(0.0), 1.0, vec3f(0.0), vec3f(0.0), 0.0, 0.0);
}

fn accumulate_radiance(sums: ptr<function, MarchAccumulator>, radiance: vec3f, t: f32) {
    let visible = radiance * (*sums).transmittance;
    (*sums).radiance += visible;
    (*sums).radiance_moments += sum_radiance(visible) * vec3f(1.0, t, t * t);
}

fn moments_to_depth(moments: vec3f, depth: f32, depth_per_unit: f32) -> vec2f {
    let mean = moments.yz / max(moments.x, 1e-30);
    let variance = max(mean.y - mean.x * mean.x, 0.0);
    return vec2f(depth + mean.x * depth_per_unit, variance * depth_per_unit * depth_per_unit);
}

// `depth` is the view depth at t = 0. `coverage` is the fraction of the pixel that the medium fills.
fn convert_to_segment(sums: MarchAccumulator, depth: f32, depth_per_unit: f32, coverage: f32) -> RaySegment {
    if view.debug == DEBUG_ITERATIONS || view.debug == DEBUG_OVERDRAW {
        let counts = vec3f(sums.samples, sums.skips, 0.0);
        return RaySegment(select(counts, sign(counts), view.debug == DEBUG_OVERDRAW), 0.0, vec2f(), vec2f());
    }
    return RaySegment(
        sums.radiance * coverage,
        sums.opacity_moments.x * coverage,
        moments_to_depth(sums.radiance_moments, depth, depth_per_unit),
        moments_to_depth(sums.opacity_moments, depth, depth_per_unit),
    );
}
