// A primitive is a flat shape that faces the camera. Splatting and tile shading use the same footprint
// functions, so both give it the same radiance.

//! import render/primitive/layout.h
//! import render/shaders/depth.wgsl
//! requires Counter

const SOFT = SPRITE_SOFT;
const DISC = SPRITE_DISC;
const PUFF = SPRITE_PUFF;
const FLAME = SPRITE_FLAME;
const SHARD = SPRITE_SHARD;
const RIBBON = SPRITE_RIBBON;
const IMAGE = SPRITE_IMAGE;
const MESH = SPRITE_MESH;
// Footprints for a sprite that is too small to show its shape. Each sums to 1 over the pixels.
const TENT = 8u;
const SPLINE = 9u;
// The low bits of Primitive.kind are the kind, and the rest are flags.
const KIND_MASK = 255u;
const LIT = 256u;
const HAS_OPACITY = 512u;
const TEXTURED = 1024u;

const UNITS_PER_RADIANCE = 16384.0;
// In pixels. A thinner streak or ribbon is widened to this, and dimmed to conserve its light and its coverage.
const MIN_STROKE_RADIUS = 1.3;

// The members of Primitive (layout.h) hold the following for each kind. Mesh particles define their own use.
// Colors include the fog's transmittance, and also its in-scattered light unless that is listed.
//
// round: `base` is the color; `secondary` is the emitted radiance and the softness; `extra` is the peak opacity and the
// hardness of its true footprint, that footprint's radius, and a factor on the colors.
// puff: `base` is the color in shade; `secondary` is the sunlit color and the softness; `emission` is the
// fire's radiance and the dissolve amount; `extra` is the ambient light's gradient with the atlas cell, and the
// direction to the point lights with the harmonics' share; the three half floats that remain are the fog's light.
// image: as round; `emission` is the fog's light; `point_light_color` is the corners of two frames; `extra` is
// their size and their mix.
// ribbon: `base` and `secondary` are the color and amount, and the sunlit color and softness, at the start;
// `emission` and `point_light_color` are the same at the end, or the latter is an atlas cell; `extra` is the
// true radius at each end as a fraction of `radius`, half the change in depth, and a factor on the amounts or else the
// range of the image. With an image, the fog's light is in the upper bits of `kind`.

struct PrimitiveList {
    header: PrimitiveListHeader,
    splat_tile_mask: array<Counter, MAX_SPLAT_TILES / 32u>, // A bit for each tile that holds splats.
    splat_tiles: array<u32, MAX_SPLAT_TILES>,
    primitives: array<Primitive>,
}

fn count_bins() -> vec2u {
    return vec2u(view.last_pixel) / BIN_SIZE + 1u;
}

// Returns an integer that sorts in the same order as `value`, and is never 0.
fn float_to_sortable_uint(value: f32) -> u32 {
    let bits = bitcast<u32>(value);
    return select(bits | 0x80000000u, ~bits, bits > 0x7fffffffu);
}

fn sortable_uint_to_float(bits: vec4u) -> vec4f {
    return bitcast<vec4f>(select(~bits, bits & vec4u(0x7fffffffu), bits > vec4u(0x7fffffffu)));
}

fn to_halves(value: vec4f) -> vec2u {
    let finite = min(value, vec4f(MAX_RADIANCE));
    return vec2u(pack2x16float(finite.xy), pack2x16float(finite.zw));
}

fn from_halves(bits: vec2u) -> vec4f {
    return vec4f(unpack2x16float(bits.x), unpack2x16float(bits.y));
}

fn get_softness(primitive: Primitive) -> f32 {
    return unpack2x16float(primitive.secondary.y).y;
}

// Packs `color` into the 21 bits of Primitive.kind above its flags: 5, 6 and 5 bits, and a shared exponent.
fn pack_kind_color(color: vec3f) -> u32 {
    let exponent = clamp(ceil(log2(max(max(color.r, color.g), max(color.b, 1e-9)))), -15.0, 16.0);
    let bits = vec4u(round(vec4f(saturate(color * exp2(-exponent)) * vec3f(31.0, 63.0, 31.0), exponent + 15.0)));
    return dot(bits << vec4u(11u, 16u, 22u, 27u), vec4u(1u));
}

