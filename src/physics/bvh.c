#include "physics/bvh.h"

#include <float.h>
#include <string.h>

enum {
    MAX_LEVEL_COUNT = 12,
    FIRST_NODE_ROW = EW_BVH_FIRST_LEVEL_ROW + MAX_LEVEL_COUNT,
    CELLS_PER_BOX = 16,
    MAX_CELL_COUNT = 1 << 20,
    ENTRIES_PER_BOX = 64,
    MAX_ENTRY_COUNT = 1 << 21,
};

/* In cells. It covers the rounding error of the single-precision queries. */
static constexpr double ROUNDING_MARGIN = 0.01;

typedef struct level_header {
    uint32_t size[3];
    uint32_t first_word; /* The word that has the end of cell 0's entries. The word before has their
                            start. */
} level_header;

ew_result ew_word4_list_extend(ew_word4_list *rows, const ew_allocator *allocator, size_t size,
                               ew_word4 **added, ew_error *error) {
    const size_t count = ew_divide_up(size, sizeof(ew_word4));
    EW_TRY(EW_RESERVE(allocator, rows, rows->count + count + 1, error));
    *added = memset(&rows->items[rows->count], 0, count * sizeof(ew_word4));
    rows->count += count;
    return EW_OK;
}

ew_aabb ew_aabb_enclose(ew_vec3 min, ew_vec3 max, uint32_t item) {
    min = ew_vec3_mul_add(min, ew_vec3_abs(min), -2 * FLT_EPSILON);
    max = ew_vec3_mul_add(max, ew_vec3_abs(max), 2 * FLT_EPSILON);
    return (ew_aabb){{(float)min.x, (float)min.y, (float)min.z},
                     {(float)max.x, (float)max.y, (float)max.z},
                     item};
}

static float get_doubled_center(const ew_aabb *box, int axis) {
    return box->min[axis] + box->max[axis];
}

/* Hoare's selection: afterward no center before `rank` is greater along `axis` than any from `rank`
 * on. */
static void partition_boxes(ew_aabb *boxes, ptrdiff_t count, ptrdiff_t rank, int axis) {
    for (ptrdiff_t first = 0, last = count - 1; first < last;) {
        const float pivot = get_doubled_center(&boxes[rank], axis);
        ptrdiff_t low = first;
        ptrdiff_t high = last;
        while (low <= high) {
            if (get_doubled_center(&boxes[low], axis) < pivot) {
                low++;
            } else if (get_doubled_center(&boxes[high], axis) > pivot) {
                high--;
            } else {
                const ew_aabb swapped = boxes[low];
                boxes[low++] = boxes[high];
                boxes[high--] = swapped;
            }
        }
        first = high < rank ? low : first;
        last = rank < low ? high : last;
    }
}

static ew_bvh_node *get_node(ew_word4 *bvh, uint32_t row) {
    return (ew_bvh_node *)&bvh[row];
}

static void expand_node(ew_bvh_node *node, const float *min, const float *max) {
    for (int axis = 0; axis < 3; axis++) {
        node->min[axis] = min[axis] < node->min[axis] ? min[axis] : node->min[axis];
        node->max[axis] = max[axis] > node->max[axis] ? max[axis] : node->max[axis];
    }
}

static const ew_bvh_node empty_node = {
    {FLT_MAX, FLT_MAX, FLT_MAX}, 0, {-FLT_MAX, -FLT_MAX, -FLT_MAX}};

/* Returns the axis along which the boxes' centers have the largest range. */
static int find_widest_axis(const ew_aabb *boxes, size_t count) {
    ew_bvh_node centers = empty_node;
    for (const ew_aabb *box = boxes; box < boxes + count; box++) {
        const float point[] = {get_doubled_center(box, 0), get_doubled_center(box, 1),
                               get_doubled_center(box, 2)};
        expand_node(&centers, point, point);
    }
    int widest = 0;
    for (int axis = 1; axis < 3; axis++) {
        widest = centers.max[axis] - centers.min[axis] > centers.max[widest] - centers.min[widest]
                     ? axis
                     : widest;
    }
    return widest;
}

