// Evaluates lifetime curves, for an effect whose parameter records each have an `over_life`.

//! import effects/common/lifetime_curves.h
//! requires styles

fn inverse_lerp(first: f32, second: f32, life_fraction: f32) -> f32 {
    return saturate((life_fraction - first) / (second - first));
}

// The loops visit every key, so that neighboring invocations load the same ones.
fn evaluate_color(style: u32, life_fraction: f32) -> vec3f {
    let curves = &styles[style].over_life;
    var color = (*curves).colors[0].rgb;
    for (var i = 1u; i < (*curves).color_key_count; i++) {
        let key = (*curves).colors[i];
        color = mix(color, key.rgb, inverse_lerp((*curves).colors[i - 1u].w, key.w, life_fraction));
    }
    return color;
}

fn evaluate_size_and_opacity(style: u32, life_fraction: f32) -> vec2f {
    let curves = &styles[style].over_life;
    let counts = vec2u((*curves).size_key_count, (*curves).opacity_key_count);
    var values = (*curves).factors[0].yw;
    for (var i = 1u; i < max(counts.x, counts.y); i++) {
        let previous_key = (*curves).factors[i - 1u];
        let key = (*curves).factors[i];
        let fractions = vec2f(inverse_lerp(previous_key.x, key.x, life_fraction), inverse_lerp(previous_key.z, key.z, life_fraction));
        values = select(values, mix(values, key.yw, fractions), vec2u(i) < counts);
    }
    return values;
}

// Returns the dissolve amount, from 0 to 1.
fn evaluate_dissolve(style: u32, life_fraction: f32) -> f32 {
    let start = styles[style].over_life.dissolve;
    return saturate((life_fraction - start) / (1.0001 - start));
}
