// Spawns and steps particles. One that is not physical depends on no other state, so one invocation
// takes it through any number of steps, and the result does not depend on how steps fall into
// frames.

//! import effects/particles/shaders/air_profile.wgsl
//! import effects/particles/shaders/integrate.wgsl
//! import effects/particles/shaders/spawn.wgsl
//! import effects/particles/shaders/storage.wgsl
//! import effects/particles/simulation/shaders/forces.wgsl
//! import effects/particles/simulation/shaders/hook_force.wgsl if FORCE_HOOK
//! import effects/particles/simulation/shaders/hook_force_stub.wgsl unless FORCE_HOOK

@group(0) @binding(SIMULATION_PARAMS_BINDING)
var<storage, read> simulation_params: array<SimulationParams>;

// Each is false if no particle of the dispatch needs the feature, which removes its code.
override FIELDS = true;
override CHILDREN = true;

@compute @workgroup_size(SLOTS_PER_PAGE)
fn spawn_particles(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    let item = get_work_item(group, groups);
    if lane >= item.count {
        return;
    }
    if spawn_params[item.batch_index].layer == NONE {
        clear_slot(item.slot + lane);
    } else {
        store_slot(item.slot + lane, compute_spawn_state(spawn_params[item.batch_index],
            item.first + lane));
    }
}

// Returns the count of fixed steps in the stride that begins with `step`.
fn count_stride_steps(simulation: SimulationParams, step: u32) -> u32 {
    return min(simulation.stride, simulation.end_step - step);
}

// Returns the start and end of the stride that begins with `step`. The CPU clamps spawn times to the
// same rounded start.
fn get_step_window(simulation: SimulationParams, step: u32) -> vec2f {
    return vec2f(vec2u(step, step + count_stride_steps(simulation, step))) * simulation.step_duration;
}

fn get_child_spawn_time(layer: u32, parent: TrajectorySegment, number: u32) -> f32 {
    let trigger = styles[layer].trigger;
    let path_age = styles[layer].delay + f32(number) / styles[layer].rate;
    return parent.start.spawn_time + select(select(0.0, parent.life, trigger == TRIGGER_DEATH),
        path_age, trigger == TRIGGER_PATH);
}

// Returns the number of children that `parent` spawns before `time`.
fn count_children_before(layer: u32, parent: TrajectorySegment, time: f32) -> u32 {
    if styles[layer].trigger != TRIGGER_PATH {
        return select(0u, styles[layer].slots_per_parent,
            get_child_spawn_time(layer, parent, 0u) < time && styles[layer].trigger != TRIGGER_HIT);
    }
    let age = min(time - parent.start.spawn_time, parent.life) - styles[layer].delay;
    // The integer bound also holds if `age` is NaN.
    return min(u32(max(ceil(age * styles[layer].rate), 0.0)), styles[layer].slots_per_parent);
}

fn get_child_slot(child: u32, key: u32) -> u32 {
    let index = key - simulation_params[child].first_key;
    return indexed_items[simulation_params[child].first_item + index / SLOTS_PER_PAGE].slot
        + index % SLOTS_PER_PAGE;
}

// Each child has a reserved slot, so spawning needs no atomics and has no order. `rest_velocity` is
// the velocity of a child that inherits none.
fn spawn_child(
    child: u32,
    parent: ParticleSlot,
    number: u32,
    spawn_time: f32,
    direction: vec3f,
    rest_velocity: vec3f,
) {
    let layer = simulation_params[child].batch.layer;
    let key = parent.key * styles[layer].slots_per_parent + number;
    let start = sample_initial_state(layer, get_seed(key, simulation_params[child].batch.salt));
    let rotation = get_rotation_from_up(direction);
    let velocity = mix(rest_velocity, parent.velocity, styles[layer].inherit_velocity)
        + rotate(rotation, start.velocity);
    store_slot(get_child_slot(child, key), ParticleSlot(parent.position
        + rotate(rotation, start.position), spawn_time, velocity, key));
}