static ew_bvh_node build_subtree(ew_word4 *bvh, uint32_t row, ew_aabb *boxes, size_t first,
                                 size_t count, uint32_t leaf_size) {
    ew_bvh_node result = empty_node;
    if (count <= leaf_size) {
        for (const ew_aabb *box = &boxes[first]; box < &boxes[first + count]; box++) {
            expand_node(&result, box->min, box->max);
        }
        result.leaf =
            (uint32_t)((leaf_size == 1 ? boxes[first].item : first) * EW_BVH_LEAF_STRIDE + count);
        result.end = row + EW_BVH_NODE_ROW_COUNT;
    } else {
        const size_t left_count = ew_round_up(count / 2, leaf_size);
        partition_boxes(&boxes[first], (ptrdiff_t)count, (ptrdiff_t)left_count,
                        find_widest_axis(&boxes[first], count));
        const ew_bvh_node left =
            build_subtree(bvh, row + EW_BVH_NODE_ROW_COUNT, boxes, first, left_count, leaf_size);
        result =
            build_subtree(bvh, left.end, boxes, first + left_count, count - left_count, leaf_size);
        expand_node(&result, left.min, left.max);
        result.leaf = 0;
    }
    *get_node(bvh, row) = result;
    return result;
}

static double get_max_extent(const ew_bvh_node *node) {
    return ew_max(ew_max(node->max[0] - node->min[0], node->max[1] - node->min[1]),
                  node->max[2] - node->min[2]);
}

/* An inclusive range of cells. */
typedef struct cell_range {
    uint32_t first[3], last[3];
} cell_range;

/* The uniform grid of one level. */
typedef struct cell_grid {
    double cell_size, inverse_cell_size, origin[3];
    cell_range range;
} cell_grid;

static cell_grid make_grid(ew_word4 *bvh, double cell_size) {
    const ew_bvh_node *root = get_node(bvh, FIRST_NODE_ROW);
    cell_grid result = {cell_size, 1 / cell_size};
    for (int axis = 0; axis < 3; axis++) {
        result.origin[axis] = root->min[axis];
        result.range.last[axis] =
            (uint32_t)((root->max[axis] - result.origin[axis]) * result.inverse_cell_size);
    }
    return result;
}

static inline double get_grid_coordinate(const cell_grid *grid, const float *point, int axis) {
    return (point[axis] - grid->origin[axis]) * grid->inverse_cell_size;
}

static inline cell_range get_cell_range(const ew_bvh_node *node, const cell_grid *grid) {
    cell_range cells;
    for (int axis = 0; axis < 3; axis++) {
        /* The conversion truncates toward zero, so the result is never negative. */
        cells.first[axis] = (uint32_t)(int32_t)(get_grid_coordinate(grid, node->min, axis) -
                                                EW_BVH_CELL_MARGIN - ROUNDING_MARGIN);
        const uint32_t last = (uint32_t)(get_grid_coordinate(grid, node->max, axis) +
                                         EW_BVH_CELL_MARGIN + ROUNDING_MARGIN);
        cells.last[axis] = last < grid->range.last[axis] ? last : grid->range.last[axis];
    }
    return cells;
}

static double count_cells(const cell_range *cells) {
    return (cells->last[0] - cells->first[0] + 1.0) * (cells->last[1] - cells->first[1] + 1.0) *
           (cells->last[2] - cells->first[2] + 1.0);
}

/* Returns the first node from `row` on that is a leaf or fits in a cell, or the end of the nodes.
 */
static uint32_t find_listed_node(ew_word4 *bvh, uint32_t row, double cell_size) {
    while (row < get_node(bvh, FIRST_NODE_ROW)->end && get_node(bvh, row)->leaf == 0 &&
           get_max_extent(get_node(bvh, row)) > cell_size) {
        row += EW_BVH_NODE_ROW_COUNT;
    }
    return row;
}

static double count_entries(ew_word4 *bvh, const cell_grid *grid) {
    const ew_bvh_node *root = get_node(bvh, FIRST_NODE_ROW);
    double entry_count = 0;
    for (uint32_t row = FIRST_NODE_ROW;
         (row = find_listed_node(bvh, row, grid->cell_size)) < root->end;
         row = get_node(bvh, row)->end) {
        const cell_range cells = get_cell_range(get_node(bvh, row), grid);
        entry_count += count_cells(&cells);
    }
    return entry_count;
}

/* Returns the smallest cell size within the cell and entry limits. The coarsest level has one cell.
 */
