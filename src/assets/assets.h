/* The host's images and meshes, and those that the library generates. */
#ifndef EW_ASSETS_ASSETS_H
#define EW_ASSETS_ASSETS_H

#include "assets/texture_atlas.h"
#include "core/handle_pool.h"
#include "gpu/shared_types.h"

#include <emberwake/assets.h>

enum {
    EW_TRIANGLE_TEXTURE_WIDTH = 4096
};

typedef struct ew_triangle_range {
    uint32_t first, count;
} ew_triangle_range;

typedef struct ew_asset_state {
    ew_asset handle;
    /* One for the host, until it destroys the asset, and one for each layer and trail. */
    uint32_t reference_count;
    bool is_mesh;
    ew_rectangle image;
    ew_triangle_range triangles;
    double radius; /* Of a mesh, about its origin. */
} ew_asset_state;

typedef struct ew_assets {
    const ew_gpu *gpu;
    ew_handle_pool table; /* Of ew_asset_state. */
    ew_texture_atlas images, puffs;
    /* Three for each triangle. The w of its first is the cumulative fraction of its mesh's area. */
    EW_ARRAY(ew_vec4f) vertices;
    EW_ARRAY(ew_triangle_range) used_ranges; /* In ascending order. */
    bool are_vertices_dirty;
    ew_texture triangles;
    ew_asset shard; /* All zeros until it is needed. */
} ew_assets;

/* References to the textures as they were when a frame was published. */
typedef struct ew_asset_textures {
    ew_texture images, image_sums, puffs, triangles;
} ew_asset_textures;

void ew_assets_init(ew_assets *assets, const ew_gpu *gpu, uint32_t base_generation);
void ew_assets_free(ew_assets *assets);

ew_result ew_assets_add_image(ew_assets *assets, const ew_image_desc *desc, ew_asset *image,
                              ew_error *error);
ew_result ew_assets_add_mesh(ew_assets *assets, const ew_mesh_desc *desc, ew_asset *mesh,
                             ew_error *error);

/* Makes `handle` stale, and releases the host's reference. */
ew_result ew_assets_destroy(ew_assets *assets, ew_asset handle, bool is_mesh, ew_error *error);

/* `name` is the parameter that holds `handle`. A destroyed asset is found only if `handle` equals
 * `current`, which the effect uses already. */
ew_result ew_assets_find(const ew_assets *assets, ew_asset handle, ew_asset current, bool is_mesh,
                         const char *name, ew_asset_state *state, ew_error *error);

/* Each ignores a `handle` of all zeros. */
void ew_assets_retain(ew_assets *assets, ew_asset handle);
void ew_assets_release(ew_assets *assets, ew_asset handle);

/* Each generates its asset on the first call. */
ew_result ew_assets_require_puffs(ew_assets *assets, ew_error *error);
ew_result ew_assets_require_shard(ew_assets *assets, ew_error *error);

/* Brings the three textures up to date. */
ew_result ew_assets_upload(ew_assets *assets, ew_error *error);

/* Makes `textures` refer to the current ones, which it creates if they do not exist yet. */
ew_result ew_assets_share_textures(ew_assets *assets, ew_asset_textures *textures, ew_error *error);
void ew_asset_textures_free(ew_asset_textures *textures);

#endif
