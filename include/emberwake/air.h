/* The air that effects move through. */
#ifndef EMBERWAKE_AIR_H
#define EMBERWAKE_AIR_H

#include <emberwake/base.h>

typedef struct ew_air {
    double temperature;       /* K, 1 to 5,000 */
    double pressure;          /* Pa, 0 (vacuum) to 1e8 */
    double density;           /* kg/m3, 0 to 2,000 */
    ew_vec3 wind;             /* m/s, in world axes */
    double relative_humidity; /* over liquid water, 0 to 1 */
    bool lacks_oxygen;        /* If true, exhaust does not burn in this air. */
} ew_air;

/* Returns the still air of the U.S. Standard Atmosphere 1976 at the geometric `altitude`, in meters
 * from -5 km up. Above 1,000 km the air thins exponentially to vacuum. The humidity is a typical
 * profile. Safe on any thread. */
EW_API ew_air ew_air_standard(double altitude);

/* Returns the still air of Mars at `altitude`, in meters, from Seiff's Viking-based summer model.
 * It is dry and lacks oxygen. Above 100 km it is only an estimate. Safe on any thread. */
EW_API ew_air ew_air_mars(double altitude);

/* Copies `air`, which applies to every effect from the next step and the next published frame. The
 * default is sea level; planet.h has air that varies with position. A trail point keeps the wind
 * that it was emitted in. Returns EW_ERROR_INVALID for a member that is out of range. Call it on
 * the simulation thread. */
EW_API ew_result ew_world_set_air(ew_world *world, const ew_air *air);

#endif
