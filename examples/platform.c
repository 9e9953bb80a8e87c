#include "platform.h"

#include <png.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    ROW_BYTES = 4 * WIDTH
};

void submit_encoder(const platform *app, WGPUCommandEncoder encoder) {
    WGPUCommandBuffer commands = wgpuCommandEncoderFinish(encoder, nullptr);
    wgpuQueueSubmit(app->queue, 1, &commands);
    wgpuCommandBufferRelease(commands);
    wgpuCommandEncoderRelease(encoder);
}

void exit_with_error(void *, const char *message) {
    fprintf(stderr, "%s\n", message);
    exit(1);
}

static void store_adapter(WGPURequestAdapterStatus, WGPUAdapter adapter, WGPUStringView,
                          void *result, void *) {
    *(WGPUAdapter *)result = adapter;
}

static void store_device(WGPURequestDeviceStatus, WGPUDevice device, WGPUStringView, void *result,
                         void *) {
    *(WGPUDevice *)result = device;
}

static void on_mapped(WGPUMapAsyncStatus status, WGPUStringView, void *is_mapped, void *) {
    if (status != WGPUMapAsyncStatus_Success) {
        exit_with_error(nullptr, "wgpuBufferMapAsync failed to map the readback buffer");
    }
    *(bool *)is_mapped = true;
}

/* wgpu-native invokes both request callbacks before the request returns. */
platform open_platform(void) {
    platform app = {.instance = wgpuCreateInstance(nullptr)};
    WGPUAdapter adapter = nullptr;
    wgpuInstanceRequestAdapter(
        app.instance, nullptr,
        (WGPURequestAdapterCallbackInfo){.mode = WGPUCallbackMode_AllowSpontaneous,
                                         .callback = store_adapter,
                                         .userdata1 = (void *)&adapter});
    if (!adapter) {
        exit_with_error(nullptr, "no WebGPU adapter was found");
    }
    wgpuAdapterRequestDevice(
        adapter, nullptr,
        (WGPURequestDeviceCallbackInfo){.mode = WGPUCallbackMode_AllowSpontaneous,
                                        .callback = store_device,
                                        .userdata1 = (void *)&app.device});
    wgpuAdapterRelease(adapter);
    if (!app.device) {
        exit_with_error(nullptr, "wgpuAdapterRequestDevice returned no device");
    }
    app.queue = wgpuDeviceGetQueue(app.device);
    return app;
}

void close_platform(const platform *app) {
    wgpuQueueRelease(app->queue);
    wgpuDeviceRelease(app->device);
    wgpuInstanceRelease(app->instance);
}

WGPUTexture create_target(const platform *app, uint32_t width, uint32_t height,
                          WGPUTextureFormat format, uint32_t sample_count) {
    const WGPUTextureDescriptor desc = {
        .usage = WGPUTextureUsage_RenderAttachment | WGPUTextureUsage_TextureBinding |
                 (format == WGPUTextureFormat_RGBA8Unorm ? WGPUTextureUsage_CopySrc : 0),
        .dimension = WGPUTextureDimension_2D,
        .size = {width, height, 1},
        .format = format,
        .mipLevelCount = 1,
        .sampleCount = sample_count};
    return wgpuDeviceCreateTexture(app->device, &desc);
}

WGPUShaderModule create_shader(const platform *app, const char *code) {
    WGPUShaderSourceWGSL source = {.chain.sType = WGPUSType_ShaderSourceWGSL,
                                   .code = {code, WGPU_STRLEN}};
    return wgpuDeviceCreateShaderModule(
        app->device, &(WGPUShaderModuleDescriptor){.nextInChain = &source.chain});
}

static WGPURenderPipeline create_pipeline(const platform *app, const char *code) {
    WGPUShaderModule module = create_shader(app, code);
    const WGPUColorTargetState target = {.format = WGPUTextureFormat_RGBA16Float,
                                         .writeMask = WGPUColorWriteMask_All};
    const WGPURenderPipelineDescriptor desc = {
        .vertex = {.module = module, .entryPoint = {"vertex_main", WGPU_STRLEN}},
        .primitive.topology = WGPUPrimitiveTopology_TriangleList,
        .depthStencil = &(WGPUDepthStencilState){.format = WGPUTextureFormat_Depth32Float,
                                                 .depthWriteEnabled = WGPUOptionalBool_True,
                                                 .depthCompare = WGPUCompareFunction_Less},
        .multisample = {.count = 1, .mask = ~0U},
        .fragment = &(WGPUFragmentState){.module = module,
                                         .entryPoint = {"fragment_main", WGPU_STRLEN},
                                         .targetCount = 1,
                                         .targets = &target},
    };
    WGPURenderPipeline pipeline = wgpuDeviceCreateRenderPipeline(app->device, &desc);
    wgpuShaderModuleRelease(module);
    return pipeline;
}

