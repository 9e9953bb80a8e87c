// Measures the light of a re-entry that is too small on screen to march, for the sprites that replace it. A workgroup
// traces a fixed set of parallel rays, so the result does not depend on the distance. The host's depth is as small, so
// the map stands in for the hull.

//! import assets/noise_texture.h
//! import effects/reentry/shaders/interior.wgsl
//! import effects/reentry/shaders/sheath.wgsl
//! import effects/reentry/shaders/wake.wgsl
//! import effects/reentry/shaders/wall_radiance.wgsl

const reentry_first_binding = NOISE_BINDING_COUNT;

@group(1) @binding(reentry_first_binding + VOLUME_REENTRIES_BINDING) var<storage, read_write> reentries: array<ReentryInstance>;

const HULL_STEPS = 32.0;
const NO_HIT = 1e30;

// Each column is radiance times area, for one impostor.
var<workgroup> lane_sums: array<mat3x3f, IMPOSTOR_WORKGROUP_SIZE>;

// Returns the factor by which the map overstates the hull's radius. The light is divided by it once, and the wall's, whose
// rim is also too hot, twice more.
fn get_dilation() -> f32 {
    return 1.0 + 0.5 * reentry.texel_size / reentry.equivalent_radius;
}

// Returns the t at which `path` enters the hull, or NO_HIT.
fn intersect_hull(path: VolumeRay) -> f32 {
    let span = clip_to_truncated_cone(path, 0.0, reentry.length, vec2f(reentry.radius, 0.0));
    for (var i = 0.5; i < HULL_STEPS && !is_empty(span); i += 1.0) {
        let t = mix(span.x, span.y, i / HULL_STEPS);
        let point = path.origin + path.direction * t;
        if sample_shock_map(point.yz).signed_distance < 0.0 && is_inside_hull(point) {
            return t;
        }
    }
    return NO_HIT;
}

// The map's foremost x gives the normal of a windward surface.
fn shade_hit(point: vec3f) -> vec3f {
    let step = vec2f(reentry.texel_size, 0.0);
    let rise = vec2f(load_hull_column(point.yz + step).front_x - load_hull_column(point.yz - step).front_x,
                     load_hull_column(point.yz + step.yx).front_x - load_hull_column(point.yz - step.yx).front_x);
    let cosine = 2.0 * step.x * inverseSqrt(4.0 * step.x * step.x + dot(rise, rise));
    let lag = (point.x - load_hull_column(point.yz).front_x) / step.x;
    return get_wall_radiance(point.x, sample_shock_map(point.yz), -cosine, 1.0 - smoothstep(1.0, 3.0, lag), 1.0);
}

struct ImageRay {
    path: VolumeRay,
    area: f32, // Of the whole image, at this ray's density.
}

// Returns the ray at `uv`, from 0 to 1, of the image of a cylinder. Rays are densest at its upstream end.
fn get_image_ray(direction: vec3f, uv: vec2f, start: f32, length: f32, radius: f32) -> ImageRay {
    let across = normalize(vec3f(0.0, -direction.z, direction.y + 1e-6));
    let along = cross(across, direction) * sign(cross(across, direction).x + 1e-9);
    let cap = radius * abs(direction.x);
    let body = length * along.x;
    let u = (2.0 * cap + body * uv.x) * uv.x - cap;
    let origin = vec3f(start, 0.0, 0.0) + along * u + across * (radius * (2.0 * uv.y - 1.0));
    return ImageRay(VolumeRay(origin, direction, 0.03 * reentry.equivalent_radius, 0.0), 4.0 * radius * (cap + body * uv.x));
}

// Returns the light that the ray at `uv` adds to each impostor.
fn trace_image_ray(direction: vec3f, uv: vec2f, is_wake: bool) -> mat3x3f {
    let lead = SHEATH_LEAD * reentry.layer_thickness;
    let sheath = vec3f(-lead, lead + reentry.length + reentry.streamer_length, reentry.radius + SHEATH_FLARE * reentry.equivalent_radius);
    let bounds = select(sheath, vec3f(reentry.length, reentry.wake_length, 0.7 * WAKE_END_RADIUS * reentry.equivalent_radius), is_wake);
    let ray = get_image_ray(direction, uv, bounds.x, bounds.y, bounds.z);
    let span = vec2f(-NO_HIT, intersect_hull(ray.path));
    var gas = create_accumulator();
    if is_wake {
        trace_wake(&gas, ray.path, span, span);
        return mat3x3f(vec3f(0.0), vec3f(0.0), gas.radiance * (ray.area * reentry.impostor_gain));
    }
    trace_sheath(&gas, ray.path, span, span);
    var wall = vec3f(0.0);
    if span.y < NO_HIT {
        wall = shade_hit(ray.path.origin + direction * span.y) * (reentry.wall_impostor_gain / (get_dilation() * get_dilation()));
    }
    let x = ray.path.origin.x + direction.x * gas.radiance_moments.y / (gas.radiance_moments.x + 1e-30);
    let radiance = gas.radiance * reentry.impostor_gain;
    let is_downstream = f32(x > 0.5 * reentry.length);
    return mat3x3f(wall + radiance * (1.0 - is_downstream), radiance * is_downstream, vec3f(0.0)) * ray.area;
}

@compute @workgroup_size(IMPOSTOR_WORKGROUP_SIZE)
fn trace_impostors(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    reentry = reentries[group.x];
    inverse_atlas_size = 1.0 / vec2f(textureDimensions(shock_atlas));
    let to_center = select(vec3f(0.0, 0.0, 1.0), reentry.origin, view.ray_slope.y != 0.0);
    let direction = normalize(vec4f(to_center, 0.0) * mat3x4f(reentry.to_x, reentry.to_y, reentry.to_z));
    // The last quarter of the invocations trace the wake.
    let sheath_lanes = IMPOSTOR_WORKGROUP_SIZE * 3u / 4u;
    let is_wake = lane >= sheath_lanes;
    let count = f32(reentry.impostor_ray_count * select(sheath_lanes, IMPOSTOR_WORKGROUP_SIZE - sheath_lanes, is_wake));
    var sums = mat3x3f();
    for (var i = 0u; i < reentry.impostor_ray_count; i++) {
        let index = f32(lane % sheath_lanes * reentry.impostor_ray_count + i) + 0.5;
        sums += trace_image_ray(direction, vec2f(index / count, fract(index * 0.618034)), is_wake) * (1.0 / count);
    }
    lane_sums[lane] = sums;
    workgroupBarrier();
    if lane == 0u && reentry.impostor_ray_count > 0u {
        for (var other = 1u; other < IMPOSTOR_WORKGROUP_SIZE; other++) {
            sums += lane_sums[other];
        }
        for (var i = 0u; i < IMPOSTOR_COUNT; i++) {
            reentries[group.x].impostors[2u * i] = vec4f(sums[i] / get_dilation(), 0.0);
        }
    }
}
