/* The `bake` command: renders a scene's effects into a flipbook atlas, with a JSON file of playback
 * metadata. */
#include "cli/atlas.h"
#include "cli/cli.h"
#include "core/math.h"
#include "core/name_lookup.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct bake_context {
    const cli_options *options;
    cli_frame_sequence *sequence;
    cli_atlas atlas;
    uint16_t *frame_pixels;
    uint32_t frame_count;
    uint32_t overlap_count; /* The number of cross-faded frames on each side of a loop's seam. */
    double start, fps;
    cli_atlas_stats stats;
} bake_context;

static bool has_extension(const char *name, const char *extension) {
    const char *dot = name ? strrchr(name, '.') : nullptr;
    return dot && ew_name_equal(dot, extension);
}

/* A loop renders extra frames past each end and cross-fades them into the other end. The seam is in
 * the middle of the fade, where consecutive frames differ least. */
static ew_result draw_frames(bake_context *context, ew_error *error) {
    host_render_session *session = &context->sequence->session;
    const uint32_t count = context->frame_count + 2 * context->overlap_count;
    for (uint32_t i = 0; i < count; i++) {
        const double time = context->start + ((double)i - context->overlap_count) / context->fps;
        if (time > EW_MAX_SECONDS) {
            return EW_FAIL(error, EW_ERROR_INVALID,
                           "frame time %.12g s exceeds the maximum of %g s", time, EW_MAX_SECONDS);
        }
        const double edge_distance = ew_min(i, count - 1 - i) + 0.5;
        EW_TRY(host_session_draw(session, ew_ticks_from_seconds(ew_max(time, 0)), error));
        EW_TRY(host_device_read_texture(session->device, session->opaque_renderer.color.handle, 8,
                                        context->frame_pixels, error));
        cli_atlas_add(&context->atlas,
                      (i + context->frame_count - context->overlap_count) % context->frame_count,
                      context->frame_pixels,
                      context->overlap_count > 0
                          ? ew_min(edge_distance / (2 * context->overlap_count), 1)
                          : 1);
    }
    return EW_OK;
}

static json_t *make_metadata_json(const bake_context *context, bool is_exr) {
    const cli_atlas *atlas = &context->atlas;
    const char *slash = strrchr(context->options->output_path, '/');
    const double height = host_get_orthographic_height(
        ew_scene_at(context->sequence->loaded_scene.scene, ew_ticks_from_seconds(context->start)));
    /* clang-format off */
    return json_pack("{so* s[ii] si s[ii] sf sb sf s[ff] ss ss ss sf}",
                     "image", json_string(slash ? slash + 1 : context->options->output_path),
                     "grid", (int)atlas->column_count, (int)atlas->row_count,
                     "frames", (int)context->frame_count,
                     "frame_size", (int)atlas->frame_width, (int)atlas->frame_height,
                     "frame_rate", context->fps,
                     "loop", context->options->loop,
                     "time", context->start,
                     "world_size", height * atlas->frame_width / atlas->frame_height, height,
                     "color", is_exr ? "linear" : "srgb",
                     "alpha", is_exr ? "premultiplied" : "straight",
                     "blend", context->stats.has_opacity ? "alpha" : "add",
                     "intensity", is_exr ? 1 : context->stats.intensity);
    /* clang-format on */
}

static ew_result write_metadata(const bake_context *context, bool is_exr,
                                const host_atomic_file *output, ew_error *error) {
    json_t *json = make_metadata_json(context, is_exr);
    const bool is_written = json && json_dump_file(json, output->temporary_path,
                                                   JSON_INDENT(2) | JSON_REAL_PRECISION(9)) == 0;
    json_decref(json);
    return is_written ? EW_OK
                      : EW_FAIL(error, HOST_ERROR_SYSTEM, "cannot write '%s'", output->name);
}

static ew_result render_and_write(bake_context *context, const host_atomic_file *image,
                                  const host_atomic_file *metadata, ew_error *error) {
    const bool is_exr = has_extension(image->name, ".exr");
    EW_TRY(draw_frames(context, error));
    context->stats = cli_atlas_analyze(&context->atlas);
    EW_TRY(write_metadata(context, is_exr, metadata, error));
    return is_exr ? cli_atlas_write_exr(&context->atlas, image, error)
                  : cli_atlas_write_png(&context->atlas, &context->stats, image, error);
}

