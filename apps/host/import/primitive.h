/* The steps that the importers of all model formats share: transforms, skinning, and appending
 * triangles to a host_geometry. */
#ifndef HOST_IMPORT_PRIMITIVE_H
#define HOST_IMPORT_PRIMITIVE_H

#include "core/math.h"
#include "host/geometry.h"

/* An affine transform, as the images of the three axes and of the origin. */
typedef struct host_affine {
    ew_vec3 x, y, z, origin;
} host_affine;

#define HOST_IDENTITY ((host_affine){{1, 0, 0}, {0, 1, 0}, {0, 0, 1}})

/* Returns the transform `first` followed by `second`. */
host_affine host_affine_mul(const host_affine *second, const host_affine *first);

/* The transform of one skinned vertex: the weighted sum of those of its joints. */
typedef struct host_joint_blend {
    host_affine sum;
    double weight;
} host_joint_blend;

void host_blend_joint(host_joint_blend *blend, const host_affine *joint, double weight);

/* Triangles with one material, in the axes of their node. */
typedef struct host_primitive {
    EW_ARRAY(host_vertex) vertices;
    EW_ARRAY(host_joint_blend) blends; /* One for each vertex, or none without a skin. */
    EW_ARRAY(uint32_t) indices;
    uint32_t texture; /* As in host_part. */
} host_primitive;

/* Sets the vertex count, and zeroes the vertices, their blends and the texture. */
ew_result host_primitive_reset_vertices(host_primitive *primitive, size_t vertex_count,
                                        bool is_skinned, ew_error *error);
/* Empties the indices, and reserves capacity for `triangle_count` triangles. */
ew_result host_primitive_reset_indices(host_primitive *primitive, size_t triangle_count,
                                       ew_error *error);
void host_primitive_free(host_primitive *primitive);

/* `color` is linear. */
void host_set_tint(host_vertex *vertex, ew_vec3 color);

/* Appends `primitive`, with each vertex moved by its joints or, if it has none, by `transform`.
 * Mirrored triangles are reversed, so that they stay counterclockwise. */
ew_result host_append_primitive(host_geometry *geometry, const host_primitive *primitive,
                                const host_affine *transform, ew_error *error);

static inline double host_srgb_to_linear(double value) {
    return value <= 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4);
}

#endif
