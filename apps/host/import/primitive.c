#include "host/import/primitive.h"

#include <string.h>

static const ew_allocator heap;

static ew_vec3 transform_vector(const host_affine *transform, ew_vec3 vector) {
    return ew_vec3_mul_add(
        ew_vec3_mul_add(ew_vec3_scale(transform->x, vector.x), transform->y, vector.y),
        transform->z, vector.z);
}

static ew_vec3 transform_point(const host_affine *transform, ew_vec3 point) {
    return ew_vec3_add(transform_vector(transform, point), transform->origin);
}

static bool is_mirroring(const host_affine *transform) {
    return ew_dot(transform->x, ew_cross(transform->y, transform->z)) < 0;
}

/* The cofactor matrix equals the inverse transpose times the determinant. */
static ew_vec3 transform_normal(const host_affine *transform, ew_vec3 normal) {
    const host_affine cofactors = {ew_cross(transform->y, transform->z),
                                   ew_cross(transform->z, transform->x),
                                   ew_cross(transform->x, transform->y)};
    normal = ew_normalize(transform_vector(&cofactors, normal));
    return isfinite(ew_length(normal)) ? ew_vec3_scale(normal, is_mirroring(transform) ? -1 : 1)
                                       : (ew_vec3){};
}

host_affine host_affine_mul(const host_affine *second, const host_affine *first) {
    return (host_affine){transform_vector(second, first->x), transform_vector(second, first->y),
                         transform_vector(second, first->z),
                         transform_point(second, first->origin)};
}

static host_affine add_scaled(const host_affine *sum, const host_affine *term, double factor) {
    return (host_affine){ew_vec3_mul_add(sum->x, term->x, factor),
                         ew_vec3_mul_add(sum->y, term->y, factor),
                         ew_vec3_mul_add(sum->z, term->z, factor),
                         ew_vec3_mul_add(sum->origin, term->origin, factor)};
}

void host_blend_joint(host_joint_blend *blend, const host_affine *joint, double weight) {
    *blend = (host_joint_blend){add_scaled(&blend->sum, joint, weight), blend->weight + weight};
}

ew_result host_primitive_reset_vertices(host_primitive *primitive, size_t vertex_count,
                                        bool is_skinned, ew_error *error) {
    EW_TRY(host_check_geometry_size(vertex_count, 0, error));
    primitive->vertices.count = vertex_count;
    primitive->blends.count = is_skinned ? vertex_count : 0;
    primitive->texture = 0;
    EW_TRY(EW_RESERVE(&heap, &primitive->vertices, vertex_count, error));
    EW_TRY(EW_RESERVE(&heap, &primitive->blends, primitive->blends.count, error));
    for (size_t i = 0; i < vertex_count; i++) {
        primitive->vertices.items[i] = (host_vertex){};
    }
    for (size_t i = 0; i < primitive->blends.count; i++) {
        primitive->blends.items[i] = (host_joint_blend){};
    }
    return EW_OK;
}

ew_result host_primitive_reset_indices(host_primitive *primitive, size_t triangle_count,
                                       ew_error *error) {
    EW_TRY(host_check_geometry_size(0, triangle_count, error));
    primitive->indices.count = 0;
    return EW_RESERVE(&heap, &primitive->indices, 3 * triangle_count, error);
}

void host_primitive_free(host_primitive *primitive) {
    ew_free(&heap, primitive->vertices.items);
    ew_free(&heap, primitive->blends.items);
    ew_free(&heap, primitive->indices.items);
}

static uint8_t to_unorm8(double value) {
    return (uint8_t)lround(255 * fmin(fmax(value, 0), 1));
}

void host_set_tint(host_vertex *vertex, ew_vec3 color) {
    vertex->tint[0] = to_unorm8(color.x);
    vertex->tint[1] = to_unorm8(color.y);
    vertex->tint[2] = to_unorm8(color.z);
}

static host_affine get_vertex_transform(const host_primitive *primitive, size_t index,
                                        const host_affine *node_transform) {
    const host_joint_blend *blend =
        primitive->blends.count > 0 ? &primitive->blends.items[index] : nullptr;
    return blend && blend->weight > 0 ? add_scaled(&(host_affine){}, &blend->sum, 1 / blend->weight)
                                      : *node_transform;
}

static ew_result append_vertex(host_geometry *geometry, const host_vertex *source,
                               const host_affine *transform, ew_error *error) {
    const ew_vec3 position = transform_point(transform, ew_from_vec3f(source->position));
    if (!(ew_length(position) < 1e30)) {
        return EW_FAIL(error, EW_ERROR_INVALID, "the position of a vertex is not finite");
    }
    host_vertex vertex = host_make_imported_vertex(ew_to_vec3f(position));
    vertex.normal = ew_to_vec3f(transform_normal(transform, ew_from_vec3f(source->normal)));
    vertex.texture_uv = source->texture_uv;
    memcpy(vertex.tint, source->tint, sizeof vertex.tint);
    geometry->vertices.items[geometry->vertices.count++] = vertex;
    return EW_OK;
}

/* Assigns `texture` to the next `index_count` indices of `geometry`. */
static ew_result add_part(host_geometry *geometry, size_t index_count, uint32_t texture,
                          ew_error *error) {
    const uint32_t first_index = (uint32_t)geometry->indices.count;
    if (texture == 0) {
        return EW_OK;
    }
    EW_TRY(EW_RESERVE(&heap, &geometry->parts, geometry->parts.count + 1, error));
    host_part *end = &geometry->parts.items[geometry->parts.count];
    if (geometry->parts.count > 0 && end[-1].texture == texture &&
        end[-1].end_index == first_index) {
        end[-1].end_index += (uint32_t)index_count;
    } else {
        *end = (host_part){first_index, first_index + (uint32_t)index_count, texture};
        geometry->parts.count++;
    }
    return EW_OK;
}

ew_result host_append_primitive(host_geometry *geometry, const host_primitive *primitive,
                                const host_affine *transform, ew_error *error) {
    const size_t index_count = primitive->indices.count;
    if (index_count == 0) {
        return EW_OK;
    }
    EW_TRY(host_geometry_reserve(geometry, primitive->vertices.count, index_count / 3, error));
    EW_TRY(add_part(geometry, index_count, primitive->texture, error));
    const uint32_t first_vertex = (uint32_t)geometry->vertices.count;
    for (size_t i = 0; i < primitive->vertices.count; i++) {
        const host_affine vertex_transform = get_vertex_transform(primitive, i, transform);
        EW_TRY(append_vertex(geometry, &primitive->vertices.items[i], &vertex_transform, error));
    }
    for (size_t i = 0; i < index_count; i += 3) {
        const uint32_t *corners = &primitive->indices.items[i];
        const host_affine corner_transform = get_vertex_transform(primitive, corners[0], transform);
        const bool is_reversed = is_mirroring(&corner_transform);
        const size_t order[] = {0, is_reversed ? 2 : 1, is_reversed ? 1 : 2};
        for (size_t j = 0; j < 3; j++) {
            geometry->indices.items[geometry->indices.count++] = first_vertex + corners[order[j]];
        }
    }
    return EW_OK;
}
