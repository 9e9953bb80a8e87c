/* Adds effects to the renderer of renderer.h:
 *
 *     own_renderer image.png
 *
 * Seen through a canopy, in fog, a lander hovers among pillars, a missile climbs through a layer of
 * clouds, and something explodes. draw_frame shows the order of a frame. */
#include "renderer.h"

enum {
    FRAME_COUNT = 12
};

typedef struct application {
    renderer renderer;
    ew_world *world;
    ew_body missile;
} application;

static const ew_fog fog = {.color = {0.07, 0.09, 0.14}, .density = 0.008, .height_falloff = 0.03};

static ew_vec3 to_vec3(const float4 value) {
    return (ew_vec3){value[0], value[1], value[2]};
}

static ew_lighting get_lighting(const uniforms *scene) {
    return (ew_lighting){to_vec3(scene->sun_direction),
                         to_vec3(scene->sun_color),
                         to_vec3(scene->sky_color),
                         {0, 1, 0}};
}

static ew_pose get_missile_pose(double seconds) {
    return (ew_pose){
        {-70 + 62 * seconds, 4 + 9 * seconds * seconds, -25}, {62, 18 * seconds, 0}, {0, 0, 0, 1}};
}

/* Any failure goes to the log callback, which exits. */
static void create_effects(application *app) {
    ew_world_desc world = ew_world_desc_default(app->renderer.gpu.device);
    world.log.write = exit_with_error;
    ew_world_create(&world, &app->world, nullptr);
    const ew_lighting lighting = get_lighting(&app->renderer.scene);
    ew_world_set_lighting(app->world, &lighting);

    ew_plume_desc engine;
    ew_plume_desc_preset(&engine, "kerolox", nullptr);
    engine.position = (ew_vec3){-9, 14, 0};
    engine.direction = (ew_vec3){0, -1, 0};
    ew_plume_create(app->world, &engine, &(ew_plume){});

    ew_emitter_desc dust;
    ew_emitter_desc_preset(&dust, "smoke", nullptr);
    dust.position = (ew_vec3){-9, 0.6, 0};
    dust.prewarm = 3;
    dust.layers[0].radial = true;
    dust.layers[0].speed = (ew_range){2, 7};
    ew_emitter_create(app->world, &dust, &(ew_emitter){});

    ew_emitter_desc blast;
    ew_emitter_desc_preset(&blast, "explosion", nullptr);
    blast.position = (ew_vec3){12, 1.5, 0};
    blast.start = 0.9;
    ew_emitter_create(app->world, &blast, &(ew_emitter){});

    const ew_pose pose = get_missile_pose(0);
    ew_body_create(app->world, &pose, &app->missile);
    ew_trail_desc smoke;
    ew_trail_desc_preset(&smoke, "smoke_trail", nullptr);
    smoke.parent = app->missile;
    smoke.width = 18;
    ew_trail_create(app->world, &smoke, &(ew_trail){});
}

static void advance_effects(const application *app, WGPUCommandEncoder encoder, double seconds) {
    const ew_pose pose = get_missile_pose(seconds);
    ew_body_move(app->world, app->missile, ew_ticks_from_seconds(seconds), &pose);
    ew_world_advance(app->world, encoder, ew_ticks_from_seconds(seconds));
}

/* Gives the renderer's shaders the fog, and the light of the effects. */
static void upload_uniforms(renderer *host, ew_world *world, ew_frame frame) {
    const ew_medium_desc medium = {get_lighting(&host->scene), fog,
                                   .camera_position = host->camera.position};
    ew_medium_compute(&medium, &host->scene.medium, nullptr);

    ew_light lights[LIGHT_COUNT] = {};
    uint32_t count = 0;
    ew_frame_get_lights(world, frame, lights, LIGHT_COUNT, &count);
    for (size_t i = 0; i < LIGHT_COUNT; i++) {
        const ew_light *light = &lights[i];
        const double values[] = {light->position.x,
                                 light->position.y,
                                 light->position.z,
                                 i < count ? light->radius : 1,
                                 light->color.x * light->intensity,
                                 light->color.y * light->intensity,
                                 light->color.z * light->intensity};
        for (size_t j = 0; j < sizeof values / sizeof *values; j++) {
            host->scene.lights[i][j / 4][j % 4] = (float)values[j];
        }
    }
    wgpuQueueWriteBuffer(host->gpu.queue, host->uniform_buffer, 0, &host->scene,
                         sizeof host->scene);
}

static void draw_frame(application *app, double seconds) {
    const renderer *host = &app->renderer;
    const ew_view shadow_view = ew_view_default(host->sun, nullptr, host->shadow_map);
    ew_view view = ew_view_default(host->camera, host->color, host->depth);
    view.fog = fog;
    view.shadow_maps[0] = (ew_shadow_map){host->shadow_map, host->sun};
    view.transparency = (ew_transparency){host->layer_colors, host->layer_depths};

    ew_frame frame;
    WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(host->gpu.device, nullptr);
    advance_effects(app, encoder, seconds);
    ew_world_publish(app->world, &frame);
    upload_uniforms(&app->renderer, app->world, frame);

    /* Debris and smoke join the renderer's shadow casters, so its shaders need no change. */
    draw_shadow_casters(host, encoder);
    ew_frame_draw_shadow(app->world, frame, encoder, &shadow_view);

    draw_opaque_objects(host, encoder);
    ew_frame_draw_opaque(app->world, frame, encoder, &view);

    /* Each transparent surface is blended as usual, and drawn once more into a layer, from which
     * the effects learn what is in front of them. */
    for (transparent_surface surface = 0; surface < SURFACE_COUNT; surface++) {
        draw_transparent(host, encoder, surface);
        draw_layer(host, encoder, surface);
    }
    ew_frame_draw(app->world, frame, encoder, &view);
    resolve_and_tone_map(host, encoder);

    submit_encoder(&host->gpu, encoder);
    ew_frame_release(app->world, frame);
}

int main(int argc, char **argv) {
    application app = {open_renderer()};
    create_effects(&app);
    for (int frame = 1; frame <= FRAME_COUNT; frame++) {
        draw_frame(&app, frame / 8.0);
    }
    save_png(&app.renderer.gpu, app.renderer.display, argc > 1 ? argv[1] : "own_renderer.png");
    ew_world_destroy(app.world);
    close_renderer(&app.renderer);
    return 0;
}
