// Replaces transparency_layers.wgsl for a view without transparent surfaces.

//! import render/shaders/view.wgsl

const HAS_TRANSPARENCY = false;

fn get_surface_transmittance(pixel: vec2u, depth: f32) -> f32 {
    return 1.0;
}

fn begin_surfaces(pixel: vec2u) {
}

fn pass_surfaces(depth: f32) -> f32 {
    return MAX_DEPTH;
}

fn get_front_surfaces(depth: f32, softness: f32) -> vec4f {
    return vec4f(0.0);
}

fn get_passed_surfaces() -> vec4f {
    return vec4f(0.0);
}

fn has_surface_edge(first: vec2u, depths: vec2f, tolerance: f32) -> bool {
    return false;
}
