#include "effects/particles/storage/chunk_pool.h"

#include "core/math.h"

enum {
    MAX_SPAWNS_PER_CHUNK = 4096,
    MAX_SLOTS_PER_CHUNK = 65536,
    MAX_CHUNKS = 1 << 20,
};

/* A slotless chunk costs as much CPU time as a page, so smaller batches share a chunk instead. */
#define MIN_UNSHARED_SPAWNS EW_SLOTS_PER_PAGE

void ew_chunk_pool_init(ew_chunk_pool *pool, const ew_allocator *allocator,
                        const ew_environment *environment) {
    *pool = (ew_chunk_pool){
        .allocator = allocator,
        .environment = environment,
        .emitters = {"emitter", sizeof(ew_emitter_state), EW_MAX_EMITTERS},
        .chunks = {"particle chunk", sizeof(ew_particle_chunk), MAX_CHUNKS},
        .budget = EW_MAX_PARTICLES,
        .retire_time = INT64_MIN,
    };
}

void ew_chunk_pool_free(ew_chunk_pool *pool) {
    for (size_t i = 0; i < pool->emitters.slots.count; i++) {
        const ew_emitter_state *emitter = ew_handle_pool_get(&pool->emitters, i);
        ew_free(pool->allocator, emitter->desc);
    }
    for (size_t i = 0; i < EW_MAX_PAGE_BUFFERS; i++) {
        ew_page_buffer_free(&pool->page_buffers[i], pool->allocator);
    }
    ew_handle_pool_free(&pool->emitters, pool->allocator);
    ew_handle_pool_free(&pool->chunks, pool->allocator);
    ew_layer_table_free(&pool->layers, pool->allocator);
    ew_free(pool->allocator, pool->pending_spawns.items);
}

uint64_t ew_get_chunk_capacity(uint32_t slots_per_root) {
    const uint64_t admitted_count = MAX_SLOTS_PER_CHUNK / (slots_per_root > 0 ? slots_per_root : 1);
    return admitted_count < MAX_SPAWNS_PER_CHUNK ? admitted_count : MAX_SPAWNS_PER_CHUNK;
}

static ew_particle_chunk *get_live_chunk(const ew_chunk_pool *pool, size_t index) {
    ew_particle_chunk *chunk = ew_handle_pool_get(&pool->chunks, index);
    return ew_handle_pool_is_used(&pool->chunks, index) && !chunk->is_retired ? chunk : nullptr;
}

static void retire_chunk(ew_chunk_pool *pool, ew_particle_chunk *chunk) {
    const uint64_t slot_count = (uint64_t)chunk->count * chunk->slots_per_root;
    pool->allocated_count -= slot_count;
    pool->allocated_by_priority[chunk->priority] -= slot_count;
    chunk->is_retired = true;
}

void ew_chunk_pool_retire(ew_chunk_pool *pool, ew_ticks time) {
    for (size_t i = 0; pool->retire_time != time && i < pool->chunks.slots.count; i++) {
        ew_particle_chunk *chunk = get_live_chunk(pool, i);
        if (chunk && chunk->end_time <= time && chunk->close_time <= time &&
            (!chunk->is_physical || chunk->end_time <= chunk->simulated_time + pool->grid.step)) {
            retire_chunk(pool, chunk);
        }
    }
    pool->retire_time = time;
}

static void release_chunk(ew_chunk_pool *pool, uint32_t index) {
    ew_particle_chunk *chunk = ew_handle_pool_get(&pool->chunks, index);
    for (uint32_t j = 0; j < chunk->layer_count; j++) {
        ew_page_buffer_release(&pool->page_buffers[chunk->buffer_index], &chunk->layers[j].pages);
        ew_layer_table_release(&pool->layers, chunk->layers[j].layer_id);
    }
    ew_handle_pool_remove(&pool->chunks, index);
}

