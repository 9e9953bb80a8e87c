// Tessellates one segment of a ribbon into primitives, for the emit kernel of any effect type. The importer
// defines these, for u from 0 at the segment's older end to 1 at its younger end:
//
// fn get_ribbon_position(u: f32) -> vec3f, in view space
// fn get_ribbon_appearance(u: f32) -> Appearance
//
// Segments lie between knots, which are emitted at equal time intervals and numbered. Every random value is a
// function of those numbers, so the noise stays fixed in the air.

//! import gpu/shaders/noise.wgsl
//! import gpu/shaders/quaternion.wgsl
//! import render/primitive/sprite_setup.wgsl
//! requires get_ribbon_appearance, get_ribbon_position

struct Segment {
    number: u32,
    seed: u32,
    phases: vec2f, // The position of each end within the interval of `number`, from 0 to 1.
    ages: vec2f, // As fractions of the ribbon's life.
    interval_lengths: vec2f, // The ribbon's length for each interval, in meters.
    moved: vec3f, // Since the previous frame.
    meander: f32,
    billows: f32,
    in_pixels: bool, // True if the radius of its Appearance is in pixels.
    cell: vec4f, // The image's rectangle in the atlas, in texels, or all zeros for none.
}

// Evaluates the cubic Hermite curve through two knots, with tangents per unit of `s`.
fn evaluate_hermite(first: vec3f, second: vec3f, first_tangent: vec3f, second_tangent: vec3f, s: f32) -> vec3f {
    let chord = second - first;
    return first + (chord + mix(first_tangent - chord, chord - second_tangent, s) * (1.0 - s)) * s;
}

fn hash_noise_cell(seed: u32, cell: u32) -> vec4f {
    return unpack4x8snorm(hash(cell * 0x9e3779b9u + seed));
}

// Returns smooth value noise, with 2^`level` intervals in each cell.
fn sample_noise_octave(segment: Segment, phase: f32, level: i32) -> vec4f {
    let coarser = u32(max(level, 0));
    let finer = u32(max(-level, 0));
    let coordinate = (f32(segment.number & ((1u << coarser) - 1u)) + phase) * exp2(f32(-level));
    let cell = ((segment.number >> coarser) << finer) + u32(coordinate);
    let seed = segment.seed + u32(level) * 0x85ebca6bu;
    return mix(hash_noise_cell(seed, cell), hash_noise_cell(seed, cell + 1u), smoothstep(0.0, 1.0, fract(coordinate)));
}

// Where a ribbon accumulates, as behind a body at rest, its whole length is still taken to be several radii.
fn get_interval_length(segment: Segment, u: f32, radius: f32) -> f32 {
    let life_fraction = (segment.ages.x - segment.ages.y) / max(segment.phases.y - segment.phases.x, 1e-6);
    return max(mix(segment.interval_lengths.x, segment.interval_lengths.y, u), 8.0 * radius * life_fraction + 1e-9);
}

// Returns four values from -1 to 1, with `wavelength` in radii. As the ribbon widens, each octave cross-fades
// to the next longer one.
fn sample_ribbon_noise(segment: Segment, u: f32, radius: f32, wavelength: f32) -> vec4f {
    let level = clamp(log2(wavelength * radius / get_interval_length(segment, u, radius) + 1e-9), -5.0, 12.0);
    let phase = mix(segment.phases.x, segment.phases.y, u);
    let weights = normalize(vec2f(1.0 - fract(level), fract(level)));
    return sample_noise_octave(segment, phase, i32(floor(level))) * weights.x + sample_noise_octave(segment, phase, i32(floor(level)) + 1) * weights.y;
}

struct Knot {
    point: vec3f,
    appearance: Appearance, // Its radius is in meters.
    billows: f32, // The fraction of the ribbon that puffs replace in this view.
    light: KnotLight, // Set only for the ends of subsegments.
}