fn unpack_kind_color(kind: u32) -> vec3f {
    let bits = vec4f((vec4u(kind) >> vec4u(11u, 16u, 22u, 27u)) & vec4u(31u, 63u, 31u, 31u));
    return bits.rgb / vec3f(31.0, 63.0, 31.0) * exp2(bits.a - 15.0);
}

// Packs a position in the image atlas, to an eighth of a texel.
fn pack_texel(texel: vec2f) -> u32 {
    return pack2x16unorm(texel * (8.0 / 65535.0));
}

fn unpack_texel(bits: u32) -> vec2f {
    return vec2f(vec2u(bits & 0xffffu, bits >> 16u)) / 8.0;
}

// Returns the signs that convert a direction on the screen to view space, and back.
fn get_screen_signs() -> vec2f {
    return sign(view.ray_origin.xy + view.ray_slope.xy);
}

fn get_direction(axis: vec2f) -> vec2f {
    let square = dot(axis, axis);
    return select(axis * inverseSqrt(square), vec2f(1.0, 0.0), square < 1e-12);
}

// Returns `offset` in the orthogonal basis whose x axis is `along`.
fn to_basis(offset: vec2f, along: vec2f) -> vec2f {
    return vec2f(dot(offset, along), along.x * offset.y - along.y * offset.x);
}

// The points within `radius` of the line segment from -`axis` to `axis`.
struct Capsule {
    axis: vec2f,
    radius: f32,
}

fn get_bounding_capsule(kind: u32, axis: vec2f, radius: f32) -> Capsule {
    let is_oriented = kind == PUFF || kind == FLAME || kind == IMAGE;
    let extent = radius * select(1.0, 1.42, kind == IMAGE || kind >= TENT) + select(select(0.0, 0.5, kind == DISC), 1.5, kind == IMAGE);
    return Capsule(select(axis, vec2f(0.0), is_oriented), extent);
}

fn is_on_screen(center: vec2f, extent: vec2f) -> bool {
    return all(center + extent > vec2f(0.0)) && all(center - extent < view.last_pixel + 1.0);
}

fn evaluate_tiny_footprint(kind: u32, offset: vec2f) -> f32 {
    let separation = abs(offset);
    var weights = max(1.0 - separation, vec2f(0.0));
    if kind == SPLINE {
        let outer = max(1.5 - separation, vec2f(0.0));
        weights = select(0.5 * outer * outer, 0.75 - separation * separation, separation < vec2f(0.5));
    }
    return weights.x * weights.y;
}

// Returns the coverage of a soft sprite or a disc, which may be stretched into a streak.
fn evaluate_round_footprint(kind: u32, radius: f32, half_streak: vec2f, offset: vec2f) -> f32 {
    let projection = dot(offset, half_streak);
    let along = clamp(projection * (1.0 / (dot(half_streak, half_streak) + 1e-9)), -1.0, 1.0);
    let separation = offset - half_streak * along;
    let inside = max(1.0 - dot(separation, separation) * (1.0 / (radius * radius)), 0.0);
    var coverage = inside * inside;
    if kind == DISC {
        coverage = saturate(radius + 0.5 - length(separation));
    }
    // A streak is brightest at its head. The gradient of a short one is gentle, because a step would alias.
    return coverage * (1.0 + 0.75 * clamp(projection * (1.0 / (dot(half_streak, half_streak) + radius * radius)), -1.0, 1.0));
}

// Gives `primitive`, a soft sprite or a disc of its true radius, a footprint that the pixels can sample, stretched by
// `streak`. Returns the factor on its colors that conserves their integrals.
fn fit_round_footprint(primitive: ptr<function, Primitive>, streak: vec2f) -> f32 {
    let radius = (*primitive).radius;
    let is_disc = (*primitive).kind == DISC;
    let streak_length = 2.0 * length(streak);
    let profile = select(vec2f(1.0472, 1.0667), vec2f(3.1416, 2.0), is_disc);
    let area = profile.x * radius * radius;
    if streak_length < 0.75 && radius < select(1.7, 1.3, is_disc) {
        let is_tent = radius < select(1.05, 0.7, is_disc);
        (*primitive).kind = select(SPLINE, TENT, is_tent);
        (*primitive).radius = select(1.5, 1.0, is_tent);
        (*primitive).axis = vec2f(0.0);
        return area;
    }
    let drawn_radius = max(radius, MIN_STROKE_RADIUS);
    (*primitive).radius = drawn_radius;
    (*primitive).axis = streak;
    return area / (drawn_radius * (profile.x * drawn_radius + profile.y * streak_length));
}

