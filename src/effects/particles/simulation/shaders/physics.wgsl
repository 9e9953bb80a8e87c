// Steps physical particles: applies the local air, resolves collisions, and accumulates contact
// totals for the host. Times are in seconds from the start of the step.

//! import effects/particles/shaders/extra_attributes.wgsl
//! import effects/particles/simulation/shaders/simulate.wgsl
//! import physics/layout.h
//! import physics/shaders/bvh.wgsl
//! import physics/shaders/colliders.wgsl
//! import physics/shaders/contact_accumulate.wgsl
//! import physics/shaders/force_fields.wgsl
//! import physics/shaders/sweep.wgsl

// After this many contacts, or MAX_HITS_PER_STEP hits, a particle moves for the remaining time with
// the larger of the last two colliders that it touched.
const MAX_CONTACTS_PER_SUBSTEP = 8u;
// In m/s. A slower approach is rounding error from the last contact.
const MIN_APPROACH_SPEED = 1e-6;
// In m/s. The particles of a settled heap are slower than this.
const MAX_RESTING_SPEED = 0.2;

struct ParticleState {
    slot: ParticleSlot,
    extras: Extras,
    layer: u32,
    seed: u32,
    life: f32,
    size: f32,
    mass: f32,
    remaining_hit_count: u32,
    is_dead: bool,
    window: vec2f, // The step's start and end, in the chunk's time.
}

var<private> body: ParticleState;
var<private> simulation: SimulationParams;

fn load_patch_row(row: u32) -> vec4u {
    return load_indexed_row(row);
}

// Returns true if contacts are reported to the host.
fn is_exchanging() -> bool {
    return simulation.hit_source != NONE;
}

fn report_contact(collider: Collider, amounts: Amounts) {
    if is_exchanging() && collider.totals_offset != 0u {
        accumulate_amounts(collider.totals_offset & ~LISTS_HITS_BIT, amounts);
    }
}

fn get_cross_section() -> f32 {
    let diameter = styles[body.layer].diameter_factor * body.size;
    return TAU / 8.0 * diameter * diameter;
}

fn apply_blast(air: Air) {
    let area = get_cross_section();
    let impulse = air.impulse * (area * f32(body.extras.attached_collider == 0u));
    let heat = air.heat * area * f32(styles[body.layer].heating > 0.0);
    body.slot.velocity += impulse / body.mass;
    body.extras.temperature += heat / (body.mass * styles[body.layer].heat_capacity);
    if is_exchanging() {
        accumulate_amounts(FIRST_TOTAL_WORD, Amounts(impulse, vec3f(0.0), 0.0, heat));
    }
}

// Quadratic drag is replaced by the linear drag that loses the same speed over the interval. The
// true path is shorter than that one's, by `path_correction` times the acceleration.
struct DragModel {
    forces: Forces,
    path_correction: f32,
}

fn linearize_drag(air: Air, acceleration: vec3f, drag: f32, seconds: f32) -> DragModel {
    var rate = drag;
    var path_correction = 0.0;
    if styles[body.layer].drag_coefficient > 0.0 {
        let drag_per_meter = 0.5 * air.density * styles[body.layer].drag_coefficient
            * get_cross_section() / body.mass;
        // This is the drag rate at terminal speed. Where that is reached within a few intervals,
        // the acceleration adds negligible speed.
        let terminal_rate =
            sqrt(0.25 * drag * drag + drag_per_meter * length(acceleration)) - 0.5 * drag;
        let is_stiff = terminal_rate * seconds > 0.25;
        let z = drag_per_meter * length(body.slot.velocity - air.wind
            + acceleration * select(0.5 * seconds, 0.0, is_stiff)) * seconds;
        let series = z * (1.0 - z * (0.5 - z * (1.0 / 3.0 - z * (0.25 - z * 0.2))));
        let log_loss = select(log(1.0 + z), series, z < 0.1);
        rate += max(log_loss / seconds, terminal_rate * f32(is_stiff));
        path_correction = select(1.0 - (1.0 + z) * (log_loss / z) * (log_loss / z),
            z * z / (12.0 + z * (12.0 + z)), z < 1.0) / (rate + 1e-30);
    }
    return DragModel(Forces(acceleration + air.wind * rate, rate, 0.0), path_correction);
}

