/* Finds files relative to the running executable. */
#ifndef HOST_EXECUTABLE_PATH_H
#define HOST_EXECUTABLE_PATH_H

#include "host/geometry.h"

/* Writes the path of `name`, relative to the executable's directory, to `path`, whose capacity is
 * HOST_PATH_SIZE. Returns true if the file exists. */
bool host_find_beside_executable(const char *name, char *path);

/* Sets the environment variable `variable` to the path of the bundled file `name`, if the
 * installation has that file and the variable is not already set. */
void host_use_bundled_file(const char *variable, const char *name);

#endif
