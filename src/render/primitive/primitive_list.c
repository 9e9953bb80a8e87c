#include "render/primitive/primitive_list.h"

#include "library_sources.h"

#include <emberwake/particles.h>

EW_SHADER_HEADER(ew_render_primitive_layout_h, EW_WGSL_STRUCT(Primitive, EW_PRIMITIVE),
                 EW_WGSL_STRUCT(PrimitiveListHeader, EW_PRIMITIVE_LIST_HEADER),
                 EW_WGSL_STRUCT(SortKey, EW_SORT_KEY), EW_WGSL_STRUCT(BinsHeader, EW_BINS_HEADER),
                 EW_WGSL_STRUCT(BinItem, EW_BIN_ITEM), EW_WGSL_STRUCT(Occluder, EW_OCCLUDER),
                 EW_WGSL_STRUCT(SplatPixel, EW_SPLAT_PIXEL), EW_WGSL_U32(BIN_SIZE),
                 EW_WGSL_U32(MAX_SPLAT_TILES), EW_WGSL_U32(PRIMITIVES_PER_MASK),
                 EW_WGSL_U32(SPRITE_SOFT), EW_WGSL_U32(SPRITE_DISC), EW_WGSL_U32(SPRITE_PUFF),
                 EW_WGSL_U32(SPRITE_FLAME), EW_WGSL_U32(SPRITE_SHARD), EW_WGSL_U32(SPRITE_RIBBON),
                 EW_WGSL_U32(SPRITE_IMAGE), EW_WGSL_U32(SPRITE_MESH));

enum {
    /* In bytes: the header and the splat tiles' mask, which are zeroed for each view. */
    CLEARED_SIZE = sizeof(ew_primitive_list_header) + EW_MAX_SPLAT_TILES / 8,
    PRIMITIVES_OFFSET = CLEARED_SIZE + EW_MAX_SPLAT_TILES * sizeof(uint32_t),
    MAX_BIN_ITEMS = ((128 << 20) - sizeof(ew_bins_header)) / sizeof(ew_bin_item),
    /* With more visible segments, each has fewer subdivisions. */
    SUBDIVISION_BUDGET = 262144,
    SORT_ROUND_COUNT = 11, /* Each round is a four-way merge. */
};

static size_t count_tiles(const ew_view_camera *camera) {
    return ew_divide_up(camera->width, EW_TILE_SIZE) * ew_divide_up(camera->height, EW_TILE_SIZE);
}