// A hit makes debris roll, and a resting contact aligns it with the surface.
fn update_spin(collider: Collider, normal: vec3f, sliding: vec3f, approach: f32, is_hit: bool) {
    let width = styles[body.layer].diameter_factor * body.size + 1e-6;
    let rolling = cross(normal, sliding) / width;
    let up = rotate(unpack_rotation(body.extras.rotation), vec3f(0.0, 1.0, 0.0));
    let righting = cross(up, normal) * select(-12.0, 12.0, dot(up, normal) >= 0.0);
    let random_spin = sample_cone(2.0, random2(body.seed + body.extras.hit_count, RANDOM_AXIS))
        * (0.6 * approach / width);
    let target_spin =
        collider.spin + select(righting + 0.5 * rolling, 2.0 * rolling + random_spin, is_hit);
    body.extras.spin = mix(body.extras.spin, target_spin, select(0.3, 0.5, is_hit));
}

fn spawn_hit_children(time: f32, normal: vec3f, surface: vec3f) {
    let spawn_time = body.window.x + time;
    var next_child = simulation.first_child;
    for (var i = 0u; i < MAX_LAYERS && next_child != NONE; i++) {
        let child = next_child;
        next_child = simulation_params[child].next_sibling;
        let layer = simulation_params[child].batch.layer;
        let at_death = styles[layer].trigger == TRIGGER_DEATH && body.is_dead;
        let first = select(body.extras.hit_count * styles[layer].burst, 0u, at_death);
        let count = select(0u, styles[layer].burst,
            at_death || styles[layer].trigger == TRIGGER_HIT);
        let end = min(first + count, min(styles[layer].slots_per_parent, MAX_DESCENDANTS));
        for (var number = first; number < end; number++) {
            spawn_child(child, body.slot, number, spawn_time, normal, surface);
        }
    }
}

