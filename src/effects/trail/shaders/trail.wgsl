// Emits the ribbon primitives of trails. One invocation handles the segment between two knots.

//! import effects/common/lifetime_curves.wgsl
//! import effects/trail/layout.h
//! import render/primitive/ribbon_tessellate.wgsl
//! import render/primitive/sprite_setup.wgsl
//! import render/shaders/view.wgsl

@group(0) @binding(TRAIL_PARAMS_BINDING) var<storage, read> styles: array<TrailParams>;
@group(0) @binding(TRAIL_KNOTS_BINDING) var<storage, read> knots: array<TrailKnot>;
@group(0) @binding(TRAIL_WORK_ITEMS_BINDING) var<storage, read> work_items: array<TrailWorkItem>;

var<private> work_item: TrailWorkItem;
var<private> older: TrailKnot;
var<private> younger: TrailKnot;
// The fraction of the segment, from the older knot, that has expired.
var<private> expired_fraction: f32;
// Each has a value for the older knot and for the younger.
var<private> strengths: vec2f;
var<private> drags: vec2f;

// The base-2 logarithms of the relative densities between which eddies die out: on Earth, 130 km and 85 km.
const MIN_TURBULENT_DENSITY = -27.0;
const FULLY_TURBULENT_DENSITY = -17.0;

fn get_ribbon_position(u: f32) -> vec3f {
    let s = mix(expired_fraction, 1.0, u);
    let age = mix(older.age, younger.age, s);
    let decay = drags * age;
    let reach = select((1.0 - exp(-decay)) / drags, age * (1.0 - decay * (0.5 - decay / 6.0)), decay < vec2f(0.02));
    let seconds = older.age - younger.age;
    let position = evaluate_hermite(older.position, younger.position, older.velocity * seconds, younger.velocity * seconds, s);
    return work_item.origin + world_to_view(position + mix(older.ejection_velocity * reach.x, younger.ejection_velocity * reach.y, s));
}

// Returns a factor on the radiance of an ion trail, or 1 for any other. It cancels most of what a ribbon gains at
// a grazing angle. It also fades the trail as the camera enters it, where each primitive would cover the viewport.
fn get_ion_gain(u: f32, radius: f32) -> f32 {
    if work_item.ion_gain == 0.0 {
        return 1.0;
    }
    let position = get_ribbon_position(u);
    let view_direction = select(vec3f(0.0, 0.0, 1.0), position, view.ray_slope.y != 0.0);
    let sine = length(cross(normalize(view_direction), world_to_view(younger.velocity))) / (length(younger.velocity) + 1e-9);
    return work_item.ion_gain * sine * inverseSqrt(sine + 0.15) * compute_near_fade(position.z - 3.0 * radius, 4.0 * radius);
}

fn get_ribbon_appearance(u: f32) -> Appearance {
    let trail = work_item.trail_index;
    let s = mix(expired_fraction, 1.0, u);
    let age = mix(older.age, younger.age, s);
    let life_fraction = age / styles[trail].life;
    let factors = evaluate_size_and_opacity(trail, life_fraction);
    // Blue and green decay faster than red, as in a cooling blackbody.
    let glow = styles[trail].glow * exp(vec3f(-1.0, -1.3, -1.8) * (age / styles[trail].glow_time));
    return Appearance(
        styles[trail].radius * factors.x,
        factors.y * get_quality_weight(styles[trail].min_quality) * mix(strengths.x, strengths.y, s) * get_ion_gain(u, styles[trail].radius * factors.x),
        evaluate_color(trail, life_fraction),
        glow,
        styles[trail].lit != 0u,
        styles[trail].opacity_weight,
        styles[trail].softness,
        evaluate_dissolve(trail, life_fraction),
    );
}

// Returns the trail's length per second of age at `knot`, in m/s.
fn get_knot_speed(knot: TrailKnot, drag: f32) -> f32 {
    return length(knot.velocity - knot.ejection_velocity * exp(-drag * knot.age));
}

@compute @workgroup_size(TRAIL_WORKGROUP_SIZE)
fn emit_trails(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) group_counts: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    let index = group.y * group_counts.x + group.x;
    work_item = work_items[min(index, arrayLength(&work_items) - 1u)];
    older = knots[work_item.first_knot + lane];
    younger = knots[work_item.first_knot + lane + 1u];
    let trail = work_item.trail_index;
    let life = styles[trail].life;
    let seconds = older.age - younger.age;
    let packed = vec2u(older.strength_and_density, younger.strength_and_density);
    strengths = vec2f(packed & vec2u(0xffffu)) / 65535.0;
    let is_joined = index < arrayLength(&work_items) && lane < work_item.segment_count && (younger.tag & TAG_JOINED) != 0u;
    if !(is_joined && seconds > 0.0 && younger.age < life && strengths.x + strengths.y > 0.0) {
        return;
    }
    expired_fraction = saturate((older.age - life) / seconds);
    let log_densities = (vec2f(packed >> vec2u(16u)) - f32(DENSITY_CODE_ONE)) / f32(DENSITY_CODES_PER_OCTAVE);
    drags = styles[trail].drag * exp2(log_densities);
    let turbulence = smoothstep(MIN_TURBULENT_DENSITY, FULLY_TURBULENT_DENSITY, 0.5 * (log_densities.x + log_densities.y));

    let sequence_number = older.tag >> TAG_NUMBER_SHIFT;
    let phase = f32((older.tag >> TAG_PHASE_SHIFT) & (TAG_PHASE_COUNT - 1u)) / f32(TAG_PHASE_COUNT);
    let end_phase = select(phase + seconds / styles[trail].interval, 1.0, sequence_number != (younger.tag >> TAG_NUMBER_SHIFT));
    let segment_lengths = vec2f(get_knot_speed(older, drags.x), get_knot_speed(younger, drags.y)) * styles[trail].interval;
    emit_segment(Segment(
        sequence_number,
        styles[trail].seed,
        vec2f(mix(phase, end_phase, expired_fraction), end_phase),
        vec2f(min(older.age, life), younger.age) / life,
        vec2f(mix(segment_lengths.x, segment_lengths.y, expired_fraction), segment_lengths.y),
        work_item.displacement,
        styles[trail].meander * turbulence,
        styles[trail].billows * turbulence,
        styles[trail].in_pixels != 0u,
        styles[trail].atlas_cell,
    ));
}
