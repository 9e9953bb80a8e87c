/* The field tables of all scene sections other than effects. */
#include "core/fields.h"
#include "scene/scene.h"
#include "sim/air_field.h"

static constexpr double MAX_COORDINATE = 1e15;
#define DEFINE_TABLE(symbol, name, fields) \
    const ew_field_table symbol = {name, fields, EW_COUNT(fields)}

/* clang-format off */
static const ew_field root[] = {
    {EW_INTEGER(ew_scene_state, seed), "", 0, UINT32_MAX, {0},
     "The seed of all random values.", EW_FIELD_FIXED},
    {EW_NUMBER(ew_scene_state, time), "s", 0, EW_MAX_SECONDS, {0},
     "The time of a still image, and the start time of a video.", EW_FIELD_FIXED},
    {EW_VECTOR(ew_scene_state, gravity), "m/s2", -1e6, 1e6, {0, -9.80665, 0},
     "Accelerates particles. In a scene with a `planet` its default is zero."},
    {EW_INTEGER(ew_scene_state, particle_budget), "", 0, EW_MAX_PARTICLES, {EW_MAX_PARTICLES},
     "The maximum number of allocated particles; see `priority`.", EW_FIELD_FIXED},
    {EW_INTEGER(ew_scene_state, substeps), "", 1, 64, {1},
     "The number of integration and collision substeps per step for physical particles.", EW_FIELD_FIXED},
    {EW_COLOR(ew_scene_state, background), "", 0, 1e4, {0, 0, 0},
     "A linear color, or the word `sky` for the sky at the air's altitude."},
    {EW_COLOR(ew_scene_state, ambient), "", 0, 1e4, {0.03, 0.035, 0.045},
     "Ambient light on bodies, the ground and lit effects, added to the sky's. Under a sky, its default fades at dusk."},
    {EW_NUMBER(ew_scene_state, emission_scale), "", 1e-6, 1e9, {EW_AUTO},
     "The radiance that 1 stands for in every color and brightness but the sun's. By default it is 1, or the sun's `brightness` if that exceeds 1000.",
     EW_FIELD_FIXED | EW_FIELD_AUTO},
};

static const ew_field air[] = {
    {EW_CHOICE(ew_scene_air, atmosphere, ew_atmosphere_names), {EW_ATMOSPHERE_EARTH},
     "That of the air and the sky. It is also the default preset of re-entries.", EW_FIELD_FIXED, ew_atmosphere_names},
    {EW_NUMBER(ew_scene_air, altitude), "m", -5000, 1e12, {0},
     "Geometric altitude in that atmosphere. It applies to the whole scene or, with a planet's `radius`, to the origin."},
    {EW_NUMBER(ew_scene_air, temperature), "K", 1, 5000, {EW_AUTO},
     "Overrides the atmosphere's value, as for another planet.", EW_FIELD_AUTO},
    {EW_NUMBER(ew_scene_air, pressure), "Pa", 0, 1e8, {EW_AUTO},
     "Overrides the atmosphere's value. Plumes depend on it.", EW_FIELD_AUTO},
    {EW_NUMBER(ew_scene_air, density), "kg/m3", 0, 2000, {EW_AUTO},
     "Overrides the atmosphere's value. Heating depends on it.", EW_FIELD_AUTO},
    {EW_VECTOR(ew_scene_air, wind), "m/s", -1e5, 1e5, {0, 0, 0},
     "The air's velocity. It adds to the `wind_profile`."},
    {EW_NUMBER(ew_scene_air, relative_humidity), "", 0, 1, {EW_AUTO},
     "Over liquid water. By default it follows a typical profile.", EW_FIELD_AUTO},
};

static const ew_field camera[] = {
    {EW_VECTOR(ew_scene_camera, position), "m", -MAX_COORDINATE, MAX_COORDINATE, {0, 2, 14},
     "In the parent's axes, if it has one."},
    {EW_VECTOR(ew_scene_camera, target), "m", -MAX_COORDINATE, MAX_COORDINATE, {0, 0, 0},
     "The point at the image's center, in the same axes as `position`."},
    {EW_NUMBER(ew_scene_camera, fov), "degrees", 0.001, 170, {40},
     "The vertical field of view."},
    {EW_NUMBER(ew_scene_camera, roll), "degrees", -1e6, 1e6, {0},
     "Banks the camera to its right, so that the image turns counterclockwise."},
};

