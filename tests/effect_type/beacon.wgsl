// A sphere of uniformly emissive gas.

//! import render/shaders/view.wgsl
//! import render/volume/ray_segment.wgsl
//! import tests/effect_type/beacon.h
//! requires beacon_first_binding

@group(1) @binding(beacon_first_binding + BEACONS_BINDING) var<storage, read> beacons: array<Beacon>;

fn trace_beacon(index: u32, ray: Ray) -> RaySegment {
    let beacon = beacons[index];
    let length_per_depth = length(ray.direction);
    let closest_depth = dot(beacon.center - ray.origin, ray.direction) / dot(ray.direction, ray.direction);
    let offset = ray.origin + ray.direction * closest_depth - beacon.center;
    let half_chord = sqrt(max(beacon.radius * beacon.radius - dot(offset, offset), 0.0)) / length_per_depth;
    let near = max(closest_depth - half_chord, ray.near);
    let far = min(closest_depth + half_chord, ray.far);
    let depth = vec2f(0.5 * (near + far), 0.0);
    return RaySegment(beacon.emission * (max(far - near, 0.0) * length_per_depth), 0.0, depth, depth);
}
