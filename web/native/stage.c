/* The apps' render session, on a device that never blocks. */
#include "binding.h"
#include "core/math.h"
#include "host/render_session.h"

#include <stdlib.h>

struct web_stage {
    host_device device;
    host_render_session session;
};

WGPUCommandEncoder host_device_create_encoder(const host_device *device) {
    return wgpuDeviceCreateCommandEncoder(device->handle, nullptr);
}

ew_result host_device_submit_and_wait(host_device *device, WGPUCommandEncoder encoder, ew_error *) {
    WGPUCommandBuffer commands = wgpuCommandEncoderFinish(encoder, nullptr);
    wgpuQueueSubmit(device->queue, 1, &commands);
    wgpuCommandBufferRelease(commands);
    wgpuCommandEncoderRelease(encoder);
    return EW_OK;
}

ew_result web_stage_open(WGPUDevice device, const web_source *source, const web_stage_desc *desc,
                         web_stage *previous, web_stage **stage, ew_error *error) {
    host_loaded_scene *loaded_scene = nullptr;
    if (desc->width < 1 || desc->height < 1 || desc->width > HOST_MAX_IMAGE_SIZE ||
        desc->height > HOST_MAX_IMAGE_SIZE) {
        return EW_FAIL(error, EW_ERROR_INVALID, "width and height must be from 1 to %d",
                       HOST_MAX_IMAGE_SIZE);
    }
    EW_TRY(web_scene_load(source, &loaded_scene, error));
    *stage = calloc(1, sizeof **stage);
    if (!*stage) {
        web_scene_free(loaded_scene);
        return ew_out_of_memory(error);
    }
    const host_session_desc session_desc = {desc->width,
                                            desc->height,
                                            desc->quality,
                                            desc->debug,
                                            .with_timings = desc->timings,
                                            .previous = previous ? &previous->session : nullptr};
    (*stage)->device = (host_device){
        .handle = device,
        .software = desc->software,
        .queue = wgpuDeviceGetQueue(device),
        .timestamp_period = wgpuDeviceHasFeature(device, WGPUFeatureName_TimestampQuery)};
    const ew_result result = host_session_open(&(*stage)->session, &(*stage)->device, loaded_scene,
                                               &session_desc, error);
    if (result != EW_OK) {
        web_stage_close(*stage);
    }
    return result;
}

void web_stage_close(web_stage *stage) {
    host_loaded_scene *loaded_scene = stage->session.scene;
    host_session_close(&stage->session);
    web_scene_free(loaded_scene);
    wgpuQueueRelease(stage->device.queue);
    free(stage);
}

ew_result web_stage_draw(web_stage *stage, ew_ticks time, ew_vec3 orbit, ew_error *error) {
    const ew_scene_state *state = ew_scene_at(stage->session.scene->scene, time);
    const ew_scene_camera camera =
        host_orbit_camera(state->camera, host_get_orbit_axis(state), orbit.x * EW_DEGREE,
                          orbit.y * EW_DEGREE, orbit.z);
    stage->session.camera = &camera;
    const ew_result result = host_session_draw(&stage->session, time, error);
    stage->session.camera = nullptr;
    return result;
}

double web_stage_get_time(web_stage *stage) {
    return ew_scene_at(stage->session.scene->scene, 0)->time;
}

WGPUTexture web_stage_get_texture(web_stage *stage) {
    return stage->session.display.handle;
}

ew_result web_stage_read_timings(web_stage *stage, ew_timings *timings, ew_error *) {
    return stage->session.timer ? ew_timer_read(stage->session.timer, timings) : EW_PENDING;
}
