#include "cli/cli.h"
#include "core/name_lookup.h"

#include <stdio.h>
#include <string.h>

enum {
    EXIT_OTHER = 1,
    EXIT_BAD_INPUT = 2
};

typedef struct command_info {
    const char *name, *operands, *summary;
    unsigned groups;
    size_t max_operand_count; /* If it is above 0, at least one operand is required. */
    ew_result (*run)(const cli_options *options, ew_error *error);
} command_info;

static const command_info commands[] = {
    {"render", "SCENE -o FILE", "Render an image, an image sequence or a video",
     CLI_OVERRIDES | CLI_SESSION | CLI_RENDER, 1, cli_render},
    {"view", "SCENE", "Play a scene in a window, and edit its parameters", CLI_VIEW, 1, cli_view},
    {"inspect", "SCENE", "Print the air, each effect and the frame's counts as JSON",
     CLI_OVERRIDES | CLI_SESSION | CLI_INSPECT, 1, cli_inspect},
    {"check", "SCENE...", "Validate scenes; needs no GPU", CLI_OVERRIDES, SIZE_MAX, cli_check},
    {"bench", "SCENE", "Time whole frames", CLI_OVERRIDES | CLI_SESSION | CLI_BENCH, 1, cli_bench},
    {"sheet", "SCENE -o FILE --vary PATH=A,B", "Render a labeled grid over one or two inputs",
     CLI_OVERRIDES | CLI_SESSION | CLI_SHEET, 1, cli_sheet},
    {"bake", "SCENE -o FILE", "Render a flipbook atlas for another engine",
     CLI_OVERRIDES | CLI_SESSION | CLI_BAKE, 1, cli_bake},
    {"schema", "", "Print the JSON Schema of scene files, for editors", 0, 0, cli_schema},
    {"list", "scenes|presets|views|adapters", "Print names, one per line", 0, 1, cli_list},
    {"show", "NAME", "Print a built-in scene, or presets/NAME, as YAML to edit", 0, 1, cli_show},
};

static void print_overview(FILE *stream) {
    fputs("Emberwake draws real-time flight and space effects.\n\n"
          "Usage: emberwake COMMAND [OPTIONS]\n\n",
          stream);
    for (size_t i = 0; i < EW_COUNT(commands); i++) {
        fprintf(stream, "  %-8s%-31s%s\n", commands[i].name, commands[i].operands,
                commands[i].summary);
    }
    fputs(
        "\nSCENE is a YAML file or the name of a built-in scene. For example:\n\n"
        "  emberwake render afterburner -o afterburner.png --set effects.engine.throttle=0.8\n\n"
        "'emberwake COMMAND --help' lists a command's options; '--version' prints the version.\n"
        "The exit status is 0 on success, 2 for invalid usage or input, and 1 for other errors.\n",
        stream);
}

static bool is_help_option(const char *argument) {
    return strcmp(argument, "--help") == 0 || strcmp(argument, "-h") == 0;
}

static ew_result run_command(const command_info *command, int argc, char **argv, ew_error *error) {
    for (int i = 0; i < argc; i++) {
        if (is_help_option(argv[i])) {
            printf("%s.\n\nUsage: emberwake %s %s\n", command->summary, command->name,
                   command->operands);
            cli_options_print_help(command->groups);
            return EW_OK;
        }
    }
    cli_options options;
    ew_result result =
        cli_options_parse(&options, command->name, command->groups, argc, argv, error);
    if (result == EW_OK && ((options.operand_count == 0 && command->max_operand_count > 0) ||
                            options.operand_count > command->max_operand_count)) {
        result = EW_FAIL(error, EW_ERROR_INVALID, "%s arguments; usage: emberwake %s %s",
                         options.operand_count == 0 ? "too few" : "too many", command->name,
                         command->operands);
    }
    if (result == EW_OK) {
        result = command->run(&options, error);
    }
    cli_options_free(&options);
    return result;
}

static ew_result dispatch_command(int argc, char **argv, ew_error *error) {
    if (is_help_option(argv[0]) || strcmp(argv[0], "help") == 0) {
        print_overview(stdout);
        return EW_OK;
    }
    if (strcmp(argv[0], "--version") == 0) {
        puts("emberwake " EW_VERSION);
        return EW_OK;
    }
    const char *names[EW_COUNT(commands) + 1] = {};
    for (size_t i = 0; i < EW_COUNT(commands); i++) {
        names[i] = commands[i].name;
    }
    const int index = ew_name_find(names, "command", argv[0], error);
    return index < 0 ? EW_ERROR_INVALID : run_command(&commands[index], argc - 1, argv + 1, error);
}

int main(int argc, char **argv) {
    if (argc < 2) {
        print_overview(stderr);
        return EXIT_BAD_INPUT;
    }
    ew_error error = {};
    const ew_result result = dispatch_command(argc - 1, argv + 1, &error);
    if (result != EW_OK) {
        fprintf(stderr, "%s\n", error.message);
        return result == EW_ERROR_INVALID || result == EW_ERROR_LIMIT ? EXIT_BAD_INPUT : EXIT_OTHER;
    }
    if (fflush(stdout) != 0 || ferror(stdout)) {
        perror("cannot write to standard output");
        return EXIT_OTHER;
    }
    return 0;
}
