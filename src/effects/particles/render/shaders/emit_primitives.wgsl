// Emits a primitive for each particle.

//! import effects/particles/render/shaders/appearance.wgsl
//! import effects/particles/render/shaders/ribbons.wgsl

// Each quality level draws a power of two of the particles. Between two levels, those that only the
// higher one draws have a weight below 1.
fn get_decimation_weight(batch: BatchParams, particle: Particle) -> f32 {
    let fraction = unpack_visibility(batch).x;
    let lower_fraction = bitcast<f32>(bitcast<u32>(fraction) & 0x7f800000u);
    let rank = random2(particle.seed, RANDOM_TEMPERATURE_VISIBILITY).y / lower_fraction;
    return select(select(0.0, fraction / lower_fraction - 1.0, rank < 2.0), 1.0, rank < 1.0);
}

fn is_particle_visible(batch: BatchParams, particle: Particle) -> bool {
    return particle.is_alive && get_decimation_weight(batch, particle) > 0.0;
}

// Raises the opacity to compensate for the particles that a lower quality omits.
fn get_compensated_appearance(batch: BatchParams, particle: Particle) -> Appearance {
    var appearance = evaluate_appearance(batch, particle);
    let fraction = unpack_visibility(batch).x;
    if fraction < 1.0 {
        let weight = get_decimation_weight(batch, particle);
        appearance.opacity = select(appearance.opacity * weight / fraction,
            1.0 - pow(max(1.0 - appearance.opacity * weight, 1e-6), 1.0 / fraction), appearance.opacity_weight > 0.0);
    }
    return appearance;
}

// Returns the view-space displacement since the last frame or, if that is later, since the spawn.
fn get_displacement(batch: BatchParams, particle: Particle) -> vec3f {
    if view.has_motion == 0u {
        return vec3f(0.0);
    }
    let elapsed = min(view.frame_interval, particle.age);
    let displacement = (particle.state.velocity - particle.acceleration * (0.5 * elapsed)) * elapsed;
    return world_to_view(displacement + batch.origin_velocity * view.frame_interval)
        + view.camera_displacement;
}

// A spark on the floor is drawn wider than it is, so it is raised to keep the floor from hiding
// half of it.
fn make_sprite(batch: BatchParams, particle: Particle) -> Sprite {
    let layer = batch.layer;
    var point = world_to_view(batch.origin + particle.state.position);
    if styles[layer].collides != 0u && styles[layer].sprite <= SPRITE_DISC {
        let offset = max(1.5 * get_pixel_size(point.z)
            - styles[layer].contact_radius_factor * styles[layer].size.x, 0.0);
        point -= world_to_view(batch.gravity) * (offset / (length(batch.gravity) + 1e-9));
    }
    return Sprite(styles[layer].sprite, particle.seed, point, get_displacement(batch, particle));
}

// Returns half of the particle's streak on the screen, in pixels.
fn get_streak(batch: BatchParams, particle: Particle, point: vec3f) -> vec2f {
    let shutter = styles[batch.layer].streak;
    if shutter > 0.0 {
        return compute_half_streak(point, world_to_view(particle.state.velocity
            + batch.origin_velocity) * min(shutter, particle.age));
    }
    return vec2f(0.0);
}

// Estimates self-shadowing from the launch direction, because a particle stays on that side of its
// cloud however the cloud drifts. Children, and particles that are born at rest, get the mean value.
fn estimate_sun_fraction(batch: BatchParams, seed: u32) -> f32 {
    let layer = batch.layer;
    let launch_velocity =
        sample_initial_state(layer, seed).velocity / (styles[layer].speed.y + 1e-9);
    let spread = min(styles[layer].spread, 1.0);
    let along = (launch_velocity.y - 0.7 + 0.35 * styles[layer].spread)
        * f32(batch.is_stream == 0u);
    let outward = vec3f(launch_velocity.x, along, launch_velocity.z)
        * inverseSqrt(spread * (2.0 - spread) + 1e-6);
    let sunward = dot(world_to_view(rotate(batch.rotation, outward)), view.sun_direction)
        * f32(styles[layer].trigger == TRIGGER_NONE && styles[layer].speed.y > 0.0);
    return mix(0.1, 1.3, smoothstep(-0.45, 0.45, sunward));
}

