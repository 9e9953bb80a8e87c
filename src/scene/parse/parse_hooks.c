/* Parses the `hooks` section: a WGSL file and its inputs. */
#include "scene/parse/sections.h"

#include <string.h>

static ew_result read_file(ew_reader *reader, const ew_node *node) {
    const ew_scene_source *source = reader->source;
    ew_hooks_desc *hooks = &reader->scene->state.hooks;
    const char *path = nullptr;
    const char *text = nullptr;
    char *copy = nullptr;
    size_t size = 0;
    EW_TRY(ew_read_text(reader, node, "file", &path));
    if (!source->read) {
        return EW_REJECT(node, reader->error, "a hook file needs source.read, which is NULL");
    }
    EW_TRY(ew_resolve_path(&reader->scene->arena, source->name, path, &hooks->name, reader->error));
    EW_TRY_AT(node, reader->error,
              source->read(source->user, hooks->name, &text, &size, reader->error));
    if (size > EW_MAX_HOOK_BYTES || memchr(text, 0, size)) {
        return EW_REJECT(node, reader->error, "hooks must be UTF-8, of %d KiB at most",
                         EW_MAX_HOOK_BYTES >> 10);
    }
    EW_ARENA_ALLOCATE(&reader->scene->arena, copy, size + 1, reader->error);
    hooks->text = memcpy(copy, text, size);
    return EW_OK;
}

ew_field ew_scene_input_field(const ew_hook_input *inputs, size_t index) {
    return (ew_field){inputs[index].name,
                      index * sizeof *inputs + offsetof(ew_hook_input, value),
                      inputs[index].is_vector ? EW_FIELD_VECTOR : EW_FIELD_NUMBER,
                      "",
                      -1e30,
                      1e30};
}

/* A keyed input has the type of its first key, or of its columns. */
static bool is_vector(const ew_node *value) {
    const ew_node *columns = ew_node_get(value, "value");
    if (columns) {
        return columns->count > 1;
    }
    const ew_node *keys = ew_node_get(value, "keys");
    const ew_node *first = keys && keys->count > 0 ? &keys->items[0].value : nullptr;
    return (first && first->count == 2 ? &first->items[1].value : value)->kind == EW_NODE_LIST;
}

static ew_result read_inputs(ew_reader *reader, const ew_node *map) {
    static const char *const no_keys[] = {nullptr};
    ew_scene *scene = reader->scene;
    ew_hook_input *inputs = nullptr;
    ew_field *fields = nullptr;
    EW_TRY(ew_reader_expect_map(reader, map, "inputs"));
    if (map->count > EW_MAX_HOOK_INPUTS) {
        return EW_REJECT(map->items[EW_MAX_HOOK_INPUTS].key, reader->error,
                         "hooks have more than %d inputs", EW_MAX_HOOK_INPUTS);
    }
    EW_ARENA_ALLOCATE(&scene->arena, inputs, map->count, reader->error);
    EW_ARENA_ALLOCATE(&scene->arena, fields, map->count, reader->error);
    for (size_t i = 0; i < map->count; i++) {
        EW_TRY(ew_reader_copy_string(reader, map->items[i].key->text, &inputs[i].name));
        inputs[i].is_vector = is_vector(&map->items[i].value);
        fields[i] = ew_scene_input_field(inputs, i);
    }
    const ew_track *previous_head = scene->tracks;
    EW_TRY(ew_read_fields(reader, map, &(ew_field_table){"inputs", fields, map->count}, inputs,
                          no_keys));
    scene->needs_step_inputs |= scene->tracks != previous_head;
    scene->state.hooks.inputs = inputs;
    scene->state.hooks.input_count = map->count;
    return EW_OK;
}

ew_result ew_read_hooks(ew_reader *reader, const ew_node *map) {
    static const char *const keys[] = {"file", "inputs", nullptr};
    static const ew_field_table empty_table = {"hooks"};
    if (!map) {
        return EW_OK;
    }
    EW_TRY(ew_read_fields(reader, map, &empty_table, nullptr, keys));
    if (!ew_node_get(map, "file")) {
        return EW_REJECT(map, reader->error, "hooks need the key 'file', a WGSL path");
    }
    EW_TRY(read_file(reader, ew_node_get(map, "file")));
    return ew_node_get(map, "inputs") ? read_inputs(reader, ew_node_get(map, "inputs")) : EW_OK;
}
