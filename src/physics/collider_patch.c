#include "physics/collider_patch.h"

/* In radians per step. A patch moves along a chord, which beyond this rotation is less precise than
 * floats are. */
static constexpr double MAX_PATCH_ROTATION = 2e-3;
static constexpr double PLANE_EXTENT = 1e30;

ew_result ew_large_collider_list_add(ew_large_collider_list *list, const ew_allocator *allocator,
                                     const ew_collider_state *collider, uint32_t slot,
                                     const ew_sweep *sweep, double duration, ew_error *error) {
    const bool is_large = collider->shape_type == EW_SHAPE_TYPE_PLANE ||
                          ew_collider_get_bounding_radius(collider) > EW_MIN_PATCH_DISTANCE;
    if (is_large && ew_length(sweep->pivot.spin) * duration <= MAX_PATCH_ROTATION) {
        EW_TRY(EW_RESERVE(allocator, list, list->count + 1, error));
        list->items[list->count++] = (ew_large_collider){
            slot,  collider->shape_type, collider->center, collider->half_size, collider->rounding,
            *sweep};
    }
    return EW_OK;
}

static ew_vec3 convert_to_local(const ew_large_collider *collider, ew_vec3 point) {
    const ew_pose *pivot = &collider->sweep.pivot;
    return ew_vec3_sub(
        ew_rotate(ew_quat_conjugate(pivot->rotation), ew_vec3_sub(point, pivot->position)),
        collider->sweep.center);
}

/* The collider's bounds without its rounding, relative to a point in its local space. */
typedef struct relative_bounds {
    ew_vec3 min, max;
    ew_vec3 nearest; /* Their nearest point. */
} relative_bounds;

static relative_bounds get_relative_bounds(const ew_large_collider *collider, ew_vec3 point) {
    const ew_vec3 center = ew_vec3_sub(collider->center, point);
    relative_bounds bounds = {ew_vec3_sub(center, collider->half_size),
                              ew_vec3_add(center, collider->half_size)};
    if (collider->shape_type == EW_SHAPE_TYPE_PLANE) {
        bounds.min = ew_vec3_splat(-PLANE_EXTENT);
        bounds.max = (ew_vec3){PLANE_EXTENT, center.y, PLANE_EXTENT};
    }
    bounds.nearest = ew_vec3_min(ew_vec3_max((ew_vec3){}, bounds.min), bounds.max);
    return bounds;
}

static ew_collider_patch make_patch(const ew_large_collider *collider, ew_vec3 site,
                                    ew_vec3 scene_velocity, double duration) {
    const ew_pose *pivot = &collider->sweep.pivot;
    /* The anchor is exact as a float, so that the GPU can subtract it from a surface's vertices. */
    const ew_vec3f rounded_anchor = ew_to_vec3f(convert_to_local(collider, site));
    const ew_vec3 anchor = ew_from_vec3f(rounded_anchor);
    const ew_vec3 arm = ew_rotate(pivot->rotation, ew_vec3_add(anchor, collider->sweep.center));
    const ew_vec3 tangent = ew_cross(pivot->spin, arm);
    const ew_vec3 chord_velocity =
        ew_vec3_mul_add(tangent, ew_cross(pivot->spin, tangent), duration / 2);
    const relative_bounds bounds = get_relative_bounds(collider, anchor);
    const double core_distance = ew_length(bounds.nearest);
    return (ew_collider_patch){
        .pivot = ew_to_vec3f(ew_vec3_add(ew_vec3_sub(pivot->position, site), arm)),
        .slot = collider->slot,
        .velocity =
            ew_to_vec3f(ew_vec3_add(ew_vec3_sub(pivot->velocity, scene_velocity), chord_velocity)),
        .anchor = rounded_anchor,
        .min = ew_to_vec3f(bounds.min),
        .max = ew_to_vec3f(bounds.max),
        .power =
            (float)((core_distance - collider->rounding) * (core_distance + collider->rounding)),
    };
}

uint32_t ew_make_collider_patches(const ew_large_collider_list *list, ew_vec3 site,
                                  ew_vec3 scene_velocity, double duration,
                                  ew_collider_patch patches[EW_MAX_PATCHES]) {
    struct {
        const ew_large_collider *collider;
        double distance;
    } nearest[EW_MAX_PATCHES + 1]; /* In order of distance. The last is scratch storage. */
    uint32_t count = 0;
    for (size_t i = 0; i < list->count; i++) {
        const ew_large_collider *collider = &list->items[i];
        const ew_vec3 point = convert_to_local(collider, site);
        if (ew_length(point) <= EW_MIN_PATCH_DISTANCE) {
            continue;
        }
        const double distance =
            ew_length(get_relative_bounds(collider, point).nearest) - collider->rounding;
        uint32_t index = count;
        for (; index > 0 && nearest[index - 1].distance > distance; index--) {
            nearest[index] = nearest[index - 1];
        }
        nearest[index].collider = collider;
        nearest[index].distance = distance;
        count += count < EW_MAX_PATCHES;
    }
    for (uint32_t i = 0; i < count; i++) {
        patches[i] = make_patch(nearest[i].collider, site, scene_velocity, duration);
    }
    return count;
}
