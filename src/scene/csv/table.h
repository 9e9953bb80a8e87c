/* Iterates the records of split CSV text, and finds its delimiter and its header. */
#ifndef EW_SCENE_CSV_TABLE_H
#define EW_SCENE_CSV_TABLE_H

#include "core/memory.h"

enum {
    EW_CSV_MAX_COLUMNS = 4, /* That one keyed input reads: its time, and up to three values. */
};

/* A cell's text, without the white space around it. It is not null-terminated. */
typedef struct ew_csv_cell {
    const char *text;
    int length;
} ew_csv_cell;

typedef struct ew_csv_record {
    const char *start, *end; /* In the output of ew_csv_split. */
    uint32_t line, next_line;
    uint32_t cell_count;
    uint32_t used_cell_count; /* Up to the last that is not blank. */
    bool has_unclosed_quote;
} ew_csv_record;

/* Returns the position before the first record of `cells`. */
ew_csv_record ew_csv_begin_records(const char *cells);
/* Moves `record` to the next one that is not blank. Returns false if there is none. */
bool ew_csv_read_record(ew_csv_record *record);
/* Returns a blank cell if `index` is beyond the record's last. */
ew_csv_cell ew_csv_get_cell(const ew_csv_record *record, uint32_t index);

typedef struct ew_csv_columns {
    const char *names[EW_CSV_MAX_COLUMNS];
    size_t count;
} ew_csv_columns;

typedef struct ew_csv_match {
    uint32_t index; /* Of the first matching cell. */
    uint32_t count;
} ew_csv_match;

/* Finds the cells of `header` that equal `name` or, if none does, that equal it in another letter
 * case. */
ew_csv_match ew_csv_find_column(const ew_csv_record *header, const char *name);

/* Returns the first record of `cells` that names the most of `columns`. Its `line` is 0 if every
 * record is blank. */
ew_csv_record ew_csv_find_header(const char *cells, const ew_csv_columns *columns);

/* Sets `*delimiter` to the one with which a record of `text` names the most of `columns`. */
ew_result ew_csv_find_delimiter(const ew_allocator *allocator, const char *text, size_t size,
                                const ew_csv_columns *columns, char *delimiter, ew_error *error);

#endif
