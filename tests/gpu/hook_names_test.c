/* Tests of the isolation of a host's WGSL from the library's. */
#include "library_sources.h"
#include "support/check.h"
#include "support/test_host.h"

#include <stdio.h>

static constexpr char WORD_CHARACTERS[] =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";

/* The three arguments are the names of a struct, a constant and a function. */
#define MAKE_HOOKS(type, constant, function)                                               \
    "struct " type " { " constant ": f32 }\n"                                              \
    "const " constant " = 0.5;\n"                                                          \
    "fn " function "(a: " type ") -> f32 { return a." constant " * " constant "; }\n"      \
    "fn particle_force(p: HookParticle, v: vec3f) -> vec3f {\n"                            \
    "    return vec3f(" function "(" type "(40.0)), 0.0, 0.0);\n"                          \
    "}\n"                                                                                  \
    "fn particle_color(p: HookParticle, v: vec4f) -> vec4f { return v * " constant "; }\n" \
    "fn plume_emission(g: HookGas, v: vec3f) -> vec3f { return v * " function "(" type     \
    "(1.0)); }\n"

/* Draws a plume and particles that use all three hooks, unless `text` is nullptr. */
static test_image render_with_hooks(const char *text) {
    test_host host;
    ew_world_desc desc = get_test_world_desc();
    desc.hooks = (ew_hooks_desc){"mine.wgsl", text};
    test_host_open_with_desc(&host, desc);
    const ew_effect plume = ew_plume_as_effect(test_host_add_plume(&host, (ew_body){}));
    const ew_effect sparks = add_effect(host.world, "particles", "sparks", (ew_body){});
    set_number(host.world, plume, "hook", text != nullptr);
    set_number(host.world, sparks, "hook", text != nullptr);
    set_number(host.world, sparks, "hook_force", text != nullptr);
    check_world_result(test_host_advance(&host, EW_TICKS_PER_SECOND / 4), host.world);
    const test_image image = test_host_capture(&host);
    test_host_close(&host);
    assert_int_equal(host.allocations.live_count, 0);
    return image;
}

static void assert_same_as_unique_names(const char *text) {
    test_image unhooked = render_with_hooks(nullptr);
    test_image expected = render_with_hooks(MAKE_HOOKS("MyType", "my_constant", "my_function"));
    test_image actual = render_with_hooks(text);
    assert_ge(image_get_max_difference(&expected, &unhooked), 0.1);
    assert_le(image_get_max_difference(&expected, &actual), 0);
    image_free(&unhooked);
    image_free(&expected);
    image_free(&actual);
}

TEST(hooks_using_library_names_draw_same_image) {
    assert_same_as_unique_names(MAKE_HOOKS("Ray", "view", "hash"));
}

/* Appends a constant for each name that a line of `source` declares after `keyword`. */
static size_t append_declarations(char *text, size_t capacity, const char *source,
                                  const char *keyword) {
    size_t count = 0;
    for (const char *name = source; (name = strstr(name, keyword));) {
        char line[128];
        name += strlen(keyword);
        snprintf(line, sizeof line, "const %.*s = 1;\n", (int)strspn(name, WORD_CHARACTERS), name);
        if (!strstr(text, line)) {
            assert_true(strlen(text) + strlen(line) < capacity);
            memcpy(text + strlen(text), line, strlen(line) + 1);
            count++;
        }
    }
    return count;
}

TEST(hooks_declaring_every_library_name_draw_same_image) {
    static const ew_shader_source *const sources[] = {LIBRARY_SOURCES_LIST};
    static const char *const keywords[] = {"\nfn ",       "\nstruct ",       "\nconst ",
                                           "\noverride ", "\nvar<private> ", "var<uniform> "};
    static char text[EW_MAX_HOOK_BYTES] = MAKE_HOOKS("MyType", "my_constant", "my_function");
    size_t name_count = 0;
    for (size_t i = 0; i < EW_COUNT(sources); i++) {
        /* That file declares the interface of hooks, whose names are reserved. */
        for (size_t j = 0; sources[i] != &ew_effects_common_hooks_wgsl && j < EW_COUNT(keywords);
             j++) {
            name_count += append_declarations(text, sizeof text, sources[i]->text, keywords[j]);
        }
    }
    assert_true(name_count > 300);
    assert_same_as_unique_names(text);
}

TEST(hooks_with_error_fail_world_creation_and_name_line) {
    static const char *const texts[] = {
        "\nfn particle_force(p: HookParticle, v: vec3f) -> vec3f { return missing; }",
        "\nfn particle_color(p: HookParticle, v: vec4f) -> vec4f { return v.xyz; }",
        "\nfn plume_emission(v: vec3f) -> vec3f { return v; }",
        "\nfn particle_force(p: HookParticle, v: vec3f) -> vec3f { return v +; }",
        /* The library's own functions and variables are not visible. */
        "\nfn particle_force(p: HookParticle, v: vec3f) -> vec3f { return view.right; }",
        "\n@group(0) @binding(0) var<uniform> mine: f32;",
    };
    for (size_t i = 0; i < EW_COUNT(texts); i++) {
        allocation_stats allocations = {};
        ew_world_desc desc = get_test_world_desc();
        desc.allocator = make_tracking_allocator(&allocations);
        desc.hooks = (ew_hooks_desc){"mine.wgsl", texts[i]};
        ew_world *world = nullptr;
        ew_error error;
        assert_int_equal(ew_world_create(&desc, &world, &error), EW_ERROR_INVALID);
        assert_contains(error.message, "mine.wgsl:2");
        assert_null(world);
        assert_int_equal(allocations.live_count, 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(hooks_using_library_names_draw_same_image),
        cmocka_unit_test(hooks_declaring_every_library_name_draw_same_image),
        cmocka_unit_test(hooks_with_error_fail_world_creation_and_name_line),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
