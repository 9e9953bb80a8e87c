#include "assets/assets.h"

#include "assets/mesh.h"
#include "assets/smoke_textures.h"
#include "core/math.h"

#include <string.h>

EW_SHADER_HEADER(ew_assets_assets_h, EW_WGSL_U32(TRIANGLE_TEXTURE_WIDTH), EW_WGSL_FLOAT(PUFF_SIZE),
                 EW_WGSL_FLOAT(SUM_CELL_SIZE), EW_WGSL_FLOAT(SUM_UNIT),
                 EW_WGSL_FLOAT_AS(MAX_MIP_LEVEL, EW_ATLAS_MIP_COUNT - 1));

enum {
    MAX_ASSETS = 65536
};

void ew_assets_init(ew_assets *assets, const ew_gpu *gpu, uint32_t base_generation) {
    *assets = (ew_assets){
        .gpu = gpu,
        .table = {"asset", sizeof(ew_asset_state), MAX_ASSETS, base_generation},
        .images = {.width = EW_MAX_IMAGE_SIZE, .is_srgb = true},
        .puffs = {.width = EW_PUFF_ATLAS_SIZE},
    };
}

void ew_assets_free(ew_assets *assets) {
    const ew_allocator *allocator = &assets->gpu->allocator;
    ew_handle_pool_free(&assets->table, allocator);
    ew_texture_atlas_free(&assets->images, allocator);
    ew_texture_atlas_free(&assets->puffs, allocator);
    ew_free(allocator, assets->vertices.items);
    ew_free(allocator, assets->used_ranges.items);
    ew_texture_free(&assets->triangles);
}

static ew_result add_state(ew_assets *assets, ew_asset_state state, ew_asset *handle,
                           ew_error *error) {
    EW_TRY(ew_handle_pool_add(&assets->table, &assets->gpu->allocator, &handle->index,
                              &handle->generation, error));
    state.handle = *handle;
    state.reference_count = 1;
    *(ew_asset_state *)ew_handle_pool_get(&assets->table, handle->index) = state;
    return EW_OK;
}

ew_result ew_assets_add_image(ew_assets *assets, const ew_image_desc *desc, ew_asset *image,
                              ew_error *error) {
    if (!desc->pixels || desc->width < 1 || desc->width > EW_MAX_IMAGE_SIZE || desc->height < 1 ||
        desc->height > EW_MAX_IMAGE_SIZE) {
        return EW_FAIL(error, EW_ERROR_INVALID,
                       "the image is %ux%u; it must have pixels, from 1 to %d each way",
                       desc->width, desc->height, EW_MAX_IMAGE_SIZE);
    }
    ew_asset_state state = {};
    EW_TRY(ew_texture_atlas_add(&assets->images, &assets->gpu->allocator, desc->width, desc->height,
                                desc->pixels, &state.image, error));
    const ew_result result = add_state(assets, state, image, error);
    if (result != EW_OK) {
        ew_texture_atlas_remove(&assets->images, state.image);
    }
    return result;
}

/* Finds the first gap of `count` triangles, and returns the index in `used_ranges` that follows it.
 */
static size_t find_free_range(const ew_assets *assets, size_t count, uint32_t *first) {
    size_t index = 0;
    for (*first = 0; index < assets->used_ranges.count; index++) {
        const ew_triangle_range next = assets->used_ranges.items[index];
        if (next.first - *first >= count) {
            break;
        }
        *first = next.first + next.count;
    }
    return index;
}

/* Returns the mesh's radius. */
static double write_vertices(const ew_mesh_desc *desc, ew_vec4f *vertices) {
    double radius = 0;
    double area = 0;
    for (size_t i = 0; i < 3 * desc->triangle_count; i += 3) {
        ew_vec3 triangle[3];
        area += ew_mesh_get_triangle(desc, i / 3, triangle);
        for (size_t j = 0; j < 3; j++) {
            vertices[i + j] = ew_to_vec4f(triangle[j], 0);
            radius = ew_max(radius, ew_length(triangle[j]));
        }
        vertices[i].w = (float)area;
    }
    for (size_t i = 0; i < 3 * desc->triangle_count; i += 3) {
        vertices[i].w /= (float)area;
    }
    return radius;
}

