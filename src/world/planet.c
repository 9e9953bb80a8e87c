/* The public calls of planet.h that take a world. */
#include "core/fields.h"
#include "core/math.h"
#include "world/world.h"

static const ew_field planet_fields[] = {
    {EW_VECTOR(ew_planet, centre), "m", -1e15, 1e15},
    {EW_NUMBER(ew_planet, radius), "m", 1, 1e9},
    {EW_CHOICE(ew_planet, atmosphere, ew_atmosphere_names), .choices = ew_atmosphere_names},
    {EW_VECTOR(ew_planet, spin), "rad/s", -1, 1},
    {EW_NUMBER(ew_planet, mu), "m3/s2", 0, 1e24, .flags = EW_FIELD_AUTO},
    {EW_NUMBER(ew_planet, temperature), "K", 1, 5000, .flags = EW_FIELD_AUTO},
    {EW_NUMBER(ew_planet, pressure), "Pa", 0, 1e8, .flags = EW_FIELD_AUTO},
    {EW_NUMBER(ew_planet, density), "kg/m3", 0, 2000, .flags = EW_FIELD_AUTO},
    {EW_NUMBER(ew_planet, relative_humidity), "", 0, 1, .flags = EW_FIELD_AUTO},
};

static const ew_field level_fields[] = {
    {EW_NUMBER(ew_wind_level, altitude), "m", -1e15, 1e15},
    {EW_VECTOR(ew_wind_level, velocity), "m/s", -1e5, 1e5},
};

static const ew_field profile_fields[] = {{EW_VECTOR(ew_wind_profile, up), "", -1e18, 1e18}};

static bool are_planets_equal(const ew_planet *a, const ew_planet *b) {
    return ew_vec3_equal(a->centre, b->centre) && a->radius == b->radius &&
           a->atmosphere == b->atmosphere && ew_vec3_equal(a->spin, b->spin) && a->mu == b->mu &&
           a->temperature == b->temperature && a->pressure == b->pressure &&
           a->density == b->density && a->relative_humidity == b->relative_humidity;
}

static ew_result set_planet(ew_world *world, const ew_planet *planet) {
    ew_environment *environment = &world->environment;
    ew_planet converted = {};
    if (planet) {
        converted = *planet;
        converted.centre = ew_environment_to_meters(environment, planet->centre);
        converted.radius *= environment->meters_per_unit;
        EW_TRY(ew_fields_check(EW_FIELD_TABLE("planet", planet_fields), &converted, &world->error));
        converted.centre =
            ew_environment_import_position(environment, planet->centre, world->clock.time);
    }
    environment->air_field.version +=
        !are_planets_equal(&converted, &environment->air_field.planet);
    environment->air_field.planet = converted;
    if (!environment->has_host_gravity) {
        environment->gravity = planet ? (ew_vec3){} : EW_DEFAULT_GRAVITY;
        environment->planet = (ew_inertial_frame){.position = converted.centre};
        environment->mu = planet ? ew_planet_get_mu(&converted) : 0;
    }
    return EW_OK;
}

ew_result ew_world_set_planet(ew_world *world, const ew_planet *planet) {
    return EW_WORLD_CALL(world, set_planet(world, planet));
}

static ew_wind_level convert_level(const ew_environment *environment, ew_wind_level level) {
    return (ew_wind_level){level.altitude * environment->meters_per_unit,
                           ew_environment_to_meters(environment, level.velocity)};
}

static ew_result check_wind_profile(ew_world *world, const ew_wind_profile *profile) {
    ew_error *error = &world->error;
    if (profile->level_count > EW_MAX_WIND_LEVELS) {
        return EW_FAIL(error, EW_ERROR_LIMIT, "level_count is %u; it must be at most %d",
                       profile->level_count, EW_MAX_WIND_LEVELS);
    }
    EW_REQUIRE(profile->levels, error);
    EW_TRY(ew_fields_check(EW_FIELD_TABLE("wind profile", profile_fields), profile, error));
    for (uint32_t i = 0; i < profile->level_count; i++) {
        const ew_wind_level level = convert_level(&world->environment, profile->levels[i]);
        if (ew_fields_check(EW_FIELD_TABLE("level", level_fields), &level, error) != EW_OK) {
            return EW_FAIL(error, EW_ERROR_INVALID, "levels[%u]: %s", i, error->message);
        }
        if (i > 0 && profile->levels[i].altitude < profile->levels[i - 1].altitude) {
            return EW_FAIL(error, EW_ERROR_INVALID,
                           "levels[%u].altitude is %g; it must be at least the previous level's %g",
                           i, profile->levels[i].altitude, profile->levels[i - 1].altitude);
        }
    }
    return EW_OK;
}

static ew_result set_wind_profile(ew_world *world, const ew_wind_profile *profile) {
    ew_environment *environment = &world->environment;
    ew_air_field *field = &environment->air_field;
    const uint32_t level_count = profile ? profile->level_count : 0;
    EW_TRY(level_count > 0 ? check_wind_profile(world, profile) : EW_OK);
    const ew_vec3 up = level_count > 0 && ew_length(profile->up) > 0 ? ew_normalize(profile->up)
                                                                     : (ew_vec3){0, 1, 0};
    const ew_vec3 origin =
        level_count > 0 ? ew_inertial_frame_get_position(&environment->origin, world->clock.time)
                        : (ew_vec3){};
    bool is_unchanged = level_count == field->level_count && ew_vec3_equal(up, field->flat_up) &&
                        ew_vec3_equal(origin, field->flat_origin);
    for (uint32_t i = 0; i < level_count; i++) {
        const ew_wind_level level = convert_level(environment, profile->levels[i]);
        is_unchanged = is_unchanged && level.altitude == field->levels[i].altitude &&
                       ew_vec3_equal(level.velocity, field->levels[i].velocity);
        field->levels[i] = level;
    }
    field->level_count = level_count;
    field->flat_up = up;
    field->flat_origin = origin;
    field->version += !is_unchanged;
    return EW_OK;
}

ew_result ew_world_set_wind_profile(ew_world *world, const ew_wind_profile *profile) {
    return EW_WORLD_CALL(world, set_wind_profile(world, profile));
}

static ew_result get_air(ew_world *world, ew_vec3 position, ew_air *air) {
    static const ew_field position_field = {"position", 0, EW_FIELD_VECTOR, "", -1e18, 1e18};
    const ew_environment *environment = &world->environment;
    EW_REQUIRE(air, &world->error);
    EW_TRY(ew_field_check(&position_field, (double[]){position.x, position.y, position.z},
                          &world->error));
    *air = ew_environment_sample_air(
        environment, &(ew_attachment){},
        ew_environment_import_position(environment, position, world->clock.time));
    air->wind = ew_environment_export_velocity(environment, air->wind);
    return EW_OK;
}

ew_result ew_world_get_air(ew_world *world, ew_vec3 position, ew_air *air) {
    return EW_WORLD_CALL(world, get_air(world, position, air));
}
