#include <emberwake/scene.h>

#include <stdio.h>

int main(void) {
    static const char text[] = "{emberwake: 1, air: {altitude: 11019}}";
    const ew_world_desc desc = ew_world_desc_default(NULL);
    ew_world *world = NULL;
    ew_scene *scene = NULL;
    if (ew_get_version().minor != EW_VERSION_MINOR || !ew_find_effect_type("plume", NULL) ||
        ew_world_create(&desc, &world, NULL) != EW_ERROR_DEVICE ||
        ew_scene_load(&(ew_scene_source){"a", text, sizeof text - 1}, &scene, NULL) != EW_OK) {
        return 1;
    }
    printf("%.0f Pa", ew_scene_get_air(ew_scene_at(scene, 0)).pressure);
    ew_scene_destroy(scene);
    return 0;
}
