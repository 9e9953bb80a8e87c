/* The renderer owns the pipelines and the scratch memory of a view, and runs a view's phases over
 * every effect type. Only `pipelines` and `noise` may be used from a simulation thread. */
#ifndef EW_RENDER_RENDERER_H
#define EW_RENDER_RENDERER_H

#include "assets/noise_texture.h"
#include "render/composite/compositor.h"
#include "render/frame.h"
#include "render/haze/haze.h"
#include "render/quality_fade.h"
#include "render/volume/volume_dispatch.h"

#include <emberwake/renderer.h>

struct ew_renderer {
    atomic_uint reference_count;
    ew_gpu gpu;
    ew_byte_counter gpu_bytes;
    bool is_software;
    ew_pipeline_cache pipelines;
    ew_noise_texture noise;

    uint32_t type_count;
    const ew_effect_renderer *types[EW_MAX_EFFECT_TYPES];
    void *type_states[EW_MAX_EFFECT_TYPES];

    ew_compositor compositor;
    ew_haze_pass haze;
    ew_volume_dispatch volume_dispatch;
};

/* The new renderer has one reference. If `source` is not nullptr, it starts with that renderer's
 * pipelines and noise texture. */
ew_result ew_renderer_open(const ew_renderer_desc *desc, const ew_effect_renderer *const *types,
                           uint32_t type_count, const ew_renderer *source, ew_renderer **renderer,
                           ew_error *error);

/* One view that a world asks to have prepared or drawn. */
typedef struct ew_view_request {
    const ew_view *view;
    bool is_opaque; /* This and `is_shadow` are as in ew_view_context. At most one is set. */
    ew_pipeline_cache *pipelines; /* The world's, which adds its hooks to the renderer's. */
    struct ew_timer *timer;       /* May be nullptr. */
    bool is_shadow;
    ew_quality_fades *fades; /* The world's. With nullptr, quality changes at once. */
} ew_view_request;

ew_result ew_renderer_init_context(const ew_renderer *renderer, const ew_view_request *request,
                                   const ew_frame_constants *frame, ew_view_context *context,
                                   ew_error *error);

/* Creates every pipeline and texture that such a view could need. */
ew_result ew_renderer_warm_up(ew_renderer *renderer, const ew_view_request *request,
                              ew_error *error);

/* Fails unless `frame` can be drawn `added_count` more times. */
ew_result ew_frame_check_view_count(const ew_published_frame *frame, uint32_t added_count,
                                    ew_error *error);

/* Appends to the frame's record. If it fails, it has recorded no commands. */
ew_result ew_renderer_draw(ew_renderer *renderer, ew_published_frame *frame,
                           const ew_view_request *request, WGPUCommandEncoder commands,
                           ew_error *error);

/* Fills `frame->lights`, unless it is filled already. */
ew_result ew_renderer_collect_lights(const ew_renderer *renderer, ew_published_frame *frame,
                                     ew_error *error);

#endif
