/* Prints docs/scene-keys.md from the field tables. A test fails if the committed page differs. */
#include "host/desc_size.h"

#include <emberwake/scene.h>

#include <stdio.h>
#include <stdlib.h>

static void print_values(const ew_field *field) {
    if (field->type == EW_FIELD_CHOICE) {
        for (const char *const *choice = field->choices; *choice; choice++) {
            printf("%s`%s`", choice == field->choices ? "" : ", ", *choice);
        }
        return;
    }
    if (field->type == EW_FIELD_SWITCH) {
        fputs("`true`, `false`", stdout);
        return;
    }
    const char *type_labels[] = {[EW_FIELD_NUMBER] = "",
                                 [EW_FIELD_VECTOR] = "[x, y, z], ",
                                 [EW_FIELD_COLOR] = "[r, g, b], ",
                                 [EW_FIELD_INTEGER] = "whole, ",
                                 [EW_FIELD_RANGE] = "one or [least, most], ",
                                 [EW_FIELD_CURVE] = "curve, ",
                                 [EW_FIELD_GRADIENT] = "gradient, "};
    printf(field->type == EW_FIELD_INTEGER ? "%s%.0f to %.0f" : "%s%g to %g",
           type_labels[field->type], field->min, field->max);
    printf("%s%s%s", *field->unit ? " " : "", field->unit,
           field->flags & EW_FIELD_AUTO ? ", or `auto`" : "");
}

static void print_table(const ew_field_table *table) {
    void *defaults = calloc(1, host_get_desc_size(table));
    if (!defaults) {
        perror("reference");
        exit(EXIT_FAILURE);
    }
    ew_fields_reset(table, defaults);
    printf("\n## %s\n\n| Key | Default | Values | Meaning |\n|---|---|---|---|\n", table->name);
    for (size_t i = 0; i < table->count; i++) {
        const ew_field *field = &table->fields[i];
        char value[EW_FIELD_TEXT_SIZE];
        ew_field_format(field, defaults, value);
        printf("| `%s`%s | `%s` | ", field->name, field->flags & EW_FIELD_FIXED ? " †" : "", value);
        print_values(field);
        printf(" | %s |\n", field->help);
    }
    free(defaults);
}

static void print_names(const char *heading, const char *const *names) {
    printf("\n%s", heading);
    for (size_t i = 0; names[i]; i++) {
        printf("%s `%s`", i == 0 ? ":" : ",", names[i]);
    }
    puts(".");
}

static void print_effect_type(const ew_effect_type *type) {
    print_table(type->get_fields());
    if (type->get_preset_names()[0]) {
        print_names("Values of `preset`", type->get_preset_names());
    }
    if (type->get_fields() == ew_plume_fields()) {
        print_names("Values of `propellant`", ew_propellant_names());
    }
    if (type->asset) {
        printf("\n`%s`: %s\n", type->asset->name, type->asset->help);
    }
    if (type->layers) {
        print_table(type->layers->get_fields());
    }
}

int main(void) {
    puts("<!-- Generated from the field tables by tools/reference.c; see development.md. -->\n"
         "# Scene keys\n\n"
         "`scene` is the top level of a file. A key marked † takes one value; any other can be "
         "keyed over time.\n"
         "[Scene files](scene-files.md) covers the layout and the keys that hold names, such as "
         "`parent`.\n"
         "The keys of `post`, `collider`, `wind`, `blast`, `layer` and each effect type are also "
         "the "
         "members of their C descs.");
    for (const ew_field_table *const *table = ew_scene_tables(); *table; table++) {
        print_table(*table);
    }
    print_table(ew_post_fields());
    print_table(ew_collider_fields());
    print_table(ew_wind_fields());
    print_table(ew_blast_fields());
    for (uint32_t i = 0; ew_get_effect_type(i); i++) {
        print_effect_type(ew_get_effect_type(i));
    }
    return ferror(stdout);
}
