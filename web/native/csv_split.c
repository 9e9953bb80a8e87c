/* Splits CSV text with the parser that src/csv.js loads. */
#include "scene/csv/split.h"

/* src/library.js provides this. The result comes from malloc, which is also the module's only
 * allocator. */
char *web_split_csv(const char *text, size_t size, char delimiter);

ew_result ew_csv_split(const ew_allocator *, const char *text, size_t size, char delimiter,
                       char **cells, ew_error *error) {
    *cells = web_split_csv(text, size, delimiter);
    return *cells ? EW_OK : ew_out_of_memory(error);
}
