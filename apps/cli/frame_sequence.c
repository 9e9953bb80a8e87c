#include "cli/cli.h"

#include <stdio.h>

/* The maximum duration of collisions, in seconds, that is replayed to compute totals. */
static constexpr int MAX_TOTALS_DURATION = 600;

double cli_get_start_time(const cli_options *options, const host_loaded_scene *loaded_scene) {
    return options->time >= 0 ? options->time : ew_scene_at(loaded_scene->scene, 0)->time;
}

void cli_print_written_file(const char *name, const host_device *device) {
    fprintf(stderr, "wrote %s, drawn on %s\n", name, device->adapter);
}

static ew_result open_sequence(cli_frame_sequence *sequence, const cli_options *options,
                               ew_error *error) {
    EW_TRY(host_scene_load(&sequence->loaded_scene, options->operands[0], options->overrides,
                           options->override_count, error));
    sequence->start = cli_get_start_time(options, &sequence->loaded_scene);
    sequence->fps = options->fps;
    EW_TRY(host_device_open(&sequence->device, options->adapter, error));
    host_session_desc desc = options->session_desc;
    const double collision_duration =
        sequence->start - ew_scene_first_collision(ew_scene_at(sequence->loaded_scene.scene, 0));
    sequence->has_totals = desc.with_totals && collision_duration <= MAX_TOTALS_DURATION;
    desc.with_totals = sequence->has_totals && collision_duration >= 0;
    return host_session_open(&sequence->session, &sequence->device, &sequence->loaded_scene, &desc,
                             error);
}

ew_result cli_run_with_sequence(const cli_options *options,
                                ew_result (*callback)(cli_frame_sequence *sequence,
                                                      const cli_options *options, ew_error *error),
                                ew_error *error) {
    cli_frame_sequence sequence = {};
    ew_result result = open_sequence(&sequence, options, error);
    if (result == EW_OK) {
        result = callback(&sequence, options, error);
    }
    host_session_close(&sequence.session);
    host_device_close(&sequence.device);
    host_scene_free(&sequence.loaded_scene);
    return result;
}

ew_result cli_draw_frame(cli_frame_sequence *sequence, uint32_t frame, ew_error *error) {
    if (sequence->start + frame / sequence->fps > EW_MAX_SECONDS) {
        return EW_FAIL(error, EW_ERROR_INVALID, "frame %u is past the maximum time of %g s", frame,
                       EW_MAX_SECONDS);
    }
    const ew_ticks time =
        ew_ticks_from_seconds(sequence->start) + ew_ticks_from_seconds(frame / sequence->fps);
    return host_session_draw(&sequence->session, time, error);
}
