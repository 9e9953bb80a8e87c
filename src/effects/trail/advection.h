/* The motion of a trail's points after their emission. It is a function of age alone, so it is
 * independent of the step size and the frame rate. */
#ifndef EW_EFFECTS_TRAIL_ADVECTION_H
#define EW_EFFECTS_TRAIL_ADVECTION_H

#include "core/math.h"
#include "effects/trail/layout.h"
#include "sim/environment.h"

typedef struct ew_trail_point {
    ew_vec3 position; /* At age 0. */
    ew_ticks time;
    ew_vec3f wind; /* Without the planet's spin. */
    /* The fraction of the source's velocity that it keeps, or 0 if the air stops it at once. */
    float inherited_fraction;
    /* These four are as in ew_trail_knot, but `velocity` is the source's, relative to `wind`. */
    ew_vec3f velocity;
    uint32_t strength_and_density;
    ew_vec3f ejection_velocity;
    uint32_t tag;
    ew_vec3f profile_wind;   /* The wind profile's part of `wind`. */
    bool has_body_air;       /* If true, neither the planet nor the wind profile moves it. */
    bool has_planet_density; /* Its density is the planet's, and so varies along its path. */
} ew_trail_point;

/* The part of the air field that a trail's points were last advected with, and the trail's drag. */
typedef struct ew_trail_advection {
    ew_vec3 centre, spin;
    uint64_t version;
    double drag; /* Of an ejection velocity, in 1/s at sea level. */
} ew_trail_advection;

typedef struct ew_trail_motion {
    ew_vec3 position, velocity;
    /* The factor on the point's ejection for its having passed through denser or thinner air. */
    double ejection_factor;
} ew_trail_motion;

static inline ew_trail_advection ew_trail_get_advection(const ew_air_field *field, double drag) {
    return (ew_trail_advection){field->planet.centre, field->planet.spin, field->version, drag};
}

/* These convert the halves of a `strength_and_density`. A relative density is the air's divided by
 * EW_REFERENCE_DENSITY. */
uint32_t ew_encode_density(double relative_density);
double ew_decode_density(uint32_t packed);

static inline uint32_t ew_replace_strength(uint32_t packed, float strength) {
    return (packed & ~(uint32_t)UINT16_MAX) | (uint32_t)lrintf(strength * UINT16_MAX);
}

static inline double ew_decode_strength(uint32_t packed) {
    return (double)(packed & UINT16_MAX) / UINT16_MAX;
}

/* Returns the `inherited_fraction` of a point that is emitted into air of `density`. */
float ew_trail_get_inherited_fraction(double inherit_velocity, double density);

/* Returns true if the ejection of `point` can take it into other air within `life` seconds. */
bool ew_trail_point_changes_air(const ew_trail_point *point, const ew_trail_advection *advection,
                                const ew_air_field *field, double life);

/* Returns the motion of `point` at `time`, without its ejection. */
ew_trail_motion ew_trail_point_advect(const ew_trail_point *point,
                                      const ew_trail_advection *advection,
                                      const ew_environment *environment, ew_ticks time);

/* Gives `point` the wind of the environment's air field from `time` on, without moving it.
 * `previous` and `previous_field` are what it has been advected with until then. */
void ew_trail_point_update_wind(ew_trail_point *point, const ew_trail_advection *previous,
                                const ew_air_field *previous_field,
                                const ew_environment *environment, ew_ticks time);

#endif
