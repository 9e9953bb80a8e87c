#include "host/import/file.h"

#include "core/memory.h"
#include "core/name_lookup.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

ew_result host_allocate_bytes(host_bytes *bytes, size_t size, ew_error *error) {
    *bytes = (host_bytes){calloc(size + 1, 1), size};
    if (!bytes->data) {
        ew_out_of_memory(error);
        return EW_ERROR_MEMORY;
    }
    return EW_OK;
}

ew_result host_read_file(const char *path, size_t max_size, host_bytes *bytes, ew_error *error) {
    *bytes = (host_bytes){};
    struct stat status;
    if (stat(path, &status) != 0) {
        return EW_FAIL(error, EW_ERROR_INVALID, "%s", strerror(errno));
    }
    if (!S_ISREG(status.st_mode)) {
        return EW_FAIL(error, EW_ERROR_INVALID, "it is not a regular file");
    }
    const size_t size = (size_t)status.st_size < max_size ? (size_t)status.st_size : max_size;
    EW_TRY(host_allocate_bytes(bytes, size, error));
    FILE *file = fopen(path, "rb");
    const ew_result result = file && fread(bytes->data, 1, size, file) == size
                                 ? EW_OK
                                 : EW_FAIL(error, EW_ERROR_INVALID, "%s", strerror(errno));
    if (file) {
        fclose(file);
    }
    return result;
}

bool host_has_extension(const char *path, const char *extension) {
    const char *suffix = strrchr(path, '.');
    return suffix && ew_name_equal(suffix, extension);
}
