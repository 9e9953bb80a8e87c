#include "host/transparent_renderer.h"

#include "core/math.h"
#include "host_sources.h"
#include "library_sources.h"

#define INDEX_FORMAT WGPUTextureFormat_R16Uint

enum {
    GRID_SIZE = 32,
    SAMPLE_COUNT = 4,
};

static const WGPUBlendState premultiplied_blend = {
    {WGPUBlendOperation_Add, WGPUBlendFactor_One, WGPUBlendFactor_OneMinusSrcAlpha},
    {WGPUBlendOperation_Add, WGPUBlendFactor_One, WGPUBlendFactor_OneMinusSrcAlpha}};

void host_transparent_renderer_free(host_transparent_renderer *renderer) {
    ew_texture_free(&renderer->color);
    ew_texture_free(&renderer->depth);
    ew_texture_free(&renderer->indices);
    ew_texture_free(&renderer->sample_color);
    ew_texture_free(&renderer->sample_depth);
    ew_texture_free(&renderer->sample_indices);
}

/* Returns a bit for each of the GRID_SIZE strips of the frustum that a sphere may touch. `lateral`
 * and `depth` are its center's view coordinates. */
static uint32_t find_strips(double lateral, double depth, double radius, double focal_length) {
    uint32_t mask = 0;
    double previous_distance = 0;
    for (unsigned i = 0; i <= GRID_SIZE; i++) {
        const double slope = (2.0 * i / GRID_SIZE - 1) / focal_length;
        const double distance = (lateral - slope * depth) / sqrt(1 + slope * slope);
        mask |= i > 0 && previous_distance > -radius && distance < radius ? 1U << (i - 1) : 0;
        previous_distance = distance;
    }
    return depth > -radius ? mask : 0;
}

/* Returns an upper bound on the number of transparent instances that cover one pixel. */
static uint32_t estimate_depth_complexity(const host_body_instances *bodies,
                                          const host_scene_uniforms *scene) {
    uint32_t counts[GRID_SIZE * GRID_SIZE] = {};
    uint32_t max_count = 0;
    for (size_t i = 0; i < bodies->batches.count; i++) {
        const host_body_batch *batch = &bodies->batches.items[i];
        for (uint32_t copy = 0; batch->kind != HOST_BODY_OPAQUE && copy < batch->instance_count;
             copy++) {
            const ew_vec3 center =
                ew_from_vec3f(bodies->instances.items[batch->first_instance + copy].position);
            const double depth = ew_dot(center, ew_from_vec3f(scene->forward));
            const uint32_t columns = find_strips(ew_dot(center, ew_from_vec3f(scene->right)), depth,
                                                 batch->mesh->radius, scene->focal_x);
            const uint32_t rows = find_strips(ew_dot(center, ew_from_vec3f(scene->up)), depth,
                                              batch->mesh->radius, scene->focal_y);
            for (unsigned cell = 0; cell < EW_COUNT(counts); cell++) {
                counts[cell] += columns >> (cell % GRID_SIZE) & rows >> (cell / GRID_SIZE) & 1;
                max_count = counts[cell] > max_count ? counts[cell] : max_count;
            }
        }
    }
    return max_count;
}

static void reserve_layers(host_transparent_renderer *renderer, const host_opaque_renderer *opaque,
                           uint32_t layer_count) {
    if (layer_count <= renderer->color.layers) {
        return;
    }
    host_transparent_renderer_free(renderer);
    ew_texture_desc desc = {.width = opaque->color.width,
                            .height = opaque->color.height,
                            .layers = layer_count,
                            .format = HOST_HDR_FORMAT};
    renderer->color = host_create_target(opaque->gpu, desc);
    desc.format = HOST_DEPTH_FORMAT;
    renderer->depth = host_create_target(opaque->gpu, desc);
    desc.format = INDEX_FORMAT;
    desc.layers++;
    renderer->indices = host_create_target(opaque->gpu, desc);
}

/* A cloud has no hard edge, so it needs no multisampling. */
static bool needs_multisampling(const host_opaque_renderer *opaque) {
    return opaque->multisampled.view && opaque->bodies.kinds & HOST_BODY_GLASS;
}

