// The sheath is one layer of gas around the hull and its flow shadow. It stands off the windward side as the shock
// layer, separates from the silhouette as streamers, widens past the hull, and narrows to a neck behind it.
//
// The march only integrates the smooth layer. The filament noise is sampled afterward, once for the near side and
// once for the far side, so filaments stay sharp and add no cost to a step.

//! import assets/noise.wgsl
//! import effects/reentry/shaders/common.wgsl
//! import render/shaders/view.wgsl
//! import render/volume/local_ray.wgsl

// The greatest distance from the silhouette that the map holds, in texels.
const MAX_MAP_DISTANCE = 17.0;
// It is above the step count of any valid hull at the reference quality.
const MAX_SHEATH_STEPS = 16384.0;

struct SheathSample {
    distance: f32, // From the middle of the layer, in half widths; positive outside.
    half_width: f32,
    bow_distance: f32, // The same for the bow shock, which extends past the silhouette.
    age: f32, // The distance from the separation point, in streamer lengths.
    densities: vec4f, // Of the shock layer, the bow shock, the streamers and the vapor.
}

// Returns the sheath's width over that of the cross-section. Vapor from the wall fills the neck.
fn get_neck_scale(x: f32) -> f32 {
    return 1.0 - 0.5 / (1.0 + 1.2 * reentry.vapor) * smoothstep(0.0, 1.0, (x - 0.7 * reentry.length) * (1.0 / (0.3 * reentry.length + 4.0 * reentry.equivalent_radius)));
}

// `downstream` is the distance from the separation point.
fn get_sheath_half_width(downstream: f32) -> f32 {
    return 0.52 * reentry.layer_thickness + 0.42 * reentry.equivalent_radius * max(downstream, 0.0) / (max(downstream, 0.0) + 1.2 * reentry.equivalent_radius);
}

fn sample_sheath(point: vec3f) -> SheathSample {
    let hull_radius = reentry.equivalent_radius;
    let scale = get_neck_scale(point.x);
    let map = sample_shock_map(point.yz / scale);
    let slope = map.source_distance * (1.0 / (SHOCK_MAP_SIGMA * reentry.texel_size));
    let cosine = inverseSqrt(1.0 + slope * slope);
    let source_x = clamp(map.envelope_x - 0.5 * slope * map.source_distance, 0.0, reentry.length);
    // Where one part determines the envelope and a part behind it determines the silhouette, the sheath follows the
    // first until it reaches the second.
    let excess = max(map.source_distance - 4.0 * reentry.texel_size - max(map.signed_distance, 0.0), 0.0);
    let silhouette_weight = smoothstep(-4.0, 2.0, (point.x - map.nearest_x) * (1.0 / reentry.layer_thickness));
    let signed_distance = mix(max(map.signed_distance, 0.0) + excess, map.signed_distance, max(silhouette_weight, saturate(1.0 - excess * (0.5 / reentry.texel_size))));

    let downstream = point.x - source_x;
    let age = downstream * (1.0 / reentry.streamer_length);
    let half_width = get_sheath_half_width(downstream);
    let front_distance = min((map.envelope_x - point.x) * cosine, MAX_MAP_DISTANCE * reentry.texel_size) - 0.85 * reentry.layer_thickness;
    let side_distance = signed_distance - 0.95 * reentry.layer_thickness;
    // This is a polynomial smooth maximum of the two.
    let corner = max(1.0 - abs(front_distance - side_distance) * (0.5 / reentry.layer_thickness), 0.0);
    let distance = max(front_distance, side_distance) + 0.5 * reentry.layer_thickness * corner * corner;

    let edge_fade = saturate(1.0 - signed_distance * (1.0 / min(SHEATH_FLARE * hull_radius + 2.0 * reentry.texel_size, MAX_MAP_DISTANCE * reentry.texel_size)));
    let bounds_fade = edge_fade * edge_fade * smoothstep(-SHEATH_LEAD, -1.0, point.x * (1.0 / reentry.layer_thickness));
    let shock_fade = saturate(1.0 - downstream * (1.0 / (0.35 * hull_radius + 2.0 * reentry.layer_thickness)));
    let age_fade = saturate(1.0 - age);
    let vapor = saturate(0.6 - distance * (1.2 / hull_radius));
    let cosine_squared = cosine * cosine;
    let stagnation = cosine_squared * cosine_squared * cosine_squared;
    let densities = vec4f(
        cosine_squared * (0.75 + 0.55 * stagnation * stagnation) * shock_fade * shock_fade,
        cosine * bounds_fade * saturate(1.0 - downstream * (0.7 / hull_radius)),
        smoothstep(-0.9, 1.0, downstream * (1.0 / reentry.layer_thickness)) * age_fade * saturate(4.0 * edge_fade) / half_width,
        vapor * vapor * bounds_fade * age_fade * age_fade * age_fade,
    );
    return SheathSample(distance / half_width, half_width * scale, front_distance * (0.5 / reentry.layer_thickness), age, densities);
}

