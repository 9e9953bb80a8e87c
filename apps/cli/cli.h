/* Declarations that the commands share. A command that fails writes its message to `error`. */
#ifndef CLI_CLI_H
#define CLI_CLI_H

#include "host/render_session.h"

#include <jansson.h>

/* Option groups. Each command accepts a subset of them. */
enum {
    CLI_OVERRIDES = 1,
    CLI_SESSION = 2,
    CLI_RENDER = 4,
    CLI_BENCH = 8,
    CLI_INSPECT = 16,
    CLI_SHEET = 32,
    CLI_BAKE = 64,
    CLI_VIEW = 128,
};

enum {
    CLI_MAX_SHEET_AXES = 2,
};

typedef struct cli_options {
    const char **operands;
    size_t operand_count;
    const char **overrides;
    size_t override_count;

    host_session_desc session_desc;
    const char *adapter;
    double time; /* In seconds. A negative value selects the scene's `time`. */
    double fps;

    const char *output_path;
    double duration;                 /* In seconds, or 0 if unspecified. */
    uint32_t first_frame, end_frame; /* Both are 0 if unspecified. */

    const char *vary_arguments[CLI_MAX_SHEET_AXES];
    size_t vary_count;

    uint32_t column_count, row_count;
    bool loop;

    const char *particles_path;

    uint32_t frame_count;
    double budget_ms; /* 0 if unspecified. */
    bool json;
} cli_options;

/* Free `options` even if this fails. */
ew_result cli_options_parse(cli_options *options, const char *command, unsigned groups, int argc,
                            char **argv, ew_error *error);
void cli_options_free(cli_options *options);
void cli_options_print_help(unsigned groups);

/* The scene of the first operand, with a device and a session to render it. The struct must not
 * move while it is open. */
typedef struct cli_frame_sequence {
    host_loaded_scene loaded_scene;
    host_device device;
    host_render_session session;
    double start, fps;
    bool has_totals;
} cli_frame_sequence;

/* Opens a frame sequence, passes it to `callback`, and closes it. */
ew_result cli_run_with_sequence(const cli_options *options,
                                ew_result (*callback)(cli_frame_sequence *sequence,
                                                      const cli_options *options, ew_error *error),
                                ew_error *error);

/* Returns the --time option or, if it is unspecified, the scene's `time`, in seconds. */
double cli_get_start_time(const cli_options *options, const host_loaded_scene *loaded_scene);
void cli_print_written_file(const char *name, const host_device *device);

/* Draws frame number `frame`, whose time is start + frame / fps. */
ew_result cli_draw_frame(cli_frame_sequence *sequence, uint32_t frame, ew_error *error);

/* Prints and releases `json`, which is nullptr if building it ran out of memory. */
ew_result cli_print_json(json_t *json, ew_error *error);

ew_result cli_render(const cli_options *options, ew_error *error);
ew_result cli_view(const cli_options *options, ew_error *error);
ew_result cli_inspect(const cli_options *options, ew_error *error);
ew_result cli_bench(const cli_options *options, ew_error *error);
ew_result cli_sheet(const cli_options *options, ew_error *error);
ew_result cli_bake(const cli_options *options, ew_error *error);
ew_result cli_schema(const cli_options *options, ew_error *error);
ew_result cli_check(const cli_options *options, ew_error *error);
ew_result cli_list(const cli_options *options, ew_error *error);
ew_result cli_show(const cli_options *options, ew_error *error);

/* Defined in physics.c. The totals of `body`, or of the ground for EW_NO_BODY, are JSON nulls
 * unless `has_totals` is true. */
json_t *cli_make_vector_json(ew_vec3 vector);
json_t *cli_make_received_json(const host_render_session *session, int32_t body, bool has_totals);
json_t *cli_make_stages_json(const host_render_session *session);
json_t *cli_make_physics_json(const host_render_session *session);

/* Defined in counters.c. They describe the session's last frame. `timings` is nullptr if none are
 * available. */
json_t *cli_make_counters_json(const host_render_session *session);
json_t *cli_make_frame_json(const host_render_session *session);
json_t *cli_make_timings_json(const ew_timings *timings);
json_t *cli_make_envelopes_json(const host_render_session *session, const ew_scene_state *state);

#endif
