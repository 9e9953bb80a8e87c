/* Shorthand for the rows of a field table: each macro gives the name, offset and type. */
#ifndef EW_CORE_FIELDS_H
#define EW_CORE_FIELDS_H

#include "core/error.h"

#include <emberwake/fields.h>

#define EW_MEMBER(desc, member) .name = #member, offsetof(desc, member)
#define EW_NUMBER(desc, member) EW_MEMBER(desc, member), EW_FIELD_NUMBER
#define EW_VECTOR(desc, member) EW_MEMBER(desc, member), EW_FIELD_VECTOR
#define EW_COLOR(desc, member) EW_MEMBER(desc, member), EW_FIELD_COLOR
#define EW_RANGE(desc, member) EW_MEMBER(desc, member), EW_FIELD_RANGE
#define EW_CURVE(desc, member) EW_MEMBER(desc, member), EW_FIELD_CURVE
#define EW_GRADIENT(desc, member) EW_MEMBER(desc, member), EW_FIELD_GRADIENT
#define EW_INTEGER(desc, member) EW_MEMBER(desc, member), EW_FIELD_INTEGER
#define EW_SWITCH(desc, member) EW_MEMBER(desc, member), EW_FIELD_SWITCH, "", 0, 1
#define EW_CHOICE(desc, member, names) \
    EW_MEMBER(desc, member), EW_FIELD_CHOICE, "", 0, (int)EW_COUNT(names) - 2

#define EW_COUNTER(desc, member) EW_MEMBER(desc, member), EW_FIELD_COUNTER

/* The address of a table for the array `fields`. At file scope it has static storage. */
#define EW_FIELD_TABLE(name, fields) (&(const ew_field_table){name, fields, EW_COUNT(fields)})

/* Returns `derived` if `value` is EW_AUTO, and otherwise `value`. */
static inline double ew_resolve_auto(double value, double derived) {
    return value == EW_AUTO ? derived : value;
}

ew_result ew_field_check(const ew_field *field, const double *values, ew_error *error);

/* Returns the number of doubles in each key of a curve or a gradient, or 0 for any other type. */
size_t ew_field_get_key_width(const ew_field *field);

/* Returns the number of keys that a curve or a gradient uses: 0, or at least 2. */
size_t ew_count_keys(const void *keys, size_t key_width);

/* Stores `values` without validating them. */
void ew_field_store(const ew_field *field, void *desc, const double *values);

#endif
