#include "effects/particles/render/snapshot.h"

#include "core/math.h"
#include "effects/particles/storage/chunk_forces.h"
#include "render/haze/haze_source.h"

void ew_particle_snapshot_begin(ew_particle_snapshot *snapshot, const ew_environment *environment,
                                ew_ticks time) {
    if (!ew_air_field_is_uniform(&environment->air_field)) {
        snapshot->air_field = environment->air_field;
        snapshot->uniform_air = environment->air;
        snapshot->host_origin = ew_inertial_frame_get_position(&environment->origin, time);
    }
    snapshot->batches.count = snapshot->items.count = snapshot->spawn_params.count = 0;
    snapshot->page_buffer_mask = 0;
    snapshot->has_haze = snapshot->has_colliding_lights = snapshot->has_lights = false;
}

/* A slotless ribbon's `items` are redirected to its parents' slots. */
static void link_ribbon_to_parents(ew_draw_batch *batch, ew_work_item *items,
                                   const ew_chunk_pool *pool, const ew_particle_chunk *chunk) {
    const ew_layer_info *info = batch->info;
    const ew_chunk_layer *source = chunk->layers;
    while (ew_get_layer_info(&pool->layers, source->layer_id)->layer != info->parent_layer) {
        source++;
    }
    const ew_layer_info *parent = ew_get_layer_info(&pool->layers, source->layer_id);
    batch->params.parent_layer = source->layer_id;
    batch->params.parent_salt = ew_hash(chunk->salt, parent->salt);
    batch->params.first_parent_key =
        (uint32_t)(chunk->first_id * (uint64_t)parent->hierarchy.slots_per_root);
    uint32_t page = source->pages.first;
    for (size_t i = 0; info->is_slotless && i < ew_count_pages(batch->count); i++) {
        const uint32_t offset =
            items[i].first / (uint32_t)info->hierarchy.slots_per_parent % EW_SLOTS_PER_PAGE;
        page =
            i > 0 && offset == 0 ? pool->page_buffers[chunk->buffer_index].next.items[page] : page;
        items[i].slot = page * EW_SLOTS_PER_PAGE + offset;
    }
}

static ew_result add_batch(ew_particle_snapshot *snapshot, const ew_chunk_pool *pool,
                           const ew_particle_chunk *chunk, const ew_chunk_layer *chunk_layer,
                           ew_draw_batch *batch, ew_error *error) {
    const size_t page_count = ew_count_pages(batch->count);
    EW_TRY(EW_RESERVE(pool->allocator, &snapshot->batches, snapshot->batches.count + 1, error));
    EW_TRY(
        EW_RESERVE(pool->allocator, &snapshot->items, snapshot->items.count + page_count, error));
    /* One more item is reserved, because a binding cannot be empty. */
    EW_TRY(EW_RESERVE(pool->allocator, &snapshot->spawn_params, snapshot->spawn_params.count + 2,
                      error));
    if (!chunk->has_slots) {
        batch->params.spawn_index = (uint32_t)snapshot->spawn_params.count;
        snapshot->spawn_params.items[snapshot->spawn_params.count++] = chunk->spawn_params;
    }
    ew_work_item *items = &snapshot->items.items[snapshot->items.count];
    ew_page_buffer_write_items(
        chunk_layer->pages.count > 0 ? &pool->page_buffers[chunk->buffer_index] : nullptr,
        &chunk_layer->pages, batch->count, (uint32_t)snapshot->batches.count, items);
    if (batch->info->is_ribbon) {
        link_ribbon_to_parents(batch, items, pool, chunk);
    }
    snapshot->has_colliding_lights |= batch->info->is_emissive && batch->root_params->collides;
    snapshot->has_haze |= batch->haze > 0;
    batch->first_item = (uint32_t)snapshot->items.count;
    snapshot->items.count += page_count;
    snapshot->batches.items[snapshot->batches.count++] = *batch;
    snapshot->page_buffer_mask |= (uint32_t)chunk->has_slots << chunk->buffer_index;
    return EW_OK;
}

