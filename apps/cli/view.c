/* The `view` command: executes the viewer, which is in the same directory as this program. */
#include "cli/cli.h"
#include "host/atomic_file.h"
#include "host/executable_path.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

ew_result cli_view(const cli_options *options, ew_error *error) {

    char viewer_path[HOST_PATH_SIZE] = "emberwake-view";
    char arguments[4][32];
    const double values[] = {options->session_desc.width, options->session_desc.height,
                             options->time, options->session_desc.quality};
    for (size_t i = 0; i < EW_COUNT(values); i++) {
        snprintf(arguments[i], sizeof arguments[i], "%.17g", values[i]);
    }
    if (host_find_beside_executable("emberwake-view", viewer_path)) {
        execl(viewer_path, viewer_path, options->operands[0], arguments[0], arguments[1],
              arguments[2], arguments[3], options->adapter, nullptr);
    }
    return EW_FAIL(error, HOST_ERROR_SYSTEM, "cannot run '%s': %s", viewer_path, strerror(errno));
}
