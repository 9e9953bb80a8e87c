/* Converts glTF accessors to floats: plain, quantized, sparse, or compressed with Draco. */
#include "host/import/draco.h"
#include "host/import/gltf.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_VALUE_COUNT = 200000000 /* in one accessor */
};

typedef struct component_type {
    int code;
    uint8_t size;
    bool is_signed, is_float;
} component_type;

static const component_type component_types[] = {
    {5120, 1, true}, {5121, 1}, {5122, 2, true}, {5123, 2}, {5125, 4}, {5126, 4, .is_float = true}};

/* The layout of values in a buffer view. */
typedef struct value_format {
    const component_type *type; /* nullptr if it is unknown */
    bool is_normalized;
} value_format;

static value_format get_format(const json_t *object) {
    value_format format = {.is_normalized = json_is_true(json_object_get(object, "normalized"))};
    for (size_t i = 0; i < EW_COUNT(component_types); i++) {
        if (component_types[i].code == gltf_get_number(object, "componentType", 0)) {
            format.type = &component_types[i];
        }
    }
    return format;
}

/* Returns 0 for a type that no mesh or skin uses. */
static size_t get_width(const json_t *accessor) {
    static const char *const names[] = {[1] = "SCALAR", "VEC2", "VEC3", "VEC4", [16] = "MAT4"};
    for (size_t width = 0; width < EW_COUNT(names); width++) {
        if (names[width] && gltf_has_string(accessor, "type", names[width])) {
            return width;
        }
    }
    return 0;
}

static float read_component(const uint8_t *bytes, value_format format) {
    if (format.type->is_float) {
        float value = 0;
        memcpy(&value, bytes, sizeof value);
        return value;
    }
    uint32_t bits = 0;
    memcpy(&bits, bytes, format.type->size);
    const double range = (double)(1ULL << (8 * format.type->size));
    const double maximum = (format.type->is_signed ? range / 2 : range) - 1;
    const double value = bits > maximum ? bits - range : bits;
    return (float)(format.is_normalized ? ew_max(value / maximum, -1) : value);
}

static ew_result allocate_array(const gltf_document *document, gltf_array *array, size_t count,
                                size_t width) {
    if (count * width > MAX_VALUE_COUNT) {
        return EW_FAIL(document->error, EW_ERROR_LIMIT,
                       "its count is invalid, or exceeds %d values", MAX_VALUE_COUNT);
    }
    free(array->values);
    *array = (gltf_array){calloc(count * width + 1, sizeof(float)), count, width};
    return array->values ? EW_OK : ew_out_of_memory(document->error);
}

/* Fills `array` from the `bufferView` and `byteOffset` of `source`. */
static ew_result read_values(gltf_document *document, const json_t *source, value_format format,
                             const gltf_array *array) {
    if (!format.type || array->width == 0) {
        return GLTF_REJECT(document, "its type or componentType is invalid");
    }
    const json_t *view_index = json_object_get(source, "bufferView");
    const json_t *view = nullptr;
    host_bytes bytes;
    EW_TRY(gltf_get_object(document, "bufferViews", view_index, &view));
    EW_TRY(gltf_read_view(document, view_index, &bytes));
    const size_t item_size = array->width * format.type->size;
    const size_t offset = gltf_to_size(json_object_get(source, "byteOffset"));
    size_t stride = gltf_to_size(json_object_get(view, "byteStride"));
    stride = stride > 0 ? stride : item_size;
    if (array->count > 0 && offset + (array->count - 1) * stride + item_size > bytes.size) {
        return GLTF_REJECT(document, "it extends past the %zu bytes of bufferViews[%zu]",
                           bytes.size, gltf_to_size(view_index));
    }
    for (size_t i = 0; i < array->count; i++) {
        for (size_t j = 0; j < array->width; j++) {
            array->values[i * array->width + j] =
                read_component(bytes.data + offset + i * stride + j * format.type->size, format);
        }
    }
    return EW_OK;
}

static ew_result substitute_sparse_values(gltf_document *document, const json_t *accessor,
                                          const gltf_array *array, gltf_array *indices,
                                          gltf_array *values) {
    const json_t *sparse = json_object_get(accessor, "sparse");
    const json_t *index_source = json_object_get(sparse, "indices");
    const size_t count = gltf_to_size(json_object_get(sparse, "count"));
    EW_TRY(allocate_array(document, indices, count, 1));
    EW_TRY(allocate_array(document, values, count, array->width));
    EW_TRY(read_values(document, index_source, get_format(index_source), indices));
    EW_TRY(read_values(document, json_object_get(sparse, "values"), get_format(accessor), values));
    for (size_t i = 0; i < count; i++) {
        const double index = indices->values[i];
        if (!(index >= 0 && index < (double)array->count)) {
            return GLTF_REJECT(document, "the sparse index %.0f is not below its count of %zu",
                               index, array->count);
        }
        memcpy(&array->values[(size_t)index * array->width], &values->values[i * array->width],
               array->width * sizeof(float));
    }
    return EW_OK;
}

