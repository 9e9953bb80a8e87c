// The sky around the camera, from the library's atmosphere. It is stored in a small texture, indexed
// by azimuth from the sun and by angle from the horizon.

//! import gpu/shaders/fullscreen.wgsl
//! import host/scene_uniforms.h
//! requires EwMedium, ew_integrate_fog, ew_intersect_altitude, ew_transmit_sunlight

@group(0) @binding(HOST_UNIFORMS_BINDING) var<uniform> scene: SceneUniforms;
@group(0) @binding(HOST_SAMPLER_BINDING) var bilinear_sampler: sampler;
@group(0) @binding(HOST_SKY_MAP_BINDING) var sky_map: texture_2d<f32>;

const PI = 3.14159265;
// The largest value that is written to a target of half floats.
const MAX_RADIANCE = 60000.0;

// Returns the angle of `direction` above the planet's horizon.
fn get_horizon_angle(direction: vec3f) -> f32 {
    return atan2(dot(direction, scene.medium.zenith), length(cross(direction, scene.medium.zenith))) + scene.horizon_dip;
}

fn direction_to_sky_uv(direction: vec3f) -> vec2f {
    let horizontal = vec2f(dot(direction, scene.sun_heading), dot(direction, cross(scene.medium.zenith, scene.sun_heading)));
    let cos_azimuth = normalize(horizontal + vec2f(1e-9, 0.0)).x;
    let angle = get_horizon_angle(direction);
    let range = max(0.5 * PI + sign(angle) * scene.horizon_dip, 1e-6);
    return vec2f(sqrt(saturate(0.5 - 0.5 * cos_azimuth)), 0.5 - 0.5 * sign(angle) * sqrt(abs(angle) / range));
}

fn sky_uv_to_direction(uv: vec2f) -> vec3f {
    let side = 1.0 - 2.0 * uv.y;
    let elevation = side * abs(side) * (0.5 * PI + sign(side) * scene.horizon_dip) - scene.horizon_dip;
    let cos_azimuth = 1.0 - 2.0 * uv.x * uv.x;
    let horizontal = scene.sun_heading * cos_azimuth
        + cross(scene.medium.zenith, scene.sun_heading) * sqrt(saturate(1.0 - cos_azimuth * cos_azimuth));
    return normalize(horizontal * cos(elevation) + scene.medium.zenith * sin(elevation));
}

// Returns the position from which the sky and the planet are seen.
fn get_sky_origin() -> vec3f {
    return scene.medium.zenith * max(MIN_SKY_ALTITUDE - scene.medium.altitude, 0.0);
}

// Returns the distance to the planet or, for a ray that misses it, one beyond the air.
fn get_sky_distance(direction: vec3f, hits_planet: bool) -> f32 {
    let to_planet = max(ew_intersect_altitude(scene.medium, get_sky_origin(), direction, 0.0).x, 0.0);
    return select(2.0 * (scene.medium.radius + abs(scene.medium.altitude)) + 1e6, to_planet, hits_planet);
}

// Returns the in-scattered radiance in rgb and the transmittance in alpha, without fog.
@fragment
fn shade_sky(point: ScreenPoint) -> @location(0) vec4f {
    if scene.has_sky == 0u {
        return vec4f(scene.background, 0.0);
    }
    var air = scene.medium;
    air.fog_density = 0.0;
    let direction = sky_uv_to_direction(point.uv);
    let distance = get_sky_distance(direction, point.uv.y > 0.5);
    let fog = ew_integrate_fog(air, get_sky_origin(), get_sky_origin() + direction * distance);
    return vec4f(fog.inscatter, fog.transmittance.g);
}

// Returns the radiance of the sky, or below the horizon that of a uniformly colored planet or
// ground.
fn sample_environment(direction: vec3f) -> vec3f {
    let uv = direction_to_sky_uv(direction);
    let sky = textureSampleLevel(sky_map, bilinear_sampler, uv, 0.0);
    var radiance = sky.rgb + scene.ambient * (1.0 + 0.6 * dot(direction, scene.medium.zenith));
    if uv.y > 0.49 && scene.has_sky != 0u {
        let zenith = textureSampleLevel(sky_map, bilinear_sampler, vec2f(0.5, 0.15), 0.0).rgb;
        let sine = saturate(dot(scene.medium.sun_direction, scene.medium.zenith));
        radiance += scene.ground_color * (ew_transmit_sunlight(scene.medium, 0.0, sine) * sine + zenith) * sky.a * smoothstep(0.49, 0.51, uv.y);
    }
    return radiance;
}

// Returns the radiance that a white diffuse surface reflects from the environment, for each normal.
@fragment
fn integrate_sky_irradiance(point: ScreenPoint) -> @location(0) vec4f {
    let normal = sky_uv_to_direction(point.uv);
    var sum = vec3f(0.0);
    for (var i = 0.5; i < 96.0; i += 1.0) {
        let y = 1.0 - i / 48.0;
        let horizontal = vec2f(cos(i * 2.399963), sin(i * 2.399963)) * sqrt(1.0 - y * y);
        sum += sample_environment(normalize(normal + 0.999 * vec3f(horizontal.x, y, horizontal.y)));
    }
    return vec4f(sum / 96.0, 1.0);
}
