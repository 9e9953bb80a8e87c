#include "scene/csv/split.h"

#ifdef EW_HAS_LIBCSV

#include <csv.h>
#include <string.h>

typedef struct cell_writer {
    char *cursor;
    bool follows_carriage_return;
} cell_writer;

static void write_cell(void *cell, size_t size, void *user) {
    cell_writer *writer = user;
    if (size > 0) {
        memcpy(writer->cursor, cell, size);
    }
    writer->cursor += size;
    *writer->cursor++ = EW_CSV_CELL_END;
    writer->follows_carriage_return = false;
}

/* libcsv reports both characters of a CRLF. */
static void end_record(int terminator, void *user) {
    cell_writer *writer = user;
    if (terminator != '\n' || !writer->follows_carriage_return) {
        *writer->cursor++ = EW_CSV_RECORD_END;
    }
    writer->follows_carriage_return = terminator == '\r';
}

ew_result ew_csv_split(const ew_allocator *allocator, const char *text, size_t size, char delimiter,
                       char **cells, ew_error *error) {
    /* A line break can become two separators, and the last record may have no line break. */
    size_t capacity = size + 3;
    for (size_t i = 0; i < size; i++) {
        capacity += text[i] == '\n' || text[i] == '\r';
    }
    cell_writer writer = {ew_allocate(allocator, capacity)};
    *cells = writer.cursor;
    struct csv_parser parser;
    csv_init(&parser, CSV_REPALL_NL);
    csv_set_delim(&parser, (unsigned char)delimiter);
    csv_set_blk_size(&parser, 1 << 20);
    const bool is_parsed =
        *cells && csv_parse(&parser, text, size, write_cell, end_record, &writer) == size;
    /* A stray quote inside a cell is accepted, so only the end of the text is parsed strictly. */
    csv_set_opts(&parser, CSV_STRICT | CSV_STRICT_FINI);
    if (is_parsed && csv_fini(&parser, write_cell, end_record, &writer) != 0) {
        write_cell(nullptr, 0, &writer);
    }
    csv_free(&parser);
    return is_parsed ? EW_OK : ew_out_of_memory(error);
}

#else

ew_result ew_csv_split(const ew_allocator *, const char *, size_t, char, char **cells,
                       ew_error *error) {
    *cells = nullptr;
    return EW_FAIL(error, EW_ERROR_INVALID,
                   "this build cannot read CSV; install libcsv (Debian's libcsv-dev), delete the "
                   "build directory, and build again");
}

#endif