// The children of a ribbon layer are its knots; see ribbons.wgsl.
fn spawn_children(simulation: SimulationParams, parent: TrajectorySegment, window: vec2f) {
    var next_child = simulation.first_child;
    for (var i = 0u; CHILDREN && i < MAX_LAYERS && next_child != NONE; i++) {
        let child = next_child;
        next_child = simulation_params[child].next_sibling;
        let layer = simulation_params[child].batch.layer;
        let end = count_children_before(layer, parent, window.y);
        let ring_size = styles[layer].knot_count;
        // A ring keeps only its last knots, however long the window is.
        let first_kept = select(0u, end - min(end, ring_size), ring_size != 0u);
        for (var number = max(count_children_before(layer, parent, window.x), first_kept); number < end; number++) {
            let spawn_time = max(get_child_spawn_time(layer, parent, number), window.x);
            let state = integrate(parent.start, parent.forces,
                max(spawn_time - parent.start_time, 0.0));
            if ring_size != 0u {
                store_slot(get_child_slot(child, parent.start.key * ring_size + number % ring_size),
                    ParticleSlot(state.position, parent.start.spawn_time, state.velocity, number));
                continue;
            }
            // In vacuum the parent's direction is relative to the chunk, which moves with the emitter.
            let direction = normalize_or_up(state.velocity
                - simulation.rest_velocity * min(simulation.batch.density_ratio, 1.0));
            spawn_child(child, state, number, spawn_time, direction, simulation.rest_velocity);
        }
    }
}

// Uses the exponential midpoint rule: drag is exact, and fields are sampled at mid-step.
fn integrate_steps(params: SimulationParams, seed: u32, first: TrajectorySegment) -> ParticleSlot {
    let layer = params.batch.layer;
    let spawn_time = first.start.spawn_time;
    var simulation = params;
    var segment = first;
    var forces = first.forces;
    let duration = f32(simulation.stride) * simulation.step_duration;
    let defers_turbulence = (simulation.flags & STEP_DEFERS_TURBULENCE) != 0u;
    var step_coefficients = get_drag_coefficients(forces.drag, duration);
    for (var step = simulation.first_step; step < simulation.end_step; step += simulation.stride) {
        let window = get_step_window(simulation, step);
        segment.start_time = max(spawn_time, window.x);
        let time = 0.5 * (segment.start_time + window.y);
        let has_local_air =
            FIELDS && load_field_sample(simulation, step) && params.batch.frame_type == FRAME_LOCAL;
        if FIELDS && (params.batch.frame_type == FRAME_PROFILE || has_local_air) {
            simulation.batch = localize_air(params.batch, segment.start.position
                + segment.start.velocity * (time - segment.start_time), time);
            simulation.batch.density_ratio =
                select(simulation.batch.density_ratio, field_sample.density_ratio, has_local_air);
            forces = get_forces(simulation.batch, seed);
            segment.forces = forces;
            step_coefficients = get_drag_coefficients(forces.drag, duration);
        }
        var coefficients = step_coefficients;
        if spawn_time > window.x || step + simulation.stride > simulation.end_step {
            coefficients = get_drag_coefficients(forces.drag, max(window.y - segment.start_time, 0.0));
        }
        var turbulence = vec3f(0.0);
        if FIELDS && has_fields(layer, simulation) {
            let midpoint = segment.start.position + segment.start.velocity * (0.5 * coefficients.x);
            turbulence = get_turbulence(layer, simulation, midpoint, time);
            segment.forces.acceleration = forces.acceleration
                + get_field_acceleration(layer, simulation, forces.gravity_factor,
                    select(turbulence, vec3f(0.0), defers_turbulence), midpoint, time)
                + call_force_hook(simulation, segment, midpoint, time);
        }
        spawn_children(simulation, segment, window);
        segment.start =
            apply_step(segment.start, segment.forces.acceleration, forces.drag, coefficients);
        if FIELDS && defers_turbulence {
            segment.start.velocity += turbulence * (window.y - window.x);
        }
    }
    return segment.start;
}

@compute @workgroup_size(SLOTS_PER_PAGE)
fn simulate_particles(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    let item = get_work_item(group, groups);
    let slot = item.slot + lane;
    let particle = load_slot(slot);
    if lane >= item.count || particle.spawn_time == EMPTY_SLOT_TIME {
        return;
    }
    let simulation = simulation_params[item.batch_index];
    let batch = simulation.batch;
    let seed = get_seed(particle.key, batch.salt);
    let segment = TrajectorySegment(particle, particle.spawn_time, get_forces(batch, seed),
        get_life(batch.layer, seed));
    if CHILDREN && styles[batch.layer].recurrent == 0u {
        for (var step = simulation.first_step; step < simulation.end_step; step += simulation.stride) {
            spawn_children(simulation, segment, get_step_window(simulation, step));
        }
        return;
    }
    store_motion(slot, integrate_steps(simulation, seed, segment));
    if particle.spawn_time + segment.life < get_step_window(simulation, simulation.end_step).x {
        clear_slot(slot);
    }
}
