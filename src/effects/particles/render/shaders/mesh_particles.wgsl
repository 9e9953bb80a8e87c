// Draws debris: lit meshes that burn away. A depth-only view discards the same fragments.
//
// A mesh's Primitive has its position in `center` and `depth`, and its displacement in `axis` and
// `motion`, all in meters. `base` is its albedo and dissolve amount, `secondary` its rotation,
// `point_light_color` its rotation in the previous frame, and `extra.x` its layer.

//! import effects/particles/render/mesh_particles.h
//! import effects/particles/render/shaders/mesh_surface.wgsl
//! import render/fog/fog.wgsl
//! import render/primitive/list_read.wgsl

@group(0) @binding(SORT_KEYS_BINDING) var<storage, read> sort_keys: array<SortKey>;

override TARGET = MESH_TARGET_COLOR;

struct MeshVaryings {
    @builtin(position) @invariant clip: vec4f,
    @location(0) @interpolate(perspective, centroid) local: vec3f,
    @location(1) @interpolate(flat) normal: vec3f, // In view space, like `to_eye`.
    @location(2) @interpolate(flat) to_eye: vec3f,
    @location(3) @interpolate(flat) base: vec4f,
    @location(4) @interpolate(flat) glow: vec3f,
    @location(5) @interpolate(flat) seed: u32,
    @location(6) @interpolate(perspective, centroid) position: vec3f,
    @location(7) @interpolate(perspective, centroid) previous_position: vec3f,
    // The next three are exposed, and include the fog's transmittance.
    @location(8) @interpolate(flat) diffuse_light: vec3f, // Of the sky and the proxy lights.
    @location(9) @interpolate(perspective, centroid) sunlight: vec3f,
    @location(10) @interpolate(flat) inscatter: vec3f,
}

// The vertex count is that of the largest mesh, so a smaller one emits degenerate triangles.
@vertex
fn mesh_vertex(
    @builtin(vertex_index) index: u32,
    @builtin(instance_index) rank: u32,
) -> MeshVaryings {
    let primitive = list.primitives[sort_keys[get_key_offset(16u) + rank].primitive];
    let is_excess = index / 3u >= styles[primitive.extra.x].mesh_triangle_count;
    let first = styles[primitive.extra.x].first_mesh_triangle + select(index / 3u, 0u, is_excess);
    var corners = get_mesh_triangle(primitive.kind, primitive.seed, first);
    let rotation = unpack_rotation(primitive.secondary);
    let center = vec3f(primitive.center, primitive.depth);
    let face = cross(corners[1] - corners[0], corners[2] - corners[0]);
    let face_normal = world_to_view(rotate(rotation, face * inverseSqrt(dot(face, face) + 1e-30)));
    let is_orthographic = view.ray_slope.y == 0.0;
    let view_direction = select(center + world_to_view(rotate(rotation,
        corners[0] * primitive.radius)), vec3f(0.0, 0.0, 1.0), is_orthographic);
    // A shard is closed, so its back faces can be culled.
    let is_culled =
        is_excess || (primitive.kind != SPRITE_MESH && dot(face_normal, view_direction) > 0.0);
    let local = corners[select(index % 3u, 0u, is_culled)];

    let position = center + world_to_view(rotate(rotation, local * primitive.radius));
    let previous_position = center - vec3f(primitive.axis, bitcast<f32>(primitive.motion))
        + world_to_view(rotate(unpack_rotation(primitive.point_light_color),
        local * primitive.radius));
    let to_eye = select(-normalize(center), vec3f(0.0, 0.0, -1.0), is_orthographic);
    let normal = face_normal * sign(dot(face_normal, to_eye));
    // The shadow is sampled sunward of the piece, so that it does not shadow itself.
    let lighting = compute_lighting(position + view.sun_direction * (2.0 * primitive.radius), 0.0);
    let fog = compute_fog(center, true);
    let scale = fog.transmittance * view.exposure;
    return MeshVaryings(
        view.projection * vec4f(position, 1.0),
        local,
        normal,
        to_eye,
        from_halves(primitive.base),
        from_halves(primitive.emission).rgb * fog.transmittance,
        primitive.seed,
        position,
        previous_position,
        get_diffuse_light(lighting, evaluate_point_lights(center, primitive.radius), normal) * scale,
        lighting.sun * scale,
        fog.inscatter * view.exposure,
    );
}

fn shade_target(varyings: MeshVaryings) -> vec4f {
    let radiance = shade_mesh_surface(MeshSurface(varyings.local, varyings.normal, varyings.to_eye,
        varyings.base, varyings.glow, varyings.seed, varyings.diffuse_light, varyings.sunlight));
    if radiance.is_burned {
        discard;
    }
    if TARGET == MESH_TARGET_MOTION {
        return vec4f(compute_motion_vector(varyings.previous_position, varyings.position)
            / (view.last_pixel + 1.0), 0.0, 0.0);
    }
    let reflected = (radiance.reflected + varyings.inscatter) * f32(TARGET == MESH_TARGET_COLOR);
    return vec4f(min(reflected + radiance.emitted, vec3f(MAX_RADIANCE)), 1.0);
}

@fragment
fn shade_mesh(varyings: MeshVaryings) -> @location(0) vec4f {
    return shade_target(varyings);
}

struct DepthOutput {
    @location(0) value: vec4f,
    @builtin(frag_depth) depth: f32,
}

@fragment
fn shade_mesh_log_depth(varyings: MeshVaryings) -> DepthOutput {
    return DepthOutput(shade_target(varyings), encode_depth(varyings.position.z));
}
