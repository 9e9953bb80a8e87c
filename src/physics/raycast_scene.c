#include "physics/raycast_scene.h"

#include "physics/raycast_shape.h"

#include <float.h>

enum {
    RIM_RAY_COUNT = 8
};

static ew_result update_cache(ew_raycast_cache *cache, const ew_colliders *colliders, ew_ticks time,
                              ew_error *error) {
    const uint64_t version = colliders->version + colliders->environment->pose_version + 1;
    const size_t slot_count = colliders->table.slots.count;
    ew_aabb_list *boxes = &cache->bvh.boxes;
    if (cache->version == version && cache->time == time) {
        return EW_OK;
    }
    cache->version = boxes->count = cache->planes.count = 0;
    EW_TRY(EW_RESERVE(colliders->allocator, &cache->poses, slot_count, error));
    EW_TRY(EW_RESERVE(colliders->allocator, &cache->planes, slot_count, error));
    EW_TRY(EW_RESERVE(colliders->allocator, boxes, slot_count, error));
    for (uint32_t i = 0; i < slot_count; i++) {
        const ew_collider_state *collider = ew_colliders_get(colliders, i);
        if (!collider) {
            continue;
        }
        const ew_pose body =
            ew_environment_get_pose(colliders->environment, &collider->attachment, time);
        const ew_pose pose = cache->poses.items[i] = ew_pose_compose(&body, &collider->local_pose);
        if (collider->shape_type == EW_SHAPE_TYPE_PLANE) {
            cache->planes.items[cache->planes.count++] = i;
            continue;
        }
        cache->origin = boxes->count == 0 ? pose.position : cache->origin;
        boxes->items[boxes->count++] = ew_sweep_get_aabb(
            collider, &(ew_sweep){pose}, &(ew_inertial_frame){.position = cache->origin}, 0, i);
    }
    EW_TRY(ew_cached_bvh_update(&cache->bvh, colliders->allocator, error));
    cache->version = version;
    cache->time = time;
    return EW_OK;
}

typedef struct raycast_context {
    const ew_raycast_cache *cache;
    const ew_colliders *colliders;
    ew_support_query query; /* Its direction is normalized. */
    bool is_plume;
    ew_ray_query nearest;
    uint32_t index;
} raycast_context;

static void raycast_collider(void *user, uint32_t leaf) {
    raycast_context *context = user;
    const uint32_t index = leaf / EW_BVH_LEAF_STRIDE;
    const ew_collider_state *collider = ew_colliders_get(context->colliders, index);
    const ew_body ignored = context->query.ignored;
    if ((context->is_plume && !collider->desc.stops_plumes) ||
        (ignored.generation != 0 && ew_body_equal(collider->attachment.body, ignored))) {
        return;
    }
    const ew_pose *pose = &context->cache->poses.items[index];
    const ew_quat inverse_rotation = ew_quat_conjugate(pose->rotation);
    const ew_ray_query ray = ew_raycast_shape(
        context->colliders, collider,
        (ew_ray_query){
            ew_rotate(inverse_rotation, ew_vec3_sub(context->query.position, pose->position)),
            ew_rotate(inverse_rotation, context->query.direction), context->nearest.max_distance});
    if (ray.has_hit) {
        context->nearest = ray;
        context->index = index;
    }
}

/* Measures how far the surface departs from a plane over the footprint. It casts a ring of rays
 * against the normal, from a height of one footprint radius. */
static void measure_footprint(const ew_colliders *colliders, const ew_collider_state *collider,
                              const ew_ray_query *nearest, ew_support *support) {
    const double radius = support->footprint;
    const ew_vec3 normal = nearest->normal;
    const ew_vec3 ring_center =
        ew_vec3_mul_add(ew_vec3_mul_add(nearest->origin, nearest->direction, nearest->max_distance),
                        normal, radius);
    ew_vec3 radial_offset = ew_vec3_scale(ew_perpendicular(normal, (ew_vec3){1, 0, 0}), radius);
    for (int i = 0; i < RIM_RAY_COUNT && radius > 0; i++) {
        const ew_ray_query rim_ray =
            ew_raycast_shape(colliders, collider,
                             (ew_ray_query){ew_vec3_add(ring_center, radial_offset),
                                            ew_vec3_scale(normal, -1), 2 * radius});
        if (rim_ray.has_hit) {
            support->point_error =
                ew_max(support->point_error, fabs(rim_ray.max_distance - radius));
            support->normal_error = ew_max(support->normal_error,
                                           acos(ew_clamp(ew_dot(rim_ray.normal, normal), -1, 1)));
        } else {
            support->footprint = 0;
        }
        radial_offset = ew_rotate(
            ew_quat_from_rotation_vector(ew_vec3_scale(normal, 2 * EW_PI / RIM_RAY_COUNT)),
            radial_offset);
    }
}

static ew_support make_support(const raycast_context *context) {
    const ew_collider_state *collider = ew_colliders_get(context->colliders, context->index);
    const ew_pose *pose = &context->cache->poses.items[context->index];
    const ew_vec3 point = ew_vec3_mul_add(context->query.position, context->query.direction,
                                          context->nearest.max_distance);
    ew_support support = {
        .valid = true,
        .collider = {context->index,
                     context->colliders->table.slots.items[context->index].generation},
        .user = collider->desc.user,
        .point = point,
        .normal = ew_rotate(pose->rotation, context->nearest.normal),
        .velocity =
            ew_vec3_add(pose->velocity, ew_cross(pose->spin, ew_vec3_sub(point, pose->position))),
        .separation = context->nearest.max_distance,
        .footprint = context->query.footprint,
    };
    measure_footprint(context->colliders, collider, &context->nearest, &support);
    support.point_error +=
        16 * DBL_EPSILON * (ew_length(point) + ew_length(context->nearest.origin));
    support.velocity_error =
        ew_length(pose->spin) * hypot(context->query.footprint, support.point_error);
    return support;
}

ew_result ew_raycast_scene(ew_raycast_cache *cache, const ew_colliders *colliders,
                           const ew_support_query *query, bool is_plume, ew_support *support,
                           ew_error *error) {
    *support = (ew_support){};
    if (colliders->count == 0) {
        return EW_OK;
    }
    EW_TRY(update_cache(cache, colliders, query->time, error));
    raycast_context context = {cache, colliders, *query, is_plume, {.max_distance = query->reach}};
    context.query.direction = ew_normalize(query->direction);
    for (size_t i = 0; i < cache->planes.count; i++) {
        raycast_collider(&context, cache->planes.items[i] * EW_BVH_LEAF_STRIDE);
    }
    if (cache->bvh.data.count > 0) {
        ew_bvh_raycast(cache->bvh.data.items, ew_vec3_sub(query->position, cache->origin),
                       context.query.direction, &context.nearest.max_distance, raycast_collider,
                       &context);
    }
    *support = context.nearest.has_hit ? make_support(&context) : *support;
    return EW_OK;
}

void ew_raycast_cache_free(ew_raycast_cache *cache, const ew_allocator *allocator) {
    ew_free(allocator, cache->poses.items);
    ew_free(allocator, cache->planes.items);
    ew_cached_bvh_free(&cache->bvh, allocator);
}
