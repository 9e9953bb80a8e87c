#include "render/volume/binning.h"

#include <float.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

EW_SHADER_HEADER(ew_render_volume_binning_h, EW_WGSL_STRUCT(Tile, EW_TILE), EW_WGSL_U32(TILE_SIZE),
                 EW_WGSL_U32(NO_PASS), EW_WGSL_U32(FIRST_PASS), EW_WGSL_U32(REFINE_PASS),
                 EW_WGSL_U32(VERTICES_PER_TILE), EW_WGSL_U32(TILES_PER_DISPATCH_ROW));

enum {
    CORNER_COUNT = 8,
    EDGE_COUNT = 12,
    MAX_TILE_VOLUMES = 32 << 20, /* This fills the default maximum storage binding. */
};

/* In pixels. A thinner volume is nearly all edge, so it is shaded at every pixel from the start. */
static constexpr int MIN_INTERPOLATED_SIZE = 9;

typedef struct pixel {
    double x, y;
} pixel;

/* The rows of `extents` that the scanned outline covers so far. */
typedef struct outline {
    ew_volume_bins *bins;
    int top, bottom;
} outline;

static const ew_block_row empty_row = {HUGE_VAL, -HUGE_VAL};

ew_result ew_volume_bins_begin(ew_volume_bins *bins, const ew_view_camera *camera,
                               uint32_t min_samples_per_axis, ew_error *error) {
    bins->camera = *camera;
    bins->has_opacity = false;
    bins->first_index = bins->end_index = 0;
    bins->min_samples_per_axis = min_samples_per_axis;
    bins->column_count = (uint32_t)ew_divide_up(camera->width, EW_TILE_SIZE);
    bins->row_count = (uint32_t)ew_divide_up(camera->height, EW_TILE_SIZE);
    bins->spans.count = bins->volumes.count = bins->tiles.count = bins->tile_volumes.count = 0;
    bins->previous_transforms.count = 0;
    const size_t block_rows = (size_t)bins->row_count * EW_TILE_BLOCKS;
    EW_TRY(EW_RESERVE(bins->allocator, &bins->extents, block_rows, error));
    for (size_t row = 0; row < block_rows; row++) {
        bins->extents.items[row] = empty_row;
    }
    return EW_OK;
}

/* Computes a four-sided frustum around the cone, with one face toward the camera so that it is
 * tight from the side. */
static void find_corners(const ew_volume *volume, ew_vec3 *corners) {
    const ew_vec3 across = ew_perpendicular(volume->axis, volume->start);
    const ew_vec3 toward = ew_cross(volume->axis, across);
    for (int i = 0; i < CORNER_COUNT; i++) {
        const double radius = i & 4 ? volume->end_radius : volume->start_radius;
        const ew_vec3 center =
            ew_vec3_mul_add(volume->start, volume->axis, i & 4 ? volume->length : 0);
        corners[i] = ew_vec3_mul_add(ew_vec3_mul_add(center, across, i & 1 ? radius : -radius),
                                     toward, i & 2 ? radius : -radius);
    }
}

static pixel project_to_blocks(const ew_view_camera *camera, ew_vec3 point) {
    const double depth = ew_max(point.z, camera->near_plane);
    return (pixel){ew_camera_project(&camera->x, point.x, depth) / EW_BLOCK_SIZE,
                   ew_camera_project(&camera->y, point.y, depth) / EW_BLOCK_SIZE};
}

static void scan_edge(outline *shape, pixel a, pixel b) {
    const pixel high = a.y < b.y ? a : b;
    const pixel low = a.y < b.y ? b : a;
    const double rows = shape->bins->row_count * EW_TILE_BLOCKS;
    if (low.y < 0 || high.y >= rows) {
        return;
    }
    const int first = (int)ew_max(high.y, 0);
    const int last = (int)ew_min(low.y, rows - 1);
    const double slope = (low.x - high.x) / ew_max(low.y - high.y, 1e-12);
    for (int row = first; row <= last; row++) {
        const double enter = high.x + slope * ew_max(row - high.y, 0);
        const double leave = low.x - slope * ew_max(low.y - (row + 1), 0);
        ew_block_row *extent = &shape->bins->extents.items[row];
        extent->left = ew_min(extent->left, ew_min(enter, leave));
        extent->right = ew_max(extent->right, ew_max(enter, leave));
    }
    shape->top = first < shape->top ? first : shape->top;
    shape->bottom = last > shape->bottom ? last : shape->bottom;
}

