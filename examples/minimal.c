/* A minimal host with its own device, color target and depth target. It draws one plume and saves
 * the frame:
 *
 *     minimal image.png
 *
 * All Emberwake calls except the camera's are in add_plume. */
#include "platform.h"

#include <emberwake/emberwake.h>

typedef struct host {
    platform gpu;
    WGPUTexture color, depth, display;
    ew_camera camera;
} host;

/* Any failure of the world or the post-processor goes to the log callback, which exits. */
static void add_plume(const host *app, WGPUCommandEncoder encoder, double seconds) {
    /* Create these once. */
    ew_world *world = nullptr;
    ew_world_desc world_desc = ew_world_desc_default(app->gpu.device);
    world_desc.log.write = exit_with_error;
    ew_world_create(&world_desc, &world, nullptr);

    ew_plume plume;
    ew_plume_desc engine;
    ew_plume_desc_preset(&engine, "afterburner", nullptr);
    engine.direction = (ew_vec3){1, 0, 0};
    ew_plume_create(world, &engine, &plume);

    ew_post *post = nullptr; /* optional: a host may use its own post-processing */
    ew_post_create(&(ew_post_desc){.device = app->gpu.device, .log = world_desc.log}, &post,
                   nullptr);

    /* Do this in each frame, after the opaque pass. */
    ew_frame frame;
    const ew_view view = ew_view_default(app->camera, app->color, app->depth);
    const ew_post_settings post_settings = {
        .exposure = 1.5, .bloom = 0.07, .tonemap = EW_TONEMAP_ACES};
    ew_world_advance(world, encoder, ew_ticks_from_seconds(seconds));
    ew_world_publish(world, &frame);
    ew_frame_draw(world, frame, encoder, &view);
    ew_post_apply(post, encoder, &post_settings, app->color, app->display, nullptr);
    submit_encoder(&app->gpu, encoder);
    ew_frame_release(world, frame);

    /* Destroy these at shutdown. */
    ew_post_destroy(post);
    ew_world_destroy(world);
}

/* The rest of this file is the host's own WebGPU code. */

/* This shader draws a mast between the camera and the plume, directly in clip space. */
static const char *const mast_shader =
    "@vertex fn vertex_main(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {"
    "    return vec4f(array(vec2f(0.1, -1), vec2f(0.24, -1), vec2f(0.17, 0.8))[i], 0.9, 1);"
    "}"
    "@fragment fn fragment_main() -> @location(0) vec4f { return vec4f(0.06, 0.06, 0.07, 1); }";

int main(int argc, char **argv) {
    const platform gpu = open_platform();
    const host app = {gpu, create_target(&gpu, WIDTH, HEIGHT, WGPUTextureFormat_RGBA16Float, 1),
                      create_target(&gpu, WIDTH, HEIGHT, WGPUTextureFormat_Depth32Float, 1),
                      create_target(&gpu, WIDTH, HEIGHT, WGPUTextureFormat_RGBA8Unorm, 1),
                      ew_camera_look_at((ew_vec3){3, 0, 10}, (ew_vec3){3, 0, 0}, 26,
                                        (double)WIDTH / HEIGHT, 0.1, 100)};
    WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(gpu.device, nullptr);
    draw_opaque(&gpu, encoder, app.color, app.depth, &(opaque_draw){mast_shader, 3, 1});
    add_plume(&app, encoder, 0.25);
    save_png(&gpu, app.display, argc > 1 ? argv[1] : "minimal.png");
    wgpuTextureRelease(app.color);
    wgpuTextureRelease(app.depth);
    wgpuTextureRelease(app.display);
    close_platform(&gpu);
    return 0;
}
