// Defines trace_reentry, the re-entry's entry point for the tile shading pass. An instance's first volume has the
// wall and the sheath, and its second the wake. Plasma emits but does not absorb.

//! import effects/reentry/shaders/common.wgsl
//! import effects/reentry/shaders/interior.wgsl
//! import effects/reentry/shaders/sheath.wgsl
//! import effects/reentry/shaders/wake.wgsl
//! import effects/reentry/shaders/wall.wgsl
//! import render/shaders/view.wgsl
//! import render/volume/local_ray.wgsl
//! requires reentry_first_binding

@group(1) @binding(reentry_first_binding + VOLUME_REENTRIES_BINDING) var<storage, read> reentries: array<ReentryInstance>;

fn trace_reentry(index: u32, ray: Ray) -> RaySegment {
    reentry = reentries[index / VOLUMES_PER_REENTRY];
    let local = to_local(mat3x4f(reentry.to_x, reentry.to_y, reentry.to_z), ray);
    let path = VolumeRay(local.origin, local.direction, get_pixel_size(local.depth) / reentry.unit_length, 0.0);
    let visible_span = get_local_span(local, view.near_plane, ray.surface);
    let slice = get_local_span(local, ray.near, ray.far);

    var accumulator = create_accumulator();
    if index % VOLUMES_PER_REENTRY == 1u {
        trace_wake(&accumulator, path, visible_span, slice);
    } else {
        inverse_atlas_size = 1.0 / vec2f(textureDimensions(shock_atlas));
        var outside_span = visible_span;
        if reentry.is_camera_near != 0u {
            outside_span = clip_to_exterior(path, visible_span);
        }
        trace_sheath(&accumulator, path, outside_span, slice);
        if ray.far == ray.surface && !is_empty(outside_span) {
            shade_wall(&accumulator, ray, path, visible_span.y);
        }
    }
    return convert_to_segment(accumulator, local.depth, local.depth_per_unit, reentry.volume_gain);
}
