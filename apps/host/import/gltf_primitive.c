/* Reads the triangles and the vertex attributes of a glTF primitive. */
#include "host/import/gltf.h"

#include <meshoptimizer.h>

enum {
    MODE_TRIANGLES = 4,
    MODE_STRIP = 5,
    MODE_FAN = 6,
};

static const ew_allocator heap;

/* Primitives may share accessors, so only the vertices that the triangles use are read. */
typedef struct primitive_reader {
    gltf_document *document;
    const json_t *attributes;
    host_primitive *output;
    size_t source_count;      /* The vertex count of the accessors. */
    uint32_t *source_indices; /* For each output vertex, its index in the accessors. */
} primitive_reader;

static ew_result read_attribute(const primitive_reader *reader, const json_t *attributes,
                                const char *name, size_t min_width, gltf_array *array) {
    return gltf_read_accessor(reader->document, json_object_get(attributes, name),
                              reader->source_count, min_width, array);
}

/* Reads a numbered attribute, such as TEXCOORD_1. */
static ew_result read_attribute_set(const primitive_reader *reader, const char *name, size_t set,
                                    size_t min_width, gltf_array *array) {
    char key[48];
    snprintf(key, sizeof key, "%s_%zu", name, set);
    return read_attribute(reader, reader->attributes, key, min_width, array);
}

static const float *get_item(const primitive_reader *reader, const gltf_array *array,
                             size_t vertex) {
    return &array->values[reader->source_indices[vertex] * array->width];
}

static ew_vec3 get_vector(const primitive_reader *reader, const gltf_array *array, size_t vertex) {
    const float *item = get_item(reader, array, vertex);
    return (ew_vec3){item[0], item[1], item[2]};
}

/* Returns the position in the index list of one corner of a triangle. */
static size_t get_corner_position(size_t mode, size_t triangle, size_t corner) {
    switch (mode) {
    case MODE_STRIP:
        return triangle + (triangle % 2 && corner > 0 ? 3 - corner : corner);
    case MODE_FAN:
        return corner == 2 ? 0 : triangle + 1 + corner;
    default:
        return 3 * triangle + corner;
    }
}

static ew_result read_triangles(primitive_reader *reader, const json_t *primitive, size_t mode) {
    gltf_document *document = reader->document;
    gltf_array indices;
    EW_TRY(gltf_read_accessor(document, json_object_get(primitive, "indices"), 0, 1, &indices));
    const size_t count = indices.values ? indices.count : reader->source_count;
    const size_t triangle_count = mode == MODE_TRIANGLES || count < 3 ? count / 3 : count - 2;
    host_primitive *output = reader->output;
    EW_TRY(host_check_geometry_size(reader->source_count, 0, document->error));
    EW_TRY(host_primitive_reset_indices(output, triangle_count, document->error));
    for (size_t i = 0; i < 3 * triangle_count; i++) {
        const size_t position = get_corner_position(mode, i / 3, i % 3);
        const double index =
            indices.values ? indices.values[position * indices.width] : (double)position;
        if (!(index >= 0 && index < (double)reader->source_count)) {
            return GLTF_REJECT(document, "an index is %.0f, but there are %zu vertices", index,
                               reader->source_count);
        }
        output->indices.items[output->indices.count++] = (uint32_t)index;
    }
    return EW_OK;
}

/* Renumbers the vertices in order of first use, and sets `source_indices`. */
static ew_result select_used_vertices(primitive_reader *reader, bool is_skinned) {
    host_primitive *output = reader->output;
    reader->source_indices = ew_allocate(&heap, reader->source_count * sizeof(uint32_t));
    if (!reader->source_indices) {
        return ew_out_of_memory(reader->document->error);
    }
    for (uint32_t i = 0; i < reader->source_count; i++) {
        reader->source_indices[i] = i;
    }
    const size_t vertex_count = meshopt_optimizeVertexFetch(
        reader->source_indices, output->indices.items, output->indices.count,
        reader->source_indices, reader->source_count, sizeof(uint32_t));
    return host_primitive_reset_vertices(output, vertex_count, is_skinned, reader->document->error);
}

/* Adds `weight` times the positions and normals in `attributes`, which may be a morph target. */
static ew_result add_shape(const primitive_reader *reader, const json_t *attributes,
                           double weight) {
    gltf_array positions;
    gltf_array normals;
    EW_TRY(read_attribute(reader, attributes, "POSITION", 3, &positions));
    EW_TRY(read_attribute(reader, attributes, "NORMAL", 3, &normals));
    for (size_t i = 0; i < reader->output->vertices.count; i++) {
        host_vertex *vertex = &reader->output->vertices.items[i];
        if (positions.values) {
            vertex->position = ew_to_vec3f(ew_vec3_mul_add(
                ew_from_vec3f(vertex->position), get_vector(reader, &positions, i), weight));
        }
        if (normals.values) {
            vertex->normal = ew_to_vec3f(ew_vec3_mul_add(ew_from_vec3f(vertex->normal),
                                                         get_vector(reader, &normals, i), weight));
        }
    }
    return EW_OK;
}

