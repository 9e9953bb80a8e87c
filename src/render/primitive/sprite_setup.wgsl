// Converts sprites to primitives, for the emit kernel of any effect type.

//! import render/fog/fog.wgsl
//! import render/lighting/lighting.wgsl
//! import render/primitive/list_write.wgsl
//! import render/shaders/point_lights.wgsl
//! import render/splat/splat.wgsl

struct Appearance {
    radius: f32, // In meters.
    opacity: f32,
    color: vec3f, // The emitted radiance or, if the sprite is lit, its albedo.
    glow: vec3f, // The emitted radiance of a lit sprite.
    lit: bool,
    opacity_weight: f32, // 1 for alpha blending, and 0 for additive blending.
    softness: f32,
    dissolve: f32, // The dissolve amount, from 0 to 1.
}

// Precondition: `point`, in view space, is beyond the near plane.
struct Sprite {
    kind: u32,
    seed: u32,
    point: vec3f,
    moved: vec3f, // Since the previous frame.
}

fn init_primitive(sprite: Sprite, appearance: Appearance) -> Primitive {
    var primitive = Primitive();
    primitive.center = to_pixels(sprite.point);
    primitive.radius = min(appearance.radius / get_pixel_size(sprite.point.z), 1e5);
    primitive.depth = sprite.point.z;
    primitive.kind = sprite.kind;
    primitive.seed = sprite.seed;
    return primitive;
}

fn append_sprite(base_primitive: Primitive, sprite: Sprite, appearance: Appearance) {
    var primitive = base_primitive;
    primitive.kind |= select(0u, LIT, appearance.lit) | select(0u, HAS_OPACITY, appearance.opacity_weight > 0.0);
    if view.has_motion != 0u {
        primitive.motion = pack2x16float(compute_motion_vector(sprite.point - sprite.moved, sprite.point));
    }
    append(primitive);
}

// The light that reaches a sprite, and what the fog does to the light that leaves it.
struct SpriteLight {
    scale: vec3f, // The exposure times the fog's transmittance.
    inscatter: vec3f, // The fog's own light, exposed, for each unit of opacity.
    // These two are set only if the sprite is lit.
    lighting: Lighting,
    point_lighting: PointLighting,
}

// Compilers inline this large function, so a kernel should call it from few sites.
fn compute_sprite_light(point: vec3f, appearance: Appearance) -> SpriteLight {
    let has_opacity = appearance.opacity_weight > 0.0;
    let fog = compute_fog(point, has_opacity);
    var light = SpriteLight(fog.transmittance * view.exposure, fog.inscatter * (view.exposure * f32(has_opacity)), Lighting(), PointLighting());
    if appearance.lit {
        light.lighting = compute_lighting(point, appearance.radius);
        light.point_lighting = evaluate_point_lights(point, appearance.radius);
    }
    return light;
}

// Returns the radiance of a sprite that has no normals.
fn compute_flat_radiance(point: vec3f, appearance: Appearance, light: SpriteLight) -> vec3f {
    if !appearance.lit {
        return appearance.color;
    }
    return appearance.color * (evaluate_scattered_ambient(light.lighting, point) + 0.5 * (light.lighting.sun + light.point_lighting.color)) + appearance.glow;
}

fn get_emitted_radiance(appearance: Appearance) -> vec3f {
    return select(appearance.color, appearance.glow, appearance.lit);
}

// In meters. A sprite fades over at least this distance, or its diameter if that is less.
const MIN_FADE_DISTANCE = 1.6;

// Returns the factor on the opacity of a sprite that the camera approaches. It stands for a sphere of `radius`.
fn compute_near_fade(depth: f32, radius: f32) -> f32 {
    let distance = max(radius, min(2.0 * radius, MIN_FADE_DISTANCE));
    return select(1.0, smoothstep(0.0, distance + 1e-9, depth - view.near_plane), view.ray_slope.y != 0.0);
}

