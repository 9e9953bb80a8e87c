// The plume's distance bound and its medium, for raymarch.wgsl. Shock cells and eddies only ever erode the smooth
// body, so the body bounds the gas. The same noise samples modulate the gas inside it.

//! import effects/plume/shaders/hook.wgsl if EMISSION_HOOK
//! import effects/plume/shaders/hook_stub.wgsl unless EMISSION_HOOK
//! import effects/plume/shaders/inputs.wgsl
//! import effects/plume/shaders/shock_cells.wgsl
//! import effects/plume/shaders/turbulence.wgsl
//! import gpu/shaders/noise.wgsl
//! import render/shaders/view.wgsl
//! import render/volume/raymarch.wgsl

// Returns the body's radius before the taper.
fn get_spread_radius(x: f32) -> f32 {
    return plume.lip + x * (plume.flare / (1.0 + plume.flare_ease * x) + plume.growth);
}

fn get_body_radius(x: f32) -> f32 {
    let axial_fraction = x / plume.length;
    return get_spread_radius(x) * (1.0 - plume.taper * axial_fraction * axial_fraction);
}

fn get_turbulence_ramp(x: f32) -> f32 {
    return x / (x + plume.onset);
}

// Returns the maximum erosion by eddies, as a fraction of the body's radius. Toward the tip it exceeds 1, which
// splits the flame.
fn get_erosion_depth(x: f32) -> f32 {
    let axial_fraction = x / plume.length;
    return plume.edge_erosion * get_turbulence_ramp(x) * (0.55 + 1.6 * axial_fraction * axial_fraction);
}

// Returns the radius, as a fraction of the body's, that holds as much gas as the eroded surface does on average.
fn get_mean_surface(x: f32) -> f32 {
    let radii = max(1.0 - get_erosion_depth(x) * vec2f(0.12, 0.75), vec2f(0.0));
    return sqrt(0.5 * dot(radii, radii));
}

// Returns `lateral` relative to the centerline, which bends and meanders.
fn get_centerline_offset(x: f32, lateral: vec2f) -> vec2f {
    let wander = approximate_sine2(get_eddy_coordinate(x) * vec2f(0.2113, 0.2887) + instance.wander_phase);
    return lateral - (plume.bend + 0.707 * plume.wander * wander) * x * x;
}

// Returns 1 on the exit's outline.
fn get_outline_distance(lateral: vec2f) -> f32 {
    let scaled = lateral * plume.outline_scale;
    let fourth = scaled * scaled * scaled * scaled;
    return mix(length(scaled), sqrt(sqrt(length(fourth))), plume.squareness);
}

// Mixing makes a non-circular jet circular downstream.
fn get_radial_distance(x: f32, lateral: vec2f, body_radius: f32) -> f32 {
    let circular = length(lateral);
    if plume.outline_margin <= 0.0 {
        return circular;
    }
    let outline_weight = 1.0 / ((1.0 + 0.006 * x * x) * max(body_radius, 1.0));
    return mix(circular, get_outline_distance(lateral), outline_weight);
}

fn get_field_bound(point: vec3f) -> f32 {
    let x = clamp(point.x, 0.0, plume.length);
    let radial_distance = length(get_centerline_offset(x, point.yz)) - get_body_radius(x) - plume.outline_margin;
    let axial_distance = max(-point.x, point.x - plume.length);
    // STEP_SAFETY already allows for gentle slopes.
    let slope_factor = inverseSqrt(1.0 + plume.max_slope * plume.max_slope) / STEP_SAFETY;
    return max(radial_distance * min(slope_factor, 1.0), axial_distance);
}

