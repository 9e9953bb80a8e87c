/* Parses the shape of a body. */
#include "core/math.h"
#include "scene/parse/sections.h"

enum {
    MAX_OUTLINE_POINTS = 1024
};

/* The keys are in the order of ew_solid, starting at EW_SOLID_SPHERE. */
static const char *const solid_keys[] = {"sphere", "box",     "profile", "plate",
                                         "mesh",   "capsule", "terrain"};

static ew_result read_pair(ew_reader *reader, const ew_node *pair, const ew_field *fields,
                           double *values) {
    if (pair->kind != EW_NODE_LIST || pair->count != 2) {
        return EW_REJECT(pair, reader->error, "expected a pair [%s, %s]", fields[0].name,
                         fields[1].name);
    }
    EW_TRY(ew_read_value(reader, &pair->items[0].value, &fields[0], &values[0]));
    return ew_read_value(reader, &pair->items[1].value, &fields[1], &values[1]);
}

static ew_result read_outline(ew_reader *reader, const ew_node *list, ew_scene_body *body) {
    const bool is_profile = body->solid == EW_SOLID_PROFILE;
    const ew_field coordinates[] = {
        {.name = is_profile ? "radius" : "x",
         .unit = "m",
         .min = is_profile ? 0 : -1e7,
         .max = 1e7},
        {.name = "y", .unit = "m", .min = -1e7, .max = 1e7},
    };
    const size_t min_count = is_profile ? 2 : 3;
    if (list->kind != EW_NODE_LIST || list->count < min_count || list->count > MAX_OUTLINE_POINTS) {
        return EW_REJECT(list, reader->error, "a %s must be a list of %zu to %d pairs [%s, y]",
                         is_profile ? "profile" : "plate", min_count, MAX_OUTLINE_POINTS,
                         coordinates[0].name);
    }
    double *pairs = nullptr;
    EW_ARENA_ALLOCATE(&reader->scene->arena, pairs, 2 * list->count, reader->error);
    for (size_t i = 0; i < list->count; i++) {
        EW_TRY(read_pair(reader, &list->items[i].value, coordinates, &pairs[2 * i]));
    }
    body->outline = pairs;
    body->outline_count = list->count;
    return EW_OK;
}

static ew_result read_capsule(ew_reader *reader, const ew_node *pair, ew_scene_body *body) {
    static const ew_field size_fields[] = {{.name = "radius", .unit = "m", .min = 1e-4, .max = 1e7},
                                           {.name = "length", .unit = "m", .max = 1e7}};
    double values[2] = {};
    EW_TRY(read_pair(reader, pair, size_fields, values));
    body->capsule = (ew_vec3){values[0], values[1], 0};
    return EW_OK;
}

static ew_result read_terrain(ew_reader *reader, const ew_node *map, ew_scene_body *body) {
    static const ew_field size_fields[] = {{.name = "width", .unit = "m", .min = 1e-4, .max = 1e7},
                                           {.name = "depth", .unit = "m", .min = 1e-4, .max = 1e7}};
    static const ew_field height = {.name = "a height", .unit = "m", .min = -1e6, .max = 1e6};
    const ew_node *size = ew_node_get(map, "size");
    const ew_node *rows = ew_node_get(map, "heights");
    if (!size || !rows || map->count != 2 || rows->kind != EW_NODE_LIST || rows->count < 2) {
        return EW_REJECT(map, reader->error,
                         "terrain must be {size: [width, depth], heights: [two or more rows]}");
    }
    const size_t column_count = rows->items[0].value.count;
    double values[2] = {};
    for (size_t i = 0; i < rows->count; i++) {
        const ew_node *row = &rows->items[i].value;
        if (row->kind != EW_NODE_LIST || row->count != column_count || column_count < 2 ||
            (i + 1) * column_count > EW_MAX_SCENE_HEIGHTS) {
            return EW_REJECT(
                row, reader->error,
                "rows must be lists of one length, at least 2, with %d heights at most in total",
                EW_MAX_SCENE_HEIGHTS);
        }
    }
    float *heights = nullptr;
    EW_ARENA_ALLOCATE(&reader->scene->arena, heights, rows->count * column_count, reader->error);
    for (size_t i = 0; i < rows->count * column_count; i++) {
        EW_TRY(ew_read_value(reader,
                             &rows->items[i / column_count].value.items[i % column_count].value,
                             &height, values));
        heights[i] = (float)values[0];
    }
    EW_TRY(read_pair(reader, size, size_fields, values));
    body->terrain = (ew_heightfield_desc){heights, (uint32_t)column_count, (uint32_t)rows->count,
                                          values[0], values[1]};
    return EW_OK;
}

void ew_apply_terrain_scale(ew_scene_body *body) {
    ew_heightfield_desc *terrain = &body->terrain;
    const ew_vec3 scale = body->scale;
    float *heights = (float *)terrain->heights; /* The scene's arena owns them. */
    for (size_t i = 0; i < (size_t)terrain->columns * terrain->rows; i++) {
        const size_t column = i % terrain->columns;
        const size_t row = i / terrain->columns;
        const size_t mirrored = (scale.z < 0 ? terrain->rows - 1 - row : row) * terrain->columns +
                                (scale.x < 0 ? terrain->columns - 1 - column : column);
        if (i <= mirrored) {
            const float height = heights[i];
            heights[i] = (float)(heights[mirrored] * scale.y);
            heights[mirrored] = (float)(height * scale.y);
        }
    }
    terrain->width *= fabs(scale.x);
    terrain->depth *= fabs(scale.z);
    body->scale = ew_vec3_splat(1);
}

ew_result ew_read_solid(ew_reader *reader, const ew_node *map, ew_scene_body *body) {
    const ew_node *solid = nullptr;
    for (size_t i = 0; i < EW_COUNT(solid_keys); i++) {
        const ew_node *node = ew_node_get(map, solid_keys[i]);
        if (node && solid) {
            return EW_REJECT(node, reader->error, "a body has one solid, but this has %s and %s",
                             solid_keys[body->solid - EW_SOLID_SPHERE], solid_keys[i]);
        }
        if (node) {
            solid = node;
            body->solid = (ew_solid)(EW_SOLID_SPHERE + i);
        }
    }
    if (!solid) {
        return EW_OK;
    }
    EW_TRY(ew_reader_copy_location(reader, solid, &body->solid_place));
    if (body->solid == EW_SOLID_MESH) {
        const char *path = nullptr;
        EW_TRY(ew_read_text(reader, solid, "mesh", &path));
        return ew_reader_copy_string(reader, path, &body->mesh);
    }
    if (body->solid == EW_SOLID_CAPSULE || body->solid == EW_SOLID_TERRAIN) {
        return (body->solid == EW_SOLID_CAPSULE ? read_capsule : read_terrain)(reader, solid, body);
    }
    const bool has_outline = body->solid == EW_SOLID_PROFILE || body->solid == EW_SOLID_PLATE;
    return has_outline ? read_outline(reader, solid, body) : EW_OK;
}
