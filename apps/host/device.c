#include "host/device.h"

#include "core/math.h"
#include "host/executable_path.h"

#include "gpu/device.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <wgpu.h>

typedef struct adapter_candidate {
    WGPUAdapter adapter;
    /* The enum is in order of preference, except that Unknown precedes CPU. */
    WGPUAdapterType type;
    char name[HOST_NAME_SIZE];
} adapter_candidate;

static WGPUInstance create_instance(void) {
    /* Without this variable, a display library prints a warning even when no window is opened. */
    setenv("XDG_RUNTIME_DIR", "/", 0);
    /* The software driver is added to the system's drivers and does not replace them. */
    host_use_bundled_file("VK_ADD_DRIVER_FILES", "lavapipe.json");
#ifdef HOST_SOFTWARE_DRIVER
    setenv("VK_ADD_DRIVER_FILES", HOST_SOFTWARE_DRIVER, 0);
#endif
    /* NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange): extensions add values. */
    const WGPUInstanceExtras extras = {.chain.sType = (WGPUSType)WGPUSType_InstanceExtras,
                                       .backends = WGPUInstanceBackend_Primary};
    return wgpuCreateInstance(&(WGPUInstanceDescriptor){.nextInChain = &extras.chain});
}

static unsigned get_adapter_rank(WGPUAdapterType type) {
    return type == WGPUAdapterType_CPU ? WGPUAdapterType_Unknown + 1U : type;
}

/* Fills `candidates` in order of preference and returns their count. The caller releases each
 * adapter. */
static size_t find_adapters(WGPUInstance instance, adapter_candidate *candidates) {
    const size_t adapter_count = wgpuInstanceEnumerateAdapters(instance, nullptr, nullptr);
    WGPUAdapter *adapters = (WGPUAdapter *)calloc(adapter_count + 1, sizeof *adapters);
    if (!adapters) {
        return 0;
    }
    wgpuInstanceEnumerateAdapters(instance, nullptr, adapters);
    size_t count = 0;
    for (size_t i = 0; i < adapter_count; i++) {
        if (count == HOST_MAX_ADAPTERS) {
            wgpuAdapterRelease(adapters[i]);
            continue;
        }
        WGPUAdapterInfo info = {.adapterType = WGPUAdapterType_Unknown};
        wgpuAdapterGetInfo(adapters[i], &info);
        size_t index = count++;
        for (; index > 0 &&
               get_adapter_rank(candidates[index - 1].type) > get_adapter_rank(info.adapterType);
             index--) {
            candidates[index] = candidates[index - 1];
        }
        candidates[index] = (adapter_candidate){.adapter = adapters[i], .type = info.adapterType};
        snprintf(candidates[index].name, HOST_NAME_SIZE, "%.*s", (int)info.device.length,
                 info.device.data);
        wgpuAdapterInfoFreeMembers(info);
    }
    free((void *)adapters);
    return count;
}

void host_list_adapters(host_adapter_names *names) {
    WGPUInstance instance = create_instance();
    adapter_candidate candidates[HOST_MAX_ADAPTERS];
    names->count = find_adapters(instance, candidates);
    for (size_t i = 0; i < names->count; i++) {
        memcpy(names->items[i], candidates[i].name, HOST_NAME_SIZE);
        wgpuAdapterRelease(candidates[i].adapter);
    }
    wgpuInstanceRelease(instance);
}

static void record_error(host_device *device, WGPUStringView message) {
    if (!device->first_error.message[0]) {
        ew_error_write(&device->first_error, "WebGPU: %.*s", (int)message.length, message.data);
    }
}

static void handle_device_error(const WGPUDevice *, WGPUErrorType, WGPUStringView message,
                                void *device, void *) {
    record_error(device, message);
}

static void handle_device_request(WGPURequestDeviceStatus status, WGPUDevice handle,
                                  WGPUStringView message, void *device, void *) {
    ((host_device *)device)->handle = handle;
    if (status != WGPURequestDeviceStatus_Success) {
        record_error(device, message);
    }
}

