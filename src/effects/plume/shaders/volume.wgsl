// Defines trace_plume, the plume's entry point for the tile shading pass.

//! import effects/plume/shaders/impostor_sample.wgsl
//! import effects/plume/shaders/jet_march.wgsl
//! import effects/plume/shaders/ray_setup.wgsl
//! import effects/plume/shaders/wall_jet.wgsl

fn march_volume(ray: PlumeRay) -> MarchAccumulator {
    let is_wall_jet = instance.march_mode == MARCH_WALL_JET;
    let chord = clip_to_jet(ray.path, plume_shapes[instance.shape_index].cones, plume_shapes[instance.shape_index].length);
    let span = clip_to_wall(ray.path, intersect_spans(chord, ray.span));
    if is_empty(span) && !is_wall_jet {
        return create_accumulator();
    }
    plume = plume_shapes[instance.shape_index];
    if is_wall_jet {
        return march_wall_jet(ray.path, ray.span);
    }
    var accumulator: MarchAccumulator;
    if instance.march_mode != MARCH_FULL {
        accumulator = march_low_lod(ray.path, chord, span);
    } else {
        accumulator = march(ray.path, make_plume_step_grid(ray.path, chord), span, false);
    }
    add_nozzle_interior(&accumulator, ray.path, ray.span);
    return accumulator;
}

fn trace_plume(index: u32, view_ray: Ray) -> RaySegment {
    let ray = set_up_plume_ray(index, view_ray);
    var accumulator = create_accumulator();
    if instance.impostor_weight < 1.0 {
        accumulator = march_volume(ray);
    }
    if instance.impostor_weight > 0.0 {
        blend_impostor(&accumulator, index, ray.path, ray.span);
    }
    return convert_to_segment(accumulator, ray.depth, ray.depth_per_unit, 1.0);
}
