/* Draws a snapshot's particles. A transparent view emits them as sprite and ribbon primitives, with
 * one dispatch of each kind for any number of emitters. An opaque view draws the mesh particles. */
#ifndef EW_EFFECTS_PARTICLES_RENDER_RENDERER_H
#define EW_EFFECTS_PARTICLES_RENDER_RENDERER_H

#include "render/effect_renderer.h"

extern const ew_effect_renderer ew_particle_effect_renderer;

#endif