static bool matches_filter(const char *name, const char *name_filter) {
    /* Mesa's software Vulkan driver is called lavapipe, but reports its name as llvmpipe. */
    return !name_filter ||
           strcasestr(name, strcasecmp(name_filter, "lavapipe") == 0 ? "llvmpipe" : name_filter);
}

ew_result host_device_open(host_device *device, const char *name_filter, ew_error *error) {
    *device = (host_device){.instance = create_instance()};
    adapter_candidate candidates[HOST_MAX_ADAPTERS];
    const size_t count = find_adapters(device->instance, candidates);
    static const WGPUFeatureName optional_features[] = {WGPUFeatureName_RG11B10UfloatRenderable,
                                                        WGPUFeatureName_TimestampQuery};
    WGPUFeatureName features[EW_COUNT(optional_features)];
    /* The limit restricts every shader to seven storage buffers. A value with all bits set requests
     * a limit's default. */
    WGPULimits limits;
    memset(&limits, 0xff, sizeof limits);
    limits.nextInChain = nullptr;
    limits.maxStorageBuffersPerShaderStage = 7;
    WGPUDeviceDescriptor desc = {
        .requiredFeatures = features,
        .requiredLimits = &limits,
        .uncapturedErrorCallbackInfo = {.callback = handle_device_error, .userdata1 = device}};
    const WGPURequestDeviceCallbackInfo callback = {.mode = WGPUCallbackMode_AllowSpontaneous,
                                                    .callback = handle_device_request,
                                                    .userdata1 = device};
    for (size_t i = 0; i < count; i++) {
        if (!device->handle && matches_filter(candidates[i].name, name_filter)) {
            device->first_error.message[0] = '\0';
            desc.requiredFeatureCount = 0;
            for (size_t j = 0; j < EW_COUNT(optional_features); j++) {
                if (wgpuAdapterHasFeature(candidates[i].adapter, optional_features[j])) {
                    features[desc.requiredFeatureCount++] = optional_features[j];
                }
            }
            wgpuAdapterRequestDevice(candidates[i].adapter, &desc, callback);
            device->software = candidates[i].type == WGPUAdapterType_CPU;
            memcpy(device->adapter, candidates[i].name, HOST_NAME_SIZE);
        }
        wgpuAdapterRelease(candidates[i].adapter);
    }
    if (count == 0) {
        return EW_FAIL(error, EW_ERROR_DEVICE,
                       "no WebGPU adapter was found; install a Vulkan, Metal or Direct3D 12 "
                       "driver, or Mesa's lavapipe to run without a GPU");
    }
    if (!device->adapter[0]) {
        return EW_FAIL(error, EW_ERROR_INVALID,
                       "no adapter's name contains '%s'; see 'emberwake list adapters'",
                       name_filter);
    }
    if (!device->handle) {
        return EW_FAIL(error, EW_ERROR_DEVICE, "%s: %s", device->adapter,
                       device->first_error.message);
    }
    device->queue = wgpuDeviceGetQueue(device->handle);
    device->timestamp_period = wgpuDeviceHasFeature(device->handle, WGPUFeatureName_TimestampQuery)
                                   ? wgpuQueueGetTimestampPeriod(device->queue)
                                   : 0;
    return EW_OK;
}

void host_device_close(host_device *device) {
    EW_RELEASE(Queue, device->queue);
    EW_RELEASE(Device, device->handle);
    EW_RELEASE(Instance, device->instance);
}

WGPUCommandEncoder host_device_create_encoder(const host_device *device) {
    return wgpuDeviceCreateCommandEncoder(device->handle, nullptr);
}

ew_result host_device_submit_and_wait(host_device *device, WGPUCommandEncoder encoder,
                                      ew_error *error) {
    WGPUCommandBuffer commands = wgpuCommandEncoderFinish(encoder, nullptr);
    wgpuCommandEncoderRelease(encoder);
    /* Submitting commands that failed validation would abort. */
    if (!device->first_error.message[0]) {
        wgpuQueueSubmit(device->queue, 1, &commands);
        wgpuDevicePoll(device->handle, true, nullptr);
    }
    wgpuCommandBufferRelease(commands);
    return device->first_error.message[0]
               ? EW_FAIL(error, EW_ERROR_DEVICE, "%s", device->first_error.message)
               : EW_OK;
}

