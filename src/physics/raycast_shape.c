#include "physics/raycast_shape.h"

static void record_hit(ew_ray_query *ray, double distance, ew_vec3 normal) {
    if (distance >= 0 && distance <= ray->max_distance) {
        ray->max_distance = distance;
        ray->has_hit = true;
        ray->normal =
            ew_vec3_scale(ew_normalize(normal), ew_dot(normal, ray->direction) > 0 ? -1 : 1);
    }
}

/* Returns the distance to a sphere or, with `is_cylinder`, to an infinite cylinder along Y. It is
 * negative for a miss. */
static double intersect_quadric(const ew_ray_query *ray, ew_vec3 center, double radius,
                                bool is_cylinder) {
    const ew_vec3 axis_mask = {1, !is_cylinder, 1};
    const ew_vec3 offset = ew_vec3_mul(ew_vec3_sub(ray->origin, center), axis_mask);
    const ew_vec3 direction = ew_vec3_mul(ray->direction, axis_mask);
    const double length_squared = ew_max(ew_dot(direction, direction), 1e-100);
    const double nearest = -ew_dot(offset, direction) / length_squared;
    const double miss_distance = ew_length(ew_vec3_mul_add(offset, direction, nearest));
    return miss_distance <= radius ? nearest - sqrt((radius - miss_distance) *
                                                    (radius + miss_distance) / length_squared)
                                   : -1;
}

static void raycast_capsule(ew_ray_query *ray, double half_size, double radius) {
    const ew_vec3 axis_point = {0, ew_clamp(ray->origin.y, -half_size, half_size), 0};
    for (int end = -1; end <= 1 && ew_length(ew_vec3_sub(ray->origin, axis_point)) >= radius;
         end++) {
        const double distance =
            intersect_quadric(ray, (ew_vec3){0, end * half_size, 0}, radius, !end);
        const ew_vec3 point = ew_vec3_mul_add(ray->origin, ray->direction, distance);
        if (end != 0 || fabs(point.y) <= half_size) {
            record_hit(
                ray, distance,
                ew_vec3_sub(point, (ew_vec3){0, ew_clamp(point.y, -half_size, half_size), 0}));
        }
    }
}

static void raycast_box(ew_ray_query *ray, ew_vec3 half_size) {
    double span[] = {-HUGE_VAL, HUGE_VAL};
    if (ew_aabb_clip_ray(ew_vec3_scale(half_size, -1), half_size, ray->origin, ray->direction,
                         span)) {
        const ew_vec3 excess = ew_vec3_sub(
            ew_vec3_abs(ew_vec3_mul_add(ray->origin, ray->direction, span[0])), half_size);
        const double max_excess = ew_max(ew_max(excess.x, excess.y), excess.z);
        const ew_vec3 normal = {excess.x == max_excess,
                                excess.x < max_excess && excess.y == max_excess,
                                excess.x < max_excess && excess.y < max_excess};
        record_hit(ray, span[0] + max_excess / ew_max(fabs(ew_dot(normal, ray->direction)), 1e-3),
                   normal);
    }
}

/* The Moeller-Trumbore test. The edges have a tolerance, so that no ray passes between adjacent
 * triangles. */
static void raycast_triangle(ew_ray_query *ray, ew_vec3 a, ew_vec3 b, ew_vec3 c) {
    const ew_vec3 normal = ew_cross(ew_vec3_sub(b, a), ew_vec3_sub(c, a));
    const ew_vec3 offset_cross = ew_cross(ew_vec3_sub(ray->origin, a), ray->direction);
    const double determinant = -ew_dot(normal, ray->direction);
    const double u = ew_dot(ew_vec3_sub(c, a), offset_cross) / determinant;
    const double v = -ew_dot(ew_vec3_sub(b, a), offset_cross) / determinant;
    if (u >= -1e-9 && v >= -1e-9 && u + v <= 1 + 1e-9) {
        record_hit(ray, ew_dot(ew_vec3_sub(ray->origin, a), normal) / determinant, normal);
    }
}

static ew_vec3 load_vertex(const ew_word4 *row) {
    return (ew_vec3){row->floats[0], row->floats[1], row->floats[2]};
}

