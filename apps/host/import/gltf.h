/* A glTF 2 document and its binary data, which is decoded on first use. Assimp lacks Draco,
 * meshopt, quantization and instancing, so these files read the format's JSON directly. */
#ifndef HOST_IMPORT_GLTF_H
#define HOST_IMPORT_GLTF_H

#include "host/import/file.h"
#include "host/import/importer.h"

#include <jansson.h>

/* The values of an accessor. A float holds every index below the vertex limit exactly. */
typedef struct gltf_array {
    float *values; /* nullptr for an accessor that is absent or not yet decoded */
    size_t count, width;
    const json_t *draco_source; /* The extension object from which it was decoded, if any. */
} gltf_array;

typedef struct gltf_document {
    host_import *import;
    ew_error *error;
    json_t *root;
    host_bytes file, binary_chunk;
    /* These have an item for each buffer, buffer view and accessor. Only compressed views own data.
     */
    host_bytes *buffers, *decoded_views;
    gltf_array *arrays;
} gltf_document;

#define GLTF_REJECT(document, ...) EW_FAIL((document)->error, EW_ERROR_INVALID, __VA_ARGS__)

/* gltf_document.c */

/* Leaves `root` nullptr for glTF 1. Close `document` even if this fails. */
ew_result gltf_open(gltf_document *document, host_import *import);
void gltf_close(gltf_document *document);

/* These accept nullptr for `object`. */
const json_t *gltf_get_extension(const json_t *object, const char *name);
double gltf_get_number(const json_t *object, const char *key, double default_value);
/* Overwrites `values` only if the member is an array of at least `count` items. */
void gltf_get_numbers(const json_t *object, const char *key, size_t count, double *values);
bool gltf_has_string(const json_t *object, const char *key, const char *value);

/* Returns `number` as a size, or GLTF_INVALID_SIZE if it is none. nullptr gives 0. */
size_t gltf_to_size(const json_t *number);
/* It exceeds every valid size, yet its products with strides do not overflow. */
#define GLTF_INVALID_SIZE ((size_t)1 << 31)

size_t gltf_get_count(const gltf_document *document, const char *array_name);

/* Gets the object at `index` in a top-level array. Fails if `index` is nullptr or out of range. */
ew_result gltf_get_object(const gltf_document *document, const char *array_name,
                          const json_t *index, const json_t **object);

/* gltf_buffer.c */

/* Writes `uri` without its percent-encoding to `path`, whose capacity is HOST_PATH_SIZE. */
void gltf_decode_path(const char *uri, char *path);
/* The caller frees `bytes->data`, even if this fails. */
ew_result gltf_decode_data_uri(const gltf_document *document, const char *uri, host_bytes *bytes);

/* Gets the decompressed contents of a buffer view, which `document` owns. */
ew_result gltf_read_view(gltf_document *document, const json_t *index, host_bytes *bytes);

/* gltf_accessor.c */

/* Gets an accessor's values, which `document` owns, or an empty array if `index` is nullptr. Fails
 * unless it has at least `min_count` items of at least `min_width` components. */
ew_result gltf_read_accessor(gltf_document *document, const json_t *index, size_t min_count,
                             size_t min_width, gltf_array *array);

/* If `primitive` has Draco data, decodes it into the primitive's accessors. */
ew_result gltf_decode_draco(gltf_document *document, const json_t *primitive);

/* gltf_material.c */

typedef struct gltf_material {
    ew_vec3 color;
    uint32_t texture; /* As in host_part. */
    size_t uv_set;
    double uv_rows[2][3]; /* The affine transform of texture coordinates. */
} gltf_material;

/* `index` may be nullptr, for the default material. */
ew_result gltf_read_material(gltf_document *document, const json_t *index, gltf_material *material);

/* gltf_primitive.c */

/* What a node does to the vertices of its mesh before its transform is applied. */
typedef struct gltf_deformation {
    const json_t *morph_weights;
    EW_ARRAY(host_affine) joints; /* Each is the rest pose times the inverse bind matrix. */
} gltf_deformation;

/* Reads `primitive` into `document->import->primitive`. Points and lines give no triangles. */
ew_result gltf_read_primitive(gltf_document *document, const json_t *primitive,
                              const gltf_deformation *deformation);

#endif