ew_result ew_assets_add_mesh(ew_assets *assets, const ew_mesh_desc *desc, ew_asset *mesh,
                             ew_error *error) {
    const ew_allocator *allocator = &assets->gpu->allocator;
    ew_asset_state state = {.is_mesh = true, .triangles.count = (uint32_t)desc->triangle_count};
    const size_t index = find_free_range(assets, desc->triangle_count, &state.triangles.first);
    if (desc->triangle_count > EW_MAX_TRIANGLES - state.triangles.first) {
        return EW_FAIL(error, EW_ERROR_LIMIT,
                       "triangle_count is %zu, but a world's meshes can have %d triangles in all",
                       desc->triangle_count, EW_MAX_TRIANGLES);
    }
    EW_TRY(ew_mesh_check(desc, error));
    const size_t end = 3 * (state.triangles.first + desc->triangle_count);
    /* The upload reads whole rows. */
    EW_TRY(EW_RESERVE(allocator, &assets->vertices, end + EW_TRIANGLE_TEXTURE_WIDTH, error));
    EW_TRY(EW_RESERVE(allocator, &assets->used_ranges, assets->used_ranges.count + 1, error));
    state.radius = write_vertices(desc, &assets->vertices.items[3 * (size_t)state.triangles.first]);
    EW_TRY(add_state(assets, state, mesh, error));

    ew_triangle_range *ranges = assets->used_ranges.items;
    memmove(&ranges[index + 1], &ranges[index],
            (assets->used_ranges.count++ - index) * sizeof *ranges);
    ranges[index] = state.triangles;
    assets->vertices.count = end > assets->vertices.count ? end : assets->vertices.count;
    assets->are_vertices_dirty = true;
    return EW_OK;
}

static bool are_handles_equal(ew_asset a, ew_asset b) {
    return a.index == b.index && a.generation == b.generation;
}

ew_result ew_assets_find(const ew_assets *assets, ew_asset handle, ew_asset current, bool is_mesh,
                         const char *name, ew_asset_state *state, ew_error *error) {
    const ew_handle_pool *table = &assets->table;
    const ew_asset_state *found =
        ew_handle_pool_find(table, handle.index, handle.generation, nullptr);
    if (!found && are_handles_equal(handle, current) && handle.index < table->slots.count &&
        ew_handle_pool_is_used(table, handle.index)) {
        found = ew_handle_pool_get(table, handle.index);
    }
    const bool is_stale = !found || !are_handles_equal(found->handle, handle);
    if (is_stale || found->is_mesh != is_mesh) {
        return EW_FAIL(error, is_stale ? EW_ERROR_STALE : EW_ERROR_INVALID,
                       "%s must be %s of this world", name, is_mesh ? "a mesh" : "an image");
    }
    *state = *found;
    return EW_OK;
}

ew_result ew_assets_destroy(ew_assets *assets, ew_asset handle, bool is_mesh, ew_error *error) {
    ew_asset_state state;
    EW_TRY(ew_assets_find(assets, handle, (ew_asset){}, is_mesh, is_mesh ? "mesh" : "image", &state,
                          error));
    ew_handle_pool_invalidate(&assets->table, handle.index);
    ew_assets_release(assets, handle);
    return EW_OK;
}

void ew_assets_retain(ew_assets *assets, ew_asset handle) {
    if (handle.generation != 0) {
        ((ew_asset_state *)ew_handle_pool_get(&assets->table, handle.index))->reference_count++;
    }
}

void ew_assets_release(ew_assets *assets, ew_asset handle) {
    ew_asset_state *state =
        handle.generation != 0 ? ew_handle_pool_get(&assets->table, handle.index) : nullptr;
    if (!state || --state->reference_count > 0) {
        return;
    }
    if (state->is_mesh) {
        ew_triangle_range *ranges = assets->used_ranges.items;
        size_t index = 0;
        while (ranges[index].first != state->triangles.first) {
            index++;
        }
        memmove(&ranges[index], &ranges[index + 1],
                (--assets->used_ranges.count - index) * sizeof *ranges);
    } else {
        ew_texture_atlas_remove(&assets->images, state->image);
    }
    ew_handle_pool_remove(&assets->table, handle.index);
}

