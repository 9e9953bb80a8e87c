/* Opens a .gltf or .glb file, and gives checked access to its JSON. */
#include "host/import/gltf.h"

#include <stdlib.h>
#include <string.h>

enum {
    GLB_HEADER_SIZE = 12,
    CHUNK_HEADER_SIZE = 8,
};

/* The last two only affect lighting, which is the scene's. */
static const char *const supported_extensions[] = {
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_draco_mesh_compression",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_visibility",
    "KHR_texture_transform",
    "KHR_lights_punctual",
    "KHR_materials_unlit",
};

const json_t *gltf_get_extension(const json_t *object, const char *name) {
    return json_object_get(json_object_get(object, "extensions"), name);
}

double gltf_get_number(const json_t *object, const char *key, double default_value) {
    const json_t *number = json_object_get(object, key);
    return json_is_number(number) ? json_number_value(number) : default_value;
}

void gltf_get_numbers(const json_t *object, const char *key, size_t count, double *values) {
    const json_t *array = json_object_get(object, key);
    for (size_t i = 0; json_array_size(array) >= count && i < count; i++) {
        values[i] = json_number_value(json_array_get(array, i));
    }
}

bool gltf_has_string(const json_t *object, const char *key, const char *value) {
    const char *text = json_string_value(json_object_get(object, key));
    return text && strcmp(text, value) == 0;
}

size_t gltf_to_size(const json_t *number) {
    const double value = json_number_value(number);
    const bool is_valid = (!number || json_is_number(number)) && value >= 0 &&
                          value < GLTF_INVALID_SIZE && value == floor(value);
    return is_valid ? (size_t)value : GLTF_INVALID_SIZE;
}

size_t gltf_get_count(const gltf_document *document, const char *array_name) {
    return json_array_size(json_object_get(document->root, array_name));
}

ew_result gltf_get_object(const gltf_document *document, const char *array_name,
                          const json_t *index, const json_t **object) {
    *object = json_array_get(json_object_get(document->root, array_name), gltf_to_size(index));
    if (!json_is_number(index)) {
        return GLTF_REJECT(document, "an index into `%s` is missing or is not a number",
                           array_name);
    }
    return json_is_object(*object) ? EW_OK
                                   : GLTF_REJECT(document, "%s[%.10g] does not exist", array_name,
                                                 json_number_value(index));
}

static uint32_t read_uint32(const uint8_t *bytes) {
    uint32_t value = 0;
    memcpy(&value, bytes, sizeof value);
    return value;
}

static ew_result split_chunks(gltf_document *document, host_bytes *json) {
    const host_bytes file = document->file;
    const size_t declared_size = read_uint32(file.data + 8);
    if (declared_size > file.size) {
        return GLTF_REJECT(document, "the file is truncated: it has %zu of its %zu bytes",
                           file.size, declared_size);
    }
    for (size_t offset = GLB_HEADER_SIZE; offset + CHUNK_HEADER_SIZE <= declared_size;) {
        const uint8_t *type = file.data + offset + 4;
        const host_bytes chunk = {file.data + offset + CHUNK_HEADER_SIZE,
                                  read_uint32(file.data + offset)};
        offset += CHUNK_HEADER_SIZE + chunk.size;
        if (offset > file.size) {
            return GLTF_REJECT(document, "a chunk extends past the end of the file");
        }
        *json = memcmp(type, "JSON", 4) == 0 ? chunk : *json;
        document->binary_chunk = memcmp(type, "BIN", 4) == 0 ? chunk : document->binary_chunk;
    }
    return EW_OK;
}

static ew_result parse_json(gltf_document *document, host_bytes json) {
    const size_t bom_size = json.size >= 3 && memcmp(json.data, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    json_error_t json_error;
    /* Some writers pad the JSON chunk with zeros, so the parser stops at the closing brace. */
    document->root =
        json_loadb((const char *)json.data + bom_size, json.size - bom_size,
                   JSON_DISABLE_EOF_CHECK | JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, &json_error);
    return document->root ? EW_OK
                          : GLTF_REJECT(document, "it is not valid glTF: line %d, column %d: %s",
                                        json_error.line, json_error.column, json_error.text);
}

static bool is_supported(const char *extension) {
    for (size_t i = 0; i < EW_COUNT(supported_extensions); i++) {
        if (strcmp(extension, supported_extensions[i]) == 0) {
            return true;
        }
    }
    return false;
}

static ew_result check_required_extensions(const gltf_document *document) {
    const json_t *required = json_object_get(document->root, "extensionsRequired");
    char names[sizeof document->error->message] = "";
    for (size_t i = 0; i < json_array_size(required); i++) {
        const char *name = json_string_value(json_array_get(required, i));
        const size_t length = strlen(names);
        if (name && !is_supported(name)) {
            snprintf(names + length, sizeof names - length, "%s%s", length > 0 ? ", " : "", name);
        }
    }
    return names[0] ? GLTF_REJECT(document, "it requires an unsupported glTF extension: %s", names)
                    : EW_OK;
}

static ew_result allocate_caches(gltf_document *document) {
    document->buffers = calloc(gltf_get_count(document, "buffers") + 1, sizeof(host_bytes));
    document->decoded_views =
        calloc(gltf_get_count(document, "bufferViews") + 1, sizeof(host_bytes));
    document->arrays = calloc(gltf_get_count(document, "accessors") + 1, sizeof(gltf_array));
    return document->buffers && document->decoded_views && document->arrays
               ? EW_OK
               : ew_out_of_memory(document->error);
}

ew_result gltf_open(gltf_document *document, host_import *import) {
    *document = (gltf_document){import, import->error};
    EW_TRY(host_read_file(import->path, GLTF_INVALID_SIZE, &document->file, import->error));
    host_bytes json = document->file;
    if (json.size == GLTF_INVALID_SIZE) {
        return EW_FAIL(import->error, EW_ERROR_LIMIT, "a glTF file must be smaller than 2 GiB");
    }
    if (json.size >= GLB_HEADER_SIZE && memcmp(json.data, "glTF", 4) == 0) {
        if (read_uint32(json.data + 4) == 1) {
            return EW_OK;
        }
        EW_TRY(split_chunks(document, &json));
    }
    EW_TRY(parse_json(document, json));
    /* glTF 1 has objects where glTF 2 has arrays. */
    if (json_is_object(json_object_get(document->root, "meshes"))) {
        json_decref(document->root);
        document->root = nullptr;
        return EW_OK;
    }
    const char *version =
        json_string_value(json_object_get(json_object_get(document->root, "asset"), "version"));
    if (!version || version[0] != '2') {
        return GLTF_REJECT(document, "asset.version is %s; glTF 1 and 2 are supported",
                           version ? version : "missing");
    }
    EW_TRY(check_required_extensions(document));
    return allocate_caches(document);
}

void gltf_close(gltf_document *document) {
    for (size_t i = 0; document->buffers && i < gltf_get_count(document, "buffers"); i++) {
        free(document->buffers[i].data);
    }
    for (size_t i = 0; document->decoded_views && i < gltf_get_count(document, "bufferViews");
         i++) {
        free(document->decoded_views[i].data);
    }
    for (size_t i = 0; document->arrays && i < gltf_get_count(document, "accessors"); i++) {
        free(document->arrays[i].values);
    }
    free(document->buffers);
    free(document->decoded_views);
    free(document->arrays);
    free(document->file.data);
    json_decref(document->root);
}
