/* Hooks are the host's WGSL functions for a particle's force and color, for a plume's emission,
 * and for fog and shadows. See docs/hooks.md. */
#ifndef EMBERWAKE_HOOKS_H
#define EMBERWAKE_HOOKS_H

#include <emberwake/base.h>

#define EW_MAX_HOOK_INPUTS 16
#define EW_MAX_HOOK_NAME 63 /* characters in an input's name */
#define EW_MAX_HOOK_BYTES (256 << 10)

typedef struct ew_hook_input {
    const char *name;
    bool is_vector; /* a vec3f; otherwise an f32, which is x */
    ew_vec3 value;
} ew_hook_input;

/* ew_world_create copies this. All zeros means no hooks. */
typedef struct ew_hooks_desc {
    const char *name; /* begins each message, as in "name:line: cause" */
    const char *text;
    const ew_hook_input *inputs;
    size_t input_count;
} ew_hooks_desc;

/* Sets the hook input `name` for later steps and frames. Returns EW_ERROR_INVALID for an unknown
 * name, or a component whose magnitude exceeds 1e30. Call it on the simulation thread. */
EW_API ew_result ew_world_set_input(ew_world *world, const char *name, ew_vec3 value);

#endif
