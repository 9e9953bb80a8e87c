#include "renderer.h"

#include "example_sources.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    SAMPLE_COUNT = 4,
    SHADOW_SIZE = 1024,
    CYLINDER_SIDE_COUNT = 32,
    BOX_VERTEX_COUNT = 36,
    CYLINDER_VERTEX_COUNT = 12 * CYLINDER_SIDE_COUNT,
    BOX_COUNT = 7,
    CYLINDER_COUNT = 5,
};

#define HDR WGPUTextureFormat_RGBA16Float
#define DEPTH WGPUTextureFormat_Depth32Float

/* The objects are boxes, then cylinders, then the transparent surfaces. */
static const uniforms initial_scene = {
    .camera_position = {2, 7, 46},
    .sun_direction = {-0.64F, 0.48F, 0.6F},
    .sun_color = {0.5F, 0.4F, 0.3F},
    .sky_color = {0.035F, 0.05F, 0.085F},
    .objects =
        {
            {{0, -1, 0}, {3000, 1, 3000}, {0.4F, 0.38F, 0.34F}},
            {{-17, 6, 9}, {0.6F, 6, 0.6F}, {0.6F, 0.6F, 0.6F}},
            {{-8.6F, 6, 9}, {0.6F, 6, 0.6F}, {0.6F, 0.6F, 0.6F}},
            {{9, 6, 9}, {0.6F, 6, 0.6F}, {0.6F, 0.6F, 0.6F}},
            {{-14, 7, -7}, {0.6F, 7, 0.6F}, {0.6F, 0.6F, 0.6F}},
            {{-5, 7, -7}, {0.6F, 7, 0.6F}, {0.6F, 0.6F, 0.6F}},
            {{-22, 9, 10}, {6, 0.3F, 5}, {0.25F, 0.3F, 0.4F}},
            {{-9, 14.4F, 0}, {0.46F, 0.4F, 0.46F}, {0.1F, 0.1F, 0.1F}},
            {{-9, 16.3F, 0}, {1.6F, 1.5F, 1.6F}, {0.8F, 0.8F, 0.78F}},
            {{-9, 18.3F, 0}, {1, 0.5F, 1}, {0.7F, 0.45F, 0.1F}},
            {{1.5F, 7, 45}, {0.02F, 1, 0.02F}, {0.05F, 0.05F, 0.05F}},
            {{2.42F, 7, 45}, {0.02F, 1, 0.02F}, {0.05F, 0.05F, 0.05F}},
            {{0, 19, -1000}, {2000, 0, 1040}, {0.9F, 0.9F, 0.9F}},
            {{2, 7, 46}, {1.12F, 2, 1.12F}, {0.6F, 0.8F, 0.9F}},
        },
};

/* Writes projection * view to `matrix`, including the camera's translation. */
static void compute_view_projection(const ew_camera *camera, float *matrix) {
    const float *view = camera->view;
    const ew_vec3 position = camera->position;
    for (int i = 0; i < 16; i++) {
        double sum = i >= 12 ? camera->projection[i] : 0;
        for (int k = 0; k < 3; k++) {
            const double translation =
                -(view[k] * position.x + view[4 + k] * position.y + view[8 + k] * position.z);
            sum +=
                camera->projection[4 * k + i % 4] * (i >= 12 ? translation : view[i - i % 4 + k]);
        }
        matrix[i] = (float)sum;
    }
}

/* Both cameras use reversed depth. The main camera has no far plane, and the sun's is
 * orthographic. */
