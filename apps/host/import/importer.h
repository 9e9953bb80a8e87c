/* The importers of model formats. Their messages have only the cause, not the file's name. */
#ifndef HOST_IMPORT_IMPORTER_H
#define HOST_IMPORT_IMPORTER_H

#include "host/import/file.h"
#include "host/import/primitive.h"

typedef struct host_import {
    host_geometry *geometry;
    const char *path;
    bool with_textures;
    host_primitive primitive; /* Scratch memory. */
    ew_error *error;
} host_import;

/* Reads a file that the model names, and lists it in host_geometry.dependencies. The caller frees
 * `bytes->data`, even if this fails. */
ew_result host_read_dependency(const host_import *import, const char *path, host_bytes *bytes);

/* Imports glTF 2. It sets `is_version_1` and imports nothing if the file is glTF 1. */
ew_result host_import_gltf(host_import *import, bool *is_version_1);

/* Imports any other format. */
ew_result host_import_with_assimp(host_import *import);

/* Gets the transform to meters and +Y up for the formats whose declared units and axes Assimp
 * ignores. It is the identity for other formats. */
ew_result host_read_declared_units(const char *path, host_affine *transform, ew_error *error);

#endif
