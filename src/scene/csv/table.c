#include "scene/csv/table.h"

#include "scene/csv/split.h"

#include <string.h>

enum {
    MAX_HEADER_OFFSET = 1 << 20 /* The header is searched for in this many bytes. */
};

static const char NO_BREAK_SPACE[] = "\xc2\xa0";

/* Returns the size of the white space character at `text`, or 0 if there is none. */
static int get_space_size(const char *text, int length) {
    if (length >= 2 && memcmp(text, NO_BREAK_SPACE, 2) == 0) {
        return 2;
    }
    return length >= 1 && (unsigned char)*text <= ' ';
}

static ew_csv_cell trim_cell(const char *text, int length) {
    for (int size = 0; (size = get_space_size(text, length)) > 0; length -= size) {
        text += size;
    }
    while (length > 0 && get_space_size(text + length - 1, 1) > 0) {
        length--;
    }
    return length >= 2 && get_space_size(text + length - 2, 2) == 2
               ? (ew_csv_cell){text, length - 2}
               : (ew_csv_cell){text, length};
}

/* Returns the cell at `*cursor`, and moves `*cursor` to the next. */
static ew_csv_cell read_cell(const char **cursor) {
    const char *text = *cursor;
    *cursor = strchr(text, EW_CSV_CELL_END) + 1;
    return trim_cell(text, (int)(*cursor - 1 - text));
}

ew_csv_record ew_csv_begin_records(const char *cells) {
    return (ew_csv_record){.end = cells, .next_line = 1};
}

bool ew_csv_read_record(ew_csv_record *record) {
    while (*record->end) {
        *record =
            (ew_csv_record){record->end, record->end, record->next_line, record->next_line + 1};
        while (*record->end && *record->end != EW_CSV_RECORD_END) {
            record->cell_count++;
            record->used_cell_count =
                read_cell(&record->end).length > 0 ? record->cell_count : record->used_cell_count;
        }
        for (const char *cursor = record->start; cursor < record->end; cursor++) {
            record->next_line += *cursor == '\n';
        }
        record->has_unclosed_quote = !*record->end;
        record->end += !record->has_unclosed_quote;
        if (record->used_cell_count > 0 || record->has_unclosed_quote) {
            return true;
        }
    }
    return false;
}

ew_csv_cell ew_csv_get_cell(const ew_csv_record *record, uint32_t index) {
    const char *cursor = record->start;
    ew_csv_cell cell = {"", 0};
    for (uint32_t i = 0; i <= index && index < record->cell_count; i++) {
        cell = read_cell(&cursor);
    }
    return cell;
}

/* Returns the lowercase form of the code point at `*text`, and moves `*text` past it. It knows the
 * Latin-1, Greek and Cyrillic letters, and returns a longer UTF-8 sequence byte by byte. */
static unsigned read_lowercase(const char **text) {
    const unsigned first = (unsigned char)*(*text)++;
    const bool is_pair = first >> 5 == 6 && (unsigned char)**text >> 6 == 2;
    const unsigned code = is_pair ? (first & 0x1f) << 6 | (*(*text)++ & 0x3f) : first;
    const bool is_uppercase =
        (code >= 'A' && code <= 'Z') ||
        (is_pair && ((code >= 0xc0 && code <= 0xde) || (code >= 0x391 && code <= 0x3a9) ||
                     (code >= 0x410 && code <= 0x42f)));
    return code + 0x20 * is_uppercase;
}

static bool is_equal_ignoring_case(ew_csv_cell a, ew_csv_cell b) {
    const char *end = a.text + a.length;
    bool is_equal = a.length == b.length;
    while (is_equal && a.text < end) {
        is_equal = read_lowercase(&a.text) == read_lowercase(&b.text);
    }
    return is_equal;
}

ew_csv_match ew_csv_find_column(const ew_csv_record *header, const char *name) {
    const ew_csv_cell expected = trim_cell(name, (int)strlen(name));
    const char *cursor = header->start;
    ew_csv_match matches[2] = {}; /* In another case, and exact. */
    for (uint32_t i = 0; i < header->cell_count; i++) {
        ew_csv_cell cell = read_cell(&cursor);
        /* Many loggers write the header as a comment. */
        if (i == 0 && cell.length > 0 && *cell.text == '#' && *expected.text != '#') {
            cell = trim_cell(cell.text + 1, cell.length - 1);
        }
        if (is_equal_ignoring_case(cell, expected)) {
            ew_csv_match *match = &matches[memcmp(cell.text, expected.text, cell.length) == 0];
            match->index = match->count++ == 0 ? i : match->index;
        }
    }
    return matches[matches[1].count > 0];
}

/* The score orders records by their count of named columns, and then of cells. */
static uint64_t score_header(const ew_csv_record *record, const ew_csv_columns *columns) {
    uint64_t match_count = 0;
    for (size_t i = 0; i < columns->count; i++) {
        match_count += ew_csv_find_column(record, columns->names[i]).count > 0;
    }
    return match_count << 32 | record->used_cell_count;
}

ew_csv_record ew_csv_find_header(const char *cells, const ew_csv_columns *columns) {
    ew_csv_record header = {};
    uint64_t best_score = 0;
    for (ew_csv_record record = ew_csv_begin_records(cells);
         best_score >> 32 < columns->count && record.end - cells < MAX_HEADER_OFFSET &&
         ew_csv_read_record(&record);) {
        const uint64_t score = score_header(&record, columns);
        header = score > best_score ? record : header;
        best_score = score > best_score ? score : best_score;
    }
    return header;
}

ew_result ew_csv_find_delimiter(const ew_allocator *allocator, const char *text, size_t size,
                                const ew_csv_columns *columns, char *delimiter, ew_error *error) {
    uint64_t best_score = 0;
    *delimiter = ',';
    for (const char *candidate = ",;\t|"; *candidate; candidate++) {
        char *cells = nullptr;
        const ew_result result =
            ew_csv_split(allocator, text, size < MAX_HEADER_OFFSET ? size : MAX_HEADER_OFFSET,
                         *candidate, &cells, error);
        if (result == EW_OK) {
            const ew_csv_record header = ew_csv_find_header(cells, columns);
            const uint64_t score = score_header(&header, columns);
            *delimiter = score > best_score ? *candidate : *delimiter;
            best_score = score > best_score ? score : best_score;
        }
        ew_free(allocator, cells);
        EW_TRY(result);
    }
    return EW_OK;
}
