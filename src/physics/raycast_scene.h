/* Finds a ray's nearest hit among all colliders. */
#ifndef EW_PHYSICS_RAYCAST_SCENE_H
#define EW_PHYSICS_RAYCAST_SCENE_H

#include "physics/colliders.h"

/* The colliders' poses and BVH at `time`, cached for further queries at that time. */
typedef struct ew_raycast_cache {
    ew_ticks time;
    uint64_t
        version; /* The collider version plus the pose version plus 1; 0 if the cache is invalid. */
    EW_ARRAY(ew_pose) poses;
    EW_ARRAY(uint32_t) planes;
    ew_vec3 origin; /* The origin of the BVH's coordinates. */
    ew_cached_bvh bvh;
} ew_raycast_cache;

/* With `is_plume`, this ignores colliders without `stops_plumes`. Precondition: `query` is valid,
 * and in the world's initial frame of reference. */
ew_result ew_raycast_scene(ew_raycast_cache *cache, const ew_colliders *colliders,
                           const ew_support_query *query, bool is_plume, ew_support *support,
                           ew_error *error);
void ew_raycast_cache_free(ew_raycast_cache *cache, const ew_allocator *allocator);

#endif
