#include "scene/csv/number.h"

#include <string.h>

typedef struct number_reader {
    const char *cursor, *end;
    char *output;
} number_reader;

/* Consumes the first of the nullptr-terminated `options` that is at the cursor, if any is. */
static bool accept_any(number_reader *reader, const char *const *options) {
    for (; *options && reader->cursor < reader->end; options++) {
        const ptrdiff_t length = (ptrdiff_t)strlen(*options);
        if (reader->end - reader->cursor >= length &&
            memcmp(reader->cursor, *options, length) == 0) {
            reader->cursor += length;
            return true;
        }
    }
    return false;
}

#define ACCEPT(reader, ...) accept_any(reader, (const char *const[]){__VA_ARGS__, nullptr})
/* The ordinary, the no-break and the narrow no-break space. */
#define SPACES " ", "\xc2\xa0", "\xe2\x80\xaf"
#define MINUS_SIGN "\xe2\x88\x92"
#define RIGHT_QUOTE "\xe2\x80\x99"

static int copy_digits(number_reader *reader) {
    int count = 0;
    for (; reader->cursor < reader->end && *reader->cursor >= '0' && *reader->cursor <= '9';
         count++) {
        *reader->output++ = *reader->cursor++;
    }
    return count;
}

static void copy_sign(number_reader *reader) {
    if (ACCEPT(reader, "-", MINUS_SIGN)) {
        *reader->output++ = '-';
    } else {
        ACCEPT(reader, "+");
    }
}

/* Copies the digits before the decimal mark, and returns the count of those in the first group. */
static int copy_grouped_digits(number_reader *reader, const char *group_mark) {
    const char *first = reader->cursor;
    const int count = copy_digits(reader);
    for (number_reader group = *reader; count >= 1 && count <= 3 && *first != '0' &&
                                        ACCEPT(&group, group_mark, "'", RIGHT_QUOTE, SPACES) &&
                                        copy_digits(&group) == 3;) {
        *reader = group;
    }
    return count;
}

bool ew_csv_normalize_number(ew_csv_cell cell, char decimal_mark, char plain[EW_CSV_NUMBER_SIZE]) {
    static const char percent_exponent[] = "e-2";
    number_reader reader = {cell.text, cell.text + cell.length, plain};
    if (cell.length + sizeof percent_exponent > EW_CSV_NUMBER_SIZE) {
        return false;
    }
    copy_sign(&reader);
    int digit_count = copy_grouped_digits(&reader, decimal_mark == '.' ? "," : ".");
    if (ACCEPT(&reader, decimal_mark == '.' ? "." : ",")) {
        *reader.output++ = '.';
        digit_count += copy_digits(&reader);
    }
    const char *suffix = "";
    if (ACCEPT(&reader, "e", "E")) {
        *reader.output++ = 'e';
        copy_sign(&reader);
        digit_count *= copy_digits(&reader) > 0;
    } else if (ACCEPT(&reader, "%", " %", "\xc2\xa0%", "\xe2\x80\xaf%")) {
        suffix = percent_exponent;
    }
    memcpy(reader.output, suffix, strlen(suffix) + 1);
    return digit_count > 0 && reader.cursor == reader.end;
}
