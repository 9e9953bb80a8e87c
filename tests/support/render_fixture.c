#include "support/render_fixture.h"

#include <stdlib.h>
#include <string.h>

static host_device device;

/* This empty session keeps the pipelines of closed fixtures alive, so that later fixtures reuse
 * them. */
static render_fixture pipeline_cache_owner;

static void close_device(void) {
    host_session_close(&pipeline_cache_owner.session);
    host_scene_free(&pipeline_cache_owner.loaded_scene);
    host_device_close(&device);
}

host_device *get_test_device(void) {
    if (!device.handle) {
        ew_error error;
        const char *adapter_name = getenv("EMBERWAKE_TEST_ADAPTER");
        check_result(host_device_open(&device, adapter_name ? adapter_name : "lavapipe", &error),
                     &error);
        atexit(close_device);
    }
    return &device;
}

void render_fixture_open(render_fixture *fixture, const char *scene, const char *const *overrides,
                         host_session_desc desc) {
    ew_error error;
    const char *builtin = host_find_builtin_scene(scene, nullptr);
    ew_scene_source source = {
        .name = "test", .text = builtin ? builtin : scene, .overrides = overrides};
    source.size = strlen(source.text);
    while (overrides && overrides[source.override_count]) {
        source.override_count++;
    }
    check_result(host_scene_parse(&fixture->loaded_scene, &source, &error), &error);
    desc.previous = pipeline_cache_owner.session.world ? &pipeline_cache_owner.session : nullptr;
    check_result(host_session_open(&fixture->session, get_test_device(), &fixture->loaded_scene,
                                   &desc, &error),
                 &error);
}

void render_fixture_close(render_fixture *fixture) {
    static const char empty_scene[] = "emberwake: 1";
    ew_error error;
    host_session_close(&pipeline_cache_owner.session);
    host_scene_free(&pipeline_cache_owner.loaded_scene);
    check_result(host_scene_parse(&pipeline_cache_owner.loaded_scene,
                                  &(ew_scene_source){"empty", empty_scene, strlen(empty_scene)},
                                  &error),
                 &error);
    const host_session_desc desc = {1, 1, .without_post = true, .previous = &fixture->session};
    check_result(host_session_open(&pipeline_cache_owner.session, &device,
                                   &pipeline_cache_owner.loaded_scene, &desc, &error),
                 &error);
    host_session_close(&fixture->session);
    host_scene_free(&fixture->loaded_scene);
}

test_image render_fixture_draw(render_fixture *fixture, double seconds) {
    ew_error error;
    check_result(host_session_draw(&fixture->session, ew_ticks_from_seconds(seconds), &error),
                 &error);
    return image_read(&device, fixture->session.opaque_renderer.color.handle);
}

test_image render_scene(const char *scene, const char *const *overrides, host_session_desc desc) {
    render_fixture fixture;
    desc.without_post = true;
    render_fixture_open(&fixture, scene, overrides, desc);
    const test_image image =
        render_fixture_draw(&fixture, ew_scene_at(fixture.loaded_scene.scene, 0)->time);
    render_fixture_close(&fixture);
    return image;
}

void submit_and_wait(WGPUCommandEncoder encoder) {
    ew_error error;
    check_result(host_device_submit_and_wait(&device, encoder, &error), &error);
}
