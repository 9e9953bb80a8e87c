// Runs the baseline march as a fragment shader, on the back faces of a proxy hull around each
// plume.

//! import bench/baseline_march.wgsl
//! import render/shaders/depth.wgsl

override SIDES: u32;

struct HullVertex {
    @builtin(position) clip: vec4f,
    @location(0) @interpolate(flat) volume_index: u32,
}

// The hull is three bands of quads: the cap at the nozzle exit, the side wall and the cap at the
// tip.
@vertex
fn hull_vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) volume_index: u32) -> HullVertex {
    let hull_instance = plume_instances[volume_index];
    let cones = plume_shapes[hull_instance.shape_index].cones;
    let length = plume_shapes[hull_instance.shape_index].length;
    let cone = select(cones.zw, cones.xy, 2.0 * (cones.x - cones.z) < (cones.w - cones.y) * length);

    let corner = (vec2u(0x32u, 0x2cu) >> vec2u(index % 6u)) & vec2u(1u);
    let ring = index / (6u * SIDES) + corner.y;
    let angle = f32((index / 6u + corner.x) % SIDES) * (6.2831853 / f32(SIDES));
    let x = select(0.0, length, ring >= 2u);
    let radius = select(0.0, (cone.x + cone.y * x) / cos(3.1415927 / f32(SIDES)), ring == 1u || ring == 2u);
    let local = vec3f(x, radius * cos(angle), radius * sin(angle));

    var point = vec3f(0.0);
    let rows = mat3x4f(hull_instance.to_x, hull_instance.to_y, hull_instance.to_z);
    for (var i = 0; i < 3; i++) {
        point += rows[i].xyz * ((local[i] - rows[i].w) / dot(rows[i].xyz, rows[i].xyz));
    }
    let pixels = (point.xy - view.ray_slope.zw * point.z) / view.ray_slope.xy;
    let clip = pixels * view.clip_per_pixel + vec2f(-1.0, 1.0) * point.z;
    return HullVertex(vec4f(clip, view.near_plane, point.z), volume_index);
}

@fragment
fn march_hull(point: HullVertex) -> @location(0) vec4f {
    let pixel = floor(point.clip.xy);
    let segment = trace_volume(point.volume_index, create_pixel_ray(pixel, load_scene_depths(vec2u(pixel)).x));
    return vec4f(segment.radiance, segment.opacity);
}