static void reserve_samples(host_transparent_renderer *renderer,
                            const host_opaque_renderer *opaque) {
    if (renderer->sample_color.view || !needs_multisampling(opaque)) {
        return;
    }
    ew_texture_desc desc = {.width = opaque->color.width,
                            .height = opaque->color.height,
                            .format = HOST_HDR_FORMAT,
                            .samples = SAMPLE_COUNT};
    renderer->sample_color = host_create_target(opaque->gpu, desc);
    desc.format = HOST_DEPTH_FORMAT;
    renderer->sample_depth = host_create_target(opaque->gpu, desc);
    desc.format = INDEX_FORMAT;
    renderer->sample_indices = host_create_target(opaque->gpu, desc);
}

/* Returns a view of the first `layer_count` layers. The caller releases it. */
static WGPUTextureView create_array_view(const ew_texture *texture, uint32_t layer_count) {
    return wgpuTextureCreateView(
        texture->handle, &(WGPUTextureViewDescriptor){.dimension = WGPUTextureViewDimension_2DArray,
                                                      .mipLevelCount = 1,
                                                      .arrayLayerCount = layer_count});
}

typedef enum layer_pass {
    PASS_SELECT,    /* Writes the index of the nearest instance that is in no earlier layer. */
    PASS_GLASS,     /* Writes the color and depth of that instance, unless it is a cloud. */
    PASS_CLOUDS,    /* Writes them if it is a cloud, with one march for each pixel. */
    PASS_REMAINDER, /* Blends all instances that are in no earlier layer, and keeps the depth. */
} layer_pass;

static const struct {
    const char *entry_point;
    unsigned body_kinds;
    WGPUCompareFunction depth_compare; /* 0 if the pass has no depth */
    bool is_antialiased, uses_texture;
} layer_passes[] = {
    [PASS_SELECT] = {"select_layer", HOST_BODY_GLASS | HOST_BODY_CLOUD, WGPUCompareFunction_Greater,
                     true},
    [PASS_GLASS] = {"shade_glass_layer", HOST_BODY_GLASS, WGPUCompareFunction_Greater, true, true},
    [PASS_CLOUDS] = {"shade_cloud_layer", HOST_BODY_CLOUD, WGPUCompareFunction_Always},
    [PASS_REMAINDER] = {"shade_remainder", HOST_BODY_GLASS | HOST_BODY_CLOUD, .uses_texture = true},
};

static bool is_multisampled(const host_opaque_renderer *opaque, layer_pass kind) {
    return layer_passes[kind].is_antialiased && needs_multisampling(opaque);
}

static ew_result get_layer_pipeline(host_opaque_renderer *opaque, layer_pass kind,
                                    host_body_pipeline *pipeline, ew_error *error) {
    const host_body_instances *bodies = &opaque->bodies;
    const ew_shader shader = {&ew_host_transparent_wgsl,
                              opaque->multisampled.view ? EW_SHADER_MULTISAMPLED_DEPTH : 0};
    const ew_render_desc desc = {
        .vertex = "body_vertex",
        .fragment = layer_passes[kind].entry_point,
        .constants = {{{"HAS_CLOUDS",
                        (bodies->kinds & layer_passes[kind].body_kinds & HOST_BODY_CLOUD) != 0},
                       {"HAS_TEXTURES", bodies->textures.has_images}}},
        .vertices = &host_vertex_layout,
        .format = kind == PASS_SELECT ? INDEX_FORMAT : HOST_HDR_FORMAT,
        .blend = kind == PASS_REMAINDER ? &premultiplied_blend : nullptr,
        .depth_format = layer_passes[kind].depth_compare ? HOST_DEPTH_FORMAT : 0,
        .depth_compare = layer_passes[kind].depth_compare,
        .samples = is_multisampled(opaque, kind) ? SAMPLE_COUNT : 1,
    };
    pipeline->uses_texture = layer_passes[kind].uses_texture;
    return host_get_pipeline(&opaque->pipelines, shader, &desc, &pipeline->handle, error);
}

