// Shades a primitive at one sample.

//! import render/fog/fog.wgsl
//! import render/primitive/list_read.wgsl
//! import render/primitive/shade_sprite.wgsl
//! import render/volume/ray_segment.wgsl

// Returns the factor on the amount of a ribbon that is widened from `true_radius`. An opaque one covers less than its
// optical depth implies, so that is saturated at its true width.
fn get_thinning(primitive: Primitive, true_radius: f32, optical_depth: f32) -> f32 {
    let ratio = min(true_radius / MIN_STROKE_RADIUS, 1.0);
    let peak = optical_depth * min(1.2 * length(primitive.axis) / (true_radius + 1e-9), 1.0);
    return ratio / (1.0 + select(0.0, 0.47, (primitive.kind & HAS_OPACITY) != 0u) * peak * (1.0 - ratio));
}

// A ribbon's amount is an optical depth if it has opacity, and otherwise a factor on its radiance.
fn shade_ribbon(primitive: Primitive, offset: vec2f) -> ShadedSample {
    let true_radii = get_ribbon_radii(primitive);
    let point = evaluate_ribbon_footprint(primitive.axis, max(true_radii, vec2f(MIN_STROKE_RADIUS)), offset);
    if point.coverage <= 0.0 {
        return ShadedSample();
    }
    var color = mix(from_halves(primitive.base), from_halves(primitive.emission), point.along);
    let optical_depth = color.a;
    var amount = optical_depth * point.coverage * get_thinning(primitive, mix(true_radii.x, true_radii.y, point.along), optical_depth);
    var sunlight = from_halves(primitive.secondary).rgb;
    if (primitive.kind & TEXTURED) != 0u {
        let size = unpack_texel(primitive.point_light_color.y);
        let span = unpack2x16unorm(primitive.extra.z);
        // This extrapolates past the ends, so that the segments that overlap there agree.
        let along = 0.5 + 0.5 * dot(offset, primitive.axis) / dot(primitive.axis, primitive.axis);
        // A thin ribbon shows the mean across the image, with the kernel's profile.
        let resolution = smoothstep(MIN_STROKE_RADIUS, 2.0, primitive.radius);
        let uv = vec2f(saturate(mix(span.x, span.y, along)), 0.5 + 0.5 * point.across * resolution);
        let texel = sample_image(unpack_texel(primitive.point_light_color.x), size, uv * size, size.y * mix(1.0, 0.5 / primitive.radius, resolution)).mean;
        let tint = texel.rgb / max(texel.a, 1e-6);
        // The image supplies the cross profile, so the kernel's is divided out.
        amount *= texel.a * mix(1.7, pow(max(1.0 - point.across * point.across, 0.02), -1.5), resolution);
        color = vec4f(color.rgb * tint + select(vec3f(0.0), unpack_kind_color(primitive.kind), HAS_FOG), 0.0);
        sunlight *= tint;
    } else {
        sunlight = mix(sunlight, from_halves(primitive.point_light_color).rgb, point.along);
        amount *= bitcast<f32>(primitive.extra.z);
    }
    var radiance = color.rgb;
    if (primitive.kind & HAS_OPACITY) != 0u {
        amount = to_opacity(amount);
    }
    if (primitive.kind & LIT) != 0u {
        let side_direction = get_direction(primitive.axis).yx * vec2f(-1.0, 1.0) * get_screen_signs();
        let normal = vec3f(side_direction * point.across, -sqrt(saturate(1.0 - point.across * point.across)));
        let sun = compute_sun_scattering(normal, 0.5 * saturate(0.6 * color.a), saturate(color.a * point.coverage));
        radiance += sunlight * (sun.x + sun.y);
    }
    radiance *= amount;
    let depth = primitive.depth + bitcast<f32>(primitive.extra.y) * (2.0 * point.along - 1.0);
    return ShadedSample(vec4f(radiance, amount * f32((primitive.kind & HAS_OPACITY) != 0u)), radiance * f32((primitive.kind & LIT) == 0u), depth);
}

fn shade_round(primitive: Primitive, offset: vec2f) -> ShadedSample {
    let kind = primitive.kind & KIND_MASK;
    var coverage: f32;
    if kind >= TENT {
        coverage = evaluate_tiny_footprint(kind, offset);
    } else {
        coverage = evaluate_round_footprint(kind, primitive.radius, primitive.axis, offset);
    }
    let base = from_halves(primitive.base);
    coverage = min(coverage * bitcast<f32>(primitive.extra.z), 1.0 / max(base.a, 1e-9));
    return ShadedSample(base * coverage, from_halves(primitive.secondary).rgb * coverage, primitive.depth);
}

// `depths` are the host's depths at `pixel`.
fn shade_primitive(primitive: Primitive, pixel: vec2f, depths: vec4f) -> ShadedSample {
    let kind = primitive.kind & KIND_MASK;
    let offset = pixel - primitive.center;
    var shaded: ShadedSample;
    if kind == PUFF || kind == FLAME {
        shaded = shade_puff(primitive, offset, get_puff_mip_level(primitive.radius), HAS_FOG);
    } else if kind == RIBBON {
        shaded = shade_ribbon(primitive, offset);
    } else if kind == IMAGE {
        shaded = shade_image(primitive, offset, HAS_FOG);
    } else {
        shaded = shade_round(primitive, offset);
    }
    let fade = soft_depth_fade(depths, shaded.depth, get_softness(primitive));
    return ShadedSample(shaded.color * fade, shaded.emitted * fade, shaded.depth);
}
