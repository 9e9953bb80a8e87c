#include "physics/collision_mesh.h"

#include "assets/mesh.h"
#include "core/fields.h"

enum {
    TRIANGLES_PER_LEAF = 2,
    MAX_ROW_COUNT = EW_MAX_SURFACE_BYTES / sizeof(ew_word4),
};

static const ew_field heightfield_fields[] = {
    {EW_INTEGER(ew_heightfield_desc, columns), "", 2, EW_MAX_HEIGHTFIELD_SIZE},
    {EW_INTEGER(ew_heightfield_desc, rows), "", 2, EW_MAX_HEIGHTFIELD_SIZE},
    {EW_NUMBER(ew_heightfield_desc, width), "m", 1e-4, 1e7},
    {EW_NUMBER(ew_heightfield_desc, depth), "m", 1e-4, 1e7},
};
static const ew_field_table heightfield_table = {"heightfield", heightfield_fields,
                                                 EW_COUNT(heightfield_fields)};

static ew_result check_capacity(const ew_surfaces *surfaces, double row_count, ew_error *error) {
    const double total_row_count = (double)surfaces->allocated_count + row_count;
    return total_row_count <= MAX_ROW_COUNT
               ? EW_OK
               : EW_FAIL(error, EW_ERROR_LIMIT,
                         "a world's surfaces are limited to %d MiB (about a million triangles); "
                         "with this one they need at least %.0f MiB",
                         EW_MAX_SURFACE_BYTES >> 20,
                         ceil(total_row_count * sizeof(ew_word4) / (1 << 20)));
}

static ew_result build_heightfield(const ew_surfaces *surfaces, ew_word4_list *rows,
                                   const ew_allocator *allocator, const ew_heightfield_desc *desc,
                                   ew_error *error) {
    EW_TRY(ew_fields_check(&heightfield_table, desc, error));
    EW_TRY(check_capacity(surfaces, desc->columns / 4.0 * desc->rows, error));
    const size_t count = (size_t)desc->columns * desc->rows;
    ew_vec3 min = {-desc->width / 2, HUGE_VAL, -desc->depth / 2};
    ew_vec3 max = ew_vec3_scale(min, -1);
    for (size_t i = 0; i < count; i++) {
        if (!(fabsf(desc->heights[i]) <= 1e6)) {
            return EW_FAIL(error, EW_ERROR_INVALID, "heights[%zu] must be finite, within 1e6 m", i);
        }
        min.y = ew_min(min.y, desc->heights[i]);
        max.y = ew_max(max.y, desc->heights[i]);
    }
    const ew_surface_header header = {ew_to_vec3f(min), desc->columns, ew_to_vec3f(max),
                                      desc->rows};
    ew_word4 *added = nullptr;
    EW_TRY(ew_word4_list_extend(rows, allocator, sizeof header + count * sizeof(float), &added,
                                error));
    memcpy(added, &header, sizeof header);
    memcpy(added + EW_WORD4_COUNT(header), desc->heights, count * sizeof(float));
    return EW_OK;
}

/* Skips degenerate triangles: they have no normal, and adjacent triangles have the same edges. */
static ew_result build_triangles(ew_word4_list *rows, const ew_allocator *allocator,
                                 const ew_mesh_desc *desc, ew_aabb *boxes, ew_error *error) {
    size_t count = 0;
    for (uint32_t i = 0; i < desc->triangle_count; i++) {
        ew_vec3 vertices[3];
        if (ew_mesh_get_triangle(desc, i, vertices) > 0) {
            boxes[count++] =
                ew_aabb_enclose(ew_vec3_min(ew_vec3_min(vertices[0], vertices[1]), vertices[2]),
                                ew_vec3_max(ew_vec3_max(vertices[0], vertices[1]), vertices[2]), i);
        }
    }
    ew_surface_header header = {};
    ew_word4 *added = nullptr;
    EW_TRY(ew_word4_list_extend(rows, allocator, sizeof header, &added, error));
    EW_TRY(ew_bvh_build(rows, allocator, boxes, count, TRIANGLES_PER_LEAF, error));
    const ew_aabb bounds = ew_bvh_get_bounds(&rows->items[EW_WORD4_COUNT(header)]);
    memcpy(&header.min, bounds.min, sizeof header.min);
    memcpy(&header.max, bounds.max, sizeof header.max);
    header.column_count = (uint32_t)rows->count;
    memcpy(rows->items, &header, sizeof header);
    EW_TRY(ew_word4_list_extend(rows, allocator, 3 * count * sizeof(ew_word4), &added, error));
    for (size_t i = 0; i < 3 * count; i++) {
        const ew_vec3f vertex =
            ew_to_vec3f(ew_mesh_get_vertex(desc, 3 * (size_t)boxes[i / 3].item + i % 3));
        memcpy(&added[i], &vertex, sizeof vertex);
    }
    return EW_OK;
}

