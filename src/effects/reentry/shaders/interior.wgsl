// Finds the hull's surface and its interior in the map, to keep the glow off other objects and out of cabins.

//! import effects/reentry/shaders/common.wgsl
//! import effects/reentry/shaders/occupancy.wgsl

const INTERIOR_STEPS = 24.0;

struct HullColumn {
    front_x: f32,
    mask: u32, // See occupancy.wgsl.
}

fn load_hull_column(lateral: vec2f) -> HullColumn {
    let texel = textureLoad(shock_atlas, vec2u(get_map_texel(lateral)), 1, 0);
    return HullColumn(texel.x, dot(vec3u(texel.yzw), vec3u(1u, 1u << 10u, 1u << 20u)));
}

// Returns 1 for a point on the hull, falling to 0 at about `tolerance` from it.
fn get_hull_proximity(point: vec3f, tolerance: f32) -> f32 {
    let column = load_hull_column(point.yz);
    let first = get_slice_index(point.x - 0.5 * tolerance, reentry.length);
    let last = get_slice_index(point.x + 0.5 * tolerance, reentry.length);
    let fronts = textureGather(0, shock_atlas, shock_sampler, get_map_texel(point.yz) * inverse_atlas_size, 1);
    let lead = min(min(fronts.x, fronts.y), min(fronts.z, fronts.w)) - point.x;
    return select(0.0, 1.0 - smoothstep(0.75 * tolerance, 1.5 * tolerance, lead), (column.mask << (31u - last)) >> (31u - last + first) != 0u);
}

fn is_inside_hull(point: vec3f) -> bool {
    let column = load_hull_column(point.yz);
    return point.x > column.front_x && is_between_surfaces(column.mask, point.x, reentry.length);
}

// Removes the beginning of `span` if that is inside the hull. The result is empty if the span ends at the hull's wall.
fn clip_to_exterior(path: VolumeRay, span: vec2f) -> vec2f {
    var t = span.x;
    // The hull is within a unit sphere. Each step halves once the ray has passed the surface.
    var step = 2.0 / (INTERIOR_STEPS - 8.0);
    var has_left = false;
    for (var i = 0.0; i < INTERIOR_STEPS; i += 1.0) {
        let is_inside = is_inside_hull(path.origin + path.direction * t);
        if i == 0.0 && !is_inside {
            return span;
        }
        has_left = has_left || !is_inside;
        step *= select(1.0, 0.5, has_left);
        t += select(-step, step, is_inside);
    }
    // The map overstates the hull by about a texel.
    return vec2f(select(max(t - reentry.texel_size, span.x), span.y, span.y < t + 3.0 * reentry.texel_size), span.y);
}
