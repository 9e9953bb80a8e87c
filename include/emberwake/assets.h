/* Images and meshes that effects use. The library copies their data, which is then immutable.
 *
 * Threads: these calls belong to the simulation thread (see world.h). */
#ifndef EMBERWAKE_ASSETS_H
#define EMBERWAKE_ASSETS_H

#include <emberwake/base.h>

#define EW_MAX_IMAGE_SIZE 4096   /* the width of a world's one image atlas */
#define EW_MAX_IMAGE_ROWS 8192   /* the maximum height of that atlas */
#define EW_MAX_TRIANGLES 2000000 /* in all of a world's meshes */

/* A handle to an image or a mesh. All zeros is no asset. */
typedef struct ew_asset {
    uint32_t index, generation;
} ew_asset;

typedef struct ew_image_desc {
    uint32_t width, height;
    const uint8_t *pixels; /* RGBA in sRGB, not premultiplied, in packed rows from the top */
} ew_image_desc;

typedef struct ew_mesh_desc {
    const float *positions; /* x, y and z of each vertex, in meters */
    size_t vertex_count;
    size_t stride;           /* bytes from one vertex to the next; 0 means 12 */
    const uint32_t *indices; /* three for each triangle, counterclockwise from outside */
    size_t triangle_count;
} ew_mesh_desc;

/* Each copies the data of `desc`, and sets the handle. Returns EW_ERROR_INVALID for invalid data,
 * and EW_ERROR_LIMIT if a limit above would be exceeded. */
EW_API ew_result ew_image_create(ew_world *world, const ew_image_desc *desc, ew_asset *image);
EW_API ew_result ew_mesh_create(ew_world *world, const ew_mesh_desc *desc, ew_asset *mesh);

/* Each makes the handle stale at once. The memory is reused when no effect, live particle or
 * unreleased frame uses the asset. Returns EW_ERROR_STALE for a handle that is stale already. */
EW_API ew_result ew_image_destroy(ew_world *world, ew_asset image);
EW_API ew_result ew_mesh_destroy(ew_world *world, ew_asset mesh);

#endif
