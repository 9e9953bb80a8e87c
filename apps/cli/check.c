/* The `check` command: validates scenes without a GPU. */
#include "cli/cli.h"
#include "cli/null_device.h"

#include <stdio.h>
#include <string.h>

/* Draws the scene's still image on the null device, so that it meets the checks of `render`. */
static ew_result draw_without_gpu(const cli_options *options, host_loaded_scene *loaded_scene,
                                  ew_error *error) {
    host_device device;
    host_render_session session;
    cli_null_device_open(&device);
    ew_result result =
        host_session_open(&session, &device, loaded_scene, &options->session_desc, error);
    if (result == EW_OK) {
        result = host_session_draw(
            &session, ew_ticks_from_seconds(cli_get_start_time(options, loaded_scene)), error);
    }
    host_session_close(&session);
    cli_null_device_close();
    return result;
}

static ew_result check_scene(const cli_options *options, const char *name, ew_error *error) {
    host_loaded_scene loaded_scene;
    ew_result result =
        host_scene_load(&loaded_scene, name, options->overrides, options->override_count, error);
    if (result == EW_OK) {
        result = draw_without_gpu(options, &loaded_scene, error);
        if (result != EW_OK && strncmp(error->message, name, strlen(name)) != 0) {
            ew_error_write(error, "%s: %s", name, error->message);
        }
    }
    host_scene_free(&loaded_scene);
    return result;
}

ew_result cli_check(const cli_options *options, ew_error *error) {
    ew_result last_failure = EW_OK;
    for (size_t i = 0; i < options->operand_count; i++) {
        ew_error scene_error;
        const ew_result result = check_scene(options, options->operands[i], &scene_error);
        if (result == EW_OK) {
            printf("%s: ok\n", options->operands[i]);
            continue;
        }
        if (last_failure != EW_OK) {
            fprintf(stderr, "%s\n", error->message); /* The caller prints the last error. */
        }
        last_failure = result;
        *error = scene_error;
    }
    return last_failure;
}