/* The user did not specify this path, so only the metadata of an earlier bake may be
 * overwritten. */
static ew_result check_metadata_path(const char *name, ew_error *error) {
    json_error_t json_error;
    json_t *existing = json_load_file(name, 0, &json_error);
    const bool can_overwrite = existing
                                   ? json_object_get(existing, "frame_size") != nullptr
                                   : json_error_code(&json_error) == json_error_cannot_open_file;
    json_decref(existing);
    return can_overwrite
               ? EW_OK
               : EW_FAIL(
                     error, EW_ERROR_INVALID,
                     "the flipbook's metadata would replace '%s', which is not flipbook metadata; "
                     "give -o another name",
                     name);
}

/* Neither file is renamed to its final path until both are complete. */
static ew_result write_files(bake_context *context, ew_error *error) {
    const char *name = context->options->output_path;
    char metadata_path[PATH_MAX + 8];
    snprintf(metadata_path, sizeof metadata_path, "%.*s.json",
             (int)ew_min((double)(strrchr(name, '.') - name), PATH_MAX), name);
    host_atomic_file metadata;
    host_atomic_file image;
    EW_TRY(check_metadata_path(metadata_path, error));
    EW_TRY(host_atomic_file_begin(&metadata, metadata_path, error));
    ew_result result = host_atomic_file_begin(&image, name, error);
    if (result == EW_OK) {
        result = host_atomic_file_end(&image, render_and_write(context, &image, &metadata, error),
                                      error);
    }
    return host_atomic_file_end(&metadata, result, error);
}

static ew_result bake_sequence(cli_frame_sequence *sequence, const cli_options *options,
                               ew_error *error) {
    const host_session_desc *desc = &options->session_desc;
    const size_t frame_pixel_count = (size_t)desc->width * desc->height;
    bake_context context = {options,
                            sequence,
                            {options->column_count, options->row_count, desc->width, desc->height},
                            .frame_count = options->column_count * options->row_count};
    context.overlap_count = options->loop ? (context.frame_count + 2) / 4 : 0;
    context.fps = options->duration > 0 ? context.frame_count / options->duration : options->fps;
    context.start = ew_max(sequence->start, context.overlap_count / context.fps);
    context.atlas.pixels = calloc(frame_pixel_count * context.frame_count, 4 * sizeof(float));
    context.frame_pixels = malloc(8 * frame_pixel_count);
    const ew_result result = context.atlas.pixels && context.frame_pixels
                                 ? write_files(&context, error)
                                 : ew_out_of_memory(error);
    free(context.atlas.pixels);
    free(context.frame_pixels);
    EW_TRY(result);
    cli_print_written_file(options->output_path, &sequence->device);
    if (context.stats.is_empty || context.stats.is_cropped) {
        fputs(
            context.stats.is_empty
                ? "note: every frame is empty; see --time and the scene's camera\n"
                : "note: the effect reaches a frame's edge; a wider camera.fov would contain it\n",
            stderr);
    }
    return EW_OK;
}

ew_result cli_bake(const cli_options *options, ew_error *error) {
    if (!has_extension(options->output_path, ".png") &&
        !has_extension(options->output_path, ".exr")) {
        return EW_FAIL(error, EW_ERROR_INVALID,
                       "bake needs an output file: -o atlas.png or atlas.exr");
    }
    const uint32_t width = options->column_count * options->session_desc.width;
    const uint32_t height = options->row_count * options->session_desc.height;
    if (width > HOST_MAX_IMAGE_SIZE || height > HOST_MAX_IMAGE_SIZE) {
        return EW_FAIL(
            error, EW_ERROR_LIMIT,
            "the atlas would be %ux%u, but the maximum width and height is %d; --size is per frame",
            width, height, HOST_MAX_IMAGE_SIZE);
    }
    cli_options adjusted_options = *options;
    adjusted_options.session_desc.without_post = adjusted_options.session_desc.effects_only = true;
    return cli_run_with_sequence(&adjusted_options, bake_sequence, error);
}