void ew_chunk_pool_release_expired(ew_chunk_pool *pool, ew_ticks time) {
    ew_chunk_pool_retire(pool, time);
    pool->retire_time = INT64_MIN;
    for (uint32_t i = 0; i < pool->chunks.slots.count; i++) {
        const ew_particle_chunk *chunk = ew_handle_pool_get(&pool->chunks, i);
        if (chunk->is_retired && ew_handle_pool_is_used(&pool->chunks, i)) {
            release_chunk(pool, i);
        }
    }
}

void ew_chunk_pool_discard(ew_chunk_pool *pool, uint32_t index) {
    ew_particle_chunk *chunk = get_live_chunk(pool, index);
    if (chunk) {
        retire_chunk(pool, chunk);
    }
    release_chunk(pool, index);
}

/* Returns the slots that `priority` could allocate, if it evicted all lower priorities. */
static uint64_t get_available_slots(const ew_chunk_pool *pool, uint32_t priority) {
    uint64_t unevictable_count = pool->allocated_count;
    for (uint32_t lower = 0; lower < priority; lower++) {
        unevictable_count -= pool->allocated_by_priority[lower];
    }
    return unevictable_count < pool->budget ? pool->budget - unevictable_count : 0;
}

uint64_t ew_chunk_pool_limit_spawns(const ew_chunk_pool *pool, const ew_particle_chunk *chunk,
                                    uint64_t count, uint64_t *slot_count) {
    const uint64_t available_count = get_available_slots(pool, chunk->priority);
    const uint64_t admitted_count =
        (available_count > *slot_count ? available_count - *slot_count : 0) / chunk->slots_per_root;
    count = admitted_count < count ? admitted_count : count;
    *slot_count += count * chunk->slots_per_root;
    return count;
}

static bool is_evicted_before(const ew_particle_chunk *a, const ew_particle_chunk *b) {
    if (a->priority != b->priority || a->end_time != b->end_time) {
        return a->priority != b->priority ? a->priority < b->priority : a->end_time < b->end_time;
    }
    return a->salt != b->salt ? a->salt < b->salt : a->first_id < b->first_id;
}

/* Returns false if no chunk has a priority below `priority`. */
static bool evict_chunk(ew_chunk_pool *pool, uint32_t priority) {
    ew_particle_chunk *victim = nullptr;
    for (size_t i = 0; i < pool->chunks.slots.count; i++) {
        ew_particle_chunk *chunk = get_live_chunk(pool, i);
        victim =
            chunk && chunk->priority < priority && (!victim || is_evicted_before(chunk, victim))
                ? chunk
                : victim;
    }
    if (victim) {
        ew_emitter_state *emitter = ew_handle_pool_find(&pool->emitters, victim->emitter.index,
                                                        victim->emitter.generation, nullptr);
        if (emitter) {
            emitter->report.evicted += victim->count;
        }
        pool->totals.evicted += victim->count;
        retire_chunk(pool, victim);
    }
    return victim != nullptr;
}

/* Evicts chunks as needed, and returns how many of `count` spawns then fit the budget. */
static uint64_t admit_spawns(ew_chunk_pool *pool, uint64_t count, uint32_t slots_per_root,
                             uint32_t priority) {
    if (pool->allocated_count + count * slots_per_root <= pool->budget) {
        return count;
    }
    ew_chunk_pool_retire(pool, pool->step_start);
    const uint64_t admitted_count = get_available_slots(pool, priority) / slots_per_root;
    count = admitted_count < count ? admitted_count : count;
    while (count > 0 && pool->allocated_count + count * slots_per_root > pool->budget &&
           evict_chunk(pool, priority)) {
    }
    return count;
}

