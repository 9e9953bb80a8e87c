// Traverses the BVHs of physics/bvh.h. Pass `is_surface` as a constant: true reads the `surfaces`
// buffer, which has the mesh BVHs, and false reads the step's `collision_scene`.

//! import physics/layout.h

@group(0) @binding(STEP_UNIFORMS_BINDING) var<uniform> step_uniforms: StepUniforms;
@group(0) @binding(COLLISION_SCENE_BINDING) var<storage, read> collision_scene: array<vec4u>;
@group(0) @binding(SURFACES_BINDING) var<storage, read> surfaces: array<vec4u>;

fn get_row_count(is_surface: bool) -> u32 {
    return select(arrayLength(&collision_scene), arrayLength(&surfaces), is_surface);
}

fn load_row(is_surface: bool, row: u32) -> vec4u {
    if is_surface {
        return surfaces[row];
    }
    return collision_scene[row];
}

fn load_floats(is_surface: bool, row: u32) -> vec4f {
    return bitcast<vec4f>(load_row(is_surface, row));
}

fn load_word(is_surface: bool, word: u32) -> u32 {
    if is_surface {
        return surfaces[word / 4u][word % 4u];
    }
    return collision_scene[word / 4u][word % 4u];
}

// The volume that a box of half size `padding` sweeps along a line segment.
struct SweptBox {
    midpoint: vec3f,
    half_segment: vec3f,
    padding: vec3f,
}

// This is the separating-axis test of a segment and a box.
fn overlaps_aabb(query: SweptBox, box_min: vec3f, box_max: vec3f) -> bool {
    let extent = 0.5 * (box_max - box_min) + query.padding;
    let offset = query.midpoint - 0.5 * (box_max + box_min);
    let span = abs(query.half_segment);
    let limit = extent.yzx * span.zxy + extent.zxy * span.yzx;
    return all(abs(offset) <= extent + span) && all(abs(cross(offset, query.half_segment)) <= limit);
}

// Quantized bounds have six bit fields. The top bit of each is a guard, which a subtraction clears
// if it borrows, so one subtraction compares all six.
const GUARD_BITS = (((1u << (6u * BVH_FIELD_BITS)) - 1u) / ((1u << BVH_FIELD_BITS) - 1u))
    << (BVH_FIELD_BITS - 1u);

// Packs three fields. `position` is in cells, from the cell's corner.
fn quantize_position(position: vec3f) -> u32 {
    let scaled = (position + BVH_CELL_MARGIN) * (BVH_FIELD_RANGE / (1.0 + 2.0 * BVH_CELL_MARGIN));
    let fields = vec3i(clamp(scaled, vec3f(0.0), vec3f(BVH_FIELD_RANGE - 1.0)));
    return u32(fields.x | (fields.y << BVH_FIELD_BITS) | (fields.z << (2u * BVH_FIELD_BITS)));
}

// The zero value is a finished traversal.
struct Traversal {
    first_row: u32, // Of the BVH.
    quantized_bounds: u32, // The query's bounds in its cell, to compare with each entry's.
    entry: u32, // A word of the buffer.
    end_entry: u32,
    node: u32, // A row of the BVH.
    end_node: u32,
    // Bounds the whole traversal. It starts at the buffer's row count, which is over twice the node
    // count, and a valid traversal visits no node twice.
    remaining_visit_count: u32,
}

fn begin_traversal(is_surface: bool, first_row: u32, query: SweptBox) -> Traversal {
    // `bvh_min.w` is the finest level's cells per meter, and `bvh_max.w` is the coarsest level.
    let bvh_min = load_floats(is_surface, first_row + BVH_MIN_ROW);
    let bvh_max = load_floats(is_surface, first_row + BVH_MAX_ROW);
    let extent = abs(query.half_segment) + query.padding;
    let clamped = clamp(query.midpoint, bvh_min.xyz, bvh_max.xyz);
    if !all(abs(query.midpoint - clamped) <= extent) {
        return Traversal();
    }
    // This selects the finest level whose margin covers `extent`. A float's exponent is the floor of
    // its base-2 logarithm.
    let ratio = max(max(extent.x, extent.y), extent.z) * bvh_min.w * (2.0 / BVH_CELL_MARGIN);
    let level = clamp(i32(bitcast<u32>(ratio) >> 23u) - 127, 0, i32(bvh_max.w));
    let grid = load_row(is_surface, first_row + BVH_FIRST_LEVEL_ROW + u32(level));
    let cells_per_meter = bvh_min.w * bitcast<f32>(u32(127 - level) << 23u);
    let cell = min(vec3i((clamped - bvh_min.xyz) * cells_per_meter), vec3i(grid.xyz) - 1);
    let first_word = 4u * first_row;
    let end = first_word + grid.w + u32((cell.z * i32(grid.y) + cell.y) * i32(grid.x) + cell.x);

    let midpoint = (query.midpoint - bvh_min.xyz) * cells_per_meter - vec3f(cell);
    let bounds = quantize_position(midpoint + extent * cells_per_meter) | GUARD_BITS
        | (quantize_position(1.0 - midpoint + extent * cells_per_meter) << (3u * BVH_FIELD_BITS));
    let row_count = get_row_count(is_surface);
    return Traversal(first_row, bounds, first_word + load_word(is_surface, end - 1u),
        min(first_word + load_word(is_surface, end), 4u * row_count), 0u, 0u, row_count);
}

// Returns the next leaf that may overlap `query`, or 0 if there are no more.
fn find_next_leaf(is_surface: bool, state: ptr<function, Traversal>, query: SweptBox) -> u32 {
    var leaf = 0u;
    while leaf == 0u && (*state).remaining_visit_count > 0u {
        (*state).remaining_visit_count--;
        if (*state).node >= (*state).end_node {
            var is_found = false;
            while !is_found && (*state).entry < (*state).end_entry {
                let difference = (*state).quantized_bounds - load_word(is_surface, (*state).entry);
                is_found = (difference & GUARD_BITS) == GUARD_BITS;
                (*state).entry += BVH_ENTRY_WORD_COUNT;
            }
            if !is_found {
                break;
            }
            leaf = load_word(is_surface, (*state).entry - 1u);
            if leaf % BVH_LEAF_STRIDE != 0u {
                break;
            }
            (*state).node = leaf / BVH_LEAF_STRIDE;
        }
        // `node_min.w` is the row after the subtree, and `node_max.w` is the leaf or 0.
        let node_min = load_row(is_surface, (*state).first_row + (*state).node + BVH_MIN_ROW);
        let node_max = load_row(is_surface, (*state).first_row + (*state).node + BVH_MAX_ROW);
        let overlaps =
            overlaps_aabb(query, bitcast<vec3f>(node_min.xyz), bitcast<vec3f>(node_max.xyz));
        // Entries are in preorder, so each entry's subtree ends after the previous one's.
        (*state).end_node = max((*state).end_node, node_min.w);
        (*state).node = select(node_min.w, (*state).node + BVH_NODE_ROW_COUNT, overlaps);
        leaf = select(0u, node_max.w, overlaps);
    }
    return leaf;
}
