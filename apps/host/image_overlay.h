/* Draws text and images into an image, for contact sheets and legends. */
#ifndef HOST_IMAGE_OVERLAY_H
#define HOST_IMAGE_OVERLAY_H

#include <emberwake/post.h>

/* Pixels are RGBA8 in sRGB, in tightly packed rows, top row first. The owner frees `pixels`. */
typedef struct host_image {
    uint32_t width, height;
    uint8_t *pixels;
} host_image;

typedef struct host_rectangle {
    uint32_t x, y, width, height;
} host_rectangle;

/* Copies `pixels` into `rectangle`. Precondition: `rectangle` is inside `image`. */
void host_image_blit(const host_image *image, host_rectangle rectangle, const uint8_t *pixels);

/* Draws one line of UTF-8 `text`, centered, light on a dark background. The text shrinks to fit,
 * and is rotated to read upward if `rectangle` is taller than it is wide. */
void host_image_draw_text(const host_image *image, host_rectangle rectangle, const char *text);

/* Draws the description and the scale labels of `view` along the bottom edge. It does nothing if
 * `image` is too small or `view` needs no legend. */
void host_image_draw_legend(const host_image *image, ew_debug_view view);

/* Returns the value at `fraction`, from 0 to 1, of the scale of `legend`. */
double host_get_scale_value(const ew_debug_legend *legend, double fraction);

#endif
