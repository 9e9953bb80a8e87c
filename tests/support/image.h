/* Image readback and image metrics for the tests and benchmarks. These functions exit the process
 * on failure. */
#ifndef SUPPORT_IMAGE_H
#define SUPPORT_IMAGE_H

#include "host/render_session.h"

typedef struct test_image {
    uint32_t width, height;
    float *pixels; /* RGBA; 8-bit formats are normalized to [0, 1] */
} test_image;

/* Prints `error->message` and exits unless `result` is EW_OK. */
void check_result(ew_result result, const ew_error *error);
/* The same for a call on `world`, whose message is that of ew_world_error. */
void check_world_result(ew_result result, const ew_world *world);

/* Reads an RGBA16Float, RG16Float or R8Unorm `texture`. Any other format is read as four bytes per
 * texel. */
test_image image_read(host_device *device, WGPUTexture texture);
void image_free(test_image *image);

static inline const float *image_get_pixel(const test_image *image, size_t x, size_t y) {
    return &image->pixels[4 * (y * image->width + x)];
}

/* Returns the sum of `channel` over all pixels. */
double image_sum_channel(const test_image *image, size_t channel);
/* Returns the sum of red, green and blue over all pixels. */
double image_sum_rgb(const test_image *image);
/* These return the sum and the maximum of the absolute differences over all four channels.
 * Precondition: `a` and `b` have the same size. */
double image_sum_differences(const test_image *a, const test_image *b);
double image_get_max_difference(const test_image *a, const test_image *b);

/* The contents of a session's color target. */
typedef struct captured_image {
    double total_radiance; /* image_sum_rgb() of the HDR target */
    test_image display;    /* tone-mapped with AgX, without bloom */
} captured_image;

captured_image capture_image(host_render_session *session, double exposure);

typedef struct image_metrics {
    /* The PSNR in dB, over pixels where either image differs from the background by over 2/255. */
    double psnr;
    /* The change in total radiance that the effects cause, divided by that in the reference. */
    double radiance_ratio;
} image_metrics;

image_metrics compute_image_metrics(const captured_image *actual, const captured_image *reference,
                                    const captured_image *background);

/* Redraws the last frame of `session` without its transparent effects. */
void redraw_opaque(host_render_session *session);

/* Redraws the last frame of `session` with its transparent effects at `quality`. */
void redraw_effects(host_render_session *session, ew_quality quality);

/* Compares the default quality with the reference quality in the last frame of `session`, at an
 * exposure of 1. */
image_metrics compare_to_reference(host_render_session *session);

#endif
