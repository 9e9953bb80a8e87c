// Orders effects with the host's transparent surfaces (ew_transparency).
//
// The host's image already holds those surfaces. Blending an effect over it would hide the ones in front, so
// the effect is first given their transmittance and, in proportion to its opacity, their radiance. The result
// equals that of blending everything in depth order.

//! import render/shaders/view.wgsl

@group(0) @binding(TRANSPARENCY_COLOR_BINDING) var transparency_color: texture_2d_array<f32>;
@group(0) @binding(TRANSPARENCY_DEPTH_BINDING) var transparency_depth: texture_2d_array<f32>;

const HAS_TRANSPARENCY = true;

fn get_surface_uv(pixel: vec2u) -> vec2f {
    return (vec2f(to_target_pixel(pixel)) + 0.5) * view.target_texel;
}

fn load_surface_depth(uv: vec2f, layer: u32) -> f32 {
    return linearize_depth(textureLoad(transparency_depth, vec2u(uv * vec2f(textureDimensions(transparency_depth))), layer, 0).x);
}

// It is not filtered, because neighboring texels of a layer may belong to different surfaces.
fn load_surface_color(uv: vec2f, layer: u32) -> vec4f {
    let color = textureLoad(transparency_color, vec2u(uv * vec2f(textureDimensions(transparency_color))), layer, 0);
    return clamp(color, vec4f(0.0), vec4f(vec3f(MAX_RADIANCE), 1.0));
}

// Returns the transmittance of the surfaces in front of `depth`, which needs no order.
fn get_surface_transmittance(pixel: vec2u, depth: f32) -> f32 {
    let uv = get_surface_uv(pixel);
    var transmittance = 1.0;
    for (var layer = 0u; layer < view.transparency_layer_count; layer++) {
        if load_surface_depth(uv, layer) < depth {
            transmittance *= 1.0 - load_surface_color(uv, layer).a;
        }
    }
    return transmittance;
}

// A ray's position between two of its surfaces. It selects them from near to far as it advances, so it needs no
// storage in proportion to their number.
struct SurfaceCursor {
    uv: vec2f,
    depths: vec2f, // Of the previous surface and of the next.
    next_layer: u32,
    // The premultiplied composites of the surfaces before the previous one, up to it, and up to the next one.
    composites: mat3x4f,
}

var<private> cursor: SurfaceCursor;

fn advance_cursor() {
    var depth = MAX_DEPTH;
    var next_layer = 0u;
    for (var layer = 0u; layer < view.transparency_layer_count; layer++) {
        let candidate = load_surface_depth(cursor.uv, layer);
        if candidate < depth && (candidate > cursor.depths.y || (candidate == cursor.depths.y && layer > cursor.next_layer)) {
            depth = candidate;
            next_layer = layer;
        }
    }
    let passed = cursor.composites[2];
    let added = load_surface_color(cursor.uv, next_layer) * select(1.0 - passed.a, 0.0, depth == MAX_DEPTH);
    cursor = SurfaceCursor(cursor.uv, vec2f(cursor.depths.y, depth), next_layer, mat3x4f(cursor.composites[1], passed, passed + added));
}

fn begin_surfaces(pixel: vec2u) {
    cursor = SurfaceCursor(get_surface_uv(pixel), vec2f(-MAX_DEPTH), 0u, mat3x4f());
}

// Advances past every surface up to `depth`, and returns the depth of the next. Precondition: calls after
// begin_surfaces are in order from near to far.
fn pass_surfaces(depth: f32) -> f32 {
    for (var i = 0u; i <= view.transparency_layer_count && cursor.depths.y <= depth; i++) {
        advance_cursor();
    }
    return cursor.depths.y;
}

// Returns the composite of the surfaces in front of `depth`, which is near the cursor. As with opaque surfaces,
// what lies within `softness` in front of one is partly behind it.
fn get_front_surfaces(depth: f32, softness: f32) -> vec4f {
    let behind = saturate(1.0 - (clamp(cursor.depths, vec2f(-1e20), vec2f(1e20)) - depth) / max(softness, 1e-6 * abs(depth) + 1e-9));
    return cursor.composites * vec3f(1.0 - behind.x, behind.x - behind.y, behind.y);
}

// Returns the composite of the surfaces that the cursor has passed.
fn get_passed_surfaces() -> vec4f {
    return cursor.composites[1];
}

// Returns true if, within the 5 x 5 pixels from `first`, a surface changes too fast to be interpolated for effects
// in the range `depths`. A step in depth below `tolerance` does not count.
fn has_surface_edge(first: vec2u, depths: vec2f, tolerance: f32) -> bool {
    var has_edge = false;
    for (var layer = 0u; layer < view.transparency_layer_count && !has_edge; layer++) {
        var range = depths.yx;
        var low = vec4f(MAX_RADIANCE);
        var high = vec4f(0.0);
        for (var i = 0u; i < 9u; i += 2u) {
            let uv = get_surface_uv(first + 2u * vec2u(i % 3u, i / 3u));
            let color = load_surface_color(uv, layer);
            let depth = clamp(load_surface_depth(uv, layer), depths.x, depths.y);
            range = vec2f(min(range.x, depth), max(range.y, depth));
            low = min(low, color);
            high = max(high, color);
        }
        let min_contrast = 0.02 * view.sample_spacing_factor * vec4f(max(high.rgb, vec3f(0.5)), 1.0);
        has_edge = range.x < depths.y && any(select(high - low, high, range.y - range.x > tolerance) > min_contrast);
    }
    return has_edge;
}