static const ew_field fog[] = {
    {EW_COLOR(ew_scene_fog, color), "", 0, 1e4, {0.5, 0.6, 0.7},
     "The radiance of opaque fog."},
    {EW_NUMBER(ew_scene_fog, density), "1/m", 0, 1000, {0},
     "Its extinction at Y = 0 or, in planet-centered coordinates, at the surface."},
    {EW_NUMBER(ew_scene_fog, height_falloff), "1/m", 0, 10, {0},
     "The density falls exponentially with height at this rate."},
};

static const ew_field sun[] = {
    {EW_NUMBER(ew_scene_sun, elevation), "degrees", -90, 90, {40},
     "The angle above the horizontal, which on a planet is the local one. Under a sky, -3 is twilight and -15 is night."},
    {EW_NUMBER(ew_scene_sun, azimuth), "degrees", -1e6, 1e6, {40},
     "The angle from +Z toward +X."},
    {EW_NUMBER(ew_scene_sun, brightness), "", 0, 1e9, {1},
     "The radiance of a white surface that faces it above the atmosphere."},
};

static const ew_field ground[] = {
    {EW_NUMBER(ew_scene_ground, height), "m", -MAX_COORDINATE, MAX_COORDINATE, {0},
     "The Y of an infinite horizontal plane or, with a planet's `radius`, the altitude of a sphere."},
    {EW_COLOR(ew_scene_ground, color), "", 0, 1, {0.22, 0.2, 0.17},
     "Its albedo."},
};

static const ew_field planet[] = {
    {EW_VECTOR(ew_scene_planet, centre), "m", -MAX_COORDINATE, MAX_COORDINATE, {0, -6371000, 0},
     "Particles fall toward it. With a `radius`, its default is straight below the origin, which is then at the air's `altitude`.",
     EW_FIELD_FIXED},
    {EW_NUMBER(ew_scene_planet, mu), "m3/s2", 0, 1e24, {3.986004418e14},
     "Its mass times G. With a `radius`, its default suits that radius and the air's `atmosphere`.",
     EW_FIELD_FIXED},
    {EW_NUMBER(ew_scene_planet, radius), "m", 0, 1e9, {0},
     "Unless it is 0, air, wind, light and \"up\" follow each position's altitude.", EW_FIELD_FIXED},
    {EW_VECTOR(ew_scene_planet, spin), "rad/s", -1, 1, {0, 0, 0},
     "The air turns with it, for scenes in inertial axes.", EW_FIELD_FIXED},
};

