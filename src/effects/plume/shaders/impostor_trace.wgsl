// Traces the columns of each impostor. One invocation integrates one column, with the field at full detail.

//! import assets/noise_texture.h
//! import effects/plume/shaders/impostor.wgsl
//! import effects/plume/shaders/jet_march.wgsl
//! import effects/plume/shaders/ray_setup.wgsl
//! import effects/plume/shaders/wall_jet.wgsl
//! import gpu/shaders/quaternion.wgsl

const plume_first_binding = NOISE_BINDING_COUNT;

@group(1) @binding(plume_first_binding + PLUME_IMPOSTORS_BINDING) var impostors_out: texture_storage_2d<rgba32uint, write>;

const GOLDEN_RATIO = 0.618034;
const NOZZLE_SAMPLE_COUNT = 48.0;

fn march_impostor_ray(path: VolumeRay) -> MarchAccumulator {
    if instance.march_mode == MARCH_WALL_JET {
        return march_wall_jet(path, vec2f(-1e30, 1e30));
    }
    let chord = clip_to_jet(path, plume.cones, plume.length);
    let span = clip_to_wall(path, chord);
    if is_empty(span) {
        return create_accumulator();
    }
    return march(path, make_plume_step_grid(path, chord), span, false);
}

// Returns a bound on v within the range `ends` of u. The cone's section at x covers u = x sine +- radius cosine.
fn get_column_half_width(ends: vec2f) -> f32 {
    let cone = instance.impostor_bounds;
    let cosine = abs(instance.impostor_view.x);
    let advance = max(instance.impostor_view.y - abs(cone.z) * cosine, 1e-6);
    let x = select(ends.x - cone.y * cosine, ends.y + cone.y * cosine, cone.z >= 0.0) / advance;
    return cone.y + cone.z * select(clamp(x, 0.0, cone.x), f32(cone.z > 0.0) * cone.x, advance == 1e-6);
}

// Returns sample `index` of `count` on the nozzle's exit, from a Fibonacci spiral.
fn get_exit_point(index: f32, count: f32) -> vec3f {
    return vec3f(EXIT_PLANE, get_circle_point(index * GOLDEN_RATIO) * ((1.0 + plume.outline_margin) * sqrt((index + 0.5) / count)));
}

// Returns the radiance of the nozzle's interior, integrated over its image.
fn integrate_nozzle(direction: vec3f) -> vec3f {
    var accumulator = create_accumulator();
    for (var i = 0.0; i < NOZZLE_SAMPLE_COUNT; i += 1.0) {
        add_nozzle_interior(&accumulator, VolumeRay(get_exit_point(i, NOZZLE_SAMPLE_COUNT), direction, 0.05, 0.0), vec2f(-1.0, 1.0));
    }
    let radius = 1.0 + plume.outline_margin;
    return accumulator.radiance * (0.5 * TAU * radius * radius * abs(direction.x) / NOZZLE_SAMPLE_COUNT);
}

// The volume is nearly symmetric, so consecutive rays sample alternate sides, and each represents both.
fn trace_column(column: u32) -> ImpostorColumn {
    let axes = get_impostor_axes();
    let columns = get_column_grid();
    let ends = vec2f(get_cell_start(columns, f32(column)), get_cell_start(columns, f32(column) + 1.0));
    let half_width = get_column_half_width(ends);
    let ray_count = instance.impostor_ray_count;
    let rows = create_step_grid(0.0, min(instance.impostor_focus + abs(ends.x + ends.y) / 8.0, half_width / 3.0), vec2f(0.0, half_width), ray_count);
    axial_footprint = min((ends.y - ends.x) / (instance.impostor_view.y + 1e-6), plume.length / 12.0);
    var sums = vec4f(0.0);
    var variances = vec2f(0.0);
    var depth_moments = vec3f(0.0);
    var transmittance = 0.0;
    for (var row = 0u; f32(row) < ray_count; row++) {
        let v = get_cell_start(rows, f32(row) + 0.5) * select(1.0, -1.0, (row + column) % 2u == 0u);
        let u = mix(ends.x, ends.y, fract(0.5 + f32(row) * GOLDEN_RATIO * f32(instance.turbulence_level > 0.0)));
        let origin = select(axes * vec3f(u, v, 0.0), get_exit_point(f32(row), ray_count), column == instance.impostor_column_count);
        let ray = march_impostor_ray(VolumeRay(origin, axes[2], 0.0, 0.0));
        let area = 2.0 * (ends.y - ends.x) * (get_cell_start(rows, f32(row) + 1.0) - get_cell_start(rows, f32(row)));
        sums += vec4f(ray.radiance, ray.opacity_moments.x) * area;
        variances += vec2f(sum_radiance(ray.radiance), ray.opacity_moments.x) * (area * v * v);
        depth_moments += (ray.radiance_moments + ray.opacity_moments) * area;
        transmittance += ray.transmittance / ray_count;
    }
    if column != instance.impostor_column_count {
        let depth = moments_to_depth(depth_moments, 0.0, 1.0);
        return ImpostorColumn(sums * instance.impostor_gain, vec4f(variances / max(vec2f(sum_radiance(sums.rgb), sums.a), vec2f(1e-30)), depth.x, sqrt(depth.y)));
    }
    if instance.march_mode == MARCH_WALL_JET || axes[2].x >= 0.0 {
        return ImpostorColumn();
    }
    // It is moved toward the camera, so that a mesh that caps the exit does not occlude it.
    return ImpostorColumn(vec4f(integrate_nozzle(axes[2]) * (transmittance * instance.impostor_gain), 0.0), vec4f(0.16, 0.16, -1.0, 0.0));
}

@compute @workgroup_size(MAX_IMPOSTOR_COLUMNS)
fn trace_impostors(@builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) group_counts: vec3u, @builtin(local_invocation_index) column: u32) {
    let index = group.y * group_counts.x + group.x;
    if index >= arrayLength(&plume_instances) || plume_instances[index].impostor_weight == 0.0 || column > plume_instances[index].impostor_column_count {
        return;
    }
    instance = plume_instances[index];
    instance.step_count = 1.0 + instance.impostor_ray_count;
    instance.turbulence_level = instance.impostor_turbulence_level;
    plume = plume_shapes[instance.shape_index];
    set_axial_alignment(get_impostor_axes()[2]);
    textureStore(impostors_out, get_column_texel(index, column), pack_column(trace_column(column)));
}
