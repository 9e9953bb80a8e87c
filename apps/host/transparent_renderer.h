/* Renders transparent bodies into layers by depth peeling, and blends the layers over the opaque
 * image. A pixel's layers hold the nearest surface of each body, from front to back. */
#ifndef HOST_TRANSPARENT_RENDERER_H
#define HOST_TRANSPARENT_RENDERER_H

#include "host/opaque_renderer.h"

/* If more bodies overlap on screen, the last layer holds the blend of all the remaining ones. */
#define HOST_MAX_LAYERS 32

/* All zeros is a valid renderer, which allocates nothing until it draws a layer. */
typedef struct host_transparent_renderer {
    ew_texture color, depth;
    /* Layer i + 1 holds the instance index, plus 1, of `color`'s layer i. Layer 0 is unused, so
     * that the first pass has something to bind. */
    ew_texture indices;
    /* If the opaque image is multisampled, each layer is drawn into these and then resolved. */
    ew_texture sample_color, sample_depth, sample_indices;
    ew_transparency layers; /* The result of the last draw, for ew_view. */
} host_transparent_renderer;

void host_transparent_renderer_free(host_transparent_renderer *renderer);

/* Precondition: host_opaque_renderer_draw has recorded this frame of `opaque`. */
ew_result host_transparent_renderer_draw(host_transparent_renderer *renderer,
                                         host_opaque_renderer *opaque, WGPUCommandEncoder encoder,
                                         ew_error *error);

#endif