static double choose_finest_cell_size(ew_word4 *bvh, size_t count) {
    const ew_bvh_node *root = get_node(bvh, FIRST_NODE_ROW);
    double cell_size = ew_max(1.001 * get_max_extent(root), 1e-6);
    for (int i = 1; i < MAX_LEVEL_COUNT && count > 1; i++) {
        const cell_grid finer = make_grid(bvh, cell_size / 2);
        if (count_cells(&finer.range) > ew_min(CELLS_PER_BOX * (double)count, MAX_CELL_COUNT) ||
            count_entries(bvh, &finer) > ew_min(ENTRIES_PER_BOX * (double)count, MAX_ENTRY_COUNT)) {
            break;
        }
        cell_size /= 2;
    }
    return cell_size;
}

static uint32_t quantize_coordinate(double coordinate) {
    return (uint32_t)ew_clamp((coordinate - ROUNDING_MARGIN + EW_BVH_CELL_MARGIN) *
                                  (EW_BVH_FIELD_RANGE / (1 + 2 * EW_BVH_CELL_MARGIN)),
                              0, EW_BVH_FIELD_RANGE - 1);
}

/* Returns the quantized distances from both sides of cell `index` to `node`, along `axis`.
 */
static uint32_t quantize_bounds(const ew_bvh_node *node, const cell_grid *grid, int axis,
                                uint32_t index) {
    return (quantize_coordinate(get_grid_coordinate(grid, node->min, axis) - index) |
            quantize_coordinate(index + 1 - get_grid_coordinate(grid, node->max, axis))
                << 3 * EW_BVH_FIELD_BITS)
           << EW_BVH_FIELD_BITS * axis;
}

/* Advances the end offset of each cell that lists a node. With `writes_entries`, it first writes
 * the entry at that offset. */
static inline void insert_nodes(ew_word4 *bvh, const level_header *layout, const cell_grid *grid,
                                bool writes_entries) {
    const ew_bvh_node *root = get_node(bvh, FIRST_NODE_ROW);
    uint32_t *words = (uint32_t *)bvh;
    for (uint32_t row = FIRST_NODE_ROW;
         (row = find_listed_node(bvh, row, grid->cell_size)) < root->end;
         row = get_node(bvh, row)->end) {
        const ew_bvh_node *node = get_node(bvh, row);
        const cell_range cells = get_cell_range(node, grid);
        for (uint32_t z = cells.first[2]; z <= cells.last[2]; z++) {
            for (uint32_t y = cells.first[1]; y <= cells.last[1]; y++) {
                uint32_t *ends =
                    &words[layout->first_word + (z * layout->size[1] + y) * layout->size[0]];
                const uint32_t yz_bounds = writes_entries ? quantize_bounds(node, grid, 1, y) |
                                                                quantize_bounds(node, grid, 2, z)
                                                          : 0;
                for (uint32_t x = cells.first[0]; x <= cells.last[0]; x++) {
                    if (writes_entries) {
                        words[ends[x]] = yz_bounds | quantize_bounds(node, grid, 0, x);
                        words[ends[x] + 1] =
                            node->leaf != 0 ? node->leaf : row * EW_BVH_LEAF_STRIDE;
                    }
                    ends[x] += EW_BVH_ENTRY_WORD_COUNT;
                }
            }
        }
    }
}

static ew_result add_level(ew_word4_list *rows, size_t base, int index, double cell_size,
                           const ew_allocator *allocator, ew_error *error) {
    const cell_grid grid = make_grid(&rows->items[base], cell_size);
    const cell_range range = grid.range;
    const uint32_t cell_count = (uint32_t)count_cells(&range);
    const level_header layout = {{range.last[0] + 1, range.last[1] + 1, range.last[2] + 1},
                                 (uint32_t)(4 * (rows->count - base) + 1)};
    const size_t level_word_count =
        1 + cell_count + EW_BVH_ENTRY_WORD_COUNT * (size_t)count_entries(&rows->items[base], &grid);
    ew_word4 *added = nullptr;
    EW_TRY(
        ew_word4_list_extend(rows, allocator, level_word_count * sizeof(uint32_t), &added, error));
    ew_word4 *bvh = &rows->items[base];
    memcpy(&bvh[EW_BVH_FIRST_LEVEL_ROW + index], &layout, sizeof layout);
    insert_nodes(bvh, &layout, &grid, false);
    uint32_t *ends = (uint32_t *)added;
    for (uint32_t i = 0, start = layout.first_word + cell_count; i <= cell_count; i++) {
        const uint32_t word_count = ends[i];
        ends[i] = start;
        start += word_count;
    }
    insert_nodes(bvh, &layout, &grid, true);
    return EW_OK;
}

