/* The binding numbers of the renderer's shaders. */
#ifndef EW_RENDER_BINDINGS_H
#define EW_RENDER_BINDINGS_H

#include "gpu/shared_types.h"

/* Group 0. An effect's own kernels number their bindings from EW_FIRST_EFFECT_BINDING. */
#define EW_RENDER_BINDINGS(X) \
    X(VIEW)                   \
    X(HOST_DEPTH)             \
    X(HOST_COLOR)             \
    X(BILINEAR_SAMPLER)       \
    X(MIPMAP_SAMPLER)         \
    X(TILES)                  \
    X(TILE_VOLUMES)           \
    X(TILE_GRID)              \
    X(PREVIOUS_TRANSFORMS)    \
    X(TILE_COLOR)             \
    X(TILE_COLOR_OUT)         \
    X(TRANSMITTANCE)          \
    X(PRIMITIVE_LIST)         \
    X(SORT_KEYS)              \
    X(SORT_ROUND)             \
    X(BIN_MASKS)              \
    X(BIN_RANGES)             \
    X(VISIBILITIES)           \
    X(OCCLUDERS)              \
    X(BINS)                   \
    X(SPLATS)                 \
    X(IMAGES)                 \
    X(IMAGE_SUMS)             \
    X(PUFFS)                  \
    X(HAZE_INSTANCES)         \
    X(FOG_VOLUME)             \
    X(FOG_SAMPLER)            \
    X(TRANSPARENCY_COLOR)     \
    X(TRANSPARENCY_DEPTH)     \
    X(SHADOW_MAP_0)           \
    X(SHADOW_MAP_1)           \
    X(SHADOW_MAP_2)           \
    X(SHADOW_MAP_3)

enum {
    EW_RENDER_BINDINGS(EW_BINDING_ENUMERATOR) EW_FIRST_EFFECT_BINDING
};

#endif
