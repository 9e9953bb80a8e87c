// Bounds and marches the free jet.

//! import effects/plume/shaders/density_field.wgsl
//! import effects/plume/shaders/inputs.wgsl
//! import render/volume/raymarch.wgsl

// The step count follows the length of `chord` in plume widths, and steps are shortest near the nozzle, where the
// plume is narrowest. They depend on the whole chord, so that an occluder does not move them.
fn make_plume_step_grid(path: VolumeRay, chord: vec2f) -> StepGrid {
    let apex = path.origin + vec3f(plume.apex_distance, 0.0, 0.0);
    let focus = -dot(apex, path.direction);
    let focus_radius = max(length(apex + path.direction * focus), 0.5 * plume.apex_distance);

    let x = path.origin.x + path.direction.x * 0.5 * (chord.x + chord.y);
    let width = 2.0 * min(plume.cones.x + plume.cones.y * x, plume.cones.z + plume.cones.w * x);
    let scaled_chord = path.direction * (chord.y - chord.x) / vec3f(plume.axial_feature, width, width);
    return create_step_grid(focus, focus_radius, chord, clamp(instance.step_count * length(scaled_chord), 1.0, MAX_PLUME_STEPS));
}

// Returns a radius that the eroded surface rarely exceeds.
fn get_low_lod_radius(x: f32) -> f32 {
    return get_body_radius(x) * mix(get_mean_surface(x), 1.0 - 0.08 * get_erosion_depth(x), saturate(instance.turbulence_level));
}

// Marches a circular plume that is small on screen. The ray is clipped to a cone that fits the body within
// `bounds`, so a few equal steps suffice, and there is no empty space to skip.
fn march_low_lod(path: VolumeRay, bounds: vec2f, span: vec2f) -> MarchAccumulator {
    let ends = path.origin.x + path.direction.x * bounds;
    let x = 0.5 * (ends.x + ends.y);
    let radii = vec3f(get_low_lod_radius(ends.x), get_low_lod_radius(ends.y), get_low_lod_radius(x));
    let radius = max(0.5 * (radii.x + radii.y), radii.z);
    let delta_x = ends.y - ends.x;
    let slope = (radii.y - radii.x) * delta_x / (delta_x * delta_x + 1e-4);
    var centered = path;
    centered.origin = vec3f(path.origin.x, get_centerline_offset(x, path.origin.yz));
    let chord = clip_to_cone(centered, vec2f(radius - slope * x, slope), bounds);
    if !(chord.x < chord.y) {
        return create_accumulator();
    }
    let feature_sizes = vec3f(plume.axial_feature, vec2f(2.0 * radius));
    let scaled_chord = path.direction * (chord.y - chord.x) / feature_sizes;
    let step_count = clamp(ceil(instance.step_count * length(scaled_chord)), 2.0, MAX_PLUME_STEPS);
    return march(path, create_uniform_grid(chord, step_count), intersect_spans(chord, span), true);
}

fn clip_to_wall(path: VolumeRay, span: vec2f) -> vec2f {
    let slope = dot(instance.wall.xyz, path.direction);
    let t = -dot(instance.wall, vec4f(path.origin, 1.0)) / select(slope, 1e-12, abs(slope) < 1e-12);
    return intersect_spans(span, select(vec2f(t, 1e30), vec2f(-1e30, t), slope <= -1e-12));
}

// `cones` and `length` are those of PlumeShape.
fn clip_to_jet(path: VolumeRay, cones: vec4f, length: f32) -> vec2f {
    return clip_to_cone(path, cones.zw, clip_to_cone(path, cones.xy, clip_to_length(path, length)));
}
