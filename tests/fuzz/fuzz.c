/* A libFuzzer target, which tools/fuzz runs. The input is scene text or, if FUZZ_OVERRIDES is set,
 * lines of PATH=VALUE. */
#include <emberwake/scene.h>

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size); // NOLINT(misc-use-internal-linkage)

static const char base_scene[] =
    "emberwake: 1\ncamera: {parent: ship}\nground: {}\n"
    "bodies: {ship: &body {sphere: 1, velocity: [9, 0, 0], collider: true}, twin: *body}\n"
    "winds: {fan: {speed: 3}}\nblasts: {bang: {start: 1}}\nhooks: {file: a.wgsl, inputs: {a: 1}}\n"
    "effects:\n"
    "  engine: {type: plume, preset: kerolox, parent: ship, throttle: {keys: [[0, 0], [1, 1]]}}\n"
    "  burst: {type: particles, preset: explosion}\n"
    "  streak: {type: trail, parent: ship, copies: {count: 2}}\n"
    "  plasma: {type: reentry, parent: ship}\n";

/* Returns the scene's own text for every file that the scene references. */
static ew_result read_scene_text(void *user, const char *, const char **text, size_t *size,
                                 ew_error *) {
    const ew_scene_source *source = user;
    *text = source->text;
    *size = source->size;
    return EW_OK;
}

static void load_and_evaluate(ew_scene_source source) {
    static const double times[] = {0, 0.5, 1e3, EW_MAX_SECONDS};
    ew_scene *scene = nullptr;
    ew_error error = {""};
    ew_camera camera;
    source.read = read_scene_text;
    source.user = &source;
    if (ew_scene_load(&source, &scene, &error) != EW_OK && !error.message[0]) {
        abort();
    }
    for (size_t i = 0; scene && i < sizeof times / sizeof *times; i++) {
        const ew_scene_state *state = ew_scene_at(scene, ew_ticks_from_seconds(times[i]));
        ew_scene_get_camera(state, 1, &camera, nullptr);
        ew_scene_get_air(state);
        ew_scene_get_lighting(state);
        ew_scene_first_collision(state);
    }
    ew_scene_destroy(scene);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (!FUZZ_OVERRIDES) {
        load_and_evaluate((ew_scene_source){"a/b.yaml", (const char *)data, size});
        return 0;
    }
    const char *lines[8];
    char *text = memcpy(calloc(size + 1, 1), data, size);
    size_t count = 0;
    for (char *line = strtok(text, "\n"); line && count < 8; line = strtok(nullptr, "\n")) {
        lines[count++] = line;
    }
    load_and_evaluate(
        (ew_scene_source){"a/b.yaml", base_scene, sizeof base_scene - 1, lines, count});
    free(text);
    return 0;
}
