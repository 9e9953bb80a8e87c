// Sweeps a sphere along a parabola against a shape, in the shape's local space.

//! import physics/layout.h
//! import physics/shaders/bvh.wgsl

// Conservative advancement reports a contact if it has not converged after this many iterations.
const MAX_ADVANCE_COUNT = 24;

// The parabola start + t * tangent + t^2 * curvature, for t from 0 to 1.
struct Trajectory {
    start: vec3f,
    tangent: vec3f,
    curvature: vec3f,
}

fn evaluate_trajectory(path: Trajectory, t: f32) -> vec3f {
    return path.start + t * (path.tangent + t * path.curvature);
}

fn enclose_trajectory(path: Trajectory, radius: vec3f) -> SweptBox {
    let half_chord = 0.5 * (path.tangent + path.curvature);
    return SweptBox(path.start + half_chord, half_chord, radius + 0.25 * abs(path.curvature));
}

struct SweptSphere {
    path: Trajectory,
    radius: f32,
    anchor: vec3f, // The origin of `path` in the shape's local space.
    rounding_error: vec3f, // A bound on the position's error along each axis.
}

// The earliest contact found so far. `normal` is zero until there is one.
struct SweepHit {
    fraction: f32, // The trajectory's parameter.
    normal: vec3f,
    penetration: f32, // The distance along `normal` to where the sphere just touches.
}

// The triangle `a`, `b`, `c`; or the box from `a` to `c`, which may be unbounded, with the corner radius `b.x`. If
// `has_power`, `b.y` is the `power` of an ew_collider_patch.
struct ConvexShape {
    has_power: bool,
    a: vec3f,
    b: vec3f,
    c: vec3f,
}

fn make_triangle(a: vec3f, b: vec3f, c: vec3f, anchor: vec3f) -> ConvexShape {
    return ConvexShape(false, a - anchor, b - anchor, c - anchor);
}

// Returns the outward normal in xyz, and the signed distance in w.
fn get_box_distance(shape: ConvexShape, point: vec3f) -> vec4f {
    let is_mirrored = shape.a - point > point - shape.c;
    let excess = max(shape.a - point, point - shape.c);
    let max_excess = max(max(excess.x, excess.y), excess.z);
    let outside = max(excess, vec3f(0.0));
    let face = select(select(vec3f(0.0, 0.0, 1.0), vec3f(1.0, 0.0, 0.0), excess.x == max_excess),
        vec3f(0.0, 1.0, 0.0), excess.y == max_excess);
    let distance = length(outside);
    let nearest =
        select(vec4f(outside / distance, distance), vec4f(face, max_excess), max_excess < 1e-15);
    var surface_distance = nearest.w - shape.b.x;
    if shape.has_power && max_excess > 0.0 {
        // This is (distance^2 - radius^2) / (distance + radius), in which no large terms cancel.
        let nearest_to_anchor = clamp(vec3f(0.0), shape.a, shape.c);
        let change = point - (clamp(point, shape.a, shape.c) - nearest_to_anchor);
        surface_distance = (shape.b.y + dot(change, change - 2.0 * nearest_to_anchor)) / (distance + shape.b.x);
    }
    return vec4f(select(nearest.xyz, -nearest.xyz, is_mirrored), surface_distance);
}

// Returns the vector from the nearest point of `edge` to the point at `offset` from its start.
fn get_edge_offset(offset: vec3f, edge: vec3f) -> vec3f {
    return offset - edge * saturate(dot(offset, edge) / dot(edge, edge));
}

fn select_shorter(a: vec3f, b: vec3f) -> vec3f {
    return select(b, a, dot(a, a) < dot(b, b));
}

