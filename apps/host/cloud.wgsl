// Ray marches a soft body: an ellipsoid whose outer part is eroded into billows.

//! import gpu/shaders/noise.wgsl
//! import gpu/shaders/quaternion.wgsl
//! import host/body.wgsl
//! import host/lighting.wgsl

// The extinction inside a cloud, per mean radius.
const CLOUD_EXTINCTION = 40.0;

// A part of a view ray, as distances from the camera.
struct CloudChord {
    direction: vec3f,
    near: f32,
    far: f32,
}

// Transforms a vector to the axes in which the body is a unit sphere.
fn to_cloud_axes(index: u32, vector: vec3f) -> vec3f {
    return rotate(bodies[index].rotation * vec4f(-1.0, -1.0, -1.0, 1.0), vector) / bodies[index].semi_axes;
}

fn find_cloud_chord(index: u32, direction: vec3f, max_distance: f32) -> CloudChord {
    let center = to_cloud_axes(index, bodies[index].position);
    let ray = to_cloud_axes(index, direction);
    let closest = dot(center, ray) / dot(ray, ray);
    let offset = ray * closest - center;
    let half_length = sqrt(max(1.0 - dot(offset, offset), 0.0) / dot(ray, ray));
    return CloudChord(direction, max(closest - half_length, 0.0), min(closest + half_length, max_distance));
}

// Returns the approximate depth of `point` below the billowed surface, in radii. Folded noise has
// round lobes between sharp creases. `stretch` keeps the lobes round on an ellipsoid.
fn compute_cloud_depth(index: u32, point: vec3f, stretch: vec3f, octave_count: u32) -> f32 {
    let softness = bodies[index].softness;
    var erosion = 0.62 + 0.45 * sample_gradient_noise(point * stretch * 1.2 + 0.37, 256.0, index * 8u + 7u);
    var frequency = 1.9;
    var amplitude = 0.5;
    for (var i = 0u; i < octave_count; i++) {
        erosion -= amplitude * (abs(sample_gradient_noise(point * stretch * frequency + 0.37, 256.0, index * 8u + i)) - 0.25 * f32(i > 0u));
        frequency *= 2.3;
        amplitude *= 0.44;
    }
    // A cumulus has a flat and diffuse base, where rising air condenses.
    let base = 0.4 * (point.y + 1.0 - softness * (0.9 + 0.3 * erosion));
    return min(1.0 - length(point) - softness * max(erosion, 0.02), base);
}

// Returns premultiplied radiance and opacity.
fn shade_cloud(index: u32, chord: CloudChord) -> vec4f {
    let body = bodies[index];
    let mean_radius = pow(abs(body.semi_axes.x * body.semi_axes.y * body.semi_axes.z), 1.0 / 3.0);
    let stretch = body.semi_axes / mean_radius;
    let origin = to_cloud_axes(index, -body.position);
    let ray = to_cloud_axes(index, chord.direction) * mean_radius;
    let sun = to_cloud_axes(index, scene.medium.sun_direction) * mean_radius;
    let up = to_cloud_axes(index, scene.medium.zenith) * mean_radius;
    let edge_width = 0.2 * body.softness;
    let far = chord.far / mean_radius;
    var distance = chord.near / mean_radius;
    var transmittance = 1.0;
    var depth = 0.0;
    // The sums of sunlight, skylight, light from below and distance, each weighted by opacity.
    var sums = vec4f(0.0);
    for (var i = 0u; i < 48u && distance < far && transmittance > 0.01; i++) {
        let point = origin + ray * distance;
        // The fine octaves cannot reach a point that is well outside the cloud.
        depth = compute_cloud_depth(index, point, stretch, select(5u, 2u, depth < -0.15));
        let step_length = min(max(-0.6 * depth, 0.012 + 0.001 * f32(i)), far - distance);
        if depth > 0.0 {
            let weight = transmittance * (1.0 - exp(-CLOUD_EXTINCTION * saturate(depth / edge_width) * step_length));
            // Three samples toward the sun estimate its optical depth, and one above estimates the sky's.
            var depths = vec4f(0.0);
            for (var j = 0u; j < 4u; j++) {
                depths[j] = compute_cloud_depth(index, point + select(sun, up, j == 3u) * vec4f(0.04, 0.14, 0.4, 0.15)[j], stretch, vec4u(4u, 2u, 1u, 2u)[j]);
            }
            let sun_depth = dot(max(depths.xyz, vec3f(0.0)), vec3f(25.0, 22.0, 14.0));
            let sky_fraction = saturate(0.45 - 3.0 * depths.w);
            // The second exponential stands for multiple scattering.
            sums += weight * vec4f(0.75 * exp(-sun_depth) + 0.25 * exp(-0.2 * sun_depth), sky_fraction, 1.0 - sky_fraction, distance);
            transmittance -= weight;
        }
        distance += step_length;
    }
    let opacity = 1.0 - transmittance;
    if opacity == 0.0 {
        return vec4f(0.0);
    }
    sums /= opacity;
    let position = chord.direction * (sums.w * mean_radius);
    let forward_scattering = pow(saturate(dot(chord.direction, scene.medium.sun_direction)), 8.0);
    let remote = get_remote_light(position);
    let lighting = get_sunlight(position) * sums.x * (1.0 + 3.0 * forward_scattering * sums.x)
        + compute_ambient_lighting(remote, scene.medium.zenith) * (0.5 + sums.y)
        + compute_ambient_lighting(remote, -scene.medium.zenith) * (0.4 * sums.z)
        + 0.5 * compute_effect_lighting(position, -chord.direction);
    return vec4f(apply_fog(body.color * lighting + body.emission, position), 1.0) * saturate(opacity / 0.99);
}