static void create_cameras(renderer *app) {
    const float *eye = app->scene.camera_position;
    const float *sun = app->scene.sun_direction;
    app->camera = ew_camera_look_at((ew_vec3){eye[0], eye[1], eye[2]}, (ew_vec3){0, 8.5, 0}, 32,
                                    (double)WIDTH / HEIGHT, 0.1, 1);
    app->camera.projection[10] = 0;
    app->camera.projection[14] = 0.1F;
    const ew_camera sun_view =
        ew_camera_look_at((ew_vec3){sun[0], sun[1], sun[2]}, (ew_vec3){}, 90, 1, 1, 2);
    app->sun =
        (ew_camera){.projection = {[0] = 0.02F, [5] = 0.02F, [10] = 0.005F, [14] = 0.5F, [15] = 1}};
    for (int i = 0; i < 16; i++) {
        app->sun.view[i] = sun_view.view[i];
    }
    compute_view_projection(&app->camera, app->scene.camera);
    compute_view_projection(&app->sun, app->scene.sun);
}

typedef struct vertex {
    float position[3], normal[3];
} vertex;

/* Creates a box and then a cylinder around Y. Both span -1 to 1 on each axis. */
static void create_meshes(renderer *app) {
    static const float quad[6][2] = {{-1, -1}, {1, -1}, {1, 1}, {-1, -1}, {1, 1}, {-1, 1}};
    vertex vertices[BOX_VERTEX_COUNT + CYLINDER_VERTEX_COUNT] = {};
    for (int i = 0; i < BOX_VERTEX_COUNT; i++) {
        const int axis = i / 12;
        vertices[i].position[axis] = vertices[i].normal[axis] = i / 6 % 2 ? 1 : -1;
        vertices[i].position[(axis + 1) % 3] = quad[i % 6][0];
        vertices[i].position[(axis + 2) % 3] = quad[i % 6][1];
    }
    for (int i = 0; i < CYLINDER_VERTEX_COUNT; i++) {
        const int side = i / 12;
        const float angle = 6.2831853F * ((float)side + quad[i % 6][0] / 2) / CYLINDER_SIDE_COUNT;
        const float rim = i % 6 == 2 || i % 6 == 3 ? 0 : 1;
        const float cap_y = i % 6 < 3 ? -1 : 1;
        vertices[BOX_VERTEX_COUNT + i] =
            i % 12 < 6 ? (vertex){{cosf(angle), quad[i % 6][1], sinf(angle)},
                                  {cosf(angle), 0, sinf(angle)}}
                       : (vertex){{rim * cosf(angle), cap_y, rim * sinf(angle)}, {0, cap_y, 0}};
    }
    WGPUBufferDescriptor desc = {.usage = WGPUBufferUsage_Vertex | WGPUBufferUsage_CopyDst,
                                 .size = sizeof vertices};
    app->vertices = wgpuDeviceCreateBuffer(app->gpu.device, &desc);
    wgpuQueueWriteBuffer(app->gpu.queue, app->vertices, 0, vertices, sizeof vertices);
    desc = (WGPUBufferDescriptor){.usage = WGPUBufferUsage_Uniform | WGPUBufferUsage_CopyDst,
                                  .size = sizeof(uniforms)};
    app->uniform_buffer = wgpuDeviceCreateBuffer(app->gpu.device, &desc);
}

/* The library supplies the functions that apply its fog. */
static WGPUShaderModule create_module(const platform *gpu) {
    const size_t length = ew_medium_get_wgsl(nullptr, 0);
    const size_t own_size = strlen(ew_own_renderer_wgsl.text) + 1;
    char *code = malloc(length + own_size);
    if (!code) {
        exit_with_error(nullptr, "out of memory");
        return nullptr;
    }
    ew_medium_get_wgsl(code, length + 1);
    memcpy(code + length, ew_own_renderer_wgsl.text, own_size);
    WGPUShaderModule module = create_shader(gpu, code);
    free(code);
    return module;
}

