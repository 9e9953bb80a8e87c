// Integrates the volumes of a tile into ray segments.

//! import render/fog/fog.wgsl
//! import render/shaders/depth.wgsl
//! import render/volume/ray_segment.wgsl
//! requires OUTPUTS, PixelSample, Slice, get_motion_weight, trace_volume

const HAS_VOLUMES = true;

@group(0) @binding(TILE_VOLUMES_BINDING) var<storage, read> tile_volumes: array<u32>;
@group(0) @binding(PREVIOUS_TRANSFORMS_BINDING) var<storage, read> previous_transforms: array<mat3x4f>;

// The generated trace_volume calls this.
fn get_first_volume(type_index: u32) -> u32 {
    return u32(view.first_volumes[type_index / 4u][type_index % 4u]);
}

// The weighted motion of the current slice, as in RayAccumulator.motion.
var<private> volume_motion: vec3f;

// Returns the point of `ray` at the mean depth of the segment's radiance and opacity.
fn get_mean_point(ray: Ray, segment: RaySegment) -> vec3f {
    let depth = merge_depths(segment.radiance_depth, sum_radiance(segment.radiance), segment.opacity_depth, segment.opacity).x;
    return ray.origin + ray.direction * max(depth, ray.near);
}

fn accumulate_motion(entry: u32, ray: Ray, segment: RaySegment) {
    let point = get_mean_point(ray, segment);
    volume_motion += vec3f(compute_motion_vector(vec4f(point, 1.0) * previous_transforms[entry], point), 1.0) * get_motion_weight(segment.radiance, segment.opacity);
}

// Traces the tile's volumes that touch any block in the mask `blocks`.
fn trace_volumes(tile: Tile, blocks: u32, unclipped_ray: Ray) -> RaySegment {
    var ray = unclipped_ray;
    var total = RaySegment();
    for (var i = 0u; i < tile.volume_count; i++) {
        let entry = tile_volumes[tile.first_volume + i];
        if ((entry >> 16u) & blocks) != 0u {
            var segment = trace_volume(entry & 0xffffu, ray);
            if HAS_FOG && !is_segment_empty(segment) {
                let fog = compute_fog(get_mean_point(ray, segment), segment.opacity > 0.0);
                segment = apply_medium(segment, fog.transmittance, fog.inscatter);
            }
            if OUTPUTS && view.has_motion != 0u && !is_segment_empty(segment) {
                accumulate_motion(entry & 0xffffu, ray, segment);
            }
            if is_segment_empty(total) {
                total = segment;
            } else if !is_segment_empty(segment) {
                total = merge_segments(total, segment);
            }
            let opaque_depth = total.opacity_depth.x + 4.0 * sqrt(total.opacity_depth.y);
            ray.far = select(ray.far, min(ray.far, opaque_depth), total.opacity > 0.995);
        }
    }
    return total;
}

// Returns the depth at which the slice that begins at `near` ends. With `has_primitives`, volumes that are
// disjoint in depth get separate slices, because a primitive may lie between them.
fn get_slice_end(tile: Tile, near: f32, has_primitives: bool) -> f32 {
    let slice_count = select(1u, view.slice_count, tile.volume_count > 1u);
    let thickness = (tile.max_depth - max(tile.min_depth, view.near_plane)) / f32(slice_count);
    let uniform_end = select(tile.max_depth, near + thickness, near + thickness > near && near + 1.01 * thickness < tile.max_depth);
    let splits = select(vec3f(MAX_DEPTH), tile.depth_splits, vec3(has_primitives) & (tile.depth_splits > vec3f(near)));
    return min(min(uniform_end, splits.x), min(splits.y, splits.z));
}

// A multisampled pixel on a silhouette is traced to its nearest surface, and then to its farthest, weighted
// by the fraction of its samples that pass the nearest.
fn trace_slice(tile: Tile, pixel_sample: PixelSample, range: vec2f) -> Slice {
    let depths = min(pixel_sample.depths, vec4f(tile.max_depth));
    let nearest = min(min(depths.x, depths.y), min(depths.z, depths.w));
    let farthest = max(max(depths.x, depths.y), max(depths.z, depths.w));
    let is_silhouette = farthest - nearest > 0.25 * tile.min_feature_size;
    let far_coverage = dot(vec4f(depths > vec4f(0.5 * (nearest + farthest))), vec4f(0.25));

    var total = RaySegment();
    var ray = create_pixel_ray(pixel_sample.pixel, nearest);
    ray.near = range.x;
    ray.cover = select(1.0, 1.0 - far_coverage, is_silhouette);
    volume_motion = vec3f(0.0);
    for (var part = 0u; part < min(DEPTH_SAMPLES, 2u); part++) {
        ray.far = min(range.y, ray.surface);
        if ray.far > ray.near && total.opacity < 1.0 - MIN_TRANSMITTANCE {
            let segment = trace_volumes(tile, pixel_sample.blocks, ray);
            if part == 0u {
                total = segment;
            } else {
                total = stack_segments(total, segment, far_coverage);
            }
        }
        ray.near = max(range.x, nearest);
        ray.surface = select(nearest, farthest, is_silhouette);
        ray.cover = 1.0;
    }
    total.radiance *= view.exposure;
    return Slice(total, volume_motion.xy / (volume_motion.z + 1e-20));
}
