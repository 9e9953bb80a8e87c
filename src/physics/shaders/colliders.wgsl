// Sweeps a particle against the step's colliders. Times are in seconds from the start of the step.

//! import gpu/shaders/quaternion.wgsl
//! import physics/layout.h
//! import physics/shaders/bvh.wgsl
//! import physics/shaders/sweep.wgsl
//! requires load_patch_row

const NO_COLLIDER = 0xffffffffu;
// In radians. A path is treated as a parabola in a collider's local space for this much rotation.
const MAX_SEGMENT_ROTATION = 0.25;
const MAX_SWEEP_SEGMENT_COUNT = 256u;
// In meters. Rounding could move a smaller sphere through a sharp crease of a mesh or heightfield.
const MIN_SURFACE_CONTACT_RADIUS = 2.5e-4;

// The frame of reference of the particle's coordinates, relative to that of the collision scene.
struct LocalFrame {
    position: vec3f,
    position_low: vec3f,
    velocity: vec3f,
    // The start of the simulated step minus that of the scene's step, in seconds. It is negative
    // while a particle that spawned late catches up, and then colliders do not move. It is positive
    // in the later parts of a coarse step.
    time_offset: f32,
    patch_rows: vec2u, // The range of load_patch_row that has its ew_collider_patch records.
}

var<private> local_frame: LocalFrame;

fn convert_scene_to_local(position: vec3f, position_low: vec3f) -> vec3f {
    return (position - local_frame.position) + (position_low - local_frame.position_low)
        - local_frame.velocity * local_frame.time_offset;
}

fn convert_local_to_scene(point: vec3f, time: f32) -> vec3f {
    return local_frame.position
        + (local_frame.position_low + local_frame.velocity * (local_frame.time_offset + time) + point);
}

// An ew_collider_record, converted to `local_frame`.
struct Collider {
    pivot: vec3f,
    velocity: vec3f,
    rotation: vec4f,
    spin: vec3f,
    center: vec3f,
    shape_type: u32,
    surface: u32,
    rounding: f32,
    packed_handle: u32,
    totals_offset: u32,
    patch_row: u32, // 0 if it has no patch.
}

fn find_patch(slot: u32) -> u32 {
    for (var row = local_frame.patch_rows.x; row < local_frame.patch_rows.y; row += PATCH_ROW_COUNT) {
        if load_patch_row(row + PATCH_PIVOT_ROW).w == slot {
            return row;
        }
    }
    return 0u;
}

fn load_patch_floats(row: u32) -> vec4f {
    return bitcast<vec4f>(load_patch_row(row));
}

// Returns the point of the collider's local space that is at its pivot, if it has a patch, or else zero.
fn get_anchor(collider: Collider) -> vec3f {
    if collider.patch_row == 0u {
        return vec3f(0.0);
    }
    return load_patch_floats(collider.patch_row + PATCH_ANCHOR_ROW).xyz;
}

fn load_collider(slot: u32) -> Collider {
    let row = slot * COLLIDER_ROW_COUNT;
    let pivot = collision_scene[row + COLLIDER_PIVOT_ROW];
    let pivot_low = collision_scene[row + COLLIDER_PIVOT_LOW_ROW];
    var collider = Collider(
        convert_scene_to_local(bitcast<vec3f>(pivot.xyz), bitcast<vec3f>(pivot_low.xyz)),
        -local_frame.velocity,
        load_floats(false, row + COLLIDER_ROTATION_ROW),
        vec3f(0.0),
        vec3f(0.0),
        pivot.w,
        pivot_low.w,
        load_floats(false, row + COLLIDER_VELOCITY_ROW).w,
        collision_scene[row + COLLIDER_SPIN_ROW].w,
        collision_scene[row + COLLIDER_CENTER_ROW].w,
        find_patch(slot),
    );
    var velocity = load_floats(false, row + COLLIDER_VELOCITY_ROW).xyz;
    if collider.patch_row != 0u {
        collider.pivot = load_patch_floats(collider.patch_row + PATCH_PIVOT_ROW).xyz
            - local_frame.velocity * local_frame.time_offset;
        velocity = load_patch_floats(collider.patch_row + PATCH_VELOCITY_ROW).xyz;
    }
    if step_uniforms.is_static == 0u {
        let motion_factor = f32(local_frame.time_offset >= 0.0);
        collider.velocity += velocity * motion_factor;
        collider.spin = load_floats(false, row + COLLIDER_SPIN_ROW).xyz * motion_factor;
        collider.center = load_floats(false, row + COLLIDER_CENTER_ROW).xyz * f32(collider.patch_row == 0u);
        if local_frame.time_offset > 0.0 {
            collider.pivot += velocity * local_frame.time_offset;
            collider.rotation = get_collider_rotation(collider, local_frame.time_offset);
        }
    }
    return collider;
}

