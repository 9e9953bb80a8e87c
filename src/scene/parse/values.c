#include "scene/parse/values.h"

#include "core/fields.h"
#include "core/name_lookup.h"
#include "scene/parse/csv_track.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>

static ew_result reject_node_kind(ew_reader *reader, const ew_node *node, const char *name,
                                  const char *expected) {
    if (node->kind == EW_NODE_LIST) {
        return EW_REJECT(node, reader->error, "%.100s must be %s, not a list of %zu", name,
                         expected, node->count);
    }
    if (node->kind == EW_NODE_MAP) {
        return EW_REJECT(node, reader->error, "%.100s must be %s, not a map", name, expected);
    }
    if (!*node->text) {
        return EW_REJECT(node, reader->error, "%.100s must be %s, but has no value", name,
                         expected);
    }
    const bool has_comma =
        strchr(node->text, ',') && !node->text[strspn(node->text, "0123456789+-,.eE")];
    const char *advice = strstr(expected, "list")
                             ? "; put it in [brackets]"
                             : "; write numbers with a decimal point and no commas";
    return EW_REJECT(node, reader->error, "%.100s must be %s, not '%.100s'%s", name, expected,
                     node->text, has_comma ? advice : "");
}

ew_result ew_reader_expect_map(ew_reader *reader, const ew_node *node, const char *name) {
    if (node->kind == EW_NODE_MAP || (node->kind == EW_NODE_SCALAR && !*node->text)) {
        return EW_OK;
    }
    return reject_node_kind(reader, node, name, "a map of keys and values");
}

ew_result ew_read_text(ew_reader *reader, const ew_node *node, const char *name,
                       const char **text) {
    *text = node->text;
    return **text ? EW_OK : reject_node_kind(reader, node, name, "a name");
}

ew_result ew_read_choice(ew_reader *reader, const ew_node *node, const char *noun,
                         const char *const *choices, int *index) {
    const char *text = nullptr;
    EW_TRY(ew_read_text(reader, node, noun, &text));
    *index = ew_name_find(choices, noun, text, reader->error);
    return *index >= 0 ? EW_OK : ew_node_add_source_location(node, reader->error);
}

/* Accepts decimal notation only. The separator is always a point, regardless of the locale that
 * strtod uses. */
static bool parse_number(const char *text, double *number) {
    const size_t length = strlen(text);
    char localized[128];
    if (length == 0 || length >= sizeof localized || strspn(text, "0123456789+-.eE") != length) {
        return false;
    }
    memcpy(localized, text, length + 1);
    char *point = strchr(localized, '.');
    if (point) {
        *point = *localeconv()->decimal_point;
    }
    char *end = nullptr;
    *number = strtod(localized, &end);
    return *end == '\0';
}

static ew_result read_number(ew_reader *reader, const ew_node *node, const char *name,
                             double *number) {
    return parse_number(node->text, number)
               ? EW_OK
               : reject_node_kind(reader, node, name, "a finite number");
}

static ew_result read_numbers(ew_reader *reader, const ew_node *node, const char *name,
                              size_t count, double *values) {
    if (count == 1) {
        return read_number(reader, node, name, values);
    }
    if (node->kind != EW_NODE_LIST || node->count != count) {
        return reject_node_kind(reader, node, name,
                                count == 2 ? "a number or a pair [min, max]"
                                           : "a list of three numbers");
    }
    for (size_t i = 0; i < count; i++) {
        EW_TRY(read_number(reader, &node->items[i].value, name, &values[i]));
    }
    return EW_OK;
}

static ew_result read_curve(ew_reader *reader, const ew_node *node, const ew_field *field,
                            double *values) {
    const size_t width = ew_field_get_key_width(field);
    if (node->kind != EW_NODE_LIST || node->count == 1 || node->count > EW_MAX_KEYS) {
        return reject_node_kind(reader, node, field->name,
                                "a list of 2 to 8 pairs [life fraction, value]");
    }
    for (size_t i = 0; i < node->count; i++) {
        const ew_node *pair = &node->items[i].value;
        double *key = &values[i * width];
        if (pair->kind != EW_NODE_LIST || pair->count != 2) {
            return reject_node_kind(reader, pair, "a key", "a pair [life fraction, value]");
        }
        EW_TRY(read_number(reader, &pair->items[0].value, field->name, key));
        EW_TRY(read_numbers(reader, &pair->items[1].value, field->name, width - 1, key + 1));
        if (i > 0 && *key <= values[(i - 1) * width]) {
            return EW_REJECT(pair, reader->error, "the keys of %s must rise in life fraction",
                             field->name);
        }
    }
    return EW_OK;
}

