/* A scripted world with effects of every type, whose inputs depend only on the frame index. It fits
 * the view of a test_host. */
#ifndef SUPPORT_MIXED_SCENE_H
#define SUPPORT_MIXED_SCENE_H

#include "support/test_host.h"

typedef struct mixed_scene {
    ew_world *world;
    ew_body body;
    ew_effect plume, sparks, smoke, trail;
} mixed_scene;

mixed_scene mixed_scene_create(ew_world *world);

/* Gives the inputs of frame `frame_index`, at 30 Hz, and advances the world to it. Over the first
 * 20 frames, parameters change, and effects and images are created and destroyed. */
ew_result mixed_scene_advance(mixed_scene *scene, WGPUCommandEncoder encoder, uint32_t frame_index);

#endif