fn evaluate_knot(segment: Segment, u: f32) -> Knot {
    var knot = Knot(get_ribbon_position(u), get_ribbon_appearance(u), 0.0, KnotLight());
    let pixel = get_pixel_size(max(knot.point.z, view.near_plane));
    knot.appearance.radius *= select(1.0, pixel, segment.in_pixels);
    let radius = knot.appearance.radius;
    if segment.meander > 0.0 || knot.appearance.dissolve > 0.0 {
        let age = mix(segment.ages.x, segment.ages.y, u);
        let short = sample_ribbon_noise(segment, u, radius, 5.0);
        let long = sample_ribbon_noise(segment, u, radius, 23.0);
        knot.point += world_to_view(0.35 * short.xyz + 1.5 * long.xyz) * (segment.meander * radius * age / (age + 0.1));
        knot.appearance.opacity *= mix(1.0, smoothstep(-1.0, 0.7, short.w + 0.6 * long.w), sqrt(knot.appearance.dissolve));
    }
    if segment.billows > 0.0 {
        let finest = mix(segment.interval_lengths.x, segment.interval_lengths.y, u) / f32(view.subdivision_count);
        knot.billows = segment.billows * get_quality_weight(QUALITY_BUDGETED) * (1.0 - smoothstep(0.9, 2.0, finest / (radius + 1e-9)));
    }
    return knot;
}

// The light that leaves a knot toward the camera, exposed and attenuated by fog.
struct KnotLight {
    color: vec3f,
    sunlit: vec3f,
    inscatter: vec3f, // The fog's own light, for each unit of opacity.
}

fn compute_knot_light(knot: Knot) -> KnotLight {
    let appearance = knot.appearance;
    let light = compute_sprite_light(knot.point, appearance);
    let color = appearance.color * light.scale;
    if !appearance.lit {
        return KnotLight(color, vec3f(0.0), light.inscatter);
    }
    let diffuse = evaluate_scattered_ambient(light.lighting, knot.point) + 0.45 * light.point_lighting.color;
    return KnotLight(color * diffuse + appearance.glow * light.scale, color * light.lighting.sun, light.inscatter);
}

// Returns the amount at one end of a subsegment. `stretch` is above 1 where the ribbon is seen obliquely, so that
// rays cross more of it.
fn compute_ribbon_amount(knot: Knot, stretch: f32) -> f32 {
    let appearance = knot.appearance;
    let amount = select(appearance.opacity, to_optical_depth(appearance.opacity), appearance.opacity_weight > 0.0)
        * compute_near_fade(knot.point.z, appearance.radius);
    return amount * (1.0 - knot.billows * (0.5 + 0.41 * knot.billows * knot.billows)) * stretch;
}

// Each member has a value for each end.
struct Subsegment {
    amounts: vec2f,
    true_radii: vec2f,
    u_range: vec2f,
}

fn append_subsegment(segment: Segment, base_primitive: Primitive, part: Subsegment, first: Knot, second: Knot) {
    var primitive = base_primitive;
    var appearance = first.appearance;
    appearance.softness = max(appearance.softness, 0.6 * appearance.radius * f32(appearance.lit));
    // An image tints the colors, and must not tint the fog.
    let is_textured = segment.cell.z > 0.0;
    primitive.base = to_halves(vec4f(first.light.color + first.light.inscatter * f32(!is_textured), part.amounts.x));
    primitive.emission = to_halves(vec4f(second.light.color + second.light.inscatter * f32(!is_textured), part.amounts.y));
    primitive.secondary = to_halves(vec4f(first.light.sunlit, appearance.softness));
    primitive.point_light_color = to_halves(vec4f(second.light.sunlit, 0.0));
    primitive.extra = vec3u(pack2x16float(part.true_radii / primitive.radius), bitcast<vec2u>(vec2f(0.5 * (second.point.z - first.point.z), 1.0)));
    // The ribbon is moved behind its own puffs, which would otherwise swap order with it as the camera turns.
    primitive.depth += 0.6 * appearance.radius * first.billows;
    if is_textured {
        primitive.kind |= TEXTURED | select(0u, pack_kind_color(0.5 * (first.light.inscatter + second.light.inscatter)), HAS_FOG);
        primitive.point_light_color = vec2u(pack_texel(segment.cell.xy), pack_texel(min(segment.cell.zw, vec2f(8191.0))));
        primitive.extra.z = pack2x16unorm(mix(vec2f(segment.ages.x), vec2f(segment.ages.y), part.u_range));
    }
    append_sprite(primitive, Sprite(RIBBON, primitive.seed, 0.5 * (first.point + second.point), segment.moved), appearance);
}

