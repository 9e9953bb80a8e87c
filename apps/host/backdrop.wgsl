// Shades everything behind the bodies: sky, sun, stars, planet and ground.

//! import gpu/shaders/fullscreen.wgsl
//! import gpu/shaders/noise.wgsl
//! import host/lighting.wgsl
//! import host/scene_uniforms.h
//! import host/sky.wgsl
//! requires ew_get_light, ew_get_sunlight, ew_get_vertical, ew_integrate_fog, ew_transmit_sunlight

struct BackdropOutput {
    @location(0) color: vec4f,
    @builtin(frag_depth) depth: f32,
}

// Sums noise octaves, starting at a cell size of 1. Octaves that would alias at the pixel size
// `footprint` are omitted.
fn sample_fractal_noise(point: vec3f, period: f32, footprint: f32, octave_count: u32) -> f32 {
    var sum = 0.0;
    var frequency = 1.0;
    var weight = 1.0;
    for (var i = 0u; i < octave_count && frequency * footprint < 0.5; i++) {
        let fade = saturate(2.0 - 4.0 * frequency * footprint);
        sum += weight * fade * sample_gradient_noise(point * frequency + 0.37, period * frequency, i);
        frequency *= 3.0;
        weight *= 0.6;
    }
    return sum;
}

fn shade_stars(direction: vec3f) -> vec3f {
    let cell = floor(direction * 90.0);
    let key = vec3u(vec3i(cell));
    let bits = hash(key.x + hash(key.y + hash(key.z)));
    let jitter = unpack4x8unorm(bits);
    let pixel_distance = length(normalize(cell + 0.25 + 0.5 * jitter.xyz) - direction) / scene.pixel_angle;
    let brightness = 0.25 * pow(jitter.w, 40.0);
    return mix(vec3f(1.0, 0.8, 0.6), vec3f(0.7, 0.85, 1.0), jitter.x) * brightness * exp(-1.5 * pixel_distance * pixel_distance);
}

// Returns noise that is fixed to the planet, with features of about `size`, and larger ones
// when it is seen from far away.
fn sample_planet_noise(position: vec3f, size: f32, footprint: f32) -> f32 {
    let point = position + scene.medium.zenith * scene.medium.altitude + (scene.medium.zenith - vec3f(0.0, 1.0, 0.0)) * scene.medium.radius;
    return sample_fractal_noise(point / size, 256.0, footprint / size, 7u)
        + 0.6 * sample_fractal_noise(point / (9.0 * size), 256.0, footprint / (9.0 * size), 2u) * smoothstep(5e5, 3e6, length(position));
}

// Returns the radiance of the planet, before atmospheric attenuation: an ocean with scattered
// clouds, or bare land.
fn shade_planet(direction: vec3f) -> vec3f {
    let distance = get_sky_distance(direction, true);
    let position = get_sky_origin() + direction * distance;
    let light = ew_get_light(scene.medium, position);
    let footprint = distance * scene.pixel_angle / max(-dot(direction, light.up), 0.01);
    let noise = sample_planet_noise(position, 160000.0, footprint);
    let sine = dot(light.up, scene.medium.sun_direction);
    let ambient = light.sky + 0.7 * scene.ambient;
    if scene.has_ocean == 0u {
        return scene.ground_color * exp(0.5 * noise) * (light.sun * saturate(sine) + ambient);
    }
    let cloud = smoothstep(0.0, 0.75, noise) * smoothstep(500.0, 3000.0, scene.medium.altitude);
    let lighting = ew_get_sunlight(scene.medium, vec4f(light.up, 4000.0 * cloud)) * saturate(sine + 0.04 * cloud) + 0.7 * ambient;
    // Waves keep the ocean's reflectance below 1, even at the horizon.
    let reflected = normalize(reflect(direction, light.up) + 0.2 * light.up);
    let reflection = (0.02 + 0.45 * pow(saturate(1.0 + dot(direction, light.up)), 5.0))
        * textureSampleLevel(sky_map, bilinear_sampler, direction_to_sky_uv(reflected), 0.0).rgb;
    return mix(vec3f(0.015, 0.04, 0.08) * lighting + reflection, 0.75 * lighting, cloud);
}

