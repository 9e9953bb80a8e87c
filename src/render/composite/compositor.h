/* Draws all the volumes and primitives of one view in one order of depth. It knows no effect type,
 * and the number of its dispatches and draws does not depend on the number of effects. */
#ifndef EW_RENDER_COMPOSITE_COMPOSITOR_H
#define EW_RENDER_COMPOSITE_COMPOSITOR_H

#include "render/composite/resolve.h"
#include "render/primitive/subpixel.h"

/* Set the allocator of `volumes`, and zero the rest. */
typedef struct ew_compositor {
    ew_volume_bins volumes;
    ew_primitive_list primitives;
    ew_subpixel_passes subpixel;
    ew_tile_shading_pass shading;
    ew_resolve_pass resolve;
    uint32_t transmittance_map_count; /* Built so far. */
} ew_compositor;

/* Records the emit kernels of every effect. `emit` is unused if the plan has no primitives. */
typedef struct ew_emit_callback {
    void (*emit)(void *user, const ew_emit_pass *pass);
    void *user;
} ew_emit_callback;

void ew_compositor_free(ew_compositor *compositor);

/* Sets `visible` to an empty set, for the effects to add to. */
ew_result ew_compositor_begin(ew_compositor *compositor, const ew_view_context *context,
                              ew_visible_set *visible, ew_error *error);

/* Call after all effects are culled. Finishes binning the volumes, and fills `plan`, except for its
 * point lights and `first_volumes`. */
ew_result ew_compositor_plan(ew_compositor *compositor, const ew_view_context *context,
                             const ew_visible_set *visible, ew_render_plan *plan, ew_error *error);

/* Creates any pipeline and texture that `plan` needs and that does not exist yet. */
ew_result ew_compositor_prepare(ew_compositor *compositor, const ew_view_context *context,
                                const ew_render_plan *plan, const ew_volume_shader *shader,
                                ew_error *error);

/* `volume_bindings` is bind group 1 of the volume shader. Precondition: the view is not opaque, and
 * its plan is prepared and has tiles or primitives. */
void ew_compositor_record(ew_compositor *compositor, ew_pass_encoder *encoder,
                          const ew_bindings *volume_bindings, ew_emit_callback callback);

#endif
