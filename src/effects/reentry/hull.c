#include "effects/reentry/hull.h"

#include "assets/mesh.h"
#include "effects/reentry/layout.h"

enum {
    /* In cells along the longest side. A slender hull has more, up to about the point count of a
     * sphere. */
    MIN_RESOLUTION = 128,
    MAX_RESOLUTION = 512,
    SPHERE_POINT_COUNT = 52000,
    MAX_CELL_COUNT = 4 << 20,
    DIRECTION_COUNT = 600, /* The directions in which extreme points are found. */
};

/* Samples per area of a cell's face, and per cell width along a sliver triangle. */
static constexpr double SAMPLES_PER_FACE = 10;
static constexpr double SAMPLES_PER_LENGTH = 3;
/* It excludes each triangle's first sample. A mesh with much overlap is sampled more sparsely. */
static constexpr double MAX_SAMPLE_COUNT = 2e7;

/* The samples within one cell. Positions are fractions of the cube's side. */
typedef struct cluster {
    ew_vec3 sum;
    double weight;
} cluster;

typedef struct cluster_grid {
    const ew_allocator *allocator;
    ew_vec3 size;      /* Of the mesh, as fractions of the cube's side. */
    double resolution; /* Cells along a side of the cube. */
    uint32_t *cells;   /* Each is a cluster's index plus 1, or 0 if it is empty. */
    EW_ARRAY(cluster) clusters;
} cluster_grid;

/* `fraction` is a coordinate within the cube, and `size` is that of the mesh on the same axis. */
static size_t get_cell_index(const cluster_grid *grid, double fraction, double size) {
    return (size_t)(ew_clamp(fraction - 0.5 + size / 2, 0, size) * grid->resolution);
}

static size_t count_axis_cells(const cluster_grid *grid, double size) {
    return (size_t)(size * grid->resolution) + 1;
}

static size_t count_cells(const cluster_grid *grid) {
    const ew_vec3 size = grid->size;
    return count_axis_cells(grid, size.x) * count_axis_cells(grid, size.y) *
           count_axis_cells(grid, size.z);
}

static ew_result add_sample(cluster_grid *grid, ew_vec3 point, double weight, ew_error *error) {
    const ew_vec3 size = grid->size;
    const size_t row = get_cell_index(grid, point.z, size.z) * count_axis_cells(grid, size.y) +
                       get_cell_index(grid, point.y, size.y);
    uint32_t *cell =
        &grid->cells[row * count_axis_cells(grid, size.x) + get_cell_index(grid, point.x, size.x)];
    EW_TRY(EW_RESERVE(grid->allocator, &grid->clusters, grid->clusters.count + 1, error));
    if (*cell == 0) {
        *cell = (uint32_t)++grid->clusters.count;
    }
    cluster *item = &grid->clusters.items[*cell - 1];
    *item = (cluster){ew_vec3_mul_add(item->sum, point, weight), item->weight + weight};
    return EW_OK;
}

static ew_vec3 get_mean(const cluster *item) {
    return ew_vec3_scale(item->sum, 1 / item->weight);
}

static double get_perimeter(const ew_vec3 *corners) {
    return ew_length(ew_vec3_sub(corners[0], corners[1])) +
           ew_length(ew_vec3_sub(corners[1], corners[2])) +
           ew_length(ew_vec3_sub(corners[2], corners[0]));
}

static double count_samples(const ew_hull_state *hull, double area, double perimeter) {
    const double cell = hull->spacing;
    return SAMPLES_PER_FACE * area / (cell * cell) + SAMPLES_PER_LENGTH * perimeter / 2 / cell;
}

