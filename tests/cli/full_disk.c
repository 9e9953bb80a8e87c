/* files.test.mjs preloads this library to simulate a full disk: every write to a temporary file
 * fails. */
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int mkstemp(char *name) {
    return symlink("/dev/full", name) == 0 ? open("/dev/null", O_PATH) : -1;
}
