// Fog, aerial perspective and sunlight by position. Positions are relative to the camera, in world
// axes. The file has no bindings and prefixes its names, because hosts compile it too.
// docs/atmosphere.md describes the model.

//! import render/atmosphere/medium.h

// A surface of radiance L appears as L * transmittance + inscatter.
struct EwFog {
    transmittance: vec3f,
    inscatter: vec3f,
}

// Each color is the radiance of a white surface that faces the sun, the zenith or the planet.
struct EwLight {
    sun: vec3f,
    sky: vec3f,
    ground: vec3f,
    up: vec3f,
}

// Returns the local vertical in xyz and the altitude in w. The planet's radius is never subtracted
// from a distance, so the altitude keeps the precision of `position`.
fn ew_get_vertical(m: EwMedium, position: vec3f) -> vec4f {
    let offset = position + m.zenith * m.altitude;
    let radial = offset * m.curvature + m.zenith;
    let distance = max(length(radial), 1e-9);
    return vec4f(radial / distance, dot(offset, radial + m.zenith) / (distance + 1.0));
}

// Returns the two distances at which the ray crosses `altitude`, or twice that of its closest
// approach if it does not cross.
fn ew_intersect_altitude(m: EwMedium, start: vec3f, direction: vec3f, altitude: f32) -> vec2f {
    let closest = -dot(start + m.zenith * (m.radius + m.altitude), direction);
    let lowest = ew_get_vertical(m, start + direction * closest).w;
    return closest + vec2f(-1.0, 1.0) * sqrt(max((altitude - lowest) * (2.0 * m.radius + altitude + lowest), 0.0));
}

// The Chapman function times the scale height: the column from a point to space, divided by the
// density at the point. `sine` is that of the ray's elevation, and its sign is ignored. It is the scaled
// complementary error function, in an approximation that is exact at 0 and at infinity.
fn ew_compute_chapman(radius: f32, sine: f32, falloff: vec3f) -> vec3f {
    let horizontal = sqrt(1.5708 * radius / falloff);
    let x = 0.5708 * radius * abs(sine) / horizontal;
    return horizontal / (1.752 * x + sqrt(x * x + 1.0));
}

// The limits keep the air thin below the surface, and the fog finite far below its base.
fn ew_get_log_density(m: EwMedium, altitude: f32) -> vec3f {
    return min((vec3f(0.0, 0.0, m.fog_height) - altitude) * m.falloff, vec3f(1.0, 1.0, 40.0));
}

// Returns the columns of gas, aerosol and fog along a segment, as lengths at their base densities.
fn ew_compute_columns(m: EwMedium, start: vec3f, end: vec3f) -> vec3f {
    let distance = length(end - start);
    let first = ew_get_vertical(m, start);
    let last = ew_get_vertical(m, end);
    let first_log = ew_get_log_density(m, first.w);
    let last_log = ew_get_log_density(m, last.w);
    let first_density = exp(first_log);
    let last_density = exp(last_log);
    let change = last_log - first_log;
    let planar = distance * select((last_density - first_density) / change, 0.5 * (first_density + last_density), abs(change) < vec3f(0.02));
    // The planet's curvature matters once the segment sags by 0.5% of a scale height.
    let weight = saturate(m.falloff * (25.0 * distance * m.curvature) * distance - 1.0);
    if all(weight == vec3f(0.0)) {
        return planar;
    }
    let direction = (end - start) / distance;
    let falloff = max(m.falloff, vec3f(1e-15));
    let sines = vec2f(dot(first.xyz, direction), dot(last.xyz, direction));
    let radii = max(m.radius + vec2f(first.w, last.w), vec2f(1e-3 * m.radius));
    let signs = select(vec2f(1.0), vec2f(-1.0), sines < vec2f(0.0));
    let lowest = ew_get_vertical(m, start - direction * (sines.x * radii.x)).w;
    let spherical = signs.x * first_density * ew_compute_chapman(radii.x, sines.x, falloff)
        - signs.y * last_density * ew_compute_chapman(radii.y, sines.y, falloff)
        + (signs.y - signs.x) * exp(ew_get_log_density(m, lowest)) * sqrt(1.5708 * max(m.radius + lowest, 0.0) / falloff);
    return planar * (1.0 - weight) + max(spherical, vec3f(0.0)) * weight;
}

