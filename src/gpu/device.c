#include "gpu/device.h"

#include "gpu/shader_module.h"
#include "library_sources.h"

static ew_result check_limits(WGPUDevice device, ew_error *error) {
    WGPULimits limits = {};
    wgpuDeviceGetLimits(device, &limits);
#define REQUIRE(limit, min)       \
    {                             \
        #limit, limits.limit, min \
    }
    const struct {
        const char *name;
        uint64_t value, min;
    } requirements[] = {
        REQUIRE(maxStorageBuffersPerShaderStage, 7),
        REQUIRE(maxStorageTexturesPerShaderStage, 1),
        REQUIRE(maxSampledTexturesPerShaderStage, 4),
        REQUIRE(maxBindGroups, 2),
        REQUIRE(maxComputeInvocationsPerWorkgroup, 64),
        REQUIRE(maxComputeWorkgroupSizeX, 64),
        REQUIRE(maxComputeWorkgroupsPerDimension, 65535),
        REQUIRE(maxTextureDimension2D, 8192),
        REQUIRE(maxTextureArrayLayers, 64),
        REQUIRE(maxStorageBufferBindingSize, 128 << 20),
        REQUIRE(maxBufferSize, 128 << 20),
    };
#undef REQUIRE
    for (size_t i = 0; i < EW_COUNT(requirements); i++) {
        if (requirements[i].value < requirements[i].min) {
            return EW_FAIL(error, EW_ERROR_DEVICE,
                           "the device's %s is %llu; at least %llu is needed", requirements[i].name,
                           (unsigned long long)requirements[i].value,
                           (unsigned long long)requirements[i].min);
        }
    }
    return EW_OK;
}

static WGPUSampler create_linear_sampler(WGPUDevice device, WGPUAddressMode address_mode,
                                         WGPUMipmapFilterMode mipmap_filter) {
    const WGPUSamplerDescriptor desc = {
        .addressModeU = address_mode,
        .addressModeV = address_mode,
        .addressModeW = address_mode,
        .magFilter = WGPUFilterMode_Linear,
        .minFilter = WGPUFilterMode_Linear,
        .mipmapFilter = mipmap_filter,
        .lodMaxClamp = mipmap_filter == WGPUMipmapFilterMode_Linear ? 32 : 0,
        .maxAnisotropy = 1,
    };
    return wgpuDeviceCreateSampler(device, &desc);
}

ew_result ew_gpu_check_backend([[maybe_unused]] const ew_gpu *gpu,
                               [[maybe_unused]] ew_error *error) {
#ifdef __wasm__ /* web/src/library.js checks the device's features instead. */
    return EW_OK;
#else
    const ew_result result =
        ew_shader_check_kernel(gpu, &ew_gpu_shaders_backend_check_wgsl, "read_depth", error);
    return result != EW_ERROR_DEVICE
               ? result
               : EW_FAIL(error, result,
                         "the device is in compatibility mode or on OpenGL, where shaders cannot "
                         "load depth; request a core adapter on Vulkan, Metal or Direct3D 12");
#endif
}

ew_result ew_gpu_open(ew_gpu *gpu, WGPUDevice device, ew_allocator allocator, ew_error *error) {
    *gpu = (ew_gpu){.allocator = allocator};
    if (!device) {
        return EW_FAIL(error, EW_ERROR_DEVICE, "device is NULL; a WebGPU device is needed");
    }
    wgpuDeviceAddRef(device);
    gpu->device = device;
    gpu->shader_status = ew_shader_status_create();
    if (!gpu->shader_status) {
        return ew_out_of_memory(error);
    }
    if (check_limits(device, error) != EW_OK) {
        /* Compatibility mode has lower limits, and is then the cause to report. */
        EW_TRY(ew_gpu_check_backend(gpu, error));
        return EW_ERROR_DEVICE;
    }
    gpu->queue = wgpuDeviceGetQueue(device);
    gpu->clamp_sampler =
        create_linear_sampler(device, WGPUAddressMode_ClampToEdge, WGPUMipmapFilterMode_Nearest);
    gpu->repeat_sampler =
        create_linear_sampler(device, WGPUAddressMode_Repeat, WGPUMipmapFilterMode_Nearest);
    gpu->mipmap_sampler =
        create_linear_sampler(device, WGPUAddressMode_ClampToEdge, WGPUMipmapFilterMode_Linear);
    return EW_OK;
}

void ew_gpu_close(ew_gpu *gpu) {
    ew_shader_status_release(gpu->shader_status);
    gpu->shader_status = nullptr;
    EW_RELEASE(Sampler, gpu->clamp_sampler);
    EW_RELEASE(Sampler, gpu->repeat_sampler);
    EW_RELEASE(Sampler, gpu->mipmap_sampler);
    EW_RELEASE(Queue, gpu->queue);
    EW_RELEASE(Device, gpu->device);
}
