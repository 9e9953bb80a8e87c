// Replaces transmittance_lookup.wgsl in the emit kernels' first run, which lists primitives. That run splats
// too, unless something could attenuate the splats.

//! import render/shaders/view.wgsl

const IS_LIST_RUN = true;

fn is_splat_run() -> bool {
    return view.transmittance_map_id == 0u;
}

fn sample_transmittance(pixel: vec2u, depth: f32) -> f32 {
    return 1.0;
}
