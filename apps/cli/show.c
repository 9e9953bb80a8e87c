/* The `show` command: prints a built-in scene or a preset as YAML. */
#include "cli/cli.h"
#include "core/name_lookup.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void print_parameters(const ew_field_table *table, const void *desc, int indent) {
    for (size_t i = 0; i < table->count; i++) {
        const ew_field *field = &table->fields[i];
        char value[EW_FIELD_TEXT_SIZE];
        ew_field_format(field, desc, value);
        printf("%*s# %s%s%s%s\n%*s%s: %s\n", indent, "", field->help, *field->unit ? " (" : "",
               field->unit, *field->unit ? ")" : "", indent, "", field->name, value);
    }
}

/* Each print_*_stage function prints a scene that frames the preset `name`, up to and including the
 * key of its effect. It returns the name of the effect's parent, or nullptr. */

static const char *print_default_stage(const char *name, void *) {
    printf("time: 1\neffects:\n  %s:\n", name);
    return nullptr;
}

static const char *print_plume_stage(const char *, void *parameters) {
    ew_plume_desc *desc = parameters;
    desc->position.x = -5 * desc->exit_diameter;
    desc->direction = (ew_vec3){1, 0, 0};
    printf("camera: {position: [0, 0, %g]}\neffects:\n  engine:\n", 10 * desc->exit_diameter);
    return nullptr;
}

/* The parent body moves fast enough to make the trail 40 times as long as it is wide. */
static const char *print_trail_stage(const char *name, void *parameters) {
    const ew_trail_desc *desc = parameters;
    const double length = 40 * desc->width;
    printf("time: %g\nbackground: [0.02, 0.04, 0.1]\n"
           "camera: {position: [%g, 0, %g], target: [%g, 0, 0]}\n"
           "bodies:\n  ship: {velocity: [%g, 0, 0]}\neffects:\n  %s:\n",
           desc->life, length / 2, length, length / 2, length / desc->life, name);
    return "ship";
}

static const char *print_hull_stage(const char *name, void *) {
    printf("time: 1\nair: {atmosphere: %s, altitude: 55000}\n"
           "camera: {parent: ship, position: [2, 2, 14], target: [-4, 0, 0]}\n"
           "bodies:\n  ship: {sphere: 1, velocity: [6500, 0, 0]}\neffects:\n  plasma:\n",
           ew_name_equal(name, "mars") ? "mars" : "earth");
    return "ship";
}

static const char *print_stage(const ew_effect_type *type, const char *name, void *parameters) {
    if (type->get_fields() == ew_plume_fields()) {
        return print_plume_stage(name, parameters);
    }
    if (type->get_fields() == ew_trail_fields()) {
        return print_trail_stage(name, parameters);
    }
    return (type->flags & EW_EFFECT_HAS_HULL ? print_hull_stage : print_default_stage)(name,
                                                                                       parameters);
}

static void print_layers(const ew_effect_layers *layers, const void *parameters) {
    const uint32_t *count = (const void *)((const char *)parameters + layers->count_offset);
    const ew_emitter_desc *emitter =
        layers->get_fields() == ew_layer_fields() ? parameters : nullptr;
    puts("    layers:");
    for (uint32_t i = 0; i < *count; i++) {
        const char *layer = (const char *)parameters + layers->offset + i * layers->stride;
        printf("      %s:\n", layer + layers->name_offset);
        if (emitter && emitter->layers[i].trigger != EW_TRIGGER_NONE) {
            printf("        source: %s\n", emitter->layers[emitter->layers[i].source].name);
        }
        print_parameters(layers->get_fields(), layer, 8);
    }
}

/* Prints a complete, renderable scene that lists every parameter of the preset with its help
 * text. */
static ew_result print_preset(const ew_effect_type *type, const char *name, ew_error *error) {
    void *parameters = calloc(1, type->parameters_size);
    if (!parameters) {
        return ew_out_of_memory(error);
    }
    const ew_result result = ew_effect_type_apply_preset(type, parameters, name, error);
    if (result == EW_OK) {
        printf("emberwake: %d\n", EW_SCENE_VERSION);
        puts("# To animate a value: {keys: [[0, 0], [2, 1]]}, or {csv: FILE, time: COLUMN, value: "
             "COLUMN}");
        const char *parent = print_stage(type, name, parameters);
        printf("    type: %s\n", type->name);
        if (parent) {
            printf("    parent: %s\n", parent);
        }
        print_parameters(type->get_fields(), parameters, 4);
        if (type->layers) {
            print_layers(type->layers, parameters);
        }
    }
    free(parameters);
    return result;
}

static ew_result show_preset(const char *name, ew_error *error) {
    *error = (ew_error){};
    for (uint32_t i = 0; ew_get_effect_type(i); i++) {
        const ew_effect_type *type = ew_get_effect_type(i);
        ew_error type_error;
        if (ew_name_find(type->get_preset_names(), "preset", name, &type_error) >= 0) {
            return print_preset(type, name, error);
        }
        ew_error_write(error, "%s%sfor the type %s, %s", error->message, i > 0 ? "\n" : "",
                       type->name, type_error.message);
    }
    return EW_ERROR_INVALID;
}

ew_result cli_show(const cli_options *options, ew_error *error) {
    const char *name = options->operands[0];
    const char *prefix = "presets/";
    if (strncmp(name, prefix, strlen(prefix)) == 0) {
        return show_preset(name + strlen(prefix), error);
    }
    const char *text = host_find_builtin_scene(name, error);
    if (!text) {
        return EW_ERROR_INVALID;
    }
    fputs(text, stdout);
    return EW_OK;
}