static void create_pipelines(renderer *app) {
    static const WGPUVertexAttribute attributes[] = {
        {.format = WGPUVertexFormat_Float32x3},
        {.format = WGPUVertexFormat_Float32x3, offsetof(vertex, normal), 1}};
    const WGPUVertexBufferLayout layout = {.arrayStride = sizeof(vertex),
                                           .stepMode = WGPUVertexStepMode_Vertex,
                                           .attributeCount = 2,
                                           .attributes = attributes};
    const WGPUBlendComponent over = {WGPUBlendOperation_Add, WGPUBlendFactor_One,
                                     WGPUBlendFactor_OneMinusSrcAlpha};
    WGPUDepthStencilState depth = {.format = DEPTH,
                                   .depthWriteEnabled = WGPUOptionalBool_True,
                                   .depthCompare = WGPUCompareFunction_Greater};
    WGPUShaderModule module = create_module(&app->gpu);
    WGPUColorTargetState target = {.format = HDR, .writeMask = WGPUColorWriteMask_All};
    WGPUFragmentState fragment = {.module = module,
                                  .entryPoint = {"shade_object", WGPU_STRLEN},
                                  .targetCount = 1,
                                  .targets = &target};
    WGPURenderPipelineDescriptor desc = {
        .vertex = {.module = module,
                   .entryPoint = {"shadow_vertex", WGPU_STRLEN},
                   .bufferCount = 1,
                   .buffers = &layout},
        .primitive.topology = WGPUPrimitiveTopology_TriangleList,
        .depthStencil = &depth,
        .multisample = {.count = 1, .mask = ~0U},
    };
    app->shadow_pipeline = wgpuDeviceCreateRenderPipeline(app->gpu.device, &desc);

    desc.vertex.entryPoint.data = "object_vertex";
    desc.fragment = &fragment;
    desc.multisample.count = SAMPLE_COUNT;
    app->object_pipeline = wgpuDeviceCreateRenderPipeline(app->gpu.device, &desc);

    fragment.entryPoint.data = "shade_transparent";
    desc.multisample.count = 1;
    app->layer_pipeline = wgpuDeviceCreateRenderPipeline(app->gpu.device, &desc);

    target.blend = &(WGPUBlendState){over, over};
    depth.depthWriteEnabled = WGPUOptionalBool_False;
    desc.multisample.count = SAMPLE_COUNT;
    app->transparent_pipeline = wgpuDeviceCreateRenderPipeline(app->gpu.device, &desc);

    target.blend = nullptr;
    desc.vertex =
        (WGPUVertexState){.module = module, .entryPoint = {"fullscreen_vertex", WGPU_STRLEN}};
    desc.depthStencil = nullptr;
    desc.multisample.count = 1;
    fragment.entryPoint.data = "tone_map";
    target.format = WGPUTextureFormat_RGBA8Unorm;
    app->tone_map_pipeline = wgpuDeviceCreateRenderPipeline(app->gpu.device, &desc);
    wgpuShaderModuleRelease(module);
}

static void bind_pipeline(const renderer *app, WGPURenderPassEncoder pass,
                          WGPURenderPipeline pipeline, const WGPUBindGroupEntry *entries,
                          size_t count) {
    const WGPUBindGroupDescriptor desc = {.layout =
                                              wgpuRenderPipelineGetBindGroupLayout(pipeline, 0),
                                          .entryCount = count,
                                          .entries = entries};
    WGPUBindGroup group = wgpuDeviceCreateBindGroup(app->gpu.device, &desc);
    wgpuRenderPassEncoderSetPipeline(pass, pipeline);
    wgpuRenderPassEncoderSetBindGroup(pass, 0, group, 0, nullptr);
    wgpuBindGroupRelease(group);
    wgpuBindGroupLayoutRelease(desc.layout);
}

static WGPUTexture create_layers(const platform *gpu, WGPUTextureFormat format) {
    const WGPUTextureDescriptor desc = {.usage = WGPUTextureUsage_RenderAttachment |
                                                 WGPUTextureUsage_TextureBinding,
                                        .dimension = WGPUTextureDimension_2D,
                                        .size = {WIDTH, HEIGHT, SURFACE_COUNT},
                                        .format = format,
                                        .mipLevelCount = 1,
                                        .sampleCount = 1};
    return wgpuDeviceCreateTexture(gpu->device, &desc);
}

