/* Gravity, lighting and the host's frame of reference.
 *
 * Threads: the calls that take a world belong to the simulation thread (see world.h).
 *
 * Errors: each returns EW_ERROR_INVALID for a value that is out of range. */
#ifndef EMBERWAKE_ENVIRONMENT_H
#define EMBERWAKE_ENVIRONMENT_H

#include <emberwake/atmosphere.h>

/* The sum of a uniform field and a planet's. The default is a uniform {0, -9.80665, 0}, or the
 * gravity of the world's planet (see planet.h). */
typedef struct ew_gravity {
    ew_vec3 uniform; /* m/s2 */
    ew_vec3 centre;  /* m: of a planet, at rest */
    double mu;       /* m3/s2: its mass times G, or 0 for none. The Earth's is 3.986004418e14. */
} ew_gravity;

#define EW_HARMONIC_COUNT 9

/* The lighting of lit smoke and debris. Each color is the radiance of a white surface, in the
 * host's units, from 0 to 1e9. */
typedef struct ew_lighting {
    ew_vec3 sun_direction; /* toward the sun; any length but zero */
    ew_vec3 sun_color;     /* of a surface that faces the sun; with a planet, one in space */
    ew_vec3 sky_color;     /* of a surface in the shade */
    ew_vec3 up;            /* toward the sky; any length but zero */
    /* Further ambient light: the real spherical harmonics of the incoming radiance, in world axes.
     * The basis is orthonormal and in the order 1, y, z, x, xy, yz, 3zz - 1, xz, xx - yy. */
    ew_vec3 harmonics[EW_HARMONIC_COUNT];
    /* The radiance that an effect's brightness of 1 stands for, or 0 for 1. A host in photometric
     * units gives that of a sunlit white surface, about 30,000. It scales proxy lights too. */
    double emission_scale;
    /* With a planet, each position has its own sunlight, and its own skylight and `up` in place of
     * `sky_color` and `up`. The planet is `sky` or, if that has no radius, the world's. */
    ew_sky sky;
    bool is_uniform; /* If true, the light is the same everywhere, even with a planet. */
} ew_lighting;

/* Copies `gravity`, which applies from the next step. */
EW_API ew_result ew_world_set_gravity(ew_world *world, const ew_gravity *gravity);

/* Returns the lighting of a high sun in a blue sky. */
EW_API ew_lighting ew_lighting_default(void);
/* Copies `lighting`, which applies from the next published frame. */
EW_API ew_result ew_world_set_lighting(ew_world *world, const ew_lighting *lighting);

/* Moves the host's origin to `position`, and adds `velocity` to its velocity, at the clock's time.
 * Both are in the old frame of reference; give later poses, winds, events and cameras in the new
 * one. Earlier inputs keep their physical positions, and an effect without a parent stays in the
 * frame of reference in which it was created. No particle is rewritten. */
EW_API ew_result ew_world_shift_origin(ew_world *world, ew_vec3 position, ew_vec3 velocity);

#endif
