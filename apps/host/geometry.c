#include "host/geometry.h"

#include "assets/mesh.h"
#include "core/name_lookup.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    ROUND_SIDE_COUNT = 64,
    MAX_SIDE_COUNT = 256, /* The maximum of a body's `facets`. */
};

/* Normals are not smoothed across a profile corner whose cosine is below this value. */
static constexpr double CREASE_COSINE = 0.85;

static const ew_allocator heap = {};

ew_result host_check_geometry_size(size_t vertex_count, size_t triangle_count, ew_error *error) {
    return vertex_count <= HOST_MAX_VERTICES && triangle_count <= HOST_MAX_TRIANGLES
               ? EW_OK
               : EW_FAIL(error, EW_ERROR_LIMIT,
                         "a scene may have %d vertices and %d triangles at most", HOST_MAX_VERTICES,
                         HOST_MAX_TRIANGLES);
}

ew_result host_geometry_reserve(host_geometry *geometry, size_t vertex_count, size_t triangle_count,
                                ew_error *error) {
    vertex_count += geometry->vertices.count;
    triangle_count += geometry->indices.count / 3;
    EW_TRY(host_check_geometry_size(vertex_count, triangle_count, error));
    EW_TRY(EW_RESERVE(&heap, &geometry->vertices, vertex_count, error));
    return EW_RESERVE(&heap, &geometry->indices, 3 * triangle_count, error);
}

static host_vertex make_vertex(ew_vec3 position, ew_vec3 normal, double u, double v) {
    return (host_vertex){
        ew_to_vec3f(position), ew_to_vec3f(normal), {(float)u, (float)v}, {255, 255, 255}, 255};
}

static void add_quad(host_geometry *geometry, const host_vertex *corners) {
    static const uint32_t order[] = {0, 1, 2, 2, 1, 3};
    for (size_t i = 0; i < EW_COUNT(order); i++) {
        geometry->indices.items[geometry->indices.count++] =
            (uint32_t)geometry->vertices.count + order[i];
    }
    memcpy(geometry->vertices.items + geometry->vertices.count, corners, 4 * sizeof *corners);
    geometry->vertices.count += 4;
}

/* Returns the normal of the segment from point `index` to the next, with the radial component in x
 * and the axial component in y. */
static ew_vec3 get_segment_normal(const double *points, size_t index) {
    const double *from = &points[2 * index];
    return ew_normalize((ew_vec3){from[3] - from[1], from[0] - from[2], 0});
}

static ew_vec3 get_profile_normal(const double *points, size_t count, size_t segment, size_t end) {
    const ew_vec3 normal = get_segment_normal(points, segment);
    if (end == 0 ? segment == 0 : segment + 2 == count) {
        return normal;
    }
    const ew_vec3 adjacent_normal =
        get_segment_normal(points, end == 0 ? segment - 1 : segment + 1);
    return ew_dot(normal, adjacent_normal) > CREASE_COSINE
               ? ew_normalize(ew_vec3_add(normal, adjacent_normal))
               : normal;
}

static ew_result add_profile(host_geometry *geometry, const double *points, size_t count,
                             size_t side_count, bool is_faceted, bool fades_emission,
                             ew_error *error) {
    EW_TRY(host_geometry_reserve(geometry, 4 * side_count * count, 2 * side_count * count, error));
    double max_radius = 0;
    double bottom = HUGE_VAL;
    double top = -HUGE_VAL;
    for (size_t i = 0; i < count; i++) {
        max_radius = ew_max(max_radius, points[2 * i]);
        bottom = ew_min(bottom, points[2 * i + 1]);
        top = ew_max(top, points[2 * i + 1]);
    }
    /* The direction of each side's edge and center. The y component stores the angle. */
    ew_vec3 radial_directions[2 * MAX_SIDE_COUNT + 1] = {};
    for (size_t i = 0; i <= 2 * side_count; i++) {
        const double angle = EW_PI * (double)i / (double)side_count;
        radial_directions[i] = (ew_vec3){sin(angle), angle, cos(angle)};
    }
    for (size_t segment = 0; segment + 1 < count; segment++) {
        const ew_vec3 normals[] = {get_profile_normal(points, count, segment, 0),
                                   get_profile_normal(points, count, segment, 1)};
        for (size_t side = 0; side < side_count; side++) {
            host_vertex corners[4];
            for (size_t i = 0; i < 4; i++) {
                const double *point = &points[2 * (segment + i / 2)];
                const ew_vec3 radial = radial_directions[2 * (side + i % 2)];
                const ew_vec3 normal_direction =
                    is_faceted ? radial_directions[2 * side + 1] : radial;
                const ew_vec3 n = normals[i / 2];
                corners[i] =
                    make_vertex((ew_vec3){point[0] * radial.x, point[1], point[0] * radial.z},
                                (ew_vec3){n.x * normal_direction.x, n.y, n.x * normal_direction.z},
                                radial.y * max_radius, point[1]);
                if (fades_emission && top > bottom) {
                    corners[i].emission_factor =
                        (uint8_t)(255 * (point[1] - bottom) / (top - bottom));
                }
            }
            add_quad(geometry, corners);
        }
    }
    return EW_OK;
}

