#include "cli/cli.h"
#include "core/name_lookup.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static constexpr int MAX_FRAME = 100000000;

/* The argument of one option. */
typedef struct option_argument {
    const char *name, *text;
    ew_error *error;
} option_argument;

typedef struct option {
    const char *name;
    const char *value_name; /* nullptr for an option without a value. */
    unsigned group;
    ew_result (*read)(cli_options *options, const option_argument *argument);
    const char *help;
} option;

static ew_result read_number(const option_argument *argument, double min, double max,
                             double *number) {
    char *end = nullptr;
    *number = strtod(argument->text, &end);
    if (end == argument->text || *end || !(*number >= min && *number <= max)) {
        return EW_FAIL(argument->error, EW_ERROR_INVALID,
                       "%s is '%s'; it must be a number from %g to %g", argument->name,
                       argument->text, min, max);
    }
    return EW_OK;
}

/* Parses an unsigned integer and advances `*text` past its digits. Returns false if there are no
 * digits or the value exceeds `max`. */
static bool scan_integer(const char **text, uint32_t max, uint32_t *number) {
    const size_t digit_count = strspn(*text, "0123456789");
    const unsigned long long value = strtoull(*text, nullptr, 10);
    *text += digit_count;
    *number = (uint32_t)value;
    return digit_count > 0 && value <= max;
}

static bool scan_pair(const char *text, const char *separators, uint32_t max, uint32_t *first,
                      uint32_t *second) {
    if (!scan_integer(&text, max, first) || !*text || !strchr(separators, *text)) {
        return false;
    }
    text++;
    return scan_integer(&text, max, second) && !*text;
}

static ew_result read_set(cli_options *options, const option_argument *argument) {
    options->overrides[options->override_count++] = argument->text;
    return EW_OK;
}

static ew_result read_size(cli_options *options, const option_argument *argument) {
    host_session_desc *desc = &options->session_desc;
    if (!scan_pair(argument->text, "xX", HOST_MAX_IMAGE_SIZE, &desc->width, &desc->height) ||
        desc->width == 0 || desc->height == 0) {
        return EW_FAIL(argument->error, EW_ERROR_INVALID,
                       "--size is '%s'; it must be WxH, such as 1280x720, each from 1 to %d",
                       argument->text, HOST_MAX_IMAGE_SIZE);
    }
    return EW_OK;
}

static ew_result read_time(cli_options *options, const option_argument *argument) {
    return read_number(argument, 0, EW_MAX_SECONDS, &options->time);
}

static ew_result read_fps(cli_options *options, const option_argument *argument) {
    return read_number(argument, 0.0001, 10000, &options->fps);
}

static ew_result read_quality(cli_options *options, const option_argument *argument) {
    const int index = ew_name_find(ew_quality_names(), "quality", argument->text, argument->error);
    options->session_desc.quality = index < 0 ? options->session_desc.quality : (ew_quality)index;
    return index < 0 ? EW_ERROR_INVALID : EW_OK;
}

static ew_result read_adapter(cli_options *options, const option_argument *argument) {
    options->adapter = argument->text;
    return EW_OK;
}

static ew_result read_output(cli_options *options, const option_argument *argument) {
    options->output_path = argument->text;
    return EW_OK;
}

static ew_result read_particles(cli_options *options, const option_argument *argument) {
    options->particles_path = argument->text;
    return EW_OK;
}

static ew_result read_duration(cli_options *options, const option_argument *argument) {
    return read_number(argument, 0.001, 10000, &options->duration);
}

static ew_result read_budget(cli_options *options, const option_argument *argument) {
    return read_number(argument, 0.001, 1e6, &options->budget_ms);
}

static ew_result read_frames(cli_options *options, const option_argument *argument) {
    if (!scan_pair(argument->text, ":", MAX_FRAME, &options->first_frame, &options->end_frame) ||
        options->first_frame >= options->end_frame) {
        return EW_FAIL(argument->error, EW_ERROR_INVALID,
                       "--frames is '%s'; it must be A:B, such as 0:60, with A < B <= %d",
                       argument->text, MAX_FRAME);
    }
    return EW_OK;
}

