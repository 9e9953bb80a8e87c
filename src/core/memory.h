/* Allocation through the host's callback, and growable arrays. */
#ifndef EW_CORE_MEMORY_H
#define EW_CORE_MEMORY_H

#include "core/error.h"

/* Returns zeroed memory, or nullptr on failure. */
void *ew_allocate(const ew_allocator *allocator, size_t size);
void ew_free(const ew_allocator *allocator, void *memory);
ew_result ew_out_of_memory(ew_error *error);

/* A growable array of `type`. The zero value is empty. It never shrinks, so a steady workload does
 * not allocate. */
#define EW_ARRAY(type)          \
    struct {                    \
        type *items;            \
        size_t count, capacity; \
    }

/* Ensures a total capacity of `required_capacity` items. New storage is zeroed. */
#define EW_RESERVE(allocator, array, required_capacity, error)                                \
    ((required_capacity) <= (array)->capacity                                                 \
         ? EW_OK                                                                              \
         : ew_grow(allocator, (void *)&(array)->items, &(array)->capacity, required_capacity, \
                   sizeof *(array)->items, error))

/* `items` is the address of the array's pointer. */
ew_result ew_grow(const ew_allocator *allocator, void *items, size_t *capacity,
                  size_t required_capacity, size_t item_size, ew_error *error);

#endif