/* Sizes the cube and the grid, and returns the total sample count at full density. */
static double fit_grid(ew_hull_state *hull, const ew_mesh_desc *mesh, cluster_grid *grid) {
    ew_vec3 low = {HUGE_VAL, HUGE_VAL, HUGE_VAL};
    ew_vec3 high = ew_vec3_scale(low, -1);
    double area = 0;
    double perimeter = 0;
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        ew_vec3 corners[3];
        const double triangle_area = ew_mesh_get_triangle(mesh, i, corners);
        for (const ew_vec3 *point = corners; triangle_area > 0 && point < corners + 3; point++) {
            low = (ew_vec3){ew_min(low.x, point->x), ew_min(low.y, point->y),
                            ew_min(low.z, point->z)};
            high = (ew_vec3){ew_max(high.x, point->x), ew_max(high.y, point->y),
                             ew_max(high.z, point->z)};
        }
        area += triangle_area;
        perimeter += triangle_area > 0 ? get_perimeter(corners) : 0;
    }
    const ew_vec3 size = ew_vec3_sub(high, low);
    hull->center = ew_vec3_lerp(low, high, 0.5);
    hull->side = ew_max(size.x, ew_max(size.y, size.z));
    grid->size = ew_vec3_scale(size, 1 / hull->side);
    /* It is just below an integer, so that points on the upper faces fall in the last cell. */
    grid->resolution = floor(ew_clamp(hull->side * sqrt(SPHERE_POINT_COUNT / area), MIN_RESOLUTION,
                                      MAX_RESOLUTION)) -
                       1e-6;
    while (count_cells(grid) > MAX_CELL_COUNT) {
        grid->resolution--;
    }
    hull->spacing = hull->side / grid->resolution;
    return count_samples(hull, area, perimeter);
}

/* Samples follow Roberts's R2 sequence, folded into the triangle. */
static ew_result sample_triangle(cluster_grid *grid, const ew_vec3 *corners, size_t sample_count,
                                 double area, ew_error *error) {
    const ew_vec3 first = ew_vec3_sub(corners[1], corners[0]);
    const ew_vec3 second = ew_vec3_sub(corners[2], corners[0]);
    for (uint32_t i = 0; i < sample_count; i++) {
        double u = (uint32_t)(0x55555555U + i * 0xc13fa9a9U) / 4294967296.0;
        double v = (uint32_t)(0x55555555U + i * 0x91e10da5U) / 4294967296.0;
        if (u + v > 1) {
            u = 1 - u;
            v = 1 - v;
        }
        EW_TRY(add_sample(grid, ew_vec3_mul_add(ew_vec3_mul_add(corners[0], first, u), second, v),
                          area / (double)sample_count, error));
    }
    return EW_OK;
}

static ew_result sample_mesh(ew_hull_state *hull, const ew_mesh_desc *mesh, cluster_grid *grid,
                             ew_error *error) {
    const double fraction = ew_min(MAX_SAMPLE_COUNT / fit_grid(hull, mesh, grid), 1);
    grid->cells = ew_allocate(grid->allocator, count_cells(grid) * sizeof *grid->cells);
    EW_TRY(grid->cells ? EW_OK : ew_out_of_memory(error));
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        ew_vec3 corners[3];
        const double area = ew_mesh_get_triangle(mesh, i, corners);
        const double sample_count =
            area > 0 ? 1 + fraction * count_samples(hull, area, get_perimeter(corners)) : 0;
        for (size_t j = 0; j < 3; j++) {
            corners[j] = ew_vec3_mul_add((ew_vec3){0.5, 0.5, 0.5},
                                         ew_vec3_sub(corners[j], hull->center), 1 / hull->side);
        }
        EW_TRY(sample_triangle(grid, corners, (size_t)sample_count, area, error));
    }
    return EW_OK;
}

static ew_vec3 get_center_offset(const ew_hull_state *hull, const cluster *item) {
    return ew_vec3_scale(ew_vec3_sub(get_mean(item), (ew_vec3){0.5, 0.5, 0.5}), hull->side);
}