ew_result ew_read_value(ew_reader *reader, const ew_node *node, const ew_field *field,
                        double *values) {
    static const char *const boolean_names[] = {"false", "true", "no", "yes",  "off",
                                                "on",    "0",    "1",  nullptr};
    int index = 0;
    if (field->flags & EW_FIELD_AUTO && ew_name_equal(node->text, "auto")) {
        values[0] = EW_AUTO;
        return EW_OK;
    }
    if (field->type == EW_FIELD_CHOICE) {
        EW_TRY(ew_read_choice(reader, node, field->name, field->choices, &index));
        values[0] = index;
    } else if (field->type == EW_FIELD_SWITCH) {
        index = ew_name_find(boolean_names, "", node->text, nullptr);
        EW_TRY(index >= 0 ? EW_OK : reject_node_kind(reader, node, field->name, "true or false"));
        values[0] = index % 2;
    } else if (ew_field_get_key_width(field) > 0) {
        EW_TRY(read_curve(reader, node, field, values));
    } else if (field->type == EW_FIELD_RANGE && node->kind == EW_NODE_SCALAR) {
        EW_TRY(read_number(reader, node, field->name, values));
        values[1] = values[0];
    } else {
        EW_TRY(read_numbers(reader, node, field->name, ew_field_width(field), values));
    }
    /* A literal -1 is an out-of-range number and does not mean `auto`. */
    ew_field field_without_auto = *field;
    field_without_auto.flags &= ~(unsigned)EW_FIELD_AUTO;
    EW_TRY_AT(node, reader->error, ew_field_check(&field_without_auto, values, reader->error));
    return EW_OK;
}

static ew_result read_key(ew_reader *reader, const ew_node *pair, const ew_field *field,
                          ew_track_key *key) {
    static const ew_field time = {.name = "a key's time", .unit = "s", .max = EW_MAX_SECONDS};
    if (pair->kind != EW_NODE_LIST || pair->count != 2) {
        return reject_node_kind(reader, pair, "a key", "a pair [time, value]");
    }
    ew_field field_without_auto = *field;
    field_without_auto.flags &= ~(unsigned)EW_FIELD_AUTO;
    double values[EW_MAX_FIELD_WIDTH] = {};
    EW_TRY(ew_read_value(reader, &pair->items[0].value, &time, values));
    key->time = values[0];
    EW_TRY(ew_read_value(reader, &pair->items[1].value, &field_without_auto, values));
    key->value = (ew_vec3){values[0], values[1], values[2]};
    return EW_OK;
}

static ew_result read_listed_keys(ew_reader *reader, const ew_node *map, ew_track *track) {
    const ew_node *keys = ew_node_get(map, "keys");
    if (!keys || keys->kind != EW_NODE_LIST || keys->count == 0) {
        return EW_REJECT(keys ? keys : map, reader->error,
                         "%s needs a list of keys, as in {keys: [[0, 0], [2, 1]]}",
                         track->field->name);
    }
    EW_ARENA_ALLOCATE(&reader->scene->arena, track->keys, keys->count, reader->error);
    for (size_t i = 0; i < keys->count; i++) {
        const ew_node *pair = &keys->items[i].value;
        EW_TRY(read_key(reader, pair, track->field, &track->keys[i]));
        if (i > 0 && track->keys[i].time < track->keys[i - 1].time) {
            return EW_REJECT(pair, reader->error,
                             "keys must be in order of time, but %g follows %g",
                             track->keys[i].time, track->keys[i - 1].time);
        }
    }
    track->count = keys->count;
    return EW_OK;
}