fn emit_subsegment(segment: Segment, first: Knot, second: Knot, u_range: vec2f) {
    let depths = vec2f(first.point.z, second.point.z);
    let span = distance(first.point, second.point);
    if !(min(depths.x, depths.y) > view.near_plane && span > 0.0) {
        return;
    }
    let pixels = vec2f(get_pixel_size(depths.x), get_pixel_size(depths.y));
    let core_fraction = 1.0 - 0.45 * pow(vec2f(first.billows, second.billows) + 1e-9, vec2f(2.0));
    let true_radii = min(vec2f(first.appearance.radius, second.appearance.radius) * core_fraction / pixels, vec2f(1e5));
    let radii = max(true_radii, vec2f(MIN_STROKE_RADIUS));
    var primitive = Primitive();
    let start = to_pixels(first.point);
    let half = 0.5 * (to_pixels(second.point) - start);
    primitive.radius = max(radii.x, radii.y);
    // Seen end-on it is a sphere, whose footprint needs a nonzero length.
    let half_length = max(length(half), max(0.02 * max(true_radii.x, true_radii.y), 2e-4));
    primitive.center = start + half;
    primitive.axis = get_direction(half) * half_length;
    primitive.depth = 0.5 * (depths.x + depths.y);
    primitive.kind = RIBBON;
    primitive.seed = hash(segment.seed + segment.number * 0x9e3779b9u + bitcast<u32>(u_range.x));
    if !is_on_screen(primitive.center, abs(primitive.axis) + primitive.radius) {
        return;
    }

    // In perspective, the stretch at each end depends on the pixel size at the other end.
    let stretches = span / (2.0 * half_length * pixels.yx);
    let amounts = vec2f(compute_ribbon_amount(first, stretches.x), compute_ribbon_amount(second, stretches.y));
    if !(amounts.x + amounts.y > 0.0) {
        return;
    }
    let is_additive = first.appearance.opacity_weight == 0.0 && !first.appearance.lit && segment.cell.z == 0.0;
    if is_additive && view.max_splat_area != 0xffffffffu && can_splat(Capsule(primitive.axis, primitive.radius)) {
        if is_splat_run() {
            let widened_amounts = amounts * true_radii / radii;
            let radiances = mat2x3f(first.light.color * widened_amounts.x, second.light.color * widened_amounts.y);
            splat_stroke(primitive, Stroke(radiances, radii, 0.5 * (depths.y - depths.x), first.appearance.softness));
        }
    } else if IS_LIST_RUN {
        append_subsegment(segment, primitive, Subsegment(amounts, true_radii, u_range), first, second);
    }
}

// Returns the spacing, in radii, below which puffs have faded out. Where they replace less of the ribbon, and
// at a lower quality, there are fewer puffs and each is denser.
fn get_min_puff_spacing(segment: Segment) -> f32 {
    return min(mix(0.5, 0.27, get_quality_weight(QUALITY_BALANCED)) / (segment.billows * segment.billows), 0.7);
}

