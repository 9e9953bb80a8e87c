/* Structs, constants and binding numbers that are declared once for both C and WGSL.
 *
 * A header declares them in C, with structs and bindings as X-macro lists:
 *
 *     #define EW_LIGHT(F, S) F(S, vec3f, color) F(S, f32, radius)
 *     EW_SHARED_STRUCT(ew_light, EW_LIGHT);
 *     enum { EW_MAX_LIGHTS = 16 };
 *     #define EW_LIGHT_BINDINGS(X) X(LIGHTS) X(LIGHT_COOKIE)
 *     enum { EW_LIGHT_BINDINGS(EW_BINDING_ENUMERATOR) };     EW_LIGHTS_BINDING = 0, ...
 *
 * One .c file exports them, and a shader then has "//! import render/light.h":
 *
 *     EW_SHADER_HEADER(ew_render_light_h, EW_WGSL_STRUCT(Light, EW_LIGHT), EW_WGSL_U32(MAX_LIGHTS),
 *                      EW_LIGHT_BINDINGS(EW_WGSL_BINDING));
 */
#ifndef EW_GPU_SHARED_TYPES_H
#define EW_GPU_SHARED_TYPES_H

#include "gpu/shader_source.h"

#include <emberwake/base.h>

typedef float ew_f32;
typedef uint32_t ew_u32;

typedef struct ew_vec2f {
    float x, y;
} ew_vec2f;

typedef struct ew_vec3f {
    float x, y, z;
} ew_vec3f;

typedef struct ew_vec4f {
    float x, y, z, w;
} ew_vec4f;

typedef struct ew_vec2u {
    uint32_t x, y;
} ew_vec2u;

typedef struct ew_vec3u {
    uint32_t x, y, z;
} ew_vec3u;

typedef struct ew_vec4u {
    uint32_t x, y, z, w;
} ew_vec4u;

typedef struct ew_mat4x4f {
    float at[16];
} ew_mat4x4f;

/* The alignment of each type in WGSL, in bytes. */
enum {
    EW_ALIGN_f32 = 4,
    EW_ALIGN_u32 = 4,
    EW_ALIGN_vec2f = 8,
    EW_ALIGN_vec2u = 8,
    EW_ALIGN_vec3f = 16,
    EW_ALIGN_vec3u = 16,
    EW_ALIGN_vec4f = 16,
    EW_ALIGN_vec4u = 16,
    EW_ALIGN_mat4x4f = 16,
};

/* The spelling of `name` in WGSL, as a string. The web build defines it to give a shorter one. */
#ifndef EW_WGSL_NAME
#define EW_WGSL_NAME(name) #name
#endif

#define EW_SHARED_MEMBER(owner, type, name) ew_##type name;
#define EW_SHARED_TEXT(owner, type, name) EW_WGSL_NAME(name) ":" #type ","
#define EW_SHARED_CHECK(owner, type, name)                        \
    static_assert(offsetof(owner, name) % EW_ALIGN_##type == 0 && \
                      sizeof(owner) % EW_ALIGN_##type == 0,       \
                  "WGSL would pad before " #name " or after the last member of " #owner);

/* Declares the C struct `name`, and checks that WGSL lays it out in the same way. */
#define EW_SHARED_STRUCT(name, members) \
    typedef struct name name;           \
    struct name {                       \
        members(EW_SHARED_MEMBER, name) \
    };                                  \
    members(EW_SHARED_CHECK, name) struct name

/* Declares ew_`name`, an array of `count` vec4f, as a type for members of shared structs. */
#define EW_SHARED_ARRAY(name, count) \
    enum {                           \
        EW_ALIGN_##name = 16         \
    };                               \
    typedef struct {                 \
        ew_vec4f at[count];          \
    } ew_##name

#define EW_BINDING_ENUMERATOR(name) EW_##name##_BINDING,

/* Defines the source that shaders import as a .h file: `symbol` is ew_ and the path with
 * underscores. The other arguments are EW_WGSL_ items, of which only the last may be a list of
 * bindings, since such a list ends with a comma. */
#define EW_SHADER_HEADER(symbol, ...)                                         \
    extern const ew_shader_source symbol;                                     \
    static const ew_shader_declaration symbol##_items[] = {__VA_ARGS__};      \
    const ew_shader_source symbol = {#symbol, .declarations = symbol##_items, \
                                     .declaration_count =                     \
                                         sizeof symbol##_items / sizeof *symbol##_items}

#define EW_WGSL_STRUCT(name, members) \
    {"struct " EW_WGSL_NAME(name) "{" members(EW_SHARED_TEXT, name), "}"}
#define EW_WGSL_ARRAY(name)                                         \
    {"alias " #name "=array<vec4f,", ">;", EW_SHADER_VALUE_INTEGER, \
     (int)(sizeof(ew_##name) / sizeof(ew_vec4f))}

/* Each exports the C constant EW_`name` as `name`: a u32, or an abstract float. */
#define EW_WGSL_U32(name) EW_WGSL_U32_AS(name, EW_##name)
#define EW_WGSL_FLOAT(name) EW_WGSL_FLOAT_AS(name, EW_##name)
#define EW_WGSL_U32_AS(name, value) \
    {"const " EW_WGSL_NAME(name) "=", "u;", EW_SHADER_VALUE_INTEGER, (value)}
#define EW_WGSL_FLOAT_AS(name, value) \
    {"const " EW_WGSL_NAME(name) "=", ";", EW_SHADER_VALUE_FLOAT, (value)}
#define EW_WGSL_BINDING(name) EW_WGSL_U32(name##_BINDING),

static inline ew_vec3 ew_from_vec3f(ew_vec3f a) {
    return (ew_vec3){a.x, a.y, a.z};
}

static inline ew_vec3f ew_to_vec3f(ew_vec3 a) {
    return (ew_vec3f){(float)a.x, (float)a.y, (float)a.z};
}

static inline ew_vec4f ew_to_vec4f(ew_vec3 a, double w) {
    return (ew_vec4f){(float)a.x, (float)a.y, (float)a.z, (float)w};
}

#endif
