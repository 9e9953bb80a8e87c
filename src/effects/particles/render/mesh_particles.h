/* Draws sorted primitives as meshes, into each of the host's opaque targets. */
#ifndef EW_EFFECTS_PARTICLES_RENDER_MESH_PARTICLES_H
#define EW_EFFECTS_PARTICLES_RENDER_MESH_PARTICLES_H

#include "render/primitive/primitive_list.h"

/* In pixels. A piece that is born with a smaller radius may be drawn as a sprite. */
#define EW_MAX_UNRESOLVED_MESH_RADIUS 4.5

enum {
    EW_MESH_TARGET_COLOR,
    EW_MESH_TARGET_EMISSIVE,
    EW_MESH_TARGET_MOTION,
    EW_MESH_TARGET_COUNT
};

/* The pipelines of the current view, with nullptr for each target that is not drawn. */
typedef struct ew_mesh_pipelines {
    WGPURenderPipeline by_target[EW_MESH_TARGET_COUNT];
} ew_mesh_pipelines;

ew_result ew_mesh_particles_prepare(ew_mesh_pipelines *pipelines, const ew_view_context *context,
                                    ew_error *error);

/* Precondition: `list` is sorted, and no pass is open. */
void ew_mesh_particles_draw(const ew_mesh_pipelines *pipelines, ew_pass_encoder *encoder,
                            const ew_primitive_list *list, const ew_buffer *layer_buffer);

#endif