// Returns the x axis, on the screen, of a sprite that is turned by `rotation`, a unit vector, from having `up` above
// it. It depends on the direction to the sprite and not on the camera's axes, so it stays fixed in the world.
fn get_sprite_axis(point: vec3f, up: vec3f, rotation: vec2f) -> vec2f {
    let projected = up.xy - point.xy * select(0.0, up.z / point.z, view.ray_slope.y != 0.0);
    let top = get_direction(1e3 * projected * get_screen_signs());
    return vec2f(-top.y, top.x) * rotation.x - top * rotation.y;
}

// Returns the offset of a puff's up axis. A billboard turns quickly when it is seen along that axis, and with axes
// that differ, only a few do so at once.
fn get_puff_tilt(seed: u32) -> vec3f {
    return 0.2 * unpack4x8snorm(seed).xyz;
}

// Returns half of the screen vector, in pixels, from `head` - `back` to `head`, clipped near the camera.
fn compute_half_streak(head: vec3f, back: vec3f) -> vec2f {
    let nearest = 0.5 * (head.z + view.near_plane);
    let visible_fraction = select(1.0, (head.z - nearest) / back.z, head.z - back.z < nearest);
    let streak = to_pixels(head) - to_pixels(head - back * visible_fraction);
    return 0.5 * streak * min(1.0, 4096.0 / (length(streak) + 1e-6));
}

// Emits a soft sprite or a disc, stretched by `streak` pixels. One that is too small to sample is enlarged,
// and its radiance is reduced to conserve energy. Pass a constant for `may_splat`, so that the compiler can
// remove the code for splats.
fn emit_round_sprite(sprite: Sprite, appearance: Appearance, light: SpriteLight, streak: vec2f, may_splat: bool) {
    var primitive = init_primitive(sprite, appearance);
    let footprint = TrueFootprint(appearance.opacity * appearance.opacity_weight, select(1.0, 16.0, sprite.kind == DISC), primitive.radius);
    let gain = fit_round_footprint(&primitive, streak);
    let is_tiny = primitive.kind >= TENT;
    primitive.center -= streak;
    if !is_on_screen(primitive.center, abs(primitive.axis) + primitive.radius + select(0.0, 0.5, primitive.kind == DISC)) {
        return;
    }

    let scale = light.scale * appearance.opacity;
    let radiance = compute_flat_radiance(sprite.point, appearance, light) * scale;
    let is_additive = may_splat && appearance.opacity_weight == 0.0 && !appearance.lit && view.max_splat_area > 0u;
    if is_additive && is_tiny {
        if is_splat_run() {
            splat_tiny(primitive, radiance * gain, appearance.softness);
        }
    } else if is_additive && can_splat(get_bounding_capsule(primitive.kind, primitive.axis, primitive.radius)) {
        if is_splat_run() {
            splat_stroke(primitive, Stroke(mat2x3f(radiance, radiance) * gain, vec2f(0.0), 0.0, appearance.softness));
        }
    } else if IS_LIST_RUN {
        let color = vec4f(radiance, 0.0) + vec4f(light.inscatter, 1.0) * footprint.opacity;
        store_round_colors(&primitive, color, vec4f(get_emitted_radiance(appearance) * scale, appearance.softness), gain, footprint);
        append_sprite(primitive, sprite, appearance);
    }
}

// Emits an unlit soft sprite or disc.
fn emit_glowing_sprite(sprite: Sprite, appearance: Appearance, streak: vec2f) {
    emit_round_sprite(sprite, appearance, compute_sprite_light(sprite.point, appearance), streak, true);
}

// `x_axis` is a unit vector on the screen. Returns 1 if the primitive is to be listed, and otherwise 0. The margin is
// for the footprint that prefilter.wgsl may give it.
fn orient_primitive(primitive: ptr<function, Primitive>, x_axis: vec2f) -> f32 {
    let radius = (*primitive).radius;
    (*primitive).axis = x_axis * radius;
    return f32(IS_LIST_RUN && radius > 1e-9 && is_on_screen((*primitive).center, vec2f(1.42 * radius + 1.5)));
}

