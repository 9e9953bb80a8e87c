#include "viewer/window.h"

#include "core/math.h"
#include "gpu/shader_module.h"
#include "gpu/shared_types.h"
#include "viewer_sources.h"

#define GLFW_INCLUDE_NONE
#define GLFW_EXPOSE_NATIVE_X11
#include <GLFW/glfw3.h>
#include <GLFW/glfw3native.h>
#include <string.h>

/* clang-format off */
#define BINDINGS(X) X(UI_WINDOW_SIZE) X(UI_IMAGE) X(UI_SAMPLER)
enum { BINDINGS(EW_BINDING_ENUMERATOR) };
/* clang-format on */

EW_SHADER_HEADER(ew_viewer_window_h, BINDINGS(EW_WGSL_BINDING));

static ew_result create_pipeline(viewer_window *window, ew_error *error) {
    static const WGPUBlendState alpha_blend = {
        {WGPUBlendOperation_Add, WGPUBlendFactor_SrcAlpha, WGPUBlendFactor_OneMinusSrcAlpha},
        {WGPUBlendOperation_Add, WGPUBlendFactor_Zero, WGPUBlendFactor_One}};
    static const WGPUVertexAttribute attributes[] = {{.format = WGPUVertexFormat_Float32x2,
                                                      .offset = offsetof(ui_vertex, position),
                                                      .shaderLocation = 0},
                                                     {.format = WGPUVertexFormat_Float32x2,
                                                      .offset = offsetof(ui_vertex, uv),
                                                      .shaderLocation = 1},
                                                     {.format = WGPUVertexFormat_Unorm8x4,
                                                      .offset = offsetof(ui_vertex, color),
                                                      .shaderLocation = 2}};
    const WGPUVertexBufferLayout layout = {.stepMode = WGPUVertexStepMode_Vertex,
                                           .arrayStride = sizeof(ui_vertex),
                                           .attributeCount = EW_COUNT(attributes),
                                           .attributes = attributes};
    const ew_render_desc desc = {.vertex = "ui_vertex",
                                 .fragment = "shade_ui",
                                 .vertices = &layout,
                                 .format = window->configuration.format,
                                 .blend = &alpha_blend};
    WGPUShaderModule module = nullptr;
    EW_TRY(ew_shader_create(&window->gpu, &ew_viewer_ui_wgsl, &module, error));
    window->pipeline = ew_render_pipeline_create(&window->gpu, module, &desc);
    wgpuShaderModuleRelease(module);
    return EW_OK;
}

ew_result viewer_window_open(viewer_window *window, int width, int height, const char *adapter,
                             ew_error *error) {
    glfwInitHint(GLFW_PLATFORM, GLFW_PLATFORM_X11);
    if (glfwInit()) {
        glfwWindowHint(GLFW_CLIENT_API, GLFW_NO_API);
        window->handle = glfwCreateWindow(width, height, "Emberwake", nullptr, nullptr);
    }
    if (!window->handle) {
        return EW_FAIL(error, EW_ERROR_DEVICE,
                       "there is no display to open a window on; 'emberwake render SCENE -o "
                       "image.png' draws without one");
    }
    glfwSetWindowSizeLimits(window->handle, 640, 360, GLFW_DONT_CARE, GLFW_DONT_CARE);
    ui_open(window->handle);
    EW_TRY(host_device_open(&window->device, adapter, error));
    EW_TRY(ew_gpu_open(&window->gpu, window->device.handle, (ew_allocator){}, error));
    const WGPUSurfaceSourceXlibWindow source = {.chain.sType = WGPUSType_SurfaceSourceXlibWindow,
                                                .display = glfwGetX11Display(),
                                                .window = glfwGetX11Window(window->handle)};
    window->surface = wgpuInstanceCreateSurface(
        window->device.instance, &(WGPUSurfaceDescriptor){.nextInChain = &source.chain});
    window->configuration = (WGPUSurfaceConfiguration){.device = window->device.handle,
                                                       .format = WGPUTextureFormat_BGRA8Unorm,
                                                       .usage = WGPUTextureUsage_RenderAttachment,
                                                       .alphaMode = WGPUCompositeAlphaMode_Auto,
                                                       .presentMode = WGPUPresentMode_Fifo};
    return create_pipeline(window, error);
}

void viewer_window_close(viewer_window *window) {
    ew_texture_free(&window->font);
    ew_buffer_free(&window->size_buffer);
    EW_RELEASE(RenderPipeline, window->pipeline);
    EW_RELEASE(Surface, window->surface);
    ew_gpu_close(&window->gpu);
    host_device_close(&window->device);
    if (window->handle) {
        ui_close();
    }
    glfwTerminate();
}

bool viewer_window_begin_frame(viewer_window *window, const char *title, bool is_idle) {
    if (is_idle) {
        glfwWaitEventsTimeout(0.03);
    } else {
        glfwPollEvents();
    }
    if (strcmp(glfwGetWindowTitle(window->handle), title) != 0) {
        glfwSetWindowTitle(window->handle, title);
    }
    glfwGetFramebufferSize(window->handle, &window->width, &window->height);
    ui_begin_frame();
    const bool is_closing = glfwWindowShouldClose(window->handle);
    glfwSetWindowShouldClose(window->handle, false);
    return is_closing;
}

