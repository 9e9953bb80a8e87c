/* The generated sprites: eight puffs of smoke, then eight flames. */
#ifndef EW_ASSETS_SMOKE_TEXTURES_H
#define EW_ASSETS_SMOKE_TEXTURES_H

#include <stdint.h>

/* In texels. */
enum {
    EW_PUFF_SIZE = 128,
    EW_PUFF_ATLAS_SIZE = 4 * EW_PUFF_SIZE
};

/* Fills a square atlas of RGBA texels: a normal in red and green, thickness in blue, and the height
 * of the fine detail in alpha. */
void ew_generate_smoke_textures(uint8_t *texels);

#endif
