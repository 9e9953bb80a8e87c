/* A renderer owns the pipelines and the scratch textures and buffers with which frames are drawn.
 * Each world has a private one unless ew_world_desc.renderer names one, which lets several worlds
 * share that memory and compile each shader once.
 *
 * Threads: the frame calls of all the worlds that share a renderer must come from one thread at a
 * time. Each of those worlds may still be advanced on a thread of its own. */
#ifndef EMBERWAKE_RENDERER_H
#define EMBERWAKE_RENDERER_H

#include <emberwake/base.h>
#include <emberwake/gpu.h>

typedef struct ew_renderer_desc {
    WGPUDevice device; /* Required. The renderer holds a reference. */
    bool software;     /* As in ew_world_desc, whose own value a shared renderer ignores. */
    ew_allocator allocator;
} ew_renderer_desc;

/* Returns a desc for `device`, with the C library's allocator. */
EW_API ew_renderer_desc ew_renderer_desc_default(WGPUDevice device);

/* Returns EW_ERROR_DEVICE if the device falls short of core WebGPU, and EW_ERROR_INVALID if the
 * caller was compiled against other struct layouts (see version.h). */
static inline ew_result ew_renderer_create(const ew_renderer_desc *desc, ew_renderer **renderer,
                                           ew_error *error);

/* Releases the host's reference. Each world holds one too, so the renderer, and its use of the
 * allocator, last until those worlds are destroyed. `renderer` may be NULL. */
EW_API void ew_renderer_destroy(ew_renderer *renderer);

#include <emberwake/version.h>

#endif