fn get_flipbook_frames(layer: u32, particle: Particle) -> Frames {
    let count = styles[layer].frame_count;
    let progress = particle.age / particle.life * f32(count - 1u);
    let frame = select(progress, (particle.age * styles[layer].frame_rate) % f32(count),
        styles[layer].frame_rate > 0.0);
    let pair = (u32(frame) + vec2u(0u, 1u)) % count;
    let cells = vec4u(pair % styles[layer].column_count, pair / styles[layer].column_count).xzyw;
    let cell = styles[layer].atlas_cell;
    return Frames(cell.xyxy + vec4f(cells) * cell.zwzw, cell.zw, fract(frame));
}

fn emit_textured_particle(
    batch: BatchParams,
    particle: Particle,
    sprite: Sprite,
    appearance: Appearance,
    light: SpriteLight,
) {
    let layer = batch.layer;
    let random = random2(particle.seed, RANDOM_ROTATION);
    let spin = mix_range(styles[layer].spin, random.y)
        * select(-1.0, 1.0, (particle.seed & 1u) == 0u);
    // An image that does not spin stays upright.
    let is_upright = sprite.kind == SPRITE_IMAGE && styles[layer].spin.y == 0.0;
    let rotation = get_circle_point(select(random.x, 0.0, is_upright) + spin * particle.age / TAU);
    // Seen from directly above, the top of an image points along -Z.
    let tilt = select(rotate(batch.rotation, get_puff_tilt(particle.seed)),
        to_world_axes(batch, vec3f(0.0, 1e-4, -1e-4)), sprite.kind == SPRITE_IMAGE);
    let up = select(view.zenith, world_to_view(to_world_axes(batch, vec3f(0.0, 1.0, 0.0))),
        batch.frame_type == FRAME_LOCAL) + world_to_view(tilt);
    let x_axis = get_sprite_axis(sprite.point, up, rotation);
    if sprite.kind == SPRITE_IMAGE {
        emit_image(sprite, appearance, light, x_axis, get_flipbook_frames(layer, particle));
    } else {
        emit_puff(sprite, appearance, light, x_axis, estimate_sun_fraction(batch, particle.seed));
    }
}

// A flat sprite fades over at most the distance that it approaches in this many seconds, or a few
// meters if that is more. So it neither flashes at speed nor vanishes when it is a large backdrop.
const FADE_SECONDS = 0.25;

fn compute_flat_fade(batch: BatchParams, particle: Particle, sprite: Sprite, radius: f32) -> f32 {
    let speed = abs(dot(particle.state.velocity + batch.origin_velocity, view.forward));
    let distance = max(select(4.0, MIN_FADE_DISTANCE, sprite.kind == SPRITE_DISC), FADE_SECONDS * speed);
    return compute_near_fade(sprite.point.z, min(radius, distance));
}

// Pass a constant for `is_additive`, so that the compiler can remove the code for the other kinds.
fn emit_particle(item: WorkItem, lane: u32, is_additive: bool) {
    if lane >= item.count {
        return;
    }
    let batch = batch_params[item.batch_index];
    let particle = evaluate_particle(batch, item, lane);
    let sprite = make_sprite(batch, particle);
    if !is_particle_visible(batch, particle) || !(sprite.point.z > view.near_plane) {
        return;
    }
    var appearance = get_compensated_appearance(batch, particle);
    appearance.lit = appearance.lit && !is_additive;
    appearance.opacity_weight = select(appearance.opacity_weight, 0.0, is_additive);
    if is_additive || (sprite.kind != SPRITE_PUFF && sprite.kind != SPRITE_FLAME) {
        appearance.opacity *= compute_flat_fade(batch, particle, sprite, appearance.radius);
    }
    let light = compute_sprite_light(sprite.point, appearance);
    if is_additive || sprite.kind <= SPRITE_DISC {
        emit_round_sprite(sprite, appearance, light, get_streak(batch, particle, sprite.point),
            is_additive);
    } else {
        emit_textured_particle(batch, particle, sprite, appearance, light);
    }
}

@compute @workgroup_size(SLOTS_PER_PAGE)
fn emit_additive_sprites(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    emit_particle(get_work_item(group, groups), lane, true);
}

@compute @workgroup_size(SLOTS_PER_PAGE)
fn emit_sprites(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    emit_particle(get_work_item(group, groups), lane, false);
}