/* If `length` is 0, the capsule is a sphere. */
static ew_result add_capsule(host_geometry *geometry, double radius, double length,
                             size_t side_count, ew_error *error) {
    double points[ROUND_SIDE_COUNT + 4] = {};
    const size_t count = side_count / 2 + 1 + (length > 0);
    for (size_t i = 0; i < count; i++) {
        const bool is_upper = length > 0 && i > side_count / 4;
        const double angle = 2 * EW_PI * (double)(i - is_upper) / (double)side_count;
        points[2 * i] = radius * sin(angle);
        points[2 * i + 1] = (is_upper ? length : -length) / 2 - radius * cos(angle);
    }
    return add_profile(geometry, points, count, side_count, false, false, error);
}

static ew_vec3 get_terrain_point(const ew_heightfield_desc *terrain, double column, double row) {
    column = ew_clamp(column, 0, terrain->columns - 1);
    row = ew_clamp(row, 0, terrain->rows - 1);
    return (ew_vec3){(column / (terrain->columns - 1) - 0.5) * terrain->width,
                     terrain->heights[(size_t)(row * terrain->columns + column)],
                     (row / (terrain->rows - 1) - 0.5) * terrain->depth};
}

static ew_result add_terrain(host_geometry *geometry, const ew_heightfield_desc *terrain,
                             ew_error *error) {
    /* This corner order splits a cell along the same diagonal as the collider. */
    static const uint32_t offsets[][2] = {{1, 0}, {0, 0}, {1, 1}, {0, 1}};
    const uint32_t cell_count = (terrain->columns - 1) * (terrain->rows - 1);
    EW_TRY(host_geometry_reserve(geometry, 4 * (size_t)cell_count, 2 * (size_t)cell_count, error));
    for (uint32_t cell = 0; cell < cell_count; cell++) {
        host_vertex corners[4];
        for (size_t i = 0; i < 4; i++) {
            const uint32_t row = cell / (terrain->columns - 1) + offsets[i][1];
            const double x = cell % (terrain->columns - 1) + offsets[i][0];
            const ew_vec3 point = get_terrain_point(terrain, x, row);
            const ew_vec3 tangent = ew_vec3_sub(get_terrain_point(terrain, x + 1, row),
                                                get_terrain_point(terrain, x - 1, row));
            const ew_vec3 bitangent = ew_vec3_sub(get_terrain_point(terrain, x, row + 1.0),
                                                  get_terrain_point(terrain, x, row - 1.0));
            corners[i] =
                make_vertex(point, ew_normalize(ew_cross(bitangent, tangent)), point.x, point.z);
        }
        add_quad(geometry, corners);
    }
    return EW_OK;
}

static ew_result add_box(host_geometry *geometry, ew_vec3 size, ew_error *error) {
    const ew_vec3 half_extents[] = {{size.x / 2, 0, 0}, {0, size.y / 2, 0}, {0, 0, size.z / 2}};
    EW_TRY(host_geometry_reserve(geometry, 24, 12, error));
    for (int face = 0; face < 6; face++) {
        const ew_vec3 center = ew_vec3_scale(half_extents[face % 3], face < 3 ? 1 : -1);
        const ew_vec3 tangent = half_extents[(face + 1) % 3];
        const ew_vec3 up = half_extents[(face + 2) % 3];
        host_vertex corners[4];
        for (int i = 0; i < 4; i++) {
            const double u = i & 1 ? 1 : -1;
            const double v = i & 2 ? 1 : -1;
            corners[i] =
                make_vertex(ew_vec3_mul_add(ew_vec3_mul_add(center, tangent, u), up, v),
                            ew_normalize(center), u * ew_length(tangent), v * ew_length(up));
        }
        add_quad(geometry, corners);
    }
    return EW_OK;
}

