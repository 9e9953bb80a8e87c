// Replaces blend_primitives.wgsl for a view that lists no primitives.

//! import render/shaders/view.wgsl
//! requires PixelSample, RayAccumulator, Slice, add_slice_radiance, record_opacity

const HAS_PRIMITIVES = false;

fn count_primitive_tiles() -> u32 {
    return 0u;
}

fn count_primitives_before(tile: Tile, depth: f32) -> u32 {
    return 0u;
}

fn get_next_primitive_depth(tile: Tile, depth: f32) -> f32 {
    return MAX_DEPTH;
}

fn blend_slice(result: ptr<function, RayAccumulator>, slice: Slice, pixel_sample: PixelSample, item_range: vec2u, end: f32) {
    add_slice_radiance(result, slice, (*result).transmittance);
    (*result).transmittance *= 1.0 - slice.segment.opacity;
    if pixel_sample.records_transmittance {
        record_opacity(slice.segment.opacity, slice.segment.opacity_depth);
    }
}