// Returns the normal toward `point` in xyz, and the distance in w.
fn get_triangle_distance(shape: ConvexShape, point: vec3f) -> vec4f {
    let edges = mat3x3f(shape.b - shape.a, shape.c - shape.b, shape.a - shape.c);
    let offsets = mat3x3f(point - shape.a, point - shape.b, point - shape.c);
    let face = cross(edges[0], edges[1]);
    let sides = face * mat3x3f(cross(edges[0], offsets[0]), cross(edges[1], offsets[1]),
        cross(edges[2], offsets[2]));
    let edge_offset = select_shorter(
        select_shorter(get_edge_offset(offsets[0], edges[0]), get_edge_offset(offsets[1], edges[1])),
        get_edge_offset(offsets[2], edges[2]));
    let is_over_face = all(sides >= vec3f(0.0)) || dot(edge_offset, edge_offset) < 1e-30;
    let outward = select(edge_offset, select(face, -face, dot(face, offsets[0]) < 0.0), is_over_face);
    let normal = outward * inverseSqrt(dot(outward, outward) + 1e-37);
    return vec4f(normal, dot(normal, select(edge_offset, offsets[0], is_over_face)));
}

// Conservative advancement: the shape lies behind the tangent plane at its nearest point, so the
// sphere can advance to that plane. A face needs one iteration, and an edge a few. Only penetration
// beyond the rounding error is a contact, so a sphere that slides along a surface reports none.
fn sweep_convex(
    is_triangle: bool,
    shape: ConvexShape,
    sphere: SweptSphere,
    hit: ptr<function, SweepHit>,
) {
    // A triangle's plane has the rounding error of its vertices.
    let rounding_error = max(sphere.rounding_error,
        CONTACT_ERROR * f32(is_triangle) * max(abs(shape.a), max(abs(shape.b), abs(shape.c))));
    var t = 0.0;
    for (var i = 0; i <= MAX_ADVANCE_COUNT; i++) {
        let point = evaluate_trajectory(sphere.path, t);
        var nearest: vec4f;
        if is_triangle {
            nearest = get_triangle_distance(shape, point);
        } else {
            nearest = get_box_distance(shape, point);
        }
        let tolerance = dot(abs(nearest.xyz), rounding_error);
        // After a further s, the distance to the plane is gap + s * (rate + s * curvature).
        let gap = nearest.w - max(sphere.radius, 3.0 * tolerance);
        let rate = dot(nearest.xyz, sphere.path.tangent + 2.0 * t * sphere.path.curvature);
        let curvature = dot(nearest.xyz, sphere.path.curvature);
        let remaining = (*hit).fraction - t;
        let closest = select(remaining, clamp(-0.5 * rate / curvature, 0.0, remaining), curvature > 0.0);
        if !(min(gap, gap + closest * (rate + closest * curvature)) < -tolerance) {
            return;
        }
        if gap < -tolerance || (gap < -0.5 * tolerance && rate < 0.0) || i == MAX_ADVANCE_COUNT {
            let correction = select(0.0, clamp(-gap / rate, -t, 0.0), rate < 0.0);
            *hit = SweepHit(t + correction, nearest.xyz,
                max(-gap - correction * (rate + correction * curvature), 0.0));
            return;
        }
        let clearance = gap + 0.875 * tolerance;
        let root = sqrt(max(rate * rate - 4.0 * curvature * clearance, 0.0));
        let advance =
            select((rate + root) / (-2.0 * curvature), 2.0 * clearance / (root - rate), rate < 0.0);
        t += clamp(advance, 0.0, remaining);
        if !(advance > 0.0) {
            i = MAX_ADVANCE_COUNT - 1;
        }
    }
}

fn enclose_swept_sphere(sphere: SweptSphere) -> SweptBox {
    let error = sphere.rounding_error;
    let path = Trajectory(sphere.path.start + sphere.anchor, sphere.path.tangent, sphere.path.curvature);
    return enclose_trajectory(path,
        sphere.radius + 4.0 * (error.x + error.y + error.z) + CONTACT_ERROR * abs(sphere.anchor));
}