static float dot_vec3f(ew_vec3f a, ew_vec3f b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

/* Finds the farthest point along each direction of a Fibonacci sphere. */
static ew_result find_extremes(ew_hull_state *hull, const cluster_grid *grid, ew_error *error) {
    ew_vec3f directions[DIRECTION_COUNT];
    float max_extents[DIRECTION_COUNT];
    uint32_t cluster_indices[DIRECTION_COUNT] = {};
    for (int i = 0; i < DIRECTION_COUNT; i++) {
        const double z = (2.0 * i + 1) / DIRECTION_COUNT - 1;
        const double angle = i * EW_PI * (3 - sqrt(5));
        directions[i] =
            ew_to_vec3f((ew_vec3){sqrt(1 - z * z) * cos(angle), sqrt(1 - z * z) * sin(angle), z});
        max_extents[i] = -HUGE_VALF;
    }
    for (uint32_t i = 0; i < grid->clusters.count; i++) {
        const ew_vec3 offset = get_center_offset(hull, &grid->clusters.items[i]);
        const ew_vec3f point = ew_to_vec3f(offset);
        hull->radius = ew_max(hull->radius, ew_length(offset));
        for (int j = 0; j < DIRECTION_COUNT; j++) {
            const float extent = dot_vec3f(point, directions[j]);
            cluster_indices[j] = extent > max_extents[j] ? i : cluster_indices[j];
            max_extents[j] = extent > max_extents[j] ? extent : max_extents[j];
        }
    }
    EW_TRY(EW_RESERVE(grid->allocator, &hull->extremes, DIRECTION_COUNT, error));
    for (int i = 0; i < DIRECTION_COUNT; i++) {
        int first = 0;
        while (cluster_indices[first] != cluster_indices[i]) {
            first++;
        }
        hull->extremes.items[hull->extremes.count] =
            ew_to_vec3f(get_center_offset(hull, &grid->clusters.items[cluster_indices[i]]));
        hull->extremes.count += first == i;
    }
    return EW_OK;
}

static uint32_t quantize_coordinate(double fraction) {
    return (uint32_t)(ew_clamp(fraction, 0, 1) * EW_MAX_HULL_COORDINATE + 0.5);
}

/* Appends a point for each cluster, and then merges them into cells of twice the width. */
static ew_result append_level(ew_hull_state *hull, cluster_grid *grid, ew_error *error) {
    const size_t count = grid->clusters.count;
    EW_TRY(EW_RESERVE(grid->allocator, &hull->points, hull->points.count + count, error));
    grid->resolution /= 2;
    grid->clusters.count = 0;
    memset(grid->cells, 0, sizeof *grid->cells * count_cells(grid));
    for (size_t i = 0; i < count; i++) {
        const cluster item = grid->clusters.items[i];
        const ew_vec3 point = get_mean(&item);
        hull->points.items[hull->points.count++] =
            quantize_coordinate(point.x) | quantize_coordinate(point.y) << EW_HULL_COORDINATE_BITS |
            quantize_coordinate(point.z) << 2 * EW_HULL_COORDINATE_BITS;
        grid->clusters.items[i] = (cluster){};
        EW_TRY(add_sample(grid, point, item.weight, error));
    }
    return EW_OK;
}

static ew_result sample_levels(ew_hull_state *hull, const ew_mesh_desc *mesh, cluster_grid *grid,
                               ew_error *error) {
    EW_TRY(sample_mesh(hull, mesh, grid, error));
    EW_TRY(find_extremes(hull, grid, error));
    hull->area = (double)grid->clusters.count * pow(hull->spacing, 2);
    for (int level = 1; level <= EW_HULL_LEVELS; level++) {
        EW_TRY(append_level(hull, grid, error));
        hull->level_starts[level] = (uint32_t)hull->points.count;
    }
    return EW_OK;
}

ew_result ew_hull_sample(ew_hull_state *hull, const ew_allocator *allocator,
                         const ew_mesh_desc *mesh, ew_error *error) {
    if (mesh->triangle_count > EW_MAX_HULL_TRIANGLES) {
        return EW_FAIL(error, EW_ERROR_LIMIT, "the mesh has %zu triangles; a hull can have %d",
                       mesh->triangle_count, EW_MAX_HULL_TRIANGLES);
    }
    EW_TRY(ew_mesh_check(mesh, error));
    cluster_grid grid = {allocator};
    const ew_result result = sample_levels(hull, mesh, &grid, error);
    ew_free(allocator, grid.cells);
    ew_free(allocator, grid.clusters.items);
    return result;
}

void ew_hull_free(ew_hull_state *hull, const ew_allocator *allocator) {
    ew_free(allocator, hull->points.items);
    ew_free(allocator, hull->extremes.items);
    *hull = (ew_hull_state){};
}

double ew_hull_get_extent(const ew_hull_state *hull, ew_vec3 direction) {
    const ew_vec3f axis = ew_to_vec3f(direction);
    float max_extent = -HUGE_VALF;
    for (size_t i = 0; i < hull->extremes.count; i++) {
        const float extent = dot_vec3f(hull->extremes.items[i], axis);
        max_extent = extent > max_extent ? extent : max_extent;
    }
    return max_extent;
}
