/* Packs images into one mipmapped texture, so that one dispatch can sample them all. */
#ifndef EW_ASSETS_TEXTURE_ATLAS_H
#define EW_ASSETS_TEXTURE_ATLAS_H

#include "gpu/texture.h"

enum {
    EW_ATLAS_MIP_COUNT = 5,
    /* The summed-area table has an entry for each square of this many texels. A mean of 1 adds
     * EW_SUM_UNIT, which is as much as lets the sum of the largest image fit in 32 bits. */
    EW_SUM_CELL_SIZE = 4,
    EW_SUM_UNIT = 4095,
};

/* In texels. */
typedef struct ew_rectangle {
    uint32_t x, y, width, height;
} ew_rectangle;

/* Set `width` and `is_srgb`, and zero the rest. */
typedef struct ew_texture_atlas {
    uint32_t width;
    bool
        is_srgb; /* It holds colors, which are premultiplied as they are added, rather than data. */
    uint32_t height; /* Up to the last row that has been used. */
    EW_ARRAY(uint8_t) texels;
    EW_ARRAY(bool) used_cells; /* One for each texel of the coarsest mip level. */
    ew_texture texture;
    ew_texture sums; /* With `is_srgb`: the summed-area table of the linear colors, modulo 2^32. */
    bool is_dirty;
} ew_texture_atlas;

/* Copies RGBA `pixels` to the first free rectangle that fits them, and returns that in `area`. */
ew_result ew_texture_atlas_add(ew_texture_atlas *atlas, const ew_allocator *allocator,
                               uint32_t width, uint32_t height, const uint8_t *pixels,
                               ew_rectangle *area, ew_error *error);
void ew_texture_atlas_remove(ew_texture_atlas *atlas, ew_rectangle area);

/* Brings `texture` up to date by replacing it, so that frames and recorded commands keep the old
 * one. An empty atlas gets a small, blank texture. */
ew_result ew_texture_atlas_upload(ew_texture_atlas *atlas, const ew_gpu *gpu, ew_error *error);

void ew_texture_atlas_free(ew_texture_atlas *atlas, const ew_allocator *allocator);

#endif
