// Sorts primitives from near to far with a four-way merge sort. Ties are broken by seed, so the order does
// not depend on where a particle is stored or on when it was appended to the list.

//! import render/primitive/list_read.wgsl

@group(0) @binding(SORT_KEYS_BINDING) var<storage, read_write> keys: array<SortKey>;
@group(0) @binding(SORT_ROUND_BINDING) var<uniform> round_index: u32;

@compute @workgroup_size(64)
fn write_sort_keys(@builtin(global_invocation_id) id: vec3u) {
    if id.x < list.header.count {
        keys[id.x] = SortKey(float_to_sortable_uint(list.primitives[id.x].depth), list.primitives[id.x].seed, id.x);
    }
}

fn precedes(index: u32, key: SortKey) -> bool {
    let depth = keys[index].depth;
    if depth != key.depth {
        return depth < key.depth;
    }
    return keys[index].seed < key.seed || (keys[index].seed == key.seed && keys[index].primitive < key.primitive);
}

// Each key finds its own destination by counting the keys that precede it in the other three sorted runs.
@compute @workgroup_size(64)
fn merge_sort_keys(@builtin(global_invocation_id) id: vec3u) {
    let count = list.header.count;
    let width = 1u << (2u * round_index);
    if id.x >= count || width >= count {
        return;
    }
    let source = get_key_offset(round_index);
    let key = keys[source + id.x];
    var destination = id.x - id.x % (4u * width) + id.x % width;
    for (var other = 1u; other < 4u; other++) {
        let first = (id.x - id.x % width) ^ (other * width);
        var low = first;
        var high = min(first + width, count);
        while low < high {
            let middle = (low + high) / 2u;
            let is_preceding = precedes(source + middle, key);
            low = select(low, middle + 1u, is_preceding);
            high = select(middle, high, is_preceding);
        }
        destination += low - first;
    }
    keys[get_key_offset(round_index + 1u) + destination] = key;
}
