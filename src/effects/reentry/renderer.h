/* Draws a snapshot's re-entries: two volumes for each, and its embers as primitives. */
#ifndef EW_EFFECTS_REENTRY_RENDERER_H
#define EW_EFFECTS_REENTRY_RENDERER_H

#include "effects/reentry/snapshot.h"
#include "render/effect_renderer.h"

extern const ew_effect_renderer ew_reentry_renderer;

#endif
