/* apps/CMakeLists.txt passes --wrap to the linker for each wgpu function that is named here. */
#include "cli/null_device.h"

#include <stdlib.h>
#include <string.h>
#include <wgpu.h>

/* A buffer or a texture. Objects have no reference counts, and last until the device is closed. */
typedef struct null_object {
    struct null_object *next;
    WGPUBufferDescriptor buffer;
    WGPUTextureDescriptor texture;
    void *mapped_bytes;
} null_object;

static struct {
    bool is_open;
    null_object *objects;
    null_object stateless; /* The handle of every object of another type. */
} null_device;

#define STATELESS_HANDLE ((void *)&null_device.stateless)

void cli_null_device_open(host_device *device) {
    null_device.is_open = true;
    *device = (host_device){.handle = STATELESS_HANDLE, .queue = STATELESS_HANDLE};
}

void cli_null_device_close(void) {
    while (null_device.objects) {
        null_object *object = null_device.objects;
        null_device.objects = object->next;
        free(object->mapped_bytes);
        free(object);
    }
    null_device.is_open = false;
}

/* Like WebGPU's own calls, this cannot report a failed allocation. */
static void *allocate_or_abort(size_t size) {
    void *memory = calloc(1, size + 1);
    if (!memory) {
        abort();
    }
    return memory;
}

static void *add_object(null_object contents) {
    null_object *object = allocate_or_abort(sizeof *object);
    *object = contents;
    object->next = null_device.objects;
    null_device.objects = object;
    return object;
}

static null_object *get_object(void *handle) {
    return handle;
}

static const void *get_mapped_bytes(null_object *object) {
    if (!object->mapped_bytes) {
        object->mapped_bytes = allocate_or_abort(object->buffer.size);
    }
    return object->mapped_bytes;
}

static WGPUStatus get_limits(WGPULimits *limits) {
    memset(limits, 0xff, sizeof *limits);
    limits->nextInChain = nullptr;
    return WGPUStatus_Success;
}

static WGPUFuture complete_map(WGPUBufferMapCallbackInfo info) {
    info.callback(WGPUMapAsyncStatus_Success, (WGPUStringView){}, info.userdata1, info.userdata2);
    return (WGPUFuture){};
}

static WGPUFuture complete_error_scope(WGPUPopErrorScopeCallbackInfo info) {
    info.callback(WGPUPopErrorScopeStatus_Success, WGPUErrorType_NoError, (WGPUStringView){},
                  info.userdata1, info.userdata2);
    return (WGPUFuture){};
}

/* The parameters of a wrapper are named a, b, c and so on, and are given by their types. */
#define PARAMETERS_1(A) A a
#define PARAMETERS_2(A, B) A a, B b
#define PARAMETERS_3(A, B, C) A a, B b, C c
#define PARAMETERS_4(A, B, C, D) A a, B b, C c, D d
#define PARAMETERS_5(A, B, C, D, E) A a, B b, C c, D d, E e
#define PARAMETERS_6(A, B, C, D, E, F) \
    A a, B b, C c, D d, E e, F         \
    f
#define PARAMETERS_7(A, B, C, D, E, F, G) \
    A a, B b, C c, D d, E e, F            \
    f, G g
#define SELECT_BY_COUNT(_1, _2, _3, _4, _5, _6, _7, selected, ...) selected
#define PARAMETERS(...)                                                                  \
    SELECT_BY_COUNT(__VA_ARGS__, PARAMETERS_7, PARAMETERS_6, PARAMETERS_5, PARAMETERS_4, \
                    PARAMETERS_3, PARAMETERS_2, PARAMETERS_1)(__VA_ARGS__)
#define ARGUMENTS(...)                                                                       \
    SELECT_BY_COUNT(__VA_ARGS__, (a, b, c, d, e, f, g), (a, b, c, d, e, f), (a, b, c, d, e), \
                    (a, b, c, d), (a, b, c), (a, b), (a))
#define CALL(function, arguments) function arguments

/* Wraps `name`, which returns `value` on the null device. */
#define RETURN(name, type, value, ...)                                                      \
    typeof(name) __real_##name, __wrap_##name;                                              \
    type __wrap_##name(PARAMETERS(__VA_ARGS__)) {                                           \
        return null_device.is_open ? (value) : CALL(__real_##name, ARGUMENTS(__VA_ARGS__)); \
    }
#define CREATE(name, type, ...) RETURN(name, type, STATELESS_HANDLE, __VA_ARGS__)
#define IGNORE(name, ...)                                \
    typeof(name) __real_##name, __wrap_##name;           \
    void __wrap_##name(PARAMETERS(__VA_ARGS__)) {        \
        if (!null_device.is_open) {                      \
            CALL(__real_##name, ARGUMENTS(__VA_ARGS__)); \
        }                                                \
    }

/* NOLINTBEGIN(bugprone-reserved-identifier,misc-use-internal-linkage): the linker sets the names.
 */