static ew_result read_debug(cli_options *options, const option_argument *argument) {
    const int index = ew_name_find(ew_debug_view_names(), "view", argument->text, argument->error);
    options->session_desc.debug = index < 0 ? options->session_desc.debug : (ew_debug_view)index;
    return index < 0 ? EW_ERROR_INVALID : EW_OK;
}

static ew_result read_count(cli_options *options, const option_argument *argument) {
    const char *text = argument->text;
    if (!scan_integer(&text, 1000000, &options->frame_count) || *text ||
        options->frame_count == 0) {
        return EW_FAIL(argument->error, EW_ERROR_INVALID,
                       "--count is '%s'; it must be an integer from 1 to 1000000", argument->text);
    }
    return EW_OK;
}

static ew_result read_no_post(cli_options *options, const option_argument *) {
    options->session_desc.without_post = true;
    return EW_OK;
}

static ew_result read_json(cli_options *options, const option_argument *) {
    options->json = true;
    return EW_OK;
}

static ew_result read_vary(cli_options *options, const option_argument *argument) {
    if (options->vary_count == CLI_MAX_SHEET_AXES) {
        return EW_FAIL(argument->error, EW_ERROR_INVALID,
                       "--vary may be given at most twice: for columns and for rows");
    }
    options->vary_arguments[options->vary_count++] = argument->text;
    return EW_OK;
}

static ew_result read_grid(cli_options *options, const option_argument *argument) {
    if (!scan_pair(argument->text, "xX", 256, &options->column_count, &options->row_count) ||
        options->column_count * options->row_count == 0) {
        return EW_FAIL(argument->error, EW_ERROR_INVALID,
                       "--grid is '%s'; it must be COLUMNSxROWS, such as 8x8, each from 1 to 256",
                       argument->text);
    }
    return EW_OK;
}

static ew_result read_loop(cli_options *options, const option_argument *) {
    options->loop = true;
    return EW_OK;
}

/* An option has several rows if its help text differs between commands. */
static const option option_table[] = {
    {"--output", "FILE", CLI_RENDER, read_output, "or -o: a .png, .exr, .mp4, .webm or .gif"},
    {"--duration", "S", CLI_RENDER, read_duration, "seconds to render (a video's default is 3)"},
    {"--frames", "A:B", CLI_RENDER, read_frames,
     "frames A to B-1, into a name like frame_%04d.png"},
    {"--output", "FILE", CLI_SHEET, read_output, "or -o: a .png"},
    {"--vary", "PATH=A,B,C", CLI_SHEET, read_vary, "the columns; a second gives the rows"},
    {"--size", "WxH", CLI_SHEET, read_size, "of each cell (default 384x216)"},
    {"--output", "FILE", CLI_BAKE, read_output,
     "or -o: a .png or .exr; a .json is written beside it"},
    {"--grid", "CxR", CLI_BAKE, read_grid, "columns and rows of frames (default 8x8)"},
    {"--loop", nullptr, CLI_BAKE, read_loop, "cross-fade the end into the start"},
    {"--duration", "S", CLI_BAKE, read_duration, "of all the frames; overrides --fps"},
    {"--size", "WxH", CLI_BAKE, read_size, "of each frame (default 256x256)"},
    {"--debug", "VIEW", CLI_RENDER | CLI_SHEET, read_debug, "see 'emberwake list views'"},
    {"--particles", "FILE", CLI_INSPECT, read_particles, "write the live particles as CSV"},
    {"--count", "FRAMES", CLI_BENCH, read_count, "how many frames to time (default 30)"},
    {"--budget", "MS", CLI_BENCH, read_budget, "lower the quality to keep the effects within this"},
    {"--no-post", nullptr, CLI_BENCH, read_no_post, "omit bloom and tone mapping"},
    {"--json", nullptr, CLI_BENCH, read_json, "print JSON"},
    {"--set", "PATH=VALUE", CLI_OVERRIDES, read_set, "change the scene; may be repeated"},
    {"--size", "WxH", CLI_RENDER | CLI_INSPECT | CLI_BENCH | CLI_VIEW, read_size,
     "in pixels (default 1280x720)"},
    {"--time", "S", CLI_SESSION | CLI_VIEW, read_time, "of frame 0 (default: the scene's own)"},
    {"--fps", "F", CLI_SESSION, read_fps, "frames per second (default 60)"},
    {"--quality", "LEVEL", CLI_SESSION | CLI_VIEW, read_quality,
     "minimum, budgeted, balanced (default), full or reference"},
    {"--adapter", "NAME", CLI_SESSION | CLI_VIEW, read_adapter,
     "part of a name from 'emberwake list adapters'"},
};

