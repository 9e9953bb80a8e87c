/* A published frame: everything that drawing needs, with no reference to the world's mutable state.
 * The simulation thread fills it, and the render thread then has it alone until it is released. */
#ifndef EW_RENDER_FRAME_H
#define EW_RENDER_FRAME_H

#include "render/haze/haze_source.h"
#include "render/pass_encoder.h"
#include "render/proxy_lights.h"

/* Its storage is reused by later frames. */
typedef struct ew_published_frame {
    ew_frame_record record;
    ew_frame_constants constants;
    void *snapshots[EW_MAX_EFFECT_TYPES]; /* One for each effect type. */
    ew_haze_source_list haze_sources;

    /* The renderer computes these when they are first needed. */
    bool has_lights;
    ew_light_list lights;
    ew_light point_lights[EW_MAX_POINT_LIGHTS];
    uint32_t point_light_count;

    ew_view_buffers views[EW_MAX_VIEWS];
} ew_published_frame;

#endif
