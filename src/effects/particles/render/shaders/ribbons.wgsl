// Draws the ribbons behind particles. Each parent has a ring of invocations, and each invocation
// draws one segment. An analytic parent's path is recomputed, and nothing is stored. A recurrent
// parent writes its state to a ring of slots in spawn_children, with the knot's number as the key.

//! import effects/particles/render/shaders/appearance.wgsl
//! import render/primitive/ribbon_tessellate.wgsl

// In 1/s per unit of density ratio: the rate at which thin air captures a ribbon.
const RIBBON_DRAG = 20.0;

// The motion of a ribbon's point since it was emitted.
struct Drift {
    displacement: vec3f,
    velocity: vec3f,
    density_ratio: f32,
}

var<private> ribbon_batch: BatchParams;
var<private> ribbon_seed: u32;
// The segment's ends, each with its time in `spawn_time`.
var<private> older_knot: ParticleSlot;
var<private> newer_knot: ParticleSlot;
var<private> older_drift: Drift;
var<private> newer_drift: Drift;

// At sea level a point takes the wind's velocity at once. In vacuum it keeps that of its parent, less
// up to the parent's launch speed, so that the ribbon moves with the emitter and keeps its length.
fn get_drift(knot: ParticleSlot) -> Drift {
    let air = localize_air(ribbon_batch, knot.position, knot.spawn_time);
    let age = ribbon_batch.time - knot.spawn_time;
    if air.density_ratio >= 1.0 {
        return Drift(air.wind * age, air.wind, air.density_ratio);
    }
    let launch_fraction = styles[ribbon_batch.parent_layer].speed.y / (length(knot.velocity) + 1e-9);
    let relative = knot.velocity * max(1.0 - launch_fraction, 0.0) - air.wind;
    let drag = RIBBON_DRAG * air.density_ratio / (1.0 - air.density_ratio);
    return Drift(air.wind * age + relative * get_drag_coefficients(drag, age).x,
        air.wind + relative * exp(-drag * age), air.density_ratio);
}

// Returns the velocity of the segment's older end, relative to the camera and in world axes.
fn get_segment_velocity() -> vec3f {
    var velocity = to_world_axes(ribbon_batch, older_drift.velocity);
    if ribbon_batch.frame_type == FRAME_LOCAL {
        velocity += cross(ribbon_batch.frame_velocity,
            to_world_axes(ribbon_batch, older_knot.position + older_drift.displacement));
    }
    return velocity + ribbon_batch.origin_velocity;
}

fn get_ribbon_position(u: f32) -> vec3f {
    let seconds = newer_knot.spawn_time - older_knot.spawn_time;
    // The tangents are those of the path in the chunk's frame.
    let position = evaluate_hermite(older_knot.position, newer_knot.position,
        older_knot.velocity * seconds, newer_knot.velocity * seconds, u);
    let drift = mix(older_drift.displacement, newer_drift.displacement, u);
    return world_to_view(ribbon_batch.origin + to_world_axes(ribbon_batch, position + drift));
}

fn get_ribbon_appearance(u: f32) -> Appearance {
    let age = max(ribbon_batch.time - mix(older_knot.spawn_time, newer_knot.spawn_time, u), 0.0);
    return evaluate_appearance(ribbon_batch, Particle(older_knot, vec3f(0.0), older_drift.velocity,
        mix(older_drift.density_ratio, newer_drift.density_ratio, u), ribbon_seed, age,
        get_life(ribbon_batch.layer, ribbon_seed), true, NONE));
}

fn integrate_to(start: ParticleSlot, forces: Forces, time: f32) -> ParticleSlot {
    var state = integrate(start, forces, max(time - start.spawn_time, 0.0));
    state.spawn_time = time;
    return state;
}

@compute @workgroup_size(SLOTS_PER_PAGE)
fn emit_ribbons(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    let item = get_work_item(group, groups);
    ribbon_batch = batch_params[item.batch_index];
    let layer = ribbon_batch.layer;
    let ring_size = styles[layer].knot_count;
    let has_history = styles[ribbon_batch.parent_layer].recurrent != 0u;
    var start = load_or_spawn(ribbon_batch, item, select(lane / ring_size, lane, has_history));
    if lane >= item.count || start.spawn_time == EMPTY_SLOT_TIME {
        return;
    }
    let key = ribbon_batch.first_parent_key + (item.first + lane) / ring_size;
    var parent = ribbon_batch;
    parent.layer = ribbon_batch.parent_layer;
    let seed = get_seed(key, ribbon_batch.parent_salt);
    ribbon_seed = get_seed(key, ribbon_batch.salt);

    let rate = styles[layer].rate;
    let first_knot_time = start.spawn_time + styles[layer].delay;
    let last_knot_time = min(min(ribbon_batch.time,
        start.spawn_time + get_life(parent.layer, seed)),
        first_knot_time + f32(styles[layer].slots_per_parent) / rate);
    let number = select(floor((last_knot_time - first_knot_time) * rate) - f32(lane % ring_size),
        f32(start.key), has_history);
    let knot_time = first_knot_time + number / rate;
    var next = start;
    var end_time = min(knot_time + 1.0 / rate, last_knot_time);
    if has_history {
        let stored = load_slot(item.slot + lane - lane % ring_size + (lane + 1u) % ring_size);
        let is_successor =
            stored.spawn_time != EMPTY_SLOT_TIME && (stored.key & ~HEAD_KNOT) == start.key + 1u;
        start.spawn_time = knot_time;
        next = start;
        if is_successor {
            next = ParticleSlot(stored.position, end_time, stored.velocity, 0u);
        } else {
            end_time = last_knot_time;
        }
    }
    let life = get_life(layer, ribbon_seed);
    let start_time = max(knot_time, ribbon_batch.time - life);
    if number < 0.0 || !(end_time > start_time) {
        return;
    }
    let forces = get_forces(localize_air(parent, start.position, start.spawn_time), seed);
    older_knot = integrate_to(start, forces, start_time);
    newer_knot = integrate_to(next, forces, end_time);
    older_drift = get_drift(older_knot);
    newer_drift = get_drift(newer_knot);
    if styles[layer].expansion > 0.0 && evaluate_expansion(layer,
            max(older_drift.density_ratio, newer_drift.density_ratio),
            ribbon_batch.time - end_time).y == 0.0 {
        return;
    }
    emit_segment(Segment(
        u32(number),
        ribbon_seed,
        (vec2f(start_time, end_time) - knot_time) * rate,
        (ribbon_batch.time - vec2f(start_time, end_time)) / life,
        vec2f(length(older_knot.velocity - older_drift.velocity),
            length(newer_knot.velocity - newer_drift.velocity)) / rate,
        world_to_view(get_segment_velocity()) * view.frame_interval + view.camera_displacement,
        styles[layer].meander,
        styles[layer].billows,
        false,
        styles[layer].atlas_cell,
    ));
}
