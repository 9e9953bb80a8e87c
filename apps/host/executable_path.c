#include "host/executable_path.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

bool host_find_beside_executable(const char *name, char *path) {
    char executable_path[HOST_PATH_SIZE] = {};
    return readlink("/proc/self/exe", executable_path, sizeof executable_path - 1) > 0 &&
           host_resolve_path(executable_path, name, path, nullptr) == EW_OK &&
           access(path, F_OK) == 0;
}

void host_use_bundled_file(const char *variable, const char *name) {
    char relative_path[256];
    char path[HOST_PATH_SIZE];
    snprintf(relative_path, sizeof relative_path, HOST_BUNDLE "%s", name);
    if (host_find_beside_executable(relative_path, path)) {
        setenv(variable, path, 0);
    }
}
