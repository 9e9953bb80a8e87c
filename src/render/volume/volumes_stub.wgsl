// Replaces integrate_tile.wgsl for the tiles that hold only primitives.

//! import render/shaders/view.wgsl
//! requires PixelSample, Slice

const HAS_VOLUMES = false;

fn get_slice_end(tile: Tile, near: f32, has_primitives: bool) -> f32 {
    return MAX_DEPTH;
}

fn trace_slice(tile: Tile, pixel_sample: PixelSample, range: vec2f) -> Slice {
    return Slice();
}