/* clang-format off */
RETURN(wgpuDeviceCreateBuffer, WGPUBuffer, add_object((null_object){.buffer = *b}), WGPUDevice, const WGPUBufferDescriptor *)
RETURN(wgpuBufferGetSize, uint64_t, get_object(a)->buffer.size, WGPUBuffer)
RETURN(wgpuBufferGetUsage, WGPUBufferUsage, get_object(a)->buffer.usage, WGPUBuffer)
RETURN(wgpuBufferGetConstMappedRange, const void *, get_mapped_bytes(get_object(a)), WGPUBuffer, size_t, size_t)
RETURN(wgpuBufferMapAsync, WGPUFuture, complete_map(e), WGPUBuffer, WGPUMapMode, size_t, size_t, WGPUBufferMapCallbackInfo)

RETURN(wgpuDeviceCreateTexture, WGPUTexture, add_object((null_object){.texture = *b}), WGPUDevice, const WGPUTextureDescriptor *)
RETURN(wgpuTextureGetWidth, uint32_t, get_object(a)->texture.size.width, WGPUTexture)
RETURN(wgpuTextureGetHeight, uint32_t, get_object(a)->texture.size.height, WGPUTexture)
RETURN(wgpuTextureGetDepthOrArrayLayers, uint32_t, get_object(a)->texture.size.depthOrArrayLayers, WGPUTexture)
RETURN(wgpuTextureGetDimension, WGPUTextureDimension, get_object(a)->texture.dimension, WGPUTexture)
RETURN(wgpuTextureGetFormat, WGPUTextureFormat, get_object(a)->texture.format, WGPUTexture)
RETURN(wgpuTextureGetMipLevelCount, uint32_t, get_object(a)->texture.mipLevelCount, WGPUTexture)
RETURN(wgpuTextureGetSampleCount, uint32_t, get_object(a)->texture.sampleCount, WGPUTexture)
RETURN(wgpuTextureGetUsage, WGPUTextureUsage, get_object(a)->texture.usage, WGPUTexture)

RETURN(wgpuDeviceGetLimits, WGPUStatus, get_limits(b), WGPUDevice, WGPULimits *)
RETURN(wgpuDeviceHasFeature, WGPUBool, false, WGPUDevice, WGPUFeatureName)
RETURN(wgpuDevicePoll, WGPUBool, true, WGPUDevice, WGPUBool, const WGPUSubmissionIndex *)
RETURN(wgpuDevicePopErrorScope, WGPUFuture, complete_error_scope(b), WGPUDevice, WGPUPopErrorScopeCallbackInfo)
RETURN(wgpuQueueGetTimestampPeriod, float, 0, WGPUQueue)

CREATE(wgpuCommandEncoderBeginComputePass, WGPUComputePassEncoder, WGPUCommandEncoder, const WGPUComputePassDescriptor *)
CREATE(wgpuCommandEncoderBeginRenderPass, WGPURenderPassEncoder, WGPUCommandEncoder, const WGPURenderPassDescriptor *)
CREATE(wgpuCommandEncoderFinish, WGPUCommandBuffer, WGPUCommandEncoder, const WGPUCommandBufferDescriptor *)
CREATE(wgpuComputePipelineGetBindGroupLayout, WGPUBindGroupLayout, WGPUComputePipeline, uint32_t)
CREATE(wgpuDeviceCreateBindGroup, WGPUBindGroup, WGPUDevice, const WGPUBindGroupDescriptor *)
CREATE(wgpuDeviceCreateCommandEncoder, WGPUCommandEncoder, WGPUDevice, const WGPUCommandEncoderDescriptor *)
CREATE(wgpuDeviceCreateComputePipeline, WGPUComputePipeline, WGPUDevice, const WGPUComputePipelineDescriptor *)
CREATE(wgpuDeviceCreateQuerySet, WGPUQuerySet, WGPUDevice, const WGPUQuerySetDescriptor *)
CREATE(wgpuDeviceCreateRenderPipeline, WGPURenderPipeline, WGPUDevice, const WGPURenderPipelineDescriptor *)
CREATE(wgpuDeviceCreateSampler, WGPUSampler, WGPUDevice, const WGPUSamplerDescriptor *)
CREATE(wgpuDeviceCreateShaderModule, WGPUShaderModule, WGPUDevice, const WGPUShaderModuleDescriptor *)
CREATE(wgpuDeviceGetQueue, WGPUQueue, WGPUDevice)
CREATE(wgpuRenderPipelineGetBindGroupLayout, WGPUBindGroupLayout, WGPURenderPipeline, uint32_t)
CREATE(wgpuTextureCreateView, WGPUTextureView, WGPUTexture, const WGPUTextureViewDescriptor *)

