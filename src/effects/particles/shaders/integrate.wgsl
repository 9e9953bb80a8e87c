// Closed-form motion under constant acceleration and linear drag.

//! import effects/particles/shaders/common.wgsl

fn get_life(layer: u32, seed: u32) -> f32 {
    return mix_range(styles[layer].life, random2(seed, RANDOM_LIFE_SPEED).x);
}

// dv/dt = acceleration - drag * v
struct Forces {
    acceleration: vec3f,
    drag: f32,
    gravity_factor: f32,
}

fn get_forces(batch: BatchParams, seed: u32) -> Forces {
    let random = random2(seed, RANDOM_DRAG_GRAVITY);
    let drag = mix_range(styles[batch.layer].drag, random.x) * batch.density_ratio;
    let lift_loss = SOLID_WEIGHT_FRACTION * (1.0 - batch.density_ratio)
        / mix(batch.density_ratio, 1.0, SOLID_WEIGHT_FRACTION);
    let sea_level_factor = mix_range(styles[batch.layer].gravity_factor, random.y);
    let gravity_factor = sea_level_factor + (1.0 - sea_level_factor) * lift_loss;
    return Forces(batch.gravity * gravity_factor + batch.wind * drag, drag, gravity_factor);
}

// Returns the displacement in time `t` per unit of velocity (x) and per unit of acceleration (y).
// Below drag * t = 0.5 the exact forms suffer cancellation, so a series is used.
fn get_drag_coefficients(drag: f32, t: f32) -> vec2f {
    let z = drag * t;
    let series = 0.5
        - z * (1.0 / 6.0 - z * (1.0 / 24.0 - z * (1.0 / 120.0 - z * (1.0 / 720.0 - z / 5040.0))));
    let per_z = 1.0 / max(z, 0.5);
    let first = (1.0 - exp(-z)) * per_z;
    return select(vec2f(first, (1.0 - first) * per_z), vec2f(1.0 - z * series, series), z < 0.5)
        * vec2f(t, t * t);
}

fn apply_step(
    particle: ParticleSlot,
    acceleration: vec3f,
    drag: f32,
    coefficients: vec2f,
) -> ParticleSlot {
    return ParticleSlot(
        particle.position + (particle.velocity * coefficients.x + acceleration * coefficients.y),
        particle.spawn_time,
        particle.velocity + (acceleration - drag * particle.velocity) * coefficients.x,
        particle.key,
    );
}

fn integrate(particle: ParticleSlot, forces: Forces, t: f32) -> ParticleSlot {
    return apply_step(particle, forces.acceleration, forces.drag,
        get_drag_coefficients(forces.drag, t));
}

// A part of one particle's trajectory with constant forces. `start` is its state at `start_time`.
struct TrajectorySegment {
    start: ParticleSlot,
    start_time: f32,
    forces: Forces,
    life: f32,
}
