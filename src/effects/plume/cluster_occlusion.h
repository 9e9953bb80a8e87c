/* Makes opaque plumes that share their pixels hide each other as they do from nearby.
 *
 * An impostor is blurred to the size of a pixel, so blending finds almost no overlap between the
 * plumes of a distant cluster. Each is dimmed by the part of its true occlusion that blending will
 * not apply. That is estimated from a few cross-sections. */
#ifndef EW_EFFECTS_PLUME_CLUSTER_OCCLUSION_H
#define EW_EFFECTS_PLUME_CLUSTER_OCCLUSION_H

#include "effects/plume/layout.h"
#include "render/camera.h"

enum {
    EW_OUTLINE_SECTION_COUNT = 4
};

/* A plume on the screen. Every length, depth included, is in pixels. */
typedef struct ew_plume_outline {
    uint32_t instance_index;
    ew_vec3 start, axis; /* The axis spans the whole length. */
    double pixel_size;   /* In meters. */
    double radii[EW_OUTLINE_SECTION_COUNT], opacities[EW_OUTLINE_SECTION_COUNT];
    double weights[EW_OUTLINE_SECTION_COUNT]; /* Each section's share of the light. */
    double visibility;
} ew_plume_outline;

/* `origin` and the unit vector `axis` are in view space, and `exit_radius` is in meters. */
ew_plume_outline ew_plume_compute_outline(const ew_plume_shape *shape, const ew_view_camera *camera,
                                          ew_vec3 origin, ew_vec3 axis, double exit_radius);

/* Sets `impostor_gain` in the instance of each outline. It reorders `outlines`. */
void ew_plume_resolve_occlusion(ew_plume_outline *outlines, size_t count,
                                ew_plume_instance *instances);

#endif
