/* Checks a host's view. The errors name the member of ew_view. */
#ifndef EW_RENDER_VIEW_VALIDATION_H
#define EW_RENDER_VIEW_VALIDATION_H

#include "render/view_context.h"

/* Checks the numbers, the enumerations and the fog. `view` may be nullptr, which fails. */
ew_result ew_view_check_values(const ew_view *view, ew_error *error);

/* Checks the targets and the transparent layers, and sets `size` to that of the targets. */
ew_result ew_view_check_textures(const ew_view_context *context, ew_extent *size, ew_error *error);

/* Checks the viewport of the struct `name`, and replaces all zeros with the whole of `size`. */
ew_result ew_viewport_resolve(ew_viewport *area, ew_extent size, const char *name, ew_error *error);

#endif