static ew_result read_shape(const primitive_reader *reader, const json_t *targets,
                            const json_t *morph_weights) {
    EW_TRY(add_shape(reader, reader->attributes, 1));
    for (size_t i = 0; i < json_array_size(targets); i++) {
        const double weight = json_number_value(json_array_get(morph_weights, i));
        EW_TRY(weight != 0 ? add_shape(reader, json_array_get(targets, i), weight) : EW_OK);
    }
    return EW_OK;
}

static float transform_uv(const double *row, const float *uv) {
    return (float)(row[0] * uv[0] + row[1] * uv[1] + row[2]);
}

static ew_result read_colors(const primitive_reader *reader, const json_t *material_index) {
    gltf_material material;
    gltf_array colors;
    gltf_array uvs = {};
    EW_TRY(gltf_read_material(reader->document, material_index, &material));
    EW_TRY(read_attribute_set(reader, "COLOR", 0, 3, &colors));
    EW_TRY(material.texture ? read_attribute_set(reader, "TEXCOORD", material.uv_set, 2, &uvs)
                            : EW_OK);
    reader->output->texture = material.texture;
    for (size_t i = 0; i < reader->output->vertices.count; i++) {
        host_vertex *vertex = &reader->output->vertices.items[i];
        host_set_tint(vertex, colors.values
                                  ? ew_vec3_mul(material.color, get_vector(reader, &colors, i))
                                  : material.color);
        if (uvs.values) {
            vertex->texture_uv =
                (ew_vec2f){transform_uv(material.uv_rows[0], get_item(reader, &uvs, i)),
                           transform_uv(material.uv_rows[1], get_item(reader, &uvs, i))};
        }
    }
    return EW_OK;
}

static ew_result blend_joint_set(const primitive_reader *reader,
                                 const gltf_deformation *deformation, const gltf_array *joints,
                                 const gltf_array *weights) {
    for (size_t i = 0; i < 4 * reader->output->vertices.count; i++) {
        const double joint = get_item(reader, joints, i / 4)[i % 4];
        const double weight = get_item(reader, weights, i / 4)[i % 4];
        if (weight == 0) {
            continue;
        }
        if (!(joint >= 0 && joint < (double)deformation->joints.count)) {
            return GLTF_REJECT(reader->document, "a vertex uses joint %.0f, but its skin has %zu",
                               joint, deformation->joints.count);
        }
        host_blend_joint(&reader->output->blends.items[i / 4],
                         &deformation->joints.items[(size_t)joint], weight);
    }
    return EW_OK;
}

static ew_result blend_joints(const primitive_reader *reader, const gltf_deformation *deformation) {
    for (size_t set = 0; set < json_object_size(reader->attributes); set++) {
        gltf_array joints;
        gltf_array weights;
        EW_TRY(read_attribute_set(reader, "JOINTS", set, 4, &joints));
        EW_TRY(read_attribute_set(reader, "WEIGHTS", set, 4, &weights));
        EW_TRY(joints.values && weights.values
                   ? blend_joint_set(reader, deformation, &joints, &weights)
                   : EW_OK);
    }
    return EW_OK;
}

static ew_result read_vertices(primitive_reader *reader, const json_t *primitive,
                               const gltf_deformation *deformation) {
    const bool is_skinned = deformation->joints.count > 0;
    EW_TRY(select_used_vertices(reader, is_skinned));
    EW_TRY(read_shape(reader, json_object_get(primitive, "targets"), deformation->morph_weights));
    EW_TRY(read_colors(reader, json_object_get(primitive, "material")));
    return is_skinned ? blend_joints(reader, deformation) : EW_OK;
}

ew_result gltf_read_primitive(gltf_document *document, const json_t *primitive,
                              const gltf_deformation *deformation) {
    primitive_reader reader = {document, json_object_get(primitive, "attributes"),
                               &document->import->primitive};
    const json_t *mode_number = json_object_get(primitive, "mode");
    const size_t mode = mode_number ? gltf_to_size(mode_number) : MODE_TRIANGLES;
    reader.output->indices.count = 0;
    if (mode < MODE_TRIANGLES || !json_object_get(reader.attributes, "POSITION")) {
        return EW_OK;
    }
    if (mode > MODE_FAN) {
        return GLTF_REJECT(document, "mode must be from 0 to %d", MODE_FAN);
    }
    gltf_array positions;
    EW_TRY(gltf_decode_draco(document, primitive));
    EW_TRY(read_attribute(&reader, reader.attributes, "POSITION", 3, &positions));
    reader.source_count = positions.count;
    /* Draco always yields a list of triangles. */
    const bool is_draco = gltf_get_extension(primitive, "KHR_draco_mesh_compression");
    EW_TRY(read_triangles(&reader, primitive, is_draco ? MODE_TRIANGLES : mode));
    const ew_result result =
        reader.output->indices.count > 0 ? read_vertices(&reader, primitive, deformation) : EW_OK;
    ew_free(&heap, reader.source_indices);
    return result;
}