// Integrates the profile (1 - d^2)^2, which is 0 outside -1 to 1, as d runs from `a` to `b`. Returns its mean in x,
// and its centroid, as a fraction of the interval, in y. This pre-integration lets a step exceed the layer's width.
fn integrate_layer_profile(a: f32, b: f32) -> vec2f {
    let ends = vec2f(a, select(b, a + 0.02, abs(b - a) < 0.02));
    let clamped = clamp(ends, vec2f(-1.0), vec2f(1.0));
    let squared = clamped * clamped;
    let integrals = clamped * (1.0 + squared * (0.2 * squared - 2.0 / 3.0));
    let moments = (1.0 - squared) * (1.0 - squared) * (1.0 - squared);
    let inverse_range = 1.0 / (ends.y - ends.x);
    let mean = max((integrals.y - integrals.x) * inverse_range, 0.0);
    let centroid = (moments.x - moments.y) * inverse_range / (6.0 * mean + 1e-9);
    return vec2f(mean, saturate((centroid - a) * inverse_range));
}

// Returns noise from 0 to 1, with a mean of 0.5. `variance` is that of the positions that the sample represents, in
// squared equivalent radii. It reduces the contrast, because a ray that crosses several edges averages their streaks.
fn sample_streak(lateral: vec2f, age: f32, variance: f32, pixel: f32) -> f32 {
    // On a round hull the noise depends mainly on the angle, so that a streak spans the layer's width.
    let roundness = 0.4 * reentry.equivalent_radius / reentry.radius * saturate(1.0 - 3.0 * length(reentry.elongation) / reentry.equivalent_radius);
    let uv = lateral * mix(1.0 / reentry.equivalent_radius, inverseSqrt(dot(lateral, lateral) + 1e-6), roundness);
    let coarse = sample_eddy_noise(vec3f(age * 0.3, uv * 0.42) + reentry.slow_noise_offset.xyz);
    let fine = sample_eddy_noise(vec3f(age * 0.5, uv * (1.15 - 0.45 * age) + coarse * (0.05 * age)) + reentry.fast_noise_offset.xyz);
    var octave_weights = smoothstep(vec4f(0.0), vec4f(10.0, 18.0, 45.0, 90.0), vec4f(reentry.equivalent_radius / pixel));
    octave_weights /= 1.0 + variance * vec4f(40.0, 150.0, 600.0, 1500.0);
    // The finest streaks merge as they converge.
    let merged = mix(vec2f(1.0), vec2f(0.4, 1.0) * smoothstep(0.15, 0.6, age), get_quality_weight(QUALITY_BALANCED));
    let noise = dot(vec4f(coarse, fine * (1.0 - merged)) * octave_weights, vec4f(0.32, 0.41, 0.46, 0.39));
    return 0.5 + noise * inverseSqrt(1.0 + 4.0 * noise * noise);
}

// `moments` has the integral of the streamers' density times 1, age, t and t squared.
fn shade_streamers(moments: vec4f, path: VolumeRay) -> vec3f {
    let mean = moments.yzw / moments.x;
    let age = max(mean.x, 0.0);
    var streak = 0.54;
    if get_quality_weight(QUALITY_BUDGETED) > 0.0 {
        let point = path.origin + path.direction * mean.y;
        let chord_length = moments.x * get_sheath_half_width(age * reentry.streamer_length) / max(1.0 - age, 0.1);
        let variance = max(mean.z - mean.y * mean.y - 0.3 * chord_length * chord_length, 0.0) * dot(path.direction.yz, path.direction.yz);
        let noise = sample_streak(point.yz / get_neck_scale(point.x), age, variance / (reentry.equivalent_radius * reentry.equivalent_radius), path.pixel);
        streak = mix(streak, noise, get_quality_weight(QUALITY_BUDGETED));
    }
    // A brighter streak is longer, and keeps the shock layer's color for longer.
    let fade = saturate(1.0 - age / (0.2 + 0.95 * streak));
    let temperature = saturate(1.0 - age / (0.06 + 0.5 * streak * streak));
    let color = 0.5 * apply_recombination(reentry.streamer_radiance, 1.0 - fade) + mix(1.3 * reentry.wake_radiance, reentry.shock_radiance, temperature * temperature) * (0.85 * temperature * temperature);
    // The streaks gain contrast downstream of the separation point.
    let intensity = mix(0.5, streak, 0.35 + 0.65 * smoothstep(0.0, 0.2, age));
    let integral = moments.x / (0.8 + 0.22 * moments.x) * (1.0 + 0.6 * reentry.vapor);
    return color * (integral * fade * (0.07 + 1.3 * intensity * intensity * (0.3 + intensity)));
}

