/* Estimates the light that particles emit from their parameters, because their positions are never
 * read back. */
#ifndef EW_EFFECTS_PARTICLES_RENDER_PROXY_LIGHTS_H
#define EW_EFFECTS_PARTICLES_RENDER_PROXY_LIGHTS_H

#include "effects/particles/render/snapshot.h"
#include "render/haze/haze_source.h"

/* Sets `is_emissive` and `light_by_age` of `compiled->info` from `compiled->params`. */
void ew_layer_compile_light(ew_compiled_layer *compiled);

/* Fills `snapshot->lights` from its batches. */
ew_result ew_particle_lights_estimate(ew_particle_snapshot *snapshot, const ew_allocator *allocator,
                                      ew_error *error);

/* Returns the hot air that rises from `light`, along the unit vector `up`. */
ew_haze_source ew_particle_light_get_haze(const ew_particle_light *light, ew_vec3 up,
                                          ew_ticks time);

#endif