// Resolves a contact at `time`. A resting contact applies the acceleration of all `remaining_time`
// at once and zeroes `forces`, so that the surface carries the weight and static friction is exact.
// Returns false if the particle no longer moves freely.
fn resolve_contact(
    contact: Contact,
    collider: Collider,
    time: f32,
    remaining_time: f32,
    forces: ptr<function, Forces>,
    pressure: f32,
) -> bool {
    let material = load_material(contact.slot);
    let normal = contact.normal;
    let arm = get_lever_arm(collider, body.slot.position, time);
    let patch_arm = get_patch_arm(contact.slot, collider);
    let contact_offset = normal * (styles[body.layer].contact_radius_factor * body.size);
    let surface = collider.velocity + cross(collider.spin, arm - contact_offset);
    let before = body.slot.velocity - surface;
    var relative = before;
    let inertial_acceleration = cross(collider.spin,
        2.0 * (relative - normal * dot(relative, normal)) + cross(collider.spin, arm));
    let inertial_pressure = max(dot(inertial_acceleration, normal), 0.0);
    let patch_acceleration = length(cross(collider.spin, cross(collider.spin, patch_arm)));
    var is_hit = -dot(relative, normal) > max(material.rest_speed,
        2.0 * (pressure + inertial_pressure + patch_acceleration)
            * (simulation.step_duration * f32(simulation.stride)))
        + 4e-6 * length(body.slot.velocity) + MIN_APPROACH_SPEED;
    var bounce = material.restitution * mix_range(styles[body.layer].bounce,
        random2(body.seed, RANDOM_BOUNCE).x);
    var separation_speed = 0.0;
    var chord = vec3f(0.0); // The tangential change of a spinning surface's velocity.
    if !is_hit {
        let inward = cross(collider.spin, cross(collider.spin, arm)) * (0.5 * remaining_time);
        chord = inward - normal * dot(inward, normal);
        relative = integrate(body.slot, *forces, remaining_time).velocity - surface;
        *forces = Forces();
        bounce = 0.0;
        separation_speed = 0.55 * inertial_pressure * remaining_time;
    }
    let approach = -dot(relative, normal);
    let response = select(RESPONSE_BOUNCE, select(styles[body.layer].on_hit, RESPONSE_DIE,
        material.absorbs), approach > 0.0);
    is_hit = is_hit || response != RESPONSE_BOUNCE;
    if is_hit && body.remaining_hit_count == 0u {
        return false;
    }

    let normal_change = max(approach * (1.0 + bounce) + separation_speed, 0.0);
    // The velocity is projected twice, because the error in the normal's length would cause a
    // second hit.
    let flattened = relative + normal * approach;
    let sliding = flattened - normal * dot(flattened, normal) - chord;
    let sliding_fraction =
        saturate(1.0 - material.friction * normal_change / (length(sliding) + 1e-20));
    let after = select(vec3f(0.0), chord + sliding * sliding_fraction
        + normal * (normal_change - approach), response == RESPONSE_BOUNCE);
    let impulse = (relative - after) * body.mass;
    var amounts =
        Amounts(impulse, cross(arm + patch_arm, impulse), 0.0, max(0.5 * dot(impulse, before + after), 0.0));
    body.slot.velocity = surface + after;
    if response != RESPONSE_BOUNCE {
        let age = body.window.x + time - body.slot.spawn_time;
        let temperature = select(simulation.temperature,
            get_cooled_temperature(body.layer, body.seed, age),
            styles[body.layer].temperature.y > 0.0);
        amounts.mass = body.mass;
        amounts.heat += body.mass * styles[body.layer].heat_capacity
            * max(max(temperature, body.extras.temperature) - simulation.temperature, 0.0);
        body.is_dead = response == RESPONSE_DIE;
        body.extras.attached_collider = collider.packed_handle;
        body.extras.spin = unrotate(get_collider_rotation(collider, time), arm) - collider.center + get_anchor(collider);
    } else if styles[body.layer].tumbles != 0u {
        update_spin(collider, normal, sliding * sliding_fraction, approach, is_hit);
    }
    report_contact(collider, amounts);
    if is_hit {
        if is_exchanging() && collider.totals_offset != 0u {
            record_hit(HitRecord(body.slot.position - contact_offset, local_frame.time_offset + time, normal,
                approach, body.slot.key, simulation.hit_source, collider.totals_offset, -dot(impulse, normal)));
        }
        if step_uniforms.is_fixed_step != 0u {
            spawn_hit_children(time, normal, surface);
        }
        body.remaining_hit_count--;
        body.extras.hit_count++;
    }
    let at_rest =
        !is_hit && normal_change > 0.0 && sliding_fraction == 0.0 && step_uniforms.is_static != 0u;
    return response == RESPONSE_BOUNCE && !at_rest;
}

// Moves a stuck particle with its collider from `start_time` to `time`, or detaches it if the collider was destroyed.
fn follow_collider(start_time: f32, time: f32) {
    let slot = body.extras.attached_collider & 0xffffu;
    let collider = load_collider(min(slot, step_uniforms.collider_slot_count));
    if collider.packed_handle != body.extras.attached_collider {
        body.extras.attached_collider = 0u;
        body.extras.spin = vec3f(0.0);
        return;
    }
    let anchor = get_anchor(collider);
    var arm = rotate(get_collider_rotation(collider, time), body.extras.spin + collider.center - anchor);
    if collider.patch_row != 0u {
        // The stored point has the rounding error of the anchor's magnitude, so it serves only after a teleport.
        let carried = rotate_lever_arm(collider, get_lever_arm(collider, body.slot.position, start_time), time - start_time);
        arm = select(arm, carried, distance(arm, carried) < 4.0 * CONTACT_ERROR * length(anchor));
    }
    body.slot.position = collider.pivot + collider.velocity * time + arm;
    body.slot.velocity = collider.velocity + cross(collider.spin, arm);
}

fn get_angular_velocity() -> vec3f {
    if body.extras.attached_collider != 0u {
        return load_collider(body.extras.attached_collider & 0xffffu).spin;
    }
    return body.extras.spin;
}

