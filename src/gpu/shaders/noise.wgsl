fn hash(seed: u32) -> u32 {
    var bits = (seed ^ (seed >> 16u)) * 0x85ebca6bu;
    bits = (bits ^ (bits >> 13u)) * 0xc2b2ae35u;
    return bits ^ (bits >> 16u);
}

// Returns the contribution of one lattice corner, whose gradient is three bit fields of its hash.
fn dot_gradient(key: u32, offset: vec3f) -> f32 {
    let bits = (key ^ (key >> 15u)) * 0x85ebca6bu;
    let gradient = vec3f(bitcast<vec3i>(vec3u(bits, bits << 8u, bits << 16u)));
    return dot(gradient, offset);
}

// Gradient noise with unit cells, repeating every `period` of them. It has mean 0, a standard
// deviation near 0.35, and is rarely beyond 1.
fn sample_gradient_noise(point: vec3f, period: f32, seed: u32) -> f32 {
    let cell = floor(point);
    let a = point - cell;
    let b = a - 1.0;
    let wrapped = cell - period * floor((cell + 0.5) / period);
    let next = select(wrapped + 1.0, vec3f(0.0), wrapped + 1.5 > vec3f(period));
    let primes = vec3u(0x9e3779b1u, 0xc2b2ae3du, 0x27d4eb2fu);
    let low = (vec3u(vec3i(wrapped)) + seed) * primes;
    let high = (vec3u(vec3i(next)) + seed) * primes;
    let ease = a * a * (3.0 - 2.0 * a);
    let near_face = vec4f(
        dot_gradient(low.x ^ low.y ^ low.z, a),
        dot_gradient(high.x ^ low.y ^ low.z, vec3f(b.x, a.yz)),
        dot_gradient(low.x ^ high.y ^ low.z, vec3f(a.x, b.y, a.z)),
        dot_gradient(high.x ^ high.y ^ low.z, vec3f(b.xy, a.z)),
    );
    let far_face = vec4f(
        dot_gradient(low.x ^ low.y ^ high.z, vec3f(a.xy, b.z)),
        dot_gradient(high.x ^ low.y ^ high.z, vec3f(b.x, a.y, b.z)),
        dot_gradient(low.x ^ high.y ^ high.z, vec3f(a.x, b.yz)),
        dot_gradient(high.x ^ high.y ^ high.z, b),
    );
    let plane = mix(near_face, far_face, ease.z);
    let row = mix(plane.xy, plane.zw, ease.y);
    return mix(row.x, row.y, ease.x) * (1.9 / 2147483648.0);
}

// Approximates sines of period 1 with two parabolas.
fn approximate_sine3(phase: vec3f) -> vec3f {
    let centered = fract(phase) - 0.5;
    return 16.0 * centered * (0.5 - abs(centered));
}

fn approximate_sine2(phase: vec2f) -> vec2f {
    return approximate_sine3(vec3f(phase, 0.0)).xy;
}
