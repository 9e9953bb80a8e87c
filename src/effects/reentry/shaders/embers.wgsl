// Emits a re-entry's primitives: its embers, and the impostors that replace its volumes at a distance.
//
// Embers are stateless. Each respawns once per cycle at a random hull point, and has a closed-form trajectory.

//! import effects/reentry/layout.h
//! import effects/reentry/shaders/parts.wgsl
//! import gpu/shaders/noise.wgsl
//! import gpu/shaders/quaternion.wgsl
//! import render/primitive/sprite_setup.wgsl
//! import render/shaders/view.wgsl

// The exposure time of a streak, as a fraction of a cycle.
const EMBER_SHUTTER = 0.016;
// In pixels. An ember is too small to resolve. A streak within these limits can be splatted, which lets the plasma
// around it be shaded at a low rate.
const EMBER_RADIUS = 1.3;
// In pixels. The samples of a narrower streak would not sum to a steady total.
const IMPOSTOR_RADIUS = 1.75;
const MAX_STREAK_LENGTH = 140.0;

fn flow_to_view(reentry: ReentryInstance, vector: vec3f) -> vec3f {
    return mat3x3f(reentry.to_x.xyz, reentry.to_y.xyz, reentry.to_z.xyz) * vector * (reentry.unit_length * reentry.unit_length);
}

// `intensity` is radiance times area, and `radius` is in meters. Fog applies as at `true_position`.
fn emit_glow(sprite: Sprite, true_position: vec3f, radius: f32, intensity: vec3f, streak: vec2f, may_splat: bool) {
    // A soft sprite's mean over its disk is a third.
    let color = intensity * (6.0 / (TAU * radius * radius));
    let appearance = Appearance(radius, 1.0, color, vec3f(0.0), false, 0.0, 0.0, 0.0);
    emit_round_sprite(sprite, appearance, compute_sprite_light(true_position, appearance), streak, may_splat);
}

// The majority burn out within the streamers. The rest live longer and travel into the wake.
fn emit_ember(reentry: ReentryInstance, part: ReentryPart, index: u32) {
    let key = hash(hash(reentry.seed + part.part_index) + index);
    let phase = reentry.ember_phase + f32(key >> 8u) / 16777216.0;
    let seed = hash(key + reentry.ember_cycle + u32(phase));
    let random = unpack4x8unorm(hash(seed + 1u));
    let life = 0.35 + 0.65 * random.x * random.x;
    let age = fract(phase) / life;
    if age >= 1.0 {
        return;
    }

    // This rotates the hull back to its orientation at the spawn time.
    let rotation_vector = reentry.spin * -fract(phase);
    let angle = length(rotation_vector) + 1e-9;
    let rotation = vec4f(rotation_vector * (sin(0.5 * angle) / angle), cos(0.5 * angle));
    let pivot = vec3f(reentry.pivot, 0.0, 0.0);
    let spawn_point = pivot + rotate(rotation, load_hull_point(part, part.first_source + seed % part.source_count) - pivot);
    let scatter = vec4f(unpack4x8snorm(hash(seed + 2u)).xyz, 0.0) * mat3x4f(part.to_x, part.to_y, part.to_z);
    let scatter_direction = rotate(rotation, normalize(scatter + 1e-12)).yz;

    let lateral = (spawn_point.yz * 0.55 + scatter_direction * reentry.equivalent_radius * (0.3 + 2.2 * random.y * random.y)) * (0.4 + life);
    let range = mix(reentry.streamer_length, reentry.wake_length, 0.75 * life * life * random.z) + reentry.length;
    let point = spawn_point + vec3f(range * age * (0.2 + 0.8 * age), lateral * age * (1.6 - 0.6 * age));
    let velocity = vec3f(range * (0.2 + 1.6 * age), lateral * (1.6 - 1.2 * age)) / life;

    let temperature = (1.0 - age * age) * (0.5 + 0.5 * random.w);
    let flicker = 0.7 + 0.3 * sin(TAU * (random.y + age * (2.0 + 5.0 * random.z)));
    let color = pow(vec3f(temperature), vec3f(1.3, 2.3, 4.0)) * vec3f(1.0, 0.55, 0.25);
    let fade = saturate(part.ember_count - f32(index)) * smoothstep(0.0, 0.08, age) * flicker;
    let area = (0.0015 + 0.003 * random.y + 0.009 * pow(random.w, 8.0)) * reentry.unit_length * reentry.unit_length;
    let position = reentry.origin + flow_to_view(reentry, point);
    let view_velocity = flow_to_view(reentry, velocity);
    // An ember passes through the hull, which hides it unless the camera is inside.
    let is_indoors = reentry.is_camera_near != 0u && point.x < reentry.length && length(point.yz) < reentry.radius;
    if position.z > view.near_plane && !is_indoors {
        let streak = compute_half_streak(position, view_velocity * min(EMBER_SHUTTER * (0.6 + random.w), fract(phase)));
        let streak_scale = min(0.5 * MAX_STREAK_LENGTH / (length(streak) + 1e-6), 1.0);
        // A streak has one depth. From inside, it is moved beyond the whole hull, so that every wall hides it.
        let distance_factor = max(2.0 * reentry.unit_length * f32(reentry.is_camera_near) / (abs(position.z) + 1e-9), 1.0);
        let displacement = reentry.displacement + view_velocity * (view.frame_interval / EMBER_CYCLE);
        let sprite = Sprite(SOFT, seed, position * distance_factor, displacement * distance_factor);
        let intensity = reentry.ember_radiance * fade * area * streak_scale * distance_factor * distance_factor;
        emit_glow(sprite, position, EMBER_RADIUS * get_pixel_size(sprite.point.z), color * intensity, streak * streak_scale, true);
    }
}

