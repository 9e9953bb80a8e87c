// Evaluates a particle at a frame's time, whether or not it is stored in a slot.

//! import effects/particles/shaders/air_profile.wgsl
//! import effects/particles/shaders/integrate.wgsl
//! import effects/particles/shaders/spawn.wgsl
//! import effects/particles/shaders/storage.wgsl

// Its vectors are in world axes, and relative to the origin of its batch.
struct Particle {
    state: ParticleSlot,
    acceleration: vec3f,
    wind: vec3f,
    density_ratio: f32,
    seed: u32,
    age: f32,
    life: f32,
    is_alive: bool,
    slot: u32, // NONE if the particle has no slot.
}

// Converts from the axes in which `batch` is simulated.
fn to_world_axes(batch: BatchParams, vector: vec3f) -> vec3f {
    if batch.frame_type != FRAME_LOCAL {
        return vector;
    }
    return rotate(batch.frame_pose, vector);
}

// Converts the rotation that a particle had `seconds_before` the frame to world axes.
fn apply_parent_rotation(batch: BatchParams, rotation: vec4f, seconds_before: f32) -> vec4f {
    if batch.frame_type != FRAME_LOCAL {
        return rotation;
    }
    let parent = integrate_rotation(batch.frame_pose, batch.frame_velocity * -seconds_before);
    return vec4f(cross(parent.xyz, rotation.xyz) + rotation.xyz * parent.w
        + parent.xyz * rotation.w, parent.w * rotation.w - dot(parent.xyz, rotation.xyz));
}

// Adds the parent's rotation and spin. The air turns with the parent.
fn convert_local_particle(batch: BatchParams, local: Particle) -> Particle {
    let spin = batch.frame_velocity;
    let velocity = rotate(batch.frame_pose, local.state.velocity);
    var particle = local;
    particle.state.position = rotate(batch.frame_pose, local.state.position);
    particle.wind = cross(spin, particle.state.position);
    particle.state.velocity = velocity + particle.wind;
    particle.acceleration =
        rotate(batch.frame_pose, local.acceleration) + cross(spin, 2.0 * velocity + particle.wind);
    return particle;
}

fn load_or_spawn(batch: BatchParams, item: WorkItem, lane: u32) -> ParticleSlot {
    if batch.spawn_index == NONE {
        return load_slot(item.slot + lane);
    }
    return compute_spawn_state(spawn_params[batch.spawn_index], item.first + lane);
}

fn evaluate_particle(batch: BatchParams, item: WorkItem, lane: u32) -> Particle {
    let start = load_or_spawn(batch, item, lane);
    let seed = get_seed(start.key, batch.salt);
    let life = get_life(batch.layer, seed);
    let age = batch.time - start.spawn_time;
    // Rounding must neither hide a particle at age 0 nor keep one whose age equals its life.
    let tolerance = 3e-7 * batch.time;
    let is_alive = lane < item.count && age >= -tolerance && age < life - tolerance;
    let elapsed =
        select(0.0, max(batch.time - max(start.spawn_time, batch.simulated_time), 0.0), is_alive);
    let ambient = localize_air(batch, start.position, batch.time - elapsed);
    let forces = get_forces(ambient, seed);
    let state = integrate(start, forces, elapsed);
    let particle = Particle(state, forces.acceleration - forces.drag * state.velocity, ambient.wind,
        ambient.density_ratio, seed, max(age, 0.0), life, is_alive,
        select(NONE, item.slot + lane, batch.spawn_index == NONE));
    if batch.frame_type == FRAME_LOCAL {
        return convert_local_particle(batch, particle);
    }
    return particle;
}
