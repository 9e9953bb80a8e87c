#include "scene/parse/csv_track.h"

#include "core/fields.h"
#include "core/math.h"
#include "scene/csv/number.h"
#include "scene/csv/split.h"

#include <stdio.h>
#include <string.h>

/* Telemetry often starts before its time 0, as a countdown does. */
static const ew_field time_field = {
    .name = "time", .unit = "s", .min = -EW_MAX_SECONDS, .max = EW_MAX_SECONDS};

/* In degrees. A larger change between two rows is an angle's wraparound. */
static constexpr double MIN_WRAPAROUND = 270;

/* The columns of one keyed input. The first is its time. */
typedef struct track_table {
    ew_reader *reader;
    const ew_field *field;
    ew_csv_columns columns;
    uint32_t indices[EW_CSV_MAX_COLUMNS];
    ew_csv_record header;
    char decimal_mark; /* 0 until it is known. */
} track_table;

/* Returns a node with the location of a cell, whose column is its number in the record. */
static ew_node make_cell_node(const track_table *table, const ew_csv_record *record,
                              uint32_t cell_index) {
    return (ew_node){.origin = table->reader->csv.path,
                     .line = record->line > 0 ? record->line : 1,
                     .column = cell_index + 1,
                     .text = ""};
}

#define REJECT_CELL(table, record, cell_index, ...)                                           \
    EW_REJECT((ew_node[]){make_cell_node(table, record, cell_index)}, (table)->reader->error, \
              __VA_ARGS__)

/* The arguments of "%.*s" for a cell. */
#define CELL_TEXT(cell) ((cell).length < 60 ? (cell).length : 60), (cell).text

static ew_result read_column_names(track_table *table, const ew_node *map) {
    ew_reader *reader = table->reader;
    const ew_node *time = ew_node_get(map, "time");
    const ew_node *value = ew_node_get(map, "value");
    const size_t width = ew_field_width(table->field);
    if (!time || !value) {
        return EW_REJECT(
            map, reader->error,
            "csv needs the names of its columns, as in {csv: flight.csv, time: t, value: %s}",
            width == 3 ? "[x, y, z]" : "x");
    }
    const size_t count = value->kind == EW_NODE_LIST ? value->count : 1;
    if (count != width && (count != 1 || table->field->type != EW_FIELD_RANGE)) {
        return EW_REJECT(value, reader->error, "%s needs %zu value column%s, not %zu",
                         table->field->name, width, width > 1 ? "s" : "", count);
    }
    table->columns.count = 1 + count;
    EW_TRY(ew_read_text(reader, time, "time", &table->columns.names[0]));
    for (size_t i = 0; i < count; i++) {
        EW_TRY(ew_read_text(reader, value->kind == EW_NODE_LIST ? &value->items[i].value : value,
                            "value", &table->columns.names[i + 1]));
    }
    return EW_OK;
}

static ew_result check_text(const char *path, const char *text, size_t size, ew_error *error) {
    if (size > EW_MAX_CSV_BYTES) {
        return EW_FAIL(error, EW_ERROR_INVALID, "%s: a CSV file may be %d MiB at most", path,
                       EW_MAX_CSV_BYTES >> 20);
    }
    if (memchr(text, 0, size) || memchr(text, EW_CSV_CELL_END, size) ||
        memchr(text, EW_CSV_RECORD_END, size)) {
        return EW_FAIL(error, EW_ERROR_INVALID, "%s is not text; save it as CSV, in UTF-8", path);
    }
    return EW_OK;
}

