#include "render/proxy_lights.h"

#include "core/math.h"

ew_light_sample ew_light_sample_merge(ew_light_sample a, ew_light_sample b) {
    const double power = ew_light_sample_get_power(&a) + ew_light_sample_get_power(&b);
    if (ew_light_sample_get_power(&a) == 0 || ew_light_sample_get_power(&b) == 0) {
        return ew_light_sample_get_power(&a) == 0 ? b : a;
    }
    const double fraction = ew_light_sample_get_power(&b) / power;
    const ew_vec3 offset = ew_vec3_sub(b.position, a.position);
    const double variance = ew_mix(a.radius * a.radius, b.radius * b.radius, fraction) +
                            ew_dot(offset, offset) * fraction * (1 - fraction);
    return (ew_light_sample){ew_vec3_mul_add(a.position, offset, fraction),
                             ew_vec3_add(a.intensity, b.intensity), sqrt(variance)};
}

ew_result ew_light_list_add(ew_light_list *lights, ew_light_sample sample, ew_error *error) {
    EW_TRY(EW_RESERVE(lights->allocator, &lights->samples, lights->samples.count + 1, error));
    lights->samples.items[lights->samples.count].sample = sample;
    lights->samples.count += ew_light_sample_get_power(&sample) > 1e-9;
    return EW_OK;
}

/* Makes `center` the center of a cluster, and returns the sample whose power times squared distance
 * from any center is then greatest. Returns nullptr if each sample lies within half its radius of a
 * center. */
static const ew_light_sample *begin_cluster(ew_light_list *lights, const ew_light_sample *center,
                                            uint32_t cluster_index) {
    const ew_light_sample *farthest = nullptr;
    double max_cost = 0;
    for (size_t i = 0; i < lights->samples.count; i++) {
        ew_light_list_item *item = &lights->samples.items[i];
        const ew_vec3 offset = ew_vec3_sub(item->sample.position, center->position);
        if (cluster_index == 0 || ew_dot(offset, offset) < item->distance_squared) {
            item->distance_squared = ew_dot(offset, offset);
            item->cluster_index = cluster_index;
        }
        const double cost =
            ew_light_sample_get_power(&item->sample) *
            (item->distance_squared - item->sample.radius * item->sample.radius / 4);
        farthest = cost > max_cost ? &item->sample : farthest;
        max_cost = ew_max(cost, max_cost);
    }
    return farthest;
}

static ew_light convert_to_light(const ew_light_sample *sample) {
    const double peak =
        ew_max(sample->intensity.x, ew_max(sample->intensity.y, sample->intensity.z));
    return (ew_light){sample->position, ew_vec3_scale(sample->intensity, 1 / peak), peak / EW_PI,
                      sample->radius};
}

/* Gonzalez's farthest-first clustering, weighted by power. */
uint32_t ew_light_list_cluster(ew_light_list *lights, ew_light *merged, uint32_t capacity) {
    const ew_light_sample *next = nullptr;
    for (size_t i = 0; i < lights->samples.count; i++) {
        const ew_light_sample *item = &lights->samples.items[i].sample;
        next = !next || ew_light_sample_get_power(item) > ew_light_sample_get_power(next) ? item
                                                                                          : next;
    }
    ew_light_sample clusters[EW_MAX_LIGHTS];
    uint32_t count = 0;
    for (; next && count < capacity; count++) {
        clusters[count] = (ew_light_sample){};
        next = begin_cluster(lights, next, count);
    }
    for (size_t i = 0; count > 0 && i < lights->samples.count; i++) {
        const ew_light_list_item *item = &lights->samples.items[i];
        clusters[item->cluster_index] =
            ew_light_sample_merge(clusters[item->cluster_index], item->sample);
    }
    for (uint32_t i = 0; i < count; i++) {
        const ew_light light = convert_to_light(&clusters[i]);
        uint32_t index = i;
        for (; index > 0 && merged[index - 1].intensity < light.intensity; index--) {
            merged[index] = merged[index - 1];
        }
        merged[index] = light;
    }
    return count;
}
