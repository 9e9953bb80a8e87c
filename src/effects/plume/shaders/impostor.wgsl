// The geometry of an impostor: a volume's orthographic image, reduced to columns across its projected axis.
//
// In the image, u runs along that axis from the volume's origin, and v across it. `instance.impostor_view` holds the
// cosine and the sine of the angle from the axis to the view direction, and then that direction's unit vector in yz.

//! import effects/plume/shaders/density_field.wgsl
//! import effects/plume/shaders/inputs.wgsl
//! import render/volume/raymarch.wgsl

struct ImpostorColumn {
    sums: vec4f, // The integrals of radiance and of opacity over the column's area.
    moments: vec4f, // The variances of v for those two, and the mean and the standard deviation of the ray's t.
}

// Returns the axes of u and v, and the view direction.
fn get_impostor_axes() -> mat3x3f {
    let angles = instance.impostor_view;
    return mat3x3f(vec3f(angles.y, -angles.x * angles.zw), vec3f(0.0, -angles.w, angles.z), vec3f(angles.x, angles.y * angles.zw));
}

fn get_bounding_radii() -> vec2f {
    return instance.impostor_bounds.y + vec2f(0.0, instance.impostor_bounds.z * instance.impostor_bounds.x);
}

// Returns the division of u into columns.
fn get_column_grid() -> StepGrid {
    let centers = vec2f(0.0, instance.impostor_bounds.x * instance.impostor_view.y);
    let extents = get_bounding_radii() * abs(instance.impostor_view.x);
    let span = vec2f(min(-extents.x, centers.y - extents.y), max(extents.x, centers.y + extents.y));
    return create_step_grid(0.0, instance.impostor_focus, span, f32(instance.impostor_column_count));
}

fn get_column_texel(instance_index: u32, column: u32) -> vec2u {
    return vec2u(instance_index % IMPOSTORS_PER_ROW * MAX_IMPOSTOR_COLUMNS + column, instance_index / IMPOSTORS_PER_ROW);
}

// Each value keeps the upper half of its bits, because it needs a float's range more than its precision.
fn pack_column(column: ImpostorColumn) -> vec4u {
    return ((bitcast<vec4u>(column.sums) + 0x8000u) & vec4u(0xffff0000u)) | (bitcast<vec4u>(column.moments) >> vec4u(16u));
}

fn unpack_column(bits: vec4u) -> ImpostorColumn {
    return ImpostorColumn(bitcast<vec4f>(bits & vec4u(0xffff0000u)), bitcast<vec4f>(bits << vec4u(16u)));
}