static void bind_uniforms(const platform *app, WGPURenderPassEncoder pass,
                          WGPURenderPipeline pipeline, const opaque_draw *draw) {
    WGPUBuffer buffer = wgpuDeviceCreateBuffer(
        app->device,
        &(WGPUBufferDescriptor){.usage = WGPUBufferUsage_Uniform | WGPUBufferUsage_CopyDst,
                                .size = draw->uniform_size});
    wgpuQueueWriteBuffer(app->queue, buffer, 0, draw->uniforms, draw->uniform_size);
    const WGPUBindGroupDescriptor desc = {
        .layout = wgpuRenderPipelineGetBindGroupLayout(pipeline, 0),
        .entryCount = 1,
        .entries = &(WGPUBindGroupEntry){.buffer = buffer, .size = draw->uniform_size}};
    WGPUBindGroup group = wgpuDeviceCreateBindGroup(app->device, &desc);
    wgpuRenderPassEncoderSetBindGroup(pass, 0, group, 0, nullptr);
    wgpuBindGroupRelease(group);
    wgpuBindGroupLayoutRelease(desc.layout);
    wgpuBufferRelease(buffer);
}

void draw_opaque(const platform *app, WGPUCommandEncoder encoder, WGPUTexture color_target,
                 WGPUTexture depth_target, const opaque_draw *draw) {
    const WGPURenderPassColorAttachment color = {.view =
                                                     wgpuTextureCreateView(color_target, nullptr),
                                                 .depthSlice = WGPU_DEPTH_SLICE_UNDEFINED,
                                                 .loadOp = WGPULoadOp_Clear,
                                                 .storeOp = WGPUStoreOp_Store,
                                                 .clearValue = {0.01, 0.015, 0.03, 1}};
    const WGPURenderPassDepthStencilAttachment depth = {
        .view = wgpuTextureCreateView(depth_target, nullptr),
        .depthLoadOp = WGPULoadOp_Clear,
        .depthStoreOp = WGPUStoreOp_Store,
        .depthClearValue = 1};
    const WGPURenderPassDescriptor desc = {
        .colorAttachmentCount = 1, .colorAttachments = &color, .depthStencilAttachment = &depth};
    WGPURenderPipeline pipeline = create_pipeline(app, draw->code);
    WGPURenderPassEncoder pass = wgpuCommandEncoderBeginRenderPass(encoder, &desc);
    wgpuRenderPassEncoderSetPipeline(pass, pipeline);
    if (draw->uniforms) {
        bind_uniforms(app, pass, pipeline, draw);
    }
    wgpuRenderPassEncoderDraw(pass, draw->vertex_count, draw->instance_count, 0, 0);
    wgpuRenderPassEncoderEnd(pass);
    wgpuRenderPassEncoderRelease(pass);
    wgpuRenderPipelineRelease(pipeline);
    wgpuTextureViewRelease(color.view);
    wgpuTextureViewRelease(depth.view);
}

WGPUBuffer create_readback_buffer(const platform *app, size_t size) {
    const WGPUBufferDescriptor desc = {.usage = WGPUBufferUsage_CopyDst | WGPUBufferUsage_MapRead,
                                       .size = size};
    return wgpuDeviceCreateBuffer(app->device, &desc);
}

const void *map_buffer(const platform *app, WGPUBuffer readback) {
    const size_t size = wgpuBufferGetSize(readback);
    bool is_mapped = false;
    wgpuBufferMapAsync(readback, WGPUMapMode_Read, 0, size,
                       (WGPUBufferMapCallbackInfo){.mode = WGPUCallbackMode_AllowProcessEvents,
                                                   .callback = on_mapped,
                                                   .userdata1 = &is_mapped});
    while (!is_mapped) {
        wgpuInstanceProcessEvents(app->instance);
    }
    return wgpuBufferGetConstMappedRange(readback, 0, size);
}

void save_png(const platform *app, WGPUTexture display, const char *path) {
    WGPUBuffer buffer = create_readback_buffer(app, (size_t)ROW_BYTES * HEIGHT);
    WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(app->device, nullptr);
    wgpuCommandEncoderCopyTextureToBuffer(
        encoder, &(WGPUTexelCopyTextureInfo){.texture = display},
        &(WGPUTexelCopyBufferInfo){{0, ROW_BYTES, HEIGHT}, buffer},
        &(WGPUExtent3D){WIDTH, HEIGHT, 1});
    submit_encoder(app, encoder);

    png_image image = {
        .version = PNG_IMAGE_VERSION, .width = WIDTH, .height = HEIGHT, .format = PNG_FORMAT_RGBA};
    if (!png_image_write_to_file(&image, path, 0, map_buffer(app, buffer), 0, nullptr)) {
        exit_with_error(nullptr, image.message);
    }
    wgpuBufferRelease(buffer);
}
