#include "core/memory.h"

#include <stdlib.h>
#include <string.h>

static void *reallocate(const ew_allocator *allocator, void *memory, size_t size) {
    if (allocator->resize) {
        return allocator->resize(allocator->user, memory, size);
    }
    if (size == 0) {
        free(memory);
        return nullptr;
    }
    return realloc(memory, size);
}

void *ew_allocate(const ew_allocator *allocator, size_t size) {
    void *memory = reallocate(allocator, nullptr, size > 0 ? size : 1);
    return memory ? memset(memory, 0, size) : nullptr;
}

void ew_free(const ew_allocator *allocator, void *memory) {
    if (memory) {
        reallocate(allocator, memory, 0);
    }
}

ew_result ew_out_of_memory(ew_error *error) {
    return EW_FAIL(error, EW_ERROR_MEMORY, "out of memory");
}

ew_result ew_grow(const ew_allocator *allocator, void *items, size_t *capacity,
                  size_t required_capacity, size_t item_size, ew_error *error) {
    if (required_capacity > SIZE_MAX / 2 / item_size) {
        return ew_out_of_memory(error);
    }
    const size_t new_capacity = required_capacity + required_capacity / 2 + 2;
    char *memory = nullptr;
    memcpy((void *)&memory, items, sizeof memory);
    memory = reallocate(allocator, memory, new_capacity * item_size);
    if (!memory) {
        return ew_out_of_memory(error);
    }
    memset(memory + *capacity * item_size, 0, (new_capacity - *capacity) * item_size);
    memcpy(items, (const void *)&memory, sizeof memory);
    *capacity = new_capacity;
    return EW_OK;
}