/* The frustum is convex, so its edges alone give its extent in each row. */
static outline scan_frustum(ew_volume_bins *bins, const ew_vec3 *corners) {
    static const uint8_t edges[EDGE_COUNT][2] = {{0, 1}, {2, 3}, {4, 5}, {6, 7}, {0, 2}, {1, 3},
                                                 {4, 6}, {5, 7}, {0, 4}, {1, 5}, {2, 6}, {3, 7}};
    const ew_view_camera *camera = &bins->camera;
    outline shape = {bins, INT_MAX, -EW_TILE_BLOCKS};
    pixel projected[CORNER_COUNT];
    for (int i = 0; i < CORNER_COUNT; i++) {
        projected[i] = project_to_blocks(camera, corners[i]);
    }
    pixel cuts[EDGE_COUNT];
    int cut_count = 0;
    for (int i = 0; i < EDGE_COUNT; i++) {
        const int a = edges[i][0];
        const int b = edges[i][1];
        const double a_ahead = corners[a].z - camera->near_plane;
        const double b_ahead = corners[b].z - camera->near_plane;
        if (a_ahead >= 0 && b_ahead >= 0) {
            scan_edge(&shape, projected[a], projected[b]);
        } else if (a_ahead >= 0 || b_ahead >= 0) {
            const pixel cut = project_to_blocks(
                camera, ew_vec3_lerp(corners[a], corners[b], a_ahead / (a_ahead - b_ahead)));
            scan_edge(&shape, projected[a_ahead >= 0 ? a : b], cut);
            for (int other = 0; other < cut_count; other++) {
                scan_edge(&shape, cuts[other], cut);
            }
            cuts[cut_count++] = cut;
        }
    }
    return shape;
}

static uint32_t choose_samples_per_axis(const ew_volume_bins *bins, const ew_volume *volume) {
    const double size = ew_camera_get_pixel_size(&bins->camera, volume->start.z);
    const double pixels = volume->min_feature_size / size;
    const double spacing = volume->max_sample_spacing > 0
                               ? ew_clamp(volume->max_sample_spacing / size, 1, pixels)
                               : pixels;
    const double required_count =
        ew_max((EW_TILE_SIZE - 1) / spacing + 1, bins->min_samples_per_axis);
    return pixels < MIN_INTERPOLATED_SIZE ? EW_TILE_SIZE : (uint32_t)ceil(required_count / 4) * 4;
}

/* Converts the scanned extents of one row of tiles to a span, if they are on screen, and clears
 * them. */
static void append_span(ew_volume_bins *bins, size_t row) {
    const int columns = (int)bins->column_count * EW_TILE_BLOCKS;
    int left[EW_TILE_BLOCKS];
    int right[EW_TILE_BLOCKS];
    int first = columns;
    int last = -1;
    for (size_t i = 0; i < EW_TILE_BLOCKS; i++) {
        ew_block_row *extent = &bins->extents.items[row * EW_TILE_BLOCKS + i];
        const bool is_visible = extent->right >= 0 && extent->left < columns;
        left[i] = is_visible ? (int)ew_max(extent->left, 0) : columns;
        right[i] = is_visible ? (int)ew_min(extent->right, columns - 1) : -1;
        first = left[i] < first ? left[i] : first;
        last = right[i] > last ? right[i] : last;
        *extent = empty_row;
    }
    if (last < 0) {
        return;
    }
    const uint32_t base = (uint32_t)row * bins->column_count;
    ew_tile_span *span = &bins->spans.items[bins->spans.count++];
    span->first = base + (uint32_t)first / EW_TILE_BLOCKS;
    span->last = base + (uint32_t)last / EW_TILE_BLOCKS;
    first -= first % EW_TILE_BLOCKS;
    for (size_t i = 0; i < EW_TILE_BLOCKS; i++) {
        span->left[i] = (int16_t)(left[i] - first);
        span->right[i] = (int16_t)(right[i] - first);
    }
}

uint32_t ew_volume_bins_begin_type(ew_volume_bins *bins) {
    bins->first_index = bins->end_index;
    return bins->first_index;
}

