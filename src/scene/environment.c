/* Derives the camera, air, planet, lighting and fog from a scene's state. */
#include "core/fields.h"
#include "core/math.h"
#include "scene/scene.h"
#include "sim/pose.h"

static constexpr double NEAR_PLANE = 0.01;
/* The origin is a site on the planet unless its altitude is below this fraction of the radius. */
static constexpr double MIN_SITE_RADIUS_FRACTION = 0.99;
static constexpr double MAX_FIXED_SKY_DISTANCE = 400e3;
/* The constant basis function of real spherical harmonics. */
static constexpr double HARMONIC_0 = 0.28209479177387814;
static constexpr ew_vec3 WORLD_UP = {0, 1, 0};

/* Returns the world pose of `point`, which is in the axes of the camera's parent. */
static ew_pose get_camera_point(const ew_scene_state *state, ew_vec3 point) {
    ew_pose local = ew_pose_default();
    local.position = point;
    return ew_scene_compose_pose(state, state->camera.parent, &local);
}

static bool is_site(const ew_scene_planet *planet, ew_vec3 position) {
    return planet->radius > 0 && ew_length(ew_vec3_sub(position, planet->centre)) >
                                     MIN_SITE_RADIUS_FRACTION * planet->radius;
}

static ew_vec3 get_up(const ew_scene_planet *planet, ew_vec3 position) {
    return is_site(planet, position) ? ew_normalize(ew_vec3_sub(position, planet->centre))
                                     : WORLD_UP;
}

ew_vec3 ew_scene_get_site_up(const ew_scene_state *state) {
    const ew_vec3 origin = {};
    return get_up(&state->planet, is_site(&state->planet, origin)
                                      ? origin
                                      : get_camera_point(state, state->camera.target).position);
}

static double get_origin_altitude(const ew_scene_planet *planet) {
    return is_site(planet, (ew_vec3){}) ? ew_length(planet->centre) - planet->radius : 0;
}

ew_result ew_scene_get_camera(const ew_scene_state *state, double aspect, ew_camera *camera,
                              ew_error *error) {
    const ew_scene_camera *scene_camera = &state->camera;
    ew_vec3 offset = ew_vec3_sub(scene_camera->position, scene_camera->target);
    if (ew_length(offset) < 1e-9) {
        return EW_FAIL(error, EW_ERROR_INVALID, "the camera's position and target must differ");
    }
    const ew_pose eye = get_camera_point(state, scene_camera->position);
    ew_vec3 up = WORLD_UP;
    ew_quat rotation = ew_pose_default().rotation;
    if (scene_camera->parent != EW_NO_BODY) {
        const ew_scene_body *parent = &state->bodies[scene_camera->parent];
        offset = ew_vec3_mul(offset, parent->child_scale);
        up.y = copysign(1, parent->child_scale.y);
        rotation = parent->poses[0].rotation;
    } else if (!is_site(&state->planet, (ew_vec3){}) || !ew_vec3_equal(state->up, WORLD_UP)) {
        up = get_up(&state->planet, eye.position);
    }
    const ew_vec3 back = ew_normalize(offset);
    const ew_vec3 right = ew_rotate(
        ew_quat_from_rotation_vector(ew_vec3_scale(back, -scene_camera->roll * EW_DEGREE)),
        ew_vec3_scale(ew_perpendicular(back, up), -1));
    const ew_vec3 axes[] = {right, ew_cross(back, right), back};
    *camera = ew_camera_look_at(back, (ew_vec3){}, scene_camera->fov, aspect, NEAR_PLANE, 1);
    camera->position = eye.position;
    camera->velocity = eye.velocity;
    for (int row = 0; row < 3; row++) {
        const ew_vec3 axis = ew_rotate(rotation, axes[row]);
        camera->view[row] = (float)axis.x;
        camera->view[4 + row] = (float)axis.y;
        camera->view[8 + row] = (float)axis.z;
    }
    camera->projection[10] = 0;
    camera->projection[14] = (float)NEAR_PLANE;
    return EW_OK;
}