fn shade_sky_background(direction: vec3f) -> vec3f {
    let uv = direction_to_sky_uv(direction);
    // The clamps keep filtering from mixing rows above and below the horizon.
    let row = 0.5 / f32(textureDimensions(sky_map).y);
    let above = textureSampleLevel(sky_map, bilinear_sampler, vec2f(uv.x, min(uv.y, 0.5 - row)), 0.0);
    let below = textureSampleLevel(sky_map, bilinear_sampler, vec2f(uv.x, max(uv.y, 0.5 + row)), 0.0);
    let planet_coverage = saturate(0.5 - get_horizon_angle(direction) / scene.pixel_angle);
    var radiance = shade_stars(direction) * saturate(1.0 - 25.0 * above.b) * (1.0 - planet_coverage);
    if planet_coverage > 0.0 {
        radiance += shade_planet(direction) * planet_coverage;
    }
    let air = mix(above, below, planet_coverage);
    var color = radiance * air.a + air.rgb;
    var sun_transmittance = 1.0 - planet_coverage;
    // Fog is mixed with the air, so the sky map, which has none, cannot be used.
    if scene.medium.fog_density > 0.0 {
        let end = direction * get_sky_distance(direction, planet_coverage > 0.5);
        let fog = ew_integrate_fog(scene.medium, vec3f(0.0), end);
        color = radiance * fog.transmittance + fog.inscatter;
        sun_transmittance *= saturate(fog.transmittance.g / max(air.a, 1e-6));
    }
    let disc = saturate((scene.medium.sun_radius - length(direction - scene.medium.sun_direction)) / scene.pixel_angle + 0.5);
    if disc > 0.0 {
        color += 400.0 * disc * sun_transmittance * ew_transmit_sunlight(scene.medium, max(scene.medium.altitude, 0.0), dot(direction, scene.medium.zenith));
    }
    return min(color, vec3f(MAX_RADIANCE));
}

fn shade_ground(direction: vec3f, distance: f32) -> vec3f {
    let position = direction * distance;
    let up = normalize(scene.ground_normal + (position + scene.ground_normal * scene.ground_distance) * scene.ground_curvature);
    let normal = up * sign(scene.ground_distance);
    let footprint = distance * scene.pixel_angle / sqrt(max(abs(dot(direction, up)), 1e-9));
    var noise = 0.7 * sample_fractal_noise((position + scene.noise_offset) / 64.0, GROUND_PERIOD / 64.0, footprint / 64.0, 7u);
    if scene.ground_curvature > 0.0 {
        noise = mix(noise, 0.25 * noise + 1.2 * sample_planet_noise(position, 12000.0, footprint), smoothstep(200.0, 2000.0, distance));
    }
    let lighting = compute_sun_lighting(position, normal) + compute_ambient_lighting(get_remote_light(position), normal) + compute_effect_lighting(position, normal);
    let radiance = scene.ground_color * exp(noise) * lighting;
    if scene.medium.has_fog == 0u && scene.ground_curvature == 0.0 {
        // With nothing else to soften its horizon, a plane fades into the background.
        return mix(scene.background, radiance, exp(-distance / 5000.0));
    }
    return apply_fog(radiance, position);
}

// Returns the distance to the ground, lowered by `depression`, or 0 if the ray misses it. From
// below, the ground is a plane.
fn intersect_ground(direction: vec3f, depression: f32) -> f32 {
    let height = abs(scene.ground_distance + depression);
    let side = sign(scene.ground_distance + depression);
    let curvature = scene.ground_curvature * saturate(side) / (1.0 - depression * scene.ground_curvature);
    let descent = -side * dot(direction, scene.ground_normal) * (1.0 + height * curvature);
    let power = height * (2.0 + height * curvature);
    let discriminant = descent * descent - power * curvature;
    return select(0.0, power / (descent + sqrt(discriminant)), descent > 1e-12 && discriminant > 0.0);
}

@fragment
fn shade_backdrop(point: ScreenPoint) -> BackdropOutput {
    let clip = vec2f(2.0, -2.0) * (point.uv - 0.5);
    let ray = scene.forward + scene.right * (clip.x / scene.focal_x) + scene.up * (clip.y / scene.focal_y);
    let direction = normalize(ray);
    // Without a ground, the scene's own planet hides only what lies deep below its surface.
    var distance = 0.0;
    if scene.has_ground != 0u {
        distance = intersect_ground(direction, 0.0);
    } else if scene.ground_curvature > 0.0 {
        distance = intersect_ground(direction, 0.002 / scene.ground_curvature);
    }
    var color = scene.background;
    if scene.has_ground != 0u && distance > 0.0 {
        color = shade_ground(direction, distance);
    } else if scene.has_sky != 0u {
        color = shade_sky_background(direction);
    }
    return BackdropOutput(vec4f(color, 1.0), select(0.0, min(scene.near_plane * length(ray) / distance, 1.0), distance > 0.0));
}
