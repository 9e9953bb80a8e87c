// The passes that peel one layer of transparent bodies. An instance is in one layer at most, so its
// opacity counts once from either side.

//! import host/body.wgsl
//! import host/cloud.wgsl
//! import host/opaque_depth_multisampled.wgsl if MULTISAMPLED_DEPTH
//! import host/opaque_depth_single_sampled.wgsl unless MULTISAMPLED_DEPTH

@group(0) @binding(HOST_LAYERS_BINDING) var layer_instances: texture_2d_array<u32>;

override HAS_CLOUDS: bool;

struct LayerIndex {
    @location(0) index: u32,
    @builtin(frag_depth) depth: f32,
}

struct LayerColor {
    @location(0) color: vec4f,
    @builtin(frag_depth) depth: f32,
}

fn is_peeled(point: BodyFragment, first_layer: u32) -> bool {
    for (var i = first_layer; i < textureNumLayers(layer_instances); i++) {
        if textureLoad(layer_instances, vec2u(point.clip.xy), i, 0).r == point.body + 1u {
            return true;
        }
    }
    return false;
}

fn is_cloud(point: BodyFragment) -> bool {
    return HAS_CLOUDS && bodies[point.body].softness > 0.0;
}

fn is_back_face(point: BodyFragment) -> bool {
    return dot(point.normal, point.position) > 0.0;
}

// Returns the view ray's chord through a cloud, up to the farthest opaque sample.
fn find_visible_chord(point: BodyFragment) -> CloudChord {
    let depths = load_opaque_depths(vec2u(point.clip.xy));
    let direction = normalize(point.position);
    let farthest = max(min(min(depths.x, depths.y), min(depths.z, depths.w)), 1e-20);
    return find_cloud_chord(point.body, direction, scene.near_plane / (farthest * dot(direction, scene.forward)));
}

// Returns the depth that stands for the fragment's body, or 0 if it has none here. A cloud's is the
// middle of its chord, and only its back faces count.
fn get_layer_depth(point: BodyFragment) -> f32 {
    if !is_cloud(point) {
        // Unlike `clip`, `position` stays on the triangle in a pixel that it covers only in part.
        return min(scene.near_plane / dot(point.position, scene.forward), 1.0);
    }
    let chord = find_visible_chord(point);
    let depth = scene.near_plane / (0.5 * (chord.near + chord.far) * dot(chord.direction, scene.forward));
    return select(0.0, min(depth, 1.0), chord.far > chord.near && is_back_face(point));
}

// Returns the fraction of the pixel's opaque samples that lie behind `depth`.
fn compute_coverage(point: BodyFragment, depth: f32) -> f32 {
    return dot(vec4f(load_opaque_depths(vec2u(point.clip.xy)) < vec4f(depth)), vec4f(0.25));
}

fn shade_glass(point: BodyFragment, material: Material, depth: f32) -> vec4f {
    return vec4f(shade_material(material), 1.0) * (bodies[point.body].opacity * material.coverage * compute_coverage(point, depth));
}

fn shade_visible_cloud(point: BodyFragment, depth: f32) -> vec4f {
    return shade_cloud(point.body, find_visible_chord(point)) * (bodies[point.body].opacity * compute_coverage(point, depth));
}

fn is_selected(point: BodyFragment) -> bool {
    return is_peeled(point, textureNumLayers(layer_instances) - 1u);
}

@fragment
fn select_layer(point: BodyFragment) -> LayerIndex {
    let depth = get_layer_depth(point);
    if compute_coverage(point, depth) == 0.0 || is_peeled(point, 1u) {
        discard;
    }
    return LayerIndex(point.body + 1u, depth);
}

@fragment
fn shade_glass_layer(point: BodyFragment) -> LayerColor {
    let material = evaluate_material(point);
    if !is_selected(point) {
        // A depth of 0 fails the depth test.
        return LayerColor();
    }
    let depth = get_layer_depth(point);
    return LayerColor(shade_glass(point, material, depth), depth);
}

@fragment
fn shade_cloud_layer(point: BodyFragment) -> LayerColor {
    var layer = LayerColor();
    if is_back_face(point) && is_selected(point) {
        layer.depth = get_layer_depth(point);
        layer.color = shade_visible_cloud(point, layer.depth);
    } else {
        discard;
    }
    return layer;
}

// There is no depth test to choose one face of a body, so its front faces are skipped.
@fragment
fn shade_remainder(point: BodyFragment) -> @location(0) vec4f {
    let material = evaluate_material(point);
    if dot(point.normal, point.position) < 0.0 || is_peeled(point, 1u) {
        return vec4f(0.0);
    }
    if is_cloud(point) {
        return shade_visible_cloud(point, get_layer_depth(point));
    }
    return shade_glass(point, material, get_layer_depth(point));
}
