#include "support/mixed_scene.h"

#include <math.h>

static constexpr ew_ticks FRAME_DURATION = EW_TICKS_PER_SECOND / 30;

mixed_scene mixed_scene_create(ew_world *world) {
    mixed_scene scene = {world};
    const ew_pose pose = ew_pose_default();
    check_world_result(ew_body_create(world, &pose, &scene.body), world);
    ew_collider_desc floor = ew_collider_desc_default(EW_COLLIDER_PLANE);
    floor.position.y = -1.2;
    check_world_result(ew_collider_create(world, &floor, &(ew_collider){}), world);

    scene.plume = add_effect(world, "plume", "afterburner", scene.body);
    check_world_result(
        ew_effect_set_parameter(world, scene.plume, "direction", (const double[]){1, 0, 0}, 3),
        world);
    scene.sparks = add_effect(world, "particles", "sparks", scene.body);
    set_number(world, scene.sparks, "collide", true);
    scene.smoke = add_effect(world, "particles", "smoke", scene.body);
    set_number(world, scene.smoke, "simulation", EW_SIMULATION_RECURRENT);
    set_number(world, scene.smoke, "compaction", EW_COMPACTION_DENSE);
    scene.trail = add_effect(world, "trail", nullptr, scene.body);

    const ew_effect reentry = add_effect(world, "reentry", nullptr, scene.body);
    set_number(world, reentry, "heat_flux", 1e6);
    return scene;
}

/* Each image is larger than the last, so that the atlas is replaced while frames refer to it. */
static void replace_trail_texture(const mixed_scene *scene, uint32_t frame_index) {
    static const uint8_t pixels[64 * 64 * 4] = {255, 0, 0, 255, 0, 255, 0, 255, 0, 0, 255, 255};
    ew_world *world = scene->world;
    const ew_trail trail = ew_effect_as_trail(scene->trail);
    ew_trail_desc desc;
    check_world_result(ew_trail_get_desc(world, trail, &desc), world);
    check_world_result(
        ew_image_create(world, &(ew_image_desc){3, 3 * frame_index, pixels}, &desc.texture), world);
    check_world_result(ew_trail_set_desc(world, trail, &desc), world);
    check_world_result(ew_image_destroy(world, desc.texture), world);
}

ew_result mixed_scene_advance(mixed_scene *scene, WGPUCommandEncoder encoder,
                              uint32_t frame_index) {
    ew_world *world = scene->world;
    const ew_ticks time = frame_index * FRAME_DURATION;
    const double seconds = ew_ticks_to_seconds(time);
    const ew_pose pose = {.position = {2 - 2 * cos(3 * seconds), 0, 0},
                          .velocity = {6 * sin(3 * seconds), 0, 0},
                          .rotation.w = 1};
    check_world_result(ew_body_move(world, scene->body, time, &pose), world);
    if (frame_index < 20) {
        set_number(world, scene->plume, "throttle", 1 - 0.02 * frame_index);
        set_number(world, scene->smoke, "opacity", 0.3 + 0.02 * frame_index);
        if (frame_index % 4 == 1) {
            replace_trail_texture(scene, frame_index);
        }
    }
    if (frame_index == 6) {
        set_number(world, add_effect(world, "particles", "explosion", (ew_body){}), "scale", 0.1);
    }
    if (frame_index == 14) {
        check_world_result(ew_effect_destroy(world, scene->sparks), world);
    }
    return ew_world_advance(world, encoder, time);
}
