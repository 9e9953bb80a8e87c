/* The test device, and a fixture that renders small scenes on it. These functions exit the process
 * on failure. */
#ifndef SUPPORT_RENDER_FIXTURE_H
#define SUPPORT_RENDER_FIXTURE_H

#include "support/image.h"

/* Returns the shared device, which opens on first use and closes at exit. It uses the adapter that
 * EMBERWAKE_TEST_ADAPTER names, or lavapipe by default. */
host_device *get_test_device(void);

/* An open fixture must not be moved, because `session` points to `loaded_scene`. */
typedef struct render_fixture {
    host_loaded_scene loaded_scene;
    host_render_session session;
} render_fixture;

/* Builds a nullptr-terminated list of PATH=VALUE overrides. */
#define OVERRIDES(...) ((const char *const[]){__VA_ARGS__, nullptr})

/* `scene` is YAML text or the name of a built-in scene. `overrides` may be nullptr. */
void render_fixture_open(render_fixture *fixture, const char *scene, const char *const *overrides,
                         host_session_desc desc);
void render_fixture_close(render_fixture *fixture);

/* Draws the scene at time `seconds` and returns the scene-linear HDR image. */
test_image render_fixture_draw(render_fixture *fixture, double seconds);

/* Opens a fixture, draws the scene at its `time` key without post-processing, and closes the
 * fixture. */
test_image render_scene(const char *scene, const char *const *overrides, host_session_desc desc);

/* Submits `encoder` to the test device and waits for the GPU to finish. */
void submit_and_wait(WGPUCommandEncoder encoder);

#endif
