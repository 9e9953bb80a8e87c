/* Shows a widget for each field of the field tables. Each change is an edit of the scene's text. */
#include "core/fields.h"
#include "core/math.h"
#include "core/name_lookup.h"
#include "viewer/viewer.h"

typedef struct property_section {
    const char *label;
    viewer_path path;
    const ew_field_table *table;
    const void *desc;
    bool is_open;
} property_section;

/* Returns false for a field that does not match the filter, or that has no simple key in a scene
 * file. */
static bool is_field_visible(const viewer *app, const ew_field *field, const void *desc) {
    static const char *const hidden_names[] = {"shape", "shape_size", "source", nullptr};
    double values[EW_MAX_FIELD_WIDTH];
    ew_field_get(field, desc, values);
    const bool is_file = strcmp(field->name, "sprite") == 0 && values[0] >= EW_SPRITE_IMAGE;
    return !is_file && ew_name_find(hidden_names, "", field->name, nullptr) < 0 &&
           strcasestr(field->name, app->filter);
}

static size_t count_keys(const double *values, size_t width) {
    size_t count = 1;
    while (count < EW_MAX_KEYS && values[count * width] > values[(count - 1) * width]) {
        count++;
    }
    return count;
}

/* Inserts a key in the middle of the widest interval between keys. */
static void add_key(double *values, size_t count, size_t width) {
    double *next_key = values + width;
    for (double *key = next_key; key < values + count * width; key += width) {
        next_key = key[0] - *(key - width) > next_key[0] - *(next_key - width) ? key : next_key;
    }
    memmove(next_key + width, next_key,
            (size_t)(values + count * width - next_key) * sizeof *values);
    for (double *value = next_key; value < next_key + width; value++) {
        *value = (*(value - width) + value[width]) / 2;
    }
}

static bool show_key(const ew_field *field, double *values, size_t index, size_t count,
                     size_t width) {
    double *key = values + index * width;
    const char id[] = {(char)('a' + index), '\0'};
    ui_push_id(id);
    bool changed = width == 2 ? ui_edit_numbers("##value", key + 1, 1, field->min, field->max, "")
                              : ui_edit_color("##value", key + 1, field->max);
    if (count > 2 && (ui_same_line(), ui_button("Remove"))) {
        memmove(key, key + width, (count - index - 1) * width * sizeof *key);
        memset(values + (count - 1) * width, 0, width * sizeof *key);
        changed = true;
    }
    ui_pop_id();
    return changed;
}

static bool show_keys(const ew_field *field, double *values) {
    const size_t width = ew_field_get_key_width(field);
    size_t count = count_keys(values, width);
    if (count < 2) {
        count = 2;
        for (size_t i = 0; i < 2 * width; i++) {
            values[i] = i > 0;
        }
    }
    bool changed = ui_edit_curve(values, (int)count, (int)width, field->min, field->max);
    ui_same_line();
    ui_text(field->name);
    ui_set_tooltip(field->help);
    if (ui_begin_group("Keys", false, false)) {
        for (size_t i = 0; i < count; i++) {
            changed |= show_key(field, values, i, count, width);
        }
        if (count < EW_MAX_KEYS && ui_button("Add a key")) {
            add_key(values, count, width);
            changed = true;
        }
        ui_end_group();
    }
    return changed;
}

static bool show_number(const ew_field *field, double *values) {
    if (field->flags & EW_FIELD_AUTO && values[0] == EW_AUTO) {
        return ui_input_number(field->name, "auto; type a number", values);
    }
    if (field->flags & EW_FIELD_AUTO) {
        if (ui_button("auto")) {
            values[0] = EW_AUTO;
            return true;
        }
        ui_same_line();
    }
    const double previous = values[0];
    const bool changed = ui_edit_numbers(field->name, values, (int)ew_field_width(field),
                                         field->min, field->max, field->unit);
    values[0] = field->type == EW_FIELD_INTEGER ? (values[0] > previous ? ceil : floor)(values[0])
                                                : values[0];
    if (field->type == EW_FIELD_RANGE && values[0] > values[1]) {
        values[0] = values[1] = values[values[0] == previous];
    }
    return changed;
}

static bool show_widget(const ew_field *field, double *values) {
    bool is_checked = values[0] != 0;
    int index = 0;
    bool changed = false;
    switch (field->type) {
    case EW_FIELD_SWITCH:
        changed = ui_checkbox(field->name, &is_checked);
        values[0] = is_checked;
        return changed;
    case EW_FIELD_CHOICE:
        index = (int)values[0];
        changed = ui_combo(field->name, &index, field->choices, "");
        values[0] = index;
        return changed;
    case EW_FIELD_COLOR:
        return ui_edit_color(field->name, values, field->max);
    case EW_FIELD_CURVE:
    case EW_FIELD_GRADIENT:
        return show_keys(field, values);
    default:
        return show_number(field, values);
    }
}

/* Changed components are rounded to five significant digits to keep the file readable. Unchanged
 * components keep their full precision. */
static void write_parameter(viewer *app, const property_section *section, const ew_field *field,
                            double *values) {
    double previous[EW_MAX_FIELD_WIDTH] = {};
    double stored[EW_MAX_FIELD_WIDTH] = {};
    char text[EW_FIELD_TEXT_SIZE];
    ew_field_get(field, section->desc, previous);
    for (size_t i = 0; field->type != EW_FIELD_INTEGER && i < ew_field_width(field); i++) {
        snprintf(text, sizeof text, "%.5g", values[i]);
        values[i] =
            values[i] == previous[i] || fabs(values[i]) >= 1e5 ? values[i] : strtod(text, nullptr);
    }
    ew_field standalone_field = *field;
    standalone_field.offset = 0;
    if (ew_field_set(&standalone_field, stored, values, &app->status) == EW_OK) {
        ew_field_format(&standalone_field, stored, text);
        viewer_set_value(app, viewer_path_append(section->path, field->name), text);
    }
}

