/* Writes image files. Pixel rows are tightly packed, top row first. */
#ifndef HOST_IMAGE_H
#define HOST_IMAGE_H

#include "host/atomic_file.h"

/* `pixels` is RGBA8 in sRGB. If `has_alpha` is false, alpha is omitted and `pixels` is
 * overwritten. */
ew_result host_write_png(const host_atomic_file *output, uint32_t width, uint32_t height,
                         uint8_t *pixels, bool has_alpha, ew_error *error);

/* `pixels` is RGBA in half floats. */
ew_result host_write_exr(const host_atomic_file *output, uint32_t width, uint32_t height,
                         const uint16_t *pixels, ew_error *error);

#endif