/* Makes the file that `node` names the reader's current one, unless it already is. */
static ew_result load_file(track_table *table, const ew_node *node) {
    ew_reader *reader = table->reader;
    const ew_scene_source *source = reader->source;
    ew_arena *arena = &reader->scene->arena;
    const char *path = nullptr;
    const char *text = nullptr;
    size_t size = 0;
    EW_TRY(ew_read_text(reader, node, "csv", &path));
    if (!source || !source->read) {
        return EW_REJECT(node, reader->error, "a CSV file needs source.read, which is NULL");
    }
    EW_TRY(ew_resolve_path(arena, node->file, path, &path, reader->error));
    EW_TRY(ew_resolve_path(arena, source->name, path, &path, reader->error));
    if (reader->csv.path && strcmp(reader->csv.path, path) == 0) {
        return EW_OK;
    }
    ew_free(&arena->allocator, reader->csv.cells);
    reader->csv = (ew_csv_file){path};
    EW_TRY_AT(node, reader->error, source->read(source->user, path, &text, &size, reader->error));
    EW_TRY_AT(node, reader->error, check_text(path, text, size, reader->error));
    const size_t bom_size = size >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    ew_result result =
        ew_csv_find_delimiter(&arena->allocator, text + bom_size, size - bom_size, &table->columns,
                              &reader->csv.delimiter, reader->error);
    if (result == EW_OK) {
        result = ew_csv_split(&arena->allocator, text + bom_size, size - bom_size,
                              reader->csv.delimiter, &reader->csv.cells, reader->error);
    }
    return result == EW_ERROR_INVALID ? ew_node_add_source_location(node, reader->error) : result;
}

static ew_result reject_missing_column(const track_table *table, const char *name) {
    const ew_csv_record *header = &table->header;
    ew_error *error = table->reader->error;
    ew_error_write(error, "no column is named '%.60s'; %s", name,
                   header->line > 0 ? "this row has" : "the file is empty");
    for (uint32_t i = 0; i < header->used_cell_count && strlen(error->message) < 400; i++) {
        const ew_csv_cell cell = ew_csv_get_cell(header, i);
        ew_error_write(error, "%s%s '%.*s'", error->message, i > 0 ? "," : "", CELL_TEXT(cell));
    }
    const ew_node node = make_cell_node(table, header, 0);
    return ew_node_add_source_location(&node, error);
}

static ew_result find_columns(track_table *table) {
    table->header = ew_csv_find_header(table->reader->csv.cells, &table->columns);
    for (size_t i = 0; i < table->columns.count; i++) {
        const char *name = table->columns.names[i];
        const ew_csv_match match = ew_csv_find_column(&table->header, name);
        if (match.count == 0) {
            return reject_missing_column(table, name);
        }
        if (match.count > 1) {
            return REJECT_CELL(table, &table->header, match.index,
                               "%u columns are named '%.60s'; rename all but one", match.count,
                               name);
        }
        table->indices[i] = match.index;
    }
    return EW_OK;
}

/* Returns true if `cell` names `unit`, in brackets or not, or names no unit. */
static bool is_compatible_unit(ew_csv_cell cell, const char *unit) {
    static const char *const aliases[][2] = {{"s", "sec"},       {"s", "seconds"},
                                             {"degrees", "deg"}, {"degrees", "\xc2\xb0"},
                                             {"m", "meters"},    {"m", "metres"}};
    const int bracket_size = cell.length >= 2 && (*cell.text == '(' || *cell.text == '[');
    char text[16];
    snprintf(text, sizeof text, "%.*s", cell.length - 2 * bracket_size, cell.text + bracket_size);
    bool is_compatible = !*text || strcmp(text, "-") == 0 || strcmp(text, unit) == 0;
    for (size_t i = 0; i < EW_COUNT(aliases); i++) {
        is_compatible |= strcmp(aliases[i][0], unit) == 0 && strcmp(aliases[i][1], text) == 0;
    }
    return is_compatible;
}

/* Moves the header's end past a row of units, which is one whose time is a name of the second. */
static ew_result skip_unit_row(track_table *table) {
    ew_csv_record record = table->header;
    if (!ew_csv_read_record(&record) || ew_csv_get_cell(&record, table->indices[0]).length == 0 ||
        !is_compatible_unit(ew_csv_get_cell(&record, table->indices[0]), time_field.unit)) {
        return EW_OK;
    }
    const char *unit = table->field->unit;
    for (size_t i = 1; i < table->columns.count; i++) {
        const ew_csv_cell cell = ew_csv_get_cell(&record, table->indices[i]);
        if (!is_compatible_unit(cell, unit)) {
            return REJECT_CELL(table, &record, table->indices[i],
                               "column '%.60s' is in '%.*s', but %s %s%s; convert it",
                               table->columns.names[i], CELL_TEXT(cell), table->field->name,
                               *unit ? "is in " : "has no unit", unit);
        }
    }
    table->header.end = record.end;
    table->header.next_line = record.next_line;
    return EW_OK;
}