// Returns the vector from the pivot of the collider's record to that of its patch, or zero.
fn get_patch_arm(slot: u32, collider: Collider) -> vec3f {
    if collider.patch_row == 0u {
        return vec3f(0.0);
    }
    let center = load_floats(false, slot * COLLIDER_ROW_COUNT + COLLIDER_CENTER_ROW).xyz;
    return rotate(collider.rotation, get_anchor(collider) + center);
}

// Precondition: the collider is a plane or a rounded box.
fn load_convex_shape(slot: u32, collider: Collider) -> ConvexShape {
    if collider.patch_row != 0u {
        let power = load_patch_floats(collider.patch_row + PATCH_ANCHOR_ROW).w;
        return ConvexShape(collider.rounding > 0.0, load_patch_floats(collider.patch_row + PATCH_MIN_ROW).xyz,
            vec3f(collider.rounding, power, 0.0), load_patch_floats(collider.patch_row + PATCH_MAX_ROW).xyz);
    }
    let half_size = load_floats(false, slot * COLLIDER_ROW_COUNT + COLLIDER_SIZE_ROW).xyz;
    let is_plane = collider.shape_type == SHAPE_TYPE_PLANE;
    return ConvexShape(false, select(-half_size, vec3f(-1e30), is_plane), vec3f(collider.rounding),
        select(half_size, vec3f(1e30, 0.0, 1e30), is_plane));
}

struct Material {
    restitution: f32,
    friction: f32,
    rest_speed: f32,
    absorbs: bool,
}

fn load_material(slot: u32) -> Material {
    let row = slot * COLLIDER_ROW_COUNT;
    let values = load_floats(false, row + COLLIDER_MATERIAL_ROW);
    return Material(values.x, values.y, values.z, collision_scene[row + COLLIDER_SIZE_ROW].w != 0u);
}

fn has_spin(collider: Collider) -> bool {
    return any(collider.spin != vec3f(0.0));
}

fn get_collider_rotation(collider: Collider, time: f32) -> vec4f {
    if has_spin(collider) {
        return integrate_rotation(collider.rotation, collider.spin * time);
    }
    return collider.rotation;
}

// Returns the vector from the collider's pivot at `time` to `point`.
fn get_lever_arm(collider: Collider, point: vec3f, time: f32) -> vec3f {
    return point - collider.pivot - collider.velocity * time;
}

// Returns `arm` after it has rotated with the collider for `duration`.
fn rotate_lever_arm(collider: Collider, arm: vec3f, duration: f32) -> vec3f {
    return rotate(integrate_rotation(vec4f(0.0, 0.0, 0.0, 1.0), collider.spin * duration), arm);
}

// `normal` is zero if there is no contact.
struct Contact {
    fraction: f32, // The trajectory's parameter.
    slot: u32,
    normal: vec3f,
    position: vec3f, // The sphere's center.
    penetration: f32, // The distance along `normal` to where the sphere just touches.
}

fn get_bounding_radius(slot: u32) -> f32 {
    let row = slot * COLLIDER_ROW_COUNT;
    let radius = length(load_floats(false, row + COLLIDER_SIZE_ROW).xyz)
        + load_floats(false, row + COLLIDER_VELOCITY_ROW).w;
    return select(radius, 1e30, collision_scene[row + COLLIDER_PIVOT_ROW].w == SHAPE_TYPE_PLANE);
}

// `slots.y` may be NO_COLLIDER. In a static scene the choice has no effect, so this returns `slots.x`.
fn select_larger_collider(slots: vec2u) -> u32 {
    if step_uniforms.is_static != 0u || slots.y == NO_COLLIDER {
        return slots.x;
    }
    return select(slots.x, slots.y, get_bounding_radius(slots.y) > get_bounding_radius(slots.x));
}

