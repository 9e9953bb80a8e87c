/* The `list` command: prints the names of scenes, presets, debug views or adapters. */
#include "cli/cli.h"
#include "core/name_lookup.h"

#include <stdio.h>

static void print_names(const char *const *names) {
    for (; *names; names++) {
        puts(*names);
    }
}

ew_result cli_list(const cli_options *options, ew_error *error) {
    enum {
        SCENES,
        PRESETS,
        VIEWS,
        ADAPTERS
    };
    static const char *const lists[] = {"scenes", "presets", "views", "adapters", nullptr};
    host_adapter_names adapters;
    switch (ew_name_find(lists, "list", options->operands[0], error)) {
    case SCENES:
        for (size_t i = 0; host_get_builtin_name(i); i++) {
            puts(host_get_builtin_name(i));
        }
        return EW_OK;
    case PRESETS:
        for (uint32_t i = 0; ew_get_effect_type(i); i++) {
            print_names(ew_get_effect_type(i)->get_preset_names());
        }
        return EW_OK;
    case VIEWS:
        print_names(ew_debug_view_names() + EW_DEBUG_NONE + 1);
        return EW_OK;
    case ADAPTERS:
        host_list_adapters(&adapters);
        for (size_t i = 0; i < adapters.count; i++) {
            puts(adapters.items[i]);
        }
        return EW_OK;
    default:
        return EW_ERROR_INVALID;
    }
}
