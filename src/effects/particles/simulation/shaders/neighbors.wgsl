// Computes forces between neighbors, with a counting sort into a hashed grid whose cell size is the
// neighbor radius. Positions are fixed-point and forces are summed as integers, so no result
// depends on the order within a cell.

//! import effects/particles/shaders/extra_attributes.wgsl
//! import effects/particles/simulation/neighbors.h

@group(0) @binding(NEIGHBOR_LAYERS_BINDING)
var<storage, read> neighbor_layers: array<NeighborLayer>;
@group(0) @binding(NEIGHBOR_GROUP_BINDING) var<uniform> group_params: NeighborGroup;
// Three arrays: each bucket's count, which becomes its start within its block; the number of
// particles that each overfull bucket admits; and each block's sum, which becomes its start.
@group(0) @binding(ATOMIC_BUCKETS_BINDING)
var<storage, read_write> atomic_buckets: array<atomic<u32>>;
// The same buffer, for the kernels that need no atomics.
@group(0) @binding(BUCKETS_BINDING) var<storage, read_write> buckets: array<u32>;
@group(0) @binding(NEIGHBORS_BINDING) var<storage, read_write> neighbors: array<Neighbor>;
@group(0) @binding(NEIGHBOR_STATUS_BINDING)
var<storage, read_write> neighbor_status: NeighborStatus;

struct NeighborStatus {
    overflow_count: atomic<u32>,
    overloaded_step: atomic<u32>, // 1 + the last step in which a load exceeded MAX_LOAD.
}

const UNITS_PER_CELL = f32(1u << CELL_FRACTION_BITS);
// An overfull bucket admits about this many particles, chosen at random.
const BUCKET_CAPACITY = 64u;
// Fixed-point units per cell per step squared.
const ACCELERATION_SCALE = 4194304.0;
// The greatest stiffness and damping of one pair that are stable in a close packing.
const STIFFNESS = 0.3;
const DAMPING = 0.125;
// The load of a close packing. A greater load would overshoot.
const MAX_LOAD = 12.0;
// In contact distances per step squared. More would collapse a cluster.
const MAX_COHESION = 0.01;

// Cells along X have consecutive buckets, and the other two strides are large and odd.
fn hash_cell(cell: vec3u) -> u32 {
    return (cell.x + cell.y * 0x9e3779b1u + cell.z * 0x85ebca6bu) & (group_params.bucket_count
        - 1u);
}

fn get_invocation_index(group: vec3u, groups: vec3u, lane: u32) -> u32 {
    return (group.y * groups.x + group.x) * SLOTS_PER_PAGE + lane;
}

struct GridEntry {
    is_alive: bool,
    slot: u32,
    layer_index: u32,
    position: vec3u,
    bucket: u32,
    seed: u32,
}

fn load_grid_entry(item: WorkItem, lane: u32) -> GridEntry {
    let layer = neighbor_layers[item.batch_index];
    let particle = load_slot(item.slot + lane);
    let cells = particle.position / group_params.radius;
    let cell_origin = bitcast<vec3u>(vec3i(floor(cells))) << vec3u(CELL_FRACTION_BITS);
    let position = layer.origin + cell_origin + vec3u(fract(cells) * UNITS_PER_CELL + 0.5);
    let is_alive = lane < item.count && particle.spawn_time <= layer.time;
    return GridEntry(is_alive, item.slot + lane, item.batch_index, position,
        hash_cell(position >> vec3u(CELL_FRACTION_BITS)), get_seed(particle.key, layer.salt));
}

// A slot's display copy is unused during a step. Its key holds the particle's rank in its bucket,
// and later its index in `neighbors`, or NONE if the particle is excluded.
fn get_rank_address(slot: u32) -> u32 {
    return get_slot_address(slot + DISPLAY_OFFSET) + KEY_OFFSET;
}

@compute @workgroup_size(SLOTS_PER_PAGE)
fn clear_buckets(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    let first = get_invocation_index(group, groups, 0u) * 2u * BUCKETS_PER_BLOCK + lane;
    for (var i = 0u; i < 2u * BUCKETS_PER_BLOCK; i++) {
        buckets[first + SLOTS_PER_PAGE * i] = 0u;
    }
}

