/* The public calls that read a frame's particles back. They may run on a render thread. */
#include "effects/particles/system.h"
#include "library_sources.h"

#include <string.h>

static constexpr size_t ITEMS_PER_PART =
    EW_CENSUS_PART_SIZE / (EW_SLOTS_PER_PAGE * sizeof(ew_particle_slot));

/* The work items of one part, which are all of one page buffer. */
typedef struct item_range {
    size_t first, count;
    uint32_t buffer_index;
} item_range;

static const ew_draw_batch *get_batch(const ew_particle_snapshot *snapshot, size_t item_index) {
    return &snapshot->batches.items[snapshot->items.items[item_index].batch_index];
}

/* The range is empty past the last part. */
static item_range get_next_part(const ew_particle_snapshot *snapshot, item_range previous) {
    item_range next = {previous.first + previous.count};
    for (size_t i = next.first;
         next.count < ITEMS_PER_PART && i < snapshot->items.count &&
         (next.count == 0 || get_batch(snapshot, i)->buffer_index == next.buffer_index);
         i++) {
        next.buffer_index = get_batch(snapshot, i)->buffer_index;
        next.count++;
    }
    return next;
}

static uint32_t count_parts(const ew_particle_snapshot *snapshot) {
    uint32_t count = 0;
    for (item_range range = {}; (range = get_next_part(snapshot, range)).count > 0;) {
        count++;
    }
    return count;
}

uint32_t ew_frame_census_parts(ew_world *world, ew_frame frame) {
    ew_snapshot_access access;
    return world && ew_world_find_snapshot(world, frame, &ew_particle_class, &access, nullptr) ==
                        EW_OK
               ? count_parts(access.snapshot)
               : 0;
}

static ew_result find_part(ew_world *world, ew_frame frame, uint32_t part,
                           ew_snapshot_access *access, item_range *range, ew_error *error) {
    EW_TRY(ew_world_find_snapshot(world, frame, &ew_particle_class, access, error));
    const uint32_t part_count = count_parts(access->snapshot);
    if (part >= part_count) {
        return EW_FAIL(error, EW_ERROR_INVALID, "part is %u, but the frame has %u parts", part,
                       part_count);
    }
    for (uint32_t i = 0; i <= part; i++) {
        *range = get_next_part(access->snapshot, *range);
    }
    return EW_OK;
}

static ew_result upload_batches(const ew_particle_snapshot *snapshot, const ew_gpu *gpu,
                                ew_buffer *buffer, ew_error *error) {
    const size_t size = snapshot->batches.count * sizeof(ew_batch_params);
    ew_batch_params *params = ew_allocate(&gpu->allocator, size);
    if (!params) {
        return ew_out_of_memory(error);
    }
    for (size_t i = 0; i < snapshot->batches.count; i++) {
        params[i] = snapshot->batches.items[i].params;
    }
    ew_buffer_upload(gpu, buffer, "emberwake readback", WGPUBufferUsage_Storage, params, size);
    ew_free(&gpu->allocator, params);
    return EW_OK;
}

