// Computes a particle's initial position and velocity.

//! import effects/particles/shaders/common.wgsl

// Both members are in the emitter's axes.
struct InitialState {
    position: vec3f,
    velocity: vec3f,
}

// Returns the shortest rotation from +Y to the unit vector `direction`.
fn get_rotation_from_up(direction: vec3f) -> vec4f {
    let rotation = vec4f(direction.z, 0.0, -direction.x, 1.0 + direction.y);
    return select(normalize(rotation), vec4f(1.0, 0.0, 0.0, 0.0), rotation.w < 1e-6);
}

fn normalize_or_up(vector: vec3f) -> vec3f {
    let length_squared = dot(vector, vector);
    return select(vector * inverseSqrt(length_squared), vec3f(0.0, 1.0, 0.0),
        length_squared < 1e-20);
}

// Samples uniformly by area, with a binary search of at most 32 rounds. The returned velocity is
// the surface normal.
fn sample_mesh(layer: u32, random: vec4f) -> InitialState {
    let area = random.z + (random.w - 0.5) / 65536.0;
    let first = find_triangle_by_area(styles[layer].first_shape_triangle,
        styles[layer].shape_triangle_count, area);
    let corner = load_mesh_vertex(3u * first).xyz;
    let a = load_mesh_vertex(3u * first + 1u).xyz - corner;
    let b = load_mesh_vertex(3u * first + 2u).xyz - corner;
    let fractions = select(random.xy, 1.0 - random.xy, random.x + random.y > 1.0);
    return InitialState((corner + a * fractions.x + b * fractions.y) * styles[layer].shape_size.x,
        cross(a, b));
}

// The returned velocity is the outward direction, and is not normalized.
fn sample_shape(layer: u32, seed: u32) -> InitialState {
    let shape = styles[layer].shape;
    let size = styles[layer].shape_size;
    let random = vec4f(random2(seed, RANDOM_POSITION), random2(seed, RANDOM_DEPTH));
    var position = (random.xyz - 0.5) * size;
    if shape == SHAPE_SPHERE {
        position = sample_cone(2.0, random.xy) * (size.x * pow(random.z, 1.0 / 3.0));
    } else if shape == SHAPE_CONE || shape == SHAPE_DISC {
        let radial = get_circle_point(random.x) * (size.x * sqrt(random.y));
        position = vec3f(radial.x, 0.0, radial.y);
        position = select(position, (position + vec3f(0.0, size.y, 0.0)) * pow(random.z, 1.0 / 3.0),
            shape == SHAPE_CONE);
    } else if shape != SHAPE_BOX {
        return sample_mesh(layer, random);
    }
    return InitialState(position, position);
}

fn sample_initial_state(layer: u32, seed: u32) -> InitialState {
    let speed = mix_range(styles[layer].speed, random2(seed, RANDOM_LIFE_SPEED).y);
    var start = InitialState(vec3f(0.0), sample_cone(styles[layer].spread,
        random2(seed, RANDOM_DIRECTION)) * speed);
    if styles[layer].shape != SHAPE_POINT {
        let sample = sample_shape(layer, seed);
        start.position = sample.position;
        if styles[layer].radial != 0u {
            start.velocity =
                rotate(get_rotation_from_up(normalize_or_up(sample.velocity)), start.velocity);
        }
    }
    return InitialState(start.position * styles[layer].stretch,
        vec3f(start.velocity.x * sign(styles[layer].stretch.x), start.velocity.yz));
}

// Returns the state at the particle's spawn time, from the emitter's pose at that time.
fn compute_spawn_state(params: SpawnParams, index: u32) -> ParticleSlot {
    let key = params.first_key + index;
    let s = params.first_t + params.t_step * f32(index);
    let rotation = normalize(mix(params.rotation0, params.rotation1, s));
    let start = sample_initial_state(params.layer, get_seed(key, params.salt));
    let offset = rotate(rotation, start.position);
    return ParticleSlot(
        params.path0 + s * (params.path1 + s * (params.path2 + s * params.path3)) + offset,
        params.first_time + params.time_step * f32(index),
        mix(params.velocity0, params.velocity1, s) + rotate(rotation, start.velocity)
            + cross(mix(params.spin0, params.spin1, s), offset),
        key,
    );
}
