/* Air that varies with position. With a planet, each plume, particle and trail point has the air
 * and the "up" of its own position. A wind profile works with or without one. Either may be set,
 * changed or removed at any time, and neither is affected by a seek or by a shift of the origin.
 *
 * Threads: the calls that take a world belong to the simulation thread (see world.h).
 *
 * Errors: each returns EW_ERROR_INVALID for a value that is out of range. */
#ifndef EMBERWAKE_PLANET_H
#define EMBERWAKE_PLANET_H

#include <emberwake/air.h>
#include <emberwake/atmosphere.h>
#include <emberwake/fields.h>

/* A sphere with an atmosphere. Its centre is at rest in the world's first frame of reference, so
 * it recedes from a host that has added a velocity with ew_world_shift_origin. */
typedef struct ew_planet {
    ew_vec3 centre;
    double radius; /* of altitude 0; from 1 m to 1e9 m */
    ew_atmosphere atmosphere;
    /* rad/s about the world's axes. The air turns with it. Leave it zero if the host's axes turn
     * with the planet. */
    ew_vec3 spin;
    /* m3/s2: its mass times G, which is the world's gravity unless the host has called
     * ew_world_set_gravity. EW_AUTO is that of the Earth, of Mars or, with no atmosphere, of the
     * Moon. For a radius more than 1% from theirs, it keeps their surface gravity instead. */
    double mu;
    /* The values at altitude 0, as in ew_air, or EW_AUTO for the atmosphere's own. Each scales that
     * quantity at every altitude. */
    double temperature, pressure, density;
    double relative_humidity; /* at every altitude, or EW_AUTO for the atmosphere's own profile */
} ew_planet;

#define EW_MAX_WIND_LEVELS 64

typedef struct ew_wind_level {
    double altitude;
    ew_vec3 velocity; /* in world axes */
} ew_wind_level;

/* Wind that is linear in altitude between levels, and constant beyond the first and the last.
 * Altitudes must not decrease; two equal ones make a step. */
typedef struct ew_wind_profile {
    const ew_wind_level *levels;
    uint32_t level_count;
    /* Without a planet, altitude is measured along `up` from the host's origin at the time of the
     * call. All zeros is +Y. */
    ew_vec3 up;
} ew_wind_profile;

/* Returns the Earth, Mars or, for EW_ATMOSPHERE_NONE, the Moon, in meters. Its surface passes
 * through the origin, where up is +Y. Safe on any thread. */
EW_API ew_planet ew_planet_default(ew_atmosphere atmosphere);

/* Returns the `mu` of `planet`, with EW_AUTO resolved. `planet->radius` must be in meters. Safe on
 * any thread. */
EW_API double ew_planet_get_mu(const ew_planet *planet);

/* Returns the still air of `planet` at `altitude`, in meters. Safe on any thread. */
EW_API ew_air ew_planet_get_air(const ew_planet *planet, double altitude);

/* Copies `planet`, or removes the planet if it is NULL. It applies from the next step and the next
 * published frame. Of the air of ew_world_set_air, only the wind then applies. The air of
 * ew_body_set_air takes precedence over both the planet and the wind profile. */
EW_API ew_result ew_world_set_planet(ew_world *world, const ew_planet *planet);

/* Copies `profile`, which adds to the wind of ew_world_set_air. NULL, or a `level_count` of 0,
 * removes it. Returns EW_ERROR_LIMIT beyond EW_MAX_WIND_LEVELS. */
EW_API ew_result ew_world_set_wind_profile(ew_world *world, const ew_wind_profile *profile);

/* Sets `air` to the world's air at `position`, at the clock's time. */
EW_API ew_result ew_world_get_air(ew_world *world, ew_vec3 position, ew_air *air);

#endif
