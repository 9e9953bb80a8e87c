// The baseline of the re-entry row: five copies of the hull, displaced along the normals and
// downstream, and three tubes behind it. All blend additively, fade near the scene depth, and use
// the library's baked noise.

//! import assets/noise_baked.wgsl
//! import bench/shells.h
//! import gpu/shaders/noise.wgsl
//! import gpu/shaders/quaternion.wgsl
//! import render/shaders/depth.wgsl
//! import render/shaders/view.wgsl

@group(0) @binding(EVENT_BINDING) var<uniform> event: Event;

struct ShellVertex {
    @builtin(position) clip: vec4f,
    @location(0) view_position: vec3f,
    @location(1) normal: vec3f,
    @location(2) local: vec3f,
    @location(3) @interpolate(flat) layer: f32,
}

fn make_shell_vertex(world: vec3f, normal: vec3f, local: vec3f, layer: u32) -> ShellVertex {
    let view_position = world_to_view(world);
    return ShellVertex(view.projection * vec4f(view_position, 1.0), view_position, world_to_view(normal), local, f32(layer));
}

@vertex
fn shell_vertex(@location(0) position: vec3f, @location(1) local_normal: vec3f, @builtin(instance_index) layer: u32) -> ShellVertex {
    let normal = rotate(event.rotation, local_normal);
    let displacement = 0.02 * event.radius * (1.0 + f32(layer));
    let downstream_weight = 1.0 - saturate(-dot(normal, event.flow));
    let offset = rotate(event.rotation, position) + normal * displacement + event.flow * (3.0 * displacement * downstream_weight);
    return make_shell_vertex(event.position + offset, normal, offset / event.radius, layer);
}

// Each instance is a triangle strip for one ring of a tube. Tube 0 is the core, 1 the haze and 2
// the lobes.
@vertex
fn tube_vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) instance: u32) -> ShellVertex {
    let layer = instance / TUBE_RINGS;
    let t = f32(instance % TUBE_RINGS + index % 2u) / f32(TUBE_RINGS);
    let direction = get_circle_point(f32(index / 2u) / f32(TUBE_SIDES));
    let tangent = normalize(cross(event.flow, vec3f(0.0, 0.0, 1.0)));
    let normal = tangent * direction.x + cross(event.flow, tangent) * direction.y;
    let radius = event.radius * array(0.35, 0.8, 0.6)[layer] * (1.0 + 2.0 * t);
    let world = event.position + event.flow * (event.radius + event.wake_length * t) + normal * radius;
    return make_shell_vertex(world, normal, vec3f(t, direction), layer);
}

fn sample_filaments(point: vec3f, layer: f32) -> f32 {
    let noise_offset = vec3f(event.time * (0.3 + 0.1 * layer), layer * 0.37, 0.0);
    return saturate(0.5 + sample_eddy_noise(point - noise_offset).x + 0.5 * sample_eddy_noise(3.0 * point - noise_offset).x);
}

fn apply_depth_fade(input: ShellVertex, radiance: vec3f) -> vec4f {
    return vec4f(radiance * saturate((load_scene_depths(vec2u(input.clip.xy)).x - input.view_position.z) / (0.02 * event.radius)), 0.0);
}

@fragment
fn shade_shell(input: ShellVertex) -> @location(0) vec4f {
    let normal = normalize(input.normal);
    let facing = -dot(normal, world_to_view(event.flow));
    let grazing = 1.0 - abs(dot(normal, normalize(input.view_position)));
    let mask = smoothstep(0.18, 0.96, facing);
    let band = 1.0 - smoothstep(0.0, 0.3, abs(facing - 0.2));
    let noise = sample_filaments(input.local * vec3f(0.1, 0.4, 0.4), input.layer);
    return apply_depth_fade(input, vec3f(1.0, 0.5, 0.25) * mask * (0.4 + grazing) + vec3f(0.5, 0.06, 0.2) * (grazing * grazing + band) * noise);
}

@fragment
fn shade_tube(input: ShellVertex) -> @location(0) vec4f {
    let thickness = abs(dot(normalize(input.normal), normalize(input.view_position)));
    let end_fade = smoothstep(0.0, 0.1, input.local.x) * (1.0 - input.local.x);
    let color = mix(vec3f(1.0, 0.3, 0.1), vec3f(0.3, 0.04, 0.12), saturate(input.layer));
    return apply_depth_fade(input, color * (thickness * thickness * end_fade * sample_filaments(input.local * 0.3, input.layer)));
}
