/* The library's fog, aerial perspective and sunlight by position, for the host's own shaders. A
 * host that shades its sky and geometry with them matches the effects. See docs/atmosphere.md.
 *
 * Threads: any. */
#ifndef EMBERWAKE_MEDIUM_H
#define EMBERWAKE_MEDIUM_H

#include <emberwake/environment.h>

/* The contents of the WGSL struct EwMedium, for a uniform or storage buffer. */
typedef struct ew_medium {
    uint32_t words[48];
} ew_medium;

/* All but the last member are as in ew_world_set_lighting and ew_view. */
typedef struct ew_medium_desc {
    ew_lighting lighting; /* The planet is `lighting.sky`. */
    ew_fog fog;
    bool aerial_perspective;
    ew_vec3 camera_position; /* The shader's positions are relative to this. */
    double meters_per_unit;  /* of every length here and in the shader, or 0 for 1 */
} ew_medium_desc;

/* Returns EW_ERROR_INVALID for a value that is out of range. `error` may be NULL. */
EW_API ew_result ew_medium_compute(const ew_medium_desc *desc, ew_medium *medium, ew_error *error);

/* Writes WGSL that declares EwMedium and its functions, and no bindings. Like snprintf, it writes
 * at most `capacity` bytes, including a terminating zero, and returns the whole text's length. */
EW_API size_t ew_medium_get_wgsl(char *text, size_t capacity);

#endif