static ew_result read_track(ew_reader *reader, const ew_node *map, const ew_field *field,
                            void *desc) {
    static const ew_field options[] = {{EW_SWITCH(ew_track, loop), .flags = EW_FIELD_FIXED}};
    static const ew_field_table table = {"keyed input", options, EW_COUNT(options)};
    static const char *const listed_keys[] = {"keys", "csv", nullptr};
    static const char *const csv_keys[] = {"csv", "time", "value", "decimal", nullptr};
    if (field->flags & EW_FIELD_FIXED) {
        return EW_REJECT(map, reader->error, "%s takes one value; it cannot be keyed", field->name);
    }
    ew_scene *scene = reader->scene;
    const ew_node *csv = ew_node_get(map, "csv");
    if (csv && ew_node_get(map, "keys")) {
        return EW_REJECT(csv, reader->error, "%s takes keys or csv, not both", field->name);
    }
    ew_track *track = nullptr;
    EW_ARENA_ALLOCATE(&scene->arena, track, 1, reader->error);
    *track = (ew_track){field, desc, .next = scene->tracks};
    EW_TRY(ew_read_fields(reader, map, &table, track, csv ? csv_keys : listed_keys));
    EW_TRY(csv ? ew_read_csv_keys(reader, map, track) : read_listed_keys(reader, map, track));
    if (track->loop && track->keys[track->count - 1].time - track->keys[0].time < 1e-6) {
        return EW_REJECT(csv ? csv : ew_node_get(map, "keys"), reader->error,
                         "looping keys must span at least 1e-6 s");
    }
    ew_track_compute_areas(track);
    scene->has_telemetry |= csv != nullptr;
    scene->tracks = track;
    return EW_OK;
}

static ew_result reject_unknown_key(ew_reader *reader, const ew_node *key,
                                    const ew_field_binding *bindings, size_t count,
                                    const char *const *extra_keys) {
    double number = 0;
    if (parse_number(key->text, &number)) {
        return EW_REJECT(key, reader->error,
                         "stray number %s; write decimals with a point, not a comma", key->text);
    }
    if (strchr(key->text, ':')) {
        return EW_REJECT(key, reader->error, "'%.100s' needs a space after its colon", key->text);
    }
    ew_suggestion suggestion = {.input = key->text};
    for (const ew_field_binding *binding = bindings; binding < bindings + count; binding++) {
        for (size_t i = 0; i < binding->table->count; i++) {
            ew_suggestion_add_candidate(&suggestion, binding->table->fields[i].name);
        }
    }
    for (; *extra_keys; extra_keys++) {
        ew_suggestion_add_candidate(&suggestion, *extra_keys);
    }
    ew_error noun;
    ew_error_write(&noun, "%s key", bindings[0].table->name);
    ew_suggestion_report(&suggestion, noun.message, reader->error);
    return ew_node_add_source_location(key, reader->error);
}

static bool is_listed(const char *const *names, const char *name) {
    while (*names && strcmp(*names, name) != 0) {
        names++;
    }
    return *names != nullptr;
}

static ew_result read_item(ew_reader *reader, const ew_node_item *item,
                           const ew_field_binding *bindings, size_t count,
                           const char *const *extra_keys) {
    for (size_t i = 0; i < count; i++) {
        const ew_field *field = ew_fields_find(bindings[i].table, item->key->text, nullptr);
        if (!field || strcmp(field->name, item->key->text) != 0) {
            continue;
        }
        if (item->value.kind == EW_NODE_MAP) {
            return read_track(reader, &item->value, field, bindings[i].desc);
        }
        double values[EW_MAX_FIELD_WIDTH] = {};
        EW_TRY(ew_read_value(reader, &item->value, field, values));
        ew_field_store(field, bindings[i].desc, values);
        return EW_OK;
    }
    return reject_unknown_key(reader, item->key, bindings, count, extra_keys);
}

ew_result ew_read_bindings(ew_reader *reader, const ew_node *map, const ew_field_binding *bindings,
                           size_t count, const char *const *extra_keys) {
    EW_TRY(ew_reader_expect_map(reader, map, bindings[0].table->name));
    for (size_t i = 0; i < map->count; i++) {
        if (!is_listed(extra_keys, map->items[i].key->text)) {
            EW_TRY(read_item(reader, &map->items[i], bindings, count, extra_keys));
        }
    }
    return EW_OK;
}

ew_result ew_read_fields(ew_reader *reader, const ew_node *map, const ew_field_table *table,
                         void *desc, const char *const *extra_keys) {
    return ew_read_bindings(reader, map, &(ew_field_binding){table, desc}, 1, extra_keys);
}
