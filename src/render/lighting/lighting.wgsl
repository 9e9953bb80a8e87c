// The sunlight and the ambient light at a position. Each color is the radiance of a white surface.

//! import render/atmosphere/atmosphere.wgsl
//! import render/lighting/shadow_hook.wgsl if SHADOW_HOOK
//! import render/lighting/shadow_hook_stub.wgsl unless SHADOW_HOOK
//! import render/lighting/shadow_maps.wgsl if SHADOW_MAPS
//! import render/lighting/shadow_maps_stub.wgsl unless SHADOW_MAPS
//! import render/shaders/view.wgsl
//! import render/volume/ray_segment.wgsl

struct Lighting {
    sun: vec3f, // Of a surface that faces the sun.
    sky: vec3f, // The mean ambient light, without the harmonics.
    sky_gradient: vec3f, // Its relative change for each unit of a normal in view space.
}

// Without a planet, a surface that faces up gets this much more than the mean ambient light.
const SKY_CONTRAST = 0.35;

// Returns true if the sunlight may differ between nearby positions.
fn has_local_sunlight() -> bool {
    return HAS_SHADOW_MAPS || HAS_SHADOW_HOOK || view.medium.has_planet != 0u;
}

// Returns the lighting of a sphere of `radius` at `point`, in view space.
fn compute_lighting(point: vec3f, radius: f32) -> Lighting {
    var lighting = Lighting(view.sun_color, view.sky_color, view.zenith * SKY_CONTRAST);
    if view.medium.has_planet != 0u {
        let light = ew_get_light(view.medium, view_to_world(point));
        // Skylight counts twice, because a cloud is also lit through from its far side.
        let below = 0.5 * light.ground;
        let mean = light.sky + below;
        lighting = Lighting(light.sun, mean, world_to_view(light.up) * (sum_radiance(light.sky - below) / (sum_radiance(mean) + 1e-30)));
    }
    lighting.sun *= sample_shadow_maps(point, radius) * call_shadow_hook(point);
    return lighting;
}

// Returns all the ambient light on a surface whose `normal` is in view space.
fn evaluate_ambient(lighting: Lighting, normal: vec3f) -> vec3f {
    let n = view_to_world(normal);
    let linear = view.harmonics[0] + view.harmonics[1] * n.y + view.harmonics[2] * n.z + view.harmonics[3] * n.x;
    let quadratic = view.harmonics[4] * (n.x * n.y) + view.harmonics[5] * (n.y * n.z) + view.harmonics[6] * (3.0 * n.z * n.z - dot(n, n))
        + view.harmonics[7] * (n.x * n.z) + view.harmonics[8] * (n.x * n.x - n.y * n.y);
    return lighting.sky * (1.0 + dot(normal, lighting.sky_gradient)) + max((linear + quadratic).rgb, vec3f(0.0));
}

// Returns the ambient light on a sprite or a ribbon at `point`. Half of what it scatters has no preferred
// direction, and half is that of a surface that faces the camera.
fn evaluate_scattered_ambient(lighting: Lighting, point: vec3f) -> vec3f {
    return evaluate_ambient(Lighting(lighting.sun, lighting.sky, vec3f(0.0)), 0.5 * normalize(get_ray_start(point) - point + 1e-9));
}
