/* The `sheet` command: renders a labeled grid of one scene over one or two varied inputs. */
#include "cli/cli.h"
#include "core/math.h"
#include "core/name_lookup.h"
#include "host/image.h"
#include "host/image_overlay.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_VALUES = 64,
    MAX_SHEET_SIZE = 16384,
    GAP = 2,
};

/* Each override is "PATH=VALUE". An axis that is not varied has one override, which is nullptr. */
typedef struct sheet_axis {
    char *overrides[MAX_VALUES];
    uint32_t count;
} sheet_axis;

typedef struct sheet_context {
    const cli_options *options;
    sheet_axis axes[CLI_MAX_SHEET_AXES];  /* The columns, then the rows. */
    uint32_t margins[CLI_MAX_SHEET_AXES]; /* The top and left margins for the labels, in pixels. */
    host_image image;
    uint8_t *cell_pixels;
    const char **overrides;
} sheet_context;

/* Returns the length up to the next comma outside brackets, so that a value can be a vector or a
 * map. */
static size_t get_value_length(const char *text) {
    size_t length = 0;
    for (int depth = 0; text[length] && (text[length] != ',' || depth > 0); length++) {
        depth += (strchr("[{", text[length]) != nullptr) - (strchr("]}", text[length]) != nullptr);
    }
    return length;
}

static ew_result read_axis(sheet_axis *axis, const char *argument, ew_error *error) {
    const char *equals = strchr(argument, '=');
    for (const char *cursor = equals; cursor && *cursor; axis->count++) {
        const int length = (int)get_value_length(++cursor);
        if (length == 0) {
            break;
        }
        if (axis->count == MAX_VALUES) {
            return EW_FAIL(error, EW_ERROR_LIMIT, "--vary takes %d values at most", MAX_VALUES);
        }
        char *override = nullptr;
        if (asprintf(&override, "%.*s=%.*s", (int)(equals - argument), argument, length, cursor) <
            0) {
            return ew_out_of_memory(error);
        }
        axis->overrides[axis->count] = override;
        cursor += length;
        if (!*cursor) {
            axis->count++;
            return EW_OK;
        }
    }
    return EW_FAIL(error, EW_ERROR_INVALID,
                   "--vary is '%s'; it must be PATH=A,B,C, such as air.altitude=0,5000,20000",
                   argument);
}

static ew_result compute_layout(sheet_context *context, ew_error *error) {
    const cli_options *options = context->options;
    const host_session_desc *desc = &options->session_desc;
    const char *extension = options->output_path ? strrchr(options->output_path, '.') : nullptr;
    if (!extension || !ew_name_equal(extension, ".png") || options->vary_count == 0) {
        return EW_FAIL(error, EW_ERROR_INVALID, "sheet needs -o FILE.png and --vary PATH=A,B,C");
    }
    for (size_t i = 0; i < options->vary_count; i++) {
        EW_TRY(read_axis(&context->axes[i], options->vary_arguments[i], error));
        context->margins[i] = (uint32_t)ew_clamp(desc->width / 16.0, 16, 64);
    }
    context->axes[1].count += options->vary_count == 1;
    const uint32_t width = context->margins[1] + context->axes[0].count * (desc->width + GAP) - GAP;
    const uint32_t height =
        context->margins[0] + context->axes[1].count * (desc->height + GAP) - GAP;
    if (width > MAX_SHEET_SIZE || height > MAX_SHEET_SIZE) {
        return EW_FAIL(
            error, EW_ERROR_LIMIT,
            "the sheet would be %ux%u, but the maximum width and height is %d; --size is per cell",
            width, height, MAX_SHEET_SIZE);
    }
    context->image = (host_image){width, height, calloc((size_t)width * height, 4)};
    context->cell_pixels = malloc(4 * (size_t)desc->width * desc->height);
    context->overrides =
        (const char **)calloc(options->override_count + CLI_MAX_SHEET_AXES, sizeof(char *));
    return context->image.pixels && context->cell_pixels && context->overrides
               ? EW_OK
               : ew_out_of_memory(error);
}

static uint32_t count_cells(const sheet_context *context) {
    return context->axes[0].count * context->axes[1].count;
}

static ew_result load_cell(const sheet_context *context, uint32_t cell,
                           host_loaded_scene *loaded_scene, ew_error *error) {
    const cli_options *options = context->options;
    const size_t base_count = options->override_count;
    memcpy((void *)context->overrides, (const void *)options->overrides,
           base_count * sizeof(char *));
    context->overrides[base_count] = context->axes[0].overrides[cell % context->axes[0].count];
    context->overrides[base_count + 1] = context->axes[1].overrides[cell / context->axes[0].count];
    return host_scene_load(loaded_scene, options->operands[0], context->overrides,
                           base_count + options->vary_count, error);
}

