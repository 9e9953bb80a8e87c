#include "effects/particles/simulation/spawn_filter.h"

double ew_get_root_lifetime(const ew_chunk_pool *pool, const ew_emitter_state *emitter,
                            uint32_t layer) {
    double lifetime = 0;
    for (uint32_t i = layer; i < emitter->layer_count; i++) {
        const ew_layer_hierarchy *hierarchy =
            &ew_get_layer_info(&pool->layers, emitter->streams[i].layer_id)->hierarchy;
        lifetime =
            hierarchy->root == layer ? ew_max(lifetime, hierarchy->max_death_time) : lifetime;
    }
    return lifetime;
}

/* Returns the time before which the spawns of `layer` are omitted. It is the start of a window, so
 * that the later spawns form the same chunks as in continuous playback. */
static ew_ticks get_cutoff_time(const ew_spawn_filter *filter, const ew_emitter_state *emitter,
                                uint32_t layer) {
    const ew_step_grid grid = filter->pool->grid;
    const ew_ticks time = filter->time - 2 * grid.step -
                          ew_ticks_from_seconds(ew_get_root_lifetime(filter->pool, emitter, layer));
    return ew_get_step_start(
        grid, ew_get_step_start((ew_step_grid){0, EW_WINDOW_STEPS * grid.step}, time));
}

static void count_omitted(const ew_spawn_filter *filter, ew_emitter_state *emitter,
                          uint64_t spawned_count, uint64_t dropped_count) {
    ew_emitter_report *report = filter->is_preview ? &emitter->preview_report : &emitter->report;
    report->spawned += spawned_count;
    report->dropped += dropped_count;
    if (!filter->is_preview) {
        filter->pool->totals.spawned += spawned_count;
        filter->pool->totals.dropped += dropped_count;
    }
}

void ew_spawn_filter_pass(void *user, const ew_spawn_batch *batch) {
    const ew_spawn_filter *filter = user;
    if (batch->segment->from < get_cutoff_time(filter, batch->emitter, batch->layer)) {
        count_omitted(filter, batch->emitter, batch->count, 0);
        return;
    }
    const double fraction =
        batch->is_stream ? filter->dropped_fractions[batch->emitter->priority] : 0;
    const uint64_t dropped_count =
        (uint64_t)(floor((double)(batch->first_id + batch->count) * fraction) -
                   floor((double)batch->first_id * fraction));
    ew_spawn_batch remaining = *batch;
    remaining.count -= dropped_count < batch->count ? dropped_count : batch->count;
    count_omitted(filter, batch->emitter, 0, batch->count - remaining.count);
    if (remaining.count > 0) {
        filter->sink.callback(filter->sink.user, &remaining);
    }
}

void ew_spawn_filter_skip(const ew_spawn_filter *filter, ew_emitter_state *emitter) {
    ew_ticks cutoff_time = filter->time;
    for (uint32_t i = 0; i < emitter->layer_count; i++) {
        const ew_ticks time = get_cutoff_time(filter, emitter, i);
        cutoff_time = time < cutoff_time ? time : cutoff_time;
    }
    if (cutoff_time > emitter->emitted_time && cutoff_time > emitter->start_time) {
        const ew_chunk_pool *pool = filter->pool;
        count_omitted(filter, emitter,
                      ew_emitter_skip(emitter, pool->environment, cutoff_time, pool->grid), 0);
    }
}
