#include "host/scene_assets.h"

#include <stdlib.h>

static const ew_allocator heap;

ew_result host_scene_assets_load(host_scene_assets *assets, const ew_scene_state *state,
                                 const char *scene_path, ew_error *error) {
    EW_TRY(EW_RESERVE(&heap, assets, state->asset_count, error));
    for (size_t i = 0; i < state->asset_count; i++) {
        const ew_scene_asset *asset = &state->assets[i];
        host_scene_asset *loaded_asset = &assets->items[assets->count++];
        char path[HOST_PATH_SIZE];
        ew_result result = host_resolve_path(scene_path, asset->path, path, error);
        if (result == EW_OK) {
            result = asset->is_mesh ? host_geometry_import(&loaded_asset->mesh, path, false, error)
                                    : host_read_image(path, &loaded_asset->image, error);
        }
        if (result != EW_OK) {
            return EW_FAIL(error, result, "%s: %s", asset->place, error->message);
        }
    }
    return EW_OK;
}

void host_scene_assets_free(host_scene_assets *assets) {
    for (size_t i = 0; i < assets->count; i++) {
        free((void *)assets->items[i].image.pixels);
        host_geometry_free(&assets->items[i].mesh);
    }
    ew_free(&heap, assets->items);
    *assets = (host_scene_assets){};
}

static ew_result create_asset(const host_scene_asset *loaded_asset, ew_world *world, ew_asset *id) {
    if (loaded_asset->image.pixels) {
        return ew_image_create(world, &loaded_asset->image, id);
    }
    const ew_mesh_desc desc =
        host_geometry_get_mesh(&loaded_asset->mesh, 0, loaded_asset->mesh.indices.count / 3);
    return ew_mesh_create(world, &desc, id);
}

static ew_result create_shapes(const host_geometry *geometry, const ew_scene_state *state,
                               ew_world *world, ew_hull *hulls, ew_surface *surfaces,
                               ew_error *error) {
    for (size_t i = 0; i < state->body_count; i++) {
        const ew_scene_body *body = &state->bodies[i];
        const bool has_surface = body->collider && body->collider->shape == EW_COLLIDER_SURFACE;
        if (!body->is_hull && !has_surface) {
            continue;
        }
        const host_body_mesh *body_mesh = &geometry->meshes.items[i];
        const ew_mesh_desc mesh = host_geometry_get_mesh(geometry, body_mesh->lods[0].first_index,
                                                         body_mesh->lods[0].triangle_count);
        const ew_surface_desc surface = {body->terrain.heights ? (ew_mesh_desc){} : mesh,
                                         body->terrain};
        ew_result result = body->is_hull ? ew_hull_create(world, &mesh, &hulls[i]) : EW_OK;
        result = result == EW_OK && has_surface ? ew_surface_create(world, &surface, &surfaces[i])
                                                : result;
        if (result != EW_OK) {
            return EW_FAIL(error, result, "%s: %s", body->solid_place, ew_world_error(world));
        }
    }
    return EW_OK;
}

ew_result host_create_player(const host_scene_assets *assets, const host_geometry *geometry,
                             ew_scene *scene, ew_world *world, bool records_totals,
                             ew_player **player, ew_error *error) {
    const ew_scene_state *state = ew_scene_at(scene, 0);
    ew_asset ids[EW_MAX_SCENE_ASSETS];
    for (size_t i = 0; i < assets->count; i++) {
        const ew_result result = create_asset(&assets->items[i], world, &ids[i]);
        if (result != EW_OK) {
            return EW_FAIL(error, result, "%s: %s", state->assets[i].place, ew_world_error(world));
        }
    }
    ew_hull *hulls = calloc(state->body_count + 1, sizeof *hulls);
    ew_surface *surfaces = calloc(state->body_count + 1, sizeof *surfaces);
    ew_result result = hulls && surfaces
                           ? create_shapes(geometry, state, world, hulls, surfaces, error)
                           : ew_out_of_memory(error);
    if (result == EW_OK) {
        result = ew_player_create(
            scene, world, (ew_scene_props){ids, hulls, surfaces, records_totals}, player, error);
    }
    free(hulls);
    free(surfaces);
    return result;
}
