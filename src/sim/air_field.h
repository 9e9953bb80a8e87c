/* The air as a function of position: a planet's atmosphere and a wind profile. All values are in
 * meters, in the world's initial frame of reference, in which the planet is at rest. */
#ifndef EW_SIM_AIR_FIELD_H
#define EW_SIM_AIR_FIELD_H

#include <emberwake/planet.h>

/* That of ew_air_standard(0) in kg/m3, at which a `drag` has its nominal value. */
#define EW_REFERENCE_DENSITY 1.2249991558877125

/* The names of ew_atmosphere, for field tables. */
static const char *const ew_atmosphere_names[] = {"earth", "mars", "none", nullptr};

typedef struct ew_air_field {
    ew_planet planet; /* Its `radius` is 0 if there is no planet. */
    /* Without a planet, altitude is measured from `flat_origin` along the unit vector `flat_up`. */
    ew_vec3 flat_origin, flat_up;
    uint32_t level_count;
    ew_wind_level levels[EW_MAX_WIND_LEVELS];
    uint64_t version; /* Incremented by each change of the above. */
} ew_air_field;

static inline bool ew_air_field_is_uniform(const ew_air_field *field) {
    return field->planet.radius == 0 && field->level_count == 0;
}

double ew_air_field_get_altitude(const ew_air_field *field, ew_vec3 position);

/* Returns the unit gradient of the altitude. */
ew_vec3 ew_air_field_get_up(const ew_air_field *field, ew_vec3 position);

/* Returns the wind profile's velocity at `altitude`, without the planet's spin. */
ew_vec3 ew_air_field_get_profile_wind(const ew_air_field *field, double altitude);

/* Returns the velocity that the planet's spin gives the air at `position`. */
ew_vec3 ew_air_field_get_spin_wind(const ew_air_field *field, ew_vec3 position);

/* Returns the air at `position`. `uniform_air` is that of ew_world_set_air. */
ew_air ew_air_field_sample(const ew_air_field *field, const ew_air *uniform_air, ew_vec3 position);

#endif