@compute @workgroup_size(SLOTS_PER_PAGE)
fn count_particles(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    let entry = load_grid_entry(get_work_item(group, groups), lane);
    var rank = NONE;
    if entry.is_alive {
        rank = atomicAdd(&atomic_buckets[entry.bucket], 1u);
    }
    particle_words[get_rank_address(entry.slot)] = rank;
}

@compute @workgroup_size(SLOTS_PER_PAGE)
fn limit_buckets(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    let entry = load_grid_entry(get_work_item(group, groups), lane);
    let count = atomicLoad(&atomic_buckets[entry.bucket]);
    if !entry.is_alive || count <= BUCKET_CAPACITY {
        return;
    }
    var rank = NONE;
    if hash(entry.seed + group_params.step) % count < BUCKET_CAPACITY {
        rank = atomicAdd(&atomic_buckets[group_params.bucket_count + entry.bucket], 1u);
    } else {
        atomicAdd(&neighbor_status.overflow_count, 1u);
    }
    particle_words[get_rank_address(entry.slot)] = rank;
}

// Writes each bucket's start within its block, and each block's sum.
@compute @workgroup_size(SLOTS_PER_PAGE)
fn scan_buckets(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    let block = get_invocation_index(group, groups, lane);
    var sum = 0u;
    for (var bucket = block * BUCKETS_PER_BLOCK; bucket < (block + 1u) * BUCKETS_PER_BLOCK;
            bucket++) {
        var count = buckets[bucket];
        if count > BUCKET_CAPACITY {
            count = buckets[group_params.bucket_count + bucket];
        }
        buckets[bucket] = sum;
        sum += count;
    }
    buckets[2u * group_params.bucket_count + block] = sum;
}

var<workgroup> lane_sums: array<u32, SLOTS_PER_PAGE>;

// One workgroup scans the blocks' sums into their starts, and writes the total after the last.
@compute @workgroup_size(SLOTS_PER_PAGE)
fn scan_blocks(@builtin(local_invocation_index) lane: u32) {
    let block_count =
        min(group_params.bucket_count, MAX_BUCKET_COUNT) / (SLOTS_PER_PAGE * BUCKETS_PER_BLOCK);
    let first = 2u * group_params.bucket_count + lane * block_count;
    var sum = 0u;
    for (var i = first; i < first + block_count; i++) {
        sum += buckets[i];
    }
    lane_sums[lane] = sum;
    workgroupBarrier();
    sum = 0u;
    for (var i = 0u; i < lane; i++) {
        sum += lane_sums[i];
    }
    for (var i = first; i < first + block_count; i++) {
        let count = buckets[i];
        buckets[i] = sum;
        sum += count;
    }
    if lane == SLOTS_PER_PAGE - 1u {
        buckets[first + block_count] = sum;
    }
}

fn get_bucket_start(bucket: u32) -> u32 {
    return buckets[bucket] + buckets[2u * group_params.bucket_count + bucket / BUCKETS_PER_BLOCK];
}

@compute @workgroup_size(SLOTS_PER_PAGE)
fn sort_particles(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    let entry = load_grid_entry(get_work_item(group, groups), lane);
    let rank = particle_words[get_rank_address(entry.slot)];
    if rank == NONE {
        return;
    }
    let layer = neighbor_layers[entry.layer_index];
    let fraction = random2(entry.seed, RANDOM_SIZE_BRIGHTNESS).x;
    let velocity = (load_slot(entry.slot).velocity + layer.velocity)
        * (group_params.step_duration / group_params.radius);
    let index = get_bucket_start(entry.bucket) + rank;
    neighbors[index] = Neighbor(entry.position, mix_range(layer.radius, fraction), velocity,
        mix_range(layer.mass, fraction), vec3f(0.0), entry.seed, vec3u(), 0.0);
    particle_words[get_rank_address(entry.slot)] = index;
}

struct ForceSums {
    acceleration: vec3i,
    load: u32, // In units of 1/256.
}