static WGPUTextureView create_view(WGPUTexture texture, uint32_t layer) {
    const WGPUTextureViewDescriptor desc = {.dimension = WGPUTextureViewDimension_2D,
                                            .mipLevelCount = 1,
                                            .baseArrayLayer = layer,
                                            .arrayLayerCount = 1};
    return wgpuTextureCreateView(texture, &desc);
}

static WGPURenderPassColorAttachment create_attachment(WGPUTexture texture, uint32_t layer,
                                                       WGPULoadOp load) {
    return (WGPURenderPassColorAttachment){.view = create_view(texture, layer),
                                           .depthSlice = WGPU_DEPTH_SLICE_UNDEFINED,
                                           .loadOp = load,
                                           .storeOp = WGPUStoreOp_Store};
}

static void end_pass(WGPURenderPassEncoder pass) {
    wgpuRenderPassEncoderEnd(pass);
    wgpuRenderPassEncoderRelease(pass);
}

typedef struct mesh_pass {
    WGPURenderPipeline pipeline;
    WGPUTexture color, depth; /* `color` may be nullptr */
    WGPULoadOp load;
    uint32_t layer;
    WGPUColor clear_color;
} mesh_pass;

static WGPURenderPassEncoder begin_mesh_pass(const renderer *app, WGPUCommandEncoder encoder,
                                             mesh_pass desc) {
    WGPURenderPassColorAttachment color =
        create_attachment(desc.color ? desc.color : app->color, desc.layer, desc.load);
    color.clearValue = desc.clear_color;
    const WGPURenderPassDepthStencilAttachment depth = {.view = create_view(desc.depth, desc.layer),
                                                        .depthLoadOp = desc.load,
                                                        .depthStoreOp = WGPUStoreOp_Store};
    const WGPUBindGroupEntry entries[] = {
        {.binding = 0, .buffer = app->uniform_buffer, .size = sizeof(uniforms)},
        {.binding = 1, .textureView = create_view(app->shadow_map, 0)}};
    WGPURenderPassEncoder pass = wgpuCommandEncoderBeginRenderPass(
        encoder, &(WGPURenderPassDescriptor){.colorAttachmentCount = desc.color ? 1 : 0,
                                             .colorAttachments = &color,
                                             .depthStencilAttachment = &depth});
    bind_pipeline(app, pass, desc.pipeline, entries, desc.pipeline == app->object_pipeline ? 2 : 1);
    wgpuRenderPassEncoderSetVertexBuffer(pass, 0, app->vertices, 0, WGPU_WHOLE_SIZE);
    wgpuTextureViewRelease(color.view);
    wgpuTextureViewRelease(depth.view);
    wgpuTextureViewRelease(entries[1].textureView);
    return pass;
}

static void draw_objects(const renderer *app, WGPUCommandEncoder encoder, mesh_pass desc) {
    WGPURenderPassEncoder pass = begin_mesh_pass(app, encoder, desc);
    wgpuRenderPassEncoderDraw(pass, BOX_VERTEX_COUNT, BOX_COUNT, 0, 0);
    wgpuRenderPassEncoderDraw(pass, CYLINDER_VERTEX_COUNT, CYLINDER_COUNT, BOX_VERTEX_COUNT,
                              BOX_COUNT);
    end_pass(pass);
}

void draw_shadow_casters(const renderer *app, WGPUCommandEncoder encoder) {
    draw_objects(app, encoder,
                 (mesh_pass){app->shadow_pipeline, nullptr, app->shadow_map, WGPULoadOp_Clear});
}

void draw_opaque_objects(const renderer *app, WGPUCommandEncoder encoder) {
    draw_objects(app, encoder,
                 (mesh_pass){app->object_pipeline, app->color, app->depth, WGPULoadOp_Clear,
                             .clear_color = {0.05, 0.08, 0.15, 1}});
}

