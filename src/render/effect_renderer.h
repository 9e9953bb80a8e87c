/* The render half of an effect type: how the renderer draws that type's snapshot of a frame.
 *
 * A type draws with volumes, which are ray marched, with primitives, which are flat, or with both.
 * Its functions run on the render thread, so they may use only their arguments, never the world.
 * `state` is the type's scratch within one renderer, which starts zeroed. A function that a type
 * does not need is nullptr. For each view they are called in the order below. */
#ifndef EW_RENDER_EFFECT_RENDERER_H
#define EW_RENDER_EFFECT_RENDERER_H

#include "render/primitive/primitive_list.h"
#include "render/proxy_lights.h"

/* Where a type records one view. */
typedef struct ew_effect_encoder {
    ew_pass_encoder *encoder;
    ew_buffer *buffers; /* EW_VIEW_BUFFERS_PER_TYPE of this type's and this view's own. */
} ew_effect_encoder;

typedef struct ew_effect_renderer {
    size_t state_size;

    /* For a type with volumes: a source that defines the function
     *
     *     fn trace_<name>(index: u32, ray: Ray) -> RaySegment
     *
     * where `index` is that of the ew_volume. It declares `binding_count` bindings in group 1, at
     * <name>_first_binding + 0, 1, ...; the renderer defines that constant. */
    struct {
        const char *name;
        const ew_shader_source *source;
        uint32_t binding_count;
        bool uses_noise; /* The source imports assets/noise.wgsl. */
    } volumes;

    /* Adds proxy lights. It is called at most once for each frame, and only if lights are needed.
     */
    ew_result (*collect_lights)(void *snapshot, ew_light_list *lights, ew_error *error);

    /* Adds the type's volumes, and upper bounds on its primitives, to `visible`. It is required. */
    ew_result (*cull)(void *state, const void *snapshot, const ew_view_context *context,
                      ew_visible_set *visible, ew_error *error);

    /* Gets the pipelines for what was culled or, if `plan->is_warm_up`, for anything. Nothing after
     * this may fail. */
    ew_result (*prepare)(void *state, const ew_view_context *context, const ew_render_plan *plan,
                         ew_error *error);

    /* Uploads the view's data, records any passes of the type's own, and returns the bindings of
     * its volume shader, numbered from 0. No pass is open. */
    ew_bindings (*record_prepass)(void *state, ew_effect_encoder target);

    void (*emit_primitives)(void *state, ew_effect_encoder target, const ew_emit_pass *pass);

    /* Replaces the last two in an opaque view. A type without it is skipped in such views. */
    void (*draw_opaque)(void *state, ew_effect_encoder target, ew_primitive_list *list);

    void (*free_state)(void *state, const ew_allocator *allocator);
} ew_effect_renderer;

#endif
