/* The `schema` command: generates the JSON Schema of scene files from the field tables. The schema
 * is for completion in editors. The loader is authoritative, and is more lenient about letter
 * case. */
#include "cli/cli.h"
#include "host/desc_size.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Each make_ function returns a schema, and takes ownership of its JSON arguments. */

static json_t *make_any_of(json_t *first, json_t *second) {
    return json_pack("{s[oo]}", "anyOf", first, second);
}

static json_t *make_array(json_t *item, int min_count, int max_count) {
    return json_pack("{ss so si si}", "type", "array", "items", item, "minItems", min_count,
                     "maxItems", max_count);
}

static json_t *make_pair(json_t *first, json_t *second) {
    return json_pack("{ss s[oo] si si}", "type", "array", "items", first, second, "minItems", 2,
                     "maxItems", 2);
}

static json_t *make_type(const char *type, const char *description) {
    return json_pack("{ss ss*}", "type", type, "description", description);
}

static json_t *make_enum(const char *const *names) {
    json_t *list = json_array();
    for (; *names; names++) {
        json_array_append_new(list, json_string(*names));
    }
    return json_pack("{so}", "enum", list);
}

static json_t *make_file_pattern(const char *pattern) {
    return json_pack("{ss ss}", "type", "string", "pattern", pattern);
}

static json_t *make_reference(const char *name) {
    return json_pack("{ss+}", "$ref", "#/definitions/", name);
}

/* The type includes null because a section may be empty. */
static json_t *make_object(json_t *properties) {
    return json_pack("{s[ss] so sb}", "type", "object", "null", "properties", properties,
                     "additionalProperties", false);
}

static json_t *make_dictionary(json_t *value_schema) {
    return json_pack("{s[ss] so}", "type", "object", "null", "additionalProperties", value_schema);
}

static json_t *make_number_range(const ew_field *field) {
    return json_pack("{ss sf sf}", "type", field->type == EW_FIELD_INTEGER ? "integer" : "number",
                     "minimum", field->min, "maximum", field->max);
}

static json_t *make_value(const ew_field *field) {
    switch (field->type) {
    case EW_FIELD_SWITCH:
        return make_type("boolean", nullptr);
    case EW_FIELD_CHOICE:
        return make_enum(field->choices);
    case EW_FIELD_VECTOR:
    case EW_FIELD_COLOR:
        return make_array(make_number_range(field), 3, 3);
    case EW_FIELD_RANGE:
        return make_any_of(make_number_range(field), make_array(make_number_range(field), 2, 2));
    case EW_FIELD_CURVE:
        return make_array(make_pair(make_type("number", nullptr), make_number_range(field)), 0,
                          EW_MAX_KEYS);
    case EW_FIELD_GRADIENT:
        return make_array(
            make_pair(make_type("number", nullptr), make_array(make_number_range(field), 3, 3)), 0,
            EW_MAX_KEYS);
    default:
        return make_number_range(field);
    }
}

static json_t *make_csv_input(void) {
    json_t *columns =
        make_any_of(make_type("string", nullptr), make_array(make_type("string", nullptr), 1, 3));
    return json_pack("{ss s{so so so so so} s[sss] sb}", "type", "object", "properties", "csv",
                     make_type("string", "A CSV file of keys, relative to this file."), "time",
                     make_type("string", "The name of the column of times, in s."), "value",
                     columns, "decimal",
                     make_enum((const char *const[]){"point", "comma", nullptr}), "loop",
                     make_type("boolean", nullptr), "required", "csv", "time", "value",
                     "additionalProperties", false);
}

