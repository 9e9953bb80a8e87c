/* The image and mesh files that a scene's effects use. */
#ifndef HOST_SCENE_ASSETS_H
#define HOST_SCENE_ASSETS_H

#include "host/geometry.h"

/* The asset is an image if `image.pixels` is set, and otherwise a mesh. */
typedef struct host_scene_asset {
    ew_image_desc image;
    host_geometry mesh;
} host_scene_asset;

typedef EW_ARRAY(host_scene_asset) host_scene_assets;

/* Reads an image file as RGBA8. The caller frees `desc->pixels`, even if this fails. */
ew_result host_read_image(const char *path, ew_image_desc *desc, ew_error *error);

/* Loads every asset of `state`, without a GPU. Free `assets` even if this fails. */
ew_result host_scene_assets_load(host_scene_assets *assets, const ew_scene_state *state,
                                 const char *scene_path, ew_error *error);
void host_scene_assets_free(host_scene_assets *assets);

/* Creates the scene's images, meshes, hulls and surfaces in `world`, and then its player. */
ew_result host_create_player(const host_scene_assets *assets, const host_geometry *geometry,
                             ew_scene *scene, ew_world *world, bool records_totals,
                             ew_player **player, ew_error *error);

#endif
