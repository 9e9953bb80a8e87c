// Turbulence: four octaves of noise, advected down the jet.

//! import assets/noise.wgsl
//! import assets/noise_texture.h
//! import effects/plume/shaders/inputs.wgsl

// The count of large eddies across the body's radius, and of small eddies in each large one.
const EDDIES_PER_RADIUS = 1.6;
const SMALL_EDDY_FREQUENCY = 3.1;

// Returns the count of large eddies between the exit and `x`. Eddies lengthen downstream but pass every point at
// the same rate, so this is proportional to travel time, and scrolling it never distorts the pattern.
fn get_eddy_coordinate(x: f32) -> f32 {
    return plume.eddy_frequency * 2.0 * x / (1.0 + sqrt(1.0 + 2.0 * plume.eddy_growth * x));
}

// Returns 0 for an opaque plume, which is filtered less, because blurring its skin would uncover its hot core.
fn get_translucency() -> f32 {
    return saturate(1.0 - 8.0 * plume.extinction);
}

// Each octave fades out as it shrinks to a few pixels. `pixel` is in body radii.
fn get_octave_weights(pixel: f32) -> vec4f {
    let frequencies = mix(vec4f(0.65, 4.0, 5.3, 8.8), vec4f(4.5, 6.2, 8.2, 13.6), get_translucency());
    return saturate(1.7 - pixel * EDDIES_PER_RADIUS * frequencies) * saturate(instance.turbulence_level - vec4f(0.0, 0.0, 1.0, 1.0));
}

// Returns two uncorrelated values from about -1 to 1: x for density and y for temperature. `lateral` and `pixel`
// are in body radii. The shear layer starts as fine
// streaks, and rolls up as `ramp` rises to 1.
fn sample_eddies(x: f32, lateral: vec2f, pixel: f32, ramp: f32) -> vec2f {
    let octaves = get_octave_weights(pixel);
    var noise = vec4f(0.0);
    if octaves.x > 0.0 {
        let point = vec3f(get_eddy_coordinate(x), lateral * (EDDIES_PER_RADIUS * (1.0 + plume.streak))) / NOISE_CELLS;
        let large = sample_eddy_noise(point + instance.large_eddy_offset);
        noise = vec4f(large, 0.0, 0.0);
        if octaves.z > 0.0 {
            // The large eddies warp the domain of the small ones, which scroll at another speed.
            let warped = point * SMALL_EDDY_FREQUENCY + vec3f(large.x, large.y, -large.x) * (0.12 * ramp);
            noise = vec4f(large, sample_eddy_noise(warped + instance.small_eddy_offset));
        }
    }
    // In an opaque plume the octaves that remain take over the variance of the others, because its mean light depends on it.
    let amplitudes = mix(vec4f(0.0, 0.45, 0.8, 0.6), vec4f(1.0, 0.7, 0.55, 0.4), ramp);
    let filtered = amplitudes * octaves;
    noise *= filtered * min(sqrt(dot(amplitudes, amplitudes) / (dot(filtered, filtered) + 1e-9)), mix(1.0, 2.5, octaves.x * (1.0 - get_translucency())));
    return vec2f(dot(noise, vec4f(1.0)), dot(noise, vec4f(0.6, -1.2, 0.9, -0.9)));
}
