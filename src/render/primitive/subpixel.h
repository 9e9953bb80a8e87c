/* Conserves the light and the coverage of primitives that are too small for the pixels to sample.
 * prefilter.wgsl and occlusion.wgsl describe the two passes, which change the list in place. */
#ifndef EW_RENDER_PRIMITIVE_SUBPIXEL_H
#define EW_RENDER_PRIMITIVE_SUBPIXEL_H

#include "render/primitive/primitive_list.h"

typedef struct ew_subpixel_passes {
    ew_buffer occluders, visibilities;
    WGPUComputePipeline prefilter_sprites, select_occluders, find_visibilities, apply_visibilities;
} ew_subpixel_passes;

/* Sets the plan's `has_textured_sprites` and `occluder_capacity`, after ew_primitive_list_plan. */
void ew_subpixel_plan(const ew_view_context *context, const ew_primitive_counts *counts,
                      ew_render_plan *plan);
ew_result ew_subpixel_prepare(ew_subpixel_passes *passes, const ew_view_context *context,
                              const ew_render_plan *plan, ew_error *error);
void ew_subpixel_free(ew_subpixel_passes *passes);

/* Each records nothing unless the plan needs it. The first follows ew_primitive_list_write_masks,
 * and the second ew_primitive_list_bin. */
void ew_subpixel_prefilter(const ew_subpixel_passes *passes, const ew_primitive_list *list,
                           ew_pass_encoder *encoder, WGPUComputePassEncoder pass);
void ew_subpixel_resolve_occlusion(ew_subpixel_passes *passes, const ew_primitive_list *list,
                                   ew_pass_encoder *encoder, WGPUComputePassEncoder pass);

#endif