// Emits three puffs around the ribbon, so that it is covered from every side.
fn emit_puffs_at(segment: Segment, u: f32, intervals: f32, seed: u32) {
    let knot = evaluate_knot(segment, u);
    let min_spacing = get_min_puff_spacing(segment);
    let spacing = intervals * get_interval_length(segment, u, knot.appearance.radius);
    let visibility = knot.billows * smoothstep(min_spacing, 2.0 * min_spacing, spacing / (knot.appearance.radius + 1e-9));
    if !(visibility > 0.0) {
        return;
    }
    let age = mix(segment.ages.x, segment.ages.y, u);
    let rotation = normalize(unpack4x8snorm(seed) + 1e-3);
    for (var i = 0u; i < 3u; i++) {
        let puff_seed = hash(seed + i);
        let random = unpack4x8unorm(puff_seed);
        let outward = world_to_view(rotate(rotation, vec3f(get_circle_point(f32(i) / 3.0), 0.0)));
        let sprite = Sprite(PUFF, puff_seed, knot.point + outward * (knot.appearance.radius * (0.3 + 0.35 * random.x)), segment.moved);
        var appearance = knot.appearance;
        appearance.radius *= 0.25 + 0.75 * min_spacing + 0.4 * random.y * random.y;
        // Thin smoke has no crisp edges.
        appearance.dissolve = max(appearance.dissolve, 0.85 * (1.0 - appearance.opacity * knot.billows));
        appearance.opacity = 1.0 - exp(-1.5 * min_spacing * visibility * to_optical_depth(appearance.opacity));
        // Thick smoke shades its far side, and thin smoke does not.
        let shade = mix(1.0, mix(0.2, 1.25, smoothstep(-0.7, 0.5, dot(outward, view.sun_direction))), knot.appearance.opacity * knot.billows);
        if sprite.point.z > view.near_plane {
            let up = view.zenith + world_to_view(get_puff_tilt(hash(puff_seed)));
            emit_puff(sprite, appearance, compute_sprite_light(sprite.point, appearance), get_sprite_axis(sprite.point, up, get_circle_point(random.z + (random.w - 0.5) * 0.5 * sqrt(age))), shade);
        }
    }
}

// Puffs lie at halves, quarters and so on of an interval, and at every second, fourth and further knot. As
// the ribbon widens, the finest level fades out, so that the spacing stays in proportion to the width.
fn emit_segment_puffs(segment: Segment, min_radius: f32) {
    let interval_length = max(get_interval_length(segment, 0.0, min_radius), get_interval_length(segment, 1.0, min_radius));
    let level = u32(clamp(floor(log2(interval_length / (get_min_puff_spacing(segment) * min_radius + 1e-9) + 1e-9)), 0.0, f32(firstLeadingBit(view.subdivision_count))));
    let count = f32(1u << level);
    for (var i = u32(ceil(segment.phases.x * count)); f32(i) < segment.phases.y * count; i++) {
        let u = (f32(i) / count - segment.phases.x) / (segment.phases.y - segment.phases.x);
        let coordinate = (segment.number << 6u) + (i << (6u - level));
        let intervals = f32(1u << min(countTrailingZeros(coordinate), 18u)) / 64.0;
        emit_puffs_at(segment, u, intervals, hash(coordinate * 0x9e3779b9u + segment.seed));
    }
}

// Returns enough subdivisions to follow the curvature, the change with age and the noise, and to sort
// correctly in depth. Subsegments shorter than a few pixels serve only to integrate the change with age.
fn count_subdivisions(segment: Segment, first: Knot, second: Knot, middle: vec3f, depth_ratio: f32) -> f32 {
    let pixel = get_pixel_size(max(min(first.point.z, second.point.z), view.near_plane));
    let radius = max(min(first.appearance.radius, second.appearance.radius), pixel);
    let chord = second.point - first.point;
    let sagitta = length(cross(middle - first.point, chord)) / (length(chord) + 1e-20);
    let refinement = 1.0 / sqrt(max(view.sample_spacing_factor, 0.25));
    var required_count = max(sqrt(sagitta / max(0.15 * pixel, 0.03 * radius)), 6.0 * abs(log2(depth_ratio)));
    let age_count = (segment.ages.x - segment.ages.y) * (24.0 + 4.0 / (segment.ages.y + 0.002));
    required_count = max(required_count, age_count);
    required_count = max(required_count, abs(chord.z) * f32(view.is_sorted) * first.appearance.opacity_weight / max(radius, 8.0 * pixel));
    required_count = max(required_count, length(chord) / select(100.0 * max(radius, pixel), 1.2 * radius, segment.meander + first.appearance.dissolve > 0.0));
    // Light and fog are interpolated between the ends, and a shadow may fall between them.
    let has_shadows = first.appearance.lit && has_local_sunlight();
    if has_shadows || HAS_FOG {
        required_count = max(required_count, length(chord) / max(2.0 * radius, select(96.0, 12.0, has_shadows) * pixel));
    }
    return clamp(ceil(min(required_count * refinement, max((length(chord) + sagitta) / (3.0 * pixel), min(age_count, 6.0)))), 1.0, f32(view.subdivision_count));
}

