/* Compiles every WGSL file of the library with its own imports, in every variant. The host's
 * inputs are independent of each other, so they are compiled all absent and all present. */
#include "effects/effect_type.h"
#include "library_sources.h"
#include "render/volume/volume_dispatch.h"
#include "support/check.h"
#include "support/render_fixture.h"

#include <stdio.h>

static const ew_shader_source *const sources[] = {LIBRARY_SOURCES_LIST};

static constexpr uint32_t HOOK_FEATURES = EW_SHADER_FORCE_HOOK | EW_SHADER_COLOR_HOOK |
                                          EW_SHADER_EMISSION_HOOK | EW_SHADER_FOG_HOOK |
                                          EW_SHADER_SHADOW_HOOK;

/* Each selects one file or its stub, which no other import depends on. */
static constexpr uint32_t HOST_INPUT_FEATURES = EW_SHADER_FOG | EW_SHADER_FOG_VOLUME |
                                                EW_SHADER_FOG_HOOK | EW_SHADER_SHADOW_MAPS |
                                                EW_SHADER_SHADOW_HOOK | EW_SHADER_TRANSPARENCY;

/* The sources that the library generates at run time, and what has been compiled. */
typedef struct shader_fixture {
    ew_gpu gpu;
    ew_hooks hooks;
    const ew_effect_renderer *types[EW_MAX_EFFECT_TYPES];
    uint32_t volume_type_mask;
    ew_volume_dispatch dispatch;
    bool was_compiled[EW_COUNT(sources)];
    size_t variant_count, failure_count;
} shader_fixture;

static int set_up_fixture(void **state) {
    static shader_fixture fixture;
    static const ew_hooks_desc hooks = {
        "hooks.wgsl", "fn particle_force(p: HookParticle, v: vec3f) -> vec3f { return v; }\n"
                      "fn particle_color(p: HookParticle, v: vec4f) -> vec4f { return v; }\n"
                      "fn plume_emission(g: HookGas, v: vec3f) -> vec3f { return v; }\n"
                      "fn view_fog(p: HookPoint) -> HookFog { return HookFog(); }\n"
                      "fn sun_visibility(p: HookPoint) -> f32 { return p.depth; }\n"};
    ew_error error;
    check_result(ew_gpu_open(&fixture.gpu, get_test_device()->handle, (ew_allocator){}, &error),
                 &error);
    check_result(ew_hooks_init(&fixture.hooks, &fixture.gpu, &hooks, &error), &error);
    for (uint32_t i = 0; ew_get_effect_class(i); i++) {
        fixture.types[i] = ew_get_effect_class(i)->renderer;
        fixture.volume_type_mask |= (uint32_t)(fixture.types[i]->volumes.source != nullptr) << i;
    }
    *state = &fixture;
    return 0;
}

static int tear_down_fixture(void **state) {
    shader_fixture *fixture = *state;
    ew_hooks_free(&fixture->hooks, &fixture->gpu.allocator);
    ew_gpu_close(&fixture->gpu);
    return 0;
}

static bool has_requirements(const ew_shader_source *source) {
    return strstr(source->text, "//! requires ") != nullptr;
}

static bool is_linked(const ew_linked_shader *linked, const ew_shader_source *source) {
    for (size_t i = 0; i < linked->sources.count; i++) {
        if (linked->sources.items[i] == source) {
            return true;
        }
    }
    return false;
}

static uint32_t get_all_features(void) {
    uint32_t features = 0;
    for (size_t i = 0; i < EW_COUNT(sources); i++) {
        for (const ew_shader_import *import = sources[i]->imports; import->source; import++) {
            features |= import->feature;
        }
    }
    return features;
}

/* Returns true if `root` imports, in a cycle, a file that imports `root` only under other features.
 * That file then selects the alternative to `root`, which defines the same names. */
static bool is_deselected(const ew_linked_shader *linked, const ew_shader_source *root,
                          uint32_t features) {
    for (size_t i = 0; i < linked->sources.count; i++) {
        for (const ew_shader_import *import = linked->sources.items[i]->imports;
             import && import->source; import++) {
            if (import->source == root && import->feature != 0 &&
                ((features & import->feature) != 0) != import->is_set) {
                return true;
            }
        }
    }
    return false;
}

static bool contains_text(const ew_linked_shader *linked, const char *text) {
    for (size_t i = 0; i < linked->sources.count; i++) {
        if (linked->sources.items[i]->text && strstr(linked->sources.items[i]->text, text)) {
            return true;
        }
    }
    return false;
}

/* Defines each <type>_first_binding that `linked` lacks, so that the files of a volume shader can
 * be compiled without the tile shading kernel. */
static void define_first_bindings(const shader_fixture *fixture, const ew_linked_shader *linked,
                                  char *text, size_t capacity) {
    for (uint32_t i = 0; ew_get_effect_class(i); i++) {
        char declaration[128];
        const char *name = fixture->types[i]->volumes.name;
        snprintf(declaration, sizeof declaration, "const %s_first_binding", name ? name : "");
        if (name && !contains_text(linked, declaration)) {
            snprintf(text + strlen(text), capacity - strlen(text), "%s = %uu;\n", declaration,
                     ew_get_first_volume_binding(fixture->types, i));
        }
    }
}

