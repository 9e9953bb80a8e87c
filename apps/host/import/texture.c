#include "host/import/texture.h"

#include "core/name_lookup.h"
#include "host/import/image_decoder.h"
#include "host/import/primitive.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    MAX_TEXTURE_SIZE = 8192, /* WebGPU's default limit. Larger mip levels are dropped. */
    MAX_TEXEL_COUNT = 600000000,
    ENCODING_STEPS = 16384,
};

static const ew_allocator heap;

typedef struct srgb_tables {
    float linear[256];
    uint8_t encoded[ENCODING_STEPS + 1];
} srgb_tables;

static void fill_srgb_tables(srgb_tables *tables) {
    for (size_t i = 0; i < EW_COUNT(tables->linear); i++) {
        tables->linear[i] = (float)host_srgb_to_linear((double)i / 255);
    }
    size_t level = 0;
    for (size_t i = 0; i <= ENCODING_STEPS; i++) {
        level += level < 255 &&
                 tables->linear[level] + tables->linear[level + 1] < 2 * (float)i / ENCODING_STEPS;
        tables->encoded[i] = (uint8_t)level;
    }
}

static uint8_t encode_srgb(const srgb_tables *tables, double value) {
    return tables->encoded[(size_t)(ew_min(value, 1) * ENCODING_STEPS + 0.5)];
}

/* Replaces alpha by coverage, and premultiplies the colors. Returns true if any is below 1. */
static bool apply_coverage(host_mip_level level, const host_texture_desc *desc,
                           const srgb_tables *tables) {
    bool has_alpha = false;
    for (size_t i = 0; i < (size_t)level.width * level.height; i++) {
        uint8_t *texel = &level.texels[4 * i];
        const double alpha = ew_clamp(desc->opacity * texel[3] / 255, 0, 1);
        const double coverage = desc->alpha_cutoff > 0 ? alpha >= desc->alpha_cutoff : alpha;
        texel[3] = desc->has_alpha ? (uint8_t)lround(255 * coverage) : 255;
        has_alpha |= texel[3] < 255;
        for (size_t channel = 0; texel[3] < 255 && channel < 3; channel++) {
            texel[channel] = encode_srgb(tables, tables->linear[texel[channel]] * coverage);
        }
    }
    return has_alpha;
}

/* Returns the box filter's weight of source texel 2 * `index` + `tap`, which is exact for an odd
 * `source_size` too. */
static double get_tap_weight(uint32_t source_size, uint32_t index, uint32_t tap) {
    if (source_size % 2 == 0) {
        return tap < 2 ? 0.5 : 0;
    }
    const uint32_t size = source_size / 2;
    const uint32_t weights[] = {size > 0 ? size - index : 1, size, size > 0 ? index + 1 : 0};
    return (double)weights[tap] / source_size;
}

static void filter_texel(host_mip_level source, uint32_t x, uint32_t y, const srgb_tables *tables,
                         uint8_t *texel) {
    double sums[4] = {};
    for (uint32_t row = 0; row < 3; row++) {
        const double row_weight = get_tap_weight(source.height, y, row);
        for (uint32_t column = 0; row_weight > 0 && column < 3; column++) {
            const double weight = row_weight * get_tap_weight(source.width, x, column);
            const size_t first =
                4 * ((size_t)(2 * y + row) * source.width + 2 * (size_t)x + column);
            for (size_t i = 0; weight > 0 && i < 4; i++) {
                const uint8_t value = source.texels[first + i];
                sums[i] += weight * (i < 3 ? (double)tables->linear[value] : value);
            }
        }
    }
    for (size_t i = 0; i < 4; i++) {
        texel[i] = i < 3 ? encode_srgb(tables, sums[i]) : (uint8_t)lround(sums[i]);
    }
}

static ew_result downsample_level(host_mip_level source, const srgb_tables *tables,
                                  host_mip_level *level, ew_error *error) {
    const uint32_t width = source.width > 1 ? source.width / 2 : 1;
    const uint32_t height = source.height > 1 ? source.height / 2 : 1;
    host_bytes texels;
    EW_TRY(host_allocate_bytes(&texels, (size_t)4 * width * height, error));
    *level = (host_mip_level){width, height, texels.data};
    for (uint32_t i = 0; i < width * height; i++) {
        filter_texel(source, i % width, i / width, tables, &texels.data[4 * (size_t)i]);
    }
    return EW_OK;
}

/* Completes the mip chain from the first level. Colors are averaged in linear space. */
static ew_result build_mip_chain(host_texture *texture, const host_texture_desc *desc,
                                 ew_error *error) {
    srgb_tables tables;
    fill_srgb_tables(&tables);
    texture->has_alpha = apply_coverage(texture->levels[0], desc, &tables);
    host_mip_level last = texture->levels[0];
    while (last.width > 1 || last.height > 1) {
        host_mip_level next;
        EW_TRY(downsample_level(last, &tables, &next, error));
        if (last.width > MAX_TEXTURE_SIZE || last.height > MAX_TEXTURE_SIZE) {
            free(last.texels);
            texture->level_count--;
        }
        last = texture->levels[texture->level_count++] = next;
    }
    return EW_OK;
}