ew_result ew_assets_require_puffs(ew_assets *assets, ew_error *error) {
    const ew_allocator *allocator = &assets->gpu->allocator;
    if (assets->puffs.height > 0) {
        return EW_OK;
    }
    uint8_t *texels = ew_allocate(allocator, (size_t)4 * EW_PUFF_ATLAS_SIZE * EW_PUFF_ATLAS_SIZE);
    if (!texels) {
        return ew_out_of_memory(error);
    }
    ew_generate_smoke_textures(texels);
    ew_rectangle area;
    const ew_result result = ew_texture_atlas_add(&assets->puffs, allocator, EW_PUFF_ATLAS_SIZE,
                                                  EW_PUFF_ATLAS_SIZE, texels, &area, error);
    ew_free(allocator, texels);
    return result;
}

/* The shard is an icosahedron, which mesh_particles.wgsl deforms differently for each particle. */
ew_result ew_assets_require_shard(ew_assets *assets, ew_error *error) {
    if (assets->shard.generation != 0) {
        return EW_OK;
    }
    ew_vec3f positions[12] = {[10] = {0, 1, 0}, [11] = {0, -1, 0}};
    uint32_t indices[60];
    for (uint32_t i = 0; i < 10; i++) {
        positions[i] = ew_to_vec3f((ew_vec3){0.894 * cos(i * EW_PI / 5), i % 2 ? -0.447 : 0.447,
                                             0.894 * sin(i * EW_PI / 5)});
        /* Both triangles are wound to face outward. */
        const uint32_t ends[] = {(i + 2) % 10, i};
        const uint32_t from = ends[i % 2];
        const uint32_t to = ends[1 - i % 2];
        const uint32_t pair[] = {from, (i + 1) % 10, to, from, to, 10 + i % 2};
        memcpy(&indices[i * EW_COUNT(pair)], pair, sizeof pair);
    }
    const ew_mesh_desc desc = {&positions[0].x, EW_COUNT(positions), 0, indices,
                               EW_COUNT(indices) / 3};
    return ew_assets_add_mesh(assets, &desc, &assets->shard, error);
}

ew_result ew_assets_upload(ew_assets *assets, ew_error *error) {
    const size_t count = assets->vertices.count;
    if (!assets->triangles.handle || assets->are_vertices_dirty) {
        const ew_texture_desc desc = {
            .label = "emberwake triangles",
            .width = count > 0 ? EW_TRIANGLE_TEXTURE_WIDTH : 1,
            .height = (uint32_t)(count / EW_TRIANGLE_TEXTURE_WIDTH + 1),
            .format = WGPUTextureFormat_RGBA32Uint,
            .usage = WGPUTextureUsage_TextureBinding | WGPUTextureUsage_CopyDst,
        };
        ew_texture_free(&assets->triangles);
        assets->triangles = ew_texture_create(assets->gpu, &desc);
        if (count > 0) {
            ew_texture_write(assets->gpu, &assets->triangles, 0, assets->vertices.items,
                             sizeof(ew_vec4f));
        }
        assets->are_vertices_dirty = false;
    }
    EW_TRY(ew_texture_atlas_upload(&assets->images, assets->gpu, error));
    return ew_texture_atlas_upload(&assets->puffs, assets->gpu, error);
}

static void update_reference(ew_texture *reference, const ew_texture *texture) {
    if (reference->handle != texture->handle) {
        ew_texture_free(reference);
        *reference = ew_texture_add_reference(texture);
    }
}

ew_result ew_assets_share_textures(ew_assets *assets, ew_asset_textures *textures,
                                   ew_error *error) {
    EW_TRY(assets->puffs.texture.handle ? EW_OK : ew_assets_upload(assets, error));
    update_reference(&textures->images, &assets->images.texture);
    update_reference(&textures->image_sums, &assets->images.sums);
    update_reference(&textures->puffs, &assets->puffs.texture);
    update_reference(&textures->triangles, &assets->triangles);
    return EW_OK;
}

void ew_asset_textures_free(ew_asset_textures *textures) {
    ew_texture_free(&textures->images);
    ew_texture_free(&textures->image_sums);
    ew_texture_free(&textures->puffs);
    ew_texture_free(&textures->triangles);
}
