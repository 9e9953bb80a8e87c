/* Makes live analytic particles recurrent when the world gains a planet or a wind profile. */
#ifndef EW_EFFECTS_PARTICLES_SIMULATION_CONVERSION_H
#define EW_EFFECTS_PARTICLES_SIMULATION_CONVERSION_H

#include "effects/particles/simulation/step_plan.h"

/* Replaces the layers of each chunk that `conditions` make recurrent. Their slots still hold the
 * states at their spawns, so a request with `is_conversion` must follow, even after a failure. The
 * times are those to which the coupled and the uncoupled emitters have been simulated. */
ew_result ew_convert_analytic_chunks(ew_chunk_pool *pool, const ew_layer_conditions *conditions,
                                     ew_ticks coupled_time, ew_ticks uncoupled_time);

#endif