IGNORE(wgpuBufferUnmap, WGPUBuffer)
IGNORE(wgpuCommandEncoderClearBuffer, WGPUCommandEncoder, WGPUBuffer, uint64_t, uint64_t)
IGNORE(wgpuCommandEncoderCopyBufferToBuffer, WGPUCommandEncoder, WGPUBuffer, uint64_t, WGPUBuffer, uint64_t, uint64_t)
IGNORE(wgpuCommandEncoderCopyTextureToBuffer, WGPUCommandEncoder, const WGPUTexelCopyTextureInfo *, const WGPUTexelCopyBufferInfo *, const WGPUExtent3D *)
IGNORE(wgpuCommandEncoderResolveQuerySet, WGPUCommandEncoder, WGPUQuerySet, uint32_t, uint32_t, WGPUBuffer, uint64_t)
IGNORE(wgpuComputePassEncoderDispatchWorkgroups, WGPUComputePassEncoder, uint32_t, uint32_t, uint32_t)
IGNORE(wgpuComputePassEncoderDispatchWorkgroupsIndirect, WGPUComputePassEncoder, WGPUBuffer, uint64_t)
IGNORE(wgpuComputePassEncoderEnd, WGPUComputePassEncoder)
IGNORE(wgpuComputePassEncoderSetBindGroup, WGPUComputePassEncoder, uint32_t, WGPUBindGroup, size_t, const uint32_t *)
IGNORE(wgpuComputePassEncoderSetPipeline, WGPUComputePassEncoder, WGPUComputePipeline)
IGNORE(wgpuDevicePushErrorScope, WGPUDevice, WGPUErrorFilter)
IGNORE(wgpuQueueSubmit, WGPUQueue, size_t, const WGPUCommandBuffer *)
IGNORE(wgpuQueueWriteBuffer, WGPUQueue, WGPUBuffer, uint64_t, const void *, size_t)
IGNORE(wgpuQueueWriteTexture, WGPUQueue, const WGPUTexelCopyTextureInfo *, const void *, size_t, const WGPUTexelCopyBufferLayout *, const WGPUExtent3D *)
IGNORE(wgpuRenderPassEncoderDraw, WGPURenderPassEncoder, uint32_t, uint32_t, uint32_t, uint32_t)
IGNORE(wgpuRenderPassEncoderDrawIndexed, WGPURenderPassEncoder, uint32_t, uint32_t, uint32_t, int32_t, uint32_t)
IGNORE(wgpuRenderPassEncoderDrawIndirect, WGPURenderPassEncoder, WGPUBuffer, uint64_t)
IGNORE(wgpuRenderPassEncoderEnd, WGPURenderPassEncoder)
IGNORE(wgpuRenderPassEncoderSetBindGroup, WGPURenderPassEncoder, uint32_t, WGPUBindGroup, size_t, const uint32_t *)
IGNORE(wgpuRenderPassEncoderSetIndexBuffer, WGPURenderPassEncoder, WGPUBuffer, WGPUIndexFormat, uint64_t, uint64_t)
IGNORE(wgpuRenderPassEncoderSetPipeline, WGPURenderPassEncoder, WGPURenderPipeline)
IGNORE(wgpuRenderPassEncoderSetScissorRect, WGPURenderPassEncoder, uint32_t, uint32_t, uint32_t, uint32_t)
IGNORE(wgpuRenderPassEncoderSetVertexBuffer, WGPURenderPassEncoder, uint32_t, WGPUBuffer, uint64_t, uint64_t)
IGNORE(wgpuRenderPassEncoderSetViewport, WGPURenderPassEncoder, float, float, float, float, float, float)

IGNORE(wgpuBufferAddRef, WGPUBuffer)
IGNORE(wgpuCommandEncoderAddRef, WGPUCommandEncoder)
IGNORE(wgpuComputePipelineAddRef, WGPUComputePipeline)
IGNORE(wgpuDeviceAddRef, WGPUDevice)
IGNORE(wgpuRenderPipelineAddRef, WGPURenderPipeline)
IGNORE(wgpuShaderModuleAddRef, WGPUShaderModule)
IGNORE(wgpuTextureAddRef, WGPUTexture)
IGNORE(wgpuTextureViewAddRef, WGPUTextureView)

IGNORE(wgpuBindGroupRelease, WGPUBindGroup)
IGNORE(wgpuBindGroupLayoutRelease, WGPUBindGroupLayout)
IGNORE(wgpuBufferRelease, WGPUBuffer)
IGNORE(wgpuCommandBufferRelease, WGPUCommandBuffer)
IGNORE(wgpuCommandEncoderRelease, WGPUCommandEncoder)
IGNORE(wgpuComputePassEncoderRelease, WGPUComputePassEncoder)
IGNORE(wgpuComputePipelineRelease, WGPUComputePipeline)
IGNORE(wgpuDeviceRelease, WGPUDevice)
IGNORE(wgpuQuerySetRelease, WGPUQuerySet)
IGNORE(wgpuQueueRelease, WGPUQueue)
IGNORE(wgpuRenderPassEncoderRelease, WGPURenderPassEncoder)
IGNORE(wgpuRenderPipelineRelease, WGPURenderPipeline)
IGNORE(wgpuSamplerRelease, WGPUSampler)
IGNORE(wgpuShaderModuleRelease, WGPUShaderModule)
IGNORE(wgpuTextureRelease, WGPUTexture)
IGNORE(wgpuTextureViewRelease, WGPUTextureView)
/* clang-format on */
/* NOLINTEND(bugprone-reserved-identifier,misc-use-internal-linkage) */
