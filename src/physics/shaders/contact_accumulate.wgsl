// Accumulates a step's results for the host; physics/layout.h describes the buffer. Sums are 128-bit
// integers in units of 2^-64, so they do not depend on the order of the additions.

//! import physics/layout.h
//! import physics/shaders/bvh.wgsl

@group(0) @binding(CONTACT_TOTALS_BINDING) var<storage, read_write> contact_totals: array<atomic<u32>>;

fn accumulate_fixed_point(first_word: u32, amount: f32) {
    let bits = bitcast<u32>(amount);
    let shift = min(i32((bits >> 23u) & 255u) - 86, 103);
    if shift < 0 {
        return;
    }
    let mantissa = (bits & 0x7fffffu) | 0x800000u;
    let is_negative = amount < 0.0;
    var addend = mantissa << u32(shift % 32);
    var high_bits = (mantissa >> 1u) >> u32(31 - shift % 32);
    for (var word = u32(shift / 32); word < WORDS_PER_AMOUNT && (addend | high_bits) != 0u; word++) {
        let old =
            atomicAdd(&contact_totals[first_word + word], select(addend, 0u - addend, is_negative));
        addend = high_bits + u32(select(old + addend < old, old < addend, is_negative));
        high_bits = 0u;
    }
}

fn accumulate_amounts(totals_offset: u32, amounts: Amounts) {
    var values: array<f32, AMOUNTS_PER_TOTAL>;
    for (var axis = 0u; axis < 3u; axis++) {
        values[AMOUNT_IMPULSE + axis] = amounts.impulse[axis];
        values[AMOUNT_TORQUE + axis] = amounts.torque[axis];
    }
    values[AMOUNT_MASS] = amounts.mass;
    values[AMOUNT_HEAT] = amounts.heat;
    for (var i = 0u; i < AMOUNTS_PER_TOTAL; i++) {
        accumulate_fixed_point(totals_offset + FIRST_AMOUNT_WORD + WORDS_PER_AMOUNT * i, values[i]);
    }
}

struct Amounts {
    impulse: vec3f,
    torque: vec3f,
    mass: f32,
    heat: f32,
}

// Counts `hit`, and appends it if its collider listens for hits. The buffer has capacity for every
// hit of one step, but only for an allowance of those of the earlier steps of late spawns.
fn record_hit(hit: HitRecord) {
    atomicAdd(&contact_totals[hit.totals_offset & ~LISTS_HITS_BIT], 1u);
    if (hit.totals_offset & LISTS_HITS_BIT) == 0u || hit.speed < step_uniforms.min_hit_speed {
        return;
    }
    let first_word = step_uniforms.first_hit + 4u * HIT_ROW_COUNT * atomicAdd(&contact_totals[0], 1u);
    if first_word + 4u * HIT_ROW_COUNT > arrayLength(&contact_totals) {
        return;
    }
    var rows: array<vec4u, HIT_ROW_COUNT>;
    rows[HIT_POSITION_ROW] = bitcast<vec4u>(vec4f(hit.position, hit.time));
    rows[HIT_NORMAL_ROW] = bitcast<vec4u>(vec4f(hit.normal, hit.speed));
    rows[HIT_KEY_ROW] = vec4u(hit.key, hit.source, hit.totals_offset, bitcast<u32>(hit.impulse));
    for (var i = 0u; i < 4u * HIT_ROW_COUNT; i++) {
        atomicStore(&contact_totals[first_word + i], rows[i / 4u][i % 4u]);
    }
}
