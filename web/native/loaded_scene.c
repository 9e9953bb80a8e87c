/* Loads scenes from files that JavaScript has already read. */
#include "host/loaded_scene.h"
#include "assets/mesh.h"
#include "binding.h"
#include "core/math.h"

#include <stdlib.h>
#include <string.h>

static const web_source *current_source;

static const web_file *find_file(const char *path) {
    static const web_file empty_file;
    for (size_t i = 0; i < current_source->file_count; i++) {
        if (strcmp(current_source->files[i].path, path) == 0) {
            return &current_source->files[i];
        }
    }
    return &empty_file;
}

static ew_result report_missing_file(const char *path, const char *kind, ew_error *error) {
    return EW_FAIL(error, EW_ERROR_INVALID, "`files` has no %s named '%s'", kind, path);
}

static ew_result read_text(void *, const char *path, const char **text, size_t *size,
                           ew_error *error) {
    *text = find_file(path)->text;
    *size = *text ? strlen(*text) : 0;
    return *text ? EW_OK : report_missing_file(path, "text", error);
}

ew_result host_read_image(const char *path, ew_image_desc *desc, ew_error *error) {
    const ew_image_desc *image = &find_file(path)->image;
    const size_t size = (size_t)4 * image->width * image->height;
    if (!image->pixels) {
        return report_missing_file(path, "image", error);
    }
    uint8_t *pixels = malloc(size);
    *desc = (ew_image_desc){image->width, image->height,
                            pixels ? memcpy(pixels, image->pixels, size) : nullptr};
    return pixels ? EW_OK : ew_out_of_memory(error);
}

/* The vertices have no normals, so the mesh is flat shaded. */
ew_result host_geometry_import(host_geometry *geometry, const char *path, bool, ew_error *error) {
    const web_file *file = find_file(path);
    const ew_mesh_desc *mesh = &file->mesh;
    EW_TRY(mesh->positions ? ew_mesh_check(mesh, error) : report_missing_file(path, "mesh", error));
    EW_TRY(host_geometry_reserve(geometry, mesh->vertex_count, mesh->triangle_count, error));
    for (size_t i = 0; i < 3 * mesh->triangle_count; i++) {
        geometry->indices.items[geometry->indices.count++] =
            geometry->vertices.count + mesh->indices[i];
    }
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        const float *position = &mesh->positions[3 * i];
        host_vertex vertex =
            host_make_imported_vertex((ew_vec3f){position[0], position[1], position[2]});
        if (file->colors) {
            memcpy(vertex.tint, &file->colors[3 * i], sizeof vertex.tint);
        }
        geometry->vertices.items[geometry->vertices.count++] = vertex;
    }
    return EW_OK;
}

ew_result web_scene_load(const web_source *source, host_loaded_scene **loaded_scene,
                         ew_error *error) {
    const ew_scene_source scene_source = {source->name, source->tokens, strlen(source->tokens),
                                          .read = read_text};
    current_source = source;
    *loaded_scene = malloc(sizeof **loaded_scene);
    const ew_result result = *loaded_scene ? host_scene_parse(*loaded_scene, &scene_source, error)
                                           : ew_out_of_memory(error);
    current_source = nullptr;
    if (result != EW_OK) {
        web_scene_free(*loaded_scene);
    }
    return result;
}

void web_scene_free(host_loaded_scene *loaded_scene) {
    if (loaded_scene) {
        host_scene_free(loaded_scene);
    }
    free(loaded_scene);
}
