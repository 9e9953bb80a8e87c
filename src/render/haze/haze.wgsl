// Writes the host's color as hot gas refracts it, premultiplied by the fraction of the pixel that it
// replaces.

//! import assets/noise_baked.wgsl
//! import render/haze/haze.h
//! import render/shaders/color.wgsl
//! import render/shaders/depth.wgsl
//! import render/transparency/transparency.wgsl

@group(0) @binding(TILES_BINDING) var<storage, read_write> tiles: array<Tile>;
@group(0) @binding(TILE_VOLUMES_BINDING) var<storage, read> tile_volumes: array<u32>;
@group(0) @binding(TILE_COLOR_OUT_BINDING) var refracted: texture_storage_2d<rgba16float, write>;
@group(0) @binding(HAZE_INSTANCES_BINDING) var<storage, read> instances: array<HazeInstance>;

// Eddies are many pixels wide, so refraction is evaluated only at the corners of a tile's blocks.
struct Refraction {
    deflection: vec2f, // In radians.
    depth: f32, // Surfaces nearer than this are not displaced.
    radius: f32,
}

// In pixels.
const MIN_DISPLACEMENT = 0.08;

var<workgroup> corners: array<vec4f, 25>;
var<workgroup> has_detail: atomic<u32>;
var<workgroup> is_refracted: bool;

// Returns the cone's weight. Each cone refracts at one point of the ray: where it passes nearest the axis or,
// for a ray along the axis, about a third of the way downstream.
fn refract_by_cone(cone: HazeInstance, ray: Ray, refraction: ptr<function, Refraction>) -> f32 {
    let direction = normalize(ray.direction);
    let offset = ray.origin - cone.start;
    let cosine = dot(direction, cone.axis);
    let from_ray = offset - direction * dot(offset, direction);
    let nearest = (dot(from_ray, cone.axis) + 0.003 * cone.length) / (1.01 - cosine * cosine);
    let x = clamp(nearest, 0.0, cone.length);
    let off_axis = from_ray - (cone.axis - direction * cosine) * x;
    let radius = cone.start_radius + cone.radius_slope * x;
    let depth = (cone.start + cone.axis * x + off_axis).z;
    let along = x / cone.length;
    let inside = saturate(1.0 - dot(off_axis, off_axis) / (radius * radius));
    let weight = inside * smoothstep(0.0, cone.start_radius, x) * (1.0 - along) * (1.0 - along * along)
        * smoothstep(0.0, radius, depth - view.near_plane);
    *refraction = Refraction(vec2f(0.0), depth, radius);
    if weight > 0.0 {
        // Eddies grow with the cone, so that as many pass each point of it.
        let noise_distance = 2.0 * x / (cone.start_radius + sqrt(cone.start_radius * radius));
        let across = vec2f(dot(off_axis, cone.tangent), dot(off_axis, cross(cone.axis, cone.tangent))) / radius;
        let eddies = sample_eddy_noise(vec3f(0.35 * noise_distance, 0.55 * across) + cone.noise_offset);
        (*refraction).deflection = vec2f(eddies.x + eddies.y, eddies.x - eddies.y) * cone.deflection;
    }
    return weight;
}

// Cones are weighted from front to back, so the nearest ones hide the rest.
fn compute_refraction(tile: Tile, pixel: vec2f) -> Refraction {
    let ray = create_pixel_ray(pixel, MAX_DEPTH);
    var total = Refraction();
    var remaining_weight = 1.0;
    var weight_sum = 0.0;
    for (var i = 0u; i < tile.volume_count && remaining_weight > 0.0; i++) {
        var cone_refraction: Refraction;
        let weight = min(refract_by_cone(instances[tile_volumes[tile.first_volume + i] & 0xffffu], ray, &cone_refraction) * (remaining_weight + 0.3) / 1.3, remaining_weight);
        total = Refraction(total.deflection + cone_refraction.deflection * weight, total.depth + cone_refraction.depth * (weight + 1e-6), total.radius + cone_refraction.radius * (weight + 1e-6));
        remaining_weight -= weight;
        weight_sum += weight + 1e-6;
    }
    // A cloud in front of the gas must not shimmer.
    let depth = total.depth / weight_sum;
    return Refraction(total.deflection * get_surface_transmittance(vec2u(pixel), depth), depth, total.radius / weight_sum);
}