// The impostor is moved toward the camera, so that the hull does not occlude it. It is listed, because a splat of so little
// light would be rounded.
fn emit_impostor(reentry: ReentryInstance, index: u32) {
    let extent = reentry.impostors[2u * index + 1u];
    let start = reentry.origin + flow_to_view(reentry, vec3f(extent.x, 0.0, 0.0));
    if start.z > view.near_plane + 2.0 * reentry.unit_length {
        let position = start - create_pixel_ray(to_pixels(start) - 0.5, MAX_DEPTH).direction * (2.0 * reentry.unit_length);
        let intensity = reentry.impostors[2u * index].rgb * (reentry.unit_length * reentry.unit_length);
        let radius = max(extent.z * reentry.unit_length, IMPOSTOR_RADIUS * get_pixel_size(position.z));
        let streak = compute_half_streak(start, flow_to_view(reentry, vec3f(extent.x - extent.y, 0.0, 0.0)));
        emit_glow(Sprite(SOFT, hash(reentry.seed + index), position, reentry.displacement), start, radius, intensity, streak, false);
    }
}

// The marker is moved to the near plane, so that nothing occludes it.
fn emit_marker(point: vec3f, pixel_radius: f32, color: vec3f, streak: vec2f) {
    let depth = min(point.z, 1.01 * view.near_plane + 1e-3);
    let ray = create_pixel_ray(to_pixels(point) - 0.5, MAX_DEPTH);
    let appearance = Appearance(pixel_radius * get_pixel_size(depth), 1.0, color, vec3f(0.0), false, 0.0, 0.0, 0.0);
    emit_glowing_sprite(Sprite(DISC, 0u, ray.origin + ray.direction * depth, vec3f(0.0)), appearance, streak);
}

// Emits the flow axis from the nose to the end of the wake, and a dot where the hull ends.
fn emit_flow_axis(reentry: ReentryInstance) {
    let nose = reentry.origin;
    let tail = nose + flow_to_view(reentry, vec3f(reentry.length, 0.0, 0.0));
    if min(nose.z, tail.z) > view.near_plane {
        let streak = compute_half_streak(nose, flow_to_view(reentry, vec3f(-reentry.length - reentry.wake_length, 0.0, 0.0)));
        emit_marker(nose, 1.5, vec3f(0.0, 0.6 + 0.6 * length(streak), 0.0), streak);
        emit_marker(tail, 5.0, vec3f(1.0, 0.0, 1.0), vec2f(0.0));
    }
}

// The kernel of the flow debug view.
@compute @workgroup_size(PART_WORKGROUP_SIZE)
fn emit_flow_markers(@builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) group_counts: vec3u, @builtin(local_invocation_index) lane: u32) {
    let invocation = get_part_invocation(group, group_counts, lane);
    if invocation.part_index < arrayLength(&parts) && invocation.lane == 0u && parts[invocation.part_index].part_index == 0u {
        // This gives both kernels the same bind group layout.
        _ = hull_points[0];
        emit_flow_axis(reentries[parts[invocation.part_index].instance_index]);
    }
}

@compute @workgroup_size(PART_WORKGROUP_SIZE)
fn emit_embers(@builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) group_counts: vec3u, @builtin(local_invocation_index) lane: u32) {
    let invocation = get_part_invocation(group, group_counts, lane);
    if invocation.part_index >= arrayLength(&parts) {
        return;
    }
    let part = parts[invocation.part_index];
    for (var i = invocation.lane; f32(i) < part.ember_count && i < MAX_EMBERS; i += LANES_PER_PART) {
        emit_ember(reentries[part.instance_index], part, i);
    }
    if part.part_index == 0u && invocation.lane < IMPOSTOR_COUNT && reentries[part.instance_index].impostor_ray_count > 0u {
        emit_impostor(reentries[part.instance_index], invocation.lane);
    }
}
