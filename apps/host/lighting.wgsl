// Lights a surface with the sun, the sky and effects. Positions are relative to the camera.

//! import host/scene_uniforms.h
//! import host/sky.wgsl
//! requires ew_get_light, ew_get_sunlight, ew_get_vertical, ew_integrate_fog

@group(0) @binding(HOST_SKY_IRRADIANCE_MAP_BINDING) var sky_irradiance_map: texture_2d<f32>;
@group(0) @binding(HOST_FINE_SHADOW_MAP_BINDING) var fine_shadow_map: texture_depth_2d;
@group(0) @binding(HOST_COARSE_SHADOW_MAP_BINDING) var coarse_shadow_map: texture_depth_2d;
@group(0) @binding(HOST_SMOKE_MAP_BINDING) var smoke_map: texture_2d<f32>;
@group(0) @binding(HOST_SHADOW_SAMPLER_BINDING) var shadow_sampler: sampler_comparison;

struct Surface {
    position: vec3f,
    normal: vec3f,
    color: vec3f,
    metal: f32,
    roughness: f32,
    reflectivity: f32, // a factor on specular reflection
}

// Transforms `position` to a cascade's clip space, where depth increases toward the sun.
fn to_shadow_clip(cascade: vec4f, position: vec3f) -> vec3f {
    let offset = position - cascade.xyz;
    return vec3f(vec2f(dot(offset, scene.shadow_right), dot(offset, scene.shadow_up)) / cascade.w,
                 0.5 + dot(offset, scene.medium.sun_direction) / scene.shadow_depth_range);
}

// Returns -1 if the cascade does not cover `position`.
fn sample_cascade(shadow_map: texture_depth_2d, cascade: vec4f, position: vec3f, normal: vec3f) -> f32 {
    let texel = 1.0 / f32(textureDimensions(shadow_map).x);
    let clip = to_shadow_clip(cascade, position + (5.0 * normal + 2.0 * scene.medium.sun_direction) * (texel * cascade.w));
    if max(abs(clip.x), abs(clip.y)) >= 1.0 {
        return -1.0;
    }
    var visibility_sum = 0.0;
    for (var i = 0u; i < 4u; i++) {
        let uv = clip.xy * vec2f(0.5, -0.5) + 0.5 + (vec2f(vec2u(i & 1u, i >> 1u)) - 0.5) * texel;
        visibility_sum += textureSampleCompareLevel(shadow_map, shadow_sampler, uv, max(clip.z + 2e-7, 1e-6));
    }
    return 0.25 * visibility_sum;
}

// Smoke passes at least 0.15, because it scatters some of the sunlight that it blocks.
fn sample_sun_visibility(position: vec3f, normal: vec3f) -> f32 {
    var visibility = sample_cascade(fine_shadow_map, scene.cascades[0], position, normal);
    if visibility < 0.0 && scene.cascades[1].w > 0.0 {
        visibility = sample_cascade(coarse_shadow_map, scene.cascades[1], position, normal);
    }
    let clip = to_shadow_clip(scene.cascades[0], position).xy;
    let opacity = 1.0 - textureSampleLevel(smoke_map, bilinear_sampler, clip * vec2f(0.5, -0.5) + 0.5, 0.0).r;
    return abs(visibility) * (1.0 - 0.85 * opacity * saturate(8.0 * (1.0 - max(abs(clip.x), abs(clip.y)))));
}

fn sample_sky_irradiance(normal: vec3f) -> vec3f {
    return textureSampleLevel(sky_irradiance_map, bilinear_sampler, direction_to_sky_uv(normal), 0.0).rgb;
}

// The sky maps are those of the camera. Far from it, `light` replaces them by `weight`.
struct RemoteLight {
    light: EwLight,
    weight: f32,
}

fn get_remote_light(position: vec3f) -> RemoteLight {
    let weight = smoothstep(2000.0, 10000.0, length(position)) * f32(scene.has_sky);
    if weight == 0.0 {
        return RemoteLight();
    }
    return RemoteLight(ew_get_light(scene.medium, position), weight);
}

fn compute_ambient_lighting(remote: RemoteLight, normal: vec3f) -> vec3f {
    let cosine = dot(normal, remote.light.up);
    let estimate = mix(remote.light.ground, remote.light.sky, 0.5 + 0.5 * cosine) + scene.ambient * (1.0 + 0.4 * cosine);
    return mix(sample_sky_irradiance(normal), estimate, remote.weight);
}

fn get_sunlight(position: vec3f) -> vec3f {
    if scene.medium.has_planet == 0u {
        return scene.medium.sun_color;
    }
    return ew_get_sunlight(scene.medium, ew_get_vertical(scene.medium, position));
}

fn compute_sun_lighting(position: vec3f, normal: vec3f) -> vec3f {
    return get_sunlight(position) * saturate(dot(normal, scene.medium.sun_direction)) * sample_sun_visibility(position, normal);
}

// Returns what the camera sees of `radiance` at `position`.
fn apply_fog(radiance: vec3f, position: vec3f) -> vec3f {
    let fog = ew_integrate_fog(scene.medium, vec3f(0.0), position);
    return clamp(radiance * fog.transmittance + fog.inscatter, vec3f(0.0), vec3f(MAX_RADIANCE));
}

// Sums the proxy lights of effects. A light's radius wraps it slightly past the terminator.
fn compute_effect_lighting(position: vec3f, normal: vec3f) -> vec3f {
    var sum = vec3f(0.0);
    for (var i = 0u; i < min(scene.light_count, HOST_MAX_LIGHTS); i++) {
        let light = scene.lights[2u * i];
        let offset = light.xyz - position;
        let inverse_distance = inverseSqrt(dot(offset, offset) + light.w + 1e-9);
        let wrapped_cosine = saturate((dot(normal, offset) + 0.5 * sqrt(light.w)) * inverse_distance);
        sum += scene.lights[2u * i + 1u].rgb * (wrapped_cosine * inverse_distance * inverse_distance);
    }
    return sum;
}

// The BRDF is Lambert plus GGX, with Kelemen's visibility term.
fn shade_surface(surface: Surface) -> vec3f {
    let normal = surface.normal;
    let view_direction = normalize(-surface.position);
    let half_vector = normalize(view_direction + scene.medium.sun_direction);
    let alpha = surface.roughness * surface.roughness;
    let n_dot_h = saturate(dot(normal, half_vector));
    let lobe = alpha / (n_dot_h * n_dot_h * (alpha * alpha - 1.0) + 1.0);
    let v_dot_h = dot(view_direction, half_vector);
    let highlight = min(lobe * lobe / (4.0 * v_dot_h * v_dot_h + 0.05), 200.0);

    let diffuse = surface.color * (1.0 - surface.metal);
    let specular = mix(vec3f(0.04), surface.color, surface.metal) * surface.reflectivity;
    let fresnel = pow(1.0 - saturate(dot(normal, view_direction)), 5.0) * (1.0 - surface.roughness) * surface.reflectivity;
    let reflected = reflect(-view_direction, normal);
    let remote = get_remote_light(surface.position);
    let blur = max(saturate(1.7 * surface.roughness), remote.weight);
    let reflection = mix(sample_environment(reflected), compute_ambient_lighting(remote, reflected), blur);
    return (diffuse + specular * highlight) * compute_sun_lighting(surface.position, normal)
        + surface.color * (1.0 - 0.5 * surface.metal) * compute_effect_lighting(surface.position, normal)
        + diffuse * compute_ambient_lighting(remote, normal) + mix(specular, vec3f(1.0), fresnel) * reflection;
}