static void raycast_leaf(void *user, uint32_t leaf) {
    ew_ray_query *ray = user;
    for (size_t i = 0; i < leaf % EW_BVH_LEAF_STRIDE; i++) {
        const ew_word4 *vertices = &ray->vertices[3 * (leaf / EW_BVH_LEAF_STRIDE + i)];
        raycast_triangle(ray, load_vertex(&vertices[0]), load_vertex(&vertices[1]),
                         load_vertex(&vertices[2]));
    }
}

/* Visits the cells under the ray in order (a 2D DDA). */
static void raycast_heightfield(ew_ray_query *ray, const ew_surface_header *header) {
    const ew_vec3 min = ew_from_vec3f(header->min);
    const ew_vec3 max = ew_from_vec3f(header->max);
    const ew_vec3 cell_size = {(max.x - min.x) / (header->column_count - 1), 0,
                               (max.z - min.z) / (header->row_count - 1)};
    const float *heights = (const float *)(header + 1);
    const ew_vec3 direction = ray->direction;
    double span[] = {0, ray->max_distance};
    const bool overlaps = ew_aabb_clip_ray(min, max, ray->origin, direction, span);
    const ew_vec3 entry = ew_vec3_sub(ew_vec3_mul_add(ray->origin, direction, span[0]), min);
    uint32_t x = (uint32_t)ew_clamp(entry.x / cell_size.x, 0, header->column_count - 2);
    uint32_t z = (uint32_t)ew_clamp(entry.z / cell_size.z, 0, header->row_count - 2);
    while (overlaps && x < header->column_count - 1 && z < header->row_count - 1) {
        ew_vec3 vertices[4];
        for (uint32_t i = 0; i < 4; i++) {
            const uint32_t column = x + i % 2;
            const uint32_t row = z + i / 2;
            vertices[i] = (ew_vec3){min.x + column * cell_size.x,
                                    heights[(size_t)row * header->column_count + column],
                                    min.z + row * cell_size.z};
        }
        raycast_triangle(ray, vertices[0], vertices[1], vertices[3]);
        raycast_triangle(ray, vertices[0], vertices[2], vertices[3]);
        const double to_x =
            fabs(vertices[direction.x > 0].x - ray->origin.x) / (fabs(direction.x) + 1e-100);
        const double to_z = fabs(vertices[direction.z > 0 ? 2 : 0].z - ray->origin.z) /
                            (fabs(direction.z) + 1e-100);
        if (ray->has_hit || ew_min(to_x, to_z) > span[1]) {
            return;
        }
        const uint32_t step = (to_x < to_z ? direction.x : direction.z) > 0 ? 1 : UINT32_MAX;
        *(to_x < to_z ? &x : &z) += step;
    }
}

ew_ray_query ew_raycast_shape(const ew_colliders *colliders, const ew_collider_state *collider,
                              ew_ray_query ray) {
    if (collider->shape_type == EW_SHAPE_TYPE_PLANE) {
        record_hit(&ray,
                   ray.origin.y >= 0 && ray.direction.y < 0 ? -ray.origin.y / ray.direction.y : -1,
                   (ew_vec3){0, 1, 0});
    } else if (collider->desc.shape == EW_COLLIDER_BOX) {
        raycast_box(&ray, collider->half_size);
    } else if (collider->shape_type == EW_SHAPE_TYPE_ROUNDED_BOX) {
        raycast_capsule(&ray, collider->half_size.y, collider->rounding);
    } else if (collider->shape_type == EW_SHAPE_TYPE_HEIGHTFIELD) {
        raycast_heightfield(&ray,
                            ew_surface_get_header(ew_collider_get_surface(colliders, collider)));
    } else {
        const ew_surface_state *surface = ew_collider_get_surface(colliders, collider);
        ray.vertices = &surface->data.items[ew_surface_get_header(surface)->column_count];
        ew_bvh_raycast(&surface->data.items[EW_WORD4_COUNT(ew_surface_header)], ray.origin,
                       ray.direction, &ray.max_distance, raycast_leaf, &ray);
    }
    return ray;
}