/* Infers the decimal mark from the first number that is valid with only one of the two. Without
 * such a number, 1.234 is ambiguous unless commas separate the cells, and 1,234 always is. */
static ew_result infer_decimal_mark(track_table *table) {
    ew_csv_record ambiguous = {};
    uint32_t ambiguous_index = 0;
    for (ew_csv_record record = table->header; ew_csv_read_record(&record);) {
        for (size_t i = 0; i < table->columns.count; i++) {
            const ew_csv_cell cell = ew_csv_get_cell(&record, table->indices[i]);
            char plain[EW_CSV_NUMBER_SIZE];
            const bool allows_point = ew_csv_normalize_number(cell, '.', plain);
            if (allows_point != ew_csv_normalize_number(cell, ',', plain)) {
                table->decimal_mark = allows_point ? '.' : ',';
                return EW_OK;
            }
            if (allows_point && ambiguous.line == 0 &&
                (memchr(cell.text, ',', cell.length) ||
                 (table->reader->csv.delimiter != ',' && memchr(cell.text, '.', cell.length)))) {
                ambiguous = record;
                ambiguous_index = table->indices[i];
            }
        }
    }
    table->decimal_mark = '.';
    const ew_csv_cell cell = ew_csv_get_cell(&ambiguous, ambiguous_index);
    return ambiguous.line == 0
               ? EW_OK
               : REJECT_CELL(table, &ambiguous, ambiguous_index,
                             "'%.*s' is ambiguous: its mark may begin decimals or group thousands; "
                             "add 'decimal: point' or 'decimal: comma' beside 'csv'",
                             CELL_TEXT(cell));
}

static ew_result read_decimal_mark(track_table *table, const ew_node *node) {
    static const char *const names[] = {"point", "comma", nullptr};
    int index = 0;
    if (!node) {
        return infer_decimal_mark(table);
    }
    EW_TRY(ew_read_choice(table->reader, node, "decimal", names, &index));
    table->decimal_mark = index == 0 ? '.' : ',';
    return EW_OK;
}

/* Reads the cell of `column` as one component of `field`. */
static ew_result read_cell_value(const track_table *table, const ew_csv_record *record,
                                 size_t column, const ew_field *field, double *value) {
    const uint32_t index = table->indices[column];
    const ew_csv_cell cell = ew_csv_get_cell(record, index);
    const char *name = table->columns.names[column];
    const bool is_point = table->decimal_mark == '.';
    char text[EW_CSV_NUMBER_SIZE];
    if (cell.length == 0) {
        return REJECT_CELL(table, record, index, "column '%.60s' is empty in this row", name);
    }
    if (field->type == EW_FIELD_SWITCH) {
        snprintf(text, sizeof text, "%.*s", CELL_TEXT(cell));
    } else if (!ew_csv_normalize_number(cell, table->decimal_mark, text)) {
        const bool has_other_mark = ew_csv_normalize_number(cell, is_point ? ',' : '.', text);
        return REJECT_CELL(table, record, index,
                           "column '%.60s' has '%.*s', which is not a number%s%s", name,
                           CELL_TEXT(cell), has_other_mark ? " with the file's decimal " : "",
                           !has_other_mark ? "" : (const char *[]){"comma", "point"}[is_point]);
    }
    const bool is_scalar = ew_field_width(field) == 1;
    const ew_field component = {.name = field->name,
                                .type = is_scalar ? field->type : EW_FIELD_NUMBER,
                                .unit = field->unit,
                                .min = field->min,
                                .max = field->max,
                                .choices = field->choices};
    ew_node node = make_cell_node(table, record, index);
    node.text = text;
    return ew_read_value(table->reader, &node, &component, value);
}

/* A row with a time and no values is a sample of other columns only. */
static bool has_values(const track_table *table, const ew_csv_record *record) {
    bool has_value = false;
    for (size_t i = 1; i < table->columns.count; i++) {
        has_value |= ew_csv_get_cell(record, table->indices[i]).length > 0;
    }
    return has_value;
}

