// The wall jet of a plume that impinges on a surface: a layer of the same gas, which spreads radially and thickens.
// Its space has x along the wall's normal, from the impingement point. `instance.wall` holds the plume's direction
// along the wall in xy, the plume's length up to the wall in z, and the wall jet's radius in w.

//! import effects/plume/shaders/density_field.wgsl
//! import effects/plume/shaders/inputs.wgsl
//! import effects/plume/shaders/turbulence.wgsl
//! import render/shaders/view.wgsl
//! import render/volume/raymarch.wgsl

fn get_wall_jet_thickness(radius: f32) -> f32 {
    return WALL_JET_THICKNESS * get_spread_radius(instance.wall.z) + WALL_JET_SLOPE * radius;
}

fn sample_wall_jet(point: vec3f, pixel: f32) -> Medium {
    let impact_radius = get_spread_radius(instance.wall.z);
    let radius = length(point.yz);
    let direction = point.yz / max(radius, 1e-3);
    // An oblique jet extends farthest in its own direction.
    let extent = (1.0 + dot(direction, instance.wall.xy)) / (1.0 + length(instance.wall.xy));
    let progress = radius / (instance.wall.w * max(extent, 0.1));
    let thickness = get_wall_jet_thickness(radius);
    let height = point.x / thickness;
    if progress >= 1.0 || height >= 1.0 {
        return Medium();
    }
    let x = mix(instance.wall.z, plume.length, progress * sqrt(progress));
    let deflection = smoothstep(0.0, 2.0 * impact_radius, radius);

    var gas = Gas();
    gas.axial_fraction = x / plume.length;
    gas.turbulence_ramp = mix(get_turbulence_ramp(instance.wall.z), 1.0, deflection);
    gas.blur = saturate(1.6 * pixel / thickness);
    if instance.turbulence_level > 0.0 {
        // Eddies grow with the thickness, and are sheared outward.
        let distance = get_wall_jet_thickness(0.0) * (9.0 * log(thickness / get_wall_jet_thickness(0.0)) - 2.2 * deflection * height);
        gas.eddies = sample_eddies(max(instance.wall.z + distance, 0.0), direction * ((2.0 + 0.55 * height) * deflection), pixel / thickness, gas.turbulence_ramp);
    }
    // Eddies erode the rim and raise billows from the top.
    let erosion = max(plume.edge_erosion, 0.3) * deflection * saturate(0.5 - 0.75 * gas.eddies.x);
    let surface = 1.0 - 0.45 * deflection - erosion * (0.35 + 2.2 * progress * progress) + 0.45 * deflection * saturate(gas.eddies.x);
    gas.radial_fraction = saturate(height / max(surface, 1e-6));
    gas.exposure = saturate(1.15 * height + 0.35 * progress);
    let dilution = 1.0 / (impact_radius * (1.0 + plume.thinning * max(impact_radius - 1.0, 0.0)));
    let falloff = mix(impact_radius / (impact_radius + 0.5 * radius), 0.3 * impact_radius * impact_radius / (impact_radius * impact_radius + radius * radius), plume.fan);
    let fade = smoothstep(0.0, 0.55, 1.0 - gas.axial_fraction);
    gas.density = smoothstep(0.0, 0.3, surface - height) * smoothstep(0.0, 0.45, surface) * dilution * falloff * fade * max(1.0 + 1.8 * max(plume.density_noise, 0.4) * deflection * gas.eddies.x, 0.0);

    // The gas stagnates behind a shock, which reheats it.
    let stagnation = exp(-radius * radius / (impact_radius * impact_radius) - 9.0 * height * height) * fade * fade * dilution;
    gas.shock = stagnation;
    let extinction = plume.extinction * gas.density;
    let flame = get_band_emission(gas) * gas.density + get_soot_radiance(get_soot_temperature(gas, x)) * extinction;
    return Medium(
        flame * f32(view.debug != DEBUG_SHOCK) + plume.shock_radiance * (0.5 * stagnation * (1.0 - plume.fan) * f32(view.debug != DEBUG_FLAME)),
        extinction,
    );
}

fn march_wall_jet(path: VolumeRay, visible_span: vec2f) -> MarchAccumulator {
    let max_thickness = get_wall_jet_thickness(instance.wall.w);
    let chord = clip_to_cone(path, vec2f(instance.wall.w, 0.0), clip_to_length(path, max_thickness));
    let span = intersect_spans(chord, visible_span);
    var accumulator = create_accumulator();
    // Steps are proportional to the local thickness, and skip the empty space above the layer.
    for (var t = chord.x; t < span.y && accumulator.transmittance > STOP_TRANSMITTANCE && accumulator.samples + accumulator.skips < MAX_PLUME_STEPS;) {
        let point = path.origin + path.direction * t;
        let thickness = get_wall_jet_thickness(length(point.yz));
        let step = thickness / (max(instance.step_count, 4.0) * length(path.direction * vec3f(0.8, 0.6, 0.6)));
        let approach_rate = WALL_JET_SLOPE * length(path.direction.yz) - path.direction.x;
        if point.x > 1.01 * thickness {
            t += (point.x - thickness) / max(approach_rate, 1e-6);
            accumulator.skips += 1.0;
            continue;
        }
        let ends = intersect_spans(vec2f(t, t + step), span);
        let midpoint = 0.5 * (ends.x + ends.y);
        let medium = sample_wall_jet(path.origin + path.direction * midpoint, path.pixel + path.pixel_growth * midpoint);
        accumulate_segment(&accumulator, medium, midpoint, max(ends.y - ends.x, 0.0));
        accumulator.samples += 1.0;
        t += step;
    }
    return accumulator;
}