static void handle_buffer_map(WGPUMapAsyncStatus status, WGPUStringView message, void *device,
                              void *) {
    if (status != WGPUMapAsyncStatus_Success) {
        record_error(device, message);
    }
}

static WGPUBuffer create_readback_buffer(const host_device *device, size_t size) {
    const WGPUBufferDescriptor desc = {.usage = WGPUBufferUsage_CopyDst | WGPUBufferUsage_MapRead,
                                       .size = size};
    return wgpuDeviceCreateBuffer(device->handle, &desc);
}

/* Submits the copy into `buffer`, copies its rows to `bytes`, and releases `encoder` and
 * `buffer`. */
static ew_result submit_and_read(host_device *device, WGPUCommandEncoder encoder, WGPUBuffer buffer,
                                 size_t row_count, size_t row_size, char *bytes, ew_error *error) {
    const size_t size = wgpuBufferGetSize(buffer);
    ew_result result = host_device_submit_and_wait(device, encoder, error);
    if (result == EW_OK) {
        wgpuBufferMapAsync(buffer, WGPUMapMode_Read, 0, size,
                           (WGPUBufferMapCallbackInfo){.mode = WGPUCallbackMode_AllowSpontaneous,
                                                       .callback = handle_buffer_map,
                                                       .userdata1 = device});
        result = host_device_submit_and_wait(device, host_device_create_encoder(device), error);
    }
    if (result == EW_OK) {
        const char *mapped = wgpuBufferGetConstMappedRange(buffer, 0, size);
        for (size_t row = 0; row < row_count; row++) {
            memcpy(bytes + row * row_size, mapped + row * (size / row_count), row_size);
        }
        wgpuBufferUnmap(buffer);
    }
    wgpuBufferRelease(buffer);
    return result;
}

ew_result host_device_read_buffer(host_device *device, WGPUBuffer source, size_t size, void *bytes,
                                  ew_error *error) {
    WGPUBuffer buffer = create_readback_buffer(device, size);
    WGPUCommandEncoder encoder = host_device_create_encoder(device);
    wgpuCommandEncoderCopyBufferToBuffer(encoder, source, 0, buffer, 0, size);
    return submit_and_read(device, encoder, buffer, 1, size, bytes, error);
}

static ew_result read_rows(host_device *device, WGPUTexture texture, uint32_t first_row,
                           uint32_t row_count, size_t row_size, char *pixels, ew_error *error) {
    const size_t stride = ew_round_up(row_size, 256);
    WGPUBuffer buffer = create_readback_buffer(device, stride * row_count);
    WGPUCommandEncoder encoder = host_device_create_encoder(device);
    wgpuCommandEncoderCopyTextureToBuffer(
        encoder, &(WGPUTexelCopyTextureInfo){.texture = texture, .origin.y = first_row},
        &(WGPUTexelCopyBufferInfo){{.bytesPerRow = (uint32_t)stride, .rowsPerImage = row_count},
                                   buffer},
        &(WGPUExtent3D){wgpuTextureGetWidth(texture), row_count, 1});
    return submit_and_read(device, encoder, buffer, row_count, row_size,
                           pixels + first_row * row_size, error);
}

ew_result host_device_read_texture(host_device *device, WGPUTexture texture, size_t pixel_size,
                                   void *pixels, ew_error *error) {
    /* This many rows fit in the default maximum buffer size at any width. */
    const uint32_t max_row_count = 1024;
    const uint32_t height = wgpuTextureGetHeight(texture);
    for (uint32_t first_row = 0; first_row < height; first_row += max_row_count) {
        EW_TRY(read_rows(device, texture, first_row,
                         height - first_row < max_row_count ? height - first_row : max_row_count,
                         wgpuTextureGetWidth(texture) * pixel_size, pixels, error));
    }
    return EW_OK;
}

double host_get_time_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}
