#include "support/test_host.h"

#include "gpu/pass.h"
#include "support/cube.h"
#include "support/random_input.h"

#include <stdlib.h>

enum {
    WIDTH = 96,
    HEIGHT = 48
};

static void *reallocate_tracked(void *user, void *memory, size_t size) {
    allocation_stats *stats = user;
    if (size > 0 && ++stats->call_count == stats->failing_call) {
        return nullptr;
    }
    /* Each block starts with a header that stores its size. */
    max_align_t *block = memory ? (max_align_t *)memory - 1 : nullptr;
    stats->live_count += (size > 0) - (memory != nullptr);
    stats->live_bytes += (long)size - (block ? *(long *)block : 0);
    if (size == 0) {
        free(block);
        return nullptr;
    }
    max_align_t *new_block = realloc(block, sizeof *block + size);
    if (!new_block) {
        abort();
    }
    *(long *)new_block = (long)size;
    return new_block + 1;
}

ew_allocator make_tracking_allocator(allocation_stats *stats) {
    return (ew_allocator){reallocate_tracked, stats};
}

WGPUTexture test_host_create_texture(uint32_t width, uint32_t height, WGPUTextureFormat format,
                                     uint32_t sample_count) {
    const bool is_copyable = sample_count == 1 && (format < WGPUTextureFormat_Stencil8 ||
                                                   format > WGPUTextureFormat_Depth32FloatStencil8);
    const WGPUTextureDescriptor desc = {
        .usage = WGPUTextureUsage_RenderAttachment | WGPUTextureUsage_TextureBinding |
                 (is_copyable ? WGPUTextureUsage_CopySrc | WGPUTextureUsage_CopyDst : 0),
        .dimension = WGPUTextureDimension_2D,
        .size = {width, height, 1},
        .format = format,
        .mipLevelCount = 1,
        .sampleCount = sample_count,
    };
    return wgpuDeviceCreateTexture(get_test_device()->handle, &desc);
}

void test_host_open_view(test_host *host) {
    const ew_camera camera =
        ew_camera_look_at((ew_vec3){3, 0, 12}, (ew_vec3){3, 0, 0}, 16, 2, 0.1, 1000);
    *host = (test_host){
        .view = ew_view_default(
            camera, test_host_create_texture(WIDTH, HEIGHT, WGPUTextureFormat_RGBA16Float, 1),
            test_host_create_texture(WIDTH, HEIGHT, WGPUTextureFormat_Depth32Float, 1))};
}

ew_world_desc get_test_world_desc(void) {
    return ew_world_desc_default(get_test_device()->handle);
}

static ew_renderer *shared_renderer;

static void destroy_shared_renderer(void) {
    ew_renderer_destroy(shared_renderer);
}

ew_world_desc get_shared_world_desc(void) {
    ew_world_desc desc = get_test_world_desc();
    if (!shared_renderer) {
        ew_error error;
        const ew_renderer_desc renderer = ew_renderer_desc_default(desc.device);
        check_result(ew_renderer_create(&renderer, &shared_renderer, &error), &error);
        atexit(destroy_shared_renderer);
    }
    desc.renderer = shared_renderer;
    return desc;
}

void test_host_open_with_desc(test_host *host, ew_world_desc desc) {
    test_host_open_view(host);
    desc.allocator = make_tracking_allocator(&host->allocations);
    ew_error error;
    check_result(ew_world_create(&desc, &host->world, &error), &error);
}

void test_host_open_with_shaders(test_host *host, const ew_world *shaders_from) {
    ew_world_desc desc = get_test_world_desc();
    desc.shaders_from = shaders_from;
    test_host_open_with_desc(host, desc);
}

void test_host_open(test_host *host) {
    test_host_open_with_shaders(host, nullptr);
}

void test_host_close(test_host *host) {
    ew_world_destroy(host->world);
    wgpuTextureRelease(host->view.color);
    wgpuTextureRelease(host->view.depth);
}

ew_plume test_host_add_plume(test_host *host, ew_body parent) {
    ew_plume_desc desc = get_plume_preset("afterburner");
    desc.direction = (ew_vec3){1, 0, 0};
    desc.parent = parent;
    ew_plume plume;
    check_world_result(ew_plume_create(host->world, &desc, &plume), host->world);
    return plume;
}

ew_effect add_effect(ew_world *world, const char *type, const char *preset, ew_body parent) {
    ew_effect_desc desc = {.type = type, .preset = preset, .parent = parent};
    const ew_effect_type *found = ew_find_effect_type(type, nullptr);
    ew_part part;
    if (found && found->flags & EW_EFFECT_HAS_HULL) {
        const ew_mesh_desc cube = get_cube_mesh();
        ew_hull hull;
        check_world_result(ew_hull_create(world, &cube, &hull), world);
        part = ew_part_default(hull);
        desc.parts = &part;
        desc.part_count = 1;
    }
    ew_effect effect;
    check_world_result(ew_effect_create(world, &desc, &effect), world);
    return effect;
}

void set_number(ew_world *world, ew_effect effect, const char *name, double value) {
    check_world_result(ew_effect_set_parameter(world, effect, name, &value, 1), world);
}

ew_result test_host_advance(test_host *host, ew_ticks time) {
    WGPUCommandEncoder encoder = host_device_create_encoder(get_test_device());
    const ew_result result = ew_world_advance(host->world, encoder, time);
    submit_and_wait(encoder);
    return result;
}

void test_host_clear_view(WGPUCommandEncoder encoder, const ew_view *view, float depth) {
    const WGPURenderPassColorAttachment color = {.view =
                                                     wgpuTextureCreateView(view->color, nullptr),
                                                 .depthSlice = WGPU_DEPTH_SLICE_UNDEFINED,
                                                 .loadOp = WGPULoadOp_Clear,
                                                 .storeOp = WGPUStoreOp_Store};
    const WGPURenderPassDepthStencilAttachment depth_attachment = {
        .view = wgpuTextureCreateView(view->depth, nullptr),
        .depthLoadOp = WGPULoadOp_Clear,
        .depthStoreOp = WGPUStoreOp_Store,
        .depthClearValue = depth};
    const WGPURenderPassDescriptor pass = {.colorAttachmentCount = 1,
                                           .colorAttachments = &color,
                                           .depthStencilAttachment = &depth_attachment};
    ew_render_end(wgpuCommandEncoderBeginRenderPass(encoder, &pass));
    wgpuTextureViewRelease(color.view);
    wgpuTextureViewRelease(depth_attachment.view);
}

test_image test_host_draw(test_host *host, ew_frame frame) {
    WGPUCommandEncoder encoder = host_device_create_encoder(get_test_device());
    test_host_clear_view(encoder, &host->view, 1);
    check_world_result(ew_frame_draw(host->world, frame, encoder, &host->view), host->world);
    submit_and_wait(encoder);
    return image_read(get_test_device(), host->view.color);
}

test_image test_host_capture(test_host *host) {
    ew_frame frame;
    check_world_result(ew_world_publish(host->world, &frame), host->world);
    const test_image image = test_host_draw(host, frame);
    check_world_result(ew_frame_release(host->world, frame), host->world);
    return image;
}
