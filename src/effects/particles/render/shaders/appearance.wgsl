// Evaluates a particle's size, color and opacity at its age.

//! import effects/common/lifetime_curves.wgsl
//! import effects/particles/render/shaders/hook_color.wgsl if COLOR_HOOK
//! import effects/particles/render/shaders/hook_color_stub.wgsl unless COLOR_HOOK
//! import effects/particles/shaders/evaluate.wgsl
//! import effects/particles/shaders/extra_attributes.wgsl
//! import render/primitive/sprite_setup.wgsl

// Returns the fraction of the particles that the view's quality draws, and the layer's fade. Each
// is a 16-bit number in which 32768 is 1.
fn unpack_visibility(batch: BatchParams) -> vec2f {
    return vec2f(vec2u(batch.visibility & 0xffffu, batch.visibility >> 16u)) / 32768.0;
}

// It is below 1 while a change of quality adds or removes the layer.
fn get_fade(batch: BatchParams) -> f32 {
    return unpack_visibility(batch).y;
}

// The result's greatest channel is 1 at the layer's `max_temperature`.
fn get_thermal_color(layer: u32, particle: Particle) -> vec3f {
    let max_temperature = styles[layer].max_temperature;
    var temperature = max(get_cooled_temperature(layer, particle.seed, particle.age), 1.0);
    if styles[layer].heating > 0.0 && particle.slot != NONE {
        temperature = clamp(load_extras(particle.slot).temperature, temperature, max_temperature);
    }
    let key_index = f32(BLACKBODY_COLOR_COUNT - 1u) * (temperature - MIN_GLOW_TEMPERATURE)
        / max(max_temperature - MIN_GLOW_TEMPERATURE, 1.0);
    var color = styles[layer].blackbody_colors[0].rgb;
    for (var i = 1u; i < BLACKBODY_COLOR_COUNT; i++) {
        color = mix(color, styles[layer].blackbody_colors[i].rgb,
            saturate(key_index - f32(i - 1u)));
    }
    return color * exp(WIEN_TEMPERATURE / max_temperature - WIEN_TEMPERATURE / temperature)
        * smoothstep(0.3, 0.6, temperature / max_temperature);
}

// Returns the product of two slow triangle waves, which differ for each particle. Its mean is 1.
fn get_flicker(particle: Particle) -> f32 {
    let random = random2(particle.seed, RANDOM_AXIS);
    let waveforms =
        4.0 * abs(fract(random.yx * 7.0 + particle.age * (vec2f(2.3, 6.1) + 3.0 * random)) - 0.5);
    return waveforms.x * waveforms.y;
}

// Returns the factors on the size and the opacity of a puff of gas, which expands until its volume
// is in inverse proportion to the air's density. It keeps its mass, and then fades out.
fn evaluate_expansion(layer: u32, density_ratio: f32, age: f32) -> vec2f {
    let max_growth = max(pow(max(density_ratio, 1e-18), -1.0 / 3.0) - 1.0, 0.0);
    let free_growth = styles[layer].expansion * age;
    let size =
        min(1.0 + free_growth * max_growth / (free_growth + max_growth + 1e-9), MAX_EXPANSION);
    return vec2f(size,
        (1.0 - smoothstep(EXPANSION_FADE_START, MAX_EXPANSION, size)) / (size * size));
}

fn evaluate_appearance(batch: BatchParams, particle: Particle) -> Appearance {
    let layer = batch.layer;
    let life_fraction = particle.age / particle.life;
    let random = random2(particle.seed, RANDOM_SIZE_BRIGHTNESS);
    var factors = evaluate_size_and_opacity(layer, life_fraction);
    if styles[layer].expansion > 0.0 {
        factors *= evaluate_expansion(layer, particle.density_ratio, particle.age);
    }
    var glow = vec3f(batch.brightness * mix_range(styles[layer].brightness, random.y));
    if styles[layer].flicker > 0.0 {
        glow *= mix(1.0, get_flicker(particle), styles[layer].flicker);
    }
    let is_hot = styles[layer].max_temperature > 0.0;
    let lit = styles[layer].lit != 0u;
    if is_hot {
        // An unlit particle with no initial temperature keeps its base color, and adds the glow.
        glow *= get_thermal_color(layer, particle)
            + f32(!lit && styles[layer].temperature.y == 0.0);
    }
    let color = call_color_hook(batch, particle,
        vec4f(evaluate_color(layer, life_fraction) * select(glow, vec3f(1.0), lit),
        min(factors.y, 1.0)));
    return Appearance(
        0.5 * mix_range(styles[layer].size, random.x) * factors.x,
        color.a * get_fade(batch),
        color.rgb,
        glow * f32(is_hot && lit),
        lit,
        styles[layer].opacity_weight,
        styles[layer].softness,
        evaluate_dissolve(layer, life_fraction),
    );
}