// `surface` is the row of an ew_surface_header.
fn sweep_mesh(surface: u32, sphere: SweptSphere, hit: ptr<function, SweepHit>) {
    let query = enclose_swept_sphere(sphere);
    let first_vertex = surface + surfaces[surface + SURFACE_MIN_ROW].w;
    var traversal = begin_traversal(true, surface + SURFACE_HEADER_ROW_COUNT, query);
    var leaf = 0u;
    for (var i = 0u; i < get_row_count(true); i++) {
        if leaf % BVH_LEAF_STRIDE == 0u {
            leaf = find_next_leaf(true, &traversal, query);
        }
        if leaf == 0u {
            break;
        }
        leaf--;
        let row = first_vertex + 3u * (leaf / BVH_LEAF_STRIDE + leaf % BVH_LEAF_STRIDE);
        let shape = make_triangle(load_floats(true, row).xyz, load_floats(true, row + 1u).xyz,
            load_floats(true, row + 2u).xyz, sphere.anchor);
        sweep_convex(true, shape, sphere, hit);
    }
}

// Visits each row of cells that the path crosses, and in it the cells that the path overlaps.
fn sweep_heightfield(surface: u32, sphere: SweptSphere, hit: ptr<function, SweepHit>) {
    let query = enclose_swept_sphere(sphere);
    let box_min = load_floats(true, surface + SURFACE_MIN_ROW).xyz;
    let box_max = load_floats(true, surface + SURFACE_MAX_ROW).xyz;
    if !overlaps_aabb(query, box_min, box_max) {
        return;
    }
    let column_count = surfaces[surface + SURFACE_MIN_ROW].w;
    let last = vec2f(vec2u(column_count, surfaces[surface + SURFACE_MAX_ROW].w) - 2u);
    let cell_size = (box_max.xz - box_min.xz) / (last + 1.0);
    let midpoint = (query.midpoint.xz - box_min.xz) / cell_size;
    let half_segment = query.half_segment.xz / cell_size;
    let padding = query.padding.xz / cell_size;
    let rows = vec2u(clamp(midpoint.y + vec2f(-1.0, 1.0) * (abs(half_segment.y) + padding.y),
        vec2f(0.0), last.yy));
    for (var z = rows.x; z <= min(rows.y, MAX_HEIGHTFIELD_SIZE); z++) {
        let crossings = (f32(z) - midpoint.y + vec2f(-padding.y, 1.0 + padding.y))
            / select(half_segment.y, 1e-20, abs(half_segment.y) < 1e-20);
        let ends = midpoint.x + half_segment.x * clamp(crossings, vec2f(-1.0), vec2f(1.0));
        let columns = vec2u(clamp(
            vec2f(min(ends.x, ends.y) - padding.x, max(ends.x, ends.y) + padding.x),
            vec2f(0.0), last.xx));
        for (var x = columns.x; x <= min(columns.y, MAX_HEIGHTFIELD_SIZE); x++) {
            let word = 4u * (surface + SURFACE_HEADER_ROW_COUNT) + z * column_count + x;
            let heights = bitcast<vec4f>(vec4u(load_word(true, word), load_word(true, word + 1u),
                load_word(true, word + column_count), load_word(true, word + column_count + 1u)));
            let edges = box_min.xzxz + vec4f(vec4u(x, z, x + 1u, z + 1u)) * cell_size.xyxy;
            let low = min(heights.xy, heights.zw);
            let high = max(heights.xy, heights.zw);
            let overlaps = overlaps_aabb(query, vec3f(edges.x, min(low.x, low.y), edges.y),
                vec3f(edges.z, max(high.x, high.y), edges.w));
            for (var triangle = select(2, 0, overlaps); triangle < 2; triangle++) {
                let corner = select(vec3f(edges.z, heights.y, edges.y),
                    vec3f(edges.x, heights.z, edges.w), triangle == 1);
                sweep_convex(true, make_triangle(vec3f(edges.x, heights.x, edges.y), corner,
                    vec3f(edges.z, heights.w, edges.w), sphere.anchor), sphere, hit);
            }
        }
    }
}
