/* Casts a ray against one collider, in double precision. */
#ifndef EW_PHYSICS_RAYCAST_SHAPE_H
#define EW_PHYSICS_RAYCAST_SHAPE_H

#include "physics/colliders.h"

/* A ray in the collider's local space. Each hit reduces `max_distance` to its own distance. */
typedef struct ew_ray_query {
    ew_vec3 origin, direction;
    double max_distance;
    bool has_hit;
    ew_vec3 normal;
    const ew_word4 *vertices;
} ew_ray_query;

ew_ray_query ew_raycast_shape(const ew_colliders *colliders, const ew_collider_state *collider,
                              ew_ray_query ray);

#endif
