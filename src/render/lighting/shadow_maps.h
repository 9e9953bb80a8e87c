/* The host's shadow maps, which lit effects receive. */
#ifndef EW_RENDER_LIGHTING_SHADOW_MAPS_H
#define EW_RENDER_LIGHTING_SHADOW_MAPS_H

#include "render/view_uniforms.h"

/* Validates the view's shadow maps, and sets the context's shadow cameras and their count. */
ew_result ew_shadow_maps_init(ew_view_context *context, ew_error *error);

void ew_write_shadow_uniforms(const ew_view_context *context, ew_view_uniforms *uniforms);

/* Returns the bindings of shadow_maps.wgsl. Release them with ew_bindings_release_views. */
ew_bindings ew_create_shadow_bindings(const ew_view_context *context);

#endif
