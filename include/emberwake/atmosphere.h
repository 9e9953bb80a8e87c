/* Fog, and a planet's atmosphere as it affects light. */
#ifndef EMBERWAKE_ATMOSPHERE_H
#define EMBERWAKE_ATMOSPHERE_H

#include <emberwake/base.h>

typedef enum ew_atmosphere {
    EW_ATMOSPHERE_EARTH,
    EW_ATMOSPHERE_MARS,
    EW_ATMOSPHERE_NONE,
} ew_atmosphere;

/* A planet that shadows, filters and reflects sunlight. A `radius` of 0 is no planet. */
typedef struct ew_sky {
    ew_vec3 centre;
    double radius;
    ew_atmosphere atmosphere;
} ew_sky;

/* Exponential fog, which may thin with height. All zeros is no fog. */
typedef struct ew_fog {
    ew_vec3 color;         /* the radiance of opaque fog, in the units of the view's color target */
    double density;        /* extinction per unit of length, at `base_height` */
    double height_falloff; /* per unit of length */
    /* Along the lighting's `up` from the origin or, with a planet, above its surface. */
    double base_height;
} ew_fog;

#endif