fn get_band_emission(gas: Gas) -> vec3f {
    let rim = gas.radial_fraction * gas.radial_fraction;
    let sheath = plume.sheath * (1.0 - 0.5 * gas.turbulence_ramp * (1.0 - plume.streak));
    let profile = mix(mix(1.5 - rim, 0.08 + 4.0 * rim * rim, sheath), 1.05, saturate(1.5 * gas.blur));
    let color = mix(plume.band_radiance, plume.tail_radiance, smoothstep(0.0, 0.7, gas.axial_fraction));
    return color * (profile * (1.0 - 0.7 * gas.axial_fraction));
}

// Returns 1 for the hottest soot, and 0 for soot too cool to emit. Soot cools with exposure, so protruding billows
// are dark and the gaps between them show the hot core.
fn get_soot_temperature(gas: Gas, x: f32) -> f32 {
    let from_nozzle = 1.0 / (1.0 + 0.25 * max(get_spread_radius(x) - 1.0, 0.0) + 1.5 * gas.axial_fraction);
    let from_afterburning = plume.afterburning * (1.15 - 0.55 * gas.axial_fraction);
    let exposure_squared = gas.exposure * gas.exposure;
    let fluctuation = gas.eddies.y * plume.density_noise * (0.1 + 0.75 * exposure_squared);
    let cooling = (0.3 + 0.75 * gas.turbulence_ramp) * exposure_squared;
    let temperature = max(from_nozzle, from_afterburning) + (fluctuation - cooling) * plume.skin_cooling;
    return saturate(temperature + 0.15 * gas.shock) * (1.0 - 0.9 * gas.soot_film);
}

// Approximates blackbody radiance, which rises steeply and whitens with `temperature`.
fn get_soot_radiance(temperature: f32) -> vec3f {
    let squared = temperature * temperature;
    let fourth = squared * squared;
    return plume.cool_radiance * (temperature * (1.0 - temperature) * 4.0 * temperature)
        + plume.warm_radiance * (fourth * (1.0 - squared) * 6.0)
        + plume.hot_radiance * (fourth * fourth);
}

// Returns the mean over a disk of an edge that fades in over the fraction `width` of its radius.
fn get_edge_mean(width: f32) -> f32 {
    return 1.0 - width + 0.3 * width * width;
}

// At a distance the profile is blurred to prevent aliasing, and normalized to conserve energy.
fn get_radial_density(gas: Gas) -> f32 {
    let sharp_width = 0.05 + 0.25 * gas.turbulence_ramp;
    let width = max(sharp_width, 0.8 * gas.blur * get_translucency());
    let fan = 1.0 / (1.0 + plume.fan_falloff * gas.radial_fraction * gas.radial_fraction * gas.turbulence_ramp);
    // A fan has less of its gas near the edge, and so loses less.
    let edge_weight = 1.0 / (1.0 + 0.3 * plume.fan * plume.fan_falloff * gas.turbulence_ramp);
    let edge = smoothstep(0.0, width, 1.0 - gas.radial_fraction) * mix(1.0, get_edge_mean(sharp_width) / get_edge_mean(width), edge_weight);
    return edge * mix(1.0, fan * fan * fan, plume.fan);
}

// Returns the mean of saturate(x / ramp) over a `step` that is centered on `x`.
fn filter_ramp(x: f32, step: f32, ramp: f32) -> f32 {
    let half = max(0.5 * abs(step), 0.01 * ramp);
    let deficits = max(vec2f(half, -half) + (ramp - x), vec2f(0.0));
    return saturate(1.0 - (deficits.x * deficits.x - deficits.y * deficits.y) / (4.0 * half * ramp + 1e-12));
}

