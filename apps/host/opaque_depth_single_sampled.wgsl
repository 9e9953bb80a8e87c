//! import host/scene_uniforms.h

@group(0) @binding(HOST_OPAQUE_DEPTH_BINDING) var opaque_depth: texture_depth_2d;

fn load_opaque_depths(pixel: vec2u) -> vec4f {
    return vec4f(textureLoad(opaque_depth, pixel, 0));
}
