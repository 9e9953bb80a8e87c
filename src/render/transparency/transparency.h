/* The host's transparent surfaces. transparency_layers.wgsl describes the method. */
#ifndef EW_RENDER_TRANSPARENCY_TRANSPARENCY_H
#define EW_RENDER_TRANSPARENCY_TRANSPARENCY_H

#include "render/view_context.h"

ew_result ew_view_check_transparency(const ew_view *view, ew_error *error);

/* Returns 0 if the view does not order effects with any surface. */
uint32_t ew_count_transparency_layers(const ew_view_context *context);

/* Returns the bindings of transparency.wgsl. Release them with ew_bindings_release_views. */
ew_bindings ew_create_transparency_bindings(const ew_view_context *context);

#endif
