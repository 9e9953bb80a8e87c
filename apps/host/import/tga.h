/* Decodes TGA images. GraphicsMagick inverts or drops the alpha of a palette, refuses gray with
 * alpha, and takes the padding of 32-bit pixels for alpha. */
#ifndef HOST_IMPORT_TGA_H
#define HOST_IMPORT_TGA_H

#include "host/import/file.h"

#include <emberwake/assets.h>

/* Its contract is that of host_decode_image. */
ew_result host_decode_tga(host_bytes bytes, uint32_t max_size, ew_image_desc *desc,
                          ew_error *error);

#endif
