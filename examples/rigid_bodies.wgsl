// Draws boxes lit by the sun. Positions are relative to the camera.

struct Box {
    center: vec4f,
    rotation: vec4f,
    half_size: vec4f,
    color: vec4f,
}

struct Scene {
    view: mat4x4f,
    projection: mat4x4f,
    boxes: array<Box, 11>,
}

@group(0) @binding(0) var<uniform> scene: Scene;

struct VertexOutput {
    @builtin(position) clip: vec4f,
    @location(0) color: vec3f,
}

fn rotate(q: vec4f, v: vec3f) -> vec3f {
    return v + 2.0 * cross(q.xyz, cross(q.xyz, v) + q.w * v);
}

@vertex
fn vertex_main(@builtin(vertex_index) index: u32, @builtin(instance_index) instance: u32) -> VertexOutput {
    let box = scene.boxes[instance];
    let face = index / 6u;
    let normal = vec3f(vec3u(face % 3u) == vec3u(0u, 1u, 2u)) * select(-1.0, 1.0, face < 3u);
    let corner = (0x312210u >> (4u * (index % 6u))) & 3u;
    let local = normal + normal.yzx * (2.0 * f32(corner & 1u) - 1.0) + normal.zxy * (f32(corner & 2u) - 1.0);
    let position = box.center.xyz + rotate(box.rotation, local * box.half_size.xyz);
    let irradiance = 0.15 + saturate(dot(rotate(box.rotation, normal), vec3f(0.5, 0.7, 0.5)));
    return VertexOutput(scene.projection * vec4f((scene.view * vec4f(position, 0.0)).xyz, 1.0), box.color.rgb * irradiance);
}

@fragment
fn fragment_main(input: VertexOutput) -> @location(0) vec4f {
    return vec4f(input.color, 1.0);
}
