#include "effects/common/hooks.h"

#include "core/math.h"
#include "effects/common/hook_text.h"
#include "library_sources.h"

#include <stdio.h>
#include <string.h>

enum {
    INPUTS_TEXT_SIZE = 256 + EW_MAX_HOOK_INPUTS * (EW_MAX_HOOK_NAME + 32)
};

/* A kernel that compiles only if the hook has the right signature. */
#define SIGNATURE_CHECK(type, name, arguments)                                                 \
    {"the signature of " name,                                                                 \
     "@compute @workgroup_size(1) fn ew_check_hook(){let result:" type "=user_" name arguments \
     ";}\n",                                                                                   \
     .is_user_text = true}

static const struct {
    const char *name, *parameters;
    uint32_t feature;
    ew_shader_source check;
} signatures[EW_HOOK_COUNT] = {
    {"particle_force", "(particle: HookParticle, position: vec3f) -> vec3f", EW_SHADER_FORCE_HOOK,
     SIGNATURE_CHECK("vec3f", "particle_force", "(HookParticle(),vec3f())")},
    {"particle_color", "(particle: HookParticle, color: vec4f) -> vec4f", EW_SHADER_COLOR_HOOK,
     SIGNATURE_CHECK("vec4f", "particle_color", "(HookParticle(),vec4f())")},
    {"plume_emission", "(gas: HookGas, light: vec3f) -> vec3f", EW_SHADER_EMISSION_HOOK,
     SIGNATURE_CHECK("vec3f", "plume_emission", "(HookGas(),vec3f())")},
    {"view_fog", "(point: HookPoint) -> HookFog", EW_SHADER_FOG_HOOK,
     SIGNATURE_CHECK("HookFog", "view_fog", "(HookPoint())")},
    {"sun_visibility", "(point: HookPoint) -> f32", EW_SHADER_SHADOW_HOOK,
     SIGNATURE_CHECK("f32", "sun_visibility", "(HookPoint())")},
};

static ew_result add_inputs(ew_hooks *hooks, const ew_hooks_desc *desc, ew_error *error) {
    if (desc->input_count > EW_MAX_HOOK_INPUTS || (desc->input_count > 0 && !desc->inputs)) {
        return EW_FAIL(error, EW_ERROR_LIMIT, "%s: hooks need a list of at most %d inputs",
                       desc->name, EW_MAX_HOOK_INPUTS);
    }
    for (size_t i = 0; i < desc->input_count; i++) {
        const char *name = desc->inputs[i].name ? desc->inputs[i].name : "";
        if (strspn(name, EW_LETTERS) == 0 || name[strspn(name, EW_WORD_CHARACTERS)] ||
            strlen(name) > EW_MAX_HOOK_NAME) {
            return EW_FAIL(error, EW_ERROR_INVALID,
                           "%s: the input '%.100s' must be named with up to %d letters, digits and "
                           "underscores, from a letter",
                           desc->name, name, EW_MAX_HOOK_NAME);
        }
        memcpy(hooks->input_names[hooks->input_count++], name, strlen(name));
        EW_TRY(ew_hooks_set_input(hooks, name, desc->inputs[i].value, error));
    }
    return EW_OK;
}

/* A WGSL struct needs a member, so this adds one after the inputs. */
static void write_input_declarations(const ew_hooks_desc *desc, char *text) {
    const char *end = text + INPUTS_TEXT_SIZE;
    text += snprintf(text, end - text, "struct HookInputs { ");
    for (size_t i = 0; i < desc->input_count; i++) {
        text += snprintf(text, end - text, "%s: %s, ", desc->inputs[i].name,
                         desc->inputs[i].is_vector ? "vec3f" : "f32");
    }
    text += snprintf(text, end - text,
                     "_end: u32 }\nvar<private> inputs: HookInputs;\nfn ew_load_inputs(values: "
                     "HookInputValues) { inputs = HookInputs(");
    for (size_t i = 0; i < desc->input_count; i++) {
        text += snprintf(text, end - text, "values[%zu].%s, ", i,
                         desc->inputs[i].is_vector ? "xyz" : "x");
    }
    snprintf(text, end - text, "0u); }\n");
}

/* Sets up the sources with a sanitized copy of the host's text, whose names are not yet prefixed.
 */
static ew_result copy_text(ew_hooks *hooks, const ew_gpu *gpu, const ew_hooks_desc *desc,
                           ew_error *error) {
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    const size_t bom_size = strlen(byte_order_mark);
    const char *text =
        desc->text + (strncmp(desc->text, byte_order_mark, bom_size) == 0 ? bom_size : 0);
    if (strlen(text) > EW_MAX_HOOK_BYTES) {
        return EW_FAIL(error, EW_ERROR_LIMIT, "%s:1: hooks may be %d KiB at most", desc->name,
                       EW_MAX_HOOK_BYTES >> 10);
    }
    const size_t size = INPUTS_TEXT_SIZE + strlen(desc->name) + strlen(text) + 3;
    hooks->text_storage = ew_allocate(&gpu->allocator, size);
    if (!hooks->text_storage) {
        return ew_out_of_memory(error);
    }
    char *name = hooks->text_storage + INPUTS_TEXT_SIZE;
    char *copy = name + strlen(desc->name) + 1;
    write_input_declarations(desc, hooks->text_storage);
    snprintf(name, size - INPUTS_TEXT_SIZE, "%s%c%s\n", desc->name, '\0', text);
    hooks->inputs =
        (ew_shader_source){"the hooks' inputs", hooks->text_storage, .is_user_text = true};
    hooks->imports[0].source = &ew_effects_common_hooks_wgsl;
    hooks->imports[1].source = &hooks->inputs;
    hooks->source = (ew_shader_source){name, copy, hooks->imports, .is_user_text = true};
    return ew_wgsl_sanitize(copy, name, error);
}

