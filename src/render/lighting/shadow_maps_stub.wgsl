// Replaces shadow_maps.wgsl for a view without shadow maps.

const HAS_SHADOW_MAPS = false;

fn sample_shadow_maps(point: vec3f, radius: f32) -> f32 {
    return 1.0;
}