static json_t *make_parameter(const ew_field *field, const void *defaults) {
    json_t *parameter = make_value(field);
    if (!(field->flags & EW_FIELD_FIXED)) {
        json_t *keys = json_pack("{ss so}", "type", "array", "items",
                                 make_pair(make_type("number", nullptr), make_value(field)));
        parameter = make_any_of(parameter,
                                json_pack("{ss s{so so} s[s] sb}", "type", "object", "properties",
                                          "keys", keys, "loop", make_type("boolean", nullptr),
                                          "required", "keys", "additionalProperties", false));
        json_array_append_new(json_object_get(parameter, "anyOf"), make_reference("csv"));
    }
    if (field->flags & EW_FIELD_AUTO) {
        parameter = make_any_of(parameter, make_enum((const char *const[]){"auto", nullptr}));
    }
    char default_text[EW_FIELD_TEXT_SIZE];
    ew_field_format(field, defaults, default_text);
    json_object_set_new(parameter, "description",
                        json_sprintf("%s Default: %s%s%s.", field->help, default_text,
                                     *field->unit ? " " : "", field->unit));
    return parameter;
}

/* Adds each field of `table` to `properties`, unless it is already there. */
static json_t *add_parameters(json_t *properties, const ew_field_table *table) {
    void *defaults = calloc(1, host_get_desc_size(table));
    if (!defaults) {
        json_decref(properties);
        return nullptr;
    }
    ew_fields_reset(table, defaults);
    for (const ew_field *field = table->fields; field < table->fields + table->count; field++) {
        if (!json_object_get(properties, field->name)) {
            json_object_set_new(properties, field->name, make_parameter(field, defaults));
        }
    }
    free(defaults);
    return properties;
}

static const ew_field_table *find_scene_table(const char *name) {
    const ew_field_table *const *table = ew_scene_tables();
    while (strcmp((*table)->name, name) != 0) {
        table++;
    }
    return *table;
}

static json_t *make_section(const char *name, json_t *extra_properties) {
    return make_object(add_parameters(extra_properties ? extra_properties : json_object(),
                                      find_scene_table(name)));
}

static json_t *make_parent(void) {
    return make_type("string", "The name of a body.");
}

static json_t *make_number_array(int count) {
    return make_array(make_type("number", nullptr), count, count);
}

static json_t *make_body(void) {
    json_t *rows = json_pack("{ss s{ss so}}", "type", "array", "items", "type", "array", "items",
                             make_type("number", nullptr));
    /* clang-format off */
    return make_section("body", json_pack("{so so so so so so so so}",
        "parent", make_parent(),
        "copies", make_reference("copies"),
        "collider", make_reference("collider"),
        "mesh", make_type("string", "A glTF, OBJ, STL or PLY file, relative to the scene."),
        "profile", make_array(make_number_array(2), 2, 1024),
        "plate", make_array(make_number_array(2), 3, 1024),
        "capsule", make_number_array(2),
        "terrain", make_object(json_pack("{so so}", "size", make_number_array(2), "heights", rows))));
    /* clang-format on */
}

static json_t *make_layer_properties(const ew_field_table *table) {
    if (table != ew_layer_fields()) {
        return add_parameters(json_object(), table);
    }
    const ew_field *shape = ew_fields_find(ew_layer_fields(), "shape", nullptr);
    const ew_field *sprite = ew_fields_find(ew_layer_fields(), "sprite", nullptr);
    json_t *sized_shapes =
        json_pack("{so so so so so}", "sphere", make_type("number", nullptr), "disc",
                  make_type("number", nullptr), "box", make_number_array(3), "cone",
                  make_number_array(2), "mesh", make_type("string", nullptr));
    /* clang-format off */
    return add_parameters(json_pack("{so so so so}",
        "shape", make_any_of(make_enum(shape->choices), make_object(sized_shapes)),
        "sprite", make_any_of(make_enum(sprite->choices), make_file_pattern("\\.")),
        "texture", make_file_pattern("\\."),
        "source", make_type("string", "The earlier layer whose particles spawn these.")), table);
    /* clang-format on */
}

