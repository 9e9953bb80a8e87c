/* The triangles of all bodies in a scene, in one vertex array and one index array. */
#ifndef HOST_GEOMETRY_H
#define HOST_GEOMETRY_H

#include "core/memory.h"
#include "gpu/shared_types.h"

#include <emberwake/scene.h>

/* The limits apply to a whole scene, so that each array fits in the default maximum buffer size. */
#define HOST_MAX_VERTICES 6000000
#define HOST_MAX_TRIANGLES 20000000

typedef struct host_vertex {
    ew_vec3f position, normal;
    ew_vec2f surface_uv; /* Surface coordinates in meters, for the panel pattern. */
    uint8_t tint[3];
    uint8_t emission_factor; /* The fraction of the body's emission, from 0 to 255. */
    ew_vec2f texture_uv;
} host_vertex;

/* Returns a white vertex with a zero normal. */
static inline host_vertex host_make_imported_vertex(ew_vec3f position) {
    return (host_vertex){
        position, .surface_uv = {position.x, position.y + position.z}, {255, 255, 255}, 255};
}

enum {
    HOST_LOD_COUNT = 3,
    HOST_MAX_MIP_COUNT = 14,
};

typedef enum host_wrap {
    HOST_WRAP_REPEAT,
    HOST_WRAP_CLAMP,
    HOST_WRAP_MIRROR,
} host_wrap;

typedef struct host_sampling {
    host_wrap wrap_u, wrap_v;
    bool is_nearest; /* The magnification filter. */
} host_sampling;

typedef struct host_mip_level {
    uint32_t width, height;
    uint8_t *texels; /* RGBA8 in sRGB, premultiplied by coverage */
} host_mip_level;

/* A base color texture. */
typedef struct host_texture {
    char *key; /* It identifies the image and its settings, so that bodies share the texture. */
    host_sampling sampling;
    host_mip_level levels[HOST_MAX_MIP_COUNT];
    uint32_t level_count; /* 0 if the image could not be read */
    bool has_alpha;
} host_texture;

/* A range of indices with one texture. */
typedef struct host_part {
    uint32_t first_index, end_index;
    uint32_t texture; /* An index into host_geometry.textures plus 1, or 0 for none. */
} host_part;

typedef struct host_lod {
    uint32_t first_index, triangle_count;
    double error; /* The maximum distance from the exact surface, in meters. */
} host_lod;

typedef struct host_body_mesh {
    /* LOD 0 is the full mesh. A round body also has coarser LODs, for drawing at a distance. */
    host_lod lods[HOST_LOD_COUNT];
    uint32_t lod_count;  /* 0 if there is nothing to draw */
    double radius;       /* The bounding radius about the body's origin. */
    ew_vec3 min, max;    /* The bounds of LOD 0 in the body's axes, if it has triangles. */
    uint32_t first_part; /* No earlier part overlaps the body's indices. */
} host_body_mesh;

typedef struct host_geometry {
    EW_ARRAY(host_vertex) vertices;
    EW_ARRAY(uint32_t) indices;
    EW_ARRAY(host_body_mesh) meshes; /* One per body. */
    EW_ARRAY(host_texture) textures;
    EW_ARRAY(host_part) parts; /* In order. Triangles that are in no part have no texture. */
    /* The paths of the buffers and images that the models name, each ending in a zero. */
    EW_ARRAY(char) dependencies;
} host_geometry;

ew_result host_geometry_build(host_geometry *geometry, const ew_scene_state *state,
                              const char *scene_path, ew_error *error);
void host_geometry_free(host_geometry *geometry);

/* Returns a range of the triangles of `geometry` as an ew_mesh_desc. */
ew_mesh_desc host_geometry_get_mesh(const host_geometry *geometry, size_t first_index,
                                    size_t triangle_count);

/* Fails if either count exceeds its limit for a scene. */
ew_result host_check_geometry_size(size_t vertex_count, size_t triangle_count, ew_error *error);

/* Reserves capacity for `vertex_count` more vertices and `triangle_count` more triangles, which can
 * then be appended without checks. */
ew_result host_geometry_reserve(host_geometry *geometry, size_t vertex_count, size_t triangle_count,
                                ew_error *error);

enum {
    HOST_PATH_SIZE = 4096
};

/* Writes `name`, resolved against the directory of `scene_path`, to `path`, whose capacity is
 * HOST_PATH_SIZE. */
ew_result host_resolve_path(const char *scene_path, const char *name, char *path, ew_error *error);

/* Appends the triangles of the mesh file at `path`, in meters with +Y up. */
ew_result host_geometry_import(host_geometry *geometry, const char *path, bool with_textures,
                               ew_error *error);

#endif
