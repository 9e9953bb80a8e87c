#include "assets/texture_atlas.h"

#include "core/math.h"

#include <emberwake/assets.h>

#include <math.h>
#include <string.h>

enum {
    CELL_SIZE = 1 << (EW_ATLAS_MIP_COUNT - 1) /* In texels. */
};

typedef struct decoder {
    float linear[256];
} decoder;

static decoder make_decoder(bool is_srgb) {
    decoder table;
    for (int i = 0; i < 256; i++) {
        const float level = (float)i / 255;
        const float decoded =
            level <= 0.04045F ? level / 12.92F : powf((level + 0.055F) / 1.055F, 2.4F);
        table.linear[i] = is_srgb ? decoded : level;
    }
    return table;
}

/* Returns the 8-bit level that decodes nearest to `value`. */
static uint8_t encode_level(const decoder *table, float value) {
    int level = 0;
    for (int bit = 128; bit > 0; bit /= 2) {
        level += table->linear[level + bit - 1] + table->linear[level + bit] <= 2 * value ? bit : 0;
    }
    return (uint8_t)level;
}

/* Returns the first used column within `cells`, or else the column past its end. */
static uint32_t find_used_column(const ew_texture_atlas *atlas, ew_rectangle cells) {
    const uint32_t used_row_count = atlas->height / CELL_SIZE;
    const uint32_t row_end = (uint32_t)ew_min(cells.y + cells.height, used_row_count);
    for (uint32_t x = cells.x; x < cells.x + cells.width; x++) {
        for (size_t y = cells.y; y < row_end; y++) {
            if (atlas->used_cells.items[y * (atlas->width / CELL_SIZE) + x]) {
                return x;
            }
        }
    }
    return cells.x + cells.width;
}

/* Moves `cells` to the first free position, in row-major order. */
static bool find_free_cells(const ew_texture_atlas *atlas, ew_rectangle *cells) {
    for (cells->y = 0; cells->y + cells->height <= EW_MAX_IMAGE_ROWS / CELL_SIZE; cells->y++) {
        for (cells->x = 0; cells->x + cells->width <= atlas->width / CELL_SIZE;) {
            const uint32_t column = find_used_column(atlas, *cells);
            if (column == cells->x + cells->width) {
                return true;
            }
            cells->x = column + 1;
        }
    }
    return false;
}

static void set_cells_used(ew_texture_atlas *atlas, ew_rectangle area, bool is_used) {
    for (size_t y = area.y; y < area.y + area.height; y += CELL_SIZE) {
        memset(&atlas->used_cells.items[(y / CELL_SIZE * atlas->width + area.x) / CELL_SIZE],
               is_used, ew_divide_up(area.width, CELL_SIZE));
    }
    atlas->is_dirty = true;
}

ew_result ew_texture_atlas_add(ew_texture_atlas *atlas, const ew_allocator *allocator,
                               uint32_t width, uint32_t height, const uint8_t *pixels,
                               ew_rectangle *area, ew_error *error) {
    ew_rectangle cells = {0, 0, (uint32_t)ew_divide_up(width, CELL_SIZE),
                          (uint32_t)ew_divide_up(height, CELL_SIZE)};
    if (!find_free_cells(atlas, &cells)) {
        return EW_FAIL(error, EW_ERROR_LIMIT,
                       "a world's images must fit in %d x %d pixels together", EW_MAX_IMAGE_SIZE,
                       EW_MAX_IMAGE_ROWS);
    }
    const size_t row_end = (size_t)(cells.y + cells.height) * CELL_SIZE;
    EW_TRY(EW_RESERVE(allocator, &atlas->texels, 4 * row_end * atlas->width, error));
    EW_TRY(EW_RESERVE(allocator, &atlas->used_cells, row_end * atlas->width / CELL_SIZE / CELL_SIZE,
                      error));
    *area = (ew_rectangle){cells.x * CELL_SIZE, cells.y * CELL_SIZE, width, height};
    const decoder table = make_decoder(atlas->is_srgb);
    for (size_t y = 0; y < height; y++) {
        uint8_t *row = &atlas->texels.items[4 * ((area->y + y) * atlas->width + area->x)];
        memcpy(row, &pixels[4 * y * width], 4 * (size_t)width);
        for (size_t i = 0; atlas->is_srgb && i < 4 * (size_t)width; i++) {
            row[i] = i % 4 == 3
                         ? row[i]
                         : encode_level(&table, table.linear[row[i]] * (float)row[i | 3] / 255);
        }
    }
    atlas->height = row_end > atlas->height ? (uint32_t)row_end : atlas->height;
    set_cells_used(atlas, *area, true);
    return EW_OK;
}

void ew_texture_atlas_remove(ew_texture_atlas *atlas, ew_rectangle area) {
    for (size_t y = area.y; y < area.y + area.height; y++) {
        memset(&atlas->texels.items[4 * (y * atlas->width + area.x)], 0, 4 * (size_t)area.width);
    }
    set_cells_used(atlas, area, false);
}