static ew_page_counts count_required_pages(const ew_chunk_pool *pool,
                                           const ew_particle_chunk *chunk, uint64_t spawn_count) {
    ew_page_counts required = {};
    for (uint32_t i = 0; i < chunk->layer_count; i++) {
        const size_t per_root =
            ew_layer_get_stored_slots(ew_get_layer_info(&pool->layers, chunk->layers[i].layer_id));
        const ew_page_list *pages = &chunk->layers[i].pages;
        required.by_group_size[pages->group_size] +=
            ew_count_pages((chunk->count + spawn_count) * per_root) - pages->count;
    }
    return required;
}

/* Allocates one layer's slots from `first` up to `end`, and queues `params` to fill them. */
static void queue_spawn(ew_chunk_pool *pool, ew_page_buffer *page_buffer, ew_page_list *pages,
                        uint32_t first, uint32_t end, const ew_spawn_params *params) {
    const uint32_t batch_index = (uint32_t)pool->pending_spawns.count;
    pool->pending_spawns.items[pool->pending_spawns.count++] = *params;
    for (uint32_t slot = first; slot < end;) {
        const uint32_t offset = slot % EW_SLOTS_PER_PAGE;
        const uint32_t count =
            end - slot < EW_SLOTS_PER_PAGE - offset ? end - slot : EW_SLOTS_PER_PAGE - offset;
        if (offset == 0) {
            ew_page_buffer_allocate(page_buffer, pages);
        }
        page_buffer->spawns.items[page_buffer->spawns.count++] = (ew_work_item){
            batch_index, slot - first, pages->last * EW_SLOTS_PER_PAGE + offset, count};
        slot += count;
    }
}

/* Queues the spawns of one layer of `chunk` for its root particles from `first_root` on. */
static void queue_layer_spawn(ew_chunk_pool *pool, ew_particle_chunk *chunk, uint32_t layer_index,
                              uint32_t first_root) {
    ew_chunk_layer *layer = &chunk->layers[layer_index];
    const uint32_t per_root =
        ew_layer_get_stored_slots(ew_get_layer_info(&pool->layers, layer->layer_id));
    queue_spawn(pool, &pool->page_buffers[chunk->buffer_index], &layer->pages,
                first_root * per_root, chunk->count * per_root,
                layer_index == 0 ? &chunk->spawn_params : &(ew_spawn_params){.layer = EW_NONE});
}

static ew_result reserve_slots(ew_chunk_pool *pool, const ew_particle_chunk *chunk,
                               uint64_t spawn_count) {
    ew_page_buffer *page_buffer = &pool->page_buffers[chunk->buffer_index];
    const ew_page_counts required = count_required_pages(pool, chunk, spawn_count);
    const size_t pages = required.by_group_size[EW_PAGE_GROUP_SINGLE] +
                         required.by_group_size[EW_PAGE_GROUP_PAIR] +
                         required.by_group_size[EW_PAGE_GROUP_TWO_PAIRS];
    EW_TRY(ew_page_buffer_reserve(page_buffer, pool->allocator, required, nullptr));
    EW_TRY(EW_RESERVE(pool->allocator, &page_buffer->spawns,
                      page_buffer->spawns.count + pages + chunk->layer_count, nullptr));
    return EW_RESERVE(pool->allocator, &pool->pending_spawns,
                      pool->pending_spawns.count + chunk->layer_count, nullptr);
}

static void append_spawns(ew_chunk_pool *pool, ew_particle_chunk *chunk,
                          const ew_spawn_batch *batch) {
    const uint32_t previous_count = chunk->count;
    chunk->spawn_params = ew_chunk_append(chunk, batch, &pool->layers, pool->grid);
    for (uint32_t i = 0; chunk->has_slots && i < chunk->layer_count; i++) {
        queue_layer_spawn(pool, chunk, i, previous_count);
    }
    pool->allocated_count += batch->count * chunk->slots_per_root;
    pool->allocated_by_priority[chunk->priority] += batch->count * chunk->slots_per_root;
}