// Precondition: `accumulator` has no samples yet, because their count bounds the loop.
fn trace_sheath(accumulator: ptr<function, MarchAccumulator>, path: VolumeRay, visible_span: vec2f, slice: vec2f) {
    let lead = SHEATH_LEAD * reentry.layer_thickness;
    let radius = reentry.radius + SHEATH_FLARE * reentry.equivalent_radius + SHOCK_MAP_MARGIN * reentry.texel_size;
    let bounds = clip_to_truncated_cone(path, -lead, lead + reentry.length + reentry.streamer_length, vec2f(radius, 0.0));
    let min_x = path.origin.x + min(path.direction.x * bounds.x, path.direction.x * bounds.y);
    let chord = clip_to_cone(path, vec2f(radius * get_neck_scale(min_x), 0.0), bounds);
    let span = intersect_spans(chord, visible_span);
    if is_empty(intersect_spans(span, slice)) || view.debug == DEBUG_WAKE {
        return;
    }
    let midpoint = 0.5 * (chord.x + chord.y);
    let inverse_sine = 1.0 / (length(path.direction.yz) + 0.15);
    let gains = vec4f(vec2f(3.2, 0.22) * reentry.layer_gain, 0.2, reentry.vapor / reentry.equivalent_radius);
    var sums = vec4f(0.0);
    var distribution = SliceMoments(slice, 0.0, vec3f(0.0));
    var near_moments = vec4f(0.0);
    var far_moments = vec4f(0.0);
    var t = span.x;
    var previous = sample_sheath(path.origin + path.direction * t);
    while t < span.y && (*accumulator).samples < MAX_SHEATH_STEPS {
        // Downstream the layer is parallel to the flow, so only a ray's lateral motion approaches it.
        let step_factor = mix(1.0, inverse_sine, saturate(previous.age * 8.0));
        let safe_step = max(0.9 * abs(previous.distance), 1.0) * previous.half_width * step_factor * reentry.step_scale;
        // Beside the hull, steps are limited because another part's edge may begin at any x.
        let max_step = min(0.3 * (reentry.equivalent_radius + max(path.origin.x + path.direction.x * t - reentry.length, 0.0)), 0.9 * reentry.equivalent_radius) * reentry.step_scale;
        let step = min(min(safe_step, max_step), span.y - t);
        let next = sample_sheath(path.origin + path.direction * (t + step));
        let layer = integrate_layer_profile(previous.distance, next.distance);
        let fraction = layer.y;
        let bow = integrate_layer_profile(previous.bow_distance, next.bow_distance);
        let integrals = mix(previous.densities, next.densities, vec4f(fraction, bow.y, fraction, 0.5)) * vec4f(layer.x, bow.x, layer.x, 1.0) * step;
        let centroid = t + fraction * step;
        let moments = vec4f(1.0, mix(previous.age, next.age, fraction), centroid, centroid * centroid) * integrals.z;
        let far_weight = saturate(0.5 + (centroid - midpoint) * (2.0 / reentry.equivalent_radius));
        near_moments += moments * (1.0 - far_weight);
        far_moments += moments * far_weight;
        sums += integrals;
        add_slice_weight(&distribution, dot(integrals, gains), vec2f(t, t + step), centroid);
        (*accumulator).samples += 1.0;
        t = select(t + step, span.y, t + step <= t);
        previous = next;
    }

    sums *= gains;
    if view.debug == DEBUG_SHELL {
        accumulate_slice(accumulator, vec3f(sums.xz, sums.y + sums.w), distribution);
        return;
    }
    let shock = reentry.shock_radiance * sums.x + reentry.streamer_radiance * sums.y;
    var gas = (reentry.streamer_radiance + 0.6 * reentry.shock_radiance) * (sums.w * 0.45);
    if near_moments.x > 1e-3 {
        gas += shade_streamers(near_moments, path);
    }
    if far_moments.x > 1e-3 {
        gas += shade_streamers(far_moments, path);
    }
    accumulate_slice(accumulator, (shock * f32(view.debug != DEBUG_FLAME) + gas * f32(view.debug != DEBUG_SHOCK)) * reentry.sheath_gain, distribution);
}
