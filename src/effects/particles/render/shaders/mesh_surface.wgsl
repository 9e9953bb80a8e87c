// The shape and the shading of debris, for the rasterizer and for the sprites that replace it at a distance.

//! import effects/particles/shaders/common.wgsl
//! import render/lighting/lighting.wgsl
//! import render/primitive/primitive.wgsl
//! import render/shaders/point_lights.wgsl
//! requires Counter

// A shard is a sphere whose vertices are displaced at random, and which is then flattened and bent.
// The displacement depends only on the position, so shared vertices stay joined.
fn get_mesh_vertex(kind: u32, seed: u32, index: u32) -> vec3f {
    let corner = load_mesh_vertex(index).xyz;
    if kind == SPRITE_MESH {
        return 2.0 * corner;
    }
    let bits = bitcast<vec3u>(corner);
    let jitter = unpack4x8unorm(hash(seed
        + hash(bits.x + hash(bits.y + hash(bits.z))))).xyz;
    let proportions = unpack4x8unorm(hash(seed));
    let displaced = (corner * (0.4 + 0.5 * jitter.x) + 0.4 * (jitter.yzx - 0.5))
        * vec3f(1.0, 0.08 + 0.4 * proportions.x * proportions.x, 0.4 + 0.5 * proportions.y);
    return displaced + vec3f(0.0, (proportions.z - 0.5) * displaced.x * displaced.x, 0.0);
}

fn get_mesh_triangle(kind: u32, seed: u32, triangle: u32) -> array<vec3f, 3> {
    return array(get_mesh_vertex(kind, seed, 3u * triangle),
        get_mesh_vertex(kind, seed, 3u * triangle + 1u), get_mesh_vertex(kind, seed, 3u * triangle + 2u));
}

// Returns the light of the sky and of the proxy lights on a face.
fn get_diffuse_light(lighting: Lighting, point_lighting: PointLighting, normal: vec3f) -> vec3f {
    // The undirected part of the light illuminates every face.
    let facing = saturate(dot(normal, point_lighting.toward))
        + 0.25 * (1.0 - length(point_lighting.toward));
    return evaluate_ambient(lighting, normal) + point_lighting.color * facing;
}

// One point on a piece of debris. Directions are in view space.
struct MeshSurface {
    local: vec3f,
    normal: vec3f,
    to_eye: vec3f,
    base: vec4f, // The albedo and the dissolve amount.
    glow: vec3f,
    seed: u32,
    diffuse_light: vec3f,
    sunlight: vec3f,
}

struct MeshRadiance {
    reflected: vec3f,
    emitted: vec3f,
    is_burned: bool, // The surface has burned away.
}

// The result is negative where the surface has burned away. Burning starts at one end and the rim.
fn get_burn_margin(surface: MeshSurface) -> f32 {
    let noise = sample_gradient_noise(surface.local * 3.0 + 0.5, 64.0, surface.seed & 0xffffu);
    let burn_order = 0.72 + 0.35 * surface.local.x - 0.5 * length(surface.local) + 0.3 * noise;
    return clamp(burn_order, 0.02, 0.95) - surface.base.a;
}

fn shade_mesh_surface(surface: MeshSurface) -> MeshRadiance {
    let margin = get_burn_margin(surface);
    let normal = surface.normal;
    let glint = pow(saturate(dot(normal, normalize(surface.to_eye + view.sun_direction + 1e-6))),
        40.0);
    let charred = mix(0.25, 1.0, smoothstep(0.1, 0.5, margin));
    let sun = saturate(dot(normal, view.sun_direction)) * (1.0 + 3.0 * glint);
    let heat = saturate(1.0 - margin / mix(0.42, 0.2, saturate(6.0 * surface.base.a)));
    return MeshRadiance(
        surface.base.rgb * (surface.diffuse_light + surface.sunlight * sun) * charred,
        surface.glow * heat * heat * vec3f(1.0, heat, heat * heat),
        margin < 0.0,
    );
}
