#include "core/error.h"

#include <ctype.h>
#include <locale.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static bool has_float_conversion(const char *format) {
    bool is_found = false;
    for (const char *cursor = strchr(format, '%'); cursor; cursor = strchr(cursor + 1, '%')) {
        is_found |= cursor[1 + strspn(cursor + 1, ".0123456789")] == 'g';
    }
    return is_found;
}

void ew_error_write(ew_error *error, const char *format, ...) {
    if (!error) {
        return;
    }
    ew_error formatted = {};
    va_list arguments;
    va_start(arguments, format);
    /* NOLINTNEXTLINE(clang-analyzer-security.VAList): it does not know C23's va_start. */
    vsnprintf(formatted.message, sizeof formatted.message, format, arguments);
    va_end(arguments);
    /* Numbers use a decimal point, like scene files, independently of the host's locale. */
    if (*localeconv()->decimal_point == ',' && has_float_conversion(format)) {
        for (char *cursor = formatted.message + 1; (cursor = strchr(cursor, ',')); cursor++) {
            *cursor =
                isdigit((unsigned char)cursor[-1]) && isdigit((unsigned char)cursor[1]) ? '.' : ',';
        }
    }
    *error = formatted;
}

ew_result ew_log_result(const ew_log *log, ew_result result, const ew_error *error) {
    if (result != EW_OK && log->write) {
        log->write(log->user, error->message);
    }
    return result;
}
