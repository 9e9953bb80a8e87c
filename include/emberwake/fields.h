/* A field table describes a desc struct: it supplies the defaults, validates the values, and lets
 * tools and scene files access members by name.
 *
 * Threads: tables are constant, so these calls are safe on any thread. */
#ifndef EMBERWAKE_FIELDS_H
#define EMBERWAKE_FIELDS_H

#include <emberwake/base.h>

/* In a field with EW_FIELD_AUTO, this makes the library derive the value. */
#define EW_AUTO (-1.0)

/* A range from which each particle takes a random value. */
typedef struct ew_range {
    double least, most;
} ew_range;

/* Curves and gradients interpolate linearly between keys, whose `at` increases from 0 to 1. The
 * keys end before the first one that does not increase. With fewer than two, as in all zeros, the
 * value is 1 throughout. */
#define EW_MAX_KEYS 8

typedef struct ew_curve {
    struct {
        double at, value;
    } keys[EW_MAX_KEYS];
} ew_curve;

typedef struct ew_gradient {
    struct {
        double at;
        ew_vec3 color;
    } keys[EW_MAX_KEYS];
} ew_gradient;

typedef enum ew_field_type {
    EW_FIELD_NUMBER,   /* double */
    EW_FIELD_VECTOR,   /* ew_vec3 */
    EW_FIELD_COLOR,    /* ew_vec3, linear */
    EW_FIELD_INTEGER,  /* uint32_t */
    EW_FIELD_SWITCH,   /* bool */
    EW_FIELD_CHOICE,   /* an enum: the index of one of `choices` */
    EW_FIELD_RANGE,    /* ew_range */
    EW_FIELD_CURVE,    /* ew_curve */
    EW_FIELD_GRADIENT, /* ew_gradient */
    EW_FIELD_COUNTER,  /* uint64_t; only in reports */
} ew_field_type;

enum {
    EW_FIELD_AUTO = 1,    /* accepts EW_AUTO */
    EW_FIELD_NONZERO = 2, /* a vector whose length must not be 0 */
    EW_FIELD_FIXED = 4,   /* a scene file cannot animate it */
};

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): in the order that rows read best. */
typedef struct ew_field {
    const char *name;
    size_t offset;
    ew_field_type type;
    const char *unit;
    double min, max;   /* of each component */
    double initial[3]; /* the default */
    const char *help;
    unsigned flags;
    const char *const *choices; /* ends with NULL */
} ew_field;

typedef struct ew_field_table {
    const char *name;
    const ew_field *fields;
    size_t count;
} ew_field_table;

/* ew_field_width returns the length of `values` in the calls below: the number of doubles in the
 * field's type, or else 1. It is at most this. */
#define EW_MAX_FIELD_WIDTH 32
EW_API size_t ew_field_width(const ew_field *field);
/* Copies `field` of `desc` to `values`. */
EW_API void ew_field_get(const ew_field *field, const void *desc, double *values);
/* Stores `values` in `field` of `desc`. Returns EW_ERROR_INVALID if they are out of range. */
EW_API ew_result ew_field_set(const ew_field *field, void *desc, const double *values,
                              ew_error *error);

/* Writes `field` of `desc` in scene-file syntax to `text`, which must hold EW_FIELD_TEXT_SIZE
 * characters. */
#define EW_FIELD_TEXT_SIZE 1024
EW_API void ew_field_format(const ew_field *field, const void *desc, char *text);

/* Returns the field called `name`. If there is none, returns NULL, and `error` suggests the nearest
 * name. */
EW_API const ew_field *ew_fields_find(const ew_field_table *table, const char *name,
                                      ew_error *error);
/* Sets each field of `desc` to its default. */
EW_API void ew_fields_reset(const ew_field_table *table, void *desc);
/* Returns EW_ERROR_INVALID, naming the field, if a field of `desc` is out of range. */
EW_API ew_result ew_fields_check(const ew_field_table *table, const void *desc, ew_error *error);

#endif
