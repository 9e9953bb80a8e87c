/* Prints what the apps import from a file, as JSON: dump_asset mesh|image FILE */
#include "host/scene_assets.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Each corner is its position, normal, tint and texture coordinates. */
static ew_result dump_mesh(const char *path, ew_error *error) {
    host_geometry geometry = {};
    const ew_result result = host_geometry_import(&geometry, path, true, error);
    printf("{\"textureCount\": %zu, \"corners\": [", geometry.textures.count);
    for (size_t i = 0; result == EW_OK && i < geometry.indices.count; i++) {
        const host_vertex *v = &geometry.vertices.items[geometry.indices.items[i]];
        printf("%s[%.9g,%.9g,%.9g,%g,%g,%g,%d,%d,%d,%g,%g]", i > 0 ? "," : "", v->position.x,
               v->position.y, v->position.z, v->normal.x, v->normal.y, v->normal.z, v->tint[0],
               v->tint[1], v->tint[2], v->texture_uv.x, v->texture_uv.y);
    }
    puts("]}");
    host_geometry_free(&geometry);
    return result;
}

static ew_result dump_image(const char *path, ew_error *error) {
    ew_image_desc image = {};
    const ew_result result = host_read_image(path, &image, error);
    printf("{\"width\": %u, \"height\": %u, \"pixels\": [", image.width, image.height);
    for (size_t i = 0; result == EW_OK && i < (size_t)4 * image.width * image.height; i++) {
        printf("%s%d", i > 0 ? "," : "", image.pixels[i]);
    }
    puts("]}");
    free((void *)image.pixels);
    return result;
}

int main(int argument_count, char **arguments) {
    ew_error error = {"usage: dump_asset mesh|image FILE"};
    if (argument_count == 3 && (strcmp(arguments[1], "mesh") == 0 ? dump_mesh : dump_image)(
                                   arguments[2], &error) == EW_OK) {
        return 0;
    }
    fprintf(stderr, "%s\n", error.message);
    return 2;
}