static const ew_field body[] = {
    {EW_VECTOR(ew_scene_body, position), "m", -MAX_COORDINATE, MAX_COORDINATE, {0, 0, 0},
     "In the parent's axes. If keyed, its derivative adds to the velocity."},
    {EW_VECTOR(ew_scene_body, velocity), "m/s", -1e8, 1e8, {0, 0, 0},
     "Moves it from `position` at time 0. Relative to the air, it is its effects' airspeed."},
    {EW_VECTOR(ew_scene_body, rotation), "degrees", -1e6, 1e6, {0, 0, 0},
     "About the parent's X, then Y, then Z."},
    {EW_VECTOR(ew_scene_body, spin), "rad/s", -1e4, 1e4, {0, 0, 0},
     "About the parent's axes. If keyed, it should keep to one axis."},
    {EW_NUMBER(ew_scene_body, sphere), "m", 1e-4, 1e8, {1},
     "Makes it a sphere of this radius.", EW_FIELD_FIXED},
    {EW_VECTOR(ew_scene_body, box), "m", 1e-4, 1e7, {1, 1, 1},
     "Makes it a box of these full sizes.", EW_FIELD_FIXED},
    {EW_VECTOR(ew_scene_body, scale), "", -1e6, 1e6, {1, 1, 1},
     "Scales its solid or, if it has none, its children. A negative factor mirrors both.", EW_FIELD_FIXED},
    {EW_NUMBER(ew_scene_body, thickness), "m", 1e-4, 1e4, {0.1},
     "The thickness of a plate at its center.", EW_FIELD_FIXED},
    {EW_INTEGER(ew_scene_body, facets), "", 0, 256, {0},
     "From 3 up, gives a profile this many flat sides. Otherwise it is round.", EW_FIELD_FIXED},
    {EW_NUMBER(ew_scene_body, detach), "s", 0, EW_MAX_SECONDS, {EW_AUTO},
     "When it and its children leave its parent's hull. By default, when a re-entry of its own starts.",
     EW_FIELD_FIXED | EW_FIELD_AUTO},
    {EW_SWITCH(ew_scene_body, visible), {1},
     "Whether its solid is drawn.", EW_FIELD_FIXED},
    {EW_COLOR(ew_scene_body, color), "", 0, 1, {0.6, 0.6, 0.6},
     "Albedo. It multiplies a mesh's own material colors."},
    {EW_COLOR(ew_scene_body, emission), "", 0, 1e4, {0, 0, 0},
     "Its emitted radiance, which fades toward the bottom of a profile."},
    {EW_NUMBER(ew_scene_body, metal), "", 0, 1, {0},
     "0 is paint and 1 is bare metal."},
    {EW_NUMBER(ew_scene_body, roughness), "", 0.05, 1, {0.5},
     "How blurred its reflections are."},
    {EW_NUMBER(ew_scene_body, panels), "m", 0, 1e4, {0},
     "The size of the weathered panels on its surface; 0 disables them."},
    {EW_NUMBER(ew_scene_body, opacity), "", 0, 1, {1},
     "Below 1, its solid is a transparent surface, such as glass or a cloud layer."},
    {EW_NUMBER(ew_scene_body, softness), "", 0, 1, {0},
     "The fraction of a sphere's radius over which its opacity fades out. A soft body is lit as a cloud."},
};

static const ew_field copies[] = {
    {EW_INTEGER(ew_scene_copies, count), "", 1, EW_MAX_PLUMES, {1},
     "The total number of copies.", EW_FIELD_FIXED},
    {EW_VECTOR(ew_scene_copies, around), "", -1, 1, {0, 1, 0},
     "They form a ring about this axis of the parent, unless `step` or `scatter` is given.",
     EW_FIELD_FIXED | EW_FIELD_NONZERO},
    {EW_VECTOR(ew_scene_copies, step), "m", -1e9, 1e9, {0, 0, 0},
     "They form a row, this far apart.", EW_FIELD_FIXED},
    {EW_VECTOR(ew_scene_copies, scatter), "m", 0, 1e9, {0, 0, 0},
     "They are positioned at random in a box of these full sizes.", EW_FIELD_FIXED},
    {EW_NUMBER(ew_scene_copies, tilt), "degrees", 0, 180, {0},
     "Each is rotated at random by up to this angle.", EW_FIELD_FIXED},
};
/* clang-format on */

DEFINE_TABLE(ew_root_table, "scene", root);
DEFINE_TABLE(ew_air_table, "air", air);
DEFINE_TABLE(ew_camera_table, "camera", camera);
DEFINE_TABLE(ew_fog_table, "fog", fog);
DEFINE_TABLE(ew_sun_table, "sun", sun);
DEFINE_TABLE(ew_ground_table, "ground", ground);
DEFINE_TABLE(ew_planet_table, "planet", planet);
DEFINE_TABLE(ew_body_table, "body", body);
DEFINE_TABLE(ew_copies_table, "copies", copies);

const ew_field_table *const *ew_scene_tables(void) {
    static const ew_field_table *const tables[] = {
        &ew_root_table,   &ew_air_table, &ew_camera_table, &ew_sun_table,    &ew_ground_table,
        &ew_planet_table, &ew_fog_table, &ew_body_table,   &ew_copies_table, nullptr,
    };
    return tables;
}