fn get_puff_softness(appearance: Appearance) -> f32 {
    return max(appearance.softness, 0.6 * appearance.radius);
}

// Emits a puff or a flame. `sun_visibility` is the fraction of sunlight that reaches its part of the cloud.
fn emit_puff(sprite: Sprite, appearance: Appearance, light: SpriteLight, x_axis: vec2f, sun_visibility: f32) {
    var primitive = init_primitive(sprite, appearance);
    let opacity = appearance.opacity * orient_primitive(&primitive, x_axis) * compute_near_fade(primitive.depth, appearance.radius);
    if !(opacity > 0.0) {
        return;
    }
    let scale = light.scale * opacity;
    let inscatter = min(light.inscatter * (appearance.opacity_weight * opacity), vec3f(MAX_RADIANCE));
    let color = appearance.color * scale;
    var base = color;
    var sunlit = vec3f(0.0);
    var point_lit = vec3f(0.0);
    var glow = appearance.glow * scale;
    var gradient = view.zenith * SKY_CONTRAST;
    if appearance.lit {
        let lighting = light.lighting;
        let point_lighting = light.point_lighting;
        let harmonic_mean = max(view.harmonics[0].rgb, vec3f(0.0));
        let harmonic_fraction = sum_radiance(harmonic_mean) / (sum_radiance(harmonic_mean + lighting.sky) + 1e-30);
        base *= lighting.sky + harmonic_mean;
        sunlit = color * lighting.sun * sun_visibility;
        point_lit = color * point_lighting.color;
        gradient = lighting.sky_gradient * (1.0 - harmonic_fraction);
        primitive.extra.y = pack4x8snorm(vec4f(point_lighting.toward, harmonic_fraction));
    } else if sprite.kind == FLAME {
        glow = base;
        base = vec3f(0.0);
    }
    let cell = (sprite.seed >> 1u) % 8u + 8u * u32(sprite.kind == FLAME);
    primitive.extra.x = pack4x8snorm(vec4f(gradient, 0.0)) | (cell << 24u);
    primitive.extra.z = pack2x16float(inscatter.rg);
    primitive.base = to_halves(vec4f(base, appearance.opacity_weight * opacity));
    primitive.secondary = to_halves(vec4f(sunlit, get_puff_softness(appearance)));
    primitive.emission = to_halves(vec4f(glow, appearance.dissolve));
    primitive.point_light_color = to_halves(vec4f(point_lit, inscatter.b));
    append_sprite(primitive, sprite, appearance);
}

// Two flipbook frames in the image atlas, in texels, and the interpolation weight of the second.
struct Frames {
    corners: vec4f,
    size: vec2f,
    share: f32,
}

fn emit_image(sprite: Sprite, appearance: Appearance, light: SpriteLight, x_axis: vec2f, frames: Frames) {
    var primitive = init_primitive(sprite, appearance);
    let opacity = appearance.opacity * orient_primitive(&primitive, x_axis);
    if opacity > 0.0 {
        let scale = light.scale * opacity;
        primitive.base = to_halves(vec4f(compute_flat_radiance(sprite.point, appearance, light) * scale, appearance.opacity_weight * opacity));
        primitive.secondary = to_halves(vec4f(get_emitted_radiance(appearance) * scale, appearance.softness));
        primitive.emission = to_halves(vec4f(light.inscatter, 0.0));
        primitive.point_light_color = vec2u(pack_texel(frames.corners.xy), pack_texel(frames.corners.zw));
        primitive.extra = bitcast<vec3u>(vec3f(frames.size, frames.share));
        append_sprite(primitive, sprite, appearance);
    }
}
