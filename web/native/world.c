/* World operations that JavaScript cannot perform with the public API alone. */
#include "world/world.h"
#include "binding.h"
#include "gpu/shader_module.h"
#include "host/loaded_scene.h"
#include "scene/scene.h"

#include <stdlib.h>
#include <string.h>

ew_result web_translate_shader_error(const void *compilation, const char *message,
                                     ew_error *error) {
    return ew_shader_translate_error(compilation, (WGPUStringView){message, strlen(message)},
                                     error);
}

ew_result web_post_create(WGPUDevice device, ew_post **post, ew_error *error) {
    return ew_post_create(&(ew_post_desc){.device = device}, post, error);
}

ew_result web_timer_create(WGPUDevice device, ew_timer **timer, ew_error *error) {
    return ew_timer_create(&(ew_timer_desc){.device = device, .period = 1}, timer, error);
}

void web_asset_destroy(ew_world *world, ew_asset asset, bool is_mesh) {
    (is_mesh ? ew_mesh_destroy : ew_image_destroy)(world, asset);
}

ew_result web_world_create(WGPUDevice device, bool software, double meters_per_unit,
                           host_loaded_scene *loaded_scene, ew_world **world, ew_error *error) {
    ew_world_desc desc = ew_world_desc_default(device);
    desc.hooks = ew_scene_at(loaded_scene->scene, 0)->hooks;
    desc.software = software;
    desc.meters_per_unit = meters_per_unit;
    return ew_world_create(&desc, world, error);
}

ew_result web_player_create(ew_world *world, host_loaded_scene *loaded_scene, ew_player **player,
                            ew_error *error) {
    return host_create_player(&loaded_scene->assets, &loaded_scene->geometry, loaded_scene->scene,
                              world, false, player, error);
}

ew_result web_world_apply_environment(ew_world *world, host_loaded_scene *loaded_scene,
                                      bool with_winds, ew_error *error) {
    const ew_scene_state *state = ew_scene_at(loaded_scene->scene, 0);
    if (loaded_scene->scene->tracks) {
        return EW_FAIL(error, EW_ERROR_INVALID,
                       "%s has keys, which require a scene; set it each frame",
                       loaded_scene->scene->tracks->field->name);
    }
    double *meters_per_unit = &world->environment.meters_per_unit;
    const double host_unit = *meters_per_unit;
    *meters_per_unit = 1;
    ew_result result =
        with_winds ? ew_scene_apply_winds(state, world, ew_world_clock(world).time) : EW_OK;
    result =
        result == EW_OK ? ew_world_set_particle_budget(world, state->particle_budget, 0) : result;
    result = result == EW_OK ? ew_scene_apply_environment(state, world) : result;
    *meters_per_unit = host_unit;
    /* The lighting's planet would be in the host's unit. Without one, it is the world's. */
    ew_lighting lighting = ew_scene_get_lighting(state);
    lighting.sky = (ew_sky){};
    result = result == EW_OK ? ew_world_set_lighting(world, &lighting) : result;
    return result == EW_OK ? EW_OK : EW_FAIL(error, result, "%s", ew_world_error(world));
}

ew_blast web_blast_default(void) {
    ew_blast blast = {};
    ew_fields_reset(ew_blast_fields(), &blast);
    return blast;
}

ew_result web_governor_update(const ew_governor *governor, double ms, ew_governor *next,
                              ew_error *error) {
    *next = *governor;
    return ew_governor_update(next, ms, error);
}

ew_result web_frame_get_lights(ew_world *world, ew_frame frame, uint32_t capacity,
                               web_lights *result) {
    static ew_light lights[EW_MAX_LIGHTS];
    result->lights = lights;
    return ew_frame_get_lights(world, frame, lights, capacity, &result->light_count);
}

bool web_frame_has_drawn(ew_world *world, ew_frame frame, uint32_t view_count) {
    ew_frame_record record;
    if (ew_frame_get_record(world, frame, &record) != EW_OK) {
        return false;
    }
    bool has_drawn = false;
    for (uint32_t i = 1; i <= view_count && i <= record.view_count; i++) {
        has_drawn |= record.views[record.view_count - i].outcome == EW_VIEW_DRAWN;
    }
    return has_drawn;
}

uint32_t web_frame_count_views(ew_world *world, ew_frame frame) {
    ew_frame_record record;
    return ew_frame_get_record(world, frame, &record) == EW_OK ? record.view_count : 0;
}

const char *web_get_medium_wgsl(void) {
    static char *text;
    const size_t size = ew_medium_get_wgsl(nullptr, 0) + 1;
    text = text ? text : malloc(size);
    ew_medium_get_wgsl(text, text ? size : 0);
    return text;
}
