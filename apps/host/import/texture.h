/* Turns the images of a model into the textures of a host_geometry. */
#ifndef HOST_IMPORT_TEXTURE_H
#define HOST_IMPORT_TEXTURE_H

#include "host/import/importer.h"

/* Decodes or finds the image of a texture. The caller frees `image->pixels`, even on failure. */
typedef ew_result host_image_loader(void *user, ew_image_desc *image, ew_error *error);

typedef struct host_texture_desc {
    const char *model_path;
    const char *image_name;  /* It identifies the image within the model. */
    host_image_loader *load; /* If nullptr, the image is white. */
    void *user;
    host_sampling sampling;
    /* If `has_alpha`, coverage is the image's alpha times `opacity`. If `alpha_cutoff` is also
     * positive, coverage is 1 where that product reaches it, and 0 elsewhere. */
    bool has_alpha;
    double opacity, alpha_cutoff;
} host_texture_desc;

enum {
    HOST_MAX_SOURCE_TEXTURE_SIZE = 16384
};

/* Adds a texture unless `geometry` has an equal one, and sets `texture` as in host_part. Models are
 * often published without some of their images, so an unreadable image is not a failure: it prints
 * a warning, and gives 0. */
ew_result host_add_texture(host_geometry *geometry, const host_texture_desc *desc,
                           uint32_t *texture, ew_error *error);

/* Reads the image file that a model names. A model often has the path on its author's computer, so
 * this also tries the file name alone, in any letter case, beside the model and in `textures`. */
ew_result host_read_texture_file(const host_import *import, const char *name, ew_image_desc *image);

#endif
