/* Replaces the march of a volume that is too small on screen for the pixels to sample it. A prepass
 * traces a fixed set of rays through the true field, so the result does not depend on the volume's
 * distance or on its position within a pixel. */
#ifndef EW_EFFECTS_PLUME_IMPOSTORS_H
#define EW_EFFECTS_PLUME_IMPOSTORS_H

#include "effects/plume/layout.h"
#include "render/pass_encoder.h"

typedef struct ew_plume_impostors {
    ew_texture columns; /* Indexed by instance. */
    WGPUComputePipeline kernel;
    bool is_required; /* An instance of the current view has an impostor. */
} ew_plume_impostors;

/* Sets the impostor's members of `instance`, whose transform and march mode are set, and pads
 * `volume` to hold its footprint. `pixel_radius` is the size of the volume's narrowest part. */
void ew_plume_set_up_impostor(const ew_plume_shape *shape, const ew_view_context *context,
                              double pixel_radius, ew_plume_instance *instance, ew_volume *volume);

ew_result ew_plume_impostors_prepare(ew_plume_impostors *impostors, const ew_view_context *context,
                                     ew_error *error);

/* Traces the impostors, if any is required. `records` binds the instances and the shapes. Returns
 * the binding from which the volume shader reads them. */
WGPUBindGroupEntry ew_plume_impostors_record(ew_plume_impostors *impostors,
                                             ew_pass_encoder *encoder, const ew_bindings *records,
                                             size_t instance_count);

#endif