/* Compiles the hooks alone, with `check` unless it is nullptr. The host's text comes last, so that
 * a compiler attributes to it any redefinition or an unclosed brace. */
static ew_result compile_hooks(const ew_hooks *hooks, const ew_gpu *gpu,
                               const ew_shader_source *check, ew_error *error) {
    const ew_shader_import imports[] = {
        hooks->imports[0], hooks->imports[1], {&hooks->source}, {check}, {}};
    WGPUShaderModule module = nullptr;
    const ew_result result =
        ew_shader_create(gpu, &(ew_shader_source){"hooks", "", imports}, &module, error);
    EW_RELEASE(ShaderModule, module);
    return result;
}

static ew_result check_signatures(const ew_hooks *hooks, const ew_gpu *gpu,
                                  const char *original_text, ew_error *error) {
    for (size_t i = 0; i < EW_HOOK_COUNT; i++) {
        const ew_result result = hooks->features & signatures[i].feature
                                     ? compile_hooks(hooks, gpu, &signatures[i].check, error)
                                     : EW_OK;
        if (result == EW_ERROR_MEMORY) {
            return result;
        }
        if (result != EW_OK) {
            return EW_FAIL(
                error, EW_ERROR_INVALID,
                "%s:%zu: it must be 'fn %s%s', and use nothing that a compute shader cannot",
                hooks->source.name, ew_wgsl_find_line(original_text, signatures[i].name),
                signatures[i].name, signatures[i].parameters);
        }
    }
    return EW_OK;
}

ew_result ew_hooks_init(ew_hooks *hooks, const ew_gpu *gpu, const ew_hooks_desc *desc,
                        ew_error *error) {
    static const char *const forbidden_tokens[] = {"@", "override", "enable", "workgroup"};
    if (!desc->text) {
        return EW_OK;
    }
    if (!desc->name) {
        return EW_FAIL(error, EW_ERROR_INVALID, "hooks.name is NULL");
    }
    EW_TRY(add_inputs(hooks, desc, error));
    EW_TRY(copy_text(hooks, gpu, desc, error));
    const char *text = hooks->source.text;
    for (size_t i = 0; i < EW_COUNT(forbidden_tokens); i++) {
        const size_t line = ew_wgsl_find_line(text, forbidden_tokens[i]);
        if (line > 0) {
            return EW_FAIL(error, EW_ERROR_INVALID,
                           "%s:%zu: hooks cannot use '%s'; they read their arguments and `inputs`",
                           desc->name, line, forbidden_tokens[i]);
        }
    }
    /* The text is first compiled as written, so that messages quote the host's own names. */
    EW_TRY(compile_hooks(hooks, gpu, nullptr, error));
    EW_TRY(ew_wgsl_prefix_names(text, &gpu->allocator, &hooks->prefixed_text, error));
    hooks->source.text = hooks->prefixed_text;
    for (size_t i = 0; i < EW_HOOK_COUNT; i++) {
        hooks->features |= ew_wgsl_find_line(text, signatures[i].name) ? signatures[i].feature : 0;
    }
    return check_signatures(hooks, gpu, text, error);
}

void ew_hooks_free(ew_hooks *hooks, const ew_allocator *allocator) {
    ew_free(allocator, hooks->text_storage);
    ew_free(allocator, hooks->prefixed_text);
}

ew_result ew_hooks_set_input(ew_hooks *hooks, const char *name, ew_vec3 value, ew_error *error) {
    for (size_t i = 0; i < hooks->input_count; i++) {
        if (strcmp(hooks->input_names[i], name) != 0) {
            continue;
        }
        if (!(fabs(value.x) <= 1e30 && fabs(value.y) <= 1e30 && fabs(value.z) <= 1e30)) {
            return EW_FAIL(error, EW_ERROR_INVALID, "the input '%s' must be from -1e30 to 1e30",
                           name);
        }
        hooks->values.at[i] = ew_to_vec4f(value, 0);
        return EW_OK;
    }
    return EW_FAIL(error, EW_ERROR_INVALID, "the hooks have no input '%.100s'", name);
}

bool ew_hooks_has(const ew_hooks *hooks, ew_hook hook) {
    return hooks->features & signatures[hook].feature;
}

ew_result ew_hooks_require(const ew_hooks *hooks, ew_hook hook, const char *parameter,
                           ew_error *error) {
    return ew_hooks_has(hooks, hook)
               ? EW_OK
               : EW_FAIL(error, EW_ERROR_INVALID, "%s is set, but there is no 'fn %s%s' in %s",
                         parameter, signatures[hook].name, signatures[hook].parameters,
                         hooks->source.name ? hooks->source.name : "the world, which has no hooks");
}