static ew_result build_mesh(const ew_surfaces *surfaces, ew_word4_list *rows,
                            const ew_allocator *allocator, const ew_mesh_desc *desc,
                            ew_error *error) {
    EW_TRY(check_capacity(surfaces, 5.0 * (double)desc->triangle_count, error));
    EW_TRY(ew_mesh_check(desc, error));
    ew_aabb *boxes = ew_allocate(allocator, desc->triangle_count * sizeof *boxes);
    const ew_result result =
        boxes ? build_triangles(rows, allocator, desc, boxes, error) : ew_out_of_memory(error);
    ew_free(allocator, boxes);
    return result;
}

static ew_result build_surface(ew_surfaces *surfaces, ew_surface_state *state,
                               const ew_allocator *allocator, const ew_surface_desc *desc,
                               ew_surface *handle, ew_error *error) {
    if (desc->heightfield.heights && desc->mesh.positions) {
        return EW_FAIL(error, EW_ERROR_INVALID,
                       "a surface must be a mesh or a heightfield, not both");
    }
    state->shape_type = desc->heightfield.heights ? EW_SHAPE_TYPE_HEIGHTFIELD : EW_SHAPE_TYPE_MESH;
    EW_TRY(state->shape_type == EW_SHAPE_TYPE_MESH
               ? build_mesh(surfaces, &state->data, allocator, &desc->mesh, error)
               : build_heightfield(surfaces, &state->data, allocator, &desc->heightfield, error));
    EW_TRY(check_capacity(surfaces, (double)state->data.count, error));
    return ew_handle_pool_add(&surfaces->table, allocator, &handle->index, &handle->generation,
                              error);
}

static ew_result add_surface(ew_surfaces *surfaces, const ew_allocator *allocator,
                             const ew_surface_desc *desc, ew_surface *handle, ew_error *error) {
    ew_surface_state state = {.reference_count = 1, .base = UINT32_MAX};
    const ew_result result = build_surface(surfaces, &state, allocator, desc, handle, error);
    if (result != EW_OK) {
        ew_free(allocator, state.data.items);
        return result;
    }
    *(ew_surface_state *)ew_handle_pool_get(&surfaces->table, handle->index) = state;
    surfaces->allocated_count += state.data.count;
    surfaces->is_dirty = true;
    return EW_OK;
}

static void scale_heightfield(ew_heightfield_desc *desc, ew_vec3 scale, float *heights) {
    for (size_t i = 0; i < (size_t)desc->columns * desc->rows; i++) {
        const size_t column = i % desc->columns;
        const size_t source = scale.x < 0 ? i - column + (desc->columns - 1 - column) : i;
        heights[i] = (float)(desc->heights[source] * scale.y);
    }
    *desc = (ew_heightfield_desc){heights, desc->columns, desc->rows, desc->width * fabs(scale.x),
                                  desc->depth * scale.z};
}

static void scale_mesh(ew_mesh_desc *desc, ew_vec3 scale, float *positions) {
    const size_t stride = desc->stride ? desc->stride : 3 * sizeof(float);
    for (size_t i = 0; i < desc->vertex_count; i++) {
        ew_vec3f position;
        memcpy(&position, (const char *)desc->positions + i * stride, sizeof position);
        position = ew_to_vec3f(ew_vec3_mul(ew_from_vec3f(position), scale));
        memcpy(&positions[3 * i], &position, sizeof position);
    }
    desc->positions = positions;
    desc->stride = 0;
}

ew_result ew_surfaces_add(ew_surfaces *surfaces, const ew_allocator *allocator,
                          const ew_surface_desc *desc, ew_vec3 scale, ew_surface *handle,
                          ew_error *error) {
    const ew_heightfield_desc *field = &desc->heightfield;
    const double position_count = desc->mesh.positions ? 3.0 * (double)desc->mesh.vertex_count : 0;
    const double float_count =
        field->heights ? (double)field->columns * field->rows : position_count;
    if (ew_vec3_equal(scale, ew_vec3_splat(1)) || float_count == 0) {
        return add_surface(surfaces, allocator, desc, handle, error);
    }
    EW_TRY(check_capacity(surfaces, float_count / 4, error));
    float *floats = ew_allocate(allocator, (size_t)float_count * sizeof *floats);
    if (!floats) {
        return ew_out_of_memory(error);
    }
    ew_surface_desc scaled = *desc;
    if (field->heights) {
        scale_heightfield(&scaled.heightfield, scale, floats);
    } else {
        scale_mesh(&scaled.mesh, scale, floats);
    }
    const ew_result result = add_surface(surfaces, allocator, &scaled, handle, error);
    ew_free(allocator, floats);
    return result;
}