fn sample_field(point: vec3f, footprint: SampleFootprint, is_low_lod: bool) -> Medium {
    // At a distance the flame fades in over a pixel, because its flat end would alias.
    let ramp = footprint.pixel * saturate(footprint.pixel);

    let x = clamp(point.x - 0.5 * ramp, 0.0, plume.length);
    let body_radius = get_body_radius(x);
    let spread = get_spread_radius(x);
    let lateral = get_centerline_offset(x, point.yz);
    let pixel = footprint.pixel / spread;

    var gas = Gas();
    gas.axial_fraction = x / plume.length;
    gas.turbulence_ramp = get_turbulence_ramp(x);
    gas.blur = saturate(1.6 * pixel);
    var radius = length(lateral);
    if !is_low_lod {
        radius = get_radial_distance(x, lateral, body_radius);
    }
    if instance.turbulence_level > 0.0 {
        gas.eddies = sample_eddies(x, lateral / spread, pixel, gas.turbulence_ramp);
    }
    let cell = find_shock_cell(x, footprint.step.x, 1.5 * footprint.pixel + axial_footprint);
    let pinch = plume.pinch * get_cell_contraction(cell) * smoothstep(0.0, plume.first_disk, x);

    let eroded_surface = 1.0 - get_erosion_depth(x) * saturate(0.5 - 0.6 * gas.eddies.x);
    let surface = body_radius * (1.0 - pinch) * mix(get_mean_surface(x), eroded_surface, get_octave_weights(pixel).x);
    if !is_low_lod && (radius >= surface || point.x < 0.0 || point.x > plume.length) {
        return Medium();
    }
    gas.radial_fraction = min(radius / max(surface, 1e-6), 1.0);
    gas.exposure = radius / body_radius;

    let dilution = 1.0 / (spread * (1.0 + plume.thinning * max(spread - 1.0, 0.0)));
    let noise = plume.density_noise * (0.35 + 0.9 * gas.turbulence_ramp) * gas.eddies.x;
    let fade = filter_ramp(point.x, footprint.step.x, ramp) * smoothstep(0.0, 0.55, 1.0 - gas.axial_fraction);
    let compression = 1.0 + 2.0 * pinch + 3.0 * plume.pinch * get_cell_compression(cell, gas.radial_fraction);
    gas.density = get_radial_density(gas) * dilution * max(compression, 0.0) * max(1.0 + 1.6 * noise, 0.0) * fade;

    // The first disks lie in the potential core, which is not yet turbulent.
    let unsteadiness = 1.15 - cell.strength;
    let distortion = 1.0 - 0.6 * unsteadiness * plume.edge_erosion * gas.turbulence_ramp * gas.eddies.y;
    let disk_radius = plume.disk_radius * mix(0.7, 1.0, cell.strength);
    let sharpness = disk_radius / mix(disk_radius, max(1.15 * surface, disk_radius), gas.blur);
    let disk = get_shock_emission(cell, radius * distortion * sharpness / disk_radius, gas.turbulence_ramp);
    gas.shock = disk.x * sharpness * sharpness * saturate(8.0 * (1.0 - gas.radial_fraction));
    gas.soot_film = saturate(2.2 - x / (plume.dark_length + 1e-3) * max(1.2 + 1.5 * gas.eddies.y, 0.4))
        * smoothstep(0.3, 0.6, gas.radial_fraction);

    let extinction = plume.extinction * gas.density * (1.0 + 2.5 * gas.soot_film);
    // The gas reabsorbs its own emission bands, which matters only along the axis of a confined jet.
    let escape_fraction = 1.0 - 0.92 * axial_alignment * (1.0 - plume.fan);
    let flame = get_band_emission(gas) * (gas.density * (1.0 - gas.soot_film) * (0.4 + 0.6 * escape_fraction))
        + get_soot_radiance(get_soot_temperature(gas, x)) * extinction;
    // The center of a disk is hotter than its fringe, and so less saturated.
    let shock = mix(plume.shock_fringe, plume.shock_radiance, saturate(1.5 * disk.y))
        * (gas.shock * max(1.0 + unsteadiness * noise, 0.0) * fade * escape_fraction);
    return Medium(
        apply_emission_hook(point, gas, flame * f32(view.debug != DEBUG_SHOCK) + shock * f32(view.debug != DEBUG_FLAME)),
        extinction,
    );
}
