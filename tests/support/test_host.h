/* A minimal host that uses only the public API. It owns its render targets and tracks its world's
 * allocations. */
#ifndef SUPPORT_TEST_HOST_H
#define SUPPORT_TEST_HOST_H

#include "support/render_fixture.h"

typedef struct allocation_stats {
    long call_count, live_count, live_bytes;
    long failing_call; /* the 1-based index of the allocation that fails; 0 means none */
} allocation_stats;

ew_allocator make_tracking_allocator(allocation_stats *stats);

/* An open host must not be moved, because the world's allocator points to `allocations`. */
typedef struct test_host {
    allocation_stats allocations;
    ew_world *world;
    ew_view view; /* a side view of a plume that points along +X from the origin */
} test_host;

WGPUTexture test_host_create_texture(uint32_t width, uint32_t height, WGPUTextureFormat format,
                                     uint32_t sample_count);
/* Creates the view and its render targets, but no world. */
void test_host_open_view(test_host *host);
ew_world_desc get_test_world_desc(void);
/* Returns that desc with a renderer that lasts until exit, so that each pipeline is created once.
 */
ew_world_desc get_shared_world_desc(void);
void test_host_open(test_host *host);
/* Replaces the allocator of `desc` with the host's tracking allocator. */
void test_host_open_with_desc(test_host *host, ew_world_desc desc);
void test_host_open_with_shaders(test_host *host, const ew_world *shaders_from);
void test_host_close(test_host *host);

/* Adds an afterburner plume that points along +X. */
ew_plume test_host_add_plume(test_host *host, ew_body parent);

/* Creates an effect with the generic call. A type that needs a hull gets a cube. `preset` may be
 * nullptr. */
ew_effect add_effect(ew_world *world, const char *type, const char *preset, ew_body parent);
/* Sets the scalar parameter `name`. */
void set_number(ew_world *world, ew_effect effect, const char *name, double value);

ew_result test_host_advance(test_host *host, ew_ticks time);
/* Records a pass that clears the color target of `view` to zero and its depth target to `depth`. */
void test_host_clear_view(WGPUCommandEncoder encoder, const ew_view *view, float depth);
test_image test_host_draw(test_host *host, ew_frame frame);
/* Publishes a frame, draws it, releases it and returns the image. */
test_image test_host_capture(test_host *host);

#endif