// Moves the particle out of the collider of `contact`, but not through another. Returns the slot of
// the collider that blocked it, or NONE.
fn depenetrate(contact: Contact, time: f32) -> u32 {
    let radius = styles[body.layer].contact_radius_factor * body.size;
    let displacement = contact.normal * contact.penetration;
    var blocked = Contact(1.0, NONE, vec3f(0.0), vec3f(0.0), 0.0);
    if contact.penetration > 0.01 * radius + 8.0 * CONTACT_ERROR * (length(contact.position) + 1.0) {
        blocked = find_first_contact(Trajectory(contact.position, displacement, vec3f(0.0)), 0.1 * radius, time, 0.0,
            contact.slot);
    }
    body.slot.position = contact.position + displacement * blocked.fraction;
    return blocked.slot;
}

// Integrates from `span.x` to `span.y`, and spawns the children that are due in `spawn_window`,
// which is in the chunk's time.
fn integrate_with_collisions(span: vec2f, spawn_window: vec2f, drag_model: DragModel) {
    var forces = drag_model.forces;
    let pressure = length(forces.acceleration - forces.drag * body.slot.velocity);
    var time = span.x;
    var start_time = spawn_window.x;
    var is_free = body.extras.attached_collider == 0u && span.y > span.x;
    var touched = vec2u(NONE); // The last collider, and the previous or blocking one.
    for (var contact_count = 0u; contact_count <= MAX_CONTACTS_PER_SUBSTEP; contact_count++) {
        let remaining_time = span.y - time;
        let coefficients = get_drag_coefficients(forces.drag, remaining_time);
        let velocity = body.slot.velocity;
        let lead = min(remaining_time, 2.0 * coefficients.x);
        let correction = (forces.acceleration - forces.drag * velocity)
            * (drag_model.path_correction * coefficients.x);
        let path = Trajectory(body.slot.position, velocity * lead,
            velocity * (coefficients.x - lead) + forces.acceleration * coefficients.y + correction);
        var contact = Contact(1.0, NONE, vec3f(0.0), vec3f(0.0), 0.0);
        if is_free && styles[body.layer].collides != 0u {
            contact = find_first_contact(path, styles[body.layer].contact_radius_factor * body.size, time,
                remaining_time, NONE);
        }
        let has_contact = any(contact.normal != vec3f(0.0));
        let elapsed = remaining_time * contact.fraction;
        if step_uniforms.is_fixed_step != 0u && !body.is_dead {
            let end_time = select(spawn_window.y,
                clamp(body.window.x + time + elapsed, start_time, spawn_window.y), has_contact);
            let effective_forces =
                Forces(forces.acceleration * f32(is_free), forces.drag * f32(is_free), 0.0);
            spawn_children(simulation, TrajectorySegment(body.slot, body.window.x + time,
                effective_forces, body.life), vec2f(start_time, end_time));
            start_time = end_time;
        }
        if !has_contact {
            if is_free {
                body.slot.velocity =
                    apply_step(body.slot, forces.acceleration, forces.drag, coefficients).velocity;
                body.slot.position += path.tangent + path.curvature;
            } else if contact_count > 0u && !body.is_dead {
                let last = load_collider(select_larger_collider(touched));
                let arm = rotate_lever_arm(last, get_lever_arm(last, body.slot.position, time), remaining_time);
                body.slot.position = last.pivot + last.velocity * span.y + arm;
            }
            return;
        }
        body.slot.velocity = integrate(body.slot, forces, elapsed).velocity;
        time += elapsed;
        let blocker = depenetrate(contact, time);
        touched = vec2u(contact.slot, select(blocker,
            select(touched.x, touched.y, touched.x == contact.slot), blocker == NONE));
        is_free = resolve_contact(contact, load_collider(contact.slot), time, remaining_time
            - elapsed, &forces, pressure) && contact_count + 1u < MAX_CONTACTS_PER_SUBSTEP;
    }
}

// Sets the ambient air of `simulation` to that at the particle, in the middle of `life_span`.
fn update_ambient_air(life_span: vec2f) {
    if simulation.batch.frame_type != FRAME_PROFILE {
        return;
    }
    let half_duration = 0.5 * (life_span.y - life_span.x);
    let air = sample_air_profile(simulation.batch,
        body.slot.position + body.slot.velocity * half_duration,
        body.window.x + life_span.x + half_duration);
    simulation.batch = apply_air(simulation.batch, air);
    simulation.density = air.density_ratio * REFERENCE_DENSITY;
    simulation.temperature = air.temperature;
}

