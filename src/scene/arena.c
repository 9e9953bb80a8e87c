#include "scene/arena.h"

#include <string.h>

/* The size is limited because YAML aliases let a small file expand to a very large scene. */
enum {
    MAX_SIZE_MIB = 256
};

typedef union ew_arena_block {
    union ew_arena_block *previous;
    max_align_t alignment;
} block_header;

void *ew_arena_allocate(ew_arena *arena, size_t size, ew_error *error) {
    arena->size += sizeof(block_header) + size;
    if (arena->size > (size_t)MAX_SIZE_MIB << 20) {
        ew_error_write(error, "the scene expands to more than %d MiB", MAX_SIZE_MIB);
        return nullptr;
    }
    block_header *allocation = ew_allocate(&arena->allocator, sizeof(block_header) + size);
    if (!allocation) {
        ew_out_of_memory(error);
        return nullptr;
    }
    allocation->previous = arena->last;
    arena->last = allocation;
    return allocation + 1;
}

char *ew_arena_copy_string(ew_arena *arena, const char *text, size_t length, ew_error *error) {
    char *copy = ew_arena_allocate(arena, length + 1, error);
    return copy ? memcpy(copy, text, length) : nullptr;
}

void ew_arena_free(ew_arena *arena) {
    while (arena->last) {
        block_header *previous = arena->last->previous;
        ew_free(&arena->allocator, arena->last);
        arena->last = previous;
    }
}