/* Loads every cell's scene, so that an invalid value is reported before any cell is rendered. */
static ew_result check_cells(const sheet_context *context, ew_error *error) {
    ew_result result = EW_OK;
    for (uint32_t cell = 0; result == EW_OK && cell < count_cells(context); cell++) {
        host_loaded_scene loaded_scene;
        result = load_cell(context, cell, &loaded_scene, error);
        host_scene_free(&loaded_scene);
    }
    return result;
}

static host_rectangle get_cell_rectangle(const sheet_context *context, uint32_t column,
                                         uint32_t row) {
    const host_session_desc *desc = &context->options->session_desc;
    return (host_rectangle){context->margins[1] + column * (desc->width + GAP),
                            context->margins[0] + row * (desc->height + GAP), desc->width,
                            desc->height};
}

static ew_result draw_cell(const sheet_context *context, uint32_t cell,
                           host_render_session *session, ew_error *error) {
    const double time = cli_get_start_time(context->options, session->scene);
    EW_TRY(host_session_draw(session, ew_ticks_from_seconds(time), error));
    EW_TRY(host_session_read_image(session, context->cell_pixels, error));
    host_image_blit(
        &context->image,
        get_cell_rectangle(context, cell % context->axes[0].count, cell / context->axes[0].count),
        context->cell_pixels);
    return EW_OK;
}

/* Each cell's session reuses the shaders of the previous one. */
static ew_result draw_cells(const sheet_context *context, host_device *device, ew_error *error) {
    host_loaded_scene loaded_scenes[2] = {};
    host_render_session sessions[2] = {};
    ew_result result = EW_OK;
    for (uint32_t cell = 0; result == EW_OK && cell < count_cells(context); cell++) {
        const uint32_t current = cell % 2;
        host_session_desc desc = context->options->session_desc;
        desc.previous = cell > 0 ? &sessions[!current] : nullptr;
        host_session_close(&sessions[current]);
        host_scene_free(&loaded_scenes[current]);
        result = load_cell(context, cell, &loaded_scenes[current], error);
        result = result ? result
                        : host_session_open(&sessions[current], device, &loaded_scenes[current],
                                            &desc, error);
        result = result ? result : draw_cell(context, cell, &sessions[current], error);
    }
    for (size_t i = 0; i < 2; i++) {
        host_session_close(&sessions[i]);
        host_scene_free(&loaded_scenes[i]);
    }
    return result;
}

/* A label omits the prefix "effects." to save space. */
static void write_labels(const sheet_context *context) {
    for (size_t i = 0; i < context->options->vary_count; i++) {
        for (uint32_t j = 0; j < context->axes[i].count && context->axes[i].overrides[j]; j++) {
            const char *override = context->axes[i].overrides[j];
            const host_rectangle cell =
                i == 0 ? get_cell_rectangle(context, j, 0) : get_cell_rectangle(context, 0, j);
            const host_rectangle label =
                i == 0 ? (host_rectangle){cell.x, 0, cell.width, context->margins[0]}
                       : (host_rectangle){0, cell.y, context->margins[1], cell.height};
            const size_t prefix_length = strlen("effects.");
            host_image_draw_text(
                &context->image, label,
                override + (strncmp(override, "effects.", prefix_length) == 0 ? prefix_length : 0));
        }
    }
}

static ew_result render_sheet(sheet_context *context, host_device *device, ew_error *error) {
    EW_TRY(compute_layout(context, error));
    EW_TRY(check_cells(context, error));
    EW_TRY(host_device_open(device, context->options->adapter, error));
    host_atomic_file output;
    EW_TRY(host_atomic_file_begin(&output, context->options->output_path, error));
    ew_result result = draw_cells(context, device, error);
    if (result == EW_OK) {
        write_labels(context);
        result = host_write_png(&output, context->image.width, context->image.height,
                                context->image.pixels, false, error);
    }
    return host_atomic_file_end(&output, result, error);
}

ew_result cli_sheet(const cli_options *options, ew_error *error) {
    sheet_context context = {options};
    host_device device = {};
    const ew_result result = render_sheet(&context, &device, error);
    if (result == EW_OK) {
        cli_print_written_file(options->output_path, &device);
    }
    host_device_close(&device);
    for (size_t i = 0; i < (size_t)CLI_MAX_SHEET_AXES * MAX_VALUES; i++) {
        free(context.axes[i / MAX_VALUES].overrides[i % MAX_VALUES]);
    }
    free(context.image.pixels);
    free(context.cell_pixels);
    free((void *)context.overrides);
    return result;
}
