// The baseline of the pool rows, written for this benchmark: a conventional free list with two live
// lists, 32 bytes of state per particle and one atomic operation per survivor. Its motion matches
// the emitter in pool.c.

//! import gpu/shaders/noise.wgsl

struct State {
    position: vec3f,
    age: f32,
    velocity: vec3f,
    life: f32,
}

struct Counts {
    live_count: atomic<u32>,
    survivor_count: atomic<u32>,
    free_count: atomic<u32>,
    first_unused: atomic<u32>, // the index of the first slot that has never been used
    spawn_count: u32,
}

@group(0) @binding(0) var<storage, read_write> states: array<State>;
@group(0) @binding(1) var<storage, read_write> counts: Counts;
@group(0) @binding(2) var<storage, read_write> live: array<u32>;
@group(0) @binding(3) var<storage, read_write> survivors: array<u32>;
@group(0) @binding(4) var<storage, read_write> free: array<u32>;
@group(0) @binding(5) var<storage, read_write> groups: array<u32, 3>;

override SPAWNS_PER_STEP: u32;
override LIFE_SPREAD: f32;

const STEP = 1.0 / 120.0;

@compute @workgroup_size(64)
fn emit(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= SPAWNS_PER_STEP {
        return;
    }
    let free_count = atomicLoad(&counts.free_count);
    var slot = atomicLoad(&counts.first_unused) + id.x - free_count;
    if id.x < free_count {
        slot = free[free_count - 1u - id.x];
    }
    let random = unpack4x8unorm(hash(counts.spawn_count + id.x));
    states[slot] = State(vec3f(0.0), 0.0, normalize(random.xyz - 0.499) * 4.0, 1.0 + LIFE_SPREAD * (random.w - 0.5));
    live[atomicLoad(&counts.survivor_count) + id.x] = slot;
}

@compute @workgroup_size(1)
fn begin_update() {
    let reused_count = min(atomicLoad(&counts.free_count), SPAWNS_PER_STEP);
    let count = atomicExchange(&counts.survivor_count, 0u) + SPAWNS_PER_STEP;
    atomicSub(&counts.free_count, reused_count);
    atomicAdd(&counts.first_unused, SPAWNS_PER_STEP - reused_count);
    atomicStore(&counts.live_count, count);
    counts.spawn_count += SPAWNS_PER_STEP;
    groups = array((count + 63u) / 64u, 1u, 1u);
}

@compute @workgroup_size(64)
fn update(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= atomicLoad(&counts.live_count) {
        return;
    }
    let slot = live[id.x];
    var state = states[slot];
    state.age += STEP;
    if state.age >= state.life {
        free[atomicAdd(&counts.free_count, 1u)] = slot;
        return;
    }
    state.velocity += (vec3f(0.0, -9.80665, 0.0) - state.velocity) * STEP;
    state.position += state.velocity * STEP;
    states[slot] = state;
    survivors[atomicAdd(&counts.survivor_count, 1u)] = slot;
}
