/* Decodes image files: TGA through tga.h, and every other format with GraphicsMagick. */
#ifndef HOST_IMPORT_IMAGE_DECODER_H
#define HOST_IMPORT_IMAGE_DECODER_H

#include "host/import/file.h"

#include <emberwake/assets.h>

#define HOST_IMAGE_FORMATS "PNG, JPEG, WebP, TGA, BMP, GIF or TIFF"

/* Returns the name of the image format of a file that starts with `bytes`, or nullptr. TGA has no
 * signature, so the extension of `name` identifies it. */
const char *host_detect_image_format(host_bytes bytes, const char *name);

/* Fails if `width` or `height` exceeds `max_size`. */
ew_result host_check_image_size(size_t width, size_t height, uint32_t max_size, ew_error *error);

/* Decodes the first frame to upright RGBA8 in sRGB. It fails if the width or the height exceeds
 * `max_size`. The message has only the cause. The caller frees `desc->pixels`, even on failure. */
ew_result host_decode_image(host_bytes bytes, const char *name, uint32_t max_size,
                            ew_image_desc *desc, ew_error *error);

#endif