static ew_result record_part(ew_world *world, ew_frame frame, uint32_t part,
                             WGPUCommandEncoder encoder, WGPUBuffer target, size_t *size,
                             ew_error *error) {
    EW_REQUIRE(encoder, error);
    EW_REQUIRE(size, error);
    if (!target || wgpuBufferGetSize(target) < EW_CENSUS_PART_SIZE ||
        !(wgpuBufferGetUsage(target) & WGPUBufferUsage_Storage)) {
        return EW_FAIL(error, EW_ERROR_INVALID, "target must be a storage buffer of %d bytes",
                       EW_CENSUS_PART_SIZE);
    }
    ew_snapshot_access access;
    item_range range = {};
    EW_TRY(find_part(world, frame, part, &access, &range, error));
    const ew_particle_snapshot *snapshot = access.snapshot;
    const ew_shader shader = {&ew_effects_particles_storage_particle_readback_wgsl};
    WGPUComputePipeline kernel = nullptr;
    EW_TRY(ew_pipeline_cache_get_compute(access.pipelines, &shader, "read_particles", nullptr,
                                         &kernel, error));

    /* The recorded commands keep these two buffers alive. */
    ew_buffer batches = {};
    ew_buffer items = {};
    EW_TRY(upload_batches(snapshot, access.gpu, &batches, error));
    ew_buffer_upload(access.gpu, &items, "emberwake readback", WGPUBufferUsage_Storage,
                     &snapshot->items.items[range.first], range.count * sizeof(ew_work_item));
    const ew_bindings shared =
        ew_particle_snapshot_get_bindings(snapshot, access.constants, range.buffer_index);
    ew_bindings bindings = {
        {EW_BIND_BUFFER(EW_BATCH_PARAMS_BINDING, batches),
         EW_BIND_BUFFER(EW_WORK_ITEMS_BINDING, items),
         {.binding = EW_READBACK_RECORDS_BINDING, .buffer = target, .size = EW_CENSUS_PART_SIZE}}};
    bindings = ew_bindings_join(&shared, &bindings);
    WGPUComputePassEncoder pass = ew_compute_begin(access.gpu, encoder, "emberwake readback");
    ew_compute_bind(access.gpu, pass, kernel, &bindings, 1);
    ew_compute_dispatch(pass, range.count);
    ew_compute_end(pass);
    ew_buffer_free(&batches);
    ew_buffer_free(&items);
    *size = range.count * EW_SLOTS_PER_PAGE * sizeof(ew_particle_slot);
    return EW_OK;
}

ew_result ew_frame_record_census(ew_world *world, ew_frame frame, uint32_t part,
                                 WGPUCommandEncoder encoder, WGPUBuffer target, size_t *size) {
    ew_error error;
    return EW_FRAME_CALL(world, record_part(world, frame, part, encoder, target, size, &error),
                         &error);
}

static ew_result read_part(ew_world *world, ew_frame frame, uint32_t part, const void *bytes,
                           void (*visit)(void *user, const ew_particle *particle), void *user,
                           ew_error *error) {
    EW_REQUIRE(bytes, error);
    EW_REQUIRE(visit, error);
    ew_snapshot_access access;
    item_range range = {};
    EW_TRY(find_part(world, frame, part, &access, &range, error));
    const double units_per_meter = 1 / access.constants->meters_per_unit;
    for (size_t i = 0; i < range.count * EW_SLOTS_PER_PAGE; i++) {
        ew_particle_slot record;
        memcpy(&record, (const char *)bytes + i * sizeof record, sizeof record);
        const ew_draw_batch *batch =
            get_batch(access.snapshot, range.first + i / EW_SLOTS_PER_PAGE);
        if (record.spawn_time == EW_EMPTY_SLOT_TIME || batch->info->is_ribbon) {
            continue;
        }
        const ew_particle particle = {
            .emitter = batch->emitter,
            .layer = batch->info->layer,
            .id = batch->first_id + (uint32_t)(record.key - (uint32_t)batch->first_id),
            .age = record.spawn_time,
            .position = ew_vec3_scale(ew_vec3_add(batch->origin, ew_from_vec3f(record.position)),
                                      units_per_meter),
            .velocity = ew_vec3_scale(ew_vec3_add(batch->velocity, ew_from_vec3f(record.velocity)),
                                      units_per_meter),
        };
        visit(user, &particle);
    }
    return EW_OK;
}

ew_result ew_frame_read_census(ew_world *world, ew_frame frame, uint32_t part, const void *bytes,
                               void (*visit)(void *user, const ew_particle *particle), void *user) {
    ew_error error;
    return EW_FRAME_CALL(world, read_part(world, frame, part, bytes, visit, user, &error), &error);
}
