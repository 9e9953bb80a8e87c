/* The apps' WebGPU device. The library never submits or waits, so the apps do both here. */
#ifndef HOST_DEVICE_H
#define HOST_DEVICE_H

#include <emberwake/base.h>
#include <emberwake/gpu.h>

enum {
    HOST_MAX_ADAPTERS = 16,
    HOST_NAME_SIZE = 256
};

/* Callbacks store the struct's address, so it must not move while it is open. */
typedef struct host_device {
    WGPUInstance instance;
    WGPUDevice handle;
    WGPUQueue queue;
    double timestamp_period; /* Nanoseconds per tick, or 0 without timestamp queries. */

    bool software;
    char adapter[HOST_NAME_SIZE];
    ew_error first_error; /* The first error that the device reported. */
} host_device;

typedef struct host_adapter_names {
    char items[HOST_MAX_ADAPTERS][HOST_NAME_SIZE]; /* In order of preference. */
    size_t count;
} host_adapter_names;

void host_list_adapters(host_adapter_names *names);

/* Opens the preferred adapter whose name contains `name_filter`, ignoring case; nullptr matches
 * every adapter. Hardware is preferred to software. Close `device` even if this fails. */
ew_result host_device_open(host_device *device, const char *name_filter, ew_error *error);
void host_device_close(host_device *device);

WGPUCommandEncoder host_device_create_encoder(const host_device *device);

/* Submits and releases `encoder`, waits for the GPU, and reports any device error so far. */
ew_result host_device_submit_and_wait(host_device *device, WGPUCommandEncoder encoder,
                                      ew_error *error);

/* Copies a texture's rows, tightly packed, to `pixels`. */
ew_result host_device_read_texture(host_device *device, WGPUTexture texture, size_t pixel_size,
                                   void *pixels, ew_error *error);

ew_result host_device_read_buffer(host_device *device, WGPUBuffer source, size_t size, void *bytes,
                                  ew_error *error);

/* Returns the time of a monotonic clock in milliseconds. */
double host_get_time_ms(void);

#endif
