#include "sim/air_field.h"

#include "core/math.h"

double ew_air_field_get_altitude(const ew_air_field *field, ew_vec3 position) {
    return field->planet.radius > 0
               ? ew_length(ew_vec3_sub(position, field->planet.centre)) - field->planet.radius
               : ew_dot(ew_vec3_sub(position, field->flat_origin), field->flat_up);
}

ew_vec3 ew_air_field_get_up(const ew_air_field *field, ew_vec3 position) {
    return field->planet.radius > 0 && !ew_vec3_equal(position, field->planet.centre)
               ? ew_normalize(ew_vec3_sub(position, field->planet.centre))
               : field->flat_up;
}

ew_vec3 ew_air_field_get_profile_wind(const ew_air_field *field, double altitude) {
    if (field->level_count == 0) {
        return (ew_vec3){};
    }
    uint32_t next = 0;
    while (next < field->level_count && field->levels[next].altitude <= altitude) {
        next++;
    }
    const ew_wind_level *below = &field->levels[next > 0 ? next - 1 : 0];
    if (next == 0 || next == field->level_count) {
        return below->velocity;
    }
    const ew_wind_level *above = below + 1;
    return ew_vec3_lerp(below->velocity, above->velocity,
                        (altitude - below->altitude) / (above->altitude - below->altitude));
}

ew_vec3 ew_air_field_get_spin_wind(const ew_air_field *field, ew_vec3 position) {
    return ew_cross(field->planet.spin, ew_vec3_sub(position, field->planet.centre));
}

ew_air ew_air_field_sample(const ew_air_field *field, const ew_air *uniform_air, ew_vec3 position) {
    if (ew_air_field_is_uniform(field)) {
        return *uniform_air;
    }
    const double altitude = ew_air_field_get_altitude(field, position);
    ew_air air =
        field->planet.radius > 0 ? ew_planet_get_air(&field->planet, altitude) : *uniform_air;
    air.wind =
        ew_vec3_add(ew_vec3_add(uniform_air->wind, ew_air_field_get_spin_wind(field, position)),
                    ew_air_field_get_profile_wind(field, altitude));
    return air;
}