/* `color_view` and `depth_view` are those of one layer. */
static WGPURenderPassEncoder begin_layer_pass(const host_transparent_renderer *renderer,
                                              const host_opaque_renderer *opaque,
                                              WGPUCommandEncoder encoder, layer_pass kind,
                                              WGPUTextureView color_view,
                                              WGPUTextureView depth_view) {
    const bool follows_glass = kind == PASS_CLOUDS && opaque->bodies.kinds & HOST_BODY_GLASS;
    WGPURenderPassColorAttachment color = host_make_attachment(color_view);
    color.loadOp = follows_glass ? WGPULoadOp_Load : WGPULoadOp_Clear;
    WGPURenderPassDepthStencilAttachment depth = {
        .view = depth_view, .depthLoadOp = color.loadOp, .depthStoreOp = WGPUStoreOp_Store};
    if (is_multisampled(opaque, kind)) {
        color.view =
            kind == PASS_SELECT ? renderer->sample_indices.view : renderer->sample_color.view;
        color.resolveTarget = kind == PASS_SELECT ? nullptr : color_view;
        depth.view = renderer->sample_depth.view;
    }
    return wgpuCommandEncoderBeginRenderPass(
        encoder,
        &(WGPURenderPassDescriptor){.label = ew_string("host layer"),
                                    .colorAttachmentCount = 1,
                                    .colorAttachments = &color,
                                    .depthStencilAttachment =
                                        layer_passes[kind].depth_compare ? &depth : nullptr});
}

static ew_result resolve_selection(const host_transparent_renderer *renderer,
                                   host_opaque_renderer *opaque, WGPUCommandEncoder encoder,
                                   WGPUTextureView index_view, WGPUTextureView depth_view,
                                   ew_error *error) {
    const ew_render_desc desc = {.vertex = "fullscreen_vertex",
                                 .fragment = "resolve_selection",
                                 .format = INDEX_FORMAT,
                                 .depth_format = HOST_DEPTH_FORMAT,
                                 .depth_compare = WGPUCompareFunction_Always};
    WGPURenderPipeline pipeline = nullptr;
    EW_TRY(ew_pipeline_cache_get_render(
        &opaque->pipelines, &(ew_shader){&ew_host_resolve_layer_wgsl}, &desc, &pipeline, error));
    const WGPURenderPassColorAttachment indices = host_make_attachment(index_view);
    const ew_bindings bindings = {{EW_BIND_VIEW(0, renderer->sample_indices.view),
                                   EW_BIND_VIEW(1, renderer->sample_depth.view)}};
    WGPURenderPassEncoder pass = host_begin_depth_pass(encoder, "host layer", &indices, depth_view);
    ew_render_bind(opaque->gpu, pass, pipeline, &bindings, 1);
    wgpuRenderPassEncoderDraw(pass, 3, 1, 0, 0);
    ew_render_end(pass);
    return EW_OK;
}

/* A bind group must have exactly the resources that its pass uses. */
static ew_bindings bind_scene(const host_opaque_renderer *opaque, layer_pass kind) {
    const WGPUBindGroupEntry uniforms =
        EW_BIND_BUFFER(EW_HOST_UNIFORMS_BINDING, opaque->uniform_buffer);
    switch (kind) {
    case PASS_SELECT:
        return (ew_bindings){{uniforms}};
    case PASS_CLOUDS:
        return (ew_bindings){
            {uniforms, EW_BIND_SAMPLER(EW_HOST_SAMPLER_BINDING, opaque->gpu->clamp_sampler),
             EW_BIND_VIEW(EW_HOST_SKY_IRRADIANCE_MAP_BINDING, opaque->sky_irradiance_map.view)}};
    default:
        return host_opaque_renderer_bind_lighting(opaque);
    }
}

