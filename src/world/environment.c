/* The public calls for air, gravity, lighting, hook inputs and the host's origin. */
#include "core/fields.h"
#include "core/math.h"
#include "world/world.h"

static const ew_field air_fields[] = {
    {EW_NUMBER(ew_air, temperature), "K", 1, 5000},   {EW_NUMBER(ew_air, pressure), "Pa", 0, 1e8},
    {EW_NUMBER(ew_air, density), "kg/m3", 0, 2000},   {EW_VECTOR(ew_air, wind), "m/s", -1e9, 1e9},
    {EW_NUMBER(ew_air, relative_humidity), "", 0, 1},
};

static const ew_field gravity_fields[] = {
    {EW_VECTOR(ew_gravity, uniform), "m/s2", -1e6, 1e6},
    {EW_VECTOR(ew_gravity, centre), "m", -1e15, 1e15},
    {EW_NUMBER(ew_gravity, mu), "m3/s2", 0, 1e24},
};

static const ew_field shift_fields[] = {
    {EW_VECTOR(ew_inertial_frame, position), "m", -1e18, 1e18},
    {EW_VECTOR(ew_inertial_frame, velocity), "m/s", -1e9, 1e9},
};

ew_result ew_world_convert_air(ew_world *world, const ew_air *air, ew_air *converted) {
    EW_TRY(ew_fields_check(EW_FIELD_TABLE("air", air_fields), air, &world->error));
    *converted = *air;
    converted->wind = ew_environment_import_velocity(&world->environment, air->wind);
    return EW_OK;
}

ew_result ew_world_set_air(ew_world *world, const ew_air *air) {
    return EW_WORLD_CALL(world, ew_world_convert_air(world, air, &world->environment.air));
}

static ew_inertial_frame convert_host_frame(const ew_world *world, ew_vec3 position,
                                            ew_vec3 velocity) {
    const ew_ticks time = world->clock.time;
    return (ew_inertial_frame){time,
                               ew_environment_import_position(&world->environment, position, time),
                               ew_environment_import_velocity(&world->environment, velocity)};
}

static ew_result set_gravity(ew_world *world, const ew_gravity *gravity) {
    EW_TRY(ew_fields_check(EW_FIELD_TABLE("gravity", gravity_fields), gravity, &world->error));
    world->environment.has_host_gravity = true;
    world->environment.gravity = ew_environment_to_meters(&world->environment, gravity->uniform);
    world->environment.planet = convert_host_frame(world, gravity->centre, (ew_vec3){});
    world->environment.mu = gravity->mu;
    return EW_OK;
}

ew_result ew_world_set_gravity(ew_world *world, const ew_gravity *gravity) {
    return EW_WORLD_CALL(world, set_gravity(world, gravity));
}

ew_lighting ew_lighting_default(void) {
    return (ew_lighting){{0.5, 0.7, 0.5}, {0.9, 0.85, 0.78}, {0.1, 0.13, 0.19}, {0, 1, 0}};
}

static ew_result set_lighting(ew_world *world, const ew_lighting *lighting) {
    EW_TRY(ew_lighting_check(lighting, &world->error));
    world->lighting = *lighting;
    world->lighting.sky.centre = ew_environment_import_position(
        &world->environment, lighting->sky.centre, world->clock.time);
    world->lighting.sky.radius *= world->environment.meters_per_unit;
    return EW_OK;
}

ew_result ew_world_set_lighting(ew_world *world, const ew_lighting *lighting) {
    return EW_WORLD_CALL(world, set_lighting(world, lighting));
}

static ew_result shift_origin(ew_world *world, ew_vec3 position, ew_vec3 velocity) {
    const ew_inertial_frame shift = {0, position, velocity};
    EW_TRY(ew_fields_check(EW_FIELD_TABLE("shift", shift_fields), &shift, &world->error));
    world->environment.origin = convert_host_frame(world, position, velocity);
    world->environment.epoch++;
    return EW_OK;
}

ew_result ew_world_shift_origin(ew_world *world, ew_vec3 position, ew_vec3 velocity) {
    return EW_WORLD_CALL(world, shift_origin(world, position, velocity));
}

static ew_result set_input(ew_world *world, const char *name, ew_vec3 value) {
    EW_REQUIRE(name, &world->error);
    return ew_hooks_set_input(&world->hooks, name, value, &world->error);
}

ew_result ew_world_set_input(ew_world *world, const char *name, ew_vec3 value) {
    return EW_WORLD_CALL(world, set_input(world, name, value));
}
