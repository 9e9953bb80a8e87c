#include "host/csv_text.h"

#include "core/memory.h"

#include <emberwake/scene.h>

#include <errno.h>
#include <iconv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* `output` has capacity for three bytes for each of `input`. Returns false if `input` is not valid
 * in `encoding`. */
static bool convert_to_utf8(const char *encoding, char *input, size_t input_size, char *output,
                            size_t *output_size) {
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1) {
        return false;
    }
    char *cursor = output;
    size_t capacity = 3 * input_size;
    const bool is_valid = iconv(converter, &input, &input_size, &cursor, &capacity) != (size_t)-1;
    iconv_close(converter);
    *output_size = cursor - output;
    return is_valid;
}

static ew_result decode_text(const char *path, char *bytes, size_t byte_count, char **text,
                             size_t *size, ew_error *error) {
    if (byte_count > EW_MAX_CSV_BYTES) {
        return EW_FAIL(error, EW_ERROR_LIMIT, "%s: a CSV file may be %d MiB at most", path,
                       EW_MAX_CSV_BYTES >> 20);
    }
    // NOLINTNEXTLINE(clang-analyzer-optin.taint.TaintedAlloc): the check above bounds the size
    *text = malloc(3 * byte_count + 1);
    if (!*text) {
        return ew_out_of_memory(error);
    }
    const bool is_utf16 =
        byte_count >= 2 && (memcmp(bytes, "\xff\xfe", 2) == 0 || memcmp(bytes, "\xfe\xff", 2) == 0);
    return convert_to_utf8(is_utf16 ? "UTF-16" : "UTF-8", bytes, byte_count, *text, size) ||
                   convert_to_utf8("WINDOWS-1252", bytes, byte_count, *text, size)
               ? EW_OK
               : EW_FAIL(error, EW_ERROR_INVALID, "%s is not text; save it as CSV, in UTF-8", path);
}

ew_result host_read_csv_text(const char *path, char **text, size_t *size, ew_error *error) {
    *text = nullptr;
    char *bytes = malloc(EW_MAX_CSV_BYTES + 1);
    FILE *file = bytes ? fopen(path, "rb") : nullptr;
    const size_t byte_count = file ? fread(bytes, 1, EW_MAX_CSV_BYTES + 1, file) : 0;
    const ew_result result =
        file && !ferror(file) ? decode_text(path, bytes, byte_count, text, size, error)
                              : EW_FAIL(error, EW_ERROR_INVALID, "%s: %s", path, strerror(errno));
    if (file) {
        fclose(file);
    }
    free(bytes);
    return result;
}
