// Replaces fog_volume.wgsl for a view without a fog volume.

//! import render/fog/fog_sample.wgsl

const HAS_FOG_VOLUME = false;

fn add_volume_fog(fog: Fog, point: vec3f) -> Fog {
    return fog;
}