/* Halves the width and the height. `to` may equal `from`. */
static void downsample_level(const uint8_t *from, uint8_t *to, size_t width, size_t height,
                             bool is_srgb) {
    const decoder tables[] = {make_decoder(is_srgb), make_decoder(false)};
    for (size_t y = 0; y < height; y += 2) {
        for (size_t i = 0; i < 2 * width; i++) {
            const decoder *table = &tables[i % 4 == 3];
            const uint8_t *above = &from[4 * y * width + i / 4 * 8 + i % 4];
            const uint8_t *below = above + 4 * width;
            const float sum = table->linear[above[0]] + table->linear[above[4]] +
                              table->linear[below[0]] + table->linear[below[4]];
            *to++ = sum == 0 ? 0 : encode_level(table, sum / 4);
        }
    }
}

/* Adds the mean of the cell whose first texel is `texel` to `sum`. */
static void add_cell_mean(const decoder *tables, const uint8_t *texel, size_t row_length,
                          double *sum) {
    for (size_t y = 0; y < EW_SUM_CELL_SIZE; y++) {
        for (size_t i = 0; i < 4 * (size_t)EW_SUM_CELL_SIZE; i++) {
            sum[i % 4] += tables[i % 4 == 3].linear[texel[y * row_length + i]] /
                          (EW_SUM_CELL_SIZE * EW_SUM_CELL_SIZE);
        }
    }
}

/* An entry is the sum of the cells above it and to its left. */
static ew_result upload_sums(ew_texture_atlas *atlas, const ew_gpu *gpu, ew_error *error) {
    const ew_texture_desc desc = {
        .label = "emberwake sprites",
        .width = (atlas->height > 0 ? atlas->width / EW_SUM_CELL_SIZE : 0) + 1,
        .height = atlas->height / EW_SUM_CELL_SIZE + 1,
        .format = WGPUTextureFormat_RGBA32Uint,
        .usage = WGPUTextureUsage_TextureBinding | WGPUTextureUsage_CopyDst,
    };
    const size_t row_length = 4 * (size_t)desc.width;
    uint32_t *sums = ew_allocate(&gpu->allocator, row_length * desc.height * sizeof *sums);
    if (!sums) {
        return ew_out_of_memory(error);
    }
    memset(sums, 0, row_length * desc.height * sizeof *sums);
    const decoder tables[] = {make_decoder(true), make_decoder(false)};
    for (size_t y = 1; y < desc.height; y++) {
        const uint8_t *texels = &atlas->texels.items[4 * (y - 1) * EW_SUM_CELL_SIZE * atlas->width];
        double row_sum[4] = {};
        for (size_t i = 4; i < row_length; i++) {
            if (i % 4 == 0) {
                add_cell_mean(tables, &texels[(i - 4) * EW_SUM_CELL_SIZE], 4 * (size_t)atlas->width,
                              row_sum);
            }
            sums[y * row_length + i] =
                sums[(y - 1) * row_length + i] + (uint32_t)lround(row_sum[i % 4] * EW_SUM_UNIT);
        }
    }
    ew_texture_free(&atlas->sums);
    atlas->sums = ew_texture_create(gpu, &desc);
    ew_texture_write(gpu, &atlas->sums, 0, sums, 4 * sizeof *sums);
    ew_free(&gpu->allocator, sums);
    return EW_OK;
}

ew_result ew_texture_atlas_upload(ew_texture_atlas *atlas, const ew_gpu *gpu, ew_error *error) {
    if (atlas->texture.handle && !atlas->is_dirty) {
        return EW_OK;
    }
    EW_TRY(atlas->is_srgb ? upload_sums(atlas, gpu, error) : EW_OK);
    const uint32_t height = atlas->height;
    uint8_t *mip_texels = ew_allocate(&gpu->allocator, (size_t)atlas->width * height + 1);
    if (!mip_texels) {
        return ew_out_of_memory(error);
    }
    const ew_texture_desc desc = {
        .label = "emberwake sprites",
        .width = height > 0 ? atlas->width : CELL_SIZE,
        .height = height > 0 ? height : CELL_SIZE,
        .levels = EW_ATLAS_MIP_COUNT,
        .format = atlas->is_srgb ? WGPUTextureFormat_RGBA8UnormSrgb : WGPUTextureFormat_RGBA8Unorm,
        .usage = WGPUTextureUsage_TextureBinding | WGPUTextureUsage_CopyDst,
    };
    ew_texture_free(&atlas->texture);
    atlas->texture = ew_texture_create(gpu, &desc);
    const uint8_t *texels = atlas->texels.items;
    for (uint32_t level = 0; height > 0 && level < EW_ATLAS_MIP_COUNT; level++) {
        ew_texture_write(gpu, &atlas->texture, level, texels, 4);
        downsample_level(texels, mip_texels, atlas->width >> level, height >> level & ~1U,
                         atlas->is_srgb);
        texels = mip_texels;
    }
    ew_free(&gpu->allocator, mip_texels);
    atlas->is_dirty = false;
    return EW_OK;
}

void ew_texture_atlas_free(ew_texture_atlas *atlas, const ew_allocator *allocator) {
    ew_free(allocator, atlas->texels.items);
    ew_free(allocator, atlas->used_cells.items);
    ew_texture_free(&atlas->texture);
    ew_texture_free(&atlas->sums);
}