/* Returns the properties of an effect that are not in its type's field table. */
static json_t *make_extra_properties(const ew_effect_type *type) {
    json_t *properties = json_object();
    if (type->layers) {
        const ew_field_table *table = type->layers->get_fields();
        json_object_update_new(properties, make_layer_properties(table));
        json_object_set_new(properties, "layers",
                            make_dictionary(make_object(make_layer_properties(table))));
    }
    if (type->asset) {
        json_object_set_new(properties, type->asset->name, make_file_pattern("\\."));
    }
    if (type->get_fields() == ew_plume_fields()) {
        json_object_update_new(properties, json_pack("{so s{s[ss]}}", "propellant",
                                                     make_enum(ew_propellant_names()),
                                                     "mixture_ratio", "type", "number", "string"));
    }
    json_object_update_new(properties,
                           json_pack("{sb so so so}", "type", true, "preset",
                                     make_any_of(make_enum(type->get_preset_names()),
                                                 make_file_pattern("\\.(ya?ml|json)$")),
                                     "parent", make_parent(), "copies", make_reference("copies")));
    return properties;
}

/* Returns the conditional schema for effects of one `type`. */
static json_t *make_effect_case(const ew_effect_type *type) {
    return json_pack("{s{s{s{ss}} s[s]} so}", "if", "properties", "type", "const", type->name,
                     "required", "type", "then",
                     make_object(add_parameters(make_extra_properties(type), type->get_fields())));
}

static json_t *make_effect(void) {
    json_t *names = json_array();
    json_t *cases = json_array();
    for (uint32_t i = 0; ew_get_effect_type(i); i++) {
        json_array_append_new(names, json_string(ew_get_effect_type(i)->name));
        json_array_append_new(cases, make_effect_case(ew_get_effect_type(i)));
    }
    return json_pack("{ss s{s{so}} so}", "type", "object", "properties", "type", "enum", names,
                     "allOf", cases);
}

ew_result cli_schema(const cli_options *, ew_error *error) {
    /* clang-format off */
    json_t *root_properties = add_parameters(json_pack("{s{si} s{ss} so so so so so so so so so so so so}",
        "emberwake", "const", EW_SCENE_VERSION,
        "$schema", "type", "string",
        "post", make_object(add_parameters(json_object(), ew_post_fields())),
        "air", make_section("air", json_pack("{so}", "wind_profile", make_array(make_pair(make_type("number", "An altitude, in m."), make_number_array(3)), 0, EW_MAX_WIND_LEVELS))),
        "fog", make_section("fog", nullptr),
        "camera", make_section("camera", json_pack("{so}", "parent", make_parent())),
        "sun", make_section("sun", nullptr),
        "ground", make_section("ground", json_pack("{so}", "collider", make_reference("collider"))),
        "planet", make_section("planet", nullptr),
        "winds", make_dictionary(make_object(add_parameters(json_object(), ew_wind_fields()))),
        "blasts", make_dictionary(make_object(add_parameters(json_pack("{so}", "start", make_type("number", "When it begins, in s.")), ew_blast_fields()))),
        "hooks", make_object(json_pack("{so so}", "file", make_type("string", "WGSL, relative to this file."), "inputs", make_type("object", "Numbers and vectors, by name. They can be keyed."))),
        "bodies", make_dictionary(make_body()),
        "effects", make_dictionary(make_effect())), find_scene_table("scene"));
    json_array_append_new(json_object_get(json_object_get(root_properties, "background"), "anyOf"), make_enum((const char *const[]){"sky", nullptr}));
    return cli_print_json(json_pack("{ss ss ss so s[s] sb s{so so so}}",
        "$schema", "http://json-schema.org/draft-07/schema#",
        "title", "Emberwake scene",
        "type", "object",
        "properties", root_properties,
        "required", "emberwake",
        "additionalProperties", false,
        "definitions",
            "copies", make_section("copies", nullptr),
            "csv", make_csv_input(),
            "collider", make_any_of(json_pack("{ss}", "type", "boolean"), make_object(add_parameters(json_object(), ew_collider_fields())))), error);
    /* clang-format on */
}
