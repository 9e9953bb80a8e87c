/* Cross-fades changes of a view's quality, by remembering the level that it was last drawn at.
 *
 * A view has no identity, so it is recognized by its size and its kind. Only a view of a slightly
 * later frame continues a fade. Any other is drawn at exactly its own quality, so a still image
 * never depends on what was drawn before it. */
#ifndef EW_RENDER_QUALITY_FADE_H
#define EW_RENDER_QUALITY_FADE_H

#include "gpu/texture.h"

enum {
    EW_MAX_FADE_FRAMES = 8, /* A fade ends before the governor measures the new level. */
    EW_FADED_VIEW_COUNT = 8,
};

typedef struct ew_quality_fade {
    ew_extent size;
    uint32_t kind; /* Any number that tells opaque, transparent and shadow views apart. */
    ew_ticks time; /* Of the last frame that was drawn. */
    ew_quality quality;
    double start_level, progress; /* The level is `quality` once `progress` reaches 1. */
} ew_quality_fade;

/* All zeros is empty. It belongs to the render thread. */
typedef struct ew_quality_fades {
    ew_quality_fade views[EW_FADED_VIEW_COUNT];
    uint32_t next_index; /* The entry that a new view replaces. */
} ew_quality_fades;

/* Returns the level at which to draw a view of `size` and `quality`, in the frame of `time`. */
double ew_quality_fades_update(ew_quality_fades *fades, ew_extent size, uint32_t kind,
                               ew_quality quality, ew_ticks time);

#endif
