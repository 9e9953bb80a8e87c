/* The host's WGSL hooks: their validated text, and the values of their inputs. */
#ifndef EW_EFFECTS_COMMON_HOOKS_H
#define EW_EFFECTS_COMMON_HOOKS_H

#include "gpu/shader_module.h"
#include "render/hook_inputs.h"

typedef enum ew_hook {
    EW_HOOK_FORCE,
    EW_HOOK_COLOR,
    EW_HOOK_EMISSION,
    EW_HOOK_FOG,
    EW_HOOK_SHADOW,
    EW_HOOK_COUNT,
} ew_hook;

/* All zeros has no hooks. It must not move. Only `values` changes after ew_hooks_init. */
typedef struct ew_hooks {
    uint32_t features; /* The EW_SHADER_ bit of each hook that is defined. */
    /* The host's text, in which every module-scope name has been given the prefix "user_". It
     * imports `inputs`, the generated declarations of its inputs. */
    ew_shader_source source, inputs;
    ew_shader_import imports[4];
    char *text_storage, *prefixed_text;
    char input_names[EW_MAX_HOOK_INPUTS][EW_MAX_HOOK_NAME + 1];
    size_t input_count;
    ew_HookInputValues values;
} ew_hooks;

/* Free the hooks even if this fails. */
ew_result ew_hooks_init(ew_hooks *hooks, const ew_gpu *gpu, const ew_hooks_desc *desc,
                        ew_error *error);
void ew_hooks_free(ew_hooks *hooks, const ew_allocator *allocator);

ew_result ew_hooks_set_input(ew_hooks *hooks, const char *name, ew_vec3 value, ew_error *error);

bool ew_hooks_has(const ew_hooks *hooks, ew_hook hook);

/* Fails, naming `parameter` as what asks for it, unless `hook` is defined. */
ew_result ew_hooks_require(const ew_hooks *hooks, ew_hook hook, const char *parameter,
                           ew_error *error);

#endif