// Replaces `earliest` if `path` hits the collider before it. A rotating collider splits the path into
// segments. Both ends of each are exact in the collider's local space, so the path there is
// continuous between steps and cannot tunnel through a surface.
fn sweep_collider(
    slot: u32,
    path: Trajectory,
    radius: f32,
    time: f32,
    duration: f32,
    earliest: ptr<function, Contact>,
) {
    let collider = load_collider(slot);
    let relative = Trajectory(get_lever_arm(collider, path.start, time),
        path.tangent - collider.velocity * duration, path.curvature);
    let is_spinning = has_spin(collider);
    let magnitude =
        abs(path.start) + abs(relative.start) + abs(relative.tangent) + abs(path.curvature) + 1e-3;
    let is_axis_aligned = collider.rotation.w == 1.0 && !is_spinning;
    let rounding_error = CONTACT_ERROR
        * select(vec3f(0.5 * (magnitude.x + magnitude.y + magnitude.z)), magnitude, is_axis_aligned);
    let rotation_vector = collider.spin * duration;
    let dt = 1.0 / clamp(ceil(length(rotation_vector) / MAX_SEGMENT_ROTATION), 1.0,
        f32(MAX_SWEEP_SEGMENT_COUNT));
    var t = 0.0;
    for (var i = 0u; i <= MAX_SWEEP_SEGMENT_COUNT && t < (*earliest).fraction - 1e-5 * f32(t > 0.0); i++) {
        let rotation = get_collider_rotation(collider, time + t * duration);
        let arm = evaluate_trajectory(relative, t);
        let start = unrotate(rotation, arm);
        let tangent = unrotate(rotation,
            relative.tangent + 2.0 * t * path.curvature - cross(rotation_vector, arm)) * dt;
        var curvature = unrotate(rotation, path.curvature);
        if is_spinning {
            curvature = unrotate(integrate_rotation(rotation, rotation_vector * dt),
                evaluate_trajectory(relative, t + dt)) - start - tangent;
        }
        let sphere = SweptSphere(Trajectory(start - collider.center, tangent, curvature),
            max(radius, MIN_SURFACE_CONTACT_RADIUS * f32(collider.shape_type >= SHAPE_TYPE_MESH)),
            get_anchor(collider), rounding_error);
        var hit = SweepHit(min(((*earliest).fraction - t) / dt, 1.0), vec3f(0.0), 0.0);
        if collider.shape_type == SHAPE_TYPE_MESH {
            sweep_mesh(collider.surface, sphere, &hit);
        } else if collider.shape_type == SHAPE_TYPE_HEIGHTFIELD {
            sweep_heightfield(collider.surface, sphere, &hit);
        } else {
            sweep_convex(false, load_convex_shape(slot, collider), sphere, &hit);
        }
        if any(hit.normal != vec3f(0.0)) {
            let fraction = t + hit.fraction * dt;
            var hit_rotation = rotation;
            var position = evaluate_trajectory(path, fraction);
            if is_spinning {
                hit_rotation = integrate_rotation(rotation, rotation_vector * (hit.fraction * dt));
                position += rotate(hit_rotation,
                    evaluate_trajectory(sphere.path, hit.fraction) + collider.center)
                    - evaluate_trajectory(relative, fraction);
            }
            *earliest =
                Contact(fraction, slot, rotate(hit_rotation, hit.normal), position, hit.penetration);
            return;
        }
        t += dt;
    }
}

// Sweeps a sphere that follows `path` for `duration` from `time`, against all but `ignored_slot`.
fn find_first_contact(
    path: Trajectory,
    radius: f32,
    time: f32,
    duration: f32,
    ignored_slot: u32,
) -> Contact {
    let start = convert_local_to_scene(path.start, time);
    let rounding_error = 16.0 * CONTACT_ERROR * (length(start) + length(path.start) + 1.0);
    let query = enclose_trajectory(
        Trajectory(start, path.tangent + local_frame.velocity * duration, path.curvature),
        vec3f(radius + rounding_error));
    var traversal = Traversal();
    if step_uniforms.collider_bvh != 0u {
        traversal = begin_traversal(false, step_uniforms.collider_bvh, query);
    }
    var earliest = Contact(1.0, NO_COLLIDER, vec3f(0.0), vec3f(0.0), 0.0);
    for (var i = 0u; i <= MAX_COLLIDERS; i++) {
        var slot: u32;
        if i < step_uniforms.plane_count {
            slot = collision_scene[step_uniforms.first_plane + i].x;
        } else {
            let leaf = find_next_leaf(false, &traversal, query);
            if leaf == 0u {
                break;
            }
            slot = leaf / BVH_LEAF_STRIDE;
        }
        if slot != ignored_slot {
            sweep_collider(slot, path, radius, time, duration, &earliest);
        }
    }
    return earliest;
}