static ew_result check_record(const track_table *table, const ew_csv_record *record) {
    if (record->has_unclosed_quote) {
        return REJECT_CELL(table, record, record->cell_count - 1, "this quote is never closed");
    }
    if (record->used_cell_count > table->header.cell_count) {
        return REJECT_CELL(
            table, record, table->header.cell_count,
            "this row has %u cells, but the header on line %u has %u%s", record->used_cell_count,
            table->header.line, table->header.cell_count,
            table->reader->csv.delimiter == ',' ? "; a number with a comma must be in quotes" : "");
    }
    return EW_OK;
}

static ew_result count_keys(const track_table *table, size_t *count) {
    for (ew_csv_record record = table->header; ew_csv_read_record(&record);) {
        EW_TRY(check_record(table, &record));
        *count += has_values(table, &record);
        if (*count > EW_MAX_CSV_ROWS) {
            return REJECT_CELL(table, &record, 0, "a keyed input may have %d rows at most",
                               EW_MAX_CSV_ROWS);
        }
    }
    return *count > 0
               ? EW_OK
               : REJECT_CELL(table, &table->header, 0, "no row of values follows this header");
}

/* Appends the key of `record` to `track`, which has capacity for it. */
static ew_result append_key(const track_table *table, const ew_csv_record *record,
                            ew_track *track) {
    ew_track_key *key = &track->keys[track->count];
    double values[EW_MAX_FIELD_WIDTH] = {};
    EW_TRY(read_cell_value(table, record, 0, &time_field, &key->time));
    for (size_t i = 0; i < ew_field_width(table->field); i++) {
        const size_t column = i + 1 < table->columns.count ? i + 1 : 1;
        EW_TRY(read_cell_value(table, record, column, table->field, &values[i]));
    }
    const ew_node node = make_cell_node(table, record, table->indices[1]);
    EW_TRY_AT(&node, table->reader->error,
              ew_field_check(table->field, values, table->reader->error));
    if (track->count > 0 && key->time < key[-1].time) {
        return REJECT_CELL(table, record, table->indices[0],
                           "rows must be in order of time, but %.12g follows %.12g", key->time,
                           key[-1].time);
    }
    key->value = (ew_vec3){values[0], values[1], values[2]};
    track->count++;
    return EW_OK;
}

static double *get_component(ew_track_key *key, size_t component) {
    return (double *[]){&key->value.x, &key->value.y, &key->value.z}[component];
}

/* Removes the wraparound from an angle that was logged within one revolution, so that 359 is
 * followed by 361 and not by 1. */
static ew_result unwrap_angles(const track_table *table, ew_track *track, size_t component) {
    for (size_t i = 0; i < track->count; i++) {
        const double angle = *get_component(&track->keys[i], component);
        if (angle < -180 || angle > 360) {
            return EW_OK;
        }
    }
    double offset = 0;
    for (size_t i = 1; i < track->count; i++) {
        double *angle = get_component(&track->keys[i], component);
        const double change = *angle + offset - *get_component(&track->keys[i - 1], component);
        offset -= fabs(change) > MIN_WRAPAROUND ? copysign(360, change) : 0;
        *angle += offset;
        if (fabs(*angle) > table->field->max) {
            return REJECT_CELL(table, &table->header, table->indices[component + 1],
                               "this column turns through more than %g degrees", table->field->max);
        }
    }
    return EW_OK;
}

ew_result ew_read_csv_keys(ew_reader *reader, const ew_node *map, ew_track *track) {
    track_table table = {reader, track->field};
    size_t count = 0;
    EW_TRY(read_column_names(&table, map));
    EW_TRY(load_file(&table, ew_node_get(map, "csv")));
    EW_TRY(find_columns(&table));
    EW_TRY(skip_unit_row(&table));
    EW_TRY(count_keys(&table, &count));
    EW_TRY(read_decimal_mark(&table, ew_node_get(map, "decimal")));
    EW_ARENA_ALLOCATE(&reader->scene->arena, track->keys, count, reader->error);
    for (ew_csv_record record = table.header; ew_csv_read_record(&record);) {
        EW_TRY(has_values(&table, &record) ? append_key(&table, &record, track) : EW_OK);
    }
    const bool is_rotation = strcmp(track->field->unit, "degrees") == 0 && track->field->max > 360;
    for (size_t i = 0; is_rotation && i < ew_field_width(track->field); i++) {
        EW_TRY(unwrap_angles(&table, track, i));
    }
    return EW_OK;
}
