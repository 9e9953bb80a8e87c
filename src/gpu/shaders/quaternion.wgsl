fn rotate(q: vec4f, v: vec3f) -> vec3f {
    return v + 2.0 * cross(q.xyz, cross(q.xyz, v) + q.w * v);
}

const TAU = 6.2831853;

fn get_circle_point(revolutions: f32) -> vec2f {
    return vec2f(cos(TAU * revolutions), sin(TAU * revolutions));
}

fn unrotate(q: vec4f, v: vec3f) -> vec3f {
    return rotate(vec4f(-q.xyz, q.w), v);
}

// Returns `q` followed by a rotation about `rotation_vector` by its length in radians. Small angles use a
// series, because WGSL requires sin and cos to be accurate only to 2^-11.
fn integrate_rotation(q: vec4f, rotation_vector: vec3f) -> vec4f {
    let square = 0.25 * dot(rotation_vector, rotation_vector);
    let half = sqrt(square);
    let series = 1.0 - square * (vec2f(1.0 / 6.0, 0.5) - square * (vec2f(1.0 / 120.0, 1.0 / 24.0) - square * vec2f(1.0 / 5040.0, 1.0 / 720.0)));
    let parts = select(vec2f(sin(half) / half, cos(half)), series, half < 0.4);
    let axis = rotation_vector * (0.5 * parts.x);
    return normalize(vec4f(cross(axis, q.xyz) + q.xyz * parts.y + axis * q.w, parts.y * q.w - dot(axis, q.xyz)));
}
