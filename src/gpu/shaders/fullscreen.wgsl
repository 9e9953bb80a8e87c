struct ScreenPoint {
    @builtin(position) pixel: vec4f,
    @location(0) @interpolate(linear) uv: vec2f,
}

// Emits one triangle over the whole target, at depth 0.
@vertex
fn fullscreen_vertex(@builtin(vertex_index) index: u32) -> ScreenPoint {
    let uv = vec2f(f32(index & 1u), f32(index >> 1u)) * 2.0;
    return ScreenPoint(vec4f(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, 0.0, 1.0), uv);
}
