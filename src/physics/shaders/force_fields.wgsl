// Samples the air at a particle: wind fields, exhaust jets and blasts. ew_force_field in
// physics/layout.h describes the members that each type uses.

//! import gpu/shaders/quaternion.wgsl
//! import physics/layout.h
//! import physics/shaders/bvh.wgsl
//! import physics/shaders/colliders.wgsl
//! requires load_patch_row

// The growth of a wall jet's thickness per unit of radial distance.
const WALL_JET_SLOPE = 0.11;

struct Air {
    wind: vec3f,
    density: f32,
    temperature: f32,
    impulse: vec3f, // From blasts, in N s/m2.
    heat: f32, // From blasts, in J/m2.
}

struct ForceField {
    offset: vec3f, // From the field's position to the particle.
    axis: vec3f,
    length: f32,
    velocity: vec3f,
    radius: f32,
    strengths: vec4f,
    wall: vec4f, // The wall's normal, which is zero if there is none, and its distance.
    speed: f32,
    core_length: f32,
}

fn evaluate_wind_field(field: ForceField) -> vec3f {
    let axial = dot(field.offset, field.axis);
    let radial = (field.offset - field.axis * axial) / field.radius;
    let end_fade = smoothstep(0.0, field.radius, field.radius + min(axial, field.length - axial));
    let radial_squared = dot(radial, radial);
    let weight = exp(-radial_squared) * saturate(9.0 - radial_squared) * end_fade;
    return weight * (field.axis * field.strengths.x
        + 2.7182818 * (cross(field.axis, radial) * field.strengths.y + radial * field.strengths.z));
}

// Each jet is weighted by its density squared, so that the force of a cluster of engines grows in
// proportion to its thrust.
struct ExhaustSums {
    velocity: vec3f,
    temperature: f32,
    weight: f32,
    purity_squared: f32, // The purity is the fraction of the gas that is exhaust.
}

// Adds exhaust that is spread over `area` and has entrained air for `distance` meters. `profile` falls
// from 1 to 0 across the flow.
fn add_exhaust(
    sums: ptr<function, ExhaustSums>,
    jet: ForceField,
    velocity: vec3f,
    distance: f32,
    area: f32,
    profile: f32,
) {
    let intensity = profile * smoothstep(0.0, 0.3, 1.0 - distance / jet.length);
    let dilution = 1.0 + jet.strengths.y * max(distance - jet.core_length, 0.0);
    let density = intensity * jet.strengths.z * dilution / area;
    let weight = density * density;
    *sums = ExhaustSums(
        (*sums).velocity + velocity * weight,
        (*sums).temperature + jet.strengths.w * weight,
        (*sums).weight + weight,
        (*sums).purity_squared + intensity * intensity / (dilution * dilution),
    );
}

// The Gaussian is offset so that it reaches 0 at twice its width.
fn evaluate_truncated_gaussian(x_squared: f32) -> f32 {
    return max(exp(-x_squared) - 0.0183, 0.0) / 0.9817;
}

// Adds a round jet that conserves momentum, and the radial wall jet where it impinges.
fn add_jet(sums: ptr<function, ExhaustSums>, jet: ForceField) {
    let axial = dot(jet.offset, jet.axis);
    let radial = jet.offset - jet.axis * axial;
    let width = jet.radius + jet.strengths.x * max(axial, 0.0);
    var profile =
        evaluate_truncated_gaussian(dot(radial, radial) / (width * width)) * f32(axial >= 0.0);
    let normal = jet.wall.xyz;
    if any(normal != vec3f(0.0)) {
        let impact_radius = jet.radius + jet.strengths.x * jet.wall.w;
        let offset = jet.offset - jet.axis * jet.wall.w;
        let height = dot(offset, normal);
        let wall_offset = offset - normal * height;
        let wall_radius = length(wall_offset);
        let thickness = 0.5 * impact_radius + WALL_JET_SLOPE * wall_radius;
        let tangential_axis = jet.axis - normal * dot(jet.axis, normal);
        let outward = wall_offset / max(wall_radius, 0.5 * impact_radius);
        let wall_profile = evaluate_truncated_gaussian(height * height / (thickness * thickness))
            * f32(height > -0.02 * impact_radius) * saturate(1.0 + dot(outward, tangential_axis));
        let velocity = jet.velocity + jet.speed * (outward + 0.5 * WALL_JET_SLOPE * normal - jet.axis);
        add_exhaust(sums, jet, velocity, jet.wall.w + wall_radius,
            TAU * max(wall_radius, impact_radius) * thickness, wall_profile);
        profile *= smoothstep(0.0, impact_radius, height);
    }
    add_exhaust(sums, jet, jet.velocity, max(axial, 0.0), 0.5 * TAU * width * width, profile);
}

// Returns the air at the start of the step. `packed_emitter` is the handle of the particle's emitter.
fn sample_air(ambient: Air, position: vec3f, packed_emitter: u32) -> Air {
    var air = ambient;
    if step_uniforms.force_field_bvh == 0u {
        return air;
    }
    let point = convert_local_to_scene(position, 0.0);
    let query = SweptBox(point, vec3f(0.0), CONTACT_ERROR * abs(point));
    var traversal = begin_traversal(false, step_uniforms.force_field_bvh, query);
    var exhaust = ExhaustSums();
    for (var i = 0u; i < get_row_count(false); i++) {
        let leaf = find_next_leaf(false, &traversal, query);
        if leaf == 0u {
            break;
        }
        let row = step_uniforms.first_force_field + leaf / BVH_LEAF_STRIDE * FORCE_FIELD_ROW_COUNT;
        let origin = collision_scene[row + FORCE_FIELD_POSITION_ROW];
        let origin_low = collision_scene[row + FORCE_FIELD_POSITION_LOW_ROW];
        let axis = load_floats(false, row + FORCE_FIELD_AXIS_ROW);
        let velocity = load_floats(false, row + FORCE_FIELD_VELOCITY_ROW);
        let jet = load_floats(false, row + FORCE_FIELD_JET_ROW);
        let offset = position
            - convert_scene_to_local(bitcast<vec3f>(origin.xyz), bitcast<vec3f>(origin_low.xyz));
        let field = ForceField(offset, axis.xyz, axis.w, velocity.xyz, velocity.w,
            load_floats(false, row + FORCE_FIELD_STRENGTHS_ROW),
            load_floats(false, row + FORCE_FIELD_WALL_ROW), jet.x, jet.y);
        let field_type = origin.w;
        let target_emitter = origin_low.w;
        if field_type == FORCE_FIELD_WIND {
            air.wind += evaluate_wind_field(field);
        } else if field_type == FORCE_FIELD_JET {
            add_jet(&exhaust, field);
        } else if target_emitter == 0u || target_emitter == packed_emitter {
            let distance = length(offset);
            let falloff = saturate(1.0 - distance / field.radius);
            air.impulse += (field.velocity + offset * (field.strengths.x / max(distance, 1e-12)))
                * (falloff * falloff);
            air.heat += field.strengths.y * falloff * falloff;
        }
    }
    if exhaust.weight > 1e-30 {
        let exhaust_density = sqrt(exhaust.weight);
        let air_fraction = saturate(1.0 - sqrt(exhaust.purity_squared));
        air.density = exhaust_density + ambient.density * air_fraction * air_fraction;
        air.wind = mix(air.wind, exhaust.velocity / exhaust.weight - local_frame.velocity,
            exhaust_density / air.density);
        air.temperature =
            mix(air.temperature, exhaust.temperature / exhaust.weight, exhaust_density / air.density);
    }
    return air;
}