// Where exhaust is denser than the ambient air, it raises the drag toward its value at sea level.
fn get_linear_drag(air: Air) -> f32 {
    return mix_range(styles[body.layer].drag, random2(body.seed, RANDOM_DRAG_GRAVITY).x)
        * max(simulation.batch.density_ratio, min(air.density / REFERENCE_DENSITY, 1.0));
}

// Returns true if the particle was already at rest in the collision scene before the first step.
fn is_resting() -> bool {
    return body.slot.spawn_time < get_step_window(simulation, simulation.first_step).x
        && length(body.slot.velocity + simulation.velocity) < MAX_RESTING_SPEED;
}

fn take_step(step: u32, neighbor_acceleration: vec3f) {
    let is_current = step == simulation.current_step;
    let time_offset = f32(i32(step - simulation.current_step)) * simulation.step_duration;
    let duration = clamp(step_uniforms.duration - time_offset, 0.0,
        f32(count_stride_steps(simulation, step)) * simulation.step_duration);
    body.window = get_step_window(simulation, step);
    body.remaining_hit_count = MAX_HITS_PER_STEP;
    local_frame = LocalFrame(simulation.scene_position, simulation.scene_position_low, simulation.velocity,
        time_offset, simulation.patch_rows);
    let life_span = clamp(body.slot.spawn_time - body.window.x + vec2f(0.0, body.life), vec2f(0.0),
        vec2f(duration));
    if body.slot.spawn_time >= body.window.y || body.slot.spawn_time + body.life < body.window.x {
        return;
    }
    if (simulation.flags & STEP_HOLDS_RESTING) != 0u && is_resting() {
        body.slot.position -= simulation.velocity * life_span.y;
        return;
    }
    update_ambient_air(life_span);
    let air = sample_air(Air(simulation.batch.wind, simulation.density, simulation.temperature,
        vec3f(0.0), 0.0), body.slot.position, simulation.packed_emitter);
    if is_current && (any(air.impulse != vec3f(0.0)) || air.heat > 0.0) {
        apply_blast(air);
    }
    if body.extras.attached_collider != 0u {
        follow_collider(life_span.x, life_span.x);
    }
    var position_time = life_span.x; // A stuck particle does not move in a substep.
    let forces = get_forces(simulation.batch, body.seed);
    var acceleration = simulation.batch.gravity * forces.gravity_factor + neighbor_acceleration;
    if has_fields(body.layer, simulation) {
        load_field_sample(simulation, step);
        let midpoint =
            body.slot.position + body.slot.velocity * (0.5 * (life_span.y - life_span.x));
        let time = body.window.x + 0.5 * (life_span.x + life_span.y);
        acceleration += get_field_acceleration(body.layer, simulation, forces.gravity_factor,
            get_turbulence(body.layer, simulation, midpoint, time), midpoint, time)
            + call_force_hook(simulation, TrajectorySegment(body.slot, time, forces, body.life),
                midpoint, time);
    }
    for (var substep = 0u; substep < step_uniforms.substep_count && !body.is_dead; substep++) {
        let fractions = vec2f(vec2u(substep, substep + 1u)) / f32(step_uniforms.substep_count);
        let span = mix(life_span.xx, life_span.yy, fractions);
        let spawn_window = select(body.window.x + span, body.window,
            vec2(substep == 0u, substep + 1u == step_uniforms.substep_count));
        position_time = select(position_time, span.y, body.extras.attached_collider == 0u);
        integrate_with_collisions(span, spawn_window,
            linearize_drag(air, acceleration, get_linear_drag(air), max(span.y - span.x, 1e-9)));
    }
    if body.extras.attached_collider != 0u && !body.is_dead {
        follow_collider(position_time, life_span.y);
    }
    if styles[body.layer].heating > 0.0 {
        body.extras.temperature = mix(air.temperature, body.extras.temperature,
            exp((life_span.x - life_span.y) / styles[body.layer].heating));
    }
    if styles[body.layer].tumbles != 0u {
        body.extras.rotation = pack_rotation(integrate_rotation(unpack_rotation(body.extras.rotation),
            get_angular_velocity() * (life_span.y - life_span.x)));
        body.extras.spin *= select(1.0, 0.9, body.extras.attached_collider == 0u
            && any(neighbor_acceleration != vec3f(0.0)));
    }
}

