/* Estimates a plume's proxy lights from its cross-sections. */
#include "core/math.h"
#include "effects/plume/cross_section.h"
#include "effects/plume/snapshot.h"

enum {
    LIGHTS_PER_PLUME = 3,
    SAMPLES_PER_LIGHT = 3,
};

/* A sample whose `distance` is past the wall is moved to the wall jet, and widened. */
static ew_light_sample make_light_sample(const ew_plume_snapshot_item *plume, double distance,
                                         ew_vec3 intensity, double radius) {
    const double excess = ew_max(distance - plume->wall.distance, 0);
    const ew_vec3 position =
        ew_vec3_mul_add(plume->transform.position, plume->transform.axes[0], distance - excess);
    return (ew_light_sample){ew_vec3_mul_add(position, plume->wall.normal, 0.25 * excess),
                             intensity, radius + 0.25 * excess};
}

ew_result ew_plume_collect_lights(const ew_plume_snapshot *snapshot, ew_light_list *lights,
                                  ew_error *error) {
    for (size_t i = 0; i < snapshot->plumes.count; i++) {
        const ew_plume_snapshot_item *plume = &snapshot->plumes.items[i];
        const ew_plume_shape *shape = &snapshot->shapes.items[i];
        const double length = shape->length * plume->radius;
        for (int light = 0; light < LIGHTS_PER_PLUME; light++) {
            ew_light_sample sum = {};
            for (int sample = light * SAMPLES_PER_LIGHT; sample < (light + 1) * SAMPLES_PER_LIGHT;
                 sample++) {
                /* Samples are densest at the nozzle, near the hull that they illuminate. */
                const double root = (sample + 0.5) / (LIGHTS_PER_PLUME * SAMPLES_PER_LIGHT);
                const double length_step =
                    length * 2 * root / (LIGHTS_PER_PLUME * SAMPLES_PER_LIGHT);
                const ew_cross_section section =
                    ew_plume_estimate_cross_section(shape, root * root);
                sum = ew_light_sample_merge(
                    sum,
                    make_light_sample(plume, length * root * root,
                                      ew_vec3_scale(section.intensity, length_step * plume->radius),
                                      section.radius * plume->radius));
            }
            EW_TRY(ew_light_list_add(lights, sum, error));
        }
    }
    return EW_OK;
}
