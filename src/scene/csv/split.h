/* Splits CSV text into cells. Native builds use libcsv, and the web build uses Papa Parse. */
#ifndef EW_SCENE_CSV_SPLIT_H
#define EW_SCENE_CSV_SPLIT_H

#include "core/memory.h"

#define EW_CSV_CELL_END '\x1f'
#define EW_CSV_RECORD_END '\x1e'

/* Sets `*cells` to the unquoted cells of `text`, as a string that the caller frees. Each cell is
 * followed by EW_CSV_CELL_END, and each record, even a blank one, by EW_CSV_RECORD_END. A last
 * record with an unclosed quote has no EW_CSV_RECORD_END. */
ew_result ew_csv_split(const ew_allocator *allocator, const char *text, size_t size, char delimiter,
                       char **cells, ew_error *error);

#endif
