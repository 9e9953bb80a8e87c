/* What effects tell the renderer about the hot gas that refracts the host's image. */
#ifndef EW_RENDER_HAZE_HAZE_SOURCE_H
#define EW_RENDER_HAZE_HAZE_SOURCE_H

#include "core/memory.h"

#include <emberwake/air.h>

/* A cone of hot, turbulent gas, in world space. */
typedef struct ew_haze_source {
    ew_vec3 position, axis; /* The axis is a unit vector along the flow. */
    double length, start_radius, end_radius;
    double strength;   /* 1 for a jet's exhaust at sea level. */
    double eddy_phase; /* The number of eddies that have passed. */
} ew_haze_source;

typedef EW_ARRAY(ew_haze_source) ew_haze_source_list;

/* Returns the factor on a source's strength: refractivity is proportional to density. */
static inline double ew_get_haze_factor(const ew_air *air) {
    return air->density / 1.225;
}

#endif
