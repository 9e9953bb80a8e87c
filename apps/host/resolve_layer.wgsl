// Reduces the multisampled selection of a transparent layer to the nearest instance in each pixel.

//! import gpu/shaders/fullscreen.wgsl

@group(0) @binding(0) var sample_instances: texture_multisampled_2d<u32>;
@group(0) @binding(1) var sample_depths: texture_depth_multisampled_2d;

struct NearestInstance {
    @location(0) index: u32,
    @builtin(frag_depth) depth: f32,
}

@fragment
fn resolve_selection(point: ScreenPoint) -> NearestInstance {
    let pixel = vec2u(point.pixel.xy);
    var nearest = NearestInstance();
    for (var i = 0u; i < 4u; i++) {
        let depth = textureLoad(sample_depths, pixel, i);
        if depth > nearest.depth {
            nearest = NearestInstance(textureLoad(sample_instances, pixel, i).r, depth);
        }
    }
    return nearest;
}
