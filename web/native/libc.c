/* Replaces parts of the C library whose code and tables would be a tenth of the module. Each
 * replacement covers only what the library's own calls need. */
#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define IMPORT_FROM_JS(name) __attribute__((import_module("Math"), import_name(#name)))

#define DEFINE_UNARY(name)                           \
    IMPORT_FROM_JS(name) double js_##name(double x); \
    double name(double x) {                          \
        return js_##name(x);                         \
    }

#define DEFINE_BINARY(name)                                    \
    IMPORT_FROM_JS(name) double js_##name(double x, double y); \
    double name(double x, double y) {                          \
        return js_##name(x, y);                                \
    }

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
DEFINE_UNARY(acos)
DEFINE_UNARY(asin)
DEFINE_UNARY(atan)
DEFINE_UNARY(cbrt)
DEFINE_UNARY(cos)
DEFINE_UNARY(exp)
DEFINE_UNARY(expm1)
DEFINE_UNARY(log)
DEFINE_UNARY(log2)
DEFINE_UNARY(log10)
DEFINE_UNARY(sin)
DEFINE_UNARY(tan)
DEFINE_UNARY(tanh)
DEFINE_BINARY(atan2)
DEFINE_BINARY(hypot)
DEFINE_BINARY(pow)

double exp2(double x) {
    return js_pow(2, x);
}

float powf(float x, float y) {
    return (float)js_pow(x, y);
}

/* src/library.js provides these. The first returns NaN unless all of `text` is a number. */
double web_parse_number(const char *text);
double host_get_time_ms(void);
int web_format_text(char *text, size_t capacity, const char *format, va_list values);

/* Gives the time since the page was loaded. */
int timespec_get(struct timespec *now, int base) {
    const long long nanoseconds = (long long)(host_get_time_ms() * 1e6);
    *now = (struct timespec){nanoseconds / 1000000000, (long)(nanoseconds % 1000000000)};
    return base;
}

/* Parses all of `text` or none of it. */
double strtod(const char *text, char **end) {
    const double number = web_parse_number(text);
    if (end) {
        *end = (char *)text + (isnan(number) ? 0 : strlen(text));
    }
    return isnan(number) ? 0 : number;
}

/* Parses base 10 without a sign, and saturates. */
unsigned long strtoul(const char *text, char **end, int) {
    const char *digits = text + strspn(text, " \t\n");
    const size_t digit_count = strspn(digits, "0123456789");
    unsigned long long number = 0;
    for (size_t i = 0; i < digit_count; i++) {
        number = 10 * number + (unsigned)(digits[i] - '0');
        number = number < ULONG_MAX ? number : ULONG_MAX;
    }
    if (end) {
        *end = (char *)(digit_count > 0 ? digits + digit_count : text);
    }
    return (unsigned long)number;
}

long strtol(const char *text, char **end, int base) {
    const unsigned long number = strtoul(text, end, base);
    return number < LONG_MAX ? (long)number : LONG_MAX;
}

char *(strstr)(const char *text, const char *pattern) {
    const size_t length = strlen(pattern);
    while (strncmp(text, pattern, length) != 0) {
        if (!*text++) {
            return nullptr;
        }
    }
    return (char *)text;
}

int vsnprintf(char *text, size_t capacity, const char *format, va_list values) {
    return web_format_text(text, capacity, format, values);
}

int snprintf(char *text, size_t capacity, const char *format, ...) {
    va_list values;
    va_start(values, format);
    const int length = vsnprintf(text, capacity, format, values);
    va_end(values);
    return length;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
