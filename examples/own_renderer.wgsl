// The shaders of renderer.c, which prepends the text of ew_medium_get_wgsl.

struct SceneObject {
    center: vec4f,
    half_size: vec4f,
    color: vec4f,
}

struct Light {
    position: vec4f, // w is the radius
    color: vec4f, // premultiplied by the intensity
}

struct Scene {
    camera: mat4x4f,
    sun: mat4x4f,
    camera_position: vec4f,
    sun_direction: vec4f,
    sun_color: vec4f,
    sky_color: vec4f,
    lights: array<Light, 4>,
    objects: array<SceneObject, 16>,
    medium: EwMedium,
}

@group(0) @binding(0) var<uniform> scene: Scene;
@group(0) @binding(1) var shadow_map: texture_depth_2d;
@group(0) @binding(2) var resolved: texture_2d<f32>;

struct VertexOutput {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) color: vec3f,
}

fn get_world_position(local_position: vec3f, object_index: u32) -> vec3f {
    return scene.objects[object_index].center.xyz + local_position * scene.objects[object_index].half_size.xyz;
}

@vertex
fn shadow_vertex(@location(0) local_position: vec3f, @builtin(instance_index) object_index: u32) -> @builtin(position) vec4f {
    return scene.sun * vec4f(get_world_position(local_position, object_index), 1.0);
}

@vertex
fn object_vertex(@location(0) local_position: vec3f, @location(1) normal: vec3f, @builtin(instance_index) object_index: u32) -> VertexOutput {
    let position = get_world_position(local_position, object_index);
    return VertexOutput(scene.camera * vec4f(position, 1.0), position, normal, scene.objects[object_index].color.rgb);
}

// The filter is four texels wide, which removes the dither pattern of smoke.
fn get_sun_visibility(position: vec3f) -> f32 {
    let clip = (scene.sun * vec4f(position, 1.0)).xyz;
    let texel = (clip.xy * vec2f(0.5, -0.5) + 0.5) * vec2f(textureDimensions(shadow_map));
    var lit_count = 0.0;
    for (var i = 0; i < 16; i++) {
        lit_count += f32(clip.z + 0.002 > textureLoad(shadow_map, vec2i(texel) + vec2i(i % 4, i / 4) - 2, 0));
    }
    return select(lit_count / 16.0, 1.0, any(abs(clip.xy) > vec2f(0.99)));
}

fn apply_fog(radiance: vec3f, position: vec3f) -> vec3f {
    let fog = ew_integrate_fog(scene.medium, vec3f(0.0), position - scene.camera_position.xyz);
    return radiance * fog.transmittance + fog.inscatter;
}

@fragment
fn shade_object(input: VertexOutput) -> @location(0) vec4f {
    let normal = normalize(input.normal);
    var irradiance = scene.sky_color.rgb * (1.0 + 0.4 * normal.y)
        + scene.sun_color.rgb * saturate(dot(normal, scene.sun_direction.xyz)) * get_sun_visibility(input.position + 0.3 * normal);
    // The effects' proxy lights use the falloff that ew_light documents.
    for (var i = 0; i < 4; i++) {
        let offset = scene.lights[i].position.xyz - input.position;
        let radius = scene.lights[i].position.w;
        irradiance += scene.lights[i].color.rgb * saturate(dot(normal, normalize(offset))) / (dot(offset, offset) + radius * radius);
    }
    return vec4f(apply_fog(input.color * irradiance, input.position), 1.0);
}

fn get_cloud_opacity(position: vec3f) -> f32 {
    var point = position.xz * 0.06;
    var density = 0.0;
    for (var i = 1; i <= 5; i++) {
        point = mat2x2f(1.5, 1.1, -1.1, 1.5) * point + sin(point.yx);
        density += sin(point.x) * cos(point.y) / f32(i * i + 1);
    }
    return 0.97 * smoothstep(-0.6, 0.3, density);
}

// Shades the clouds, which face down, and the canopy. The result is premultiplied.
@fragment
fn shade_transparent(input: VertexOutput) -> @location(0) vec4f {
    let is_cloud = input.normal.y < -0.5;
    let opacity = select(0.08, get_cloud_opacity(input.position), is_cloud);
    let glare = 3.0 * pow(saturate(dot(normalize(input.normal), normalize(vec3f(-0.38, 0.0, -1.0)))), 900.0);
    let irradiance = scene.sky_color.rgb + scene.sun_color.rgb * select(0.2 + glare, 0.7 - 0.35 * opacity, is_cloud);
    return vec4f(apply_fog(input.color * irradiance, input.position), 1.0) * opacity;
}

@vertex
fn fullscreen_vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(vec2f(vec2u(index & 1u, index >> 1u)) * 4.0 - 1.0, 0.0, 1.0);
}

// The exponential curve approximates the response of photographic film.
@fragment
fn tone_map(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let color = 1.0 - exp(-1.6 * textureLoad(resolved, vec2u(pixel.xy), 0).rgb);
    return vec4f(pow(color, vec3f(1.0 / 2.2)), 1.0);
}