/* A plate is a wing or a fin: it is sharp along its outline in XY, and beveled to its full
 * thickness inside. */
static ew_result add_plate(host_geometry *geometry, const ew_scene_body *body, ew_error *error) {
    const size_t count = body->outline_count;
    EW_TRY(host_geometry_reserve(geometry, 16 * count, 8 * count, error));
    ew_vec3 centroid = {};
    for (size_t i = 0; i < count; i++) {
        centroid =
            ew_vec3_mul_add(centroid, (ew_vec3){body->outline[2 * i], body->outline[2 * i + 1], 0},
                            1 / (double)count);
    }
    for (size_t quad = 0; quad < 4 * count; quad++) {
        static const double insets[] = {0, 0.3, 1};
        const size_t band = quad / 2 % 2;
        ew_vec3 points[4];
        for (size_t i = 0; i < 4; i++) {
            const double *point = &body->outline[2 * ((quad / 4 + i % 2) % count)];
            const size_t ring = band + i / 2;
            points[i] = ew_vec3_lerp((ew_vec3){point[0], point[1], 0}, centroid, insets[ring]);
            points[i].z = ring == 0 ? 0 : body->thickness * (quad % 2 ? 0.5 : -0.5);
        }
        const ew_vec3 normal = ew_normalize(
            ew_cross(ew_vec3_sub(points[1], points[0]), ew_vec3_sub(points[2], points[0])));
        host_vertex corners[4];
        for (size_t i = 0; i < 4; i++) {
            corners[i] = make_vertex(points[i], normal, points[i].x, points[i].y);
        }
        add_quad(geometry, corners);
    }
    return EW_OK;
}

ew_result host_resolve_path(const char *scene_path, const char *name, char *path, ew_error *error) {
    const int directory_length = ew_get_directory_length(scene_path, name);
    if (snprintf(path, HOST_PATH_SIZE, "%.*s%s", directory_length, scene_path, name) >=
        HOST_PATH_SIZE) {
        return EW_FAIL(error, EW_ERROR_LIMIT, "the path of '%.100s' exceeds %d bytes", name,
                       HOST_PATH_SIZE - 1);
    }
    return EW_OK;
}

static ew_result add_mesh(host_geometry *geometry, const ew_scene_body *body,
                          const char *scene_path, ew_error *error) {
    char path[HOST_PATH_SIZE];
    EW_TRY(host_resolve_path(scene_path, body->mesh, path, error));
    return host_geometry_import(geometry, path, body->visible, error);
}

static bool is_round(const ew_scene_body *body) {
    return body->solid == EW_SOLID_SPHERE || body->solid == EW_SOLID_CAPSULE ||
           (body->solid == EW_SOLID_PROFILE && body->facets < 3);
}

/* Returns an upper bound on the radius of a round body's widest cross section. */
static double get_max_radius(const ew_scene_body *body) {
    double max_radius = body->solid == EW_SOLID_SPHERE ? body->sphere : body->capsule.x;
    for (size_t i = 0; body->solid == EW_SOLID_PROFILE && i < body->outline_count; i++) {
        max_radius = ew_max(max_radius, body->outline[2 * i]);
    }
    const ew_vec3 scale = ew_vec3_abs(body->scale);
    return max_radius *
           ew_max(ew_max(scale.x, scale.z), body->solid == EW_SOLID_PROFILE ? 0 : scale.y);
}

static ew_result add_solid(host_geometry *geometry, const ew_scene_body *body, size_t side_count,
                           const char *scene_path, ew_error *error) {
    switch (body->solid) {
    case EW_SOLID_SPHERE:
        return add_capsule(geometry, body->sphere, 0, side_count, error);
    case EW_SOLID_CAPSULE:
        return add_capsule(geometry, body->capsule.x, body->capsule.y, side_count, error);
    case EW_SOLID_TERRAIN:
        return add_terrain(geometry, &body->terrain, error);
    case EW_SOLID_BOX:
        return add_box(geometry, body->box, error);
    case EW_SOLID_PROFILE:
        return add_profile(geometry, body->outline, body->outline_count,
                           is_round(body) ? side_count : body->facets, !is_round(body), true,
                           error);
    case EW_SOLID_PLATE:
        return add_plate(geometry, body, error);
    case EW_SOLID_MESH:
        return add_mesh(geometry, body, scene_path, error);
    default:
        return EW_OK;
    }
}