static ew_particle_chunk *find_open_chunk(const ew_chunk_pool *pool, const ew_spawn_batch *batch) {
    const uint32_t open = batch->emitter->streams[batch->layer].open_chunk;
    ew_particle_chunk *chunk = open && batch->is_stream && batch->count < MIN_UNSHARED_SPAWNS
                                   ? get_live_chunk(pool, open - 1)
                                   : nullptr;
    const uint32_t layer_id = batch->emitter->streams[batch->layer].layer_id;
    const ew_layer_entry *entry = ew_get_layer_entry(&pool->layers, layer_id);
    const bool can_append =
        chunk && chunk->emitter.index == batch->emitter->handle.index && chunk->has_slots &&
        (chunk->layers[0].layer_id == layer_id ||
         (entry->info.is_ground_burst && chunk->layers[0].layer_id == entry->spherical_id)) &&
        chunk->count + batch->count <= ew_get_chunk_capacity(chunk->slots_per_root) &&
        ew_chunk_can_append(chunk, batch, pool->environment) &&
        ew_page_buffer_has_capacity(&pool->page_buffers[chunk->buffer_index],
                                    count_required_pages(pool, chunk, batch->count));
    return can_append ? chunk : nullptr;
}

/* Moves `buffer_index` on to a page buffer with capacity. Precondition: `chunk` has no pages. */
static ew_result choose_page_buffer(const ew_chunk_pool *pool, ew_particle_chunk *chunk,
                                    uint64_t spawn_count) {
    for (uint32_t i = chunk->buffer_index; i < EW_MAX_PAGE_BUFFERS; i++) {
        if (ew_page_buffer_has_capacity(&pool->page_buffers[i],
                                        count_required_pages(pool, chunk, spawn_count))) {
            chunk->buffer_index = i;
            return EW_OK;
        }
    }
    return EW_ERROR_LIMIT;
}

ew_result ew_chunk_pool_add_missing_pages(ew_chunk_pool *pool, ew_particle_chunk *chunk) {
    EW_TRY(chunk->has_slots ? EW_OK : choose_page_buffer(pool, chunk, 0));
    ew_page_buffer *page_buffer = &pool->page_buffers[chunk->buffer_index];
    if (!ew_page_buffer_has_capacity(page_buffer, count_required_pages(pool, chunk, 0))) {
        return EW_ERROR_LIMIT;
    }
    EW_TRY(reserve_slots(pool, chunk, 0));
    chunk->has_slots = true;
    chunk->spawn_params.layer = chunk->layers[0].layer_id;
    for (uint32_t i = 0; i < chunk->layer_count; i++) {
        if (chunk->layers[i].pages.count == 0) {
            queue_layer_spawn(pool, chunk, i, 0);
        }
    }
    return EW_OK;
}

/* Precondition: `new_chunk` was initialized for `batch`. */
static ew_result start_chunk(ew_chunk_pool *pool, ew_particle_chunk *new_chunk,
                             const ew_spawn_batch *batch) {
    const bool is_shared = batch->is_stream && batch->count < MIN_UNSHARED_SPAWNS;
    const ew_ticks window = EW_WINDOW_STEPS * pool->grid.step;
    new_chunk->has_slots =
        is_shared || new_chunk->layer_count > 1 ||
        ew_get_layer_info(&pool->layers, new_chunk->layers[0].layer_id)->is_recurrent;
    new_chunk->close_time =
        is_shared ? ew_get_step_start((ew_step_grid){0, window}, new_chunk->frame.time) + window
                  : new_chunk->close_time;
    EW_TRY(new_chunk->has_slots ? choose_page_buffer(pool, new_chunk, batch->count) : EW_OK);
    EW_TRY(new_chunk->has_slots ? reserve_slots(pool, new_chunk, batch->count) : EW_OK);
    uint32_t index = 0;
    uint32_t generation = 0;
    EW_TRY(ew_handle_pool_add(&pool->chunks, pool->allocator, &index, &generation, nullptr));
    ew_particle_chunk *chunk = ew_handle_pool_get(&pool->chunks, index);
    *chunk = *new_chunk;
    for (uint32_t i = 0; i < chunk->layer_count; i++) {
        ew_get_layer_entry(&pool->layers, chunk->layers[i].layer_id)->reference_count++;
    }
    if (batch->is_stream) {
        batch->emitter->streams[batch->layer].open_chunk = is_shared ? index + 1 : 0;
    }
    append_spawns(pool, chunk, batch);
    return EW_OK;
}

