/* Reads glTF buffers and buffer views, and decodes the views that meshopt compressed. */
#include "host/import/gltf.h"

#include <ctype.h>
#include <meshoptimizer.h>
#include <stdlib.h>
#include <string.h>

void gltf_decode_path(const char *uri, char *path) {
    size_t length = 0;
    for (; *uri && length + 1 < HOST_PATH_SIZE; uri++) {
        const bool is_escape =
            uri[0] == '%' && isxdigit((unsigned char)uri[1]) && isxdigit((unsigned char)uri[2]);
        path[length++] =
            (char)(is_escape ? strtol((char[]){uri[1], uri[2], 0}, nullptr, 16) : *uri);
        uri += is_escape ? 2 : 0;
    }
    path[length] = '\0';
}

ew_result gltf_decode_data_uri(const gltf_document *document, const char *uri, host_bytes *bytes) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    static const char marker[] = ";base64,";
    const char *text = strstr(uri, marker);
    if (!text) {
        return GLTF_REJECT(document, "a data URI is not in base64");
    }
    EW_TRY(host_allocate_bytes(bytes, strlen(text), document->error));
    bytes->size = 0;
    uint32_t bits = 0;
    uint32_t bit_count = 0;
    for (text += strlen(marker); *text && *text != '='; text++) {
        const char *digit = strchr(digits, *text);
        if (!digit) {
            return GLTF_REJECT(document, "a data URI has a character that is not base64");
        }
        bits = bits << 6 | (uint32_t)(digit - digits);
        bit_count += 6;
        if (bit_count >= 8) {
            bit_count -= 8;
            bytes->data[bytes->size++] = (uint8_t)(bits >> bit_count);
        }
    }
    return EW_OK;
}

static ew_result read_uri(const gltf_document *document, const char *uri, host_bytes *bytes) {
    if (strncmp(uri, "data:", 5) == 0) {
        return gltf_decode_data_uri(document, uri, bytes);
    }
    char name[HOST_PATH_SIZE];
    char path[HOST_PATH_SIZE];
    gltf_decode_path(uri, name);
    EW_TRY(host_resolve_path(document->import->path, name, path, document->error));
    const ew_result result = host_read_dependency(document->import, path, bytes);
    return result == EW_OK ? EW_OK
                           : EW_FAIL(document->error, result, "its buffer '%s': %s", path,
                                     document->error->message);
}

/* Gets the bytes that the `buffer`, `byteOffset` and `byteLength` of `range` select. */
static ew_result read_buffer_range(gltf_document *document, const json_t *range,
                                   host_bytes *bytes) {
    const json_t *index = json_object_get(range, "buffer");
    const json_t *buffer = nullptr;
    EW_TRY(gltf_get_object(document, "buffers", index, &buffer));
    const char *uri = json_string_value(json_object_get(buffer, "uri"));
    host_bytes *contents = uri ? &document->buffers[gltf_to_size(index)] : &document->binary_chunk;
    EW_TRY(uri && !contents->data ? read_uri(document, uri, contents) : EW_OK);
    const size_t offset = gltf_to_size(json_object_get(range, "byteOffset"));
    const size_t size = gltf_to_size(json_object_get(range, "byteLength"));
    if (!contents->data || offset + size > contents->size) {
        return GLTF_REJECT(document,
                           "a buffer view ends at byte %zu of buffers[%zu], which has %zu",
                           offset + size, gltf_to_size(index), contents->size);
    }
    *bytes = (host_bytes){contents->data + offset, size};
    return EW_OK;
}

/* meshoptimizer asserts these conditions instead of reporting them. */
static bool is_valid_layout(const json_t *extension, size_t count, size_t stride) {
    if (gltf_has_string(extension, "mode", "ATTRIBUTES")) {
        return stride > 0 && stride <= 256 && stride % 4 == 0;
    }
    const bool is_list = gltf_has_string(extension, "mode", "TRIANGLES") && count % 3 == 0;
    return (stride == 2 || stride == 4) &&
           (is_list || gltf_has_string(extension, "mode", "INDICES"));
}

static bool apply_filter(const json_t *extension, uint8_t *data, size_t count, size_t stride) {
    static const struct {
        const char *name;
        void (*decode)(void *buffer, size_t count, size_t stride);
        size_t min_stride, max_stride;
    } filters[] = {{"OCTAHEDRAL", meshopt_decodeFilterOct, 4, 8},
                   {"QUATERNION", meshopt_decodeFilterQuat, 8, 8},
                   {"EXPONENTIAL", meshopt_decodeFilterExp, 4, 256},
                   {"COLOR", meshopt_decodeFilterColor, 4, 8}};
    for (size_t i = 0; i < EW_COUNT(filters); i++) {
        if (gltf_has_string(extension, "filter", filters[i].name) &&
            stride >= filters[i].min_stride && stride <= filters[i].max_stride) {
            filters[i].decode(data, count, stride);
            return true;
        }
    }
    return !json_object_get(extension, "filter") || gltf_has_string(extension, "filter", "NONE");
}

static ew_result decode_meshopt(gltf_document *document, const json_t *extension,
                                size_t view_index) {
    const size_t count = gltf_to_size(json_object_get(extension, "count"));
    const size_t stride = gltf_to_size(json_object_get(extension, "byteStride"));
    if (!is_valid_layout(extension, count, stride) || count * stride >= GLTF_INVALID_SIZE) {
        return GLTF_REJECT(document,
                           "bufferViews[%zu] has an invalid meshopt mode, count or byteStride",
                           view_index);
    }
    host_bytes source;
    EW_TRY(read_buffer_range(document, extension, &source));
    host_bytes *decoded = &document->decoded_views[view_index];
    EW_TRY(host_allocate_bytes(decoded, count * stride, document->error));
    auto decode = gltf_has_string(extension, "mode", "TRIANGLES") ? meshopt_decodeIndexBuffer
                                                                  : meshopt_decodeIndexSequence;
    decode = gltf_has_string(extension, "mode", "ATTRIBUTES") ? meshopt_decodeVertexBuffer : decode;
    return decode(decoded->data, count, stride, source.data, source.size) == 0 &&
                   apply_filter(extension, decoded->data, count, stride)
               ? EW_OK
               : GLTF_REJECT(document,
                             "bufferViews[%zu] has invalid meshopt data or an invalid filter",
                             view_index);
}

ew_result gltf_read_view(gltf_document *document, const json_t *index, host_bytes *bytes) {
    const json_t *view = nullptr;
    EW_TRY(gltf_get_object(document, "bufferViews", index, &view));
    const json_t *extension = gltf_get_extension(view, "KHR_meshopt_compression");
    extension = extension ? extension : gltf_get_extension(view, "EXT_meshopt_compression");
    if (!extension) {
        return read_buffer_range(document, view, bytes);
    }
    /* The view's own buffer is a fallback, which need not exist. */
    const host_bytes *decoded = &document->decoded_views[gltf_to_size(index)];
    EW_TRY(decoded->data ? EW_OK : decode_meshopt(document, extension, gltf_to_size(index)));
    *bytes = *decoded;
    return EW_OK;
}
