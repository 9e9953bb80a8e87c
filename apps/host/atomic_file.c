#include "host/atomic_file.h"

#include "core/error.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static host_atomic_file *volatile last_open_file;

/* A writer's process id is unknown while it spawns. Blocking signals would only redirect them to
 * the driver's threads, so the handler defers a signal until the id is known. */
static atomic_bool is_spawning;
static atomic_int deferred_signal;

static void handle_interrupt(int signal_number) {
    deferred_signal = signal_number;
    if (is_spawning) {
        return;
    }
    for (const host_atomic_file *file = last_open_file; file; file = file->previous) {
        if (file->writer_pid > 0) {
            kill(file->writer_pid, SIGKILL);
            waitpid(file->writer_pid, nullptr, 0);
        }
        unlink(file->temporary_path);
    }
    signal(signal_number, SIG_DFL);
    raise(signal_number);
}

static void install_signal_handlers(void) {
    const int interrupts[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < EW_COUNT(interrupts); i++) {
        if (signal(interrupts[i], handle_interrupt) == SIG_IGN) {
            signal(interrupts[i], SIG_IGN); /* An ignored signal stays ignored, as under nohup. */
        }
    }
    /* Ignoring these signals turns them into write errors, which are reported. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

static ew_result report_write_error(const host_atomic_file *file, const char *cause,
                                    ew_error *error) {
    return EW_FAIL(error, HOST_ERROR_SYSTEM, "cannot write '%s': %s", file->name, cause);
}

ew_result host_atomic_file_begin(host_atomic_file *file, const char *name, ew_error *error) {
    *file = (host_atomic_file){.name = name, .previous = last_open_file};
    /* If `name` is a symbolic link, its target is replaced. */
    if (!realpath(name, file->path) &&
        snprintf(file->path, sizeof file->path, "%s", name) >= (int)sizeof file->path) {
        return report_write_error(file, strerror(ENAMETOOLONG), error);
    }
    const mode_t mask = umask(0);
    umask(mask);
    struct stat existing = {.st_mode = 0666 & ~mask};
    if (stat(file->path, &existing) == 0) {
        if (!S_ISREG(existing.st_mode)) {
            return report_write_error(file, "it is not a regular file", error);
        }
        if (access(file->path, W_OK) != 0) {
            return report_write_error(file, strerror(errno), error);
        }
    }
    const char *slash = strrchr(file->path, '/');
    snprintf(file->temporary_path, sizeof file->temporary_path, "%.*s.emberwake-XXXXXX",
             slash ? (int)(slash + 1 - file->path) : 0, file->path);
    install_signal_handlers();
    /* The file is registered first, because a signal may arrive while it is being created. */
    last_open_file = file;
    const int descriptor = mkstemp(file->temporary_path);
    if (descriptor < 0) {
        last_open_file = file->previous;
        return report_write_error(file, strerror(errno), error);
    }
    fchmod(descriptor, existing.st_mode & 0777);
    close(descriptor);
    return EW_OK;
}

int host_atomic_file_start_writer(host_atomic_file *file, const char **arguments,
                                  int input_descriptor) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input_descriptor, STDIN_FILENO);
    is_spawning = true;
    const int error_number = posix_spawnp(&file->writer_pid, arguments[0], &actions, nullptr,
                                          (char *const *)arguments, environ);
    is_spawning = false;
    posix_spawn_file_actions_destroy(&actions);
    if (deferred_signal) {
        handle_interrupt(deferred_signal);
    }
    return error_number;
}

ew_result host_atomic_file_end(host_atomic_file *file, ew_result write_result, ew_error *error) {
    if (write_result == EW_OK && rename(file->temporary_path, file->path) != 0) {
        write_result = report_write_error(file, strerror(errno), error);
    }
    if (write_result != EW_OK) {
        unlink(file->temporary_path);
    }
    last_open_file = file->previous;
    return write_result;
}