/* Links as the renderer and the pipeline cache do. It compiles only if `features` and `type_mask`
 * have no bit that the variant ignores, so that each distinct variant is compiled once. */
static void compile_variant(shader_fixture *fixture, const ew_shader_source *root,
                            uint32_t features, uint32_t type_mask) {
    const ew_allocator *allocator = &fixture->gpu.allocator;
    const bool has_host_inputs = features & HOST_INPUT_FEATURES;
    ew_linked_shader linked = {};
    assert_ok(ew_shader_link(&linked, allocator, root, features, nullptr));
    const bool has_volumes = is_linked(&linked, &ew_render_volume_integrate_tile_wgsl);
    if (has_volumes && type_mask != 0) {
        ew_volume_dispatch_update(&fixture->dispatch, fixture->types, type_mask);
        assert_ok(ew_shader_link(&linked, allocator, &fixture->dispatch.source, features, nullptr));
    }
    features &= linked.tested_features | ~HOST_INPUT_FEATURES;
    const bool is_distinct = (features & ~linked.tested_features) == 0 &&
                             (!has_host_inputs || (features & HOST_INPUT_FEATURES) != 0);
    if (has_volumes == (type_mask != 0) && is_distinct && !is_deselected(&linked, root, features)) {
        if (features & HOOK_FEATURES) {
            assert_ok(
                ew_shader_link(&linked, allocator, &fixture->hooks.source, features, nullptr));
        }
        char text[1024] = "\n";
        const ew_shader_source first_bindings = {"first bindings", text};
        define_first_bindings(fixture, &linked, text, sizeof text);
        assert_ok(ew_shader_link(&linked, allocator, &first_bindings, features, nullptr));
        WGPUShaderModule module = nullptr;
        ew_error error;
        if (ew_shader_compile(&fixture->gpu, &linked, &module, &error) != EW_OK) {
            printf("%s with features %#x and volume types %#x: %s\n", root->name, features,
                   type_mask, error.message);
            fixture->failure_count++;
        }
        EW_RELEASE(ShaderModule, module);
        fixture->variant_count++;
        for (size_t i = 0; i < EW_COUNT(sources); i++) {
            fixture->was_compiled[i] |= is_linked(&linked, sources[i]);
        }
    }
    ew_free(allocator, (void *)linked.sources.items);
}

TEST(shader_files_in_every_variant_compile_on_their_own_imports) {
    shader_fixture *fixture = *state;
    const uint32_t all_features = get_all_features();
    for (size_t i = 0; i < EW_COUNT(sources); i++) {
        for (uint32_t mask = 0; !has_requirements(sources[i]) && mask <= fixture->volume_type_mask;
             mask++) {
            for (uint32_t features = 0;
                 (mask & ~fixture->volume_type_mask) == 0 && features <= all_features; features++) {
                if ((features & HOST_INPUT_FEATURES) == 0) {
                    compile_variant(fixture, sources[i], features, mask);
                    compile_variant(fixture, sources[i], features | HOST_INPUT_FEATURES, mask);
                }
            }
        }
    }
    printf("%zu variants of %zu files\n", fixture->variant_count, EW_COUNT(sources));
    assert_int_equal(fixture->failure_count, 0);
    /* A file with requirements must have been compiled as part of a file that satisfies them. */
    for (size_t i = 0; i < EW_COUNT(sources); i++) {
        if (!fixture->was_compiled[i]) {
            fail_msg("no shader imports %s", sources[i]->name);
        }
    }
}

static ew_result compile_source(const shader_fixture *fixture, const ew_shader_source *source,
                                ew_error *error) {
    WGPUShaderModule module = nullptr;
    const ew_result result = ew_shader_create(&fixture->gpu, source, &module, error);
    EW_RELEASE(ShaderModule, module);
    return result;
}

TEST(shader_without_its_imports_fails_to_compile) {
    const ew_shader_source stripped = {"stripped.wgsl", ew_render_volume_local_ray_wgsl.text};
    ew_error error;
    assert_int_equal(compile_source(*state, &stripped, &error), EW_ERROR_DEVICE);
}

TEST(shader_compile_error_names_source_file_and_line) {
    const ew_shader_source broken = {
        "broken.wgsl", "// A comment.\nfn broken() -> f32 {\n    return missing;\n}\n",
        (const ew_shader_import[]){{&ew_gpu_shaders_noise_wgsl}, {}}};
    ew_error error;
    assert_int_equal(compile_source(*state, &broken, &error), EW_ERROR_DEVICE);
    assert_contains(error.message, "broken.wgsl:3");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shader_files_in_every_variant_compile_on_their_own_imports),
        cmocka_unit_test(shader_without_its_imports_fails_to_compile),
        cmocka_unit_test(shader_compile_error_names_source_file_and_line),
    };
    return cmocka_run_group_tests(tests, set_up_fixture, tear_down_fixture);
}