static void *create_texture(void *user, uint32_t width, uint32_t height, const void *pixels) {
    viewer_window *window = user;
    ew_texture_free(&window->font);
    window->font = ew_texture_create(
        &window->gpu,
        &(ew_texture_desc){"viewer font", width, height, .format = WGPUTextureFormat_RGBA8Unorm,
                           .usage = WGPUTextureUsage_TextureBinding | WGPUTextureUsage_CopyDst});
    ew_texture_write(&window->gpu, &window->font, 0, pixels, 4);
    return window->font.view;
}

/* The caller may release the buffer once it is bound, because the pass keeps a reference. */
static WGPUBuffer create_buffer(const viewer_window *window, WGPUBufferUsage usage,
                                const void *bytes, size_t size) {
    const WGPUBufferDescriptor desc = {
        .usage = usage, .size = ew_round_up(size + 1, 4), .mappedAtCreation = true};
    WGPUBuffer buffer = wgpuDeviceCreateBuffer(window->gpu.device, &desc);
    memcpy(wgpuBufferGetMappedRange(buffer, 0, desc.size), bytes, size);
    wgpuBufferUnmap(buffer);
    return buffer;
}

static void begin_list(void *user, const ui_vertex *vertices, size_t vertex_count,
                       const uint16_t *indices, size_t index_count) {
    const viewer_window *window = user;
    WGPUBuffer vertex_buffer =
        create_buffer(window, WGPUBufferUsage_Vertex, vertices, vertex_count * sizeof *vertices);
    WGPUBuffer index_buffer =
        create_buffer(window, WGPUBufferUsage_Index, indices, index_count * sizeof *indices);
    wgpuRenderPassEncoderSetVertexBuffer(window->pass, 0, vertex_buffer, 0, WGPU_WHOLE_SIZE);
    wgpuRenderPassEncoderSetIndexBuffer(window->pass, index_buffer, WGPUIndexFormat_Uint16, 0,
                                        WGPU_WHOLE_SIZE);
    wgpuBufferRelease(vertex_buffer);
    wgpuBufferRelease(index_buffer);
}

static void draw_indexed(void *user, void *texture, ui_rectangle clip, uint32_t first_vertex,
                         uint32_t first_index, uint32_t index_count) {
    const viewer_window *window = user;
    const uint32_t left = (uint32_t)ew_clamp(clip.x, 0, window->width);
    const uint32_t top = (uint32_t)ew_clamp(clip.y, 0, window->height);
    const uint32_t right = (uint32_t)ew_clamp(clip.x + clip.width, left, window->width);
    const uint32_t bottom = (uint32_t)ew_clamp(clip.y + clip.height, top, window->height);
    const ew_bindings bindings = {
        {EW_BIND_BUFFER(EW_UI_WINDOW_SIZE_BINDING, window->size_buffer),
         EW_BIND_VIEW(EW_UI_IMAGE_BINDING, texture),
         EW_BIND_SAMPLER(EW_UI_SAMPLER_BINDING, window->gpu.clamp_sampler)}};
    ew_render_bind(&window->gpu, window->pass, window->pipeline, &bindings, 1);
    wgpuRenderPassEncoderSetScissorRect(window->pass, left, top, right - left, bottom - top);
    wgpuRenderPassEncoderDrawIndexed(window->pass, index_count, 1, first_index,
                                     (int32_t)first_vertex, 0);
}

/* Returns nullptr if the surface is out of date, as during a resize. */
static WGPUTexture acquire_surface_texture(viewer_window *window) {
    WGPUSurfaceConfiguration *configuration = &window->configuration;
    if ((int)configuration->width != window->width ||
        (int)configuration->height != window->height) {
        configuration->width = window->width;
        configuration->height = window->height;
        wgpuSurfaceConfigure(window->surface, configuration);
        const float size[4] = {(float)window->width, (float)window->height};
        ew_buffer_upload(&window->gpu, &window->size_buffer, "viewer size", WGPUBufferUsage_Uniform,
                         size, sizeof size);
    }
    WGPUSurfaceTexture next = {.status = WGPUSurfaceGetCurrentTextureStatus_Error};
    wgpuSurfaceGetCurrentTexture(window->surface, &next);
    configuration->width *= next.texture != nullptr;
    return next.texture;
}

ew_result viewer_window_end_frame(viewer_window *window, ew_error *error) {
    WGPUTexture texture = acquire_surface_texture(window);
    if (!texture) {
        ui_end_frame(nullptr);
        return EW_OK;
    }
    WGPUTextureView view = ew_host_texture_create_view(texture, WGPUTextureAspect_All);
    WGPUCommandEncoder encoder = host_device_create_encoder(&window->device);
    window->pass = ew_render_begin(&window->gpu, encoder, "viewer", view, WGPULoadOp_Clear);
    ui_end_frame(&(ui_renderer){window, create_texture, begin_list, draw_indexed});
    ew_render_end(window->pass);
    const ew_result result = host_device_submit_and_wait(&window->device, encoder, error);
    if (result == EW_OK) {
        wgpuSurfacePresent(window->surface);
    }
    wgpuTextureViewRelease(view);
    wgpuTextureRelease(texture);
    return result;
}