ew_planet ew_scene_get_planet(const ew_scene_state *state) {
    const ew_scene_planet *planet = &state->planet;
    const ew_scene_air *air = &state->air;
    return (ew_planet){planet->centre, planet->radius, air->atmosphere,
                       planet->spin,   planet->mu,     air->temperature,
                       air->pressure,  air->density,   air->relative_humidity};
}

ew_air ew_scene_get_air(const ew_scene_state *state) {
    const ew_scene_air *scene_air = &state->air;
    ew_air air;
    if (state->planet.radius > 0) {
        const ew_planet planet = ew_scene_get_planet(state);
        air = ew_planet_get_air(&planet, get_origin_altitude(&state->planet));
    } else {
        const ew_planet planet = ew_planet_default(scene_air->atmosphere);
        air = ew_planet_get_air(&planet, scene_air->altitude);
        air.temperature = ew_resolve_auto(scene_air->temperature, air.temperature);
        air.pressure = ew_resolve_auto(scene_air->pressure, air.pressure);
        air.density = ew_resolve_auto(scene_air->density, air.density);
        air.relative_humidity =
            ew_resolve_auto(scene_air->relative_humidity, air.relative_humidity);
    }
    air.wind = scene_air->wind;
    return air;
}

/* Returns the point at sea level over which the sun has its elevation, in a scene whose planet has
 * no radius. It is under the origin, unless the camera rides a body in flight or is far from the
 * origin. It then follows the camera, so that the sky stays that of the air's altitude. */
static ew_vec3 get_sky_anchor(const ew_scene_state *state) {
    const ew_vec3 eye = get_camera_point(state, state->camera.position).position;
    const int32_t parent = state->camera.parent;
    const double altitude = state->air.altitude;
    ew_vec3 anchor;
    if (parent != EW_NO_BODY && altitude > 0) {
        anchor = state->bodies[parent].poses[0].position;
        anchor.y -= altitude;
    } else {
        anchor = ew_vec3_scale(
            eye, ew_smoothstep(MAX_FIXED_SKY_DISTANCE, 2 * MAX_FIXED_SKY_DISTANCE, ew_length(eye)));
        anchor.y = ew_min(anchor.y, eye.y - altitude);
    }
    anchor.y = state->has_ground ? ew_min(anchor.y, state->ground.height) : anchor.y;
    return anchor;
}

static ew_sky get_sky(const ew_scene_state *state) {
    ew_sky sky = {state->planet.centre, state->planet.radius, state->air.atmosphere};
    if (sky.radius == 0 && state->has_sky) {
        sky.radius = ew_planet_default(sky.atmosphere).radius;
        sky.centre = ew_vec3_mul_add(get_sky_anchor(state), WORLD_UP, -sky.radius);
    }
    return sky;
}

ew_lighting ew_scene_get_lighting(const ew_scene_state *state) {
    const double elevation = state->sun.elevation * EW_DEGREE;
    const double azimuth = state->sun.azimuth * EW_DEGREE;
    const ew_vec3 sun = {cos(elevation) * sin(azimuth), sin(elevation),
                         cos(elevation) * cos(azimuth)};
    ew_lighting lighting = {
        .sun_direction = ew_rotate(ew_quat_from_direction(state->up), sun),
        .sun_color = ew_vec3_splat(state->sun.brightness / state->emission_scale),
        .up = state->up,
        .emission_scale = 1,
        .sky = get_sky(state),
    };
    if (lighting.sky.radius > 0) {
        lighting.harmonics[0] = ew_vec3_scale(state->ambient, 1 / HARMONIC_0);
    } else {
        lighting.sky_color = state->ambient;
    }
    return lighting;
}

ew_fog ew_scene_get_fog(const ew_scene_state *state) {
    const ew_scene_fog *fog = &state->fog;
    double base_height = 0;
    if (state->planet.radius > 0) {
        base_height = get_origin_altitude(&state->planet);
    } else if (state->has_sky) {
        base_height = -get_sky_anchor(state).y;
    }
    return fog->density > 0 ? (ew_fog){fog->color, fog->density, fog->height_falloff, base_height}
                            : (ew_fog){};
}

ew_post_settings ew_scene_get_post_settings(const ew_scene_state *state) {
    ew_post_settings settings = state->post;
    settings.exposure *= state->emission_scale;
    return settings;
}
