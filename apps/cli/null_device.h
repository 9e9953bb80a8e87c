/* A WebGPU device that executes nothing, so that a scene can go through all of the library's
 * validation without a GPU. The linker redirects the program's WebGPU calls to null_device.c. */
#ifndef CLI_NULL_DEVICE_H
#define CLI_NULL_DEVICE_H

#include "host/device.h"

/* No other device may be used until cli_null_device_close. Mapped buffers contain zeros. */
void cli_null_device_open(host_device *device);
/* Frees every object of the device. */
void cli_null_device_close(void);

#endif
