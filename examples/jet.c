/* The program of docs/tutorial.md. It flies a jet with a plume, two wing-tip trails and sparks, and
 * saves the last frame:
 *
 *     jet image.png */
#include "jet_sources.h"
#include "platform.h"

#include <emberwake/emberwake.h>

#include <string.h>

enum {
    FRAME_RATE = 30,
    FRAME_COUNT = 45,
};

typedef struct host {
    platform gpu;
    WGPUTexture color, depth, display;
    ew_world *world;
    ew_post *post;
    ew_body ship;
    ew_plume plume;
} host;

/* The host's flight model: level flight along +X at 130 m/s. */
static ew_pose compute_pose(double seconds) {
    ew_pose pose = ew_pose_default();
    pose.position = (ew_vec3){130 * seconds, 3000, 0};
    pose.velocity = (ew_vec3){130, 0, 0};
    return pose;
}

/* The camera follows the jet from behind and to its right. */
static ew_camera compute_camera(const ew_pose *pose) {
    const ew_vec3 origin = pose->position;
    const ew_vec3 eye = {origin.x - 11, origin.y + 7, origin.z + 21};
    ew_camera camera = ew_camera_look_at(eye, origin, 32, (double)WIDTH / HEIGHT, 0.5, 2000);
    camera.velocity = pose->velocity;
    return camera;
}

/* The host's opaque pass, which clears the color and depth targets and draws the airframe. */
static void draw_airframe(const host *app, WGPUCommandEncoder encoder, const ew_camera *camera,
                          ew_vec3 origin) {
    struct {
        float view[16], projection[16], camera_offset[4];
    } uniforms = {.camera_offset = {(float)(camera->position.x - origin.x),
                                    (float)(camera->position.y - origin.y),
                                    (float)(camera->position.z - origin.z)}};
    memcpy(uniforms.view, camera->view, sizeof uniforms.view);
    memcpy(uniforms.projection, camera->projection, sizeof uniforms.projection);
    draw_opaque(&app->gpu, encoder, app->color, app->depth,
                &(opaque_draw){ew_jet_wgsl.text, 24, 2, &uniforms, sizeof uniforms});
}

/* Once the log callback is set, it exits on any failure, so later results are not checked. */
static void create_world(host *app) {
    ew_error error;
    ew_world_desc world_desc = ew_world_desc_default(app->gpu.device);
    world_desc.log.write = exit_with_error;
    const ew_post_desc post_desc = {.device = app->gpu.device, .log = world_desc.log};
    if (ew_world_create(&world_desc, &app->world, &error) != EW_OK ||
        ew_post_create(&post_desc, &app->post, &error) != EW_OK) {
        exit_with_error(nullptr, error.message);
    }

    const ew_air air = ew_air_standard(3000);
    ew_world_set_air(app->world, &air);
    const ew_pose pose = compute_pose(0);
    ew_body_create(app->world, &pose, &app->ship);
}

static void add_plume(host *app) {
    ew_plume_desc desc;
    ew_plume_desc_preset(&desc, "afterburner", nullptr);
    desc.parent = app->ship;
    desc.direction = (ew_vec3){-1, 0, 0};
    ew_plume_create(app->world, &desc, &app->plume);
}

static void add_trails(const host *app) {
    ew_trail_desc desc;
    ew_trail_desc_preset(&desc, "vortex", nullptr);
    desc.parent = app->ship;
    for (int side = -1; side <= 1; side += 2) {
        ew_trail trail;
        desc.position = (ew_vec3){2, 0, 4.5 * side};
        ew_trail_create(app->world, &desc, &trail);
    }
}

static void add_sparks(const host *app) {
    ew_emitter emitter;
    ew_emitter_desc desc;
    ew_emitter_desc_preset(&desc, "sparks", nullptr);
    desc.parent = app->ship;
    desc.direction = (ew_vec3){-1, 0, 0};
    desc.layers[0].rate = 600;
    ew_emitter_create(app->world, &desc, &emitter);
}

static void draw_frame(const host *app, double seconds) {
    const ew_ticks now = ew_ticks_from_seconds(seconds);
    const ew_pose pose = compute_pose(seconds);
    const ew_camera camera = compute_camera(&pose);
    WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(app->gpu.device, nullptr);

    ew_frame frame;
    ew_body_move(app->world, app->ship, now, &pose);
    ew_plume_throttle(app->world, app->plume, now, seconds < 0.5 ? 0.6 : 1);
    ew_world_advance(app->world, encoder, now);
    ew_world_publish(app->world, &frame);

    draw_airframe(app, encoder, &camera, pose.position);
    const ew_view view = ew_view_default(camera, app->color, app->depth);
    ew_frame_draw(app->world, frame, encoder, &view);

    ew_post_settings settings = ew_post_settings_default();
    settings.exposure = 1.5;
    settings.tonemap = EW_TONEMAP_ACES;
    ew_post_apply(app->post, encoder, &settings, app->color, app->display, nullptr);

    submit_encoder(&app->gpu, encoder);
    ew_frame_release(app->world, frame);
}

int main(int argc, char **argv) {
    const platform gpu = open_platform();
    host app = {gpu, create_target(&gpu, WIDTH, HEIGHT, WGPUTextureFormat_RGBA16Float, 1),
                create_target(&gpu, WIDTH, HEIGHT, WGPUTextureFormat_Depth32Float, 1),
                create_target(&gpu, WIDTH, HEIGHT, WGPUTextureFormat_RGBA8Unorm, 1)};
    create_world(&app);
    add_plume(&app);
    add_trails(&app);
    add_sparks(&app);

    for (int frame_index = 0; frame_index < FRAME_COUNT; frame_index++) {
        draw_frame(&app, (double)frame_index / FRAME_RATE);
    }
    save_png(&gpu, app.display, argc > 1 ? argv[1] : "jet.png");

    ew_post_destroy(app.post);
    ew_world_destroy(app.world);
    wgpuTextureRelease(app.color);
    wgpuTextureRelease(app.depth);
    wgpuTextureRelease(app.display);
    close_platform(&gpu);
    return 0;
}