static ew_result add_chunk(ew_particle_snapshot *snapshot, const ew_chunk_pool *pool,
                           const ew_particle_chunk *chunk, ew_ticks now, ew_error *error) {
    const ew_environment *environment = pool->environment;
    const ew_ticks time = chunk->is_physical ? pool->display_time : now;
    ew_vec3 position = ew_inertial_frame_get_position(&chunk->frame, time);
    ew_vec3 velocity = chunk->frame.velocity;
    if (chunk->is_local) {
        const ew_pose pose = ew_chunk_get_origin_pose(chunk, environment, time);
        position = pose.position;
        velocity = pose.velocity;
    }
    const ew_vec3 origin =
        ew_vec3_mul_add(position, pool->scene_velocity, ew_ticks_to_seconds(now - time));
    ew_chunk_bounds bounds[EW_MAX_LAYERS];
    ew_chunk_get_bounds(chunk, &pool->layers, environment, time, bounds);
    for (uint32_t i = 0; i < chunk->layer_count; i++) {
        const ew_layer_info *info = ew_get_layer_info(&pool->layers, chunk->layers[i].layer_id);
        if (ew_ticks_to_seconds(time - chunk->last_spawn_time - 1) >
            info->hierarchy.max_death_time) {
            continue;
        }
        ew_draw_batch batch = {
            .origin =
                ew_vec3_sub(origin, ew_inertial_frame_get_position(&environment->origin, now)),
            .velocity = ew_vec3_sub(velocity, environment->origin.velocity),
            .bounds = bounds[i],
            .count = chunk->count * (uint32_t)info->hierarchy.slots_per_root,
            .buffer_index = chunk->buffer_index,
            .first_id = chunk->first_id * (uint64_t)info->hierarchy.slots_per_root,
            .emitter = chunk->emitter,
            .info = info,
            .layer_params = ew_get_layer_params(&pool->layers, chunk->layers[i].layer_id),
            .root_params = ew_get_layer_params(&pool->layers, chunk->layers[0].layer_id),
            .spawn = {ew_to_vec3f(ew_vec3_scale(ew_from_vec3f(chunk->spawn_params.path0), 0.5)),
                      chunk->spawn_params.velocity0,
                      {(float)ew_ticks_to_seconds(chunk->first_spawn_time - chunk->frame.time),
                       (float)ew_ticks_to_seconds(chunk->last_spawn_time - chunk->frame.time)}},
        };
        ew_chunk_get_batch_params(chunk, i, &pool->layers, environment, time, &batch.params);
        if (chunk->is_local) {
            batch.bounds.speed += ew_length(ew_from_vec3f(batch.params.frame_velocity)) *
                                  ew_min(batch.bounds.radius, 1e9);
        }
        if (info->haze > 0) {
            const ew_air air = ew_chunk_sample_air(chunk, environment, origin);
            batch.haze = (float)(info->haze * ew_get_haze_factor(&air));
        }
        if (environment->mu != 0 && !chunk->is_local && batch.params.simulated_time > 0) {
            batch.params.gravity =
                ew_to_vec3f(ew_environment_get_gravity(environment, position, time));
        }
        const bool uses_display_copy =
            info->is_physical && chunk->has_slots && time > chunk->simulated_time;
        batch.params.simulated_time =
            uses_display_copy ? batch.params.time : batch.params.simulated_time;
        EW_TRY(add_batch(snapshot, pool, chunk, &chunk->layers[i], &batch, error));
        for (size_t j = batch.first_item; uses_display_copy && j < snapshot->items.count; j++) {
            snapshot->items.items[j].slot += EW_SLOTS_PER_PAGE;
        }
    }
    return EW_OK;
}

