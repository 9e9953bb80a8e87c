/* Chooses the importer of a model file, and reads the files that it names. */
#include "host/import/importer.h"

#include "host/import/image_decoder.h"

#include <assimp/cimport.h>
#include <stdlib.h>
#include <string.h>

static const ew_allocator heap;

ew_result host_read_dependency(const host_import *import, const char *path, host_bytes *bytes) {
    *bytes = (host_bytes){};
    auto paths = &import->geometry->dependencies;
    const size_t size = strlen(path) + 1;
    EW_TRY(EW_RESERVE(&heap, paths, paths->count + size, import->error));
    memcpy(paths->items + paths->count, path, size);
    paths->count += size;
    return host_read_file(path, INT32_MAX, bytes, import->error);
}

/* Assimp identifies a file by its contents if it does not know the extension. */
static ew_result import_other_format(host_import *import, host_bytes header) {
    const ew_result result = host_import_with_assimp(import);
    const char *extension = strrchr(import->path, '.');
    if (result != EW_ERROR_INVALID) {
        return result;
    }
    if (host_detect_image_format(header, import->path)) {
        return EW_FAIL(import->error, result,
                       "it is an image, but only a sprite or a texture with the extension of an "
                       "image format is read as one");
    }
    return extension && aiIsExtensionSupported(extension)
               ? result
               : EW_FAIL(import->error, result,
                         "it is neither a mesh (such as glTF, FBX, COLLADA, OBJ, STL or PLY) nor "
                         "an image (" HOST_IMAGE_FORMATS ")");
}

static ew_result import_model(host_import *import, host_bytes header) {
    const size_t initial_index_count = import->geometry->indices.count;
    const bool is_gltf = strncmp((const char *)header.data, "glTF", 4) == 0 ||
                         host_has_extension(import->path, ".gltf") ||
                         host_has_extension(import->path, ".glb");
    bool is_version_1 = false;
    EW_TRY(is_gltf ? host_import_gltf(import, &is_version_1) : EW_OK);
    EW_TRY(!is_gltf || is_version_1 ? import_other_format(import, header) : EW_OK);
    return import->geometry->indices.count > initial_index_count
               ? EW_OK
               : EW_FAIL(import->error, EW_ERROR_INVALID, "it has no triangles");
}

ew_result host_geometry_import(host_geometry *geometry, const char *path, bool with_textures,
                               ew_error *error) {
    host_import import = {geometry, path, with_textures, .error = error};
    host_bytes header;
    ew_result result = host_read_file(path, 16, &header, error);
    result = result == EW_OK ? import_model(&import, header) : result;
    free(header.data);
    host_primitive_free(&import.primitive);
    return result == EW_OK
               ? EW_OK
               : EW_FAIL(error, result, "cannot read the mesh '%s': %s", path, error->message);
}
