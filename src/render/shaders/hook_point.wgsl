// The argument of the host's hooks for fog and shadows.

//! import render/shaders/view.wgsl
//! requires HookPoint, ew_load_inputs

// Also loads the hooks' inputs. `point` is in view space.
fn create_hook_point(point: vec3f) -> HookPoint {
    ew_load_inputs(view.hook_inputs);
    let offset = view_to_world(point) * view.units_per_meter;
    return HookPoint(view.camera_position + offset, offset, point.z * view.units_per_meter);
}
