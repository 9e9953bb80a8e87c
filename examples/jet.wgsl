// Draws the jet of jet.c from flat triangles. Its nose points along +X, and its nozzle is at the origin.

struct Uniforms {
    view: mat4x4f,
    projection: mat4x4f,
    camera_offset: vec4f, // The camera's position relative to the jet.
}

@group(0) @binding(0) var<uniform> uniforms: Uniforms;

struct Vertex {
    @builtin(position) clip_position: vec4f,
    @location(0) position: vec3f,
}

// This is the half with positive Z. Instance 1 mirrors it.
const VERTICES = array(
    vec3f(13, 0, 0), vec3f(5, 1, 0), vec3f(5, 0, 1),
    vec3f(13, 0, 0), vec3f(5, -0.7, 0), vec3f(5, 0, 1),
    vec3f(5, 1, 0), vec3f(5, 0, 1), vec3f(0, 0.4, 0),
    vec3f(5, 0, 1), vec3f(0, 0, 0.4), vec3f(0, 0.4, 0),
    vec3f(5, -0.7, 0), vec3f(5, 0, 1), vec3f(0, -0.4, 0),
    vec3f(5, 0, 1), vec3f(0, 0, 0.4), vec3f(0, -0.4, 0),
    vec3f(8.5, 0, 0), vec3f(2, 0, 0), vec3f(2, 0, 4.5), // the wing
    vec3f(4, 0.5, 0), vec3f(0.8, 0.4, 0), vec3f(0.2, 2.8, 0), // the fin
);

@vertex
fn vertex_main(@builtin(vertex_index) vertex: u32, @builtin(instance_index) instance: u32) -> Vertex {
    let position = VERTICES[vertex] * vec3f(1, 1, 1 - 2 * f32(instance));
    let view_position = uniforms.view * vec4f(position - uniforms.camera_offset.xyz, 0);
    return Vertex(uniforms.projection * vec4f(view_position.xyz, 1), position);
}

@fragment
fn fragment_main(input: Vertex) -> @location(0) vec4f {
    let normal = normalize(cross(dpdy(input.position), dpdx(input.position)));
    let diffuse = max(dot(normal, normalize(vec3f(0.5, 0.7, 0.5))), 0.0);
    return vec4f(vec3f(0.09, 0.1, 0.125) * (0.2 + diffuse * diffuse * 1.5), 1);
}