fn ew_get_air_depth(m: EwMedium, columns: vec3f) -> vec3f {
    return m.gas_scattering * columns.x + m.aerosol_extinction * columns.y;
}

// Returns the fraction of the ozone that lies above `altitude`. The layer is centered at three scale
// heights of the gas.
fn ew_get_ozone_above(m: EwMedium, altitude: f32) -> f32 {
    let x = clamp(altitude * m.falloff.x / 3.0, 0.0, 100.0);
    return 1.0 / (1.0 + x * x * x * x * x);
}

// Returns the sunlight that passes through the air to `altitude`, where the sine of the sun's
// elevation is `sine`. A ray through the planet is extinguished by the density at its lowest point.
fn ew_transmit_sunlight(m: EwMedium, altitude: f32, sine: f32) -> vec3f {
    let radius = m.radius + altitude;
    let lowest_radius = radius * sqrt(max(1.0 - sine * sine, 1e-12));
    let falloff = m.falloff.xyy;
    var columns = exp(-altitude * falloff) * ew_compute_chapman(radius, sine, falloff);
    var ozone = ew_get_ozone_above(m, altitude);
    if sine < 0.0 {
        columns = 2.0 * exp(min((m.radius - lowest_radius) * falloff, vec3f(20.0))) * sqrt(1.5708 * lowest_radius / falloff) - columns;
        ozone = 2.0 * ew_get_ozone_above(m, lowest_radius - m.radius) - ozone;
    }
    // The layer's thickness limits the air mass of a grazing ray.
    let ozone_cosine = lowest_radius / (m.radius + 3.0 / m.falloff.x);
    ozone *= inverseSqrt(max(1.0 - ozone_cosine * ozone_cosine, 0.0) + 0.002);
    return m.sun_color * exp(-ew_get_air_depth(m, max(columns, vec3f(0.0))) - m.ozone_depth * ozone);
}

// Estimates the mean radiance of multiply scattered light, from the sunlight in the air above.
fn ew_get_diffuse_light(m: EwMedium, altitude: f32, sine: f32) -> vec3f {
    return ew_transmit_sunlight(m, altitude + 2.75 / m.falloff.x, sine + 0.04) * m.diffuse_color * (0.03 + 0.2 * saturate(sine + 0.1));
}

fn ew_get_fog_transmittance(m: EwMedium, start: vec3f, end: vec3f) -> vec3f {
    if m.has_air == 0u && m.falloff.z == 0.0 {
        return vec3f(exp(-m.fog_density * length(end - start)));
    }
    let columns = ew_compute_columns(m, start, end);
    return exp(-m.fog_density * columns.z - ew_get_air_depth(m, columns) * f32(m.has_air));
}

// Integrates the fog and the air from the viewer at `start` to a surface at `end`.
fn ew_integrate_fog(m: EwMedium, start: vec3f, end: vec3f) -> EwFog {
    if m.has_air == 0u {
        let transmittance = ew_get_fog_transmittance(m, start, end);
        return EwFog(transmittance, m.fog_color * (1.0 - transmittance));
    }
    let distance = length(end - start);
    let direction = (end - start) / max(distance, 1e-20);
    let cosine = dot(direction, m.sun_direction);
    let g = m.aerosol_asymmetry;
    let lobe = inverseSqrt(1.0 + g * (g - 2.0 * cosine));
    // The phase functions of Rayleigh and of Henyey and Greenstein, times pi.
    let gas_phase = 0.1875 * (1.0 + cosine * cosine);
    let aerosol_phase = 0.25 * (1.0 - g * g) * lobe * lobe * lobe;
    // Only the part of the segment inside the air is subdivided. A new step begins with zero length
    // as that part grows, so the result is continuous.
    let interval = clamp(ew_intersect_altitude(m, start, direction, 12.0 / m.falloff.x), vec2f(0.0), vec2f(distance));
    let step_length = max(1.5 / m.falloff.x, (interval.y - interval.x) / 16.0);
    var fog = EwFog(vec3f(1.0), vec3f(0.0));
    var near = interval.x;
    var previous = start;
    for (var i = 0u; i < 16u; i++) {
        let far = min(near + step_length, interval.y);
        let is_last = far == interval.y || i == 15u;
        let next = select(start + direction * far, end, is_last);
        let columns = ew_compute_columns(m, previous, next);
        let vertical = ew_get_vertical(m, start + direction * (0.5 * (near + far)));
        let altitude = max(vertical.w, 0.0);
        let sine = dot(vertical.xyz, m.sun_direction);
        let gas = m.gas_scattering * columns.x;
        let aerosol = m.aerosol_scattering * columns.y;
        let fog_depth = m.fog_density * columns.z;
        let depth = ew_get_air_depth(m, columns) + fog_depth;
        let source = ew_transmit_sunlight(m, altitude, sine + m.refraction) * (gas * gas_phase + aerosol * aerosol_phase)
            + ew_get_diffuse_light(m, altitude, sine) * (gas + aerosol) + m.fog_color * fog_depth;
        let transmittance = exp(-depth);
        fog.inscatter += fog.transmittance * source * select((1.0 - transmittance) / depth, 1.0 - 0.5 * depth, depth < vec3f(0.01));
        fog.transmittance *= transmittance;
        if is_last {
            break;
        }
        near = far;
        previous = next;
    }
    return fog;
}

