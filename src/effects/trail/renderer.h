/* Draws a snapshot's trails as ribbon primitives. */
#ifndef EW_EFFECTS_TRAIL_RENDERER_H
#define EW_EFFECTS_TRAIL_RENDERER_H

#include "effects/trail/snapshot.h"
#include "render/effect_renderer.h"

extern const ew_effect_renderer ew_trail_renderer;

#endif