static uint64_t get_min_count(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

static uint64_t count_listed(const ew_primitive_counts *counts, uint32_t subdivision_count) {
    return counts->sprite_count +
           (counts->segment_count + 3 * counts->puff_segment_count) * subdivision_count;
}

static ew_clear_mode choose_clear_mode(const ew_view_context *context,
                                       const ew_primitive_counts *counts) {
    const ew_view *view = context->view;
    if (counts->splattable_count + 8 * counts->segment_count * counts->has_splattable_segments >
        32 * count_tiles(&context->camera)) {
        return EW_CLEAR_WHOLE;
    }
    /* With multisampling, a pixel on the edge between two triangles is shaded twice. */
    return view->emissive || view->mask || wgpuTextureGetSampleCount(view->color) > 1
               ? EW_CLEAR_BY_TILE
               : EW_CLEAR_ON_READ;
}

ew_result ew_primitive_list_plan(const ew_view_context *context, const ew_primitive_counts *counts,
                                 ew_render_plan *plan, ew_error *error) {
    const ew_quality_settings *quality = &context->quality_settings;
    const size_t tile_count = count_tiles(&context->camera);
    const bool can_splat = (counts->splattable_count > 0 || counts->has_splattable_segments) &&
                           tile_count <= EW_MAX_SPLAT_TILES && !context->is_shadow;
    plan->subdivision_count = quality->max_subdivision_count;
    while (plan->subdivision_count > 1 &&
           (plan->subdivision_count * counts->segment_count > SUBDIVISION_BUDGET ||
            count_listed(counts, plan->subdivision_count) > EW_MAX_SORTED)) {
        plan->subdivision_count /= 2;
    }
    const uint64_t listed_count = count_listed(counts, plan->subdivision_count);

    /* If the list would overflow, everything splattable is splatted, whatever its size. */
    const bool splats_all = can_splat && listed_count + counts->splattable_count > EW_MAX_SORTED;
    const uint64_t capacity = listed_count + (splats_all ? 0 : counts->splattable_count);
    if (capacity > EW_MAX_SORTED) {
        return EW_FAIL(error, EW_ERROR_LIMIT,
                       "this view has %llu particles and trail segments to sort; the limit is %d, "
                       "besides unlit additive particles in a view of up to %d pixels",
                       (unsigned long long)capacity, EW_MAX_SORTED,
                       EW_MAX_SPLAT_TILES * EW_TILE_SIZE * EW_TILE_SIZE);
    }
    plan->primitive_capacity = (uint32_t)capacity;
    plan->max_splat_area = splats_all ? UINT32_MAX : quality->max_splat_area * can_splat;
    plan->splat_clear_mode =
        plan->max_splat_area > 0 ? choose_clear_mode(context, counts) : EW_CLEAR_ON_READ;

    /* A bin whose items do not fit reads the whole list instead, which is slow but correct. */
    const uint64_t expected_count = plan->max_splat_area > 0 ? listed_count : capacity;
    const uint64_t item_count =
        get_min_count(capacity * tile_count, 256 * tile_count + 6 * expected_count);
    plan->bin_item_capacity = (uint32_t)get_min_count(capacity + item_count, MAX_BIN_ITEMS);
    return EW_OK;
}

ew_result ew_primitive_list_prepare(ew_primitive_list *list, const ew_view_context *context,
                                    const ew_render_plan *plan, ew_error *error) {
    ew_pipeline_cache *pipelines = context->pipelines;
    const ew_shader shader = {&ew_render_primitive_bin_wgsl, context->shader_features};
    if (plan->is_sorted) {
        EW_TRY(ew_pipeline_cache_get_compute(pipelines, &shader, "write_sort_keys", nullptr,
                                             &list->write_sort_keys, error));
        EW_TRY(ew_pipeline_cache_get_compute(pipelines, &shader, "merge_sort_keys", nullptr,
                                             &list->merge_sort_keys, error));
    }
    if (!context->is_opaque) {
        EW_TRY(ew_pipeline_cache_get_compute(pipelines, &shader, "write_bin_masks", nullptr,
                                             &list->write_bin_masks, error));
        EW_TRY(ew_pipeline_cache_get_compute(pipelines, &shader, "bin_primitives", nullptr,
                                             &list->bin_primitives, error));
    }
    if (!list->sort_rounds.handle) {
        uint32_t rounds[SORT_ROUND_COUNT][EW_BINDING_ALIGNMENT / sizeof(uint32_t)] = {};
        for (uint32_t i = 0; i < SORT_ROUND_COUNT; i++) {
            rounds[i][0] = i;
        }
        ew_buffer_upload(context->gpu, &list->sort_rounds, "emberwake sort",
                         WGPUBufferUsage_Uniform, rounds, sizeof rounds);
    }
    return EW_OK;
}

void ew_primitive_list_free(ew_primitive_list *list) {
    ew_buffer *buffers[] = {&list->list,      &list->sort_keys,  &list->sort_rounds,
                            &list->bin_masks, &list->bin_ranges, &list->bins,
                            &list->splats};
    for (size_t i = 0; i < EW_COUNT(buffers); i++) {
        ew_buffer_free(buffers[i]);
    }
}

ew_result ew_emit_kernel_prepare(ew_emit_kernel *kernel, const ew_view_context *context,
                                 const ew_render_plan *plan, const ew_shader_source *root,
                                 const char *entry_point, bool can_splat, ew_error *error) {
    ew_shader shader = {root, context->shader_features};
    EW_TRY(ew_pipeline_cache_get_compute(context->pipelines, &shader, entry_point, nullptr,
                                         &kernel->variants[0], error));
    shader.features |= EW_SHADER_ATTENUATED;
    return can_splat && plan->max_splat_area > 0 && plan->transmittance_map_id != 0
               ? ew_pipeline_cache_get_compute(context->pipelines, &shader, entry_point, nullptr,
                                               &kernel->variants[1], error)
               : EW_OK;
}

void ew_emit_kernel_dispatch(const ew_emit_kernel *kernel, ew_pass_encoder *encoder,
                             const ew_emit_pass *pass, const ew_bindings *bindings,
                             size_t workgroup_count) {
    const ew_bindings all = ew_bindings_join(&pass->bindings, bindings);
    ew_encoder_bind_compute(encoder, pass->pass, kernel->variants[pass->is_attenuated], &all);
    ew_compute_dispatch(pass->pass, workgroup_count);
}

ew_bindings ew_get_sprite_bindings(const ew_view_context *context) {
    const ew_asset_textures *textures = &context->frame->textures;
    return (ew_bindings){
        {EW_BIND_VIEW(EW_IMAGES_BINDING, textures->images.view),
         EW_BIND_VIEW(EW_IMAGE_SUMS_BINDING, textures->image_sums.view),
         EW_BIND_VIEW(EW_PUFFS_BINDING, textures->puffs.view),
         EW_BIND_SAMPLER(EW_MIPMAP_SAMPLER_BINDING, context->gpu->mipmap_sampler)}};
}

size_t ew_get_splat_buffer_size(const ew_pass_encoder *encoder) {
    const size_t pixel_count = count_tiles(&encoder->context->camera) * EW_TILE_SIZE * EW_TILE_SIZE;
    return sizeof(ew_splat_pixel) * (encoder->plan->max_splat_area > 0 ? pixel_count : 1);
}

void ew_primitive_list_begin(ew_primitive_list *list, const ew_pass_encoder *encoder) {
    const ew_gpu *gpu = encoder->context->gpu;
    const ew_view_camera *camera = &encoder->context->camera;
    const ew_render_plan *plan = encoder->plan;
    const WGPUBufferUsage indirect = WGPUBufferUsage_Storage | WGPUBufferUsage_Indirect;
    const size_t capacity = (size_t)plan->primitive_capacity + 1;
    ew_buffer_reserve(gpu, &list->list, "emberwake primitives", indirect | WGPUBufferUsage_CopySrc,
                      PRIMITIVES_OFFSET + capacity * sizeof(ew_primitive));
    ew_buffer_reserve(gpu, &list->sort_keys, "emberwake sort", WGPUBufferUsage_Storage,
                      (plan->is_sorted ? 2 * capacity : 1) * sizeof(ew_sort_key));
    wgpuCommandEncoderClearBuffer(encoder->commands, list->list.handle, 0, CLEARED_SIZE);
    if (encoder->context->is_opaque) {
        return;
    }
    /* There is a mask for each column of bins, and one for each row. */
    const size_t mask_count =
        ew_divide_up(camera->width, EW_BIN_SIZE) + ew_divide_up(camera->height, EW_BIN_SIZE);
    ew_buffer_reserve(gpu, &list->bin_masks, "emberwake masks", WGPUBufferUsage_Storage,
                      mask_count * ew_round_up(capacity, EW_PRIMITIVES_PER_MASK) / 8);
    ew_buffer_reserve(gpu, &list->bin_ranges, "emberwake bins", WGPUBufferUsage_Storage,
                      ew_count_bins(camera) * sizeof(ew_vec2u));
    ew_buffer_reserve(gpu, &list->bins, "emberwake bins", indirect,
                      sizeof(ew_bins_header) + plan->bin_item_capacity * sizeof(ew_bin_item));
    ew_buffer_reserve(gpu, &list->splats, "emberwake splats", WGPUBufferUsage_Storage,
                      ew_get_splat_buffer_size(encoder));
    wgpuCommandEncoderClearBuffer(encoder->commands, list->bins.handle, 0, sizeof(ew_bins_header));
}

static void dispatch_per_primitive(const ew_primitive_list *list, ew_pass_encoder *encoder,
                                   WGPUComputePassEncoder pass, WGPUComputePipeline kernel,
                                   const ew_bindings *bindings) {
    ew_encoder_bind_compute(encoder, pass, kernel, bindings);
    wgpuComputePassEncoderDispatchWorkgroupsIndirect(
        pass, list->list.handle, offsetof(ew_primitive_list_header, primitive_groups_x));
}

void ew_primitive_list_sort(const ew_primitive_list *list, ew_pass_encoder *encoder,
                            WGPUComputePassEncoder pass) {
    dispatch_per_primitive(list, encoder, pass, list->write_sort_keys,
                           &(ew_bindings){{EW_BIND_LIST(list), EW_BIND_SORT_KEYS(list)}});
    for (size_t i = 0; i < SORT_ROUND_COUNT; i++) {
        const ew_bindings bindings = {{encoder->uniforms,
                                       EW_BIND_LIST(list),
                                       EW_BIND_SORT_KEYS(list),
                                       {.binding = EW_SORT_ROUND_BINDING,
                                        .buffer = list->sort_rounds.handle,
                                        .offset = i * EW_BINDING_ALIGNMENT,
                                        .size = sizeof(uint32_t)}}};
        dispatch_per_primitive(list, encoder, pass, list->merge_sort_keys, &bindings);
    }
}

void ew_primitive_list_write_masks(const ew_primitive_list *list, ew_pass_encoder *encoder,
                                   WGPUComputePassEncoder pass) {
    dispatch_per_primitive(list, encoder, pass, list->write_bin_masks,
                           &(ew_bindings){{encoder->uniforms, EW_BIND_LIST(list),
                                           EW_BIND_BUFFER(EW_BIN_MASKS_BINDING, list->bin_masks),
                                           EW_BIND_BINS(list), EW_BIND_SORT_KEYS(list)}});
}

void ew_primitive_list_bin(const ew_primitive_list *list, ew_pass_encoder *encoder,
                           WGPUComputePassEncoder pass) {
    const WGPUBindGroupEntry masks = EW_BIND_BUFFER(EW_BIN_MASKS_BINDING, list->bin_masks);
    const ew_bindings inputs = {
        {encoder->uniforms, EW_BIND_LIST(list), masks, EW_BIND_BIN_RANGES(list), EW_BIND_BINS(list),
         encoder->depth, EW_BIND_BUFFER(EW_TILES_BINDING, encoder->buffers->tiles),
         EW_BIND_BUFFER(EW_TILE_GRID_BINDING, encoder->buffers->tile_grid)}};
    const ew_bindings bindings = ew_bindings_join(&inputs, &encoder->transparency);
    ew_encoder_bind_compute(encoder, pass, list->bin_primitives, &bindings);
    wgpuComputePassEncoderDispatchWorkgroupsIndirect(
        pass, list->list.handle, offsetof(ew_primitive_list_header, bin_groups_x));
}
