/* The pool's counters, and its log of bursts. */
#include "effects/particles/simulation/spawn_filter.h"

const char *const *ew_motion_class_names(void) {
    static const char *const names[] = {"analytic", "recurrent", "physical", nullptr};
    return names;
}

static ew_motion_class get_motion_class(const ew_layer_info *info) {
    if (info->is_physical) {
        return EW_CLASS_PHYSICAL;
    }
    return info->is_recurrent ? EW_CLASS_RECURRENT : EW_CLASS_ANALYTIC;
}

void ew_chunk_pool_count_spawns(ew_chunk_pool *pool, const ew_spawn_batch *batch,
                                uint64_t spawned_count) {
    ew_counters *totals = &pool->totals;
    totals->spawned += spawned_count;
    totals->dropped += batch->count - spawned_count;
    if (batch->is_stream) {
        return;
    }
    const ew_layer_info *info =
        ew_get_layer_info(&pool->layers, batch->emitter->streams[batch->layer].layer_id);
    const ew_pose *pose = &batch->segment->start;
    pool->envelopes[totals->events++ % EW_MAX_ENVELOPES] = (ew_envelope){
        .emitter = batch->emitter->handle,
        .layer = batch->layer,
        .motion = get_motion_class(info),
        .first_birth = ew_segment_get_time(batch->segment, batch->first_t),
        .last_birth = ew_segment_get_time(
            batch->segment, batch->first_t + batch->t_step * (double)(batch->count - 1)),
        .lifetime = ew_get_root_lifetime(pool, batch->emitter, batch->layer),
        .position = pose->position,
        .rotation = pose->rotation,
        .flow = ew_rotate(pose->rotation, (ew_vec3){0, 1, 0}),
        .velocity = pose->velocity,
        .brightness = batch->brightness,
        .count = spawned_count,
        .dropped = batch->count - spawned_count,
    };
}

ew_counters ew_chunk_pool_get_counters(const ew_chunk_pool *pool) {
    ew_counters counters = pool->totals;
    counters.budget = pool->budget;
    counters.held = pool->allocated_count;
    for (size_t i = 0; i < pool->chunks.slots.count; i++) {
        const ew_particle_chunk *chunk = ew_handle_pool_get(&pool->chunks, i);
        const bool is_counted = ew_handle_pool_is_used(&pool->chunks, i) && !chunk->is_retired &&
                                !chunk->is_provisional;
        for (uint32_t j = 0; is_counted && j < chunk->layer_count; j++) {
            const ew_layer_info *info = ew_get_layer_info(&pool->layers, chunk->layers[j].layer_id);
            const ew_page_list *pages = &chunk->layers[j].pages;
            const uint64_t slot_count = chunk->count * (uint64_t)info->hierarchy.slots_per_root;
            counters.held_by_class[get_motion_class(info)] += slot_count;
            counters.held_dense += info->is_dense ? slot_count : 0;
            counters.slot_bytes +=
                (uint64_t)pages->count * EW_SLOTS_PER_PAGE * sizeof(ew_particle_slot)
                << pages->group_size;
        }
    }
    return counters;
}