/* Scales the vertices from index `first` onward, and returns their bounding radius. */
static double scale_vertices(host_geometry *geometry, size_t first, ew_vec3 scale) {
    double radius = 0;
    for (size_t i = first; i < geometry->vertices.count; i++) {
        host_vertex *vertex = &geometry->vertices.items[i];
        const ew_vec3 position = {vertex->position.x * scale.x, vertex->position.y * scale.y,
                                  vertex->position.z * scale.z};
        const ew_vec3 normal = {vertex->normal.x / scale.x, vertex->normal.y / scale.y,
                                vertex->normal.z / scale.z};
        vertex->position = ew_to_vec3f(position);
        vertex->normal = ew_to_vec3f(ew_normalize(normal));
        radius = fmax(radius, ew_length(position));
    }
    return radius;
}

static void compute_bounds(const host_geometry *geometry, host_body_mesh *mesh) {
    for (size_t i = 0; i < 3 * (size_t)mesh->lods[0].triangle_count; i++) {
        const uint32_t index = geometry->indices.items[mesh->lods[0].first_index + i];
        const ew_vec3 position = ew_from_vec3f(geometry->vertices.items[index].position);
        mesh->min = i > 0 ? ew_vec3_min(mesh->min, position) : position;
        mesh->max = i > 0 ? ew_vec3_max(mesh->max, position) : position;
    }
}

static ew_result add_body_mesh(host_geometry *geometry, const ew_scene_body *body,
                               const char *scene_path, ew_error *error) {
    /* The body may extend the last part of the previous one. */
    host_body_mesh body_mesh = {.first_part =
                                    (uint32_t)geometry->parts.count - (geometry->parts.count > 0)};
    const size_t first_vertex = geometry->vertices.count;
    for (uint32_t i = 0; i < (body->visible && is_round(body) ? HOST_LOD_COUNT : 1); i++) {
        const size_t first = geometry->indices.count;
        const size_t side_count = ROUND_SIDE_COUNT >> i;
        EW_TRY(add_solid(geometry, body, side_count, scene_path, error));
        body_mesh.lods[i] =
            (host_lod){(uint32_t)first, (uint32_t)((geometry->indices.count - first) / 3),
                       i > 0 ? get_max_radius(body) * (1 - cos(EW_PI / (double)side_count)) : 0};
        body_mesh.lod_count += body->visible && geometry->indices.count > first;
    }
    body_mesh.radius = scale_vertices(geometry, first_vertex, body->scale);
    compute_bounds(geometry, &body_mesh);
    if (body->is_hull || (body->collider && body->collider->shape == EW_COLLIDER_SURFACE)) {
        const ew_mesh_desc hull = host_geometry_get_mesh(geometry, body_mesh.lods[0].first_index,
                                                         body_mesh.lods[0].triangle_count);
        EW_TRY(ew_mesh_check(&hull, error));
    }
    geometry->meshes.items[geometry->meshes.count++] = body_mesh;
    return EW_OK;
}

ew_result host_geometry_build(host_geometry *geometry, const ew_scene_state *state,
                              const char *scene_path, ew_error *error) {
    EW_TRY(EW_RESERVE(&heap, &geometry->meshes, state->body_count, error));
    for (size_t i = 0; i < state->body_count; i++) {
        const ew_scene_body *body = &state->bodies[i];
        const ew_result result = add_body_mesh(geometry, body, scene_path, error);
        if (result != EW_OK) {
            return EW_FAIL(error, result, "%s: %s", body->solid_place, error->message);
        }
    }
    return EW_OK;
}

ew_mesh_desc host_geometry_get_mesh(const host_geometry *geometry, size_t first_index,
                                    size_t triangle_count) {
    return (ew_mesh_desc){&geometry->vertices.items[0].position.x, geometry->vertices.count,
                          sizeof(host_vertex), &geometry->indices.items[first_index],
                          triangle_count};
}

void host_geometry_free(host_geometry *geometry) {
    for (size_t i = 0; i < geometry->textures.count; i++) {
        const host_texture *texture = &geometry->textures.items[i];
        for (size_t level = 0; level < texture->level_count; level++) {
            free(texture->levels[level].texels);
        }
        free(texture->key);
    }
    ew_free(&heap, geometry->textures.items);
    ew_free(&heap, geometry->parts.items);
    ew_free(&heap, geometry->dependencies.items);
    ew_free(&heap, geometry->vertices.items);
    ew_free(&heap, geometry->indices.items);
    ew_free(&heap, geometry->meshes.items);
    *geometry = (host_geometry){};
}
