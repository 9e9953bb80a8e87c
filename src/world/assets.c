/* The public calls of assets.h. */
#include "world/world.h"

static ew_result create_image(ew_world *world, const ew_image_desc *desc, ew_asset *image) {
    EW_REQUIRE(desc, &world->error);
    EW_REQUIRE(image, &world->error);
    return ew_assets_add_image(&world->assets, desc, image, &world->error);
}

ew_result ew_image_create(ew_world *world, const ew_image_desc *desc, ew_asset *image) {
    return EW_WORLD_CALL(world, create_image(world, desc, image));
}

ew_result ew_image_destroy(ew_world *world, ew_asset image) {
    return EW_WORLD_CALL(world, ew_assets_destroy(&world->assets, image, false, &world->error));
}

static ew_result create_mesh(ew_world *world, const ew_mesh_desc *desc, ew_asset *mesh) {
    EW_REQUIRE(desc, &world->error);
    EW_REQUIRE(mesh, &world->error);
    return ew_assets_add_mesh(&world->assets, desc, mesh, &world->error);
}

ew_result ew_mesh_create(ew_world *world, const ew_mesh_desc *desc, ew_asset *mesh) {
    return EW_WORLD_CALL(world, create_mesh(world, desc, mesh));
}

ew_result ew_mesh_destroy(ew_world *world, ew_asset mesh) {
    return EW_WORLD_CALL(world, ew_assets_destroy(&world->assets, mesh, true, &world->error));
}
