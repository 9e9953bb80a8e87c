/* A reference to the host's device, with the objects that every user of it needs. */
#ifndef EW_GPU_DEVICE_H
#define EW_GPU_DEVICE_H

#include "core/memory.h"

#include <emberwake/gpu.h>

#include <stdatomic.h>

/* The webgpu.h of November 2024 has a struct for each kind of pass; later headers have one. */
#ifdef WGPU_PASS_TIMESTAMP_WRITES_INIT
typedef WGPUPassTimestampWrites ew_compute_timestamp_writes, ew_render_timestamp_writes;
#else
typedef WGPUComputePassTimestampWrites ew_compute_timestamp_writes;
typedef WGPURenderPassTimestampWrites ew_render_timestamp_writes;
#endif

/* Bytes of GPU memory. The simulation thread and the render thread both update it. */
typedef _Atomic(uint64_t) ew_byte_counter;

typedef struct ew_gpu {
    WGPUDevice device;
    WGPUQueue queue;
    WGPUSampler clamp_sampler, repeat_sampler, mipmap_sampler; /* All filter linearly. */
    ew_allocator allocator;
    struct ew_timer *timer;        /* Times each pass that is begun with this object, if set. */
    ew_byte_counter *byte_counter; /* Counts the buffers and textures created, if set. */
    struct ew_shader_status *shader_status;
} ew_gpu;

/* Fails, naming the cause, if `device` falls short of core WebGPU. Call ew_gpu_close even then. */
ew_result ew_gpu_open(ew_gpu *gpu, WGPUDevice device, ew_allocator allocator, ew_error *error);
void ew_gpu_close(ew_gpu *gpu);

/* Compiles a kernel that compatibility-mode and OpenGL devices reject. It detects such a device
 * only where errors are reported synchronously, which excludes browsers. */
ew_result ew_gpu_check_backend(const ew_gpu *gpu, ew_error *error);

/* `counter` may be nullptr. */
static inline void ew_count_bytes(ew_byte_counter *counter, int64_t change) {
    if (counter) {
        atomic_fetch_add(counter, (uint64_t)change);
    }
}

static inline WGPUStringView ew_string(const char *text) {
    return (WGPUStringView){.data = text, .length = WGPU_STRLEN};
}

/* Releases and clears a handle unless it is nullptr, as in EW_RELEASE(Buffer, buffer). */
#define EW_RELEASE(kind, handle)         \
    do {                                 \
        if (handle) {                    \
            wgpu##kind##Release(handle); \
            (handle) = nullptr;          \
        }                                \
    } while (0)

#endif
