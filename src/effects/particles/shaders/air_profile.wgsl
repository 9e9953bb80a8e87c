// Samples the air at a particle's own altitude.

//! import effects/particles/shaders/common.wgsl

@group(0) @binding(AIR_PROFILE_BINDING) var<uniform> air_profile: AirProfile;

struct AmbientAir {
    wind: vec3f, // In the chunk's frame.
    density_ratio: f32,
    temperature: f32,
}

// `offset` is from the point that `batch.frame_pose` describes. The difference of the two distances
// from the planet's center is rationalized, so that it suffers no cancellation.
fn get_altitude(batch: BatchParams, offset: vec3f) -> f32 {
    let up = batch.frame_pose.xyz;
    let curvature = air_profile.curvature / (1.0 + air_profile.curvature * batch.frame_pose.w);
    return batch.frame_pose.w + dot(2.0 * up + curvature * offset, offset)
        / (length(up + curvature * offset) + 1.0);
}

// Uses a binary search of at most 32 rounds.
fn sample_wind_profile(altitude: f32) -> vec3f {
    var first = 0u;
    for (var count = air_profile.wind_count; count > 1u; count -= count / 2u) {
        first += select(0u, count / 2u, air_profile.winds[first + count / 2u].w <= altitude);
    }
    let low = air_profile.winds[first];
    let high = air_profile.winds[min(first + 1u, air_profile.wind_count - 1u)];
    return mix(low.xyz, high.xyz, saturate((altitude - low.w) / max(high.w - low.w, 1e-6)));
}

// Precondition: `batch.frame_type` is FRAME_PROFILE.
fn sample_air_profile(batch: BatchParams, position: vec3f, time: f32) -> AmbientAir {
    let offset = position - batch.frame_velocity * time;
    let altitude = get_altitude(batch, offset);
    let spin_wind = cross(air_profile.spin,
        batch.frame_pose.xyz * (air_profile.radius + batch.frame_pose.w) + offset);
    // The unit is the height of the first interval.
    let height = max(altitude - air_profile.min_altitude, 0.0)
        * (f32(DENSITY_INTERVAL_COUNT * DENSITY_INTERVAL_COUNT) / DENSITY_TABLE_TOP);
    let index = min(u32(sqrt(height)), DENSITY_INTERVAL_COUNT - 1u);
    let interval = air_profile.intervals[index];
    let fraction = (height - f32(index * index)) / f32(2u * index + 1u);
    return AmbientAir(batch.frame_velocity + spin_wind + sample_wind_profile(altitude),
        exp(interval.x + (interval.z - interval.x) * fraction),
        mix(interval.y, interval.w, min(fraction, 1.0)));
}

fn apply_air(batch: BatchParams, air: AmbientAir) -> BatchParams {
    var result = batch;
    result.wind = air.wind;
    result.density_ratio =
        select(air.density_ratio, 1.0, styles[batch.layer].ignores_density != 0u);
    return result;
}

// Returns `batch` with the wind and the density at `position`.
fn localize_air(batch: BatchParams, position: vec3f, time: f32) -> BatchParams {
    if batch.frame_type != FRAME_PROFILE {
        return batch;
    }
    return apply_air(batch, sample_air_profile(batch, position, time));
}
