/* A grid of frames in premultiplied linear color, which can be written as EXR or PNG. */
#ifndef CLI_ATLAS_H
#define CLI_ATLAS_H

#include "host/atomic_file.h"

typedef struct cli_atlas {
    uint32_t column_count, row_count;
    uint32_t frame_width, frame_height;
    float *pixels; /* RGBA for the whole grid. The owner frees it. */
} cli_atlas;

/* Adds `frame_pixels`, in RGBA half floats, multiplied by `weight`, to cell number `frame`. */
void cli_atlas_add(const cli_atlas *atlas, uint32_t frame, const uint16_t *frame_pixels,
                   double weight);

/* The properties of an atlas that are needed to encode it and to play it back. */
typedef struct cli_atlas_stats {
    double intensity; /* The radiance that white represents in a PNG. */
    bool has_opacity; /* If false, the atlas is purely additive. */
    bool is_empty;
    bool is_cropped; /* A visible pixel lies on the edge of a frame. */
} cli_atlas_stats;

cli_atlas_stats cli_atlas_analyze(const cli_atlas *atlas);

/* Both functions overwrite `atlas->pixels`. */
ew_result cli_atlas_write_exr(const cli_atlas *atlas, const host_atomic_file *output,
                              ew_error *error);
ew_result cli_atlas_write_png(const cli_atlas *atlas, const cli_atlas_stats *stats,
                              const host_atomic_file *output, ew_error *error);

#endif
