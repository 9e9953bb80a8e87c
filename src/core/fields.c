#include "core/fields.h"

#include "core/error.h"
#include "core/name_lookup.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

size_t ew_field_get_key_width(const ew_field *field) {
    if (field->type == EW_FIELD_GRADIENT) {
        return 4;
    }
    return field->type == EW_FIELD_CURVE ? 2 : 0;
}

size_t ew_field_width(const ew_field *field) {
    switch (field->type) {
    case EW_FIELD_VECTOR:
    case EW_FIELD_COLOR:
        return 3;
    case EW_FIELD_RANGE:
        return 2;
    case EW_FIELD_CURVE:
    case EW_FIELD_GRADIENT:
        return EW_MAX_KEYS * ew_field_get_key_width(field);
    default:
        return 1;
    }
}

size_t ew_count_keys(const void *keys, size_t key_width) {
    double values[EW_MAX_FIELD_WIDTH];
    memcpy(values, keys, EW_MAX_KEYS * key_width * sizeof *values);
    size_t count = 1;
    while (count < EW_MAX_KEYS && values[count * key_width] > values[(count - 1) * key_width]) {
        count++;
    }
    return count < 2 ? 0 : count;
}

static bool is_integer(const ew_field *field) {
    return field->type == EW_FIELD_INTEGER || field->type == EW_FIELD_COUNTER ||
           field->type == EW_FIELD_CHOICE;
}

void ew_field_get(const ew_field *field, const void *desc, double *values) {
    const char *member = (const char *)desc + field->offset;
    if (field->type == EW_FIELD_COUNTER) {
        values[0] = (double)*(const uint64_t *)member;
    } else if (field->type == EW_FIELD_SWITCH) {
        values[0] = *(const bool *)member;
    } else if (is_integer(field)) {
        uint32_t integer = 0;
        memcpy(&integer, member, sizeof integer);
        values[0] = integer;
    } else {
        memcpy(values, member, ew_field_width(field) * sizeof *values);
    }
}

void ew_field_store(const ew_field *field, void *desc, const double *values) {
    char *member = (char *)desc + field->offset;
    if (field->type == EW_FIELD_COUNTER) {
        *(uint64_t *)member = (uint64_t)values[0];
    } else if (field->type == EW_FIELD_SWITCH) {
        *(bool *)member = values[0] != 0;
    } else if (is_integer(field)) {
        const uint32_t integer = (uint32_t)values[0];
        memcpy(member, &integer, sizeof integer);
    } else {
        memcpy(member, values, ew_field_width(field) * sizeof *values);
    }
}

static ew_result check_keys(const ew_field *field, const double *values, ew_error *error) {
    const size_t key_width = ew_field_get_key_width(field);
    for (size_t i = 0; i < EW_MAX_KEYS * key_width; i++) {
        const bool is_position = i % key_width == 0;
        const double max = is_position ? 1 : field->max;
        if (!(values[i] >= 0 && values[i] <= max)) {
            return EW_FAIL(error, EW_ERROR_INVALID,
                           "key %zu of %s has the %s %.10g; it must be from 0 to %.10g",
                           i / key_width, field->name, is_position ? "position" : "value",
                           values[i], max);
        }
    }
    return EW_OK;
}

ew_result ew_field_check(const ew_field *field, const double *values, ew_error *error) {
    static const char *const components[] = {"[0]", "[1]", "[2]"};
    if (field->flags & EW_FIELD_AUTO && values[0] == EW_AUTO) {
        return EW_OK;
    }
    if (ew_field_get_key_width(field) > 0) {
        return check_keys(field, values, error);
    }
    const size_t width = ew_field_width(field);
    const bool is_scalar =
        width == 1 || (width == 2 && !(values[0] < values[1] || values[0] > values[1]));
    double length_squared = 0;
    for (size_t i = 0; i < width; i++) {
        const double value = values[i];
        if (!(value >= field->min && value <= field->max) ||
            (is_integer(field) && value != floor(value))) {
            return EW_FAIL(error, EW_ERROR_INVALID,
                           "%s%s is %.10g; it must be %sfrom %.10g to %.10g%s%s%s", field->name,
                           is_scalar ? "" : components[i], value,
                           is_integer(field) ? "an integer  " : "", field->min, field->max,
                           *field->unit ? " " : "", field->unit,
                           field->flags & EW_FIELD_AUTO ? ", or auto" : "");
        }
        length_squared += value * value;
    }
    if (field->type == EW_FIELD_RANGE && values[0] > values[1]) {
        return EW_FAIL(error, EW_ERROR_INVALID, "%s is [%.10g, %.10g]; the minimum must come first",
                       field->name, values[0], values[1]);
    }
    if (field->flags & EW_FIELD_NONZERO && length_squared < 1e-200) {
        return EW_FAIL(error, EW_ERROR_INVALID, "%s is [0, 0, 0]; it must be nonzero", field->name);
    }
    return EW_OK;
}