ew_result ew_particle_snapshot_add_chunks(ew_particle_snapshot *snapshot, const ew_chunk_pool *pool,
                                          ew_ticks time, ew_error *error) {
    for (uint32_t buffer_index = 0;
         buffer_index < EW_MAX_PAGE_BUFFERS &&
         (buffer_index == 0 || pool->page_buffers[buffer_index].next.count > 0);
         buffer_index++) {
        for (size_t i = 0; i < pool->chunks.slots.count; i++) {
            const ew_particle_chunk *chunk = ew_handle_pool_get(&pool->chunks, i);
            ew_handle_pool_prefetch(&pool->chunks, i);
            if (ew_handle_pool_is_used(&pool->chunks, i) && chunk->buffer_index == buffer_index) {
                EW_TRY(add_chunk(snapshot, pool, chunk, time, error));
            }
        }
    }
    return EW_OK;
}

void ew_spawn_preview_add(void *user, const ew_spawn_batch *batch) {
    ew_spawn_preview *preview = user;
    const ew_chunk_pool *pool = preview->pool;
    ew_particle_chunk chunk;
    ew_chunk_init(&chunk, batch, &pool->layers, pool->environment, pool->grid);
    ew_spawn_batch admitted = *batch;
    admitted.count =
        ew_chunk_pool_limit_spawns(pool, &chunk, batch->count, &preview->allocated_count);
    batch->emitter->preview_report.spawned += admitted.count;
    batch->emitter->preview_report.dropped += batch->count - admitted.count;
    /* A physical particle with a nonzero age needs a step, so the advance has already added it as a
     * provisional chunk. */
    const bool is_provisional =
        ew_get_layer_info(&pool->layers, chunk.layers[0].layer_id)->is_physical &&
        (preview->time != pool->step_start || batch->segment->from != preview->time);
    if (preview->snapshot && preview->result == EW_OK && admitted.count > 0 && !is_provisional) {
        chunk.is_physical = false;
        chunk.layer_count = 1;
        chunk.spawn_params = ew_chunk_append(&chunk, &admitted, &pool->layers, pool->grid);
        preview->result = add_chunk(preview->snapshot, pool, &chunk, preview->time, preview->error);
    }
}

ew_bindings ew_particle_snapshot_get_bindings(const ew_particle_snapshot *snapshot,
                                              const ew_frame_constants *frame,
                                              uint32_t buffer_index) {
    return (ew_bindings){{
        EW_BIND_BUFFER(EW_LAYER_PARAMS_BINDING, snapshot->layer_buffer),
        EW_BIND_BUFFER(EW_SPAWN_PARAMS_BINDING, snapshot->spawn_buffer),
        EW_BIND_BUFFER(EW_AIR_PROFILE_BINDING, snapshot->air_buffer.buffer),
        EW_BIND_BUFFER(EW_PARTICLE_WORDS_BINDING, snapshot->page_buffers[buffer_index]),
        EW_BIND_VIEW(EW_TRIANGLES_BINDING, frame->textures.triangles.view),
    }};
}

void ew_particle_snapshot_release_buffers(ew_particle_snapshot *snapshot) {
    ew_buffer_free(&snapshot->layer_buffer);
    for (size_t i = 0; i < EW_MAX_PAGE_BUFFERS; i++) {
        ew_buffer_free(&snapshot->page_buffers[i]);
    }
}

void ew_particle_snapshot_free(ew_particle_snapshot *snapshot, const ew_allocator *allocator) {
    ew_free(allocator, snapshot->batches.items);
    ew_free(allocator, snapshot->items.items);
    ew_free(allocator, snapshot->spawn_params.items);
    ew_free(allocator, snapshot->lights.list.items);
    ew_free(allocator, snapshot->lights.index_by_emitter.items);
    ew_buffer_free(&snapshot->spawn_buffer);
    ew_buffer_free(&snapshot->air_buffer.buffer);
    ew_particle_snapshot_release_buffers(snapshot);
}
