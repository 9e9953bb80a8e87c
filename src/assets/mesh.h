/* Reads and validates the host's vertex and index arrays. */
#ifndef EW_ASSETS_MESH_H
#define EW_ASSETS_MESH_H

#include "core/error.h"
#include "core/math.h"

#include <emberwake/assets.h>

#include <string.h>

/* Fails unless every corner can be read and is finite, and some triangle has an area. */
ew_result ew_mesh_check(const ew_mesh_desc *desc, ew_error *error);

/* `corner` is an index into `desc->indices`. */
static inline ew_vec3 ew_mesh_get_vertex(const ew_mesh_desc *desc, size_t corner) {
    float xyz[3];
    const size_t stride = desc->stride ? desc->stride : sizeof xyz;
    memcpy(xyz, (const char *)desc->positions + desc->indices[corner] * stride, sizeof xyz);
    return (ew_vec3){xyz[0], xyz[1], xyz[2]};
}

static inline double ew_triangle_area(const ew_vec3 *corners) {
    return ew_length(
               ew_cross(ew_vec3_sub(corners[1], corners[0]), ew_vec3_sub(corners[2], corners[0]))) /
           2;
}

/* Reads the three corners of triangle `index`, and returns its area. */
static inline double ew_mesh_get_triangle(const ew_mesh_desc *desc, size_t index,
                                          ew_vec3 *corners) {
    for (size_t i = 0; i < 3; i++) {
        corners[i] = ew_mesh_get_vertex(desc, 3 * index + i);
    }
    return ew_triangle_area(corners);
}

#endif
