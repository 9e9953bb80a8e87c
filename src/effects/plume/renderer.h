/* Draws a snapshot's plumes as volumes: one for each plume, and one for its wall jet. */
#ifndef EW_EFFECTS_PLUME_RENDERER_H
#define EW_EFFECTS_PLUME_RENDERER_H

#include "effects/plume/cluster_occlusion.h"
#include "effects/plume/impostors.h"
#include "effects/plume/snapshot.h"
#include "render/effect_renderer.h"

/* The `state` of ew_plume_renderer. All but the texture of `impostors` is of the current view. */
typedef struct ew_plume_renderer_state {
    const ew_plume_snapshot *snapshot;
    EW_ARRAY(ew_plume_instance) instances; /* Indexed by ew_volume.index. */
    EW_ARRAY(ew_plume_outline) outlines;   /* Of the impostors that are opaque. */
    ew_plume_impostors impostors;
} ew_plume_renderer_state;

extern const ew_effect_renderer ew_plume_renderer;

#endif
