// Transforms a ray to one plume's space, and adds the radiance of its nozzle's interior.

//! import effects/plume/shaders/density_field.wgsl
//! import effects/plume/shaders/inputs.wgsl
//! import render/shaders/view.wgsl
//! import render/volume/local_ray.wgsl
//! requires plume_first_binding

@group(1) @binding(plume_first_binding + PLUME_INSTANCES_BINDING) var<storage, read> plume_instances: array<PlumeInstance>;
@group(1) @binding(plume_first_binding + PLUME_SHAPES_BINDING) var<storage, read> plume_shapes: array<PlumeShape>;

// The nozzle's interior is drawn on a plane at this x, so that a mesh that caps the exit does not occlude it.
const EXIT_PLANE = 0.02;

struct PlumeRay {
    path: VolumeRay,
    span: vec2f, // The range of t between the view ray's near and far depths.
    depth: f32, // At t = 0.
    depth_per_unit: f32,
}

fn set_axial_alignment(direction: vec3f) {
    let falloff = 1.0 / (1.0 + 9.0 * dot(direction.yz, direction.yz));
    axial_alignment = falloff * falloff * direction.x * direction.x;
}

// Also sets `instance` and `axial_alignment`.
fn set_up_plume_ray(index: u32, ray: Ray) -> PlumeRay {
    instance = plume_instances[index];
    let local = to_local(mat3x4f(instance.to_x, instance.to_y, instance.to_z), ray);
    set_axial_alignment(local.direction);
    let at_exit = get_pixel_size(local.depth);
    let at_start = select(at_exit, -at_exit, local.depth < 0.0 && view.ray_slope.y != 0.0);
    let pixel = vec2f(at_start, abs(view.ray_slope.y) * local.depth_per_unit) * instance.units_per_meter;
    return PlumeRay(
        VolumeRay(local.origin, local.direction, pixel.x, pixel.y),
        get_local_span(local, ray.near, ray.far),
        local.depth,
        local.depth_per_unit,
    );
}

// Returns the axial distance at which a ray through `exit_point` hits the nozzle's wall, taken as a unit cylinder.
fn intersect_nozzle_wall(exit_point: vec2f, direction: vec3f) -> f32 {
    let sine = max(length(direction.yz), 1e-3);
    let projection = dot(exit_point, direction.yz) / sine;
    let lateral_distance = sqrt(max(1.0 - dot(exit_point, exit_point) + projection * projection, 0.0)) - projection;
    return max(lateral_distance, 0.0) * -direction.x / sine;
}

// A rocket has a bright throat within a bell that is dark at the lip. A jet has the rings of its flame holder.
fn shade_nozzle_interior(path: VolumeRay, t: f32) -> vec3f {
    let exit_point = path.origin.yz + path.direction.yz * t;
    let pixel = path.pixel + path.pixel_growth * t;
    let blur = 0.04 + pixel;
    let ring_width = 0.07 + 0.35 * pixel;
    let inside = smoothstep(0.02 - 0.5 * blur, 0.02 + 0.5 * blur, 1.0 - get_outline_distance(exit_point));
    let depth = intersect_nozzle_wall(exit_point * plume.outline_scale, path.direction);
    let wall = 0.3 * depth * depth / (0.7 + depth * depth);
    let radius = length(exit_point - path.direction.yz * (1.3 / path.direction.x));
    let throat = 1.0 / (1.0 + 22.0 * radius * radius * radius);
    let ring_offsets = (vec2f(radius) - vec2f(0.8, 0.4)) / ring_width;
    let rings = dot(vec2f(1.0, 0.45) / (1.0 + ring_offsets * ring_offsets * abs(ring_offsets)), vec2f(0.05 / ring_width));
    let burner = mix(wall, 0.015, smoothstep(0.8, 1.4, depth)) + rings;
    return plume.throat_radiance * (inside * mix(wall + throat, burner, plume.burner_rings));
}

fn add_nozzle_interior(accumulator: ptr<function, MarchAccumulator>, path: VolumeRay, span: vec2f) {
    if path.direction.x < -1e-3 && view.debug != DEBUG_SHOCK {
        let t = (EXIT_PLANE - path.origin.x) / path.direction.x;
        if t > span.x && t <= span.y && length(path.origin + path.direction * t) < 4.0 {
            accumulate_radiance(accumulator, shade_nozzle_interior(path, t), t);
        }
    }
}