static ew_result draw_layer_pass(const host_transparent_renderer *renderer,
                                 host_opaque_renderer *opaque, WGPUCommandEncoder encoder,
                                 uint32_t layer, layer_pass kind, ew_error *error) {
    if (!(opaque->bodies.kinds & layer_passes[kind].body_kinds)) {
        return EW_OK;
    }
    host_body_pipeline pipeline;
    EW_TRY(get_layer_pipeline(opaque, kind, &pipeline, error));
    const bool is_select = kind == PASS_SELECT;
    WGPUTextureView views[] = {
        ew_texture_create_layer_view(is_select ? renderer->indices.handle : renderer->color.handle,
                                     layer + is_select, WGPUTextureAspect_All),
        ew_texture_create_layer_view(renderer->depth.handle, layer, WGPUTextureAspect_All),
        create_array_view(&renderer->indices,
                          layer + 1 + (kind == PASS_GLASS || kind == PASS_CLOUDS)),
    };
    const ew_bindings scene_bindings = bind_scene(opaque, kind);
    const ew_bindings bindings = ew_bindings_join(
        &scene_bindings,
        &(ew_bindings){{EW_BIND_VIEW(EW_HOST_OPAQUE_DEPTH_BINDING, opaque->depth.view),
                        EW_BIND_VIEW(EW_HOST_LAYERS_BINDING, views[2])}});
    WGPURenderPassEncoder pass =
        begin_layer_pass(renderer, opaque, encoder, kind, views[0], views[1]);
    host_bodies_draw(&opaque->bodies, pass, layer_passes[kind].body_kinds, pipeline, &bindings);
    ew_render_end(pass);
    const ew_result result =
        is_select && is_multisampled(opaque, kind)
            ? resolve_selection(renderer, opaque, encoder, views[0], views[1], error)
            : EW_OK;
    for (size_t i = 0; i < EW_COUNT(views); i++) {
        wgpuTextureViewRelease(views[i]);
    }
    return result;
}

static ew_result blend_layers(const host_transparent_renderer *renderer,
                              host_opaque_renderer *opaque, WGPUCommandEncoder encoder,
                              uint32_t layer_count, ew_error *error) {
    const bool is_per_sample = opaque->multisampled.view;
    const ew_render_desc desc = {.vertex = "fullscreen_vertex",
                                 .fragment =
                                     is_per_sample ? "blend_layers_per_sample" : "blend_layers",
                                 .format = HOST_HDR_FORMAT,
                                 .blend = is_per_sample ? nullptr : &premultiplied_blend};
    WGPURenderPipeline pipeline = nullptr;
    EW_TRY(host_get_pipeline(&opaque->pipelines, (ew_shader){&ew_host_blend_layers_wgsl}, &desc,
                             &pipeline, error));
    WGPUTextureView colors = create_array_view(&renderer->color, layer_count);
    /* With one sample, the list ends at the second item. */
    const ew_bindings bindings = {
        {EW_BIND_VIEW(EW_HOST_LAYERS_BINDING, colors),
         EW_BIND_VIEW(EW_HOST_OPAQUE_COLOR_BINDING, opaque->multisampled.view),
         EW_BIND_VIEW(EW_HOST_OPAQUE_DEPTH_BINDING, opaque->depth.view),
         EW_BIND_VIEW(EW_HOST_LAYER_DEPTHS_BINDING, renderer->depth.view)}};
    ew_render_fullscreen(opaque->gpu, encoder, "host layers", pipeline, &bindings,
                         opaque->color.view, WGPULoadOp_Load);
    wgpuTextureViewRelease(colors);
    return EW_OK;
}

ew_result host_transparent_renderer_draw(host_transparent_renderer *renderer,
                                         host_opaque_renderer *opaque, WGPUCommandEncoder encoder,
                                         ew_error *error) {
    const uint32_t complexity = estimate_depth_complexity(&opaque->bodies, &opaque->uniforms);
    const uint32_t layer_count = complexity < HOST_MAX_LAYERS ? complexity : HOST_MAX_LAYERS;
    renderer->layers = (ew_transparency){};
    if (layer_count == 0) {
        return EW_OK;
    }
    reserve_layers(renderer, opaque, layer_count);
    reserve_samples(renderer, opaque);
    renderer->layers =
        (ew_transparency){renderer->color.handle, renderer->depth.handle, layer_count};
    for (uint32_t layer = 0; layer < layer_count; layer++) {
        EW_TRY(draw_layer_pass(renderer, opaque, encoder, layer, PASS_SELECT, error));
        if (layer + 1 == layer_count && complexity > layer_count) {
            EW_TRY(draw_layer_pass(renderer, opaque, encoder, layer, PASS_REMAINDER, error));
        } else {
            EW_TRY(draw_layer_pass(renderer, opaque, encoder, layer, PASS_GLASS, error));
            EW_TRY(draw_layer_pass(renderer, opaque, encoder, layer, PASS_CLOUDS, error));
        }
    }
    return blend_layers(renderer, opaque, encoder, layer_count, error);
}