static ew_result decode_accessor(gltf_document *document, const json_t *accessor,
                                 gltf_array *array) {
    EW_TRY(allocate_array(document, array, gltf_to_size(json_object_get(accessor, "count")),
                          get_width(accessor)));
    if (json_object_get(accessor, "bufferView")) {
        EW_TRY(read_values(document, accessor, get_format(accessor), array));
    }
    gltf_array indices = {};
    gltf_array values = {};
    const ew_result result =
        json_object_get(accessor, "sparse")
            ? substitute_sparse_values(document, accessor, array, &indices, &values)
            : EW_OK;
    free(indices.values);
    free(values.values);
    return result;
}

ew_result gltf_read_accessor(gltf_document *document, const json_t *index, size_t min_count,
                             size_t min_width, gltf_array *array) {
    *array = (gltf_array){};
    if (!index) {
        return EW_OK;
    }
    const json_t *accessor = nullptr;
    EW_TRY(gltf_get_object(document, "accessors", index, &accessor));
    gltf_array *cached = &document->arrays[gltf_to_size(index)];
    ew_result result = cached->values ? EW_OK : decode_accessor(document, accessor, cached);
    if (result == EW_OK && (cached->count < min_count || cached->width < min_width)) {
        result = GLTF_REJECT(document,
                             "it has %zu items of %zu components, but needs at least %zu of %zu",
                             cached->count, cached->width, min_count, min_width);
    }
    *array = *cached;
    return result == EW_OK ? EW_OK
                           : EW_FAIL(document->error, result, "accessors[%zu]: %s",
                                     gltf_to_size(index), document->error->message);
}

/* Fills the accessor `index` with the Draco attribute `id`, or with the indices if `id` is nullptr.
 * The counts are Draco's, because its encoder may merge or split vertices. */
static ew_result read_draco_array(gltf_document *document, struct host_draco_mesh *mesh,
                                  const json_t *extension, const json_t *index, const json_t *id) {
    const json_t *accessor = nullptr;
    EW_TRY(gltf_get_object(document, "accessors", index, &accessor));
    gltf_array *array = &document->arrays[gltf_to_size(index)];
    EW_TRY(
        id ? allocate_array(document, array, host_draco_get_vertex_count(mesh), get_width(accessor))
           : allocate_array(document, array, host_draco_get_index_count(mesh), 1));
    array->draco_source = extension;
    if (!id) {
        host_draco_read_indices(mesh, array->values);
        return EW_OK;
    }
    return host_draco_read_attribute(mesh, gltf_to_size(id), array->width,
                                     get_format(accessor).is_normalized, array->values)
               ? EW_OK
               : GLTF_REJECT(document,
                             "the Draco data has no attribute that matches accessors[%zu]",
                             gltf_to_size(index));
}

static ew_result read_draco_arrays(gltf_document *document, struct host_draco_mesh *mesh,
                                   const json_t *extension, const json_t *primitive) {
    json_t *attributes = json_object_get(primitive, "attributes");
    const char *name = nullptr;
    const json_t *index = nullptr;
    json_object_foreach(attributes, name, index) {
        const json_t *id = json_object_get(json_object_get(extension, "attributes"), name);
        EW_TRY(id ? read_draco_array(document, mesh, extension, index, id) : EW_OK);
    }
    return read_draco_array(document, mesh, extension, json_object_get(primitive, "indices"),
                            nullptr);
}

/* Returns true if every compressed accessor of `primitive` still holds the data of `extension`. */
static bool is_draco_decoded(const gltf_document *document, const json_t *extension,
                             const json_t *primitive) {
    const size_t accessor_count = gltf_get_count(document, "accessors");
    size_t index = gltf_to_size(json_object_get(primitive, "indices"));
    bool is_decoded = index < accessor_count && document->arrays[index].draco_source == extension;
    json_t *ids = json_object_get(extension, "attributes");
    const char *name = nullptr;
    const json_t *id = nullptr;
    json_object_foreach(ids, name, id) {
        index = gltf_to_size(json_object_get(json_object_get(primitive, "attributes"), name));
        is_decoded &= index < accessor_count && document->arrays[index].draco_source == extension;
    }
    return is_decoded;
}

ew_result gltf_decode_draco(gltf_document *document, const json_t *primitive) {
    const json_t *extension = gltf_get_extension(primitive, "KHR_draco_mesh_compression");
    if (!extension || is_draco_decoded(document, extension, primitive)) {
        return EW_OK;
    }
    const json_t *view_index = json_object_get(extension, "bufferView");
    host_bytes bytes;
    EW_TRY(gltf_read_view(document, view_index, &bytes));
    struct host_draco_mesh *mesh = host_draco_decode(bytes.data, bytes.size);
    if (!mesh) {
        return GLTF_REJECT(document, "bufferViews[%zu] is not a valid Draco mesh",
                           gltf_to_size(view_index));
    }
    const ew_result result = read_draco_arrays(document, mesh, extension, primitive);
    host_draco_free(mesh);
    return result;
}