static ew_result load_white(void *, ew_image_desc *image, ew_error *error) {
    host_bytes texel;
    EW_TRY(host_allocate_bytes(&texel, 4, error));
    *image = (ew_image_desc){1, 1, memset(texel.data, 255, texel.size)};
    return EW_OK;
}

static ew_result check_texel_count(const host_geometry *geometry, ew_error *error) {
    size_t texel_count = 0;
    for (size_t i = 0; i < geometry->textures.count; i++) {
        const host_mip_level *level = geometry->textures.items[i].levels;
        texel_count += (size_t)level->width * level->height;
    }
    return texel_count <= MAX_TEXEL_COUNT
               ? EW_OK
               : EW_FAIL(error, EW_ERROR_LIMIT, "a scene's textures may have %d pixels at most",
                         MAX_TEXEL_COUNT);
}

static ew_result load_texture(const host_geometry *geometry, host_texture *texture,
                              const host_texture_desc *desc, ew_error *error) {
    ew_image_desc image = {};
    const ew_result result = (desc->load ? desc->load : load_white)(desc->user, &image, error);
    if (result == EW_OK) {
        texture->levels[texture->level_count++] =
            (host_mip_level){image.width, image.height, (uint8_t *)image.pixels};
        EW_TRY(build_mip_chain(texture, desc, error));
        return check_texel_count(geometry, error);
    }
    free((void *)image.pixels);
    if (result == EW_ERROR_MEMORY) {
        return result;
    }
    fprintf(stderr, "%s: warning: drawn without the texture '%s': %s\n", desc->model_path,
            desc->image_name, error->message);
    return EW_OK;
}

ew_result host_add_texture(host_geometry *geometry, const host_texture_desc *desc,
                           uint32_t *texture, ew_error *error) {
    char *key = nullptr;
    if (asprintf(&key, "%s\n%s\n%d %d %d %d %a %a", desc->model_path, desc->image_name,
                 desc->sampling.wrap_u, desc->sampling.wrap_v, desc->sampling.is_nearest,
                 desc->has_alpha, desc->has_alpha ? desc->opacity : 0, desc->alpha_cutoff) < 0) {
        return ew_out_of_memory(error);
    }
    size_t index = 0;
    while (index < geometry->textures.count &&
           strcmp(geometry->textures.items[index].key, key) != 0) {
        index++;
    }
    ew_result result = EW_RESERVE(&heap, &geometry->textures, index + 1, error);
    if (result == EW_OK && index == geometry->textures.count) {
        geometry->textures.items[geometry->textures.count++] = (host_texture){key, desc->sampling};
        result = load_texture(geometry, &geometry->textures.items[index], desc, error);
    } else {
        free(key);
    }
    *texture = result == EW_OK && geometry->textures.items[index].level_count > 0
                   ? (uint32_t)index + 1
                   : 0;
    return result;
}

/* If the file at `path` exists in any letter case, returns true and writes that case to `path`. */
static bool find_file(char *path) {
    if (access(path, F_OK) == 0) {
        return true;
    }
    const int directory_length = ew_get_directory_length(path, "");
    char directory_path[HOST_PATH_SIZE + 1];
    snprintf(directory_path, sizeof directory_path, "%.*s.", directory_length, path);
    DIR *directory = opendir(directory_path);
    if (!directory) {
        return false;
    }
    const struct dirent *entry = readdir(directory);
    while (entry && !ew_name_equal(entry->d_name, path + directory_length)) {
        entry = readdir(directory);
    }
    if (entry) {
        memcpy(path + directory_length, entry->d_name, strlen(entry->d_name) + 1);
    }
    closedir(directory);
    return entry;
}

static ew_result find_texture_file(const char *model_path, const char *name, char *path,
                                   ew_error *error) {
    char relative_path[HOST_PATH_SIZE];
    snprintf(relative_path, sizeof relative_path, "%s", name);
    for (char *slash = strchr(relative_path, '\\'); slash; slash = strchr(slash, '\\')) {
        *slash = '/';
    }
    const char *file_name = relative_path + ew_get_directory_length(relative_path, "");
    const char *candidates[][2] = {{"", relative_path},
                                   {"", file_name},
                                   {"textures/", file_name},
                                   {"../textures/", file_name}};
    for (size_t i = 0; i < EW_COUNT(candidates); i++) {
        char candidate[HOST_PATH_SIZE + 16];
        snprintf(candidate, sizeof candidate, "%s%s", candidates[i][0], candidates[i][1]);
        EW_TRY(host_resolve_path(model_path, candidate, path, error));
        if (find_file(path)) {
            return EW_OK;
        }
    }
    return EW_FAIL(error, EW_ERROR_INVALID, "no such file");
}

ew_result host_read_texture_file(const host_import *import, const char *name,
                                 ew_image_desc *image) {
    char path[HOST_PATH_SIZE];
    ew_error *error = import->error;
    EW_TRY(find_texture_file(import->path, name, path, error));
    host_bytes bytes;
    ew_result result = host_read_dependency(import, path, &bytes);
    result = result == EW_OK
                 ? host_decode_image(bytes, path, HOST_MAX_SOURCE_TEXTURE_SIZE, image, error)
                 : result;
    free(bytes.data);
    return result;
}
