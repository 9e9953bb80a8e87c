#include "effects/particles/storage/page_allocator.h"

static constexpr size_t PAGE_SIZE_IN_BYTES = EW_SLOTS_PER_PAGE * sizeof(ew_particle_slot);
static const WGPUBufferUsage USAGE = WGPUBufferUsage_Storage | WGPUBufferUsage_CopySrc;

/* Returns the buffer's total page count after `required` are allocated. */
static size_t count_pages_after(const ew_page_buffer *page_buffer, ew_page_counts required) {
    size_t pages = page_buffer->next.count;
    for (size_t i = 0; i < EW_PAGE_GROUP_SIZE_COUNT; i++) {
        pages += required.by_group_size[i] > page_buffer->free_lists[i].count
                     ? (required.by_group_size[i] - page_buffer->free_lists[i].count) << i
                     : 0;
    }
    return pages;
}

bool ew_page_buffer_has_capacity(const ew_page_buffer *page_buffer, ew_page_counts required) {
    return count_pages_after(page_buffer, required) <= EW_PAGES_PER_BUFFER;
}

ew_result ew_page_buffer_reserve(ew_page_buffer *page_buffer, const ew_allocator *allocator,
                                 ew_page_counts required, ew_error *error) {
    const size_t pages = count_pages_after(page_buffer, required);
    return EW_RESERVE(allocator, &page_buffer->next, pages, error);
}

static void concatenate_lists(ew_page_buffer *page_buffer, ew_page_list *list, ew_page_list tail) {
    *(list->count > 0 ? &page_buffer->next.items[list->last] : &list->first) = tail.first;
    list->last = tail.last;
    list->count += tail.count;
}

void ew_page_buffer_allocate(ew_page_buffer *page_buffer, ew_page_list *list) {
    ew_page_list *free_list = &page_buffer->free_lists[list->group_size];
    uint32_t page = free_list->first;
    if (free_list->count > 0) {
        free_list->first = page_buffer->next.items[page];
        free_list->count--;
    } else {
        page = (uint32_t)page_buffer->next.count;
        page_buffer->next.count += (size_t)1 << list->group_size;
    }
    concatenate_lists(page_buffer, list, (ew_page_list){page, page, 1});
}

void ew_page_buffer_release(ew_page_buffer *page_buffer, ew_page_list *list) {
    if (list->count > 0) {
        concatenate_lists(page_buffer, &page_buffer->free_lists[list->group_size], *list);
    }
    *list = (ew_page_list){};
}

void ew_page_buffer_write_items(const ew_page_buffer *page_buffer, const ew_page_list *list,
                                uint32_t slot_count, uint32_t batch_index, ew_work_item *items) {
    uint32_t page = list->first;
    for (uint32_t first = 0; first < slot_count; first += EW_SLOTS_PER_PAGE) {
        const uint32_t count =
            slot_count - first < EW_SLOTS_PER_PAGE ? slot_count - first : EW_SLOTS_PER_PAGE;
        *items++ =
            (ew_work_item){batch_index, first, page_buffer ? page * EW_SLOTS_PER_PAGE : 0, count};
        page = page_buffer ? page_buffer->next.items[page] : 0;
    }
}

ew_result ew_page_buffer_append_items(const ew_page_buffer *page_buffer, const ew_page_list *list,
                                      uint32_t slot_count, uint32_t batch_index,
                                      ew_work_item_list *items, const ew_allocator *allocator,
                                      ew_error *error) {
    EW_TRY(EW_RESERVE(allocator, items, items->count + list->count, error));
    ew_page_buffer_write_items(page_buffer, list, slot_count, batch_index,
                               &items->items[items->count]);
    items->count += list->count;
    return EW_OK;
}

void ew_page_buffer_swap(ew_page_buffer *page_buffer, const ew_gpu *gpu, WGPUCommandEncoder encoder,
                         ew_buffer *spare) {
    const ew_buffer previous = page_buffer->buffer;
    const size_t used_size = page_buffer->next.count * PAGE_SIZE_IN_BYTES;
    const size_t size = used_size < previous.capacity ? used_size : previous.capacity;
    ew_buffer_reserve(gpu, spare, "emberwake particles", USAGE, previous.capacity);
    if (size > 0) {
        wgpuCommandEncoderCopyBufferToBuffer(encoder, previous.handle, 0, spare->handle, 0, size);
    }
    page_buffer->buffer = *spare;
    *spare = previous;
}

void ew_page_buffer_grow(ew_page_buffer *page_buffer, const ew_gpu *gpu, WGPUCommandEncoder encoder,
                         size_t min_page_count) {
    const size_t size =
        (page_buffer->next.count > min_page_count ? page_buffer->next.count : min_page_count) *
        PAGE_SIZE_IN_BYTES;
    if (size > page_buffer->buffer.capacity) {
        ew_buffer replacement = {};
        ew_buffer_reserve(gpu, &replacement, "emberwake particles", USAGE, size);
        ew_page_buffer_swap(page_buffer, gpu, encoder, &replacement);
        ew_buffer_free(&replacement);
    }
}

void ew_page_buffer_free(ew_page_buffer *page_buffer, const ew_allocator *allocator) {
    ew_free(allocator, page_buffer->next.items);
    ew_free(allocator, page_buffer->spawns.items);
    ew_buffer_free(&page_buffer->buffer);
    for (size_t i = 0; i < EW_MAX_FRAMES; i++) {
        ew_buffer_free(&page_buffer->spares[i]);
    }
}
