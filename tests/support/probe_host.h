/* A host that measures the center pixel of single effects. The camera is at the origin and looks
 * down -Z, and there is no gravity. These functions exit the process on failure. */
#ifndef SUPPORT_PROBE_HOST_H
#define SUPPORT_PROBE_HOST_H

#include "support/test_host.h"

enum {
    PROBE_SIZE = 33,
    PROBE_FOV = 20 /* In degrees. */
};

typedef enum probe_kind {
    PROBE_DISC,
    PROBE_IMAGE,
    PROBE_PUFF,
    PROBE_RIBBON,
    PROBE_TEXTURED_RIBBON,
    PROBE_DEBRIS,
    /* The kinds above can be lit. */
    PROBE_SPARK,
    PROBE_TRACER,
    PROBE_PLUME,
    PROBE_PLASMA,
    PROBE_KIND_COUNT
} probe_kind;

/* An effect on the view's axis, which fills about half of the image. */
/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): the order suits initializers. */
typedef struct probe_effect {
    probe_kind kind;
    double depth;
    ew_vec3 color;
    double opacity; /* Of the kinds that blend by alpha. */
    bool is_lit;
} probe_effect;

/* All such hosts share one renderer. Close it with test_host_close. `hooks` is WGSL, or nullptr. */
void probe_open(test_host *host, const char *hooks);

/* Adds the effects, and advances the world until they are visible. */
void probe_add_effects(test_host *host, const probe_effect *effects, size_t effect_count);

/* Draws the opaque and the transparent effects over `background`. */
test_image probe_draw(test_host *host, WGPUColor background);

typedef struct probe_pixel {
    ew_vec3 color;
    double opacity;
} probe_pixel;

/* Returns the center pixel over transparent black. */
probe_pixel probe_measure(test_host *host);

/* Returns the depth that the view's camera stores for `depth`. */
float probe_encode_depth(const ew_camera *camera, double depth);

/* `layer_count` is the depth of a 3D texture. */
WGPUTexture create_layered_texture(uint32_t size, uint32_t layer_count, uint32_t level_count,
                                   WGPUTextureFormat format, WGPUTextureDimension dimension);

/* Fills one image of a texture. A depth texture takes `value.r`. */
void clear_texture(WGPUTexture texture, ew_subresource image, WGPUColor value);

#define assert_color_near(actual, expected, tolerance)      \
    do {                                                    \
        assert_near((actual).x, (expected).x, (tolerance)); \
        assert_near((actual).y, (expected).y, (tolerance)); \
        assert_near((actual).z, (expected).z, (tolerance)); \
    } while (0)

#endif
