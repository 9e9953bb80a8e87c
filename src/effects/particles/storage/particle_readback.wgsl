// Writes a record for every slot, in order. Its `spawn_time` holds the age, or EMPTY_SLOT_TIME.

//! import effects/particles/shaders/evaluate.wgsl

@group(0) @binding(READBACK_RECORDS_BINDING)
var<storage, read_write> readback_records: array<ParticleSlot>;

@compute @workgroup_size(SLOTS_PER_PAGE)
fn read_particles(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    let item = get_work_item(group, groups);
    let particle = evaluate_particle(batch_params[item.batch_index], item, lane);
    var record = particle.state;
    record.spawn_time = select(EMPTY_SLOT_TIME, particle.age, particle.is_alive);
    readback_records[SLOTS_PER_PAGE * group.x + lane] = record;
}
