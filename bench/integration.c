/* The row `integration`: the scene `launch` with fog, a canopy, shadows both ways and a planet,
 * against the same effects with none of them. Only the library's commands are timed. */
#include "ab_protocol.h"
#include "host/statistics.h"
#include "support/render_fixture.h"

enum {
    WARMUP_COUNT = 2,
    SAMPLE_COUNT = 11
};

static void draw_shadows(host_render_session *session, ew_frame frame, WGPUCommandEncoder encoder) {
    const host_shadow_maps *maps = &session->opaque_renderer.shadows;
    for (uint32_t i = 0; i < maps->cascade_count; i++) {
        const ew_view view = ew_view_default(maps->cameras[i], nullptr, maps->depths[i].handle);
        check_world_result(ew_frame_draw_opaque(session->world, frame, encoder, &view),
                           session->world);
    }
    ew_view view = ew_view_default(maps->cameras[0], maps->smoke_transmittance.handle,
                                   maps->smoke_depth.handle);
    view.quality = HOST_SHADOW_QUALITY;
    check_world_result(ew_frame_draw_shadow(session->world, frame, encoder, &view), session->world);
}

/* Advances by 1/60 s, draws the effects over the host's last image and returns the duration in ms.
 */
static double time_frame(host_render_session *session) {
    ew_error error;
    ew_frame frame;
    ew_world *world = session->world;
    ew_view opaque_view = session->view;
    opaque_view.color = session->opaque_renderer.multisampled.handle;
    session->record.time += EW_TICKS_PER_SECOND / 60;

    const double start_ms = host_get_time_ms();
    WGPUCommandEncoder encoder = host_device_create_encoder(session->device);
    check_result(ew_player_play(session->player, encoder, session->record.time, &error), &error);
    check_world_result(ew_world_publish(world, &frame), world);
    if (!session->desc.without_shadows) {
        draw_shadows(session, frame, encoder);
    }
    check_world_result(ew_frame_draw_opaque(world, frame, encoder, &opaque_view), world);
    check_world_result(ew_frame_draw(world, frame, encoder, &session->view), world);
    check_result(host_device_submit_and_wait(session->device, encoder, &error), &error);
    check_world_result(ew_frame_release(world, frame), world);
    return host_get_time_ms() - start_ms;
}

int main(void) {
    const char *const *overrides[] = {
        OVERRIDES("planet.radius=6371000",
                  "fog={color: [0.2, 0.2, 0.24], density: 0.002, height_falloff: 0.01}",
                  "bodies.canopy={sphere: 2, position: [45, 24, 170], opacity: 0.08}"),
        OVERRIDES("background=[0.1, 0.12, 0.2]"),
    };
    ew_error error;
    host_device device;
    render_fixture variants[2];
    check_result(host_device_open(&device, nullptr, &error), &error);
    for (size_t i = 0; i < 2; i++) {
        host_loaded_scene *scene = &variants[i].loaded_scene;
        const host_session_desc desc = {1920, 1080, EW_QUALITY_BALANCED, .without_shadows = i == 1};
        size_t override_count = 0;
        while (overrides[i][override_count]) {
            override_count++;
        }
        check_result(host_scene_load(scene, "launch", overrides[i], override_count, &error),
                     &error);
        check_result(host_session_open(&variants[i].session, &device, scene, &desc, &error),
                     &error);
        const ew_ticks time = ew_ticks_from_seconds(ew_scene_at(scene->scene, 0)->time);
        check_result(host_session_draw(&variants[i].session, time, &error), &error);
    }
    const image_metrics metrics = compare_to_reference(&variants[0].session);
    double times[2][SAMPLE_COUNT];
    for (int sample = -WARMUP_COUNT; sample < SAMPLE_COUNT; sample++) {
        for (size_t i = 0; i < 2; i++) {
            times[i][sample < 0 ? 0 : sample] = time_frame(&variants[i].session);
        }
    }
    const double library_ms = host_compute_percentile(times[0], SAMPLE_COUNT, 50);
    const double baseline_ms = host_compute_percentile(times[1], SAMPLE_COUNT, 50);
    print_json_line(json_pack(
        "{ss ss ss sf sf sf sf}", "row", "integration", "adapter", device.adapter, "peer",
        "ourselves without fog, glass, shadows and a planet", "ours_ms", library_ms, "peer_ms",
        baseline_ms, "ratio", baseline_ms / library_ms, "psnr_db", metrics.psnr));
    for (size_t i = 0; i < 2; i++) {
        host_session_close(&variants[i].session);
        host_scene_free(&variants[i].loaded_scene);
    }
    host_device_close(&device);
    return 0;
}
