/* Loads a scene from text: the format version and the top-level keys. */
#include "scene/parse/sections.h"

static const ew_node *get_section(const ew_node *root, const char *key) {
    static const ew_node empty = {.text = ""};
    const ew_node *node = ew_node_get(root, key);
    return node ? node : &empty;
}

static ew_result read_version(ew_reader *reader, const ew_node *root) {
    static const ew_field field = {
        .name = "emberwake", .type = EW_FIELD_INTEGER, .unit = "", .min = 1, .max = UINT32_MAX};
    const ew_node *node = ew_node_get(root, "emberwake");
    if (!node) {
        return EW_REJECT(root, reader->error, "a scene needs its format version: 'emberwake: %d'",
                         EW_SCENE_VERSION);
    }
    double version = 0;
    EW_TRY(ew_read_value(reader, node, &field, &version));
    if (version > EW_SCENE_VERSION) {
        return EW_REJECT(node, reader->error,
                         "format version %.0f is newer than Emberwake " EW_VERSION " supports (%d)",
                         version, EW_SCENE_VERSION);
    }
    return EW_OK;
}

static ew_result read_root_fields(ew_reader *reader, const ew_node *root) {
    static const char *const background_names[] = {"sky", nullptr};
    /* The first nullptr is replaced by "background" if that key is a name and not a color. */
    const char *extra_keys[] = {"emberwake", "post",    "air",     "camera", "sun",    "ground",
                                "planet",    "bodies",  "effects", "winds",  "blasts", "hooks",
                                "fog",       "$schema", nullptr,   nullptr};
    ew_scene_state *state = &reader->scene->state;
    const ew_node *background = get_section(root, "background");
    if (*background->text) {
        int index = 0;
        EW_TRY(ew_read_choice(reader, background, "background", background_names, &index));
        state->has_sky = true;
        reader->scene->has_sky_ambient = !ew_node_get(root, "ambient");
        extra_keys[EW_COUNT(extra_keys) - 2] = "background";
    }
    state->has_ground = ew_node_get(root, "ground") != nullptr;
    ew_fields_reset(&ew_root_table, state);
    if (ew_node_get(root, "planet")) {
        state->gravity = (ew_vec3){};
    }
    return ew_read_fields(reader, root, &ew_root_table, state, extra_keys);
}

static ew_result read_scene(ew_reader *reader, const ew_node *root) {
    static const char *const parent_only[] = {"parent", nullptr};
    static const char *const collider_only[] = {"collider", nullptr};
    static const char *const wind_profile_only[] = {"wind_profile", nullptr};
    const char *const *no_keys = parent_only + 1;
    ew_scene_state *state = &reader->scene->state;
    const struct {
        const ew_field_table *table;
        void *desc;
        const char *const *extra_keys;
    } sections[] = {
        {ew_post_fields(), &state->post, no_keys},
        {&ew_air_table, &state->air, wind_profile_only},
        {&ew_camera_table, &state->camera, parent_only},
        {&ew_sun_table, &state->sun, no_keys},
        {&ew_ground_table, &state->ground, collider_only},
        {&ew_planet_table, &state->planet, no_keys},
        {&ew_fog_table, &state->fog, no_keys},
    };
    EW_TRY(read_version(reader, root));
    EW_TRY(read_root_fields(reader, root));
    for (size_t i = 0; i < EW_COUNT(sections); i++) {
        ew_fields_reset(sections[i].table, sections[i].desc);
        EW_TRY(ew_read_fields(reader, get_section(root, sections[i].table->name), sections[i].table,
                              sections[i].desc, sections[i].extra_keys));
    }
    EW_TRY(ew_resolve_planet(reader, ew_node_get(root, "planet")));
    EW_TRY(ew_read_wind_profile(reader, ew_node_get(get_section(root, "air"), "wind_profile")));
    EW_TRY(ew_resolve_emission_scale(reader, root));
    for (const ew_track *track = reader->scene->tracks; track; track = track->next) {
        const void *keyed_field = (const char *)track->desc + track->field->offset;
        reader->scene->has_keyed_forces |=
            keyed_field == &state->gravity || track->desc == &state->air;
    }
    ew_collider_desc *ground = nullptr;
    EW_TRY(ew_read_collider(reader, get_section(root, "ground"), state->has_ground, &ground));
    state->ground.collider = ground;
    EW_TRY(ew_read_winds(reader, get_section(root, "winds")));
    EW_TRY(ew_read_blasts(reader, get_section(root, "blasts")));
    EW_TRY(ew_read_bodies(reader, get_section(root, "bodies")));
    EW_TRY(ew_read_effects(reader, get_section(root, "effects")));
    EW_TRY(ew_read_hulls(reader, get_section(root, "effects")));

    const ew_node *camera_node = get_section(root, "camera");
    EW_TRY(ew_read_parent(reader, camera_node, &state->camera.parent));
    ew_camera camera;
    state->up = ew_scene_get_site_up(ew_scene_at(reader->scene, 0));
    ew_scene_at(reader->scene, ew_ticks_from_seconds(state->time));
    EW_TRY_AT(camera_node, reader->error, ew_scene_get_camera(state, 1, &camera, reader->error));
    return EW_OK;
}