/* The clouds are the lower face of a box, and the canopy is a cylinder around the camera. */
static void draw_surface(const renderer *app, WGPUCommandEncoder encoder,
                         transparent_surface surface, mesh_pass desc) {
    const bool is_canopy = surface == SURFACE_CANOPY;
    WGPURenderPassEncoder pass = begin_mesh_pass(app, encoder, desc);
    wgpuRenderPassEncoderDraw(pass, is_canopy ? CYLINDER_VERTEX_COUNT : 6, 1,
                              is_canopy ? BOX_VERTEX_COUNT : 12,
                              BOX_COUNT + CYLINDER_COUNT + surface);
    end_pass(pass);
}

void draw_transparent(const renderer *app, WGPUCommandEncoder encoder,
                      transparent_surface surface) {
    draw_surface(app, encoder, surface,
                 (mesh_pass){app->transparent_pipeline, app->color, app->depth, WGPULoadOp_Load});
}

void draw_layer(const renderer *app, WGPUCommandEncoder encoder, transparent_surface surface) {
    draw_surface(app, encoder, surface,
                 (mesh_pass){app->layer_pipeline, app->layer_colors, app->layer_depths,
                             WGPULoadOp_Clear, surface});
}

void resolve_and_tone_map(const renderer *app, WGPUCommandEncoder encoder) {
    WGPURenderPassColorAttachment color = create_attachment(app->color, 0, WGPULoadOp_Load);
    const WGPURenderPassDescriptor desc = {.colorAttachmentCount = 1, .colorAttachments = &color};
    color.resolveTarget = wgpuTextureCreateView(app->resolved, nullptr);
    end_pass(wgpuCommandEncoderBeginRenderPass(encoder, &desc));
    wgpuTextureViewRelease(color.view);
    wgpuTextureViewRelease(color.resolveTarget);

    const WGPUBindGroupEntry entry = {.binding = 2,
                                      .textureView = wgpuTextureCreateView(app->resolved, nullptr)};
    color = create_attachment(app->display, 0, WGPULoadOp_Clear);
    WGPURenderPassEncoder pass = wgpuCommandEncoderBeginRenderPass(encoder, &desc);
    bind_pipeline(app, pass, app->tone_map_pipeline, &entry, 1);
    wgpuRenderPassEncoderDraw(pass, 3, 1, 0, 0);
    end_pass(pass);
    wgpuTextureViewRelease(color.view);
    wgpuTextureViewRelease(entry.textureView);
}

void close_renderer(const renderer *app) {
    const WGPUTexture textures[] = {app->shadow_map,  app->color,   app->depth,
                                    app->resolved,    app->display, app->layer_colors,
                                    app->layer_depths};
    for (size_t i = 0; i < sizeof textures / sizeof(WGPUTexture); i++) {
        wgpuTextureRelease(textures[i]);
    }
    wgpuBufferRelease(app->vertices);
    wgpuBufferRelease(app->uniform_buffer);
    wgpuRenderPipelineRelease(app->shadow_pipeline);
    wgpuRenderPipelineRelease(app->object_pipeline);
    wgpuRenderPipelineRelease(app->tone_map_pipeline);
    wgpuRenderPipelineRelease(app->transparent_pipeline);
    wgpuRenderPipelineRelease(app->layer_pipeline);
    close_platform(&app->gpu);
}

renderer open_renderer(void) {
    const platform gpu = open_platform();
    renderer app = {gpu,
                    create_target(&gpu, SHADOW_SIZE, SHADOW_SIZE, DEPTH, 1),
                    create_target(&gpu, WIDTH, HEIGHT, HDR, SAMPLE_COUNT),
                    create_target(&gpu, WIDTH, HEIGHT, DEPTH, SAMPLE_COUNT),
                    create_target(&gpu, WIDTH, HEIGHT, HDR, 1),
                    create_target(&gpu, WIDTH, HEIGHT, WGPUTextureFormat_RGBA8Unorm, 1),
                    create_layers(&gpu, HDR),
                    create_layers(&gpu, DEPTH),
                    .scene = initial_scene};
    create_cameras(&app);
    create_meshes(&app);
    create_pipelines(&app);
    return app;
}
