#include "assets/mesh.h"

static ew_result read_corner(const ew_mesh_desc *desc, size_t corner, ew_vec3 *position,
                             ew_error *error) {
    const uint32_t index = desc->indices[corner];
    if (index >= desc->vertex_count) {
        return EW_FAIL(error, EW_ERROR_INVALID, "indices[%zu] is %u, but there are %zu vertices",
                       corner, index, desc->vertex_count);
    }
    *position = ew_mesh_get_vertex(desc, corner);
    return ew_length(*position) <= 1e6
               ? EW_OK
               : EW_FAIL(error, EW_ERROR_INVALID, "vertex %u must be finite, within 1e6 m", index);
}

ew_result ew_mesh_check(const ew_mesh_desc *desc, ew_error *error) {
    if (desc->triangle_count == 0) {
        return EW_FAIL(error, EW_ERROR_INVALID, "the mesh has no triangles");
    }
    if (!desc->positions || !desc->indices) {
        return EW_FAIL(error, EW_ERROR_INVALID, "the mesh's positions or indices are NULL");
    }
    double area = 0;
    for (size_t i = 0; i < 3 * desc->triangle_count; i += 3) {
        ew_vec3 corners[3];
        for (size_t j = 0; j < 3; j++) {
            EW_TRY(read_corner(desc, i + j, &corners[j], error));
        }
        area += ew_triangle_area(corners);
    }
    return area > 1e-20
               ? EW_OK
               : EW_FAIL(error, EW_ERROR_INVALID, "the mesh has no triangle with any area");
}
