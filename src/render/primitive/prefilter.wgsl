// Replaces each textured sprite that is too small for the pixels to sample with a round one, which has the same
// integrals of light and of opacity. It also restores the light of a minified fire, which is not linear in the texture.

//! import render/primitive/list_update.wgsl
//! import render/primitive/shade_sprite.wgsl
//! import render/volume/ray_segment.wgsl

// The radii, in pixels, below which a sprite is replaced. Each puff has its own, so that a cloud changes gradually.
const PUFF_RADII = vec2f(2.4, 3.4);
const IMAGE_RADIUS = 1.5;
// An image is sampled at this radius, on a grid of pixels that holds its filter.
const SAMPLED_IMAGE_RADIUS = 2.0;
const SAMPLES_PER_AXIS = 8u;
const FLAME_SAMPLE_COUNT = 144u;
const SAMPLED_MIP_LEVEL = 1.0;
// Of TrueFootprint: the hardness, and that profile's means of opacity and of squared radius.
const HARDNESS = 1.6;
const MEAN_OPACITY = 0.583;
const MEAN_SQUARED_RADIUS = 0.31;

// The integrals over a sprite whose radius is 1.
struct SpriteIntegrals {
    color: vec4f,
    emitted: vec3f,
    squared_radius: f32, // The mean, weighted by opacity or, without any, by light.
}

fn integrate_sprite(sprite: Primitive, mip_level: f32) -> SpriteIntegrals {
    let count = select(SAMPLES_PER_AXIS * SAMPLES_PER_AXIS, FLAME_SAMPLE_COUNT, (sprite.kind & KIND_MASK) == FLAME);
    let is_image = (sprite.kind & KIND_MASK) == IMAGE;
    var primitive = sprite;
    primitive.radius = select(1.0, SAMPLED_IMAGE_RADIUS, is_image);
    primitive.axis = select(sprite.axis / sprite.radius, vec2f(SAMPLED_IMAGE_RADIUS, 0.0), is_image);
    let weights = select(vec4f(1.0, 1.0, 1.0, 0.0), vec4f(0.0, 0.0, 0.0, 1.0), (sprite.kind & HAS_OPACITY) != 0u);
    var sums = SpriteIntegrals();
    for (var i = 0u; i < count; i++) {
        // A puff is sampled most densely at its center, where a flame is brightest.
        let fraction = (f32(i) + 0.5) / f32(count);
        var offset = get_spiral_direction(i + sprite.seed % 1024u) * (0.92 * pow(fraction, 0.75));
        let area = select(3.1416 * 0.92 * 0.92 * 1.5 * sqrt(fraction) / f32(count), 1.0, is_image) / (primitive.radius * primitive.radius);
        var shaded: ShadedSample;
        if is_image {
            offset = vec2f(vec2u(i % SAMPLES_PER_AXIS, i / SAMPLES_PER_AXIS)) - 0.5 * f32(SAMPLES_PER_AXIS - 1u);
            shaded = shade_image(primitive, offset, true);
        } else {
            shaded = shade_puff(primitive, offset, mip_level, true);
        }
        sums.color += shaded.color * area;
        sums.emitted += shaded.emitted * area;
        sums.squared_radius += dot(shaded.color, weights) * dot(offset, offset) * area;
    }
    sums.squared_radius /= dot(sums.color, weights) * primitive.radius * primitive.radius + 1e-30;
    return sums;
}

fn convert_to_round(sprite: Primitive, sums: SpriteIntegrals) -> Primitive {
    // Each footprint has the sprite's variance, unless it must be wider to keep its opacity under 1.
    let true_area = max(3.1416 * MEAN_OPACITY * sums.squared_radius / MEAN_SQUARED_RADIUS, max(sums.color.a, 0.01));
    let soft_area = max(1.0472 * 4.0 * sums.squared_radius, max(sums.color.a, 0.01));
    let footprint = TrueFootprint(sums.color.a / true_area, HARDNESS, sprite.radius * sqrt(true_area / (3.1416 * MEAN_OPACITY)));
    var primitive = sprite;
    primitive.kind = SOFT;
    primitive.radius *= sqrt(soft_area / 1.0472);
    let gain = fit_round_footprint(&primitive, vec2f(0.0));
    primitive.kind |= sprite.kind & ~KIND_MASK;
    store_round_colors(&primitive, sums.color / soft_area, vec4f(sums.emitted / soft_area, get_softness(sprite)), gain, footprint);
    return primitive;
}

@compute @workgroup_size(64)
fn prefilter_sprites(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= list.header.count {
        return;
    }
    let primitive = list.primitives[id.x];
    let kind = primitive.kind & KIND_MASK;
    let is_puff = kind == PUFF || kind == FLAME;
    let max_radius = select(IMAGE_RADIUS * f32(kind == IMAGE), mix(PUFF_RADII.x, PUFF_RADII.y, f32(primitive.seed >> 24u) / 255.0), is_puff);
    let is_replaced = primitive.radius < max_radius;
    let fire = from_halves(primitive.emission);
    let mip_level = get_puff_mip_level(primitive.radius);
    if !is_replaced && !(is_puff && mip_level > SAMPLED_MIP_LEVEL && sum_radiance(fire.rgb) > 1e-3) {
        return;
    }
    var sums: array<SpriteIntegrals, 2>;
    for (var i = 0u; i < select(2u, 1u, is_replaced); i++) {
        sums[i] = integrate_sprite(primitive, select(SAMPLED_MIP_LEVEL, mip_level, i == 1u));
    }
    if is_replaced {
        list.primitives[id.x] = convert_to_round(primitive, sums[0]);
    } else {
        let gain = clamp((sums[0].emitted + 1e-9) / (sums[1].emitted + 1e-9), vec3f(0.25), vec3f(4.0));
        list.primitives[id.x].emission = to_halves(fire * vec4f(gain, 1.0));
    }
}
