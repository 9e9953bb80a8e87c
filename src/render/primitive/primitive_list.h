/* Primitives are the flat, screen-space parts of effects: sprites and ribbon segments.
 *
 * Each effect type emits them from a kernel of its own. A small additive primitive is splatted into
 * a fixed-point accumulation buffer. Any other is appended to one list, which is sorted if anything
 * has opacity, and then binned, so that each tile finds its primitives from near to far. No count
 * is ever read back. */
#ifndef EW_RENDER_PRIMITIVE_PRIMITIVE_LIST_H
#define EW_RENDER_PRIMITIVE_PRIMITIVE_LIST_H

#include "render/pass_encoder.h"
#include "render/primitive/layout.h"

/* The GPU's scratch memory for the list, and the kernels of the current view. */
typedef struct ew_primitive_list {
    ew_buffer list, sort_keys, sort_rounds, bin_masks, bin_ranges, bins, splats;
    WGPUComputePipeline write_sort_keys, merge_sort_keys, write_bin_masks, bin_primitives;
} ew_primitive_list;

static inline size_t ew_count_bins(const ew_view_camera *camera) {
    return ew_divide_up(camera->width, EW_BIN_SIZE) * ew_divide_up(camera->height, EW_BIN_SIZE);
}

/* Sets the plan's capacities, subdivision count, splat area and clear mode from `counts`. */
ew_result ew_primitive_list_plan(const ew_view_context *context, const ew_primitive_counts *counts,
                                 ew_render_plan *plan, ew_error *error);
ew_result ew_primitive_list_prepare(ew_primitive_list *list, const ew_view_context *context,
                                    const ew_render_plan *plan, ew_error *error);
void ew_primitive_list_free(ew_primitive_list *list);

/* An effect's emit kernel. Where something attenuates the splats, the kernel runs twice: first to
 * list primitives, and then, once the transmittance map is built, to splat the others. */
typedef struct ew_emit_kernel {
    WGPUComputePipeline variants[2]; /* Indexed by ew_emit_pass.is_attenuated. */
} ew_emit_kernel;

/* `root` imports sprite_setup.wgsl. The second variant is created only if `can_splat`. */
ew_result ew_emit_kernel_prepare(ew_emit_kernel *kernel, const ew_view_context *context,
                                 const ew_render_plan *plan, const ew_shader_source *root,
                                 const char *entry_point, bool can_splat, ew_error *error);

/* The compute pass in which emit kernels are recorded. */
typedef struct ew_emit_pass {
    WGPUComputePassEncoder pass;
    ew_bindings bindings; /* Those of the renderer's shaders that such a kernel imports. */
    bool is_attenuated;   /* True in the second run. */
} ew_emit_pass;

/* Dispatches the variant for `pass`, with the effect's own `bindings` added to group 0. */
void ew_emit_kernel_dispatch(const ew_emit_kernel *kernel, ew_pass_encoder *encoder,
                             const ew_emit_pass *pass, const ew_bindings *bindings,
                             size_t workgroup_count);

#define EW_BIND_LIST(from) EW_BIND_BUFFER(EW_PRIMITIVE_LIST_BINDING, (from)->list)
#define EW_BIND_SORT_KEYS(from) EW_BIND_BUFFER(EW_SORT_KEYS_BINDING, (from)->sort_keys)
#define EW_BIND_BINS(from) EW_BIND_BUFFER(EW_BINS_BINDING, (from)->bins)
#define EW_BIND_BIN_RANGES(from) EW_BIND_BUFFER(EW_BIN_RANGES_BINDING, (from)->bin_ranges)
#define EW_BIND_SPLATS(from) EW_BIND_BUFFER(EW_SPLATS_BINDING, (from)->splats)

/* Returns the bindings that shade_sprite.wgsl declares. */
ew_bindings ew_get_sprite_bindings(const ew_view_context *context);

/* Returns the bytes of the splat accumulation buffer that the view uses. */
size_t ew_get_splat_buffer_size(const ew_pass_encoder *encoder);

/* Sizes and empties the list. Precondition: no pass is open. */
void ew_primitive_list_begin(ew_primitive_list *list, const ew_pass_encoder *encoder);

void ew_primitive_list_sort(const ew_primitive_list *list, ew_pass_encoder *encoder,
                            WGPUComputePassEncoder pass);

/* Marks the rows and the columns of bins that each primitive touches. */
void ew_primitive_list_write_masks(const ew_primitive_list *list, ew_pass_encoder *encoder,
                                   WGPUComputePassEncoder pass);

/* Gives the tiles that hold volumes their primitives, and appends the tiles that hold only
 * primitives. Precondition: the masks are written. */
void ew_primitive_list_bin(const ew_primitive_list *list, ew_pass_encoder *encoder,
                           WGPUComputePassEncoder pass);

#endif
