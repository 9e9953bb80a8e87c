/* The baseline of the plume rows, written for this benchmark: a conventional per-pixel ray march
 * with empty-space skipping, over the same density field, with procedural noise. The fragment
 * variant draws a proxy hull for each plume, back to front. The compute variant uses the library's
 * tile lists. Both use the library's haze, so that the images are comparable. */
#ifndef BENCH_BASELINE_H
#define BENCH_BASELINE_H

#include "effects/plume/renderer.h"
#include "world/world.h"

typedef enum baseline_stage {
    BASELINE_BOXES,  /* fragment shader on four-sided hulls */
    BASELINE_PRISMS, /* fragment shader on eight-sided hulls */
    BASELINE_COMPUTE,
} baseline_stage;

typedef struct baseline {
    ew_world *world;
    WGPURenderPipeline hulls[BASELINE_COMPUTE]; /* The world's pipeline cache owns them. */
    ew_view_buffers buffers;
    ew_plume_renderer_state plumes;
    EW_ARRAY(ew_plume_instance) sorted;
} baseline;

/* `peer` must not be moved after this call, and must be freed before `world`. */
ew_result baseline_init(baseline *peer, ew_world *world, ew_error *error);
void baseline_free(baseline *peer);

/* Replaces ew_frame_draw. Precondition: `view` has a perspective camera and one sample per
 * pixel. */
ew_result baseline_draw(baseline *peer, ew_frame frame, WGPUCommandEncoder commands,
                        const ew_view *view, baseline_stage stage, int steps, ew_error *error);

#endif
