/* A unit of WGSL: a .wgsl file that cmake/Embed.cmake embeds, or declarations that C exports with
 * EW_SHADER_HEADER (shared_types.h). shader_module.h links sources into modules. */
#ifndef EW_GPU_SHADER_SOURCE_H
#define EW_GPU_SHADER_SOURCE_H

#include <stddef.h>
#include <stdint.h>

/* A line "//! import PATH", "//! import PATH if FEATURE" or "//! import PATH unless FEATURE". */
typedef struct ew_shader_import {
    const struct ew_shader_source *source;
    uint32_t feature; /* An EW_SHADER_ bit, or 0 for an unconditional import. */
    bool is_set;      /* The import applies when `feature` has this state. */
} ew_shader_import;

typedef enum ew_shader_value_type {
    EW_SHADER_VALUE_NONE,
    EW_SHADER_VALUE_INTEGER,
    EW_SHADER_VALUE_FLOAT,
} ew_shader_value_type;

/* One line of WGSL: `prefix`, then `value` unless its type is none, then `suffix`. */
typedef struct ew_shader_declaration {
    const char *prefix, *suffix;
    ew_shader_value_type value_type;
    double value;
} ew_shader_declaration;

typedef struct ew_shader_source {
    const char *name;
    const char *text;                /* Ends with a newline. nullptr for a shader header. */
    const ew_shader_import *imports; /* Ends at a null `source`. May be nullptr. */
    const ew_shader_declaration *declarations;
    size_t declaration_count;
    bool is_user_text; /* A compile error in this source is EW_ERROR_INVALID, not a device error. */
} ew_shader_source;

#endif
