/* Includes cmocka and adds floating-point assertions, which also fail on NaN. */
#ifndef SUPPORT_CHECK_H
#define SUPPORT_CHECK_H

#include "core/error.h"
#include "core/math.h"

#include <cmocka.h>
#include <string.h>

#define TEST(name) static void name([[maybe_unused]] void **state)

#define assert_between(value, min, max) check_between(#value, value, min, max, __FILE__, __LINE__)
#define assert_near(value, expected, tolerance) \
    assert_between(value, (expected) - (tolerance), (expected) + (tolerance))
#define assert_relative(value, expected, relative_tolerance) \
    assert_near(value, expected, fabs((double)(expected)) * (relative_tolerance))
#define assert_ge(value, min) assert_between(value, min, HUGE_VAL)
#define assert_le(value, max) assert_between(value, -HUGE_VAL, max)
#define assert_ok(call) assert_int_equal(call, EW_OK)
#define assert_contains(text, substring) check_contains(text, substring, __FILE__, __LINE__)

static inline void check_between(const char *name, double value, double min, double max,
                                 const char *file, int line) {
    if (!(value >= min && value <= max)) {
        fail_msg("%s:%d: %s is %.9g, but it must be in [%.9g, %.9g]", file, line, name, value, min,
                 max);
    }
}

static inline void check_contains(const char *text, const char *substring, const char *file,
                                  int line) {
    if (!strstr(text, substring)) {
        fail_msg("%s:%d: \"%s\" does not contain \"%s\"", file, line, text, substring);
    }
}

#endif
