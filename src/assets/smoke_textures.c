#include "assets/smoke_textures.h"

#include "core/math.h"

enum {
    PUFF_COUNT = 8,
};

/* A height, and its slope along x and y. */
typedef ew_vec3 height_sample;

static double hash_lattice_point(uint32_t seed, double x, double y) {
    return ew_random(seed, (uint32_t)(x + 512) + 1024 * (uint32_t)(y + 512));
}

/* Returns value noise from -1 to 1. */
static double sample_value_noise(uint32_t seed, double x, double y) {
    const double left = floor(x);
    const double top = floor(y);
    const double across = ew_smoothstep(0, 1, x - left);
    const double above = ew_mix(hash_lattice_point(seed, left, top),
                                hash_lattice_point(seed, left + 1, top), across);
    const double below = ew_mix(hash_lattice_point(seed, left, top + 1),
                                hash_lattice_point(seed, left + 1, top + 1), across);
    return 2 * ew_mix(above, below, ew_smoothstep(0, 1, y - top)) - 1;
}

/* Samples overlapping domes, one for each cell of a jittered grid. The height is from 0, in the
 * crevices, to 1. */
static height_sample sample_domes(uint32_t seed, double x, double y) {
    height_sample nearest = {0, 0, 0};
    for (int i = 0; i < 4; i++) {
        const double column = floor(x) + (i & 1);
        const double row = floor(y) + (i >> 1);
        const double jitter = hash_lattice_point(seed, column, row);
        const double dx = x - column - 0.6 * (jitter - 0.5);
        const double dy = y - row - 0.6 * (ew_fract(jitter * 997) - 0.5);
        const double height = 1 - (dx * dx + dy * dy) / 0.49;
        nearest = height > nearest.z ? (height_sample){-dx, -dy, height} : nearest;
    }
    return nearest;
}

static uint8_t to_byte(double value) {
    return (uint8_t)(255 * ew_clamp(value, 0, 1) + 0.5);
}

/* `x` and `y` are from -1 to 1, and the thickness is 0 at the edge. */
static void generate_puff_texel(uint32_t seed, double x, double y, uint8_t *texel) {
    const double u = x + 0.11 * sample_value_noise(seed, 4 * x, 4 * y);
    const double v = y + 0.11 * sample_value_noise(seed + 1, 4 * x, 4 * y);
    const height_sample large = sample_domes(seed + 2, 1.8 * u, 1.8 * v);
    const height_sample middle = sample_domes(seed + 3, 4.1 * u, 4.1 * v);
    const height_sample small = sample_domes(seed + 4, 10.5 * u, 10.5 * v);
    const double radius = sqrt(x * x + y * y);
    const double height = 0.56 * large.z + 0.3 * middle.z + 0.14 * small.z;
    const double thickness = 1.05 - 1.55 * radius * radius + 0.75 * (height - 0.55);
    const ew_vec3 normal =
        ew_normalize((ew_vec3){1.5 * x - large.x - 0.5 * middle.x - 0.2 * small.x,
                               1.5 * y - large.y - 0.5 * middle.y - 0.2 * small.y, 1});
    texel[0] = to_byte(0.5 + 0.5 * normal.x);
    texel[1] = to_byte(0.5 + 0.5 * normal.y);
    texel[2] = to_byte(thickness * ew_smoothstep(0.97, 0.75, radius));
    texel[3] = to_byte(1.05 * height - 0.02 + 0.16 * sample_value_noise(seed + 5, 7 * u, 7 * v) +
                       0.1 * sample_value_noise(seed + 6, 17 * u, 17 * v));
}

/* The ridges of domain-warped noise resemble sheets of flame seen edge-on. */
static void generate_flame_texel(uint32_t seed, double x, double y, uint8_t *texel) {
    const double u = x + 0.3 * sample_value_noise(seed, 1.7 * x, 1.7 * y) +
                     0.09 * sample_value_noise(seed + 1, 4.3 * x, 4.3 * y);
    const double v = y + 0.3 * sample_value_noise(seed + 2, 1.7 * x, 1.7 * y) +
                     0.09 * sample_value_noise(seed + 3, 4.3 * x, 4.3 * y);
    const double ridge = 1 - fabs(sample_value_noise(seed + 4, 2.6 * u, 1.4 * v));
    const double fine = 1 - fabs(sample_value_noise(seed + 5, 6.5 * u, 3.1 * v));
    const double detail = 0.7 * ridge * ridge * ridge + 0.3 * fine * fine;
    texel[0] = texel[1] = 128;
    texel[2] = to_byte((0.7 + 0.45 * detail - 1.5 * u * u - 0.85 * v * v) *
                       ew_smoothstep(0.97, 0.6, sqrt(x * x + y * y)));
    texel[3] = to_byte(detail);
}

void ew_generate_smoke_textures(uint8_t *texels) {
    for (uint32_t y = 0; y < EW_PUFF_ATLAS_SIZE; y++) {
        for (uint32_t x = 0; x < EW_PUFF_ATLAS_SIZE; x++, texels += 4) {
            const uint32_t cell = y / EW_PUFF_SIZE * 4 + x / EW_PUFF_SIZE;
            (cell < PUFF_COUNT ? generate_puff_texel : generate_flame_texel)(
                16 * cell, (x % EW_PUFF_SIZE + 0.5) * 2 / EW_PUFF_SIZE - 1,
                (y % EW_PUFF_SIZE + 0.5) * 2 / EW_PUFF_SIZE - 1, texels);
        }
    }
}