ew_result ew_surfaces_add_copy(ew_surfaces *surfaces, const ew_allocator *allocator, uint32_t index,
                               ew_vec3 scale, ew_surface *handle, ew_error *error) {
    const ew_surface_state *source = ew_handle_pool_get(&surfaces->table, index);
    const ew_surface_header header = *ew_surface_get_header(source);
    if (source->shape_type == EW_SHAPE_TYPE_HEIGHTFIELD) {
        const ew_surface_desc desc = {
            .heightfield = {(const float *)&source->data.items[EW_WORD4_COUNT(header)],
                            header.column_count, header.row_count, 2.0 * header.max.x,
                            2.0 * header.max.z}};
        return ew_surfaces_add(surfaces, allocator, &desc, scale, handle, error);
    }
    /* A mesh's `column_count` is the row of its first vertex. */
    const size_t vertex_count = source->data.count - header.column_count;
    uint32_t *indices = ew_allocate(allocator, vertex_count * sizeof *indices);
    if (!indices) {
        return ew_out_of_memory(error);
    }
    for (uint32_t i = 0; i < vertex_count; i++) {
        indices[i] = i;
    }
    const ew_surface_desc desc = {.mesh = {(const float *)&source->data.items[header.column_count],
                                           vertex_count, sizeof(ew_word4), indices,
                                           vertex_count / 3}};
    const ew_result result = ew_surfaces_add(surfaces, allocator, &desc, scale, handle, error);
    ew_free(allocator, indices);
    return result;
}

void ew_surfaces_release(ew_surfaces *surfaces, const ew_allocator *allocator, uint32_t index) {
    ew_surface_state *surface = ew_handle_pool_get(&surfaces->table, index);
    if (--surface->reference_count == 0) {
        surfaces->allocated_count -= surface->data.count;
        ew_free(allocator, surface->data.items);
        *surface = (ew_surface_state){};
        ew_handle_pool_remove(&surfaces->table, index);
    }
}

/* Returns false if a surface does not fit. It only appends, because unsubmitted steps may read the
 * existing rows. */
static bool write_surfaces(ew_surfaces *surfaces, const ew_gpu *gpu, bool rewrites_all) {
    for (size_t i = 0; i < surfaces->table.slots.count; i++) {
        ew_surface_state *surface = ew_handle_pool_get(&surfaces->table, i);
        if (surface->reference_count == 0 || (surface->base != UINT32_MAX && !rewrites_all)) {
            continue;
        }
        if ((surfaces->buffer_used_count + surface->data.count) * sizeof(ew_word4) >
            surfaces->buffer.capacity) {
            return false;
        }
        surface->base = (uint32_t)surfaces->buffer_used_count;
        wgpuQueueWriteBuffer(gpu->queue, surfaces->buffer.handle,
                             surfaces->buffer_used_count * sizeof(ew_word4), surface->data.items,
                             surface->data.count * sizeof(ew_word4));
        surfaces->buffer_used_count += surface->data.count;
    }
    return true;
}

void ew_surfaces_upload(ew_surfaces *surfaces, const ew_gpu *gpu) {
    if (!surfaces->buffer.handle || (surfaces->is_dirty && !write_surfaces(surfaces, gpu, false))) {
        ew_buffer_free(&surfaces->buffer);
        ew_buffer_reserve(gpu, &surfaces->buffer, "emberwake surfaces", WGPUBufferUsage_Storage,
                          surfaces->allocated_count * sizeof(ew_word4) +
                              (surfaces->allocated_count == 0));
        surfaces->buffer_used_count = 0;
        write_surfaces(surfaces, gpu, true);
    }
    surfaces->is_dirty = false;
}

void ew_surfaces_free(ew_surfaces *surfaces, const ew_allocator *allocator) {
    for (size_t i = 0; i < surfaces->table.slots.count; i++) {
        const ew_surface_state *surface = ew_handle_pool_get(&surfaces->table, i);
        ew_free(allocator, surface->data.items);
    }
    ew_handle_pool_free(&surfaces->table, allocator);
    ew_buffer_free(&surfaces->buffer);
}