// Writes each ribbon's provisional knot. Without it, a ribbon would extrapolate from its last knot
// through any collider that its parent has hit since.
fn write_head_knots(time: f32) {
    var next_child = simulation.first_child;
    for (var i = 0u; i < MAX_LAYERS && next_child != NONE; i++) {
        let child = next_child;
        next_child = simulation_params[child].next_sibling;
        let layer = simulation_params[child].batch.layer;
        let ring_size = styles[layer].knot_count;
        let start_time = body.slot.spawn_time + styles[layer].delay;
        if ring_size != 0u && time - simulation.step_duration <= start_time
                + f32(styles[layer].slots_per_parent) / styles[layer].rate {
            var number = count_children_before(layer,
                TrajectorySegment(body.slot, 0.0, Forces(), body.life), time);
            let last = load_slot(get_child_slot(child,
                body.slot.key * ring_size + (number + ring_size - 1u) % ring_size));
            // The parent may have died before the step's last knot was due.
            number -= u32(number > 0u && (last.spawn_time == EMPTY_SLOT_TIME
                || last.key != number - 1u));
            store_slot(get_child_slot(child, body.slot.key * ring_size + number % ring_size),
                ParticleSlot(body.slot.position, body.slot.spawn_time, body.slot.velocity,
                number | HEAD_KNOT));
        }
    }
}

// Unless the step is a fixed one, this writes only the display copy, which no later step reads.
@compute @workgroup_size(SLOTS_PER_PAGE)
fn step_physical(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let item = indexed_items[step_uniforms.first_item + group.x];
    let slot = item.slot + lane;
    let output_slot = slot + select(DISPLAY_OFFSET, 0u, step_uniforms.is_fixed_step != 0u);
    let particle = load_slot(slot);
    if lane >= item.count || particle.spawn_time == EMPTY_SLOT_TIME {
        clear_slot(output_slot);
        return;
    }
    simulation = simulation_params[item.batch_index];
    let layer = simulation.batch.layer;
    let seed = get_seed(particle.key, simulation.batch.salt);
    let fraction = random2(seed, RANDOM_SIZE_BRIGHTNESS).x;
    body = ParticleState(particle, Extras(), layer, seed, get_life(layer, seed),
        mix_range(styles[layer].size, fraction), mix_range(styles[layer].mass, fraction), 0u, false,
        vec2f(0.0));
    let first_step_time = get_step_window(simulation, simulation.first_step).x;
    if styles[layer].has_extras != 0u {
        body.extras = load_extras(slot);
        if particle.spawn_time >= first_step_time {
            body.window = vec2f(particle.spawn_time);
            update_ambient_air(vec2f(0.0));
            body.extras = get_initial_extras(layer, seed, simulation.temperature);
        }
    }
    var neighbor_acceleration = vec3f(0.0);
    if (simulation.flags & STEP_HAS_NEIGHBORS) != 0u {
        neighbor_acceleration = load_slot(slot + DISPLAY_OFFSET).velocity;
    }
    for (var step = simulation.first_step; step < simulation.end_step && !body.is_dead;
        step += simulation.stride) {
        take_step(step, neighbor_acceleration);
    }

    let end_time = get_step_window(simulation, simulation.end_step).x;
    // A display step that is ahead of the stored knots would overwrite one of them.
    if step_uniforms.is_fixed_step != 0u || simulation.end_step - simulation.first_step == 1u {
        write_head_knots(select(body.window.x, body.window.y, step_uniforms.is_fixed_step != 0u));
    }
    if step_uniforms.is_fixed_step == 0u {
        store_slot(output_slot, body.slot);
    } else {
        store_motion(output_slot, body.slot);
    }
    if styles[layer].has_extras != 0u {
        store_extras(output_slot, body.extras);
    }
    if body.is_dead || (step_uniforms.is_fixed_step != 0u && particle.spawn_time + body.life < end_time) {
        clear_slot(output_slot);
    }
}
