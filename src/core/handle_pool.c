#include "core/handle_pool.h"

ew_result ew_handle_pool_add(ew_handle_pool *pool, const ew_allocator *allocator, uint32_t *index,
                             uint32_t *generation, ew_error *error) {
    if (pool->first_free == 0) {
        const size_t count = pool->slots.count + 1;
        if (count > pool->max_count) {
            return EW_FAIL(error, EW_ERROR_LIMIT, "a world can hold at most %u of type %s at once",
                           pool->max_count, pool->type_name);
        }
        EW_TRY(EW_RESERVE(allocator, &pool->slots, count, error));
        EW_TRY(EW_RESERVE(allocator, &pool->bytes, count * pool->item_size, error));
        pool->slots.items[count - 1].generation = pool->base_generation;
        pool->slots.count = count;
        pool->first_free = (uint32_t)count;
    }
    *index = pool->first_free - 1;
    ew_handle_slot *slot = &pool->slots.items[*index];
    pool->first_free = slot->next_free;
    *generation = ++slot->generation;
    return EW_OK;
}

void ew_handle_pool_remove(ew_handle_pool *pool, uint32_t index) {
    ew_handle_slot *slot = &pool->slots.items[index];
    slot->generation++;
    slot->next_free = pool->first_free;
    pool->first_free = index + 1;
}

void ew_handle_pool_free(ew_handle_pool *pool, const ew_allocator *allocator) {
    ew_free(allocator, pool->slots.items);
    ew_free(allocator, pool->bytes.items);
}

void *ew_handle_pool_find(const ew_handle_pool *pool, uint32_t index, uint32_t generation,
                          ew_error *error) {
    if (index < pool->slots.count && ew_handle_pool_is_used(pool, index) &&
        pool->slots.items[index].generation == generation) {
        return ew_handle_pool_get(pool, index);
    }
    ew_error_write(error, "%s {%u, %u} is stale: it was destroyed, or belongs to another world",
                   pool->type_name, index, generation);
    return nullptr;
}