fn get_nearest_depth(pixel: vec2u) -> f32 {
    let depths = load_scene_depths(pixel);
    return min(min(depths.x, depths.y), min(depths.z, depths.w));
}

// Filters bilinearly, omitting the taps in front of the gas. The pixel's own color gets their weight.
fn sample_refracted(pixel: vec2u, refraction: Refraction) -> vec4f {
    if length(refraction.deflection) * 1e4 < MIN_DISPLACEMENT * get_pixel_size(1e4) {
        return vec4f(0.0);
    }
    let background_distance = min(get_nearest_depth(pixel) - refraction.depth, 1e4);
    // The ray is deflected by an angle, so the displacement grows with the distance behind the gas.
    let displacement = refraction.deflection * (background_distance / get_pixel_size(refraction.depth + background_distance));
    if !(background_distance > 0.0 && length(displacement) > MIN_DISPLACEMENT) {
        return vec4f(0.0);
    }
    let position = max(vec2f(pixel) + displacement * min(1.0, 0.08 * refraction.radius / (get_pixel_size(refraction.depth) * length(displacement))), vec2f(0.0));
    var sum = vec4f(0.0);
    for (var i = 0u; i < 4u; i++) {
        let tap = vec2u(position) + vec2u(i & 1u, i >> 1u);
        let weights = 1.0 - abs(position - vec2f(tap));
        let is_behind_gas = any(tap != pixel) && get_nearest_depth(tap) > refraction.depth;
        sum += select(vec4f(0.0), vec4f(min(load_scene_color(tap), vec3f(MAX_RADIANCE)), 1.0) * (weights.x * weights.y), is_behind_gas);
    }
    return sum;
}

// Haze is invisible against a uniform background. Each invocation tests part of the tile and of a border of
// two pixels.
fn has_contrast(corner: vec2u, lane: u32) -> bool {
    let center_color = load_scene_color(corner + 8u);
    var differs = false;
    for (var i = lane; i < 400u && !differs; i += 32u) {
        let color = load_scene_color(max(corner + vec2u(i % 20u, i / 20u), vec2u(2u)) - 2u);
        differs = any(abs(color - center_color) > 0.04 * center_color + 0.001);
    }
    return differs;
}

@compute @workgroup_size(32)
fn refract_tiles(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    let index = group.y * groups.x + group.x;
    if index >= arrayLength(&tiles) {
        return;
    }
    let tile = tiles[index];
    atomicStore(&has_detail, 0u);
    workgroupBarrier();
    if has_contrast(get_tile_origin(tile), lane) {
        atomicStore(&has_detail, 1u);
    }
    workgroupBarrier();
    if lane == 0u {
        is_refracted = atomicLoad(&has_detail) != 0u;
    }
    if !workgroupUniformLoad(&is_refracted) {
        if lane == 0u {
            tiles[index].samples_per_axis = 0u;
        }
        return;
    }
    if lane < 25u {
        let refraction = compute_refraction(tile, vec2f(get_tile_origin(tile) + 4u * vec2u(lane % 5u, lane / 5u)));
        corners[lane] = vec4f(refraction.deflection, refraction.depth, refraction.radius);
    }
    workgroupBarrier();
    // Two invocations share a block, so that each reads its corners once.
    let block = lane / 2u;
    if ((tile.block_mask >> block) & 1u) == 0u {
        return;
    }
    let first = block + block / 4u;
    let block_corners = mat4x4f(corners[first], corners[first + 1u], corners[first + 5u], corners[first + 6u]);
    for (var i = 0u; i < 8u; i++) {
        let point = get_block_point(block, i + 8u * (lane % 2u));
        let fraction = vec2f(point % 4u) / 4.0;
        let refraction = mix(mix(block_corners[0], block_corners[1], fraction.x), mix(block_corners[2], block_corners[3], fraction.x), fraction.y);
        let pixel = get_tile_origin(tile) + point;
        textureStore(refracted, pixel, sample_refracted(pixel, Refraction(refraction.xy, refraction.z, refraction.w)));
    }
}
