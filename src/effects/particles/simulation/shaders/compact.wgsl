// Stream compaction: flag, exclusive scan, scatter. One workgroup processes a whole chunk layer,
// and reads each page before it writes to that page or an earlier one, so it is stable and needs no
// second buffer. Its work item is a range of `indexed_items`, with a `batch_index` of 1 if the
// pages have extras.

//! import effects/particles/shaders/extra_attributes.wgsl

var<workgroup> alive_mask: array<atomic<u32>, 2>;
var<workgroup> workgroup_item: WorkItem;

@compute @workgroup_size(SLOTS_PER_PAGE)
fn compact_particles(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    if lane == 0u {
        workgroup_item = get_work_item(group, groups);
    }
    atomicStore(&alive_mask[lane / 32u], 0u);
    let pages = workgroupUniformLoad(&workgroup_item);
    var survivor_count = 0u;
    for (var i = 0u; i < min(pages.count, PAGES_PER_BUFFER); i++) {
        let page = indexed_items[pages.first + i];
        let particle = load_slot(page.slot + lane);
        var extras = Extras();
        if pages.batch_index != 0u {
            extras = load_extras(page.slot + lane);
        }
        let is_alive = lane < page.count && particle.spawn_time != EMPTY_SLOT_TIME;
        if is_alive {
            atomicOr(&alive_mask[lane / 32u], 1u << (lane % 32u));
            clear_slot(page.slot + lane);
        }
        storageBarrier();
        workgroupBarrier();
        let mask = vec2u(atomicLoad(&alive_mask[0]), atomicLoad(&alive_mask[1]));
        let lower_bits = (1u << (lane % 32u)) - 1u;
        let preceding =
            countOneBits(mask & select(vec2u(lower_bits, 0u), vec2u(~0u, lower_bits), lane >= 32u));
        if is_alive {
            let index = survivor_count + preceding.x + preceding.y;
            let slot = indexed_items[pages.first + index / SLOTS_PER_PAGE].slot
                + index % SLOTS_PER_PAGE;
            store_slot(slot, particle);
            if pages.batch_index != 0u {
                store_extras(slot, extras);
            }
        }
        survivor_count += countOneBits(mask.x) + countOneBits(mask.y);
        workgroupBarrier();
        atomicStore(&alive_mask[lane / 32u], 0u);
        workgroupBarrier();
    }
}