static void skip_spawns(ew_spawn_batch *batch, uint64_t count) {
    batch->first_id += count;
    batch->first_t += batch->t_step * (double)count;
}

/* Spawns the first `admitted_count` particles of `batch`. Returns how many succeeded. */
static uint64_t start_chunks(ew_chunk_pool *pool, ew_particle_chunk new_chunk, ew_spawn_batch batch,
                             uint64_t admitted_count) {
    const uint64_t capacity = ew_get_chunk_capacity(new_chunk.slots_per_root);
    for (uint64_t spawned_count = 0; spawned_count < admitted_count; spawned_count += batch.count) {
        batch.count =
            admitted_count - spawned_count < capacity ? admitted_count - spawned_count : capacity;
        new_chunk.first_id = batch.first_id;
        const ew_result result = start_chunk(pool, &new_chunk, &batch);
        if (result != EW_OK) {
            pool->first_error = result == EW_ERROR_MEMORY ? result : pool->first_error;
            return spawned_count;
        }
        skip_spawns(&batch, batch.count);
    }
    return admitted_count;
}

void ew_chunk_pool_spawn(void *user, const ew_spawn_batch *batch) {
    ew_chunk_pool *pool = user;
    ew_particle_chunk *open = find_open_chunk(pool, batch);
    uint64_t spawned_count = batch->count;
    if (open &&
        admit_spawns(pool, batch->count, open->slots_per_root, open->priority) == batch->count &&
        !open->is_retired) {
        if (reserve_slots(pool, open, batch->count) == EW_OK) {
            append_spawns(pool, open, batch);
        } else {
            pool->first_error = EW_ERROR_MEMORY;
            spawned_count = 0;
        }
    } else {
        ew_particle_chunk new_chunk;
        ew_chunk_init(&new_chunk, batch, &pool->layers, pool->environment, pool->grid);
        spawned_count = start_chunks(
            pool, new_chunk, *batch,
            admit_spawns(pool, batch->count, new_chunk.slots_per_root, new_chunk.priority));
    }
    batch->emitter->report.spawned += spawned_count;
    batch->emitter->report.dropped += batch->count - spawned_count;
    ew_chunk_pool_count_spawns(pool, batch, spawned_count);
}

void ew_chunk_pool_spawn_provisional(void *user, const ew_spawn_batch *batch) {
    ew_chunk_pool *pool = user;
    if (!ew_get_layer_info(&pool->layers, batch->emitter->streams[batch->layer].layer_id)
             ->is_physical) {
        return;
    }
    ew_particle_chunk new_chunk;
    ew_chunk_init(&new_chunk, batch, &pool->layers, pool->environment, pool->grid);
    const uint64_t admitted_count =
        ew_chunk_pool_limit_spawns(pool, &new_chunk, batch->count, &pool->provisional_count);
    ew_spawn_batch unshared = *batch;
    unshared.is_stream = false;
    new_chunk.is_provisional = true;
    new_chunk.layer_count = 1;
    new_chunk.slots_per_root = 0;
    start_chunks(pool, new_chunk, unshared, admitted_count);
}

void ew_chunk_pool_clear_provisional(ew_chunk_pool *pool) {
    for (size_t i = 0; pool->provisional_count > 0 && i < pool->chunks.slots.count; i++) {
        ew_particle_chunk *chunk = get_live_chunk(pool, i);
        if (chunk && chunk->is_provisional) {
            release_chunk(pool, (uint32_t)i);
        }
    }
    pool->provisional_count = 0;
}
