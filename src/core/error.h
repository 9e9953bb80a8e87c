/* Error messages and error propagation. */
#ifndef EW_CORE_ERROR_H
#define EW_CORE_ERROR_H

#include <emberwake/base.h>

#ifdef __MINGW32__ /* Its printf follows C99, but the `printf` attribute would check Microsoft's \
                      formats. */
#define EW_PRINTF(format_index) [[gnu::format(gnu_printf, format_index, (format_index) + 1)]]
#else
#define EW_PRINTF(format_index) [[gnu::format(printf, format_index, (format_index) + 1)]]
#endif

#define EW_COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* Returns from the enclosing function if the call fails. */
#define EW_TRY(call)                       \
    do {                                   \
        const ew_result try_result = call; \
        if (try_result != EW_OK) {         \
            return try_result;             \
        }                                  \
    } while (0)

/* Writes the message and evaluates to `code`. */
#define EW_FAIL(error, code, ...) (ew_error_write(error, __VA_ARGS__), (code))

/* Returns EW_ERROR_INVALID from the enclosing function, naming `pointer`, if it is nullptr. */
#define EW_REQUIRE(pointer, error) \
    EW_TRY((pointer) ? EW_OK : EW_FAIL(error, EW_ERROR_INVALID, "%s is NULL", #pointer))

/* Returns `first` if it is a failure, and otherwise `second`. */
static inline ew_result ew_keep_failure(ew_result first, ew_result second) {
    return first != EW_OK ? first : second;
}

/* `error` may be nullptr. Its current message may be one of the arguments. */
EW_PRINTF(2) void ew_error_write(ew_error *error, const char *format, ...);

/* Returns `result`. If that is a failure, it first writes `error` to `log`. */
ew_result ew_log_result(const ew_log *log, ew_result result, const ew_error *error);

#endif
