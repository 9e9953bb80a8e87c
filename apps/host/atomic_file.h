/* Atomic file output: the data is written to a temporary file, which is then renamed. Several files
 * may be open, and must be ended in reverse order. An interrupt removes their temporary files. */
#ifndef HOST_ATOMIC_FILE_H
#define HOST_ATOMIC_FILE_H

#include <emberwake/base.h>

#include <limits.h>
#include <sys/types.h>

typedef struct host_atomic_file {
    const char *name; /* The path as the user specified it, for messages. */
    char path[PATH_MAX];
    char temporary_path[PATH_MAX + 32];
    struct host_atomic_file *previous;
    pid_t writer_pid; /* A child process to kill on an interrupt, or 0. */
} host_atomic_file;

ew_result host_atomic_file_begin(host_atomic_file *file, const char *name, ew_error *error);

/* Spawns the process that writes `file`, with `input_descriptor` as its standard input. Returns 0
 * or an errno value. */
int host_atomic_file_start_writer(host_atomic_file *file, const char **arguments,
                                  int input_descriptor);

/* Renames the temporary file to its final path if `write_result` is EW_OK, and otherwise removes
 * it. */
ew_result host_atomic_file_end(host_atomic_file *file, ew_result write_result, ew_error *error);

/* The result for failures that do not depend on the user's input, such as a full disk. */
#define HOST_ERROR_SYSTEM EW_ERROR_DEVICE

#endif
