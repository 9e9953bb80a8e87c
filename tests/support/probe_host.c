#include "support/probe_host.h"

#include "core/math.h"
#include "gpu/pass.h"
#include "support/cube.h"

void probe_open(test_host *host, const char *hooks) {
    ew_error error;
    ew_world_desc desc = get_shared_world_desc();
    desc.hooks = (ew_hooks_desc){"hooks.wgsl", hooks};
    *host = (test_host){
        .view = ew_view_default(
            ew_camera_look_at((ew_vec3){}, (ew_vec3){0, 0, -1}, PROBE_FOV, 1, 0.5, 1e6),
            test_host_create_texture(PROBE_SIZE, PROBE_SIZE, WGPUTextureFormat_RGBA16Float, 1),
            test_host_create_texture(PROBE_SIZE, PROBE_SIZE, WGPUTextureFormat_Depth32Float, 1))};
    host->view.haze = 0;
    check_result(ew_world_create(&desc, &host->world, &error), &error);
    check_world_result(ew_world_set_gravity(host->world, &(ew_gravity){}), host->world);
}

static ew_asset create_white_image(ew_world *world) {
    const uint8_t pixel[] = {255, 255, 255, 255};
    ew_asset image;
    check_world_result(ew_image_create(world, &(ew_image_desc){1, 1, pixel}, &image), world);
    return image;
}

static ew_result add_particle(ew_world *world, const probe_effect *effect, double size) {
    ew_emitter_desc desc = ew_emitter_desc_default();
    ew_layer_desc *layer = &desc.layers[0];
    desc.position.z = -effect->depth;
    layer->rate = 0;
    layer->burst = 1;
    layer->life = (ew_range){9, 9};
    size *= effect->kind == PROBE_SPARK ? 0.05 : 1;
    layer->size = (ew_range){size, size};
    layer->color = effect->color;
    layer->lit = effect->is_lit;
    layer->sprite = effect->kind == PROBE_PUFF ? EW_SPRITE_PUFF : EW_SPRITE_DISC;
    if (effect->kind != PROBE_SPARK) {
        layer->blend = EW_BLEND_ALPHA;
        layer->opacity = effect->opacity;
    }
    if (effect->kind == PROBE_IMAGE) {
        layer->sprite = EW_SPRITE_IMAGE;
        layer->asset = create_white_image(world);
    } else if (effect->kind == PROBE_DEBRIS) {
        const ew_mesh_desc cube = get_cube_mesh();
        layer->sprite = EW_SPRITE_MESH;
        check_world_result(ew_mesh_create(world, &cube, &layer->asset), world);
    }
    return ew_emitter_create(world, &desc, &(ew_emitter){});
}

/* The body crosses the view's axis at `seconds`. */
static ew_body create_crossing_body(ew_world *world, double depth, double speed, double seconds) {
    ew_pose pose = ew_pose_default();
    pose.position = (ew_vec3){-speed * seconds, 0, -depth};
    pose.velocity.x = speed;
    ew_body body;
    check_world_result(ew_body_create(world, &pose, &body), world);
    return body;
}

static constexpr double SECONDS = 0.5;

static ew_result add_trail(ew_world *world, const probe_effect *effect, double size) {
    ew_trail_desc desc = ew_trail_desc_default();
    desc.parent = create_crossing_body(world, effect->depth, 20 * size, SECONDS / 2);
    desc.life = 1;
    desc.width = effect->kind == PROBE_TRACER ? 0.1 * size : size;
    desc.color = effect->color;
    desc.lit = effect->is_lit;
    if (effect->kind != PROBE_TRACER) {
        desc.blend = EW_BLEND_ALPHA;
        desc.opacity = effect->opacity;
    }
    if (effect->kind == PROBE_TEXTURED_RIBBON) {
        desc.texture = create_white_image(world);
    }
    return ew_trail_create(world, &desc, &(ew_trail){});
}

static ew_result add_plume(ew_world *world, const probe_effect *effect, double size) {
    ew_plume_desc desc;
    check_world_result(ew_plume_desc_preset(&desc, "kerolox", nullptr), world);
    desc.position = (ew_vec3){-size, 0, -effect->depth};
    desc.direction = (ew_vec3){1, 0, 0};
    desc.exit_diameter = 0.3 * size;
    desc.brightness = 0.1;
    return ew_plume_create(world, &desc, &(ew_plume){});
}

static ew_result add_plasma(ew_world *world, const probe_effect *effect, double size) {
    const ew_mesh_desc cube = get_cube_mesh();
    ew_hull hull;
    check_world_result(ew_hull_create(world, &cube, &hull), world);
    ew_part part = ew_part_default(hull);
    part.scale = 0.3 * size;
    ew_reentry_desc desc = ew_reentry_desc_default();
    desc.parent = create_crossing_body(world, effect->depth, 1, SECONDS);
    desc.heat_flux = 1e6;
    desc.embers = 0;
    desc.trail_color = (ew_vec3){};
    return ew_reentry_create(world, &desc, &part, 1, &(ew_reentry){});
}

