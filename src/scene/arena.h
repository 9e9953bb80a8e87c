/* An arena allocator, whose allocations are all freed together. */
#ifndef EW_SCENE_ARENA_H
#define EW_SCENE_ARENA_H

#include "core/memory.h"

typedef struct ew_arena {
    ew_allocator allocator;
    union ew_arena_block *last;
    size_t size;
} ew_arena;

/* Returns `size` zeroed bytes. Returns nullptr and sets `error` if memory runs out or the arena
 * exceeds its size limit. */
void *ew_arena_allocate(ew_arena *arena, size_t size, ew_error *error);
/* Returns a null-terminated copy of `length` bytes of `text`. It fails as ew_arena_allocate
 * does. */
char *ew_arena_copy_string(ew_arena *arena, const char *text, size_t length, ew_error *error);
void ew_arena_free(ew_arena *arena);

/* Assigns an array of `count` zeroed items to `pointer`. On failure, it returns EW_ERROR_MEMORY
 * from the enclosing function. */
#define EW_ARENA_ALLOCATE(arena, pointer, count, error)                               \
    EW_TRY(((pointer) = ew_arena_allocate(arena, (count) * sizeof *(pointer), error)) \
               ? EW_OK                                                                \
               : EW_ERROR_MEMORY)

#endif
