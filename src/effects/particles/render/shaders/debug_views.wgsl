// The particle debug views, in which each particle is a disc whose color encodes a value. See
// ew_debug_content.

//! import effects/particles/render/shaders/emit_primitives.wgsl

@compute @workgroup_size(SLOTS_PER_PAGE)
fn emit_debug_sprites(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    let item = get_work_item(group, groups);
    let batch = batch_params[item.batch_index];
    let particle = evaluate_particle(batch, item, lane);
    var sprite = make_sprite(batch, particle);
    if !is_particle_visible(batch, particle) || !(sprite.point.z > view.near_plane) {
        return;
    }
    let original = evaluate_appearance(batch, particle);
    let softness = select(original.softness, get_puff_softness(original),
        sprite.kind == SPRITE_PUFF || sprite.kind == SPRITE_FLAME);
    var appearance =
        Appearance(original.radius, 1.0, vec3f(1.0, 1.0, 0.0), vec3f(0.0), false, 0.0, 0.0,
        0.0);
    sprite.kind = SPRITE_DISC;
    if view.debug != DEBUG_OVERDRAW {
        appearance.radius = max(original.radius, 1.5 * get_pixel_size(sprite.point.z));
    }
    if view.debug == DEBUG_SOFT_DEPTH {
        emit_glowing_sprite(sprite, Appearance(appearance.radius, 1.0, vec3f(1.0, 0.0, 0.0),
            vec3f(0.0),
            false, 0.0, softness, 0.0), vec2f(0.0));
        appearance.color.r = 0.0;
    } else if view.debug != DEBUG_OVERDRAW {
        let speed = length(particle.state.velocity + batch.origin_velocity);
        let index = f32((item.first + lane) % 256u);
        appearance.color.r = select(select(index, speed, view.debug == DEBUG_VELOCITY),
            particle.age / particle.life, view.debug == DEBUG_AGE);
        // With too many to sort, the values are summed, and a pixel shows their mean.
        appearance.opacity_weight = f32(view.max_splat_area == 0u);
    }
    emit_glowing_sprite(sprite, appearance, vec2f(0.0));
}