static ew_result add_probe_effect(ew_world *world, const probe_effect *effect) {
    const double size = effect->depth * tan(PROBE_FOV * EW_DEGREE / 2);
    switch (effect->kind) {
    case PROBE_RIBBON:
    case PROBE_TEXTURED_RIBBON:
    case PROBE_TRACER:
        return add_trail(world, effect, size);
    case PROBE_PLUME:
        return add_plume(world, effect, size);
    case PROBE_PLASMA:
        return add_plasma(world, effect, size);
    default:
        return add_particle(world, effect, size);
    }
}

void probe_add_effects(test_host *host, const probe_effect *effects, size_t effect_count) {
    for (size_t i = 0; i < effect_count; i++) {
        check_world_result(add_probe_effect(host->world, &effects[i]), host->world);
    }
    for (int i = 0; i <= 10; i++) {
        check_world_result(test_host_advance(host, ew_ticks_from_seconds(SECONDS * i / 10)),
                           host->world);
    }
}

test_image probe_draw(test_host *host, WGPUColor background) {
    ew_world *world = host->world;
    ew_frame frame;
    clear_texture(host->view.color, host->view.color_subresource, background);
    clear_texture(host->view.depth, host->view.depth_subresource, (WGPUColor){1});
    check_world_result(ew_world_publish(world, &frame), world);
    WGPUCommandEncoder encoder = host_device_create_encoder(get_test_device());
    check_world_result(ew_frame_draw_opaque(world, frame, encoder, &host->view), world);
    check_world_result(ew_frame_draw(world, frame, encoder, &host->view), world);
    submit_and_wait(encoder);
    check_world_result(ew_frame_release(world, frame), world);
    return image_read(get_test_device(), host->view.color);
}

probe_pixel probe_measure(test_host *host) {
    test_image image = probe_draw(host, (WGPUColor){});
    const float *pixel = image_get_pixel(&image, PROBE_SIZE / 2, PROBE_SIZE / 2);
    const probe_pixel result = {{pixel[0], pixel[1], pixel[2]}, pixel[3]};
    image_free(&image);
    return result;
}

float probe_encode_depth(const ew_camera *camera, double depth) {
    const float *m = camera->projection;
    return (float)((m[14] - m[10] * depth) / (m[15] - m[11] * depth));
}

WGPUTexture create_layered_texture(uint32_t size, uint32_t layer_count, uint32_t level_count,
                                   WGPUTextureFormat format, WGPUTextureDimension dimension) {
    const bool is_3d = dimension == WGPUTextureDimension_3D;
    const WGPUTextureDescriptor desc = {
        .usage = WGPUTextureUsage_TextureBinding | WGPUTextureUsage_CopySrc |
                 WGPUTextureUsage_CopyDst | (is_3d ? 0 : WGPUTextureUsage_RenderAttachment),
        .dimension = dimension,
        .size = {size, size, layer_count},
        .format = format,
        .mipLevelCount = level_count,
        .sampleCount = 1,
    };
    return wgpuDeviceCreateTexture(get_test_device()->handle, &desc);
}

void clear_texture(WGPUTexture texture, ew_subresource image, WGPUColor value) {
    const bool is_depth = ew_texture_get_format_kind(texture) == EW_FORMAT_DEPTH;
    WGPUTextureView view = ew_texture_create_image_view(texture, image, WGPUTextureAspect_All);
    const WGPURenderPassColorAttachment color = {.view = view,
                                                 .depthSlice = WGPU_DEPTH_SLICE_UNDEFINED,
                                                 .loadOp = WGPULoadOp_Clear,
                                                 .storeOp = WGPUStoreOp_Store,
                                                 .clearValue = value};
    const WGPURenderPassDepthStencilAttachment depth = {.view = view,
                                                        .depthLoadOp = WGPULoadOp_Clear,
                                                        .depthStoreOp = WGPUStoreOp_Store,
                                                        .depthClearValue = (float)value.r};
    const WGPURenderPassDescriptor pass = {.colorAttachmentCount = !is_depth,
                                           .colorAttachments = &color,
                                           .depthStencilAttachment = is_depth ? &depth : nullptr};
    WGPUCommandEncoder encoder = host_device_create_encoder(get_test_device());
    ew_render_end(wgpuCommandEncoderBeginRenderPass(encoder, &pass));
    submit_and_wait(encoder);
    wgpuTextureViewRelease(view);
}
