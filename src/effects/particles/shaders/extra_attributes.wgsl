// The attributes that some physical particles store besides their slot. See ew_page_group_size in
// storage/page_allocator.h.

//! import effects/particles/shaders/storage.wgsl

// The offsets, in slots, from a particle's slot to its display copy and to its extras.
const DISPLAY_OFFSET = SLOTS_PER_PAGE;
const EXTRAS_OFFSET = 2u * SLOTS_PER_PAGE;

struct Extras {
    rotation: vec2u, // See pack_rotation.
    spin: vec3f, // For a stuck particle, its position in the collider's axes instead.
    temperature: f32, // In K, from the air and blasts.
    hit_count: u32,
    attached_collider: u32, // The packed handle of the collider that it is stuck to, or 0.
}

fn load_extras(slot: u32) -> Extras {
    let address = get_slot_address(slot + EXTRAS_OFFSET);
    let rotation = vec2u(particle_words[address + 4u * SLOTS_PER_PAGE],
        particle_words[address + 5u * SLOTS_PER_PAGE]);
    return Extras(rotation, load_vector(address),
        bitcast<f32>(particle_words[address + 3u * SLOTS_PER_PAGE]),
        particle_words[address + 6u * SLOTS_PER_PAGE],
        particle_words[address + 7u * SLOTS_PER_PAGE]);
}

fn store_extras(slot: u32, extras: Extras) {
    let address = get_slot_address(slot + EXTRAS_OFFSET);
    store_vector(address, extras.spin);
    particle_words[address + 3u * SLOTS_PER_PAGE] = bitcast<u32>(extras.temperature);
    particle_words[address + 4u * SLOTS_PER_PAGE] = extras.rotation.x;
    particle_words[address + 5u * SLOTS_PER_PAGE] = extras.rotation.y;
    particle_words[address + 6u * SLOTS_PER_PAGE] = extras.hit_count;
    particle_words[address + 7u * SLOTS_PER_PAGE] = extras.attached_collider;
}

fn get_initial_extras(layer: u32, seed: u32, temperature: f32) -> Extras {
    let random = random2(seed, RANDOM_ROTATION);
    let half_angle = get_circle_point(random.x);
    let axis = sample_cone(2.0, random2(seed, RANDOM_AXIS));
    return Extras(pack_rotation(vec4f(axis * half_angle.y, half_angle.x)),
        axis * mix_range(styles[layer].spin, random.y), temperature, 0u, 0u);
}

// Returns the temperature, in K, of a small body that cools by radiation.
fn get_cooled_temperature(layer: u32, seed: u32, age: f32) -> f32 {
    return mix_range(styles[layer].temperature, random2(seed, RANDOM_TEMPERATURE_VISIBILITY).x)
        * pow(1.0 + age / styles[layer].cooling, -1.0 / 3.0);
}
