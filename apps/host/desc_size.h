/* Sizes storage for a desc that is known only by its field table. */
#ifndef HOST_DESC_SIZE_H
#define HOST_DESC_SIZE_H

#include <emberwake/fields.h>

/* Returns a size in bytes that is enough for every field of `table`. */
static inline size_t host_get_desc_size(const ew_field_table *table) {
    size_t max_offset = 0;
    for (size_t i = 0; i < table->count; i++) {
        max_offset = table->fields[i].offset > max_offset ? table->fields[i].offset : max_offset;
    }
    return max_offset + EW_MAX_FIELD_WIDTH * sizeof(double);
}

#endif
