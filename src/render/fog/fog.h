/* The view's fog: analytic fog, aerial perspective and the host's fog volume. */
#ifndef EW_RENDER_FOG_FOG_H
#define EW_RENDER_FOG_FOG_H

#include "render/view_uniforms.h"

ew_result ew_view_check_fog(const ew_view *view, ew_error *error);

/* Returns the EW_SHADER_ bits of the fog that `view` has. */
uint32_t ew_get_fog_features(const ew_view *view);

void ew_write_fog_volume_uniforms(const ew_view_context *context, ew_view_uniforms *uniforms);

/* Returns the bindings of fog.wgsl. Release them with ew_bindings_release_views. */
ew_bindings ew_create_fog_bindings(const ew_view_context *context);

#endif