static ew_result load_scene(const ew_scene_source *source, ew_arena *tree_arena,
                            ew_reader *reader) {
    if (source->size > EW_MAX_SCENE_BYTES) {
        return EW_FAIL(reader->error, EW_ERROR_LIMIT, "%s:1:1: a scene file may be %d MiB at most",
                       source->name, EW_MAX_SCENE_BYTES >> 20);
    }
    ew_node root;
    EW_TRY(ew_node_parse(tree_arena, (ew_origin){source->name, true}, source->text, source->size,
                         &root, reader->error));
    EW_TRY(ew_reader_expect_map(reader, &root, "a scene"));
    for (size_t i = 0; i < source->override_count; i++) {
        EW_TRY(ew_node_override(tree_arena, &root, source->overrides[i], reader->error));
    }
    EW_TRY(ew_node_apply_presets(tree_arena, &root, source, reader->error));
    EW_TRY(read_scene(reader, &root));
    return ew_read_hooks(reader, ew_node_get(&root, "hooks"));
}

/* Text pasted from a web page may contain no-break spaces, which look like spaces but cause
 * unrelated errors. */
static void append_no_break_space_hint(const ew_scene_source *source, ew_error *error) {
    size_t line = 1;
    bool in_comment = false;
    for (size_t i = 0; i + 1 < source->size && source->text[i]; i++) {
        const char *cursor = &source->text[i];
        line += *cursor == '\n';
        in_comment = *cursor == '#' || (in_comment && *cursor != '\n');
        if (!in_comment && cursor[0] == '\xc2' && cursor[1] == '\xa0') {
            ew_error_write(error,
                           "%s (line %zu has a no-break space, which YAML reads as a letter)",
                           error->message, line);
            return;
        }
    }
}

static ew_result check_scene_abi(const ew_abi *abi, ew_error *error) {
#define STRUCT_NAME(type) #type,
    static const char *const names[] = {EW_SCENE_ABI_STRUCTS(STRUCT_NAME)};
    static const uint16_t sizes[] = {EW_SCENE_ABI_STRUCTS(EW_ABI_SIZE)};
    EW_REQUIRE(abi, error);
    EW_REQUIRE(abi->struct_sizes, error);
    if (abi->version != EW_ABI_VERSION || abi->struct_count != EW_COUNT(sizes)) {
        return EW_FAIL(error, EW_ERROR_INVALID,
                       "the caller has scene ABI %u with %u structs, and the library has %d with "
                       "%zu; rebuild the caller",
                       abi->version, abi->struct_count, EW_ABI_VERSION, EW_COUNT(sizes));
    }
    for (size_t i = 0; i < EW_COUNT(sizes); i++) {
        if (abi->struct_sizes[i] != sizes[i]) {
            return EW_FAIL(error, EW_ERROR_INVALID,
                           "%s has %d bytes in the caller and %d in the library; rebuild the "
                           "caller",
                           names[i], abi->struct_sizes[i], sizes[i]);
        }
    }
    return EW_OK;
}

ew_result ew_scene_load_for_abi(const ew_abi *core_abi, const ew_abi *scene_abi,
                                const ew_scene_source *source, ew_scene **scene, ew_error *error) {
    EW_TRY(ew_abi_check(core_abi, error));
    EW_TRY(check_scene_abi(scene_abi, error));
    if (!source || !source->name || !source->text || !scene) {
        return EW_FAIL(error, EW_ERROR_INVALID,
                       "source, source.name, source.text or scene is NULL");
    }
    ew_error local_error;
    ew_reader reader = {ew_allocate(&source->allocator, sizeof **scene),
                        error ? error : &local_error, source};
    *scene = nullptr;
    if (!reader.scene) {
        return ew_out_of_memory(error);
    }
    ew_arena tree_arena = {.allocator = source->allocator};
    reader.scene->arena.allocator = source->allocator;
    const ew_result result = load_scene(source, &tree_arena, &reader);
    ew_arena_free(&tree_arena);
    ew_free(&source->allocator, reader.csv.cells);
    if (result == EW_ERROR_INVALID) {
        append_no_break_space_hint(source, reader.error);
    }
    if (result == EW_ERROR_MEMORY) {
        ew_error_write(error, "%s: %s", source->name, reader.error->message);
    }
    if (result != EW_OK) {
        ew_scene_destroy(reader.scene);
        return result;
    }
    *scene = reader.scene;
    return EW_OK;
}

void ew_scene_destroy(ew_scene *scene) {
    if (scene) {
        const ew_allocator allocator = scene->arena.allocator;
        ew_arena_free(&scene->arena);
        ew_free(&allocator, scene);
    }
}
