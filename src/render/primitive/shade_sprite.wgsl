// Shades the textured sprites: puffs, flames and images.

//! import assets/assets.h
//! import render/primitive/image_sample.wgsl
//! import render/primitive/primitive.wgsl
//! requires Counter

@group(0) @binding(PUFFS_BINDING) var puffs: texture_2d<f32>;

// The colors are premultiplied by opacity.
struct ShadedSample {
    color: vec4f,
    emitted: vec3f, // The part of `color` that is emitted, not reflected.
    depth: f32,
}

// An image keeps its aspect ratio, and the primitive's diameter is its longer side.
fn shade_image(primitive: Primitive, offset: vec2f, has_fog: bool) -> ShadedSample {
    let size = bitcast<vec2f>(primitive.extra.xy);
    let footprint = 0.5 * max(size.x, size.y) / primitive.radius;
    let position = 0.5 * size + to_basis(offset, primitive.axis) * (footprint / primitive.radius);
    let corners = primitive.point_light_color;
    let share = select(bitcast<f32>(primitive.extra.z), 0.0, corners.x == corners.y);
    var texel = vec4f(0.0);
    for (var frame = 0u; frame <= u32(share > 0.0); frame++) {
        let filtered = sample_image(unpack_texel(select(corners.x, corners.y, frame == 1u)), size, position, footprint);
        texel += filtered.mean * (filtered.coverage * select(1.0 - share, share, frame == 1u));
    }
    var color = texel * from_halves(primitive.base);
    if has_fog {
        color += vec4f(from_halves(primitive.emission).rgb * color.a, 0.0);
    }
    return ShadedSample(color, texel.rgb * from_halves(primitive.secondary).rgb, primitive.depth);
}

// Returns the wrapped diffuse term, and the forward scattering through thin smoke that is backlit.
fn compute_sun_scattering(normal: vec3f, contrast: f32, thickness: f32) -> vec2f {
    let backlighting = saturate(view.sun_direction.z);
    return vec2f(saturate(0.5 + contrast * dot(normal, view.sun_direction)), backlighting * backlighting * (1.0 - thickness));
}

fn get_puff_mip_level(radius: f32) -> f32 {
    return clamp(log2(PUFF_SIZE / (2.0 * radius)), 0.0, MAX_MIP_LEVEL);
}

// The texture holds a normal in rg, thickness in b and fine detail in a.
fn shade_puff(primitive: Primitive, offset: vec2f, mip_level: f32, has_fog: bool) -> ShadedSample {
    let along = primitive.axis * (1.0 / primitive.radius);
    let local = to_basis(offset, along * (1.0 / primitive.radius));
    if dot(local, local) > 0.95 {
        return ShadedSample();
    }
    let uv = (vec2f((vec2u(primitive.extra.x) >> vec2u(24u, 26u)) & vec2u(3u)) + 0.5 + 0.5 * local) / 4.0;
    let texel = textureSampleLevel(puffs, mipmap_sampler, uv, mip_level);
    let emission = from_halves(primitive.emission);
    let dissolve = emission.a;
    // Coarse mip levels lack the peaks of detail that a dissolved puff keeps, so its threshold is softened.
    let softening = 0.09 * dissolve * max(mip_level - 1.3, 0.0);
    let coverage = smoothstep(-softening, 0.55 + 0.5 * dissolve + softening, texel.b - dissolve * (1.25 - texel.a) * 0.8);

    // Fire shows in the crevices of a puff and in the core of a flame. It is redder where it is cooler.
    let heat = select(smoothstep(-0.1, 0.6, texel.b) * (1.4 - 1.25 * texel.a), texel.b * (0.5 + texel.a), (primitive.kind & KIND_MASK) == FLAME);
    let fire = emission.rgb * (heat * heat) * vec3f(1.0, heat, heat * heat);

    let tilt = texel.rg * 2.0 - 1.0;
    let on_screen = along * tilt.x + vec2f(-along.y, along.x) * tilt.y;
    let normal = vec3f(on_screen * get_screen_signs(), -sqrt(saturate(1.0 - dot(tilt, tilt))));
    let ambient_visibility = 0.72 + 0.4 * texel.a;
    let base = from_halves(primitive.base);
    let toward_lights = unpack4x8snorm(primitive.extra.y);
    let harmonics = vec4f(normal, 0.0) * mat3x4f(view.harmonic_gradients[0], view.harmonic_gradients[1], view.harmonic_gradients[2]);
    let shaded = base.rgb * max(1.0 + dot(normal, unpack4x8snorm(primitive.extra.x).xyz) + harmonics * toward_lights.w, vec3f(0.0)) * ambient_visibility;
    let sun = compute_sun_scattering(normal, 0.62 - 0.35 * dissolve, texel.b);
    let point_light_weight = saturate(0.45 + (0.75 - 0.4 * dissolve) * dot(normal, toward_lights.xyz)) * ambient_visibility;
    let radiance = shaded + from_halves(primitive.secondary).rgb * (sun.x * ambient_visibility + sun.y) + from_halves(primitive.point_light_color).rgb * point_light_weight + fire;
    // The thick parts bulge toward the camera, so that a puff meets a surface in an irregular line.
    let depth = primitive.depth + get_softness(primitive) * (1.0 - 2.0 * texel.b);
    let inscatter = vec3f(unpack2x16float(primitive.extra.z), from_halves(primitive.point_light_color).a);
    return ShadedSample(vec4f(select(radiance, radiance + inscatter, has_fog), base.a) * coverage, select(radiance, fire, (primitive.kind & LIT) != 0u) * coverage, depth);
}