// The opacity of a round sprite before it is enlarged: `opacity` saturate(`hardness` (1 - r^2 / `radius`^2))^2.
struct TrueFootprint {
    opacity: f32,
    hardness: f32,
    radius: f32,
}

// Stores the colors of a round primitive times `gain`, which may be too small for a half float.
fn store_round_colors(primitive: ptr<function, Primitive>, color: vec4f, emitted: vec4f, gain: f32, footprint: TrueFootprint) {
    let excess = max(max(max(color.r, color.g), color.b) / MAX_RADIANCE, 1.0);
    (*primitive).base = to_halves(color / excess);
    (*primitive).secondary = to_halves(vec4f(emitted.rgb / excess, emitted.a));
    (*primitive).extra = vec3u(pack2x16float(vec2f(footprint.opacity, footprint.hardness)), bitcast<vec2u>(vec2f(footprint.radius, gain * excess)));
}

// Returns the true radius at each end of a ribbon.
fn get_ribbon_radii(primitive: Primitive) -> vec2f {
    return primitive.radius * unpack2x16float(primitive.extra.x);
}

struct RibbonPoint {
    coverage: f32, // 1 on the center line of an infinite ribbon.
    along: f32, // 0 at the start and 1 at the end.
    across: f32, // From -1 to 1.
}

// A ribbon segment is its center line convolved with the round kernel 1 - r^2. Convolution is linear, so
// segments sum to a ribbon with round caps, no seam at any angle, and no side that could flip.
fn evaluate_ribbon_footprint(axis: vec2f, radii: vec2f, offset: vec2f) -> RibbonPoint {
    let half = length(axis);
    let local = to_basis(offset, axis * (1.0 / half));
    let extent = max(radii.x, radii.y);
    let middle = max(local.x - extent, -half) + min(local.x + extent, half);
    let along = saturate(0.5 + middle * (0.25 / half));
    let per_radius = 1.0 / mix(radii.x, radii.y, along);
    let across = local.y * per_radius;
    let square = max(1.0 - across * across, 0.0);
    let chord = sqrt(square);
    let ends = clamp((local.x + vec2f(half, -half)) * per_radius, vec2f(-chord), vec2f(chord));
    let sums = ends * (0.75 * square - 0.25 * ends * ends);
    return RibbonPoint(max(sums.x - sums.y, 0.0), along, across);
}

// The accumulation buffer is ordered by tile, so that a sprite's pixels are close together in memory.
fn get_accumulator_index(pixel: vec2u) -> u32 {
    let tile = pixel / TILE_SIZE;
    let within = pixel % TILE_SIZE;
    return ((tile.y * view.tile_column_count + tile.x) * TILE_SIZE + within.y) * TILE_SIZE + within.x;
}

// Returns the soft-particle fade: the mean visibility of `depth` against the host's `depths`, fading over
// `softness`.
fn soft_depth_fade(depths: vec4f, depth: f32, softness: f32) -> f32 {
    let fractions = saturate((depths - depth) * (1.0 / max(softness, 1e-6 * abs(depth) + 1e-9)));
    return select(dot(fractions, vec4f(0.25)), fractions.x, DEPTH_SAMPLES == 1u);
}

// A fixed-point sum saturates at this value.
const ACCUMULATOR_MAX = 0x40000000u;

// Stochastic rounding by the primitive's `seed` preserves the total radiance of many faint primitives.
fn to_fixed_point(scaled: vec3f, seed: u32) -> vec3u {
    return vec3u(vec3i(min(scaled + f32(seed >> 8u) / 16777216.0, vec3f(f32(ACCUMULATOR_MAX)))));
}