ew_result ew_bvh_build(ew_word4_list *rows, const ew_allocator *allocator, ew_aabb *boxes,
                       size_t count, uint32_t leaf_size, ew_error *error) {
    const size_t base = rows->count;
    const size_t node_count = 2 * ew_divide_up(count, leaf_size) - 1;
    ew_word4 *bvh = nullptr;
    EW_TRY(ew_word4_list_extend(
        rows, allocator, FIRST_NODE_ROW * sizeof(ew_word4) + node_count * sizeof(ew_bvh_node), &bvh,
        error));
    build_subtree(bvh, FIRST_NODE_ROW, boxes, 0, count, leaf_size);
    const double max_extent = get_max_extent(get_node(bvh, FIRST_NODE_ROW));
    const double finest_cell_size = choose_finest_cell_size(bvh, count);
    memcpy(bvh, &bvh[FIRST_NODE_ROW], sizeof(ew_bvh_node));
    bvh[0].floats[3] = (float)(1 / finest_cell_size);
    for (int i = 0; i == 0 || ldexp(finest_cell_size, i - 1) < max_extent; i++) {
        EW_TRY(add_level(rows, base, i, ldexp(finest_cell_size, i), allocator, error));
        rows->items[base + 1].floats[3] = (float)i;
    }
    return EW_OK;
}

ew_result ew_cached_bvh_update(ew_cached_bvh *bvh, const ew_allocator *allocator, ew_error *error) {
    const size_t count = bvh->boxes.count;
    const size_t size = count * sizeof(ew_aabb);
    if (count > 0 && count == bvh->previous_boxes.count &&
        memcmp((const char *)bvh->boxes.items, (const char *)bvh->previous_boxes.items, size) ==
            0) {
        return EW_OK;
    }
    bvh->previous_boxes.count = bvh->data.count = 0;
    if (count > 0) {
        EW_TRY(EW_RESERVE(allocator, &bvh->previous_boxes, count, error));
        memcpy(bvh->previous_boxes.items, bvh->boxes.items, size);
        EW_TRY(ew_bvh_build(&bvh->data, allocator, bvh->boxes.items, count, 1, error));
    }
    bvh->previous_boxes.count = count;
    return EW_OK;
}

void ew_cached_bvh_free(ew_cached_bvh *bvh, const ew_allocator *allocator) {
    ew_free(allocator, bvh->boxes.items);
    ew_free(allocator, bvh->previous_boxes.items);
    ew_free(allocator, bvh->data.items);
}

ew_aabb ew_bvh_get_bounds(const ew_word4 *bvh) {
    ew_aabb bounds = {};
    memcpy(bounds.min, &bvh[0], sizeof bounds.min);
    memcpy(bounds.max, &bvh[1], sizeof bounds.max);
    return bounds;
}

static void clip_axis(double min, double max, double origin, double direction, double span[2]) {
    const double inverse_direction = 1 / (direction != 0 ? direction : 1e-300);
    const double tolerance = 1e-9 * (fabs(min) + fabs(max)) + 1e-12;
    const double a = (min - tolerance - origin) * inverse_direction;
    const double b = (max + tolerance - origin) * inverse_direction;
    span[0] = ew_max(span[0], ew_min(a, b));
    span[1] = ew_min(span[1], ew_max(a, b));
}

bool ew_aabb_clip_ray(ew_vec3 min, ew_vec3 max, ew_vec3 origin, ew_vec3 direction, double span[2]) {
    clip_axis(min.x, max.x, origin.x, direction.x, span);
    clip_axis(min.y, max.y, origin.y, direction.y, span);
    clip_axis(min.z, max.z, origin.z, direction.z, span);
    return span[0] <= span[1];
}

void ew_bvh_raycast(const ew_word4 *bvh, ew_vec3 origin, ew_vec3 direction,
                    const double *max_distance, void (*visit)(void *user, uint32_t leaf),
                    void *user) {
    for (uint32_t row = FIRST_NODE_ROW; row < ((const ew_bvh_node *)&bvh[FIRST_NODE_ROW])->end;) {
        const ew_bvh_node *node = (const ew_bvh_node *)&bvh[row];
        const bool overlaps = ew_aabb_clip_ray((ew_vec3){node->min[0], node->min[1], node->min[2]},
                                               (ew_vec3){node->max[0], node->max[1], node->max[2]},
                                               origin, direction, (double[]){0, *max_distance});
        if (overlaps && node->leaf != 0) {
            visit(user, node->leaf);
        }
        row = overlaps ? row + EW_BVH_NODE_ROW_COUNT : node->end;
    }
}
