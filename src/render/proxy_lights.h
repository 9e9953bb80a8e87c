/* Proxy lights: samples of what effects emit, clustered into a few point lights. */
#ifndef EW_RENDER_PROXY_LIGHTS_H
#define EW_RENDER_PROXY_LIGHTS_H

#include "core/memory.h"

#include <emberwake/frame.h>

/* The emission of part of an effect. All zeros emits nothing. */
typedef struct ew_light_sample {
    ew_vec3 position;
    ew_vec3 intensity; /* Its radiance times its projected area in square meters. */
    double radius;
} ew_light_sample;

static inline double ew_light_sample_get_power(const ew_light_sample *sample) {
    return sample->intensity.x + sample->intensity.y + sample->intensity.z;
}

/* Preserves the total intensity, and the mean and variance of position. */
ew_light_sample ew_light_sample_merge(ew_light_sample a, ew_light_sample b);

typedef struct ew_light_list_item {
    ew_light_sample sample;
    double distance_squared; /* From the nearest cluster center. */
    uint32_t cluster_index;
} ew_light_list_item;

typedef struct ew_light_list {
    const ew_allocator *allocator;
    EW_ARRAY(ew_light_list_item) samples;
} ew_light_list;

/* Ignores a sample that has no power. */
ew_result ew_light_list_add(ew_light_list *lights, ew_light_sample sample, ew_error *error);

/* Writes up to `capacity` lights to `merged`, brightest first, and returns their count. */
uint32_t ew_light_list_cluster(ew_light_list *lights, ew_light *merged, uint32_t capacity);

#endif
