/* The uniforms of the sun, the ambient light, the proxy lights and the medium. */
#ifndef EW_RENDER_LIGHTING_LIGHTING_H
#define EW_RENDER_LIGHTING_LIGHTING_H

#include "render/view_uniforms.h"

/* Shaders work in the units of effects' brightness, so this divides the host's radiances by the
 * emission scale, and multiplies the exposure by it. */
void ew_write_lighting_uniforms(const ew_view_context *context, const ew_render_plan *plan,
                                ew_view_uniforms *uniforms);

#endif
