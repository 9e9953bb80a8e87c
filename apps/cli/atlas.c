#include "cli/atlas.h"

#include "core/math.h"
#include "host/image.h"

#include <half.h>
#include <string.h>

/* A PNG clips this fraction of the total radiance, so that a few very bright pixels do not use its
 * whole range. */
static constexpr double CLIPPED_FRACTION = 0.01;
static constexpr double VISIBILITY_THRESHOLD = 0.02;

enum {
    BINS_PER_STOP = 4,
    BIN_COUNT = 32 * BINS_PER_STOP, /* The histogram starts at 2^-16. */
};

static size_t count_pixels(const cli_atlas *atlas) {
    return (size_t)atlas->column_count * atlas->frame_width * atlas->row_count *
           atlas->frame_height;
}

static double get_max_channel(const float *pixel) {
    return ew_max(ew_max(pixel[0], pixel[1]), pixel[2]);
}

void cli_atlas_add(const cli_atlas *atlas, uint32_t frame, const uint16_t *frame_pixels,
                   double weight) {
    const size_t row_size = 4 * (size_t)atlas->frame_width;
    for (size_t y = 0; y < atlas->frame_height; y++) {
        const size_t row = (size_t)(frame / atlas->column_count) * atlas->frame_height + y;
        float *sums =
            atlas->pixels + (row * atlas->column_count + frame % atlas->column_count) * row_size;
        for (size_t i = 0; i < row_size; i++) {
            sums[i] += (float)weight * imath_half_to_float(frame_pixels[y * row_size + i]);
        }
    }
}

cli_atlas_stats cli_atlas_analyze(const cli_atlas *atlas) {
    cli_atlas_stats stats = {.is_empty = true};
    double bin_radiance[BIN_COUNT] = {};
    double bin_pixel_count[BIN_COUNT] = {};
    double total_radiance = 0;
    for (size_t i = 0; i < count_pixels(atlas); i++) {
        const float *pixel = &atlas->pixels[4 * i];
        const double peak = get_max_channel(pixel);
        const size_t bin =
            (size_t)ew_clamp((log2(peak + 1e-9) + 16) * BINS_PER_STOP, 0, BIN_COUNT - 1);
        const size_t x = i % atlas->frame_width;
        const size_t y =
            i / ((size_t)atlas->column_count * atlas->frame_width) % atlas->frame_height;
        const bool is_edge =
            x == 0 || y == 0 || x + 1 == atlas->frame_width || y + 1 == atlas->frame_height;
        bin_radiance[bin] += peak;
        bin_pixel_count[bin]++;
        total_radiance += peak;
        stats.has_opacity |= pixel[3] > VISIBILITY_THRESHOLD;
        stats.is_empty &= peak + pixel[3] == 0;
        stats.is_cropped |= is_edge && peak + pixel[3] > VISIBILITY_THRESHOLD;
    }
    double radiance_above = 0;
    double pixels_above = 0;
    for (int bin = BIN_COUNT - 1;
         bin >= 0 && radiance_above - pixels_above * exp2((bin + 1.0) / BINS_PER_STOP - 16) <=
                         CLIPPED_FRACTION * total_radiance;
         bin--) {
        stats.intensity = exp2((bin + 1.0) / BINS_PER_STOP - 16);
        radiance_above += bin_radiance[bin];
        pixels_above += bin_pixel_count[bin];
    }
    /* Straight alpha must be at least the scaled radiance, so an atlas with opacity has an
     * intensity of at least 1. */
    stats.intensity =
        stats.has_opacity || stats.is_empty ? ew_max(stats.intensity, 1) : stats.intensity;
    return stats;
}

ew_result cli_atlas_write_exr(const cli_atlas *atlas, const host_atomic_file *output,
                              ew_error *error) {
    for (size_t i = 0; i < 4 * count_pixels(atlas); i++) {
        const uint16_t half = imath_float_to_half(atlas->pixels[i]);
        memcpy((char *)atlas->pixels + i * sizeof half, &half, sizeof half);
    }
    return host_write_exr(output, atlas->column_count * atlas->frame_width,
                          atlas->row_count * atlas->frame_height, (const void *)atlas->pixels,
                          error);
}

static uint8_t to_srgb(double linear) {
    linear = ew_clamp(linear, 0, 1);
    return (uint8_t)lround(
        255 * (linear <= 0.0031308 ? 12.92 * linear : 1.055 * pow(linear, 1 / 2.4) - 0.055));
}

/* Straight alpha cannot represent emission without opacity, so alpha is raised to the scaled
 * radiance. */
ew_result cli_atlas_write_png(const cli_atlas *atlas, const cli_atlas_stats *stats,
                              const host_atomic_file *output, ew_error *error) {
    uint8_t *bytes = (uint8_t *)atlas->pixels;
    for (size_t i = 0; i < count_pixels(atlas); i++) {
        const float *pixel = &atlas->pixels[4 * i];
        const double min_alpha = ceil(255 * get_max_channel(pixel) / stats->intensity - 1e-3);
        const double alpha = ew_min(ew_max(round(255.0 * pixel[3]), min_alpha), 255);
        const double scale = alpha > 0 ? 255 / (alpha * stats->intensity) : 0;
        const uint8_t straight[] = {to_srgb(pixel[0] * scale), to_srgb(pixel[1] * scale),
                                    to_srgb(pixel[2] * scale), (uint8_t)alpha};
        memcpy(&bytes[4 * i], straight, sizeof straight);
    }
    return host_write_png(output, atlas->column_count * atlas->frame_width,
                          atlas->row_count * atlas->frame_height, bytes, true, error);
}