ew_result ew_volume_bins_add(ew_volume_bins *bins, const ew_volume *volume, ew_error *error) {
    const uint32_t index = bins->first_index + volume->index;
    if (index >= EW_MAX_VOLUMES) {
        return EW_FAIL(error, EW_ERROR_LIMIT,
                       "the view has more than %d visible volumes; a plume has one, its "
                       "impingement another, and a re-entry two",
                       EW_MAX_VOLUMES);
    }
    EW_TRY(EW_RESERVE(bins->allocator, &bins->spans, bins->spans.count + bins->row_count, error));
    EW_TRY(EW_RESERVE(bins->allocator, &bins->volumes, bins->volumes.count + 1, error));
    ew_vec3 corners[CORNER_COUNT];
    find_corners(volume, corners);
    const outline shape = scan_frustum(bins, corners);

    const size_t first_span = bins->spans.count;
    for (int row = shape.top / EW_TILE_BLOCKS; row <= shape.bottom / EW_TILE_BLOCKS; row++) {
        append_span(bins, (size_t)row);
    }
    if (bins->spans.count == first_span) {
        return EW_OK;
    }
    bins->has_opacity |= volume->has_opacity;
    bins->end_index = index < bins->end_index ? bins->end_index : index + 1;
    double min_depth = HUGE_VAL;
    double max_depth = -HUGE_VAL;
    for (int i = 0; i < CORNER_COUNT; i++) {
        min_depth = ew_min(min_depth, corners[i].z);
        max_depth = ew_max(max_depth, corners[i].z);
    }
    bins->volumes.items[bins->volumes.count++] = (ew_binned_volume){
        .depth = (float)((min_depth + max_depth) / 2),
        .min_depth = (float)min_depth,
        .max_depth = (float)max_depth,
        .min_feature_size = (float)volume->min_feature_size,
        .index = index,
        .samples_per_axis = choose_samples_per_axis(bins, volume),
        .first_span = (uint32_t)first_span,
        .span_count = (uint32_t)(bins->spans.count - first_span),
    };
    return EW_OK;
}

ew_result ew_volume_bins_set_motion(ew_volume_bins *bins, uint32_t volume_index,
                                    const ew_transform *transform,
                                    const ew_transform *previous_transform, ew_error *error) {
    const ew_view_camera *camera = &bins->camera;
    ew_vec3 rows[3] = {};
    for (size_t i = 0; i < EW_COUNT(rows); i++) {
        const ew_vec3 current = ew_to_view_direction(camera, transform->axes[i]);
        const ew_vec3 previous = ew_to_view_direction(camera, previous_transform->axes[i]);
        rows[0] = ew_vec3_mul_add(rows[0], current, previous.x);
        rows[1] = ew_vec3_mul_add(rows[1], current, previous.y);
        rows[2] = ew_vec3_mul_add(rows[2], current, previous.z);
    }
    const ew_vec3 current = ew_to_view_point(camera, transform->position);
    const ew_vec3 previous = ew_to_view_point(camera, previous_transform->position);
    volume_index += bins->first_index;
    bins->previous_transforms.count = volume_index + 1;
    EW_TRY(EW_RESERVE(bins->allocator, &bins->previous_transforms, bins->previous_transforms.count,
                      error));
    bins->previous_transforms.items[volume_index] =
        (ew_previous_transform){{ew_to_vec4f(rows[0], previous.x - ew_dot(rows[0], current)),
                                 ew_to_vec4f(rows[1], previous.y - ew_dot(rows[1], current)),
                                 ew_to_vec4f(rows[2], previous.z - ew_dot(rows[2], current))}};
    return EW_OK;
}

static int compare_depths(const void *first, const void *second) {
    const ew_binned_volume *a = first;
    const ew_binned_volume *b = second;
    if (a->depth != b->depth) {
        return a->depth < b->depth ? -1 : 1;
    }
    return a->index < b->index ? -1 : 1;
}

