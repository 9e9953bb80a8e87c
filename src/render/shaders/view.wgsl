//! import render/atmosphere/medium.h
//! import render/bindings.h
//! import render/hook_inputs.h
//! import render/view_uniforms.h
//! import render/volume/binning.h

@group(0) @binding(VIEW_BINDING) var<uniform> view: View;

// This is below the largest half float, so that adding the target's color cannot overflow.
const MAX_RADIANCE = 60000.0;

const MAX_DEPTH = 3e38;
// A ray stops when its transmittance falls below this.
const MIN_TRANSMITTANCE = 0.001;

// A ray in view space. Its parameter is depth: it passes through origin + direction * depth.
struct Ray {
    origin: vec3f,
    direction: vec3f,
    near: f32,
    far: f32,
    pixel: vec2f,
    surface: f32, // The depth of the host's surface, which may be beyond `far`.
    cover: f32, // The fraction of the pixel that ends at `surface`.
}

// Pixel centers are at integer coordinates of `pixel`.
fn create_pixel_ray(pixel: vec2f, far: f32) -> Ray {
    let center = pixel + 0.5;
    return Ray(
        vec3f(center * view.ray_origin.xy + view.ray_origin.zw, 0.0),
        vec3f(center * view.ray_slope.xy + view.ray_slope.zw, 1.0),
        view.near_plane,
        far,
        pixel,
        far,
        1.0,
    );
}

// Returns the weight, from 0 to 1, of something that is drawn only from `min_quality` up.
fn get_quality_weight(min_quality: u32) -> f32 {
    return saturate(view.quality_level - f32(min_quality) + 1.0);
}

// Returns the height of a pixel at `depth`, in meters.
fn get_pixel_size(depth: f32) -> f32 {
    return abs(view.ray_origin.y + view.ray_slope.y * depth);
}

// `decode` and `log_depth` are as in ew_view_camera.
fn decode_depth(stored: f32, decode: vec4f, log_depth: vec3f) -> f32 {
    if log_depth.x != 0.0 {
        return exp2(stored * log_depth.x + log_depth.y) - log_depth.z;
    }
    let ratio = stored * decode.xz + decode.yw;
    return ratio.x / max(ratio.y, 1e-20);
}

fn linearize_depth(stored: f32) -> f32 {
    return decode_depth(stored, view.depth_decode, view.log_depth);
}

// Returns the value that the depth target stores for `depth`.
fn encode_depth(depth: f32) -> f32 {
    let log_depth = view.stored_log_depth;
    if log_depth.x != 0.0 {
        return (log2(max(depth + log_depth.z, 1e-30)) - log_depth.y) / log_depth.x;
    }
    let clip = view.projection * vec4f(0.0, 0.0, max(depth, view.near_plane), 1.0);
    return clip.z / clip.w;
}

fn to_target_pixel(pixel: vec2u) -> vec2u {
    return min(pixel, vec2u(view.last_pixel)) + vec2u(view.viewport_origin);
}

fn world_to_view(vector: vec3f) -> vec3f {
    return vector * mat3x3f(view.right, view.up, view.forward);
}

fn view_to_world(vector: vec3f) -> vec3f {
    return mat3x3f(view.right, view.up, view.forward) * vector;
}

// Returns the point at depth 0 on the ray through `point`.
fn get_ray_start(point: vec3f) -> vec3f {
    return vec3f(point.xy * f32(view.ray_slope.y == 0.0), 0.0);
}

// Returns coordinates from the viewport's corner, with pixel centers at half integers.
fn to_pixels(point: vec3f) -> vec2f {
    return (point.xy - view.ray_origin.zw - view.ray_slope.zw * point.z)
        / (view.ray_origin.xy + view.ray_slope.xy * point.z);
}

fn pixels_to_clip(pixels: vec2f) -> vec4f {
    return vec4f(pixels * view.clip_per_pixel + vec2f(-1.0, 1.0), 0.0, 1.0);
}

// Returns the motion vector, in pixels, of a point that was at `previous_point` in the previous frame.
fn compute_motion_vector(previous_point: vec3f, point: vec3f) -> vec2f {
    let projected = view.to_previous * vec4f(previous_point, 1.0);
    return clamp(to_pixels(point) - projected.xy / max(projected.w, 1e-6), vec2f(-3e4), vec2f(3e4));
}

// Returns the reactive mask for temporal antialiasing: how much the premultiplied `color` covers its pixel.
fn compute_reactive_mask(color: vec4f) -> f32 {
    let radiance = max(color.r, max(color.g, color.b));
    return max(color.a, radiance / (radiance + 0.25));
}

fn get_tile_origin(tile: Tile) -> vec2u {
    return vec2u(tile.origin & 0xffffu, tile.origin >> 16u);
}

// Returns the distance between a tile's samples, in pixels.
fn get_sample_spacing(samples_per_axis: u32) -> f32 {
    return f32(TILE_SIZE - 1u) / f32(samples_per_axis - 1u);
}

// Returns the coordinate in the tile color texture of the point `offset` pixels into a tile. It is inset
// slightly, so that rounding never filters in a texel from an earlier frame.
fn get_tile_color_uv(corner: vec2f, offset: vec2f, samples_per_axis: u32) -> vec2f {
    return (corner + 0.51 + (offset - 0.5) / 15.0 * (f32(samples_per_axis) - 1.02)) * view.tile_color_texel;
}

// Sixteen invocations shade a block of 4 x 4 samples, so that their rays are coherent.
fn get_block_point(block: u32, lane: u32) -> vec2u {
    return vec2u(block & 3u, block >> 2u) * 4u + (vec2u(lane, lane >> 2u) & vec2u(3u));
}
