// Emits each piece of debris: as a mesh for the opaque view or, if it is too small on screen for the
// rasterizer to sample, as a sprite with the same light and coverage for the transparent view.

//! import effects/particles/render/mesh_particles.h
//! import effects/particles/render/shaders/emit_primitives.wgsl
//! import effects/particles/render/shaders/mesh_surface.wgsl

// A mesh with more triangles is sampled at this many, in proportion to their areas.
const MAX_SAMPLED_TRIANGLES = 48u;

// Each piece has its own threshold, so that a cloud of them changes gradually.
fn is_unresolved(layer: u32, seed: u32, depth: f32) -> bool {
    let radius = 0.5 * mix_range(styles[layer].size, random2(seed, RANDOM_SIZE_BRIGHTNESS).x);
    let max_radius = MAX_UNRESOLVED_MESH_RADIUS * (1.0 - f32(seed >> 24u) / 1024.0);
    return view.has_color != 0u && depth > view.near_plane && radius < max_radius * get_pixel_size(depth);
}

// Returns the packed rotations of this frame and of the previous one.
fn get_rotations(batch: BatchParams, particle: Particle) -> vec4u {
    var extras = get_initial_extras(batch.layer, particle.seed, 0.0);
    var elapsed = particle.age;
    if styles[batch.layer].tumbles != 0u && particle.slot != NONE {
        extras = load_extras(particle.slot);
        elapsed = 0.0;
    }
    let spin = extras.spin * f32(extras.attached_collider == 0u);
    let rotation = unpack_rotation(extras.rotation);
    let current = integrate_rotation(rotation, spin * elapsed);
    let previous = integrate_rotation(rotation, spin * (elapsed - view.frame_interval));
    return vec4u(pack_rotation(apply_parent_rotation(batch, current, 0.0)),
        pack_rotation(apply_parent_rotation(batch, previous, view.frame_interval)));
}

// The primitive is in meters, as mesh_particles.wgsl describes.
@compute @workgroup_size(SLOTS_PER_PAGE)
fn emit_meshes(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    let item = get_work_item(group, groups);
    let batch = batch_params[item.batch_index];
    let particle = evaluate_particle(batch, item, lane);
    if !is_particle_visible(batch, particle) {
        return;
    }
    let layer = batch.layer;
    let sprite = make_sprite(batch, particle);
    if is_unresolved(layer, sprite.seed, sprite.point.z) {
        return;
    }
    let appearance = evaluate_appearance(batch, particle);
    let rotations = get_rotations(batch, particle);
    append(Primitive(
        sprite.point.xy,
        sprite.moved.xy,
        appearance.radius * get_fade(batch),
        sprite.point.z,
        sprite.kind,
        sprite.seed,
        to_halves(vec4f(appearance.color, appearance.dissolve)),
        rotations.xy,
        to_halves(vec4f(appearance.glow * view.exposure, 0.0)),
        rotations.zw,
        vec3u(layer, 0u, 0u),
        bitcast<u32>(sprite.moved.z),
    ));
    if atomicLoad(&list.header.mesh_vertex_count) < 3u * styles[layer].mesh_triangle_count {
        atomicMax(&list.header.mesh_vertex_count, 3u * styles[layer].mesh_triangle_count);
    }
}

// The integrals over the image of a piece whose radius is 1.
struct MeshIntegrals {
    area: f32,
    reflected: vec3f,
    emitted: vec3f,
}

// `surface` has the members that are the same at every point. The side of the faces that has the
// greater image counts, which is exact for a convex solid and for a flat sheet.
fn integrate_mesh(layer: u32, rotation: vec4f, surface: MeshSurface, light: SpriteLight) -> MeshIntegrals {
    let first = styles[layer].first_mesh_triangle;
    let triangle_count = styles[layer].mesh_triangle_count;
    let count = min(triangle_count, MAX_SAMPLED_TRIANGLES);
    var sides = array(MeshIntegrals(), MeshIntegrals());
    var point = surface;
    for (var i = 0u; i < count; i++) {
        var triangle = first + i;
        var weight = 1.0;
        if count < triangle_count {
            triangle = find_triangle_by_area(first, triangle_count, (f32(i) + 0.5) / f32(count));
            let start = select(load_mesh_vertex(3u * triangle - 3u).w, 0.0, triangle == first);
            weight = 1.0 / (f32(count) * max(load_mesh_vertex(3u * triangle).w - start, 1e-7));
        }
        var corners = get_mesh_triangle(styles[layer].sprite, surface.seed, triangle);
        let face = world_to_view(rotate(rotation, cross(corners[1] - corners[0], corners[2] - corners[0])));
        let area = dot(face, surface.to_eye) * (weight / 6.0);
        point.normal = face * (sign(area) * inverseSqrt(dot(face, face) + 1e-30));
        point.diffuse_light = get_diffuse_light(light.lighting, light.point_lighting, point.normal);
        for (var j = 0u; j < 3u; j++) {
            point.local = (corners[0] + corners[1] + corners[2]) / 6.0 + 0.5 * corners[j];
            let radiance = shade_mesh_surface(point);
            let visible_area = abs(area) * f32(!radiance.is_burned);
            let side = &sides[u32(area < 0.0)];
            (*side).area += visible_area;
            (*side).reflected += radiance.reflected * visible_area;
            (*side).emitted += radiance.emitted * visible_area;
        }
    }
    return sides[u32(styles[layer].sprite == SPRITE_MESH && sides[1].area > sides[0].area)];
}

@compute @workgroup_size(SLOTS_PER_PAGE)
fn emit_mesh_sprites(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    let item = get_work_item(group, groups);
    let batch = batch_params[item.batch_index];
    let particle = evaluate_particle(batch, item, lane);
    var sprite = make_sprite(batch, particle);
    if !is_particle_visible(batch, particle) || !is_unresolved(batch.layer, sprite.seed, sprite.point.z) {
        return;
    }
    var appearance = evaluate_appearance(batch, particle);
    appearance.opacity_weight = 1.0;
    var light = compute_sprite_light(sprite.point, appearance);
    let to_eye = normalize(get_ray_start(sprite.point) - sprite.point);
    let surface = MeshSurface(vec3f(0.0), vec3f(0.0), to_eye, vec4f(appearance.color, appearance.dissolve),
        appearance.glow, sprite.seed, vec3f(0.0), light.lighting.sun);
    let sums = integrate_mesh(batch.layer, unpack_rotation(get_rotations(batch, particle).xy), surface, light);
    if sums.area > 0.0 {
        // The reflected light replaces the fog's, so that only the glow counts as emitted.
        light.inscatter += light.scale * sums.reflected / sums.area;
        let radius = appearance.radius * get_fade(batch) * sqrt(min(sums.area / 3.1416, 1.0));
        sprite.kind = DISC;
        emit_round_sprite(sprite, Appearance(radius, 1.0, sums.emitted / sums.area, vec3f(0.0), false, 1.0, 0.0, 0.0),
            light, vec2f(0.0), false);
    }
}
