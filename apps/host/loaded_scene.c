#include "host/loaded_scene.h"

ew_result host_scene_parse(host_loaded_scene *loaded_scene, const ew_scene_source *source,
                           ew_error *error) {
    *loaded_scene = (host_loaded_scene){};
    EW_TRY(ew_scene_load(source, &loaded_scene->scene, error));
    const ew_scene_state *state = ew_scene_at(loaded_scene->scene, 0);
    for (size_t i = 0; i < state->effect_count; i++) {
        const ew_emitter_desc *desc = state->effects[i].particles;
        const ew_trail_desc *trail = state->effects[i].trail;
        loaded_scene->has_smoke |= trail && trail->blend == EW_BLEND_ALPHA;
        for (size_t j = 0; desc && j < desc->layer_count; j++) {
            const bool is_debris = desc->layers[j].sprite == EW_SPRITE_SHARD ||
                                   desc->layers[j].sprite == EW_SPRITE_MESH;
            loaded_scene->has_debris |= is_debris;
            loaded_scene->has_smoke |= !is_debris && desc->layers[j].blend == EW_BLEND_ALPHA;
        }
    }
    EW_TRY(host_scene_assets_load(&loaded_scene->assets, state, source->name, error));
    return host_geometry_build(&loaded_scene->geometry, state, source->name, error);
}

void host_scene_free(host_loaded_scene *loaded_scene) {
    host_geometry_free(&loaded_scene->geometry);
    host_scene_assets_free(&loaded_scene->assets);
    ew_scene_destroy(loaded_scene->scene);
    loaded_scene->scene = nullptr;
}
