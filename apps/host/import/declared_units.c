/* Reads the length units that 3MF, AMF, X3D and DXF files declare, which Assimp skips. */
#include "host/import/file.h"
#include "host/import/importer.h"

#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zip.h>

enum {
    HEADER_SIZE = 1 << 16, /* Each format has its declaration before its geometry. */
    MAX_VALUE_SIZE = 64,
};

#define XML_VALUE "[[:space:]]*=[[:space:]]*[\"']([^\"']*)"

typedef struct unit_format {
    const char *extension;
    const char *pattern; /* An extended regular expression whose first group is the unit. */
    const char *default_unit;
    bool is_z_up;               /* True if the format is +Z up, and Assimp does not rotate it. */
    const char *archive_member; /* The extension of the model inside a ZIP archive. */
} unit_format;

static const unit_format formats[] = {
    {".3mf", "<model[^>]*[[:space:]]unit" XML_VALUE, "millimeter", true, ".model"},
    {".amf", "<amf[^>]*[[:space:]]unit" XML_VALUE, "millimeter", true},
    {".x3d",
     "<unit[^>]*category=.length[^>]*conversionFactor" XML_VALUE
     "|<unit[^>]*conversionFactor" XML_VALUE "[^>]*category=.length",
     "meter"},
    {".dxf", "\\$INSUNITS[[:space:]]+70[[:space:]]+([0-9]+)", "meter"},
};

static const struct {
    const char *name, *dxf_code;
    double meters;
} units[] = {
    {"unitless", "0", 1},      {"inch", "1", 0.0254},
    {"foot", "2", 0.3048},     {"feet", "2", 0.3048},
    {"mile", "3", 1609.344},   {"millimeter", "4", 1e-3},
    {"centimeter", "5", 1e-2}, {"meter", "6", 1},
    {"kilometer", "7", 1e3},   {"mil", "9", 2.54e-5},
    {"yard", "10", 0.9144},    {"micron", "13", 1e-6},
    {"decimeter", "14", 0.1},  {"survey foot", "21", 1200.0 / 3937},
};

/* Reads the start of the archive's first member whose name has `extension`. */
static ew_result read_archive_header(const char *path, const char *extension, host_bytes *header,
                                     ew_error *error) {
    EW_TRY(host_allocate_bytes(header, HEADER_SIZE, error));
    /* Assimp exports an unrelated function named zip_open. */
    zip_source_t *source = zip_source_file_create(path, 0, ZIP_LENGTH_TO_END, nullptr);
    zip_t *archive = source ? zip_open_from_source(source, ZIP_RDONLY, nullptr) : nullptr;
    zip_file_t *member = nullptr;
    for (zip_int64_t i = 0; archive && !member && i < zip_get_num_entries(archive, 0); i++) {
        const char *name = zip_get_name(archive, i, 0);
        member =
            name && host_has_extension(name, extension) ? zip_fopen_index(archive, i, 0) : nullptr;
    }
    const bool is_read = member && zip_fread(member, header->data, header->size) > 0;
    if (member) {
        zip_fclose(member);
    }
    if (archive) {
        zip_discard(archive);
    } else {
        zip_source_free(source);
    }
    return is_read
               ? EW_OK
               : EW_FAIL(error, EW_ERROR_INVALID, "the archive has no readable %s file", extension);
}

/* Overwrites `value` with the group of `pattern` that matches in `text`, if there is one. */
static void find_value(const char *pattern, const char *text, char *value) {
    regex_t regex;
    regmatch_t groups[3];
    if (regcomp(&regex, pattern, REG_EXTENDED) != 0) {
        return;
    }
    if (regexec(&regex, text, EW_COUNT(groups), groups, 0) == 0) {
        const regmatch_t group = groups[groups[1].rm_so < 0 ? 2 : 1];
        snprintf(value, MAX_VALUE_SIZE, "%.*s", group.rm_eo - group.rm_so, text + group.rm_so);
    }
    regfree(&regex);
}

/* `unit` is a name, a DXF code if `is_code`, or else a number of meters. */
static ew_result parse_unit(const char *unit, bool is_code, double *meters, ew_error *error) {
    for (size_t i = 0; i < EW_COUNT(units); i++) {
        if (strcasecmp(unit, units[i].name) == 0 ||
            (is_code && strcmp(unit, units[i].dxf_code) == 0)) {
            *meters = units[i].meters;
            return EW_OK;
        }
    }
    *meters = is_code ? 0 : strtod(unit, nullptr);
    return *meters > 0
               ? EW_OK
               : EW_FAIL(error, EW_ERROR_INVALID, "it declares the unknown unit '%s'", unit);
}

static ew_result read_unit(const unit_format *format, const char *path, double *meters,
                           ew_error *error) {
    host_bytes header;
    const ew_result result = format->archive_member
                                 ? read_archive_header(path, format->archive_member, &header, error)
                                 : host_read_file(path, HEADER_SIZE, &header, error);
    char unit[MAX_VALUE_SIZE];
    snprintf(unit, sizeof unit, "%s", format->default_unit);
    if (result == EW_OK) {
        find_value(format->pattern, (const char *)header.data, unit);
    }
    free(header.data);
    EW_TRY(result);
    return parse_unit(unit, host_has_extension(path, ".dxf"), meters, error);
}

ew_result host_read_declared_units(const char *path, host_affine *transform, ew_error *error) {
    *transform = HOST_IDENTITY;
    for (const unit_format *format = formats; format < formats + EW_COUNT(formats); format++) {
        if (host_has_extension(path, format->extension)) {
            double scale = 1;
            EW_TRY(read_unit(format, path, &scale, error));
            *transform = format->is_z_up
                             ? (host_affine){{scale, 0, 0}, {0, 0, -scale}, {0, scale, 0}}
                             : (host_affine){{scale, 0, 0}, {0, scale, 0}, {0, 0, scale}};
        }
    }
    return EW_OK;
}