ew_result ew_field_set(const ew_field *field, void *desc, const double *values, ew_error *error) {
    if (!field || !desc || !values) {
        return EW_FAIL(error, EW_ERROR_INVALID, "field, desc or values is NULL");
    }
    EW_TRY(ew_field_check(field, values, error));
    ew_field_store(field, desc, values);
    return EW_OK;
}

static void format_keys(const double *values, size_t key_width, char *text) {
    size_t length = (size_t)snprintf(text, EW_FIELD_TEXT_SIZE, "[");
    for (size_t i = 0; i < ew_count_keys(values, key_width); i++) {
        const double *key = &values[i * key_width];
        const char *comma = i > 0 ? ", " : "";
        char *end = text + length;
        const size_t capacity = EW_FIELD_TEXT_SIZE - length;
        length += (size_t)(key_width == 2
                               ? snprintf(end, capacity, "%s[%.15g, %.15g]", comma, key[0], key[1])
                               : snprintf(end, capacity, "%s[%.15g, [%.15g, %.15g, %.15g]]", comma,
                                          key[0], key[1], key[2], key[3]));
    }
    snprintf(text + length, EW_FIELD_TEXT_SIZE - length, "]");
}

void ew_field_format(const ew_field *field, const void *desc, char *text) {
    double values[EW_MAX_FIELD_WIDTH] = {};
    ew_field_get(field, desc, values);
    if (ew_field_get_key_width(field) > 0) {
        format_keys(values, ew_field_get_key_width(field), text);
    } else if (field->type == EW_FIELD_RANGE && values[0] != values[1]) {
        snprintf(text, EW_FIELD_TEXT_SIZE, "[%.15g, %.15g]", values[0], values[1]);
    } else if (ew_field_width(field) == 3) {
        snprintf(text, EW_FIELD_TEXT_SIZE, "[%.15g, %.15g, %.15g]", values[0], values[1],
                 values[2]);
    } else if (field->type == EW_FIELD_SWITCH) {
        snprintf(text, EW_FIELD_TEXT_SIZE, "%s", values[0] != 0 ? "true" : "false");
    } else if (field->type == EW_FIELD_CHOICE && values[0] <= field->max) {
        snprintf(text, EW_FIELD_TEXT_SIZE, "%s", field->choices[(size_t)values[0]]);
    } else if (field->flags & EW_FIELD_AUTO && values[0] == EW_AUTO) {
        snprintf(text, EW_FIELD_TEXT_SIZE, "auto");
    } else {
        snprintf(text, EW_FIELD_TEXT_SIZE, "%.15g", values[0]);
    }
    /* A comma with no space after it is the decimal separator of the host's locale. */
    for (char *comma = strchr(text, ','); comma; comma = strchr(comma + 1, ',')) {
        *comma = comma[1] == ' ' ? ',' : '.';
    }
}

const ew_field *ew_fields_find(const ew_field_table *table, const char *name, ew_error *error) {
    for (size_t i = 0; i < table->count; i++) {
        if (ew_name_equal(table->fields[i].name, name)) {
            return &table->fields[i];
        }
    }
    if (error) {
        ew_suggestion suggestion = {.input = name};
        for (size_t i = 0; i < table->count; i++) {
            ew_suggestion_add_candidate(&suggestion, table->fields[i].name);
        }
        ew_suggestion_report(&suggestion, "field", error);
    }
    return nullptr;
}

void ew_fields_reset(const ew_field_table *table, void *desc) {
    for (size_t i = 0; i < table->count; i++) {
        double values[EW_MAX_FIELD_WIDTH] = {};
        memcpy(values, table->fields[i].initial, sizeof table->fields[i].initial);
        ew_field_store(&table->fields[i], desc, values);
    }
}

ew_result ew_fields_check(const ew_field_table *table, const void *desc, ew_error *error) {
    if (!desc) {
        return EW_FAIL(error, EW_ERROR_INVALID, "the %s is NULL", table->name);
    }
    for (size_t i = 0; i < table->count; i++) {
        double values[EW_MAX_FIELD_WIDTH] = {};
        ew_field_get(&table->fields[i], desc, values);
        EW_TRY(ew_field_check(&table->fields[i], values, error));
    }
    return EW_OK;
}
