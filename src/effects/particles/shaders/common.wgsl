// The declarations that all particle shaders use. layout.h describes the records.

//! import assets/assets.h
//! import effects/common/lifetime_curves.h
//! import effects/particles/layout.h
//! import gpu/shaders/noise.wgsl
//! import gpu/shaders/quaternion.wgsl

@group(0) @binding(LAYER_PARAMS_BINDING) var<storage, read> styles: array<LayerParams>;
@group(0) @binding(TRIANGLES_BINDING) var triangle_texture: texture_2d<u32>;

// The streams of random2. Each gives one pair of numbers for each particle.
const RANDOM_LIFE_SPEED = 0u;
const RANDOM_DIRECTION = 1u;
const RANDOM_POSITION = 2u;
const RANDOM_DEPTH = 3u;
const RANDOM_DRAG_GRAVITY = 4u;
const RANDOM_SIZE_BRIGHTNESS = 5u;
const RANDOM_TEMPERATURE_VISIBILITY = 6u;
const RANDOM_ROTATION = 7u;
const RANDOM_AXIS = 8u;
const RANDOM_BOUNCE = 9u;
const RANDOM_HOOK = 10u;

// This bit marks the key of a provisional ribbon knot, which is at its parent's current position
// and occupies the next knot's slot.
const HEAD_KNOT = 0x80000000u;

// Returns two uniform numbers in the open interval (0, 1).
fn random2(seed: u32, pair: u32) -> vec2f {
    let bits = hash(seed + pair * 0x9e3779b9u);
    return (vec2f(vec2i(vec2u(bits & 0xffffu, bits >> 16u))) + 0.5) / 65536.0;
}

fn get_seed(key: u32, salt: u32) -> u32 {
    return hash(key ^ salt);
}

fn mix_range(range: vec2f, fraction: f32) -> f32 {
    return range.x + (range.y - range.x) * fraction;
}

// Samples a direction uniformly within a cone about Y. `spread` is 1 - cos(half-angle).
fn sample_cone(spread: f32, random: vec2f) -> vec3f {
    let one_minus_cosine = spread * random.x;
    let radial = sqrt(max(one_minus_cosine * (2.0 - one_minus_cosine), 0.0)) * get_circle_point(random.y);
    return vec3f(radial.x, 1.0 - one_minus_cosine, radial.y);
}

// The w of a triangle's first vertex is the cumulative fraction of its mesh's area.
fn load_mesh_vertex(index: u32) -> vec4f {
    return bitcast<vec4f>(textureLoad(triangle_texture,
        vec2u(index % TRIANGLE_TEXTURE_WIDTH, index / TRIANGLE_TEXTURE_WIDTH), 0));
}

// Returns the triangle of a mesh at which the cumulative fraction of its area reaches `fraction`.
fn find_triangle_by_area(first: u32, triangle_count: u32, fraction: f32) -> u32 {
    var low = first;
    for (var count = triangle_count; count > 1u; count -= count / 2u) {
        low += select(0u, count / 2u, load_mesh_vertex(3u * (low + count / 2u - 1u)).w <= fraction);
    }
    return low;
}

fn pack_rotation(rotation: vec4f) -> vec2u {
    return vec2u(pack2x16snorm(rotation.xy), pack2x16snorm(rotation.zw));
}

fn unpack_rotation(bits: vec2u) -> vec4f {
    return normalize(vec4f(unpack2x16snorm(bits.x), unpack2x16snorm(bits.y)));
}
