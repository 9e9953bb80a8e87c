/* Shades each tile by tracing rays through its volumes and primitives, in one order of depth.
 *
 * The shading rate is variable. A tile is first shaded at as few samples as its primitives allow.
 * One that holds volumes is then classified, and shaded again at a higher rate if its image or the
 * host's depth has detail that those samples miss. */
#ifndef EW_RENDER_COMPOSITE_TILE_SHADING_H
#define EW_RENDER_COMPOSITE_TILE_SHADING_H

#include "render/primitive/primitive_list.h"

/* The WGSL that defines  fn trace_volume(index: u32, ray: Ray) -> RaySegment  from bind group 1. */
typedef struct ew_volume_shader {
    const ew_shader_source *source;
    uintptr_t key;        /* Identifies the source in the pipeline cache; nonzero. */
    ew_constant constant; /* An override of the source's own, if it has a name. */
} ew_volume_shader;

/* The array layers of `tile_color`. */
enum {
    EW_LAYER_COLOR,
    EW_LAYER_EMISSIVE,
    EW_LAYER_MOTION,
    EW_TILE_LAYER_COUNT
};

/* The transmittance map has a texel for each block of a tile. Its first layer holds the plan's
 * `transmittance_map_id`, shifted left by this, with the tile's sample count in the low bits. */
enum {
    EW_TRANSMITTANCE_ID_SHIFT = 8,
    EW_TRANSMITTANCE_LAYER_COUNT = 7,
};

/* The kernels for one class of tile. Each is nullptr if the current view does not need it. */
typedef struct ew_tile_kernels {
    WGPUComputePipeline shade, build_transmittance;
} ew_tile_kernels;

typedef struct ew_tile_shading_pass {
    ew_texture tile_color; /* Each tile stores its samples within its own square. */
    WGPUTextureView layers[EW_TILE_LAYER_COUNT];
    ew_texture transmittance_map;
    ew_tile_kernels volume_tiles;    /* For tiles with volumes, and perhaps primitives. */
    ew_tile_kernels primitive_tiles; /* For tiles with primitives alone. */
    WGPUComputePipeline classify;
} ew_tile_shading_pass;

/* `shader` is used only if the plan has tiles with volumes. */
ew_result ew_tile_shading_prepare(ew_tile_shading_pass *shading, const ew_view_context *context,
                                  const ew_render_plan *plan, const ew_volume_shader *shader,
                                  ew_error *error);

/* Grows the textures to fit the view. */
void ew_tile_shading_reserve(ew_tile_shading_pass *shading, const ew_view_context *context,
                             const ew_render_plan *plan);
void ew_tile_shading_free(ew_tile_shading_pass *shading);

/* `volume_bindings` is bind group 1 of the volume shader. Unless `refines`, each tile keeps its
 * initial rate. Precondition: the primitives are binned. */
void ew_tile_shading_record(const ew_tile_shading_pass *shading, ew_pass_encoder *encoder,
                            WGPUComputePassEncoder pass, const ew_primitive_list *list,
                            const ew_bindings *volume_bindings, bool refines);

#endif
