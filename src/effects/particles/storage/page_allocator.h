/* The pool of slots that all emitters share. Slots are allocated in pages, from page buffers that
 * each fit one storage binding. A buffer only grows, and keeps its contents when it does. */
#ifndef EW_EFFECTS_PARTICLES_STORAGE_PAGE_ALLOCATOR_H
#define EW_EFFECTS_PARTICLES_STORAGE_PAGE_ALLOCATOR_H

#include "core/math.h"
#include "effects/particles/layout.h"
#include "gpu/buffer.h"

#include <emberwake/frame.h>

/* A physical layer's pages come in pairs: the state at the last step, and a display copy that is
 * stepped on to a frame's time. A second pair holds any extra attributes. The value is log2 of the
 * number of pages. */
typedef enum ew_page_group_size {
    EW_PAGE_GROUP_SINGLE,
    EW_PAGE_GROUP_PAIR,
    EW_PAGE_GROUP_TWO_PAIRS,
    EW_PAGE_GROUP_SIZE_COUNT
} ew_page_group_size;

/* A linked list of page groups, each named by its first page. All zeros is empty. */
typedef struct ew_page_list {
    uint32_t first, last, count;
    ew_page_group_size group_size;
} ew_page_list;

typedef struct ew_page_buffer {
    EW_ARRAY(uint32_t) next; /* For each page, the next one in its list. */
    ew_page_list free_lists[EW_PAGE_GROUP_SIZE_COUNT];
    ew_buffer buffer;
    ew_buffer spares[EW_MAX_FRAMES]; /* Earlier buffers, which unreleased frames may still read. */
    EW_ARRAY(ew_work_item) spawns;   /* The spawns that are not recorded yet. */
} ew_page_buffer;

static inline size_t ew_count_pages(size_t slot_count) {
    return ew_divide_up(slot_count, EW_SLOTS_PER_PAGE);
}

/* A number of page groups of each size. */
typedef struct ew_page_counts {
    size_t by_group_size[EW_PAGE_GROUP_SIZE_COUNT];
} ew_page_counts;

bool ew_page_buffer_has_capacity(const ew_page_buffer *page_buffer, ew_page_counts required);
/* After this succeeds, `required` calls of ew_page_buffer_allocate cannot fail. Precondition: the
 * buffer has the capacity. */
ew_result ew_page_buffer_reserve(ew_page_buffer *page_buffer, const ew_allocator *allocator,
                                 ew_page_counts required, ew_error *error);
void ew_page_buffer_allocate(ew_page_buffer *page_buffer, ew_page_list *list);
void ew_page_buffer_release(ew_page_buffer *page_buffer, ew_page_list *list);

/* Writes a work item for each page of `list`, which holds `slot_count` particles. If `page_buffer`
 * is nullptr, the items refer to no page. */
void ew_page_buffer_write_items(const ew_page_buffer *page_buffer, const ew_page_list *list,
                                uint32_t slot_count, uint32_t batch_index, ew_work_item *items);

ew_result ew_page_buffer_append_items(const ew_page_buffer *page_buffer, const ew_page_list *list,
                                      uint32_t slot_count, uint32_t batch_index,
                                      ew_work_item_list *items, const ew_allocator *allocator,
                                      ew_error *error);

/* Grows the buffer to hold every allocated page, and at least `min_page_count` pages. */
void ew_page_buffer_grow(ew_page_buffer *page_buffer, const ew_gpu *gpu, WGPUCommandEncoder encoder,
                         size_t min_page_count);

/* Records a copy of the pages to `spare`, and swaps it with the buffer. */
void ew_page_buffer_swap(ew_page_buffer *page_buffer, const ew_gpu *gpu, WGPUCommandEncoder encoder,
                         ew_buffer *spare);
void ew_page_buffer_free(ew_page_buffer *page_buffer, const ew_allocator *allocator);

#endif
