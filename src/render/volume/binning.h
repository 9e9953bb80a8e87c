/* Sorts volumes by depth and lists, for each screen tile, those that may touch it. */
#ifndef EW_RENDER_VOLUME_BINNING_H
#define EW_RENDER_VOLUME_BINNING_H

#include "core/math.h"
#include "gpu/shared_types.h"
#include "render/camera.h"
#include "sim/pose.h"

/* A tile is shaded at a square grid of samples that spans its first pixel to its last. It is also 4
 * x 4 blocks, and a block mask has bit x + 4 y for each. An item of `tile_volumes` is a volume's
 * index, with the mask of the blocks that it may touch in its upper half. */
enum {
    EW_TILE_SIZE = 16,
    EW_BLOCK_SIZE = 4,
    EW_TILE_BLOCKS = EW_TILE_SIZE / EW_BLOCK_SIZE,
    EW_MIN_SAMPLES_PER_AXIS = 4,
    EW_MAX_VOLUMES = 65536,
    EW_TILES_PER_DISPATCH_ROW = 64,
    EW_VERTICES_PER_TILE = 6,
};

enum {
    EW_NO_PASS,
    EW_FIRST_PASS,
    EW_REFINE_PASS
};

#define EW_TILE(F, S)                                                           \
    F(S, u32, origin)           /* Its first pixel, as x | y << 16. */          \
    F(S, u32, first_volume)     /* In `tile_volumes`. */                        \
    F(S, u32, volume_count)     /* In `tile_volumes`. */                        \
    F(S, u32, block_mask)       /* The blocks that any volume touches. */       \
    F(S, u32, samples_per_axis) /* 0 if the tile is known to be empty. */       \
    F(S, u32, pending_pass)     /* The pass that shades it at that rate. */     \
    F(S, f32, min_depth)        /* The range of depth of its volumes. */        \
    F(S, f32, max_depth)                                                        \
    F(S, f32, min_feature_size) /* The smallest depth step that shows, in m. */ \
    F(S, u32, first_primitive)  /* Its bin's items; the GPU sets these. */      \
    F(S, u32, primitive_count)                                                  \
    F(S, f32, min_primitive_depth)                                              \
    F(S, vec3f, depth_splits) /* Depths in the gaps between its volumes. */     \
    F(S, f32, max_primitive_depth)
EW_SHARED_STRUCT(ew_tile, EW_TILE);

/* The bounds of one of an effect's volumes: a truncated cone. */
typedef struct ew_volume {
    ew_vec3 start, axis; /* In view space. The axis is a unit vector. */
    double length, start_radius, end_radius;
    double min_feature_size; /* In meters. A feature this wide must not fall between samples. */
    uint32_t index;          /* The argument of the type's trace function. */
    bool has_opacity;
    double max_sample_spacing; /* In meters, to resolve the volume's texture; 0 for no limit. */
} ew_volume;

/* Maps a point of a volume, in view space, to its position in the previous frame. */
typedef struct ew_previous_transform {
    ew_vec4f rows[3];
} ew_previous_transform;

/* Returns one row of the transform from view space to a volume's own space. */
static inline ew_vec4f ew_make_transform_row(ew_vec3 axis, ew_vec3 origin, double meters_per_unit) {
    const ew_vec3 row = ew_vec3_scale(axis, 1 / meters_per_unit);
    return ew_to_vec4f(row, -ew_dot(row, origin));
}

typedef struct ew_tile_span {
    uint32_t first, last; /* Tiles of one row, as indices into the whole grid. */
    int16_t left[EW_TILE_BLOCKS], right[EW_TILE_BLOCKS]; /* For each row of blocks, from `first`. */
} ew_tile_span;

typedef struct ew_binned_volume {
    float depth, min_depth, max_depth, min_feature_size;
    uint32_t index, samples_per_axis;
    uint32_t first_span, span_count;
} ew_binned_volume;

typedef struct ew_block_row {
    double left, right;
} ew_block_row;

typedef struct ew_volume_bins {
    const ew_allocator *allocator;
    ew_view_camera camera;
    uint32_t column_count, row_count;
    uint32_t min_samples_per_axis;
    EW_ARRAY(ew_block_row) extents;
    EW_ARRAY(ew_tile_span) spans;
    EW_ARRAY(ew_binned_volume) volumes;

    uint32_t first_index, end_index; /* The range of indices of the current effect type. */
    bool has_opacity;                /* True if any volume has opacity. */
    EW_ARRAY(ew_previous_transform)
    previous_transforms; /* For each volume, if the view has motion vectors. */

    /* The result of ew_volume_bins_finish. Each tile's volumes are in order from front to back. */
    EW_ARRAY(uint32_t) grid; /* The index of each cell's tile plus 1, or 0. */
    EW_ARRAY(ew_tile) tiles;
    EW_ARRAY(uint32_t) tile_volumes;
} ew_volume_bins;

ew_result ew_volume_bins_begin(ew_volume_bins *bins, const ew_view_camera *camera,
                               uint32_t min_samples_per_axis, ew_error *error);
/* Makes the indices of later volumes, which count from 0 for each effect type, follow all earlier
 * ones. Returns the offset that it will add to them. */
uint32_t ew_volume_bins_begin_type(ew_volume_bins *bins);
/* Appends to `volumes` unless the volume is outside the view. */
ew_result ew_volume_bins_add(ew_volume_bins *bins, const ew_volume *volume, ew_error *error);
/* Records a volume's motion in world space since the previous frame. Precondition: `volume_index`
 * rises with each call. */
ew_result ew_volume_bins_set_motion(ew_volume_bins *bins, uint32_t volume_index,
                                    const ew_transform *transform,
                                    const ew_transform *previous_transform, ew_error *error);
ew_result ew_volume_bins_finish(ew_volume_bins *bins, ew_error *error);
void ew_volume_bins_free(ew_volume_bins *bins);

#endif
