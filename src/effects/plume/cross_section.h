/* Estimates the light and the opacity of one cross-section of a plume, seen from the side. The
 * coefficients are fitted to rendered images of the presets, and a test compares the two. */
#ifndef EW_EFFECTS_PLUME_CROSS_SECTION_H
#define EW_EFFECTS_PLUME_CROSS_SECTION_H

#include "effects/plume/shape.h"

/* Lengths are in exit radii. */
typedef struct ew_cross_section {
    ew_vec3 intensity; /* Radiance times width. */
    double radius, optical_depth;
} ew_cross_section;

/* `axial_fraction` is 0 at the exit and 1 at the tip. */
ew_cross_section ew_plume_estimate_cross_section(const ew_plume_shape *shape,
                                                 double axial_fraction);

#endif
