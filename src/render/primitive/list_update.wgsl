// Binds the primitive list for the kernels that change primitives in place.

//! import render/primitive/primitive.wgsl

alias Counter = u32;

@group(0) @binding(PRIMITIVE_LIST_BINDING) var<storage, read_write> list: PrimitiveList;

// Returns the direction of point `index` of a Fibonacci spiral, whose points cover a disc evenly.
fn get_spiral_direction(index: u32) -> vec2f {
    let angle = 6.2831853 * fract(0.381966 * f32(index));
    return vec2f(cos(angle), sin(angle));
}
