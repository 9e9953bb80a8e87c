/* Boilerplate that a WebGPU application already has: a device, render targets and image output. */
#ifndef EXAMPLES_PLATFORM_H
#define EXAMPLES_PLATFORM_H

#include <emberwake/gpu.h>

enum {
    WIDTH = 960,
    HEIGHT = 540
};

typedef struct platform {
    WGPUInstance instance;
    WGPUDevice device;
    WGPUQueue queue;
} platform;

/* Prints `message` and exits. The signature matches ew_log.write. */
void exit_with_error(void *user, const char *message);

platform open_platform(void);
void close_platform(const platform *app);

/* Creates a render attachment that shaders can sample. If `format` is RGBA8Unorm, save_png can also
 * read it. */
WGPUTexture create_target(const platform *app, uint32_t width, uint32_t height,
                          WGPUTextureFormat format, uint32_t sample_count);
WGPUShaderModule create_shader(const platform *app, const char *code);
void submit_encoder(const platform *app, WGPUCommandEncoder encoder);

/* `code` must define the entry points `vertex_main` and `fragment_main`. If `uniforms` is not
 * nullptr, its `uniform_size` bytes are bound at binding 0. */
typedef struct opaque_draw {
    const char *code;
    uint32_t vertex_count, instance_count;
    const void *uniforms;
    size_t uniform_size;
} opaque_draw;

/* Clears `color_target` (RGBA16Float) and `depth_target` (Depth32Float), and records `draw` into
 * them. */
void draw_opaque(const platform *app, WGPUCommandEncoder encoder, WGPUTexture color_target,
                 WGPUTexture depth_target, const opaque_draw *draw);

WGPUBuffer create_readback_buffer(const platform *app, size_t size);
/* Blocks until `readback` is mapped and returns its bytes, which are valid until the buffer is
 * released. */
const void *map_buffer(const platform *app, WGPUBuffer readback);

/* Precondition: `display` is RGBA8Unorm and WIDTH x HEIGHT texels. */
void save_png(const platform *app, WGPUTexture display, const char *path);

#endif
