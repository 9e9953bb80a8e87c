// Binds the primitive list for the kernels that fill it.

//! import render/primitive/primitive.wgsl

alias Counter = atomic<u32>;

@group(0) @binding(PRIMITIVE_LIST_BINDING) var<storage, read_write> list: PrimitiveList;

fn append(primitive: Primitive) {
    let index = atomicAdd(&list.header.count, 1u);
    list.primitives[index] = primitive;
    if index % 64u == 0u {
        atomicMax(&list.header.primitive_groups_x, index / 64u + 1u);
    }
    if index == 0u {
        let bins = count_bins();
        atomicStore(&list.header.primitive_groups_y, 1u);
        atomicStore(&list.header.primitive_groups_z, 1u);
        atomicStore(&list.header.bin_groups_x, bins.x);
        atomicStore(&list.header.bin_groups_y, bins.y);
        atomicStore(&list.header.bin_groups_z, 1u);
    }
}
