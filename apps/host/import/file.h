/* Reads input files into memory. */
#ifndef HOST_IMPORT_FILE_H
#define HOST_IMPORT_FILE_H

#include "core/error.h"

typedef struct host_bytes {
    uint8_t *data;
    size_t size;
} host_bytes;

/* Allocates `size` zeroed bytes and a terminating zero. The caller frees `bytes->data`. */
ew_result host_allocate_bytes(host_bytes *bytes, size_t size, ew_error *error);

/* Reads the first `max_size` bytes of a file, or all of a shorter one, and appends a terminating
 * zero. The message has only the cause. The caller frees `bytes->data`, even if this fails. */
ew_result host_read_file(const char *path, size_t max_size, host_bytes *bytes, ew_error *error);

/* `extension` includes the period. Letter case is ignored. */
bool host_has_extension(const char *path, const char *extension);

#endif
