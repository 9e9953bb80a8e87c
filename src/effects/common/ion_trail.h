/* A trail that another effect owns and drives, such as the ionized trail of a re-entry. The trail
 * type implements these calls, and draws such trails with the host's own. */
#ifndef EW_EFFECTS_COMMON_ION_TRAIL_H
#define EW_EFFECTS_COMMON_ION_TRAIL_H

#include "effects/effect_type.h"

#include <emberwake/trail.h>

/* An ion trail is kilometers long. So it adds no proxy lights, which would crowd out its hull's,
 * and its distant gain follows the size of the hull. */
typedef struct ew_ion_trail_params {
    double hull_radius; /* 0 for any other trail. */
    double distant_gain;
} ew_ion_trail_params;

/* The new trail emits nothing until ew_ion_trail_emit gives it a strength. */
ew_result ew_ion_trail_create(const ew_effect_context *context, const ew_trail_desc *desc,
                              uint32_t salt, uint32_t *index);

/* What it has emitted lives out its life. */
void ew_ion_trail_destroy(const ew_effect_context *context, uint32_t index);

/* The trail keeps its strength. If `desc` is nullptr, it takes only `parent`. */
ew_result ew_ion_trail_update(const ew_effect_context *context, uint32_t index, ew_body parent,
                              const ew_trail_desc *desc, ew_ion_trail_params params);

/* Emits with `strength` up to `time`, unless the trail has reached that already. */
ew_result ew_ion_trail_emit(const ew_effect_context *context, uint32_t index, ew_ticks time,
                            double strength);

/* Brings the trail to the clock's time, at its last strength. Call it in each advance. */
ew_result ew_ion_trail_end_advance(const ew_effect_context *context, uint32_t index);

#endif
