/* The `render` command: writes an image, an image sequence or a video. */
#include "cli/cli.h"
#include "core/name_lookup.h"
#include "host/image.h"
#include "host/video.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static constexpr double DEFAULT_VIDEO_SECONDS = 3;

typedef enum file_type {
    TYPE_MP4 = HOST_CODEC_MP4,
    TYPE_WEBM = HOST_CODEC_WEBM,
    TYPE_GIF = HOST_CODEC_GIF,
    TYPE_PNG = TYPE_GIF + 1,
    TYPE_EXR = TYPE_GIF + 2,
} file_type;

/* The output format and frame range, which are determined before rendering. */
typedef struct output_plan {
    file_type type;
    uint32_t first_frame, end_frame;
    const char *placeholder; /* The position of "%d" or "%04d" in the output path, or nullptr. */
    size_t placeholder_length;
    int digit_count;
} output_plan;

static void find_frame_placeholder(const char *name, output_plan *plan) {
    for (const char *percent = strchr(name, '%'); percent; percent = strchr(percent + 1, '%')) {
        const size_t digit_count = strspn(percent + 1, "0123456789");
        if (digit_count <= 2 && percent[1 + digit_count] == 'd') {
            plan->placeholder = percent;
            plan->placeholder_length = digit_count + 2;
            plan->digit_count = (int)strtol(percent + 1, nullptr, 10);
        }
    }
}

static ew_result plan_output(const cli_options *options, output_plan *plan, ew_error *error) {
    static const char *const extensions[] = {".mp4", ".webm", ".gif", ".png", ".exr", nullptr};
    const char *name = options->output_path;
    if (!name) {
        return EW_FAIL(error, EW_ERROR_INVALID, "render needs an output file: -o image.png");
    }
    const char *dot = strrchr(name, '.');
    const int type = ew_name_find(extensions, "", dot ? dot : "", nullptr);
    if (type < 0) {
        return EW_FAIL(error, EW_ERROR_INVALID, "'%s' must end in .png, .exr, .mp4, .webm or .gif",
                       name);
    }
    if (type == TYPE_EXR && options->session_desc.debug >= EW_DEBUG_LUMINANCE) {
        return EW_FAIL(
            error, EW_ERROR_INVALID,
            "the view '%s' is produced by post-processing, which .exr output skips; write a .png",
            ew_debug_view_names()[options->session_desc.debug]);
    }
    if (options->duration > 0 && options->end_frame > 0) {
        return EW_FAIL(error, EW_ERROR_INVALID, "give --duration or --frames, not both");
    }
    *plan = (output_plan){(file_type)type, options->first_frame, options->end_frame};
    const bool is_video = plan->type < TYPE_PNG;
    if (plan->end_frame == 0) {
        const double seconds =
            options->duration == 0 && is_video ? DEFAULT_VIDEO_SECONDS : options->duration;
        plan->end_frame = (uint32_t)fmax(ceil(seconds * options->fps - 1e-6), 1);
    }
    if (!is_video) {
        find_frame_placeholder(name, plan);
    }
    if (!is_video && !plan->placeholder && plan->end_frame - plan->first_frame > 1) {
        return EW_FAIL(error, EW_ERROR_INVALID,
                       "%u images need a numbered name, such as frame_%%04d%s, not '%s'",
                       plan->end_frame - plan->first_frame, dot, name);
    }
    return EW_OK;
}

static ew_result render_frame(cli_frame_sequence *sequence, const output_plan *plan, uint32_t frame,
                              void *pixels, ew_error *error) {
    const bool shows_progress = plan->end_frame - plan->first_frame > 1 && isatty(STDERR_FILENO);
    if (shows_progress) {
        fprintf(stderr, "frame %u of %u\r", frame - plan->first_frame + 1,
                plan->end_frame - plan->first_frame);
    }
    const ew_result draw_result = cli_draw_frame(sequence, frame, error);
    if (shows_progress && (draw_result != EW_OK || frame + 1 == plan->end_frame)) {
        fputc('\n', stderr);
    }
    EW_TRY(draw_result);
    return plan->type == TYPE_EXR
               ? host_device_read_texture(&sequence->device,
                                          sequence->session.opaque_renderer.color.handle, 8, pixels,
                                          error)
               : host_session_read_image(&sequence->session, pixels, error);
}

static ew_result write_images(cli_frame_sequence *sequence, const output_plan *plan,
                              const char *pattern, void *pixels, ew_error *error) {
    const host_session_desc *desc = &sequence->session.desc;
    for (uint32_t frame = plan->first_frame; frame < plan->end_frame; frame++) {
        char frame_path[PATH_MAX + 1];
        if (plan->placeholder) {
            snprintf(frame_path, sizeof frame_path, "%.*s%0*u%s",
                     (int)(plan->placeholder - pattern), pattern, plan->digit_count, frame,
                     plan->placeholder + plan->placeholder_length);
        }
        host_atomic_file output;
        EW_TRY(host_atomic_file_begin(&output, plan->placeholder ? frame_path : pattern, error));
        ew_result result = render_frame(sequence, plan, frame, pixels, error);
        if (result == EW_OK) {
            result = plan->type == TYPE_EXR
                         ? host_write_exr(&output, desc->width, desc->height, pixels, error)
                         : host_write_png(&output, desc->width, desc->height, pixels, false, error);
        }
        EW_TRY(host_atomic_file_end(&output, result, error));
    }
    return EW_OK;
}

static ew_result encode_video(cli_frame_sequence *sequence, const output_plan *plan,
                              host_atomic_file *output, void *pixels, ew_error *error) {
    host_video video;
    EW_TRY(host_video_begin(&video, output, (host_codec)plan->type, sequence->session.desc.width,
                            sequence->session.desc.height, sequence->fps, error));
    ew_result result = EW_OK;
    for (uint32_t frame = plan->first_frame; result == EW_OK && frame < plan->end_frame; frame++) {
        result = render_frame(sequence, plan, frame, pixels, error);
        if (result == EW_OK) {
            result = host_video_write(&video, pixels, error);
        }
    }
    return host_video_end(&video, result, error);
}

static ew_result write_video(cli_frame_sequence *sequence, const output_plan *plan,
                             const char *name, void *pixels, ew_error *error) {
    host_atomic_file output;
    EW_TRY(host_atomic_file_begin(&output, name, error));
    return host_atomic_file_end(&output, encode_video(sequence, plan, &output, pixels, error),
                                error);
}

static ew_result render_sequence(cli_frame_sequence *sequence, const cli_options *options,
                                 ew_error *error) {
    output_plan plan;
    EW_TRY(plan_output(options, &plan, error));
    void *pixels = malloc(8 * (size_t)options->session_desc.width * options->session_desc.height);
    if (!pixels) {
        return ew_out_of_memory(error);
    }
    const ew_result result =
        plan.type < TYPE_PNG ? write_video(sequence, &plan, options->output_path, pixels, error)
                             : write_images(sequence, &plan, options->output_path, pixels, error);
    free(pixels);
    if (result == EW_OK) {
        cli_print_written_file(options->output_path, &sequence->device);
    }
    return result;
}

ew_result cli_render(const cli_options *options, ew_error *error) {
    output_plan plan;
    EW_TRY(plan_output(options, &plan, error));
    cli_options adjusted_options = *options;
    adjusted_options.session_desc.without_post = plan.type == TYPE_EXR;
    return cli_run_with_sequence(&adjusted_options, render_sequence, error);
}
