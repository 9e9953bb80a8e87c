// The wake, from the hull's aftmost point. It has three components: a core that is hottest at the neck, a halo
// around it, and a lobe on each side, where the vortices from the wide edges roll up. As in sheath.wgsl, the march
// samples only smooth shapes, and the filament noise is sampled once, at the centroid of the emission.

//! import assets/noise.wgsl
//! import effects/reentry/shaders/common.wgsl
//! import gpu/shaders/noise.wgsl
//! import render/shaders/view.wgsl
//! import render/volume/local_ray.wgsl

// It is above the step count of any quality level.
const MAX_WAKE_STEPS = 256.0;

// Approximates exp(-4 squared), but is 0 from 1 on.
fn get_bell_curve(squared: vec3f) -> vec3f {
    let inside = saturate(1.0 - squared);
    return inside * inside * inside;
}

// `axial` is in wake lengths, and `lateral` in local wake radii.
fn bend_wake(axial: f32, lateral: vec2f) -> vec2f {
    let meander = approximate_sine2(axial * reentry.wake_length * vec2f(0.07, 0.1) + vec2f(reentry.slow_noise_offset.w * 3.0, reentry.fast_noise_offset.w * 2.0));
    return lateral + meander * (0.07 * axial / (axial + 0.25));
}

// Returns the densities of the core, the halo and the lobes.
fn get_wake_densities(axial: f32, lateral: vec2f, bent: vec2f) -> vec3f {
    let major_axis = normalize(reentry.elongation + vec2f(0.03 * reentry.equivalent_radius, 0.0));
    let lobe_offset = vec2f(abs(dot(bent, major_axis)) - 0.45, bent.x * major_axis.y - bent.y * major_axis.x);
    let profiles = get_bell_curve(vec3f(3.6 * dot(bent, bent), dot(lateral, lateral), 5.5 * dot(lobe_offset, lobe_offset)));
    let onsets = smoothstep(vec3f(0.0, 0.0, 1.0), vec3f(2.6, 3.0, 5.0), vec3f(axial * (reentry.wake_length / reentry.equivalent_radius)));
    let fade = 1.0 - axial;
    return profiles * onsets * vec3f(0.4 + 0.6 * fade * fade * fade, 1.0, fade) * (fade * fade);
}

// Returns factors on the core, the halo and the lobes.
fn sample_wake_filaments(axial: f32, bent: vec2f, pixel: f32) -> vec3f {
    let x = axial * reentry.wake_length;
    let slow = sample_eddy_noise(vec3f(x * 0.022 + reentry.slow_noise_offset.w, bent * 0.42 + reentry.slow_noise_offset.yz));
    let fast = sample_eddy_noise(vec3f(x * 0.04 + reentry.fast_noise_offset.w, bent * 1.3 + slow * (0.025 + 0.07 * axial) + reentry.fast_noise_offset.yz));
    let octave_weights = smoothstep(vec3f(0.0), vec3f(10.0, 30.0, 60.0), vec3f(reentry.equivalent_radius / pixel));
    let coarse = slow * octave_weights.x;
    let fine = fast * octave_weights.yz;
    let streaks = saturate(0.5 + vec3f(0.3 * coarse.y + 0.36 * fine.x + 0.3 * fine.y, 0.4 * coarse.x + 0.25 * fine.y,
                                       -0.5 * coarse.y - 0.4 * fine.x + 0.35 * fine.y));
    return streaks * streaks * (streaks * 3.2 + 1.2) + 0.1;
}

fn trace_wake(accumulator: ptr<function, MarchAccumulator>, path: VolumeRay, visible_span: vec2f, slice: vec2f) {
    let hull_radius = reentry.equivalent_radius;
    let cone = hull_radius * vec2f(WAKE_START_RADIUS, (WAKE_END_RADIUS - WAKE_START_RADIUS) / reentry.wake_length);
    let span = intersect_spans(clip_to_truncated_cone(path, reentry.length, reentry.wake_length, cone), visible_span);
    if is_empty(intersect_spans(span, slice)) || view.debug == DEBUG_SHOCK || view.debug == DEBUG_SHELL {
        return;
    }
    let scale = 1.0 / vec3f(reentry.wake_length, hull_radius, hull_radius);
    let origin = (path.origin - vec3f(reentry.length, 0.0, 0.0)) * scale;
    let step_count = ceil(7.0 / reentry.step_scale);
    let step = (span.y - span.x) / step_count;
    var sums = vec3f(0.0);
    var weighted_t = 0.0;
    var distribution = SliceMoments(slice, 0.0, vec3f(0.0));
    for (var i = 0.5; i < step_count && i < MAX_WAKE_STEPS; i += 1.0) {
        let t = span.x + i * step;
        let point = origin + path.direction * scale * t;
        let inverse_radius = 1.0 / mix(WAKE_START_RADIUS, WAKE_END_RADIUS, point.x);
        let lateral = point.yz * inverse_radius;
        let densities = get_wake_densities(point.x, lateral, bend_wake(point.x, lateral)) * inverse_radius;
        sums += densities;
        let weight = dot(densities, vec3f(3.0, 1.0, 1.0));
        weighted_t += weight * t;
        add_slice_weight(&distribution, weight, t + vec2f(-0.5, 0.5) * step, t);
    }
    (*accumulator).samples += step_count;

    let centroid = origin + path.direction * scale * (weighted_t / max(distribution.total_weight, 1e-30));
    var integrals = sums * (step / hull_radius);
    if view.debug == DEBUG_WAKE {
        accumulate_slice(accumulator, integrals, distribution);
        return;
    }
    var filaments = vec3f(1.1);
    if get_quality_weight(QUALITY_BALANCED) > 0.0 {
        let noise = sample_wake_filaments(centroid.x, bend_wake(centroid.x, centroid.yz / mix(WAKE_START_RADIUS, WAKE_END_RADIUS, centroid.x)), path.pixel);
        filaments = mix(filaments, noise, get_quality_weight(QUALITY_BALANCED));
    }
    // This compresses the dynamic range of a wake that is viewed along its length.
    integrals *= filaments * get_quality_weight(QUALITY_BUDGETED) * inverseSqrt(1.0 + 0.25 * (span.y - span.x) / hull_radius);
    let temperature = integrals.x / (integrals.x + 0.25);
    let core = mix(0.7 * reentry.streamer_radiance, reentry.wake_radiance * 1.7, temperature) + reentry.shock_radiance * (0.5 * temperature * temperature * temperature);
    accumulate_slice(accumulator, core * integrals.x + apply_recombination(reentry.streamer_radiance, 0.9) * (0.15 * integrals.y) + reentry.streamer_radiance * (0.3 * integrals.z), distribution);
}
