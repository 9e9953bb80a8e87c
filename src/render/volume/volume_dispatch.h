/* Generates the WGSL that routes each volume to the trace function of its effect type. */
#ifndef EW_RENDER_VOLUME_VOLUME_DISPATCH_H
#define EW_RENDER_VOLUME_VOLUME_DISPATCH_H

#include "render/composite/tile_shading.h"
#include "render/effect_renderer.h"

enum {
    EW_MAX_VOLUME_NAME = 24 /* In characters. */
};

/* All zeros is empty. It must not move. */
typedef struct ew_volume_dispatch {
    ew_volume_shader shader;
    ew_shader_source source;
    ew_shader_import imports[EW_MAX_EFFECT_TYPES + 1];
    char text[EW_MAX_EFFECT_TYPES * 256];
} ew_volume_dispatch;

/* Returns the binding number in group 1 at which those of `types[index]` begin. */
uint32_t ew_get_first_volume_binding(const ew_effect_renderer *const *types, uint32_t index);

/* Makes `dispatch->shader` serve `types[i]` for each bit i of `type_mask`, which is not 0. */
void ew_volume_dispatch_update(ew_volume_dispatch *dispatch, const ew_effect_renderer *const *types,
                               uint32_t type_mask);

#endif