// Returns false if the sphere is entirely beyond one edge of the image, or behind the camera.
fn is_sphere_visible(center: vec3f, radius: f32) -> bool {
    let low = view.ray_origin.zw + view.ray_slope.zw * center.z;
    let high = low + (view.ray_origin.xy + view.ray_slope.xy * center.z) * (view.last_pixel + 1.0);
    let slopes = max(abs(view.ray_slope.zw), abs(view.ray_slope.zw + view.ray_slope.xy * (view.last_pixel + 1.0)));
    let extent = radius * (1.0 + slopes) + 2.0 * get_pixel_size(center.z);
    return center.z + radius > view.near_plane && all(center.xy + extent > min(low, high)) && all(center.xy - extent < max(low, high));
}

fn emit_segment(segment: Segment) {
    // This clips to the near plane, and divides the rest so that each subsegment has the same ratio of
    // depths.
    let positions = mat3x3f(get_ribbon_position(0.0), get_ribbon_position(0.5), get_ribbon_position(1.0));
    let depth_change = positions[2].z - positions[0].z;
    let nearest = view.near_plane + 1e-3 * abs(view.near_plane) + 1e-4 * abs(depth_change);
    let depths = max(vec2f(positions[0].z, positions[2].z), vec2f(nearest));
    let is_clipped = min(positions[0].z, positions[2].z) < nearest && depths.x != depths.y;
    let range = select(vec2f(0.0, 1.0), (depths - positions[0].z) / depth_change, is_clipped);
    let ratio = select(1.0, depths.y / depths.x, view.ray_slope.y != 0.0);
    var first = Knot();
    var last = Knot();
    var count = 0.0;
    var min_radius = 0.0;
    var u_range = range.xx;
    // Iteration -1 evaluates the last knot and 0 the first, so that the code for a knot is inlined only once.
    for (var i = -1.0; i <= count; i += 1.0) {
        let fraction = select((pow(ratio, i / max(count, 1.0)) - 1.0) / (ratio - 1.0), i / max(count, 1.0), abs(ratio - 1.0) < 0.01 || i == 0.0);
        let is_last = i < 0.0 || (i > 0.0 && i == count);
        u_range = vec2f(u_range.y, select(mix(range.x, range.y, fraction), range.y, is_last));
        var next = last;
        if i < 0.0 || !is_last {
            next = evaluate_knot(segment, u_range.y);
        }
        if i < 0.0 {
            last = next;
            continue;
        }
        if i == 0.0 {
            let middle = positions[1];
            let radii = vec2f(next.appearance.radius, last.appearance.radius);
            if !is_sphere_visible(middle, max(distance(middle, positions[0]), distance(middle, positions[2])) + max(radii.x, radii.y) * (2.0 + 4.0 * segment.meander)) {
                return;
            }
            min_radius = min(radii.x, radii.y);
            count = count_subdivisions(segment, next, last, middle, ratio);
        }
        next.light = compute_knot_light(next);
        if i > 0.0 {
            emit_subsegment(segment, first, next, u_range);
        }
        first = next;
    }
    if IS_LIST_RUN && segment.billows * get_quality_weight(QUALITY_BUDGETED) > 0.0 {
        emit_segment_puffs(segment, min_radius);
    }
}