// Each particle's acceleration is weighted by the other's fraction of the total mass, which
// conserves momentum. Two coincident particles separate along a direction derived from their seeds.
fn add_pair(
    sums: ptr<function, ForceSums>,
    is_relaxed: bool,
    particle: Neighbor,
    index: u32,
    offset: vec3f,
    distance_squared: f32,
) {
    let other = neighbors[index];
    let distance = sqrt(distance_squared);
    var outward = offset / distance;
    if distance_squared == 0.0 {
        outward = sample_cone(2.0, random2(particle.seed ^ other.seed, 0u))
            * select(-1.0, 1.0, particle.seed > other.seed);
    }
    let contact_distance = min(particle.radius + other.radius, 1.0);
    let gap_fraction = (distance - contact_distance) / max(1.0 - contact_distance, 1e-6);
    let cohesion = 4.0 * min(group_params.cohesion, MAX_COHESION * contact_distance);
    var acceleration = outward * (-cohesion * gap_fraction * (1.0 - gap_fraction));
    var load = min(cohesion / (STIFFNESS * max(1.0 - contact_distance, 1e-6)), 4096.0);
    if distance < contact_distance {
        let down = group_params.down.xyz;
        let slope = dot(outward, down);
        let direction =
            normalize(outward + down * (8.0 * group_params.stacking * slope * abs(slope)));
        acceleration = direction * (STIFFNESS * group_params.separation
            * min(contact_distance - distance, 0.25 * contact_distance))
            + (other.velocity - particle.velocity) * (DAMPING * group_params.damping);
        load = 1.0;
    }
    if is_relaxed {
        acceleration *= MAX_LOAD / max(max(particle.load, other.load), MAX_LOAD);
    }
    (*sums).load += u32(load * 256.0);
    (*sums).acceleration += vec3i(round(clamp(acceleration
        * (2.0 * other.mass / (particle.mass + other.mass)), vec3f(-4.0), vec3f(4.0))
        * ACCELERATION_SCALE));
}

fn sum_pairs(index: u32, is_relaxed: bool) {
    let total = min(buckets[2u * group_params.bucket_count
        + group_params.bucket_count / BUCKETS_PER_BLOCK], MAX_NEIGHBOR_COUNT);
    if index >= total {
        return;
    }
    let particle = neighbors[index];
    var sums = ForceSums();
    for (var row = 0u; row < 9u; row++) {
        let cell = (particle.position + (vec3u(0u, row % 3u, row / 3u) - 1u)
            * u32(UNITS_PER_CELL)) >> vec3u(CELL_FRACTION_BITS);
        let first = hash_cell(cell);
        let last = (first + 3u) & (group_params.bucket_count - 1u);
        let end = min(get_bucket_start(last), total) + select(0u, total, last < first);
        for (var cursor = get_bucket_start(first); cursor < end; cursor++) {
            let other = select(cursor, cursor - total, cursor >= total);
            let offset = vec3f(bitcast<vec3i>(particle.position - neighbors[other].position))
                / UNITS_PER_CELL;
            let distance_squared = dot(offset, offset);
            if distance_squared < 1.0 && other != index {
                add_pair(&sums, is_relaxed, particle, other, offset, distance_squared);
            }
        }
    }
    neighbors[index].acceleration = vec3f(sums.acceleration)
        * (group_params.radius / (ACCELERATION_SCALE * group_params.step_duration
        * group_params.step_duration));
    if !is_relaxed {
        neighbors[index].load = f32(sums.load) / 256.0;
        if f32(sums.load) > 256.0 * MAX_LOAD {
            atomicStore(&neighbor_status.overloaded_step, group_params.step + 1u);
        }
    }
}

@compute @workgroup_size(SLOTS_PER_PAGE)
fn compute_forces(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    sum_pairs(get_invocation_index(group, groups, lane), false);
}

// Scales each pair's force down by the greater of its two loads, which conserves momentum.
@compute @workgroup_size(SLOTS_PER_PAGE)
fn relax_forces(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    if atomicLoad(&neighbor_status.overloaded_step) == group_params.step + 1u {
        sum_pairs(get_invocation_index(group, groups, lane), true);
    }
}

@compute @workgroup_size(SLOTS_PER_PAGE)
fn scatter_forces(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    let slot = get_work_item(group, groups).slot + lane;
    let index = particle_words[get_rank_address(slot)];
    var acceleration = vec3f(0.0);
    if index != NONE {
        acceleration = neighbors[index].acceleration;
    }
    store_vector(get_slot_address(slot + DISPLAY_OFFSET) + VELOCITY_OFFSET, acceleration);
}