void cli_options_print_help(unsigned groups) {
    if (groups != 0) {
        putchar('\n');
    }
    for (size_t i = 0; i < EW_COUNT(option_table); i++) {
        if (option_table[i].group & groups) {
            const int width = printf("  %s %s", option_table[i].name,
                                     option_table[i].value_name ? option_table[i].value_name : "");
            printf("%*s%s\n", 22 - width, "", option_table[i].help);
        }
    }
}

static const option *find_option(const char *text, const char *command, unsigned groups,
                                 ew_error *error) {
    char name[64];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(text, "="), text);
    ew_suggestion suggestion = {.input = strcmp(name, "-o") == 0 ? "--output" : name};
    bool is_known = false;
    for (size_t i = 0; i < EW_COUNT(option_table); i++) {
        const bool is_allowed = option_table[i].group & groups;
        const bool is_match = ew_name_equal(option_table[i].name, suggestion.input);
        if (is_match && is_allowed) {
            return &option_table[i];
        }
        is_known |= is_match;
        if (is_allowed) {
            ew_suggestion_add_candidate(&suggestion, option_table[i].name);
        }
    }
    ew_suggestion_report(&suggestion, "option", error);
    if (is_known) {
        ew_error_write(error, "'%s' does not take %s", command, name);
    }
    return nullptr;
}

ew_result cli_options_parse(cli_options *options, const char *command, unsigned groups, int argc,
                            char **argv, ew_error *error) {
    *options = (cli_options){
        .operands = (const char **)calloc((size_t)argc + 1, sizeof(char *)),
        .overrides = (const char **)calloc((size_t)argc + 1, sizeof(char *)),
        .session_desc = {.width = 1280, .height = 720, .quality = EW_QUALITY_BALANCED},
        .time = -1,
        .fps = 60,
        .frame_count = 30,
        .column_count = 8,
        .row_count = 8,
    };
    if (groups & (CLI_SHEET | CLI_BAKE)) {
        options->session_desc.width = groups & CLI_SHEET ? 384 : 256;
        options->session_desc.height = groups & CLI_SHEET ? 216 : 256;
    }
    if (!options->operands || !options->overrides) {
        return ew_out_of_memory(error);
    }
    bool options_ended = false;
    for (int i = 0; i < argc; i++) {
        if (options_ended || argv[i][0] != '-') {
            options->operands[options->operand_count++] = argv[i];
            continue;
        }
        if (strcmp(argv[i], "--") == 0) {
            options_ended = true;
            continue;
        }
        const option *found = find_option(argv[i], command, groups, error);
        if (!found) {
            return EW_ERROR_INVALID;
        }
        const char *equals = strchr(argv[i], '=');
        option_argument argument = {found->name, equals ? equals + 1 : nullptr, error};
        if (found->value_name && !argument.text && i + 1 < argc) {
            argument.text = argv[++i];
        }
        if (!found->value_name != !argument.text) {
            return EW_FAIL(error, EW_ERROR_INVALID, "%s takes %s", found->name,
                           found->value_name ? found->value_name : "no value");
        }
        EW_TRY(found->read(options, &argument));
    }
    return EW_OK;
}

void cli_options_free(cli_options *options) {
    free((void *)options->operands);
    free((void *)options->overrides);
}
