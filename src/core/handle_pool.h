/* A generational slot map, which detects stale handles. */
#ifndef EW_CORE_HANDLE_POOL_H
#define EW_CORE_HANDLE_POOL_H

#include "core/memory.h"

/* The layout of every public handle type. */
typedef struct ew_handle {
    uint32_t index, generation;
} ew_handle;

typedef struct ew_handle_slot {
    uint32_t generation; /* Odd while the slot is in use. */
    uint32_t next_free;  /* The slot's index plus 1, or 0 for none. */
} ew_handle_slot;

typedef struct ew_handle_pool {
    const char *type_name;
    size_t item_size;
    uint32_t max_count;
    /* An even number from which each slot's generations count. It differs between worlds, so that a
     * handle of one world is stale in another. */
    uint32_t base_generation;
    uint32_t first_free; /* The slot's index plus 1, or 0 for none. */
    EW_ARRAY(ew_handle_slot) slots;
    EW_ARRAY(char) bytes;
} ew_handle_pool;

/* Allocates a slot. A new slot's item is zeroed, and a reused one keeps its contents. This
 * invalidates pointers to items. */
ew_result ew_handle_pool_add(ew_handle_pool *pool, const ew_allocator *allocator, uint32_t *index,
                             uint32_t *generation, ew_error *error);
void ew_handle_pool_remove(ew_handle_pool *pool, uint32_t index);
void ew_handle_pool_free(ew_handle_pool *pool, const ew_allocator *allocator);

/* Returns the item, or nullptr with a message if the handle is stale. */
void *ew_handle_pool_find(const ew_handle_pool *pool, uint32_t index, uint32_t generation,
                          ew_error *error);

/* Precondition: `index` is less than `pool->slots.count`. The slot may be unused. */
static inline void *ew_handle_pool_get(const ew_handle_pool *pool, size_t index) {
    // NOLINTNEXTLINE(clang-analyzer-core.NullPointerArithm): a pool with a slot has bytes
    return pool->bytes.items + index * pool->item_size;
}

/* Starts to load a later item into the cache, for a loop that is at `index`. The hardware does not
 * predict accesses to items that span many cache lines. */
static inline void ew_handle_pool_prefetch(const ew_handle_pool *pool, size_t index) {
    const size_t lookahead = 2;
    const size_t cache_line_size = 64;
    for (size_t offset = 0; index + lookahead < pool->slots.count && offset < pool->item_size;
         offset += cache_line_size) {
        __builtin_prefetch((const char *)ew_handle_pool_get(pool, index + lookahead) + offset);
    }
}

/* Makes the slot's handles stale, and leaves the slot in use. */
static inline void ew_handle_pool_invalidate(ew_handle_pool *pool, size_t index) {
    pool->slots.items[index].generation += 2;
}

static inline bool ew_handle_pool_is_used(const ew_handle_pool *pool, size_t index) {
    return pool->slots.items[index].generation % 2 == 1;
}

#endif
