/* A small depth and distance map of each visible hull, projected along the flow; see
 * shock_map.wgsl. The maps are rebuilt for every view, and are shelf-packed into one atlas. */
#ifndef EW_EFFECTS_REENTRY_SHOCK_MAP_H
#define EW_EFFECTS_REENTRY_SHOCK_MAP_H

#include "effects/reentry/layout.h"
#include "render/pass_encoder.h"

enum {
    EW_MAX_SHOCK_MAP_SIZE = 128
};

/* The atlas allocation of the current view. Each map size has its own open shelf. */
typedef struct ew_shock_map_layout {
    struct {
        uint32_t x, y;
    } shelves[EW_MAX_SHOCK_MAP_SIZE / EW_SHOCK_MAP_ALIGNMENT];
    uint32_t height, texel_count, max_size;
} ew_shock_map_layout;

typedef struct ew_shock_maps {
    ew_shock_map_layout layout;
    ew_buffer hull_texels, blurred_rows;
    ew_texture atlas;
    WGPUComputePipeline project, blur_rows, blur_columns;
} ew_shock_maps;

/* Returns the largest size, in texels, that each of `map_count` maps can have. */
uint32_t ew_shock_maps_get_max_size(size_t map_count);

/* Allocates a map of `instance->map_size`, and sets `map_origin` and `first_texel`. */
void ew_shock_maps_add(ew_shock_maps *maps, ew_reentry_instance *instance);

ew_result ew_shock_maps_prepare(ew_shock_maps *maps, ew_pipeline_cache *pipelines, ew_error *error);

/* `records` binds the instances, the parts and the hull points, in that order. */
void ew_shock_maps_record(ew_shock_maps *maps, ew_pass_encoder *encoder, const ew_bindings *records,
                          size_t instance_count, size_t part_count);
void ew_shock_maps_free(ew_shock_maps *maps);

#endif
