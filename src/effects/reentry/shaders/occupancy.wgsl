// Which parts of flow space the hull occupies. The hull's length is divided into slices, and each texel of its map
// has a mask of the slices in which its column has a surface.

//! import effects/reentry/layout.h

// A half float holds ten bits exactly, and the atlas has three channels for a mask.
const SLICE_COUNT = 30.0;

// `length` is the hull's.
fn get_slice_index(x: f32, length: f32) -> u32 {
    return u32(clamp(x * (SLICE_COUNT / length), 0.0, SLICE_COUNT - 1.0));
}

// Returns true if `x` lies between the first and the last surface of a column.
fn is_between_surfaces(mask: u32, x: f32, length: f32) -> bool {
    let slice = get_slice_index(x, length);
    return x > 0.0 && x < length && (mask >> slice) != 0u && (mask << (31u - slice)) != 0u;
}
