// Binds the primitive list for the passes that only read it.

//! import render/primitive/primitive.wgsl

alias Counter = u32;

@group(0) @binding(PRIMITIVE_LIST_BINDING) var<storage, read> list: PrimitiveList;

// Returns the offset of the keys after `rounds` rounds of merging. Rounds beyond the required ones do
// nothing.
fn get_key_offset(rounds: u32) -> u32 {
    let required_rounds = (33u - countLeadingZeros(max(list.header.count, 1u) - 1u)) / 2u;
    return (min(rounds, required_rounds) % 2u) * view.primitive_capacity;
}

const CELL_SIZE = 8u;
