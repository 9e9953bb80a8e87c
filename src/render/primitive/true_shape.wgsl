// The shapes that round sprites and ribbons have before they are enlarged to the size of a pixel.

//! import render/primitive/list_update.wgsl

// In pixels. Blending alone is right for a primitive with a greater true radius.
const MAX_UNRESOLVED_RADIUS = 4.0;

// The true shape of a primitive, in pixels.
struct Shape {
    center: vec2f,
    axis: vec2f, // Zero for a round sprite.
    radius: f32,
    drawn_radius: f32,
    amount: f32, // The peak opacity of a round sprite, or the optical depth of a ribbon.
    hardness: f32, // As in TrueFootprint, or 0 for a ribbon.
}

// Eight points, or a value at each.
struct Points {
    x: mat2x4f,
    y: mat2x4f,
}

// The radius is 0 for a kind that is never enlarged. It does not read the factor on the colors.
fn load_shape(index: u32) -> Shape {
    let primitive = &list.primitives[index];
    let kind = (*primitive).kind & KIND_MASK;
    let pair = unpack2x16float((*primitive).extra.x);
    var shape = Shape((*primitive).center, (*primitive).axis, 0.0, (*primitive).radius, 0.0, 0.0);
    if kind == RIBBON {
        shape.radius = 0.5 * (pair.x + pair.y) * shape.drawn_radius;
        shape.amount = 0.5 * (unpack2x16float((*primitive).base.y).y + unpack2x16float((*primitive).emission.y).y) * f32(((*primitive).kind & HAS_OPACITY) != 0u);
    } else if kind <= DISC || kind >= TENT {
        shape.radius = bitcast<f32>((*primitive).extra.y);
        shape.amount = pair.x * f32(all(shape.axis == vec2f(0.0)));
        shape.hardness = pair.y;
    }
    shape.radius *= f32(shape.radius < MAX_UNRESOLVED_RADIUS && ((*primitive).kind & TEXTURED) == 0u);
    return shape;
}

// Returns the area of a round profile over that of its bounding circle.
fn get_profile_mean(hardness: f32) -> f32 {
    return 1.0 - 2.0 / (3.0 * hardness);
}

// Returns the integral of the shape's opacity.
fn integrate_shape(shape: Shape) -> f32 {
    let half = length(shape.axis);
    return shape.amount * shape.radius * select(2.356 * half / (1.0 + 0.47 * shape.amount * min(1.2 * half / (shape.radius + 1e-20), 1.0)), 3.1416 * shape.radius * get_profile_mean(shape.hardness), shape.hardness > 0.0);
}

// Returns offsets from the shape's center that are distributed as its footprint is.
fn sample_shape(shape: Shape, seed: u32) -> Points {
    // A ribbon's kernel is much like a round profile of this hardness.
    let hardness = select(1.33, shape.hardness, shape.hardness > 0.0);
    let turn = get_direction(unpack4x8snorm(seed).yz);
    var points = Points();
    for (var i = 0u; i < 8u; i++) {
        let fraction = (f32(i) + 0.5) / 8.0;
        let squared_radius = get_profile_mean(hardness) * fraction * (1.0 + 1.15 * fraction * fraction * fraction / pow(hardness, 4.0));
        let point = to_basis(get_spiral_direction(i), turn) * (shape.radius * sqrt(squared_radius)) + shape.axis * (f32(i * 3u % 8u) - 3.5) / 4.0;
        points.x[i / 4u][i % 4u] = point.x;
        points.y[i / 4u][i % 4u] = point.y;
    }
    return points;
}

// Returns the amount of `shape` at four offsets from its center. A ribbon is as in evaluate_ribbon_footprint.
fn evaluate_shape(shape: Shape, x: vec4f, y: vec4f) -> vec4f {
    let direction = get_direction(1e3 * shape.axis) / shape.radius;
    let along = x * direction.x + y * direction.y;
    let across = y * direction.x - x * direction.y;
    let square = max(1.0 - across * across, vec4f(0.0));
    if shape.hardness > 0.0 {
        let inside = saturate(shape.hardness * (square - along * along));
        return shape.amount * inside * inside;
    }
    let half = length(shape.axis) / shape.radius;
    let chord = sqrt(square);
    let high = clamp(along + half, -chord, chord);
    let low = clamp(along - half, -chord, chord);
    return shape.amount * max(high * (0.75 * square - 0.25 * high * high) - low * (0.75 * square - 0.25 * low * low), vec4f(0.0));
}

// Returns the mean amount of `shape` as it is drawn, over footprints of two `radii` at `offset`.
fn evaluate_enlarged_shape(shape: Shape, offset: vec2f, radii: vec2f) -> vec2f {
    let half = length(shape.axis);
    let squared_radius = radii * radii + shape.drawn_radius * shape.drawn_radius;
    let separation = offset - shape.axis * clamp(dot(offset, shape.axis) / (half * half + 1e-12), -1.0, 1.0);
    let inside = max(1.0 - dot(separation, separation) / squared_radius, vec2f(0.0));
    return integrate_shape(shape) * inside * inside / (1.0472 * squared_radius + 2.1333 * half * sqrt(squared_radius));
}
