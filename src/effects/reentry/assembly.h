/* A vehicle's parts, and the measurements that follow from their support function. These cost
 * microseconds, and the outline is continuous under any rotation of the vehicle. */
#ifndef EW_EFFECTS_REENTRY_ASSEMBLY_H
#define EW_EFFECTS_REENTRY_ASSEMBLY_H

#include "core/math.h"
#include "effects/reentry/hull_pool.h"
#include "sim/pose.h"

/* All zeros has no parts. */
typedef struct ew_assembly {
    EW_ARRAY(ew_part) parts; /* Each `position` is its hull's center. Rotations are normalized. */
    /* The center of the parts' bounding sphere and their area, before `scale`. */
    ew_vec3 unscaled_center;
    double unscaled_area;
    /* Meters for each unit along the parts' axes. The members below include it. */
    ew_vec3 scale;
    ew_vec3 center;
    double radius;
    double area;
    double spacing; /* Meters between the points of the coarsest hull. */
    ew_vec3 measured_flow;
    double nose_radius; /* Cached for `measured_flow`. */
} ew_assembly;

/* On failure, `assembly` is unchanged. */
ew_result ew_assembly_set(ew_assembly *assembly, ew_hull_pool *hulls, const ew_allocator *allocator,
                          const ew_part *parts, uint32_t part_count, ew_error *error);

static inline double ew_get_max_scale(ew_vec3 scale) {
    return fmax(fabs(scale.x), fmax(fabs(scale.y), fabs(scale.z)));
}

void ew_assembly_set_scale(ew_assembly *assembly, const ew_hull_pool *hulls, ew_vec3 scale);

/* Preconditions of the calls below: `assembly` has parts, and `flow` is a unit vector downstream,
 * in their axes. */

double ew_assembly_get_nose_radius(ew_assembly *assembly, const ew_hull_pool *hulls, ew_vec3 flow);

/* The vehicle's extent along the flow, and its cross-section. */
typedef struct ew_outline {
    ew_transform transform;   /* At the foremost point's x and the cross-section's center. */
    double length;            /* To its aftmost point. */
    double radius;            /* Of a circle that bounds the cross-section. */
    double equivalent_radius; /* Of a circle of roughly the same area. */
    /* The major axis, in the y and z of `transform`, times its excess over the mean radius. */
    double elongation[2];
} ew_outline;

ew_outline ew_assembly_get_outline(const ew_assembly *assembly, const ew_hull_pool *hulls,
                                   ew_vec3 flow);

#endif
