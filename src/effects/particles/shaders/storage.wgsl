// The tables that the kernels process, and the addressing of slots.

//! import effects/particles/shaders/common.wgsl

@group(0) @binding(BATCH_PARAMS_BINDING) var<storage, read> batch_params: array<BatchParams>;
@group(0) @binding(SPAWN_PARAMS_BINDING) var<storage, read> spawn_params: array<SpawnParams>;
@group(0) @binding(WORK_ITEMS_BINDING) var<storage, read> work_items: array<WorkItem>;
// The pages in which parents find their children's slots, and that compaction processes.
@group(0) @binding(INDEXED_ITEMS_BINDING) var<storage, read> indexed_items: array<WorkItem>;
// A page is a structure of arrays: one array of SLOTS_PER_PAGE for each word of ParticleSlot.
@group(0) @binding(PARTICLE_WORDS_BINDING) var<storage, read_write> particle_words: array<u32>;

const POSITION_OFFSET = 0u;
const SPAWN_TIME_OFFSET = 3u * SLOTS_PER_PAGE;
const VELOCITY_OFFSET = 4u * SLOTS_PER_PAGE;
const KEY_OFFSET = 7u * SLOTS_PER_PAGE;

// Each array is transposed as an 8 x 8 matrix, so that the first eight invocations touch every
// cache line of the page. An 8-wide CPU adapter then stalls once per page, not once per line.
fn get_slot_address(slot: u32) -> u32 {
    return slot / SLOTS_PER_PAGE * (WORDS_PER_SLOT * SLOTS_PER_PAGE) + slot % 8u * 8u
        + slot % SLOTS_PER_PAGE / 8u;
}

fn load_vector(address: u32) -> vec3f {
    return bitcast<vec3f>(vec3u(particle_words[address], particle_words[address + SLOTS_PER_PAGE],
        particle_words[address + 2u * SLOTS_PER_PAGE]));
}

fn store_vector(address: u32, vector: vec3f) {
    particle_words[address] = bitcast<u32>(vector.x);
    particle_words[address + SLOTS_PER_PAGE] = bitcast<u32>(vector.y);
    particle_words[address + 2u * SLOTS_PER_PAGE] = bitcast<u32>(vector.z);
}

fn load_slot(slot: u32) -> ParticleSlot {
    let address = get_slot_address(slot);
    return ParticleSlot(load_vector(address + POSITION_OFFSET),
        bitcast<f32>(particle_words[address + SPAWN_TIME_OFFSET]),
        load_vector(address + VELOCITY_OFFSET), particle_words[address + KEY_OFFSET]);
}

fn store_motion(slot: u32, particle: ParticleSlot) {
    store_vector(get_slot_address(slot) + POSITION_OFFSET, particle.position);
    store_vector(get_slot_address(slot) + VELOCITY_OFFSET, particle.velocity);
}

fn store_slot(slot: u32, particle: ParticleSlot) {
    store_motion(slot, particle);
    particle_words[get_slot_address(slot) + SPAWN_TIME_OFFSET] = bitcast<u32>(particle.spawn_time);
    particle_words[get_slot_address(slot) + KEY_OFFSET] = particle.key;
}

fn clear_slot(slot: u32) {
    particle_words[get_slot_address(slot) + SPAWN_TIME_OFFSET] = bitcast<u32>(f32(EMPTY_SLOT_TIME));
}

// Returns an indexed item that holds a row of another record.
fn load_indexed_row(row: u32) -> vec4u {
    let item = indexed_items[row];
    return vec4u(item.batch_index, item.first, item.slot, item.count);
}

// The item's count is 0 for a workgroup past the last item.
fn get_work_item(group: vec3u, groups: vec3u) -> WorkItem {
    let index = group.y * groups.x + group.x;
    var item = work_items[min(index, arrayLength(&work_items) - 1u)];
    item.count = select(0u, item.count, index < arrayLength(&work_items));
    return item;
}