// Returns the sunlight at a point whose ew_get_vertical is `vertical`, with the planet's shadow.
fn ew_get_sunlight(m: EwMedium, vertical: vec4f) -> vec3f {
    let altitude = max(vertical.w, 0.0);
    let dip_cosine = m.radius / (m.radius + altitude);
    let dip_sine = sqrt(altitude / (m.radius + altitude) * (1.0 + dip_cosine));
    let true_sine = dot(vertical.xyz, m.sun_direction);
    let cosine = length(cross(vertical.xyz, m.sun_direction));
    let sine = true_sine + m.refraction * dip_cosine * dip_cosine;
    // The angle of the sun's center above the limb, in radii of the sun.
    let clearance = max(sine * dip_cosine + cosine * dip_sine, sine) / m.sun_radius;
    // The air is traversed toward the middle of the visible part of the disc.
    let lift = 0.5 * m.sun_radius * cosine * (1.0 - clamp(clearance, -1.0, 1.0));
    // A planet that looks smaller than the sun hides only a part of it.
    let size_ratio = min(dip_cosine / m.sun_radius, 1.0);
    let sunlight = ew_transmit_sunlight(m, altitude, sine + lift) * smoothstep(-1.0, 1.0, 1.0 + (clearance - 1.0) / size_ratio);
    return mix(m.sun_color, sunlight, size_ratio * size_ratio);
}

// Precondition: m.has_planet is not 0.
fn ew_get_light(m: EwMedium, position: vec3f) -> EwLight {
    let vertical = ew_get_vertical(m, position);
    let altitude = max(vertical.w, 0.0);
    let sine = dot(vertical.xyz, m.sun_direction);
    let above = exp(-altitude * m.falloff.xy);
    let gas_depth = m.gas_scattering / m.falloff.x;
    let aerosol_depth = m.aerosol_scattering / m.falloff.y;
    // The mean path through a layer, over a hemisphere, is twice its thickness. Aerosol scatters more
    // of the sunlight downward than gas does.
    let sunlight = ew_transmit_sunlight(m, altitude + 0.7 / m.falloff.x, sine + m.refraction);
    let sky = (1.0 - exp(-2.0 * (gas_depth * above.x + aerosol_depth * above.y)))
        * (ew_get_diffuse_light(m, altitude, sine) + (0.22 + 0.55 * aerosol_depth * above.y * saturate(sine)) * sunlight);
    // `mean_sine` is the mean of the sun's positive sine over the visible ground. It tends to the
    // phase function of a Lambertian sphere with distance.
    let dip_cosine = m.radius / (m.radius + altitude);
    let form_factor = dip_cosine * dip_cosine;
    let spread = max(1.0 - form_factor, 1e-4);
    let overlap = max(spread - abs(sine), 0.0);
    let mean_sine = max(sine, 0.0) + 0.25 * overlap * overlap / spread;
    let air_albedo = 0.3 - 0.3 * exp(-2.0 * (gas_depth * (1.0 - above.x) + aerosol_depth * (1.0 - above.y)));
    let ground = ew_transmit_sunlight(m, 0.0, mean_sine) * (m.albedo + air_albedo) * (mean_sine * (1.0 - spread / 3.0)) + m.albedo * sky;
    return EwLight(ew_get_sunlight(m, vertical), sky, ground * form_factor, vertical.xyz);
}
