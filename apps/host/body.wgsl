// Draws the scene's bodies, into the color target and into the shadow maps.

//! import gpu/shaders/noise.wgsl
//! import gpu/shaders/quaternion.wgsl
//! import host/lighting.wgsl
//! import host/scene_uniforms.h
//! import host/sky.wgsl

@group(0) @binding(HOST_BODIES_BINDING) var<storage, read> bodies: array<Body>;
// It is premultiplied by coverage.
@group(1) @binding(0) var base_color_texture: texture_2d<f32>;
@group(1) @binding(1) var base_color_sampler: sampler;

override HAS_TEXTURES = false;

struct BodyVertex {
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) surface_uv: vec2f,
    @location(3) tint: vec4f,
    @location(4) texture_uv: vec2f,
    @builtin(instance_index) body: u32,
}

struct BodyFragment {
    @builtin(position) clip: vec4f,
    @location(0) @interpolate(perspective, centroid) position: vec3f,
    @location(1) @interpolate(perspective, centroid) normal: vec3f,
    @location(2) surface_uv: vec2f,
    @location(3) @interpolate(perspective, centroid) tint: vec4f,
    @location(4) @interpolate(flat) body: u32,
    @location(5) texture_uv: vec2f,
}

fn get_body_position(vertex: BodyVertex) -> vec3f {
    return bodies[vertex.body].position + rotate(bodies[vertex.body].rotation, vertex.position);
}

struct ShadowFragment {
    @builtin(position) clip: vec4f,
    @location(0) texture_uv: vec2f,
}

@vertex
fn fine_shadow_vertex(vertex: BodyVertex) -> ShadowFragment {
    return ShadowFragment(vec4f(to_shadow_clip(scene.cascades[0], get_body_position(vertex)), 1.0), vertex.texture_uv);
}

@vertex
fn coarse_shadow_vertex(vertex: BodyVertex) -> ShadowFragment {
    return ShadowFragment(vec4f(to_shadow_clip(scene.cascades[1], get_body_position(vertex)), 1.0), vertex.texture_uv);
}

// Returns a threshold in (0, 1) from the 2x2 Bayer matrix.
fn get_dither_threshold(pixel: vec2f) -> f32 {
    let parity = vec2u(pixel) & vec2u(1u);
    return (f32(2u * (parity.x ^ parity.y) + parity.y) + 0.5) / 4.0;
}

// The shadow filter averages the dither pattern.
@fragment
fn mask_shadow(point: ShadowFragment) {
    if textureSample(base_color_texture, base_color_sampler, point.texture_uv).a < get_dither_threshold(point.clip.xy) {
        discard;
    }
}

@vertex
fn body_vertex(vertex: BodyVertex) -> BodyFragment {
    let position = get_body_position(vertex);
    let clip = vec4f(dot(position, scene.right) * scene.focal_x, dot(position, scene.up) * scene.focal_y,
                     scene.near_plane, dot(position, scene.forward));
    let normal = rotate(bodies[vertex.body].rotation, vertex.normal);
    return BodyFragment(clip, position, normal, vertex.surface_uv, vertex.tint, vertex.body, vertex.texture_uv);
}

// Generates staggered panels of varying tone, with seams, and stains elongated along the body.
// Returns factors for color and roughness. `footprint` is the size of a pixel in panels.
fn compute_weathering(surface_uv: vec2f, footprint: vec2f, seed: u32) -> vec2f {
    let row = floor(surface_uv.y);
    let row_hash = hash(u32(i32(row)) + seed * 977u);
    let staggered = vec2f(surface_uv.x * 1.4 + f32(row_hash & 255u) / 256.0, surface_uv.y);
    let tone = f32(hash(row_hash + u32(i32(floor(staggered.x)))) & 255u) / 255.0 - 0.5;
    let seam_distance = 0.5 - abs(fract(staggered) - 0.5);
    let seams = saturate(1.0 - seam_distance / (0.008 + footprint)) * 0.008 / (0.008 + 0.5 * footprint);
    let stain = sample_gradient_noise(vec3f(surface_uv * vec2f(5.0, 0.5), 0.5), 256.0, seed)
        + 0.6 * sample_gradient_noise(vec3f(surface_uv * vec2f(17.0, 2.5), 0.5), 256.0, seed) * saturate(1.0 - 12.0 * footprint.x);
    return vec2f((1.0 + 0.14 * tone + 0.2 * stain) * (1.0 - 0.6 * max(seams.x, seams.y)),
                 1.0 + 0.2 * tone - 0.25 * stain);
}

struct Material {
    surface: Surface,
    emission: vec3f,
    coverage: f32,
}

// It takes derivatives, so it must be called in uniform control flow.
fn evaluate_material(point: BodyFragment) -> Material {
    let body = bodies[point.body];
    // Imported meshes may have flipped or missing normals, so the face normal determines the side.
    let face_normal = normalize(cross(dpdy(point.position), dpdx(point.position)));
    let vertex_normal = point.normal * sign(dot(point.normal, face_normal));
    let normal = select(face_normal, normalize(vertex_normal), dot(vertex_normal, vertex_normal) > 1e-6);

    let surface_uv = point.surface_uv / max(body.panels, 1e-6);
    let weathering = select(vec2f(1.0), compute_weathering(surface_uv, fwidth(surface_uv), point.body), body.panels > 0.0);
    var texel = vec4f(1.0);
    if HAS_TEXTURES {
        texel = textureSample(base_color_texture, base_color_sampler, point.texture_uv);
    }
    let color = body.color * saturate(point.tint.rgb) * saturate(texel.rgb / max(texel.a, 1e-4)) * weathering.x;
    // A black transparent body is a pure filter.
    let reflectivity = select(1.0, saturate(50.0 * dot(body.color, vec3f(1.0))), body.opacity < 1.0);
    let emission_factor = pow(vec3f(clamp(point.tint.a, 1e-6, 1.0)), vec3f(3.0, 4.5, 6.0)) * weathering.x * weathering.x;
    return Material(Surface(point.position, normal, color, body.metal, body.roughness * weathering.y, reflectivity), body.emission * emission_factor, texel.a);
}

fn shade_material(material: Material) -> vec3f {
    return apply_fog(shade_surface(material.surface) + material.emission, material.surface.position);
}

@fragment
fn shade_body(point: BodyFragment) -> @location(0) vec4f {
    return vec4f(shade_material(evaluate_material(point)), 1.0);
}

struct MaskedColor {
    @location(0) color: vec4f,
    @builtin(sample_mask) mask: u32,
}

// Converts coverage to a number of the four samples, with dither between their multiples.
@fragment
fn shade_masked_body(point: BodyFragment) -> MaskedColor {
    let material = evaluate_material(point);
    let sample_count = u32(4.0 * material.coverage + get_dither_threshold(point.clip.xy));
    return MaskedColor(vec4f(shade_material(material), 1.0), (1u << sample_count) - 1u);
}
