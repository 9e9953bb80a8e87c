/* What each quality level means to the renderer. */
#ifndef EW_RENDER_QUALITY_H
#define EW_RENDER_QUALITY_H

#include <emberwake/frame.h>

/* The names of the enums' values, for field tables. Each list ends with nullptr. */
extern const char *const ew_quality_choices[EW_QUALITY_REFERENCE + 2];
extern const char *const ew_blend_choices[EW_BLEND_ALPHA + 2];

typedef struct ew_quality_settings {
    double step_factor;             /* Scales the number of samples along a ray. */
    double tolerance;               /* The error allowed in interpolated radiance, in stops. */
    uint32_t min_samples_per_axis;  /* Along the edge of a tile. */
    uint32_t slice_count;           /* Depth ranges in which volumes are merged separately. */
    double sample_spacing_factor;   /* Scales the spacing at which primitives are shaded. */
    uint32_t max_splat_area;        /* In pixels. A larger primitive is listed instead. */
    uint32_t max_subdivision_count; /* Of one ribbon segment. */
} ew_quality_settings;

/* `level` is an ew_quality, or a number between two. */
ew_quality_settings ew_get_quality_settings(double level);

/* Some effects are drawn dimmer than they are. This returns a factor, from 1 to `max_gain`, that
 * restores their radiance as their radius falls below ten pixels. */
double ew_get_distant_gain(double radius_in_pixels, double max_gain);

#endif