static void show_parameter(viewer *app, const property_section *section, const ew_field *field) {
    const yaml_node_t *node = viewer_document_find(viewer_editor_get_document(&app->editor),
                                                   viewer_path_append(section->path, field->name));
    double values[EW_MAX_FIELD_WIDTH] = {};
    char text[EW_FIELD_TEXT_SIZE];
    ew_field_get(field, section->desc, values);
    ui_push_id(field->name);
    if (node && node->type == YAML_MAPPING_NODE) {
        snprintf(text, sizeof text, "%s is keyed in the file", field->name);
        ui_text(text);
    } else if (show_widget(field, values)) {
        write_parameter(app, section, field, values);
    }
    snprintf(text, sizeof text, "%s%s%s", field->help ? field->help : field->name,
             *field->unit ? "\nIn " : "", field->unit);
    ui_set_tooltip(text);
    ui_pop_id();
}

/* Call end_section if this returns true. With a filter, only sections with a matching field are
 * shown. */
static bool begin_section(viewer *app, const property_section *section) {
    bool has_visible_field = false;
    for (size_t i = 0; i < section->table->count; i++) {
        has_visible_field |= is_field_visible(app, &section->table->fields[i], section->desc);
    }
    return has_visible_field &&
           ui_begin_group(section->label, section->is_open || *app->filter, *app->filter);
}

static void end_section(viewer *app, const property_section *section) {
    for (const ew_field *field = section->table->fields;
         field < section->table->fields + section->table->count; field++) {
        if (is_field_visible(app, field, section->desc)) {
            show_parameter(app, section, field);
        }
    }
    ui_end_group();
}

static void show_section(viewer *app, property_section section) {
    if (begin_section(app, &section)) {
        end_section(app, &section);
    }
}

static const char *get_preset_name(viewer *app, viewer_path effect) {
    const yaml_node_t *node = viewer_document_find(viewer_editor_get_document(&app->editor),
                                                   viewer_path_append(effect, "preset"));
    return node && node->type == YAML_SCALAR_NODE ? (const char *)node->data.scalar.value : "none";
}

static void show_effect(viewer *app, property_section section, const char *const *presets) {
    if (!begin_section(app, &section)) {
        return;
    }
    int index = -1;
    if (!*app->filter && ui_combo("preset", &index, presets, get_preset_name(app, section.path))) {
        viewer_set_value(app, viewer_path_append(section.path, "preset"), presets[index]);
        if (!*app->status.message) {
            ew_error_write(
                &app->status,
                "The parameters and layers that the file sets still apply over the preset.");
        }
    }
    end_section(app, &section);
}

/* The first layer's keys are written in the effect's own map, unless the text names that layer or a
 * preset file might. */
static void show_layers(viewer *app, const ew_scene_effect *effect, viewer_path path) {
    const ew_effect_layers *layers = effect->type->layers;
    const char *parameters = effect->parameters;
    const uint32_t *count = (const void *)(parameters + layers->count_offset);
    for (uint32_t i = 0; i < *count; i++) {
        const char *layer = parameters + layers->offset + i * layers->stride;
        const char *name = layer + layers->name_offset;
        const viewer_path layer_path = viewer_path_append(viewer_path_append(path, "layers"), name);
        const bool uses_effect_path =
            i == 0 && !viewer_document_find(viewer_editor_get_document(&app->editor), layer_path) &&
            !strchr(get_preset_name(app, path), '.');
        char label[256];
        snprintf(label, sizeof label, "%s: layer %s", effect->name, name);
        show_section(app, (property_section){label, uses_effect_path ? path : layer_path,
                                             layers->get_fields(), layer});
    }
}

static const ew_field_table *find_scene_table(const char *name) {
    const ew_field_table *const *table = ew_scene_tables();
    while (strcmp((*table)->name, name) != 0) {
        table++;
    }
    return *table;
}

static void show_inputs(viewer *app, const ew_hooks_desc *hooks) {
    ew_field fields[EW_MAX_HOOK_INPUTS];
    for (size_t i = 0; i < hooks->input_count; i++) {
        fields[i] = ew_scene_input_field(hooks->inputs, i);
    }
    show_section(app, (property_section){"hooks",
                                         {{"hooks", "inputs"}},
                                         &(ew_field_table){"inputs", fields, hooks->input_count},
                                         hooks->inputs});
}

void viewer_show_properties(viewer *app) {
    const ew_scene_state *state = viewer_get_scene_state(app);
    for (const ew_scene_effect *effect = state->effects;
         effect < state->effects + state->effect_count; effect++) {
        const viewer_path path = {{"effects", effect->name}};
        const ew_effect_type *type = effect->type;
        const bool is_open = state->effect_count == 1 && !type->layers;
        show_effect(
            app,
            (property_section){effect->name, path, type->get_fields(), effect->parameters, is_open},
            type->get_preset_names());
        if (type->layers) {
            show_layers(app, effect, path);
        }
    }
    ui_push_id("scene");
    show_inputs(app, &state->hooks);
    show_section(app, (property_section){"air", {{"air"}}, find_scene_table("air"), &state->air});
    show_section(app, (property_section){"fog", {{"fog"}}, find_scene_table("fog"), &state->fog});
    show_section(app, (property_section){"sun", {{"sun"}}, find_scene_table("sun"), &state->sun});
    show_section(app, (property_section){
                          "camera", {{"camera"}}, find_scene_table("camera"), &state->camera});
    show_section(app, (property_section){"post", {{"post"}}, ew_post_fields(), &state->post});
    ui_pop_id();
}