/* Creates a tile for every grid cell that a span covers. */
static ew_result list_tiles(ew_volume_bins *bins, ew_error *error) {
    const size_t cell_count = (size_t)bins->column_count * bins->row_count;
    EW_TRY(EW_RESERVE(bins->allocator, &bins->grid, cell_count + 1, error));
    EW_TRY(EW_RESERVE(bins->allocator, &bins->tiles, cell_count, error));
    uint32_t *grid = memset(bins->grid.items, 0, (cell_count + 1) * sizeof *grid);
    for (size_t i = 0; i < bins->spans.count; i++) {
        grid[bins->spans.items[i].first]++;
        grid[bins->spans.items[i].last + 1]--;
    }
    uint32_t volume_count = 0;
    size_t item_count = 0;
    for (uint32_t cell = 0; cell < cell_count; cell++) {
        volume_count += grid[cell];
        grid[cell] = volume_count > 0 ? (uint32_t)bins->tiles.count + 1 : 0;
        if (volume_count > 0) {
            bins->tiles.items[bins->tiles.count++] = (ew_tile){
                .origin =
                    (cell % bins->column_count | cell / bins->column_count << 16) * EW_TILE_SIZE,
                .first_volume = (uint32_t)item_count,
                .pending_pass = EW_FIRST_PASS,
                .min_depth = HUGE_VALF,
                .max_depth = -HUGE_VALF,
                .min_feature_size = HUGE_VALF,
                .depth_splits = {-FLT_MAX, -FLT_MAX, -FLT_MAX},
            };
            item_count += volume_count;
        }
        if (item_count > MAX_TILE_VOLUMES) {
            return EW_FAIL(error, EW_ERROR_LIMIT,
                           "the effects in this view cover more than %d tiles of %d pixels square "
                           "in all; draw fewer, or a smaller image",
                           MAX_TILE_VOLUMES, EW_TILE_SIZE);
        }
    }
    bins->tile_volumes.count = item_count;
    return EW_RESERVE(bins->allocator, &bins->tile_volumes, item_count, error);
}

static uint32_t get_low_bits(int count) {
    return count <= 0 ? 0 : (1U << (count < EW_TILE_BLOCKS ? count : EW_TILE_BLOCKS)) - 1;
}

static uint32_t get_block_mask(const ew_tile_span *span, uint32_t cell) {
    const int offset = (int)(cell - span->first) * EW_TILE_BLOCKS;
    uint32_t mask = 0;
    for (int i = 0; i < EW_TILE_BLOCKS; i++) {
        const uint32_t row =
            get_low_bits(span->right[i] + 1 - offset) & ~get_low_bits(span->left[i] - offset);
        mask |= row << (i * EW_TILE_BLOCKS);
    }
    return mask;
}

static void add_volume_to_tiles(ew_volume_bins *bins, const ew_binned_volume *volume) {
    for (uint32_t i = 0; i < volume->span_count; i++) {
        const ew_tile_span span = bins->spans.items[volume->first_span + i];
        ew_tile *tile = &bins->tiles.items[bins->grid.items[span.first] - 1];
        for (uint32_t cell = span.first; cell <= span.last; cell++, tile++) {
            const uint32_t blocks = get_block_mask(&span, cell);
            if (tile->volume_count > 0 && volume->min_depth > tile->max_depth &&
                tile->depth_splits.z == -FLT_MAX) {
                tile->depth_splits =
                    (ew_vec3f){tile->max_depth, tile->depth_splits.x, tile->depth_splits.y};
            }
            bins->tile_volumes.items[tile->first_volume + tile->volume_count++] =
                volume->index | blocks << 16;
            tile->block_mask |= blocks;
            tile->samples_per_axis = volume->samples_per_axis > tile->samples_per_axis
                                         ? volume->samples_per_axis
                                         : tile->samples_per_axis;
            tile->min_depth =
                volume->min_depth < tile->min_depth ? volume->min_depth : tile->min_depth;
            tile->max_depth =
                volume->max_depth > tile->max_depth ? volume->max_depth : tile->max_depth;
            tile->min_feature_size = volume->min_feature_size < tile->min_feature_size
                                         ? volume->min_feature_size
                                         : tile->min_feature_size;
        }
    }
}

ew_result ew_volume_bins_finish(ew_volume_bins *bins, ew_error *error) {
    if (bins->volumes.count == 0) {
        return EW_OK;
    }
    qsort(bins->volumes.items, bins->volumes.count, sizeof *bins->volumes.items, compare_depths);
    EW_TRY(list_tiles(bins, error));
    for (size_t i = 0; i < bins->volumes.count; i++) {
        add_volume_to_tiles(bins, &bins->volumes.items[i]);
    }
    return EW_OK;
}

void ew_volume_bins_free(ew_volume_bins *bins) {
    ew_free(bins->allocator, bins->extents.items);
    ew_free(bins->allocator, bins->spans.items);
    ew_free(bins->allocator, bins->volumes.items);
    ew_free(bins->allocator, bins->grid.items);
    ew_free(bins->allocator, bins->previous_transforms.items);
    ew_free(bins->allocator, bins->tiles.items);
    ew_free(bins->allocator, bins->tile_volumes.items);
}
