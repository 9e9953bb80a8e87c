// An OpenGL backend cannot compile this kernel, although it may report every required limit.

@group(0) @binding(0) var depth: texture_depth_2d;
@group(0) @binding(1) var<storage, read_write> result: f32;

@compute @workgroup_size(1)
fn read_depth() {
    result = textureLoad(depth, vec2u(0u), 0);
}
