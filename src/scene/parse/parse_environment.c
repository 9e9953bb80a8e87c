/* Reads the wind profile, and resolves the defaults that depend on other keys. */
#include "core/fields.h"
#include "core/math.h"
#include "scene/parse/sections.h"

/* A brighter sun than this is in physical units. */
static constexpr double MAX_RELATIVE_BRIGHTNESS = 1000;

static const ew_track *find_track(const ew_scene *scene, const void *member) {
    const ew_track *track = scene->tracks;
    while (track && (const char *)track->desc + track->field->offset != member) {
        track = track->next;
    }
    return track;
}

static double get_initial_altitude(const ew_scene *scene) {
    const ew_track *track = find_track(scene, &scene->state.air.altitude);
    return track ? ew_track_evaluate(track, 0).value.x : scene->state.air.altitude;
}

ew_result ew_resolve_planet(ew_reader *reader, const ew_node *map) {
    ew_scene_state *state = &reader->scene->state;
    ew_scene_planet *planet = &state->planet;
    planet->mu = map ? planet->mu : 0;
    if (planet->radius == 0) {
        return EW_OK;
    }
    if (planet->radius < 1) {
        return EW_REJECT(ew_node_get(map, "radius"), reader->error,
                         "radius is %g; it must be 0, or from 1 to 1e9 m", planet->radius);
    }
    if (!ew_node_get(map, "centre")) {
        planet->centre.y = -planet->radius - get_initial_altitude(reader->scene);
    }
    if (!ew_node_get(map, "mu")) {
        planet->mu = EW_AUTO;
        const ew_planet resolved = ew_scene_get_planet(state);
        planet->mu = ew_planet_get_mu(&resolved);
    }
    return EW_OK;
}

static ew_result read_wind_level(ew_reader *reader, const ew_node *pair, ew_wind_level *level) {
    static const ew_field altitude = {"a wind's altitude", 0, EW_FIELD_NUMBER, "m", -1e12, 1e12};
    static const ew_field velocity = {"a wind's velocity", 0, EW_FIELD_VECTOR, "m/s", -1e5, 1e5};
    if (pair->kind != EW_NODE_LIST || pair->count != 2) {
        return EW_REJECT(pair, reader->error,
                         "each item of wind_profile must be a pair [altitude, [x, y, z]]");
    }
    double values[3];
    EW_TRY(ew_read_value(reader, &pair->items[0].value, &altitude, &level->altitude));
    EW_TRY(ew_read_value(reader, &pair->items[1].value, &velocity, values));
    level->velocity = (ew_vec3){values[0], values[1], values[2]};
    return EW_OK;
}

ew_result ew_read_wind_profile(ew_reader *reader, const ew_node *list) {
    if (!list) {
        return EW_OK;
    }
    if (list->kind != EW_NODE_LIST || list->count > EW_MAX_WIND_LEVELS) {
        return EW_REJECT(list, reader->error,
                         "wind_profile must be a list of at most %d pairs [altitude, [x, y, z]]",
                         EW_MAX_WIND_LEVELS);
    }
    ew_scene *scene = reader->scene;
    ew_wind_level *levels = nullptr;
    EW_ARENA_ALLOCATE(&scene->arena, levels, list->count, reader->error);
    for (size_t i = 0; i < list->count; i++) {
        EW_TRY(read_wind_level(reader, &list->items[i].value, &levels[i]));
        if (i > 0 && levels[i].altitude < levels[i - 1].altitude) {
            return EW_REJECT(&list->items[i].value, reader->error,
                             "wind_profile must be in order of altitude, but %g follows %g",
                             levels[i].altitude, levels[i - 1].altitude);
        }
    }
    const double origin_altitude = scene->state.planet.radius > 0 ? 0 : get_initial_altitude(scene);
    for (size_t i = 0; i < list->count; i++) {
        levels[i].altitude -= origin_altitude;
    }
    scene->state.air.wind_profile = (ew_wind_profile){levels, (uint32_t)list->count};
    return EW_OK;
}

/* Returns the greatest value that the number `member` of the scene's state ever has. */
static double get_maximum(const ew_scene *scene, const double *member) {
    const ew_track *track = find_track(scene, member);
    double maximum = track ? 0 : *member;
    for (size_t i = 0; track && i < track->count; i++) {
        maximum = ew_max(maximum, track->keys[i].value.x);
    }
    return maximum;
}

ew_result ew_resolve_emission_scale(ew_reader *reader, const ew_node *root) {
    ew_scene_state *state = &reader->scene->state;
    const double brightness = get_maximum(reader->scene, &state->sun.brightness);
    const double exposure = get_maximum(reader->scene, &state->post.exposure);
    const ew_node *node = ew_node_get(root, "emission_scale");
    const double scale = state->emission_scale = ew_resolve_auto(
        state->emission_scale, brightness > MAX_RELATIVE_BRIGHTNESS ? brightness : 1);
    if (brightness > 1e4 * scale || exposure * scale > 1e6) {
        return EW_REJECT(
            node ? node : ew_node_get(root, "sun"), reader->error,
            "with an emission_scale of %g, sun.brightness (%g) must be at most %g, and "
            "post.exposure (%g) at most %g",
            scale, brightness, 1e4 * scale, exposure, 1e6 / scale);
    }
    return EW_OK;
}
